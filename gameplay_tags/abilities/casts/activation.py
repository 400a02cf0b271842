"""Whether an ability may start."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING

from gameplay_tags.abilities.casts.aiming import refusal_of_aim, refusal_of_dead, refusal_of_target
from gameplay_tags.abilities.casts.figures import (
    can_figure,
    charges_of,
    figure,
    work_out_numbers,
)
from gameplay_tags.abilities.casts.plan import AbilityPlan
from gameplay_tags.abilities.definitions import (
    Ability,
    slack,
)
from gameplay_tags.abilities.effects import CAST_GUARDS, oldest_guards
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.features import Tunes
from gameplay_tags.abilities.numbers import AttributeSet
from gameplay_tags.abilities.refusals import ENDED, Reason, Refusal, Subject, refusal_by
from gameplay_tags.abilities.world import Actor
from gameplay_tags.callbacks import catch
from gameplay_tags.errors import GameplayTagError, quote
from gameplay_tags.queries import TagQuery
from gameplay_tags.tag import GameplayTag

if TYPE_CHECKING:
    from gameplay_tags.abilities.casts.lifecycle import CastState
    from gameplay_tags.abilities.component import AbilityComponent


def refusal_of(cast: CastState, is_asking: bool = False) -> Refusal | None:
    """The first reason to refuse: owner's tags, other abilities, cooldown, source, target, cost.

    With ``is_asking``, the target and values may be missing. This also sets ``cast.costs``.
    """
    actor, plan = cast.actor, cast.plan
    if (refusal := refusal_of_owner(actor, plan, cast)) is not None:
        return refusal
    if plan.source is not None or (cast.source is not None and plan.needs_target):
        refusal = refusal_of_actor(cast.source or cast.component, plan.source, "source")
        if refusal is not None:
            return refusal
    has_target = cast.target is not None or not is_asking
    if (
        plan.needs_target
        and has_target
        and (refusal := refusal_of_target(cast, cast.target)) is not None
    ):
        return refusal
    if plan.is_aimed and (refusal := refusal_of_aim(cast, is_asking)) is not None:
        return refusal
    if actor.ranks or cast.values or plan.usual_costs is None or Tunes in actor.listings:
        work_out_numbers(cast)
        if (refusal := _refusal_of_costs(cast, is_asking)) is not None:
            return refusal
    else:
        cast.values.update(plan.usual_numbers)
        if (refusal := refusal_of_amounts(actor.attributes, plan.usual_costs)) is not None:
            return refusal
        cast.costs = plan.usual_costs
    if plan.can_pay is not None and not actor.is_replica:
        try:
            if not plan.can_pay(cast.handle()):
                return Refusal(Reason.COST, "Cannot pay the cost.")
        except Exception as error:
            if is_asking and _is_for_want_of_arguments(cast, error):
                return None
            if not catch(error):
                raise
            return Refusal(Reason.COST, "Cannot pay the cost.")
    return None


def refusal_of_owner(actor: Actor, plan: AbilityPlan, cast: CastState | None) -> Refusal | None:
    """The checks up to the cooldown. With no cast, the charges must need no working out."""
    if actor.refuses_all:
        return ENDED
    if actor.attributes.mortal and (dead := actor.attributes.death_tags(plan.required)):
        return refusal_of_dead(dead, "owner")
    if (query := plan.owner_query) is not None and not query.matches(actor.tags):
        return refusal_by(query, actor.tags)
    if plan.name in actor.casts:
        return Refusal(Reason.BLOCKED, "Already active.", tuple(plan.identity))
    if CAST_GUARDS in actor.listings:
        for feature, own in oldest_guards(actor, CAST_GUARDS):
            if (refusal := feature.refuses_cast(own, plan)) is not None:
                return refusal
    if plan.cooldowns and (spent := spent_tags(actor, plan, cast)):
        return _refusal_of_cooldown(tuple(spent))
    return None


def refusal_of_actor(
    actor: AbilityComponent | None, query: TagQuery | None, subject: Subject
) -> Refusal | None:
    if actor is None or actor._actor.is_closed:
        return Refusal(Reason.MISSING, f"Needs a {subject}.", (), subject)
    if query is None or query.matches(actor.tags):
        return None
    return refusal_by(query, actor.tags, subject)


def check_values(ability: Ability, values: Mapping[str, float]) -> None:
    for name, (low, high) in ability.values.items():
        if not low <= values.get(name, low) <= high:
            raise RuleError(
                f"The value {quote(name)} of {quote(ability.name)} must be from {low:g} to "
                f"{high:g}, not {values[name]:g}."
            )


def spent_tags(actor: Actor, plan: AbilityPlan, cast: CastState | None) -> list[GameplayTag]:
    """The tags of its cooldowns that have no charge left."""
    held, spent = actor.tags.total_counts, []
    for one in plan.cooldowns:
        for tag in one.tags:
            if tag in held and held[tag] >= (
                one.charges if cast is None else charges_of(cast, one)
            ):
                spent.append(tag)
    return spent


def refusal_of_amounts(
    attributes: AttributeSet, costs: list[tuple[GameplayTag, float]]
) -> Refusal | None:
    """The first of these costs that cannot be paid."""
    for tag, needed in costs:
        available = 0.0
        if (state := attributes.states.get(tag)) is not None:
            if attributes.stale or state.awaits_reading or state.is_derived:
                attributes.get(tag).check_is_not_derived()
            needed, available = state.payable(needed), state.spendable()
        if needed > available and needed > 0.0 and needed > available + slack(needed):
            return _refusal_of_shortfall(tag, needed, available)
    return None


def _refusal_of_costs(cast: CastState, is_asking: bool) -> Refusal | None:
    costs: dict[GameplayTag, float] = {}
    for tag, amount in cast.plan.costs:
        if is_asking and not can_figure(cast, amount):
            continue
        try:
            needed = costs[tag] = costs.get(tag, 0.0) + figure(cast, "cost", amount)
        except (AttributeError, KeyError) as error:
            if is_asking and _is_for_want_of_arguments(cast, error):
                continue
            raise
        if (refusal := refusal_of_amounts(cast.actor.attributes, [(tag, needed)])) is not None:
            return refusal
    cast.costs = list(costs.items())
    return None


@lru_cache(maxsize=256)  # An action bar or an AI asks again and again.
def _refusal_of_cooldown(tags: tuple[GameplayTag, ...]) -> Refusal:
    return Refusal(Reason.COOLDOWN, "On cooldown.", tags)


@lru_cache(maxsize=256)
def _refusal_of_shortfall(tag: GameplayTag, needed: float, available: float) -> Refusal:
    message = f"Needs {needed:g} {tag}, but has {available:g}."
    return Refusal(Reason.COST, message, (tag,), "owner", needed, available)


def _is_for_want_of_arguments(cast: CastState, error: Exception) -> bool:
    """Whether the game's function may have failed only because it got no target, or no values."""
    if isinstance(error, GameplayTagError) or not isinstance(error, (AttributeError, KeyError)):
        return False
    return cast.target is None if isinstance(error, AttributeError) else not cast.values
