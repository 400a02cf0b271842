"""The floor, the lights, the camera, and a puppet for whoever enters."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from panda3d.core import AmbientLight, AntialiasAttrib, DirectionalLight, NodePath

import panda_integration as pgt

from ..simulation.fighter import Body
from ..simulation.setup import Setup, Zone
from .puppets import Puppet, dress
from .shapes import BALL, DISC, POST, RING, WHITE, card, colour_of, faded, glow, label, solid

if TYPE_CHECKING:
    from direct.showbase.ShowBase import ShowBase


class Stage:
    def __init__(self, base: ShowBase, setup: Setup) -> None:
        self._base = base
        self._puppets: dict[NodePath[Any], Puppet] = {}
        self._pulsing: dict[NodePath[Any], NodePath[Any]] = {}
        base.set_background_color(0.05, 0.055, 0.09, 1)
        base.disable_mouse()
        base.render.set_antialias(AntialiasAttrib.M_multisample)
        if base.camera is not None:
            base.camera.set_pos(0, -29, 37)
            base.camera.look_at(0, -1.7, 0)
            base.camLens.set_near_far(30, 70)
        self._light(base.render)
        self._build_floor(base.render, setup)
        pgt.watch_actors("Class", self._enter)
        pgt.watch_actors("Zone", self._paint_zone, lambda node: self._pulsing.pop(node, None))

    def animate(self, time: float, covered: float = 0) -> None:
        """``covered`` is the share of the window, at its left, that the editor hides."""
        if self._base.camLens is not None:  # Fit the whole arena into the rest.
            aspect, lens = self._base.get_aspect_ratio(), self._base.camLens
            width = max(0.48 * aspect, 0.853 / max(0.2, 1 - covered))
            lens.set_film_size(width, width / aspect)
            lens.set_focal_length(1)
            lens.set_film_offset(-width * covered / 2, 0)
        for puppet in self._puppets.values():
            puppet.animate(time)
        for n, ripple in enumerate(self._pulsing.values()):
            ripple.set_scale(0.72 + 0.12 * math.sin(time * 2 + n))

    def _enter(self, node: NodePath[Any]) -> None:
        # The editor can give any node any tag, and give it again, so the tag alone proves nothing.
        is_bare = isinstance(pgt.owner_of(node), Body) and not node.get_num_children()
        if is_bare and (puppet := dress(node)):
            self._puppets[node] = puppet
            pgt.on_release(node, lambda: self._puppets.pop(node))

    def _paint_zone(self, node: NodePath[Any]) -> None:
        if not isinstance(pgt.owner_of(node), Zone):
            return
        tags = pgt.tags_of(node).filter("Zone")
        colour = colour_of(tags)
        glow(node, DISC, faded(colour, 1, 0.5), 0.01, 1)
        glow(node, RING, colour, 0.015, 1)
        self._pulsing[node] = glow(node, DISC, faded(colour, 1, 0.68), 0.02, 0.7)
        size = 0.6 / node.get_sx()
        name = label(node, next(iter(tags)).label, 0, 0.03, size, faded(WHITE, 0.75))
        name.set_pos_hpr(0, -size / 4, 0.03, 0, -90, 0)
        name.set_light_off()
        name.node().clear_shadow()  # It would fight with the letters for the same depth.

    def _light(self, render: NodePath[Any]) -> None:
        ambient, sun = AmbientLight("ambient"), DirectionalLight("sun")
        ambient.set_color((0.45, 0.45, 0.55, 1))
        sun.set_color((0.85, 0.78, 0.65, 1))
        sun.set_direction((0.5, 0.55, -0.75))
        for light in (ambient, sun):
            render.set_light(render.attach_new_node(light))

    def _build_floor(self, render: NodePath[Any], setup: Setup) -> None:
        floor = render.attach_new_node("floor")
        width, height = int(setup.half_width) + 1, int(setup.half_height) + 1
        for x in range(-width, width, 2):
            for y in range(-height, height, 2):
                shade = 0.2 + 0.025 * ((x + y) // 2 % 2) + 0.012 * math.sin(x * 7 + y * 3)
                shade *= 1.15 - 0.4 * math.hypot(x + 1, y + 1) / width
                tile = card(floor, (shade, shade * 1.02, shade * 1.22, 1), 0, 0, 1.94, 1.94)
                tile.set_pos_hpr(x, y, 0, 0, -90, 0)
                tile.set_light_off()
                tile.clear_transparency()
        posts = [(x, y) for x in range(-width, width + 1, 4) for y in (-height, height)]
        posts += [(x, y) for x in (-width, width) for y in range(4 - height, height, 4)]
        for x, y in posts:
            solid(floor, POST, (0.42, 0.4, 0.48, 1), (x, y, 0), (0.5, 0.5, 1.1), 6)
            glow(floor, BALL, (1, 0.7, 0.3, 1), 1.3, 0.2).set_pos(x, y, 1.3)
        floor.flatten_strong()
