"""An actor's numbers, as the game reads and sets them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Final, SupportsFloat, TypeVar

from gameplay_tags.abilities.definitions import (
    GivenSheet,
    as_number,
    read_sheet,
)
from gameplay_tags.abilities.numbers.attribute_set import AttributeChange
from gameplay_tags.abilities.numbers.held_modifier import HeldModifier
from gameplay_tags.callbacks import Listeners, Subscription
from gameplay_tags.tag import GameplayTag, TagLike, handle_of, request_all, resolved

if TYPE_CHECKING:
    from gameplay_tags.abilities.world import Actor

_Default = TypeVar("_Default")
_RESOLVED: Final = resolved


class Attributes:
    """The numbers of one actor, each named by a tag. Get it from ``component.attributes``.

    >>> orc = AbilityComponent(AbilitySystem())
    >>> orc.attributes.define({"Effect.Chill": Attribute(5, min=0, fatal="State.Dead")})
    >>> orc.attributes.set_base("Effect.Chill", -3)
    >>> orc.attributes["Effect.Chill"], orc.tags.has("State.Dead")
    (0.0, True)

    Each method that takes an attribute raises ``MissingAttributeError`` if the actor lacks it.
    """

    __slots__ = ("_actor", "_set")

    def __init__(self, actor: Actor) -> None:
        self._actor, self._set = actor, actor.attributes

    def define(self, attributes: GivenSheet) -> None:
        """Give the actor attributes, all or none. An attribute that it already has is reset.

        Args:
            attributes: For each tag, an ``Attribute``, or just its starting value or formula.

        Raises:
            RuleError: A formula reads an attribute that the actor lacks, cannot be worked out, or
                is part of a cycle.
        """
        self._actor.check_is_authority()
        sheet = read_sheet(attributes)
        definitions = dict(zip(request_all(list(sheet)), sheet.values(), strict=True))
        self._actor.steps.run(lambda: self._set.install(self._set.plan(definitions)))

    def __getitem__(self, attribute: TagLike) -> float:
        """The value, with its modifiers and within its bounds."""
        numbers = self._set
        try:
            state = numbers.states[_RESOLVED[attribute]]
            if not (numbers.stale or state.awaits_reading):
                return state.value
        except KeyError:
            pass
        return numbers.get(attribute).value

    def get(self, attribute: TagLike, default: _Default | None = None) -> float | _Default | None:
        """The value, or ``default`` if the actor lacks the attribute. A misspelt tag raises."""
        return self[attribute] if handle_of(attribute) in self._set.states else default

    def base(self, attribute: TagLike) -> float:
        """An attribute's value without its modifiers."""
        return self._set.get(attribute).base

    def bounds(self, attribute: TagLike) -> tuple[float, float]:
        """An attribute's present minimum and maximum. One that it does not have is infinite."""
        state = self._set.get(attribute)
        return state.low, state.high

    def set_base(self, attribute: TagLike, value: SupportsFloat) -> None:
        """Set an attribute's base to a value, which is then kept within the bounds.

        Setting it above a ``fatal`` minimum revives the actor.

        Raises:
            RuleError: The attribute follows a formula, or one that follows it could not be worked
                out. Nothing changes.
        """
        actor, numbers = self._actor, self._set
        actor.check_is_authority()
        state, base = numbers.get(attribute), as_number(value)
        state.check_is_not_derived()
        if state.dependents:
            numbers.try_out(numbers.in_order(), {state.tag: base}, numbers.parts)
        if actor.steps.depth:
            actor.steps.count_start(actor, state.tag)
        actor.steps.run(numbers.put_base, state, base, None)

    def watch(self, attribute: TagLike, callback: Callable[[float], object]) -> Subscription:
        """Give ``callback`` an attribute's value now, and after each step that changes it."""
        state = self._set.get(attribute)
        subscription = self._listen(callback, state.tag)
        try:
            callback(state.value)
        except BaseException:
            subscription.cancel()
            raise
        return subscription

    def on_change(self, callback: Callable[[AttributeChange], object]) -> Subscription:
        """Give ``callback`` each change that a step has made, once all values have settled."""
        return self._listen(callback, None)

    def modifiers(self, attribute: TagLike) -> list[HeldModifier]:
        """The modifiers that are on the attribute now, oldest first."""
        state, found = self._set.get(attribute), []
        counted: set[object] = set()
        for active in self._actor.effects.values():
            for part in [part for tag, part in active.parts if tag is state.tag]:
                is_first = part.rivalry is None or part.rivalry not in counted
                if counts := is_first and state.parts.has_a_say(part):
                    counted.add(part.rivalry)
                found.append(HeldModifier(active.handle(), part.operation, part.amount, counts))
        return found

    def explain(self, attribute: TagLike) -> str:
        """Lines that give an attribute's value, base and bounds, and each modifier's effect."""
        state = self._set.get(attribute)

        def line(word: str, field: str, number: float) -> str:
            formula = f" ({state.formulas[field][0]})" if field in state.formulas else ""
            return f"{word} {number:g}{formula}"

        lines = [line("base", "base", state.base), *map(str, self.modifiers(attribute))]
        for word, field, bound in (("at least", "min", state.low), ("at most", "max", state.high)):
            if math.isfinite(bound):
                lines.append(line(word, field, bound))
        return "\n  ".join([f"{state.tag} = {state.value:g}", *lines])

    def __contains__(self, attribute: TagLike) -> bool:
        return handle_of(attribute) in self._set.states

    def __iter__(self) -> Iterator[GameplayTag]:
        return iter(sorted(self._set.states))

    def __len__(self) -> int:
        return len(self._set.states)

    def __repr__(self) -> str:
        return f"<Attributes { {tag.name: self[tag] for tag in self}!r}>"

    def _listen(self, callback: Callable[..., object], tag: GameplayTag | None) -> Subscription:
        self._set.read_all()
        if self._set.listeners is None:
            self._set.listeners = Listeners()
        return self._set.listeners.add(callback, tag)
