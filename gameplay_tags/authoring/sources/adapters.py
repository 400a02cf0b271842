"""Turning any rows, such as a game's own data tables, into definitions or references."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, TypeAlias

from gameplay_tags.errors import Problem, RegistryError, quote
from gameplay_tags.formats import split_names
from gameplay_tags.limits import MAX_ATTEMPTS, MAX_PROBLEMS
from gameplay_tags.registry import current_registry
from gameplay_tags.tag import (
    GameplayTag,
    TagDefinition,
    TagFlags,
    TagRedirect,
    TagReference,
    name_of,
)

Column: TypeAlias = str | int | Callable[[Any], object]
"""A key, an attribute name, a position, or a function of the row."""

_FLAGS = {"": 0, "0": 0, "none": 0, "1": 1, "hideineditor": 1}
_ENABLED = {
    **dict.fromkeys(["", "true", "yes", "y", "on", "1"], True),
    **dict.fromkeys(["false", "no", "n", "off", "0"], False),
}


class Catalog:
    """A catalog that calls a function each time that it is read."""

    def __init__(
        self, name: str, read: Callable[[], Iterable[str | TagDefinition | TagRedirect]]
    ) -> None:
        self.name = name
        self._read = read

    def definitions(self) -> Iterable[str | TagDefinition | TagRedirect]:
        return self._read()


def table_catalog(
    source: str,
    rows: Iterable[Any],
    *,
    name: Column,
    description: Column | None = None,
    flags: Column | None = None,
    enabled: Column | None = None,
) -> Catalog:
    """A catalog of the tags in a table's rows. A reload rereads them, unless they are an iterator.

    >>> rows = [{"tag": "Item.Key", "note": "Opens doors"}]
    >>> registry = TagRegistry()
    >>> registry.add_catalog(table_catalog("items", rows, name="tag", description="note"))
    >>> registry.snapshot.description("Item.Key")
    'Opens doors'

    Args:
        source: What messages call the table.
        rows: Dicts, sequences or objects.
        name: The column of names: a key, an attribute, a position, or a function of the row.
        description: The column of descriptions, if there is one.
        flags: The column that may say ``HideInEditor``.
        enabled: The column that is false for rows to skip.
    """
    if isinstance(rows, Iterator):
        rows = list(islice(rows, MAX_ATTEMPTS + 1))

    def read() -> list[TagDefinition]:
        columns = name, description, flags, enabled
        return define_rows(
            (source, line, [_cell(row, column, source, line) for column in columns])
            for line, row in enumerate(rows, 1)
        )

    return Catalog(source, read)


def define_rows(rows: Iterable[tuple[str, int, Sequence[object]]]) -> list[TagDefinition]:
    """Definitions from a source, a line, and cells for name, description, flags and enabled."""
    definitions, problems = [], []
    for seen, (source, line, (name, description, flags, enabled)) in enumerate(rows):
        if seen == MAX_ATTEMPTS:
            raise RegistryError.at(source, line, f"The limit is {MAX_ATTEMPTS:,} rows.")
        flag, is_enabled = _FLAGS.get(_word(flags)), _ENABLED.get(_word(enabled))
        if is_enabled is None:
            message = (
                f"{quote(str(enabled))} does not say if the tag is enabled. Use true or false."
            )
        elif flag is None:
            message = f"Unknown flags {quote(str(flags))}. Use None or HideInEditor."
        elif name is None or isinstance(name, (str, GameplayTag)) or type(name) is int:
            if is_enabled and (text := "" if name is None else str(name).strip()):
                about = "" if description is None else str(description).strip()
                definitions.append(TagDefinition(text, about, TagFlags(flag), source, line))
            continue
        else:
            message = f"The tag name {name} is stored as a {type(name).__name__}. Make it text."
        problems.append(Problem(source, line, message))
        if len(problems) == MAX_PROBLEMS:
            break
    if problems:
        raise RegistryError.of(problems)
    return definitions


def table_references(source: str, rows: Iterable[Any], *columns: Column) -> list[TagReference]:
    """The tags that some columns of the rows use, with ``source`` as the table's name.

    A cell holds names in one string, or in a list. A row without a column raises ``RegistryError``.
    """
    references = []
    for line, row in enumerate(rows, 1):
        for column in columns:
            cell: Any = _cell(row, column, source, line) or ()
            for item in [cell] if isinstance(cell, (str, GameplayTag)) else cell:
                references += [TagReference(n, source, line) for n in split_names(name_of(item))]
    return references


def check_references(references: Iterable[TagReference]) -> list[Problem]:
    """A ``Problem`` for each of the references that the current registry does not know."""
    snapshot = current_registry().snapshot
    unknown = [reference for reference in references if snapshot.find(reference.name) is None]
    return [
        Problem(source, line, snapshot.why_unknown(name, suggest=n < MAX_PROBLEMS))
        for n, (name, source, line) in enumerate(unknown)
    ]


def _cell(row: Any, column: Column | None, source: str, line: int) -> object:
    if column is None:
        return None
    if callable(column):
        return column(row)
    try:
        by_key = isinstance(column, int) or isinstance(row, Mapping) or hasattr(row, "keys")
        return row[column] if by_key else getattr(row, str(column))
    except (LookupError, AttributeError):
        raise RegistryError.at(source, line, f"The row has no column {column!r}.") from None


def _word(cell: object) -> str:
    """A flags or enabled cell, as a key of the tables above."""
    if isinstance(cell, (int, float)) and cell in (0, 1):
        return str(int(cell))
    text = "" if cell is None else str(cell)
    return "".join(text.lower().replace("_", "").split()).removesuffix(".0")
