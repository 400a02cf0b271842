"""The state of one actor, as casts and the features of effects work on it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from gameplay_tags.abilities.clock import Clock
from gameplay_tags.abilities.cues import Cue, CueBoard
from gameplay_tags.abilities.definitions import Ability
from gameplay_tags.abilities.errors import ReplicaError
from gameplay_tags.abilities.followers import Followers, Roster
from gameplay_tags.abilities.sheet import Sheet
from gameplay_tags.callbacks import Listeners, Subscription, check_callable, run_all, this_thread
from gameplay_tags.counts import TagCountContainer

_NO_ROSTERS: Mapping[type, Roster] = {}


class Holder:
    """What stands behind an ``AbilityComponent``. Its rarer parts are made on first use."""

    __slots__ = (
        *("_followers", "_is_telling", "_observer", "casts", "clock", "cues", "effects", "given"),
        *(
            "is_closed",
            "is_replica",
            "last_id",
            "listeners",
            "refuses_all",
            "rosters",
            "sheet",
            "steps",
            "tags",
        ),
    )

    def __init__(self, tags: TagCountContainer, clock: Clock, cues: CueBoard) -> None:
        self.tags = tags
        self.clock = clock
        self.steps = clock.steps
        self.cues = cues
        self.given: dict[str, Ability] = {}
        self.casts: dict[str, Any] = {}
        """The ``Cast`` of each ability that is active, oldest first."""
        self.effects: dict[int, Any] = {}
        """Each ``ActiveEffect`` by its ID, oldest first."""
        self.last_id = 0
        self.rosters: Mapping[type, Roster] = _NO_ROSTERS
        """Each feature's own table of the effects that have it."""
        self.sheet: Sheet | None = None
        self.listeners: Listeners | None = None
        self.is_closed = False
        self.refuses_all = False
        """Whether it is closed, or being emptied, so that no hook may start anything on it."""
        self.is_replica = False
        self._followers: Followers | None = None
        self._observer: Subscription | None = None
        self._is_telling = False

    def roster(self, feature: type) -> Roster:
        if feature not in self.rosters:
            self.rosters = {**self.rosters, feature: Roster()}
        return self.rosters[feature]

    @property
    def followers(self) -> Followers:
        if self._followers is None:
            self._followers = Followers(self.tags, self.steps)
        return self._followers

    def react_now(self) -> None:
        """Let the rules see the present tags, which may be gone again when the step settles."""
        if self._followers is not None:
            self._followers.settle()

    def settle_bound_tags(self) -> None:
        """Before a hook runs: an actor whose health reads 0 must hold its ``at_min`` tags."""
        if self.sheet is not None and self.steps.numbers and not this_thread.dispatcher.depth:
            self.steps.guard(self.sheet.hold_bound_tags)

    def mark_closed(self) -> None:
        self.is_closed = self.refuses_all = True

    @contextmanager
    def emptying(self) -> Iterator[None]:
        self.refuses_all = True
        try:
            yield
        finally:
            self.refuses_all = self.is_closed

    def ensure_sheet(self) -> Sheet:
        if self.sheet is None:
            self.sheet = Sheet(self.tags, self.steps)
            if self._observer is not None:
                self.sheet.on_any_change = self.note_change
        return self.sheet

    def check_is_authority(self) -> None:
        if self.is_replica:
            raise ReplicaError(
                "This actor is a replica, so only its authority can change it. "
                "To use an ability, send the authority a request."
            )

    def listen(self, topic: Hashable, callback: Callable[..., object]) -> Subscription:
        if self.listeners is None:
            self.listeners = Listeners()
        return self.listeners.add(callback, topic)

    def listen_to_several(self, **callbacks: Callable[[Any], object] | None) -> Subscription:
        """One subscription for the topics whose callback is not None."""
        wanted = {topic: one for topic, one in callbacks.items() if one is not None}
        for callback in wanted.values():
            check_callable(callback)
        parts = [self.listen(topic, callback) for topic, callback in wanted.items()]
        return Subscription(tuple, lambda _: run_all(part.cancel for part in parts))

    def announce(self, topic: Hashable, *arguments: object) -> None:
        """Tell a topic's present listeners, when the step has settled."""
        if listeners := self.listeners:
            if topic in listeners:
                self.steps.tell(self.steps.deliver, listeners.calls(*arguments, topic=topic))
            self.note_change()

    def burst(self, cue: Cue) -> None:
        self.cues.burst(cue)
        self.announce("burst", cue)

    def observe(self, callback: Callable[[], object]) -> Subscription:
        """Call back once after each step in which anything about the actor changed."""
        subscription = self.listen("anything", callback)
        if self._observer is None:
            self._observer = self.tags.observe(self._note_tags)
            if self.sheet is not None:
                self.sheet.on_any_change = self.note_change
        return subscription

    def note_change(self) -> None:
        if self._observer is not None and not self._is_telling:
            self._is_telling = True
            self.steps.tell(self._tell_observers)

    def drop_listeners(self) -> None:
        for listeners in (self.listeners, self.sheet and self.sheet.listeners):
            if listeners:
                listeners.cancel_all()
        self._stop_observing()

    def _note_tags(self, _: object) -> None:
        self.note_change()
        self.steps.settle_soon()

    def _tell_observers(self) -> None:
        self._is_telling = False
        if self.listeners and "anything" in self.listeners:
            self.steps.deliver(self.listeners.calls(topic="anything"))
        else:
            self._stop_observing()

    def _stop_observing(self) -> None:
        if self._observer is not None:
            self._observer.cancel()
        self._observer = None
        if self.sheet is not None:
            self.sheet.on_any_change = None
