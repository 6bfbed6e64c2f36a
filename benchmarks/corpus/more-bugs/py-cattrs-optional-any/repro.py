import json
from typing import Any, Optional

from attrs import define
from cattrs.preconf.json import make_converter


@define
class Point:
    x: int
    y: int


@define
class Message:
    topic: str
    payload: Optional[Any] = None


out = make_converter().dumps(Message("moved", Point(1, 2)))
assert json.loads(out) == {"topic": "moved", "payload": {"x": 1, "y": 2}}, out
