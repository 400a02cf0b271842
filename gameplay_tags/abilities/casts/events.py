"""Tagged messages to an actor, and starting the abilities that one press or event chooses."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from gameplay_tags.abilities.casts.activation import plan_of_ability, refusal_of
from gameplay_tags.abilities.casts.cast import Cast
from gameplay_tags.abilities.casts.lifecycle import CastState
from gameplay_tags.abilities.features import count_event, every_ability, tick_and_expire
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
    actors = [component._actor for component in components]
    counting = [active for actor in actors for active in count_event(actor, event.tag)]
    for actor in actors:
        if actor.listeners:
            actor.steps.nest(actor.steps.deliver, actor.listeners.calls(event, topic="event"))
    for actor in actors:
        if REACTIONS in actor.listings:
            actor.steps.nest(react_to_event, actor, event)
    if counting:
        actors[0].steps.nest(tick_and_expire, counting)
    return [result for component in components for result in _trigger(component, event)]


def _trigger(component: AbilityComponent, event: GameplayEvent) -> list[Cast | Refusal]:
    actor, path = component._actor, event.tag.path
    # Judged before the waiting casts go on, or the event that ends one would start it again.
    casts = [
        component._new_cast(ability, event.target, event.source, event.payload, event.values)
        for ability in every_ability(actor)
        if not plan_of_ability(ability).triggers.isdisjoint(path)
    ]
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
