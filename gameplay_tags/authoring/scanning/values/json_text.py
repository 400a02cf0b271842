"""JSON, with or without comments."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gameplay_tags.authoring.scanning.values.value import DEEPEST, QUOTED, Value, field_of, unquoted

_TOKEN = re.compile(
    rf'({QUOTED})(\s*+:)?|\[[-+.\deE,\s]*+\]|[\[\]{{}},]|//.*|/\*(?s:.*?)(?:\*/|\Z)|"[^\r\n]*+'
)


def json_values(text: str) -> Iterator[Value]:
    """Each key and string."""
    path: list[str | int] = []
    for token in _TOKEN.finditer(text):
        if token[1]:
            string, is_key = unquoted(token[1]), token[2] is not None
            if is_key and path:
                path[-1] = string
            steps = tuple(path[:DEEPEST])
            yield Value(
                string, token.span(1), field_of(steps[:-1] if is_key else steps), is_key, steps
            )
        elif (sign := token[0]) == ",":
            if path and isinstance(path[-1], int):
                path[-1] += 1
        elif sign in ("[", "{"):
            path.append(0 if sign == "[" else "")
        elif sign in ("]", "}"):
            del path[-1:]
