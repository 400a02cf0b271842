"""The validation panel: the findings of ``check``, and those of the open scene."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from panda3d.core import NodePath

import gameplay_tags as gt
from gameplay_tags import authoring
from gameplay_tags.adapter import MAX_PROBLEMS, place, quote, split_names
from panda_integration.editor.lettering import BAD, DIM, GOOD, TEXT, WARNING
from panda_integration.editor.rows import Look, Message, RowList
from panda_integration.editor.tab import Tab
from panda_integration.editor.widgets import CONTROL, GAP, ROW, Button, Field
from panda_integration.scene import AnyPath, name_of, stored_text, tagged_paths

if TYPE_CHECKING:
    from panda_integration.plugin import SourceWatcher

_SECONDS_A_FRAME = 0.003


class Entry(NamedTuple):
    where: str
    message: str
    tag: str = ""
    node: AnyPath | None = None


def check_scene(root: AnyPath) -> Iterator[Entry | None]:
    """The scene's problems, with a None after each node, so that the caller can pause."""
    snapshot, suggestions = gt.current_registry().snapshot, 0
    for path in tagged_paths(root):
        for name in split_names(stored_text(path.node())):
            if (tag := snapshot.find(name)) is None:
                suggestions += 1
                message = snapshot.why_unknown(name, suggest=suggestions < MAX_PROBLEMS)
                yield Entry(name_of(path), message, node=path)
            elif tag.name != name:
                yield Entry(
                    name_of(path), f"{quote(name)} was renamed to {quote(tag.name)}.", node=path
                )
        yield None


class Problems(Tab):
    def __init__(
        self,
        parent: NodePath[Any],
        sources: SourceWatcher | None,
        scene: AnyPath,
        follow: Callable[[Entry], object],
    ) -> None:
        super().__init__(parent)
        self._sources, self._scene, self._follow = sources, scene, follow
        self._entries: list[Entry] = []
        self._selected: Entry | None = None
        self._unused = False
        self._project_check: authoring.BackgroundCheck | None = None
        self._scene_check: Iterator[Entry | None] | None = None
        self.search = Field(self.frame, "Filter", self._show)
        self.again = Button(self.frame, "Check again", self.activate)
        self.unused = Button(self.frame, "Unused tags", self._toggle_unused)
        self.list = RowList(self.frame, self._look, lambda entry, _: self._select(entry))
        self.details = Message(self.frame)
        self.go = Button(self.frame, "Go to it", self._go)
        for key, step in (("arrow_up", -1), ("arrow_down", 1)):
            self.search.on_key(key, lambda _, step=step: self._move(step), repeats=True)  # type: ignore[misc]
        self.search.on_enter(self.go.press)

    def fields(self) -> list[Field]:
        return [self.search]

    @property
    def is_checking(self) -> bool:
        """Whether more problems may be on their way."""
        return self._project_check is not None or self._scene_check is not None

    def activate(self) -> None:
        self.sleep()
        if self._sources is not None:
            try:
                project = self._sources.project
                self._project_check = authoring.BackgroundCheck(project, unused=self._unused)
            except OSError as error:
                self._entries.append(Entry("project", f"The check cannot be started: {error}"))
        self._scene_check = check_scene(self._scene)
        self._check_some_nodes()
        self._show()
        self.search.focus()

    def update(self) -> None:
        if self._scene_check is not None:
            self._check_some_nodes()
            if self._scene_check is None:
                self._show()
        if self._project_check and (findings := self._project_check.poll()) is not None:
            self._project_check = None
            self._entries[:0] = [
                Entry(place(source, line), message, tag)
                for _, (source, line, message), tag in findings
            ]
            self._show()

    def sleep(self) -> None:
        if self._project_check is not None:
            self._project_check.cancel()
        self._project_check = self._scene_check = None
        self._entries = []  # Their paths would keep nodes alive.
        self._show()

    def _check_some_nodes(self) -> None:
        deadline = time.perf_counter() + _SECONDS_A_FRAME
        for entry in self._scene_check or ():
            if entry is not None:
                self._entries.append(entry)
            if time.perf_counter() > deadline:
                return
        self._scene_check = None

    def _lay_out(self) -> None:
        self.search.place(0, 0, self.width - 2 * (110 + GAP), CONTROL)
        self.unused.place(self.width - 220 - GAP, 0, 110, CONTROL)
        self.again.place(self.width - 110, 0, 110, CONTROL)
        top = self.height - 4 * ROW - GAP - CONTROL
        self.list.place(0, CONTROL + GAP, self.width, top - CONTROL - 2 * GAP)
        self.details.place(0, top, self.width, 4 * ROW)
        self.go.place(0, self.height - CONTROL, 150, CONTROL)

    def _show(self) -> None:
        text = self.search.text.casefold()
        self.list.show([e for e in self._entries if text in f"{e.where} {e.message}".casefold()])
        is_listed = any(entry is self._selected for entry in self.list.items)
        self._select(self._selected if is_listed else next(iter(self.list.items), None))

    def _look(self, entry: Entry) -> Look:
        return Look(
            entry.message, entry.where, WARNING if entry.node else TEXT, 0, entry is self._selected
        )

    def _select(self, entry: Entry | None) -> None:
        self._selected = entry
        self.list.show(self.list.items)
        self.go.set(
            "Go to the actor" if entry and entry.node else "Go to the tag",
            enabled=bool(entry and (entry.tag or entry.node)),
        )
        progress = [("Still checking...", DIM)] if self.is_checking else []
        if entry is not None:
            self.details.say(*progress, (entry.where, DIM), (entry.message, BAD))
        elif progress:
            self.details.say(*progress)
        elif self._entries:
            self.details.say((f"The filter hides all {len(self._entries)} problems.", DIM))
        else:
            self.details.say(
                (f"No problems in the {'project' if self._sources else 'scene'}.", GOOD)
            )

    def _move(self, step: int) -> None:
        if self._selected is not None:
            at = max(0, min(len(self.list.items) - 1, self.list.items.index(self._selected) + step))
            self.list.reveal(at)
            self._select(self.list.items[at])

    def _go(self) -> None:
        if self._selected is not None:
            self._follow(self._selected)

    def _toggle_unused(self) -> None:
        self._unused = not self._unused
        self.unused.set(on=self._unused)
        self.activate()
