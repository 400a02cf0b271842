"""Finding the actors near a point."""

from __future__ import annotations

import math
from operator import itemgetter
from typing import TYPE_CHECKING, Final, TypeAlias

from gameplay_tags.abilities.space.geometry import is_within_reach, with_edge
from gameplay_tags.abilities.space.places import Places
from gameplay_tags.abilities.space.targets import TargetRule
from gameplay_tags.abilities.weak_actors import WeakActors
from gameplay_tags.queries import TagQuery
from gameplay_tags.space import Crowd, Point

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent
    from gameplay_tags.abilities.world import Actor, Steps

_NOWHERE: Final = (math.inf, math.inf, math.inf)

Neighbour: TypeAlias = tuple["AbilityComponent", Point]


class Space:
    """Where a world's actors are.

    An engine's actors are in the crowds from ``Places.crowd_of``. Actors whose position the game
    sets are in the world's own crowd, under negative keys. That crowd is built at the first search.
    """

    def __init__(self, actors: WeakActors, steps: Steps) -> None:
        self.places: Places | None = None
        self.has_moved = False
        """Whether a position has been set, or loaded, since the auras last looked."""
        self.is_updating = False
        """During an update, only the game's hooks can move the engine's actors."""
        self._actors, self._steps = actors, steps
        self._own: Crowd | None = None
        self.readings: dict[tuple[Places, TagQuery | None], Crowd] = {}
        """The engine's positions, as far as they are cached."""
        self._hooks_at_reading = 0
        """``Steps.hooks_called`` at the first of the readings, or -1 after a position is set."""

    def note_move(self, actor: Actor) -> None:
        self.has_moved, self._hooks_at_reading = True, -1
        if (own := self._own) is None:
            return
        if len(own.keys) > 2 * self._actors.room:
            self._own = None  # Most of its actors are gone, so rebuild it.
        else:
            own.put(~actor.key, actor.position or _NOWHERE)

    def note_load(self) -> None:
        self.has_moved, self._own = True, None
        self.forget_readings()

    def forget_readings(self) -> None:
        """Drop the cached positions from the engine, because its actors may have moved."""
        self.readings = {}

    def forget_stale_readings(self) -> None:
        if not self.is_updating or self._hooks_at_reading != self._steps.hooks_called:
            self.forget_readings()

    def size_of_readings(self) -> int:
        return sum([len(crowd.keys) for crowd in self.readings.values()])

    def keys_near(
        self, centre: Point, reach: float, query: TagQuery | None, places: Places | None
    ) -> set[int]:
        """The keys in range. An engine's actors use cached positions, and must match the query."""
        reach = with_edge(reach)
        keys = set() if places is None else self._reading(places, query).within(centre, reach)
        if places is self.places and (own := self._own_crowd()).keys:
            return keys | own.within(centre, reach)
        return keys

    def component_at(
        self, key: int, places: Places | None, may_make: bool
    ) -> AbilityComponent | None:
        if key < 0:
            return self._actors.get(~key)
        return None if places is None else places.component_at(key, may_make)

    def neighbours(
        self, centre: Point, reach: float, rule: TargetRule, owner: Actor
    ) -> list[Neighbour]:
        """The valid targets in range: nearest first and, among equals, oldest first."""
        places, query = self.places, None
        if places is not None:
            self.forget_stale_readings()
            # Positions are cached for the update, so filter only by tags that combat does not
            # change.
            query = rule.any_side if self.is_updating else rule.candidates(owner)
        keys = self.keys_near(centre, reach, query, places)
        near = {self.component_at(key, places, False) for key in keys}
        if rule.friends is not None:
            near.add(self._actors.get(owner.key))  # The owner is its own friend, even with no team.
        found = []
        for one in near:
            if one is not None and rule.reaches(owner, one._actor, one.tags):
                point = one.position
                if point is not None and is_within_reach(far := math.dist(centre, point), reach):
                    found.append((far, one._actor.key, one, point))
        return [(one, point) for _, _, one, point in sorted(found, key=itemgetter(0, 1))]

    def _reading(self, places: Places, query: TagQuery | None) -> Crowd:
        if (crowd := self.readings.get((places, query))) is None:
            if not self.readings:
                self._hooks_at_reading = self._steps.hooks_called
            crowd = self.readings[places, query] = places.crowd_of(query)
        return crowd

    def _own_crowd(self) -> Crowd:
        if self._own is None:
            self._own = Crowd([], [], [], [])
            for one in self._actors.oldest_first():
                point = one._actor.position
                if point is not None and not (self.places and self.places.position_of(one)):
                    self._own.put(~one._actor.key, point)
        return self._own
