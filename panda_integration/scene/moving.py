"""Hooks on the methods that remove, attach, copy and replace nodes.

Games call these often, and mostly on nodes with no tags, so each hook first rules that case out.
"""

from __future__ import annotations

from collections.abc import Container
from functools import partial
from typing import Any

from panda3d.core import NodePath, PandaNode

import gameplay_tags as gt
from panda_integration.scene.graph import AnyPath, copy_without_hooks
from panda_integration.scene.patches import Method, Patches
from panda_integration.scene.persistent import has_tags_below
from panda_integration.scene.scene import Scene
from panda_integration.scene.table import NOWHERE

_MOST_PROBED = 32


def hook_moving(scene: Scene, patches: Patches) -> None:
    patches.wrap(NodePath, "remove_node", partial(_ending_actors, scene))
    for name in ("reparent_to", "wrt_reparent_to", "instance_to", "instance_under_node"):
        patches.wrap(NodePath, name, partial(_adopting_arrivals, scene))
    patches.wrap(NodePath, "__copy__", partial(_unsharing_tagged_nodes, scene))
    for name in ("copy_to", "__copy__", "__deepcopy__"):
        patches.wrap(NodePath, name, partial(_adopting_copies, scene))
    for name in ("copy_subgraph", "make_copy", "__copy__", "__deepcopy__"):
        patches.wrap(PandaNode, name, partial(_adopting_node_copies, scene))
    patches.wrap(PandaNode, "replace_node", partial(_following_replacements, scene))


def _ending_actors(scene: Scene, remove: Method) -> Method:
    actors = scene.actors

    def remove_node(self: AnyPath, current_thread: Any = None) -> None:
        if actors and self:
            node = self.node()
            is_in_doubt = node in actors or node.get_num_children() or node.get_num_stashed()
            if is_in_doubt and _may_hold_actors(node, actors):
                del node  # It would pass for a reference of the game's.
                scene.lifetime.remove(self, remove)
                return
        remove(self)  # The thread that Panda3D takes by default is the only right one.

    return remove_node


def _may_hold_actors(root: PandaNode, actors: Container[PandaNode]) -> bool:
    """False if a short look shows that the subtree has none. It may then be freed at once."""
    nodes = [root]
    for node in nodes:
        if node in actors or node.get_num_stashed():
            return True
        if count := node.get_num_children():
            if len(nodes) + count > _MOST_PROBED:
                return True
            nodes += node.get_children()
    return False


def _adopting_arrivals(scene: Scene, attach: Method) -> Method:
    in_scene, losses = scene.render.is_ancestor_of, scene.lifetime.losses

    def attach_to(self: AnyPath, other: AnyPath, *args: Any, **kwargs: Any) -> Any:
        # Only what comes from outside is searched, and before it moves, so an error leaves it out.
        if self and not in_scene(self) and other and in_scene(other):
            node = self.node()
            if losses or node.has_tags() or has_tags_below(self, node):
                scene.lifetime.check_arrival(node)
                scene.adopt(self)
        return attach(self, other, *args, **kwargs) if args or kwargs else attach(self, other)

    return attach_to


def _unsharing_tagged_nodes(scene: Scene, copy: Method) -> Method:
    # copy.copy() shares all below the root. Ursina makes each entity's model that way, so every
    # orc from one file would be the same actor.
    def copy_path(self: AnyPath) -> Any:
        if scene.is_open and self and has_tags_below(self, self.node()):
            return NodePath(copy_without_hooks(self.node()))
        return copy(self)

    return copy_path


def _adopting_copies(scene: Scene, copy: Method) -> Method:
    def copy_path(self: AnyPath, *args: Any, **kwargs: Any) -> Any:
        result = copy(self, *args, **kwargs)
        if result and ((node := result.node()).has_tags() or has_tags_below(result, node)):
            try:
                scene.adopt(result)
            except gt.GameplayTagError:
                result.detach_node()  # The caller never gets a handle to it.
                raise
        return result

    return copy_path


def _adopting_node_copies(scene: Scene, copy: Method) -> Method:
    def copy_node(self: PandaNode, *args: Any, **kwargs: Any) -> Any:
        if (result := copy(self, *args, **kwargs)) is not None:
            scene.adopt(NodePath.any_path(result))
        return result

    return copy_node


def _following_replacements(scene: Scene, replace: Method) -> Method:
    # Panda3D points every NodePath to the old node at the new one, so the actor goes with them.
    def replace_node(self: PandaNode, other: PandaNode) -> None:
        replace(self, other)
        path = NodePath.any_path(self)
        if actor := scene.actors.get(other):
            actor.path = NOWHERE
            if self not in scene.actors:
                scene.table.move(actor, path.node())
        scene.adopt(path)

    return replace_node
