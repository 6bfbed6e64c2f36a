from dataclasses import dataclass
from typing import Tuple

from dataclasses_json import dataclass_json


@dataclass
class Stop:
    name: str


@dataclass_json
@dataclass
class Route:
    stops: Tuple[Stop, ...]


route = Route.from_json('{"stops": [{"name": "mill"}, {"name": "bridge"}]}')
names = [stop.name for stop in route.stops]
assert names == ["mill", "bridge"], names
