"""The text form of a query: ``(Class.Mage | Class.Cleric) & !State.Dead & Effect.Chill < 3``."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from gameplay_tags.errors import QueryError, printable, quote
from gameplay_tags.limits import MAX_QUERY_DEPTH, MAX_QUERY_TAGS
from gameplay_tags.queries.nodes import (
    COMPARISONS,
    Kind,
    Leaf,
    Node,
    Sized,
    combine,
    too_deep,
    too_many_tags,
)
from gameplay_tags.tag import name_fault

_TOKEN = re.compile(r"[<>=!]=|[&|!()<>=,~]|[^\s&|!()<>=,~]+")
_NUMBER = re.compile(r"(-?(?:[0-9]{1,15}(?:\.[0-9]{1,9})?|\.[0-9]{1,9}))(%?)")
_MOST_TOKENS = 10 * MAX_QUERY_TAGS
_MOST_BRACKETS = MAX_QUERY_DEPTH + 2
_SYMBOLS = frozenset("&|!()<>=,~")
_INSTEAD = {"and": "&", "or": "|", "not": "!", ",": "&", "=": "==", "~": "!", "&&": "&", "||": "|"}


def to_text(node: Node, *, nested: bool = False) -> str:
    """Text that parses back to the same node."""
    if isinstance(node, Leaf):
        subject = f"exact({node.name})" if node.exact else node.name
        return f"{subject} {node.comparison} {number_text(node)}" if node.comparison else subject
    kind, children = node
    if not children:
        return f"{kind}()"
    joined = (" & " if kind == "all" else " | ").join(to_text(c, nested=True) for c in children)
    if kind != "none":
        return f"({joined})" if nested else joined
    first = children[0]
    bracket = len(children) > 1 or (isinstance(first, Leaf) and first.comparison)
    return f"!({joined})" if bracket else f"!{joined}"


def number_text(leaf: Leaf) -> str:
    text = repr(leaf.number)
    if "e" in text:  # The text form has no exponents.
        text = f"{leaf.number:.9f}".rstrip("0")
    return f"{text}%" if leaf.is_percent else text


class Parsed(NamedTuple):
    tree: Sized
    names: list[tuple[str, int]]
    """Each tag name and its offset in the text."""


def parse(text: str) -> Parsed:
    """Parse text. ``!`` binds tightest, then ``&``, then ``|``."""
    parser = _Parser(text)
    tree = parser.alternatives(0)
    if parser.token:
        raise parser.unexpected('"&" or "|"')
    return Parsed(tree, parser.names)


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.names: list[tuple[str, int]] = []
        matches = list(islice(_TOKEN.finditer(text), _MOST_TOKENS + 1))
        if len(matches) > _MOST_TOKENS:
            raise too_many_tags()
        self.rest: Iterator[re.Match[str]] = iter(matches)
        self.token, self.offset = "", 0
        self.advance()

    def advance(self) -> None:
        match = next(self.rest, None)
        self.token, self.offset = (match[0], match.start()) if match else ("", len(self.text))

    def accept(self, token: str) -> bool:
        found = self.token == token
        if found:
            self.advance()
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise self.unexpected(f'"{token}"')

    def alternatives(self, brackets: int) -> Sized:
        options = []
        while True:
            needs = [self.negation(brackets)]
            while self.accept("&"):
                needs.append(self.negation(brackets))
            options.append(_join("all", needs))
            if not self.accept("|"):
                return _join("any", options)

    def negation(self, brackets: int) -> Sized:
        negations = 0
        while self.accept("!"):
            negations += 1
        tree = self.atom(brackets)
        for _ in range(negations):
            tree = combine("none", [tree], as_written=False)
        return tree

    def atom(self, brackets: int) -> Sized:
        if self.accept("("):
            if brackets == _MOST_BRACKETS:
                raise too_deep()
            tree = self.alternatives(brackets + 1)
            self.expect(")")
            return tree
        name, offset = self.name()
        exact = name == "exact" and self.accept("(")
        if exact:
            name, offset = self.name()
            self.expect(")")
        elif name in ("all", "any") and self.accept("("):
            self.expect(")")
            return combine("all" if name == "all" else "any", [], as_written=False)
        self.names.append((name, offset))
        if (comparison := self.token) not in COMPARISONS:
            return Sized(Leaf(name, exact))
        self.advance()
        if (match := _NUMBER.fullmatch(self.token)) is None:
            raise self.unexpected("a number, such as 3, 2.5 or 30%")
        number = float(match[1])
        self.advance()
        is_percent = bool(match[2]) or self.accept("%")
        if is_percent and exact:
            self.offset = offset
            raise self.error("exact() counts tags, so it has no percentage.")
        number = int(number) if number.is_integer() else number
        return Sized(Leaf(name, exact, comparison, number, is_percent))

    def name(self) -> tuple[str, int]:
        name, offset = self.token, self.offset
        if not name or name[0] in _SYMBOLS:
            raise self.unexpected("a tag name")
        if fault := name_fault(name):
            raise self.error(fault)
        self.advance()
        return name, offset

    def unexpected(self, wanted: str) -> QueryError:
        found = quote(self.token) if self.token else "the end"
        word = self.token.lower()
        if self.names and self.names[-1][0].lower() == "not":
            word = "not"
        if self.token in ("&", "|") and self.text[self.offset - 1 : self.offset] == self.token:
            word *= 2
        hint = f' Write "{_INSTEAD[word]}" for "{word}".' if word in _INSTEAD else ""
        return self.error(f"Expected {wanted}, but found {found}.{hint}")

    def error(self, cause: str) -> QueryError:
        start = max(0, self.offset - 60)
        before = printable(self.text[start : self.offset])
        after = printable(self.text[self.offset : self.offset + 40])
        error = QueryError(
            f"Bad query at column {self.offset + 1}: {cause}\n"
            f"  {before}{after}\n  {' ' * len(before)}^"
        )
        error.column = self.offset + 1
        return error


def _join(kind: Kind, operands: list[Sized]) -> Sized:
    return operands[0] if len(operands) == 1 else combine(kind, operands, as_written=False)
