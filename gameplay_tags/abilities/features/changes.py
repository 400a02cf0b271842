"""``changes``: damage, healing and whatever else moves a base for good."""

from __future__ import annotations

from typing import Final

from gameplay_tags.abilities.definitions import Effect, Operation, tidy, toward_zero
from gameplay_tags.abilities.effects import EffectPlan, EffectState, Feature, Stack, Term, lone_add
from gameplay_tags.abilities.hits import Hit, react_to_death, remember_outgoing, strike
from gameplay_tags.abilities.numbers import AttributeState, Parts, finite, part_of, total_of
from gameplay_tags.abilities.world import NEVER

_OVERRIDE: Final = Operation.OVERRIDE


class Changes(Feature):
    fields = ("changes",)

    def __init__(self, plan: EffectPlan) -> None:
        self.terms = plan.terms_of("changes")
        self.as_written = list(enumerate(self.terms))
        self.waits_for_tick = plan.period != NEVER and not plan.effect.tick_on_apply
        self.lone_add = lone_add(self.terms)
        self.bursts = bool(plan.effect.cues) and (plan.period != NEVER or not plan.is_lasting)
        self.has_several = len({term.tag for term in self.terms}) > 1

    def refusal(self, active: EffectState) -> None:
        if (attributes := active.actor.attributes).has_derived:
            for term in self.terms:
                if term.tag in attributes.states:
                    attributes.states[term.tag].check_is_not_derived()

    def applied(self, active: EffectState, stack: Stack) -> None:
        if active.plan.is_only_a_hit and self.lone_add is not None:
            active.dealt = (self._make_one(active, 0, self.lone_add, (stack,), None),)
        elif active.plan.is_lasting and (self.waits_for_tick or not active.is_on):
            return
        elif not self.applied_quietly(active, stack):
            active.dealt = self._make(active, (stack,))

    def ticked(self, active: EffectState) -> None:
        muted_up_to, counted = active.actor.muted_up_to, active.actor.world.counted
        is_one = len(active.stacks) == 1 and muted_up_to < 0
        if is_one and (not counted or active.stacks[0].applied_as <= counted.get(active, NEVER)):
            if active.actor.minds_hits or not self.applied_quietly(active, active.stacks[0]):
                active.dealt = self._make(active, active.stacks)
            return
        self._tick_by_source(active, muted_up_to, counted.get(active, NEVER))

    def _tick_by_source(self, active: EffectState, after_id: int, up_to_id: int) -> None:
        by_source: dict[object, list[Stack]] = {}
        for stack in active.stacks:
            if stack.count and after_id < stack.applied_as <= up_to_id:
                by_source.setdefault((stack.source, stack.ability_tags), []).append(stack)
        moves = [self._make(active, tuple(some)) for some in by_source.values() if active.is_on]
        active.dealt = tuple([tidy(sum(column)) for column in zip(*moves, strict=True)])

    def applied_quietly(self, active: EffectState, stack: Stack) -> bool:
        """Fast path: make a hit with no step, if it reaches no bound and nothing watches it."""
        if (term := self.lone_add) is None or stack.outgoing:
            return False
        if self.bursts and active.actor.shows_bursts():
            return False
        if (amount := stack.amounts[term.place] if term.fixed is None else term.fixed) is None:
            return False
        if stack.count != 1:
            amount = tidy(finite(amount * stack.count))
        if (moved := active.actor.hit_quietly(term.tag, amount, stack.source)) is None:
            return False
        active.dealt = (moved,)
        return True

    def _make(self, active: EffectState, stacks: tuple[Stack, ...]) -> tuple[float, ...]:
        """Make the changes of some stacks of one source. Returns how far each moved its base."""
        shown: list[Hit] | None = [] if self.bursts and active.actor.shows_bursts() else None
        if self.lone_add is not None and shown is None:
            return (self._make_one(active, 0, self.lone_add, stacks, None),)
        dealt = [0.0] * len(self.terms)
        may_move_bounds = self.has_several and active.actor.attributes.has_formulas
        order = self._in_order(active, stacks[-1]) if may_move_bounds else self.as_written
        for place, term in order:
            dealt[place] = self._make_one(active, place, term, stacks, shown)
        if shown is not None:
            first = [hit for hit in shown if hit.attribute is self.terms[0].tag]
            active.shown_hit = first[0] if first else None
        return tuple(dealt)

    def _make_one(
        self,
        active: EffectState,
        place: int,
        term: Term,
        stacks: tuple[Stack, ...],
        shown: list[Hit] | None,
    ) -> float:
        """Make one change. If cues are to be ``shown``, its hit is added to that list."""
        actor, attributes, stack = active.actor, active.actor.attributes, stacks[-1]
        state = attributes.states.get(term.tag)
        amount = stack.amounts[term.place] if term.fixed is None else term.fixed
        if state is None or amount is None:
            return 0.0
        if attributes.stale:
            attributes.refresh()
        if term.when is not None and not term.when.matches(actor.tags):
            return 0.0
        if term.operation != "add":
            return _rewrite(active, term, state, stacks)
        if state.fatal and attributes.is_dead_by(state):
            return 0.0
        if shown is not None:
            shown.append(hit := strike(active, place, term, state, stacks))
            return hit.amount
        if (
            actor.minds_hits
            or len(stacks) > 1
            or actor.world.hit_listeners
            or stack.outgoing
            or (stack.source is not None and stack.source._actor.minds_hits)
        ):
            return strike(active, place, term, state, stacks).amount
        return _add_unheard(active, state, amount * stack.count)

    def _in_order(self, active: EffectState, stack: Stack) -> list[tuple[int, Term]]:
        """Order changes: moves away from a formula bound go first, and moves toward it go last."""
        states = active.actor.attributes.states

        def turn(pair: tuple[int, Term]) -> int:
            state, amount = states.get(pair[1].tag), pair[1].amount_in(stack)
            if state is None or amount is None or not state.formulas:
                return 0
            rises = Parts(part_of(pair[1].modifier, amount)).combine(state.base) >= state.base
            return 1 if rises == ("max" in state.formulas) else -1

        return sorted(self.as_written, key=turn)


