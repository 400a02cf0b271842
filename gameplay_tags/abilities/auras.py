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


class AuraStacks:
    """For an engine's adapter: keeps one stack of an effect on each actor that is inside an aura.

    Args:
        source: The actor that the stacks come from.
        effect: Any effect that lasts. Its own duration does not count.
        values: Numbers for the effect's formulas.
    """

    def __init__(
        self, source: AbilityComponent, effect: Effect, values: Mapping[str, float]
    ) -> None:
        self._source, self._effect, self._values = source, effect, read_values(values)
        self._stacks: dict[AbilityComponent, Stack] = {}
        self._immune: dict[AbilityComponent, Subscription] = {}
        """Each lasts until the actor's effects change. Asking sooner would tell ``on_immune``."""
        self._is_closed = False

    def update(self, inside: Collection[AbilityComponent]) -> None:
        """Give a stack to each actor ``inside`` that lacks one, and take back the others."""
        failures = Failures()
        for component in [one for one in (*self._stacks, *self._immune) if one not in inside]:
            self._let_go(component)
        for component in inside:
            stack = self._stacks.get(component)
            if not self._is_closed and (stack is None or not _effect_with(component, stack)):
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

    def _give(self, component: AbilityComponent) -> None:
        plan = plan_of(self._effect)
        ends_when = plan.effect.ends_when
        if (loaded := self._find_loaded(component)) is not None:
            loaded.is_claimed, self._stacks[component] = True, loaded
        elif component not in self._immune and not (
            ends_when and ends_when.matches(component.tags)
        ):
            stack = self._stacks[component] = Stack(self._source, None, self._values)
            stack.is_from_aura = stack.is_claimed = True
            result = apply_effect(component, plan, stack, ENDLESS)
            if isinstance(result, Refusal) and result.reason is Reason.IMMUNE:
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
