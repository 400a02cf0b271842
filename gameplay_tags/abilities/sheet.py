"""One actor's attributes, and how a change reaches those that follow it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from operator import attrgetter
from types import SimpleNamespace
from typing import Any, NamedTuple

from gameplay_tags.abilities.arithmetic import Part, Parts, finite
from gameplay_tags.abilities.definitions import Attribute, Formula, in_order_of_need
from gameplay_tags.abilities.errors import MissingAttributeError, RuleError
from gameplay_tags.abilities.steps import Steps
from gameplay_tags.callbacks import Call, Listeners
from gameplay_tags.counts import Grant, TagCountContainer
from gameplay_tags.errors import quote
from gameplay_tags.tag import GameplayTag, TagLike, did_you_mean, handle_of, request_all

_LOWEST = -math.inf
_by_rank = attrgetter("rank")


class AttributeChange(NamedTuple):
    """What ``attributes.on_change`` hears, once for a step."""

    attribute: GameplayTag
    """Which one."""
    old: float
    """Its value before the step."""
    new: float
    """Its value now."""
    effect: Any
    """The ``ActiveEffect`` that last changed it, or None for a cost or ``set_base``."""


class Slot:
    """One attribute of one actor."""

    __slots__ = (
        *(
            "awaits_reading",
            "base",
            "bound_tags",
            "definition",
            "dependents",
            "formulas",
            "has_bound_tags",
        ),
        *(
            "high",
            "is_derived",
            "is_plain",
            "is_worked_out",
            "low",
            "parts",
            "rank",
            "tag",
            "value",
        ),
    )

    def __init__(self, tag: GameplayTag, definition: Attribute) -> None:
        self.tag = tag
        self.definition = definition
        self.formulas = _formulas_of(definition)
        self.is_worked_out = bool(self.formulas)
        self.is_derived = "base" in self.formulas
        self.has_bound_tags = bool(definition.at_min or definition.at_max)
        self.bound_tags: tuple[bool, bool] = (False, False)
        """Whether its ``at_min`` and ``at_max`` tags are held."""
        self.low = definition.min if isinstance(definition.min, float) else _LOWEST
        self.high = definition.max if isinstance(definition.max, float) else math.inf
        self.base = self.value = self.starting_base
        self.parts = Parts()
        self.awaits_reading = False
        """Whether its modifiers have changed with nothing following it, so that it can wait."""
        self.is_plain = False
        """Whether it has neither modifiers nor formulas, so that its value is its base."""
        self.dependents: tuple[Slot, ...] = ()
        self.rank = 0
        """Greater than that of each attribute which it reads."""

    @property
    def starting_base(self) -> float:
        if isinstance(base := self.definition.base, float):
            return base
        return 0.0 if self.definition.max is None else math.inf

    @property
    def inputs(self) -> tuple[GameplayTag, ...]:
        if not self.formulas:
            return ()
        return tuple([tag for _, tags in self.formulas.values() for tag in tags])

    def work_out(
        self, base: float, slots: Mapping[GameplayTag, Slot], parts: Parts | None
    ) -> tuple[float, float, float, float]:
        """The base, value and bounds, given the actor's other attributes. It changes nothing."""
        low, high = self.low, self.high
        for field, (formula, tags) in self.formulas.items():
            try:
                result = formula.evaluate([slots[tag].value for tag in tags])
            except RuleError as error:
                raise RuleError(f"Attribute {quote(self.tag.name)}: {error}") from None
            if field == "base":
                base = result
            elif field == "min":
                low = result
            else:
                high = result
        base = finite(base)
        if base > high:
            base = high
        if base < low:
            base = low
        value = base
        if parts is not None:
            value = parts.combine(base)
            if value > high:
                value = high
            if value < low:
                value = low
        return base, value, low, high


