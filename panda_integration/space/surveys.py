"""Where the actors that match a query are now. Searches, watchers, auras and areas all use it."""

from __future__ import annotations

from collections import Counter, deque
from heapq import heapify, heappop
from itertools import repeat
from math import inf
from typing import Any, Final, TypeAlias

from panda3d.core import NodePath, PTA_LVecBase3f

import gameplay_tags as gt
from gameplay_tags.adapter import Crowd, Strips
from panda_integration.scene import AnyPath, Scene, TaggedActor, members_of
from panda_integration.space.places import Point

Neighbours: TypeAlias = dict[TaggedActor, AnyPath]
"""Actors, nearest first, with their own paths: copy one before handing it to the game."""

_NEXT_INSTANCE: Final = 2**40
"""An actor's key is its number. Each further instance of it adds this."""
_FEW_QUESTIONS: Final = 8


def actor_at(scene: Scene, key: int) -> TaggedActor | None:
    return scene.table.by_number.get(key % _NEXT_INSTANCE)


class Survey:
    """One reading of the positions, relative to ``under``. Results skip actors that have ended."""

    def __init__(
        self, scene: Scene, query: gt.QueryLike, under: AnyPath, is_one_place_enough: bool = False
    ) -> None:
        members, left_out = members_of(scene, query, under, is_one_place_enough)
        self._members = members
        self._taken_at, self._questions = scene.lifetime.endings, 0
        self._strips: tuple[Strips, list[int]] | None = None
        keys = _keys_of_instances(members.numbers) if members.has_instances else members.numbers
        xs, ys, zs = _read(members.paths, None if members.is_level(under) else under)
        for place in left_out:
            xs[place] = ys[place] = zs[place] = inf
        self.crowd = Crowd(keys, xs, ys, zs, members.order)

    def around(self, point: Point, radius: float, centre: TaggedActor | None) -> Neighbours:
        actors, paths = self._members.actors, self._members.paths
        inside: Neighbours = {}
        for _, place in sorted(self._measured(point, radius)):
            if (actor := actors[place]) is not centre and actor.ended_at <= self._taken_at:
                inside.setdefault(actor, paths[place])
        return inside

    def nearest(self, point: Point, radius: float, centre: TaggedActor | None) -> AnyPath | None:
        """The nearest actor. The first few calls search the crowd; later ones build ``Strips``."""
        actors, paths = self._members.actors, self._members.paths
        self._questions += 1
        if self._questions == 1 or (self._questions <= _FEW_QUESTIONS and radius != inf):
            for reach in (radius,) if radius == inf else (radius / 4, radius):
                heapify(found := self._measured(point, reach))
                while found:
                    actor = actors[place := heappop(found)[1]]
                    if actor is not centre and actor.ended_at <= self._taken_at:
                        return paths[place]
            return None
        self._strips = self._strips or self.crowd.make_strips(self._members.numbers)
        if self._strips is None:
            return None
        (strips, places), skipped = self._strips, None if centre is None else centre.number
        while (member := strips.nearest(point, radius, skipped)) is not None:
            if actors[places[member]].ended_at <= self._taken_at:
                return paths[places[member]]
            strips.discard(member)
        return None

    def _measured(self, point: Point, radius: float) -> list[tuple[float, int]]:
        """The distance and the place of each one in reach."""
        return self.crowd.distances(self.crowd.places_within(point, radius), point)


def _keys_of_instances(numbers: list[int]) -> list[int]:
    met: Counter[int] = Counter()
    keys = []
    for number in numbers:
        keys.append(number + met[number] * _NEXT_INSTANCE)
        met[number] += 1
    return keys


def _read(paths: list[AnyPath], under: AnyPath | None) -> list[list[float]]:
    """Lists of x, y and z. With no ``under``, local positions, which take half the time."""
    if not paths:
        return [[], [], []]
    given = () if under is None else (repeat(under),)
    # Panda3D packs the points, which is quicker than asking each for its three numbers.
    packed: Any = PTA_LVecBase3f()
    deque(map(packed.push_back, map(NodePath.get_pos, paths, *given)), maxlen=0)
    numbers: Any = memoryview(packed).cast("B").cast("f")
    return [_column(numbers[axis::3]) for axis in range(3)]


def _column(numbers: Any) -> list[float]:
    """On level ground, everyone can share one float for the height."""
    if numbers[0] == numbers[-1] and (raw := numbers.tobytes()) == raw[:4] * len(numbers):
        return [numbers[0]] * len(numbers)
    column: list[float] = numbers.tolist()
    return column
