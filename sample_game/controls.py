"""The keys."""

from __future__ import annotations

from direct.showbase.DirectObject import DirectObject

from .simulation.arena import Arena

ABILITY_KEYS = {
    "sword": ("space",),
    "fireball": ("1", "j"),
    "frost": ("2", "k"),
    "splash": ("3", "u"),
    "lightning": ("4", "i"),
    "bash": ("5", "l"),
    "finisher": ("6", "o"),
    "cleanse": ("7", "e"),
}
_MOVE_KEYS = {
    1j: ("w", "arrow_up"),
    -1j: ("s", "arrow_down"),
    -1 + 0j: ("a", "arrow_left"),
    1 + 0j: ("d", "arrow_right"),
}


class Controls(DirectObject):
    """Follows key events, not the keyboard's state, so that it works with no window too."""

    def __init__(self) -> None:
        super().__init__()
        self._held: set[str] = set()
        self._tapped: set[str] = set()
        for keys in (*ABILITY_KEYS.values(), *_MOVE_KEYS.values()):
            for key in keys:
                self.accept(key, self._press, [key])
                self.accept(f"{key}-up", self._held.discard, [key])

    def drive(self, arena: Arena) -> None:
        """Steer the player. A held key uses its ability whenever that is allowed."""
        down, self._tapped = self._held | self._tapped, set()
        arena.player.head(sum((way for way, keys in _MOVE_KEYS.items() if down & {*keys}), 0j))
        for name, keys in ABILITY_KEYS.items():
            if down.intersection(keys):
                arena.press(name)

    def _press(self, key: str) -> None:
        self._held.add(key)
        self._tapped.add(key)
