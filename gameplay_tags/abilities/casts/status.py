"""An ability's status: whether it is ready, its cooldown and its charges."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

from gameplay_tags.abilities.casts.activation import (
    refusal_of,
    refusal_of_amounts,
    refusal_of_owner,
    spent_tags,
)
from gameplay_tags.abilities.casts.figures import can_figure, charges_of, figure, work_out_numbers
from gameplay_tags.abilities.casts.lifecycle import CastState
from gameplay_tags.abilities.casts.plan import AbilityPlan
from gameplay_tags.abilities.definitions import StoredAmount
from gameplay_tags.abilities.effects import EffectState
from gameplay_tags.abilities.features import Labels, Tunes
from gameplay_tags.abilities.refusals import Refusal
from gameplay_tags.abilities.world import TICKS_A_SECOND, Actor
from gameplay_tags.callbacks import Subscription, check_callable
from gameplay_tags.tag import GameplayTag


@dataclass(frozen=True, slots=True)
class Status:
    """An ability's readiness, for an action bar or an AI. Truthy when the ability is ready."""

    refusal: Refusal | None
    """Why ``activate`` would refuse, or None."""
    time_left: float = 0.0
    """Seconds of cooldown left or, if a charge is available, seconds until the next charge."""
    duration: float = 0.0
    """The full length of that cooldown, or of the main cooldown if none is running."""
    charges: int = 1
    """The charges left on the main cooldown: the one with the most charges, then the longest."""
    max_charges: int = 1
    """The number of charges when fully recharged."""

    def __bool__(self) -> bool:
        return self.refusal is None

    def __str__(self) -> str:
        return "Ready." if self.refusal is None else str(self.refusal)


_READY: Final = Status(None)
_KEPT_STATUSES: Final = 16


def status_of(cast: CastState) -> Status:
    return cast.actor.world.dice.with_means(_status_with_cast, cast)


def plain_status(actor: Actor, plan: AbilityPlan) -> Status | None:
    """The status with no aim and no values, or None if anything has to be worked out."""
    if not plan.is_plain or plan.usual_costs is None or actor.ranks or Tunes in actor.listings:
        return None
    if (refusal := refusal_of_owner(actor, plan, None)) is None:
        refusal = refusal_of_amounts(actor.attributes, plan.usual_costs)
    if refusal is None and not plan.cooldowns:
        return _READY
    return _with_cooldown(actor, plan, None, refusal)


def _status_with_cast(cast: CastState) -> Status:
    return _with_cooldown(cast.actor, cast.plan, cast, refusal_of(cast, is_asking=True))


def _with_cooldown(
    actor: Actor, plan: AbilityPlan, cast: CastState | None, refusal: Refusal | None
) -> Status:
    if (main := plan.main_cooldown) is None:
        return _status(plan, refusal, 0.0, 0.0, 1, 1)
    held = actor.tags.total_counts
    charges = most = main.charges if cast is None else charges_of(cast, main)
    for tag in main.tags:
        if tag in held:
            charges = max(0, min(charges, most - held[tag]))
    if charges < most or len(plan.cooldowns) > 1:
        longest = longest_granting(actor, spent_tags(actor, plan, cast) or main.tags)
        if longest is not None:
            left = longest.seconds_left()
            return _status(plan, refusal, left, max(left, longest.duration), charges, most)
    duration = main.plan.seconds or 0.0
    if cast is not None:
        duration = _cooldown_of(cast, main.plan.effect.duration, refusal is not None)
    return _status(plan, refusal, 0.0, duration, charges, most)


def _cooldown_of(cast: CastState, amount: StoredAmount, is_refused: bool) -> float:
    """The cooldown that it would start, or 0 if that cannot be known yet."""
    if is_refused and not isinstance(amount, float):
        work_out_numbers(cast)
    is_known = not callable(amount) and can_figure(cast, amount)
    return figure(cast, "cooldown", amount) if is_known else 0.0


def _status(
    plan: AbilityPlan,
    refusal: Refusal | None,
    left: float,
    duration: float,
    charges: int,
    most: int,
) -> Status:
    """An equal status is used again: an AI or an action bar asks often, and one is slow to make."""
    if (status := plan.statuses.get(key := (id(refusal), left, duration, charges, most))) is None:
        if len(plan.statuses) == _KEPT_STATUSES:
            plan.statuses.clear()
        status = plan.statuses[key] = Status(refusal, left, duration, charges, most)
    return status


def longest_granting(actor: Actor, tags: list[GameplayTag]) -> EffectState | None:
    """Of the effects that hold any of the tags, or one below them, the one that lasts longest."""
    if actor.tags.total_counts.keys().isdisjoint(tags):
        return None
    longest, most_left = None, -1.0
    for active in Labels.effects_within(actor, tags):
        grants = active.is_on and not active.plan.granted.isdisjoint(tags)
        if grants and (left := active.seconds_left()) > most_left:
            longest, most_left = active, left
    return longest


def watch_status(
    actor: Actor, present: Callable[[], Status], callback: Callable[[Status], object]
) -> Subscription:
    """Call back now, and when the status differs by more than the time that has passed."""
    check_callable(callback)
    last: object = None

    def check() -> None:
        nonlocal last
        status = present()
        ready_at = status.time_left and round(
            actor.clock.now / TICKS_A_SECOND + status.time_left, 6
        )
        if (
            summary := (
                status.refusal,
                ready_at,
                status.duration,
                status.charges,
                status.max_charges,
            )
        ) != last:
            last = summary
            callback(status)

    subscription = actor.observe(check)
    try:
        check()
    except BaseException:
        subscription.cancel()
        raise
    return subscription
