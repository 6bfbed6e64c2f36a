import mistletoe

html = mistletoe.markdown("See [the guide](<guide.md>")
assert html.startswith("<p>See [the guide]("), html
