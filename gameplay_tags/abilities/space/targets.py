"""Valid targets of an ability or aura: by ``target``, ``friends``, ``foes`` and being alive."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, TypeAlias

from gameplay_tags.containers import ReadableTags
from gameplay_tags.queries import Leaf, Node, TagQuery, all_of, any_of, is_plain, none_of
from gameplay_tags.tag import GameplayTag, request, request_all

if TYPE_CHECKING:
    from gameplay_tags.abilities.world import Actor

Objection: TypeAlias = Literal["ended", "tags", "dead", "side"]


class TargetRule:
    """The precomputed form of the ``target``, ``friends`` and ``foes`` fields."""

    def __init__(self, target: TagQuery | None, friends: str | None, foes: str | None) -> None:
        self.query = target
        self.named = frozenset(request_all(target.names if target else ()))
        """The tags that ``target`` names. Naming a fatal tag allows dead targets."""
        self.friends = None if friends is None else request(friends)
        self.foes = None if foes is None else request(foes)
        self.roots = [root for root in (self.friends, self.foes) if root is not None]
        self.any_side = any_of(self.roots) if self.roots else None
        """A query for being on any team, which every target but the owner must match."""
        self._candidates: dict[tuple[GameplayTag, ...], TagQuery | None] = {}

    def objection(self, owner: Actor, other: Actor, tags: ReadableTags) -> Objection | None:
        """Why ``other`` is not a valid target when it has these tags, or None if it is one."""
        if other.is_closed:
            return "ended"
        if self.query is not None and not self.query.matches(tags):
            return "tags"
        if other.attributes.mortal and other.attributes.death_tags(self.named):
            return "dead"
        if self.roots and not self._is_on_its_side(owner.tags, other.tags):
            return "side"
        return None

    def reaches(self, owner: Actor, other: Actor, tags: ReadableTags) -> bool:
        """Whether an area includes ``other``. It includes the owner only with ``friends``."""
        is_allowed = other is not owner or self.friends is not None
        return is_allowed and self.objection(owner, other, tags) is None

    def candidates(self, owner: Actor) -> TagQuery | None:
        """A rough filter for targets, so that an engine need not read the others' positions.

        It leaves out what ``target`` forbids, since such tags come and go all the time.
        """
        teams: tuple[GameplayTag, ...] = ()
        for root in self.roots:
            teams += tuple(_teams_of(owner.tags, root))
        if teams not in self._candidates:
            needs = [self._side_of(teams), self.query and _needed_by(self.query.tree)]
            parts = [one for one in needs if one is not None]
            self._candidates[teams] = all_of(parts) if parts else None
        return self._candidates[teams]

    def _side_of(self, teams: tuple[GameplayTag, ...]) -> TagQuery | None:
        if not teams:
            return self.any_side if self.friends is None else None
        if self.foes is None:
            return any_of(teams)
        return all_of(self.foes, none_of(teams)) if self.friends is None else None

    def _is_on_its_side(self, own: ReadableTags, other: ReadableTags) -> bool:
        if self.friends is not None and _is_friend(own, other, self.friends):
            return True
        return self.foes is not None and _is_foe(own, other, self.foes)


def _teams_of(tags: ReadableTags, root: GameplayTag) -> list[GameplayTag]:
    return [tag for tag in tags.exact_counts if tag is not root and root in tag.path]


def _is_friend(own: ReadableTags, other: ReadableTags, root: GameplayTag) -> bool:
    """Whether the other holds one of the owner's own tags below the root. The owner always does."""
    return other is own or not other.total_counts.keys().isdisjoint(_teams_of(own, root))


def _is_foe(own: ReadableTags, other: ReadableTags, root: GameplayTag) -> bool:
    has_team = other.total_counts.get(root, 0) > other.exact_counts.get(root, 0)
    return has_team and not _is_friend(own, other, root)


def _needed_by(node: Node) -> TagQuery | None:
    """The tags that every match must hold, or None if there are none."""
    if isinstance(node, Leaf):
        return all_of(node.name) if is_plain(node) else None
    needs = [_needed_by(child) for child in node.children]
    parts = [one for one in needs if one is not None]
    if node.kind == "all" and parts:
        return all_of(parts)
    return any_of(parts) if node.kind == "any" and parts and len(parts) == len(needs) else None
