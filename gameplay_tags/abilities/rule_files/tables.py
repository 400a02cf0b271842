"""A CSV file as a rule file: a row for each entry, and a column for each field."""

from __future__ import annotations

import csv
import io
import re
import tomllib
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from gameplay_tags.abilities.definitions import Attribute, field_table
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.rule_files.mentions import Path
from gameplay_tags.abilities.rule_files.reader import KINDS
from gameplay_tags.errors import Problem, RegistryError, quote
from gameplay_tags.formats import has_endless_key

_HEADER_WITHIN = 50
_NOTES = ("note", "notes", "comment", "comments", "remark", "remarks")
_NAME_KINDS = ("description", "tag", "hook", "coroutine", "choice", "")
_NUMBER = re.compile(r"([+-]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][+-]?[0-9]+)?)\s*(%?)")
_MAY_BE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}([.,])[0-9]{3}")
_AS_TYPED = str.maketrans({"“": '"', "”": '"', "„": '"', "−": "-", "\xa0": " "})


class Row(NamedTuple):
    number: int
    """The row number that a spreadsheet shows."""
    line: int
    cells: list[str]


class Cell(NamedTuple):
    row: Row
    column: int
    title: str

    def __str__(self) -> str:
        return f"row {self.row.number}, column {quote(self.title)}"


