"""Arithmetic that designers write as text. It is parsed into a tree, and never run as code."""

from __future__ import annotations

import ast
import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Final, Literal, NamedTuple, TypeAlias

from gameplay_tags.abilities.definitions.functions import FUNCTIONS, OPERATORS, Rolls
from gameplay_tags.abilities.definitions.residue import tidy
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.errors import quote
from gameplay_tags.limits import MAX_FORMULA_DEPTH, MAX_FORMULA_LENGTH
from gameplay_tags.tag import name_fault

Whose: TypeAlias = Literal["source", "target", "own", "values", "hit"]
_Node: TypeAlias = Callable[[Sequence[float], Rolls | None], float]

HIT_NUMBERS: Final = ("damage", "amount", "raw", "absorbed", "overkill")
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?(?![\w.]))"
    r"|(?P<function>[^\W\d]\w*+(?=\s*\())|(?P<name>[^\W\d]\w*(?:\.\w+)*)"
    r"|(?P<space>\s)|(?P<symbol>[-+*/(),])|(?P<other>[\w.]+|.)"
)
_ALLOWED = "A formula has numbers, names, + - * / **, brackets and functions."


class Input(NamedTuple):
    """A name in a formula: an attribute of someone's, one of the ``values``, or part of a hit."""

    whose: Whose
    name: str
    offset: int
    is_count: bool = False
    """Whether it is inside ``count()``, and so means the tag's count."""

    @property
    def is_tag(self) -> bool:
        return self.whose not in ("values", "hit")


class Formula:
    """Arithmetic on attributes and values, such as ``"10 + source.Stat.Power * charge"``.

    Definitions make one from any text that they are given as an amount.

    Args:
        text: The formula.
        own: Whether it defines an attribute. Its names are then that actor's other attributes.

    Raises:
        RuleError: The text is no formula, or is past the limits of length or depth.
    """

    __slots__ = ("_lone_value", "_own", "_root", "inputs", "rolls_dice", "text")

    def __init__(self, text: str, *, own: bool = False) -> None:
        parser = _Parser(text, own)
        self._root, self._own = parser.parse(), own
        self.text = text
        self.rolls_dice = parser.rolls_dice
        """Whether it has ``random`` or ``dice``."""
        self.inputs = tuple(parser.inputs)
        """Each name that it reads, in order."""
        name = text.strip().removeprefix("-")
        is_lone = [one[:2] for one in self.inputs] == [("values", name)]
        self._lone_value = (name, -1.0 if "-" in text else 1.0) if is_lone else None
        """The name and sign, if the formula is a single value such as ``-damage``, as most are."""

    @property
    def names(self) -> tuple[str, ...]:
        """The attribute tags that it reads, as written."""
        return tuple(one.name for one in self.inputs if one.is_tag)

    def evaluate(self, numbers: Sequence[float], rolls: Rolls | None = None) -> float:
        """The result, given ``numbers`` for its ``inputs``, and ``rolls`` if it has dice.

        Raises:
            RuleError: The result is not a finite number.
        """
        try:
            result = float(self._root(numbers, rolls))
        except ZeroDivisionError:
            raise RuleError(f"The formula {quote(self.text)} divides by zero.") from None
        except (OverflowError, ValueError) as error:
            raise RuleError(f"The formula {quote(self.text)} has no result: {error}.") from None
        if not math.isfinite(result):
            raise RuleError(f"The formula {quote(self.text)} gives {result}, which is not finite.")
        return result if result.is_integer() else tidy(result)

    def __reduce__(self) -> tuple[object, ...]:
        return partial(Formula, own=self._own), (self.text,)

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
    inputs = [_input_of(match[0], match.start(), own) for match in matches]
    return [(one.name, one.offset) for one in inputs if one.is_tag]


