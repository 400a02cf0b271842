"""``modifiers``: temporary changes to attributes while an effect is on."""

from __future__ import annotations

from gameplay_tags.abilities.effects import EffectPlan, EffectState, Feature, parts_of
from gameplay_tags.abilities.numbers import Part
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
        _swap(active, is_usual or parts_of(active))

    def changed(self, active: EffectState) -> None:
        self.switched_on(active)

    def switched_off(self, active: EffectState) -> None:
        _swap(active, [])

    def reacted(self, active: EffectState) -> bool:
        parts = parts_of(active) if active.is_on else []
        if flips := parts != list(active.parts):
            _swap(active, parts)
        return flips


def _swap(active: EffectState, parts: list[tuple[GameplayTag, Part]]) -> None:
    active.actor.attributes.swap_parts(active.parts, parts, active)
    active.parts = parts
