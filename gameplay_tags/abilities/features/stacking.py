"""``max_stacks`` and its kin: many applications as one."""

from __future__ import annotations

from collections.abc import Hashable

from gameplay_tags.abilities.definitions import Effect, Refresh
from gameplay_tags.abilities.lifecycle import Application, Feature, oldest


class Stacking(Feature):
    fields = ("max_stacks",)

    def __init__(self, effect: Effect) -> None:
        self.effect = effect
        self.limit = effect.max_stacks or 1

    def joined(self, active: Application) -> Application | None:
        earlier = active.holder.roster(Stacking).get(self._key(active))
        if earlier is None:
            return None
        stack: Application = oldest(earlier)
        seconds: float | None = active.duration
        if self.effect.refresh is Refresh.KEEP:
            seconds = None
        elif self.effect.refresh is Refresh.EXTEND:
            seconds = stack.seconds_left + active.duration
        stack.take_over(active, min(stack.stacks + 1, self.limit), seconds)
        return stack

    def begun(self, active: Application) -> None:
        active.holder.roster(Stacking).enter(self._key(active), active)

    def ended(self, active: Application) -> None:
        active.holder.roster(Stacking).leave(self._key(active), active)

    def goes_on(self, active: Application) -> bool:
        if loses_one := self.effect.expire == "one" and active.stacks > 1:
            active.update(active.stacks - 1, active.duration)
        return loses_one

    def _key(self, active: Application) -> Hashable:
        name = self.effect.name
        return (name, active.source) if self.effect.stack_by == "source" else name


class AtMaxStacks(Feature):
    fields = ("at_max_stacks",)

    def applied(self, active: Application) -> None:
        if active.is_active and active.stacks == self.effect.max_stacks:
            for follow_up in self.effect.at_max_stacks:
                active.holder.steps.nest(self._apply, active, follow_up)

    @staticmethod
    def _apply(active: Application, follow_up: Effect) -> None:
        active.holder.steps.guard(
            lambda: active.component.apply(
                follow_up, active.source, active.payload, values=active.values
            )
        )
