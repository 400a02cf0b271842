"""Who listens to a count container, and in which order they hear of a change."""

from __future__ import annotations

import enum
from collections.abc import Collection

from ..callbacks import Call, Listeners
from ..containers import Tally
from ..tag import GameplayTag


class TagEvent(enum.Enum):
    """Which changes of a tag's count, with the tags below it, a listener hears."""

    NEW_OR_REMOVED = enum.auto()
    ANY_COUNT_CHANGE = enum.auto()


class CountListeners:
    """The listeners of one container. The topic None stands for every tag."""

    __slots__ = ("counting", "observers", "presence", "running", "whole")

    def __init__(self) -> None:
        self.presence = Listeners()
        self.counting = Listeners()
        self.whole = Listeners()
        """Those who hear once of each change, whichever tags it touched."""
        self.observers = Listeners()
        """Those of the layers built on the container, which the game does not cancel."""
        self.running = False

    def __bool__(self) -> bool:
        return bool(self.running or self.presence or self.counting or self.whole or self.observers)

    def calls(
        self, tags: Collection[GameplayTag], deltas: Tally | int, totals: Tally
    ) -> list[Call]:
        """The round for a committed change, given its tags in name order and their deltas.

        It is listed in full before it runs, so a listener added during it hears the next change.
        """
        calls = self.observers.calls(tags) if self.observers else []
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
        if self.whole:
            calls += self.whole.calls()
        return calls
