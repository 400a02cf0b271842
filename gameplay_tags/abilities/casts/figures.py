"""An ability's numbers for one cast: its rank, its named numbers, and what tunes make of them."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from gameplay_tags.abilities.definitions import (
    ENDLESS,
    Formula,
    StoredAmount,
    StoredNumbers,
    toward_zero,
    values_read_by,
)
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.features import Tunes, tuned
from gameplay_tags.abilities.numbers import at_rank, evaluate, has_inputs
from gameplay_tags.abilities.world import Actor
from gameplay_tags.limits import MAX_STACKS
from gameplay_tags.tag import GameplayTag

if TYPE_CHECKING:
    from gameplay_tags.abilities.casts.lifecycle import CastState
    from gameplay_tags.abilities.casts.plan import AbilityPlan, CooldownPlan
    from gameplay_tags.abilities.component import AbilityComponent


def following(numbers: StoredNumbers, names: Collection[str]) -> set[str]:
    """The numbers that read any of these names, however indirectly."""
    found: set[str] = set()
    for name, amounts in numbers.items():
        if any(one in names or one in found for one in values_read_by(amounts)):
            found.add(name)
    return found


def numbers_for_each_target(numbers: StoredNumbers) -> set[str]:
    def may_read_target(amount: StoredAmount) -> bool:
        if isinstance(amount, Formula):
            return any(one.whose == "target" for one in amount.inputs)
        return callable(amount)

    direct = {name for name, amounts in numbers.items() if any(map(may_read_target, amounts))}
    return direct | following(numbers, direct)


def constant_numbers(numbers: StoredNumbers) -> dict[str, float]:
    """The amount at rank 1 of each number for which that is a constant."""
    return {name: some[0] for name, some in numbers.items() if isinstance(some[0], float)}


def constant_costs(
    costs: list[tuple[GameplayTag, StoredAmount]], numbers: Mapping[str, float]
) -> list[tuple[GameplayTag, float]] | None:
    """The costs, or None unless they follow from these numbers alone."""
    amounts = [(tag, _folded(amount, numbers)) for tag, amount in costs]
    # A redirect can give two costs one tag. They are then left to be added up for each cast.
    constant = {tag: max(0.0, one) for tag, one in amounts if isinstance(one, float)}
    return list(constant.items()) if len(constant) == len(costs) else None


def _folded(amount: StoredAmount, numbers: Mapping[str, float]) -> StoredAmount:
    """Constant-fold a formula that reads only these numbers. Other amounts are returned as is."""
    if isinstance(amount, Formula) and not amount.rolls_dice:
        known = [
            numbers[o.name] for o in amount.inputs if o.whose == "values" and o.name in numbers
        ]
        with suppress(RuleError):  # Each cast will report it.
            return amount.evaluate(known) if len(known) == len(amount.inputs) else amount
    return amount


def rank_of(actor: Actor, plan: AbilityPlan) -> float:
    rank = actor.ranks.get(plan.name, 1.0)
    return max(1.0, toward_zero(tuned(actor, plan.identity, "rank", rank)))


def work_out_numbers(cast: CastState) -> None:
    """Add to its values the rank, and each number that needs no target. Safe to repeat."""
    actor, plan = cast.actor, cast.plan
    if (actor.ranks or Tunes in actor.listings) and (rank := rank_of(actor, plan)) != 1:
        cast.values.setdefault("rank", rank)
    for name in plan.numbers:
        if name not in cast.values and name not in plan.numbers_for_each_target:
            _add_number(cast, name, None, cast.values)


def values_for(
    cast: CastState, target: AbilityComponent | None, more: Mapping[str, float] | None = None
) -> dict[str, float]:
    """The cast's values, plus ``more``, plus the numbers that depend on the target or ``more``."""
    numbers = cast.plan.numbers
    if not more:
        for name in numbers:
            if name not in cast.values:
                break
        else:
            return cast.values
    values = cast.values.copy()
    for name in following(numbers, more) if more else ():
        values.pop(name, None)
    values.update(more or {})
    for name in numbers:
        if name not in values:
            _add_number(cast, name, target, values)
    return values


def numbers_for_target(cast: CastState, target: AbilityComponent) -> dict[str, float]:
    """The numbers that read the target. Its effects share them, so a to-hit roll is rolled once."""
    values = values_for(cast, target)
    return {name: values[name] for name in values if name not in cast.values}


def figure(cast: CastState, number: str, amount: StoredAmount) -> float:
    """A cost, a cooldown or another amount of the ability: worked out, tuned, and not below 0."""
    if not isinstance(amount, float):
        values = values_for(cast, cast.target)
        amount = evaluate(amount, cast, cast.component, cast.target, values, number != "cost")
    if Tunes in cast.actor.listings and amount != ENDLESS:
        amount = tuned(cast.actor, cast.plan.identity, number, amount)
    return amount if amount > 0 else 0.0


def can_figure(cast: CastState, amount: StoredAmount) -> bool:
    return not isinstance(amount, Formula) or has_inputs(
        amount, cast.target, values_for(cast, cast.target)
    )


def check_late_cooldowns(cast: CastState) -> None:
    """Raise, before anything is paid, for a cooldown that will fail when its time comes."""
    ability = cast.plan.ability
    may_gain_inputs = ability.pay or ability.on_start or ability.on_execute or ability.run
    for cooldown in cast.plan.cooldowns:
        seconds = cooldown.plan.effect.duration
        is_late = cooldown.starts != "start" and isinstance(seconds, Formula)
        if is_late and (not may_gain_inputs or can_figure(cast, seconds)):
            figure(cast, "cooldown", seconds)


def charges_of(cast: CastState, cooldown: CooldownPlan) -> int:
    if cooldown.formula is None and Tunes not in cast.actor.listings:
        return cooldown.charges
    if cooldown.formula is not None:
        work_out_numbers(cast)
    # A cooldown that every ability shares does not gain a charge.
    number = "charges" if cooldown is cast.plan.main_cooldown else ""
    charges = figure(cast, number, cooldown.formula or float(cooldown.charges))
    return int(min(max(1.0, toward_zero(charges)), MAX_STACKS))


def _add_number(
    cast: CastState, name: str, target: AbilityComponent | None, values: dict[str, float]
) -> None:
    """Add a named number to ``values``. One that lacks an input is skipped, and fails when read."""
    amount = at_rank(cast.plan.numbers[name], values)
    if isinstance(amount, float) and Tunes not in cast.actor.listings:
        values[name] = amount
        return
    is_unsafe = callable(amount) and (cast.actor.is_replica or not cast.id)
    if has_inputs(amount, target, values) and not (is_unsafe and target is None):
        number = evaluate(amount, cast, cast.component, target, values)
        values[name] = tuned(cast.actor, cast.plan.identity, name, number)
