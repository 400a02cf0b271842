"""Refusing a condition such as ``Stat.Health < 50``, which would compare a count, not a value."""

from __future__ import annotations

from ...tag import GameplayTag, request_all
from ..definitions import Definition, Effect, why_not_compared
from ..errors import RuleError
from ..holder import Holder
from ..lifecycle import Application, Feature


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
