"""The ability bar and its tooltip, the hero's health and mana, the aim, and the banner."""

from typing import Any

from direct.showbase.DirectObject import DirectObject

import gameplay_tags as gt
import panda_integration as pgt
from gameplay_tags.abilities import Cast, Reason, Refusal, Status
from sample_game import game_tags as tag
from sample_game.controls import NOTICE_EVENT, Controls
from sample_game.simulation import Fighter
from sample_game.view.colours import GOLD, GREEN, GREY, RED, WHITE, Colour
from sample_game.view.shapes import RING, card, glow, ground_mark, label
from sample_game.view.stage import Stage

_SLOT = 0.34
_BUTTON_NAMES = {"mouse1": "LMB", "mouse3": "RMB"}
_KEYS = "WASD or arrows: move     P: pause     R: restart     F5: save     F8: load     F9: editor"


def _write(text: Any, words: str, colour: Colour = WHITE) -> None:
    if text.node().text != words:  # Setting it builds the text's geometry again.
        text.node().set_text(words)
    text.set_color_scale(colour)


class Slot:
    """One ability button. ``watch_status`` updates it, so a frame only moves its cooldown sweep."""

    def __init__(self, bar: Any, hero: Fighter, name: str, x: float) -> None:
        self._ability, self._world = hero.rules.abilities[name], hero.abilities.system
        self._back = card(bar, WHITE, x - _SLOT / 2, 0.07, _SLOT - 0.01, 0.19)
        self._sweep = card(bar, (0.3, 0.4, 0.7, 0.5), x - _SLOT / 2, 0.07, _SLOT - 0.01, 0.19)
        keys = [_BUTTON_NAMES.get(key, key.title()) for key in hero.kind.keys[name]]
        label(bar, " / ".join(keys), x, 0.215, 0.042, GOLD)
        self.title, self.note = label(bar, "", x, 0.152, 0.06), label(bar, "", x, 0.092, 0.044)
        hero.abilities.watch_status(name, self._show)

    def is_at(self, x: float, z: float) -> bool:
        return bool(0 <= x - self._back.get_x() <= _SLOT and 0 <= z - self._back.get_z() <= 0.19)

    def _show(self, status: Status) -> None:
        self._status, self._ready_at = status, self._world.time + status.time_left
        self._back.set_color((0.16, 0.3, 0.55, 0.95) if status else (0.1, 0.1, 0.13, 0.95))
        charges = f" x{status.charges}" if status.max_charges > 1 else ""
        _write(self.title, self._ability.name.title() + charges, WHITE if status else GREY)
        match status.refusal:
            case None:
                _write(self.note, "Ready", (0.8, 0.9, 1, 1))
            case Refusal(reason=Reason.BLOCKED, tags=(blocker, *_)):
                _write(self.note, blocker.label, RED)
            case Refusal(tags=(lacking, *_)):
                _write(self.note, f"Needs {lacking.label}", GREY)

    def animate(self) -> None:
        left, refusal = max(0, self._ready_at - self._world.time), self._status.refusal
        self._sweep.set_sx(max(0.001, left / self._status.duration if left else 0))
        if refusal is not None and refusal.reason is Reason.COOLDOWN:
            _write(self.note, f"{left:.1f} s")


