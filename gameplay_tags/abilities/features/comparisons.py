"""Refusing a condition such as ``Stat.Health < 50``, which would compare a count, not a value."""

from __future__ import annotations

from gameplay_tags.abilities.definitions import Definition, Effect, why_not_compared
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.holder import Holder
from gameplay_tags.abilities.lifecycle import Application, Feature
from gameplay_tags.tag import GameplayTag, request_all


class Comparisons(Feature):
    @classmethod
    def is_in(cls, effect: Effect) -> bool:
        return bool(effect.compared_names)

    def __init__(self, effect: Effect) -> None:
        self.effect = effect
        self.tags = request_all(effect.compared_names)

    def refusal(self, active: Application) -> None:
        check_compares_no_attribute(self.effect, self.tags, active.holder)


def check_compares_no_attribute(
    definition: Definition, tags: list[GameplayTag], *holders: Holder
) -> None:
    for tag in tags:
        if any(holder.sheet is not None and tag in holder.sheet.slots for holder in holders):
            raise RuleError(f"{definition.title}: {why_not_compared(tag.name)}")
