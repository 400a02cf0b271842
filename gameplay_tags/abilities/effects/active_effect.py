"""An effect on an actor, as games see it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from gameplay_tags.abilities.definitions import ENDLESS, Effect, Operation, as_number, tidy
from gameplay_tags.abilities.effects.stacks import without_oldest
from gameplay_tags.abilities.world import after
from gameplay_tags.errors import ArgumentValueError
from gameplay_tags.tag import TagLike, handle_of

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent
    from gameplay_tags.abilities.effects.lifecycle import EffectState, WhyEnded


class ActiveEffect:
    """An effect on an actor, with all of its stacks. ``apply`` returns it, and hooks get it."""

    __slots__ = ("__weakref__", "_state")
    _state: EffectState  # The record sets it, which is quicker than an __init__.

    @property
    def effect(self) -> Effect:
        """Its definition. If two definitions of one name have stacked, this is the newer."""
        return self._state.plan.effect

    @property
    def name(self) -> str:
        """The name of its definition."""
        return self._state.plan.effect.name

    @property
    def id(self) -> int:
        """Unique among the actor's effects and casts, and the same after a load. 0 if instant."""
        return self._state.id

    @property
    def component(self) -> AbilityComponent:
        """The actor that it is on."""
        return self._state.component

    @property
    def source(self) -> AbilityComponent | None:
        """The actor that applied its newest stack."""
        return self._state.newest_stack().source

    @property
    def payload(self) -> Any:
        """Whatever was passed to ``apply`` for its newest stack."""
        return self._state.newest_stack().payload

    @property
    def values(self) -> Mapping[str, float]:
        """The numbers that were passed for the formulas of its newest stack."""
        return self._state.newest_stack().values

    @property
    def stacks(self) -> int:
        """Its stack count."""
        return self._state.count

    @property
    def is_active(self) -> bool:
        """Whether it has begun and not yet ended."""
        return self._state.is_active

    @property
    def is_on(self) -> bool:
        """False while its ``ongoing`` condition fails, and after it has ended."""
        return self._state.is_on

    @property
    def why_ended(self) -> WhyEnded | None:
        """None while it lasts, and then "expired", "removed", "spent" or "closed"."""
        return self._state.why_ended

    @property
    def is_held(self) -> bool:
        """Whether an aura keeps a stack of it on the actor."""
        return any(stack.is_from_aura for stack in self._state.stacks)

    @property
    def duration(self) -> float:
        """The full duration in seconds that it was last given, after formulas."""
        return self._state.duration

    @property
    def time_left(self) -> float:
        """Seconds until it ends or loses a stack. Setting it to 0 or less makes that happen now."""
        return self._state.seconds_left()

    @time_left.setter
    def time_left(self, seconds: float) -> None:
        seconds = ENDLESS if seconds == ENDLESS else as_number(seconds, "seconds as a number")
        self._state.actor.check_can_change()
        self._state.actor.steps.run(self._set_time_left, seconds)

    def dealt(self, attribute: TagLike) -> float:
        """How far its ``changes`` last moved an attribute's base: below 0 for damage."""
        tag, state = handle_of(attribute), self._state
        moves = zip(state.plan.terms_of("changes"), state.dealt, strict=False)
        return tidy(sum([amount for term, amount in moves if term.tag is tag], 0.0))

    def absorb_left(self, attribute: TagLike) -> float:
        """How much more damage to an attribute its shields can absorb.

        It is ``ENDLESS`` for a shield with no total of its own, such as one that only ``spends``.
        """
        tag, state = handle_of(attribute), self._state
        left = 0.0
        for term in state.plan.terms_of("incoming") if state.is_active else ():
            if term.tag is tag and term.modifier.operation is Operation.ABSORB:
                if term not in state.plan.own_terms:
                    return ENDLESS
                left += sum((term.amount_in(one) or 0.0) * one.count for one in state.stacks)
        return left

    def remove(self, stacks: int | None = None) -> None:
        """End it or, given a number, take that many stacks off, oldest first. Safe to repeat."""
        state = self._state
        state.actor.check_is_authority()
        if stacks is not None and (type(stacks) is not int or stacks < 1):
            raise ArgumentValueError(f"Expected a number of stacks from 1 up, not {stacks!r}.")
        if stacks is None or stacks >= state.count:
            state.actor.steps.run(state.expire)
        elif state.is_active:
            state.actor.check_can_change()
            state.actor.steps.run(state.set_stacks, without_oldest(state.stacks, stacks))

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        clock = self._state.plan.clock
        left = f"{self.time_left:.2f} s" if clock is None else f"{self.time_left:g} of {clock}"
        return f"<ActiveEffect {self.name!r} x{self.stacks}, {left} left>"

    def _set_time_left(self, seconds: float) -> None:
        state = self._state
        if state.is_active:
            now, state.has_own_duration = state.own_time(), True
            state.ends = after(now, seconds) if seconds > 0 else 2 * now - after(now, -seconds)
            if seconds > 0:
                state.set_stacks(list(state.stacks))
            while state.is_active and state.ends <= now:  # The next stack takes the excess.
                state.run_out()
