"""The table of a scene's actors."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from itertools import count
from threading import get_ident
from typing import TYPE_CHECKING, Final, Generic, TypeVar

from panda3d.core import NodePath, PandaNode

import gameplay_tags as gt
from gameplay_tags.adapter import Failures, Listeners
from panda_integration.scene.actors.origins import Origin
from panda_integration.scene.graph import AnyPath

if TYPE_CHECKING:
    from gameplay_tags.abilities import AbilityComponent
    from panda_integration.scene.members import Members

Item = TypeVar("Item")
NOWHERE: Final[AnyPath] = NodePath("outside the scene")


class TaggedActor:
    """What the plugin knows of one node."""

    __slots__ = (
        "abilities",
        "ended_at",
        "endings",
        "is_alive",
        "node",
        "number",
        "origin",
        "owner",
        "path",
        "tags",
    )

    def __init__(self, node: PandaNode, tags: gt.TagCountContainer, number: int) -> None:
        self.node = node
        """The plugin's only wrapper of the node, hidden from the game. Each wrapper holds a ref."""
        self.number = number
        """Its place in the order of tagging."""
        self.tags = tags
        self.is_alive = True
        """Whether the table still has it."""
        self.ended_at = 0
        """``Lifetime.endings`` when it last ended. A surviving node can be an actor again."""
        self.owner: object = None
        self.abilities: AbilityComponent | None = None
        self.path = NOWHERE
        """Where a search last found it. A path keeps ancestors alive, so the sweep clears it."""
        self.endings: Listeners | None = None
        self.origin: Origin | None = None

    def on_end(self, callback: Callable[[], object]) -> gt.Subscription:
        if self.endings is None:
            self.endings = Listeners()
        return self.endings.add(callback)

    def belongings(self) -> list[str]:
        """Which of listeners, owner and abilities it has. Each may refer back to the node."""
        kinds = []
        if self.tags.has_listeners:
            kinds.append("listeners")
        if self.owner is not None:
            kinds.append("owner")
        if self.abilities is not None:
            kinds.append("abilities")
        return kinds


class ActorTable:
    """The actors, by node and by tags. Any thread may add; the rest is main-thread only."""

    def __init__(self) -> None:
        # Not a Python tag: copy_to would share it, and the collector cannot see through one.
        self.actors: dict[PandaNode, TaggedActor] = {}
        self.by_number: dict[int, TaggedActor] = {}
        self.stored: dict[PandaNode, str] = {}
        """The text of the persistent tags that each actor's counts include, if it has any."""
        self.index: gt.TagIndex[TaggedActor] = gt.TagIndex()
        self.handed_over: deque[Callable[[], object]] = deque()
        """What other threads have left for the main one to do."""
        self.untagged_paths: set[int] = set()
        """The keys of paths with no actor below them, so that a pool is searched only once."""
        self.untagged_instances: set[int] = set()
        """The keys of the instances that were made of those paths."""
        self.kept_members: dict[tuple[gt.TagQuery, int], Members] = {}
        """Cached members of recent searches by distance, by query and the key of the root."""
        self._main_thread = get_ident()
        self._numbers = count(1)

    def is_main_thread(self) -> bool:
        return get_ident() == self._main_thread

    def on_main_thread(self, action: Callable[[], object]) -> None:
        """Run the action now or, from another thread, before the next search or frame."""
        if self.is_main_thread():
            action()
        else:
            self.handed_over.append(action)

    def catch_up(self) -> None:
        failures = Failures()
        while self.handed_over and self.is_main_thread():
            failures.attempt(self.handed_over.popleft())
        failures.raise_all()

    def forget_untagged(self) -> None:
        """Clear the cache of untagged paths, because an actor may have joined one."""
        self.untagged_paths.clear()
        self.untagged_instances.clear()

    def add(self, node: PandaNode, tags: gt.TagCountContainer, stored: str) -> TaggedActor:
        self.forget_untagged()
        actor = TaggedActor(node, tags, next(self._numbers))
        if (first := self.actors.setdefault(actor.node, actor)) is actor:
            self.by_number[actor.number] = actor
            if stored:
                self.stored[actor.node] = stored
            self.on_main_thread(partial(self._index, actor))
        return first

    def disown(self, actor: TaggedActor) -> None:
        """Free its node for a new actor. Any thread may; ``remove`` must still follow."""
        if self.actors.get(actor.node) is actor:
            del self.actors[actor.node]
            self.stored.pop(actor.node, None)

    def remove(self, actor: TaggedActor) -> None:
        if actor.is_alive:
            self.disown(actor)
            del self.by_number[actor.number]
            if actor in self.index:
                self.index.remove(actor)
            actor.is_alive, actor.node = False, NOWHERE.node()
            self.forget_path(actor)

    def forget_path(self, actor: TaggedActor) -> None:
        """Drop the actor's cached path, which keeps its node and its ancestors alive."""
        actor.path = NOWHERE
        self.kept_members.clear()

    def move(self, actor: TaggedActor, node: PandaNode) -> None:
        """Let the actor belong to another node, which has none."""
        del self.actors[actor.node]
        if text := self.stored.pop(actor.node, ""):
            self.stored[node] = text
        self.actors[node], actor.node = actor, node

    def among(self, nodes: Iterable[PandaNode]) -> list[TaggedActor]:
        return list(filter(None, map(self.actors.get, nodes)))

    def _index(self, actor: TaggedActor) -> None:
        if actor.is_alive:
            self.index.add(actor, actor.tags)


class RoundRobin(Generic[Item]):
    """Hands out a changing collection a few at a time, so that each item gets its turn."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._items = items
        self._waiting: list[Item] = []

    def take(self, size: int) -> list[Item]:
        """The next items. Some may have left the collection since this round began."""
        if not self._waiting:
            self._waiting = list(self._items)
            self._waiting.reverse()
        taken = self._waiting[: -size - 1 : -1]
        del self._waiting[-size:]
        return taken
