"""What is worked out once for each ability."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from gameplay_tags.abilities.casts.figures import (
    constant_costs,
    constant_numbers,
    numbers_for_each_target,
)
from gameplay_tags.abilities.definitions import (
    Ability,
    Cooldown,
    Formula,
    StoredAmount,
    every_modifier,
    keep_plan,
)
from gameplay_tags.abilities.effects import EffectPlan
from gameplay_tags.abilities.features import Blocks, plan_of
from gameplay_tags.abilities.space import TargetRule
from gameplay_tags.abilities.world import period_of
from gameplay_tags.counts import Change
from gameplay_tags.queries import all_of
from gameplay_tags.tag import GameplayTag, request, request_all

if TYPE_CHECKING:
    from gameplay_tags.abilities.casts.status import Status


@dataclass(slots=True, eq=False)
class CooldownPlan:
    plan: EffectPlan
    tags: list[GameplayTag]
    charges: int
    starts: str
    formula: StoredAmount | None
    """The amount for its charges, if they are a formula or a function."""


class AbilityPlan:
    """What is worked out once for an ability."""

    def __init__(self, ability: Ability) -> None:
        request_all(ability.tag_names)
        self.ability = ability
        # Compiled code reads these from here at a fraction of the cost.
        self.name, self.numbers, self.source = ability.name, dict(ability.numbers), ability.source
        self.cast_time, self.channel_time = ability.cast_time, ability.channel_time
        self.self_effects, self.target_effects = ability.self_effects, ability.target_effects
        self.area, self.missile, self.can_pay = ability.area, ability.missile, ability.can_pay
        hooks = ability.pay, ability.on_start, ability.on_execute, ability.on_end, ability.run
        self.has_hooks = any(hook is not None for hook in hooks)
        """Whether it has a hook for its start, its execution or its end."""
        self.free: AbilityPlan | None = None
        self.statuses: dict[object, Status] = {}
        """A cache of its latest statuses, by their fields."""
        self.identity = ability.tags.snapshot()
        self.owner_query = None if ability.owner_query == all_of() else ability.owner_query
        self.owned = Change(dict(Counter(request_all(ability.owned.names))))
        self.cancels = request_all(ability.cancels.names)
        self.triggers = frozenset(request_all(ability.triggers.names))
        self.blocks = Blocks(self) if ability.blocks else None
        self.period = period_of(ability.period)
        self.cues = list(ability.cues)
        self.active_cues = list(ability.active_cues)
        self.costs = [(request(name), amount) for name, amount in ability.cost.items()]
        self.usual_numbers = constant_numbers(ability.numbers)
        """Its numbers at rank 1 with no tune, apart from any that must be worked out."""
        are_all = len(self.usual_numbers) == len(self.numbers)
        self.usual_costs = constant_costs(self.costs, self.usual_numbers) if are_all else None
        """Its costs with those numbers. None if any number or cost must be worked out."""
        self.cooldowns = [
            CooldownPlan(
                plan_of(effect),
                list(effect.grants),
                (effect.max_stacks or 1) if isinstance(effect, Cooldown) else 1,
                effect.starts if isinstance(effect, Cooldown) else "start",
                effect.computed_charges if isinstance(effect, Cooldown) else None,
            )
            for effect in ability.cooldown
        ]
        self.main_cooldown = max(self.cooldowns, key=_importance, default=None)
        self.numbers_for_each_target = numbers_for_each_target(ability.numbers)
        self.first_cooldowns = [one for one in self.cooldowns if one.starts == "start"]
        self.has_late_cooldowns = len(self.first_cooldowns) < len(self.cooldowns)
        self.identity_tags = tuple(self.identity)
        self.required = frozenset(request_all(ability.required.names))
        self.targets = TargetRule(ability.target, ability.friends, ability.foes)
        shape = None if ability.area is None else ability.area.shape
        has_victim = (
            ability.target or ability.target_effects or ability.tick_effects or ability.range
        )
        picks_one = shape is None and (has_victim or ability.friends or ability.foes)
        is_at_one = (picks_one or ability.missile) and ability.aim != "point"
        self.needs_target = bool(ability.aim == "actor" or shape == "chain" or is_at_one)
        is_directed = ability.aim == "point" or shape in ("cone", "line")
        self.needs_point = is_directed and not self.needs_target
        self.is_aimed = self.needs_point or ability.range is not None
        """Whether positions decide if it may start."""
        is_timed = all(one.plan.seconds and one.formula is None for one in self.cooldowns)
        self.is_plain = is_timed and self.source is None and self.can_pay is None
        """Whether, with ``usual_costs`` and no aim, its status needs no cast."""
        self.lasts = bool(ability.cast_time or ability.channel_time or ability.run)
        self.followed = frozenset(request_all(ability.owner_query.names if self.lasts else ()))
        """The tags whose changes can interrupt it."""
        cooling = {tag for one in self.cooldowns for tag in one.plan.labels.total_counts}
        is_eventful = ability.pay or ability.cancels or ability.cost or cooling & self.followed
        is_usual = all(type(effect) is Cooldown for effect in ability.cooldown)
        self.may_block_itself = bool(self.followed and (is_eventful or not is_usual))
        """Whether starting it can change the tags in ``followed``."""
        # Unless a hook can still add to the values, what is missing later is missing now.
        effects = [] if ability.pay or ability.on_start or ability.on_execute else ability.linked
        later = [(one, one.duration) for one in ability.cooldown if one in effects]
        for effect in (*ability.self_effects, *ability.target_effects) if effects else ():
            later += [(effect, effect.duration)]
            later += [(effect, one.amount) for _, one in every_modifier(effect)]
        self.later_formulas = [
            (amount, {*effect.numbers, *ability.numbers})
            for effect, amount in later
            if isinstance(amount, Formula)
        ]
        for amounts in ability.numbers.values() if effects else ():
            formulas = [one for one in amounts[:1] if isinstance(one, Formula)]
            self.later_formulas += [(one, {*ability.numbers}) for one in formulas]
        self.later_formulas = [pair for pair in self.later_formulas if _may_lack_inputs(*pair)]
        """Formulas to check at the start, each with the names that the caller need not pass."""


def _may_lack_inputs(formula: Formula, supplied: set[str]) -> bool:
    return any(one.name not in supplied for one in formula.inputs)


def _importance(cooldown: CooldownPlan) -> tuple[float, float]:
    return 1.5 if cooldown.formula else cooldown.charges, cooldown.plan.seconds or math.inf


def plan_of_ability(ability: Ability) -> AbilityPlan:
    if (plan := ability._plan) is None:
        keep_plan(ability, plan := AbilityPlan(ability.newest))
    return plan


def free_plan_of(plan: AbilityPlan) -> AbilityPlan:
    """A copy of the plan with no cost and no cooldown, for a preview."""
    if plan.free is None:
        plan.free = AbilityPlan(replace(plan.ability, cost={}, cooldown=(), can_pay=None, pay=None))
    return plan.free
