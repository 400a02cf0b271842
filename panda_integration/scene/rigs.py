"""Hooks that make each of Panda3D's animated ``Actor`` objects one actor."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from direct.actor.Actor import Actor
from panda3d.core import Character, NodePath, PandaNode

import gameplay_tags as gt
from gameplay_tags.adapter import KEY, join_names, split_names
from panda_integration.scene.graph import AnyPath, children_of, subtrees
from panda_integration.scene.origins import Origin
from panda_integration.scene.patches import Method, Patches
from panda_integration.scene.persistent import write_stored
from panda_integration.scene.scene import Scene
from panda_integration.scene.table import TaggedActor

_LIFTED = "_gameplay_tags_lifted"


class _Part(NamedTuple):
    """A model in an Actor, and the tags that it brought."""

    path: AnyPath
    names: Counter[str]
    origin: Origin | None


@dataclass
class _Lifted:
    """What an Actor has from its models, so that it can lose that with them."""

    parts: list[_Part] = field(default_factory=list)
    added: Counter[str] = field(default_factory=Counter)
    """Those of the Actor's persistent tags that it did not have of its own."""
    origin: Origin | None = None
    """The Actor's origin, if a part gave it."""


def hook_rigs(scene: Scene, patches: Patches) -> None:
    patches.wrap(Actor, "load_model", partial(_lifting_loaded_tags, scene))
    patches.wrap(Actor, "copy_actor", partial(_lifting_copied_tags, scene))
    patches.wrap(Actor, "remove_part", partial(_dropping_removed_tags, scene))
    patches.wrap(Actor, "flush", partial(_ending_children, scene))


def _rig_and_above(model: AnyPath) -> list[PandaNode]:
    """The node that an Actor keeps of a model, and then each one up to the model's root."""
    rig = model if isinstance(model.node(), Character) else model.find("**/+Character")
    if not rig:
        return [model.node()]
    return list(rig.nodes)[: rig.get_num_nodes() - model.get_num_nodes() + 1]


def _lifted(actor: AnyPath) -> _Lifted:
    lifted: _Lifted = vars(actor).setdefault(_LIFTED, _Lifted())
    return lifted


def _names_of(node: PandaNode) -> Counter[str]:
    return Counter(split_names(node.get_tag(KEY)))


def _lift(scene: Scene, actor: AnyPath, kept: PandaNode, *above: PandaNode) -> None:
    """Give the Actor's own node the tags of these. A tag that several have counts once."""
    tagged = [node for node in (kept, *above) if node.has_tag(KEY)]
    if not tagged:
        return
    own, lifted, source = actor.node(), _lifted(actor), scene.actors.get(tagged[0])
    names: Counter[str] = Counter()
    for node in tagged:
        names |= _names_of(node)
    lifted.parts.append(_Part(NodePath.any_path(kept), names, source.origin if source else None))
    lifted.added += names - _names_of(own)
    own.set_tag(KEY, join_names((_names_of(own) | names).elements()))
    kept.clear_tag(KEY)
    scene.adoption.adopt_nodes([own, kept])
    _follow_origin(scene, actor)
    if inner := scene.actors.get(kept):
        scene.table.on_main_thread(partial(gt.defer, partial(_release_if_bare, scene, inner)))


def _drop_stale_tags(scene: Scene, actor: AnyPath) -> None:
    """Take from the Actor the tags that only models which have left it brought."""
    if not scene.is_open or not actor or _LIFTED not in vars(actor):
        return
    own, lifted = actor.node(), _lifted(actor)
    below = set(subtrees(own))
    lifted.parts = [part for part in lifted.parts if part.path.node() in below]
    names = _names_of(own)
    wanted = names - lifted.added
    for part in lifted.parts:
        wanted |= part.names
    stale = names - wanted
    lifted.added -= stale
    _follow_origin(scene, actor)
    if stale:
        write_stored(own, join_names((names - stale).elements()))
        scene.adoption.adopt_nodes([own])


def _follow_origin(scene: Scene, actor: AnyPath) -> None:
    """Have the editor save the Actor's tags to the file of its first model."""
    lifted, record = _lifted(actor), scene.actors.get(actor.node())
    if record and record.origin in (None, lifted.origin):
        origins = (part.origin for part in lifted.parts if part.origin)
        record.origin = lifted.origin = next(origins, None)


