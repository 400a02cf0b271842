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
    """For an engine's adapter: where its actors are, in place of the positions that a game sets."""

    def position_of(self, component: AbilityComponent) -> tuple[float, float, float] | None:
        """Where the ``component`` is now, or None if it is nowhere."""

    def move(self, component: AbilityComponent, point: tuple[float, float, float]) -> bool:
        """Put the ``component`` at the ``point``. False if it is none of the engine's."""

    def crowd_of(self, query: TagQuery | None) -> Crowd:
        """Where its actors that match a ``query``, or all of them, are now. Keys are from 0 up."""

    def component_at(self, key: int, may_make: bool) -> AbilityComponent | None:
        """The component for a ``key`` of a crowd. If there is none yet, it ``may_make`` one."""


def as_point(given: Iterable[float]) -> Point:
    """The ``given`` point as three floats. Two will do for a flat game, and each must be finite."""
    numbers = list(given) if hasattr(given, "__len__") or isinstance(given, Iterable) else []
    if len(numbers) not in (2, 3):
        raise ArgumentTypeError(f"Expected a point as (x, y, z) or (x, y), not {given!r:.60}.")
    x, y, z = numbers if len(numbers) == 3 else (*numbers, 0.0)
    return as_number(x, _COORDINATE), as_number(y, _COORDINATE), as_number(z, _COORDINATE)
