"""A text file that can be written back in the encoding that it came in."""

from __future__ import annotations

import io
import json
import re
import tokenize
from bisect import bisect_right
from functools import cached_property

from ...errors import RegistryError
from ...formats.text import decode


class TextFile:
    encoding: str

    def __init__(self, data: bytes, source: str) -> None:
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

    def line_text(self, line: int) -> str:
        return self.text[self.line_starts[line - 1] : self.line_starts[line]]

    def offset(self, line: int, utf8_column: int) -> int:
        """The offset of a position as ``ast`` gives it."""
        return self.line_starts[line - 1] + len(
            self.line_text(line).encode()[:utf8_column].decode()
        )

    def rewritten(self, replacements: dict[tuple[int, int], str]) -> bytes:
        pieces, at = list[str](), 0
        for (start, end), new in sorted(replacements.items()):
            pieces += self.text[at:start], new
            at = end
        return "".join([*pieces, self.text[at:]]).encode(self.encoding)
