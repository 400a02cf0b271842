"""The end of actors' lives.

An actor *ends* when it is removed: it drops its listeners, owner and abilities, which may refer
back to its node. It is *forgotten*, with its container, when only the table still holds the node.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from panda3d.core import NodePath, PandaNode

import gameplay_tags as gt
from gameplay_tags.adapter import Failures, Listeners
from panda_integration import config
from panda_integration.scene.actors.table import NOWHERE, ActorTable, RoundRobin, TaggedActor
from panda_integration.scene.graph import (
    AnyPath,
    Climber,
    Stages,
    below_any,
    children_of,
    name_of,
    render_of,
    subtrees,
)

_SWEEP_BURSTS = 16
_RETURNS_A_FRAME = 16
_REMOVED = "gameplay_tags removed"


class Lifetime:
    """Ends the actors that are removed or released, and forgets those whose nodes are dropped.

    Args:
        table: The actors.
        stages: The roots that are drawn.
        watchers: The scene's watchers. While there are any, ended actors' owners are kept for their
            ``on_exit`` callbacks.
    """

    def __init__(self, table: ActorTable, stages: Stages, watchers: Listeners) -> None:
        self._table, self._stages, self._watchers = table, stages, watchers
        self.losses: dict[TaggedActor, list[str]] = {}
        """The belongings that each ended actor lost, for as long as its node exists."""
        self.endings = 0
        """How many times actors have ended."""
        self._removed_roots: set[PandaNode] = set()
        self._pending_removal: list[PandaNode] = []
        """Subtrees that have lost a link in this frame."""
        self._unlinked: list[TaggedActor] = []
        self._former_owners: dict[PandaNode, object] = {}
        self._to_sweep = RoundRobin(table.actors.values())
        self._to_look_for = RoundRobin(self.losses)

    def remove(self, path: AnyPath, unlink: Callable[[], object]) -> None:
        """Remove a path. Its actor ends now, and those below it at the end of the frame."""
        node = NodePath.node(path)
        is_last_link = node.get_num_parents() <= NodePath.has_parent(path)
        self._table.forget_untagged()
        if not is_last_link or not self._table.is_main_thread():
            unlink()
            self._table.on_main_thread(partial(self.note_unlinked, node, is_last_link))
            return
        if children := children_of(node):
            self._removed_roots.add(node)
            self._pending_removal += children
        actor = self._table.actors.get(node)
        del node  # So that the table's reference may turn out to be the last.
        try:
            if actor is not None:
                self._end([actor])
        finally:
            unlink()
            if actor is not None and not self._forget_if_dropped(actor):
                self._unlinked.append(actor)

    def note_unlinked(self, node: PandaNode, is_last_link: bool) -> None:
        """At the frame's end, end the subtree's actors if they hang only from removed roots."""
        self._pending_removal.append(node)
        if is_last_link:
            self._removed_roots.add(node)

    def end_removed(self) -> None:
        if not self._pending_removal:
            return
        roots, self._removed_roots = self._removed_roots, set()
        pending, self._pending_removal = self._pending_removal, []
        unlinked = self._table.among(subtrees(*pending))

        def is_live_top(node: PandaNode) -> bool:
            if node.get_num_parents() or node in roots:
                return False
            return node.get_python_tag(_REMOVED) != hash(node)  # A copy has the tag too.

        lives_on = Climber(is_live_top).reaches_goal
        ended = [actor for actor in unlinked if not lives_on(actor.node)]
        # An instance lives on under its other parents. Mark the removed roots, so that one which a
        # NodePath keeps alive is not later mistaken for such a parent.
        for root in roots if len(ended) < len(unlinked) else ():
            if not root.get_num_parents():
                root.set_python_tag(_REMOVED, hash(root))
        self._unlinked += unlinked
        self._end(ended)

    def take_unlinked(self) -> tuple[list[TaggedActor], dict[PandaNode, object]]:
        """The actors that removals have touched since the last call, and their former owners."""
        taken = self._unlinked, self._former_owners
        self._unlinked, self._former_owners = [], {}
        return taken

    def release(self, actors: Iterable[TaggedActor]) -> None:
        """End the actors, and forget them although their nodes live."""
        actors = list(actors)
        try:
            self._end(actors)
        finally:
            for actor in actors:
                self._forget(actor)

    def check_arrival(self, node: PandaNode) -> None:
        """Raise if a subtree entering the scene has an ended actor that lost its belongings."""
        if self.losses:
            for actor in self._table.among(subtrees(node)):
                if actor in self.losses:
                    raise self._loss_error(actor)
        node.clear_python_tag(_REMOVED)

    def check_returns(self) -> None:
        """Raise, once, for an actor that lost its belongings and re-entered past the hooks."""
        if self.losses:
            is_on_stage = below_any([self._stages.render, self._stages.render2d])
            for actor in self._to_look_for.take(_RETURNS_A_FRAME):
                if actor in self.losses and is_on_stage(actor.node):
                    error = self._loss_error(actor)
                    del self.losses[actor]
                    raise error

    def forget_dropped(self, actors: Sequence[TaggedActor]) -> None:
        """Forget those that only the table holds. A parent must come before its children."""
        for actor in actors:
            self._table.forget_path(actor)
        failures = Failures()
        for actor in actors:
            failures.attempt(self._forget_if_dropped, actor)
        failures.raise_all()

    def sweep_a_frame(self) -> None:
        size = max(1, config.checks_per_frame.value)
        for _ in range(_SWEEP_BURSTS):
            if self.sweep(size) * 2 < size:
                break

    def sweep(self, size: int) -> int:
        """Forget those of the next few actors that only the table holds. Returns how many."""
        in_scene, dropped = render_of(self._stages).is_ancestor_of, []
        for actor in self._to_sweep.take(size):
            if actor.path is not NOWHERE and not in_scene(actor.path):
                self._table.forget_path(actor)
            if actor.path is NOWHERE and actor.node.get_ref_count() == 1:
                dropped.append(actor)
        if dropped:
            # Include their descendants, or each level of nesting would wait for another sweep.
            self.forget_dropped(self._table.among(subtrees(*(actor.node for actor in dropped))))
        return len(dropped)

    def close(self) -> None:
        self._pending_removal, self._removed_roots = [], set()
        try:
            self.release(self._table.actors.values())
        finally:
            self._table.actors.clear()
            self.take_unlinked()

    def _end(self, actors: Sequence[TaggedActor]) -> None:
        self.endings += 1
        for actor in actors:
            actor.ended_at = self.endings
            if actor.is_alive and (lost := actor.belongings()):
                self.losses[actor] = lost
            actor.tags.unsubscribe_all()
        failures = Failures()
        for actor in actors:
            endings, actor.endings = actor.endings, None
            if endings:  # First, so that a callback still finds the owner.
                failures.deliver(endings.calls())
                endings.cancel_all()
            if self._watchers and actor.owner is not None:
                self._former_owners[actor.node] = actor.owner
            actor.owner = actor.abilities = None
            self._table.forget_path(actor)
        failures.raise_all()

    def _forget_if_dropped(self, actor: TaggedActor) -> bool:
        if actor.is_alive and actor.node.get_ref_count() == 1:
            if actor.endings or actor.belongings():
                self.release([actor])
            else:
                self._forget(actor)
        return not actor.is_alive

    def _forget(self, actor: TaggedActor) -> None:
        self.losses.pop(actor, None)
        self._table.remove(actor)

    def _loss_error(self, actor: TaggedActor) -> gt.GameplayTagError:
        return gt.GameplayTagError(
            f"{name_of(NodePath.any_path(actor.node))} comes back into the scene without its "
            f"{' and '.join(self.losses[actor])}, which remove_node() on it or on its level let "
            "go. To keep an actor, detach it before removing the level. To start it afresh, call "
            "panda_integration.release() on it first."
        )
