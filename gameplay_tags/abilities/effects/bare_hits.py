"""A lazy ``ActiveEffect`` for plain instant hits, whose record few games ever read."""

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
    """A finished instant effect. Its record is built on demand, as that costs more than the hit."""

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
