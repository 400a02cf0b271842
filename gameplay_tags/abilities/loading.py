"""Putting a save in place of actors' state: all of it is checked, and only then is any used."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from gameplay_tags.abilities.activation import plan_of_ability
from gameplay_tags.abilities.catalog import Catalog, Definitions
from gameplay_tags.abilities.clock import Clock
from gameplay_tags.abilities.definitions import Ability
from gameplay_tags.abilities.endings import discard_everything
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.features import find_ability, plan_of
from gameplay_tags.abilities.holder import Holder
from gameplay_tags.abilities.reading import Reader
from gameplay_tags.abilities.save_format import Entry, read_actor, read_world
from gameplay_tags.abilities.saving import SELF
from gameplay_tags.abilities.sheet import Slot
from gameplay_tags.counts import TagCountContainer
from gameplay_tags.diagnostics import log
from gameplay_tags.errors import quote
from gameplay_tags.tag import GameplayTag, request_all, try_request

OnUnknownEntries = Callable[[dict[str, Any]], object] | None


def load_world(
    clock: Clock,
    saved: object,
    actors: Mapping[str, Any],
    rules: Definitions,
    on_unknown: OnUnknownEntries,
) -> None:
    time, entries, others = read_world(saved)
    if absent := [name for name in actors if name not in entries]:
        raise RuleError(f"The save has no actor {_listed(absent)}. It has {_listed(entries)}.")
    unknown: dict[str, Any] = {name: one for name, one in entries.items() if name not in actors}
    if unknown and on_unknown is None:
        raise RuleError(
            f"The save also has {_listed(unknown)}. Pass a component for each, or pass on_unknown "
            "to load the rest without them."
        )
    components: dict[Any, Any] = {None: None, **actors}

    def find_actor(name: object) -> Any:
        if name not in components:
            numbers = {tag: n for tag, n in others.get(str(name), {}).items() if try_request(tag)}
            components[name] = next(iter(actors.values()))._new_stand_in(numbers)
        return components[name]

    held = {ability: None for actor in actors.values() for ability in actor.abilities}
    catalog, loads = Catalog(list(held), rules), []
    for name, actor in actors.items():
        loads.append(load := _ActorLoad(actor, entries[name], catalog, find_actor, time, time))
        if load.has_unknown and on_unknown is None:
            load.refuse_unknown(f"The save of {quote(name)}")
        if load.has_unknown:
            unknown[name] = load.unknown
    if unknown and on_unknown is not None:
        on_unknown(unknown)
    clock.steps.run(_commit, clock, loads, time)


def load_actor_alone(
    actor: Any, saved: object, rules: Definitions, on_unknown: OnUnknownEntries
) -> None:
    time, entry = read_actor(saved)
    clock, catalog = actor.holder.clock, Catalog(actor.abilities, rules)
    load = _ActorLoad(actor, entry, catalog, {SELF: actor}.get, time, clock.now)
    if on_unknown is None:
        # Such an ability was never given, so its game has no list of definitions to pass.
        for cast in load.unknown.pop("casts", ()):
            log(logging.WARNING, "The cast of %s is lost: load() lacks it.", quote(cast["name"]))
        if load.has_unknown:
            load.refuse_unknown("The save")
    elif load.has_unknown:
        on_unknown(load.unknown)
    clock.steps.run(_commit, clock, [load], clock.now)


def _resume_cast(cast: Any) -> None:
    cast._join()
    cast._reschedule()
    if cast._plan.owned.exact:
        cast.hold(cast._plan.owned)
    if cast._plan.followed and cast.is_active:
        cast.holder.followers.follow_cast(cast, cast._plan.followed, is_due=True)


def _commit(clock: Clock, loads: list[_ActorLoad], time: float) -> None:
    discard_everything(*(load.holder for load in loads))
    if time != clock.now:
        clock.set_time(time)
    for load in loads:
        load.commit()
    timed = [pair for load in loads for pair in (*load.effects, *load.casts)]
    for running, _ in sorted(timed, key=lambda pair: pair[1]["timer"]):
        if running.is_active:
            running._reschedule()
    for cast, entry in (pair for load in loads for pair in load.casts):
        if entry["cancelled"]:
            cast._start_cooldowns("end")
    for load in loads:
        if load.entry.get("closed"):
            load.actor.close()


class _ActorLoad:
    """One actor's part of a load."""

    def __init__(
        self,
        actor: Any,
        entry: Entry,
        catalog: Catalog,
        find_actor: Callable[[Any], Any],
        saved_at: float,
        now: float,
    ) -> None:
        self.actor = actor
        self.holder: Holder = actor.holder
        self.holder.check_is_authority()
        if self.holder.is_closed and not entry.get("closed"):
            raise RuleError("The actor has ended, so nothing can be loaded into it.")
        self.holder.tags.check_can_change()
        self.entry = entry
        self.unknown: dict[str, Any] = {"tags": {}, "effects": []}
        self.plain = TagCountContainer.from_dict(
            entry["tags"], on_unknown=self.unknown["tags"].update
        ).exact_counts
        self.bases = self._read_bases()
        self.given = self._read_given(catalog)
        reader = Reader(actor, find_actor, self._find_tag, saved_at, now)
        self.effects: list[tuple[Any, Entry]] = []
        for one in entry["effects"]:
            if (effect := catalog.effect(one["name"])) is None:
                self.unknown["effects"].append(one.get("version_1", one))
            elif (plan := plan_of(catalog.variant(effect, one.get("variant")))).is_lasting:
                self.effects.append((active := reader.effect(one, plan), one))
                active.deltas = tuple(one.get("dealt", ()))
        self.casts: list[tuple[Any, Entry]] = []
        for one in entry["casts"]:
            if (ability := self._find_ability(catalog, one["name"], one["variant"])) is None:
                self.unknown.setdefault("casts", []).append(one)
            else:
                self.casts.append((reader.cast(one, plan_of_ability(ability)), one))

    @property
    def has_unknown(self) -> bool:
        return any(self.unknown.values())

    def refuse_unknown(self, subject: str) -> None:
        request_all([*self.unknown["tags"], *self.unknown.get("attributes", ())])
        if names := self.unknown.get("attributes"):
            raise RuleError(
                f"{subject} has attributes that the actor lacks: {_listed(names)}. "
                "Define them before load()."
            )
        kind = next(kind for kind, entries in self.unknown.items() if entries)
        names = [one if isinstance(one, str) else one["name"] for one in self.unknown[kind]]
        raise RuleError(
            f"{subject} has unknown {kind}: {_listed(names)}. Pass their definitions to load()."
        )

    def commit(self) -> None:
        holder, entry = self.holder, self.entry
        holder.last_id = entry["last_id"]
        if self.given is not None:
            holder.given = self.given
        holder.steps.guard(holder.tags.restore, self.plain)
        for active, one in self.effects:
            active.begin(active._ends, active._next_tick, one["on"] or not active.effect.ongoing)
        for cast, one in self.casts:
            if not one["cancelled"]:
                _resume_cast(cast)
        # The bases come last. Until every modifier is back, a bound could cut them short.
        if (sheet := holder.sheet) is not None:
            if "abilities" in entry:
                at_min, at_max = (set(map(try_request, entry[k])) for k in ("at_min", "at_max"))
                for tag, slot in sheet.slots.items():
                    slot.bound_tags = tag in at_min, tag in at_max
                holder.steps.guard(sheet.grant_bound_tags)
            holder.react_now()
            for slot in sheet.slots.values():
                slot.base = self.bases.get(slot, slot.base)
                sheet.touch(slot, None)
        holder.note_change()

    def _read_bases(self) -> dict[Slot, float]:
        slots, bases = self.holder.sheet.slots if self.holder.sheet else {}, {}
        for name, base in self.entry["attributes"].items():
            if (tag := try_request(name)) is None or tag not in slots:
                self.unknown.setdefault("attributes", {})[name] = base
            elif slots[tag] not in bases or tag.name == name:  # Two may have been merged.
                bases[slots[tag]] = float(base)
        return bases

    def _read_given(self, catalog: Catalog) -> dict[str, Ability] | None:
        if "abilities" not in self.entry:
            return None
        given = {}
        for name, variant in self.entry["abilities"]:
            if (ability := self._find_ability(catalog, name, variant)) is None:
                self.unknown.setdefault("abilities", []).append(name)
            else:
                given[name] = plan_of_ability(ability).ability
        return given

    def _find_ability(self, catalog: Catalog, name: str, variant: int) -> Ability | None:
        ability = find_ability(self.holder, name) or catalog.abilities.get(name)
        return ability and catalog.variant(ability.newest, variant)

    def _find_tag(self, name: str) -> GameplayTag | None:
        if (tag := try_request(name)) is None:
            self.unknown["tags"].setdefault(name, 0)
        return tag


def _listed(names: Iterable[str]) -> str:
    return ", ".join(map(quote, dict.fromkeys(names))) or "none"
