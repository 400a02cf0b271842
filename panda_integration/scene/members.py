"""The actors that match a query and the paths to them, kept from one search to the next."""

from __future__ import annotations

from math import inf
from typing import Final

from panda3d.core import ClockObject, NodePath, PandaNode

import gameplay_tags as gt
from gameplay_tags.adapter import as_query, stamp_of_matches
from panda_integration.scene.actors import TaggedActor
from panda_integration.scene.graph import AnyPath
from panda_integration.scene.scene import Scene
from panda_integration.scene.search import Locator, matches_below

_MOST_KEPT: Final = 32
_FEW_MISSING: Final = 16
_SMALL_CROWD: Final = 256
_SECONDS_BETWEEN_LOOKS: Final = 0.5
_FEWEST_SIBLINGS: Final = 8
"""With fewer actors per parent, checking each actor is as fast as checking each parent."""


class Members:
    """A query's matches in tagging order, once for each path. Stashed ones are left out.

    Panda3D has no event for a removed node. But ``get_bam_modified`` changes whenever a node's
    children do, so checking a few parents validates thousands of actors.
    """

    def __init__(self, matches: list[TaggedActor], under: AnyPath) -> None:
        self._matches = matches
        self.actors, self.paths, parents = Locator(under).every_path(matches)
        self.has_instances = parents is None
        self.numbers = [actor.number for actor in self.actors]
        self.order: list[int] = []
        """Where a ``Crowd`` keeps the order that it last sorted them in."""
        self.left_out: tuple[object, list[int]] = None, []
        """The index's stamp when ``places_without`` was last asked, and the answer."""
        self._stamps: dict[AnyPath, int] | None = None
        if parents is not None and len(parents) * _FEWEST_SIBLINGS <= len(self.actors):
            self._stamps = {parent: _stamp_of(parent) for parent in parents}
        self._nodes: list[PandaNode] = []
        self._absent: list[TaggedActor] = []
        self._places: dict[TaggedActor, int] = {}
        self._looked_at = -inf

    def is_level(self, under: AnyPath) -> bool:
        """Whether each actor's local position is known to equal its position in ``under``."""
        parents = self._stamps
        return parents is not None and all(p.get_transform(under).is_identity() for p in parents)

    def places_without(self, matches: list[TaggedActor]) -> list[int] | None:
        """The places of those that no longer match. None if there are new ones, or many have gone.

        In a fight, a few actors stop and start matching all the time. That should not force a
        rebuild.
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
        for parent, stamp in self._stamps.items():
            if _stamp_of(parent) != stamp:
                return False
        if not self._nodes:
            self._nodes = [actor.node for actor in self.actors]
            if len(self._matches) > len(self.actors):
                self._absent = list(set(self._matches).difference(self.actors))
        if not self._absent and len(self._stamps) == 1 and under in self._stamps:
            return not under.is_stashed()
        locator = Locator(under)
        if self._absent and any(locator.paths(self._absent)):
            return False
        return locator.are_shown_once(list(self._stamps))

    def has_new_instances(self) -> bool:
        """Whether an actor has gained a parent.

        A large crowd is checked only now and then, since ``instance_to`` clears the cache anyway.
        """
        now = ClockObject.get_global_clock().frame_time
        if len(self._nodes) > _SMALL_CROWD and 0 <= now - self._looked_at < _SECONDS_BETWEEN_LOOKS:
            return False
        self._looked_at = now
        return sum(map(PandaNode.get_num_parents, self._nodes)) != len(self._nodes)


def members_of(
    scene: Scene, query: gt.QueryLike, under: AnyPath, is_one_place_enough: bool
) -> tuple[Members, list[int]]:
    """The members, and the places of any among them that are to be left out.

    A component has only one position, so its searches pass ``is_one_place_enough`` to skip the
    check for new instances.
    """
    if not scene.table.is_main_thread():
        return Members(matches_below(scene, query, under), under), []
    scene.catch_up()
    # A search of a branch may list only the matches inside it, and the index cannot tell of those.
    stamp = stamp_of_matches(scene.table.index, query) if under == scene.render else object()
    kept, search = scene.table.kept_members, (as_query(query), under.get_key())
    members = earlier = kept.pop(search, None)
    left_out = None
    if members and members.is_current(under):
        if members.left_out[0] is stamp:
            left_out = members.left_out[1]
        else:
            left_out = members.places_without(matches_below(scene, query, under))
    if not members or left_out is None or (not is_one_place_enough and members.has_new_instances()):
        members, left_out = Members(matches_below(scene, query, under), under), []
        if earlier is not None and earlier.numbers == members.numbers:
            members.order = earlier.order
    members.left_out = stamp, left_out
    kept[search] = members
    if len(kept) > _MOST_KEPT:
        del kept[next(iter(kept))]
    return members, left_out


def _stamp_of(parent: AnyPath) -> int:
    node: PandaNode = NodePath.node(parent)
    return node.get_bam_modified().get_seq()
