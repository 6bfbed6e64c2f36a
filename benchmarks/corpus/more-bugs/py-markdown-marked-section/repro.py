import markdown

out = markdown.markdown("# Status\n\n<![build](badge.svg)>\n\nAll *green*.\n")
assert "<h1>Status</h1>" in out and "<em>green</em>" in out, out
