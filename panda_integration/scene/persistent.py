"""Tags stored on a node as a string tag, so that they survive files and copies."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import pairwise, starmap
from typing import Final

from panda3d.core import CompassEffect, NodePath, PandaNode

import gameplay_tags as gt
from gameplay_tags.adapter import KEY, split_names

from .graph import AnyPath

_GUARD: Final = "gameplay_tags flatten guard"


def stored_tags(path: AnyPath) -> list[gt.GameplayTag]:
    """The node's persistent tags, through redirects. An error gives the node's path."""
    names = split_names(path.get_tag(KEY))
    try:
        return list(map(gt.request, names))
    except gt.UnknownTagError:
        error = gt.current_registry().snapshot.unknown(n for n in names if not gt.try_request(n))
        error.args = (re.sub("(?m)^", lambda _: f"{path}: ", str(error)),)
        raise error from None


def tagged_paths(root: AnyPath) -> list[AnyPath]:
    """The root and the nodes below it, stashed or not, that have persistent tags."""
    node = root.node()
    has_any = node.get_num_children() or node.get_num_stashed()
    below = list(root.find_all_matches(f"**/={KEY};+s")) if has_any else []
    if len(below) > 1:
        below.sort(key=_scene_order())
    return [root, *below] if root.has_tag(KEY) else below


def _scene_order() -> Callable[[AnyPath], list[int]]:
    """A sort key for the order of a file, which ``find_all_matches`` does not keep."""
    positions: dict[PandaNode, dict[PandaNode, int]] = {}

    def position(parent: PandaNode, child: PandaNode) -> int:
        if parent not in positions:
            children = [*parent.get_children(), *parent.get_stashed()]
            positions[parent] = {node: n for n, node in enumerate(children)}
        return positions[parent][child]

    return lambda path: list(starmap(position, pairwise(reversed(path.get_nodes()))))


def guard(node: PandaNode) -> None:
    """Keep a node from being merged or dropped by flattening, and a persistent one in place."""
    # Flattening leaves alone a node with a Python tag, and the transform of one with a compass
    # effect. A compass with no properties does nothing else.
    pin = node.has_tag(KEY) and not node.has_effect(CompassEffect.get_class_type())
    node.set_python_tag(_GUARD, pin)
    if pin:
        node.set_effect(CompassEffect.make(NodePath(), 0))


def unguard(node: PandaNode) -> None:
    """Undo ``guard``, on its node or on a copy that flattening made of it."""
    if node.has_python_tag(_GUARD):
        if node.get_python_tag(_GUARD):
            node.clear_effect(CompassEffect.get_class_type())
        node.clear_python_tag(_GUARD)
