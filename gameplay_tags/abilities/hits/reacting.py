"""Firing the reactions of an actor's effects."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Final, TypeAlias

from gameplay_tags.abilities.definitions import (
    HIT_NUMBERS,
    OCCASIONS,
    Reaction,
    StoredAmount,
    every_modifier,
    reads_hit,
    values_read_by,
)
from gameplay_tags.abilities.effects import ADJUSTING, EffectState, Stack, apply_effect
from gameplay_tags.abilities.hits.adjusting import NO_TAGS, is_matched_by, with_tags
from gameplay_tags.abilities.hits.hit import Hit
from gameplay_tags.abilities.hits.occasion import Occasion
from gameplay_tags.abilities.numbers import NO_VALUES, evaluate, with_numbers
from gameplay_tags.abilities.world import Actor, Condition, after
from gameplay_tags.containers import ReadableTags
from gameplay_tags.tag import GameplayTag, request

if TYPE_CHECKING:
    from gameplay_tags.abilities.casts import CastState, GameplayEvent
    from gameplay_tags.abilities.component import AbilityComponent

REACTIONS: Final = "reactions"
"""An actor's listing: by occasion or event, the effects that are on, with their reactions."""


_Due: TypeAlias = tuple[EffectState, "ReactionPlan", "AbilityComponent | None"]


class ReactionPlan:
    """What is worked out once for a reaction."""

    def __init__(self, reaction: Reaction, place: int) -> None:
        self.reaction, self.place = reaction, place
        self.key: str | GameplayTag | None = reaction.on
        if reaction.on is not None and reaction.on not in OCCASIONS:
            self.key = request(reaction.on)
        # Compiled code reads these from here at a fraction of the cost.
        self.against, self.spend = reaction.against, reaction.spend or 0
        self.numbers, self.effects = dict(reaction.numbers), reaction.apply
        self.is_for_other, self.is_on_expiry = reaction.to == "other", reaction.on == "expired"
        self.does_more = bool(reaction.activate or reaction.call)
        self.tests_actors = bool(reaction.when or reaction.versus or reaction.to == "other")
        self.condition = None if reaction.becomes is None else Condition(reaction.becomes)
        own = (reaction.at_least, reaction.chance, reaction.cooldown)
        self.tests_numbers = any(name in reaction.numbers for name in values_read_by(own))
        limits = (*own[:2], reaction.every, reaction.cooldown or None, reaction.spend or None)
        self.is_always_due = all(one is None for one in limits)
        amounts: list[object] = []
        for effect in reaction.apply:
            amounts += [effect.duration, effect.stacks, effect.chance, effect.period]
            amounts += [one for some in effect.numbers.values() for one in some]
            amounts += [one.amount for name, one in every_modifier(effect) if name not in ADJUSTING]
        self.passes_hit = any(map(reads_hit, amounts))
        """Whether the effects that it applies read ``hit.`` themselves."""


def react_to_hit(hit: Hit) -> None:
    # Find every matching reaction, and put it in the chain, before any fires. Otherwise one could
    # react to the smaller hit that another causes, instead of to this one.
    target = hit.target._actor
    steps, outer = target.steps, target.steps.chain
    due: list[_Due] = []
    if hit.source is not None and (dealt := hit.source._actor.reactions.get("dealt")):
        _find_due(dealt, hit, hit.target, outer, due)
    if taken := target.reactions.get("taken"):
        _find_due(taken, hit, hit.source, outer, due)
    if not (due or hit.killed):
        return
    steps.chain = chain = set() if outer is None else outer
    for active, plan, _ in due:
        chain.add((active, plan))
    try:
        if hit.killed:
            steps.hold_rules(_react_to_blow, hit, due)
            _react_to_kill(hit.target, hit.source, hit.tags, hit)
        else:
            _react_to_blow(hit, due)
    finally:
        steps.chain = outer


def react_to_death(
    victim: AbilityComponent, killer: AbilityComponent | None, tags: ReadableTags = NO_TAGS
) -> None:
    """Fire the "died" and "killed" reactions for a death that no hit caused."""
    actor = victim._actor
    if actor.attributes.death_tags() and not actor.world.mutes_reactions:
        actor.steps.hold_rules(react_to, actor, "died", killer, tags)
        _react_to_kill(victim, killer, tags, None)


