"""The occasion of a reaction, as games see it."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from gameplay_tags.abilities.casts import Cast, GameplayEvent
    from gameplay_tags.abilities.component import AbilityComponent
    from gameplay_tags.abilities.effects import ActiveEffect
    from gameplay_tags.abilities.hits.hit import Hit


class Occasion(NamedTuple):
    """What triggered a reaction. The reaction's ``call`` gets it."""

    effect: ActiveEffect
    """The effect that has the reaction."""
    component: AbilityComponent
    """The actor that holds the effect."""
    other: AbilityComponent | None
    """The other actor, if there is one."""
    hit: Hit | None
    """The hit that triggered the reaction, if one did."""
    cast: Cast | None
    """The cast, if the reaction is on ``"cast"``."""
    event: GameplayEvent | None
    """The event, if the reaction is on an event."""
