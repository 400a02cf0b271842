"""An effect on an actor, from its application to its end."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from ..containers import TagContainer
from ..tag import each
from .definitions import Effect, Refresh, query_of
from .running import Running

if TYPE_CHECKING:
    from .component import AbilityComponent


def labels(effect: Effect) -> TagContainer:
    """The identity and granted tags, by which immunity and removal match an effect."""
    return TagContainer([*each(effect.tags), *each(effect.grants)])


class ActiveEffect(Running):
    """One application of an effect, or all of its stacks."""

    __slots__ = ("_on", "_stacks", "effect", "payload", "source")

    def __init__(
        self,
        component: AbilityComponent,
        effect: Effect,
        source: AbilityComponent | None = None,
        payload: object = None,
    ) -> None:
        super().__init__(component)
        self.effect = effect
        self.source = source
        self.payload = payload
        self._stacks = 1
        self._on = True

    @property
    def stacks(self) -> int:
        return self._stacks

    @property
    def is_on(self) -> bool:
        """False while its ``ongoing`` condition fails, and after it has ended."""
        return self._on and self._active

    def remove(self) -> None:
        """End it now, with all of its stacks. Safe to repeat."""
        self.component.system._run(self._expire)

    def __str__(self) -> str:
        return self.effect.name

    def __repr__(self) -> str:
        return f"<ActiveEffect {self.effect.name!r} x{self._stacks}, {self.time_left:.2f} s left>"

    def _begin(self, time_left: float, until_tick: float) -> None:
        component, effect = self.component, self.effect
        now = component.system.time
        self._active = True
        self._ends, self._next_tick = now + time_left, now + (until_tick or math.inf)
        component._effects[self] = None
        if effect.immunity:
            component._shields[self] = None
        self._reschedule()
        if effect.ongoing or effect.ends_when:
            component._follow(self)
        self._hold(effect.grants, self._stacks * self._on)

    def _add_stack(self) -> None:
        effect = self.effect
        if effect.refresh is Refresh.RESET:
            self._ends = self.component.system.time + effect.duration
        elif effect.refresh is Refresh.EXTEND:
            self._ends += effect.duration
        self._reschedule()
        self._stacks = min(self._stacks + 1, effect.max_stacks or 1)
        self._hold(effect.grants, self._stacks * self._on)

    def _may_be_on(self) -> bool:
        ongoing = query_of(self.effect.ongoing)
        return ongoing is None or ongoing.matches(self.component.tags)

    def _react(self) -> bool:
        """Follow the actor's tags. Returns whether anything changed."""
        ends_when = query_of(self.effect.ends_when)
        if ends_when is not None and ends_when.matches(self.component.tags):
            self._expire()
        elif self._on != self._may_be_on():
            self._on = not self._on
            self._hold(self.effect.grants, self._stacks * self._on)
        else:
            return False
        return True

    def _tick(self) -> float:
        if self._on:
            self.component.system._guard(self.effect.on_tick, self)
        return self.effect.period

    def _expire(self) -> None:
        if self._active:
            self._discard()
            self.component.system._guard(self.effect.on_remove, self)

    def _discard(self) -> None:
        self.component._effects.pop(self, None)
        self.component._shields.pop(self, None)
        self.component._unfollow(self)
        self._stop()
