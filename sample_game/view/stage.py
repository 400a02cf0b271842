"""The floor, the lights, the camera, and a puppet for whoever enters."""

from __future__ import annotations

import math
from typing import Any

from direct.showbase.ShowBase import ShowBase
from panda3d.core import AmbientLight, AntialiasAttrib, DirectionalLight, NodePath, Plane, Point3

import gameplay_tags as gt
import panda_integration as pgt
from sample_game import game_tags as tag
from sample_game.simulation import Fighter, Setup
from sample_game.view.colours import WHITE, colour_of, faded
from sample_game.view.cues import Sparks, show_props
from sample_game.view.puppets import Plate, dress, lay_out
from sample_game.view.shapes import BALL, DISC, POST, RING, card, glow, label, solid


class Stage:
    def __init__(self, base: ShowBase, setup: Setup, editor: Any) -> None:
        self.base, self.setup, self.editor = base, setup, editor
        self.plates: dict[Fighter, Plate] = {}
        base.set_background_color(0.05, 0.055, 0.09, 1)
        base.disable_mouse()
        base.render.set_antialias(AntialiasAttrib.M_multisample)
        eye = base.render.attach_new_node("eye")
        eye.set_pos(0, -29, 37)
        eye.look_at(0, -1.7, 0)
        if base.camera is not None:
            base.camera.reparent_to(eye)
            base.camLens.set_near_far(30, 70)
        self._pane = eye.attach_new_node("pane")
        self._pane.set_y(46)
        self._pane.set_light_off()
        self._pane.set_two_sided(True)
        self._pane.set_depth_test(False)
        self._pane.set_bin("unsorted", 0)
        self._light(base.render)
        self._build_floor(base.render, setup)
        for node, zone in setup.zones:
            self._paint_zone(node, gt.request(zone["tag"]))
        show_props()
        self._sparks = Sparks(base.render)
        pgt.watch_actors(gt.any_of(tag.TEAM, tag.CROWD), self._enter)
        base.task_mgr.add(self._animate, "stage", sort=49, priority=-1)  # After the plugin's task.

    def pointer(self) -> Point3 | None:
        """Where the mouse points on the floor."""
        mouse, near, far, at = self.base.mouseWatcherNode, Point3(), Point3(), Point3()
        if mouse is None or not mouse.has_mouse():
            return None
        self.base.camLens.extrude(mouse.get_mouse(), near, far)
        start, end = (
            self.base.render.get_relative_point(self.base.cam, one) for one in (near, far)
        )
        return at if Plane().intersects_line(at, start, end) else None

    def _animate(self, task: Any) -> Any:
        if self.base.camLens is not None:  # Fit the whole arena into what the editor leaves.
            aspect, lens = self.base.get_aspect_ratio(), self.base.camLens
            width = max(0.48 * aspect, 0.853 / max(0.2, 1 - self.editor.covered))
            lens.set_film_size(width, width / aspect)
            lens.set_focal_length(1)
            lens.set_film_offset(-width * self.editor.covered / 2, 0)
        lay_out(self.plates.values(), self._pane)
        self._sparks.animate()
        return task.cont

    def _enter(self, node: NodePath[Any]) -> None:
        fighter = pgt.owner_of(node)
        # The editor can give any node any tag, and give it again, so the tag alone proves nothing.
        if isinstance(fighter, Fighter) and fighter not in self.plates:
            dress(fighter)
            if fighter.kind.clothes:
                self.plates[fighter] = Plate(fighter, self._pane)
                pgt.on_release(node, lambda: self.plates.pop(fighter).root.remove_node())

    def _paint_zone(self, node: NodePath[Any], kind: gt.GameplayTag) -> None:
        colour, size = colour_of(kind), 0.6 / node.get_sx()
        glow(node, DISC, faded(colour, 1, 0.5), 0.01, 1)
        glow(node, RING, colour, 0.015, 1)
        glow(node, DISC, faded(colour, 1, 0.68), 0.02, 0.72)
        name = label(node, kind.label, 0, 0.03, size, faded(WHITE, 0.75))
        name.set_pos_hpr(0, -size / 4, 0.03, 0, -90, 0)
        name.set_light_off()
        name.node().clear_shadow()  # The shadow would z-fight with the letters.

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
