"""What the readers give."""

from __future__ import annotations

import json
from typing import NamedTuple, TypeAlias

KeyPath: TypeAlias = tuple[str | int, ...]
QUOTED = r'"(?>(?:[^"\\\r\n]++|\\.)*)"'
DEEPEST = 200
"""How many levels a reader follows. What lies deeper is taken to be on the last of them."""


class Value(NamedTuple):
    """A string in a data file."""

    text: str
    span: tuple[int, int]
    """Where it is spelt, quotes and all."""
    field: str
    """The key, attribute or column that it belongs to."""
    is_key: bool = False
    path: KeyPath = ()
    """In JSON and TOML, the keys and list positions that lead to it."""


def field_of(path: KeyPath) -> str:
    """The last key on a path."""
    for step in reversed(path):
        if isinstance(step, str):
            return step
    return ""


def unquoted(spelling: str) -> str:
    """The text between a string's quotes, with JSON's escapes read."""
    if spelling[0] == '"' and "\\" in spelling:
        try:
            return str(json.loads(spelling, strict=False))
        except ValueError:
            pass
    return spelling[1:-1]
