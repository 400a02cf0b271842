"""JSON whose object keys remember their lines, and may repeat."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple

from gameplay_tags.errors import RegistryError
from gameplay_tags.formats.text import RESOLVE
from gameplay_tags.limits import MAX_ATTEMPTS

# Outside the strings, each colon follows a key.
_SIGN = re.compile(r'[^"{}:\n]*+(?:"[^"\\]*+(?:\\.[^"\\]*+)*"?[^"{}:\n]*+)*([{}:\n]?)')
_MOST_OBJECTS = 2 * MAX_ATTEMPTS  # An exported row may hold its tag as an object too.


class JsonObject(NamedTuple):
    """An object's members in order, each as key, value and line."""

    members: list[tuple[str, Any, int]]


def parse_json(text: str, source: str) -> Any:
    """Parse a document. Objects come back as ``JsonObject``."""
    lines = _key_lines(text)  # Lazy, so it only ever follows text that the parser has accepted.
    objects = count()

    def located(pairs: list[tuple[str, Any]]) -> JsonObject:
        if next(objects) > _MOST_OBJECTS:
            raise RegistryError.at(
                source, 0, f"There are more than {MAX_ATTEMPTS:,} entries, which is the limit."
            )
        found = zip(pairs, next(lines), strict=False)
        return JsonObject([(key, value, line) for (key, value), line in found])

    try:
        return json.loads(text, object_pairs_hook=located)
    except json.JSONDecodeError as error:
        message = f"This is not valid JSON: {_cause(text, error)} (column {error.colno})."
        raise RegistryError.at(source, error.lineno, message) from None
    except RecursionError:
        raise RegistryError.at(source, 0, "The JSON is nested too deeply.") from None
    except ValueError:
        raise RegistryError.at(source, 0, "The JSON holds a number that is too long.") from None


def _cause(text: str, error: json.JSONDecodeError) -> str:
    """A plain message for a common JSON mistake, or else the parser's own message."""
    before, found = text[: error.pos].rstrip(), text[error.pos : error.pos + 1]
    if not before and not found:
        return "the file is empty"
    if text.startswith("<<<<<<<", error.pos):
        return f"git left a conflict here. {RESOLVE}"
    if found in ("/", "#"):
        return "it cannot have comments"
    if found in ("}", "]") and before.endswith(","):
        return "the last entry cannot have a comma after it"
    return error.msg


def _key_lines(text: str) -> Iterator[list[int]]:
    """For each object, in the order that they close, the lines of its keys."""
    open_objects: list[list[int]] = []
    line = 1
    for sign in _SIGN.findall(text):
        if sign == "\n":
            line += 1
        elif sign == ":":
            open_objects[-1].append(line)
        elif sign == "{":
            open_objects.append([])
        elif sign == "}":
            yield open_objects.pop()
