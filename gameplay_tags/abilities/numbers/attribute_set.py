"""One actor's attributes, and how a change reaches those that follow it."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING, Final, NamedTuple

from gameplay_tags.abilities.definitions import Attribute, in_order_of_need
from gameplay_tags.abilities.errors import MissingAttributeError, RuleError
from gameplay_tags.abilities.numbers.arithmetic import Part, Parts
from gameplay_tags.abilities.numbers.attribute_state import NO_PARTS, AttributeState, Numbers
from gameplay_tags.abilities.numbers.comparisons import ComparedNumbers
from gameplay_tags.callbacks import Call, Listeners
from gameplay_tags.containers import tally
from gameplay_tags.counts import Change, Grant, TagCountContainer, hold_counts
from gameplay_tags.errors import quote
from gameplay_tags.tag import (
    GameplayTag,
    TagLike,
    did_you_mean,
    handle_of,
    meanings,
    request_all,
    resolved,
    try_request,
)

if TYPE_CHECKING:
    from gameplay_tags.abilities.effects import ActiveEffect, EffectState
    from gameplay_tags.abilities.world import Steps

_RESOLVED: Final = resolved
_NO_TAGS: Final[frozenset[GameplayTag]] = frozenset()
_NEAR: Final = 1e-5
"""Within this distance of a bound, float error may decide whether the bound is reached."""


class AttributeChange(NamedTuple):
    """One attribute's net change over a step, as ``attributes.on_change`` reports it."""

    attribute: GameplayTag
    """The attribute's tag."""
    old: float
    """Its value before the step."""
    new: float
    """Its value now."""
    effect: ActiveEffect | None
    """The effect that last changed it, or None for a cost or ``set_base``."""


