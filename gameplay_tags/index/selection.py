"""Evaluating a query over a whole index at once, by set algebra."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from ..containers import ReadableTags
from ..queries import Leaf, Node, is_plain
from ..tag import GameplayTag, request


class Selector:
    """For each tag, the slots of the containers that hold it."""

    def __init__(self, containers: Mapping[int, ReadableTags]) -> None:
        self.holders: defaultdict[GameplayTag, set[int]] = defaultdict(set)
        self._containers = containers

    def select(self, node: Node, among: set[int] | None = None) -> set[int]:
        """A new set of the slots that match, of those given or of all."""
        found = self._select(node, among)
        shared = found is among or (isinstance(node, Leaf) and among is None)
        return found.copy() if shared else found

    def _select(self, node: Node, among: set[int] | None) -> set[int]:
        if isinstance(node, Leaf):
            return self._select_leaf(node, among)
        if node.kind == "any":
            return set().union(*[self._select(child, among) for child in node.children])
        needs: list[Node] = []
        bans: list[Node] = []
        for child in node.children if node.kind == "all" else [node]:
            if not isinstance(child, Leaf) and child.kind == "none":
                bans += child.children
            else:
                needs.append(child)
        for need in needs:
            among = self._select(need, among)
        found = set(self._containers) if among is None else among
        for ban in bans:
            found = found - self._select(ban, None if is_plain(ban) else found)
        return found

    def _select_leaf(self, leaf: Leaf, among: set[int] | None) -> set[int]:
        tag = request(leaf.name)
        holders = self.holders.get(tag) or set()
        if among is not None:
            holders = holders & among
        if is_plain(leaf):
            return holders
        count = ReadableTags.count_exact if leaf.exact else ReadableTags.count
        passing = {slot for slot in holders if leaf.accepts(count(self._containers[slot], tag))}
        if leaf.accepts(0):
            passing |= (self._containers.keys() if among is None else among) - holders
        return passing
