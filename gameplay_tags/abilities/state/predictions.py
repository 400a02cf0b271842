"""A cast that a replica shows before its authority has answered.

The prediction makes its own records: the cast, its cooldowns and its lasting effects on its owner.
The authority's records replace them a round trip later, but keep the *lead*: how far the prediction
ran ahead. So no bar jumps, and an effect that has expired here stays hidden.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from gameplay_tags.abilities.casts import CAST, CastState, figure, values_for
from gameplay_tags.abilities.definitions import Effect, Formula, every_modifier
from gameplay_tags.abilities.effects import (
    EffectPlan,
    EffectState,
    Stack,
    work_out_amounts,
    work_out_duration,
)
from gameplay_tags.abilities.numbers import with_numbers
from gameplay_tags.abilities.world import NEVER, TICKS_A_SECOND, after
from gameplay_tags.tag import GameplayTag

_LONGEST_LEAD: Final = TICKS_A_SECOND
"""Past this lead, bars jump instead of showing as ready what the authority would refuse."""


class Prediction:
    """One predicted cast. The constructor computes it, which may raise, and changes nothing."""

    def __init__(self, cast: CastState, plan_of: Callable[[Effect], EffectPlan]) -> None:
        self.cast, self.actor, ability = cast, cast.actor, cast.plan.ability
        self.costs = dict(cast.costs or ())
        """The predicted costs, kept until the authority's attributes include them."""
        self.real_id = self.lead = 0
        """The authority's ID for the cast once it has answered, and the lead in ticks."""
        self.real: CastState | None = None
        """The authority's latest record of the cast."""
        self.is_over = False
        """Whether the authority's cast has ended, or was refused."""
        self.effects: dict[EffectState, str] = {}
        """Predicted effects that the authority has yet to send, with their phase of the cast."""
        self.bursts: list[GameplayTag] = []
        """The cue bursts that it has shown, which must not be shown again."""
        self._is_following = False
        """Whether it now only shows what the authority sends."""
        cast.duration = figure(cast, "cast_time", ability.cast_time)
        cast.channel_time = figure(cast, "", ability.channel_time)
        self._coming: dict[str, list[EffectState]] = {"start": [], "execute": [], "end": []}
        for cooldown in cast.plan.cooldowns:
            seconds = cooldown.plan.effect.duration
            if cooldown.starts == "start" or isinstance(seconds, float):
                active = self._new_effect(plan_of(cooldown.plan.effect))
                active.duration = figure(cast, "cooldown", seconds)
                self._coming[cooldown.starts].append(active)
        for effect in [one.newest for one in ability.self_effects if self._can_foresee(one.newest)]:
            active = self._new_effect(plan_of(effect))
            work_out_amounts(active, active.stacks[0])
            active.duration = work_out_duration(active)
            self._coming["execute"].append(active)

    def begin(self, new_id: Callable[[], int]) -> None:
        cast, self._new_id = self.cast, new_id
        cast.id, cast.started = new_id(), self.actor.clock.now
        cast.ends = after(cast.started, cast.duration)
        cast.join()
        self._show_effects("start")
        self.advance()

    def advance(self) -> None:
        """Follow the local clock. A ``run`` goes on until the authority ends it."""
        cast, now = self.cast, self.actor.clock.now
        if self._is_following:
            return
        if cast.is_active and not cast.executed and cast.ends <= now:
            cast.executed, cast.duration = True, cast.channel_time
            is_open_ended = cast.plan.ability.run is not None and not cast.channel_time
            cast.ends = NEVER if is_open_ended else after(cast.ends, cast.channel_time)
            self.actor.announce("executed", cast.handle())
            self._show_effects("execute")
            self.bursts = list(cast.plan.cues)
            for cue in cast._cues(self.bursts):
                self.actor.burst(cue)
        if cast.is_active and cast.executed and cast.ends <= now:
            cast.leave()
            self._show_effects("end")

    def take_real(self, real: CastState, has_ended: bool) -> None:
        """Follow the authority's record of the cast, but never back to an earlier phase."""
        cast, was_executed = self.cast, self.cast.executed
        if self.real is None:
            lead = (real.started or 0) - (cast.started or 0)
            self.lead, self.costs = min(max(0, lead), _LONGEST_LEAD), {}
        real.shift(-self.lead)
        self.real, self.is_over = real, has_ended
        if was_executed and not real.executed:
            cast.id, cast.was_cancelled = real.id, real.was_cancelled
            cast.interrupted_by = real.interrupted_by
        else:
            CAST.copy(real, cast)
        if cast.is_active and cast.executed and not was_executed:
            self.actor.announce("executed", cast.handle())
        if cast.is_active and has_ended:
            cast.leave()

    def hand_over(self) -> None:
        """Become the authority's cast as it stands, with no lead."""
        cast, real = self.cast, self.real
        if real is not None:
            real.shift(self.lead)
            CAST.copy(real, cast)
            if not cast.is_active and str(cast) not in self.actor.casts:
                cast.join()
        self.lead, self._is_following = 0, True
        for active in self.effects:
            active.discard()
        self.effects = {}

    def take_back(self) -> None:
        self.is_over, self.costs, self.bursts = True, {}, []
        self.cast.was_cancelled = self.cast.was_cancelled or self.real is None
        self.cast.discard()
        self.drop_unsent_effects()

    def drop_unsent_effects(self) -> None:
        """After an update, drop predicted effects that the authority should have sent by now."""
        real = self.real
        passed = {"start": real is not None, "execute": real is not None and real.executed}
        for active, moment in list(self.effects.items()):
            if self.is_over or passed.get(moment):
                del self.effects[active]
                active.discard()

    def claim(self, real: EffectState) -> EffectState | None:
        """The predicted effect that an authority's record takes over, if any."""
        if any(stack.cast_id == self.real_id for stack in real.stacks):
            for active in self.effects:
                if str(active) == str(real):
                    del self.effects[active]
                    return active
        return None

    def _can_foresee(self, effect: Effect) -> bool:
        """Whether to predict an effect: it must last, be sure, not stack, and use no function."""
        amounts = [effect.duration, *[one.amount for _, one in every_modifier(effect)]]
        amounts += [one for some in effect.numbers.values() for one in some]
        amounts += [one.amount for one in effect.tunes]
        is_plain = all(isinstance(one, (float, Formula)) for one in amounts)
        if not (effect.duration and is_plain) or (effect.chance, effect.stacks) != (None, None):
            return False
        if effect.max_stacks and any(
            str(one) == effect.name for one in self.actor.effects.values()
        ):
            return False
        tags = self.actor.tags
        return all(
            one.matches(tags) for one in (effect.requires, effect.ongoing) if one is not None
        )

    def _new_effect(self, plan: EffectPlan) -> EffectState:
        cast, owner = self.cast, self.cast.component
        stack = Stack(owner, None, dict(values_for(cast, owner)))
        stack.amounts = (None,) * len(plan.own_terms)
        if plan.has_place:
            stack.point = cast.point_for_effects() or owner.position
        elif plan.is_fuse:
            stack.point = cast.point_for_effects()
        active = EffectState(owner, plan, (stack,))
        stack.values = with_numbers(stack.values, plan.effect.numbers, active, owner, owner)
        return active

    def _show_effects(self, moment: str) -> None:
        now = self.actor.clock.now
        for active in self._coming.pop(moment, ()):
            active.id = active.stacks[0].applied_as = self._new_id()
            active.ends = after(now, active.duration)
            active.paused_at = None if active.plan.clock is None else now
            others = [one for one in self.actor.effects.values() if str(one) == str(active)]
            if others and active.plan.expires_singly:  # Charges come back one after another.
                active.ends, active.paused_at = others[0].ends, others[0].paused_at
            self.effects[active] = moment
            active.begin(True)
