"""Uses of tags in data files: values that are a name, a list of names, or a query. Never prose."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from ..sources import read_sheets
from .text_file import TextFile
from .uses import JSON_STRING, Certainty, Findings, Use, is_only_names, names_in

_TAG_FIELD = re.compile(
    r"(?i).*tags?|(?:require[ds]|blocked)\b.*|query|grants|owned|cancels|blocks|triggers|ongoing|"
    r"ends_when|removes|immunity"
)
_BARE = r"""(?:[<>=!]=|[^\s,\[\]{}=:"'<>])"""
# One lexer serves JSON, TOML, YAML, ini and XML: a comment, or a value and perhaps a key's sign.
_TOKEN = re.compile(
    r"""(?m)(?<!\S)\#.*|^[ \t]*+(?:;|//|[-+.]?(?:Restricted)?GameplayTag(?:List|Redirects)\b).*"""
    rf"""|(?:({JSON_STRING}|'[^'\r\n]*+')|(?:- ++)?({_BARE}(?: *+(?!\#){_BARE})*+))"""
    r"""[ \t]*+([:=])?"""
    r"""|"(?:[^"\\\r\n]++|\\.)*+"""  # A string that is never closed, which is passed over once.
)
_CELL = re.compile(r"""(?m)^(?://|\#).*|"((?:[^"]++|"")*+)"|([^,;\t\r\n"]++)|[,;\t\n]""")

# Exactly Unreal's and Unity's tag tables, as may be left in a project after an import.
_ROW_NAMES = {"name", "rowname", "---", "id"}
_DEFINING = ({"tag", "devcomment"}, {"comment", "flags", "enabled"})


class _Value(NamedTuple):
    text: str
    start: int | None
    """Its offset in the file, if it stands there just as it reads."""
    line: int
    field: str
    """The key or column that it belongs to."""
    is_key: bool = False


def scan_data(data: bytes, path: Path, source: str) -> Findings:
    file = TextFile(data, source)
    is_table = path.suffix.lower() in (".csv", ".tsv")
    values = _under_titles(_cells(file)) if is_table else _values(file)
    found = _find_uses(values, path, source)
    found.uses = [
        use._replace(ignored=True) if use.line in file.ignored_lines else use for use in found.uses
    ]
    return found


def scan_workbook(data: bytes, path: Path, source: str) -> Findings:
    values: list[_Value] = []
    for rows in read_sheets(data, source).values():
        cells = [
            (n, _Value(cell, None, line, ""))
            for line, row in rows
            for n, cell in enumerate(row)
            if isinstance(cell, str)
        ]
        values += _under_titles(cells)
    return _find_uses(values, path, source)


def _find_uses(values: Iterable[_Value], path: Path, source: str) -> Findings:
    found = Findings()
    for text, start, line, field, is_key in values:
        if ("." in text or not is_key) and is_only_names(text):
            certainty = Certainty.LIKELY if _TAG_FIELD.fullmatch(field[:64]) else Certainty.POSSIBLE
            for match in names_in(text):
                if not match[0].replace(".", "").isdigit():
                    span = None if start is None else (start + match.start(), start + match.end())
                    found.uses.append(Use(match[0], path, source, line, certainty, span))
    return found


def _values(file: TextFile) -> Iterator[_Value]:
    field = ""
    for token in _TOKEN.finditer(file.text):
        if token[1] is None and token[2] is None:
            continue
        start: int | None = token.start(1) + 1 if token[1] else token.start(2)
        text = token[1][1:-1] if token[1] else token[2]
        if "\\" in text and token[1]:
            with suppress(ValueError):
                text, start = json.loads(token[1]), None
        is_key, at = token[3] is not None, token.start()
        if token[2] and file.text.endswith(("\n[", "\n[["), 0, at):  # A new section.
            field = ""
        yield _Value(text, start, file.line_at(at), field, is_key)
        if is_key and "." not in text:  # A dotted key is a tag with its count, not a field.
            field = text.strip()


def _cells(file: TextFile) -> Iterator[tuple[int, _Value]]:
    column = 0
    for token in _CELL.finditer(file.text):
        if token.lastindex:
            start = token.start(token.lastindex)
            yield column, _Value(token[token.lastindex], start, file.line_at(start), "")
        else:
            column = 0 if token[0] == "\n" else column + 1


def _under_titles(cells: Iterable[tuple[int, _Value]]) -> list[_Value]:
    """The cells with their columns' titles. None for a table that only defines tags."""
    listed = list(cells)
    rows = [list(row) for _, row in groupby(listed[:1000], key=lambda cell: cell[1].line)]
    header = next((row for row in rows if len(row) > 1), rows[0] if rows else [])
    titles = {column: cell.text.strip() for column, cell in header}
    if {title.lower() for title in titles.values()} - _ROW_NAMES in _DEFINING:
        return []
    return [cell._replace(field=titles.get(column, "")) for column, cell in listed]
