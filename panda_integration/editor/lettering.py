"""The editor's font, and labels that escape control codes and missing glyphs."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from typing import Any, Final

from panda3d.core import DynamicTextFont, FontPool, NodePath, SamplerState, TextFont, TextNode

import gameplay_tags as gt
from panda_integration import config

SIZE: Final = 16
Colour = tuple[float, float, float, float]

TEXT: Colour = (0.92, 0.93, 0.96, 1)
DIM: Colour = (0.64, 0.67, 0.74, 1)
ACCENT: Colour = (0.5, 0.76, 1, 1)
GOOD: Colour = (0.5, 0.9, 0.58, 1)
WARNING: Colour = (1, 0.8, 0.38, 1)
BAD: Colour = (1, 0.55, 0.5, 1)

_ESCAPE = re.compile(r"\\u\{([0-9A-F]{1,5}|10[0-9A-F]{4})\}")


def font() -> TextFont:
    return _load_font(str(config.editor_font.value))


@cache
def _load_font(name: str) -> TextFont:
    loaded = FontPool.load_font(name) if name else TextNode.get_default_font()
    if loaded is None:
        raise gt.GameplayTagError(
            f'Cannot load the font "{name}", set as gameplay-tags-editor-font.'
        )
    own = loaded.make_copy()
    if isinstance(own, DynamicTextFont):  # One texel for each pixel keeps small text sharp.
        own.clear()
        own.set_pixels_per_unit(SIZE)
        own.set_scale_factor(1)
        own.set_native_antialias(True)
        own.set_minfilter(SamplerState.FT_linear)
    return own


@lru_cache(maxsize=8192)
def _advance(char: str, face: TextFont) -> float | None:
    """The character's width in pixels, or None if it must be escaped."""
    probe: Any = TextNode("probe")
    probe.set_font(face)
    if (
        not char.isprintable()
        or char > "\uffff"
        or not (char == " " or probe.has_exact_character(char))
    ):
        return None
    return float(probe.calc_width(char)) * SIZE


def escape(text: str) -> str:
    r"""Write as ``\u{72B6}`` what the font lacks, and what Panda3D would obey as a control code."""
    face = font()
    text = text.replace("\\u{", "\\u{5C}u{")
    return "".join(c if _advance(c, face) is not None else f"\\u{{{ord(c):X}}}" for c in text)


def unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)


def width_of(shown: str) -> float:
    face = font()
    return sum(_advance(char, face) or 0 for char in shown)


def fit(text: str, width: float) -> str:
    """The text, escaped, and cut short if it is wider than this many pixels."""
    shown, face, used = escape(text[:400]), font(), 0.0
    if width_of(shown) <= width:
        return shown
    for count, char in enumerate(shown):
        used += _advance(char, face) or 0
        if used > width - SIZE:
            return shown[:count] + "..."
    return shown


def wrap(text: str, width: float) -> list[str]:
    """The text as lines that ``fit`` leaves whole."""
    lines = []
    for paragraph in text.split("\n"):
        line, used = "", 0.0
        for char in paragraph:
            step = width_of(escape(char))
            if used + step > width and line:
                head, space, tail = line.rpartition(" ")
                lines.append(head if space else line)
                line = tail if space else ""
                used = width_of(escape(line))
            line, used = line + char, used + step
        lines.append(line)
    return lines


class Label:
    """One line of text, placed in pixels from the top left corner of its parent."""

    def __init__(self, parent: NodePath[Any], *, right: bool = False) -> None:
        self._node = TextNode("label")
        self._node.set_font(font())
        self._right = right
        self._shown: tuple[str, float] = "", 0
        self.path = parent.attach_new_node(self._node, 1)
        self.path.set_scale(SIZE)
        self.width = 0.0

    @property
    def text(self) -> str:
        return self._node.get_wtext()

    def show(self, text: str, x: float, y: float, room: float, colour: Colour = TEXT) -> None:
        if (text, room) != self._shown:
            self._shown = text, room
            self._node.set_wtext(fit(text, room))
            self.width = width_of(self.text)
        self.path.set_pos(round(x - self.width if self._right else x), 0, -y - SIZE)
        self.path.set_color_scale(colour)
