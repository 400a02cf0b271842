"""Tag tables: finding the header, and reading the rows below it."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TypeAlias

from gameplay_tags.authoring.sources.adapters import define_rows
from gameplay_tags.authoring.sources.contents import Contents
from gameplay_tags.errors import Problem, RegistryError, quote
from gameplay_tags.formats import JsonObject

NumberedRow: TypeAlias = tuple[int, Sequence[object]]

_HEADER_WITHIN = 50
_MOST_COLUMNS = 16_384
_WORD = re.compile(r"\w")
_ROLES = {
    **dict.fromkeys(["tag", "tagname", "gameplaytag"], "tag"),
    "name": "name",
    **dict.fromkeys(["devcomment", "comment", "description"], "description"),
    "desc": "desc",
    **dict.fromkeys(["flags", "flag"], "flags"),
    "enabled": "enabled",
    **dict.fromkeys(["id", "rowname", "---"], "id"),
}
UNREAL_TAG = re.compile(r"""\(\s*+TagName\s*+=\s*+"?([^"()]*+)"?\s*+\)""", re.IGNORECASE)
"""A tag as Unreal writes it in a cell, alone or in a container."""
_UNREAL_CELL = re.compile(r"\(\s*+(?:TagName|GameplayTags)\s*+=.*\)", re.IGNORECASE | re.DOTALL)
NO_HEADER = 'Found no header row. A table needs a column headed "Tag" or "name".'


def read_delimited(text: str, source: str) -> Contents:
    """CSV or TSV. The separator is the one under which the header makes the most sense."""

    def sense(separator: str) -> int:
        return _find_header(list(islice(_split(text, separator, source), _HEADER_WITHIN)))[0]

    separator = max(",;\t|", key=sense)
    contents = read_table(_split(text, separator, source, strict=True), source)
    if contents is None:
        raise RegistryError.at(source, 1, NO_HEADER)
    return contents


def read_json_rows(rows: list[object], source: str) -> Contents:
    """Unreal's JSON export of a table: a list of objects."""
    header: dict[str, str] = {}
    records = []
    for number, row in enumerate(rows, 1):
        if not isinstance(row, JsonObject):
            raise RegistryError.at(source, 0, f'Item {number} is not an object with a "Tag".')
        record = {}
        for key, value, line in row.members:
            if (role := _role(key)) and role != "id":
                if isinstance(value, JsonObject) and len(value.members) == 1:
                    value = value.members[0][1]  # A tag property exports as {"TagName": "A.B"}.
                if role in record or isinstance(value, (JsonObject, list)):
                    raise RegistryError.at(source, line, f"{quote(key)} must have one plain value.")
                header.setdefault(role, key)
                record[role] = value
            else:
                header.setdefault(f"unread {key}", key)
        records.append((row.members[0][2] if row.members else 0, record))
    table = [(line, [record.get(role) for role in header]) for line, record in records]
    contents = read_table([(0, list(header.values())), *table], source) if rows else Contents()
    if contents is None:
        raise RegistryError.at(source, 1, 'The rows have no "Tag" field.')
    return contents


def read_table(rows: Iterable[NumberedRow], source: str) -> Contents | None:
    """The tags in some rows, or None if there is no header among the first of them."""
    # A row of only punctuation is decoration, such as Markdown's fence or header rule.
    filled = (row for row in rows if any(_WORD.search(_text(cell)) for cell in row[1]))
    top = list(islice(filled, _HEADER_WITHIN))
    score, at = _find_header(top)
    if not score:
        return None
    header_line, header = top[at]
    contents, columns = Contents(), dict[str, int]()
    for position, title in enumerate(map(_text, header)):
        role = _role(title)
        if role and columns.setdefault(role, position) != position and role not in ("id", "desc"):
            message = f"The columns {quote(_text(header[columns[role]]))} and {quote(title)}"
            raise RegistryError.at(source, header_line, f"{message} mean the same. Keep one.")
    contents.from_unreal = "tag" in columns
    columns.setdefault("tag", columns.get("name", 0))
    if "desc" in columns:
        columns.setdefault("description", columns["desc"])
    wanted = [columns.get(role) for role in ("tag", "description", "flags", "enabled")]
    contents.notes += [
        Problem(source, header_line, f"The column {quote(title)} is not read.")
        for position, title in enumerate(map(_text, header))
        if title and position not in wanted
    ]
    width = max(position for position, title in enumerate(header) if _text(title)) + 1

    def body() -> Iterator[tuple[str, int, Sequence[object]]]:
        for line, row in chain(top[at + 1 :], filled):
            cells = [row[n] if n is not None and n < len(row) else None for n in wanted]
            first, name = next(filter(None, map(_text, row))), _text(cells[0])
            comment = first.startswith("//") or (first[0] == "#" and name in ("", first))
            if comment or (name == _text(header[columns["tag"]]) and list(row) == list(header)):
                continue
            if any(map(_text, row[width:])):
                message = "The row has more cells than the header. Quote the text, or add a title."
                raise RegistryError.at(source, line, message)
            if _UNREAL_CELL.fullmatch(name):
                contents.from_unreal = True
                names = [one for one in UNREAL_TAG.findall(name) if one not in ("", "None")]
            else:
                names = [cells[0]] if name else []
            if not names:
                contents.notes.append(Problem(source, line, "Skipped a row with no tag name."))
            for one in names:
                listed.append((line, _text(one)))
                yield source, line, [one, *cells[1:]]

    listed: list[tuple[int, str]] = []
    contents.definitions = define_rows(body())
    if "enabled" in columns:
        enabled = {(tag.line, tag.name) for tag in contents.definitions}
        contents.notes += [
            Problem(source, line, f"Skipped {quote(name)}, which is not enabled.")
            for line, name in listed
            if (line, name) not in enabled
        ]
    return contents


def is_tag_table(titles: Iterable[str]) -> bool:
    """Whether a header is that of a table which describes tags, and so defines them."""
    roles = set(map(_role, titles))
    if roles.isdisjoint(("description", "desc", "flags")):
        return False
    return "tag" in roles or ("name" in roles and None not in roles)


def has_a_sure_header(rows: Sequence[NumberedRow]) -> bool:
    """Whether it has a "Tag" column, or a "name" column beside another that we know."""
    score, at = _find_header(rows[:_HEADER_WITHIN])
    return score > 1 or (score == 1 and any(_role(_text(cell)) == "tag" for cell in rows[at][1]))


def _split(
    text: str, separator: str, source: str, *, strict: bool = False
) -> Iterator[NumberedRow]:
    reader = csv.reader(
        io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=strict
    )
    line = 1
    try:
        for row in reader:
            if len(row) > _MOST_COLUMNS:
                raise RegistryError.at(source, line, f"The limit is {_MOST_COLUMNS:,} columns.")
            if any(row):
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            message = f"Cannot read this row ({error}). Look for a quote that is not closed."
            raise RegistryError.at(source, line, message) from None


def _find_header(rows: Sequence[NumberedRow]) -> tuple[int, int]:
    """How many known columns the likeliest header has, and which row it is."""
    best = 0, 0
    for at, (_, row) in enumerate(rows):
        roles = {_role(_text(cell)) for cell in row} - {None}
        if roles & {"tag", "name"} and len(roles) > best[0]:
            best = len(roles), at
    return best


def _role(title: str) -> str | None:
    return _ROLES.get(re.sub(r"[\s_]|\b-\b", "", title[:64]).lower())


def _text(cell: object) -> str:
    return "" if cell is None else str(cell).strip()
