"""Which functions matter to a crash, within a budget."""

from stackmend.walk.reading import read_function, resolve_path, search
from stackmend.walk.selection import walk
from stackmend.walk.types import (
    CHARS_PER_TOKEN,
    Evidence,
    FrameValues,
    Generated,
    Mention,
    NotFound,
    Snippet,
)

__all__ = [
    "CHARS_PER_TOKEN",
    "Evidence",
    "FrameValues",
    "Generated",
    "Mention",
    "NotFound",
    "Snippet",
    "read_function",
    "resolve_path",
    "search",
    "walk",
]
