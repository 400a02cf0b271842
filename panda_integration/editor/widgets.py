"""Buttons, text fields and panels, placed in pixels from the top left corner of their parent."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Final

from direct.gui import DirectGuiGlobals as DGG
from direct.gui.DirectButton import DirectButton
from direct.gui.DirectEntry import DirectEntry
from direct.gui.DirectFrame import DirectFrame
from panda3d.core import KeyboardButton, NodePath

from panda_integration.editor.lettering import (
    DIM,
    SIZE,
    TEXT,
    Colour,
    Label,
    escape,
    font,
    unescape,
    width_of,
)

ROW: Final = 22
CONTROL: Final = 28
GAP: Final = 6

BACKGROUND: Colour = (0.11, 0.12, 0.15, 1)
WELL: Colour = (0.065, 0.07, 0.09, 1)
RAISED: Colour = (0.21, 0.23, 0.29, 1)
CHOSEN: Colour = (0.16, 0.33, 0.58, 1)
_DISABLED: Colour = (0.4, 0.42, 0.48, 1)


def with_modifier(event: Any, *, shift: bool = True) -> bool:
    """Whether Control or Command, or Shift if it counts, was held for a GUI event."""
    keys = [KeyboardButton.control(), KeyboardButton.meta()]
    if shift:
        keys.append(KeyboardButton.shift())
    return event is not None and any(map(event.get_modifier_buttons().is_down, keys))


class Panel:
    """A rectangle that takes the mouse, so that clicks on it do not reach the game."""

    def __init__(self, parent: NodePath[Any], colour: Colour = BACKGROUND) -> None:
        self.frame: Any = self._make_frame(parent)
        """The DirectGUI widget that holds its contents."""
        self.frame["frameColor"] = colour
        self.width = self.height = 0.0
        """Its size in pixels. ``place`` changes it."""

    def _make_frame(self, parent: NodePath[Any]) -> Any:
        return DirectFrame(parent, relief=DGG.FLAT, state=DGG.NORMAL)

    def place(self, x: float, y: float, width: float, height: float) -> None:
        """Set its ``x`` and ``y`` from the parent's top left, its width and height, in pixels."""
        self.frame.set_pos(x, 0, -y)
        if (width, height) != (self.width, self.height):
            self.width, self.height = width, height
            self.frame["frameSize"] = 0, width, -height, 0
            self._lay_out()

    def _lay_out(self) -> None:
        """Place the contents, after the size has changed."""

    def set_visible(self, visible: bool) -> None:
        """Show it if ``visible`` is true, and otherwise hide it."""
        if visible:
            self.frame.show()
        else:
            self.frame.hide()

    def destroy(self) -> None:
        """Destroy the panel and its widgets."""
        self.frame.destroy()


class Button(Panel):
    def __init__(self, parent: NodePath[Any], text: str, action: Callable[[], object]) -> None:
        super().__init__(parent, RAISED)
        self._action, self._label = action, Label(self.frame)
        self._look: tuple[str, bool, bool] | None = None
        self.frame.bind(DGG.B1CLICK, self.press)
        self.set(text)

    def _make_frame(self, parent: NodePath[Any]) -> Any:
        quiet: dict[str, Any] = {"rolloverSound": None, "clickSound": None, "pressEffect": 0}
        return DirectButton(parent, relief=DGG.FLAT, frameSize=(0, 1, -1, 0), **quiet)

    def set(self, text: str | None = None, *, enabled: bool = True, on: bool = False) -> None:
        self.text: str = self.text if text is None else text
        self.enabled = enabled
        if self._look != (self.text, enabled, on):
            self._look = self.text, enabled, on
            self.frame["frameColor"] = button_colours(CHOSEN if on else RAISED, enabled)
            self._lay_out()

    def _lay_out(self) -> None:
        x = max(2, (self.width - width_of(self.text)) / 2)
        colour = TEXT if self.enabled else _DISABLED
        self._label.show(self.text, x, (self.height - ROW) // 2, max(SIZE, self.width - 2), colour)

    def press(self, event: Any = None) -> None:
        self.last_event = event
        if self.enabled:
            self._action()


def button_colours(colour: Colour, lively: bool = True) -> tuple[Colour, ...]:
    """For the four states: ready, pressed, under the mouse, and inactive."""
    lit = (colour[0] + 0.06, colour[1] + 0.06, colour[2] + 0.07, 1) if lively else colour
    return colour, lit, lit, colour


def place_in_a_row(buttons: Sequence[Button], y: float, width: float, x: float = 0) -> None:
    each = (width + GAP) // len(buttons)
    for n, button in enumerate(buttons):
        button.place(x + n * each, y, each - GAP, CONTROL)


class Field(Panel):
    """A line of text to type in. While it has the focus, keys do not reach the game."""

    def __init__(
        self, parent: NodePath[Any], hint: str, on_change: Callable[[], object] = tuple
    ) -> None:
        super().__init__(parent, WELL)
        self._hint, self._hint_label, self._on_change = hint, Label(self.frame), on_change
        options: dict[str, Any] = {
            "overflow": 1,
            "suppressKeys": 1,
            "text_fg": TEXT,
            "relief": None,
        }
        entry: Any = DirectEntry(
            self.frame, scale=SIZE, entryFont=font(), rolloverSound=None, clickSound=None, **options
        )
        self.entry = entry
        self.entry.set_pos(GAP, 0, -SIZE - 3)
        self.entry.guiItem.get_cursor_def().set_color(TEXT, 1)
        for event in (DGG.TYPE, DGG.ERASE):
            self.entry.bind(event, self._typed)
        self.frame.bind(DGG.B1PRESS, lambda _: self.focus())

    @property
    def text(self) -> str:
        return unescape(self.entry.get())

    @text.setter
    def text(self, text: str) -> None:
        self.entry.set(shown := escape(text))
        self.entry.setCursorPosition(len(shown))
        self._show_hint()

    def focus(self, wanted: bool = True) -> None:
        self.entry.guiItem.set_focus(wanted)

    def on_key(self, key: str, action: Callable[[Any], object], *, repeats: bool = False) -> None:
        """Hear a key while the field has the focus. The action gets the GUI event."""
        for kind in ("press", "repeat") if repeats else ("press",):
            self.entry.bind(f"{kind}-{key}-", action)

    def on_enter(self, action: Callable[[], object]) -> None:
        def accept(_: object) -> None:
            self.focus()  # Panda3D has just dropped it.
            action()

        self.entry.bind(DGG.ACCEPT, accept)

    def _lay_out(self) -> None:
        self.entry["width"] = (self.width - 2 * GAP) / SIZE
        self._show_hint()

    def _typed(self, _: object) -> None:
        if escape(self.text) != self.entry.get():
            self.text = self.text  # A character that the font lacks becomes its escape.
        self._show_hint()
        self._on_change()

    def _show_hint(self) -> None:
        self._hint_label.show("" if self.entry.get() else self._hint, GAP + 3, 3, self.width, DIM)
