from cerberus import Validator

validator = Validator(
    {
        "port": {"anyof_type": ["integer", "string"], "required": True},
        "host": {"anyof_regex": ["[a-z.]+", "[0-9.]+"], "type": "string"},
    }
)

assert validator.validate({"port": 80, "host": "example.org"}), validator.errors
assert not validator.validate({"port": 1.5, "host": "example.org"})
