"""The casts and effects that react to an actor's tags."""

from __future__ import annotations

from collections.abc import Collection, Hashable
from operator import attrgetter
from typing import Any, TypeAlias

from gameplay_tags.abilities.errors import RuleLoopError
from gameplay_tags.abilities.world.running import Running
from gameplay_tags.abilities.world.steps import Steps
from gameplay_tags.callbacks import Subscription
from gameplay_tags.counts import TagCountContainer
from gameplay_tags.errors import quote
from gameplay_tags.queries import TagQuery
from gameplay_tags.tag import GameplayTag, request_all

_MOST_FLIPS = 64
by_id = attrgetter("id")


Listing: TypeAlias = dict[Any, dict[Any, Any]]
"""For each key, its members and their values. A key with no members is removed."""


def enter(listing: Listing, key: Hashable, member: object, value: object = None) -> None:
    if key in listing:
        listing[key][member] = value
    else:
        listing[key] = {member: value}


def leave(listing: Listing, key: Hashable, member: object) -> None:
    if (members := listing.get(key)) is not None and member in members:
        del members[member]
        if not members:
            del listing[key]


class Condition:
    """A query, with the tags whose changes concern it."""

    __slots__ = ("key", "query", "tags")

    def __init__(self, query: TagQuery) -> None:
        self.query = query
        self.tags = tuple(dict.fromkeys(request_all(query.names)))
        self.key = str(query), self.tags
        """Equal conditions are tested once for all who follow them."""


class Watchers:
    """Watches one actor's tags. A change retests only the conditions that name a changed tag."""

    def __init__(self, tags: TagCountContainer, steps: Steps) -> None:
        self._tags, self._steps = tags, steps
        self._by_tag: Listing = {}
        self._by_condition: Listing = {}
        self._answers: dict[Hashable, bool] = {}
        self._by_follower: dict[Running, frozenset[GameplayTag]] = {}
        self._due: dict[Running, None] = {}
        self._observer: Subscription | None = None

    def follow(self, follower: Running, condition: Condition) -> None:
        """Have the follower react when this step settles, and whenever the condition flips."""
        key = condition.key
        if key not in self._by_condition:
            self._answers[key] = condition.query.matches(self._tags)
            for tag in condition.tags:
                enter(self._by_tag, tag, key, condition)
        enter(self._by_condition, key, follower)
        self._observe(follower, is_due=True)

    def follow_changes(self, follower: Running, tags: frozenset[GameplayTag], is_due: bool) -> None:
        """Have it react to each change of these tags or attributes, and not only to a flip."""
        self._by_follower[follower] = tags
        self._observe(follower, is_due)

    def unfollow_changes(self, follower: Running) -> None:
        self._by_follower.pop(follower, None)
        self._stop_if_idle()

    def is_busy(self) -> bool:
        return self._observer is not None

    def unfollow(self, follower: Running, condition: Condition) -> None:
        key = condition.key
        leave(self._by_condition, key, follower)
        if key not in self._by_condition and self._answers.pop(key, None) is not None:
            for tag in condition.tags:
                leave(self._by_tag, tag, key)
        self._stop_if_idle()

    def settle(self) -> None:
        """Let those react whose conditions have flipped, oldest first."""
        if not self._due:
            return
        due, self._due = self._due, {}
        for follower in sorted(due, key=by_id):
            if follower.is_active and follower.react():
                flips = self._steps.flips
                flips[follower] = flips.get(follower, 0) + 1
                if flips[follower] > _MOST_FLIPS:
                    self._remove_restless()

    def _observe(self, follower: Running, is_due: bool) -> None:
        if self._observer is None:
            self._observer = self._tags.observe(self._note, numbers=True)
        if is_due:
            self._due[follower] = None
            self._steps.rules[self.settle] = None

    def _stop_if_idle(self) -> None:
        # Most actors have nothing that reacts, and then their tags change with no listener at all.
        if not self._by_condition and not self._by_follower and self._observer is not None:
            self._observer.cancel()
            self._observer = None

    def _note(self, changed: Collection[GameplayTag]) -> None:
        is_due = False
        for follower, tags in self._by_follower.items():
            if not tags.isdisjoint(changed):
                self._due[follower], is_due = None, True
        for tag in changed:
            if tag in self._by_tag:
                for key, condition in self._by_tag[tag].items():
                    answer = condition.query.matches(self._tags)
                    if answer is not self._answers[key]:
                        self._answers[key], is_due = answer, True
                        self._due.update(self._by_condition[key])
        if is_due:
            self._steps.rules[self.settle] = None
            self._steps.settle_soon()

    def _remove_restless(self) -> None:
        flips, self._steps.flips = self._steps.flips, {}
        restless = [one for one, n in flips.items() if n > _MOST_FLIPS // 2 and one.is_active]
        for follower in restless:
            follower.discard()
        error = RuleLoopError(
            "These rules switch each other on and off without end, and were removed: "
            f"{', '.join(quote(str(one)) for one in restless)}. Look at their conditions."
        )
        self._steps.failures.append(error)
