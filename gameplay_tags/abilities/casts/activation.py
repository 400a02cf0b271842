"""Whether an ability may start."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING

from gameplay_tags.abilities.casts.aiming import refusal_of_aim, refusal_of_dead, refusal_of_target
from gameplay_tags.abilities.casts.figures import (
    can_figure,
    charges_of,
    constant_costs,
    constant_numbers,
    figure,
    numbers_for_each_target,
    work_out_numbers,
)
from gameplay_tags.abilities.definitions import (
    Ability,
    Cooldown,
    Formula,
    StoredAmount,
    every_modifier,
    keep_plan,
    slack,
    toward_zero,
)
from gameplay_tags.abilities.effects import CAST_GUARDS, EffectPlan, oldest_guards
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.features import Blocks, Tunes, plan_of
from gameplay_tags.abilities.numbers import AttributeSet
from gameplay_tags.abilities.refusals import ENDED, Reason, Refusal, Subject, refusal_by
from gameplay_tags.abilities.space import TargetRule
from gameplay_tags.abilities.world import Actor, period_of
from gameplay_tags.callbacks import catch
from gameplay_tags.counts import Change
from gameplay_tags.errors import GameplayTagError, quote
from gameplay_tags.queries import TagQuery, all_of
from gameplay_tags.tag import GameplayTag, request, request_all

if TYPE_CHECKING:
    from gameplay_tags.abilities.casts.lifecycle import CastState
    from gameplay_tags.abilities.casts.status import Status
    from gameplay_tags.abilities.component import AbilityComponent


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
        self.usual_costs = constant_costs(self.costs, self.usual_numbers)
        """Its costs with those numbers. None if any number or cost must be worked out."""
        if len(self.usual_numbers) < len(self.numbers):
            self.usual_costs = None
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


def refusal_of(cast: CastState, is_asking: bool = False) -> Refusal | None:
    """The first reason to refuse: owner's tags, other abilities, cooldown, source, target, cost.

    With ``is_asking``, the target and values may be missing. This also sets ``cast.costs``.
    """
    actor, plan = cast.actor, cast.plan
    if (refusal := refusal_of_owner(actor, plan, cast)) is not None:
        return refusal
    if plan.source is not None or (cast.source is not None and plan.needs_target):
        refusal = refusal_of_actor(cast.source or cast.component, plan.source, "source")
        if refusal is not None:
            return refusal
    has_target = cast.target is not None or not is_asking
    if (
        plan.needs_target
        and has_target
        and (refusal := refusal_of_target(cast, cast.target)) is not None
    ):
        return refusal
    if plan.is_aimed and (refusal := refusal_of_aim(cast, is_asking)) is not None:
        return refusal
    if actor.ranks or cast.values or plan.usual_costs is None or Tunes in actor.listings:
        work_out_numbers(cast)
        if (refusal := _refusal_of_costs(cast, is_asking)) is not None:
            return refusal
    else:
        cast.values.update(plan.usual_numbers)
        for tag, needed in plan.usual_costs:
            if (refusal := refusal_of_cost(actor.attributes, tag, needed)) is not None:
                return refusal
        cast.costs = plan.usual_costs
    if plan.can_pay is not None and not actor.is_replica:
        try:
            if not plan.can_pay(cast.handle()):
                return Refusal(Reason.COST, "Cannot pay the cost.")
        except Exception as error:
            if is_asking and _is_for_want_of_arguments(cast, error):
                return None
            if not catch(error):
                raise
            return Refusal(Reason.COST, "Cannot pay the cost.")
    return None


def refusal_of_owner(actor: Actor, plan: AbilityPlan, cast: CastState | None) -> Refusal | None:
    """The checks up to the cooldown. With no cast, the charges must need no working out."""
    if actor.refuses_all:
        return ENDED
    if actor.attributes.mortal and (dead := actor.attributes.death_tags(plan.required)):
        return refusal_of_dead(dead, "owner")
    if (query := plan.owner_query) is not None and not query.matches(actor.tags):
        return refusal_by(query, actor.tags)
    if plan.name in actor.casts:
        return Refusal(Reason.BLOCKED, "Already active.", tuple(plan.identity))
    if CAST_GUARDS in actor.listings:
        for feature, own in oldest_guards(actor, CAST_GUARDS):
            if (refusal := feature.refuses_cast(own, plan)) is not None:
                return refusal
    if plan.cooldowns and (spent := spent_tags(actor, plan, cast)):
        return _refusal_of_cooldown(tuple(spent))
    return None


def refusal_of_actor(
    actor: AbilityComponent | None, query: TagQuery | None, subject: Subject
) -> Refusal | None:
    if actor is None or actor._actor.is_closed:
        return Refusal(Reason.MISSING, f"Needs a {subject}.", (), subject)
    if query is None or query.matches(actor.tags):
        return None
    return refusal_by(query, actor.tags, subject)


def check_values(ability: Ability, values: Mapping[str, float]) -> None:
    for name, (low, high) in ability.values.items():
        if not low <= values.get(name, low) <= high:
            raise RuleError(
                f"The value {quote(name)} of {quote(ability.name)} must be from {low:g} to "
                f"{high:g}, not {values[name]:g}."
            )


def spent_tags(actor: Actor, plan: AbilityPlan, cast: CastState | None) -> list[GameplayTag]:
    """The tags of its cooldowns that have no charge left."""
    held, spent = actor.tags.total_counts, []
    for one in plan.cooldowns:
        for tag in one.tags:
            if tag in held and held[tag] >= (
                one.charges if cast is None else charges_of(cast, one)
            ):
                spent.append(tag)
    return spent


def refusal_of_cost(attributes: AttributeSet, tag: GameplayTag, needed: float) -> Refusal | None:
    available = 0.0
    if (state := attributes.states.get(tag)) is not None:
        if attributes.stale or state.awaits_reading or state.is_derived:
            attributes.get(tag).check_is_not_derived()
        needed = toward_zero(needed) if state.is_whole else needed
        available = state.spendable()
    if needed > available and needed > 0.0 and needed > available + slack(needed):
        return _refusal_of_shortfall(tag, needed, available)
    return None


def _refusal_of_costs(cast: CastState, is_asking: bool) -> Refusal | None:
    costs = []
    for tag, amount in cast.plan.costs:
        if is_asking and not can_figure(cast, amount):
            continue
        try:
            needed = figure(cast, "cost", amount)
        except (AttributeError, KeyError) as error:
            if is_asking and _is_for_want_of_arguments(cast, error):
                continue
            raise
        if (refusal := refusal_of_cost(cast.actor.attributes, tag, needed)) is not None:
            return refusal
        costs.append((tag, needed))
    cast.costs = costs
    return None


@lru_cache(maxsize=256)  # An action bar or an AI asks again and again.
def _refusal_of_cooldown(tags: tuple[GameplayTag, ...]) -> Refusal:
    return Refusal(Reason.COOLDOWN, "On cooldown.", tags)


@lru_cache(maxsize=256)
def _refusal_of_shortfall(tag: GameplayTag, needed: float, available: float) -> Refusal:
    message = f"Needs {needed:g} {tag}, but has {available:g}."
    return Refusal(Reason.COST, message, (tag,), "owner", needed, available)


def _is_for_want_of_arguments(cast: CastState, error: Exception) -> bool:
    """Whether the game's function may have failed only because it got no target, or no values."""
    if isinstance(error, GameplayTagError) or not isinstance(error, (AttributeError, KeyError)):
        return False
    return cast.target is None if isinstance(error, AttributeError) else not cast.values