class Hud(DirectObject):
    def __init__(self, stage: Stage, controls: Controls) -> None:
        super().__init__()
        hero = self._hero = controls.hero
        self._stage, self._controls = stage, controls
        self.aim_mark = ground_mark(stage.base.render, WHITE, 1)
        self._bar = bar = stage.base.a2dBottomCenter.attach_new_node("ability bar")
        self._top = top = stage.base.a2dTopCenter.attach_new_node("headline")
        places = enumerate(hero.kind.keys)
        self.slots = {name: Slot(bar, hero, name, (n - 4.5) * _SLOT) for n, name in places}
        self._add_meter(tag.STAT_HEALTH, -0.78, (0.2, 0.65, 0.3, 1))
        self._add_meter(tag.STAT_MANA, 0.02, (0.2, 0.4, 0.9, 1))
        glow(hero.node, RING, GREEN, 0.09, 0.95)  # Which of the heroes is mine.
        label(bar, f"{_KEYS}     Esc: quit", 0, 0.02, 0.044, GREY)
        self._score, self.notice = label(top, "", 0, -0.07, 0.062), label(bar, "", 0, 0.46, 0.065)
        self.tooltip = label(bar, "", 0, 0.365, 0.056)
        self.tooltip.node().set_card_color(0.03, 0.03, 0.06, 0.85)
        self.tooltip.node().set_card_as_margin(0.4, 0.4, 0.15, 0.15)
        self._backing = card(top, (0.03, 0.03, 0.06, 0.7), -1.2, -0.72, 2.4, 0.34)
        self.banner, self._tip = label(top, "", 0, -0.55, 0.16), label(top, "", 0, -0.66, 0.062)
        self.accept(NOTICE_EVENT, self._show_notice)
        self.accept(Fighter.ANSWER_EVENT, self._explain_aim)
        self.add_task(self._animate, "hud", sort=3)
        pgt.on_release(hero.node, self.remove_all_tasks)

    def _add_meter(self, stat: gt.GameplayTag, x: float, colour: Colour) -> None:
        card(self._bar, (0, 0, 0, 0.8), x, 0.275, 0.76, 0.055)
        fill = card(self._bar, colour, x, 0.275, 0.76, 0.055)
        text = label(self._bar, "", x + 0.38, 0.289, 0.045)

        def show(value: float) -> None:
            fill.set_sx(max(0.001, value / self._hero.abilities.attributes.bounds(stat)[1]))
            _write(text, f"{stat.label} {value:.0f}")

        self._hero.abilities.attributes.watch(stat, show)

    def _explain_aim(self, name: str, answer: Cast | Refusal) -> None:
        """Explain a refusal about the target. A slot shows only the hero's own refusals."""
        if isinstance(answer, Refusal) and answer.subject == "target":
            foe = answer.tags[0].label.lower() if answer.tags else "in range"
            self._show_notice(f"{name.title()} needs a foe who is {foe}")

    def _show_notice(self, words: str) -> None:
        _write(self.notice, words, GOLD)
        self.remove_task("clear the notice")
        self.do_method_later(2, _write, "clear the notice", [self.notice, ""])

    def _follow_mouse(self) -> None:
        """Draw the aim, and describe the slot under the mouse or else the latest ability."""
        controls, base, name = self._controls, self._stage.base, self._controls.last_used
        controls.pointer = self._stage.pointer() or controls.pointer
        self.aim_mark.hide()
        if controls.aiming is not None and (point := controls.aimed_point()) is not None:
            radius = controls.aiming.numbers["radius"][0]
            self.aim_mark.set_pos_hpr_scale(point.x, point.y, 0.14, 0, 0, 0, radius, radius, 1)
            self.aim_mark.show()
        if base.mouseWatcherNode is not None and base.mouseWatcherNode.has_mouse():
            x, z = base.mouseWatcherNode.get_mouse()
            at = self._bar.get_relative_point(base.render2d, (x, 0, z))
            name = next((n for n, slot in self.slots.items() if slot.is_at(at.x, at.z)), name)
        _write(self.tooltip, name and f"{name.title()}: {self._hero.abilities.describe(name)}")

    def _animate(self, task: Any) -> Any:
        stage, match = self._stage, self._stage.setup.match
        half_width, covered = max(1.0, stage.base.get_aspect_ratio()), stage.editor.covered
        for part in (self._bar, self._top):
            part.set_scale(max(0.1, min(1.0, half_width * (1 - covered) / 1.75)))
            part.set_x(half_width * covered)
        for slot in self.slots.values():
            slot.animate()
        self._follow_mouse()
        wave = int(match.attributes[tag.MATCH_WAVE])
        kills = self._hero.abilities.attributes[tag.STAT_KILLS]
        _write(self._score, f"Wave {wave} of {len(stage.setup.waves)}      Kills {kills:g}")
        banner, tip = "" if match.system.time_scale else "Paused", ""
        if match.tags.has(tag.MATCH_OVER):
            banner = "Victory" if match.tags.has(tag.MATCH_OVER_WON) else "Defeated"
            tip = "The host's R plays again, and F8 loads the last save."
        elif match.tags.has(tag.MATCH_WAITING_WAVE) and not banner:
            banner, tip = f"Wave {wave}", stage.setup.tips[(wave - 1) % len(stage.setup.tips)]
        self._backing.show() if tip else self._backing.hide()
        _write(self.banner, banner)
        _write(self._tip, tip)
        return task.cont
