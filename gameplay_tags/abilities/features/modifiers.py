"""``modifiers``: what holds on attributes while an effect is on."""

from __future__ import annotations

from gameplay_tags.abilities.effects import EffectPlan, EffectState, Feature, Term
from gameplay_tags.abilities.numbers import Part, part_of, total_of
from gameplay_tags.abilities.world import Condition
from gameplay_tags.tag import GameplayTag


class Modifiers(Feature):
    fields = ("modifiers",)
    is_on_replicas = True

    def __init__(self, plan: EffectPlan) -> None:
        self.terms = plan.terms_of("modifiers")
        self.conditions = [Condition(one.modifier.when) for one in self.terms if one.modifier.when]
        fixed = [(term.tag, term.part) for term in self.terms if term.part is not None]
        self.single_stack = fixed if len(fixed) == len(self.terms) and not self.conditions else None
        """The parts of one stack, if they are the same on every actor."""

    def begun(self, active: EffectState) -> None:
        for condition in self.conditions:
            active.actor.watchers().follow(active, condition)

    def ended(self, active: EffectState) -> None:
        for condition in self.conditions:
            active.actor.watchers().unfollow(active, condition)

    def switched_on(self, active: EffectState) -> None:
        is_usual = active.count == 1 and self.single_stack
        _swap(active, is_usual or self._parts(active))

    def changed(self, active: EffectState) -> None:
        self.switched_on(active)

    def switched_off(self, active: EffectState) -> None:
        _swap(active, [])

    def reacted(self, active: EffectState) -> bool:
        parts = self._parts(active) if active.is_on else []
        if flips := parts != list(active.parts):
            _swap(active, parts)
        return flips

    def _parts(self, active: EffectState) -> list[tuple[GameplayTag, Part]]:
        return [
            (term.tag, part)
            for term in self.terms
            if (term.modifier.when is None or term.modifier.when.matches(active.actor.tags))
            and (part := part_of_stacks(active, term)) is not None
        ]


def part_of_stacks(active: EffectState, term: Term) -> Part | None:
    """What one modifier of an effect comes to, with all of its stacks."""
    if active.count == 1 and term.part is not None:
        return term.part
    total, age = None, 0
    for stack in active.stacks:
        if stack.count and (amount := term.amount_in(stack)) is not None:
            total = total_of(term.modifier.operation, total, amount, stack.count)
            age = stack.applied_as
    return None if total is None else part_of(term.modifier, total, (age, term.number))


def _swap(active: EffectState, parts: list[tuple[GameplayTag, Part]]) -> None:
    active.actor.attributes.swap_parts(active.parts, parts, active)
    active.parts = parts