def _release_if_bare(scene: Scene, actor: TaggedActor) -> None:
    """A node that the game has given more than its persistent tags stays an actor, with that."""
    if not actor.tags and not actor.belongings():
        scene.lifetime.release([actor])


class _RigReader:
    """Stands in for an Actor's loader, to see the model before the Actor takes it apart."""

    def __init__(self, loader: Any) -> None:
        self.loader = loader
        self.nodes: list[PandaNode] = []

    def loadSync(self, *args: Any) -> Any:
        if (model := self.loader.loadSync(*args)) is not None:
            self.nodes = _rig_and_above(NodePath.any_path(model))
        return model

    def __getattr__(self, name: str) -> Any:
        return getattr(self.loader, name)


def _lifting_loaded_tags(scene: Scene, load: Method) -> Method:
    def load_model(
        self: Any,
        modelPath: Any,
        partName: str = "modelRoot",
        lodName: str = "lodRoot",
        copy: bool = True,
        *args: Any,
        **kwargs: Any,
    ) -> Any:
        if not scene.is_open:
            return load(self, modelPath, partName, lodName, copy, *args, **kwargs)
        reader = _RigReader(self.loader)
        is_the_games = isinstance(modelPath, NodePath) and not copy
        if isinstance(modelPath, NodePath):
            if copy:
                modelPath, copy = modelPath.copy_to(NodePath()), False
            reader.nodes = _rig_and_above(modelPath)
        self.loader = reader
        try:
            result = load(self, modelPath, partName, lodName, copy, *args, **kwargs)
        finally:
            self.loader = reader.loader
        if reader.nodes:
            _lift(scene, self, *reader.nodes)
        _drop_stale_tags(scene, self)
        if len(reader.nodes) > 1 and not is_the_games:
            # The Actor holds on to the rest of the model, but never shows it.
            unused = scene.table.among(subtrees(reader.nodes[-1]))
            scene.table.on_main_thread(partial(scene.lifetime.release, unused))
        return result

    return load_model


def _lifting_copied_tags(scene: Scene, copy: Method) -> Method:
    def copy_actor(self: Actor, other: Actor, overwrite: bool = False) -> None:
        before = set() if overwrite or not self else set(children_of(self.node()))
        copy(self, other, overwrite)
        if not scene.is_open:
            return
        if overwrite:
            parts = _copied_parts(other, self.node())
            vars(self)[_LIFTED] = _Lifted(parts, _lifted(other).added.copy())
            return
        for child in set(children_of(self.node())) - before:
            lifted, its_own = _lifted(self), _names_of(child) - _lifted(other).added
            parts = [*lifted.parts, _Part(NodePath(self, child), its_own, None)]
            _lift(scene, self, child)
            lifted.parts = parts + _copied_parts(other, child)  # Each can be removed on its own.
        _drop_stale_tags(scene, self)

    return copy_actor


def _copied_parts(original: Actor, copy: PandaNode) -> list[_Part]:
    if not (parts := _lifted(original).parts):
        return []
    copies = dict(zip(subtrees(original.node()), subtrees(copy), strict=False))
    return [
        _Part(NodePath.any_path(copies[part.path.node()]), part.names, None)
        for part in parts
        if part.path.node() in copies
    ]


def _dropping_removed_tags(scene: Scene, remove: Method) -> Method:
    def remove_part(self: Actor, *args: Any, **kwargs: Any) -> None:
        remove(self, *args, **kwargs)
        _drop_stale_tags(scene, self)

    return remove_part


def _ending_children(scene: Scene, flush: Method) -> Method:
    # Actor.cleanup() detaches its children here, so its remove_node would find nothing below.
    def flush_actor(self: Actor) -> None:
        holder = self.getGeomNode() if scene.actors else None
        children = list(holder.node().get_children()) if holder else []
        flush(self)
        # Its tags stay until it has another model, so that the callbacks of its end can read them.
        _lifted(self).parts.clear()
        for child in children:
            note = partial(scene.lifetime.note_unlinked, child, not child.get_num_parents())
            scene.table.on_main_thread(note)

    return flush_actor
