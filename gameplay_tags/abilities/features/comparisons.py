"""Refusing a condition such as ``Stat.Health < 50``, which would compare a count, not a value."""

from __future__ import annotations

from gameplay_tags.abilities.definitions import (
    Definition,
    Effect,
    compared_names,
    title_of,
    why_not_compared,
)
from gameplay_tags.abilities.effects import EffectPlan, EffectState, Feature
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.world import Actor
from gameplay_tags.tag import GameplayTag, request_all


class Comparisons(Feature):
    @classmethod
    def is_in(cls, effect: Effect) -> bool:
        return bool(compared_names(effect))

    def __init__(self, plan: EffectPlan) -> None:
        effect = plan.effect
        self.effect = effect
        self.tags = request_all(compared_names(effect))

    def refusal(self, active: EffectState) -> None:
        check_compares_no_attribute(self.effect, self.tags, active.actor)


def check_compares_no_attribute(
    definition: Definition, tags: list[GameplayTag], *actors: Actor
) -> None:
    for tag in tags:
        if any(tag in actor.attributes.states for actor in actors):
            raise RuleError(f"{title_of(definition)}: {why_not_compared(tag.name)}")
