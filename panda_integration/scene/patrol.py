"""Finding the persistent tags that came into the scene by a route that nothing announces."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from itertools import compress, repeat
from operator import ne

from panda3d.core import ClockObject, PandaNode

import gameplay_tags as gt
from gameplay_tags.adapter import KEY, log, split_names

from .adoption import Adoption
from .graph import AnyPath
from .table import ActorTable

_NODES_A_SECOND = 13_000
_FEWEST_A_FRAME = 216
_MOST_A_FRAME = 1024
_SHORTEST_ROUND = _NODES_A_SECOND // 2
"""After a small scene, the patrol rests as if it had this many nodes."""
_SLICE = 72
_MOST_REPORTS = 1000
_DONE = PandaNode("no more")


class Patrol:
    """Walks a slice of the scene in each frame, and compares each node with the table."""

    def __init__(self, render: AnyPath, table: ActorTable, adoption: Adoption) -> None:
        self._render, self._table, self._adoption = render, table, adoption
        self._clock = ClockObject.get_global_clock()
        self._time = self._clock.frame_time
        self._unfinished: list[Iterator[PandaNode | None]] = []
        """For each level of the walk, the nodes that are still to be looked into."""
        self._met: list[PandaNode] = []
        self._shared: set[int] = set()
        self._credit = 0
        """How many nodes the patrol may meet now. A slice that goes past it is paid for later."""
        self._met_in_round = 0
        self._reported: set[tuple[str, str]] = set()

    def advance(self) -> None:
        before, self._time = self._time, self._clock.frame_time
        due = int((self._time - before) * _NODES_A_SECOND)
        self._credit += max(_FEWEST_A_FRAME, min(due, _MOST_A_FRAME))
        if self._credit <= 0:
            return
        nodes = self._walk()
        self._credit -= len(nodes)
        self._met_in_round += len(nodes)
        if not self._unfinished:
            rest = max(0, _SHORTEST_ROUND - self._met_in_round)
            self._credit, self._met_in_round = min(0, self._credit - rest), 0
            self._shared.clear()
        actual = map(PandaNode.get_tag, nodes, repeat(KEY))
        known = map(self._table.stored.get, nodes, repeat(""))
        if not self._adoption.is_loading():
            for node in list(compress(nodes, map(ne, actual, known))):
                self._adopt(node)

    def _walk(self) -> list[PandaNode]:
        unfinished, met = self._unfinished, self._met
        if not unfinished:
            met.append(self._render.node())  # Anew, for it may have been replaced.
            unfinished.append(self._in_slices(met[0]))
        while unfinished and len(met) < self._credit:
            if (parent := next(unfinished[-1], _DONE)) is _DONE:
                unfinished.pop()
            elif parent is not None and (
                parent.get_num_parents() < 2 or self._is_first_visit(parent)
            ):
                unfinished.append(self._in_slices(parent))
        nodes = met.copy()
        met.clear()
        return nodes

    def _in_slices(self, parent: PandaNode) -> Iterator[PandaNode | None]:
        """Meet a node's children, and give those that must be looked into. None ends each slice."""
        # The last ones first: then removing a child never makes the walk skip another, and a new
        # branch is looked into as soon as it is met.
        end, met = parent.get_num_children(), self._met
        while end := min(end, parent.get_num_children()):
            children = list(map(parent.get_child, range(max(0, end - _SLICE), end)))
            met += children
            for child in filter(PandaNode.get_num_children, reversed(children)):
                while (count := child.get_num_children()) == 1:  # As in most small models.
                    met.append(child := child.get_child(0))
                if count:
                    yield child
            if end := end - len(children):
                yield None

    def _is_first_visit(self, node: PandaNode) -> bool:
        is_first = hash(node) not in self._shared
        self._shared.add(hash(node))  # The address, because the node would be kept alive.
        return is_first

    def _adopt(self, node: PandaNode) -> None:
        text = node.get_tag(KEY)
        if (node.name, text) in self._reported and not all(map(gt.try_request, split_names(text))):
            return
        try:
            self._adoption.adopt_nodes([node])
        except gt.UnknownTagError as error:
            # No call of the game's is there to fail. A reload may yet define the name.
            if len(self._reported) == _MOST_REPORTS:
                self._reported.clear()
            self._reported.add((node.name, text))
            log(logging.ERROR, "No search finds this node's tags. %s", error)
