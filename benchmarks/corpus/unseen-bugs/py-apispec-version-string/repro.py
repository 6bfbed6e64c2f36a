from apispec import APISpec
from apispec.ext.marshmallow import OpenAPIConverter, resolver
from marshmallow import Schema, fields


class Pet(Schema):
    name = fields.String(required=True)
    age = fields.Integer(allow_none=True)


spec = APISpec(title="Pets", version="1.0", openapi_version="3.0.2")
converter = OpenAPIConverter("3.0.2", resolver, spec)

schema = converter.schema2jsonschema(Pet)
assert schema["properties"]["age"] == {"type": "integer", "nullable": True}, schema
