"""Short-lived effects: beams, bursts, missiles and floating words."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from panda3d.core import NodePath, TransparencyAttrib

from gameplay_tags.abilities import Ability, Cast, Effect

from ..simulation.arena import Arena, Missile
from ..simulation.fighter import Fighter
from .shapes import (
    BALL,
    DISC,
    GOLD,
    GREEN,
    POST,
    RING,
    WHITE,
    Colour,
    colour_of,
    faded,
    glow,
    label,
    overlay,
    solid,
)

Motion = Callable[["NodePath[Any]", float], object]


class Sparks:
    """Listens to an arena. Nothing is drawn for a crowd."""

    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self._root = arena.root.attach_new_node("sparks")
        self._live: list[tuple[NodePath[Any], float, float, Motion | None]] = []
        self._missiles: dict[Missile, NodePath[Any]] = {}
        self._casts: list[tuple[Fighter, Fighter | None, Cast, NodePath[Any] | None]] = []

    def __call__(self, what: str, *details: Any) -> None:
        if details and isinstance(details[0], Fighter) and not details[0].in_crowd:
            handlers: dict[str, Callable[..., None]] = {
                "used": self._used,
                "hurt": self._hurt,
                "immune": self._immune,
                "beam": self._beam,
                "burst": self._burst,
            }
            if what in handlers:
                handlers[what](*details)

    def animate(self) -> None:
        self._follow_casts()
        self._follow_missiles()
        live, self._live = self._live, []
        for node, start, seconds, motion in live:
            if (t := (self._arena.time - start) / seconds) >= 1:
                node.remove_node()
                continue
            node.set_alpha_scale(1 - t * t)
            if motion is not None:
                motion(node, t)
            self._live.append((node, start, seconds, motion))

    def _follow_casts(self) -> None:
        casts, self._casts = self._casts, []
        for caster, target, cast, warning in casts:
            if cast.is_active:
                self._casts.append((caster, target, cast, warning))
                continue
            if warning is not None:
                warning.remove_node()
            if cast.interrupted_by and caster.health > 0:
                self._say(caster, "Interrupted", GOLD)
            elif target is not None and cast.ability.target_effects and not cast.was_cancelled:
                self._beam(caster, target, cast.ability)

    def _follow_missiles(self) -> None:
        flying = [missile for missile in self._arena.missiles if not missile.caster.in_crowd]
        for landed in [missile for missile in self._missiles if missile not in flying]:
            self._missiles.pop(landed).remove_node()
        for missile in flying:
            colour, x, y = self._colour(missile.ability), missile.at.real, missile.at.imag
            if missile not in self._missiles:
                self._missiles[missile] = glow(self._root, BALL, colour, 1, 0.38)
            self._missiles[missile].set_pos(x, y, 1)
            if self._arena.frame % 2:
                ember = glow(self._root, BALL, faded(colour, 0.6), 1, 0.3)
                ember.set_pos(x, y, 1)
                self._show(ember, 0.25, lambda node, t: node.set_scale(0.3 * (1.01 - t)))

    def _used(self, caster: Fighter, ability: Ability, target: Fighter | None, cast: Cast) -> None:
        warning = None
        if ability.cast_time and "Ability.Melee" in ability.tags and "radius" in ability.data:
            warning = glow(self._root, DISC, (1, 0.2, 0.15, 0.3), 0.12, ability.data["radius"])
            warning.set_pos(caster.at.real, caster.at.imag, 0.12)
        self._casts.append((caster, target, cast, warning))

    def _hurt(self, victim: Fighter, effect: Effect, amount: float) -> None:
        if abs(amount) > 1:
            text = f"{amount:g}" if amount > 0 else f"+{-amount:g}"
            self._say(
                victim,
                text,
                colour_of(effect.tags) if amount > 0 else GREEN,
                0.7 + abs(amount) / 70,
            )

    def _immune(self, fighter: Fighter, effect: Effect) -> None:
        if not effect.period:
            self._say(fighter, "Immune", WHITE)

    def _beam(self, start: Fighter, end: Fighter, ability: Ability) -> None:
        beam = self._root.attach_new_node("beam")
        beam.set_pos(start.at.real, start.at.imag, 1)
        beam.look_at(end.at.real, end.at.imag, 1.001)
        length = max(0.1, abs(end.at - start.at))
        solid(beam, POST, self._colour(ability), scale=(0.13, 0.13, length), sides=4).set_p(-90)
        glow(beam, BALL, self._colour(ability), 0, 0.45).set_y(length)
        beam.set_light_off()
        self._show(beam, 0.28)

    def _burst(self, caster: Fighter, ability: Ability, at: complex) -> None:
        colour, radius = self._colour(ability), ability.data["radius"]
        ring = glow(self._root, RING, colour, 0, 1)
        glow(ring, DISC, faded(colour, 0.35), 0, 1)
        ring.set_pos(at.real, at.imag, 0.15)
        self._show(ring, 0.4, lambda node, t: node.set_scale(radius * min(1, 0.3 + 2 * t)))

    def _say(self, fighter: Fighter, text: str, colour: Colour, size: float = 0.8) -> None:
        sign = overlay(self._root, 0)
        sign.set_pos(fighter.at.real + 1 + len(self._live) % 3 * 0.35, fighter.at.imag, 1)
        label(sign, text, 0, 0, size, colour)
        self._show(sign, 0.9, lambda node, t: node.set_z(1 + 2.5 * t))

    def _show(self, node: NodePath[Any], seconds: float, motion: Motion | None = None) -> None:
        node.set_transparency(TransparencyAttrib.M_alpha)
        self._live.append((node, self._arena.time, seconds, motion))

    def _colour(self, ability: Ability) -> Colour:
        impact = [self._arena.rules.effects[name] for name in ability.data.get("impact", ())]
        effect = (*impact, *ability.target_effects)[0]
        return colour_of(effect.tags or effect.grants)
