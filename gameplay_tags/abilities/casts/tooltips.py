"""Filling a description with one actor's numbers."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from gameplay_tags.abilities.casts.figures import (
    can_figure,
    charges_of,
    figure,
    values_for,
    work_out_numbers,
)
from gameplay_tags.abilities.casts.lifecycle import CastState
from gameplay_tags.abilities.definitions import ENDLESS, Formula, filled, values_read_by
from gameplay_tags.abilities.effects import EffectState
from gameplay_tags.abilities.numbers import at_rank, evaluate, has_inputs
from gameplay_tags.abilities.world import Running

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent

OWN_FIGURES = (
    "cost",
    "cooldown",
    "charges",
    "cast_time",
    "channel_time",
    "duration",
    "period",
    "range",
)
"""What a description may read besides the ``numbers``."""


def describe_cast(cast: CastState) -> str:
    work_out_numbers(cast)
    ability, main = cast.plan.ability, cast.plan.main_cooldown
    amounts = {"cast_time": ability.cast_time, "channel_time": ability.channel_time}
    amounts |= {"period": ability.period, "cost": next(iter(ability.cost.values()), 0.0)}
    amounts["range"] = ability.range or 0.0
    amounts["cooldown"] = 0.0 if main is None else main.plan.effect.duration
    values = {
        name: figure(cast, name, amount)
        for name, amount in amounts.items()
        if not callable(amount) and can_figure(cast, amount)
    }
    values["charges"] = 1 if main is None else charges_of(cast, main)
    values |= values_for(cast, cast.target)
    return _filled(ability.description, cast, cast.component, cast.target, values)


def describe_effect(active: EffectState) -> str:
    effect, stack = active.plan.effect, active.newest_stack()
    values = dict(stack.values)
    own = {"duration": (effect.duration,), "period": (effect.period,)}
    if active.id:
        own["duration"] = (active.duration,)
    elif effect.stacks is not None:
        own = {"stacks": (effect.stacks,)} | own
    for name, amounts in [*effect.numbers.items(), *own.items()]:
        amount = at_rank(amounts, values)
        if name not in values and has_inputs(amount, active.component, values):
            values[name] = evaluate(amount, active, stack.source, active.component, values, True)
    return _filled(effect.description, active, stack.source, active.component, values)


def _filled(
    text: str,
    running: Running,
    source: AbilityComponent | None,
    target: AbilityComponent | None,
    values: Mapping[str, float],
) -> str:
    def show(formula: Formula) -> str:
        if not has_inputs(formula, target, values):
            return "?"
        if any(values.get(name) == ENDLESS for name in values_read_by([formula])):
            return "∞"
        number = evaluate(formula, running, source, target, values)
        return f"{round(number, 2) + 0:.2f}".rstrip("0").rstrip(".")

    return filled(text, show)
