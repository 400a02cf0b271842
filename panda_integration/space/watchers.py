"""Hearing who comes and goes: anywhere, or near a node or a point."""

from __future__ import annotations

from collections.abc import Callable

from panda3d.core import NodePath

import gameplay_tags as gt
from gameplay_tags.adapter import Failures, enter_or_exit
from panda_integration.scene import AnyPath, NodeLike, TaggedActor, Visit, watch_anywhere
from panda_integration.space.places import Place, check_has_centre
from panda_integration.space.surveys import Neighbours
from panda_integration.space.zones import Zone


def watch_actors(
    query: gt.QueryLike,
    on_enter: Callable[[AnyPath], object] | None = None,
    on_exit: Callable[[AnyPath], object] | None = None,
    under: NodeLike | None = None,
    *,
    near: Place | None = None,
    within: float | None = None,
) -> gt.Subscription:
    """Report what ``find_actors`` gives now, then each actor that enters or exits, once a frame.

    Reports come at the end of the frame, on the main thread. With ``near``, every change is
    reported in the frame that it happens. Without it, that is true of tag changes and removals. A
    detach, stash or reparent can take longer if over 256 actors match the tags, because only 256
    are checked each frame.

    Args:
        query: What their tags must satisfy.
        on_enter: Gets the path of each actor that starts to match.
        on_exit: Gets an equal path when that actor stops matching. ``owner_of`` still works on it.
        under: As for ``find_actors``.
        near: The point, or the node to follow. While the node is out of the scene, no actor is near
            it. When it is gone, every actor exits and the subscription ends.
        within: The greatest distance from ``near``, which is included.

    Raises:
        UnknownTagError: The query names a tag that does not exist.
        ArgumentValueError: A path is empty, or ``within`` is negative or has no ``near``.
    """
    tell = enter_or_exit(on_enter, on_exit)
    if near is None:
        check_has_centre(near, within)
        return watch_anywhere(query, tell, under)
    return _NearWatcher(query, near, within, under, tell).start()


class _NearWatcher(Zone):
    def __init__(
        self,
        query: gt.QueryLike,
        near: Place,
        within: float | None,
        under: NodeLike | None,
        tell: Callable[[AnyPath, bool], None],
    ) -> None:
        super().__init__(query, near, within, under)
        self._tell = tell
        self._visits: dict[TaggedActor, Visit] = {}

    def settle(self, inside: Neighbours) -> None:
        visits, failures = self._visits, Failures()
        if inside.keys() == visits.keys():
            return
        for actor in [actor for actor in visits if actor not in inside]:
            if self.subscription.active:
                failures.attempt(visits.pop(actor).report, self._tell, False)
        for actor, path in inside.items():
            if actor not in visits and self.subscription.active and not self.has_ended(actor):
                visit = visits[actor] = Visit(path, NodePath(path))
                failures.attempt(visit.report, self._tell, True)
        failures.raise_all()

    def close(self) -> None:
        self._visits.clear()  # Their paths would keep nodes alive.