class AttributeSet:
    """The implementation of ``Attributes``. Values are recomputed when read, or as a step ends."""

    __slots__ = (
        *("_news", "_steps", "_tags", "bound_grant", "compared", "has_derived", "has_formulas"),
        *("has_new_death", "held", "listeners", "mortal", "on_any_change", "on_death", "parts"),
        *("stale", "states"),
    )

    def __init__(self, tags: TagCountContainer, steps: Steps) -> None:
        self.states: dict[GameplayTag, AttributeState] = {}
        self.parts: dict[GameplayTag, Parts] = {}
        """The modifiers on each attribute, even one that the actor does not have yet."""
        self.has_derived = self.has_formulas = False
        self.listeners: Listeners | None = None
        self.on_any_change: Callable[[], object] | None = None
        self._tags: TagCountContainer | None = tags
        self.held = tags.total_counts
        """The tags that its actor holds."""
        self._steps = steps
        self.stale: dict[AttributeState, EffectState | None] | None = None
        """Each attribute to work out again, with the effect that is the cause."""
        self._news: dict[GameplayTag, tuple[float, EffectState | None]] | None = None
        self.bound_grant: Grant | None = None
        self.compared: ComparedNumbers | None = None
        self.mortal: tuple[AttributeState, ...] = ()
        """The attributes that have ``fatal`` tags."""
        self.has_new_death = False
        """Whether the actor has died, and its reactions have yet to hear."""
        self.on_death: Callable[[], object] | None = None

    def get(self, attribute: TagLike) -> AttributeState:
        """An attribute that is up to date."""
        tag = _RESOLVED.get(attribute) or try_request(attribute) or handle_of(attribute)
        if (state := self.states.get(tag)) is None:
            hint = did_you_mean(tag.name, [one.name for one in self.states])
            hint = hint or " Define it with attributes.define()."
            raise MissingAttributeError(f"The actor has no attribute {quote(tag.name)}.{hint}")
        if self.stale:
            self.refresh()
        if state.awaits_reading:
            state.awaits_reading = False
            self.set_base(state, state.base, None)
        return state

    def read_all(self) -> None:
        """Bring every value up to date, before something starts to follow it."""
        for state in self.states.values():
            if self.stale or state.awaits_reading:
                self.get(state.tag)

    def plan(
        self, definitions: Mapping[GameplayTag, Attribute], is_all: bool = False
    ) -> list[AttributeState]:
        """The states that these definitions would give, in dependency order. Raises if invalid."""
        self.read_all()
        states = ({} if is_all else self.states) | {
            tag: AttributeState(tag, one) for tag, one in definitions.items()
        }
        order = [
            states[tag] for tag in _order_of(tuple([(t, s.inputs) for t, s in states.items()]))
        ]
        if any(state.formulas for state in order):
            self.try_out(order, {}, self.parts)
        return order

    def try_out(
        self,
        order: Iterable[AttributeState],
        bases: Mapping[GameplayTag, float],
        parts: Mapping[GameplayTag, Parts],
    ) -> None:
        """Raise if an attribute could not be worked out with these bases."""
        trials: dict[GameplayTag, Numbers] = {}
        for state in order:
            base = bases.get(state.tag, state.base)
            trials[state.tag] = Numbers(*state.work_out(base, trials, parts.get(state.tag)))

    def install(self, order: list[AttributeState]) -> None:
        """Install the states that ``plan`` returned."""
        self.refresh()  # No state that is replaced may stay stale.
        dependents: dict[GameplayTag, dict[AttributeState, None]] = {}
        for rank, state in enumerate(order):
            state.rank = rank
            for tag in state.inputs:
                dependents.setdefault(tag, {})[state] = None
            if (old := self.states.get(state.tag)) is not state:
                self.states[state.tag] = state
                state.parts = self.parts.get(state.tag, NO_PARTS)
                state.note_plainness()
                state.value = math.nan if old is None else old.value
                self.touch(state, None)
                if old is not None and old.has_bound_tags:
                    self._steps.numbers[self.hold_bound_tags] = None
        for state in order:
            state.dependents = tuple(dependents.get(state.tag, ()))
        self.has_derived = any(state.is_derived for state in order)
        self.has_formulas = any(state.formulas for state in order)
        self.note_members([state.tag for state in order])

    def note_members(self, changed: Collection[GameplayTag]) -> None:
        """These attributes have come, gone or been replaced."""
        self.mortal = tuple([state for state in self.states.values() if state.fatal])
        self._offer_to_queries()
        if self.compared is not None:
            self.compared.note(changed)

    def define_like(self, other: AttributeSet) -> None:
        """Have the same attributes as a twin. The numbers of new ones are still to be set."""
        if (states := self.states).keys() == other.states.keys() and all(
            state.definition is other.states[tag].definition for tag, state in states.items()
        ):
            return
        order = other.in_order()
        same = {
            s.tag for s in order if s.tag in states and states[s.tag].definition is s.definition
        }
        self.install(
            [states[s.tag] if s.tag in same else AttributeState(s.tag, s.definition) for s in order]
        )
        self.drop([tag for tag in states if tag not in other.states])

    def copy_from(self, other: AttributeSet) -> None:
        """For a new set: have the same attributes and numbers as a twin that is at rest."""
        for original in other.states.values():
            state = self.states[original.tag] = AttributeState(original.tag, original.definition)
            state.rank = original.rank
            state.take_numbers_of(original)
            state.told = original  # Until every modifier is back, it could not be worked out.
            if state.fatal:
                self.mortal += (state,)
        for original in other.states.values() if other.has_formulas else ():
            dependents = [self.states[one.tag] for one in original.dependents]
            self.states[original.tag].dependents = tuple(dependents)
        self.has_derived, self.has_formulas = other.has_derived, other.has_formulas
        if other.compared is not None:
            self._offer_to_queries()

    def settle_as_told(self) -> None:
        """Finish ``copy_from``, once the same modifiers have been applied."""
        for state in self.states.values():
            if state.told is not None:
                state.share = state.told.share
            state.told, state.has_settled, state.awaits_reading = None, True, False
            state.note_plainness()
        self.stale = None

    def drop(self, tags: list[GameplayTag]) -> None:
        """Forget attributes that no others read."""
        if not tags:
            return
        self.refresh()
        for tag in tags:
            self.states.pop(tag, None)
        self.note_members(tags)
        if self.bound_grant is not None:
            self._steps.numbers[self.hold_bound_tags] = None

    def restart(self) -> None:
        """Put each base back to its starting value."""
        for state in self.states.values():
            state.base, state.is_dead, state.has_settled = state.starting_base, False, False
            state.share = -1.0
            self.touch(state, None)
        if self.bound_grant is not None:
            self._steps.numbers[self.hold_bound_tags] = None

    def in_order(self) -> list[AttributeState]:
        return sorted(self.states.values(), key=lambda state: state.rank)

    def swap_parts(
        self,
        old: Sequence[tuple[GameplayTag, Part]],
        new: Sequence[tuple[GameplayTag, Part]],
        cause: EffectState | None,
    ) -> None:
        """Take an effect's old modifiers off, and put its new ones on."""
        states = self.states
        for tag, part in old:
            self.parts[tag].shift(part, -1)
        for tag, part in new:
            (self.parts.get(tag) or self._new_parts(tag)).shift(part, 1)
        for tag, _ in (*old, *new) if old and new else old or new:
            if tag in states:
                state = states[tag]
                state.note_plainness()
                is_followed = self.listeners or self.on_any_change or state.dependents
                if (
                    is_followed
                    or state.has_bound_tags
                    or state.formulas
                    or state.told
                    or state.is_compared
                ):
                    self.touch(state, cause)
                else:
                    state.awaits_reading = True

    @contextmanager
    def supposing(
        self, old: Sequence[tuple[GameplayTag, Part]], new: Sequence[tuple[GameplayTag, Part]]
    ) -> Iterator[None]:
        """Let formulas read the values that other modifiers would give. No base moves."""
        self.read_all()
        values = {state: state.value for state in self.in_order()}
        changes = [(self.parts.get(tag) or self._new_parts(tag), part, -1) for tag, part in old]
        changes += [(self.parts.get(tag) or self._new_parts(tag), part, 1) for tag, part in new]
        try:
            for parts, part, step in changes:
                parts.shift(part, step)
            try:
                for state in values:
                    state.value = state.work_out(state.base, self.states, state.parts)[1]
            finally:
                for parts, part, step in reversed(changes):
                    parts.shift(part, -step)
            yield
        finally:
            for state, value in values.items():
                state.value = value

    def touch(self, state: AttributeState, cause: EffectState | None) -> None:
        """Note that an attribute must be worked out again."""
        if self.stale is None:
            self.stale = {}
            self._steps.numbers[self.refresh] = None
        self.stale[state] = cause

    def refresh(self) -> None:
        """Work out what is stale, each attribute after those that it reads."""
        while stale := self.stale:
            if len(stale) == 1:
                state, cause = stale.popitem()
                self.set_base(state, state.base, cause)
                continue
            for state in self.in_order():
                if state in stale:
                    self.set_base(state, state.base, stale.pop(state))
        self.stale = None

    def set_base(self, state: AttributeState, base: float, cause: EffectState | None) -> None:
        """Set a base and recompute the value. Inputs must be current. A failure changes nothing."""
        old = state.value
        is_inside = state.low < base < state.high or (base == state.low and not state.fatal)
        if not (state.is_plain and is_inside) or (state.is_whole and base % 1.0):
            if base != state.base:
                state.share = -1.0
            elif state.has_settled and state.definition.follow_max == "scale":
                state.share = state.present_share(base)
            try:
                state.base, value, state.low, state.high = state.work_out(
                    base, self.states, state.parts
                )
            except RuleError as error:
                self._steps.failures.append(error)
                return
            state.has_settled = True
            if state.fatal and state.base <= state.low and not (state.is_dead or state.told):
                state.is_dead = self.has_new_death = True
                self._steps.numbers[self.hold_bound_tags] = None
        else:
            state.base = value = base
        if state.is_compared and self.compared is not None:
            self.compared.note((state.tag,))
        if value != old:
            state.value = value
            if state.dependents:
                for dependent in state.dependents:
                    self.touch(dependent, cause)
            if self.listeners and self._is_heard(state.tag) and not math.isnan(old):
                self._note(state.tag, old, cause)
        if state.has_bound_tags and (
            state.holds_min_tags != (value <= state.low and state.has_min_tags)
            or state.holds_max_tags != (value >= state.high and state.has_max_tags)
        ):
            self._steps.numbers[self.hold_bound_tags] = None
        if self.on_any_change is not None:
            self.on_any_change()

    def move_quietly(self, tag: GameplayTag, amount: float) -> float | None:
        """Fast path: add to a base if nothing needs notifying. Returns the change, or else None."""
        state = self.states.get(tag)
        if state is None or self.stale or not (state.is_plain or state.is_only_bounded()):
            return None
        if state.fatal and self.is_dead_by(state):
            return 0.0
        if not (base := state.base + amount).is_integer():
            if state.is_whole:
                return None
            base = state.moved(amount)
        if not state.low + _NEAR < base < state.high - _NEAR:
            is_stuck = base <= state.low == state.base or base >= state.high == state.base
            return 0.0 if is_stuck else None
        if state.dependents or state.is_compared or self.on_any_change:
            return None
        if self.listeners and self._is_heard(tag):
            return None
        if state.holds_min_tags or state.holds_max_tags:
            return None
        state.base = state.value = base
        return amount

    def put_base(self, state: AttributeState, base: float, cause: EffectState | None) -> None:
        """``set_base`` that can revive, for ``Attributes.set_base`` and ``override`` changes."""
        if state.is_dead and state.work_out(base, self.states, None)[0] > state.low:
            state.is_dead = self.has_new_death = False
            self._steps.numbers[self.hold_bound_tags] = None
        self.set_base(state, base, cause)

    def death_tags(self, but: frozenset[GameplayTag] = _NO_TAGS) -> tuple[GameplayTag, ...]:
        """The fatal tags by which the actor is dead, unless one of them is in ``but``."""
        for state in self.mortal:
            may_be_dead = state.is_dead or state.fatal[0] in self.held
            if may_be_dead and self.is_dead_by(state) and but.isdisjoint(state.fatal):
                return state.fatal
        return ()

    def is_dead_by(self, state: AttributeState) -> bool:
        """Whether a ``fatal`` attribute has killed the actor, or something else holds its tags."""
        if self._tags is None or state.fatal[0] not in self._tags.total_counts:
            return state.is_dead
        return state.is_dead or self._tags.has_all(state.fatal)

    def hold_bound_tags(self) -> None:
        """Make the actor's ``at_min``, ``at_max`` and ``fatal`` tags agree with the values."""
        self.refresh()
        if self.has_new_death:
            self.has_new_death = False
            if self.on_death is not None:  # Before the rules see the tags, since it may revive.
                self._steps.rules[self.on_death] = None
        for state in self.states.values():
            state.holds_min_tags = state.has_min_tags and state.value <= state.low
            state.holds_max_tags = state.has_max_tags and state.value >= state.high
        self.grant_bound_tags()

    def is_at_a_bound(self) -> bool:
        """Whether it should hold any ``at_min``, ``at_max`` or ``fatal`` tags."""
        for state in self.states.values():
            if state.holds_min_tags or state.holds_max_tags or state.is_dead:
                return True
        return False

    def grant_bound_tags(self) -> None:
        names: tuple[str, ...] = ()
        for state in self.states.values():
            if state.has_bound_tags:
                names += state.definition.at_min.names if state.holds_min_tags else ()
                names += state.definition.at_max.names if state.holds_max_tags else ()
                names += state.definition.fatal.names if state.is_dead else ()
        if self.bound_grant is None and names and self._tags is not None:
            self.bound_grant = Grant(self._tags, "attributes")
        if self.bound_grant is not None:
            hold_counts(self.bound_grant, _one_of_each(names, meanings.version))

    def close(self) -> None:
        """Release the ``at_min``, ``at_max`` and ``fatal`` tags for good. Values stay readable."""
        if self._tags is not None and self._tags.numbers is self.compared is not None:
            self.note_members(self.states)
            self._tags.numbers = None
        grant, self.bound_grant, self._tags = self.bound_grant, None, None
        if grant is not None:
            self._steps.guard(grant.release)

    def _new_parts(self, tag: GameplayTag) -> Parts:
        parts = self.parts[tag] = Parts()
        if tag in self.states:
            self.states[tag].parts = parts
        return parts

    def _offer_to_queries(self) -> None:
        if self.compared is None and self._tags is not None:
            self._tags.numbers = self.compared = ComparedNumbers(self, self._tags, self._steps)

    def _is_heard(self, tag: GameplayTag) -> bool:
        return self.listeners is not None and (tag in self.listeners or None in self.listeners)

    def _note(self, tag: GameplayTag, old: float, cause: EffectState | None) -> None:
        if self._news is None:
            self._news = {}
            self._steps.tell(self._tell)
        self._news[tag] = (self._news[tag][0] if tag in self._news else old), cause

    def _tell(self) -> None:
        news, self._news = self._news or {}, None
        calls: list[Call] = []
        for tag in sorted(news) if len(news) > 1 else news:
            old, cause = news[tag]
            if self.listeners and tag in self.states and (new := self.states[tag].value) != old:
                calls += self.listeners.calls(new, topic=tag)
                if None in self.listeners:
                    effect = None if cause is None else cause.handle()
                    calls += self.listeners.calls(AttributeChange(tag, old, new, effect))
        self._steps.deliver(calls)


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


@lru_cache(maxsize=256)
def _one_of_each(names: tuple[str, ...], version: int) -> Change:
    """The counts for these names. ``version`` keeps the cache right after a reload."""
    return Change(tally(request_all(names)))
