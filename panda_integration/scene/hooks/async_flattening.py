"""Hooks that keep actors out of a flattening that runs on another thread.

Panda3D flattens a copy there, and then swaps it in for the model's nodes. Actors must stay the
nodes that the game holds, so a model that has any is flattened on the calling thread instead.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

from direct.showbase.Loader import Loader
from panda3d import core
from panda3d.core import NodePath, PandaNode

import gameplay_tags as gt
from panda_integration.scene.graph import AnyPath, is_empty, name_of, subtrees
from panda_integration.scene.hooks.patches import Method, Patches
from panda_integration.scene.scene import Scene


def hook_async_flattening(scene: Scene, patches: Patches) -> None:
    patches.wrap(Loader, "async_flatten_strong", partial(_flattening_actors_now, scene))
    patches.wrap(Loader, "_Loader__asyncFlattenDone", partial(_keeping_late_actors, scene))
    patches.wrap(core.Loader, "load_async", partial(_refusing_bare_requests, scene))
    patches.wrap(core.AsyncTaskManager, "add", partial(_refusing_bare_requests, scene))


def _flattening_actors_now(scene: Scene, flatten: Method) -> Method:
    def async_flatten_strong(self: Loader, *args: Any, **kwargs: Any) -> Any:
        model: Any = args[0] if args else kwargs.get("model")
        is_several = isinstance(model, (Collection, core.NodePathCollection))
        models = model if is_several and not isinstance(model, NodePath) else [model]
        if any(map(scene.has_actors_in, models)):
            return _flatten_now(partial(flatten, self), *args, **kwargs)
        paths = [one for one in models if isinstance(one, NodePath) and not is_empty(one)]
        nodes = set(subtrees(*map(NodePath.node, paths)))
        handle = flatten(self, *args, **kwargs)
        if scene.is_open:
            scene.adoption.merging.append((handle.done, nodes))
        return handle

    return async_flatten_strong


def _flatten_now(
    start: Method,
    model: Any,
    inPlace: bool = True,
    callback: Callable[..., object] | None = None,
    extraArgs: Sequence[object] = (),
) -> Any:
    """Returns Panda3D's handle, which reports in a later frame, as the game expects."""
    is_one = isinstance(model, NodePath)
    flat = [one if inPlace else _whole_copy(one) for one in ([model] if is_one else model)]
    for one in flat:
        NodePath.flatten_strong(one)

    def finish(_: object) -> None:
        handle.objects[:] = flat
        if callback is not None:
            callback(flat[0] if is_one else flat, *extraArgs)

    stand_in = NodePath("stand-in")
    handle = start(stand_in if is_one and not inPlace else [stand_in], False, finish)
    handle.requestList[:] = map(_finished, flat)  # These are what awaiting the handle gives.
    return handle


def _finished(result: AnyPath) -> core.AsyncFuture:
    future = core.AsyncFuture()
    future.set_result(result)
    return future


def _whole_copy(model: AnyPath) -> AnyPath:
    def kinds(root: AnyPath) -> set[str]:
        return {node.type.name for node in subtrees(NodePath.node(root), stashed=False)}

    copy = NodePath.copy_to(model, NodePath())
    if lost := kinds(model) - kinds(copy):
        raise gt.GameplayTagError(
            f"{name_of(model)}: A model with actors is copied to be flattened with inPlace=False, "
            f"and Panda3D cannot copy its {', '.join(sorted(lost))}. Flatten it in place."
        )
    return copy


def _keeping_late_actors(scene: Scene, swap: Method) -> Method:
    # The game may have attached an actor to the model since the flattening began.
    def swap_in(
        self: Loader,
        copies: list[AnyPath],
        is_list: bool,
        callback: Callable[..., object] | None,
        models: Sequence[AnyPath],
        extra: Sequence[object],
    ) -> None:
        scene.adoption.drop_merged()
        if not any(map(scene.has_actors_in, models)):
            swap(self, copies, is_list, callback, models, extra)
            return
        for model in models:
            NodePath.flatten_strong(model)
        copies[:] = models
        if callback is not None:
            callback(models if is_list else models[0], *extra)

    return swap_in


def _refusing_bare_requests(scene: Scene, start: Method) -> Method:
    def start_task(*args: Any, **kwargs: Any) -> Any:
        for task in (*args, *kwargs.values()):
            if isinstance(task, core.ModelFlattenRequest):
                _refuse_actors(scene, task.get_orig())
        return start(*args, **kwargs)

    return start_task


def _refuse_actors(scene: Scene, model: PandaNode) -> None:
    if scene.has_actors_in(model):
        raise gt.GameplayTagError(
            f"{name_of(NodePath.any_path(model))}: A ModelFlattenRequest would merge and move the "
            "actors in it. Call loader.async_flatten_strong(model), which keeps them."
        )
