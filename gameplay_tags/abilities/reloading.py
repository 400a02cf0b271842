"""Rules that can be replaced while the game runs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any

from gameplay_tags.abilities.component import AbilityComponent
from gameplay_tags.abilities.definitions import Attribute, Record
from gameplay_tags.abilities.effects import ActiveEffect
from gameplay_tags.abilities.features import plan_of
from gameplay_tags.abilities.holder import Holder
from gameplay_tags.abilities.rule_files import ByName, Rules, rules_of
from gameplay_tags.callbacks import Failures
from gameplay_tags.tag import meanings, request


class LiveRules:
    """For an engine's adapter: one ``Rules`` whose definitions follow their file.

    Args:
        rules: The file as it was first read.
    """

    def __init__(self, rules: Rules) -> None:
        self._abilities, self._effects = ByName(rules.abilities), ByName(rules.effects)
        self._sheets = {name: dict(sheet) for name, sheet in rules.attributes.items()}
        self._views = ByName({name: MappingProxyType(one) for name, one in self._sheets.items()})
        self.rules = rules_of(self._abilities, self._effects, self._views)
        """Always the latest. An entry that has left the file stays, since the game may hold it."""

    def replace(self, newer: Rules, actors: Iterable[AbilityComponent]) -> None:
        """Let the newer definitions stand for their namesakes, wherever those are held.

        Effects that are on take theirs on at once, and casts that are under way do not.

        Args:
            newer: The file as it is now.
            actors: Every component that may have the old definitions.

        Raises:
            ExceptionGroup: Some actors could not take something on. The rest did.
        """
        sheet_of = {one: name for name, sheet in self._sheets.items() for one in sheet.values()}
        _supersede(self._abilities, newer.abilities)
        _supersede(self._effects, newer.effects)
        for name, sheet in newer.attributes.items():
            self._views.setdefault(name, MappingProxyType(self._sheets.setdefault(name, {})))
            _supersede(self._sheets[name], sheet)
        meanings.changed()  # Each plan is worked out again, for the newest definition.
        failures = Failures()
        for actor in actors:
            holder = actor.holder
            slots = holder.sheet.slots.values() if holder.sheet else ()
            used = dict.fromkeys(sheet_of[s.definition] for s in slots if s.definition in sheet_of)
            for name in used:
                failures.attempt(
                    holder.steps.run, _redefine, holder, newer.attributes.get(name, {})
                )
            for active in () if holder.is_replica else actor.effects:
                failures.attempt(holder.steps.run, _renew, active)
            failures.attempt(holder.steps.run, holder.note_change)
        failures.raise_all()


def _supersede(present: dict[str, Any], newer: Mapping[str, Record]) -> None:
    for name, definition in newer.items():
        if name in present:
            present[name].replace_with(definition)
        present[name] = definition


def _redefine(holder: Holder, definitions: Mapping[str, Attribute]) -> None:
    """A base stays as play has left it, unless its starting value was edited."""
    sheet = holder.ensure_sheet()
    by_tag = {request(name): definition for name, definition in definitions.items()}
    order = sheet.plan(
        {
            tag: definition
            for tag, definition in by_tag.items()
            if tag not in sheet.slots or sheet.slots[tag].definition.newest is definition
        }
    )
    for slot in order:
        old = sheet.slots.get(slot.tag)
        if old is not None and old.definition.base == slot.definition.base:
            slot.base = old.base
    sheet.install(order)


def _renew(active: ActiveEffect) -> None:
    if not active.is_active or (effect := active.effect.newest) is active.effect:
        return
    if not effect.duration:
        active.expire()
        return
    newer = active.component._new_effect(
        plan_of(effect), active.source, active.payload, active.values
    )
    newer.applied_as, newer.cast_id, newer.duration = (
        active.applied_as,
        active.cast_id,
        active.duration,
    )
    newer.work_out_amounts()
    seconds_left = None
    if effect.duration != active.effect.duration and not active.is_held:
        seconds_left = newer.duration = newer._work_out_duration(None)
    active.take_over(newer, min(active.stacks, effect.max_stacks or 1), seconds_left)
