"""How modifiers combine: (base + adds) x (1 + percents / 100) x factors, or the newest override."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

from ..tag import GameplayTag, request
from .definitions import Modifier, Operation

# Reading a member from its enum would be the slowest thing in combine().
_ADD, _PERCENT = Operation.ADD, Operation.PERCENT
_MULTIPLY, _OVERRIDE = Operation.MULTIPLY, Operation.OVERRIDE


class Part(NamedTuple):
    """A modifier whose amount is worked out, with all of its stacks."""

    operation: Operation
    amount: float
    rivalry: GameplayTag | None = None
    """Of the parts that share this and an operation, only the strongest counts."""
    age: tuple[int, int] = (0, 0)
    """For an override, when it was applied and its place in its effect. The greatest wins."""


def part_of(modifier: Modifier, amount: float, stacks: int, age: tuple[int, int]) -> Part:
    operation, rivalry = modifier.operation, modifier.strongest_of
    return Part(
        operation,
        stacked(operation, amount, stacks),
        None if rivalry is None else request(rivalry),
        age if operation is _OVERRIDE else (0, 0),
    )


def stacked(operation: Operation, amount: float, stacks: int) -> float:
    """The one amount that does what this one does once for each stack."""
    if stacks == 1 or operation is _OVERRIDE:
        return amount
    if operation is not _MULTIPLY:
        return amount * stacks
    try:
        return amount**stacks
    except OverflowError:
        return math.inf


def counted(parts: Mapping[Part, int]) -> Mapping[Part, int]:
    """The parts that have a say, each with how many times it counts."""
    if overrides := [part for part in parts if part.operation is _OVERRIDE]:
        return {max(overrides, key=lambda part: part.age): 1}
    rivals = sorted([part for part in parts if part.rivalry is not None], key=_strength)
    strongest = {(part.rivalry, part.operation): part for part in rivals}
    plain = {part: times for part, times in parts.items() if part.rivalry is None}
    return plain | dict.fromkeys(strongest.values(), 1)


def combine(base: float, parts: Mapping[Part, int], is_sifted: bool = False) -> float:
    """The value. The order of the parts makes no difference, even to the last digit."""
    adds, percents, factors = [base], [], []
    for (operation, amount, rivalry, _), times in parts.items():
        if (rivalry is not None or operation is _OVERRIDE) and not is_sifted:
            return combine(base, counted(parts), True)
        if operation is _PERCENT:
            percents.append(amount * times)
        elif operation is _ADD:
            adds.append(amount * times)
        elif operation is _MULTIPLY:
            factors.append(stacked(operation, amount, times))
        else:
            return amount
    try:
        value = math.fsum(adds) * (1 + math.fsum(percents) / 100)
    except (OverflowError, ValueError):
        return math.nan
    return value * math.prod(sorted(factors)) if factors else value


def _strength(part: Part) -> tuple[float, float]:
    neutral = 1 if part.operation is _MULTIPLY else 0
    return abs(part.amount - neutral), part.amount
