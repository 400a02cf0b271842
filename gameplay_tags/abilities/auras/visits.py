"""Giving an aura's stack to one actor, and taking it back."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gameplay_tags.abilities.auras.aura import AuraState
from gameplay_tags.abilities.definitions import ENDLESS
from gameplay_tags.abilities.effects import EffectState, Stack
from gameplay_tags.abilities.refusals import ENDED, Reason, Refusal
from gameplay_tags.abilities.world import Stay
from gameplay_tags.containers import ReadableTags, summed

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent


class Visit:
    """Links a ``Stay`` to its aura. A visit with no aura ends, unless an aura claims it first."""

    def __init__(self, component: AbilityComponent, stay: Stay) -> None:
        self.component, self.actor, self.stay = component, component._actor, stay
        self.aura: AuraState | None = None
        self.keys: list[int] = []
        """The keys under which the aura has seen the actor."""

    def effect(self) -> EffectState | None:
        """The actor's effect, if that still has the aura's stack."""
        if (active := self.actor.effects.get(self.stay.effect_id)) is not None:
            for stack in active.stacks:
                if self._is_own(stack):
                    return active
        return None

    def is_accepted(self, aura: AuraState) -> bool:
        tags: ReadableTags = self.actor.tags
        active = self.effect() if aura.plan.asks_about_own_tags else None
        if active is not None and active.grant is not None:
            tags = summed([tags], less=[active.grant.counts])
        return not self.actor.is_replica and aura.plan.targets.reaches(
            aura.holder, self.actor, tags
        )

    def give(self, aura: AuraState) -> None:
        """Apply the aura's stack. If that is refused, ``stay.withheld`` records why."""
        effect, stay, origin = aura.plan.aura.effect.newest, self.stay, aura.active.newest_stack()
        tags = self.actor.tags
        if effect.ends_when is not None and effect.ends_when.matches(tags):
            return
        if effect.requires is not None and not effect.requires.matches(tags):
            return
        stack = Stack(
            aura.active.component,
            origin.payload,
            origin.values,
            origin.ability,
            origin.ability_tags,
        )
        stack.is_from_aura = True
        stay.withheld = "spent"  # So that a chance, or a formula that fails, gets one try.
        result = self.component._apply(effect, stack, ENDLESS)
        if not isinstance(result, Refusal):
            stay.effect_id, stay.applied_as, stay.withheld = result.id, stack.applied_as, ""
            self.note_loss(result.why_ended == "spent")
        elif result.reason is Reason.IMMUNE:
            stay.withheld = "immune"
        elif result is ENDED:
            stay.withheld = "removed"

    def note_loss(self, is_spent: bool) -> None:
        """Record it if something other than the aura has removed the stack."""
        if self.stay.effect_id and self.effect() is None:
            self.stay.effect_id = self.stay.applied_as = 0
            self.stay.withheld = "spent" if is_spent else "removed"

    def take_back(self) -> None:
        active, stay = self.effect(), self.stay
        others = [] if active is None else [one for one in active.stacks if not self._is_own(one)]
        stay.effect_id, stay.applied_as, stay.withheld = 0, 0, ""
        if active is not None:
            self.actor.steps.run(active.set_stacks, others)

    def _is_own(self, stack: Stack) -> bool:
        return stack.applied_as == self.stay.applied_as and stack.is_from_aura


def stays_of_old_save(component: AbilityComponent) -> tuple[Stay, ...]:
    """Make the missing stays for stacks from auras. Version 2 saves have only the stacks."""
    actor, stays = component._actor, []
    known = {stay.applied_as for stay in actor.stays}
    for active in actor.effects.values():
        for stack in active.stacks:
            if stack.is_from_aura and stack.applied_as not in known:
                actor.last_id = stack.applied_as = actor.last_id + 1  # Old stacks shared one ID.
                stays.append(Stay(stack.source, 0, str(active), active.id, stack.applied_as))
    return tuple(stays)
