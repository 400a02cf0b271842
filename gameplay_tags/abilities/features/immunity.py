"""``immunity``: refusing other effects."""

from __future__ import annotations

from typing import Any

from gameplay_tags.abilities.holder import Holder
from gameplay_tags.abilities.lifecycle import Application, EffectPlan, Feature, oldest


class Immunity(Feature):
    fields = ("immunity",)

    def switched_on(self, active: Application) -> None:
        active.holder.roster(Immunity).enter_by_age(self.effect.immunity, active)

    def switched_off(self, active: Application) -> None:
        active.holder.roster(Immunity).leave(self.effect.immunity, active)

    @staticmethod
    def protector(holder: Holder, plan: EffectPlan) -> Application | None:
        """The oldest effect that makes the holder immune to another."""
        roster = holder.roster(Immunity)
        queries: list[Any] = list(roster)
        shields = [roster.first(query) for query in queries if query.matches(plan.labels)]
        return oldest(shields) if shields else None
