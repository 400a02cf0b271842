"""Editing actors' tags with undo and redo."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from panda3d.core import NodePath

import gameplay_tags as gt
from gameplay_tags.adapter import run_all
from panda_integration.editor.unsaved import UnsavedEdits
from panda_integration.scene import TaggedActor, current_scene, persistent_tags, set_persistent_tags


def stored_on(actor: TaggedActor) -> list[gt.GameplayTag]:
    return persistent_tags(NodePath.any_path(actor.node))


class _Step(NamedTuple):
    actors: list[TaggedActor]
    tag: gt.GameplayTag
    adding: bool
    persistent: bool


class History:
    """Undo and redo. Undo applies the opposite edit, so the game's own changes are kept."""

    def __init__(self) -> None:
        self.done: deque[_Step] = deque(maxlen=200)
        self.undone: list[_Step] = []
        self.unsaved = UnsavedEdits(current_scene())

    def change(
        self, actors: Iterable[TaggedActor], tag: gt.GameplayTag, *, adding: bool, persistent: bool
    ) -> int:
        """Add or remove one count on each actor that allows it. Returns how many did."""
        step = _Step(
            [one for one in actors if adding or _can_lose(one, tag, persistent)],
            tag,
            adding,
            persistent,
        )
        if step.actors:
            self.done.append(step)
            self.undone.clear()
            self._take(step, adding)
        return len(step.actors)

    def undo(self) -> None:
        if self.done:
            self.undone.append(step := self.done.pop())
            self._take(step, not step.adding)

    def redo(self) -> None:
        if self.undone:
            self.done.append(step := self.undone.pop())
            self._take(step, step.adding)

    def _take(self, step: _Step, adding: bool) -> None:
        if step.persistent:
            self.unsaved.prepare(step.actors)
        run_all(partial(self._edit, actor, step, adding) for actor in step.actors if actor.is_alive)

    def _edit(self, actor: TaggedActor, step: _Step, adding: bool) -> None:
        if not step.persistent:
            (actor.tags.add if adding else actor.tags.discard)(step.tag)
            return
        tags = stored_on(actor)
        if adding:
            tags.append(step.tag)
        elif step.tag in tags:
            tags.remove(step.tag)
        else:
            return
        self.unsaved.note(actor, step.tag, 1 if adding else -1)
        set_persistent_tags(NodePath.any_path(actor.node), tags)


def _can_lose(actor: TaggedActor, tag: gt.GameplayTag, persistent: bool) -> bool:
    return tag in stored_on(actor) if persistent else tag.name in actor.tags.to_dict()
