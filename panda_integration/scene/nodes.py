"""A node's tags, its owner, and its life."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from panda3d.core import NodePath

import gameplay_tags as gt
from gameplay_tags.adapter import KEY, as_query, join_names, request_all
from panda_integration.scene import current
from panda_integration.scene.actors import TaggedActor, stored_tags, tagged_nodes, write_stored
from panda_integration.scene.current import current_scene
from panda_integration.scene.graph import AnyPath, NodeLike, is_empty, node_of, path_of, subtrees


def actor_of(path: NodeLike) -> TaggedActor:
    """The plugin's record of a node, attached on first use."""
    node, scene = node_of(path), current_scene()
    return scene.actors.get(node) or scene.adoption.attach(node)


def tags_of(node_path: NodeLike, owner: object = None) -> gt.TagCountContainer:
    """The node's tags. The container is attached on first use, holding its persistent tags.

    Args:
        node_path: The node. It keeps this container for as long as it lives.
        owner: The game's own object for the node, which ``owner_of`` gives back.

    Raises:
        ArgumentValueError: The path is empty.
        UnknownTagError: One of its persistent tags does not exist.
    """
    # A NodePath that is not empty is checked inline: this is called many times a frame.
    if type(node_path) is NodePath and node_path and (scene := current.scene):
        actor = scene.actors.get(node_path.node()) or actor_of(node_path)
    else:
        actor = actor_of(node_path)
    if owner is not None:
        actor.owner = owner
        if actor.abilities is not None:
            actor.abilities.owner = owner
    return actor.tags


def try_get_tags(node_path: NodeLike) -> gt.TagCountContainer | None:
    """The node's tags, or None if it is not an actor.

    Args:
        node_path: Any path. An empty one gives None.
    """
    if is_empty(node_path):
        return None
    node = node_of(node_path)
    if current.scene and (actor := current.scene.actors.get(node)):
        return actor.tags
    return tags_of(node_path) if node.has_tag(KEY) else None


def nearest_tagged(node_path: NodeLike, query: gt.QueryLike | None = None) -> AnyPath | None:
    """The node itself or its nearest ancestor with tags, or else None.

    Args:
        node_path: Where to start, such as the result of a collision or of picking.
        query: What its tags must satisfy. By default, any actor will do.

    Raises:
        UnknownTagError: The query names a tag that does not exist.
    """
    wanted = None if query is None else as_query(query)
    if wanted is not None:
        request_all(wanted.names)
    for path in _upwards(node_path):
        if (tags := try_get_tags(path)) is not None and (wanted is None or wanted.matches(tags)):
            return path
    return None


def owner_of(node_path: NodeLike) -> Any:
    """The owner given to ``tags_of`` for this node or the nearest actor above it, or else None.

    Args:
        node_path: Where to start, such as the result of a collision or of a search.
    """
    if (scene := current.scene) is None:
        return None
    for path in _upwards(node_path):
        actor = scene.actors.get(node := path.node())
        if actor is not None and actor.owner is not None:
            return actor.owner
        if node in scene.former_owners:
            return scene.former_owners[node]
    return None


def _upwards(start: NodeLike) -> Iterator[AnyPath]:
    path = NodePath() if is_empty(start) else path_of(start)
    while path:
        yield path
        path = path.get_parent()


def persistent_tags(node_path: NodeLike) -> list[gt.GameplayTag]:
    """The tags stored on a node, once for each count.

    Args:
        node_path: The node.

    Raises:
        UnknownTagError: One of them does not exist.
    """
    return stored_tags(node_of(node_path))


def set_persistent_tags(node_path: NodeLike, tags: gt.TagsLike) -> None:
    """Store a node's starting tags on it, so that they survive ``.bam`` files and copies.

    The live counts change by the difference between the old and the new stored tags.

    Args:
        node_path: The node.
        tags: All of its persistent tags, each once for each count.

    Raises:
        UnknownTagError: One of them does not exist. Nothing is changed.
    """
    node, scene = node_of(node_path), current_scene()
    text = join_names(tag.name for tag in request_all(tags))
    if actor := scene.actors.get(node):
        actor.tags.check_can_change()
    write_stored(node, text)
    if actor:
        scene.adoption.follow_stored(actor)
    elif text:
        scene.adoption.attach(node)


def adopt(root: NodeLike) -> None:
    """Read a subtree's persistent tags now. Under ``render``, that happens anyway within a second.

    Args:
        root: A subtree that came by an unusual route, such as a ``BamFile``.

    Raises:
        UnknownTagError: A name does not exist. Nothing is adopted.
    """
    path = path_of(root)
    current_scene().adopt(path)


def reset(node_path: NodeLike) -> None:
    """For pools: end a node's casts and effects, and set its plain counts to its persistent tags.

    Its attributes are reset. It keeps its listeners, its owner and the abilities it was given.

    Args:
        node_path: The node.
    """
    actor = actor_of(node_path)
    stored = Counter(stored_tags(actor.node))
    actor.tags.check_can_change()
    current_scene().adoption.follow_stored(actor)
    try:
        if actor.abilities is not None:
            actor.abilities.reset()
    finally:
        actor.tags.restore(stored)


def release(node_path: NodeLike) -> None:
    """Drop the containers, listeners, owners and abilities of a subtree now. The nodes stay.

    Nodes with persistent tags become new actors with just those tags, once they are in the scene.

    Args:
        node_path: The subtree's root. An empty path is ignored.
    """
    if is_empty(node_path):
        return
    path = path_of(node_path)
    if (scene := current.scene) is None:
        return
    actors = scene.table.among(subtrees(path.node()))
    persistent = tagged_nodes(path) if scene.render.is_ancestor_of(path) else []

    def let_go() -> None:
        try:
            scene.lifetime.release(actors)
        finally:
            scene.adoption.waiting.append(persistent)

    for actor in () if scene.table.is_main_thread() else actors:
        scene.table.disown(actor)  # Or what this thread tags next would end with them.
    scene.table.on_main_thread(let_go)


def on_release(node_path: NodeLike, callback: Callable[[], object]) -> gt.Subscription:
    """Call back when an actor ends: removed, released or dropped, or the plugin is uninstalled.

    Args:
        node_path: The actor.
        callback: Takes no arguments. It runs once, on the main thread.
    """
    return actor_of(node_path).on_end(callback)
