"""Tags stored on a node as a string tag, so that they survive files and copies."""

from __future__ import annotations

import re
from collections.abc import Iterable

from panda3d.core import NodePath, PandaNode

import gameplay_tags as gt
from gameplay_tags.adapter import KEY, MAX_PROBLEMS, split_names
from panda_integration.scene.graph import AnyPath, subtrees

_PATTERN = f"**/={KEY};+s"
_FEW = 6
"""So many nodes are looked at sooner than Panda3D can start a search."""


def stored_tags(node: PandaNode) -> list[gt.GameplayTag]:
    """The node's persistent tags, through redirects. An error gives the node's path."""
    names = split_names(node.get_tag(KEY))
    try:
        return list(map(gt.request, names))
    except gt.UnknownTagError:
        error = gt.current_registry().snapshot.unknown(n for n in names if not gt.try_request(n))
        error.args = (re.sub("(?m)^", lambda _: f"{NodePath.any_path(node)}: ", str(error)),)
        raise error from None


def tags_by_text(nodes: Iterable[PandaNode]) -> dict[str, list[gt.GameplayTag]]:
    """What each of the nodes' stored texts means. One error lists every node that is wrong."""
    tags: dict[str, list[gt.GameplayTag]] = {}
    errors = []
    for node in nodes:
        try:
            if (text := node.get_tag(KEY)) not in tags:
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


def has_tags_below(root: AnyPath, node: PandaNode) -> bool:
    """Whether any node below the root, whose node is given too, has persistent tags."""
    nodes = [node]
    for one in nodes:
        count = one.get_num_children()
        if len(nodes) + count > _FEW or one.get_num_stashed():
            return not NodePath.find(root, _PATTERN).is_empty()
        if count:
            nodes += one.get_children()
        if one.has_tags() and one is not node and one.has_tag(KEY):
            return True
    return False


def tagged_nodes(root: AnyPath) -> list[PandaNode]:
    """The root and the nodes below it, stashed or not, that have persistent tags, in file order."""
    node = root.node()
    if has_tags_below(root, node):  # Panda3D's own search lists matches in no useful order.
        return [below for below in subtrees(node) if below.has_tag(KEY)]
    return [node] if node.has_tag(KEY) else []


def tagged_paths(root: AnyPath) -> list[AnyPath]:
    """A path to each of ``tagged_nodes``."""
    return list(map(NodePath.any_path, tagged_nodes(root)))


def write_stored(node: PandaNode, text: str) -> None:
    if text:
        node.set_tag(KEY, text)
    else:
        node.clear_tag(KEY)
