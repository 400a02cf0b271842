"""Hooks on Panda3D's own loader, through which every form of ``load_model`` passes."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from functools import partial
from typing import Any

from panda3d.core import Loader, ModelLoadRequest, ModelPool, NodePath, PandaNode

from panda_integration.scene.actors import Origin, addresses, tagged_nodes
from panda_integration.scene.graph import AnyPath
from panda_integration.scene.hooks.patches import Method, Patches
from panda_integration.scene.model_files import as_shipped, file_of, mend
from panda_integration.scene.scene import Scene

on_tagged_load: ContextVar[Callable[[AnyPath], None] | None] = ContextVar("load", default=None)
"""A callback for each model with tags that this thread loads."""


def hook_loading(scene: Scene, patches: Patches) -> None:
    patches.wrap(Loader, "load_sync", partial(_adopting_loads, scene))
    patches.wrap(Loader, "make_async_request", _preferring_shipped)
    # A load callback, or the code after an await, runs before our task. Both get the model through
    # these methods.
    for name in ("result", "get_model"):
        patches.wrap(ModelLoadRequest, name, partial(_adopting_results, scene))
    patches.wrap(ModelPool, "load_model", _mending_pooled)


def _welcome(scene: Scene, model: PandaNode | None, asked_for: Any) -> None:
    if model is None or not scene.is_open:
        return
    file = file_of(model, asked_for)
    mend(model, file)
    if not (nodes := tagged_nodes(NodePath.any_path(model))):
        return
    scene.adoption.adopt_nodes(nodes)
    for node, address in addresses(model) if scene.records_origins else ():
        if (actor := scene.actors.get(node)) and actor.origin is None:
            actor.origin = Origin(str(file), address)
    if (tell := on_tagged_load.get()) is not None:
        tell(NodePath.any_path(model))


def _adopting_loads(scene: Scene, load: Method) -> Method:
    def load_sync(self: Loader, filename: Any, *args: Any, **kwargs: Any) -> Any:
        model = load(self, as_shipped(filename), *args, **kwargs)
        _welcome(scene, model, filename)
        return model

    return load_sync


def _preferring_shipped(make: Method) -> Method:
    def make_async_request(self: Loader, filename: Any, *args: Any, **kwargs: Any) -> Any:
        return make(self, as_shipped(filename), *args, **kwargs)

    return make_async_request


def _adopting_results(scene: Scene, get: Method) -> Method:
    def result(self: ModelLoadRequest, *args: Any, **kwargs: Any) -> Any:
        model = get(self, *args, **kwargs)
        _welcome(scene, model, self.filename)
        return model

    return result


def _mending_pooled(load: Method) -> Method:
    # The pool's own model is a template for copies, so it gets no actors.
    def load_model(filename: Any, *args: Any, **kwargs: Any) -> Any:
        model = load(as_shipped(filename), *args, **kwargs)
        if model is not None:
            mend(model, file_of(model, filename))
        return model

    return load_model
