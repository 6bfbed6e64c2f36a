import typer

app = typer.Typer()


@app.command()
def greet(name: str | None = None):
    return f"hello {name or 'world'}"


assert app(["--name", "ada"], standalone_mode=False) == "hello ada"
