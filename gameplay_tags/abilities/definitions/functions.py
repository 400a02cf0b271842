"""The operators and functions that formulas have."""

from __future__ import annotations

import ast
import math
import operator
from collections.abc import Callable, Mapping
from typing import Final, NamedTuple, Protocol

from gameplay_tags.abilities.definitions.residue import tidy
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.limits import MAX_DICE


class Rolls(Protocol):
    """Where a formula gets its random numbers."""

    def between(self, low: float, high: float) -> float: ...

    def total(self, count: int, sides: int) -> float: ...


class Function(NamedTuple):
    usage: str
    least: int
    most: float
    """``least`` and ``most`` bound the number of arguments."""
    compute: Callable[..., float]
    rolls: bool = False
    """Whether ``compute`` takes the ``Rolls`` as its first argument."""


def _add(first: float, second: float) -> float:
    result = first + second
    return result if result.is_integer() else tidy(result, max(abs(first), abs(second)))


def _round(number: float) -> float:
    """A half goes away from zero, as in a spreadsheet, and not to the even number."""
    return math.copysign(math.floor(tidy(abs(number) + 0.5)), number)


def _dice(rolls: Rolls, count: float, sides: float) -> float:
    how_many, faces = math.floor(tidy(count)), math.floor(tidy(sides))
    if how_many > MAX_DICE or not 1 <= faces <= 2**31:
        raise RuleError(f"dice() rolls at most {MAX_DICE:,} dice, of 1 side or more")
    return rolls.total(max(0, how_many), faces)


def entry_at(place: float, length: int) -> int:
    """Turn a 1-based position into a list index, clamped to the list."""
    return min(max(math.floor(tidy(place)), 1), length) - 1


OPERATORS: Final[Mapping[type, Callable[[float, float], float]]] = {
    ast.Add: _add,
    ast.Sub: lambda first, second: _add(first, -second),
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}
FUNCTIONS: Final[Mapping[str, Function]] = {
    "min": Function("min(a, b)", 2, math.inf, min),
    "max": Function("max(a, b)", 2, math.inf, max),
    "floor": Function("floor(x)", 1, 1, lambda x: float(math.floor(tidy(x)))),
    "ceil": Function("ceil(x)", 1, 1, lambda x: float(math.ceil(tidy(x)))),
    "round": Function("round(x)", 1, 1, _round),
    "abs": Function("abs(x)", 1, 1, abs),
    "clamp": Function("clamp(x, low, high)", 3, 3, lambda x, low, high: max(low, min(x, high))),
    "random": Function("random(low, high)", 2, 2, lambda rolls, *ends: rolls.between(*ends), True),
    "dice": Function("dice(count, sides)", 2, 2, _dice, True),
    "at": Function(
        "at(n, first, second, ...)", 2, math.inf, lambda n, *of: of[entry_at(n, len(of))]
    ),
    "count": Function("count(target.Some.Tag)", 1, 1, float),
}
