"""The actors that match a query and the paths to them, kept from one search to the next."""

from __future__ import annotations

from math import inf
from typing import Final

from panda3d.core import ClockObject, NodePath, PandaNode

import gameplay_tags as gt
from gameplay_tags.adapter import as_query
from panda_integration.scene.actors import TaggedActor
from panda_integration.scene.graph import AnyPath
from panda_integration.scene.scene import Scene
from panda_integration.scene.search import Locator, matches_below

_MOST_KEPT: Final = 32
_FEW_MISSING: Final = 16
_SMALL_CROWD: Final = 256
_SECONDS_BETWEEN_LOOKS: Final = 0.5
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
        self._places: dict[TaggedActor, int] = {}
        self._looked_at = -inf

    def is_level(self, under: AnyPath) -> bool:
        """Whether each one's own position is known to be that in the space of ``under``."""
        parents = self._stamps
        return parents is not None and all(p.get_transform(under).is_identity() for p in parents)

    def places_without(self, matches: list[TaggedActor]) -> list[int] | None:
        """The places of those that no longer match. None if there are new ones, or many have gone.

        In a fight, a few stop matching and come back all the time, and that need not start afresh.
        """
        if matches == self._matches:
            return []
        missing = len(self._matches) - len(matches)
        if not 0 < missing <= len(matches) // _FEW_MISSING or len(self.actors) < len(self._matches):
            return None
        if not self._places:
            self._places = {actor: place for place, actor in enumerate(self.actors)}
        gone = self._places.keys() - matches
        return [self._places[actor] for actor in gone] if len(gone) == missing else None

    def is_current(self, under: AnyPath) -> bool:
        if self._stamps is None:
            return False
        if any(_stamp_of(parent) != stamp for parent, stamp in self._stamps.items()):
            return False
        if not self._nodes:
            self._nodes = [actor.node for actor in self.actors]
            if len(self._matches) > len(self.actors):
                self._absent = list(set(self._matches).difference(self.actors))
        locator = Locator(under)
        if self._absent and any(locator.paths(self._absent)):
            return False
        return locator.are_shown_once(list(self._stamps))

    def has_new_instances(self) -> bool:
        """``instance_to`` forgets all members, so a large crowd need only look now and then."""
        now = ClockObject.get_global_clock().frame_time
        if len(self._nodes) > _SMALL_CROWD and 0 <= now - self._looked_at < _SECONDS_BETWEEN_LOOKS:
            return False
        self._looked_at = now
        return sum(map(PandaNode.get_num_parents, self._nodes)) != len(self._nodes)


def members_of(
    scene: Scene, query: gt.QueryLike, under: AnyPath, is_one_place_enough: bool
) -> tuple[Members, list[int]]:
    """The members, and the places of any among them that are to be left out.

    A component has one position, so its searches need not ask each node for new instances.
    """
    matches = matches_below(scene, query, under)
    if not scene.table.is_main_thread():
        return Members(matches, under), []
    kept, search = scene.table.kept_members, (as_query(query), under.get_key())
    members = earlier = kept.pop(search, None)
    left_out = members.places_without(matches) if members and members.is_current(under) else None
    if not members or left_out is None or (not is_one_place_enough and members.has_new_instances()):
        members, left_out = Members(matches, under), []
        if earlier is not None and earlier.numbers == members.numbers:
            members.order = earlier.order
    kept[search] = members
    if len(kept) > _MOST_KEPT:
        del kept[next(iter(kept))]
    return members, left_out


def _stamp_of(parent: AnyPath) -> int:
    node: PandaNode = NodePath.node(parent)
    return node.get_bam_modified().get_seq()
