"""Where actors are."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Protocol, TypeAlias

from gameplay_tags.abilities.definitions import as_number
from gameplay_tags.errors import ArgumentTypeError
from gameplay_tags.queries import TagQuery
from gameplay_tags.space import Crowd, Point

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent

_COORDINATE = "a point with each coordinate a number"

Walls: TypeAlias = Callable[[Point, Point], Iterable[float] | None]


class Places(Protocol):
    """For an engine's adapter: provides actors' positions, so the game need not set them."""

    def position_of(self, component: AbilityComponent) -> tuple[float, float, float] | None:
        """Where the ``component`` is now, or None if it is nowhere."""

    def move(self, component: AbilityComponent, point: tuple[float, float, float]) -> bool:
        """Move the ``component`` to the ``point``. False if the engine does not position it."""

    def crowd_of(self, query: TagQuery | None) -> Crowd:
        """The positions of the actors that match a ``query``, or of all. Keys must be 0 or more."""

    def component_at(self, key: int, may_make: bool) -> AbilityComponent | None:
        """The component for a ``key`` of a crowd. With ``may_make``, create it if there is none."""


def as_point(given: Iterable[float]) -> Point:
    """The ``given`` (x, y, z) or (x, y) as three floats. Each coordinate must be finite."""
    numbers = list(given) if hasattr(given, "__len__") or isinstance(given, Iterable) else []
    if len(numbers) not in (2, 3):
        raise ArgumentTypeError(f"Expected a point as (x, y, z) or (x, y), not {given!r:.60}.")
    x, y, z = numbers if len(numbers) == 3 else (*numbers, 0.0)
    return as_number(x, _COORDINATE), as_number(y, _COORDINATE), as_number(z, _COORDINATE)
