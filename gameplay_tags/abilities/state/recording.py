"""What an authority tells the replicas of one actor: its whole state, and then what changed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Any, Final, TypeAlias

from gameplay_tags.abilities.casts import CAST, MISSILE, Cast
from gameplay_tags.abilities.component import AbilityComponent
from gameplay_tags.abilities.effects import EFFECT, ActiveEffect, WhyEnded
from gameplay_tags.abilities.hits import Hit
from gameplay_tags.abilities.numbers import NUMBERS
from gameplay_tags.abilities.records import (
    FLAG,
    NAMED,
    SERIAL,
    TAG,
    Entry,
    ListOf,
    TableOf,
    Writer,
    shapes,
)
from gameplay_tags.abilities.state.reports import BURST, HIT, write_burst, write_hit
from gameplay_tags.abilities.state.saving import entry_of
from gameplay_tags.abilities.state.snapshots import ACTOR
from gameplay_tags.abilities.world import Cue

Update: TypeAlias = dict[str, Any]
"""Plain data for ``Mirror.apply``. docs/networking.md gives its shape."""

_TABLES = {
    "tags": TableOf(TAG, SERIAL, True),
    "attributes": TableOf(TAG, NUMBERS.shape, True),
    "effects": TableOf(SERIAL, EFFECT.shape.plus(NAMED.fields, ["name"]), True),
    "casts": TableOf(SERIAL, CAST.shape.plus(NAMED.fields | {"ended": FLAG}, ["name"]), True),
    "missiles": TableOf(SERIAL, MISSILE.shape.plus(NAMED.fields, ["name"]), True),
}
_REST = {"bursts": ListOf(BURST), "hits": ListOf(HIT), "whole": FLAG, "closed": FLAG}
_REST |= {"time": shapes.MOMENT}
EARLY_ENDS: Final[tuple[WhyEnded, ...]] = ("removed", "spent", "closed")
_PLACE_OF_END = shapes.Scalar(
    "count", lambda place: type(place) is int and 0 <= place < len(EARLY_ENDS)
)
_REST |= {"why_ended": TableOf(SERIAL, _PLACE_OF_END)}
UPDATE_SHAPE: Final = Entry(
    _TABLES | _REST | ACTOR.shape.fields, ["time"], [*ACTOR.shape.unsent, "time"]
)
_MOST_REPORTS = 1000


class Recorder:
    """Watches a component on the authority (the server), and makes the updates for its replicas.

    Args:
        component: The actor.
        name_actor: Gives the number or text by which replicas know a source or a target, or None.
        on_change: Called when ``changes`` may have something to give.
    """

    def __init__(
        self,
        component: AbilityComponent,
        name_actor: Callable[[AbilityComponent], int | str | None],
        on_change: Callable[[], object] = tuple,
    ) -> None:
        self._actor = actor = component._actor
        self._on_change = on_change
        self._writer = Writer(name_actor, True)
        self._ended_casts: list[dict[str, Any]] = []
        self._bursts: list[dict[str, Any]] = []
        self._hits: list[dict[str, Any]] = []
        self._hit_numbers: dict[Hit, int] = {}
        self._early_ends: dict[int, int] = {}
        self._has_news = False
        self._sent, self._jumped = self._state(), actor.clock.jumped
        self._subscriptions = [
            actor.observe(self._note),
            actor.listen("ended", self._note_ended),
            actor.listen("removed", self._note_removed),
            actor.listen("burst", self._note_burst),
            component.on_hit(taken=self._note_hit),
        ]

    def whole(self) -> Update:
        """The full state at the last ``changes``, for a new replica. Later changes apply to it."""
        clock = self._actor.clock
        return {"time": clock.now - (clock.jumped - self._jumped), "whole": True, **self._sent}

    def changes(self) -> Update | None:
        """What has changed since the last call, or None. Time passing is no change."""
        if not self._has_news:
            return None
        old, new, clock = self._sent, self._state(), self._actor.clock
        update = {key: value for key, value in new.items() if value != old.get(key)}
        for table in _TABLES.keys() & update.keys():
            before, now = old[table], new[table]
            update[table] = {key: None for key in before if key not in now}
            update[table] |= {key: one for key, one in now.items() if one != before.get(key)}
        # Send the whole state if a load moved the clock, or if a field has gone, which a partial
        # update cannot express.
        if self._jumped != clock.jumped or not old.keys() <= new.keys():
            self._jumped, update = clock.jumped, new | {"whole": True, "casts": dict(new["casts"])}
        # Also send casts that began and ended since the last update.
        for cast in self._ended_casts:
            if cast["id"] not in new["casts"]:
                update.setdefault("casts", {})[cast["id"]] = cast
        if self._early_ends:
            update["why_ended"], self._early_ends = self._early_ends, {}
        if self._bursts:
            update["bursts"] = self._bursts
        if self._hits:
            update["hits"], self._hits, self._hit_numbers = self._hits, [], {}
        self._sent, self._ended_casts, self._bursts, self._has_news = new, [], [], False
        return {"time": clock.now, **update} if update else None

    def close(self) -> None:
        """Stop following the component."""
        for subscription in self._subscriptions:
            subscription.cancel()

    def _note(self) -> None:
        self._has_news = True
        self._on_change()

    def _note_ended(self, cast: Cast) -> None:
        self._ended_casts.append(entry_of(cast._state, self._writer) | {"ended": True})

    def _note_removed(self, active: ActiveEffect) -> None:
        """Most effects expire, so only another reason is sent."""
        if active.why_ended in EARLY_ENDS and active.id in self._sent["effects"]:
            self._early_ends[active.id] = EARLY_ENDS.index(active.why_ended)

    def _note_hit(self, hit: Hit) -> None:
        is_felt = hit.amount or hit.raw < 0  # Skip regeneration at full health, to save traffic.
        if is_felt and len(self._hits) < _MOST_REPORTS:
            self._hits.append(write_hit(hit, self._writer))
            self._hit_numbers[hit] = len(self._hits)

    def _note_burst(self, cue: Cue) -> None:
        if len(self._bursts) < _MOST_REPORTS:
            number = 0 if cue.hit is None else self._hit_numbers.get(cue.hit, 0)
            self._bursts.append(write_burst(cue, number, self._writer))

    def _state(self) -> Update:
        actor, writer, tags = self._actor, self._writer, self._actor.tags.exact_counts
        for grant in actor.tags.grants():
            if grant.loose:
                tags = Counter(tags) - Counter(grant.counts)
        actor.attributes.read_all()
        return ACTOR.write(actor, writer) | {
            "tags": {tag.name: count for tag, count in tags.items()},
            "attributes": {
                t.name: NUMBERS.write(s, writer) for t, s in actor.attributes.states.items()
            },
            "effects": {one.id: entry_of(one, writer) for one in actor.effects.values()},
            "casts": {one.id: entry_of(one, writer) for one in actor.casts.values()},
            "missiles": {one.id: entry_of(one, writer) for one in actor.missiles.values()},
            "closed": actor.is_closed,
        }
