"""Gameplay events, and activating the abilities that one key press or event selects."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from gameplay_tags.abilities.casts.activation import refusal_of
from gameplay_tags.abilities.casts.cast import Cast
from gameplay_tags.abilities.casts.lifecycle import CastState
from gameplay_tags.abilities.casts.plan import plan_of_ability
from gameplay_tags.abilities.definitions import Ability
from gameplay_tags.abilities.effects import EffectState
from gameplay_tags.abilities.features import (
    GivesAbilities,
    count_event,
    every_ability,
    tick_and_expire,
)
from gameplay_tags.abilities.hits import react_to_event
from gameplay_tags.abilities.numbers import NO_VALUES
from gameplay_tags.abilities.refusals import Refusal
from gameplay_tags.abilities.world import Actor
from gameplay_tags.tag import GameplayTag, meanings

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


def deliver_event(components: list[AbilityComponent], event: GameplayEvent) -> list[Cast | Refusal]:
    """Listeners hear, reactions fire, clocks tick and run out, and then abilities are triggered."""
    path, is_heard = event.tag.path, False
    counting: list[EffectState] = []
    for component in components:
        count_event(actor := component._actor, path, counting)
        if actor.listeners or actor.reactions:
            is_heard = True
    if is_heard:
        _tell_of(event, path, components)
    if counting:
        counting[0].actor.steps.nest(tick_and_expire, counting)
    results: list[Cast | Refusal] = []
    for component in components:
        if (triggered := _with_triggers(component._actor)) or component._actor.casts:
            results += _trigger(component, triggered, event)
    return results


def _tell_of(
    event: GameplayEvent, path: tuple[GameplayTag, ...], components: list[AbilityComponent]
) -> None:
    for component in components:
        if (actor := component._actor).listeners:
            actor.steps.nest(actor.steps.deliver, actor.listeners.calls(event, topic="event"))
    for component in components:
        if not (actor := component._actor).reactions.keys().isdisjoint(path):
            actor.steps.nest(react_to_event, actor, event)


def _with_triggers(actor: Actor) -> list[Ability]:
    """The actor's abilities that an event can trigger."""
    known = actor.triggered
    is_known = known is not None and known[0] is actor.given and known[1] == meanings.version
    if known is None or not is_known or GivesAbilities in actor.listings:
        found = [one for one in every_ability(actor) if one.triggers.names]
        known = actor.triggered = actor.given, meanings.version, found
    return known[2]


def _trigger(
    component: AbilityComponent, abilities: list[Ability], event: GameplayEvent
) -> list[Cast | Refusal]:
    actor, path = component._actor, event.tag.path
    casts = []
    for ability in abilities:
        if not (ability._plan or plan_of_ability(ability)).triggers.isdisjoint(path):
            target, source, payload = event.target, event.source, event.payload
            casts.append(component._new_cast(ability, target, source, payload, event.values))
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
