import warnings

warnings.simplefilter("ignore", DeprecationWarning)

from jsonschema import Draft7Validator, RefResolver

address = {"$id": "/schemas/address", "type": "object", "required": ["city"]}
person = {"$id": "/schemas/person", "properties": {"home": {"$ref": "address"}}}

resolver = RefResolver("", {}, store={s["$id"]: s for s in (address, person)})
validator = Draft7Validator(person, resolver=resolver)

validator.validate({"home": {"city": "Oslo"}})
assert not validator.is_valid({"home": {}})
