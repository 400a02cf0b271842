"""What ``apply`` gives for the commonest effect, whose record few games ever ask for."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from gameplay_tags.abilities.effects.active_effect import ActiveEffect
from gameplay_tags.abilities.effects.feature import EffectPlan
from gameplay_tags.abilities.effects.lifecycle import EffectState
from gameplay_tags.abilities.effects.stacks import Stack

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent


class BareHit(ActiveEffect):
    """An instant effect that is over. Making its record would take longer than the hit did."""

    def __init__(
        self,
        component: AbilityComponent,
        plan: EffectPlan,
        source: AbilityComponent | None,
        payload: object,
        moved: float,
    ) -> None:
        self._parts = component, plan, source, payload, moved

    @cached_property
    def _state(self) -> EffectState:  # type: ignore[override]
        component, plan, source, payload, moved = self._parts
        state = EffectState(component, plan, (Stack(source, payload),))
        state.dealt = (moved,)
        return state
