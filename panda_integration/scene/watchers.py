"""Hearing, frame by frame, which actors start and stop matching a query."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from panda3d.core import NodePath

import gameplay_tags as gt
from gameplay_tags.adapter import Call, as_query, notify, request_all
from panda_integration import config
from panda_integration.scene.actors import RoundRobin, TaggedActor
from panda_integration.scene.current import current_scene
from panda_integration.scene.graph import AnyPath, NodeLike, path_of
from panda_integration.scene.scene import Scene
from panda_integration.scene.search import Locator

_WATCH_FACTOR = 4


def watch_anywhere(
    query: gt.QueryLike, tell: Callable[[AnyPath, bool], None], under: NodeLike | None
) -> gt.Subscription:
    """Tell of each actor that matches now, and at the end of each frame who left and entered."""
    scene, query = current_scene(), as_query(query)
    request_all(query.names)
    watcher = _Watcher(scene, query, None if under is None else NodePath(path_of(under)), tell)
    scene.catch_up()
    scene.table.on_main_thread(watcher.start)
    return watcher.subscription


class Visit(NamedTuple):
    """The paths of an actor while it is among a watcher's matches."""

    path: AnyPath
    given: AnyPath
    """The wrapper that ``on_enter`` got, which the game may have kept, and then emptied."""

    def report(self, tell: Callable[[AnyPath, bool], None], has_entered: bool) -> None:
        path, given = self
        if has_entered:
            tell(given, True)
        elif given:
            tell(NodePath(path), False)
        else:
            # remove_node() empties a wrapper, and then no set, dict or list can find it again.
            given.assign(path)
            try:
                tell(NodePath(path), False)
            finally:
                given.clear()


class _Watcher:
    def __init__(
        self,
        scene: Scene,
        query: gt.TagQuery,
        under: AnyPath | None,
        tell: Callable[[AnyPath, bool], None],
    ) -> None:
        self._scene, self._query, self._under, self._tell = scene, query, under, tell
        self._matching: dict[TaggedActor, Visit | None] = {}
        """Each actor whose tags match, with its visit if it is in the scene."""
        self._new: list[TaggedActor] = []
        self._left: list[Visit] = []
        self._to_check = RoundRobin(self._matching)
        self._parts: list[gt.Subscription] = []
        self.subscription = gt.Subscription(self._call, self._stop)

    def start(self) -> None:
        if not self.subscription.active:
            return
        try:
            index = self._scene.table.index
            self._parts.append(index.watch(self._query, self._tags_match, self._tags_differ))
            self._parts.append(self._scene.watchers.add(self._report))
            self._report(())
        except BaseException:
            self.subscription.cancel()
            raise

    def _stop(self, _: gt.Subscription) -> None:
        for part in self._parts:
            part.cancel()
        self._matching.clear()  # Their paths would keep nodes alive.
        self._left = []

    def _tags_match(self, actor: TaggedActor) -> None:
        self._matching[actor] = None
        self._new.append(actor)

    def _tags_differ(self, actor: TaggedActor) -> None:
        if (visit := self._matching.pop(actor)) is not None:
            self._left.append(visit)

    def _report(self, unlinked: Sequence[TaggedActor]) -> None:
        matching = self._matching
        size = _WATCH_FACTOR * max(1, config.checks_per_frame.value)
        in_turn = matching if len(matching) <= size else self._to_check.take(size)
        due = [actor for actor in (*self._new, *unlinked, *in_turn) if actor in matching]
        left, entered = self._left, []
        self._new, self._left = [], []
        locator = Locator(self._under or self._scene.render)
        for actor, path in zip(due, locator.known_paths(due) or locator.paths(due), strict=True):
            visit = matching[actor]
            if path is None and visit is not None:
                left.append(visit)
                matching[actor] = None
                self._scene.table.forget_path(actor)
            elif path is not None and visit is None:
                matching[actor] = visit = Visit(path, NodePath(path))
                entered.append(visit)
        calls: list[Call] = [(self.subscription, (visit, False)) for visit in left]
        if calls := calls + [(self.subscription, (visit, True)) for visit in entered]:
            notify(calls)

    def _call(self, visit: Visit, has_entered: bool) -> None:
        visit.report(self._tell, has_entered)
