"""Hooks that keep every kind of flattening from merging, moving or dropping an actor."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from direct.showbase.Loader import Loader
from panda3d.core import (
    CompassEffect,
    ModelFlattenRequest,
    NodePath,
    PandaNode,
    RenderEffect,
    SceneGraphReducer,
    ShowBoundsEffect,
)

from gameplay_tags.adapter import KEY

from .graph import AnyPath, all_parents, children_of, copy_without_hooks, subtrees
from .patches import Method, Patches
from .scene import Scene

_GUARD = "gameplay_tags flatten guard"
_GROUP = "gameplay_tags scenery"


def hook_flattening(scene: Scene, patches: Patches) -> None:
    for name in ("flatten_light", "flatten_medium", "flatten_strong"):
        patches.wrap(NodePath, name, partial(_guarding_paths, scene))
    for name in ("apply_attribs", "flatten"):
        patches.wrap(SceneGraphReducer, name, partial(_guarding_nodes, scene))
    patches.wrap(Loader, "async_flatten_strong", partial(_flattening_around_actors, scene))
    for name in ("result", "get_model"):
        patches.wrap(ModelFlattenRequest, name, partial(_unguarding_results, scene))


def _actors_in(scene: Scene, root: PandaNode) -> list[PandaNode]:
    actors = scene.actors
    return [n for n in subtrees(root) if n in actors or n.has_tag(KEY)] if scene.is_open else []


def _skeleton(actors: Iterable[PandaNode], root: PandaNode) -> list[PandaNode]:
    """The actors and every node between them and the root, in the order of a file."""
    holders, unvisited = {root}, list(actors)
    while unvisited:
        if (node := unvisited.pop()) not in holders:
            holders.add(node)
            unvisited += all_parents(node)
    return [node for node in subtrees(root) if node in holders]


def _guard(node: PandaNode) -> None:
    # Flattening keeps a node with a Python tag, and the transform of one with a compass effect,
    # which does nothing else if it has no properties. The copies that it makes of an instance
    # share the Python tag, so it takes the second effect to keep them apart.
    if node.has_python_tag(_GUARD):
        return
    effects: list[RenderEffect] = [CompassEffect.make(NodePath(), 0), ShowBoundsEffect.make()]
    added = [effect for effect in effects if not node.has_effect(effect.get_type())]
    node.set_python_tag(_GUARD, [effect.get_type() for effect in added])
    for effect in added:
        node.set_effect(effect)


def _guard_all(actors: list[PandaNode], root: PandaNode) -> list[PandaNode]:
    """Guard the actors, and each parent of a stashed one: no transform is passed on to those."""
    holders = set(skeleton := _skeleton(actors, root))
    guarded = actors + [node for node in skeleton if not holders.isdisjoint(node.get_stashed())]
    for node in guarded:
        _guard(node)
    return guarded


def _unguard(nodes: Iterable[PandaNode]) -> None:
    for node in nodes:
        if node.has_python_tag(_GUARD):
            for kind in node.get_python_tag(_GUARD) or ():
                node.clear_effect(kind)
            node.clear_python_tag(_GUARD)


@contextmanager
def _actors_guarded(scene: Scene, root: PandaNode) -> Iterator[None]:
    if not (actors := _actors_in(scene, root)):
        yield
        return
    guarded = _guard_all(actors, root)
    try:
        yield
    finally:
        _unguard([*guarded, *subtrees(root)])
    scene.adopt(NodePath.any_path(root))  # Flattening splits instances into copies.


def _guarding_paths(scene: Scene, flatten: Method) -> Method:
    def flatten_path(self: AnyPath) -> Any:
        if not self:
            return flatten(self)
        with _actors_guarded(scene, self.node()):
            return flatten(self)

    return flatten_path


def _guarding_nodes(scene: Scene, flatten: Method) -> Method:
    def flatten_node(self: SceneGraphReducer, *args: Any, **kwargs: Any) -> Any:
        root = args[0] if args else kwargs.get("root", kwargs.get("node"))
        if not isinstance(root, PandaNode):
            return flatten(self, *args, **kwargs)
        with _actors_guarded(scene, root):
            return flatten(self, *args, **kwargs)

    return flatten_node


def _unguarding_results(scene: Scene, get: Method) -> Method:
    def result(self: ModelFlattenRequest, *args: Any, **kwargs: Any) -> Any:
        if (flat := get(self, *args, **kwargs)) is not None:
            _unguard(subtrees(flat))
            scene.adopt(NodePath.any_path(flat))
        return flat

    return result


class _Scenery(NamedTuple):
    """Those children of one node that have no actors in them."""

    parent: PandaNode
    children: list[PandaNode]


def _scenery_of(scene: Scene, root: PandaNode) -> list[_Scenery]:
    holders = set(skeleton := _skeleton(_actors_in(scene, root), root))
    groups = [
        _Scenery(node, [child for child in node.get_children() if child not in holders])
        for node in skeleton
    ]
    return [group for group in groups if group.children]


def _bundle(groups: Sequence[_Scenery]) -> AnyPath:
    """A copy of the scenery, in which each group stays apart under a numbered node."""
    bundle = NodePath("scenery")
    for number, group in enumerate(groups):
        holder = bundle.attach_new_node("scenery").node()
        holder.set_tag(_GROUP, str(number))
        _guard(holder)
        for child in group.children:
            holder.add_child(copy_without_hooks(child))
    return bundle


def _swap_in(scene: Scene, groups: Sequence[_Scenery], flat: AnyPath) -> None:
    for holder in children_of(flat.node()):
        parent, old = groups[int(holder.get_tag(_GROUP))]
        # If the game has meanwhile moved some of it, or put an actor in it, it stays as it is.
        is_in_place = set(old) <= set(parent.get_children())
        if is_in_place and not any(_actors_in(scene, child) for child in old):
            for child in reversed(old):
                parent.remove_child(child)
            parent.steal_children(holder)


def _guarded_copy(scene: Scene, model: AnyPath) -> AnyPath:
    original, copy = model.node(), copy_without_hooks(model.node())
    actors = set(_actors_in(scene, original))
    pairs = zip(subtrees(original), subtrees(copy), strict=False)
    _guard_all([new for old, new in pairs if old in actors or new.has_tag(KEY)], copy)
    return NodePath(copy)


def _flattening_around_actors(scene: Scene, flatten: Method) -> Method:
    # Panda3D flattens a copy on another thread, and then swaps it in for every node of the model.
    # Actors must stay the nodes that the game holds, so only what is around them goes that way.
    def async_flatten_strong(
        self: Loader,
        model: Any,
        inPlace: bool = True,
        callback: Callable[..., object] | None = None,
        extraArgs: Sequence[Any] = (),
    ) -> Any:
        is_one = isinstance(model, NodePath)
        models = [model] if is_one else list(model)
        if not any(_actors_in(scene, one.node()) for one in models):
            return flatten(self, model if is_one else models, inPlace, callback, list(extraArgs))
        if not inPlace:
            copies = [_guarded_copy(scene, one) for one in models]
            return flatten(self, copies[0] if is_one else copies, False, callback, list(extraArgs))
        sceneries = [_scenery_of(scene, one.node()) for one in models]

        def finish(results: list[AnyPath]) -> None:
            for groups, flat in zip(sceneries, results, strict=True):
                _swap_in(scene, groups, flat)
            sceneries.clear()
            results[:] = models  # This list is also what awaiting the request gives.
            if callback is not None:
                callback(model, *extraArgs)

        return flatten(self, list(map(_bundle, sceneries)), False, finish, [])

    return async_flatten_strong
