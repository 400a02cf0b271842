"""What the editor's window asks of each of its tabs."""

from __future__ import annotations

from panda_integration.editor.widgets import Field, Panel


class Tab(Panel):
    def fields(self) -> list[Field]:
        """Its text fields, so that the window's keys work in them too."""
        raise NotImplementedError

    def activate(self) -> None:
        """It has come into view: refresh, and take the keyboard."""
        raise NotImplementedError

    def go_back(self) -> bool:
        """Escape was pressed. Returns whether there was a step to back out of."""
        return False

    def update(self) -> None:
        """Called each frame while the window is open, whichever tab is in view."""

    def sleep(self) -> None:
        """The window has closed: stop listening to the game."""
