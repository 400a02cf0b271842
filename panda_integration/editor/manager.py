"""The tag manager tab. It edits through the same functions as the command line."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from panda3d.core import NodePath

import gameplay_tags as gt
from gameplay_tags import authoring
from gameplay_tags.adapter import place
from panda_integration.editor.lettering import ACCENT, BAD, DIM, GOOD, TEXT, WARNING, Colour
from panda_integration.editor.picker import TagPicker
from panda_integration.editor.prompt import Prompt
from panda_integration.editor.rows import Message
from panda_integration.editor.tab import Tab
from panda_integration.editor.widgets import CONTROL, GAP, ROW, Button, Field, place_in_a_row

if TYPE_CHECKING:
    from panda_integration.plugin import SourceWatcher


class TagManager(Tab):
    def __init__(self, parent: NodePath[Any], sources: SourceWatcher | None) -> None:
        super().__init__(parent)
        self._sources = sources
        self._running = gt.current_registry().snapshot
        self._has_edited = False
        self._outcome: list[tuple[str, Colour]] = []
        self.details = Message(self.frame)
        actions = {
            "Add": self._add,
            "Describe": self._describe,
            "Rename": self._rename,
            "Delete": self._delete,
        }
        self.buttons = {name: Button(self.frame, name, action) for name, action in actions.items()}
        self.picker = TagPicker(self.frame, lambda tag: None, on_highlight=self._show_details)
        self.picker.stop_following()
        self.prompt = Prompt(self.frame, self.activate)
        for key, name in (("insert", "Add"), ("f2", "Rename"), ("f3", "Describe")):
            self.picker.search.on_key(key, lambda _, name=name: self.buttons[name].press())  # type: ignore[misc]

    def fields(self) -> list[Field]:
        return [self.picker.search, self.prompt.field]

    def activate(self) -> None:
        self.update()
        (self.prompt.field if self.prompt.is_open else self.picker.search).focus()

    def go_back(self) -> bool:
        was_open = self.prompt.is_open
        self.prompt.close()
        return was_open

    def update(self) -> None:
        if (running := gt.current_registry().snapshot) is not self._running:
            self._running = running
            # A running game keeps deleted tags, so after an edit the files are what is shown.
            try:
                files = self._project.load().snapshot if self._has_edited else running
            except gt.GameplayTagError as error:
                self.details.say((str(error), BAD))
            else:
                self.picker.show_snapshot(files)

    def _lay_out(self) -> None:
        lower = min(6 * ROW + GAP + CONTROL + (ROW + 14), self.height // 2)
        top = self.height - lower
        self.picker.place(0, 0, self.width, top - GAP)
        self.details.place(0, top, self.width, lower - CONTROL - GAP)
        place_in_a_row(list(self.buttons.values()), self.height - CONTROL, self.width)
        self.prompt.place(0, top, self.width, lower)

    @property
    def _project(self) -> authoring.Project:
        if self._sources is None:
            raise gt.GameplayTagError("The game runs from baked tags, which are read-only.")
        return self._sources.project

    def _show_details(self, tag: gt.GameplayTag | None) -> None:
        parts, self._outcome = self._outcome, []
        locked = self._sources is None
        if tag is None:
            parts.append(("Choose a tag to see its description and where it is defined.", DIM))
        else:
            snapshot = self.picker.snapshot
            definitions = snapshot.definitions(tag)
            where = ", ".join(dict.fromkeys(place(one.source, one.line) for one in definitions))
            if self._sources is not None:
                locked = not all(self._project.is_editable(one.source) for one in definitions)
            parts += [
                (f"{tag} (hidden)" if snapshot.flags(tag) else tag.name, ACCENT),
                (snapshot.description(tag), TEXT),
                (f"Defined at {where}" if where else "Implied by the tags below it", DIM),
            ]
        if locked:
            why = "it is defined in code or a table" if self._sources else "the tags are baked"
            parts.append((f"Read-only: {why}.", WARNING))
        self.details.say(*parts)
        for name, button in self.buttons.items():
            button.set(
                enabled=self._sources is not None if name == "Add" else bool(tag) and not locked
            )

    def _add(self) -> None:
        def add(name: str) -> None:
            self._finish(authoring.add_tag(self._project, name.strip()), name.strip())

        start = f"{self.picker.selected}." if self.picker.selected else self.picker.search.text
        self.prompt.ask("The new tag's full name", start, "Add", add)

    def _describe(self) -> None:
        name = str(self.picker.selected)
        shown: str | None = self.picker.snapshot.description(name)

        def describe(text: str) -> None:
            nonlocal shown
            try:
                workspace = authoring.describe_tag(self._project, name, text, expected=shown)
            except authoring.StaleEditError:
                shown = None  # The user has now seen the other description, and may insist.
                self.prompt.ok.set("Replace it", on=True)
                raise
            self._finish(workspace, name)

        self.prompt.ask(f"What {name} means", shown or "", "Save", describe)

    def _rename(self) -> None:
        old = str(self.picker.selected)

        def rename(new: str) -> None:
            self._finish(authoring.rename_tag(self._project, old, new.strip()), new.strip())

        self.prompt.ask(f"Rename {old}, its subtree and its uses to", old, "Rename", rename)

    def _delete(self) -> None:
        warned_about = None

        def delete(name: str) -> None:
            nonlocal warned_about
            try:
                workspace = authoring.remove_tag(self._project, name, force=name == warned_about)
            except authoring.TagInUseError:
                warned_about = name
                self.prompt.ok.set("Delete anyway", on=True)
                raise
            self._finish(workspace, name.rpartition(".")[0])

        self.prompt.ask("Delete this tag?", str(self.picker.selected), "Delete", delete)

    def _finish(self, workspace: authoring.Workspace, then_select: str) -> None:
        registry, snapshot = gt.current_registry(), workspace.snapshot()
        written = ", ".join(map(self._project.label, workspace.changed)) or "nothing"
        outcome = [(f"Wrote {written}.", GOOD), *((str(note), WARNING) for note in workspace.notes)]
        try:
            registry.reload()
        except gt.GameplayTagError as error:
            outcome.append((str(error), WARNING))
        self._has_edited, self._running = True, registry.snapshot
        self.picker.show_snapshot(snapshot)
        if tag := snapshot.find(then_select):
            self.picker.select(tag)
        self._outcome = outcome
        self._show_details(self.picker.selected)
