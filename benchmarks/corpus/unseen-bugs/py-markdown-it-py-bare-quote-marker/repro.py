from markdown_it import MarkdownIt

html = MarkdownIt().render("> Measure twice.\n>")
assert html == "<blockquote>\n<p>Measure twice.</p>\n</blockquote>\n", html
