from voluptuous import ALLOW_EXTRA, Any, Schema

schema = Schema({Any("host", "hostname"): str, "port": int}, extra=ALLOW_EXTRA)

settings = {"host": "db", "port": 5432, "timeout": 30}
assert schema(settings) == settings
