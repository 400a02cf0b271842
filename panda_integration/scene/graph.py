"""Questions about the scene graph that hold for instanced nodes too."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypeAlias

from panda3d.core import NodePath, PandaNode

import gameplay_tags as gt

if TYPE_CHECKING:
    AnyPath: TypeAlias = NodePath[Any]
else:
    AnyPath = NodePath  # It cannot be subscripted at run time.


def node_of(path: AnyPath) -> PandaNode:
    """The path's node, with a clear error where Panda3D would assert."""
    if not isinstance(path, NodePath):
        raise gt.ArgumentTypeError(f"Expected a NodePath, not {type(path).__name__}.")
    if not path:
        raise gt.ArgumentValueError(
            "The NodePath is empty: its node was removed, or find() found nothing."
        )
    node: PandaNode = path.node()
    return node


def descendants(root: PandaNode) -> Iterator[PandaNode]:
    """Every node below the root, stashed or not. An instanced one comes once."""
    stack, shared = [root], set()
    while stack:
        node = stack.pop()
        children = list(node.get_children())
        if node.get_num_stashed():
            children += node.get_stashed()
        for child in children:
            if child.get_num_parents() > 1:
                if child in shared:
                    continue
                shared.add(child)
            yield child
            stack.append(child)


def tops(node: PandaNode) -> Iterator[PandaNode]:
    """The parentless nodes above this one, or the node itself if it has no parent."""
    stack, seen = [iter([node])], set()
    while stack:
        if (above := next(stack[-1], None)) is None:
            stack.pop()
        elif above not in seen:
            seen.add(above)
            stack.append(iter(above.get_parents()))
            if not above.get_num_parents():
                yield above


class PathFinder:
    """Finds paths from one root to many nodes, past no stashed link. Use it for one search."""

    def __init__(self, root: AnyPath) -> None:
        self._known: dict[PandaNode, AnyPath | None] = {node_of(root): root}

    def path_to(self, node: PandaNode) -> AnyPath | None:
        """A path to the node through any of its parents, or None if it is not below the root."""
        known = self._known
        # Most nodes asked about are pooled, or have one parent that has been ruled out already.
        count = node.get_num_parents()
        if not count or (count == 1 and known.get(node.get_parent(0), True) is None):
            return known.get(node)
        stack = [node]
        while node not in known:
            current = stack[-1]
            parents = [p for p in current.get_parents() if p.find_stashed(current) < 0]
            above = next(filter(None, map(known.get, parents)), None)
            if above is None and (unknown := [p for p in parents if p not in known]):
                stack.append(unknown[0])
            else:
                known[stack.pop()] = None if above is None else NodePath(above, current)
        return known[node]
