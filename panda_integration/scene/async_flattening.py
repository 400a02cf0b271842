"""Hooks that keep actors out of a flattening that runs on another thread.

Panda3D flattens a copy there, and then swaps it in for every node of the model. Actors must stay
the nodes that the game holds, with all that is below them, so only the scenery goes that way.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from direct.showbase.Loader import Loader
from panda3d import core
from panda3d.core import ModelFlattenRequest, NodePath, PandaNode

import gameplay_tags as gt
from panda_integration.scene.flatten_guards import (
    actors_in,
    guard,
    guard_all,
    is_guarded,
    skeleton,
    unguard,
)
from panda_integration.scene.graph import AnyPath, children_of, copy_without_hooks, subtrees
from panda_integration.scene.patches import Method, Patches
from panda_integration.scene.scene import Scene

_GROUP = "gameplay_tags scenery"
_SWITCHES = (core.LODNode, core.SelectiveChildNode)
"""Nodes that show one child at a time, so their children must not be merged."""


def hook_async_flattening(scene: Scene, patches: Patches) -> None:
    patches.wrap(Loader, "async_flatten_strong", partial(_flattening_around_actors, scene))
    patches.wrap(core.Loader, "load_async", partial(_refusing_bare_requests, scene))
    patches.wrap(core.AsyncTaskManager, "add", partial(_refusing_bare_requests, scene))
    for name in ("result", "get_model"):
        patches.wrap(ModelFlattenRequest, name, partial(_unguarding_results, scene))


def _refusing_bare_requests(scene: Scene, start: Method) -> Method:
    # A request cannot be given another model, and it flattens parts of its own in place.
    def start_task(self: object, *args: Any, **kwargs: Any) -> Any:
        task = args[0] if args else kwargs.get("request", kwargs.get("task"))
        if isinstance(task, ModelFlattenRequest):
            model = task.get_orig()
            if not all(map(is_guarded, actors_in(scene, model))):
                raise gt.GameplayTagError(
                    f"{NodePath.any_path(model)}: A ModelFlattenRequest would merge and move the "
                    "actors in it. Call loader.async_flatten_strong(model, inPlace=False), which "
                    "keeps them."
                )
        return start(self, *args, **kwargs)

    return start_task


def _unguarding_results(scene: Scene, get: Method) -> Method:
    def result(self: ModelFlattenRequest, *args: Any, **kwargs: Any) -> Any:
        if (flat := get(self, *args, **kwargs)) is not None:
            unguard(subtrees(flat))
            scene.adopt(NodePath.any_path(flat))
        return flat

    return result


def _flattening_around_actors(scene: Scene, flatten: Method) -> Method:
    def async_flatten_strong(
        self: Loader,
        model: Any,
        inPlace: bool = True,
        callback: Callable[..., object] | None = None,
        extraArgs: Sequence[Any] = (),
    ) -> Any:
        if not scene.is_open:
            return flatten(self, model, inPlace, callback, list(extraArgs))
        is_one = isinstance(model, NodePath)
        models = [model] if is_one else list(model)
        if not inPlace:
            copies = [_guarded_copy(scene, one) for one in models]
            return flatten(self, copies[0] if is_one else copies, False, callback, list(extraArgs))

        def call_back() -> None:
            if callback is not None:
                callback(model, *extraArgs)

        return _flatten_in_place(scene, self, flatten, models, call_back)

    return async_flatten_strong


def _guarded_copy(scene: Scene, model: AnyPath) -> AnyPath:
    original, copy = model.node(), copy_without_hooks(model.node())
    if actors := set(actors_in(scene, original)):
        pairs = zip(subtrees(original), subtrees(copy), strict=False)
        guard_all([*(new for old, new in pairs if old in actors), *actors_in(scene, copy)], copy)
    return NodePath(copy)


def _flatten_in_place(
    scene: Scene, loader: Loader, flatten: Method, models: list[AnyPath], done: Callable[[], None]
) -> Any:
    """Start flattening, and return Panda3D's handle, which can be awaited or cancelled."""
    jobs = [_Job(scene, model.node()) for model in models]

    def finish(results: list[AnyPath]) -> None:
        pairs = zip(jobs, results, strict=True)
        again = [NodePath.any_path(job.root) for job, flat in pairs if not job.land(flat.node())]
        jobs.clear()
        results[:] = models  # This list is also what awaiting the handle gives.
        if again:
            second = _flatten_in_place(scene, loader, flatten, again, done)
            # The game's handle now speaks for the second round.
            handle.requests, handle.done = second.requests, second.done
            handle.cancel, handle.cancelled = second.cancel, second.cancelled
        else:
            done()

    handle = flatten(loader, [job.copy() for job in jobs], False, finish, [])
    return handle


