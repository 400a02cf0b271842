"""The editor's window: its tabs, its keys, and its size."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from direct.showbase.DirectObject import DirectObject

import gameplay_tags as gt
from panda_integration.editor.hit_log import HitLog
from panda_integration.editor.inspector import Inspector
from panda_integration.editor.manager import TagManager
from panda_integration.editor.problems import Entry, Problems
from panda_integration.editor.tab import Tab
from panda_integration.editor.widgets import CONTROL, GAP, Button, Field, Panel, place_in_a_row

if TYPE_CHECKING:
    from direct.showbase.ShowBase import ShowBase

    from panda_integration.plugin import SourceWatcher

_MARGIN = 10


class EditorWindow(Panel):
    """Over a game, it docks at the left and ``key`` closes it. With no key, it stands alone."""

    def __init__(
        self,
        base: ShowBase,
        sources: SourceWatcher | None,
        key: str | None,
        hits: HitLog | None = None,
    ) -> None:
        super().__init__(base.pixel2d)
        self._base, self._key = base, key
        self._events = DirectObject()
        self._task: Any = None
        self.frame.set_bin("gui-popup", 0)
        self.manager = TagManager(self.frame, sources)
        self.inspector = (
            Inspector(self.frame, base, hits, read_only=sources is None) if hits else None
        )
        self.problems = Problems(self.frame, sources, base.render, self._follow)
        tabs = {"Tags": self.manager, "Actors": self.inspector, "Problems": self.problems}
        self.tabs: dict[str, Tab] = {name: tab for name, tab in tabs.items() if tab}
        self.buttons = {
            name: Button(self.frame, name, partial(self.show, name)) for name in self.tabs
        }
        if key and self.inspector:
            self.buttons["Close"] = Button(self.frame, f"Close ({key.title()})", self.close)
            self.inspector.bind_keys = self._bind_keys
        for tab in self.tabs.values():
            for field in tab.fields():
                self._bind_keys(field)
        self.current = "Tags"
        self.frame.stash()

    @property
    def is_open(self) -> bool:
        return self._task is not None

    def open(self) -> None:
        if not self.is_open:
            self.frame.unstash()
            self._task = self._base.task_mgr.add(
                self._update, "gameplay-tags-editor", sort=49, priority=-1
            )
            for event in ("mouse1", "control-mouse1", "shift-mouse1"):
                self._events.accept(event, self._click_scene, [event != "mouse1"])
            self._fit()
            self.show(self.current)

    def close(self) -> None:
        if self.is_open:
            self._task.remove()
            self._task = None
            self._events.ignore_all()
            for tab in self.tabs.values():
                tab.sleep()
            self._give_keys_to_the_game()
            self.frame.stash()

    def destroy(self) -> None:
        self.close()
        self.frame.unstash()
        super().destroy()

    def show(self, name: str) -> None:
        self.current = name
        for other, tab in self.tabs.items():
            tab.set_visible(other == name)
            self.buttons[other].set(on=other == name)
        self.tabs[name].activate()

    def _lay_out(self) -> None:
        inner, top = self.width - 2 * _MARGIN, _MARGIN + CONTROL + 2 * GAP
        place_in_a_row(list(self.buttons.values()), _MARGIN, inner, _MARGIN)
        for tab in self.tabs.values():
            tab.place(_MARGIN, top, inner, self.height - top - _MARGIN)

    @property
    def screen(self) -> tuple[int, int]:
        width, height = self._base.get_size() if self._base.win else (1280, 720)
        return max(1, int(width)), int(height)

    def _fit(self) -> None:
        width, height = self.screen
        docked = min(width, max(440, min(640, width * 3 // 8)))
        self.place(0, 0, max(360, docked if self._key else width), max(380, height))

    def _update(self, task: Any) -> Any:
        self._fit()
        for tab in self.tabs.values():
            tab.update()
        return task.cont

    def _bind_keys(self, field: Field) -> None:
        field.on_key("tab", lambda _: self._next_tab())
        field.on_key("escape", lambda _: self._escape())
        if self._key and len(self._key) > 1:  # A letter must stay free for typing.
            field.on_key(self._key, lambda _: self.close())

    def _escape(self) -> None:
        if not self.tabs[self.current].go_back() and self._key:
            self.close()

    def _next_tab(self) -> None:
        names = list(self.tabs)
        self.show(names[(names.index(self.current) + 1) % len(names)])

    def _give_keys_to_the_game(self) -> None:
        for tab in self.tabs.values():
            for field in tab.fields():
                field.focus(False)

    def _click_scene(self, more: bool) -> None:
        mouse = self._base.mouseWatcherNode
        if self.inspector is not None and mouse is not None and mouse.has_mouse():
            before = dict(self.inspector.selection)
            self.inspector.click_scene(mouse.get_mouse(), more)
            if self.inspector.selection and self.inspector.selection != before:
                self.show("Actors")
            self._give_keys_to_the_game()

    def _follow(self, entry: Entry) -> None:
        if entry.node is not None and self.inspector is not None:
            self.show("Actors")
            self.inspector.go_to(entry.node)
        elif tag := self.manager.picker.snapshot.find(entry.tag) or gt.try_request(entry.tag):
            self.show("Tags")
            self.manager.picker.select(tag)
