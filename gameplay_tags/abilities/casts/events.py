"""Gameplay events, and activating the abilities that one key press or event selects."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from gameplay_tags.abilities.casts.activation import plan_of_ability, refusal_of
from gameplay_tags.abilities.casts.cast import Cast
from gameplay_tags.abilities.casts.lifecycle import CastState
from gameplay_tags.abilities.effects import EffectState
from gameplay_tags.abilities.features import (
    GivesAbilities,
    count_event,
    every_ability,
    tick_and_expire,
)
from gameplay_tags.abilities.hits import REACTIONS, react_to_event
from gameplay_tags.abilities.numbers import NO_VALUES
from gameplay_tags.abilities.refusals import Refusal
from gameplay_tags.tag import GameplayTag

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent


class GameplayEvent(NamedTuple):
    """What ``send_event`` sends."""

    tag: GameplayTag
    """What happened."""
    payload: Any
    """Whatever was sent with it."""
    source: AbilityComponent | None
    """Who caused it."""
    target: AbilityComponent | None
    """The target of the abilities that it triggers."""
    values: Mapping[str, float] = NO_VALUES
    """Numbers for the abilities that it triggers."""


def deliver_event(
    components: Sequence[AbilityComponent], event: GameplayEvent
) -> list[Cast | Refusal]:
    """Listeners hear, reactions fire, clocks tick and run out, and then abilities are triggered."""
    counting: list[EffectState] = []
    for component in components:
        counting += count_event(component._actor, event.tag)
    for component in components:
        if (actor := component._actor).listeners:
            actor.steps.nest(actor.steps.deliver, actor.listeners.calls(event, topic="event"))
    for component in components:
        if REACTIONS in (actor := component._actor).listings:
            actor.steps.nest(react_to_event, actor, event)
    if counting:
        counting[0].actor.steps.nest(tick_and_expire, counting)
    results: list[Cast | Refusal] = []
    for component in components:
        results += _trigger(component, event)
    return results


def _trigger(component: AbilityComponent, event: GameplayEvent) -> list[Cast | Refusal]:
    actor, path = component._actor, event.tag.path
    casts = []
    for ability in (
        every_ability(actor) if GivesAbilities in actor.listings else actor.given.values()
    ):
        triggers = (ability._plan or plan_of_ability(ability)).triggers
        if triggers and not triggers.isdisjoint(path):
            target, source, payload = event.target, event.source, event.payload
            casts.append(component._new_cast(ability, target, source, payload, event.values))
    if not (casts or actor.casts):
        return []
    # Check readiness before waiting casts resume, or an event that ends a cast would restart it.
    ready = [cast if cast.must_wait() else ready_now([cast])[0] for cast in casts]
    for waiting in [cast.waiting_for for cast in actor.casts.values()]:
        if waiting is not None and waiting[0] in path:
            waiting[1].finish(event)
    return [one if isinstance(one, Refusal) else one.trigger() for one in ready]


def ready_now(casts: Iterable[CastState]) -> list[CastState | Refusal]:
    """Each cast that could start as things stand, or else its refusal."""
    return [cast if (refusal := refusal_of(cast)) is None else refusal for cast in casts]


def activate_all(ready: list[CastState | Refusal]) -> list[Cast | Refusal]:
    return [one if isinstance(one, Refusal) else one.activate() for one in ready]
