"""Editing actors' tags with undo and redo, and saving the persistent ones."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from panda3d.core import Filename, ModelPool, ModelRoot, NodePath, PandaNode

import gameplay_tags as gt
from gameplay_tags.adapter import run_all

from ..scene import AnyPath, TaggedActor, persistent_tags, set_persistent_tags


def stored_on(actor: TaggedActor) -> list[gt.GameplayTag]:
    return persistent_tags(NodePath.any_path(actor.node))


class _Step(NamedTuple):
    actors: list[TaggedActor]
    tag: gt.GameplayTag
    adding: bool
    persistent: bool


class History:
    """A step is undone by its opposite, so that what the game did meanwhile is left alone."""

    def __init__(self) -> None:
        self.done: deque[_Step] = deque(maxlen=200)
        self.undone: list[_Step] = []
        self._saved: dict[TaggedActor, list[gt.GameplayTag]] = {}
        self._written: tuple[PandaNode, Path, int] | None = None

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

    def is_unsaved(self, actor: TaggedActor) -> bool:
        return actor in self._saved

    def unsaved(self) -> list[TaggedActor]:
        return [actor for actor in self._saved if actor.is_alive]

    def root_to_save(self, render: AnyPath) -> AnyPath:
        """The outermost loaded model that holds every edit, or else their branch of the scene."""
        paths = [NodePath.any_path(actor.node) for actor in self.unsaved()] or [render]
        common = paths[0]
        for path in paths[1:]:
            common = common.get_common_ancestor(path) or render
        above = [path for path in common.get_ancestors() if path != render]
        models = [path for path in above if isinstance(path.node(), ModelRoot)]
        return (models or above or [render])[-1]

    def would_overwrite(self, root: AnyPath, path: Path) -> bool:
        """Whether the file holds anything but the last save of this very branch."""
        return path.exists() and self._written != (root.node(), path, path.stat().st_mtime_ns)

    def save(self, root: AnyPath, path: Path) -> None:
        staged = path.with_name(f".{path.stem}.{os.getpid()}.bam")
        try:
            staged.touch()  # For the system's own error, if the folder is missing or read-only.
            if not root.write_bam_file(Filename.from_os_specific(str(staged))):
                raise gt.GameplayTagError(f"Panda3D could not write {path}.")
            os.replace(staged, path)
        finally:
            staged.unlink(missing_ok=True)
        self._written = root.node(), path, path.stat().st_mtime_ns
        # Or loading the level again would give the copy from before the save.
        ModelPool.release_model(Filename.from_os_specific(str(path)))
        for actor in self.unsaved():
            if root.is_ancestor_of(NodePath.any_path(actor.node)):
                del self._saved[actor]

    def _take(self, step: _Step, adding: bool) -> None:
        run_all(partial(self._edit, actor, step, adding) for actor in step.actors if actor.is_alive)

    def _edit(self, actor: TaggedActor, step: _Step, adding: bool) -> None:
        if not step.persistent:
            (actor.tags.add if adding else actor.tags.discard)(step.tag)
            return
        tags = stored_on(actor)
        saved = self._saved.setdefault(actor, sorted(tags))
        if adding:
            tags.append(step.tag)
        elif step.tag in tags:
            tags.remove(step.tag)
        if sorted(tags) == saved:
            del self._saved[actor]
        set_persistent_tags(NodePath.any_path(actor.node), tags)


def _can_lose(actor: TaggedActor, tag: gt.GameplayTag, persistent: bool) -> bool:
    return tag in stored_on(actor) if persistent else tag.name in actor.tags.to_dict()
