"""The end of actors' lives."""

from __future__ import annotations

from collections.abc import Iterable

from panda3d.core import PandaNode

from gameplay_tags.adapter import Failures

from .. import config
from .graph import AnyPath, descendants, tops
from .table import NOWHERE, ActorTable, TaggedActor

_SWEEP_BURSTS = 16
_REMOVED = "gameplay_tags removed"


class Lifetime:
    """Ends the actors that are removed, released or dropped."""

    def __init__(self, table: ActorTable, render: AnyPath) -> None:
        self._table, self._render = table, render
        self._removed_roots: set[PandaNode] = set()
        self._pending_removal: list[TaggedActor] = []
        self._unswept: list[TaggedActor] = []

    def before_removal(self, path: AnyPath) -> None:
        """End the actor that ``remove_node`` is about to remove, and note those below it."""
        node = path.node()
        if node.get_num_parents() > path.has_parent():  # Only one instance of it goes.
            self._pending_removal += self._table.among([node, *descendants(node)])
            return
        if node.get_num_children() or node.get_num_stashed():
            self.note_removed(node, descendants(node))
        if actor := self._table.actors.get(node):
            self.end([actor])

    def note_removed(self, root: PandaNode, nodes: Iterable[PandaNode]) -> None:
        """At the frame's end, end those of the nodes that hang from removed roots and no other."""
        if pending := self._table.among(nodes):
            self._removed_roots.add(root)
            self._pending_removal += pending

    def end_removed(self) -> None:
        if not self._pending_removal:
            return
        pending, roots = dict.fromkeys(self._pending_removal), self._removed_roots
        self._pending_removal, self._removed_roots = [], set()
        ended = [
            actor
            for actor in pending
            if all(top in roots or top.has_python_tag(_REMOVED) for top in tops(actor.node))
        ]
        # An instance lives on under its other parents. Should a NodePath keep a removed root
        # alive, that root must not pass for one of them later.
        for root in roots if len(ended) < len(pending) else ():
            if not root.get_num_parents():
                root.set_python_tag(_REMOVED, True)
        self.end(ended)

    def end_frame(self) -> None:
        """End what was removed, and sweep a slice of the rest."""
        self.end_removed()
        size = max(1, config.checks_per_frame.value)
        for _ in range(_SWEEP_BURSTS):
            if self.sweep(size) * 2 < size:
                break

    def end(self, ended: Iterable[TaggedActor]) -> None:
        """Let go of the actors' listeners, owners and abilities."""
        ended, failures = [actor for actor in ended if actor.is_alive], Failures()
        for actor in ended:
            actor.tags.unsubscribe_all()
        for actor in ended:
            endings, actor.endings = actor.endings, None
            # While the table still has the actor, so that a callback finds its tags and owner.
            if endings:
                failures.deliver(endings.calls())
                endings.cancel_all()
            self._table.remove(actor)
            actor.owner = actor.abilities = None
        failures.raise_all()

    def close(self) -> None:
        self._pending_removal, self._unswept, self._removed_roots = [], [], set()
        self.end(self._table.actors.values())

    def sweep(self, size: int) -> int:
        """End those of the next few actors that only the table still holds. Returns how many."""
        if not self._unswept:
            self._unswept = list(self._table.actors.values())
        batch, self._unswept[-size:] = self._unswept[-size:], ()
        in_scene, dropped = self._render.is_ancestor_of, []
        for actor in batch:
            if actor.path is NOWHERE or not in_scene(actor.path):
                actor.path = NOWHERE
                if actor.node.get_ref_count() == 1:
                    dropped.append(actor)
        if dropped:
            self.end(dropped)
        return len(dropped)
