"""The occasion of a reaction, as games see it."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from gameplay_tags.abilities.casts import Cast, GameplayEvent
    from gameplay_tags.abilities.component import AbilityComponent
    from gameplay_tags.abilities.effects import ActiveEffect
    from gameplay_tags.abilities.hits.hit import Hit


class Occasion(NamedTuple):
    """What a reaction's ``call`` gets."""

    effect: ActiveEffect
    """The effect that has the reaction."""
    component: AbilityComponent
    """Its holder."""
    other: AbilityComponent | None
    """The other actor, if there is one."""
    hit: Hit | None
    """The hit that set it off, if one did."""
    cast: Cast | None
    """For ``"cast"``, the cast."""
    event: GameplayEvent | None
    """For an event, the event."""
