"""Applying an effect. Checks and formulas, which may raise, run before anything changes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gameplay_tags.abilities.definitions import (
    SHORTEST,
    Amount,
    Formula,
    as_amount,
    as_duration,
    toward_zero,
)
from gameplay_tags.abilities.effects.feature import (
    ADJUSTING,
    EFFECT_GUARDS,
    EffectPlan,
    Term,
    oldest_guards,
)
from gameplay_tags.abilities.effects.lifecycle import EffectState
from gameplay_tags.abilities.effects.stacks import Stack, join_stack, parts_without_replaced
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.numbers import evaluate, period_from
from gameplay_tags.abilities.refusals import ENDED, Reason, Refusal
from gameplay_tags.abilities.world import NEVER, after
from gameplay_tags.callbacks import open_rounds
from gameplay_tags.errors import quote

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent


def apply_effect(
    component: AbilityComponent,
    plan: EffectPlan,
    stack: Stack,
    duration: Amount | None = None,
    stacks: Amount | None = None,
) -> EffectState | Refusal:
    actor = component._actor
    if actor.refuses_all or actor.is_replica:
        actor.check_is_authority()
        return ENDED
    active, steps = EffectState(component, plan, (stack,)), actor.steps
    for feature in plan.refusal:
        if (refusal := feature.refusal(active)) is not None:
            return refusal
    if stacks is not None or plan.has_stacks:
        active.count = stack.count = _work_out_count(active, stack, stacks)
        if not stack.count:
            return Refusal(Reason.MISSING, "It has no stacks.")
    if open_rounds:  # A listener of the tags may be running.
        actor.tags.check_can_change()
    if steps.depth:
        steps.count_start(actor, plan.name)
    if actor.listings.get(EFFECT_GUARDS):
        for feature, own in oldest_guards(actor, EFFECT_GUARDS):
            if (refusal := feature.refuses_effect(own, active)) is not None:
                return refusal
    if duration is None and not plan.is_worked_out:
        active.duration = plan.seconds or 0.0
    elif duration is None and not plan.is_lasting:
        work_out_amounts(active, stack)
    else:
        _work_out(active, stack, duration)
    if actor.refuses_all:
        return ENDED
    if (
        plan.is_only_a_hit
        and not actor.minds_hits
        and plan.applied[0].applied_quietly(active, stack)
    ):
        return active
    steps.begin()
    try:
        if not plan.is_only_a_hit:
            return start_effect(active)
        plan.applied[0].applied(active, stack)
    finally:
        steps.end()
    return active


def start_effect(active: EffectState, earlier: EffectState | None = None) -> EffectState:
    """Start an effect inside a step. Returns its record, or the existing one that it stacked on."""
    actor, plan, stack = active.actor, active.plan, active.stacks[0]
    acting = actor.steps.acting
    if acting is not None and acting.actor is actor and acting in actor.casts.values():
        stack.cast_id = stack.cast_id or acting.id
    if not plan.is_lasting:
        for feature in plan.applied:
            feature.applied(active, stack)
        return active
    actor.last_id = active.id = stack.applied_as = actor.last_id + 1
    if plan.joined:
        earlier = _earlier(active)
    if earlier is None:
        now = actor.clock.now
        if plan.clock is not None:
            active.paused_at = now
        is_usual = active.duration == plan.seconds and plan.ticks != NEVER
        active.ends = now + plan.ticks if is_usual else after(now, active.duration)
        if plan.period != NEVER:
            active.start_ticking()
        active.begin()
    elif join_stack(earlier, active):
        earlier.has_own_duration = earlier.has_own_duration or active.has_own_duration
        active = earlier
    else:
        return earlier
    for feature in plan.applied:
        feature.applied(active, stack)
    if not active.duration and not active.seconds_left():
        active.run_out()
    return active


def _earlier(active: EffectState) -> EffectState | None:
    for feature in active.plan.joined:
        if (earlier := feature.joined(active)) is not None:
            return earlier
    return None


def _work_out_count(active: EffectState, stack: Stack, given: Amount | None) -> int:
    amount = active.plan.effect.stacks if given is None else as_amount(given)
    count = evaluate(amount or 0.0, active, stack.source, active.component, stack.values)
    return int(min(max(0.0, toward_zero(count)), active.plan.limit))


def _work_out(active: EffectState, stack: Stack, duration: Amount | None) -> None:
    plan, earlier = active.plan, _earlier(active) if active.plan.joined else None
    if earlier is not None:
        active.count = min(earlier.count + stack.count, plan.limit)
    if plan.own_terms and earlier and earlier.parts and earlier.count + stack.count > plan.limit:
        # Leave out the replaced stacks, or refreshing a buff that doubles its holder's power would
        # double it again.
        remaining = parts_without_replaced(earlier, stack.count)
        with active.actor.attributes.supposing(earlier.parts, remaining):
            work_out_amounts(active, stack)
    elif plan.own_terms:
        work_out_amounts(active, stack)
    if duration is None and plan.seconds is not None:
        active.duration = plan.seconds
    else:
        active.duration = work_out_duration(active, duration)
        active.has_own_duration = duration is not None
    if not plan.period:
        work_out_period(active)
    for feature in plan.prepared:
        feature.prepared(active, stack)


def work_out_rest(active: EffectState, stack: Stack) -> None:
    """Compute all of a cooldown effect's amounts except the duration, which its cast computes."""
    _work_out(active, stack, active.duration if active.duration >= SHORTEST else 0)
    active.has_own_duration = False


def work_out_period(active: EffectState) -> None:
    stack, amount = active.newest_stack(), active.plan.effect.period
    active.period = period_from(amount, active, stack.source, active.component, stack.values)


def work_out_amounts(active: EffectState, stack: Stack) -> None:
    amounts: tuple[float | None, ...] = ()
    for term in active.plan.own_terms:
        amounts += (work_out_amount(active, stack, term),)
    stack.amounts = amounts


def work_out_amount(active: EffectState, stack: Stack, term: Term) -> float | None:
    """Compute one term. Errors are ignored if the holder lacks the attribute, as a crate may."""
    amount = term.amount
    is_needed = term.tag in active.actor.attributes.states or term.field == "outgoing"
    if not is_needed and not isinstance(amount, (float, Formula)):
        return None
    source = stack.source or (active.component if term.field in ADJUSTING else None)
    try:
        return evaluate(amount, active, source, active.component, stack.values)
    except RuleError:
        if is_needed:
            raise
        return None


def work_out_duration(active: EffectState, given: Amount | None = None) -> float:
    if not active.plan.is_lasting:
        raise RuleError(f"The effect {quote(str(active))} is instant, so it takes no duration.")
    amount, stack = active.plan.effect.duration, active.newest_stack()
    if given is not None:
        amount = as_duration(given)
    return max(0.0, evaluate(amount, active, stack.source, active.component, stack.values, True))
