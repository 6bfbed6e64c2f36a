from liquid import Template

template = Template(
    """\
{%- liquid
  assign greeting = "Hello, " | append: name
  liquid
  echo greeting
-%}
"""
)

out = template.render(name="Ada")
assert out == "Hello, Ada", out
