"""``changes``, and the ``outgoing`` and ``incoming`` that adjust them: damage and healing."""

from __future__ import annotations

from collections.abc import Iterator

from gameplay_tags.abilities.definitions import Operation
from gameplay_tags.abilities.effects import (
    EffectPlan,
    EffectState,
    Feature,
    Stack,
    Term,
    work_out_amount,
)
from gameplay_tags.abilities.features.modifiers import part_of_stacks
from gameplay_tags.abilities.numbers import Parts, finite, part_of, total_of
from gameplay_tags.abilities.world import NEVER, Actor
from gameplay_tags.tag import GameplayTag

_ADD = Operation.ADD


class Changes(Feature):
    fields = ("changes",)

    def __init__(self, plan: EffectPlan) -> None:
        self.terms = plan.terms_of("changes")
        self.is_periodic = plan.period != NEVER

    def refusal(self, active: EffectState) -> None:
        if (attributes := active.actor.attributes).has_derived:
            for term in self.terms:
                if term.tag in attributes.states:
                    attributes.states[term.tag].check_is_not_derived()

    def applied(self, active: EffectState, stack: Stack, count: int = 0) -> None:
        """Make the changes of one application or, at a tick, of ``count`` stacks."""
        if not count and active.plan.is_lasting and (self.is_periodic or not active.is_on):
            return
        actor, attributes, source = active.actor, active.actor.attributes, stack.source
        dealt: tuple[float, ...] = ()
        for term in self.terms:
            state, change = attributes.states.get(term.tag), term.modifier
            amount = stack.amounts[term.place] if term.fixed is None else term.fixed
            if (
                state is None
                or amount is None
                or (change.when and not change.when.matches(actor.tags))
            ):
                dealt += (0.0,)
                continue
            if attributes.stale:
                attributes.refresh()
            old = state.base
            if change.operation is not _ADD:
                total = total_of(change.operation, None, amount, count or 1)
                base = Parts([part_of(change, total)]).combine(old)
            elif actor.listings or (source is not None and source._actor.listings):
                base = old + _dealt(amount, count or 1, term.tag, active, stack)
            else:
                base = old + amount * (count or 1)
            attributes.set_base(state, base, active)
            dealt += (state.base - old,)
        active.dealt = dealt

    def ticked(self, active: EffectState) -> None:
        earlier: tuple[float, ...] = ()
        for stack in active.stacks:
            if stack.count:
                self.applied(active, stack, stack.count)
                if earlier:
                    active.dealt = tuple(
                        [a + b for a, b in zip(earlier, active.dealt, strict=True)]
                    )
                earlier = active.dealt


class Outgoing(Feature):
    fields = ("outgoing",)

    def __init__(self, plan: EffectPlan) -> None:
        self.by_attribute: dict[GameplayTag, list[Term]] = {}
        for term in plan.terms_of(self.fields[0]):
            if (term.modifier.operation is Operation.ABSORB) == isinstance(self, Absorbing):
                self.by_attribute.setdefault(term.tag, []).append(term)

    def switched_on(self, active: EffectState) -> None:
        for tag, terms in self.by_attribute.items():
            active.actor.listing(type(self)).enter_by_age(tag, active, terms)

    def switched_off(self, active: EffectState) -> None:
        for tag in self.by_attribute:
            active.actor.listing(type(self)).leave(tag, active)


class Incoming(Outgoing):
    fields = ("incoming",)


class Absorbing(Incoming):
    """What a shield has left is its amount, which is saved like any other."""


def _dealt(
    amount: float, count: int, tag: GameplayTag, dealing: EffectState, stack: Stack
) -> float:
    """What the source's ``outgoing`` and then the holder's ``incoming`` make of an amount."""
    actor, source = dealing.actor, stack.source
    if source is not None and Outgoing in source._actor.listings:
        amount = _adjusted(amount, source._actor, Outgoing, tag, dealing)
    if Incoming in actor.listings:
        amount = _adjusted(amount, actor, Incoming, tag, dealing)
    amount = finite(amount * count)
    return _absorbed(amount, tag, dealing) if Absorbing in actor.listings else amount


def _adjusters(
    actor: Actor, side: type, tag: GameplayTag, dealing: EffectState
) -> Iterator[tuple[EffectState, Term]]:
    """Each adjustment that concerns a change."""
    listed = actor.listing(side).get(tag, {}).items()
    # A live amount may be a function, which may end effects. Shields stop early, so copy nothing.
    for active, terms in listed if side is Absorbing else list(listed):
        for term in terms:
            against, when = term.modifier.against, term.modifier.when
            if (against is None or against.matches(dealing.plan.identity)) and (
                when is None or when.matches(actor.tags)
            ):
                if active.plan.effect.live and side is not Absorbing and term.fixed is None:
                    actor.steps.guard(_work_out_again, active, term)
                yield active, term


def _work_out_again(active: EffectState, term: Term) -> None:
    for stack in active.stacks:
        term.set_amount_in(stack, work_out_amount(active, stack, term))


def _adjusted(
    amount: float, actor: Actor, side: type, tag: GameplayTag, dealing: EffectState
) -> float:
    found = [part_of_stacks(*one) for one in _adjusters(actor, side, tag, dealing)]
    parts = Parts(filter(None, found))
    # Armour of 5 stops a blow of 3, and a resistance past 100% stops it too. Neither heals, and
    # nor do both together.
    if not amount or (parts.override is None and parts.added(amount) * amount <= 0):
        return 0.0
    adjusted = parts.combine(amount)
    return 0.0 if adjusted * amount < 0 else adjusted


def _absorbed(amount: float, tag: GameplayTag, dealing: EffectState) -> float:
    """What is left of a loss when the shields have taken their share, the oldest first."""
    for active, term in _adjusters(dealing.actor, Absorbing, tag, dealing):
        if amount >= 0:
            break
        for stack in [stack for stack in active.stacks if stack.count]:
            left = max(0.0, term.amount_in(stack) or 0.0) * stack.count
            taken = min(-amount, left)
            amount += taken
            term.set_amount_in(stack, (left - taken) / stack.count)
        if any(term.amount_in(stack) for stack in active.stacks):
            active.announce_change()
        else:
            dealing.actor.steps.rules[active.expire] = None
    return amount