def _input_of(word: str, offset: int, own: bool) -> Input:
    head, dot, rest = word.partition(".")
    if dot and head in ("source", "target"):
        return Input("source" if head == "source" else "target", rest, offset + len(head) + 1)
    if dot and head == "hit" and not own:
        return Input("hit", rest, offset + len(head) + 1)
    return Input("own" if dot or own else "values", word, offset)


class _Parser:
    def __init__(self, text: str, own: bool) -> None:
        self.text, self.own = text, own
        self.inputs: list[Input] = []
        self.rolls_dice = False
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
            if roll := re.fullmatch(r"(\d+)[dD](\d+)", match[0]):
                raise self.error(match.start(), f"Write dice({roll[1]}, {roll[2]}).")
            raise self.error(match.start(), f"{quote(match[0])} is not allowed. {_ALLOWED}")
        if match.lastgroup in ("name", "number", "function"):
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
            case ast.BinOp(left=left, op=op, right=right) if type(op) in OPERATORS:
                combine = OPERATORS[type(op)]
                first, second = self.build(left, depth + 1), self.build(right, depth + 1)
                return lambda numbers, rolls: combine(first(numbers, rolls), second(numbers, rolls))
            case ast.UnaryOp(op=op, operand=operand):
                inner = self.build(operand, depth + 1)
                if isinstance(op, ast.USub):
                    return lambda numbers, rolls: -inner(numbers, rolls)
                return inner
            case ast.Call(func=ast.Name() as name, args=arguments, keywords=[]):
                return self.call(self.words[self.margin + name.col_offset], arguments, depth)
        raise self.error(offset, _ALLOWED)

    def call(self, name: re.Match[str], arguments: list[ast.expr], depth: int) -> _Node:
        if (function := FUNCTIONS.get(name[0])) is None:
            raise self.error(name.start(), f"The only functions are {', '.join(FUNCTIONS)}.")
        if not function.least <= len(arguments) <= function.most:
            raise self.error(name.start(), f"Write {function.usage}.")
        if self.own and (function.rolls or name[0] == "count"):
            raise self.error(name.start(), f"An attribute's formula cannot use {name[0]}().")
        read_before, compute = len(self.inputs), function.compute
        parts = [self.build(argument, depth + 1) for argument in arguments]
        if name[0] == "count":
            is_name = isinstance(arguments[0], ast.Name) and len(self.inputs) > read_before
            if not is_name or not self.inputs[-1].is_tag:
                raise self.error(name.start(), f"Write {function.usage}.")
            self.inputs[-1] = self.inputs[-1]._replace(is_count=True)
        if function.rolls:
            self.rolls_dice = True
            return lambda numbers, rolls: compute(rolls, *[one(numbers, rolls) for one in parts])
        return lambda numbers, rolls: compute(*[one(numbers, rolls) for one in parts])

    def word(self, match: re.Match[str]) -> _Node:
        word, offset = match[0], match.start()
        if match.lastgroup == "number":
            number = float(word)
            return lambda _, __: number
        found, place = _input_of(word, offset, self.own), len(self.inputs)
        if word in ("min", "max"):
            raise self.error(offset, f"Write {word}(a, b).")
        if found.whose == "hit" and found.name not in HIT_NUMBERS:
            raise self.error(offset, f"A hit has {', '.join(HIT_NUMBERS)}.")
        if found.is_tag and (fault := name_fault(found.name)):
            raise self.error(offset, fault)
        if self.own and found.whose != "own":
            raise self.error(offset, f"An attribute has no {found.whose}. Write {found.name}.")
        if not self.own and found.whose == "own":
            raise self.error(offset, f"Say whose it is: source.{word} or target.{word}.")
        self.inputs.append(found)
        return lambda numbers, _: float(numbers[place])

    def error(self, offset: int, cause: str) -> RuleError:
        return RuleError(f"Bad formula {quote(self.text)}, at column {offset + 1}: {cause}")


def _too_deep() -> RuleError:
    return RuleError(f"The formula is more than {MAX_FORMULA_DEPTH} operations deep. Simplify it.")
