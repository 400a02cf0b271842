"""One use of an ability, from its start to its end."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from ..containers import summed
from ..tag import GameplayTag
from .definitions import Ability
from .running import Running

if TYPE_CHECKING:
    from .component import AbilityComponent
    from .effects import ActiveEffect


class Cast(Running):
    """What an ability's hooks receive, and what ``activate`` returns when it is allowed."""

    __slots__ = (
        "_cooldown",
        "ability",
        "executed",
        "interrupted_by",
        "payload",
        "source",
        "target",
        "was_cancelled",
    )

    def __init__(
        self,
        component: AbilityComponent,
        ability: Ability,
        target: AbilityComponent | None,
        source: AbilityComponent | None,
        payload: Any,
    ) -> None:
        super().__init__(component)
        self.ability = ability
        self.target = target
        self.source = source or component
        self.payload = payload
        self.executed = False
        """Whether the cast time has passed, and the ability has taken effect."""
        self.was_cancelled = False
        self.interrupted_by: tuple[GameplayTag, ...] = ()
        """The blocking tags that cancelled it, if any did."""
        self._cooldown: ActiveEffect | None = None

    def cancel(self) -> None:
        """Stop it early. Its cost and cooldown stay spent. Safe to repeat."""
        self.component.system._run(self._end, True)

    def end(self) -> None:
        """Finish it early without marking it as cancelled, as when a channel's key is let go."""
        self.component.system._run(self._end, False)

    def __str__(self) -> str:
        return self.ability.name

    def __repr__(self) -> str:
        return f"<Cast {self.ability.name!r}, {self.time_left:.2f} s left>"

    def _begin(self) -> None:
        component, ability = self.component, self.ability
        self._active = True
        component._casts[self] = None
        self._call(ability.pay)
        if self._active and ability.cooldown is not None:
            self._cooldown = component._start_effect(ability.cooldown, component, None)
        if self._active and ability.cancels:
            component._cancel_casts(ability.cancels, self)
        if self._active:
            self._hold(ability.owned, 1)
        self._wait(ability.cast_time, 0)
        self._call(ability.on_start)
        if not ability.cast_time:
            self._expire()

    def _call(self, hook: Any) -> None:
        """Run a hook. One that fails cancels the cast, so that its tags cannot stick."""
        if hook and self._active and not self.component.system._guard(hook, self):
            self._end(True)

    def _wait(self, seconds: float, period: float) -> None:
        if seconds and self._active:
            now = self.component.system.time
            self._ends, self._next_tick = now + seconds, now + (period or math.inf)
            self._reschedule()
            self.component._follow(self)

    def _tick(self) -> float:
        self._call(self.ability.on_tick)
        return self.ability.period

    def _expire(self) -> None:
        ability = self.ability
        if self._active and not self.executed:
            self.executed = True
            self._wait(ability.channel_time, ability.period)
            self._call(ability.on_execute)
            guard = self.component.system._guard
            for actor, effects in (
                (self.component, ability.self_effects),
                (self.target, ability.target_effects),
            ):
                for effect in effects:
                    if actor is not None and not self.was_cancelled:
                        guard(actor.apply, effect, self.component, self.payload)
            if ability.channel_time:
                return
        self._end(False)

    def _react(self) -> bool:
        """Stop if a blocking tag has arrived. Returns whether it did."""
        query, tags = self.ability.owner_query, self.component.tags
        if query.matches(tags):
            return False
        # Its own tags do not count: an ability that owns State.Casting may be blocked by it.
        own = (self._grant, self._cooldown and self._cooldown._grant)
        others = summed([tags], less=[grant.counts for grant in own if grant])
        self.interrupted_by = query.explain(others).blocking
        if self.interrupted_by:
            self._end(True)
        return bool(self.interrupted_by)

    def _end(self, cancelled: bool) -> None:
        if self._active:
            self.was_cancelled = cancelled
            self._discard()
            self.component.system._guard(self.ability.on_end, self)

    def _discard(self) -> None:
        self.component._casts.pop(self, None)
        self.component._unfollow(self)
        self._stop()
