"""What each cue looks like. The rule file says when, and the library starts and stops them."""

from typing import Any

from direct.interval.IntervalGlobal import Func, LerpHprInterval, Parallel, Sequence
from panda3d.core import NodePath, TransparencyAttrib, Vec3

import panda_integration as pgt
from gameplay_tags.abilities import Cue
from sample_game import game_tags as tag
from sample_game.view.colours import FIRE, GOLD, GREEN, ICE, SHADOW, WATER, WHITE, colour_of, faded
from sample_game.view.shapes import BALL, CONE, DISC, POST, RING, glow, ground_mark, label, solid


def show_props() -> None:
    """What a fighter wears while a cue is on."""
    stars, flames, vines, loose = (NodePath(name) for name in ("stars", "flames", "vines", "loose"))
    for x, y in ((0.55, 0.1), (-0.35, 0.5), (-0.35, -0.5)):
        glow(stars, BALL, GOLD, 2.4, 0.15).set_pos(x, y, 2.4)
        solid(flames, CONE, faded(FIRE, 0.85), (x, y, 0.3), (0.3, 0.3, 1.5), 5).set_light_off()
        solid(vines, CONE, (0.2, 0.7, 0.2, 1), (x * 1.3, y * 1.3, 0), (0.2, 0.2, 1.3), 4)
    for cue, spinning in ((tag.CUE_STUNNED, stars), (tag.CUE_BURNING, flames)):
        pgt.show_cue(cue, spinning, interval=lambda prop: LerpHprInterval(prop, 1, (360, 0, 0)))
    pgt.show_cue(tag.CUE_ROOTED, vines)
    pgt.show_cue(tag.CUE_FROZEN, solid(loose, POST, faded(ICE, 0.6), (0, 0, 0), (1, 1, 2.2), 5))
    pgt.show_cue(tag.CUE_SHIELD, glow(loose, BALL, faded(WATER, 0.35), 1, 1.25))
    pgt.show_cue(tag.CUE_WET, glow(loose, DISC, faded(WATER, 0.6), 0.08, 1.1))
    pgt.show_cue(tag.CUE_WARD, glow(loose, BALL, faded(GOLD, 0.3), 1, 1.3))
    pgt.show_cue(tag.CUE_CASTING, glow(loose, RING, WHITE, 0.1, 1.15))
    for cue, colour in ((tag.CUE_MISSILE_FIRE, FIRE), (tag.CUE_MISSILE_SHADOW, SHADOW)):
        pgt.show_cue(cue, glow(NodePath("missile"), BALL, colour, 1, 0.4).get_parent())


class Sparks:
    """The cues that need more than a model: a hit, a second actor or a radius."""

    def __init__(self, parent: Any) -> None:
        self._root = parent.attach_new_node("sparks")
        self._root.set_transparency(TransparencyAttrib.M_alpha)
        self._root.set_light_off()
        self._showing: dict[Cue, Any] = {}
        world = pgt.ability_system()
        world.on_cue(tag.CUE_HIT, burst=self._number)
        world.on_cue(tag.CUE_BEAM, burst=self._beam)
        world.on_cue(tag.CUE_NOVA, burst=self._nova)
        for cue in (tag.CUE_WARNING, tag.CUE_CHARGING, tag.CUE_PUDDLE):
            world.on_cue(cue, start=self._mark, stop=lambda c: self._showing.pop(c).remove_node())

    def animate(self) -> None:
        """A mark fills as its cast goes on, so it pauses with the game and resumes after a load."""
        for cue, ring in self._showing.items():
            for cast in cue.component.casts if cue.point is None else ():
                whole = cue.values.get("full_after") or cast.duration
                ring.set_pos(pgt.node_of(cue.component).get_pos() + Vec3(0, 0, 0.12))
                ring.get_child(0).set_scale(min(1, 0.05 + cast.elapsed / whole))

    def _number(self, cue: Cue) -> None:
        if abs(cue.amount) >= 1 and (node := pgt.node_of(cue.component)):
            words, size = f"{cue.amount:+.0f}", 0.7 + abs(cue.amount) / 70
            colour = GREEN if cue.amount > 0 else colour_of(cue.tag)
            if cue.hit is not None and cue.hit.tags.has(tag.HIT_CRITICAL):
                words, size, colour = words + "!", size * 1.6, GOLD
            text = label(self._root, words, 0, 0, size, colour)
            aside = self._root.get_num_children() % 3 - 1
            text.set_pos_hpr(node.get_x() + aside * 0.8, node.get_y() - 2.5, 2, 0, -54, 0)
            text.set_depth_test(False)
            self._fade(text, 0.7, text.posInterval(0.7, text.get_pos() + Vec3(0, -1.5, 0)))

    def _beam(self, cue: Cue) -> None:
        other = cue.target or cue.source or cue.component
        if (start := pgt.node_of(cue.component)) and (end := pgt.node_of(other)):
            size = 0.13, 0.13, (end.get_pos() - start.get_pos()).length() + 0.01
            beam = solid(self._root, POST, colour_of(cue.tag), (0, 0, 0), size, 4)
            beam.set_pos(start.get_pos() + Vec3.up())
            beam.heads_up(end)
            beam.set_p(-90)
            self._fade(beam, 0.28)

    def _nova(self, cue: Cue) -> None:
        ring = self._ring(cue)
        self._fade(ring, 0.4, ring.scaleInterval(0.15, ring.get_sx(), ring.get_sx() / 3))

    def _mark(self, cue: Cue) -> None:
        self._showing[cue] = self._ring(cue)

    def _ring(self, cue: Cue) -> Any:
        ring = ground_mark(self._root, colour_of(cue.tag), cue.values["radius"])
        x, y, _ = cue.point or cue.component.position or (0, 0, 0)
        ring.set_pos(x, y, 0.12)
        return ring

    def _fade(self, node: Any, seconds: float, *motion: Any) -> None:
        fading = node.colorScaleInterval(seconds, (1, 1, 1, 0), blendType="easeIn")
        steps: list[Any] = [Parallel(fading, *motion), Func(node.remove_node)]
        Sequence(*steps).start()
