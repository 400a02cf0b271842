"""The shapes of the areas that abilities hit."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

from gameplay_tags.abilities.definitions.amounts import Amount, StoredAmount, as_amount
from gameplay_tags.abilities.errors import RuleError

Shape: TypeAlias = Literal["circle", "cone", "line", "chain"]


@dataclass(frozen=True)
class Area:
    """An area of effect. Make one with ``circle``, ``cone``, ``line`` or ``chain``."""

    shape: Shape
    """"circle", "cone", "line" or "chain"."""
    size: StoredAmount
    """Its radius or length or, for a chain, how many it hits."""
    spread: StoredAmount
    """A cone's angle in degrees, a line's width, or the longest jump of a chain."""
    most: StoredAmount | None
    """The maximum number of targets, nearest first."""

    @property
    def names(self) -> tuple[str, ...]:
        """Each tag name in its formulas, as written."""
        parts = (self.size, self.spread, self.most)
        return tuple(name for part in parts for name in getattr(part, "names", ()))


def circle(radius: Amount, *, most: Amount | None = None) -> Area:
    """A circle of this ``radius`` around the target or point or, with neither, the owner.

    ``most`` is the maximum number of targets.
    """
    return _area("circle", radius, 0, most)


def cone(length: Amount, degrees: Amount, *, most: Amount | None = None) -> Area:
    """A cone of this ``length`` from the owner toward the aim. ``most`` caps the target count.

    ``degrees`` is the whole angle, so 180 is everything in front.
    """
    return _area("cone", length, degrees, most)


def line(length: Amount, width: Amount, *, most: Amount | None = None) -> Area:
    """A line of this ``length`` from the owner toward the aim. ``most`` caps the target count.

    It is ``width`` across, and its ends are flat.
    """
    return _area("line", length, width, most)


def chain(count: Amount, leap: Amount, *, most: Amount | None = None) -> Area:
    """Like chain lightning: hits the target, then jumps to the nearest actor not yet hit.

    ``count`` is the number of targets in all, and ``leap`` is the longest jump. ``most`` is a
    further limit on the number of targets.
    """
    return _area("chain", count, leap, most)


def _area(shape: Shape, size: Amount, spread: Amount, most: Amount | None) -> Area:
    area = Area(
        shape, as_amount(size), as_amount(spread), None if most is None else as_amount(most)
    )
    if any(isinstance(one, float) and one < 0 for one in (area.size, area.spread, area.most)):
        raise RuleError(f"No measure of a {shape} can be below 0.")
    return area
