"""Scans the scene for tagged nodes that entered it by a route that no hook sees."""

from __future__ import annotations

import logging
from sys import maxsize
from typing import TypeAlias

from panda3d.core import ClockObject, PandaNode

import gameplay_tags as gt
from gameplay_tags.adapter import log, split_names
from panda_integration.scene.actors.adoption import Adoption
from panda_integration.scene.actors.persistent import stored_text
from panda_integration.scene.actors.table import ActorTable
from panda_integration.scene.graph import AnyPath, name_of

_NODES_A_SECOND = 13_000
_FEWEST_A_FRAME = 216
_MOST_A_FRAME = 1024
_SHORTEST_ROUND = _NODES_A_SECOND // 2
"""After a small scene, the patrol rests as if it had this many nodes."""
_MOST_REPORTS = 1000

_Opened: TypeAlias = tuple[PandaNode, "PandaNode.Children", int]
"""A node, its children as they were when it was opened, and how many of them are left."""


class Patrol:
    """Walks a slice of the scene in each frame, and compares each node with the table.

    Between frames it knows nodes only by their addresses, so that it keeps none alive.
    """

    def __init__(self, table: ActorTable, adoption: Adoption) -> None:
        self._table, self._adoption = table, adoption
        self._clock = ClockObject.get_global_clock()
        self._time = self._clock.frame_time
        self._bookmark: list[tuple[int, int]] = []
        """From the root down: each open node's address, and how many of its children are left."""
        self._instances: set[int] = set()
        """The nodes with several parents that this round has opened."""
        self._credit = 0
        """How many nodes the patrol may visit now."""
        self._met_in_round = 0
        self._reported: set[tuple[str, str]] = set()

    def advance(self, render: AnyPath) -> None:
        before, self._time = self._time, self._clock.frame_time
        due = int((self._time - before) * _NODES_A_SECOND)
        self._credit += max(_FEWEST_A_FRAME, min(due, _MOST_A_FRAME))
        if self._credit <= 0:
            return
        nodes = self._walk(render.node(), self._credit)
        self._credit = 0
        self._met_in_round += len(nodes)
        if not self._bookmark:
            self._credit, self._met_in_round = min(0, self._met_in_round - _SHORTEST_ROUND), 0
            self._instances.clear()
        stored = self._table.stored
        for node in () if self._adoption.is_loading() else nodes:
            if (node.has_tags() or node in stored) and stored_text(node) != stored.get(node, ""):
                self._adopt(node)

    def _walk(self, root: PandaNode, size: int) -> list[PandaNode]:
        """The next nodes. Last children come first, so that a removal never makes it skip one."""
        met, stack = [root], self._open_bookmark(root)
        parent, children, left = stack.pop()
        for _ in range(size):
            while not left and stack:
                parent, children, left = stack.pop()
            if not left:
                self._bookmark = []
                return met
            left -= 1
            met.append(child := children[left])
            if child.get_num_children() and (child.get_num_parents() == 1 or self._is_new(child)):
                stack.append((parent, children, left))
                parent, children = child, child.children
                left = len(children)
        self._bookmark = [(hash(node), n) for node, _, n in (*stack, (parent, children, left))]
        return met

    def _open_bookmark(self, root: PandaNode) -> list[_Opened]:
        """The nodes that were open at the end of the last slice, as far as they are still there."""
        stack = [_open(root, self._bookmark[0][1] if self._bookmark else maxsize)]
        for address, left in self._bookmark[1:]:
            parent, children, last_index = stack[-1]
            indices = reversed(range(min(last_index + 1, len(children))))
            if (index := next((n for n in indices if hash(children[n]) == address), None)) is None:
                break
            stack[-1:] = (parent, children, index), _open(children[index], left)
        return stack

    def _is_new(self, instance: PandaNode) -> bool:
        is_new = hash(instance) not in self._instances
        self._instances.add(hash(instance))
        return is_new

    def _adopt(self, node: PandaNode) -> None:
        report = name_of(node), stored_text(node)
        if report in self._reported and not all(map(gt.try_request, split_names(report[1]))):
            return
        try:
            self._adoption.adopt_nodes([node])
        except gt.UnknownTagError as error:
            # Log it, since there is no call from the game to raise in. A reload may still define
            # the name.
            if len(self._reported) == _MOST_REPORTS:
                self._reported.clear()
            self._reported.add(report)
            log(logging.ERROR, "No search finds this node's tags. %s", error)


def _open(node: PandaNode, left: int) -> _Opened:
    children = node.children
    return node, children, min(left, len(children))
