"""A scrolling list that builds only the rows in view."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

from direct.gui import DirectGuiGlobals as DGG
from direct.gui.DirectScrollBar import DirectScrollBar
from panda3d.core import NodePath

from panda_integration.editor.lettering import DIM, TEXT, Colour, Label, wrap
from panda_integration.editor.widgets import (
    CHOSEN,
    GAP,
    RAISED,
    ROW,
    WELL,
    Button,
    Panel,
    button_colours,
    with_modifier,
)

Item = TypeVar("Item")
_BAR = 12
_INDENT = 16
_LEAST_DETAIL = 70


class Look(NamedTuple):
    """How one item is drawn."""

    text: str
    detail: str = ""
    colour: Colour = TEXT
    depth: int = 0
    selected: bool = False
    fold: str | None = None
    """The text of its fold button. With "" it leaves room for one, and with None it does not."""


class Row:
    def __init__(
        self, parent: NodePath[Any], click: Callable[[], object], fold: Callable[[], object]
    ) -> None:
        self.button = Button(parent, "", click)
        self.fold = Button(self.button.frame, "", fold)
        self.label, self.detail = Label(self.button.frame), Label(self.button.frame, right=True)
        self._drawn: object = None

    def draw(self, look: Look, y: float, width: float) -> None:
        if self._drawn == (look, width):
            return
        self._drawn = look, width
        self.button.place(0, y, width, ROW)
        self.button.frame["frameColor"] = button_colours(CHOSEN if look.selected else WELL)
        x = GAP + min(look.depth * _INDENT, width / 2)
        self.fold.set_visible(bool(look.fold))
        if look.fold is not None:
            self.fold.place(x, 3, _INDENT, _INDENT)
            self.fold.set(look.fold)
            x += _INDENT + GAP
        for_detail = _LEAST_DETAIL if look.detail else 0
        self.label.show(look.text, x, 0, width - x - GAP - for_detail, look.colour)
        room = width - x - self.label.width - 4 * GAP
        self.detail.show(look.detail, width - GAP, 0, room, TEXT if look.selected else DIM)


class RowList(Panel, Generic[Item]):
    """``on_click(item, with_modifier)`` hears clicks, and ``on_fold(item)`` the fold buttons."""

    def __init__(
        self,
        parent: NodePath[Any],
        look: Callable[[Item], Look],
        on_click: Callable[[Item, bool], object] = lambda item, more: None,
        on_fold: Callable[[Item], object] = lambda item: None,
    ) -> None:
        super().__init__(parent, WELL)
        self._look, self._on_click, self._on_fold = look, on_click, on_fold
        self.items: Sequence[Item] = ()
        self.rows: list[Row] = []
        self.top = 0
        flat: dict[str, Any] = {"relief": DGG.FLAT, "thumb_relief": DGG.FLAT, "frameColor": WELL}
        flat |= {"thumb_frameColor": button_colours(RAISED), "thumb_pressEffect": 0}
        flat |= {
            f"{part}_{sound}": None
            for part in ("thumb", "incButton", "decButton")
            for sound in ("rolloverSound", "clickSound")
        }
        bar: Any = DirectScrollBar(self.frame, orientation=DGG.VERTICAL, **flat)
        self.bar = bar
        self.bar.guiItem.clear_left_button()
        self.bar.guiItem.clear_right_button()
        self.bar.incButton.hide()
        self.bar.decButton.hide()
        self.bar["command"] = lambda: self.scroll_to(round(self.bar.getValue() * self._last_top))
        self._hear_wheel(self.frame)

    @property
    def page(self) -> int:
        return max(1, int(self.height // ROW))

    @property
    def _last_top(self) -> int:
        return max(0, len(self.items) - self.page)

    def show(self, items: Sequence[Item]) -> None:
        self.items = items
        self.scroll_to(self.top)

    def reveal(self, position: int) -> None:
        self.scroll_to(max(min(self.top, position), position - self.page + 1))

    def scroll_to(self, top: int) -> None:
        self.top = max(0, min(top, self._last_top))
        shown = self.items[self.top : self.top + self.page]
        while len(self.rows) < len(shown):
            n = len(self.rows)
            self.rows.append(
                row := Row(self.frame, partial(self._click, n), partial(self._fold, n))
            )
            self._hear_wheel(row.button.frame, row.fold.frame)
        for n, row in enumerate(self.rows):
            row.button.set_visible(n < len(shown))
            if n < len(shown):
                row.draw(self._look(shown[n]), n * ROW, self.width - _BAR)
        if not self._last_top:
            self.bar.hide()
        else:
            self.bar.show()
            self.bar.guiItem.set_page_size(max(0.06, self.page / len(self.items)))
            if round(self.bar.getValue() * self._last_top) != self.top:
                self.bar.setValue(self.top / self._last_top)

    def _lay_out(self) -> None:
        self.bar["frameSize"] = 0, _BAR, -self.height, 0
        self.bar.set_x(self.width - _BAR)
        self.bar.guiItem.remanage()
        self.scroll_to(self.top)

    def _hear_wheel(self, *frames: Any) -> None:
        for frame in frames:
            for way, rows in (("up", -3), ("down", 3)):
                frame.bind(
                    f"press-wheel_{way}-", lambda _, rows=rows: self.scroll_to(self.top + rows)
                )

    def _click(self, n: int) -> None:
        if self.top + n < len(self.items):
            self._on_click(self.items[self.top + n], with_modifier(self.rows[n].button.last_event))

    def _fold(self, n: int) -> None:
        if self.top + n < len(self.items):
            self._on_fold(self.items[self.top + n])


class Message(RowList[Look]):
    """Wrapped text that scrolls if it is long."""

    def __init__(self, parent: NodePath[Any]) -> None:
        super().__init__(parent, lambda look: look)
        self._parts: tuple[tuple[str, Colour], ...] = ()

    @property
    def text(self) -> str:
        return "\n".join(text for text, _ in self._parts)

    def say(self, *parts: tuple[str, Colour]) -> None:
        if parts != self._parts:
            self._parts, self.top = parts, 0
            self._wrap()

    def _lay_out(self) -> None:
        super()._lay_out()
        self._wrap()

    def _wrap(self) -> None:
        room = max(100, self.width - _BAR - 3 * GAP)
        self.show(
            [
                Look(line, colour=colour)
                for text, colour in self._parts
                if text
                for line in wrap(text[:20_000], room)
            ]
        )
