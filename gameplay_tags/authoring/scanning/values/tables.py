"""The cells of tables, under their columns' titles."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import TypeAlias

from gameplay_tags.authoring.scanning.values.value import Value

Row: TypeAlias = dict[int, Value]
"""The cells that are not empty, by column."""

_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 50


def delimited_values(text: str) -> list[Row]:
    """The rows of CSV or TSV, less comments."""
    return [row for row, _ in _rows(text, separator_of(text)) if row]


def commented_rows(text: str) -> Iterator[Value]:
    """Each comment that has several cells. To a game it may be a row, such as ``#1 orc,Enemy``."""
    separator = re.escape(separator_of(text))
    for row in re.finditer(rf"(?<![^\r\n])#[^{separator}\r\n]++{separator}[^\r\n]*+", text):
        yield Value(row[0], row.span(), "")


def separator_of(text: str) -> str:
    """The separator that cuts the most of the first rows into one number of cells."""

    def evenness(separator: str) -> int:
        widths = Counter(width for _, width in islice(_rows(text, separator), _HEADER_WITHIN))
        del widths[1]
        rows = max(widths.values(), default=0)
        # A bar also stands in queries, so it must be in the first row too.
        return rows if separator != "|" or "|" in text.lstrip().partition("\n")[0] else 0

    return max(_SEPARATORS, key=evenness)


def under_titles(
    rows: list[Row], is_for_tags: Callable[[str], object]
) -> tuple[list[str], list[Row]]:
    """The titles, and the rows with each cell's title as its field.

    The header is the first of the fullest rows, or an earlier one with a title that is for tags.
    """
    top = rows[:_HEADER_WITHIN]
    if not top:
        return [], []
    fullest = max(range(len(top)), key=lambda at: len(top[at]))
    at = next(
        (
            at
            for at, row in reversed(list(enumerate(top[: fullest + 1])))
            if any(is_for_tags(cell.text) for cell in row.values())
        ),
        fullest,
    )
    titles = {column: cell.text for column, cell in top[at].items()}
    body = [
        {n: Value(cell.text, cell.span, titles.get(n, "")) for n, cell in row.items()}
        for row in rows[at + 1 :]
    ]
    return list(titles.values()), rows[: at + 1] + body


def _rows(text: str, separator: str) -> Iterator[tuple[Row, int]]:
    """Each row, and its number of cells."""
    cell = re.compile(
        rf"""(?<![^\r\n])(?://|\#(?![{separator}]))[^\r\n]*+|"""
        rf""" *+"((?>(?:[^"]++|"")*))"|([^{separator}\r\n]++)|({re.escape(separator)})|(\r\n?|\n)"""
    )
    row: Row = {}
    column = 0
    for token in cell.finditer(text):
        if token[3]:
            column += 1
        elif token[4]:
            if row:
                yield row, column + 1
            row, column = {}, 0
        elif content := (token[1].replace('""', '"') if token[1] else token[2] or "").strip():
            row.setdefault(column, Value(content, token.span(), ""))
    if row:
        yield row, column + 1
