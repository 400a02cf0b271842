"""A replica: a component that shows what its authority has, and runs no rules or hooks."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from gameplay_tags.abilities.activation import AbilityPlan, plan_of_ability
from gameplay_tags.abilities.catalog import Catalog, Definitions
from gameplay_tags.abilities.component import AbilityComponent
from gameplay_tags.abilities.cues import Cue
from gameplay_tags.abilities.definitions import Attribute, Effect
from gameplay_tags.abilities.endings import discard_everything
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.features import (
    Blocks,
    Cues,
    GivesAbilities,
    Labels,
    Modifiers,
    plan_effect,
)
from gameplay_tags.abilities.followers import by_id
from gameplay_tags.abilities.lifecycle import Application, EffectPlan
from gameplay_tags.abilities.reading import Reader
from gameplay_tags.abilities.running import Running
from gameplay_tags.abilities.save_format import Entry
from gameplay_tags.abilities.sheet import Slot
from gameplay_tags.abilities.updates import UNSENT, Update, check_update
from gameplay_tags.counts import Change, Grant
from gameplay_tags.errors import quote
from gameplay_tags.limits import MAX_COUNT
from gameplay_tags.tag import GameplayTag, request, request_all

_SHOWN_FEATURES = (Labels, Blocks, GivesAbilities, Modifiers, Cues)


class _MirroredSlot(Slot):
    """An attribute whose numbers the authority has worked out."""

    __slots__ = ("numbers",)

    def __init__(self, tag: GameplayTag) -> None:
        super().__init__(tag, Attribute())
        self.is_worked_out = True
        self.numbers = (0.0, 0.0, -math.inf, math.inf)

    def work_out(self, *_: object) -> tuple[float, float, float, float]:
        return self.numbers

    def as_plain(self) -> Slot:
        """An ordinary attribute with its last value and bounds."""
        slot = Slot(self.tag, Attribute())
        _, slot.base, slot.low, slot.high = self.numbers
        return slot


class Mirror:
    """Makes a component a replica, until ``close``. It then has only what ``apply`` gives it.

    Its read methods, listeners and cues work as the authority's do. Whatever would change it raises
    ``ReplicaError``, except a grant on its tags, which stays local.

    Args:
        component: The actor. Its own effects, casts, attributes and plain counts are dropped.
        rules: The abilities and effects that updates may name, or what ``catalog`` made of them.
        find_actor: Gives the component that the ``Recorder`` named, or None.
    """

    def __init__(
        self,
        component: AbilityComponent,
        rules: Definitions | Catalog,
        find_actor: Callable[[int | str], AbilityComponent | None],
    ) -> None:
        holder = self._holder = component.holder
        holder.check_is_authority()
        self._component = component
        self._find_actor: Callable[[Any], Any] = lambda n: None if n is None else find_actor(n)
        self._plans: dict[Effect, EffectPlan] = {}
        self.use_rules(rules)
        self._counts: dict[str, int] = {}
        self._tags: dict[str, GameplayTag] = {}
        """What each name meant when it came. A reload may since have renamed or removed it."""
        self._unfound: dict[tuple[Running, str], int | str] = {}
        """The name of each source or target that ``find_actor`` did not know."""
        self._grant = Grant(holder.tags, "server")
        holder.steps.run(self._empty)
        holder.tags.clear()
        holder.is_replica = True
        self._lock = holder.tags.lock_plain_counts(holder.check_is_authority)

    @staticmethod
    def catalog(rules: Definitions) -> Catalog:
        """The newest ``abilities`` and ``effects`` of some rules by name, for mirrors to share."""
        given = Catalog(rules)
        return Catalog([one.newest for one in (*given.abilities.values(), *given.effects.values())])

    def use_rules(self, rules: Definitions | Catalog) -> None:
        """Read later updates with these rules, as after a reload."""
        self._catalog = rules if isinstance(rules, Catalog) else self.catalog(rules)
        self._plans.clear()

    def apply(self, update: Update, age: float = 0.0) -> None:
        """Take on what ``Recorder.whole`` or ``Recorder.changes`` gave, as one step.

        Args:
            update: What the recorder gave.
            age: The seconds that the authority has run since. Its timers have that much less left.

        Raises:
            RuleError: It is malformed, or names an unknown ability or effect. Nothing changes.
            UnknownTagError: It has a tag that this build lacks. Nothing changes.
        """
        check_update(update)
        holder = self._holder
        if holder.is_closed or not self._grant.active:
            return
        holder.tags.check_can_change()
        reader = Reader(
            self._component, self._find_actor, request, update["time"] + age, holder.clock.now
        )
        actions = [
            *self._read_attributes(update),
            *self._read_abilities(update),
            *self._read_effects(update, reader),
            *self._read_casts(update, reader),
            *(partial(holder.cues.burst, self._read_cue(*one)) for one in update.get("bursts", ())),
            *self._read_tags(update),
        ]
        holder.steps.run(self._commit, actions, update.get("closed", False))

    def shift(self, seconds: float) -> None:
        """Give every timer this many seconds more, because the local clock has run ahead."""
        for running in (*self._holder.effects.values(), *self._holder.casts.values()):
            running._shift(seconds)
            if running._paused_at is not None:
                running._paused_at += seconds

    def find_missing_actors(self) -> None:
        """Ask ``find_actor`` again for the sources and targets that it did not know."""
        for (running, role), name in list(self._unfound.items()):
            if (actor := self._find_actor(name)) is not None:
                setattr(running, role, actor)
                del self._unfound[running, role]

    def close(self) -> None:
        """Give the component back to itself, with nothing left but its attributes' last values."""
        if self._grant.active:
            self._holder.steps.run(self._close)

    def _close(self) -> None:
        self._lock.cancel()
        self._end_all()
        if (sheet := self._holder.sheet) is not None:  # A health bar may still be reading them.
            slots = sheet.slots.values()
            sheet.install([one.as_plain() for one in slots if isinstance(one, _MirroredSlot)])
        self._holder.is_replica = False
        self._grant.release()

    def _empty(self) -> None:
        self._end_all()
        if (sheet := self._holder.sheet) is not None:
            sheet.drop(list(sheet.slots))

    def _end_all(self) -> None:
        discard_everything(self._holder)
        self._holder.given = {}
        self._holder.note_change()

    def _commit(self, actions: list[Callable[[], object]], is_closed: bool) -> None:
        holder = self._holder
        for action in actions:
            action()
        holder.effects = dict(sorted(holder.effects.items()))
        holder.casts = {str(cast): cast for cast in sorted(holder.casts.values(), key=by_id)}
        holder.note_change()
        if self._unfound:
            self._unfound = {key: name for key, name in self._unfound.items() if key[0].is_active}
        if is_closed:
            self._component.close()

    def _tag(self, name: str) -> GameplayTag:
        if name not in self._tags:
            self._tags[name] = request(name)
        return self._tags[name]

    def _read_tags(self, update: Update) -> list[Callable[[], object]]:
        if "tags" not in update and not update.get("whole"):
            return []
        every = ({} if update.get("whole") else self._counts) | update.get("tags", {})
        counts = {name: count for name, count in every.items() if count}
        summed: Counter[GameplayTag] = Counter()
        for name, count in counts.items():
            summed[self._tag(name)] += count
        change = Change(dict(summed))
        if any(change.totals[root] > MAX_COUNT for root in change.rising_roots):
            raise RuleError(f"The update's counts add up to more than {MAX_COUNT:,} for one tag.")

        def take_on() -> None:
            self._counts = counts
            self._holder.steps.guard(self._grant.hold, change)

        return [take_on]

    def _note_unfound(self, running: Running, entry: Entry) -> None:
        for role in ("source", "target"):
            self._unfound.pop((running, role), None)
            if entry.get(role) is not None and self._find_actor(entry[role]) is None:
                self._unfound[running, role] = entry[role]

    def _read_attributes(self, update: Update) -> list[Callable[[], object]]:
        given = {
            self._tag(name): numbers
            for name, numbers in update.get("attributes", {}).items()
            if numbers is not None or name in self._tags
        }
        if not given and not update.get("whole"):
            return []
        sheet = self._holder.ensure_sheet()

        def take_on() -> None:
            absent = [tag for tag in sheet.slots if tag not in given] if update.get("whole") else []
            sheet.drop(absent + [tag for tag, numbers in given.items() if numbers is None])
            new = [
                _MirroredSlot(tag) for tag, row in given.items() if row and tag not in sheet.slots
            ]
            if new:
                sheet.install([*sheet.slots.values(), *new])
            for tag, numbers in given.items():
                if isinstance(slot := sheet.slots.get(tag), _MirroredSlot):
                    base, value, low, high = numbers
                    low, high = (
                        -math.inf if low is None else low,
                        math.inf if high is None else high,
                    )
                    slot.numbers = float(base), float(value), float(low), float(high)
                    sheet.touch(slot, None)

        return [take_on]

    def _read_abilities(self, update: Update) -> list[Callable[[], object]]:
        if "abilities" not in update:
            return []
        given = {name: self._ability(name).ability for name in update["abilities"]}
        return [partial(setattr, self._holder, "given", given)]

    def _read_effects(self, update: Update, reader: Reader) -> list[Callable[[], object]]:
        actions: list[Callable[[], object]] = []
        for number, entry in _with_absent(update, "effects", self._holder.effects).items():
            newer = entry and reader.effect(UNSENT | entry, self._effect(entry["name"]))
            actions.append(partial(self._show_effect, number, newer, entry))
        return actions

    def _show_effect(self, number: int, newer: Application | None, entry: Entry) -> None:
        active = self._holder.effects.get(number)
        if active is not None and (newer is None or newer.plan is not active.plan):
            active._discard()
            active = None
        if newer is not None and active is None:
            newer.begin(newer._ends, math.inf, entry["on"])
        elif newer is not None and active is not None:
            active._ends, active._paused_at = newer._ends, newer._paused_at
            active.take_over(newer, newer.stacks, None)
            if active.is_on != entry["on"]:
                active.switch(entry["on"])
        if newer is not None:
            self._note_unfound(active or newer, entry)

    def _read_casts(self, update: Update, reader: Reader) -> list[Callable[[], object]]:
        present = {cast.id: cast for cast in self._holder.casts.values()}
        actions: list[Callable[[], object]] = []
        entries = _with_absent(update, "casts", present)
        # Those that have ended come first, to make way for another of the same ability.
        active = {number for number, entry in entries.items() if entry and not entry["ended"]}
        for number in sorted(entries, key=lambda number: (number in active, number)):
            entry = entries[number]
            if number in present and (entry is None or entry["name"] != str(present[number])):
                actions.append(present[number]._discard)
            if entry is None:
                continue
            newer = reader.cast(UNSENT | entry, self._ability(entry["name"]))
            newer.interrupted_by = tuple(request_all(entry["interrupted_by"]))
            actions.append(partial(self._show_cast, newer, entry))
        return actions

    def _show_cast(self, newer: Any, entry: Entry) -> None:
        cast = self._holder.casts.get(entry["name"])
        if cast is not None and cast.id != newer.id:
            cast._discard()
        was_executed = False
        if cast is not None and cast.is_active:
            was_executed = cast.executed
            cast.executed, cast.duration, cast.values = newer.executed, newer.duration, newer.values
            cast._ends, cast.interrupted_by = newer._ends, newer.interrupted_by
            cast._started, cast.source, cast.target = newer._started, newer.source, newer.target
        else:
            cast = newer
            cast._join()
        self._note_unfound(cast, entry)
        if cast.executed and not was_executed:
            self._holder.announce("executed", cast)
        if entry["ended"]:
            cast.was_cancelled = entry["cancelled"]
            cast._leave()

    def _read_cue(self, name: str, amount: float, source: Any, target: Any) -> Cue:
        find = self._find_actor
        return Cue(request(name), self._component, find(source), float(amount), find(target))

    def _ability(self, name: str) -> AbilityPlan:
        if name not in self._catalog.abilities:
            raise RuleError(f"The update has the ability {quote(name)}, which these rules lack.")
        return plan_of_ability(self._catalog.abilities[name])

    def _effect(self, name: str) -> EffectPlan:
        if (effect := self._catalog.effect(name)) is None:
            raise RuleError(f"The update has the effect {quote(name)}, which these rules lack.")
        if effect.newest not in self._plans:
            self._plans[effect.newest] = plan_effect(effect, _SHOWN_FEATURES)
        return self._plans[effect.newest]


def _with_absent(update: Update, table: str, present: Mapping[int, object]) -> dict[int, Any]:
    """The table's entries. In a whole state, whatever is not listed has gone."""
    absent = dict.fromkeys(present) if update.get("whole") else {}
    return absent | dict(update.get(table, {}))
