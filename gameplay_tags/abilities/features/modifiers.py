"""``modifiers``: what holds on attributes while an effect is on."""

from __future__ import annotations

from gameplay_tags.abilities.arithmetic import Part, part_of
from gameplay_tags.abilities.definitions import Effect, Operation
from gameplay_tags.abilities.followers import Condition
from gameplay_tags.abilities.lifecycle import Application, Feature, modifiers_in
from gameplay_tags.tag import GameplayTag


class Modifiers(Feature):
    fields = ("modifiers",)

    def __init__(self, effect: Effect) -> None:
        self.modifiers = modifiers_in(effect, "modifiers")
        self.conditions = [Condition(one.when) for *_, one in self.modifiers if one.when]
        self.single_stack = None
        """The parts of one stack, if they are the same on every actor."""
        fixed = [
            (tag, part_of(one, one.amount, 1))
            for _, tag, one in self.modifiers
            if isinstance(one.amount, float) and one.operation is not Operation.OVERRIDE
        ]
        if len(fixed) == len(self.modifiers) and not self.conditions:
            self.single_stack = fixed

    def begun(self, active: Application) -> None:
        for condition in self.conditions:
            active.holder.followers.follow(active, condition)

    def ended(self, active: Application) -> None:
        for condition in self.conditions:
            active.holder.followers.unfollow(active, condition)

    def switched_on(self, active: Application) -> None:
        if self.single_stack and active.stacks == 1:
            _swap(active, self.single_stack)
        else:
            _swap(active, self._parts(active))

    changed = switched_on

    def switched_off(self, active: Application) -> None:
        _swap(active, [])

    def reacted(self, active: Application) -> bool:
        parts = self._parts(active) if active.is_on else []
        if flips := parts != list(active.parts):
            _swap(active, parts)
        return flips

    def _parts(self, active: Application) -> list[tuple[GameplayTag, Part]]:
        return [
            (tag, part_of(modifier, amount, active.stacks, (active.applied_as, place)))
            for place, tag, modifier in self.modifiers
            if (amount := active.amounts[place]) is not None
            and (modifier.when is None or modifier.when.matches(active.holder.tags))
        ]


def _swap(active: Application, parts: list[tuple[GameplayTag, Part]]) -> None:
    sheet = active.holder.sheet or active.holder.ensure_sheet()
    sheet.swap_parts(active.parts, parts, active)
    active.parts = parts
