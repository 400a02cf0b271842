"""Hooks on the methods that remove, attach, copy and replace nodes.

Games call these often, and mostly on nodes with no tags, so each hook first rules that case out.
"""

from __future__ import annotations

from functools import partial
from typing import Any

from panda3d.core import NodePath, PandaNode

import gameplay_tags as gt
from panda_integration.scene.actors import has_actors
from panda_integration.scene.graph import AnyPath, children_of, copy_without_hooks
from panda_integration.scene.hooks.patches import Method, Patches
from panda_integration.scene.scene import Scene

_node_of, _key_of, _is_empty = NodePath.node, NodePath.get_key, NodePath.is_empty
_OWN_REFERENCES = 3
"""The references to a node with only one path: its parent's, the path's and our wrapper's."""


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
    actors, instances = scene.actors, scene.table.untagged_instances

    def remove_node(*args: Any, **kwargs: Any) -> None:
        if actors and not _is_empty(path := args[0]):
            node = _node_of(path)
            # The original of such an instance lives on, so nothing in it could end.
            is_shared = _key_of(path) in instances and node.get_ref_count() > _OWN_REFERENCES
            is_needed = not is_shared and has_actors([node], actors)
            del node  # Or it would be counted as a reference held by the game.
            if is_needed:
                scene.lifetime.remove(path, partial(remove, *args, **kwargs))
                return
        remove(*args, **kwargs)

    return remove_node


def _adopting_arrivals(scene: Scene, attach: Method) -> Method:
    untagged, instances = scene.table.untagged_paths, scene.table.untagged_instances
    stages = scene.stages

    def attach_to(*args: Any, **kwargs: Any) -> Any:
        path, render = args[0], stages.render
        is_untagged = _key_of(path) in untagged and not _node_of(path).has_tags()
        if not is_untagged and render and not _is_empty(path) and not render.is_ancestor_of(path):
            # Before it moves, so that an error leaves it out of the scene.
            is_untagged = _check_arrival(scene, path, args[1] if args[1:] else kwargs.get("other"))
        instance = attach(*args, **kwargs)
        if instance is not None and is_untagged:
            instances.add(_key_of(instance))
        elif instance is not None:
            scene.table.kept_members.clear()
        return instance

    return attach_to


def _check_arrival(scene: Scene, path: AnyPath, parent: object) -> bool:
    """Adopt what comes into the scene. True if it was searched, and has no actor."""
    if not isinstance(parent, NodePath) or _is_empty(parent):
        return False
    if not scene.stages.render.is_ancestor_of(parent):
        scene.table.forget_untagged()  # It may be joining a path that is cached as untagged.
        return False
    if has_actors([_node_of(path)], scene.actors):
        scene.lifetime.check_arrival(_node_of(path))
        scene.adopt(path)
        return False
    scene.table.untagged_paths.add(_key_of(path))
    return True


def _unsharing_tagged_nodes(scene: Scene, copy: Method) -> Method:
    # copy.copy() shares all below the root. Ursina makes each entity's model that way, so every
    # orc from one file would be the same actor.
    def copy_path(self: AnyPath) -> Any:
        if scene.is_open and not _is_empty(self) and has_actors(children_of(_node_of(self))):
            return NodePath(copy_without_hooks(_node_of(self)))
        return copy(self)

    return copy_path


def _adopting_copies(scene: Scene, copy: Method) -> Method:
    def copy_path(*args: Any, **kwargs: Any) -> Any:
        if (result := copy(*args, **kwargs)) and has_actors([result.node()]):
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
    def replace_node(self: PandaNode, *args: Any, **kwargs: Any) -> None:
        replace(self, *args, **kwargs)
        old, new = NodePath.any_path(*args, *kwargs.values()), NodePath.any_path(self)
        if actor := scene.actors.get(old.node()):
            scene.table.forget_path(actor)
            if new.node() not in scene.actors:
                scene.table.move(actor, new.node())
        scene.adopt(new)

    return replace_node
