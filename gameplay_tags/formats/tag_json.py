"""Project JSON: ``{"tags": {"A.B": {"description": "...", "flags": 1}}}``."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from gameplay_tags.errors import Problem, RegistryError, quote
from gameplay_tags.formats.located_json import JsonObject
from gameplay_tags.limits import MAX_PROBLEMS
from gameplay_tags.tag import TagDefinition, TagFlags

_SHAPE = 'Expected {"tags": {"Some.Tag": {"description": "..."}}}.'


def read_tag_json(document: object, source: str) -> list[TagDefinition]:
    """The definitions in a parsed file. Its names and values are left for the registry to check."""
    problems: list[Problem] = []

    def members(value: Any, line: int, allowed: Collection[str] = ()) -> dict[str, tuple[Any, int]]:
        found: dict[str, tuple[Any, int]] = {}
        if not isinstance(value, JsonObject):
            problems.append(Problem(source, line, f"This value is not an object. {_SHAPE}"))
            return found
        for key, member, at in value.members:
            if key in found:
                message = f"The key {quote(key)} is repeated from line {found[key][1]}. Keep one."
                problems.append(Problem(source, at, message))
            elif allowed and key not in allowed:
                message = f"Unknown field {quote(key)}. Use {' or '.join(map(quote, allowed))}."
                problems.append(Problem(source, at, message))
            else:
                found[key] = member, at
        return found

    root = members(document, 1, ["tags"])
    if "tags" not in root:
        raise RegistryError.of(problems[:1] or [Problem(source, 1, f'No "tags" here. {_SHAPE}')])
    definitions = []
    for name, (value, line) in members(*root["tags"]).items():
        fields = members(value, line, ("description", "flags"))
        description, _ = fields.get("description", ("", 0))
        flags, _ = fields.get("flags", (TagFlags.NONE, 0))
        definitions.append(TagDefinition(name, description, flags, source, line))
    if problems:
        raise RegistryError.of(sorted(problems)[:MAX_PROBLEMS])
    return definitions
