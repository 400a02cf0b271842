"""Procedural geometry."""

from __future__ import annotations

import math
from functools import cache
from itertools import pairwise
from typing import Any

from panda3d import core
from panda3d.core import NodePath, TextNode, TransparencyAttrib, Vec3

from sample_game.view.colours import WHITE, Colour, faded

Profile = tuple[tuple[float, float], ...]
Triple = tuple[float, float, float]

BALL: Profile = tuple((math.sin(n * math.pi / 6), -math.cos(n * math.pi / 6)) for n in range(7))
DISC, RING = ((1, 0), (0, 0)), ((1, 0), (0.9, 0))
CONE, POST = ((0, 0), (1, 0), (0, 1)), ((1, 0), (1, 1), (0, 1))


@cache
def _lathe(profile: Profile, sides: int) -> core.GeomNode:
    """A flat-shaded solid, from a profile of (radius, height) turned about the vertical."""
    data = core.GeomVertexData("lathe", core.GeomVertexFormat.get_v3n3(), core.Geom.UH_static)
    vertex, normal = core.GeomVertexWriter(data, "vertex"), core.GeomVertexWriter(data, "normal")
    angles = [(n + 0.5) * math.tau / sides for n in range(sides + 1)]
    for low, high in pairwise(profile):
        for a, b in pairwise(angles):
            rim = (low, a), (low, b), (high, b), (high, a)
            corners = [Vec3(r * math.cos(angle), r * math.sin(angle), z) for (r, z), angle in rim]
            facing = (corners[2] - corners[0]).cross(corners[3] - corners[1]).normalized()
            for corner in (0, 1, 2, 0, 2, 3):
                vertex.add_data3(corners[corner])
                normal.add_data3(facing)
    geom, triangles = core.Geom(data), core.GeomTriangles(core.Geom.UH_static)
    triangles.add_next_vertices(data.get_num_rows())
    geom.add_primitive(triangles)
    node = core.GeomNode("solid")
    node.add_geom(geom)
    return node


def solid(
    parent: NodePath[Any], shape: Profile, colour: Colour, at: Triple, size: Triple, sides: int = 10
) -> NodePath[Any]:
    path = parent.attach_new_node(_lathe(shape, sides).make_copy())
    path.set_pos_hpr_scale(at, (0, 0, 0), size)
    path.set_color(*colour)
    if colour[3] < 1:
        path.set_transparency(TransparencyAttrib.M_alpha)
        path.set_depth_write(False)
    return path


def glow(parent: NodePath[Any], shape: Profile, colour: Colour, z: float, radius: float) -> Any:
    """An unlit, round shape."""
    path = solid(parent, shape, colour, (0, 0, z), (radius,) * 3, 10 if shape is BALL else 32)
    path.set_light_off()
    return path


def ground_mark(parent: NodePath[Any], colour: Colour, radius: float) -> Any:
    """A ring on the floor, whose only child fills it."""
    ring = glow(parent, RING, colour, 0.12, radius)
    glow(ring, DISC, faded(colour, 0.3), 0, 1)
    return ring


def card(parent: NodePath[Any], colour: Colour, x: float, z: float, w: float, h: float) -> Any:
    """A rectangle that grows from its lower left corner when it is scaled."""
    maker = core.CardMaker("card")
    maker.set_frame(0, w, 0, h)
    path = parent.attach_new_node(maker.generate())
    path.set_pos(x, 0, z)
    path.set_color(colour)
    path.set_transparency(TransparencyAttrib.M_alpha)
    return path


def label(
    parent: NodePath[Any], text: str, x: float, z: float, size: float, colour: Colour = WHITE
) -> Any:
    node = TextNode("label")
    node.set_align(TextNode.A_center)
    node.set_text_color(colour)
    node.set_shadow(0.06, 0.06)
    node.set_text(text)
    path = parent.attach_new_node(node)
    path.set_pos_hpr_scale(x, 0, z, 0, 0, 0, size, size, size)
    return path
