"""The ability bar, the player's health and mana, and the banner."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gameplay_tags.abilities import Ability, Reason, Refusal

from ..controls import ABILITY_KEYS
from ..simulation.arena import Arena
from ..simulation.brains import player_target
from ..simulation.fighter import MAX_MANA
from .shapes import GOLD, GREEN, RED, WHITE, Colour, card, label

if TYPE_CHECKING:
    from direct.showbase.ShowBase import ShowBase
    from panda3d.core import NodePath, TextNode

_SLOT = 0.39
_GREY: Colour = (0.62, 0.62, 0.68, 1)
_HINTS = {
    "sword": "ignores silence",
    "fireball": "sets on fire",
    "frost": "3 chills freeze",
    "splash": "soaks everyone",
    "lightning": "chains if wet",
    "bash": "stuns all near",
    "finisher": "hits the stunned",
    "cleanse": "breaks control",
}
_TIPS = [
    "Abilities aim themselves. Imps set you on fire; water puts it out.",
    "Leave a brute's red circle, or stun it. Then use the finisher.",
    "Hexers silence your spells. The sword still works, and so does cleanse.",
    "Fire does nothing to a water shield.",
    "Splash a pack, then let lightning leap through it.",
]


def short_reason(refusal: Refusal) -> str:
    """A refusal in the few words that fit a slot."""
    if refusal.reason is Reason.COST:
        return "No mana"
    if not refusal.tags:
        return "No foe in range"
    name = refusal.tags[0].label
    if refusal.reason is Reason.MISSING:
        return f"Foe not {name.lower()}" if refusal.subject == "target" else f"Needs {name}"
    return name


def _write(path: NodePath[TextNode], text: str, colour: Colour = WHITE) -> None:
    if path.node().text != text:  # Setting it builds the text's geometry again.
        path.node().set_text(text)
    path.set_color_scale(colour)


class Slot:
    def __init__(self, bar: NodePath[Any], ability: Ability, x: float) -> None:
        self.ability = ability
        width, middle = _SLOT - 0.02, x + _SLOT / 2 - 0.01
        self._back = card(bar, WHITE, x, 0.03, width, 0.2)
        self._sweep = card(bar, (0.3, 0.4, 0.7, 0.5), x, 0.03, width, 0.2)
        label(bar, " / ".join(ABILITY_KEYS[ability.name]).title(), middle, 0.18, 0.042, GOLD)
        self._name = label(bar, "", middle, 0.117, 0.06)
        self.note = label(bar, "", middle, 0.056, 0.044)

    def show(self, arena: Arena) -> None:
        player, ability = arena.player, self.ability
        target = player_target(player, ability)
        status = player.abilities.status(ability, target.abilities if target else None)
        refusal, left = status.refusal, status.time_left
        self._sweep.set_sx(max(0.001, left / status.duration if left else 0))
        self._back.set_color((0.16, 0.3, 0.55, 0.95) if refusal is None else (0.1, 0.1, 0.13, 0.95))
        _write(self._name, ability.name.title(), WHITE if refusal is None else _GREY)
        if refusal is None:
            _write(self.note, _HINTS[ability.name], (0.8, 0.9, 1, 1))
        elif refusal.reason is Reason.COOLDOWN:
            _write(self.note, f"{left:.1f} s")
        else:
            _write(
                self.note, short_reason(refusal), RED if refusal.reason is Reason.BLOCKED else _GREY
            )


class Hud:
    def __init__(self, base: ShowBase, arena: Arena) -> None:
        self._base = base
        self._bar = base.a2dBottomCenter.attach_new_node("ability bar")
        self._top = base.a2dTopCenter.attach_new_node("headline")
        left = -_SLOT * len(ABILITY_KEYS) / 2 + 0.01
        self.slots = {
            name: Slot(self._bar, arena.rules.abilities[name], left + n * _SLOT)
            for n, name in enumerate(ABILITY_KEYS)
        }
        self._meters = []
        for x, colour in ((-0.78, (0.2, 0.65, 0.3, 1)), (0.02, (0.2, 0.4, 0.9, 1))):
            card(self._bar, (0, 0, 0, 0.8), x, 0.25, 0.76, 0.055)
            fill = card(self._bar, colour, x, 0.25, 0.76, 0.055)
            self._meters.append((fill, label(self._bar, "", x + 0.38, 0.264, 0.045)))
        keys = "WASD or arrows: move     P: pause     R: restart     F9: tag editor     Esc: quit"
        label(self._top, keys, 0, -0.135, 0.044, _GREY)
        self._score = label(self._top, "", 0, -0.075, 0.062)
        self._backing = card(self._top, (0.03, 0.03, 0.06, 0.7), -1.2, -0.72, 2.4, 0.34)
        self.banner = label(self._top, "", 0, -0.55, 0.16)
        self._tip = label(self._top, "", 0, -0.66, 0.062)

    def show(self, arena: Arena, *, paused: bool, covered: float) -> None:
        half_width = max(1.0, self._base.get_aspect_ratio())
        for part in (self._bar, self._top):
            part.set_scale(max(0.1, min(1.0, half_width * (1 - covered) / 1.6)))
            part.set_x(half_width * covered)
        for slot in self.slots.values():
            slot.show(arena)
        player = arena.player
        levels = (
            ("Health", max(0, player.health), player.kind.health),
            ("Mana", player.mana, MAX_MANA),
        )
        for (fill, text), (name, value, most) in zip(self._meters, levels, strict=True):
            fill.set_sx(max(0.001, value / most))
            _write(text, f"{name} {value:.0f}")
        _write(
            self._score, f"Wave {arena.wave} of {len(arena.setup.waves)}      Kills {arena.kills}"
        )
        banner, tip, colour = "", "", WHITE
        if arena.state != "playing":
            banner, colour = ("Victory", GREEN) if arena.state == "won" else ("Defeated", RED)
            tip = "Press R to play again."
        elif paused:
            banner = "Paused"
        elif len(arena.fighters) == 1 and arena.next_arrival - arena.time > 0.1:
            banner, tip = f"Wave {arena.wave}", _TIPS[(arena.wave - 1) % len(_TIPS)]
        self._backing.show() if tip else self._backing.hide()
        _write(self.banner, banner, colour)
        _write(self._tip, tip)
