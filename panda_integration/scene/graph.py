"""Questions about the scene graph that hold for instanced and stashed nodes too."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import repeat
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from panda3d.core import NodePath, PandaNode

import gameplay_tags as gt

if TYPE_CHECKING:
    AnyPath: TypeAlias = NodePath[Any]
else:
    AnyPath = NodePath  # It cannot be subscripted at run time.

NodeLike: TypeAlias = AnyPath | PandaNode
"""A path, or the bare node that a Bullet or collision result gives."""

EMPTY_PATH = "The NodePath is empty: its node was removed, or find() found nothing."
copy_without_hooks = PandaNode.copy_subgraph
"""Taken before the plugin wraps it: its copies get no actors."""


class Stages(Protocol):
    """A ShowBase's roots. A game may replace them, so ask for them each time."""

    render: AnyPath
    render2d: AnyPath


def render_of(stages: Stages) -> AnyPath:
    """``render`` or, while the game has removed it, an empty stand-in."""
    return stages.render or NodePath("render")


def path_of(node: NodeLike) -> AnyPath:
    """The path, or one to a bare node, with a clear error where Panda3D would assert.

    It is a plain NodePath, because a game's subclass may reuse the names of its methods.
    """
    if isinstance(node, NodePath):
        if NodePath.is_empty(node):
            raise gt.ArgumentValueError(EMPTY_PATH)
        return node if type(node) is NodePath else NodePath(node)
    if not isinstance(node, PandaNode):
        raise gt.ArgumentTypeError(f"Expected a NodePath or a node, not {type(node).__name__}.")
    return NodePath.any_path(node)


def is_empty(path: NodeLike) -> bool:
    return isinstance(path, NodePath) and NodePath.is_empty(path)


def node_of(path: NodeLike) -> PandaNode:
    """The node, in a new wrapper, because the table uses ref counts to tell who else holds it."""
    is_path = isinstance(path, NodePath) and not NodePath.is_empty(path)
    node: PandaNode = NodePath.node(path if is_path else path_of(path))  # type: ignore[arg-type]
    return node


def name_bytes(node: NodeLike) -> bytes:
    """A node's name, or all the names on a path. Those from files need not be UTF-8."""
    try:
        return (NodePath.__repr__(node) if isinstance(node, NodePath) else node.name).encode()
    except UnicodeDecodeError as error:
        return error.object


def name_of(node: NodeLike) -> str:
    """``name_bytes`` as text, for messages."""
    return name_bytes(node).decode(errors="replace")


def children_of(node: PandaNode) -> list[PandaNode]:
    """The node's children, and then its stashed ones."""
    children = list(node.get_children())
    if node.get_num_stashed():
        children += node.get_stashed()
    return children


def subtrees(*roots: PandaNode, stashed: bool = True) -> Iterator[PandaNode]:
    """The roots and all below them, in the order of a file. None comes twice."""
    stack, seen = list(reversed(roots)), set()
    while stack:
        if (node := stack.pop()) not in seen:
            seen.add(node)
            yield node
            if node.get_num_children() or node.get_num_stashed():
                stack += reversed(children_of(node) if stashed else node.get_children())


def all_parents(node: PandaNode) -> Iterable[PandaNode]:
    return list(node.get_parents())  # A list, because a node does not keep its parents alive.


class Climber:
    """Searches upwards from many nodes, visiting each ancestor once. Valid until a node moves.

    Args:
        is_goal: Says whether a node is one that is looked for.
        parents_of: Gives the parents that may be climbed to.
    """

    def __init__(
        self,
        is_goal: Callable[[PandaNode], bool],
        parents_of: Callable[[PandaNode], Iterable[PandaNode]] = all_parents,
    ) -> None:
        self._is_goal, self._parents_of = is_goal, parents_of
        self._dead_ends: set[PandaNode] = set()
        self._below_a_goal: set[PandaNode] = set()

    def reaches_goal(self, node: PandaNode) -> bool:
        """Whether the node is a goal, or is below one."""
        return bool(self.route(node))

    def route(self, node: PandaNode) -> list[PandaNode]:
        """The nodes from this one up to a goal or to an earlier route. Empty if there is none."""
        route: list[PandaNode] = []
        choices = [iter([node])]
        while choices:
            if (above := next(choices[-1], None)) is None:
                choices.pop()
                if route:
                    self._dead_ends.add(route.pop())
            elif above not in self._dead_ends:
                route.append(above)
                if above in self._below_a_goal or self._is_goal(above):
                    self._below_a_goal.update(route)
                    break
                choices.append(iter(self._parents_of(above)))
        return route


def below_any(roots: Iterable[AnyPath]) -> Callable[[PandaNode], bool]:
    """A test of whether a node is at or below one of the roots. Use it while nothing moves."""
    return Climber(
        {node_of(root) for root in roots if not is_empty(root)}.__contains__
    ).reaches_goal


class PathFinder:
    """Finds paths from one root to many nodes, skipping stashed links. Use it for one search."""

    def __init__(self, root: AnyPath) -> None:
        self._paths: dict[PandaNode, AnyPath] = {node_of(root): root}
        self._links = _ShownLinks()
        self._climber = Climber(self._paths.__contains__, self._links.parents_of)

    def path_to(self, node: PandaNode) -> AnyPath | None:
        """A path to the node through any of its parents, or None if it is not below the root."""
        paths, count = self._paths, node.get_num_parents()
        # Most nodes asked about are pooled, or have one parent whose path is known.
        if not count or node in paths:
            return paths.get(node)
        if count == 1 and (parent := node.get_parent(0)) in paths:
            return NodePath(paths[parent], node) if self._links.is_shown(parent, node) else None
        if not (route := self._climber.route(node)):
            return None
        path = paths[route.pop()]
        for below in reversed(route):
            path = paths[below] = NodePath(path, below)
        return path


class Instances:
    """Finds every path from one root to a node, skipping stashed links. Use it for one search."""

    def __init__(self, root: AnyPath) -> None:
        self._paths: dict[PandaNode, list[AnyPath]] = {node_of(root): [root]}
        self._links = _ShownLinks()
        self._single = set(self._paths)

    def have_one_way_up(self, nodes: Iterable[PandaNode]) -> bool:
        """Whether each node is the root or below it, with no instance on the way."""
        level, passed = set(nodes) - self._single, set[PandaNode]()
        while level:
            if set(map(PandaNode.get_num_parents, level)) != {1}:
                return False
            passed |= level
            level = set(map(PandaNode.get_parent, level, repeat(0))) - self._single
        self._single |= passed
        return True

    def paths_to(self, node: PandaNode) -> list[AnyPath]:
        paths, unfinished = self._paths, [node]
        while unfinished:
            if (last := unfinished.pop()) in paths:
                continue
            parents = list(self._links.parents_of(last))
            if unknown := [parent for parent in parents if parent not in paths]:
                unfinished += (last, *unknown)
            else:
                paths[last] = [NodePath(way, last) for parent in parents for way in paths[parent]]
        return paths[node]


class _ShownLinks:
    """Tells stashed links from others. Panda3D's own test reads all of a parent's stashed nodes."""

    def __init__(self) -> None:
        self._stashed: dict[PandaNode, set[PandaNode]] = {}

    def is_shown(self, parent: PandaNode, child: PandaNode) -> bool:
        if not parent.get_num_stashed():
            return True
        if parent not in self._stashed:
            self._stashed[parent] = set(parent.get_stashed())
        return child not in self._stashed[parent]

    def parents_of(self, node: PandaNode) -> Iterator[PandaNode]:
        return (parent for parent in all_parents(node) if self.is_shown(parent, node))
