from bs4 import BeautifulSoup

soup = BeautifulSoup("<p>Hello <b>world</b></p><script>track()</script>", "html.parser")
soup.script.decompose()

assert soup.p.decode_contents() == "Hello <b>world</b>"
out = soup.decode_contents()
assert out == "<p>Hello <b>world</b></p>", out
