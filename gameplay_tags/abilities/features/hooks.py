"""``on_apply``, ``on_tick`` and ``on_remove``: the game's own code."""

from __future__ import annotations

from gameplay_tags.abilities.definitions import Effect
from gameplay_tags.abilities.lifecycle import Application, Feature


class _Hook(Feature):
    def __init__(self, effect: Effect) -> None:
        self.hook = getattr(effect, self.fields[0])

    def call(self, active: Application) -> None:
        steps = active.holder.steps
        active.holder.settle_bound_tags()
        steps.nest(steps.call_hook, self.hook, active)


class OnApply(_Hook):
    fields = ("on_apply",)

    def applied(self, active: Application) -> None:
        if active.is_active or not active.plan.is_lasting:
            self.call(active)


class OnTick(_Hook):
    fields = ("on_tick",)
    ticked = _Hook.call


class OnRemove(_Hook):
    fields = ("on_remove",)
    removed = _Hook.call
