"""Procedural geometry, and the game's colours."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from panda3d.core import (
    CardMaker,
    Geom,
    GeomNode,
    GeomTriangles,
    GeomVertexData,
    GeomVertexFormat,
    GeomVertexWriter,
    NodePath,
    TextNode,
    TransparencyAttrib,
    Vec3,
)

import gameplay_tags as gt

Colour = tuple[float, float, float, float]
Profile = Sequence[tuple[float, float]]

WHITE: Colour = (1, 1, 1, 1)
GOLD: Colour = (1, 0.85, 0.3, 1)
GREEN: Colour = (0.4, 0.95, 0.5, 1)
RED: Colour = (1, 0.35, 0.3, 1)
_FIRE: Colour = (1, 0.5, 0.12, 1)
_ICE: Colour = (0.65, 0.92, 1, 1)
_WATER: Colour = (0.25, 0.55, 1, 1)
_SHADOW: Colour = (0.8, 0.45, 1, 1)
_COLOURS: dict[str, Colour] = {
    **dict.fromkeys(["Damage.Fire", "Effect.Burning", "Zone.Lava"], _FIRE),
    **dict.fromkeys(["Damage.Frost", "Effect.Chill", "State.CrowdControl.Stunned.Frozen"], _ICE),
    **dict.fromkeys(["Damage.Water", "Effect.Wet", "Effect.WaterShield", "Zone.Water"], _WATER),
    **dict.fromkeys(["Damage.Shadow", "State.CrowdControl.Silenced", "Zone.Gate"], _SHADOW),
    **dict.fromkeys(["Damage.Lightning", "State.CrowdControl.Stunned", "Effect.Ward"], GOLD),
    **dict.fromkeys(["State.CrowdControl.Rooted", "Zone.Shrine"], GREEN),
}

BALL: Profile = tuple((math.sin(n * math.pi / 6), -math.cos(n * math.pi / 6)) for n in range(7))
DISC: Profile = ((1, 0), (0, 0))
RING: Profile = ((1, 0), (0.9, 0))
CONE: Profile = ((0, 0), (1, 0), (0, 1))
POST: Profile = ((1, 0), (1, 1), (0, 1))


def colour_of(tags: gt.TagsLike) -> Colour:
    """The colour of the first tag that has one."""
    found = (_COLOURS.get(tag.name) for tag in gt.TagContainer(tags))
    return next(filter(None, found), WHITE)


def faded(colour: Colour, alpha: float, brightness: float = 1) -> Colour:
    return colour[0] * brightness, colour[1] * brightness, colour[2] * brightness, alpha


def pale(colour: Colour) -> Colour:
    """Half-way to white, so that text shows over a pool of its own colour."""
    return (colour[0] + 1) / 2, (colour[1] + 1) / 2, (colour[2] + 1) / 2, 1


@cache
def _lathe(profile: Profile, sides: int) -> Geom:
    """A flat-shaded solid, from a profile of (radius, height) turned about the vertical."""
    data = GeomVertexData("lathe", GeomVertexFormat.get_v3n3(), Geom.UH_static)
    vertex, normal = GeomVertexWriter(data, "vertex"), GeomVertexWriter(data, "normal")
    triangles = GeomTriangles(Geom.UH_static)
    angles = [(n + 0.5) * math.tau / sides for n in range(sides + 1)]
    for low, high in pairwise(profile):
        for a, b in pairwise(angles):
            corners = [
                Vec3(radius * math.cos(angle), radius * math.sin(angle), height)
                for (radius, height), angle in ((low, a), (low, b), (high, b), (high, a))
            ]
            first = vertex.get_write_row()
            facing = (corners[2] - corners[0]).cross(corners[3] - corners[1]).normalized()
            for corner in corners:
                vertex.add_data3(corner)
                normal.add_data3(facing)
            triangles.add_vertices(first, first + 1, first + 2)
            triangles.add_vertices(first, first + 2, first + 3)
    geom = Geom(data)
    geom.add_primitive(triangles)
    return geom


def solid(
    parent: NodePath[Any],
    profile: Profile,
    colour: Colour,
    at: tuple[float, float, float] = (0, 0, 0),
    scale: tuple[float, float, float] = (1, 1, 1),
    sides: int = 10,
) -> NodePath[Any]:
    node = GeomNode("solid")
    node.add_geom(_lathe(profile, sides))
    path = parent.attach_new_node(node)
    path.set_pos_hpr_scale(at, (0, 0, 0), scale)
    path.set_color(colour)
    if colour[3] < 1:
        path.set_transparency(TransparencyAttrib.M_alpha)
        path.set_depth_write(False)
    return path


def glow(
    parent: NodePath[Any], profile: Profile, colour: Colour, z: float, radius: float
) -> NodePath[Any]:
    """An unlit, round shape."""
    path = solid(parent, profile, colour, (0, 0, z), (radius,) * 3, 10 if profile is BALL else 32)
    path.set_light_off()
    return path


def card(
    parent: NodePath[Any], colour: Colour, x: float, z: float, width: float, height: float
) -> NodePath[Any]:
    """A rectangle that grows from its lower left corner when it is scaled."""
    maker = CardMaker("card")
    maker.set_frame(0, width, 0, height)
    path = parent.attach_new_node(maker.generate())
    path.set_pos(x, 0, z)
    path.set_color(colour)
    path.set_transparency(TransparencyAttrib.M_alpha)
    return path


def label(
    parent: NodePath[Any], text: str, x: float, z: float, size: float, colour: Colour = WHITE
) -> NodePath[TextNode]:
    node = TextNode("label")
    node.set_align(TextNode.A_center)
    node.set_text_color(colour)
    node.set_shadow(0.06, 0.06)
    node.set_text(text)
    path = parent.attach_new_node(node)
    path.set_pos(x, 0, z)
    path.set_scale(size)
    return path


def overlay(parent: NodePath[Any], height: float) -> NodePath[Any]:
    """A node in the scene that faces the camera, and is drawn over everything."""
    path = parent.attach_new_node("overlay")
    path.set_z(height)
    path.set_billboard_point_eye()
    path.set_light_off()
    path.set_depth_test(False)
    path.set_depth_write(False)
    path.set_bin("unsorted", 0)
    return path