class Table:
    """One file, read at once.

    Raises:
        RegistryError: It has no header, or cells that cannot be read.
    """

    def __init__(self, text: str, source: str) -> None:
        self._source = source
        self._separator = max(",;\t|", key=lambda one: _width(_header_in(self._rows(text, one))))
        rows = list(self._rows(text, self._separator, strict=True))
        if (header := _header_in(iter(rows))) is None:
            message = 'Found no header row. Its first cell must be "ability", "effect" or "actor".'
            raise RegistryError.at(source, 1, message)
        self.header = header
        self._first = next(at for at, cell in enumerate(header.cells) if cell)
        self._noun = header.cells[self._first].lower()
        self._marks = {
            mark
            for row in rows
            for cell in row.cells
            if _NUMBER.fullmatch(cell) and not _MAY_BE_THOUSANDS.fullmatch(cell)
            for mark in ".,"
            if mark in cell
        }
        """The decimal marks ("." or ",") that the file uses unambiguously."""
        self._cells: dict[Path, Cell] = {}
        self._problems: list[Problem] = []
        entries: dict[str, Any] = {}
        columns = self._columns()
        for row in rows[rows.index(header) + 1 :]:
            if row.cells != header.cells and not next(filter(None, row.cells)).startswith(
                ("#", "//", "```")
            ):
                self._read_row(row, columns, entries)
        if self._problems:
            raise RegistryError.of(self._problems)
        self.document = {self._noun: entries}

    def cell_of(self, path: Path) -> Cell | None:
        """The cell for a path. Falls back to the field's first cell, and then to the row's name."""
        for length in range(len(path), 2, -1):
            if path[:length] in self._cells:
                return self._cells[path[:length]]
        return self._cells.get((*path[:3], "...")) or self._cells.get(path[:2])

    def _rows(self, text: str, separator: str, strict: bool = False) -> Iterator[Row]:
        lines = io.StringIO(text, newline="")
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
        line = 1
        try:
            for number, cells in enumerate(reader, 1):
                if any(cells := [cell.strip() for cell in cells]):
                    yield Row(number, line, cells)
                line = reader.line_num + 1
        except csv.Error as error:
            raise RegistryError.at(self._source, line, f"This is not valid CSV: {error}.") from None

    def _columns(self) -> dict[int, tuple[str, ...]]:
        """The keys that each column sets. A column of notes has none."""
        columns: dict[int, tuple[str, ...]] = {}
        for at, title in enumerate(self.header.cells):
            if title and at != self._first:
                keys = () if title[0] == "#" or title.lower() in _NOTES else _keys_of(title)
                for other, its_keys in columns.items():
                    shared = min(len(keys), len(its_keys))
                    if shared and keys[:shared] == its_keys[:shared]:
                        message = f"It sets the same field as {quote(self.header.cells[other])}."
                        self._complain(Cell(self.header, at, title), message)
                columns[at] = keys
        if self._problems:
            raise RegistryError.of(self._problems)
        return columns

    def _read_row(
        self, row: Row, columns: dict[int, tuple[str, ...]], entries: dict[str, Any]
    ) -> None:
        name = row.cells[self._first] if self._first < len(row.cells) else ""
        name_cell = Cell(row, self._first, self.header.cells[self._first])
        if not name or name in entries:
            first = self._cells.get((self._noun, name))
            again = (
                first
                and f"{self._noun} {quote(name)} is already defined in row {first.row.number}."
            )
            self._complain(name_cell, again or "The row has no name.")
            return
        entries[name], self._cells[self._noun, name] = {}, name_cell
        for at, text in enumerate(row.cells):
            if not text or at == self._first:
                continue
            if at not in columns:
                self._complain(Cell(row, at, text), "This cell has no header above it.")
            elif keys := columns[at]:
                cell = self._cells[self._noun, name, *keys] = Cell(row, at, self.header.cells[at])
                self._cells.setdefault((self._noun, name, keys[0], "..."), cell)
                table = entries[name]
                for key in keys[:-1]:
                    table = table.setdefault(key, {})
                try:
                    table[keys[-1]] = self._value(text, keys)
                except RuleError as error:
                    self._complain(cell, str(error))

    def _value(self, text: str, keys: tuple[str, ...]) -> object:
        about = field_table(KINDS[self._noun]).get(keys[0])
        kind = "" if about is None else about.kind
        if kind in _NAME_KINDS:
            return text
        typed = text.translate(_AS_TYPED)
        if typed[0] in "[{":
            try:
                if not has_endless_key(typed):
                    return tomllib.loads(f"cell = {typed}")["cell"]
            except (ValueError, RecursionError):
                pass
            raise RuleError(
                f'{quote(text)} is no TOML list or table. Write ["a", "b"] or {{ a = 1 }}.'
            )
        if typed.lower() in ("true", "false", "endless"):
            return {"true": True, "false": False}.get(typed.lower(), "endless")
        number = _NUMBER.fullmatch(typed)
        if number is None or (
            kind in ("effects", "abilities") or (number[2] and keys[-1] != "chance")
        ):
            return text if kind == "data" else typed
        return self._number(number[1]) / 100 if number[2] else self._number(number[1])

    def _number(self, text: str) -> float:
        if doubtful := _MAY_BE_THOUSANDS.fullmatch(text):
            usual = "," if self._separator == ";" else "."
            if (self._marks or {usual}) != {doubtful[1]}:
                thousands, decimal = text.replace(doubtful[1], ""), text + "0"
                raise RuleError(
                    f"{text} may be in thousands or not. Write {thousands} or {decimal}."
                )
        number = float(text.replace(",", "."))
        return int(number) if number.is_integer() and abs(number) < 2**53 else number

    def _complain(self, cell: Cell, message: str) -> None:
        self._problems.append(Problem(self._source, cell.row.line, f"{cell}: {message}"))


def _header_in(rows: Iterator[Row]) -> Row | None:
    """Find the header. A title above it may also start with "Effect", so take the wider row."""
    top = [
        row
        for row in islice(rows, _HEADER_WITHIN)
        if next(filter(None, row.cells)).lower() in KINDS
    ]
    return max(top[:2], key=_width, default=None)


def _width(row: Row | None) -> int:
    return 0 if row is None else sum(map(bool, row.cells))


def _keys_of(title: str) -> tuple[str, ...]:
    written, _, rest = (part.strip() for part in title.partition("."))
    field = re.sub(r"[\s-]+", "_", written.lower())
    if not rest:
        return (field,)
    tag, _, last = rest.rpartition(".")
    if (
        field == "attributes"
        and tag
        and last.lower() in field_table(Attribute)
        and last[0].islower()
    ):
        return field, tag, last.lower()
    # If the field is capitalised ("Numbers.Damage"), assume that its key was too.
    is_recased = field in ("cooldown", "area", "missile", "aura") or (
        written != field and field not in ("attributes", "cost")
    )
    return field, rest.lower() if is_recased else rest
