"""A text file that can be written back in the encoding that it came in."""

from __future__ import annotations

import io
import json
import re
import tokenize
import tomllib
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from ...errors import RegistryError
from ...formats import decode

_IGNORE_MARK = "gameplay-tags: ignore"


class TextFile:
    encoding: str

    def __init__(self, data: bytes, source: str) -> None:
        self._is_toml = source.lower().endswith(".toml")
        self._byte_ends: dict[int, list[int]] = {}
        if not source.endswith((".py", ".pyw")):
            self.encoding, self.text = json.detect_encoding(data), decode(data, source)
            return
        try:
            self.encoding = tokenize.detect_encoding(io.BytesIO(data).readline)[0]
            self.text = data.decode(self.encoding)
        except (SyntaxError, UnicodeError, LookupError) as error:
            raise RegistryError.at(source, 0, f"Cannot decode this Python: {error}.") from None

    @cached_property
    def line_starts(self) -> list[int]:
        return [
            0,
            *(match.end() for match in re.finditer(r"\r\n?|\n", self.text)),
            len(self.text) + 1,
        ]

    def line_at(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    @cached_property
    def ignored_lines(self) -> set[int]:
        return {self.line_at(match.start()) for match in re.finditer(_IGNORE_MARK, self.text)}

    def offset(self, line: int, utf8_column: int) -> int:
        """The offset of a position as ``ast`` gives it."""
        start = self.line_starts[line - 1]
        if line not in self._byte_ends:
            text = self.text[start : self.line_starts[line]]
            sizes = () if text.isascii() else (len(char.encode()) for char in text)
            self._byte_ends[line] = list(accumulate(sizes))
        ends = self._byte_ends[line]
        return start + (bisect_right(ends, utf8_column) if ends else utf8_column)

    def rewritten(self, replacements: dict[tuple[int, int], str]) -> bytes:
        pieces, at = list[str](), 0
        for (start, end), new in sorted(replacements.items()):
            pieces += self.text[at:start], new
            at = end
        text = "".join([*pieces, self.text[at:]])
        if self._is_toml and not text.isascii():
            tomllib.loads(text)  # A key with no quotes can only be ASCII.
        return text.encode(self.encoding)
