"""``immunity``: refusing other effects."""

from __future__ import annotations

from typing import Any

from ..holder import Holder
from ..lifecycle import Application, EffectPlan, Feature, oldest


class Immunity(Feature):
    fields = ("immunity",)

    def switched_on(self, active: Application) -> None:
        active.holder.roster(Immunity).enter(self.effect.immunity, active)

    def switched_off(self, active: Application) -> None:
        active.holder.roster(Immunity).leave(self.effect.immunity, active)

    @staticmethod
    def protector(holder: Holder, plan: EffectPlan) -> Application | None:
        """The oldest effect that makes the holder immune to another."""
        by_query: dict[Any, Any] = holder.roster(Immunity)
        shields = [oldest(held) for query, held in by_query.items() if query.matches(plan.labels)]
        return oldest(shields) if shields else None
