"""Giving nodes their containers, which start from their persistent tags."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Iterable
from functools import partial
from weakref import ref

from panda3d.core import PandaNode

import gameplay_tags as gt
from gameplay_tags.adapter import split_names
from panda_integration.scene.actors.lifetime import Lifetime
from panda_integration.scene.actors.persistent import (
    stored_tags,
    stored_text,
    tagged_nodes,
    tags_by_text,
)
from panda_integration.scene.actors.table import ActorTable, TaggedActor
from panda_integration.scene.graph import AnyPath, name_of

_SWEEP_EVERY = 256


class _Loan:
    """Watches a container that has no actor yet, through a weak reference."""

    def __init__(
        self,
        tags: gt.TagCountContainer,
        on_use: Callable[[], object],
        on_drop: Callable[[], object],
    ) -> None:
        self.tags = ref(tags, lambda _: (self.end(), on_drop()))
        self._observer = tags.observe(lambda _: on_use())
        self._on_listener = tags.on_listener(on_use)

    def end(self) -> gt.TagCountContainer | None:
        """Stop following, and let go of the node. Returns the container, unless it was dropped."""
        tags = self.tags()
        del self.tags  # Its callback holds the node, in a cycle.
        self._observer.cancel()
        self._on_listener.cancel()
        return tags


class Adoption:
    """Brings nodes into the table, from any thread."""

    def __init__(
        self, table: ActorTable, lifetime: Lifetime, is_loading: Callable[[], bool]
    ) -> None:
        self._table, self._lifetime = table, lifetime
        self.is_loading = is_loading
        self.waiting: deque[list[PandaNode]] = deque()
        """Groups of nodes to adopt before the next search or frame, once the tags have loaded."""
        self._lent: dict[PandaNode, _Loan] = {}
        self.merging: list[tuple[Callable[[], bool], set[PandaNode]]] = []
        """For each async flatten: a function that says whether it is done, and its nodes."""

    def drop_merged(self) -> None:
        self.merging = [(is_done, nodes) for is_done, nodes in self.merging if not is_done()]

    def attach(self, node: PandaNode, stored: list[gt.GameplayTag] | None = None) -> TaggedActor:
        """Make a node an actor. It must not be one yet. ``stored`` is its persistent tags."""
        if self.merging and any(node in nodes and not done() for done, nodes in self.merging):
            raise gt.GameplayTagError(
                f"{name_of(node)} cannot be tagged now: async_flatten_strong() may be merging it "
                "away. Tag it before that call, or find it again in the callback."
            )
        text = stored_text(node)
        if stored is None:
            stored = stored_tags(node) if text else []
        if self._lent and (loan := self._lent.pop(node, None)) and (tags := loan.end()) is not None:
            actor = self._table.add(node, tags, "")
            gt.defer(partial(self.follow_stored, actor))
        else:
            actor = self._table.add(node, gt.TagCountContainer(stored or ()), text)
        # Sweep here too, in case a game drops actors faster than the frame's sweep finds them.
        if not actor.number % _SWEEP_EVERY and self._table.is_main_thread():
            self._lifetime.sweep(2 * _SWEEP_EVERY)
        return actor

    def lend(self, node: PandaNode) -> gt.TagCountContainer:
        """A container that makes its node an actor only when it is changed or listened to."""
        if (loan := self._lent.get(node)) and (tags := loan.tags()) is not None:
            return tags
        tags = gt.TagCountContainer()
        self._lent[node] = _Loan(
            tags, partial(self.attach, node), partial(self._lent.pop, node, None)
        )
        return tags

    def adopt(self, root: AnyPath) -> None:
        """Attach every node at or below the root that has persistent tags, or none on an error."""
        if nodes := tagged_nodes(root):
            self.adopt_nodes(nodes)

    def adopt_nodes(self, nodes: Iterable[PandaNode]) -> None:
        """Bring the table up to date with these nodes' persistent tags."""
        table = self._table
        news = [node for node in nodes if stored_text(node) != table.stored.get(node, "")]
        if not news:
            return
        if self.is_loading():
            self.waiting.append(news)
            return
        meanings = tags_by_text(news)
        for node in news:
            if (actor := table.actors.get(node)) is None:
                self.attach(node, meanings[stored_text(node)])
            else:
                table.on_main_thread(partial(gt.defer, partial(self.follow_stored, actor)))

    def adopt_waiting(self) -> None:
        while self.waiting and not self.is_loading():
            self.adopt_nodes(self.waiting.popleft())

    def follow_stored(self, actor: TaggedActor) -> None:
        """Apply any change in the node's persistent tags to its live counts."""
        node, stored = actor.node, self._table.stored
        old, new = stored.get(node, ""), stored_text(node)
        if old == new or not actor.is_alive:
            return
        before = Counter(tag.name for tag in map(gt.try_request, split_names(old)) if tag)
        after = Counter(tag.name for tag in stored_tags(node))
        stored[node] = new
        actor.tags.restore(Counter(actor.tags.to_dict()) - (before - after) + (after - before))