class RemembersOutgoing(Feature):
    """Snapshots the source's ``outgoing``, so that a burn keeps the bonus that it began with."""

    @classmethod
    def is_in(cls, effect: Effect) -> bool:
        return bool(effect.changes and effect.period) and not effect.live

    def __init__(self, plan: EffectPlan) -> None:
        self.terms = plan.terms_of("changes")

    def prepared(self, active: EffectState, stack: Stack) -> None:
        if stack.source is not None and stack.source._actor.minds_hits:
            active.actor.steps.run(remember_outgoing, active, self.terms, stack)


def _add_unheard(active: EffectState, state: AttributeState, amount: float) -> float:
    """Make a hit that nothing listens to or adjusts, and so needs no ``Hit``."""
    attributes, old, amount = active.actor.attributes, state.base, tidy(finite(amount))
    amount = toward_zero(amount) if state.is_whole else amount
    attributes.set_base(state, wanted := state.moved(amount), active)
    moved = amount if state.base == wanted else tidy(state.base - old, abs(old))
    if attributes.has_new_death:
        active.actor.steps.guard(attributes.hold_bound_tags)
    return moved


def _rewrite(
    active: EffectState, term: Term, state: AttributeState, stacks: tuple[Stack, ...]
) -> float:
    """Make a change other than ``add``, which is not a hit. Only an override affects the dead."""
    attributes, operation = active.actor.attributes, term.modifier.operation
    if state.fatal and attributes.is_dead_by(state) and operation is not _OVERRIDE:
        return 0.0
    total, old, was_dead = None, state.base, state.is_dead
    if operation is _OVERRIDE:
        base = term.amount_in(stacks[-1]) or 0.0
        if base == old and state.is_plain and not state.has_bound_tags:
            return 0.0
    else:
        for stack in stacks:
            total = total_of(operation, total, term.amount_in(stack) or 0.0, stack.count)
        base = Parts(part_of(term.modifier, total or 0.0)).combine(old)
    attributes.put_base(state, base, active)
    moved = tidy(state.base - old, abs(old))
    if state.is_dead != was_dead:
        attributes.has_new_death = False
        active.actor.steps.guard(attributes.grant_bound_tags)
        if state.is_dead:
            killer, tags = stacks[-1].source, active.plan.identity
            active.actor.steps.nest(react_to_death, active.component, killer, tags)
    return moved
