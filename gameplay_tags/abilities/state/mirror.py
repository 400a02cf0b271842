"""A replica: a component that shows what its authority has, and runs no rules or hooks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, TypeAlias

from gameplay_tags.abilities.casts import (
    CAST,
    MISSILE,
    Cast,
    CastState,
    MissileState,
    plan_of_ability,
    refusal_of,
)
from gameplay_tags.abilities.component import AbilityComponent
from gameplay_tags.abilities.definitions import Ability, Attribute, Effect
from gameplay_tags.abilities.effects import (
    ActiveEffect,
    EffectPlan,
    EffectState,
    Stack,
    WhyEnded,
)
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.features import replica_plan_of
from gameplay_tags.abilities.hits import report_hit
from gameplay_tags.abilities.numbers import NUMBERS, AttributeState, Numbers
from gameplay_tags.abilities.records import Reader
from gameplay_tags.abilities.state.catalog import Catalog, Definitions
from gameplay_tags.abilities.state.overlay import FIRST_LOCAL_ID, Overlay
from gameplay_tags.abilities.state.predictions import Prediction
from gameplay_tags.abilities.state.recording import EARLY_ENDS, UPDATE_SHAPE, Update
from gameplay_tags.abilities.state.reports import read_burst, read_hit
from gameplay_tags.abilities.state.snapshots import ACTOR, discard_everything
from gameplay_tags.abilities.state.versions import Entry
from gameplay_tags.abilities.world import TICKS_A_SECOND, ActorFields, Cue, Running, by_id
from gameplay_tags.callbacks import this_thread
from gameplay_tags.counts import Change, Grant, hold_counts
from gameplay_tags.errors import quote
from gameplay_tags.limits import MAX_COUNT
from gameplay_tags.tag import GameplayTag, request

_Actions: TypeAlias = list[Callable[[], object]]
_PLAIN = Attribute()


class Mirror:
    """Makes a component a client-side replica, until ``close``. Its state comes from ``apply``.

    Its read methods, listeners and cues work as the authority's do. Whatever would change it raises
    ``ReplicaError``, except a grant on its tags, which stays local.

    Args:
        component: The actor. Its own effects, casts, attributes and plain counts are dropped.
        rules: The abilities and effects that updates may name, or a ``Mirror.catalog`` of them.
        find_actor: Maps a name from the ``Recorder``'s ``name_actor`` to a component, or None.
    """

    def __init__(
        self,
        component: AbilityComponent,
        rules: Definitions | Catalog,
        find_actor: Callable[[int | str], AbilityComponent | None],
    ) -> None:
        actor = self._actor = component._actor
        actor.check_is_authority()
        self._component, self._find_named = component, find_actor
        self._plans: dict[Effect, EffectPlan] = {}
        self.use_rules(rules)
        self._counts: dict[str, int] = {}
        self._told_counts: Counter[GameplayTag] = Counter()
        self._shown_counts = self._told_counts
        self._tags: dict[str, GameplayTag] = {}
        """The tag for each name when it arrived. A reload may since have renamed or removed it."""
        self._naming: dict[int, Entry] = {}
        """By ID, the entry of each effect or cast that names another actor."""
        self._names_others = False
        self._found: dict[int | str, AbilityComponent | None] = {}
        """What ``find_actor`` returned for each name in those entries."""
        self._told: dict[GameplayTag, Numbers] = {}
        self._overlay: Overlay | None = None
        """None until the first prediction."""
        self._grant = Grant(actor.tags, "server")
        actor.steps.run(self._empty)
        actor.tags.clear()
        actor.is_replica = True
        self._lock = actor.tags.lock_plain_counts(actor.check_is_authority)

    @staticmethod
    def catalog(rules: Definitions) -> Catalog:
        """Index the newest ``abilities`` and ``effects`` of some rules, for mirrors to share."""
        return Catalog(rules)

    def use_rules(self, rules: Definitions | Catalog) -> None:
        """Read later updates with these rules, as after a reload."""
        self._catalog = rules if isinstance(rules, Catalog) else Catalog(rules)
        self._plans.clear()

    def apply(self, update: Update, age: float = 0.0) -> None:
        """Apply an update from ``Recorder.whole`` or ``Recorder.changes``, as one step.

        Args:
            update: What the recorder gave.
            age: Seconds that the authority has run since it made the update. The update's timers
                are shortened by that much.

        Raises:
            RuleError: It is malformed, or names an unknown ability or effect. Nothing changes.
            UnknownTagError: It has a tag that this build lacks. Nothing changes.
        """
        if (fault := UPDATE_SHAPE.fault(update)) is not None:
            raise RuleError(f"The update is damaged: it has no valid{fault or ' shape'}.")
        actor = self._actor
        if actor.is_closed or not self._grant.active:
            return
        actor.tags.check_can_change()
        reader = self._reader(actor.clock.now - update["time"] - round(age * TICKS_A_SECOND))
        fields = ActorFields()
        if not update.get("whole"):
            ACTOR.copy(actor, fields)
        ACTOR.read(update, fields, reader)
        actions = [
            *self._read_attributes(update, reader),
            partial(ACTOR.copy, fields, actor),
            partial(actor.world.space.note_move, actor),
            *self._read_confirmed_casts(update, reader),
            *self._read_effects(update, reader),
            *self._read_casts(update, reader),
            *self._read_missiles(update, reader),
            *self._read_tags(update),
        ]
        actions += self._read_reports(update, reader)
        actor.world.run_load(self._commit, actions, update.get("closed", False))

    def shift(self, seconds: float) -> None:
        """Give every timer this many seconds more, because the local clock has run ahead."""
        for running in self._actor.all_running():
            running.shift(round(seconds * TICKS_A_SECOND))
        if self._overlay is not None:
            self._overlay.shift(round(seconds * TICKS_A_SECOND))
            self._actor.steps.run(self._overlay.settle)

    def predict(
        self,
        ability: str,
        target: AbilityComponent | None = None,
        *,
        point: Iterable[float] | None = None,
        values: Mapping[str, float] | None = None,
    ) -> Cast | None:
        """Show a requested cast before the authority replies. Pass it to ``answer`` later.

        It shows the cast, its owned tags, cost, cooldowns, cues and lasting ``self_effects``.
        ``ability``, ``target``, ``point`` and ``values`` are as for ``activate``.

        Returns:
            The cast. None if the ability has ``predict=False``, or is not ready as far as the
            replica can tell, or cannot be computed on the replica.
        """
        actor = self._actor
        if not self._grant.active or this_thread.dispatcher.depth:
            return None
        try:
            cast = self._component._new_cast(ability, target, None, None, values, point)
            prediction = actor.world.dice.with_means(self._foresee, cast)
        except Exception:  # The authority will refuse it, or knows something that this end lacks.
            return None
        if prediction is None:
            return None
        if self._overlay is None:
            self._overlay = Overlay(actor, self._refresh)
        handle = cast.handle()
        actor.steps.run(self._overlay.begin, prediction)
        return handle

    def answer(self, predicted: Cast, cast_id: int | None) -> None:
        """Confirm a ``predicted`` cast with the authority's ``cast_id``, or roll it back with None.

        Confirm it before you ``apply`` the update that has that cast.
        """
        if self._overlay is not None:
            self._actor.steps.run(self._overlay.answer, predicted._state, cast_id)

    def drop_leads(self) -> None:
        """Reset predicted timers to the authority's times, so that they no longer run ahead.

        Call it when the game pauses, so that both ends show the same.
        """
        if self._overlay is not None:
            self._actor.world.run_load(self._overlay.drop_leads)

    def find_missing_actors(self) -> None:
        """Look up sources and targets again with ``find_actor``, as after an actor spawns."""
        if all(self._find_named(name) is found for name, found in self._found.items()):
            return
        self._found = {}
        for running in self._actor.all_running():
            entry = self._naming.get(running.id, {})
            actors = {key: entry[key] for key in ("stacks", "source", "target") if key in entry}
            running.layout().read(actors, running, self._reader(0))
            if isinstance(running, EffectState):
                _fit_amounts(running)

    def close(self) -> None:
        """Stop being a replica. The component keeps only its attributes' last values."""
        if self._grant.active:
            self._actor.steps.run(self._close)

    def _foresee(self, cast: CastState) -> Prediction | None:
        ability = cast.plan.ability
        has_allowed_values = cast.values.keys() <= ability.values.keys()
        if not ability.predict or ability.triggers or not has_allowed_values:
            return None
        return None if refusal_of(cast) is not None else Prediction(cast, self._plan_of)

    def _refresh(self) -> None:
        """Show the authority's order, tags and numbers, with the predictions applied on top."""
        actor, overlay, counts = self._actor, self._overlay, self._told_counts
        actor.effects = dict(sorted(actor.effects.items()))
        actor.casts = {str(cast): cast for cast in sorted(actor.casts.values(), key=by_id)}
        for tag, told in self._told.items():
            state = actor.attributes.states[tag]
            numbers = told if overlay is None else overlay.numbers_for(state, told)
            if numbers is not state.told:
                state.told, state.is_plain = numbers, False
                actor.attributes.touch(state, None)
        if overlay is not None:
            counts = counts + overlay.tag_changes()
        if counts != self._shown_counts and not actor.is_closed:
            self._shown_counts = counts
            actor.steps.guard(hold_counts, self._grant, Change(dict(counts)))
        actor.note_change()

    def _close(self) -> None:
        self._lock.cancel()
        if self._overlay is not None:
            self._overlay.clear()
        self._end_all()
        for state in self._actor.attributes.states.values():  # A health bar may still read them.
            state.base, state.told, state.fatal = state.value, None, ()
        self._actor.attributes.note_members([])
        self._actor.is_replica = False
        self._grant.release()

    def _empty(self) -> None:
        self._end_all()
        self._actor.attributes.drop(list(self._actor.attributes.states))

    def _end_all(self) -> None:
        discard_everything([self._actor])
        ACTOR.copy(ActorFields(), self._actor)
        self._actor.note_change()

    def _commit(self, actions: _Actions, is_closed: bool) -> None:
        actor = self._actor
        for action in actions:
            action()
        self._refresh() if self._overlay is None else self._overlay.settle()
        if self._naming:
            present = {running.id for running in actor.all_running()}
            self._naming = {key: one for key, one in self._naming.items() if key in present}
        if not self._naming:
            self._found = {}
        if is_closed:
            if self._overlay is not None:
                self._overlay.clear()
            self._component.close()

    def _reader(self, shift: int) -> Reader:
        return Reader(self._find_actor, request, self._find_ability, shift)

    def _find_ability(self, entry: Entry, is_needed: bool) -> Ability | None:
        is_known = (True, entry["name"]) in self._catalog.namesakes
        return self._ability(entry) if is_known or is_needed else None

    def _find_actor(self, name: int | str | None) -> AbilityComponent | None:
        found = None if name is None else self._find_named(name)
        if name is not None and found is not self._component:
            self._names_others = True
            if self._found.setdefault(name, found) is not found:
                self._found[name] = self._component  # Answers differ, so force the next search.
        return found

    def _tag(self, name: str) -> GameplayTag:
        if name not in self._tags:
            self._tags[name] = request(name)
        return self._tags[name]

    def _read_tags(self, update: Update) -> _Actions:
        if "tags" not in update and not update.get("whole"):
            return []
        every = ({} if update.get("whole") else self._counts) | update.get("tags", {})
        counts = {name: count for name, count in every.items() if count}
        summed: Counter[GameplayTag] = Counter()
        for name, count in counts.items():
            summed[self._tag(name)] += count
        if any(room < 0 for _, room in Change(dict(summed)).room_in_roots):
            raise RuleError(f"The update's counts add up to more than {MAX_COUNT:,} for one tag.")

        def take_on() -> None:
            self._counts, self._told_counts = counts, summed

        return [take_on]

    def _read_attributes(self, update: Update, reader: Reader) -> _Actions:
        attributes = self._actor.attributes
        told: dict[GameplayTag, Numbers] = {}
        gone = list(attributes.states) if update.get("whole") else []
        for name, entry in update.get("attributes", {}).items():
            if entry is not None:
                NUMBERS.read(entry, told.setdefault(self._tag(name), Numbers()), reader)
            elif name in self._tags:
                gone.append(self._tags[name])

        def take_on() -> None:
            attributes.drop([tag for tag in gone if tag not in told])
            self._told = {tag: one for tag, one in self._told.items() if tag not in gone} | told
            if new := [AttributeState(tag, _PLAIN) for tag in told if tag not in attributes.states]:
                attributes.install([*attributes.states.values(), *new])
            for tag, numbers in told.items():
                state = attributes.states[tag]
                if state.fatal != numbers.fatal:
                    state.fatal = numbers.fatal
                    attributes.note_members([tag])

        return [take_on] if told or gone else []

    def _read_effects(self, update: Update, reader: Reader) -> _Actions:
        actions: _Actions = []
        present = [number for number in self._actor.effects if number < FIRST_LOCAL_ID]
        present += self._overlay.hidden_ids() if self._overlay else ()
        for number, entry in _with_absent(update, "effects", present).items():
            newer = None
            if entry is not None:
                newer = EffectState(self._component, self._effect(entry))
                actions.append(self._read_running(number, entry, newer, reader))
                _fit_amounts(newer)
            place = update.get("why_ended", {}).get(number)
            why: WhyEnded = "expired" if place is None else EARLY_ENDS[place]
            actions.append(partial(self._show_effect, number, newer, why))
        return actions

    def _read_running(
        self, number: int, entry: Entry, newer: Running, reader: Reader
    ) -> Callable[[], object]:
        if entry["id"] != number:
            raise RuleError('The update is damaged: it has no valid "id".')
        self._names_others = False
        newer.layout().read(entry, newer, reader)
        if self._names_others:
            return partial(self._naming.__setitem__, number, entry)
        return partial(self._naming.pop, number, None)

    def _show_effect(self, number: int, newer: EffectState | None, why: WhyEnded) -> None:
        if self._overlay is not None and not self._overlay.take_effect(number, newer, why):
            return
        active = self._actor.effects.get(number)
        if active is not None and newer is not None and str(newer) == str(active):
            active.take_state_of(newer)
            return
        if active is not None:
            active.discard(why)
        if newer is not None:
            newer.begin(newer.is_on)

    def _read_confirmed_casts(self, update: Update, reader: Reader) -> _Actions:
        """Read these before the effects, which need the leads of their casts."""
        actions: _Actions = []
        predictions = self._overlay.predictions if self._overlay else []
        confirmed = {one.real_id: one for one in predictions if one.real_id}
        for number, entry in _with_absent(update, "casts", confirmed).items() if confirmed else ():
            if (prediction := confirmed.get(number)) is None:
                continue
            if entry is None or entry["name"] != str(prediction.cast):
                actions.append(prediction.take_back)
            else:
                real = CastState(self._component, prediction.cast.plan)
                actions.append(self._read_running(number, entry, real, reader))
                actions.append(partial(prediction.take_real, real, entry.get("ended", False)))
        return actions

    def _read_casts(self, update: Update, reader: Reader) -> _Actions:
        present = {one.id: one for one in self._actor.casts.values() if one.id < FIRST_LOCAL_ID}
        actions: _Actions = []
        entries = _with_absent(update, "casts", present)
        for one in self._overlay.predictions if self._overlay else ():
            if entries.get(one.real_id) is None or entries[one.real_id]["name"] == str(one.cast):
                entries.pop(one.real_id, None)
        # Ended casts come first, to make way for a new cast of the same ability.
        active = {number for number, entry in entries.items() if entry and not entry.get("ended")}
        for number in sorted(entries, key=lambda number: (number in active, number)):
            entry = entries[number]
            if number in present and (entry is None or entry["name"] != str(present[number])):
                actions.append(present[number].discard)
            if entry is not None:
                newer = CastState(self._component, plan_of_ability(self._ability(entry)))
                actions.append(self._read_running(number, entry, newer, reader))
                actions.append(partial(self._show_cast, newer, number not in active))
        return actions

    def _show_cast(self, newer: CastState, has_ended: bool) -> None:
        cast, was_executed = self._actor.casts.get(str(newer)), False
        if cast is not None and cast.id == newer.id:
            was_executed = cast.executed
            CAST.copy(newer, cast)
        else:
            if cast is not None:
                cast.discard()
            (cast := newer).join()
        if cast.executed and not was_executed:
            self._actor.announce("executed", cast.handle())
        if has_ended:
            cast.leave()

    def _read_missiles(self, update: Update, reader: Reader) -> _Actions:
        actions: _Actions = []
        for number, entry in _with_absent(update, "missiles", self._actor.missiles).items():
            present = self._actor.missiles.get(number)
            if present is not None and (entry is None or entry["name"] != str(present)):
                actions.append(partial(present.stop, False))
                present = None
            if entry is not None:
                newer = MissileState(self._component, plan_of_ability(self._ability(entry)))
                actions.append(self._read_running(number, entry, newer, reader))
                actions.append(
                    newer.resume if present is None else partial(MISSILE.copy, newer, present)
                )
        return actions

    def _read_reports(self, update: Update, reader: Reader) -> _Actions:
        def find_effect(entry: Entry) -> ActiveEffect:
            name, active = entry["effect"]["name"], present.get(entry.get("id", 0))
            if active is None or str(active) != name:  # It is instant, or new.
                is_known = (False, name) in self._catalog.namesakes
                plan = self._effect(entry["effect"]) if is_known else replica_plan_of(Effect(name))
                stack = Stack(reader.find_actor(entry.get("source")))
                active = EffectState(self._component, plan, (stack,))
                active.id = entry.get("id", 0)
            return active.handle()

        holder, present = self._component, self._actor.effects
        hits = [read_hit(one, holder, reader, find_effect) for one in update.get("hits", ())]
        cues = [read_burst(b, holder, reader, find_effect, hits) for b in update.get("bursts", ())]
        reports = [partial(report_hit, hit) for hit in hits]
        return [*reports, *[partial(self._show_burst, cue) for cue in cues]]

    def _show_burst(self, cue: Cue) -> None:
        if self._overlay is None or not self._overlay.has_shown(cue):
            self._actor.world.cues.burst(cue)

    def _ability(self, entry: Entry) -> Ability:
        if (ability := self._catalog.find(Ability, entry)) is None:
            raise RuleError(
                f"The update has the ability {quote(entry['name'])}, which these rules lack."
            )
        return plan_of_ability(ability).ability

    def _effect(self, entry: Entry) -> EffectPlan:
        if (effect := self._catalog.find(Effect, entry)) is None:
            raise RuleError(
                f"The update has the effect {quote(entry['name'])}, which these rules lack."
            )
        return self._plan_of(effect)

    def _plan_of(self, effect: Effect) -> EffectPlan:
        if effect.newest not in self._plans:
            self._plans[effect.newest] = replica_plan_of(effect)
        return self._plans[effect.newest]


def _fit_amounts(active: EffectState) -> None:
    """Pad or cut the amounts. Just after a reload, the authority's modifiers may still differ."""
    size, active.count = len(active.plan.own_terms), sum(stack.count for stack in active.stacks)
    for stack in active.stacks:
        stack.amounts = (*stack.amounts, *[None] * size)[:size]


def _with_absent(update: Update, table: str, present: Iterable[int]) -> dict[int, Any]:
    """A table of the update. In a whole update, each present ID that it lacks maps to None."""
    absent = dict.fromkeys(present) if update.get("whole") else {}
    return absent | dict(update.get(table, {}))
