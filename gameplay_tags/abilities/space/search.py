"""Finding the actors near a point."""

from __future__ import annotations

import math
from collections.abc import Callable
from operator import itemgetter
from typing import TYPE_CHECKING, TypeAlias

from gameplay_tags.abilities.space.geometry import is_within_reach
from gameplay_tags.abilities.world import Point, World

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent

Neighbour: TypeAlias = tuple["AbilityComponent", Point]


def neighbours(
    world: World, centre: Point, reach: float, is_wanted: Callable[[AbilityComponent], bool]
) -> list[Neighbour]:
    """Nearest first and, among equals, oldest first. An actor that is nowhere is near nothing."""
    found = []
    for key, component in list(world.actors.items()):
        if (point := component.position) is not None:
            distance = math.dist(centre, point)
            if is_within_reach(distance, reach) and is_wanted(component):
                found.append((distance, key, component, point))
    return [(component, point) for _, _, component, point in sorted(found, key=itemgetter(0, 1))]
