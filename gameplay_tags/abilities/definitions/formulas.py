"""Arithmetic that designers write as text. It is parsed into a tree, and never run as code."""

from __future__ import annotations

import ast
import math
import operator
import re
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, TypeAlias

from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.errors import quote
from gameplay_tags.limits import MAX_FORMULA_DEPTH, MAX_FORMULA_LENGTH
from gameplay_tags.tag import name_fault

Whose: TypeAlias = Literal["source", "target", "own", "values"]
_Node: TypeAlias = Callable[[Sequence[float]], float]

_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?(?![\w.]))"
    r"|(?P<name>[^\W\d]\w*(?:\.\w+)*)|(?P<space>\s)|(?P<symbol>[-+*/(),])|(?P<other>[\w.]+|.)"
)
_OPERATORS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_FUNCTIONS: dict[str, Callable[[list[float]], float]] = {"min": min, "max": max}
_ALLOWED = "A formula has numbers, names, + - * /, brackets, min and max."


class Input(NamedTuple):
    """A name in a formula: an attribute of someone's, or one of the ``values``."""

    whose: Whose
    name: str
    offset: int


class Formula:
    """Arithmetic on attributes and values, such as ``"10 + source.Stat.Power * charge"``.

    Definitions make one from any text that they are given as an amount.

    Args:
        text: The formula.
        own: Whether it defines an attribute. Its names are then that actor's other attributes.

    Raises:
        RuleError: The text is no formula, or is past the limits of length or depth.
    """

    __slots__ = ("_root", "inputs", "text")

    def __init__(self, text: str, *, own: bool = False) -> None:
        parser = _Parser(text, own)
        self._root = parser.parse()
        self.text = text
        self.inputs = tuple(parser.inputs)
        """Each name that it reads, in order."""

    @property
    def names(self) -> tuple[str, ...]:
        """The attribute tags that it reads, as written."""
        return tuple(one.name for one in self.inputs if one.whose != "values")

    def evaluate(self, numbers: Sequence[float]) -> float:
        """The result, given ``numbers`` for its ``inputs``. ``RuleError`` unless it is finite."""
        try:
            result = self._root(numbers)
        except ZeroDivisionError:
            raise RuleError(f"The formula {quote(self.text)} divides by zero.") from None
        if not math.isfinite(result):
            raise RuleError(f"The formula {quote(self.text)} gives {result}, which is not finite.")
        return result

    def __eq__(self, other: object) -> bool:
        return self.text == other.text if isinstance(other, Formula) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.text)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Formula({self.text!r})"


def names_in_formula(text: str, *, own: bool = False) -> list[tuple[str, int]]:
    """Each attribute tag in a formula and its offset, for tools. The formula may be malformed.

    Args:
        text: The formula.
        own: Whether it defines an attribute, so that a name with no dot is a tag too.
    """
    matches = [match for match in _TOKEN.finditer(text) if match.lastgroup == "name"]
    inputs = [
        _input_of(match[0], match.start(), own) for match in matches if match[0] not in _FUNCTIONS
    ]
    return [(one.name, one.offset) for one in inputs if one.whose != "values"]


def _input_of(word: str, offset: int, own: bool) -> Input:
    head, dot, rest = word.partition(".")
    if dot and head in ("source", "target"):
        return Input("source" if head == "source" else "target", rest, offset + len(head) + 1)
    return Input("own" if dot or own else "values", word, offset)


class _Parser:
    def __init__(self, text: str, own: bool) -> None:
        self.text, self.own = text, own
        self.inputs: list[Input] = []
        self.words: dict[int, re.Match[str]] = {}

    def parse(self) -> _Node:
        if len(self.text) > MAX_FORMULA_LENGTH:
            raise RuleError(
                f"The formula has {len(self.text):,} characters. "
                f"The limit is {MAX_FORMULA_LENGTH:,}."
            )
        # Python would refuse tags such as Stat.class or Slot.2H, so it parses only the shape: each
        # name and number is masked by a word of its length, and read back by its offset.
        shape = _TOKEN.sub(self.mask, self.text)
        self.margin = len(shape) - len(shape.lstrip())
        try:
            tree = ast.parse(shape.strip(), mode="eval")
        except SyntaxError as error:
            if "nested" in error.msg:
                raise _too_deep() from None
            offset = self.margin + error.offset - 1 if error.offset else len(self.text)
            raise self.error(offset, "An operator, a bracket or a number is missing.") from None
        except (RecursionError, MemoryError):
            raise _too_deep() from None
        return self.build(tree.body, 0)

    def mask(self, match: re.Match[str]) -> str:
        if match.lastgroup == "other":
            raise self.error(match.start(), f"{quote(match[0])} is not allowed. {_ALLOWED}")
        if match.lastgroup in ("name", "number"):
            self.words[match.start()] = match
            return "x" * len(match[0])
        return " " if match.lastgroup == "space" else match[0]

    def build(self, node: ast.expr, depth: int) -> _Node:
        if depth > MAX_FORMULA_DEPTH:
            raise _too_deep()
        offset = self.margin + node.col_offset
        match node:
            case ast.Name(id=mask) if len(mask) == len(self.words[offset][0]):
                return self.word(self.words[offset])
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                combine = _OPERATORS[type(op)]
                first, second = self.build(left, depth + 1), self.build(right, depth + 1)
                return lambda numbers: combine(first(numbers), second(numbers))
            case ast.UnaryOp(op=op, operand=operand):
                inner = self.build(operand, depth + 1)
                return (lambda numbers: -inner(numbers)) if isinstance(op, ast.USub) else inner
            case ast.Call(func=ast.Name() as name, args=[_, _, *_] as arguments, keywords=[]) if (
                choose := _FUNCTIONS.get(self.words[self.margin + name.col_offset][0])
            ):
                options = [self.build(argument, depth + 1) for argument in arguments]
                return lambda numbers: choose([option(numbers) for option in options])
            case ast.Call():
                raise self.error(offset, "The only functions are min(a, b) and max(a, b).")
        raise self.error(offset, _ALLOWED)

    def word(self, match: re.Match[str]) -> _Node:
        word, offset = match[0], match.start()
        if match.lastgroup == "number":
            number = float(word)
            return lambda _: number
        found = _input_of(word, offset, self.own)
        if word in _FUNCTIONS:
            raise self.error(offset, f"Write {word}(a, b).")
        if found.whose != "values" and (fault := name_fault(found.name)):
            raise self.error(offset, fault)
        if self.own and found.whose != "own":
            raise self.error(offset, f"An attribute has no {found.whose}. Write {found.name}.")
        if not self.own and found.whose == "own":
            raise self.error(offset, f"Say whose it is: source.{word} or target.{word}.")
        self.inputs.append(found)
        return operator.itemgetter(len(self.inputs) - 1)

    def error(self, offset: int, cause: str) -> RuleError:
        return RuleError(f"Bad formula {quote(self.text)}, at column {offset + 1}: {cause}")


def _too_deep() -> RuleError:
    return RuleError(f"The formula is more than {MAX_FORMULA_DEPTH} operations deep. Simplify it.")
