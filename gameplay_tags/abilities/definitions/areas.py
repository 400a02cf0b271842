"""The shapes of the areas that abilities hit."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

from gameplay_tags.abilities.definitions.amounts import Amount, StoredAmount, as_amount
from gameplay_tags.abilities.errors import RuleError

Shape: TypeAlias = Literal["circle", "cone", "line", "chain"]


@dataclass(frozen=True)
class Area:
    """Whom an ability hits. Make one with ``circle``, ``cone``, ``line`` or ``chain``."""

    shape: Shape
    """Which of those it is."""
    size: StoredAmount
    """Its radius or length or, for a chain, how many it hits."""
    spread: StoredAmount
    """A cone's degrees, a line's width or a chain's leap."""
    most: StoredAmount | None
    """How many it hits at most, nearest first."""

    @property
    def names(self) -> tuple[str, ...]:
        """Each tag name in its formulas, as written."""
        parts = (self.size, self.spread, self.most)
        return tuple(name for part in parts for name in getattr(part, "names", ()))


def circle(radius: Amount, *, most: Amount | None = None) -> Area:
    """Those within a ``radius`` of the aim or, with none, of the owner. ``most`` limits them."""
    return _area("circle", radius, 0, most)


def cone(length: Amount, degrees: Amount, *, most: Amount | None = None) -> Area:
    """Those within a ``length`` of the owner, toward the aim. ``most`` limits them.

    ``degrees`` is the whole angle, so 180 is everything in front.
    """
    return _area("cone", length, degrees, most)


def line(length: Amount, width: Amount, *, most: Amount | None = None) -> Area:
    """Those along a ``length`` from the owner toward the aim. ``most`` limits them.

    It is ``width`` across, and its ends are flat.
    """
    return _area("line", length, width, most)


def chain(count: Amount, leap: Amount, *, most: Amount | None = None) -> Area:
    """The target, and then each nearest new actor within a ``leap``, up to a ``count`` in all.

    ``most`` is a further limit.
    """
    return _area("chain", count, leap, most)


def _area(shape: Shape, size: Amount, spread: Amount, most: Amount | None) -> Area:
    area = Area(
        shape, as_amount(size), as_amount(spread), None if most is None else as_amount(most)
    )
    if any(isinstance(one, float) and one < 0 for one in (area.size, area.spread, area.most)):
        raise RuleError(f"No measure of a {shape} can be below 0.")
    return area
