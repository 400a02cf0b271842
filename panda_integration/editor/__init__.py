"""The tag manager and actor inspector, over the running game. Nothing is built until it opens."""

from __future__ import annotations

from typing import TYPE_CHECKING

from direct.showbase.DirectObject import DirectObject
from panda3d.core import CS_zup_right, get_default_coordinate_system

import gameplay_tags as gt
from panda_integration.editor.hit_log import HitLog
from panda_integration.plugin import current_plugin, sources_of

if TYPE_CHECKING:
    from panda_integration.editor.window import EditorWindow


class Editor:
    """Opens and closes the editor's window. While closed, it only listens for its key."""

    def __init__(self, key: str) -> None:
        if get_default_coordinate_system() != CS_zup_right:
            raise gt.GameplayTagError(
                "The in-game editor needs Panda3D's default coordinate system, which this game "
                '(or Ursina) has changed. Run "gameplay-tags edit" beside the game instead.'
            )
        self._plugin, self._key = current_plugin(), key
        self._window: EditorWindow | None = None
        self._hits = HitLog()
        self._events = DirectObject()
        self._events.accept(key, self.toggle)
        self._plugin.on_uninstall(self.destroy)

    @property
    def is_open(self) -> bool:
        """Whether it is on the screen."""
        return self._window is not None and self._window.is_open

    @property
    def covered(self) -> float:
        """The fraction of the window's width that the editor covers, from the left.

        A game can use it to move its own UI aside.
        """
        if self._window is None or not self.is_open:
            return 0.0
        return min(1.0, self._window.width / self._window.screen[0])

    def open(self) -> None:
        """Show it, building it the first time."""
        if self._window is None:
            from panda_integration.editor.window import EditorWindow

            self._window = EditorWindow(
                self._plugin.base, sources_of(self._plugin), self._key, self._hits
            )
        self._window.open()

    def close(self) -> None:
        """Hide it, and give the keys back to the game."""
        if self._window is not None:
            self._window.close()

    def toggle(self) -> None:
        """Open or close it, as its key does."""
        if self.is_open:
            self.close()
        else:
            self.open()

    def destroy(self) -> None:
        """Remove it, and stop listening for its key."""
        self._events.ignore_all()
        self._hits.close()
        if self._window is not None:
            self._window.destroy()
            self._window = None


def enable_editor(key: str = "f9", *, opened: bool = False) -> Editor:
    """Bind a key that opens and closes the editor. With baked tags, the editor is read-only.

    Args:
        key: The key's event.
        opened: Whether to open it now.

    Raises:
        GameplayTagError: The plugin is not installed, or the coordinate system is not Z-up.
    """
    editor = Editor(key)
    if opened:
        editor.open()
    return editor
