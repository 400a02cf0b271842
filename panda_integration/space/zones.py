"""Spheres whose contents are worked out at the end of each frame, all together."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from weakref import WeakValueDictionary

from panda3d.core import NodePath, PandaNode

import gameplay_tags as gt
from gameplay_tags.adapter import Call, Failures, as_query, notify, request_all
from panda_integration.scene import (
    AnyPath,
    NodeLike,
    PathFinder,
    Scene,
    TaggedActor,
    current_scene,
    path_of,
)
from panda_integration.space.places import Place, read_place, read_radius
from panda_integration.space.surveys import Neighbours, Survey


class Zone:
    """The actors that match a query within a distance of a node or a point."""

    def __init__(
        self,
        query: gt.QueryLike,
        near: Place,
        within: float | None,
        under: NodeLike | None,
    ) -> None:
        self.scene = scene = current_scene()
        self.query, self.radius = as_query(query), read_radius(within)
        request_all(self.query.names)
        self._under = None if under is None else NodePath(path_of(under))
        self.point, self.actor = read_place(scene, near, self.under)
        self._began_at = self._measured_at = scene.lifetime.endings
        self._path = NodePath(path_of(near)) if isinstance(near, (NodePath, PandaNode)) else None
        """The centre's path. It keeps ancestors alive, so it is held only while in the scene."""
        self.node: PandaNode | None = None if self._path is None else self._path.node()
        self._parts: list[gt.Subscription] = []
        self.subscription = gt.Subscription(self.settle, self._stop)

    @property
    def under(self) -> AnyPath:
        return self._under or self.scene.render

    def start(self) -> gt.Subscription:
        """Settle now, and at the end of each frame."""
        self.scene.table.on_main_thread(self._start)
        return self.subscription

    def _start(self) -> None:
        if not self.subscription.active:
            return
        zones = _Zones.of(self.scene)
        self._parts.append(zones.add(self))
        try:
            zones.settle([self])
        except BaseException:
            self.subscription.cancel()
            raise

    def settle(self, inside: Neighbours) -> None:
        """Act on who is inside now. An earlier zone's callback may have ended some of them."""
        raise NotImplementedError

    def close(self) -> None:
        """Let go of whoever is inside, because the subscription was cancelled."""
        raise NotImplementedError

    def follow_centre(self, finder_for: Callable[[AnyPath], PathFinder]) -> bool:
        """Bring ``point`` up to date. False if the centre is out of the scene."""
        self._measured_at = self.scene.lifetime.endings
        if self.node is None:
            return True
        top, path = self.under.get_top(), self._path
        if path is None or not top.is_ancestor_of(path) or path.is_stashed():
            path = self._path = finder_for(top).path_to(self.node)
        if path is not None:
            self.point, self.actor = read_place(self.scene, path, self.under)
        return path is not None

    def has_ended(self, actor: TaggedActor) -> bool:
        """Whether a callback has ended the actor since the zone was measured."""
        return actor.ended_at > self._measured_at

    def has_lost_centre(self, holders: Counter[PandaNode | None]) -> bool:
        """Whether a centre that is out of the scene has ended, or only the plugin holds it."""
        if self.actor is not None and self.actor.ended_at > self._began_at:
            return True
        ours = holders[self.node] + (1 if self.node in self.scene.actors else 0)
        return self.node is not None and self.node.get_ref_count() <= ours

    def _stop(self, _: gt.Subscription) -> None:
        for part in self._parts:
            part.cancel()
        self._path = self.node = self.actor = None
        self.close()


class _Zones:
    """A scene's zones. Those with the same query and ``under`` share one survey a frame."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._zones: dict[Zone, None] = {}
        self._each_frame = scene.watchers.add(lambda _: self.settle(list(self._zones)))

    @classmethod
    def of(cls, scene: Scene) -> _Zones:
        if (zones := _zones_by_scene.get(scene)) is None:
            zones = _zones_by_scene[scene] = cls(scene)
        return zones

    def add(self, zone: Zone) -> gt.Subscription:
        self._zones[zone] = None
        return gt.Subscription(zone.settle, lambda _: self._remove(zone))

    def settle(self, zones: Iterable[Zone]) -> None:
        """Measure for every zone before any acts, so that all see the same moment."""
        failures = Failures()
        calls, away = self._measure(zones, failures)
        holders = Counter(zone.node for zone in away)
        lost = [zone for zone in away if zone.has_lost_centre(holders)]
        failures.attempt(notify, calls)
        for zone in lost:
            failures.attempt(zone.subscription.cancel)
        failures.raise_all()

    def _measure(self, zones: Iterable[Zone], failures: Failures) -> tuple[list[Call], list[Zone]]:
        """The call that is due to each zone, and the zones whose centres are out of the scene."""
        surveys: dict[tuple[gt.TagQuery, AnyPath], Survey] = {}
        finders: dict[AnyPath, PathFinder] = {}
        calls: list[Call] = []
        away = []

        def finder_for(top: AnyPath) -> PathFinder:
            return finders.get(top) or finders.setdefault(top, PathFinder(top))

        for zone in zones:
            inside: Neighbours = {}
            try:
                if zone.follow_centre(finder_for):
                    if (survey := surveys.get(key := (zone.query, zone.under))) is None:
                        survey = surveys[key] = Survey(self._scene, *key)
                    inside = survey.around(zone.point, zone.radius, zone.actor)
                else:
                    away.append(zone)
            except gt.GameplayTagError as error:  # Such as a tag that has gone. The rest go on.
                failures.add(error)
            else:
                calls.append((zone.subscription, (inside,)))
        return calls, away

    def _remove(self, zone: Zone) -> None:
        del self._zones[zone]
        if not self._zones:
            self._each_frame.cancel()
            del _zones_by_scene[self._scene]


_zones_by_scene: WeakValueDictionary[Scene, _Zones] = WeakValueDictionary()
