"""Marks that make Panda3D's flattening leave a node as it is, and where it is."""

from __future__ import annotations

from collections.abc import Iterable

from panda3d.core import CompassEffect, NodePath, PandaNode, RenderEffect, ShowBoundsEffect

from gameplay_tags.adapter import KEY
from panda_integration.scene.graph import all_parents, subtrees
from panda_integration.scene.scene import Scene

_GUARD = "gameplay_tags flatten guard"


def actors_in(scene: Scene, root: PandaNode) -> list[PandaNode]:
    """The nodes at and below the root that are actors, or will be once they are adopted."""
    actors = scene.actors
    return [n for n in subtrees(root) if n in actors or n.has_tag(KEY)] if scene.is_open else []


def skeleton(nodes: Iterable[PandaNode], root: PandaNode) -> list[PandaNode]:
    """The nodes, the root and every node between them, in the order of a file."""
    holders, unvisited = {root}, list(nodes)
    while unvisited:
        if (node := unvisited.pop()) not in holders:
            holders.add(node)
            unvisited += all_parents(node)
    return [node for node in subtrees(root) if node in holders]


def is_guarded(node: PandaNode) -> bool:
    return node.has_python_tag(_GUARD)


def guard(node: PandaNode) -> None:
    # Flattening keeps a node with a Python tag, and the transform of one with a compass effect,
    # which does nothing else if it has no properties. The copies that it makes of an instance
    # share the Python tag, so it takes the second effect to keep them apart.
    if is_guarded(node):
        return
    effects: list[RenderEffect] = [CompassEffect.make(NodePath(), 0), ShowBoundsEffect.make()]
    added = [effect for effect in effects if not node.has_effect(effect.get_type())]
    node.set_python_tag(_GUARD, [effect.get_type() for effect in added])
    for effect in added:
        node.set_effect(effect)


def guard_all(actors: list[PandaNode], root: PandaNode) -> list[PandaNode]:
    """Guard the actors, and each parent of a stashed one: no transform is passed on to those."""
    holders = set(nodes := skeleton(actors, root))
    guarded = actors + [node for node in nodes if not holders.isdisjoint(node.get_stashed())]
    for node in guarded:
        guard(node)
    return guarded


def unguard(nodes: Iterable[PandaNode]) -> None:
    for node in filter(is_guarded, nodes):
        for kind in node.get_python_tag(_GUARD) or ():
            node.clear_effect(kind)
        node.clear_python_tag(_GUARD)
