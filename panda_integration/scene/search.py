"""Asking the scene which actors match a query."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import chain

from panda3d.core import NodePath, NodePathCollection, PandaNode

import gameplay_tags as gt
from gameplay_tags.adapter import as_query
from panda_integration.scene.actors import NOWHERE, TaggedActor
from panda_integration.scene.current import current_scene
from panda_integration.scene.graph import AnyPath, Instances, NodeLike, PathFinder, path_of
from panda_integration.scene.scene import Scene

_BLOCK = 128
_LARGE_POOL = 1000


def find_actors(query: gt.QueryLike, under: NodeLike | None = None) -> list[AnyPath]:
    """The actors that match a query, in the order that they were tagged.

    Stashed nodes are left out, and an instance comes once.
    """
    scene = current_scene()
    under = scene.render if under is None else path_of(under)
    if not scene.table.is_main_thread():  # The index is the main thread's alone.
        return _walk(scene, under, as_query(query))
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
            if may_walk and _is_smaller(under, len(found)):
                return _walk(scene, under, as_query(query))
            may_walk = False
            paths = [path for path in locator.paths(block) if path is not None]
        # A collection is the quickest way to new wrappers, which the caller may empty.
        results += NodePathCollection(paths)
    return results


def matches_below(scene: Scene, query: gt.QueryLike, under: AnyPath) -> list[TaggedActor]:
    """The actors that match, in the order of tagging. Some may be stashed, or elsewhere."""
    found = None
    if scene.table.is_main_thread():
        scene.catch_up()
        found = scene.table.index.find(query)
    is_branch = under != scene.render
    if found is None or (is_branch and len(found) > _BLOCK and _is_smaller(under, len(found))):
        found = scene.table.among(map(NodePath.node, _walk(scene, under, as_query(query))))
    return found


def _is_smaller(branch: AnyPath, size: int) -> bool:
    """Whether the branch has fewer than ``size`` nodes. The first test avoids a long count."""
    return branch.get_num_children() < size and branch.count_num_descendants() < size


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
        self._open_parents: set[AnyPath] = set()
        """Those that are known to be at or below ``under``, and to show all their children."""

    def known_paths(self, actors: Sequence[TaggedActor]) -> list[AnyPath] | None:
        """The paths, if every actor is still where it was last found. This is the quick case."""
        paths = [actor.path for actor in actors]
        return paths if self._are_shown(paths, set(map(NodePath.get_parent, paths))) else None

    def every_path(
        self, actors: list[TaggedActor]
    ) -> tuple[list[TaggedActor], list[AnyPath], set[AnyPath] | None]:
        """Every path to the actors, as (actors, paths, parents).

        An actor is repeated for each of its paths. ``parents`` is None if any actor is instanced.
        """
        paths = [actor.path for actor in actors]
        if not self._are_shown(paths, parents := set(map(NodePath.get_parent, paths))):
            found = self.paths(actors)
            actors = [actor for actor, path in zip(actors, found, strict=True) if path is not None]
            paths = [path for path in found if path is not None]
            parents = set(filter(None, map(NodePath.get_parent, paths)))
        instances, nodes = self._instances, [actor.node for actor in actors]
        has_one_parent = set(map(PandaNode.get_num_parents, nodes)) == {1}
        if has_one_parent and instances.have_one_way_up(map(NodePath.node, parents)):
            return actors, paths, parents
        ways = list(map(instances.paths_to, nodes))
        repeated = [actor for actor, its_ways in zip(actors, ways, strict=True) for _ in its_ways]
        return repeated, list(chain.from_iterable(ways)), None

    def are_shown_once(self, paths: list[AnyPath]) -> bool:
        """Whether each is ``under`` or below it, is not stashed, and has no instance on its way."""
        is_shown = all(map(self._under.is_ancestor_of, paths))
        if not is_shown or any(map(NodePath.is_stashed, paths)):
            return False
        return self._instances.have_one_way_up(map(NodePath.node, paths))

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

    @cached_property
    def _instances(self) -> Instances:
        return Instances(NodePath(self._under))

    def _are_shown(self, paths: list[AnyPath], parents: set[AnyPath]) -> bool:
        """Whether all the paths are unstashed and below ``under``.

        It checks their parents where possible, because most actors share a few.
        """
        if not (unknown := parents - self._open_parents):
            return True
        if not all(unknown) or not all(map(self._under.is_ancestor_of, unknown)):
            return False
        if _passes_a_large_pool(paths):
            return False
        if any(map(PandaNode.get_num_stashed, map(NodePath.node, unknown))):
            return not any(map(NodePath.is_stashed, paths))
        if any(map(NodePath.is_stashed, unknown)):
            return False
        self._open_parents |= unknown
        return True

    def _find(self, actor: TaggedActor) -> AnyPath | None:
        if (path := self._finder.path_to(actor.node)) is not None:
            actor.path = path
        return path


def _passes_a_large_pool(paths: Sequence[AnyPath]) -> bool:
    """Whether the first path passes many stashed nodes, which makes ``is_stashed`` slow."""
    return len(paths) > 8 and sum(map(PandaNode.get_num_stashed, paths[0].nodes)) > _LARGE_POOL
