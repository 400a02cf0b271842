"""Development mode: reporting nodes that no search sees."""

import logging

from panda3d.core import NodePath, PandaNode

from gameplay_tags.adapter import KEY, log

from ..scene import AnyPath, current_scene

_NODES_A_FRAME = 32
_MOST_REPORTS = 1000


class StrayFinder:
    """Walks a little of the scene each frame, looking for persistent tags that no search sees."""

    def __init__(self, render: AnyPath) -> None:
        self._render = render
        self._stack: list[tuple[PandaNode, int]] = []
        self._reported: set[str] = set()

    def poll(self) -> None:
        stack = self._stack
        if not stack:
            stack.append((self._render.node(), 0))
        for _ in range(_NODES_A_FRAME):
            if not stack:
                return
            parent, position = stack.pop()
            if position < parent.get_num_children():
                node = parent.get_child(position)
                stack.append((parent, position + 1))
                if node.get_num_children():
                    stack.append((node, 0))
                if node.has_tag(KEY) and node not in current_scene().actors:
                    self._report(NodePath.any_path(node))

    def _report(self, path: AnyPath) -> None:
        name = str(path)
        is_new = name not in self._reported and len(self._reported) < _MOST_REPORTS
        if is_new and self._render.is_ancestor_of(path):
            self._reported.add(name)
            log(
                logging.WARNING,
                "%s has persistent tags but is not indexed, so searches miss it. "
                "Call panda_integration.adopt() on it or on an ancestor.",
                name,
            )
