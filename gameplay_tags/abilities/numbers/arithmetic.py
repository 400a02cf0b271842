"""How modifiers combine: (base + adds) x (1 + percents / 100) x factors, or the newest override."""

from __future__ import annotations

import math
import sys
from bisect import bisect_left, insort
from collections.abc import Hashable
from typing import Final, NamedTuple

from gameplay_tags.abilities.definitions import Modifier, Operation, strength_of, tidy
from gameplay_tags.tag import request

LARGEST: Final = sys.float_info.max
# Reading a member from its enum would be the slowest thing here.
_ADD: Final = Operation.ADD
_PERCENT: Final = Operation.PERCENT
_MULTIPLY: Final = Operation.MULTIPLY
_OVERRIDE: Final = Operation.OVERRIDE
# Sums are fixed-point integers, with this as 1. They are exact, so the result does not depend on
# the order of the modifiers, or on those that were added and removed.
_ONE: Final = 2**128


class Part(NamedTuple):
    """A modifier whose amount is worked out, with all of its stacks."""

    rank: tuple[float, float]
    """Its priority. Among parts with the same ``rivalry``, only the greatest applies."""
    operation: Operation
    amount: float
    whole: int
    """The amount in fixed point, for exact sums."""
    rivalry: Hashable
    """The key of its ``strongest_of`` or override group, or None if it always applies."""


def part_of(modifier: Modifier, amount: float, age: tuple[int, int] = (0, 0)) -> Part:
    """Make a part. ``age`` ranks overrides: when the effect was applied, and the term's index."""
    operation = modifier.operation
    if operation is _OVERRIDE:
        return Part(age, operation, amount, 0, _OVERRIDE)
    strength = strength_of(operation, amount)
    rivalry = modifier.strongest_of and (request(modifier.strongest_of), operation)
    numerator, denominator = amount.as_integer_ratio()
    return Part((strength, amount), operation, amount, numerator * _ONE // denominator, rivalry)


def total_of(operation: Operation, so_far: float | None, amount: float, count: int) -> float:
    """One modifier's amount over several stacks, with ``count`` more of them."""
    if operation is _OVERRIDE:
        return amount
    if operation is _MULTIPLY:
        return finite((1.0 if so_far is None else so_far) * _power(amount, count))
    return finite((so_far or 0.0) + amount * count)


def percent_factor(percents: float) -> float:
    """It stops at 0, so that two strong slows do not make an actor walk backwards."""
    share = 100 + percents
    return 0.0 if share < 1e-10 else share / 100


def finite(number: float) -> float:
    """A number that has overflowed stops at the largest float."""
    if -LARGEST <= number <= LARGEST:
        return number
    return LARGEST if number > 0 else -LARGEST


class Parts:
    """The modifiers on one number. Adding or removing one takes the same time among many."""

    __slots__ = ("_adds", "_factors", "_percents", "_rivals", "count")

    def __init__(self, part: Part | None = None) -> None:
        self.count = self._adds = self._percents = 0
        self._factors: dict[float, int] | None = None
        self._rivals: dict[object, list[Part]] | None = None
        if part is not None:
            self.shift(part, 1)

    def shift(self, part: Part, step: int) -> None:
        """Add a part with a step of 1, or take it off with -1."""
        self.count += step
        if part.rivalry is None:
            self._count(part, step)
            return
        if self._rivals is None:
            self._rivals = {}
        rivals = self._rivals.setdefault(part.rivalry, [])
        if rivals:
            self._count(rivals[-1], -1)
        if step > 0:
            insort(rivals, part)
        else:
            del rivals[bisect_left(rivals, part)]
        if rivals:
            self._count(rivals[-1], 1)

    @property
    def override(self) -> Part | None:
        """The one that replaces the value, if there is any."""
        overrides = self._rivals and self._rivals.get(_OVERRIDE)
        return overrides[-1] if overrides else None

    def has_a_say(self, part: Part) -> bool:
        """Whether this part, or one equal to it, is in effect and not outranked."""
        if self.override is not None:
            return part == self.override
        return part.rivalry is None or (self._rivals or {})[part.rivalry][-1] == part

    def added(self, base: float) -> float:
        """The base with only the ``add`` modifiers."""
        return tidy(finite(base + _as_float(self._adds)), abs(base)) if self._adds else base

    def combine(self, base: float) -> float:
        """The value. With no parts, it is exactly the base."""
        if self._rivals and (override := self.override) is not None:
            return override.amount
        value = self.added(base)
        if self._percents:
            value = finite(value * percent_factor(_as_float(self._percents)))
        for factor, times in sorted(self._factors.items()) if self._factors else ():
            value = finite(value * _power(factor, times))
        return value if value.is_integer() else tidy(value)

    def _count(self, part: Part, step: int) -> None:
        if (operation := part.operation) is _PERCENT:
            self._percents += part.whole * step
        elif operation is _ADD:
            self._adds += part.whole * step
        elif operation is _MULTIPLY:
            if self._factors is None:
                self._factors = {}
            if times := self._factors.pop(part.amount, 0) + step:
                self._factors[part.amount] = times


def _as_float(whole: int) -> float:
    try:
        return whole / _ONE
    except OverflowError:
        return LARGEST if whole > 0 else -LARGEST


def _power(factor: float, times: int) -> float:
    try:
        return factor**times
    except OverflowError:
        return math.copysign(LARGEST, factor if times % 2 else 1)
