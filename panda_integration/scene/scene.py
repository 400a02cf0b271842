"""A scene's actors, and what happens to them in each frame."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from panda3d.core import NodePath, PandaNode

import gameplay_tags as gt
from gameplay_tags.adapter import Failures, Listeners
from panda_integration.scene.actors import (
    ActorTable,
    Adoption,
    Lifetime,
    Patrol,
    TaggedActor,
    has_actors,
)
from panda_integration.scene.graph import AnyPath, Stages, is_empty, node_of, render_of

if TYPE_CHECKING:
    from gameplay_tags.abilities import AbilityComponent, AbilitySystem

_MOST_UNTAGGED = 20_000


class Scene:
    """Owns the actors of one game.

    Args:
        stages: The roots that are drawn.
        is_loading: Says whether the tags are still on their way.
    """

    def __init__(self, stages: Stages, is_loading: Callable[[], bool]) -> None:
        self.stages = stages
        self.is_open = True
        self.records_origins = False
        """Whether loaded actors remember their places in their files, for the editor."""
        self.watchers = Listeners()
        """Each is called at the end of a frame, with the actors that removals have touched."""
        self.former_owners: dict[PandaNode, object] = {}
        """While watchers report, the owners of the actors that have just ended."""
        self.table = ActorTable()
        self.actors = self.table.actors
        self.lifetime = Lifetime(self.table, stages, self.watchers)
        self.adoption = Adoption(self.table, self.lifetime, is_loading)
        self.ability_system: AbilitySystem | None = None
        """The ability system of its actors, created on first use."""
        self.component_homes: dict[AbilityComponent, TaggedActor | AnyPath] = {}
        """The actor of each component or, while it is ending, its node."""
        self._patrol = Patrol(self.table, self.adoption)
        self._each_frame = Listeners()

    @property
    def render(self) -> AnyPath:
        return render_of(self.stages)

    def each_frame(self, callback: Callable[[], object], *, early: bool = False) -> gt.Subscription:
        """Call back in each frame: after watchers have reported or, if ``early``, before."""
        return self._each_frame.add(callback, "early" if early else "late")

    def has_actors_in(self, root: object) -> bool:
        """Whether this is a path or a node with an actor, or persistent tags, at or below it."""
        if not self.is_open or not isinstance(root, (NodePath, PandaNode)) or is_empty(root):
            return False
        return has_actors([node_of(root)], self.actors)

    def adopt(self, root: AnyPath) -> None:
        """Make the persistent tags at and below the root searchable, from any thread."""
        self.table.kept_members.clear()  # It may hold a new instance of an actor.
        if self.is_open:
            self.adoption.adopt(root)

    def catch_up(self) -> None:
        """Take in what other threads have done, and what had to wait. Call it before a search."""
        if self.table.handed_over:
            self.table.catch_up()
        if self.adoption.waiting:
            self.adoption.adopt_waiting()

    def run_frame(self) -> None:
        """Do one frame's work, whatever its callbacks raise, and then raise their failures."""
        failures, lifetime = Failures(), self.lifetime
        if self.adoption.merging:
            self.adoption.drop_merged()
        failures.attempt(self.catch_up)
        failures.attempt(lifetime.end_removed)  # So that no effect ticks on a removed node.
        failures.deliver(self._each_frame.calls(topic="early"))
        failures.attempt(self._patrol.advance, self.render)
        failures.attempt(lifetime.end_removed)
        unlinked, self.former_owners = lifetime.take_unlinked()
        if self.watchers:
            failures.attempt(self.table.index.flush)
            failures.deliver(self.watchers.calls(unlinked))
        self.former_owners = {}
        failures.deliver(self._each_frame.calls(topic="late"))
        if unlinked:
            failures.attempt(lifetime.forget_dropped, unlinked)
        failures.attempt(lifetime.sweep_a_frame)
        if len(self.table.untagged_paths) + len(self.table.untagged_instances) > _MOST_UNTAGGED:
            self.table.forget_untagged()
        try:
            lifetime.check_returns()
        except gt.GameplayTagError as error:
            if not failures:
                raise
            failures.add(error)
        failures.raise_all()

    def close(self) -> None:
        """End every actor, and stop every callback."""
        self.is_open = False
        self._each_frame.cancel_all()
        self.watchers.cancel_all()
        self.adoption.waiting.clear()
        self.table.handed_over.clear()
        self.lifetime.close()
