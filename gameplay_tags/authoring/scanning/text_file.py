"""A text file that can be written back in the encoding that it came in."""

from __future__ import annotations

import codecs
import io
import json
import re
import tokenize
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import accumulate

from gameplay_tags.authoring.scanning.uses import Hit, Span
from gameplay_tags.errors import RegistryError
from gameplay_tags.formats import decode

_IGNORE_MARK = "gameplay-tags: ignore"
_WORD = re.compile(r"[\w.]+")
_UNICODE_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")
# A word as a file spells it, or an escape that is no part of one.
_SPELT_WORD = re.compile(r"((?:[\w.]|\\u(?!00[0-7])[0-9a-fA-F]{4})+)|\\u\w{4}|\\.|&#?\w+;")


class TextFile:
    """A file's text, and the places in it."""

    encoding: str

    def __init__(self, data: bytes, source: str) -> None:
        self._is_big_endian = data.startswith(codecs.BOM_UTF16_BE)
        self._byte_ends: dict[int, list[int]] = {}
        if not source.lower().endswith((".py", ".pyw")):
            self.encoding, self.text = json.detect_encoding(data), decode(data, source)
            return
        try:
            self.encoding = tokenize.detect_encoding(io.BytesIO(data).readline)[0]
            self.text = data.decode(self.encoding)
        except (SyntaxError, UnicodeError, LookupError) as error:
            raise RegistryError.at(source, 0, f"Cannot decode this Python: {error}.") from None

    @cached_property
    def line_starts(self) -> list[int]:
        ends = (match.end() for match in re.finditer(r"\r\n?|\n", self.text))
        return [0, *ends, len(self.text) + 1]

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

    def spans(self, value: str, hits: Sequence[Hit], within: Span) -> list[Span | None]:
        """Where the names in a string value stand in the file, which may spell it with escapes.

        A name that is spelt in pieces has no span.
        """
        if (start := self.text.rfind(value, *within)) >= 0:
            return [(start + at, start + at + len(name)) for name, at in hits]
        spelt: dict[str, list[Span]] = defaultdict(list)
        for match in _SPELT_WORD.finditer(self.text, *within):
            if match[1]:
                spelt[unescaped(match[1])].append(match.span())
        ends: dict[str, list[int]] = defaultdict(list)
        for match in _WORD.finditer(value):
            ends[match[0]].append(match.end())
        by_end = {
            end: (word, span)
            for word, word_ends in ends.items()
            if len(word_ends) == len(spelt[word])
            for end, span in zip(word_ends, spelt[word], strict=True)
        }
        spans: list[Span | None] = []
        for name, at in hits:
            word, (start, end) = by_end.get(at + len(name), ("", (0, 0)))
            # The word is longer than the name where a formula has "source." before it.
            spans.append((start + len(word) - len(name), end) if word else None)
        return spans

    def rewritten(self, replacements: Mapping[Span, str]) -> bytes:
        """The file with some spans replaced. Raises ValueError if its encoding lacks a letter."""
        pieces, at = list[str](), 0
        for (start, end), new in sorted(replacements.items()):
            pieces += self.text[at:start], new
            at = end
        text = "".join([*pieces, self.text[at:]])
        if self._is_big_endian:
            return codecs.BOM_UTF16_BE + text.encode("utf-16-be")
        return text.encode(self.encoding)


def unescaped(word: str) -> str:
    """A name whose letters may be written as JSON escapes them."""
    return _UNICODE_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), word)
