"""Asking the scene which actors match a query, once or frame by frame."""

from __future__ import annotations

from collections.abc import Callable

from panda3d.core import NodePath, NodePathCollection

import gameplay_tags as gt
from gameplay_tags.adapter import Call, as_query, enter_or_exit, notify

from .. import config
from .current import current_scene
from .graph import AnyPath, PathFinder, node_of
from .table import NOWHERE, TaggedActor

_WATCH_FACTOR = 4
_BLOCK = 128


def find_actors(query: gt.QueryLike, under: AnyPath | None = None) -> list[AnyPath]:
    """The tagged nodes at or below ``under``, by default ``render``, that match the query.

    They come in the order that they were tagged. Stashed nodes are left out.
    """
    scene = current_scene()
    if under is None:
        under = scene.render
    node_of(under)
    if scene.adoption.awaited:
        scene.adoption.adopt_arrivals()
    found = scene.table.index.find(query)
    if under.is_stashed():
        return []
    results: list[AnyPath] = []
    locate = None
    # In blocks, so that the several passes over each path find it in the processor's cache.
    for start in range(0, len(found), _BLOCK):
        block = found[start : start + _BLOCK]
        paths = [actor.path for actor in block]
        # Panda3D has no event for a node that moves, so each remembered path is checked.
        if not all(map(under.is_ancestor_of, paths)) or any(map(NodePath.is_stashed, paths)):
            if locate is None:
                # Walking a small branch is quicker than ruling out the rest of the scene.
                if under != scene.render and under.count_num_descendants() < len(found):
                    return _walk(under, as_query(query))
                locate = _locator(under)
            paths = [path for path in map(locate, block) if path is not None]
        # A collection is the quickest way to new wrappers, which the caller may empty.
        results += NodePathCollection(paths)
    return results


def _walk(under: AnyPath, query: gt.TagQuery) -> list[AnyPath]:
    found: dict[int, AnyPath] = {}
    for path in under.find_all_matches("**"):
        if (actor := current_scene().actors.get(path.node())) and query.matches(actor.tags):
            found.setdefault(actor.number, path)
    return [found[number] for number in sorted(found)]


def _locator(under: AnyPath) -> Callable[[TaggedActor], AnyPath | None]:
    """A function that gives an actor's path below ``under``, and remembers it."""
    finder, is_above = PathFinder(NodePath(under)), under.is_ancestor_of
    hidden = under.is_stashed()

    def locate(actor: TaggedActor) -> AnyPath | None:
        path: AnyPath | None = actor.path
        if is_above(actor.path) and not actor.path.is_stashed():
            return path
        if not hidden and (path := finder.path_to(actor.node)) is not None:
            actor.path = path
            return path
        return None

    return locate


def watch_actors(
    query: gt.QueryLike,
    on_enter: Callable[[AnyPath], object] | None = None,
    on_exit: Callable[[AnyPath], object] | None = None,
    under: AnyPath | None = None,
) -> gt.Subscription:
    """Report what ``find_actors`` gives now, and at the end of each frame who entered and left.

    A change of tags or a removal is reported in that frame. So is a detach, stash or reparent
    while at most 256 actors match the tags; beyond that, 256 are checked each frame.
    """
    scene = current_scene()
    scene.adoption.adopt_arrivals()
    tell = enter_or_exit(on_enter, on_exit)
    watcher = _ActorWatcher(scene.render if under is None else under)
    by_tags = scene.table.index.watch(query, watcher.tags_match, watcher.tags_differ)
    each_frame = scene.each_frame(watcher.report)

    def stop(_: gt.Subscription) -> None:
        by_tags.cancel()
        each_frame.cancel()

    watcher.subscription = gt.Subscription(tell, stop)
    try:
        watcher.report()
    except BaseException:
        watcher.subscription.cancel()
        raise
    return watcher.subscription


class _ActorWatcher:
    subscription: gt.Subscription

    def __init__(self, under: AnyPath) -> None:
        node_of(under)
        self._under = NodePath(under)
        self._matching: dict[TaggedActor, AnyPath | None] = {}
        """Each actor whose tags match, with the path that was reported if it is in the scene."""
        self._new: list[TaggedActor] = []
        self._left: list[AnyPath] = []
        self._unchecked: list[TaggedActor] = []

    def tags_match(self, actor: TaggedActor) -> None:
        self._matching[actor] = None
        self._new.append(actor)

    def tags_differ(self, actor: TaggedActor) -> None:
        if (path := self._matching.pop(actor)) is not None:
            self._left.append(path)

    def report(self) -> None:
        matching = self._matching
        size = _WATCH_FACTOR * max(1, config.checks_per_frame.value)
        if not self._unchecked or len(matching) <= size:
            self._unchecked = list(matching)
        batch, self._unchecked[:size] = self._unchecked[:size], ()
        left, entered = self._left, []
        locate = _locator(self._under)
        for actor in self._new + batch:
            if actor not in matching:
                continue
            path, reported = locate(actor), matching[actor]
            if path is None and reported is not None:
                left.append(reported)
                matching[actor], actor.path = None, NOWHERE
            elif path is not None and reported is None:
                entered.append(path)
                matching[actor] = path
        self._new, self._left = [], []
        calls: list[Call] = [(self.subscription, (NodePath(path), False)) for path in left]
        if calls := calls + [(self.subscription, (NodePath(path), True)) for path in entered]:
            notify(calls)
