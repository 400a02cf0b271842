"""The methods that the plugin adds to Panda3D's classes, and those that it wraps."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from contextlib import ExitStack
from functools import wraps
from typing import Any

from direct.actor.Actor import Actor
from direct.showbase.Loader import Loader
from panda3d.core import NodePath

import gameplay_tags as gt
from gameplay_tags.adapter import KEY

from . import current
from .graph import AnyPath, descendants
from .nodes import tags_of, try_get_tags
from .persistent import guard, unguard

Method = Callable[..., Any]


def patch_engine(undo: ExitStack) -> None:
    """Install every extension and wrapper. Closing ``undo`` restores what was there."""
    methods: dict[str, Any] = NodePath.DtoolClassDict
    undo.callback(_forget_cached_methods)
    extensions = {
        "gameplay_tags": property(tags_of),
        "add_gameplay_tag": add_gameplay_tag,
        "remove_gameplay_tag": remove_gameplay_tag,
        "has_gameplay_tag": has_gameplay_tag,
    }
    wrappers = {name: wrap(methods[name]) for wrap, names in _WRAPPED.items() for name in names}
    for name, new in (extensions | wrappers).items():
        undo.callback(_restore, methods, name, new, methods.get(name))
        methods[name] = new
    _forget_cached_methods()
    for owner, names, wrap in (
        (Loader, ("load_model", "loadModel"), _adopting_loads),
        (Actor, ("load_model", "loadModel"), _adopting_parts),
        (Actor, ("flush",), _ending_children),
    ):
        for name in names:
            old = getattr(owner, name)
            setattr(owner, name, new := wrap(old))
            undo.callback(_restore_attribute, owner, name, new, old)


# Where another library has since wrapped ours, it stays; ours then only passes calls through.


def _restore(methods: dict[str, Any], name: str, ours: object, old: object) -> None:
    if methods.get(name) is ours:
        if old is None:
            del methods[name]
        else:
            methods[name] = old


def _restore_attribute(owner: type, name: str, ours: object, old: object) -> None:
    if getattr(owner, name) is ours:
        setattr(owner, name, old)


def _forget_cached_methods() -> None:
    # Writing to DtoolClassDict goes behind the back of the interpreter's method caches.
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(NodePath))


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
    if self and current.scene and (actor := current.scene.actors.get(self.node())):
        return actor.tags.has(tag)
    return (try_get_tags(self) or gt.FrozenTagContainer()).has(tag)


def _ending_actors(remove: Method) -> Method:
    @wraps(remove)
    def remove_node(self: AnyPath, *args: Any, **kwargs: Any) -> None:
        try:
            if current.scene and current.scene.actors and not NodePath.is_empty(self):
                current.scene.lifetime.before_removal(self)
        finally:
            remove(self, *args, **kwargs)

    return remove_node


def _adopting_copies(copy: Method) -> Method:
    @wraps(copy)
    def copy_to(self: AnyPath, *args: Any, **kwargs: Any) -> Any:
        result = copy(self, *args, **kwargs)
        if result and current.scene:
            try:
                current.scene.adoption.adopt(result)
            except gt.GameplayTagError:
                result.detach_node()  # The caller never gets a handle to it.
                raise
        return result

    return copy_to


def _guarding_actors(flatten: Method) -> Method:
    @wraps(flatten)
    def flatten_around_actors(self: AnyPath) -> Any:
        if NodePath.is_empty(self) or not current.scene:
            return flatten(self)
        root = self.node()
        tagged = [
            n for n in (root, *descendants(root)) if n in current.scene.actors or n.has_tag(KEY)
        ]
        if not tagged:
            return flatten(self)
        for node in tagged:
            guard(node)
        try:
            result = flatten(self)
        finally:
            for node in (*tagged, *descendants(self.node())):
                unguard(node)
        current.scene.adoption.adopt(self)  # Flattening splits instances into copies.
        return result

    return flatten_around_actors


def _adopting_loads(load: Method) -> Method:
    @wraps(load)
    def load_model(*args: Any, **kwargs: Any) -> Any:
        result = load(*args, **kwargs)
        if current.scene:
            scene = current.scene.adoption
            for model in result if isinstance(result, list) else [result]:
                if isinstance(model, NodePath):
                    scene.adopt(model)
                elif model is not None:
                    scene.awaited += model.requestList
        return result

    return load_model


def _adopting_parts(load: Method) -> Method:
    @wraps(load)
    def load_model(self: AnyPath, *args: Any, **kwargs: Any) -> Any:
        result = load(self, *args, **kwargs)
        if current.scene and self:
            current.scene.adoption.adopt(self)
        return result

    return load_model


def _ending_children(flush: Method) -> Method:
    # Actor.cleanup() detaches its children here, so its remove_node would find nothing below.
    @wraps(flush)
    def flush_actor(self: Actor) -> None:
        if current.scene and (holder := self.getGeomNode()):
            for child in holder.node().get_children():
                current.scene.lifetime.note_removed(child, [child, *descendants(child)])
        flush(self)

    return flush_actor


_WRAPPED = {
    _ending_actors: ("remove_node", "removeNode"),
    _adopting_copies: ("copy_to", "copyTo"),
    _guarding_actors: (
        *("flatten_light", "flatten_medium", "flatten_strong"),
        *("flattenLight", "flattenMedium", "flattenStrong"),
    ),
}
