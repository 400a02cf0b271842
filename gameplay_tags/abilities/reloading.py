"""Rules that can be replaced while the game runs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any

from gameplay_tags.abilities.component import AbilityComponent
from gameplay_tags.abilities.definitions import Attribute, Effect, Record, supersede, values_read_by
from gameplay_tags.abilities.effects import (
    EffectState,
    work_out_amount,
    work_out_duration,
    work_out_period,
)
from gameplay_tags.abilities.features import plan_of, work_out_tunes
from gameplay_tags.abilities.numbers import at_rank, with_numbers
from gameplay_tags.abilities.rule_files import ByName, Rules, rules_of
from gameplay_tags.abilities.world import Actor, after
from gameplay_tags.callbacks import Failures
from gameplay_tags.tag import meanings, request


class LiveRules:
    """For an engine's adapter: one ``Rules`` whose definitions follow their file.

    Args:
        rules: The file as it was first read.
    """

    def __init__(self, rules: Rules) -> None:
        self._abilities, self._effects = ByName(rules.abilities), ByName(rules.effects)
        self._actors = ByName(rules.actors)
        self._sheets = {key: dict(sheet) for key, sheet in _sheets_of(rules).items()}
        self._views = ByName({name: self._view_of(name) for name in rules.attributes})
        self.rules = rules_of(self._abilities, self._effects, self._views, self._actors)
        """The latest rules. An entry deleted from the file is kept, since the game may hold it."""

    def replace(self, newer: Rules, actors: Iterable[AbilityComponent]) -> None:
        """Hot reload: replace each definition with the newer one of the same name, everywhere.

        Active effects switch to the new definition at once. Casts in progress keep the old one.

        Args:
            newer: The file as it is now.
            actors: Every component that may have the old definitions.

        Raises:
            ExceptionGroup: Some actors could not be updated. The rest were.
        """
        sheet_of = {one: name for name, sheet in self._sheets.items() for one in sheet.values()}
        _supersede(self._abilities, newer.abilities)
        _supersede(self._effects, newer.effects)
        _supersede(self._actors, newer.actors)
        sheets = _sheets_of(newer)
        for key, sheet in sheets.items():
            _supersede(self._sheets.setdefault(key, {}), sheet)
        for name in newer.attributes:
            self._views.setdefault(name, self._view_of(name))
        meanings.changed()  # Drops cached plans, so that they are rebuilt from the new rules.
        failures = Failures()
        for actor in [component._actor for component in actors]:
            states, run = actor.attributes.states.values(), actor.steps.run
            used = dict.fromkeys(sheet_of[s.definition] for s in states if s.definition in sheet_of)
            for key in used:
                failures.attempt(run, _redefine, actor, sheets.get(key, {}))
            for active in [] if actor.is_replica else list(actor.effects.values()):
                failures.attempt(run, _renew, active)
            failures.attempt(run, actor.note_change)
        failures.raise_all()

    def _view_of(self, name: str) -> Mapping[str, Attribute]:
        return MappingProxyType(self._sheets["attributes", name])


def catch_up(actor: Actor) -> None:
    """After a restore, apply the rule reloads that have happened since the fork was made."""
    states = actor.attributes.states.values()
    if outdated := {s.tag.name: s.definition.newest for s in states if s.definition._newer}:
        actor.steps.run(_redefine, actor, outdated)
    for active in [one for one in actor.effects.values() if one.plan.effect._newer]:
        actor.steps.run(_renew, active)


def _sheets_of(rules: Rules) -> dict[tuple[str, str], Mapping[str, Attribute]]:
    sheets = {("attributes", name): sheet for name, sheet in rules.attributes.items()}
    return sheets | {("actor", name): kind.attributes for name, kind in rules.actors.items()}


def _supersede(present: dict[str, Any], newer: Mapping[str, Record]) -> None:
    for name, definition in newer.items():
        if name in present:
            supersede(present[name], definition)
        present[name] = definition


def _redefine(actor: Actor, definitions: Mapping[str, Attribute]) -> None:
    """Apply edited attributes. Each keeps its current base, unless its ``base`` was edited."""
    attributes = actor.attributes
    by_tag = {request(name): definition for name, definition in definitions.items()}
    order = attributes.plan(
        {
            tag: definition
            for tag, definition in by_tag.items()
            if tag not in attributes.states
            or attributes.states[tag].definition.newest is definition
        }
    )
    for state in order:
        old = attributes.states.get(state.tag)
        if old is not None and old.definition.base == state.definition.base:
            state.take_over_from(old)
    attributes.install(order)


def _renew(active: EffectState) -> None:
    """Reload an active effect. Only edits are recomputed, so a shield keeps what it has left."""
    old = active.plan
    if not active.is_active or (effect := old.effect.newest) is old.effect:
        return
    if not effect.duration:
        active.expire()
        return
    newer = EffectState(active.component, plan_of(effect), active.stacks)
    newer.count = active.count
    edited = _renew_numbers(newer, old.effect)
    for stack in active.stacks if edited or effect.tunes != old.effect.tunes else ():
        work_out_tunes(newer, stack)
    unedited = {
        (term.field, term.modifier): term
        for term in old.own_terms
        if edited.isdisjoint(values_read_by([term.modifier.amount]))
    }
    amounts = [
        tuple(
            [
                work_out_amount(newer, stack, term)
                if (same := unedited.get((term.field, term.modifier))) is None
                else same.amount_in(stack)
                for term in newer.plan.own_terms
            ]
        )
        for stack in active.stacks
    ]
    if effect.duration != old.effect.duration and not all(s.is_from_aura for s in active.stacks):
        active.duration = work_out_duration(newer)
        active.ends = after(active.own_time(), active.duration)
    if effect.period != old.effect.period and not newer.plan.period:
        work_out_period(newer)
        active.period = newer.period
    for stack, its_amounts in zip(active.stacks, amounts, strict=True):
        stack.amounts = its_amounts
    active.redefine(newer.plan, list(active.stacks))


def _renew_numbers(active: EffectState, old: Effect) -> set[str]:
    """Give each stack the new default where it had the old one. Returns the names edited."""
    numbers = active.plan.effect.numbers
    edited = {name for name in numbers if numbers[name] != old.numbers.get(name)}
    for stack in active.stacks if edited else ():
        passed = {
            name: value
            for name, value in stack.values.items()
            if name not in edited & old.numbers.keys()
            or value != at_rank(old.numbers[name], stack.values)
        }
        stack.values = with_numbers(passed, numbers, active, stack.source, active.component)
    return edited
