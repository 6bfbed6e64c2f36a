import mistune

parse = mistune.create_markdown(renderer="ast", plugins=["footnotes"])
tokens = parse("Water boils at 100 degrees.[^1]\n\n[^1]: At sea level.\n")

kinds = [token["type"] for token in tokens]
assert kinds[0] == "paragraph" and kinds[-1] == "footnotes", kinds
