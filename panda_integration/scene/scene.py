"""A scene's actors, and what happens to them in each frame."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import gameplay_tags as gt
from gameplay_tags.adapter import Failures, Listeners

from .adoption import Adoption
from .graph import AnyPath
from .lifetime import Lifetime
from .table import ActorTable

if TYPE_CHECKING:
    from gameplay_tags.abilities import AbilitySystem


class Scene:
    """Owns the actors of one ``render``.

    Args:
        render: The root of the scene graph.
        is_loading: Says whether the tags are still on their way.
    """

    def __init__(self, render: AnyPath, is_loading: Callable[[], bool]) -> None:
        self.render = render
        self.table = ActorTable()
        self.actors = self.table.actors
        self.lifetime = Lifetime(self.table, render)
        self.adoption = Adoption(self.table, self.lifetime, is_loading)
        self.ability_system: AbilitySystem | None = None
        self._each_frame = Listeners()

    def each_frame(self, callback: Callable[[], object], *, early: bool = False) -> gt.Subscription:
        """Call back in each frame: after watchers' tags are settled or, if ``early``, before."""
        return self._each_frame.add(callback, "early" if early else "late")

    def run_frame(self) -> None:
        """Do one frame's work, whatever its callbacks raise, and then raise their failures."""
        failures = Failures()
        failures.attempt(self.lifetime.end_removed)  # So that no effect ticks on a removed node.
        failures.deliver(self._each_frame.calls(topic="early"))
        failures.attempt(self.adoption.adopt_arrivals)
        failures.attempt(self.lifetime.end_frame)
        failures.attempt(self.table.index.flush)
        failures.deliver(self._each_frame.calls(topic="late"))
        failures.raise_all()

    def close(self) -> None:
        """End every actor, and stop every callback."""
        self._each_frame.cancel_all()
        self.lifetime.close()
