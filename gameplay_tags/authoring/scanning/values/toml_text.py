"""A TOML reader that keeps positions, which ``tomllib`` does not."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass

from gameplay_tags.authoring.scanning.values.value import (
    DEEPEST,
    QUOTED,
    KeyPath,
    Value,
    field_of,
    unquoted,
)

_LITERAL = r"'[^'\r\n]*+'"
_PART = re.compile(rf"[\w-]++|{QUOTED}|{_LITERAL}")
_KEY = rf"(?:{_PART.pattern})(?:[ \t]*+\.[ \t]*+(?:{_PART.pattern})){{0,{DEEPEST}}}+"
_HEADER = re.compile(rf"\[(\[)?[ \t]*+({_KEY})[ \t]*+\]\]?")
_ASSIGNMENT = re.compile(rf"({_KEY})[ \t]*+=")
_TOKEN = re.compile(
    r'''("""(?>(?s:[^"\\]++|\\.|"(?!""))*)(?:"{3,5}|\\?\Z)|\'\'\'(?s:.*?)(?:'{3,5}|\Z)|'''
    rf"""{QUOTED}|{_LITERAL})|[#"'].*|[^\s#"'\[\]{{}},]++|\S"""
)
_SPACE = re.compile(r"\s*+")
_BARE_RUN = re.compile(r"\w++(?>(?:\.\w++)*)")


@dataclass
class _Open:
    """A list or an inline table that has not closed yet."""

    path: KeyPath
    position: int | None
    """None for a table."""


def toml_values(text: str) -> Iterator[Value]:
    """Each key and string. A dotted key comes once for each part, and once as a whole."""
    table: KeyPath = ()
    assigned: KeyPath | None = None
    opened: list[_Open] = []
    list_lengths: dict[KeyPath, int] = {}
    at = 0
    while (space := _SPACE.match(text, at)) and (at := space.end()) < len(text):
        inner = opened[-1] if opened else None
        if assigned is None and (inner is None or inner.position is None):
            if inner is None and (header := _HEADER.match(text, at)):
                table = ()
                for key in _keys(text, header.span(2), (), list_lengths):
                    yield key
                    table = key.path
                if header[1]:
                    list_lengths[table] = list_lengths.get(table, 0) + 1
                    table += (list_lengths[table] - 1,)
                at = header.end()
                continue
            if assignment := _ASSIGNMENT.match(text, at):
                for key in _keys(text, assignment.span(1), inner.path if inner else table, {}):
                    yield key
                    assigned = key.path
                at = assignment.end()
                continue
        if (token := _TOKEN.match(text, at)) is None:
            return
        path = assigned or table
        if inner and inner.position is not None:
            path = (*inner.path, inner.position)
        if token[1]:
            yield Value(_string(token[1]), token.span(), field_of(path), path=path)
        elif token[0] in ("[", "{"):
            opened.append(_Open(path[:DEEPEST], 0 if token[0] == "[" else None))
        elif token[0] in ("]", "}"):
            del opened[-1:]
        elif token[0] == "," and inner and inner.position is not None:
            inner.position += 1
        assigned, at = None, token.end()


def _keys(
    text: str, span: tuple[int, int], outer: KeyPath, list_lengths: dict[KeyPath, int]
) -> Iterator[Value]:
    path, parts = outer, list(_PART.finditer(text, *span))
    for part in parts:
        if path in list_lengths:
            path += (list_lengths[path] - 1,)
        name, field = _string(part[0]) if part[0][0] in "\"'" else part[0], field_of(path)
        path += (name,)
        yield Value(name, part.span(), field, True, path)
    if len(parts) > 1 and _BARE_RUN.fullmatch(text, *span):
        yield Value(text[span[0] : span[1]], span, field_of(outer), True, path)


def _string(spelling: str) -> str:
    if "\\" not in spelling and not spelling.startswith(('"""', "'''")):
        return spelling[1:-1]
    try:
        return str(tomllib.loads(f"value = {spelling}")["value"])
    except ValueError:
        return unquoted(spelling)
