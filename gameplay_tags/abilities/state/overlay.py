"""A replica's predictions, layered over the state that its authority has sent."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from itertools import count
from typing import Final

from gameplay_tags.abilities.casts import CastState
from gameplay_tags.abilities.effects import EffectState, WhyEnded
from gameplay_tags.abilities.numbers import AttributeState, Numbers
from gameplay_tags.abilities.state.predictions import Prediction
from gameplay_tags.abilities.world import NEVER, Actor, Cue, Timed
from gameplay_tags.tag import GameplayTag

FIRST_LOCAL_ID: Final = 2**53
"""No authority's ID is this large."""


class Overlay(Timed):
    """One replica's predictions. Also a timer, set for the next predicted phase or expiry.

    Args:
        actor: The replica.
        refresh: Shows its tags and its numbers again.
    """

    def __init__(self, actor: Actor, refresh: Callable[[], object]) -> None:
        Timed.__init__(self)
        self.predictions: list[Prediction] = []
        self._actor, self._refresh = actor, refresh
        self._ids = count(FIRST_LOCAL_ID)
        self._leads: dict[int, int] = {}
        """By ID, how many ticks earlier a predicted effect ends here than on the authority."""
        self._hidden: dict[int, EffectState] = {}
        """Predicted effects that have expired here, but not yet on the authority."""

    def begin(self, prediction: Prediction) -> None:
        self.predictions.append(prediction)
        prediction.begin(self._ids.__next__)
        self.settle()

    def answer(self, cast: CastState, real_id: int | None) -> None:
        for prediction in [one for one in self.predictions if one.cast is cast]:
            prediction.real_id = real_id or 0
            if real_id is None:
                prediction.take_back()
                self.settle()

    def hidden_ids(self) -> list[int]:
        return list(self._hidden)

    def take_effect(self, number: int, real: EffectState | None, why: WhyEnded) -> bool:
        """Handle an effect from an update. Returns whether the mirror should show it as usual."""
        effects = self._actor.effects
        self._hidden.pop(number, None)
        if real is None:
            self._leads.pop(number, None)
            return True
        for prediction in self.predictions:
            if prediction.real_id and (local := prediction.claim(real)) is not None:
                if number in effects or not local.is_active:
                    local.discard(why)
                else:  # Reuse the local record, to keep its handle and its cues.
                    effects[number] = effects.pop(local.id)
                    local.id = number
                if number not in effects or effects[number] is local:
                    self._leads[number] = prediction.lead
        if real.paused_at is None:
            real.shift(-self._leads.get(number, 0))
        if number in self._leads and self._has_run_out(real):
            self._hidden[number] = real
            if number in effects:
                effects[number].discard("expired")
        return number not in self._hidden

    def has_shown(self, cue: Cue) -> bool:
        """Whether a prediction has already shown this burst. True only once for each burst."""
        for prediction in self.predictions if cue.effect is None else ():
            if prediction.real and prediction.real.executed and cue.tag in prediction.bursts:
                prediction.bursts.remove(cue.tag)
                return True
        return False

    def settle(self) -> None:
        """Bring the predictions up to date, after a new one, an update or a timer."""
        actor = self._actor
        for prediction in self.predictions:
            prediction.advance()
            prediction.drop_unsent_effects()
        self.predictions = [one for one in self.predictions if not one.is_over]
        early = [one for one in actor.effects.values() if self._is_early(one)]
        for active in filter(self._has_run_out, early):
            active.discard("expired")
            if active.id in self._leads:
                self._hidden[active.id] = active
        ends = [one.cast.ends for one in self.predictions if one.cast.is_active]
        ends += [one.ends for one in early if one.is_active and one.paused_at is None]
        due = min([end for end in ends if end > actor.clock.now], default=NEVER)
        actor.clock.schedule(due, self)
        self._refresh()

    def fire(self) -> None:
        self.settle()

    def shift(self, ticks: int) -> None:
        """Shift the records that are not on the actor. The mirror has shifted those that are."""
        for prediction in self.predictions:
            for cast in (prediction.cast, prediction.real):
                if cast is not None and not cast.is_active:
                    cast.shift(ticks)
        for active in self._hidden.values():
            active.shift(ticks)

    def drop_leads(self) -> None:
        """Show the authority's own times. What has run out only here comes back."""
        actor = self._actor
        for number, lead in self._leads.items():
            active = self._hidden.get(number) or actor.effects.get(number)
            if active is not None and active.paused_at is None:
                active.shift(lead)
                active.announce_change() if active.is_active else active.begin(True)
        self._leads, self._hidden = {}, {}
        for prediction in [one for one in self.predictions if one.real is not None]:
            prediction.hand_over()
        self.settle()

    def clear(self) -> None:
        for prediction in self.predictions:
            prediction.take_back()
        self.predictions, self._leads, self._hidden = [], {}, {}
        self._actor.clock.cancel(self)

    def tag_changes(self) -> Counter[GameplayTag]:
        """What to add to the authority's counts."""
        changes: Counter[GameplayTag] = Counter()
        for prediction in self.predictions:
            times = prediction.cast.is_active - (prediction.real is not None)
            for tag, held in prediction.cast.plan.owned.exact.items():
                changes[tag] += times * held
        for active, times in self._differences():
            for tag in active.plan.effect.grants:
                changes[tag] += times
        return changes

    def numbers_for(self, state: AttributeState, told: Numbers) -> Numbers:
        """The authority's numbers, minus unconfirmed costs and with the predicted modifiers."""
        cost = sum([state.payable(one.costs.get(state.tag, 0.0)) for one in self.predictions])
        modified = [term.tag for one, _ in self._differences() for term in one.plan.modifiers]
        if not cost and state.tag not in modified:
            return told
        base = state.within(told.base - cost, told.low, told.high)
        value = state.parts.combine(base) if state.tag in modified else told.value - cost
        return Numbers(base, state.within(value, told.low, told.high), told.low, told.high)

    def _differences(self) -> list[tuple[EffectState, int]]:
        """Each effect that only the replica shows, with 1, and each that only it hides, with -1."""
        shown = [active for one in self.predictions for active in one.effects if active.is_active]
        return [(one, 1) for one in shown] + [(one, -1) for one in self._hidden.values()]

    def _is_early(self, active: EffectState) -> bool:
        return active.id in self._leads or active.id >= FIRST_LOCAL_ID

    def _has_run_out(self, active: EffectState) -> bool:
        """Whether it has expired here. A stacked or switched-off one waits for the authority."""
        is_simple = active.count == 1 and active.is_on and not active.stacks[0].is_from_aura
        return is_simple and active.ends <= active.own_time()
