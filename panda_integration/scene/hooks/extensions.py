"""The members that the plugin adds to ``NodePath``."""

from __future__ import annotations

from panda3d.core import NodePath

import gameplay_tags as gt
from panda_integration.scene import current
from panda_integration.scene.graph import EMPTY_PATH, AnyPath
from panda_integration.scene.hooks.patches import Patches
from panda_integration.scene.nodes import tags_of, try_get_tags


class _NoNodeError(gt.ArgumentValueError, AttributeError):
    """Raised for an empty path. It is an ``AttributeError`` too, so ``hasattr`` gives False."""


def extend_node_path(patches: Patches) -> None:
    patches.add(NodePath, "gameplay_tags", property(gameplay_tags))
    for method in (add_gameplay_tag, remove_gameplay_tag, has_gameplay_tag):
        patches.add(NodePath, method.__name__, method)


def gameplay_tags(self: AnyPath) -> gt.TagCountContainer:
    """This node's gameplay tags. Just reading them, as a debugger does, creates no actor."""
    if NodePath.is_empty(self):
        raise _NoNodeError(EMPTY_PATH)
    scene, node = current.current_scene(), NodePath.node(self)
    if actor := scene.actors.get(node):
        return actor.tags
    tags = try_get_tags(self)
    return scene.adoption.lend(node) if tags is None else tags


def add_gameplay_tag(self: AnyPath, tag: gt.TagLike) -> None:
    """Raise the count of a gameplay tag on this node by one."""
    tag = gt.request(tag)  # First, so that a misspelt name attaches no container.
    tags_of(self).add(tag)


def remove_gameplay_tag(self: AnyPath, tag: gt.TagLike) -> None:
    """Lower the plain count of a gameplay tag on this node by one."""
    tags = try_get_tags(self)  # Not tags_of: a refusal must not make the node an actor.
    (gt.TagCountContainer() if tags is None else tags).remove(tag)


def has_gameplay_tag(self: AnyPath, tag: gt.TagLike) -> bool:
    """Whether this node holds the gameplay tag, or one below it."""
    scene = None if NodePath.is_empty(self) else current.scene
    if scene and (actor := scene.actors.get(NodePath.node(self))):
        return actor.tags.has(tag)
    return (try_get_tags(self) or gt.FrozenTagContainer()).has(tag)
