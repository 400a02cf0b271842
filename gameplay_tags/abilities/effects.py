"""An effect on an actor, as games see it, and how one is applied."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from gameplay_tags.abilities.definitions import ENDLESS, Amount, Operation, as_duration, as_number
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.evaluation import evaluate
from gameplay_tags.abilities.features import Immunity
from gameplay_tags.abilities.lifecycle import Application
from gameplay_tags.abilities.refusals import ENDED, Reason, Refusal
from gameplay_tags.callbacks import this_thread
from gameplay_tags.errors import ArgumentValueError, quote
from gameplay_tags.tag import TagLike, handle_of

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent


class ActiveEffect(Application):
    """One application of an effect, or all of its stacks. ``apply`` gives it, and hooks get it.

    It also has ``effect``, ``stacks``, ``is_on``, ``is_active`` and ``dealt(attribute)``.
    """

    __slots__ = ()

    component: AbilityComponent
    """The actor that it is on."""
    source: AbilityComponent | None
    """The actor that last applied it."""
    payload: Any
    """Whatever was passed to ``apply``."""
    values: Mapping[str, float]
    """The numbers that were passed for its formulas."""
    id: int
    """Unique among the actor's effects and casts, and the same after a load. 0 if it is instant."""
    duration: float
    """The seconds that it was last given, as they were worked out."""
    is_held: bool
    """Set by an owner that will remove it, such as an aura, to know it again after a load."""

    @property
    def name(self) -> str:
        """The name of its definition."""
        return self.plan.effect.name

    @property
    def time_left(self) -> float:
        """Seconds until it ends or loses a stack. It can be set, and 0 or less runs it out now."""
        return self.seconds_left

    @time_left.setter
    def time_left(self, seconds: float) -> None:
        seconds = ENDLESS if seconds == ENDLESS else as_number(seconds, "seconds as a number")
        self._check_can_change()
        if self._active and seconds > 0:
            self.holder.steps.run(self.update, self._stacks, seconds)
        elif self._active:
            self.holder.steps.run(self._run_out)

    def absorb_left(self, attribute: TagLike) -> float:
        """How much more loss of an attribute it can absorb."""
        tag = handle_of(attribute)
        return sum(
            amount or 0.0
            for (_, its_tag, modifier), amount in zip(
                self.plan.modifiers, self.amounts, strict=True
            )
            if self._active and its_tag is tag and modifier.operation is Operation.ABSORB
        )

    def remove(self, stacks: int | None = None) -> None:
        """End it now or, given a number, take that many stacks off. Safe to repeat."""
        self.holder.check_is_authority()
        if stacks is not None and (type(stacks) is not int or stacks < 1):
            raise ArgumentValueError(f"Expected a number of stacks from 1 up, not {stacks!r}.")
        if stacks is None or stacks >= self._stacks:
            self.holder.steps.run(self.expire)
        elif self._active:
            self._check_can_change()
            self.holder.steps.run(self.update, self._stacks - stacks)

    def __repr__(self) -> str:
        return f"<ActiveEffect {self.name!r} x{self._stacks}, {self.time_left:.2f} s left>"

    def _check_can_change(self) -> None:
        self.holder.check_is_authority()
        self.holder.tags.check_can_change()

    def _apply(self, duration: Amount | None) -> ActiveEffect | Refusal:
        """Test it and work it out, which may raise, and only then change anything."""
        holder, plan = self.holder, self.plan
        steps = holder.steps
        for refusal_of in plan.refusal:
            if (refusal := refusal_of(self)) is not None:
                return refusal  # type: ignore[no-any-return]
        if this_thread.dispatcher.depth:
            holder.tags.check_can_change()
        if steps.depth:
            steps.count_start(holder, plan.effect.name)
        if Immunity in holder.rosters and (shield := Immunity.protector(holder, plan)):
            steps.run(holder.announce, "immune", plan.effect, shield)
            return Refusal(Reason.IMMUNE, f"Immune, through {shield}.", (*plan.labels,), "target")
        if plan.has_own_amounts:
            self.work_out_amounts()
        if duration is None and type(seconds := plan.effect.duration) is float:
            self.duration = seconds
        else:
            self.duration = self._work_out_duration(duration)
        return ENDED if holder.refuses_all else steps.run(self._start)

    def _work_out_duration(self, given: Amount | None) -> float:
        if not self.plan.is_lasting:
            raise RuleError(f"The effect {quote(self.name)} is instant, so it takes no duration.")
        amount = self.effect.duration if given is None else as_duration(given)
        return max(0.0, evaluate(amount, self, self.source, self.component, may_be_endless=True))

    def _start(self) -> ActiveEffect:
        holder, plan = self.holder, self.plan
        active: Any = self
        acting = holder.steps.acting
        if acting is not None and not self.cast_id and acting in holder.casts.values():
            self.cast_id = acting.id  # A cast's own effects never interrupt it.
        if plan.is_lasting:
            holder.last_id = self.id = self.applied_as = holder.last_id + 1
            for joined in plan.joined:
                active = joined(self) or active
            if active is self:
                now = holder.clock.now
                self.begin(now + self.duration, now + (plan.effect.period or math.inf))
        for applied in plan.applied:
            applied(active)
        if not self.duration and plan.is_lasting and not active.seconds_left:
            active.expire()
        return active  # type: ignore[no-any-return]
