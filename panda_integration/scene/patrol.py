"""Finding the persistent tags that came into the scene by a route that nothing announces."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from itertools import chain, compress, filterfalse, repeat
from operator import ne

from panda3d.core import ClockObject, PandaNode

import gameplay_tags as gt
from gameplay_tags.adapter import KEY, log, split_names
from panda_integration.scene.adoption import Adoption
from panda_integration.scene.graph import AnyPath
from panda_integration.scene.table import ActorTable

_NODES_A_SECOND = 13_000
_FEWEST_A_FRAME = 216
_MOST_A_FRAME = 1024
_SHORTEST_ROUND = _NODES_A_SECOND // 2
"""After a small scene, the patrol rests as if it had this many nodes."""
_SLICE = 108
_MOST_REPORTS = 1000


class Patrol:
    """Walks a slice of the scene in each frame, and compares each node with the table."""

    def __init__(self, render: AnyPath, table: ActorTable, adoption: Adoption) -> None:
        self._render, self._table, self._adoption = render, table, adoption
        self._clock = ClockObject.get_global_clock()
        self._time = self._clock.frame_time
        self._unfinished: list[Iterator[list[PandaNode]]] = []
        """For each level of the walk, the nodes that are still to be met."""
        self._opened: set[int] = set()
        """The parents met in this round. Their addresses, because nodes would be kept alive."""
        self._opened_before: set[int] = set()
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
            self._opened_before, self._opened = self._opened, set()
        if not self._adoption.is_loading():
            stored = self._table.stored
            doubtful = list(filter(PandaNode.has_tags, nodes))
            if stored:  # For those whose only tag has been cleared.
                doubtful += filterfalse(PandaNode.has_tags, filter(stored.__contains__, nodes))
            actual = map(PandaNode.get_tag, doubtful, repeat(KEY))
            known = map(stored.get, doubtful, repeat(""))
            for node in list(compress(doubtful, map(ne, actual, known))):
                self._adopt(node)

    def _walk(self) -> list[PandaNode]:
        """The next nodes. Many are taken at a time, so that few steps are Python's own."""
        unfinished, met = self._unfinished, []
        if not unfinished:
            met.append(self._render.node())  # Anew, for it may have been replaced.
            unfinished.append(_children_in_slices(met.copy()))
        while unfinished and len(met) < self._credit:
            if (children := next(unfinished[-1], None)) is None:
                unfinished.pop()
            else:
                met += children
                if parents := list(filter(PandaNode.get_num_children, children)):
                    unfinished += map(_children_in_slices, self._old_and_new(parents))
        return met

    def _old_and_new(self, parents: list[PandaNode]) -> list[list[PandaNode]]:
        """A new branch is looked into at once. It has already waited for up to a round."""
        if max(map(PandaNode.get_num_parents, parents)) > 1:
            parents = [
                one
                for one in dict.fromkeys(parents)
                if one.get_num_parents() == 1 or hash(one) not in self._opened
            ]
        addresses = list(map(hash, parents))
        self._opened.update(addresses)
        if self._opened_before.issuperset(addresses):
            return [parents]
        old = [one for one in parents if hash(one) in self._opened_before]
        return [old, [one for one in parents if hash(one) not in self._opened_before]]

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


def _children_in_slices(parents: list[PandaNode]) -> Iterator[list[PandaNode]]:
    # The last ones first: then removing a child never makes the walk skip another.
    if (end := sum(map(PandaNode.get_num_children, parents))) <= _SLICE:
        yield list(chain.from_iterable(map(PandaNode.get_children, parents)))
    elif half := len(parents) // 2:
        yield from _children_in_slices(parents[half:])
        yield from _children_in_slices(parents[:half])
    else:
        while end := min(end, parents[0].get_num_children()):
            start = max(0, end - _SLICE)
            yield list(map(parents[0].get_child, range(start, end)))
            end = start
