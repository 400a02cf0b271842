"""``live``: modifiers, changes and a period that follow their inputs."""

from __future__ import annotations

from collections.abc import Sequence

from gameplay_tags.abilities.definitions import Formula
from gameplay_tags.abilities.effects import (
    EffectPlan,
    EffectState,
    Feature,
    Term,
    work_out_amount,
    work_out_period,
)
from gameplay_tags.abilities.world import Actor
from gameplay_tags.tag import GameplayTag, request


class Live(Feature):
    """Recomputes amounts. ``outgoing`` and ``incoming`` are left out: each hit recomputes those."""

    fields = ("live",)

    def __init__(self, plan: EffectPlan) -> None:
        self.changes = [term for term in plan.own_terms if term.field == "changes"]
        self.modifiers: list[Term] = []
        self.inputs: dict[str, frozenset[GameplayTag]] = {}
        for term in plan.modifiers:
            if isinstance(formula := term.modifier.amount, Formula):
                self.modifiers.append(term)
                for one in [one for one in formula.inputs if one.is_tag]:
                    tags = self.inputs.get(one.whose, frozenset())
                    self.inputs[one.whose] = tags | {request(one.name)}

    def begun(self, active: EffectState) -> None:
        if not self.modifiers:
            return
        wanted: dict[Actor, frozenset[GameplayTag]] = {}
        for source in [stack.source for stack in active.stacks if stack.source is not None]:
            wanted[source._actor] = self.inputs.get("source", frozenset())
        own = wanted.get(active.actor, frozenset())
        wanted[active.actor] = own | self.inputs.get("target", frozenset())
        active.follow(wanted, True)
        if not active.followed:  # Its formula may still read the stack count.
            active.actor.steps.rules[active.react] = None

    def changed(self, active: EffectState) -> None:
        self.begun(active)

    def came_back_on(self, active: EffectState) -> None:
        self.begun(active)

    def ended(self, active: EffectState) -> None:
        active.unfollow()

    def reacted(self, active: EffectState) -> bool:
        for actor in active.followed:
            for tag in [tag for tags in self.inputs.values() for tag in tags]:
                if actor.tags.numbers is not None:
                    actor.tags.numbers.value_of(tag)  # Reading it makes it announce its changes.
        if not self.modifiers:
            return False
        before = [stack.amounts for stack in active.stacks]
        with active.actor.attributes.supposing(active.parts, ()):  # Or it would feed on itself.
            _work_out_again(active, self.modifiers)
        if has_moved := before != [stack.amounts for stack in active.stacks]:
            active.announce_change()
        return has_moved

    def ticked(self, active: EffectState) -> None:
        active.actor.steps.guard(_work_out_again, active, self.changes)
        if not active.plan.period:
            active.next_tick -= active.ticks_a_period()
            active.actor.steps.guard(work_out_period, active)
            active.next_tick += active.ticks_a_period()


def _work_out_again(active: EffectState, terms: Sequence[Term]) -> None:
    for stack in active.stacks:
        for term in terms:
            term.set_amount_in(stack, work_out_amount(active, stack, term))
