"""Saving actors, even in the middle of a fight."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from typing import Any, Final

from gameplay_tags.abilities.casts import CastState
from gameplay_tags.abilities.component import AbilityComponent
from gameplay_tags.abilities.effects import EFFECT, EffectPlan, EffectState
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.numbers import NUMBERS, AttributeState
from gameplay_tags.abilities.records import Writer, kinds, shapes
from gameplay_tags.abilities.state.snapshots import ACTOR
from gameplay_tags.abilities.state.versions import VERSION
from gameplay_tags.abilities.world import Running, World
from gameplay_tags.diagnostics import log
from gameplay_tags.errors import quote

SELF: Final = "self"


def save_world(world: World, actors: Mapping[str, AbilityComponent]) -> dict[str, Any]:
    saver = _Saver(actors, is_whole_world=True)
    entries = {name: saver.actor(component) for name, component in actors.items()}
    dice = world.dice.get_state()
    return saver.finish(world) | {
        "actors": entries,
        "fraction": world.clock.fraction,
        "dice": [dice[0], list(dice[1]), dice[2]] if isinstance(dice, tuple) else dice,
    }


def save_actor_alone(component: AbilityComponent) -> dict[str, Any]:
    saver = _Saver({SELF: component}, is_whole_world=False)
    entry = saver.actor(component)
    return saver.finish(component._actor.world) | entry


def entry_of(running: Running, writer: Writer) -> dict[str, Any]:
    """An effect or a cast, for a save or for replicas."""
    if isinstance(running, CastState):
        return kinds.name_of(running.plan.ability) | running.layout().write(running, writer)
    assert isinstance(running, EffectState)
    return kinds.name_of(running.plan.effect) | EFFECT.write(running, writer)


def places_of(plan: EffectPlan) -> list[list[str]]:
    """A key for each of a stack's amounts, to match it to its modifier after a patch."""
    return [[term.field, term.tag.name, str(term.modifier.operation)] for term in plan.own_terms]


class _Saver:
    def __init__(self, actors: Mapping[str, AbilityComponent], *, is_whole_world: bool) -> None:
        self._names: dict[AbilityComponent, str | int] = {a: name for name, a in actors.items()}
        self._is_whole_world = is_whole_world
        self._writer = Writer(self._name, False, self._refuse_payload)
        self._writing: Running | None = None
        self._timed: list[dict[str, Any]] = []

    def actor(self, component: AbilityComponent) -> dict[str, Any]:
        actor = component._actor
        actor.check_is_authority()
        actor.attributes.read_all()
        return ACTOR.write(actor, self._writer) | {
            "tags": actor.tags.to_dict() if actor.tags.exact_counts else {},
            "attributes": {
                tag.name: self._numbers(state, actor.is_followed())
                for tag, state in actor.attributes.states.items()
                if not state.is_derived or state.has_bound_tags or actor.is_followed()
            },
            "closed": actor.is_closed,
            "effects": list(map(self._entry, actor.effects.values())),
            "casts": list(map(self._entry, actor.casts.values())),
            **(
                {"missiles": list(map(self._entry, actor.missiles.values()))}
                if actor.missiles
                else {}
            ),
        }

    def finish(self, world: World) -> dict[str, Any]:
        """Number the timers from 1, and add what formulas may read of the actors left out."""
        for order, entry in enumerate(sorted(self._timed, key=lambda one: one["timer"]), 1):
            entry["timer"] = order
        others = {
            str(name): {
                "attributes": {tag.name: other.attributes[tag] for tag in other.attributes},
                "tags": {tag.name: other.tags.count_exact(tag) for tag in other.tags},
            }
            for other, name in self._names.items()
            if isinstance(name, int)
        }
        return {"version": VERSION, "time": world.clock.now, "others": others}

    def _numbers(self, state: AttributeState, is_followed: bool) -> dict[str, Any]:
        entry = NUMBERS.write(state, self._writer)
        if is_followed:  # Conditions read these during a load.
            read = {"value": state.value, "min": state.low, "max": state.high}
            entry |= {key: number for key, number in read.items() if shapes.is_number(number)}
        return entry

    def _entry(self, running: Running) -> dict[str, Any]:
        self._writing = running
        entry = entry_of(running, self._writer)
        if isinstance(running, EffectState) and running.plan.own_terms:
            entry["places"] = places_of(running.plan)
        elif isinstance(running, CastState):
            has_lost_target = not self._is_whole_world and entry.get("target", SELF) != SELF
            if running.runner is not None or has_lost_target:
                entry["cancelled"] = True
        if "timer" in entry:
            self._timed.append(entry)
        return entry

    def _name(self, component: AbilityComponent) -> object:
        """An actor's name in the save. Each one that is left out gets a number of its own."""
        return self._names.setdefault(component, len(self._names))

    def _refuse_payload(self, kind: str) -> None:
        message = (
            f"The payload of {quote(str(self._writing))} holds a {kind}, which cannot be saved. "
            "Use numbers, text, tags and components, in lists, tuples and dicts with text keys."
        )
        if self._is_whole_world:
            raise RuleError(message)
        log(logging.WARNING, "%s", message)
