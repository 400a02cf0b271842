"""``aura``: keeping another effect on those who are near."""

from __future__ import annotations

from gameplay_tags.abilities.auras import AuraPlan, AuraState, auras_of, work_out_reach
from gameplay_tags.abilities.effects import EffectPlan, EffectState, Feature, Stack
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.errors import quote


class HasAura(Feature):
    fields = ("aura",)

    def __init__(self, plan: EffectPlan) -> None:
        assert plan.effect.aura is not None
        self.plan = AuraPlan(plan.effect.aura)

    def prepared(self, active: EffectState, stack: Stack) -> None:
        work_out_reach(self.plan.aura, active, stack)
        if self.plan.aura.fixed and stack.point is None:
            stack.point = active.component.position
            if stack.point is None:
                raise RuleError(
                    f"The aura of {quote(str(active))} is fixed, so it needs a cast's point or its "
                    "holder's position."
                )

    def switched_on(self, active: EffectState) -> None:
        world = active.actor.world
        auras_of(world).open(AuraState(self.plan, active, world.space.places))

    def changed(self, active: EffectState) -> None:
        auras_of(active.actor.world).look_soon(_aura_of(active))

    def running_out(self, active: EffectState) -> None:
        """A pool of fire ticks on its last moment, although its own timer was set first."""
        for visit in list(_aura_of(active).visits.values()) if active.is_on else ():
            if (given := visit.effect()) is not None:
                given.fire_if_tick_is_due()

    def switched_off(self, active: EffectState) -> None:
        auras_of(active.actor.world).close(_aura_of(active))


def _aura_of(active: EffectState) -> AuraState:
    auras = auras_of(active.actor.world).of_holder(active.actor)
    return next(aura for aura in auras if aura.active is active)
