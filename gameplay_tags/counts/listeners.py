"""Who listens to a count container, and in which order they hear of a change."""

from __future__ import annotations

import enum
from collections.abc import Collection
from typing import Final

from gameplay_tags.callbacks import Call, Listeners, Subscription
from gameplay_tags.containers import Tally
from gameplay_tags.errors import ReentrancyError
from gameplay_tags.tag import GameplayTag


class TagEvent(enum.Enum):
    """Which count changes a listener is called for. A tag's count includes the tags below it."""

    NEW_OR_REMOVED = enum.auto()
    """The tag is added or removed: its count rises from 0, or falls to 0."""
    ANY_COUNT_CHANGE = enum.auto()
    """Every change, as when a second stun joins the first."""


NUMBERS_TOO: Final = "numbers too"
"""The topic of the watchers that also hear when an attribute changes."""
_NOBODY: Final = Listeners()


class CountListeners:
    """The listeners of one container. The topic None stands for every tag."""

    __slots__ = ("counting", "followers", "locks", "observers", "presence", "running", "whole")

    def __init__(self) -> None:
        self.followers: dict[Subscription, None] = {}
        """The observers that also hear of attributes. Each cast adds one, and needs no table."""
        self.presence = self.counting = _NOBODY
        self.whole = _NOBODY
        """Listeners that are called once for each change, whichever tags it touched."""
        self.observers = _NOBODY
        """The listeners of rules and replication, which ``unsubscribe_all`` does not cancel."""
        self.locks = _NOBODY
        """Callbacks that raise to block a change of the plain counts."""
        self.running = False

    def __bool__(self) -> bool:
        if self.followers or self.running:
            return True
        return self.whole is not _NOBODY and bool(
            self.presence or self.counting or self.whole or self.observers or self.locks
        )

    def make_tables(self) -> None:
        """Call this before adding a listener to any table."""
        if self.whole is _NOBODY:
            self.presence, self.counting, self.whole = Listeners(), Listeners(), Listeners()
            self.observers, self.locks = Listeners(), Listeners()

    def refuse(self, is_plain: bool = True) -> None:
        """Raise if the container may not change now."""
        if self.running:
            raise ReentrancyError(
                "A container cannot be changed from one of its own callbacks. "
                "Use gameplay_tags.defer(lambda: ...) to make the change when they have ended."
            )
        for lock in self.locks.get(None, ()) if is_plain else ():
            if lock.callback is not None:
                lock.callback()

    def calls(
        self, tags: Collection[GameplayTag], deltas: Tally | int, totals: Tally
    ) -> list[Call]:
        """The listener calls for a committed change, given its tags in name order and deltas.

        The list is built before any call runs, so a listener added meanwhile gets only later
        changes.
        """
        calls = self.observers.calls(tags) if None in self.observers else []
        for follower in self.followers:
            calls.append((follower, (tags,)))
        presence, counting = self.presence, self.counting
        everyone = None in presence or None in counting
        for tag in tags if presence or counting else ():
            if everyone or tag in presence or tag in counting:
                if not (delta := deltas if isinstance(deltas, int) else deltas[tag]):
                    continue
                count = totals.get(tag, 0)
                arguments = tag, count
                for groups in (presence, counting) if count in (0, delta) else (counting,):
                    if groups:
                        for subscription in groups.get(tag, ()):
                            calls.append((subscription, arguments))
                        for subscription in groups.get(None, ()):
                            calls.append((subscription, arguments))
        for topic in (None, NUMBERS_TOO) if self.whole else ():
            for subscription in self.whole.get(topic, ()):
                calls.append((subscription, ()))
        return calls

    def calls_for_numbers(self, attributes: Collection[GameplayTag]) -> list[Call]:
        calls: list[Call] = [(follower, (attributes,)) for follower in self.followers]
        return calls + self.whole.calls(topic=NUMBERS_TOO)
