"""Where actors are."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Protocol, TypeAlias

from gameplay_tags.abilities.definitions import as_number
from gameplay_tags.errors import ArgumentTypeError

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent

Point: TypeAlias = tuple[float, float, float]
Walls: TypeAlias = Callable[[Point, Point], Iterable[float] | None]


class Places(Protocol):
    """For an engine's adapter: where its actors are, in place of the positions that a game sets."""

    def position_of(self, component: AbilityComponent) -> tuple[float, float, float] | None:
        """Where the ``component`` is now, or None if it is nowhere."""

    def move(self, component: AbilityComponent, point: tuple[float, float, float]) -> bool:
        """Put the ``component`` at the ``point``. False if it is none of the engine's."""


def as_point(given: Iterable[float]) -> Point:
    """Three finite numbers, or two for a flat game."""
    numbers = list(given) if isinstance(given, Iterable) or hasattr(given, "__len__") else []
    if len(numbers) not in (2, 3):
        raise ArgumentTypeError(f"Expected a point as (x, y, z) or (x, y), not {given!r:.60}.")
    x, y, z, *_ = [as_number(one, "a point with each coordinate a number") for one in (*numbers, 0)]
    return x, y, z