class Sheet:
    """The machinery behind ``Attributes``. Values are brought up to date when read, or at rest."""

    __slots__ = (
        *("_bound_grant", "_news", "stale", "_steps", "_tags", "has_derived"),
        *("listeners", "on_any_change", "parts", "read", "slots"),
    )

    def __init__(self, tags: TagCountContainer, steps: Steps) -> None:
        self.slots: dict[GameplayTag, Slot] = {}
        self.parts: dict[GameplayTag, Parts] = {}
        """The modifiers on each attribute, even one that the actor does not have yet."""
        self.has_derived = False
        self.listeners: Listeners | None = None
        self.on_any_change: Callable[[], object] | None = None
        self.read: dict[object, float] | None = None
        """The values that have been read since the last change, by whatever they were asked for."""
        self._tags: TagCountContainer | None = tags
        self._steps = steps
        self.stale: dict[Slot, object] | None = None
        """Each attribute to work out again, with the effect that is the cause."""
        self._news: dict[GameplayTag, tuple[float, object]] | None = None
        self._bound_grant: Grant | None = None

    def slot(self, attribute: TagLike) -> Slot:
        """An attribute that is up to date."""
        if (slot := self.slots.get(tag := handle_of(attribute))) is None:
            hint = did_you_mean(tag.name, [one.name for one in self.slots])
            hint = hint or " Define it with attributes.define()."
            raise MissingAttributeError(f"The actor has no attribute {quote(tag.name)}.{hint}")
        if self.stale:
            self.refresh()
        if slot.awaits_reading:
            slot.awaits_reading = False
            self.set_base(slot, slot.base, None)
        return slot

    def read_all(self) -> None:
        """Bring every value up to date, before something starts to follow it."""
        for tag in self.slots:
            self.slot(tag)

    def plan(self, definitions: Mapping[GameplayTag, Attribute]) -> list[Slot]:
        """Every attribute as it would be with these, each after those it reads. Raises if bad."""
        self.read_all()
        slots = self.slots | {tag: Slot(tag, one) for tag, one in definitions.items()}
        order = [slots[tag] for tag in _order_of(tuple([(t, s.inputs) for t, s in slots.items()]))]
        if any(slot.formulas for slot in order):
            self.try_out(order, {})
        return order

    def try_out(self, order: Iterable[Slot], bases: Mapping[Slot, float]) -> None:
        """Raise if an attribute could not be worked out with these bases."""
        trials: dict[GameplayTag, Any] = {}
        for slot in order:
            base, parts = bases.get(slot, slot.base), self.parts.get(slot.tag)
            trials[slot.tag] = SimpleNamespace(value=slot.work_out(base, trials, parts)[1])

    def install(self, order: list[Slot]) -> None:
        """Take on what ``plan`` gave."""
        self.refresh()  # No slot that is replaced may stay stale.
        dependents: dict[GameplayTag, dict[Slot, None]] = {}
        for rank, slot in enumerate(order):
            slot.rank = rank
            for tag in slot.inputs:
                dependents.setdefault(tag, {})[slot] = None
            if (old := self.slots.get(slot.tag)) is not slot:
                self.slots[slot.tag] = slot
                slot.parts = self.parts.setdefault(slot.tag, slot.parts)
                slot.is_plain = not slot.parts.count and not slot.is_worked_out
                slot.value = math.nan if old is None else old.value
                self.touch(slot, None)
                if old is not None and old.has_bound_tags:
                    self._steps.numbers[self.hold_bound_tags] = None
        for slot in order:
            slot.dependents = tuple(dependents.get(slot.tag, ()))
        self.has_derived = any(slot.is_derived for slot in order)

    def drop(self, tags: list[GameplayTag]) -> None:
        """Forget attributes that no others read."""
        self.refresh()
        for tag in tags:
            self.slots.pop(tag, None)
        if self.read:
            self.read.clear()
        if self._bound_grant is not None:
            self._steps.numbers[self.hold_bound_tags] = None

    def restart(self) -> None:
        """Put each base back to its starting value."""
        for slot in self.slots.values():
            slot.base = slot.starting_base
            self.touch(slot, None)

    def in_order(self) -> list[Slot]:
        return sorted(self.slots.values(), key=_by_rank)

    def swap_parts(
        self,
        old: Sequence[tuple[GameplayTag, Part]],
        new: Sequence[tuple[GameplayTag, Part]],
        cause: object,
    ) -> None:
        """Take an effect's old modifiers off, and put its new ones on."""
        slots = self.slots
        for tag, part in old:
            (slots[tag].parts if tag in slots else self.parts[tag]).shift(part, -1)
        for tag, part in new:
            (slots[tag].parts if tag in slots else self.parts.setdefault(tag, Parts())).shift(
                part, 1
            )
        if self.read:
            self.read.clear()
        for tag, _ in (*old, *new) if old and new else old or new:
            if tag in slots:
                slot = slots[tag]
                slot.is_plain = not slot.parts.count and not slot.is_worked_out
                is_followed = self.listeners or self.on_any_change or slot.dependents
                if is_followed or slot.has_bound_tags or slot.is_worked_out:
                    self.touch(slot, cause)
                else:
                    slot.awaits_reading = True

    def touch(self, slot: Slot, cause: object) -> None:
        """Note that an attribute must be worked out again."""
        if self.stale is None:
            self.stale = {}
            if self.read:
                self.read.clear()
            self._steps.numbers[self.refresh] = None
        self.stale[slot] = cause

    def refresh(self) -> None:
        """Work out what is stale, each attribute after those that it reads."""
        while stale := self.stale:
            if len(stale) == 1:
                slot, cause = stale.popitem()
                self.set_base(slot, slot.base, cause)
                continue
            for slot in self.in_order():
                if slot in stale:
                    self.set_base(slot, slot.base, stale.pop(slot))
        self.stale = None

    def set_base(self, slot: Slot, base: float, cause: object) -> None:
        """Give an attribute whose inputs are up to date a base. On a failure, it is unchanged."""
        old = slot.value
        if not slot.is_plain or not slot.low < base < slot.high:
            try:
                slot.base, value, slot.low, slot.high = slot.work_out(base, self.slots, slot.parts)
            except RuleError as error:
                self._steps.failures.append(error)
                return
        else:
            slot.base = value = base
        if value != old:
            slot.value = value
            if self.read:
                self.read.clear()
            for dependent in slot.dependents:
                self.touch(dependent, cause)
            if self.listeners and not math.isnan(old):
                self._note(slot.tag, old, cause)
        if slot.has_bound_tags and slot.bound_tags != (value <= slot.low, value >= slot.high):
            self._steps.numbers[self.hold_bound_tags] = None
        if self.on_any_change is not None:
            self.on_any_change()

    def hold_bound_tags(self) -> None:
        """Make the actor's ``at_min`` and ``at_max`` tags agree with the values."""
        self.refresh()
        for slot in self.slots.values():
            slot.bound_tags = slot.value <= slot.low, slot.value >= slot.high
        self.grant_bound_tags()

    def grant_bound_tags(self) -> None:
        names: list[str] = []
        for slot in self.slots.values():
            is_at_min, is_at_max = slot.bound_tags
            names += slot.definition.at_min.names if is_at_min else ()
            names += slot.definition.at_max.names if is_at_max else ()
        if self._bound_grant is None and names and self._tags is not None:
            self._bound_grant = Grant(self._tags, "attributes")
        if self._bound_grant is not None:
            self._bound_grant.replace(names)

    def close(self) -> None:
        """Give the bound tags back for good. The values can still be read."""
        grant, self._bound_grant, self._tags = self._bound_grant, None, None
        if grant is not None:
            self._steps.guard(grant.release)

    def _note(self, tag: GameplayTag, old: float, cause: object) -> None:
        if self._news is None:
            self._news = {}
            self._steps.tell(self._tell)
        self._news[tag] = (self._news[tag][0] if tag in self._news else old), cause

    def _tell(self) -> None:
        news, self._news = self._news or {}, None
        calls: list[Call] = []
        for tag, (old, cause) in sorted(news.items()):
            if self.listeners and tag in self.slots and (new := self.slots[tag].value) != old:
                change = AttributeChange(tag, old, new, cause)
                calls += self.listeners.calls(new, topic=tag) + self.listeners.calls(change)
        self._steps.deliver(calls)


def _formulas_of(definition: Attribute) -> dict[str, tuple[Formula, list[GameplayTag]]]:
    if definition.plan is None:
        request_all([name for names in definition.names_by_field().values() for name in names])
        definition.keep_plan(
            {
                field: (value, request_all(value.names))
                for field, _, value in definition.fields_in_use()
                if isinstance(value, Formula)
            }
        )
    return definition.plan  # type: ignore[no-any-return]


@lru_cache(maxsize=256)  # Actors of one kind have the same attributes.
def _order_of(needs: tuple[tuple[GameplayTag, tuple[GameplayTag, ...]], ...]) -> list[GameplayTag]:
    inputs_of = dict(needs)
    for tag, inputs in needs:
        for needed in inputs:
            if needed not in inputs_of:
                raise MissingAttributeError(
                    f"Attribute {quote(tag.name)} reads {quote(needed.name)}, which the actor does "
                    "not have. Define that too."
                )
    return in_order_of_need(inputs_of)


def check_is_not_derived(slot: Slot) -> None:
    if slot.is_derived:
        raise RuleError(
            f"The base of {quote(slot.tag.name)} follows the formula "
            f"{quote(str(slot.definition.base))}, so it cannot be changed. Use a modifier."
        )
