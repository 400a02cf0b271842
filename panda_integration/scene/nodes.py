"""A node's tags, its owner, and its life."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from panda3d.core import NodePath

import gameplay_tags as gt
from gameplay_tags.adapter import KEY, join_names, request_all, split_names

from . import current
from .current import current_scene
from .graph import AnyPath, descendants, node_of
from .persistent import stored_tags
from .table import TaggedActor


def actor_of(path: AnyPath) -> TaggedActor:
    """The plugin's record of a node, attached on first use."""
    scene = current_scene()
    return scene.actors.get(node_of(path)) or scene.adoption.attach(path)


def tags_of(node_path: AnyPath, owner: object = None) -> gt.TagCountContainer:
    """The node's tags. The container is attached on first use, holding its persistent tags.

    ``owner`` is the game's own object for the node, which ``owner_of`` gives back.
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


def try_get_tags(node_path: AnyPath) -> gt.TagCountContainer | None:
    """The node's tags. None for an empty path, or with no container and no persistent tags."""
    if isinstance(node_path, NodePath) and not node_path:
        return None
    node = node_of(node_path)
    if current.scene and (actor := current.scene.actors.get(node)):
        return actor.tags
    return tags_of(node_path) if node_path.has_tag(KEY) else None


def nearest_tagged(node_path: AnyPath) -> AnyPath | None:
    """The node itself or its nearest ancestor with tags. For collision and picking results."""
    return next(_tagged_ancestors(node_path), None)


def owner_of(node_path: AnyPath) -> Any:
    """The owner given to ``tags_of`` for this node, or else for the nearest actor above it."""
    for path in _tagged_ancestors(node_path):
        if (owner := actor_of(path).owner) is not None:
            return owner
    return None


def _tagged_ancestors(path: AnyPath) -> Iterator[AnyPath]:
    if try_get_tags(path) is not None:
        yield path
    while path and (path := path.get_parent()):
        if try_get_tags(path) is not None:
            yield path


def persistent_tags(node_path: AnyPath) -> list[gt.GameplayTag]:
    """The tags stored on the node, once for each count."""
    node_of(node_path)
    return stored_tags(node_path)


def set_persistent_tags(node_path: AnyPath, tags: gt.TagsLike) -> None:
    """Store the node's starting tags on it, so that they survive ``.bam`` files and copies.

    Live counts gain and lose what the stored tags do, and are otherwise left as they are.
    """
    node, scene = node_of(node_path), current_scene()
    names = [tag.name for tag in request_all(tags)]
    old = [tag.name for name in split_names(node.get_tag(KEY)) if (tag := gt.try_request(name))]
    if actor := scene.actors.get(node):
        actor.tags.check_can_change()
    if names:
        node.set_tag(KEY, join_names(names))
    else:
        node.clear_tag(KEY)
    if actor:
        before, after = Counter(old), Counter(names)
        actor.tags.restore(Counter(actor.tags.to_dict()) - (before - after) + (after - before))
    elif names:
        scene.adoption.attach(node_path)


def adopt(root: AnyPath) -> None:
    """Index the persistent tags of a subtree that came by neither the loader nor ``copy_to``."""
    node_of(root)
    current_scene().adoption.adopt(root)


def reset(node_path: AnyPath) -> None:
    """For pools: set the node's plain counts back to its persistent tags. Listeners stay."""
    tags_of(node_path).restore(Counter(stored_tags(node_path)))


def release(node_path: AnyPath) -> None:
    """Drop the containers, listeners, owners and abilities of the node and its subtree now."""
    if isinstance(node_path, NodePath) and not node_path:
        return
    node = node_of(node_path)
    if scene := current.scene:
        scene.lifetime.end(scene.table.among([node, *descendants(node)]))


def on_release(node_path: AnyPath, callback: Callable[[], object]) -> gt.Subscription:
    """Call back when the actor ends: it is removed, released or dropped, or the plugin goes."""
    return actor_of(node_path).on_end(callback)
