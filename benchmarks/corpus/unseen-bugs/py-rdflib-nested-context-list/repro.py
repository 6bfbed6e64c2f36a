from rdflib import Graph, Literal

document = """
{
  "@context": {"@context": [{"name": "urn:shop:name"}, {"price": "urn:shop:price"}]},
  "@id": "urn:shop:kettle",
  "name": "Kettle"
}
"""

graph = Graph().parse(data=document, format="json-ld")
assert list(graph.objects()) == [Literal("Kettle")]
