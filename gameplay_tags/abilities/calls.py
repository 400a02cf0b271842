"""The bodies of ``AbilityComponent``'s hottest methods: argument checks, then the action.

They stand apart from that class so that they can be compiled. The class itself is not, so games
can subclass it, and get our own errors for wrong arguments.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, TypeGuard, TypeVar

from gameplay_tags.abilities.casts import (
    AbilityPlan,
    Cast,
    CastState,
    GameplayEvent,
    Status,
    check_values,
    deliver_event,
    plain_status,
    plan_of_ability,
    status_of,
)
from gameplay_tags.abilities.definitions import Ability, Amount, Effect
from gameplay_tags.abilities.effects import ActiveEffect, BareHit, EffectState, Stack, apply_effect
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.features import every_ability, find_ability, plan_of
from gameplay_tags.abilities.numbers import NO_VALUES, read_values
from gameplay_tags.abilities.refusals import Refusal
from gameplay_tags.abilities.space import as_point
from gameplay_tags.abilities.world import Actor, World
from gameplay_tags.errors import ArgumentTypeError, ArgumentValueError, quote
from gameplay_tags.tag import TagLike, did_you_mean, request

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent

_Expected = TypeVar("_Expected")


def apply(
    component: AbilityComponent,
    effect: Effect,
    source: AbilityComponent | None,
    payload: object,
    values: Mapping[str, float] | None,
    duration: Amount | None,
    stacks: Amount | None,
) -> ActiveEffect | Refusal:
    if not isinstance(effect, Effect):
        expect(Effect, effect)
    if source is not None and getattr(source, "system", None) is not component.system:
        check_other(component, source)
    plan, actor = effect._plan or plan_of(effect), component._actor
    if (
        plan.bare_hit
        and values is None
        and duration is None
        and stacks is None
        and actor.takes_anything()
    ):
        tag, amount = plan.bare_hit
        if (moved := actor.hit_quietly(tag, amount, source)) is not None:
            return BareHit(component, plan, source, payload, moved)
    stack = Stack(source, payload, read_values(values) if values else NO_VALUES)
    result = apply_effect(component, plan, stack, duration, stacks)
    if not isinstance(result, EffectState):
        return result
    return result.kept_handle or result.handle()


def activate(
    component: AbilityComponent,
    ability: Ability | str,
    target: AbilityComponent | None,
    source: AbilityComponent | None,
    payload: object,
    values: Mapping[str, float] | None,
    point: Iterable[float] | None,
) -> Cast | Refusal:
    actor = component._actor
    if actor.is_replica:
        actor.check_is_authority()
    if (auras := actor.world.auras) is not None:
        auras.before_action(False)
    return new_cast(component, ability, target, source, payload, values, point).activate()


def status(
    component: AbilityComponent,
    ability: Ability | str,
    target: AbilityComponent | None,
    source: AbilityComponent | None,
    payload: object,
    values: Mapping[str, float] | None,
    point: Iterable[float] | None,
) -> Status:
    if target is None and source is None and values is None and point is None:
        actor = component._actor
        if (found := plain_status(actor, plan_for(actor, ability))) is not None:
            return found
    return status_of(new_cast(component, ability, target, source, payload, values, point))


def send_event(
    component: AbilityComponent,
    tag: TagLike,
    payload: object,
    source: AbilityComponent | None,
    target: AbilityComponent | None,
    values: Mapping[str, float] | None,
) -> list[Cast | Refusal]:
    actor = component._actor
    if actor.is_replica:
        actor.check_is_authority()
    steps, event = actor.steps, event_in(actor.world, tag, payload, source, target, values)
    if steps.depth:
        steps.count_start(actor, event.tag)
    elif (auras := actor.world.auras) is not None:
        auras.before_action(True)
    steps.begin()
    try:
        return deliver_event([component], event)
    finally:
        steps.end()


def new_cast(
    component: AbilityComponent,
    ability: Ability | str,
    target: AbilityComponent | None,
    source: AbilityComponent | None,
    payload: object,
    values: Mapping[str, float] | None,
    point: Iterable[float] | None = None,
) -> CastState:
    if target is not None and getattr(target, "system", None) is not component.system:
        check_other(component, target)
    if source is not None:
        check_other(component, source)
    cast = CastState(component, plan_for(component._actor, ability), target)
    cast.source, cast.payload = source, payload
    if point is not None:
        cast.point = as_point(point)
    if values:
        cast.values = read_values(values)
        check_values(cast.plan.ability, cast.values)
    return cast


def plan_for(actor: Actor, ability: Ability | str) -> AbilityPlan:
    if isinstance(ability, str):
        if (found := find_ability(actor, ability)) is None:
            hint = did_you_mean(ability, [one.name for one in every_ability(actor)])
            hint = hint or " Call give() first."
            raise RuleError(f"The actor has no ability {quote(ability)}.{hint}")
        ability = found
    elif not isinstance(ability, Ability):
        raise ArgumentTypeError(f"Expected an Ability or its name, not {type(ability).__name__}.")
    return ability._plan or plan_of_ability(ability)


def check_other(component: AbilityComponent, other: object) -> None:
    if not _is_component(other):
        raise ArgumentTypeError(f"Expected an AbilityComponent, not {type(other).__name__}.")
    _check_fork(component._actor.world, other)


def _is_component(thing: object) -> TypeGuard[AbilityComponent]:
    return isinstance(getattr(thing, "_actor", None), Actor) and hasattr(thing, "system")


def expect(kind: type[_Expected], value: object) -> _Expected:
    if not isinstance(value, kind):
        is_name = kind in (Effect, Ability) and isinstance(value, str)
        hint = (
            f" Pass rules.{'effects' if kind is Effect else 'abilities'}[{value!r}]."
            if is_name
            else ""
        )
        raise ArgumentTypeError(f"Expected an {kind.__name__}, not {type(value).__name__}.{hint}")
    return value


def _check_fork(ours: World, other: AbilityComponent) -> None:
    theirs = other._actor.world
    if theirs is not ours and theirs.lineage is ours.lineage:
        raise ArgumentValueError(
            f"{other!r} is in another fork of this world. Pass world.twin() of it."
        )


def event_in(
    world: World,
    tag: TagLike,
    payload: object,
    source: AbilityComponent | None,
    target: AbilityComponent | None,
    values: Mapping[str, float] | None,
) -> GameplayEvent:
    """Check the arguments of a ``send_event`` call, and build the event from them."""
    numbers = read_values(values) if values else NO_VALUES
    if source is not None or target is not None:
        for other in filter(_is_component, (source, target)):
            _check_fork(world, other)
    return GameplayEvent(request(tag), payload, source, target, numbers)
