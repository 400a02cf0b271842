"""The validation panel: the findings of ``check``, and those of the open scene."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from panda3d.core import NodePath

import gameplay_tags as gt
from gameplay_tags import authoring
from gameplay_tags.adapter import KEY, MAX_PROBLEMS, place, quote, split_names

from ..scene import AnyPath, tagged_paths
from .lettering import BAD, DIM, GOOD, TEXT, WARNING
from .rows import Look, Message, RowList
from .tab import Tab
from .widgets import CONTROL, GAP, ROW, Button, Field

if TYPE_CHECKING:
    from ..plugin import SourceWatcher


class Entry(NamedTuple):
    where: str
    message: str
    tag: str = ""
    node: AnyPath | None = None


def check_scene(root: AnyPath) -> Iterator[Entry]:
    snapshot, suggestions = gt.current_registry().snapshot, 0
    for path in tagged_paths(root):
        for name in split_names(path.get_tag(KEY)):
            if (tag := snapshot.find(name)) is None:
                suggestions += 1
                message = snapshot.why_unknown(name, suggest=suggestions < MAX_PROBLEMS)
                yield Entry(str(path), message, node=path)
            elif tag.name != name:
                yield Entry(
                    str(path), f"{quote(name)} was renamed to {quote(tag.name)}.", node=path
                )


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

    def activate(self) -> None:
        self._entries = []
        if self._sources is not None:
            try:
                findings = authoring.check_project(self._sources.project, unused=self._unused)
            except (gt.GameplayTagError, OSError) as error:
                self._entries.append(Entry("project", str(error)))
            else:
                self._entries += [
                    Entry(place(*f.problem[:2]), f.problem.message, f.tag) for f in findings
                ]
        self._entries += check_scene(self._scene)
        self._show()
        self.search.focus()

    def sleep(self) -> None:
        self._entries = []  # Their paths would keep nodes alive.
        self._show()

    def lay_out(self) -> None:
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
        self._select(self.list.items[0] if self.list.items else None)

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
        if entry is not None:
            self.details.say((entry.where, DIM), (entry.message, BAD))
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
