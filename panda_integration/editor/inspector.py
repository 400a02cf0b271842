"""The actor inspector, with its query bar."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from panda3d.core import NodePath, Point2

import gameplay_tags as gt
from gameplay_tags.adapter import Failures
from panda_integration.editor.history import History
from panda_integration.editor.hit_log import HitLog
from panda_integration.editor.labels import label_of, short_name
from panda_integration.editor.lettering import BAD, DIM, GOOD, TEXT, WARNING, Colour
from panda_integration.editor.picker import TagPicker
from panda_integration.editor.prompt import Prompt
from panda_integration.editor.report import Line, Timeline, describe
from panda_integration.editor.rows import Look, Message, RowList
from panda_integration.editor.tab import Tab
from panda_integration.editor.viewport import Viewport
from panda_integration.editor.widgets import (
    CONTROL,
    GAP,
    ROW,
    Button,
    Field,
    place_in_a_row,
    with_modifier,
)
from panda_integration.scene import (
    AnyPath,
    TaggedActor,
    actor_of,
    current_scene,
    find_actors,
    name_of,
)

if TYPE_CHECKING:
    from direct.showbase.ShowBase import ShowBase

_REFRESH_EVERY = 10
_MOST_FOLLOWED = 200


class Inspector(Tab):
    def __init__(
        self, parent: NodePath[Any], base: ShowBase, hits: HitLog, *, read_only: bool
    ) -> None:
        super().__init__(parent)
        self._read_only, self._hits = read_only, hits
        self._by_node = current_scene().actors
        self.selection: dict[TaggedActor, None] = {}
        self.history, self.viewport, self._timeline = History(), Viewport(base), Timeline()
        self._query: gt.TagQuery | None = None
        self._tag: gt.GameplayTag | None = None
        self._persistent = False
        self._notice: tuple[str, Colour] | None = None
        self._frames = 0
        self.query = Field(self.frame, "A query, such as Team.Enemy & !State.Dead", self._typed)
        self.status = Message(self.frame)
        self.actors = RowList(self.frame, self._actor_look, self.select)
        self.details = RowList[Line](self.frame, self._line_look, self._choose_tag)
        actions: dict[str, Callable[[], object]] = {
            "Select all": self._select_all,
            "Add tag": self._open_picker,
            "Remove tag": lambda: self._change(self._tag, adding=False) if self._tag else None,
            "Persistent": self._toggle_persistent,
            "Undo": lambda: self._attempt(self.history.undo),
            "Redo": lambda: self._attempt(self.history.redo),
            "Save": self._ask_to_save,
        }
        self.buttons = {name: Button(self.frame, name, action) for name, action in actions.items()}
        self.picker: TagPicker | None = None
        self.prompt = Prompt(self.frame, self.activate)
        self.bind_keys: Callable[[Field], object] = lambda field: None
        for key, step in (("arrow_up", -1), ("arrow_down", 1)):
            self.query.on_key(key, lambda event, step=step: self._move(step, event), repeats=True)  # type: ignore[misc]
        for key, name in (("z", "Undo"), ("y", "Redo"), ("s", "Save")):
            self.query.on_key(key, lambda event, name=name: self._shortcut(name, event))  # type: ignore[misc]
        self.query.on_key("insert", lambda _: self.buttons["Add tag"].press())
        self.query.on_enter(self._select_all)

    def fields(self) -> list[Field]:
        return [self.query, self.prompt.field, *([self.picker.search] if self.picker else [])]

    def activate(self) -> None:
        self.refresh()
        if self.prompt.is_open:
            self.prompt.field.focus()
        elif self.picker is not None:
            self.picker.search.focus()
        else:
            self.query.focus()

    def go_back(self) -> bool:
        was_open = self.prompt.is_open or self.picker is not None
        self._close_picker()
        self.prompt.close()
        return was_open

    def update(self) -> None:
        self._frames += 1
        if self._frames % _REFRESH_EVERY == 0:
            self.refresh()
        shown = not self.frame.is_hidden()
        matching = self.actors.items if shown and self._query else ()
        self.viewport.mark(
            matching, [NodePath.any_path(a.node) for a in self.selection if shown and a.is_alive]
        )

    def sleep(self) -> None:
        self._close_picker()
        self._timeline.follow(())
        self.actors.show(())  # Its paths would keep nodes alive.
        self.viewport.mark((), ())

    def _lay_out(self) -> None:
        width, buttons = self.width, list(self.buttons.values())
        bottom = self.height - 2 * (CONTROL + GAP)
        top, listed = CONTROL + 2 * GAP + 2 * ROW, ROW * max(2, int(self.height // 105))
        self.query.place(0, 0, width, CONTROL)
        self.status.place(0, CONTROL + GAP, width, 2 * ROW)
        self.actors.place(0, top, width, listed)
        top += listed + GAP
        self.details.place(0, top, width, bottom - top)
        place_in_a_row(buttons[:4], bottom + GAP, width)
        place_in_a_row(buttons[4:], bottom + CONTROL + 2 * GAP, width)
        self.prompt.place(0, self.height - 180, width, 180)
        if self.picker is not None:
            self.picker.place(0, top, width, bottom - top)

    def select(self, path: AnyPath | None, more: bool = False) -> None:
        """Select an actor, or with ``more``, put it into the selection or take it out."""
        actor = None if path is None else self._by_node.get(path.node())
        if not more:
            self.selection = {}
        if actor is not None and self.selection.pop(actor, True):
            self.selection[actor] = None
        self._notice = None
        self.refresh()

    def go_to(self, path: AnyPath) -> None:
        """Select a node, or say why it cannot be an actor."""
        self._attempt(lambda: self.select(NodePath.any_path(actor_of(path).node)))

    def click_scene(self, point: Point2, more: bool = False) -> None:
        self.select(self.viewport.pick(point, find_actors(gt.all_of())), more)
        if (
            self.selection
            and (path := NodePath.any_path([*self.selection][-1].node)) in self.actors.items
        ):
            self.actors.reveal(self.actors.items.index(path))

    def refresh(self) -> None:
        selection = [actor for actor in self.selection if actor.is_alive]
        self.selection = dict.fromkeys(selection)
        try:
            self._query = gt.TagQuery.parse(self.query.text) if self.query.text.strip() else None
            paths = find_actors(self._query or gt.all_of())
            status = [(f"{'Matching actors' if self._query else 'Actors'}: {len(paths):,}", DIM)]
            if self._query and selection:
                why = self._query.explain(selection[0].tags)
                status.append((f"{label_of(selection[0])}: {why}", GOOD if why else WARNING))
        except gt.GameplayTagError as error:
            self._query, paths = None, find_actors(gt.all_of())
            status = [(str(error).partition("\n")[0], BAD)]
        self.status.say(*[self._notice] if self._notice else status)
        self.actors.show(paths)
        listed = [self._by_node[path.node()] for path in paths[:_MOST_FOLLOWED]]
        self._timeline.follow({*listed, *selection[:_MOST_FOLLOWED]})
        self.details.show(describe(selection, self._timeline, self._hits))
        if all(line.tag is not self._tag for line in self.details.items):
            self._tag = None
        editable, unsaved, buttons = (
            not self._read_only,
            len(self.history.unsaved.actors()),
            self.buttons,
        )
        buttons["Add tag"].set(enabled=editable and bool(selection), on=self.picker is not None)
        buttons["Remove tag"].set(enabled=editable and self._tag is not None)
        buttons["Persistent"].set(enabled=editable, on=self._persistent)
        buttons["Undo"].set(enabled=bool(self.history.done))
        buttons["Redo"].set(enabled=bool(self.history.undone))
        label = "Save" if editable else "Baked: read-only"
        if unsaved:
            label = f"Save {unsaved} changed *"
        buttons["Save"].set(label, enabled=bool(unsaved))

    def _actor_look(self, path: AnyPath) -> Look:
        if (actor := self._by_node.get(path.node())) is None:
            return Look(name_of(path.node()), "removed", DIM)
        unsaved = actor in self.history.unsaved
        labels = ", ".join(map(short_name, actor.tags))
        return Look(
            f"{label_of(actor)} *" if unsaved else label_of(actor),
            labels,
            WARNING if unsaved else TEXT,
            0,
            actor in self.selection,
        )

    def _line_look(self, line: Line) -> Look:
        return line.look._replace(selected=line.tag is not None and line.tag is self._tag)

    def _typed(self) -> None:
        self._notice = None
        self.refresh()

    def _move(self, step: int, event: Any) -> None:
        if listed := [self._by_node.get(path.node()) for path in self.actors.items]:
            last = next(reversed(self.selection), None)
            at = max(0, min(len(listed) - 1, listed.index(last) + step if last in listed else 0))
            self.actors.reveal(at)
            self.select(self.actors.items[at], with_modifier(event))

    def _shortcut(self, name: str, event: Any) -> None:
        if with_modifier(event, shift=False):
            self.buttons[name].press()

    def _select_all(self) -> None:
        self.refresh()
        self.selection = {self._by_node[path.node()]: None for path in self.actors.items}
        self.refresh()

    def _choose_tag(self, line: Line, _: bool) -> None:
        self._tag = line.tag
        self.refresh()

    def _toggle_persistent(self) -> None:
        self._persistent = not self._persistent
        kind = "are stored on the nodes, and can be saved" if self._persistent else "are live only"
        self._notice = f"Edits {kind}.", DIM
        self.refresh()

    def _open_picker(self) -> None:
        if not self.go_back():
            self.picker = TagPicker(self.frame, lambda tag: self._change(tag, adding=True))
            self.bind_keys(self.picker.search)
            self._lay_out()
            self.activate()

    def _close_picker(self) -> None:
        if self.picker is not None:
            self.picker.destroy()
            self.picker = None
            self.activate()

    def _change(self, tag: gt.GameplayTag, *, adding: bool) -> None:
        def change() -> None:
            if not self.history.change(
                self.selection, tag, adding=adding, persistent=self._persistent
            ):
                kind = "persistent" if self._persistent else "plain"
                self._notice = f"No selected actor has a {kind} count of {tag} itself.", WARNING

        self._close_picker()
        self._tag = tag
        self._attempt(change)

    def _attempt(self, edit: Callable[[], object]) -> None:
        self._notice = None
        try:
            edit()
        except Exception as error:  # From the game's own listeners too, which must not end it.
            failures = Failures()
            failures.add(error)
            self._notice = "\n".join(str(one) or repr(one) for one in failures), BAD
        self.refresh()

    def _ask_to_save(self) -> None:
        unsaved, confirmed = self.history.unsaved, None
        file = unsaved.next_file()

        def save(name: str) -> None:
            nonlocal confirmed
            target = Path(name.strip()).absolute()
            if target not in (file, confirmed) and target.exists():
                confirmed = target
                raise gt.GameplayTagError(f"{target} exists. Save again to replace it.")
            if file is None:
                unsaved.export(unsaved.branch_to_export(), target)
            elif lacking := unsaved.save(file, target):
                names = ", ".join(name_of(actor.node) for actor in lacking if actor.is_alive)
                why = f"{file.name} has no such node, or not with those tags"
                self._notice = f"Not saved: {names or 'a removed actor'}. {why}.", WARNING
                return
            self._notice = f"Saved {target}.", GOOD

        self._close_picker()
        if file is None:
            branch = unsaved.branch_to_export()
            question = f"{branch} has no file. Save all of it, as it is now, to"
            self.prompt.ask(question, f"{name_of(branch.node())}.bam", "Save", save)
        else:
            self.prompt.ask("Save the edited tags, and nothing else, in", str(file), "Save", save)
