"""The stacks that an aura keeps on the actors inside it."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import partial

from gameplay_tags.abilities.component import AbilityComponent
from gameplay_tags.abilities.definitions import ENDLESS, Effect
from gameplay_tags.abilities.effects import EffectState, Stack, apply_effect
from gameplay_tags.abilities.features import plan_of
from gameplay_tags.abilities.numbers import read_values
from gameplay_tags.abilities.refusals import Reason, Refusal
from gameplay_tags.callbacks import Failures, Subscription, defer, run_all
from gameplay_tags.containers import ReadableTags, summed
from gameplay_tags.queries import QueryLike, as_query


class AuraStacks:
    """For an engine's adapter: keeps one stack of an effect on each actor that is inside an aura.

    Args:
        source: The actor that the stacks come from.
        effect: Any effect that lasts. Its own duration does not count.
        values: Numbers for the effect's formulas.
        query: What an actor must match. The tags that the effect itself grants do not count.
    """

    def __init__(
        self,
        source: AbilityComponent,
        effect: Effect,
        values: Mapping[str, float],
        query: QueryLike | None = None,
    ) -> None:
        self._source, self._effect, self._values = source, effect, read_values(values)
        self._stacks: dict[AbilityComponent, Stack] = {}
        self._immune: dict[AbilityComponent, Subscription] = {}
        """Each lasts until the actor's effects change. Asking sooner would tell ``on_immune``."""
        self._query = None if query is None else as_query(query)
        self._given: dict[AbilityComponent, EffectState] = {}
        self._is_closed = False

    def update(self, inside: Collection[AbilityComponent]) -> None:
        """Give a stack to each actor ``inside`` that lacks one, and take back the others."""
        failures = Failures()
        if self._source._actor.attributes.death_tags():
            inside = ()
        if self._query is not None:
            inside = {one: None for one in inside if self._query.matches(self._other_tags_of(one))}
        for component in [one for one in (*self._stacks, *self._immune) if one not in inside]:
            self._let_go(component)
        for component in inside:
            stack = self._stacks.get(component)
            if (
                not self._is_closed
                and not component._actor.is_closed
                and (stack is None or not _effect_with(component, stack))
            ):
                failures.attempt(self._give, component)
        failures.raise_all()

    def close(self) -> None:
        """Take back every stack, for good."""
        self._is_closed = True
        run_all([partial(self._let_go, one) for one in (*self._stacks, *self._immune)])

    @staticmethod
    def drop_unclaimed(component: AbilityComponent) -> None:
        """After a load and each aura's ``update``, take from a ``component`` what none claimed."""
        for active in (
            [] if component._actor.is_replica else list(component._actor.effects.values())
        ):
            for stack in active.stacks:
                if stack.is_from_aura and not stack.is_claimed:
                    _take_back(component, stack)

    def _other_tags_of(self, component: AbilityComponent) -> ReadableTags:
        stack = self._stacks.get(component)
        active = None if stack is None else _effect_with(component, stack)
        if active is None or active.grant is None:
            return component.tags
        return summed([component.tags], less=[active.grant.counts])

    def _give(self, component: AbilityComponent) -> None:
        if component in self._given and self._given[component].why_ended == "spent":
            return  # A shield that is used up comes back only when its holder enters again.
        plan = plan_of(self._effect)
        ends_when = plan.effect.ends_when
        if (loaded := self._find_loaded(component)) is not None:
            loaded.is_claimed, self._stacks[component] = True, loaded
            if (active := _effect_with(component, loaded)) is not None:
                self._given[component] = active
        elif component not in self._immune and not (
            ends_when and ends_when.matches(component.tags)
        ):
            stack = self._stacks[component] = Stack(self._source, None, self._values)
            stack.is_from_aura = stack.is_claimed = True
            result = apply_effect(component, plan, stack, ENDLESS)
            if not isinstance(result, Refusal):
                self._given[component] = result
            elif result.reason is Reason.IMMUNE:
                wake = partial(self._end_immunity, component)
                self._immune[component] = component.on_effect(changed=wake, removed=wake)

    def _end_immunity(self, component: AbilityComponent, _: object = None) -> None:
        if (listener := self._immune.pop(component, None)) is not None:
            listener.cancel()

    def _find_loaded(self, component: AbilityComponent) -> Stack | None:
        """A stack of this aura's source or, failing that, of one that the save did not have."""
        namesakes = [
            one for one in component._actor.effects.values() if str(one) == self._effect.name
        ]
        free = [s for one in namesakes for s in one.stacks if s.is_from_aura and not s.is_claimed]
        own = [stack for stack in free if stack.source is self._source]
        orphans = [stack for stack in free if stack.source is None or stack.source.is_closed]
        return next(iter(own + orphans), None)

    def _let_go(self, component: AbilityComponent) -> None:
        self._end_immunity(component)
        self._given.pop(component, None)
        if (stack := self._stacks.pop(component, None)) is not None:
            # After every aura has given, so that a step from one into another leaves no gap.
            defer(partial(_take_back, component, stack))


def _effect_with(component: AbilityComponent, stack: Stack) -> EffectState | None:
    for active in component._actor.effects.values():
        if stack in active.stacks:
            return active
    return None


def _take_back(component: AbilityComponent, stack: Stack) -> None:
    if (active := _effect_with(component, stack)) is not None:
        others = [one for one in active.stacks if one is not stack]
        component._actor.steps.run(active.set_stacks, others)
