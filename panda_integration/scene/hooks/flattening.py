"""Hooks that keep flattening from merging, moving or dropping an actor."""

from __future__ import annotations

from collections.abc import Container, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from panda3d import core
from panda3d.core import ModelNode, NodePath, PandaNode

from gameplay_tags.adapter import KEY
from panda_integration.scene.graph import AnyPath, subtrees
from panda_integration.scene.hooks.patches import Method, Patches
from panda_integration.scene.scene import Scene

_GUARD = "gameplay_tags flatten guard"


def hook_flattening(scene: Scene, patches: Patches) -> None:
    for name in ("flatten_light", "flatten_medium", "flatten_strong"):
        patches.wrap(NodePath, name, partial(_keeping_actors, scene))
    for name in ("apply_attribs", "flatten"):
        patches.wrap(core.SceneGraphReducer, name, partial(_keeping_actors, scene))


def _keeping_actors(scene: Scene, flatten: Method) -> Method:
    def flatten_around_actors(*args: Any, **kwargs: Any) -> Any:
        roots = [one for one in (*args, *kwargs.values()) if scene.has_actors_in(one)]
        with ExitStack() as undo:
            for root in roots:
                path = NodePath(root) if isinstance(root, NodePath) else NodePath.any_path(root)
                _guard_actors(scene, path, undo)
            return flatten(*args, **kwargs)

    return flatten_around_actors


def _guard_actors(scene: Scene, root: AnyPath, undo: ExitStack) -> None:
    nodes = list(subtrees(root.node()))
    actors = {node for node in nodes if node in scene.actors or node.has_tag(KEY)}
    holders, unvisited = {root.node()}, list(actors)
    while unvisited:
        if (node := unvisited.pop()) not in holders:
            holders.add(node)
            unvisited += node.get_parents()
    for parent, instances in list(_instances_among(holders, root)):
        undo.enter_context(_kept_out(parent, instances))
    for node in filter(holders.__contains__, nodes):
        # Flattening passes no transform on to a stashed child, so its parent must keep it.
        if node in actors or not holders.isdisjoint(node.get_stashed()):
            _guard(node, undo)


def _guard(node: PandaNode, undo: ExitStack) -> None:
    # Flattening keeps a node with a Python tag, and the transform of one with a compass effect,
    # which does nothing else if it has no properties.
    node.set_python_tag(_GUARD, True)
    undo.callback(node.clear_python_tag, _GUARD)
    if not node.has_effect(compass := core.CompassEffect.get_class_type()):
        node.set_effect(core.CompassEffect.make(NodePath(), 0))
        undo.callback(node.clear_effect, compass)


def _instances_among(
    holders: Container[PandaNode], root: AnyPath
) -> Iterator[tuple[AnyPath, dict[int, AnyPath]]]:
    """The topmost holders that have several parents: for each parent, by their indices in it."""
    unvisited = [root]
    while unvisited:
        parent, instances = unvisited.pop(), {}
        for index, node in enumerate(parent.node().get_children()):
            if node not in holders:
                continue
            if node.get_num_parents() > 1:
                instances[index] = NodePath(parent, node)
            else:
                unvisited.append(NodePath(parent, node))
        if instances:
            yield parent, instances


@contextmanager
def _kept_out(parent: AnyPath, instances: dict[int, AnyPath]) -> Iterator[None]:
    """Hide instances from flattening, which would put a copy in the place of each."""
    sorts = {index: parent.node().get_child_sort(index) for index in instances}
    for instance in instances.values():
        instance.stash()  # By its path: PandaNode's methods would reroute the game's other paths.
    # Panda3D applies no colours above an instance that it cannot copy. Add such an instance, so
    # that the stashed ones still inherit their colours.
    stopper, second_parent = ModelNode("stopper"), PandaNode("second parent")
    stopper.set_preserve_transform(ModelNode.PT_no_touch)
    second_parent.add_child(stopper)
    parent.node().add_child(stopper)
    try:
        yield
    finally:
        node = parent.node()
        node.remove_child(stopper)
        children = [
            (parent.get_child(n), node.get_child_sort(n)) for n in range(len(node.children))
        ]
        first = min(*instances, len(children))
        for index, instance in instances.items():
            children.insert(index, (instance, sorts[index]))
        # Unstash in order, because a SwitchNode or an LODNode depends on the order of its children.
        for child, sort in children[first:]:
            child.unstash(sort)
