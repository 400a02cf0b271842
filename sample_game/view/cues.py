"""What each cue looks like. The rule file says when, and the library starts and stops them."""

from typing import Any

from direct.interval.IntervalGlobal import Func, LerpHprInterval, Parallel, Sequence
from panda3d.core import NodePath, TransparencyAttrib, Vec3

import panda_integration as pgt
from gameplay_tags.abilities import Cue
from sample_game import game_tags as tag
from sample_game.view.colours import FIRE, GOLD, GREEN, ICE, WATER, WHITE, colour_of, faded
from sample_game.view.shapes import BALL, CONE, DISC, POST, RING, glow, label, solid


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


class Sparks:
    """The cues that need more than a model: an amount, a second actor, a radius or a path."""

    def __init__(self, parent: Any) -> None:
        self._root = parent.attach_new_node("sparks")
        self._root.set_transparency(TransparencyAttrib.M_alpha)
        self._root.set_light_off()
        self._showing: dict[Cue, tuple[Any, Any]] = {}
        world = pgt.ability_system()
        world.on_cue(tag.CUE_HIT, burst=self._number)
        world.on_cue(tag.CUE_BEAM, burst=self._beam)
        world.on_cue(tag.CUE_NOVA, burst=self._nova)
        world.on_cue(tag.CUE_MISSILE, start=self._launch, stop=self._land)
        for cue in (tag.CUE_WARNING, tag.CUE_CHARGING):
            world.on_cue(cue, start=self._mark_area, stop=self._remove)

    def animate(self) -> None:
        """Each follows its effect or cast, so it pauses with the game and resumes after a load."""
        for cue, (node, running) in self._showing.items():
            if cue.tag.matches(tag.CUE_MISSILE):
                path, rest = running.values, running.time_left / running.duration
                start, goal = Vec3(path["from_x"], path["from_y"], 1), Vec3(path["x"], path["y"], 1)
                node.set_pos(goal + (start - goal) * rest)
            else:
                whole = running.ability.data.get("full_after") or running.duration
                node.set_pos(pgt.node_of(cue.component).get_pos() + Vec3(0, 0, 0.12))
                node.get_child(0).set_scale(min(1, 0.05 + running.elapsed / whole))

    def _number(self, cue: Cue) -> None:
        if abs(cue.amount) >= 1 and (node := pgt.node_of(cue.component)):
            colour = GREEN if cue.amount > 0 else colour_of(cue.tag)
            text = label(self._root, f"{cue.amount:+.0f}", 0, 0, 0.7 + abs(cue.amount) / 70, colour)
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
        ability = next(one for one in cue.component.abilities if one.cues.has_exact(cue.tag))
        self._ring(cue, pgt.node_of(cue.component).get_pos(), ability.data["radius"])

    def _launch(self, cue: Cue) -> None:
        for effect in cue.component.effects:
            if cue.tag in effect.effect.cues:
                self._showing[cue] = glow(self._root, BALL, colour_of(cue.tag), 1, 0.4), effect

    def _land(self, cue: Cue) -> None:
        ball, missile = self._showing[cue]
        self._ring(cue, ball.get_pos(), missile.effect.data["radius"])
        self._remove(cue)

    def _mark_area(self, cue: Cue) -> None:
        for cast in cue.component.casts:
            if cue.tag in cast.ability.active_cues:
                ring = glow(self._root, RING, colour_of(cue.tag), 0, cast.ability.data["radius"])
                glow(ring, DISC, faded(colour_of(cue.tag), 0.3), 0, 1)
                self._showing[cue] = ring, cast

    def _remove(self, cue: Cue) -> None:
        self._showing.pop(cue)[0].remove_node()

    def _ring(self, cue: Cue, at: Any, radius: float) -> None:
        ring = glow(self._root, RING, colour_of(cue.tag), 0, radius / 3)
        glow(ring, DISC, faded(colour_of(cue.tag), 0.35), 0, 1)
        ring.set_pos(at.x, at.y, 0.15)
        self._fade(ring, 0.4, ring.scaleInterval(0.15, radius))

    def _fade(self, node: Any, seconds: float, *motion: Any) -> None:
        fading = node.colorScaleInterval(seconds, (1, 1, 1, 0), blendType="easeIn")
        steps: list[Any] = [Parallel(fading, *motion), Func(node.remove_node)]
        Sequence(*steps).start()