def react_to_event(actor: Actor, event: GameplayEvent) -> None:
    listing = actor.reactions
    due: list[tuple[EffectState, ReactionPlan]] = []
    for tag in event.tag.path:
        for active, plans in listing[tag].items() if tag in listing else ():
            for plan in plans:
                due.append((active, plan))
    if len(due) > 1:
        due.sort(key=lambda pair: (pair[0].id, pair[1].place))
    for active, plan in due:
        if active.is_on:
            tags = NO_TAGS if plan.against is None else with_tags(NO_TAGS, (event.tag,))
            fire(active, plan, event.source or event.target, tags, None, None, event)


def react_to(
    actor: Actor,
    occasion: str,
    other: AbilityComponent | None,
    tags: ReadableTags,
    hit: Hit | None = None,
    cast: CastState | None = None,
    protector: object = None,
) -> None:
    """Fire an actor's reactions to one occasion, the oldest effect's first."""
    if occasion not in actor.reactions:
        return
    actor.settle_bound_tags()
    for active, plans in list(actor.reactions.get(occasion, {}).items()):
        # An effect with its own immunity does not react when another effect was the protector.
        if protector is None or protector is active or active.plan.effect.immunity is None:
            for plan in plans:
                if active.is_on:
                    fire(active, plan, other, tags, hit, cast)


def fire(
    active: EffectState,
    plan: ReactionPlan,
    other: AbilityComponent | None,
    tags: ReadableTags,
    hit: Hit | None = None,
    cast: CastState | None = None,
    event: GameplayEvent | None = None,
) -> None:
    """Fire one reaction if its conditions hold. What it raises waits for the end of the step."""
    reaction, steps = plan.reaction, active.actor.steps
    if active.actor.refuses_all or (plan.against is not None and not plan.against.matches(tags)):
        return
    if plan.tests_actors and (
        (reaction.when is not None and not reaction.when.matches(active.actor.tags))
        or (reaction.versus is not None and not is_matched_by(reaction.versus, other))
        or (other is None and reaction.to == "other")
    ):
        return
    acting, steps.acting = steps.acting, None
    try:
        _Firing(active, plan, other, hit, cast, event).run()
    except Exception as error:
        steps.failures.add(error)
    finally:
        steps.acting = acting


