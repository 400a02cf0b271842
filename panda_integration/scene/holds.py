"""Keeping an effect on an actor for as long as something wants it there.

A held effect is endless. A stack that ordinary applications share keeps their time, so that
their part of it still runs out; the holds then take theirs again. So all that a save needs to know
is in the effect itself.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from math import inf
from typing import TYPE_CHECKING

import gameplay_tags as gt
from gameplay_tags.adapter import Failures

if TYPE_CHECKING:
    from gameplay_tags.abilities import AbilityComponent, ActiveEffect, Effect


class Holds:
    """Which holds have a part in each effect of a scene."""

    def __init__(self) -> None:
        self.by_effect: dict[ActiveEffect, list[Hold]] = {}
        self.claimed: set[ActiveEffect] = set()
        """The loaded effects that holds have found again."""
        self.loads = 0
        self.settled_loads = 0
        """While this is behind ``loads``, there may be held effects that await their holds."""

    def note_load(self) -> None:
        self.loads += 1

    def drop_unclaimed(self, components: Iterable[AbilityComponent]) -> None:
        """After a load, and a chance for every hold: take away what no hold has claimed."""
        self.settled_loads = self.loads
        failures, claimed, self.claimed = Failures(), self.claimed, set()
        for component in components:
            for active in () if component.holder.is_replica else component.effects:
                if active in claimed or (active.is_held and active not in self.by_effect):
                    failures.attempt(self._trim, active)
        failures.raise_all()

    def _trim(self, active: ActiveEffect) -> None:
        holds = self.by_effect.get(active, [])
        active.is_held = bool(holds)
        if active.time_left == inf:
            surplus = active.stacks - len(holds)
        else:
            surplus = 0 if holds or active.stacks == 1 else 1
        if holds:
            _hand_over(active, holds)
        if surplus > 0:
            active.remove(surplus)


class Hold:
    """One source's wish that an actor has an effect. ``take`` it until it ``is_settled``."""

    def __init__(
        self,
        holds: Holds,
        component: AbilityComponent,
        effect: Effect,
        source: AbilityComponent,
        values: Mapping[str, float],
    ) -> None:
        self._all, self._effect = holds, effect
        self.component, self.source, self.values = component, source, values
        self._active: ActiveEffect | None = None
        self._stacks = 0
        """How many stacks the effect had when it was last seen to have room for this hold."""
        self._immunity: gt.Subscription | None = None
        """Active from a refusal by immunity until the actor's effects change."""
        self._is_released = False

    def is_settled(self) -> bool:
        """Whether there is nothing to do: the effect is on, or is sure to be refused."""
        if (active := self._active) is not None:
            return active.is_active and active.stacks == self._stacks
        return self._immunity is not None and self._immunity.active

    def take(self) -> None:
        """Put the effect on, or claim a loaded one. If it cannot be had, try again later."""
        if (active := self._active) is not None:
            holds = self._all.by_effect[active]
            is_only_held = active.stacks <= len(holds) and active.stacks < _limit(active)
            if is_only_held and active.time_left != inf:  # The ordinary stacks have gone.
                active.time_left = active.duration = inf
            if active.is_active and active.stacks >= min(len(holds), _limit(active)):
                self._stacks = active.stacks
                return
            self._leave(active)
        effect = self._effect.newest
        namesakes = [one for one in self.component.effects if one.name == effect.name]
        if (loaded := self._find_loaded(namesakes)) is not None:
            self._all.claimed.add(loaded)
            self._join(loaded)
        elif effect.ends_when is None or not effect.ends_when.matches(self.component.tags):
            self._apply(effect, namesakes)

    def release(self) -> None:
        """Take back this hold's part, for good."""
        self._is_released = True
        if self._immunity is not None:
            self._immunity.cancel()
        if (active := self._active) is None:
            return
        others = self._leave(active)
        if not active.is_active:
            return
        active.is_held = bool(others)
        is_shared = active.time_left != inf
        wanted = min(len(others) + (1 if is_shared else 0), _limit(active))
        if others:
            _hand_over(active, others)
        elif active.stacks > 1 and not is_shared:
            # Ordinary stacks that joined an endless one. They must not outlast their definition.
            seconds = active.effect.duration
            active.time_left = active.duration = seconds if isinstance(seconds, float) else 0.0
        if active.stacks > wanted:
            active.remove(1)

    def _find_loaded(self, namesakes: list[ActiveEffect]) -> ActiveEffect | None:
        if self._all.loads == self._all.settled_loads:
            return None
        claimable = []
        for active in namesakes:
            claims = len(self._all.by_effect.get(active, ()))
            is_common = _is_common(active.effect)
            has_room = claims < active.stacks or (is_common and active.stacks == _limit(active))
            is_sourceless = active.source is None or active.source.is_closed
            if active.is_held and has_room:
                if active.source is self.source:
                    return active
                if is_common or is_sourceless:
                    claimable.append(active)
        return claimable[0] if claimable else None

    def _apply(self, effect: Effect, namesakes: list[ActiveEffect]) -> None:
        from gameplay_tags.abilities import Reason, Refusal  # Not every game uses abilities.

        stack = next(filter(self._would_join, namesakes), None)
        if stack is not None and not stack.is_held and stack.stacks == _limit(stack):
            return  # Full without it. The hold steps in when there is room.
        times = (inf, inf) if stack is None else (stack.time_left, stack.duration)
        try:
            result = self.component.apply(effect, self.source, values=self.values, duration=inf)
        except ExceptionGroup:  # A hook failed, and the effect is on all the same.
            new = (one for one in self.component.effects if one not in namesakes)
            if applied := stack or next((one for one in new if one.name == effect.name), None):
                self._keep(applied, times)
            raise
        if not isinstance(result, Refusal):
            self._keep(result, times)
        elif result.reason is Reason.IMMUNE:  # Asking again would tell on_immune in each frame.
            self._immunity = self.component.on_effect(changed=self._wake, removed=self._wake)

    def _would_join(self, active: ActiveEffect) -> bool:
        effect = self._effect.newest
        return _is_common(effect) or (
            effect.max_stacks is not None and active.source is self.source
        )

    def _keep(self, active: ActiveEffect, times: tuple[float, float]) -> None:
        if active.is_active:
            active.is_held = True
            self._join(active)
            if (active.time_left, active.duration) != times:
                active.time_left, active.duration = times
            if self._is_released:  # By one of the effect's own hooks.
                self.release()

    def _join(self, active: ActiveEffect) -> None:
        self._active, self._stacks = active, active.stacks
        self._all.by_effect.setdefault(active, []).append(self)

    def _leave(self, active: ActiveEffect) -> list[Hold]:
        """Returns the holds that stay."""
        others, self._active = self._all.by_effect[active], None
        others.remove(self)
        if not others:
            del self._all.by_effect[active]
        return others

    def _wake(self, _: ActiveEffect) -> None:
        if self._immunity is not None:
            self._immunity.cancel()


def _limit(active: ActiveEffect) -> int:
    return active.effect.max_stacks or 1


def _is_common(effect: Effect) -> bool:
    """Whether every source adds to one stack."""
    return effect.max_stacks is not None and effect.stack_by != "source"


def _hand_over(active: ActiveEffect, holds: list[Hold]) -> None:
    """Where the source no longer holds the effect, go on with the numbers of one that does."""
    is_filed_by_source = active.effect.max_stacks is not None and not _is_common(active.effect)
    has_lost_source = all(hold.source is not active.source for hold in holds)
    if has_lost_source and active.time_left == inf and not is_filed_by_source:
        active.source, active.values = holds[-1].source, holds[-1].values
        active.work_out_amounts()
        active.time_left = inf  # Setting it lets the new amounts count.
