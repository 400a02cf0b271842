"""Effects that are held on whoever is near."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

import gameplay_tags as gt
from gameplay_tags.adapter import Failures, quote, run_all
from panda_integration.combat import abilities_of
from panda_integration.scene import AnyPath, Hold, NodeLike, TaggedActor, on_release, path_of
from panda_integration.space.snapshots import Neighbours
from panda_integration.space.zones import Zone

if TYPE_CHECKING:
    from gameplay_tags.abilities import AbilityComponent, Effect


def aura(
    centre: NodeLike,
    effect: Effect,
    query: gt.QueryLike,
    within: float,
    *,
    under: NodeLike | None = None,
    values: Mapping[str, float] | None = None,
) -> gt.Subscription:
    """Hold an effect on each actor that matches a query, for as long as it is near a node.

    It settles now, and at the end of each frame. Cancelling the subscription takes the effect
    back from everyone, and so does the end of the centre.

    Args:
        centre: The node, whose ability component is the effect's source. It is not affected.
        effect: Any effect that lasts. Its own duration does not count.
        query: What their tags must satisfy.
        within: The greatest distance, which is included.
        under: As for ``find_actors``.
        values: Numbers for the effect's formulas.

    Raises:
        UnknownTagError: The query names a tag that does not exist.
        ArgumentValueError: The effect is instant, a path is empty, or ``within`` is negative.
    """
    from gameplay_tags.abilities import Effect  # Not every game uses abilities.

    if not isinstance(effect, Effect):
        raise gt.ArgumentTypeError(f"Expected an Effect, not {type(effect).__name__}.")
    if not effect.newest.duration:
        raise gt.ArgumentValueError(
            f"The effect {quote(effect.name)} is instant, so an aura cannot hold it. Give it a "
            "duration, and a period if it should act again and again."
        )
    return _Aura(path_of(centre), effect, query, within, under, dict(values or {})).start()


class _Aura(Zone):
    def __init__(
        self,
        centre: AnyPath,
        effect: Effect,
        query: gt.QueryLike,
        within: float,
        under: NodeLike | None,
        values: Mapping[str, float],
    ) -> None:
        super().__init__(query, centre, within, under)
        self._effect, self._source, self._values = effect, abilities_of(centre), values
        self._holds: dict[TaggedActor, Hold] = {}
        self._ending = on_release(centre, self.subscription.cancel)

    def settle(self, inside: Neighbours) -> None:
        holds, failures = self._holds, Failures()
        for actor in [actor for actor in holds if actor not in inside]:
            # After every aura has given, so that a step from one into another leaves no gap.
            gt.defer(holds.pop(actor).release)
        for actor, path in inside.items():
            hold = holds.get(actor)
            if hold is not None and hold.is_settled():
                continue
            if self.subscription.active and not self.has_ended(actor):
                failures.attempt(self._give, actor, abilities_of(path))
        failures.raise_all()

    def close(self) -> None:
        self._ending.cancel()
        holds, self._holds = self._holds, {}
        gt.defer(partial(run_all, [hold.release for hold in holds.values()]))

    def _give(self, actor: TaggedActor, component: AbilityComponent) -> None:
        hold = self._holds.get(actor)
        if hold is None or hold.component is not component:
            if hold is not None:  # The actor has ended, and its node has begun a new life.
                hold.release()
            hold = Hold(self.scene.holds, component, self._effect, self._source, self._values)
            self._holds[actor] = hold
        hold.take()
