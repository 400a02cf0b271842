"""Who listens to a count container, and in which order they hear of a change."""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterable
from functools import partial

from .events import Call, Subscription
from .tag import GameplayTag
from .tally import Tally


class TagEvent(enum.Enum):
    """Which changes of a tag's count, with the tags below it, a listener hears."""

    NEW_OR_REMOVED = enum.auto()
    ANY_COUNT_CHANGE = enum.auto()


Group = dict[Subscription, None]
Groups = dict[GameplayTag | None, Group]


class Listeners:
    """The listeners of one container. The key None stands for every tag."""

    __slots__ = ("counting", "presence", "running", "whole")

    def __init__(self) -> None:
        self.presence: Groups = {}
        self.counting: Groups = {}
        self.whole: Groups = {}
        """Those who hear once of each change, whichever tags it touched."""
        self.running = False

    def add(
        self, callback: Callable[..., object], tag: GameplayTag | None, event: TagEvent | None
    ) -> Subscription:
        groups = (
            self.whole
            if event is None
            else self.presence
            if event is TagEvent.NEW_OR_REMOVED
            else self.counting
        )
        subscription = Subscription(callback, partial(_forget, groups, tag))
        groups.setdefault(tag, {})[subscription] = None
        return subscription

    def cancel_all(self) -> None:
        for groups in (self.presence, self.counting, self.whole):
            for subscription in [one for group in groups.values() for one in group]:
                subscription.cancel()

    def calls(self, tags: Iterable[GameplayTag], deltas: Tally | int, totals: Tally) -> list[Call]:
        """The round for a committed change, given its tags in name order and their deltas.

        It is listed in full before it runs, so a listener added during it hears the next change.
        """
        calls: list[Call] = []
        presence, counting = self.presence, self.counting
        everyone = None in presence or None in counting
        for tag in tags:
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
            calls += [(subscription, ()) for subscription in self.whole[None]]
        return calls


def _forget(groups: Groups, tag: GameplayTag | None, subscription: Subscription) -> None:
    del groups[tag][subscription]
    if not groups[tag]:
        del groups[tag]
