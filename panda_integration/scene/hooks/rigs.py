"""Hooks that make each animated Panda3D ``Actor`` one tagged actor, with its parts' tags.

Their state is kept in Python tags, so it follows a part that is removed or copied.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from direct.actor.Actor import Actor
from panda3d.core import Character, NodePath, PandaNode

import gameplay_tags as gt
from gameplay_tags.adapter import KEY, join_names, split_names
from panda_integration.scene.actors import Origin, TaggedActor, stored_text, write_stored
from panda_integration.scene.graph import AnyPath, children_of, subtrees
from panda_integration.scene.hooks.loading import on_tagged_load
from panda_integration.scene.hooks.patches import Method, Patches
from panda_integration.scene.scene import Scene

_OF_PART = "gameplay_tags of this part"
_FROM_PARTS = "gameplay_tags from parts"


class _Brought(NamedTuple):
    """The persistent tags that one part brought to an Actor, or all of its parts."""

    names: Counter[str]
    origin: Origin | None


_NOTHING = _Brought(Counter(), None)


def hook_rigs(scene: Scene, patches: Patches) -> None:
    patches.wrap(Actor, "load_model", partial(_taking_loaded_tags, scene))
    patches.wrap(Actor, "copy_actor", partial(_taking_copied_tags, scene))
    patches.wrap(Actor, "remove_part", partial(_dropping_removed_tags, scene))
    patches.wrap(Actor, "flush", partial(_ending_children, scene))


def _taking_loaded_tags(scene: Scene, load: Method) -> Method:
    def load_model(self: Actor, *args: Any, **kwargs: Any) -> Any:
        brought, before = _NOTHING, _nodes_of(self)

        def look_at(model: AnyPath) -> None:  # Before the Actor takes the model apart.
            nonlocal brought
            brought = _tags_of_rig_and_above(scene, model)

        model = args[0] if args else kwargs.get("modelPath")
        if isinstance(model, NodePath) and scene.has_actors_in(model):
            look_at(NodePath(model))
        token = on_tagged_load.set(look_at)
        try:
            result = load(self, *args, **kwargs)
        finally:
            on_tagged_load.reset(token)
        if brought.names:
            part = next(node for node in subtrees(NodePath.node(self)) if node not in before)
            _mark_part(scene, part, brought)
        _follow_parts(scene, self, brought.names)
        return result

    return load_model


def _taking_copied_tags(scene: Scene, copy: Method) -> Method:
    def copy_actor(self: Actor, *args: Any, **kwargs: Any) -> None:
        before, names = _nodes_of(self), Counter[str]()
        copy(self, *args, **kwargs)
        own = NodePath.node(self)
        # Unless it has overwritten this Actor, the copy of the other one is a new child.
        for child in children_of(own) if scene.is_open and own in before else ():
            if child not in before and child.has_tag(KEY):
                names, from_parts = _names_of(child), child.get_python_tag(_FROM_PARTS) or _NOTHING
                child.clear_python_tag(_FROM_PARTS)
                _mark_part(scene, child, _Brought(names - from_parts.names, None))
        _follow_parts(scene, self, names)

    return copy_actor


def _dropping_removed_tags(scene: Scene, remove: Method) -> Method:
    def remove_part(self: Actor, *args: Any, **kwargs: Any) -> None:
        remove(self, *args, **kwargs)
        _follow_parts(scene, self, Counter())

    return remove_part


def _ending_children(scene: Scene, flush: Method) -> Method:
    # Actor.cleanup() detaches its children here, so its remove_node would find nothing below.
    # The Actor keeps its own tags until it has another model, so its end callbacks can read them.
    def flush_actor(self: Actor) -> None:
        holder = Actor.get_geom_node(self) if scene.has_actors_in(self) else None
        below = NodePath.node(holder).get_children() if holder else ()
        children = list(filter(scene.has_actors_in, below))
        flush(self)
        for child in children:
            note = partial(scene.lifetime.note_unlinked, child, not child.get_num_parents())
            scene.table.on_main_thread(note)

    return flush_actor


def _nodes_of(actor: AnyPath) -> set[PandaNode]:
    return set() if NodePath.is_empty(actor) else set(subtrees(NodePath.node(actor)))


def _names_of(node: PandaNode) -> Counter[str]:
    return Counter(split_names(stored_text(node)))


def _tags_of_rig_and_above(scene: Scene, model: AnyPath) -> _Brought:
    """An Actor keeps only a model's rig. A tag that several of these nodes have counts once."""
    rig = model if isinstance(model.node(), Character) else model.find("**/+Character") or model
    nodes = list(rig.nodes)[: rig.get_num_nodes() - model.get_num_nodes() + 1]
    names: Counter[str] = Counter()
    for node in nodes:
        names |= _names_of(node)
    return _Brought(names, next((actor.origin for actor in scene.table.among(nodes)), None))


def _mark_part(scene: Scene, part: PandaNode, brought: _Brought) -> None:
    """Take a part's persistent tags off it, for they are now the Actor's."""
    part.set_python_tag(_OF_PART, brought)
    part.clear_tag(KEY)
    scene.adoption.adopt_nodes([part])
    if inner := scene.actors.get(part):
        scene.table.on_main_thread(partial(gt.defer, partial(_release_if_bare, scene, inner)))


def _release_if_bare(scene: Scene, actor: TaggedActor) -> None:
    """Release the actor, unless the game has given it other tags or belongings."""
    if not actor.tags and not actor.belongings():
        scene.lifetime.release([actor])


def _follow_parts(scene: Scene, actor: AnyPath, new_names: Counter[str]) -> None:
    """Add a new part's tags to the Actor, and remove those that came only from removed parts."""
    if not scene.is_open or NodePath.is_empty(actor):
        return
    own = NodePath.node(actor)
    if not new_names and not own.has_python_tag(_FROM_PARTS):
        return
    before, parts = own.get_python_tag(_FROM_PARTS) or _NOTHING, list(_parts_below(own))
    wanted = its_own = _names_of(own) - before.names
    for part in parts:
        wanted = wanted | part.names
    names = (_names_of(own) & wanted) | new_names
    origin = next((part.origin for part in parts if part.origin), None)
    own.set_python_tag(_FROM_PARTS, _Brought(names - its_own, origin))
    write_stored(own, join_names(names.elements()))
    scene.adoption.adopt_nodes([own])
    if (record := scene.actors.get(own)) and record.origin in (None, before.origin):
        record.origin = origin  # So the editor saves its tags to the file of its first model.


def _parts_below(own: PandaNode) -> Iterator[_Brought]:
    """The tags of each part, except parts of an attached Actor such as a rider."""
    nodes = list(subtrees(own))[1:]
    foreign = set(subtrees(*(node for node in nodes if node.has_python_tag(_FROM_PARTS))))
    return filter(None, (node.get_python_tag(_OF_PART) for node in nodes if node not in foreign))
