"""What an authority tells the replicas of one actor: its whole state, and then what changed."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from typing import Any

from gameplay_tags.abilities.component import AbilityComponent
from gameplay_tags.abilities.cues import Cue
from gameplay_tags.abilities.lifecycle import Application
from gameplay_tags.abilities.running import Running
from gameplay_tags.abilities.saving import Writer
from gameplay_tags.abilities.updates import UNSENT, Update

_TABLES = ("tags", "attributes", "effects", "casts")
_MOST_BURSTS = 1000


class _StateWriter(Writer):
    def payload(self, running: Running) -> None:
        """Payloads are for hooks, which replicas do not run."""

    def entry(self, running: Any) -> dict[str, Any]:
        """Without whatever moves while nothing happens but time."""
        if isinstance(running, Application):
            entry = self.effect(running)
        else:
            entry = self.cast(running) | {"cancelled": running.was_cancelled}
            entry["ended"] = not running.is_active
            entry["interrupted_by"] = [tag.name for tag in running.interrupted_by]
        return {key: value for key, value in entry.items() if key not in UNSENT}


class Recorder:
    """Follows an authority's component, and makes the updates for its replicas.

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
        self._holder = holder = component.holder
        self._name_actor, self._on_change = name_actor, on_change
        self._writer = _StateWriter(name_actor, is_strict=False)
        self._ended_casts: list[dict[str, Any]] = []
        self._bursts: list[list[Any]] = []
        self._has_news = False
        self._sent, self._jumped = self._state(), holder.clock.jumped
        self._subscriptions = [
            holder.observe(self._note),
            holder.listen("ended", lambda cast: self._ended_casts.append(self._writer.entry(cast))),
            holder.listen("burst", self._note_burst),
        ]

    def whole(self) -> Update:
        """The state as of the last ``changes``, for a replica that joins. Later changes fit it."""
        clock = self._holder.clock
        return {"time": clock.now - (clock.jumped - self._jumped), "whole": True, **self._sent}

    def changes(self) -> Update | None:
        """What has changed since the last call, or None. Time passing is no change."""
        if not self._has_news:
            return None
        old, new = self._sent, self._state()
        update: Update = {key: new[key] for key in ("abilities", "closed") if new[key] != old[key]}
        for table in _TABLES:
            gone = {key: None for key in old[table] if key not in new[table]}
            changed = {key: one for key, one in new[table].items() if one != old[table].get(key)}
            if gone or changed:
                update[table] = gone | changed
        if self._jumped != self._holder.clock.jumped:  # After a load, every moment means another.
            self._jumped = self._holder.clock.jumped
            update = new | {"whole": True, "casts": dict(new["casts"])}
        # Even a cast that began and ended since the last update is heard of.
        for cast in self._ended_casts:
            if cast["id"] not in new["casts"]:
                update.setdefault("casts", {})[cast["id"]] = cast
        if self._bursts:
            update["bursts"] = self._bursts
        self._sent, self._ended_casts, self._bursts, self._has_news = new, [], [], False
        return {"time": self._holder.clock.now, **update} if update else None

    def close(self) -> None:
        """Stop following the component."""
        for subscription in self._subscriptions:
            subscription.cancel()

    def _note(self) -> None:
        self._has_news = True
        self._on_change()

    def _note_burst(self, cue: Cue) -> None:
        if len(self._bursts) < _MOST_BURSTS:
            actors = [one and self._name_actor(one) for one in (cue.source, cue.target)]
            self._bursts.append([cue.tag.name, cue.amount, *actors])

    def _state(self) -> Update:
        holder, sheet = self._holder, self._holder.sheet
        tags = Counter(holder.tags.exact_counts)
        for grant in holder.tags.grants():
            if grant.loose:
                tags -= Counter(grant.counts)
        slots = [sheet.slot(tag) for tag in sheet.slots] if sheet else []
        return {
            "tags": {tag.name: count for tag, count in tags.items()},
            "attributes": {
                slot.tag.name: [slot.base, slot.value, _bound(slot.low), _bound(slot.high)]
                for slot in slots
            },
            "abilities": list(holder.given),
            "effects": {one.id: self._writer.entry(one) for one in holder.effects.values()},
            "casts": {one.id: self._writer.entry(one) for one in holder.casts.values()},
            "closed": holder.is_closed,
        }


def _bound(number: float) -> float | None:
    return number if math.isfinite(number) else None
