"""Asking the scene which actors match a query."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import chain

from panda3d.core import NodePath, NodePathCollection, PandaNode

import gameplay_tags as gt
from gameplay_tags.adapter import as_query

from .current import current_scene
from .graph import AnyPath, Instances, NodeLike, PathFinder, has_one_way_up, path_of
from .scene import Scene
from .table import NOWHERE, TaggedActor

_BLOCK = 128
_LARGE_POOL = 1000


def find_actors(query: gt.QueryLike, under: NodeLike | None = None) -> list[AnyPath]:
    """The actors that match a query, in the order that they were tagged.

    Stashed nodes are left out, and an instance comes once.
    """
    scene = current_scene()
    under = scene.render if under is None else path_of(under)
    locator = Locator(under)
    scene.catch_up()
    found = scene.table.index.find(query)
    results: list[AnyPath] = []
    may_walk = under != scene.render
    # In blocks, so that the several passes over each path find it in the processor's cache.
    for start in range(0, len(found), _BLOCK):
        block = found[start : start + _BLOCK]
        if (paths := locator.known_paths(block)) is None:
            # Walking a small branch is quicker than ruling out the rest of the scene.
            if may_walk and under.count_num_descendants() < len(found):
                return _walk(scene, under, as_query(query))
            may_walk = False
            paths = [path for path in locator.paths(block) if path is not None]
        # A collection is the quickest way to new wrappers, which the caller may empty.
        results += NodePathCollection(paths)
    return results


def every_place(
    scene: Scene, query: gt.QueryLike, under: AnyPath
) -> tuple[list[TaggedActor], list[AnyPath]]:
    """The actors that match and their own paths, in the order of tagging, once for each path."""
    scene.catch_up()
    actors, locator = scene.table.index.find(query), Locator(under)
    if (paths := locator.known_paths(actors)) is None:
        if under != scene.render and under.count_num_descendants() < len(actors):
            actors = scene.table.among(map(NodePath.node, _walk(scene, under, as_query(query))))
        located = locator.paths(actors)
        actors = [actor for actor, path in zip(actors, located, strict=True) if path is not None]
        paths = [path for path in located if path is not None]
    if has_one_way_up([actor.node for actor in actors], under.node()):
        return actors, paths
    instances = Instances(NodePath(under))
    ways = [instances.paths_to(actor.node) for actor in actors]
    repeated = [actor for actor, its_paths in zip(actors, ways, strict=True) for _ in its_paths]
    return repeated, list(chain.from_iterable(ways))


def _walk(scene: Scene, under: AnyPath, query: gt.TagQuery) -> list[AnyPath]:
    found: dict[int, AnyPath] = {}
    for path in () if under.is_stashed() else under.find_all_matches("**"):
        if (actor := scene.actors.get(path.node())) and query.matches(actor.tags):
            found.setdefault(actor.number, path)
    return [found[number] for number in sorted(found)]


class Locator:
    """Says where actors are below one node. Use it while nothing moves.

    Panda3D has no event for a node that moves, so each actor's remembered path is checked.
    The paths that it gives are the actors' own: copy one before handing it to the game.
    """

    def __init__(self, under: AnyPath) -> None:
        self._under = under

    def known_paths(self, actors: Sequence[TaggedActor]) -> list[AnyPath] | None:
        """The paths, if every actor is still where it was last found. This is the quick case."""
        paths = [actor.path for actor in actors]
        if not all(map(self._under.is_ancestor_of, paths)) or _passes_a_large_pool(paths):
            return None
        return None if any(map(NodePath.is_stashed, paths)) else paths

    def paths(self, actors: Sequence[TaggedActor]) -> list[AnyPath | None]:
        """Each actor's path, or None if it is stashed or elsewhere."""
        if self._under.is_stashed():
            return [None] * len(actors)
        is_above = self._under.is_ancestor_of
        may_ask = not _passes_a_large_pool([a.path for a in actors if a.path is not NOWHERE])
        return [
            actor.path
            if may_ask and is_above(actor.path) and not actor.path.is_stashed()
            else self._find(actor)
            for actor in actors
        ]

    @cached_property
    def _finder(self) -> PathFinder:
        return PathFinder(NodePath(self._under))

    def _find(self, actor: TaggedActor) -> AnyPath | None:
        if (path := self._finder.path_to(actor.node)) is not None:
            actor.path = path
        return path


def _passes_a_large_pool(paths: Sequence[AnyPath]) -> bool:
    """Judged by a sample. ``is_stashed`` reads every stashed child of each node on its way."""
    return len(paths) > 8 and sum(map(PandaNode.get_num_stashed, paths[0].nodes)) > _LARGE_POOL
