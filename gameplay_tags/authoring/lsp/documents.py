"""Places and edits in a file's text, as the protocol counts them."""

from __future__ import annotations

import io
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, takewhile
from typing import TypeAlias

from lsprotocol import types
from pygls.workspace import PositionCodec

Span: TypeAlias = tuple[int, int]


class Document:
    """A file's text. pygls's own class also breaks lines at U+2028 and such, unlike editors."""

    def __init__(self, text: str, codec: PositionCodec) -> None:
        self.text, self._units = text, codec.client_num_units
        self._lines = _lines_of(text)
        self._starts = [0, *accumulate(map(len, self._lines[:-1]))]

    def offset(self, position: types.Position) -> int:
        number = min(position.line, len(self._lines) - 1)
        ends = accumulate(map(self._units, self._lines[number].rstrip("\r\n")))
        return self._starts[number] + sum(1 for _ in takewhile(position.character.__ge__, ends))

    def range(self, span: Span) -> types.Range:
        return types.Range(*map(self._position, span))

    def line_range(self, line: int, name: str = "") -> types.Range:
        """The range of ``name`` on a 1-based line, or else of the line without its margins."""
        number = min(max(line - 1, 0), len(self._lines) - 1)
        text, start = self._lines[number], self._starts[number]
        wanted = name if name and name in text else text.strip()
        return self.range((start + text.find(wanted), start + text.find(wanted) + len(wanted)))

    def edits_to(self, new: str) -> Iterator[types.TextEdit]:
        """Only the lines that differ, so that the cursor and the editor's marks stay in place."""
        old, lines = self._lines, _lines_of(new)
        if len(old) == len(lines):
            changes = [(n, n + 1, line) for n, line in enumerate(lines) if line != old[n]]
        else:
            head = _shared_length(old[:-1], lines[:-1])
            tail = _shared_length(old[:head:-1], lines[:head:-1])
            changes = [(head, len(old) - tail, "".join(lines[head : len(lines) - tail]))]
        for first, past, text in changes:
            end = self._starts[past - 1] + len(old[past - 1])
            yield types.TextEdit(self.range((self._starts[first], end)), text)

    def _position(self, offset: int) -> types.Position:
        number = bisect_right(self._starts, offset) - 1
        return types.Position(number, self._units(self.text[self._starts[number] : offset]))


def _lines_of(text: str) -> list[str]:
    """Each with its line end. The last has none, and may be empty."""
    lines = io.StringIO(text, newline="").readlines()
    return lines if lines and not text.endswith(("\r", "\n")) else [*lines, ""]


def _shared_length(one: list[str], other: list[str]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))
