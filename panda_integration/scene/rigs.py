"""Hooks that make each of Panda3D's animated ``Actor`` objects one actor."""

from __future__ import annotations

from collections import Counter
from functools import partial
from typing import Any

from direct.actor.Actor import Actor
from panda3d.core import Character, NodePath, PandaNode

import gameplay_tags as gt
from gameplay_tags.adapter import KEY, join_names, split_names

from .graph import AnyPath, children_of, subtrees
from .patches import Method, Patches
from .scene import Scene
from .table import TaggedActor


def hook_rigs(scene: Scene, patches: Patches) -> None:
    patches.wrap(Actor, "load_model", partial(_lifting_loaded_tags, scene))
    patches.wrap(Actor, "copy_actor", partial(_lifting_copied_tags, scene))
    patches.wrap(Actor, "flush", partial(_ending_children, scene))


def _rig_and_above(model: AnyPath) -> list[PandaNode]:
    """The node that an Actor keeps of a model, and then each one up to the model's root."""
    rig = model if isinstance(model.node(), Character) else model.find("**/+Character")
    if not rig:
        return [model.node()]
    return list(rig.nodes)[: rig.get_num_nodes() - model.get_num_nodes() + 1]


def _lift(scene: Scene, actor: AnyPath, kept: PandaNode, *above: PandaNode) -> None:
    """Give the Actor's own node the tags of these. A tag that several have counts once."""
    tagged = [node for node in (kept, *above) if node.has_tag(KEY)]
    if not tagged:
        return
    own = actor.node()
    names: Counter[str] = Counter()
    for node in (own, *tagged):
        names |= Counter(split_names(node.get_tag(KEY)))
    own.set_tag(KEY, join_names(names.elements()))
    kept.clear_tag(KEY)
    scene.adoption.adopt_nodes([own, kept])
    if (record := scene.actors.get(own)) and (source := scene.actors.get(tagged[0])):
        record.origin = record.origin or source.origin
    if inner := scene.actors.get(kept):
        scene.table.on_main_thread(partial(gt.defer, partial(_release_if_bare, scene, inner)))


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
        for child in children_of(self.node()) if scene.is_open and not overwrite else ():
            if child not in before:
                _lift(scene, self, child)

    return copy_actor


def _ending_children(scene: Scene, flush: Method) -> Method:
    # Actor.cleanup() detaches its children here, so its remove_node would find nothing below.
    def flush_actor(self: Actor) -> None:
        holder = self.getGeomNode() if scene.actors else None
        children = list(holder.node().get_children()) if holder else []
        flush(self)
        for child in children:
            note = partial(scene.lifetime.note_unlinked, child, not child.get_num_parents())
            scene.table.on_main_thread(note)

    return flush_actor
