"""What reading rule files finds besides the rules: mistakes, and the tags that they name."""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

from gameplay_tags.abilities.definitions import (
    names_in_description,
    names_in_formula,
)
from gameplay_tags.errors import QueryError
from gameplay_tags.queries import parse

Path: TypeAlias = tuple[str | int, ...]


class Mention(NamedTuple):
    """Text in a rule file that names tags."""

    path: Path
    """The keys and list positions that lead to it."""
    text: str
    kind: Literal["tag", "query", "formula", "description"]
    """How to read the text."""
    place: str
    """Its entry and field, as messages give them."""
    is_key: bool = False
    """Whether the text is a key, at the end of ``path``: one quoted key or several dotted."""
    is_own: bool = False
    """Whether it is an attribute's formula, in which every name is a tag."""
    source: str = ""
    """Its file."""
    cell: tuple[int, int] | None = None
    """In a CSV file, the line on which its cell's row begins, and its column from 0."""

    @property
    def names(self) -> list[tuple[str, int]]:
        """Each tag name in the text, and its offset. Empty for a malformed query."""
        if self.kind == "formula":
            return names_in_formula(self.text, own=self.is_own)
        if self.kind == "description":
            return names_in_description(self.text)
        try:
            return parse(self.text).names if self.kind == "query" else [(self.text, 0)]
        except QueryError:
            return []


class Mistake(NamedTuple):
    path: Path
    message: str
    source: str = ""
