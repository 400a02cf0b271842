"""An actor's numbers, as the game reads and sets them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from gameplay_tags.abilities.definitions import (
    Attribute,
    FieldError,
    Operation,
    OwnAmount,
    as_number,
)
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.holder import Holder
from gameplay_tags.abilities.sheet import AttributeChange, Sheet, check_is_not_derived
from gameplay_tags.callbacks import Listeners, Subscription
from gameplay_tags.errors import ArgumentTypeError, quote
from gameplay_tags.tag import GameplayTag, TagLike, handle_of, request_all

_NOTHING: Mapping[object, float] = {}


class HeldModifier(NamedTuple):
    """A modifier that is on an attribute now."""

    effect: Any
    """Its ``ActiveEffect``."""
    operation: Operation
    """What it does."""
    amount: float
    """With all of its stacks."""
    counts: bool
    """False if an override or a stronger one takes its place."""

    def __str__(self) -> str:
        form = {"add": "{:+g}", "percent": "{:+g}%", "multiply": "x{:g}", "override": "set to {:g}"}
        stacks = f" ({self.effect.stacks} stacks)" if self.effect.stacks > 1 else ""
        note = "" if self.counts else ", which does not count"
        return f"{form[self.operation].format(self.amount)} from {self.effect}{stacks}{note}"


class Attributes:
    """The numbers of one actor, each named by a tag. Get it from ``component.attributes``.

    >>> orc = AbilityComponent(AbilitySystem())
    >>> orc.attributes.define({"Effect.Chill": Attribute(5, min=0, at_min="State.Dead")})
    >>> orc.attributes.set_base("Effect.Chill", -3)
    >>> orc.attributes["Effect.Chill"], orc.tags.has("State.Dead")
    (0.0, True)

    Each method that takes an attribute raises ``MissingAttributeError`` if the actor lacks it.
    """

    __slots__ = ("_holder", "_read")

    def __init__(self, holder: Holder) -> None:
        self._holder = holder
        self._read: Mapping[object, float] = _NOTHING

    def define(
        self,
        attributes: Mapping[TagLike, Attribute | OwnAmount] | Mapping[str, Attribute | OwnAmount],
    ) -> None:
        """Give the actor attributes, all or none. One that it has already starts afresh.

        Args:
            attributes: For each tag, an ``Attribute``, or just its starting value or formula.

        Raises:
            RuleError: A formula reads an attribute that the actor lacks, cannot be worked out, or
                is part of a cycle.
        """
        self._holder.check_is_authority()
        if not isinstance(attributes, Mapping):
            raise ArgumentTypeError(f"Expected a mapping, not {type(attributes).__name__}.")
        definitions = {}
        for tag, given in zip(request_all(list(attributes)), attributes.values(), strict=True):
            try:
                definitions[tag] = _as_attribute(given)
            except FieldError as error:
                raise RuleError(f"Attribute {quote(tag.name)}: {error.cause}") from None
        self._holder.steps.run(lambda: self._sheet.install(self._sheet.plan(definitions)))

    def __getitem__(self, attribute: TagLike) -> float:
        """The value, with its modifiers and within its bounds."""
        try:
            return self._read[attribute]
        except KeyError:
            pass
        sheet = self._sheet
        value = sheet.slot(attribute).value
        if sheet.read is None:
            sheet.read = {}
        sheet.read[attribute] = value
        self._read = sheet.read
        return value

    def get(self, attribute: TagLike, default: float | None = None) -> float | None:
        """The value, or ``default`` if the actor lacks the attribute. A misspelt tag raises."""
        return self[attribute] if handle_of(attribute) in self._sheet.slots else default

    def base(self, attribute: TagLike) -> float:
        """An attribute's value without its modifiers."""
        return self._sheet.slot(attribute).base

    def bounds(self, attribute: TagLike) -> tuple[float, float]:
        """An attribute's present minimum and maximum. One that it does not have is infinite."""
        slot = self._sheet.slot(attribute)
        return slot.low, slot.high

    def set_base(self, attribute: TagLike, value: float) -> None:
        """Set an attribute's base to a value, which is then kept within the bounds.

        Raises:
            RuleError: The attribute follows a formula, or one that follows it could not be worked
                out. Nothing changes.
        """
        holder, sheet = self._holder, self._sheet
        holder.check_is_authority()
        slot, base = sheet.slot(attribute), as_number(value)
        check_is_not_derived(slot)
        if slot.dependents:
            sheet.try_out(sheet.in_order(), {slot: base})
        if holder.steps.depth:
            holder.steps.count_start(holder, slot.tag)
        holder.steps.run(sheet.set_base, slot, base, None)

    def watch(self, attribute: TagLike, callback: Callable[[float], object]) -> Subscription:
        """Give ``callback`` an attribute's value now, and after each step that changes it."""
        slot = self._sheet.slot(attribute)
        subscription = self._listen(callback, slot.tag)
        try:
            callback(slot.value)
        except BaseException:
            subscription.cancel()
            raise
        return subscription

    def on_change(self, callback: Callable[[AttributeChange], object]) -> Subscription:
        """Give ``callback`` each change that a step has made, once all values have settled."""
        return self._listen(callback, None)

    def modifiers(self, attribute: TagLike) -> list[HeldModifier]:
        """The modifiers that are on the attribute now, oldest first."""
        slot, found = self._sheet.slot(attribute), []
        counted: set[object] = set()
        for active in self._holder.effects.values():
            for part in [part for tag, part in active.parts if tag is slot.tag]:
                is_first = part.rivalry is None or part.rivalry not in counted
                if counts := is_first and slot.parts.has_a_say(part):
                    counted.add(part.rivalry)
                found.append(HeldModifier(active, part.operation, part.amount, counts))
        return found

    def explain(self, attribute: TagLike) -> str:
        """Lines that give an attribute's value, base and bounds, and each modifier's effect."""
        slot = self._sheet.slot(attribute)

        def line(word: str, field: str, number: float) -> str:
            formula = f" ({slot.formulas[field][0]})" if field in slot.formulas else ""
            return f"{word} {number:g}{formula}"

        lines = [line("base", "base", slot.base), *map(str, self.modifiers(attribute))]
        for word, field, bound in (("at least", "min", slot.low), ("at most", "max", slot.high)):
            if math.isfinite(bound):
                lines.append(line(word, field, bound))
        return "\n  ".join([f"{slot.tag} = {slot.value:g}", *lines])

    def __contains__(self, attribute: TagLike) -> bool:
        return handle_of(attribute) in self._sheet.slots

    def __iter__(self) -> Iterator[GameplayTag]:
        return iter(sorted(self._sheet.slots))

    def __len__(self) -> int:
        return len(self._sheet.slots)

    def __repr__(self) -> str:
        return f"<Attributes { {tag.name: self[tag] for tag in self}!r}>"

    @property
    def _sheet(self) -> Sheet:
        return self._holder.ensure_sheet()

    def _listen(self, callback: Callable[[Any], object], tag: GameplayTag | None) -> Subscription:
        self._sheet.read_all()
        if self._sheet.listeners is None:
            self._sheet.listeners = Listeners()
        return self._sheet.listeners.add(callback, tag)


def _as_attribute(given: Attribute | OwnAmount) -> Attribute:
    if isinstance(given, Attribute):
        return given.newest
    return _shared_attribute(given) if type(given) in (int, float, str) else Attribute(given)


_shared_attribute = lru_cache(maxsize=1024)(Attribute)
