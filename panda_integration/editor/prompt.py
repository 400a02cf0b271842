"""A question with a line to type in, whose mistakes are shown in place."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from panda3d.core import NodePath

import gameplay_tags as gt
from panda_integration.editor.lettering import ACCENT, BAD, Label
from panda_integration.editor.rows import Message
from panda_integration.editor.widgets import CONTROL, GAP, ROW, Button, Field, Panel


class Prompt(Panel):
    """It stays open, with what was typed, until its action succeeds or it is cancelled."""

    def __init__(self, parent: NodePath[Any], on_close: Callable[[], object]) -> None:
        super().__init__(parent)
        self._on_close = on_close
        self._title, self._question = Label(self.frame), ""
        self._action: Callable[[str], object] | None = None
        self.field = Field(self.frame, "")
        self.ok = Button(self.frame, "OK", self._submit)
        self.cancel = Button(self.frame, "Cancel", self.close)
        self.message = Message(self.frame)
        self.field.on_enter(self._submit)
        self.set_visible(False)

    @property
    def is_open(self) -> bool:
        return self._action is not None

    def ask(self, question: str, text: str, button: str, action: Callable[[str], object]) -> None:
        self._question, self._action, self.field.text = question, action, text
        self.ok.set(button, on=True)
        self.message.say()
        self.set_visible(True)
        self._lay_out()
        self.field.focus()

    def close(self) -> None:
        if self.is_open:
            self._action = None
            self.field.focus(False)
            self.set_visible(False)
            self._on_close()

    def _lay_out(self) -> None:
        self._title.show(self._question, 0, 0, self.width, ACCENT)
        self.field.place(0, ROW + 2, self.width, CONTROL)
        top, bottom = ROW + 2 + CONTROL + GAP, self.height - CONTROL
        self.message.place(0, top, self.width, bottom - top - GAP)
        self.ok.place(0, bottom, 150, CONTROL)
        self.cancel.place(150 + GAP, bottom, 100, CONTROL)

    def _submit(self) -> None:
        if self._action is None:
            return
        try:
            self._action(self.field.text)
        except (gt.GameplayTagError, OSError, ValueError) as error:
            self.message.say((str(error), BAD))
        else:
            self.close()