class _Firing:
    """One reaction whose conditions on tags hold."""

    __slots__ = ("active", "cast", "event", "hit", "other", "plan", "reaction", "values")

    def __init__(
        self,
        active: EffectState,
        plan: ReactionPlan,
        other: AbilityComponent | None,
        hit: Hit | None,
        cast: CastState | None,
        event: GameplayEvent | None,
    ) -> None:
        self.active, self.plan, self.reaction = active, plan, plan.reaction
        self.other, self.hit, self.cast, self.event = other, hit, cast, event
        self.values = active.newest_stack().values
        if event is not None and event.values:
            self.values = {**self.values, **event.values}

    def run(self) -> None:
        active, spend = self.active, self.plan.spend
        if self.plan.tests_numbers:
            self._work_out_numbers()
        if not (self.plan.is_always_due or self._is_due()):
            return
        if self.plan.numbers and not self.plan.tests_numbers:
            self._work_out_numbers()
        active.actor.steps.count_start(active.actor, active.plan.name)
        has_values = self.plan.numbers or self.plan.passes_hit or (self.event and self.event.values)
        passed = self._values_to_pass() if has_values else NO_VALUES
        active.promised += spend
        try:
            self._act(passed)
        finally:
            active.promised -= spend
            if spend:
                active.spend(spend)

    def _is_due(self) -> bool:
        active, reaction, hit = self.active, self.reaction, self.hit
        state, now = active.reactions[self.plan.place], active.actor.clock.now
        if state.rests_until is not None and now < state.rests_until:
            return False
        if reaction.spend and active.promised >= active.count:
            return False
        if reaction.at_least is not None and (
            hit is None or abs(hit.amount) < self._evaluate(reaction.at_least)
        ):
            return False
        if reaction.every is not None:
            active.own_reaction(self.plan.place).times = times = (state.times + 1) % reaction.every
            if times:
                return False
        dice = active.actor.world.dice
        if reaction.chance is not None and not dice.passes(self._evaluate(reaction.chance)):
            return False
        if reaction.cooldown:
            until = after(now, max(0.0, self._evaluate(reaction.cooldown)))
            active.own_reaction(self.plan.place).rests_until = until
        return True

    def _evaluate(self, amount: StoredAmount) -> float:
        active = self.active
        return evaluate(amount, active, active.component, self.other, self.values, True, self.hit)

    def _work_out_numbers(self) -> None:
        active, numbers = self.active, self.plan.numbers
        self.values = with_numbers(
            self.values, numbers, active, active.component, self.other, self.hit, False
        )

    def _values_to_pass(self) -> Mapping[str, float]:
        hit, passed = self.hit, {} if self.event is None else dict(self.event.values)
        for name in self.plan.numbers:
            passed[name] = self.values[name]
        if self.plan.passes_hit and hit is not None:
            passed |= {f"hit.{name}": getattr(hit, name) for name in HIT_NUMBERS}
        return passed

    def _act(self, values: Mapping[str, float]) -> None:
        active, reaction, other = self.active, self.reaction, self.other
        holder, steps = active.component, active.actor.steps
        payload = None if self.event is None else self.event.payload
        receiver = other if self.plan.is_for_other and other is not None else holder
        # Its effects are at its own effect's rank. An ability has a rank of its own.
        ranked = {"rank": self.values["rank"], **values} if "rank" in self.values else values
        # A fuse carries on the cast that lit it: at its point, and with its numbers and rank.
        point = active.newest_stack().point if self.plan.is_on_expiry else None
        carried = values if point is None else {**self.values, **values}
        for effect in self.plan.effects:
            try:
                stack = Stack(holder, payload, ranked)
                if point is not None and effect.aura is not None and effect.aura.fixed:
                    stack.point, stack.values = point, carried
                if (plan := effect._plan) is None:
                    receiver._apply(effect, stack)  # That can make the plan.
                else:
                    apply_effect(receiver, plan, stack)
            except Exception as error:
                steps.failures.add(error)
        if not self.plan.does_more:
            return
        for ability in reaction.activate:
            if point is not None and ability.aim == "point":
                steps.guard(holder._trigger, ability, None, payload, carried, point)
            else:
                steps.guard(holder._trigger, ability, other, payload, values, None)
        if (call := reaction.call) is not None:
            cast = None if self.cast is None else self.cast.handle()
            occasion = Occasion(active.handle(), holder, other, self.hit, cast, self.event)
            steps.call_hook(partial(_call_with, call, occasion), active)


def _call_with(call: Callable[[Occasion], object], occasion: Occasion, _: object) -> object:
    return call(occasion)


def _find_due(
    listed: dict[EffectState, list[ReactionPlan]],
    hit: Hit,
    other: AbilityComponent | None,
    chain: set[object] | None,
    due: list[_Due],
) -> None:
    for active in listed:
        for plan in listed[active]:
            is_matched = plan.against is None or plan.against.matches(hit.tags)
            if is_matched and (chain is None or (active, plan) not in chain):
                due.append((active, plan, other))


def _react_to_blow(hit: Hit, due: list[_Due]) -> None:
    for active, plan, other in due:
        if active.is_on:
            active.actor.settle_bound_tags()
            fire(active, plan, other, hit.tags, hit)
    if hit.killed and hit.target._actor.attributes.death_tags():
        react_to(hit.target._actor, "died", hit.source, hit.tags, hit)


def _react_to_kill(
    victim: AbilityComponent, killer: AbilityComponent | None, tags: ReadableTags, hit: Hit | None
) -> None:
    if killer is not None and victim._actor.attributes.death_tags():
        react_to(killer._actor, "killed", victim, tags, hit)
