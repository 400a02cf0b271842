"""Effects that are held on whoever is near."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import gameplay_tags as gt
from gameplay_tags.adapter import as_query, quote
from panda_integration.combat import abilities_of
from panda_integration.scene import AnyPath, NodeLike, on_release, path_of
from panda_integration.space.snapshots import Neighbours
from panda_integration.space.zones import Zone

if TYPE_CHECKING:
    from gameplay_tags.abilities import Effect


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
        from gameplay_tags.abilities import AuraStacks

        # If the query asks about the effect's own tags, those who hold them need a second look.
        query, grants = as_query(query), effect.newest.grants
        asks_about_own = grants.has_any(query.names)
        super().__init__(
            query | gt.any_of(grants.names) if asks_about_own else query, centre, within, under
        )
        self._stacks = AuraStacks(
            abilities_of(centre), effect, values, query if asks_about_own else None
        )
        self._ending = on_release(centre, self.subscription.cancel)

    def settle(self, inside: Neighbours) -> None:
        present = [(actor, path) for actor, path in inside.items() if not self.has_ended(actor)]
        self._stacks.update(
            {actor.abilities or abilities_of(path): None for actor, path in present}
        )

    def close(self) -> None:
        self._ending.cancel()
        self._stacks.close()
