from mako.template import Template

template = Template(
    """\
<%
    def by_code(countries):
        return {code.upper(): name for code, name in countries}
%>
${by_code(rows)["NO"]}
"""
)

out = template.render(rows=[("no", "Norway"), ("it", "Italy")])
assert out.strip() == "Norway", out
