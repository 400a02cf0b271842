"""The damage pipeline: source's outgoing, target's incoming, rounding, shields, then bounds."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gameplay_tags.abilities.definitions import tidy, toward_zero
from gameplay_tags.abilities.effects import Adjustment, EffectState, Stack, Term
from gameplay_tags.abilities.hits.adjusting import (
    INCOMING,
    OUTGOING,
    SHIELDS,
    absorb_into_shields,
    adjusted,
    adjustments_of,
    with_tags,
)
from gameplay_tags.abilities.hits.hit import Hit
from gameplay_tags.abilities.hits.reacting import react_to_hit
from gameplay_tags.abilities.numbers import AttributeState, finite
from gameplay_tags.abilities.world import NEVER, Actor

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent


def strike(
    active: EffectState, place: int, term: Term, state: AttributeState, stacks: tuple[Stack, ...]
) -> Hit:
    """Make one hit for these stacks of one source."""
    actor, hit = active.actor, _new_hit(active, term, stacks[-1])
    listings, source = actor.listings, None if hit.source is None else hit.source._actor
    if len(stacks) == 1 and stacks[0].count == 1 and active.plan.period == NEVER:
        hit.raw = hit.amount = term.amount_in(stacks[0]) or 0.0
        if source is not None and source.listings.get(OUTGOING):
            _adjust(source, OUTGOING, hit, hit.target)
    else:
        _send_out(active, place, term, stacks, hit, source)
    if listings.get(INCOMING):
        _adjust(actor, INCOMING, hit, hit.source)
    if state.is_whole and hit.amount % 1.0:
        hit.amount = toward_zero(hit.amount)
        hit._steps.append(("rounded", (), hit.amount))
    if hit.amount < 0.0 and SHIELDS in listings:
        absorb_into_shields(actor, hit, state.is_whole)
    _land(active, state, hit)
    if actor.listeners or actor.world.hit_listeners or (source is not None and source.listeners):
        report_hit(hit)
    if hit.killed or "taken" in actor.reactions or (source and "dealt" in source.reactions):
        actor.steps.nest(react_to_hit, hit)
    return hit


def remember_outgoing(active: EffectState, changes: Sequence[Term], stack: Stack) -> None:
    """Snapshot the source's ``outgoing`` adjustments on a stack, for all of its ticks."""
    if stack.source is None or OUTGOING not in stack.source._actor.listings:
        return
    for place, term in enumerate(changes):
        if term.modifier.operation == "add" and (amount := term.amount_in(stack)) is not None:
            hit = _new_hit(active, term, stack)
            hit.raw = hit.amount = amount
            for one in adjustments_of(stack.source._actor, OUTGOING, hit, active.component):
                one.change, one.attribute = place, (term.tag,)
                stack.outgoing += (one,)


def _adjust(holder: Actor, side: str, hit: Hit, other: AbilityComponent | None) -> None:
    if found := adjustments_of(holder, side, hit, other):
        hit.amount = adjusted(hit.amount, found)
        hit._steps.append((side, found, hit.amount))


def _new_hit(active: EffectState, term: Term, stack: Stack) -> Hit:
    plan = active.plan
    if (tags := plan.hit_tags.get(stack.ability_tags)) is None:
        tags = plan.hit_tags[stack.ability_tags] = plan.identity | stack.ability_tags
    return Hit(stack.source, active.component, term.tag, active, stack.ability, tags)


def _send_out(
    active: EffectState,
    place: int,
    term: Term,
    stacks: tuple[Stack, ...],
    hit: Hit,
    source: Actor | None,
) -> None:
    is_remembered = active.plan.period != NEVER and not active.plan.is_live
    raw = total = 0.0
    every: list[Adjustment] = []
    for stack in stacks:
        hit.raw = hit.amount = amount = term.amount_in(stack) or 0.0
        raw += amount * stack.count
        own = None
        if is_remembered:
            own = _remembered(stack, place, term, hit) if stack.outgoing else None
        elif source is not None and OUTGOING in source.listings:
            own = adjustments_of(source, OUTGOING, hit, hit.target)
        if own:
            amount = adjusted(amount, own)
            every += own
        total += amount * stack.count
    hit.raw = tidy(finite(raw)) if raw % 1.0 else raw
    hit.amount = hit.raw if total == raw else tidy(finite(total)) if total % 1.0 else total
    if every:
        hit._steps.append((OUTGOING, every, hit.amount))


def _remembered(stack: Stack, place: int, term: Term, hit: Hit) -> list[Adjustment]:
    own = [one for one in stack.outgoing if one.change == place and one.attribute == (term.tag,)]
    if marks := tuple([tag for one in own for tag in one.marks]):
        hit.tags = with_tags(hit.tags, marks)
    return own


def _land(active: EffectState, state: AttributeState, hit: Hit) -> None:
    attributes = active.actor.attributes
    if attributes.stale:
        attributes.refresh()
    old, wanted, was_dead = state.base, state.moved(hit.amount), state.is_dead
    attributes.set_base(state, wanted, active)
    if state.base != wanted:
        hit.amount = tidy(state.base - old, abs(old))
        hit.overkill = max(0.0, tidy(state.base - wanted, abs(wanted)))
        hit._steps.append(("at the min" if hit.overkill else "at the max", (), hit.amount))
    if state.is_dead and not was_dead:
        hit.killed, attributes.has_new_death = True, False
        active.actor.steps.guard(attributes.grant_bound_tags)


def report_hit(hit: Hit) -> None:
    """Tell the listeners, when the step has settled."""
    target, steps = hit.target._actor, hit.target._actor.steps
    source = None if hit.source is None else hit.source._actor
    if target.world.hit_listeners:
        steps.tell(steps.deliver, target.world.hit_listeners.calls(hit))
    if source is not None and source.listeners and "dealt" in source.listeners:
        steps.tell(steps.deliver, source.listeners.calls(hit, topic="dealt"))
    if target.listeners:
        target.announce("taken", hit)
