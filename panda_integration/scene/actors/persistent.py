"""Tags stored on a node as a string tag, so that they survive files and copies."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable

from panda3d.core import NodePath, PandaNode

import gameplay_tags as gt
from gameplay_tags.adapter import KEY, MAX_PROBLEMS, split_names
from panda_integration.scene.graph import AnyPath, children_of, name_of, subtrees


def stored_text(node: PandaNode) -> str:
    """The node's string tag. Bytes that are not UTF-8 give a name that does not exist."""
    try:
        return node.get_tag(KEY)
    except UnicodeDecodeError as error:
        return error.object.decode(errors="replace")


def stored_tags(node: PandaNode) -> list[gt.GameplayTag]:
    """The node's persistent tags, through redirects. An error gives the node's path."""
    names = split_names(stored_text(node))
    try:
        return list(map(gt.request, names))
    except gt.UnknownTagError:
        error = gt.current_registry().snapshot.unknown(n for n in names if not gt.try_request(n))
        place = name_of(NodePath.any_path(node))
        error.args = (re.sub("(?m)^", lambda _: f"{place}: ", str(error)),)
        raise error from None


def tags_by_text(nodes: Iterable[PandaNode]) -> dict[str, list[gt.GameplayTag]]:
    """What each of the nodes' stored texts means. One error lists every node that is wrong."""
    tags: dict[str, list[gt.GameplayTag]] = {}
    errors = []
    for node in nodes:
        try:
            if (text := stored_text(node)) not in tags:
                tags[text] = stored_tags(node)
        except gt.UnknownTagError as error:
            errors.append(error)
            if len(errors) == MAX_PROBLEMS:
                break
    if errors:
        errors[0].names = tuple(dict.fromkeys(name for error in errors for name in error.names))
        errors[0].args = ("\n".join(map(str, errors)),)
        raise errors[0]
    return tags


def has_actors(nodes: list[PandaNode], actors: Container[PandaNode] = ()) -> bool:
    """Whether a node at or below these has persistent tags, or is among ``actors``.

    This visits each node once, whereas Panda3D's own search follows every path to an instance. It
    appends to ``nodes``.
    """
    opened = set()
    for node in nodes:
        if node in actors or (node.has_tags() and node.has_tag(KEY)):
            return True
        if node.get_num_stashed() and node not in opened:
            opened.add(node)
            nodes += children_of(node)
        elif node.get_num_children() and node not in opened:  # The usual case, without a call.
            opened.add(node)
            nodes += node.get_children()
    return False


def tagged_nodes(root: AnyPath) -> list[PandaNode]:
    """The root and the nodes below it, stashed or not, that have persistent tags, in file order."""
    node = NodePath.node(root)
    return [one for one in subtrees(node) if one.has_tag(KEY)] if has_actors([node]) else []


def tagged_paths(root: AnyPath) -> list[AnyPath]:
    """A path to each of ``tagged_nodes``."""
    return list(map(NodePath.any_path, tagged_nodes(root)))


def write_stored(node: PandaNode, text: str) -> None:
    if text:
        node.set_tag(KEY, text)
    else:
        node.clear_tag(KEY)
