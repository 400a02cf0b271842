"""Loading a save. All of it is checked before any actor's state is replaced."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Mapping
from random import Random
from typing import TYPE_CHECKING, Any, TypeAlias

from gameplay_tags.abilities.casts import CAST, MISSILE, CastState, MissileState, plan_of_ability
from gameplay_tags.abilities.component import AbilityComponent
from gameplay_tags.abilities.definitions import ENDLESS, SHORTEST, Ability, Effect, variant_of
from gameplay_tags.abilities.effects import (
    EFFECT,
    EffectState,
    within_limit,
    work_out_amount,
    work_out_duration,
    work_out_period,
)
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.features import plan_of
from gameplay_tags.abilities.numbers import NUMBERS, Numbers, with_numbers
from gameplay_tags.abilities.records import Reader, Twins
from gameplay_tags.abilities.state.catalog import AmbiguityError, Catalog, Definitions
from gameplay_tags.abilities.state.forks import new_stand_in, new_twin
from gameplay_tags.abilities.state.saving import SELF, places_of
from gameplay_tags.abilities.state.snapshots import ACTOR, Snapshot, install
from gameplay_tags.abilities.state.versions import Entry, damaged, read_save
from gameplay_tags.abilities.world import NEVER, ActorFields, Running, after
from gameplay_tags.callbacks import catch_failures
from gameplay_tags.containers import read_counts
from gameplay_tags.diagnostics import log
from gameplay_tags.errors import quote
from gameplay_tags.tag import GameplayTag, request_all, try_request

if TYPE_CHECKING:
    from gameplay_tags.abilities.system import AbilitySystem

OnUnknown: TypeAlias = Callable[[dict[str, Any]], object] | None


def load_world(
    system: AbilitySystem,
    saved: object,
    actors: Mapping[str, AbilityComponent],
    rules: Definitions,
    on_unknown: OnUnknown,
) -> None:
    save, world = read_save(saved, is_of_world=True), system._world
    entries, dice = save["actors"], _read_dice(save.get("dice"))
    if absent := [name for name in actors if name not in entries]:
        raise RuleError(f"The save has no actor {_listed(absent)}. It has {_listed(entries)}.")
    unknown: dict[str, Any] = {name: one for name, one in entries.items() if name not in actors}
    if unknown and on_unknown is None:
        raise RuleError(
            f"The save also has {_listed(unknown)}. Pass a component for each, or pass on_unknown "
            "to load the rest without them."
        )
    loads = _read_actors(system, save, entries, actors, rules, save["time"])
    for name, load in zip(actors, loads, strict=True):
        if load.has_unknown() and on_unknown is None:
            load.refuse_unknown(f"The save of {quote(name)}")
        if load.has_unknown():
            unknown[name] = load.unknown
    if unknown and on_unknown is not None:
        on_unknown(unknown)

    def commit() -> None:
        world.clock.fraction = float(save.get("fraction", 0))
        if dice is not None:
            world.dice.set_state(dice)
        install(world, [load.snapshot for load in loads], save["time"])

    world.run_load(commit)


def load_actor_alone(
    component: AbilityComponent, saved: Any, rules: Definitions, on_unknown: OnUnknown
) -> None:
    save, world = read_save(saved, is_of_world=False), component._actor.world
    now = world.clock.now
    (load,) = _read_actors(component.system, save, {SELF: save}, {SELF: component}, rules, now)
    if saved["version"] == 1:  # Version 1 does not record the given abilities.
        load.snapshot.fields.given = component._actor.given
    if on_unknown is None:
        # Only warn: the ability was never given, so the game has no list of definitions to pass.
        for cast in load.unknown.pop("casts", ()):
            log(logging.WARNING, "The cast of %s is lost: load() lacks it.", quote(cast["name"]))
        if load.has_unknown():
            load.refuse_unknown("The save")
    elif load.has_unknown():
        on_unknown(load.unknown)
    world.run_load(install, world, [load.snapshot], now)


def _read_dice(saved: Any) -> object:
    try:
        if saved is not None and type(saved) is not int:
            Random(0).setstate(saved := (saved[0], tuple(saved[1]), saved[2]))
    except (LookupError, TypeError, ValueError, OverflowError):
        raise damaged('it has no valid "dice"') from None
    return saved


def _read_actors(
    system: AbilitySystem,
    save: Entry,
    entries: Mapping[str, Entry],
    actors: Mapping[str, AbilityComponent],
    rules: Definitions,
    now: int,
) -> list[_ActorLoad]:
    components: dict[Any, AbilityComponent | None] = {None: None, **actors}

    def find_actor(name: object) -> AbilityComponent | None:
        if name not in components:
            other = save["others"].get(str(name), {"attributes": {}, "tags": {}})
            known = [
                {k: n for k, n in other[key].items() if try_request(k)}
                for key in ("attributes", "tags")
            ]
            components[name] = new_stand_in(system, known[0], known[1])
        return components[name]

    held = {actor: actor.abilities for actor in actors.values()}
    catalog = Catalog(rules, dict.fromkeys(one for some in held.values() for one in some))
    shift = now - save["time"]
    loads = [
        _ActorLoad(a, entries[name], catalog, find_actor, shift, now, held[a])
        for name, a in actors.items()
    ]
    if any(load.needs_trial() for load in loads):
        _try_out(type(system)(), loads, now)
    return loads


def _try_out(trial: AbilitySystem, loads: list[_ActorLoad], now: int) -> None:
    """Trial-load into a scratch world, to compute what a patch added and to catch errors."""
    twins = Twins(lambda outsider: outsider)
    for component in [load.snapshot.component for load in loads]:
        twin = twins.known[component] = new_twin(trial, component)
        twin.owner = component.owner
    copies = [load.snapshot.copy_for(twins) for load in loads]
    try:
        with catch_failures(None):
            trial._world.run_load(install, trial._world, copies, now)
    except ExceptionGroup as group:
        raise damaged(str(group.exceptions[0]).removesuffix(".")) from None
    for load, copy in zip(loads, copies, strict=True):
        for active, on_trial in zip(list(load.snapshot.effects), copy.effects, strict=True):
            load.work_out_what_is_new(active, on_trial)


class _ActorLoad:
    """One actor's part of a load. It changes nothing, so a bad entry can still stop the whole."""

    def __init__(
        self,
        component: AbilityComponent,
        entry: Entry,
        catalog: Catalog,
        find_actor: Callable[[Any], AbilityComponent | None],
        shift: int,
        now: int,
        held: list[Ability],
    ) -> None:
        self.snapshot = snapshot = Snapshot(component, ActorFields())
        snapshot.actor.check_can_change()
        if component.is_closed and not entry["closed"]:
            raise RuleError("The actor has ended, so nothing can be loaded into it.")
        self._catalog, self._now, self._held = catalog, now, held
        self._reader = Reader(find_actor, self._find_tag, self._find_ability, shift)
        self.unknown: dict[str, Any] = {"tags": {}, "effects": []}
        self._reasons: list[str] = []
        self._unfinished: dict[EffectState, tuple[Entry, list[int], bool]] = {}
        """Effects to finish: the entry, indexes of missing amounts, and if it needs a duration."""
        snapshot.plain_tags = read_counts(entry["tags"], self.unknown["tags"].update)
        snapshot.is_closed = entry["closed"]
        self._read_attributes(entry)
        snapshot.fields.position = snapshot.actor.position  # It stays, unless the save has one.
        ACTOR.read(entry, snapshot.fields, self._reader)
        for one in entry["effects"]:
            self._read_effect(one)
        for one in entry["casts"]:
            self._read_cast(one)
        for one in entry.get("missiles", ()):
            self._read_missile(one)

    def has_unknown(self) -> bool:
        return any(self.unknown.values())

    def refuse_unknown(self, subject: str) -> None:
        request_all([*self.unknown["tags"], *self.unknown.get("attributes", ())])
        if self._reasons:
            raise RuleError(f"{subject} does not fit today's rules. {self._reasons[0]}")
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

    def needs_trial(self) -> bool:
        attributes = self.snapshot.actor.attributes
        read = {tag for tag, state in attributes.states.items() if state.dependents}
        if not read:
            return bool(self._unfinished)
        modified = [
            one.tag for active in self.snapshot.effects for one in active.plan.terms_of("modifiers")
        ]
        if self._unfinished or not read.isdisjoint(modified):
            return True
        try:
            bases = {tag: numbers.base for tag, numbers in self.snapshot.attributes.items()}
            if any(bases.get(tag) != attributes.states[tag].base for tag in read if tag in bases):
                attributes.try_out(attributes.in_order(), bases, {})
        except RuleError:
            return True
        return False

    def work_out_what_is_new(self, active: EffectState, on_trial: EffectState) -> None:
        if active not in self._unfinished:
            return
        entry, places, lacks_time = self._unfinished[active]
        try:
            for stack, its_copy in zip(active.stacks, on_trial.stacks, strict=False):
                numbers, holder = active.plan.effect.numbers, on_trial.component
                its_copy.values = with_numbers(
                    stack.values, numbers, on_trial, its_copy.source, holder
                )
                stack.values = dict(its_copy.values)
            for term in [active.plan.own_terms[place] for place in places]:
                for stack, its_copy in zip(active.stacks, on_trial.stacks, strict=False):
                    term.set_amount_in(stack, work_out_amount(on_trial, its_copy, term))
                    term.set_amount_in(its_copy, term.amount_in(stack))
            if not active.plan.period and active.period < SHORTEST:
                work_out_period(on_trial)
                active.period = on_trial.period
                active.start_ticking()
            if lacks_time:
                active.duration = work_out_duration(on_trial)
                active.ends = after(active.paused_at or self._now, active.duration)
        except RuleError as error:
            self.snapshot.effects.remove(active)
            self.unknown["effects"].append(entry)
            self._reasons.append(str(error))
        if on_trial.is_active and active in self.snapshot.effects:
            on_trial.actor.steps.run(on_trial.set_stacks, list(on_trial.stacks))

    def _read_attributes(self, entry: Entry) -> None:
        states = self.snapshot.actor.attributes.states
        found: dict[GameplayTag, Numbers] = {}
        values: dict[GameplayTag, Numbers] = {}
        for name, saved in entry["attributes"].items():
            if (tag := try_request(name)) is None or tag not in states:
                self.unknown.setdefault("attributes", {})[name] = saved.get("base", 0.0)
            elif tag not in found or tag.name == name:  # A redirect may merge two names.
                base, state = float(saved.get("base", 0)), states[tag]
                found[tag] = Numbers(0.0, base, state.low, state.high)
                NUMBERS.read(saved, found[tag], self._reader)
                if "value" in saved or not state.is_derived:
                    values[tag] = found[tag]
        self.snapshot.attributes, self.snapshot.values = found, values

    def _read_effect(self, entry: Entry) -> None:
        named = entry["stacks"][-1].get("ability")
        ability = named and self._find_ability(named, False)
        if (effect := self._find(Effect, entry, ability.linked if ability else ())) is None:
            self.unknown["effects"].append(entry)
            return
        active = EffectState(self.snapshot.component, plan := plan_of(effect))
        EFFECT.read(entry, active, self._reader)
        if not (stacks := within_limit(plan, list(active.stacks))) or not plan.is_lasting:
            return
        active.stacks, active.count = tuple(stacks), sum(stack.count for stack in stacks)
        active.is_on = active.is_on or not effect.ongoing
        own_time = self._now if active.paused_at is None else active.paused_at
        # A patch may have made its period a formula.
        lacks_period = not plan.period and active.period < SHORTEST
        self._fit_times(active, own_time, NEVER if lacks_period else active.ticks_a_period())
        active.paused_at = None
        Running.shift(active, self._now - own_time)
        if effect.pause_when_off and not active.is_on:
            active.paused_at = self._now
        # A patch may have given an endless effect an end, or the other way round.
        is_timed = not active.has_own_duration and not all(one.is_from_aura for one in stacks)
        is_patched = entry.get("variant", "")[8:] != variant_of(effect)[8:]
        lacks_time = (
            is_timed and is_patched and (active.ends == NEVER) != (effect.duration == ENDLESS)
        )
        lacks_numbers = any(effect.numbers.keys() - stack.values.keys() for stack in stacks)
        if (
            (missing := _fit_amounts(active, entry.get("places", [])))
            or lacks_time
            or lacks_period
            or lacks_numbers
        ):
            self._unfinished[active] = entry, missing, lacks_time
        self.snapshot.effects.append(active)

    def _read_cast(self, entry: Entry) -> None:
        if (ability := self._find(Ability, entry, self._held)) is None:
            self.unknown.setdefault("casts", []).append(entry)
            return
        self.snapshot.casts.append(
            cast := CastState(self.snapshot.component, plan_of_ability(ability))
        )
        CAST.read(entry, cast, self._reader)
        if not cast.plan.period and cast.period < SHORTEST:
            cast.was_cancelled = True  # A patch has made its period a formula.
        self._fit_times(cast, self._now, cast.ticks_a_period() if cast.is_channelling() else NEVER)

    def _read_missile(self, entry: Entry) -> None:
        if (ability := self._find(Ability, entry, self._held)) is None:
            self.unknown.setdefault("casts", []).append(entry)
            return
        missile = MissileState(self.snapshot.component, plan_of_ability(ability))
        MISSILE.read(entry, missile, self._reader)
        self._fit_times(missile, self._now, 1)
        self.snapshot.casts.append(missile)

    def _fit_times(self, running: Running, own_time: int, period: int) -> None:
        """Fit its tick to the current period, and keep its tick and end out of the past."""
        running.ends = max(running.ends, own_time)
        if period == NEVER or running.next_tick == NEVER:
            running.next_tick = NEVER if period == NEVER else own_time + period
        running.next_tick = max(running.next_tick, own_time)

    def _find(self, kind: Any, entry: Entry, likely: Any) -> Any:
        try:
            return self._catalog.find(kind, entry, likely)
        except AmbiguityError as error:
            self._reasons.append(str(error))
            return None

    def _find_ability(self, entry: Entry, is_needed: bool) -> Ability | None:
        reasons = len(self._reasons)
        ability: Ability | None = self._find(Ability, entry, self._held)
        if ability is not None:
            return plan_of_ability(ability).ability
        if is_needed:
            self.unknown.setdefault("abilities", []).append(entry["name"])
        else:
            del self._reasons[reasons:]
        return None

    def _find_tag(self, name: str) -> GameplayTag | None:
        if (tag := try_request(name)) is None:
            self.unknown["tags"].setdefault(name, 0)
        return tag


def _fit_amounts(active: EffectState, saved: list[list[str]]) -> list[int]:
    """Match saved amounts to the current modifiers. Returns the indexes that have no amount."""
    unused = [[field, str(try_request(name)), operation] for field, name, operation, *_ in saved]
    sources: list[int | None] = []
    for place in places_of(active.plan):
        sources.append(found := unused.index(place) if place in unused else None)
        if found is not None:
            unused[found] = []
    for stack in active.stacks:
        if len(stack.amounts) != len(saved):
            raise damaged(f"the amounts of {quote(str(active))} do not match their places")
        stack.amounts = tuple([None if at is None else stack.amounts[at] for at in sources])
    return [place for place, at in enumerate(sources) if at is None]


def _listed(names: Iterable[str]) -> str:
    return ", ".join(map(quote, dict.fromkeys(names))) or "none"
