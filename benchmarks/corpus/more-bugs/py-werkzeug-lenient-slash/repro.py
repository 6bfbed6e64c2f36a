from werkzeug.routing import Map, Rule

routes = Map(
    [
        Rule("/", endpoint="home"),
        Rule("/books/", endpoint="books"),
        Rule("/books/<int:number>", endpoint="book"),
    ],
    strict_slashes=False,
)
urls = routes.bind("example.org")

assert urls.match("/books/7") == ("book", {"number": 7})
assert urls.match("/books/") == ("books", {})
assert urls.match("/books") == ("books", {})
