"""Hooks that keep every kind of flattening from merging, moving or dropping an actor."""

from __future__ import annotations

from collections.abc import Container, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from panda3d.core import ModelNode, NodePath, PandaNode, SceneGraphReducer

from panda_integration.scene.async_flattening import hook_async_flattening
from panda_integration.scene.flatten_guards import actors_in, guard_all, skeleton, unguard
from panda_integration.scene.graph import AnyPath
from panda_integration.scene.patches import Method, Patches
from panda_integration.scene.scene import Scene


def hook_flattening(scene: Scene, patches: Patches) -> None:
    for name in ("flatten_light", "flatten_medium", "flatten_strong"):
        patches.wrap(NodePath, name, partial(_guarding_paths, scene))
    for name in ("apply_attribs", "flatten"):
        patches.wrap(SceneGraphReducer, name, partial(_guarding_nodes, scene))
    hook_async_flattening(scene, patches)


def _guarding_paths(scene: Scene, flatten: Method) -> Method:
    def flatten_path(self: AnyPath) -> Any:
        if not self:
            return flatten(self)
        with _actors_guarded(scene, self):
            return flatten(self)

    return flatten_path


def _guarding_nodes(scene: Scene, flatten: Method) -> Method:
    def flatten_node(self: SceneGraphReducer, *args: Any, **kwargs: Any) -> Any:
        root = args[0] if args else kwargs.get("root", kwargs.get("node"))
        if not isinstance(root, PandaNode):
            return flatten(self, *args, **kwargs)
        with _actors_guarded(scene, NodePath.any_path(root)):
            return flatten(self, *args, **kwargs)

    return flatten_node


@contextmanager
def _actors_guarded(scene: Scene, root: AnyPath) -> Iterator[None]:
    with ExitStack() as undo:
        if actors := actors_in(scene, root.node()):
            holders = set(skeleton(actors, root.node()))
            for parent, instances in list(_instances_among(holders, root)):
                undo.enter_context(_kept_out(parent, instances))
            undo.callback(unguard, guard_all(actors, root.node()))
        yield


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
    # Above an instance that it cannot copy, Panda3D leaves the colours that ours must inherit.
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
        # Each goes to the end in its turn, for a switch or a level of detail goes by their order.
        for child, sort in children[first:]:
            child.unstash(sort)
