"""A fighter's model, health bar and status, driven by its tags."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import gameplay_tags as gt
import panda_integration as pgt

from ..simulation.fighter import Body
from .shapes import (
    BALL,
    CONE,
    DISC,
    GOLD,
    GREEN,
    POST,
    RED,
    RING,
    WHITE,
    Colour,
    card,
    colour_of,
    faded,
    glow,
    label,
    overlay,
    pale,
    solid,
)

if TYPE_CHECKING:
    from panda3d.core import NodePath

_CLOTHES: dict[str, Colour] = {
    "hero": (0.25, 0.55, 1, 1),
    "imp": (0.95, 0.3, 0.15, 1),
    "brute": (0.45, 0.62, 0.25, 1),
    "hexer": (0.6, 0.25, 0.8, 1),
    "priest": (0.2, 0.8, 0.78, 1),
    "warlord": (0.6, 0.12, 0.18, 1),
}
_SKIN: Colour = (1, 0.82, 0.65, 1)
_ROBE = ((0.55, 0), (0.42, 0.6), (0.3, 1.1), (0, 1.2))
_TORSO = ((0.35, 0), (0.6, 0.8), (0.5, 1.15), (0, 1.2))
_SHOWN = ("State.CrowdControl", "Effect")


def dress(node: NodePath[Any]) -> Puppet | None:
    """Give a fighter its looks. One of a crowd gets a plain marker that changes colour."""
    body: Body = pgt.owner_of(node)
    if not body.in_crowd:
        return Puppet(body)
    tags = pgt.tags_of(node)
    own = faded(GREEN if tags.has("Team.Player") else RED, 1, 0.8)
    marker = solid(node, CONE, own, scale=(0.2, 0.2, 0.6), sides=4)
    tags.watch("State.CrowdControl", lambda held: marker.set_color(GOLD if held else own))
    tags.watch("State.Dead", lambda dead: marker.hide() if dead else marker.show())
    return None


class Puppet:
    def __init__(self, body: Body) -> None:
        self.body = body
        self._tags = tags = pgt.tags_of(body.node)
        self._root = body.node.attach_new_node("puppet")
        self._root.set_scale(body.kind.size * 1.15)
        glow(self._root, DISC, (0, 0, 0, 0.35), 0.06, 0.7)
        self._model = self._build_model()
        self._stars = self._root.attach_new_node("stars")
        for x in (-0.5, 0.5):
            glow(self._stars, BALL, GOLD, 2, 0.13).set_x(x)
        self._flames = self._root.attach_new_node("flames")
        vines = self._root.attach_new_node("vines")
        for x, y in ((0.5, 0.1), (-0.3, 0.45), (-0.3, -0.45)):
            fire = faded(colour_of("Effect.Burning"), 0.85)
            solid(self._flames, CONE, fire, (x, y, 0.3), (0.25, 0.25, 1.3), 5).set_light_off()
            solid(vines, CONE, (0.2, 0.7, 0.2, 1), (x * 1.3, y * 1.3, 0), (0.18, 0.18, 1.1), 4)
        ice, water = faded(colour_of("Effect.Chill"), 0.6), faded(colour_of("Effect.Wet"), 0.35)
        for query, prop in {
            "exact(State.CrowdControl.Stunned)": self._stars,
            "State.CrowdControl.Stunned.Frozen": solid(
                self._root, POST, ice, scale=(0.9, 0.9, 1.9), sides=5
            ),
            "State.CrowdControl.Rooted": vines,
            "Effect.Burning": self._flames,
            "Effect.WaterShield": glow(self._root, BALL, water, 0.9, 1.1),
            "Effect.Wet": glow(self._root, DISC, faded(water, 0.6), 0.08, 0.95),
            "Effect.Ward": glow(self._root, BALL, faded(GOLD, 0.3), 0.9, 1.15),
            "State.Casting": glow(self._root, RING, WHITE, 0.1, 1),
        }.items():
            tags.watch(query, lambda on, prop=prop: prop.show() if on else prop.hide())  # type: ignore[misc]
        tags.watch("State.Dead", lambda dead: self._model.set_p(80 if dead else 0))
        self._sign = overlay(body.node, 2.5 * body.kind.size + 0.4)
        card(self._sign, (0, 0, 0, 0.7), -0.85, -0.05, 1.7, 0.28)
        self._health = card(
            self._sign, GREEN if tags.has("Team.Player") else RED, -0.8, 0, 1.6, 0.18
        )
        self._status = self._sign.attach_new_node("status")
        self._shown: list[tuple[gt.GameplayTag, int]] = []
        tags.on_change(self._write_status)
        self._write_status()

    def animate(self, time: float) -> None:
        self._health.set_sx(max(0.001, self.body.health / self.body.kind.health))
        self._stars.set_h(time * 400)
        self._flames.set_h(time * -250)

    def _write_status(self) -> None:
        shown = [(tag, self._tags.count_exact(tag)) for tag in self._tags.filter(_SHOWN)]
        if shown != self._shown:
            self._shown = shown
            self._status.node().remove_all_children()
            for line, (tag, count) in enumerate(shown):
                text = tag.label + f" x{count}" * (count > 1)
                label(self._status, text, 0, 0.4 + line * 0.55, 0.62, pale(colour_of(tag)))

    def _build_model(self) -> NodePath[Any]:
        model, clothes = self._root.attach_new_node("model"), _CLOTHES[self.body.kind.name]
        robed = not self._tags.has_any(["Class.Warrior", "Class.Imp"])
        solid(model, _ROBE if robed else _TORSO, clothes)
        solid(model, BALL, _SKIN if robed else faded(clothes, 1, 0.8), (0, 0, 1.35), (0.32,) * 3)
        if self._tags.has("Class.Priest"):
            glow(model, RING, GOLD, 1.85, 0.42)
        elif robed:
            solid(model, CONE, faded(clothes, 1, 0.75), (0, 0, 1.55), (0.48, 0.48, 0.75))
        for x in () if robed else (-0.25, 0.25):
            solid(model, CONE, (1, 0.95, 0.8, 1), (x, 0, 1.5), (0.1, 0.1, 0.45), 5).set_r(x * 90)
        if not self._tags.has("Class.Imp"):
            width = 0.07 if robed else 0.16
            solid(model, POST, (0.85, 0.85, 0.9, 1), (0.6, 0.1, 0.7), (width, width, 1.2), 5).set_p(
                -55
            )
        return model
