"""The actors that match a query and the paths to them, kept from one search to the next."""

from __future__ import annotations

from typing import Final

from panda3d.core import NodePath, PandaNode

import gameplay_tags as gt
from gameplay_tags.adapter import as_query
from panda_integration.scene.actors import TaggedActor
from panda_integration.scene.graph import AnyPath
from panda_integration.scene.scene import Scene
from panda_integration.scene.search import Locator, matches_below

_MOST_KEPT: Final = 32
_FEWEST_SIBLINGS: Final = 8
"""With fewer to a parent, asking each actor is as quick as asking each parent."""


class Members:
    """In the order of tagging, each once for each of its paths. Stashed ones are left out.

    Panda3D has no event for a node that leaves. But a node's ``get_bam_modified`` moves on whenever
    its children change, so a few parents can vouch for thousands of actors.
    """

    def __init__(self, matches: list[TaggedActor], under: AnyPath) -> None:
        self._matches = matches
        self.actors, self.paths, parents = Locator(under).every_path(matches)
        self.has_instances = parents is None
        self.numbers = [actor.number for actor in self.actors]
        self.order: list[int] = []
        """Where a ``Crowd`` keeps the order that it last sorted them in."""
        self._stamps: dict[AnyPath, int] | None = None
        if parents is not None and len(parents) * _FEWEST_SIBLINGS <= len(self.actors):
            self._stamps = {parent: _stamp_of(parent) for parent in parents}
        self._nodes: list[PandaNode] = []
        self._absent: list[TaggedActor] = []

    def is_level(self, under: AnyPath) -> bool:
        """Whether each one's own position is known to be that in the space of ``under``."""
        parents = self._stamps
        return parents is not None and all(p.get_transform(under).is_identity() for p in parents)

    def is_current(self, matches: list[TaggedActor], under: AnyPath) -> bool:
        if self._stamps is None or matches != self._matches:
            return False
        if any(_stamp_of(parent) != stamp for parent, stamp in self._stamps.items()):
            return False
        if not self._nodes:
            self._nodes = [actor.node for actor in self.actors]
            if len(matches) > len(self.actors):
                self._absent = list(set(matches).difference(self.actors))
        locator = Locator(under)
        if self._absent and any(locator.paths(self._absent)):
            return False
        return locator.are_shown_once(list(self._stamps))

    def has_new_instances(self) -> bool:
        return sum(map(PandaNode.get_num_parents, self._nodes)) != len(self._nodes)


def members_of(
    scene: Scene, query: gt.QueryLike, under: AnyPath, is_one_place_enough: bool
) -> Members:
    """A component has one position, so its searches need not ask each node for new instances."""
    matches = matches_below(scene, query, under)
    if not scene.table.is_main_thread():
        return Members(matches, under)
    kept, search = scene.table.kept_members, (as_query(query), under.get_key())
    members = earlier = kept.pop(search, None)
    is_current = members is not None and members.is_current(matches, under)
    if not (members and is_current and (is_one_place_enough or not members.has_new_instances())):
        members = Members(matches, under)
        if earlier is not None and earlier.numbers == members.numbers:
            members.order = earlier.order
    kept[search] = members
    if len(kept) > _MOST_KEPT:
        del kept[next(iter(kept))]
    return members


def _stamp_of(parent: AnyPath) -> int:
    node: PandaNode = NodePath.node(parent)
    return node.get_bam_modified().get_seq()
