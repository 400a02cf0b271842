"""The table of a scene's actors."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import count
from typing import TYPE_CHECKING, Final

from panda3d.core import NodePath, PandaNode

import gameplay_tags as gt
from gameplay_tags.adapter import Listeners

from .graph import AnyPath

if TYPE_CHECKING:
    from gameplay_tags.abilities import AbilityComponent

NOWHERE: Final[AnyPath] = NodePath("outside the scene")


class TaggedActor:
    """What the plugin knows of one node."""

    __slots__ = ("abilities", "endings", "is_alive", "node", "number", "owner", "path", "tags")

    def __init__(self, node: PandaNode, tags: gt.TagCountContainer, number: int) -> None:
        self.node = node
        self.number = number
        """Its place in the order of tagging."""
        self.tags = tags
        self.is_alive = True
        """Whether the table still has it."""
        self.owner: object = None
        self.abilities: AbilityComponent | None = None
        self.path = NOWHERE
        """Where a search last found it. A path pins its ancestors, so the sweep lets it go."""
        self.endings: Listeners | None = None

    def on_end(self, callback: Callable[[], object]) -> gt.Subscription:
        if self.endings is None:
            self.endings = Listeners()
        return self.endings.add(callback)


class ActorTable:
    """Each actor by its node, and by its tags."""

    def __init__(self) -> None:
        # Not a Python tag: copy_to would share it, and the collector cannot see through one.
        self.actors: dict[PandaNode, TaggedActor] = {}
        self.index: gt.TagIndex[TaggedActor] = gt.TagIndex()
        self._numbers = count(1)

    def add(self, node: PandaNode, tags: Iterable[gt.GameplayTag]) -> TaggedActor:
        actor = TaggedActor(node, gt.TagCountContainer(tags), next(self._numbers))
        self.actors[node] = actor
        self.index.add(actor, actor.tags)
        return actor

    def remove(self, actor: TaggedActor) -> None:
        if actor.is_alive:
            del self.actors[actor.node]
            self.index.remove(actor)
            actor.is_alive, actor.node, actor.path = False, NOWHERE.node(), NOWHERE

    def among(self, nodes: Iterable[PandaNode]) -> list[TaggedActor]:
        return list(filter(None, map(self.actors.get, nodes)))