class _Scenery(NamedTuple):
    """Those children of one node that have nothing in them to keep."""

    parent: PandaNode
    children: list[PandaNode]


class _Job:
    """The flattening of one model: the whole of it or, if it has nodes to keep, its scenery."""

    def __init__(self, scene: Scene, root: PandaNode) -> None:
        self._scene, self.root = scene, root
        self._groups = None if self._is_all_scenery() else self._scenery()

    def copy(self) -> AnyPath:
        """What to flatten. Each group of scenery stays apart in it, under a numbered node."""
        if self._groups is None:
            return NodePath(copy_without_hooks(self.root))
        bundle = NodePath("scenery")
        for number, group in enumerate(self._groups):
            holder = bundle.attach_new_node("scenery").node()
            holder.set_tag(_GROUP, str(number))
            guard(holder)
            for child in group.children:
                holder.add_child(copy_without_hooks(child))
        return bundle

    def land(self, flat: PandaNode) -> bool:
        """Swap the flattened copy in. False if it is of a whole model that has actors by now."""
        if self._groups is not None:
            self._swap_scenery(self._groups, flat)
        elif self._is_all_scenery():
            NodePath.any_path(self.root).get_children().detach()
            self.root.copy_all_properties(flat)
            flat.replace_node(self.root)
        else:
            return False
        return True

    def _is_all_scenery(self) -> bool:
        return not actors_in(self._scene, self.root) and not self._kept()

    def _kept(self) -> list[PandaNode]:
        """The nodes that a copy cannot stand in for. Each stays, with all that is below it."""
        root, actors = self.root, actors_in(self._scene, self.root)
        kept = [node for node in actors if node != root]
        kept += filter(_is_animated, subtrees(root))
        if root in actors:  # It was asked for, and may be a whole level. Only its hitboxes stay.
            kept += (node for node in root.get_children() if node.is_collision_node())
        return kept

    def _scenery(self) -> list[_Scenery]:
        kept = self._kept()
        holders, untouched = set(nodes := skeleton(kept, self.root)), set(subtrees(*kept))
        groups = [
            _Scenery(node, [child for child in node.get_children() if child not in holders])
            for node in nodes
            if node not in untouched and not isinstance(node, _SWITCHES)
        ]
        return [group for group in groups if group.children]

    def _swap_scenery(self, groups: Sequence[_Scenery], flat: PandaNode) -> None:
        kept = self._kept()
        holders, untouched = set(skeleton(kept, self.root)), set(subtrees(*kept))
        for holder in children_of(flat):
            parent, old = groups[int(holder.get_tag(_GROUP))]
            # If the game has meanwhile moved some of it, or made it part of an actor, it stays.
            is_in_place = set(old) <= set(parent.get_children())
            if is_in_place and parent not in untouched and holders.isdisjoint(old):
                for child in reversed(old):
                    parent.remove_child(child)
                parent.steal_children(holder)


def _is_animated(node: PandaNode) -> bool:
    """Whether it is a rig or an exposed joint, whose copy no ``Actor`` would move."""
    joint_effect = core.CharacterJointEffect.get_class_type()
    return isinstance(node, core.Character) or node.has_effect(joint_effect)
