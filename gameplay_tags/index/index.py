"""Searching many count containers at once."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from operator import itemgetter
from typing import Generic, TypeVar

from ..callbacks import Call, Failures, Subscription, defer, enter_or_exit, this_thread
from ..counts import ChangeLog, TagCountContainer
from ..errors import ArgumentTypeError, GameplayTagError
from ..queries import QueryLike, TagQuery, as_query
from ..tag import GameplayTag, meanings, request_all
from .selection import Selector

Key = TypeVar("Key", bound=Hashable)

_KEPT_ANSWERS = 128
_FEW = 24
_MOST_INSERTIONS = 100


class _Answer(Generic[Key]):
    """The containers that match one query, in the order that they were added."""

    __slots__ = ("doubtful", "drops", "keys", "members", "slots", "tags", "watchers")

    def __init__(self) -> None:
        self.members: set[int] = set()
        self.slots: list[int] = []
        self.keys: list[Key] = []
        self.drops = 0
        self.doubtful: set[int] = set()
        """Slots to test again before the answer is used."""
        self.tags: set[GameplayTag] | None = None
        """The tags whose changes concern it, or None if it must be computed anew."""
        self.watchers: dict[Subscription, _Watcher[Key]] = {}

    def drop(self, slot: int) -> None:
        """Forget a member that has left the index."""
        self.members.remove(slot)
        self.drops += 1
        if self.drops <= _MOST_INSERTIONS:
            at = bisect_left(self.slots, slot)
            del self.slots[at], self.keys[at]
        elif self.keys:  # Each deletion shifts the lists, so after many they are made anew.
            self.slots, self.keys = [], []
        for watcher in self.watchers.values():
            watcher.unreported ^= {slot}


class _Watcher(Generic[Key]):
    __slots__ = ("inside", "query", "unreported")

    def __init__(self, query: TagQuery) -> None:
        self.query = query
        self.inside: dict[int, Key] = {}
        self.unreported: set[int] = set()
        """The slots that have changed sides since the last report."""


class TagIndex(Generic[Key]):
    """Many count containers, each under a key, searched by query.

    Results always equal testing every container, and come in the order that the keys were added.

    >>> index = TagIndex()
    >>> index.add("orc", TagCountContainer(["Team.Enemy"]))
    >>> index.add("crate", TagCountContainer())
    >>> index.find("Team.Enemy"), index.find("!Team")
    (['orc'], ['crate'])
    """

    # A change only notes which tags it touched. The next search updates the sets of slots for
    # those tags, and tests the container again only for the recent queries that name one of them.

    def __init__(self) -> None:
        self._logs: dict[Key, ChangeLog] = {}
        self._keys: dict[int, Key] = {}
        self._containers: dict[int, TagCountContainer] = {}
        self._next_slot = 0
        self._changed: set[ChangeLog] = set()
        self._new: set[int] = set()
        self._selector = Selector(self._containers)
        self._answers: dict[TagQuery, _Answer[Key]] = {}
        """Recent queries, the most recent last."""
        self._watched: dict[TagQuery, _Answer[Key]] = {}
        self._concerned: dict[GameplayTag, set[_Answer[Key]]] = {}
        self._watchers: dict[Subscription, _Watcher[Key]] = {}
        self._names_changed = False
        meanings.follow(self)

    def add(self, key: Key, counts: TagCountContainer) -> None:
        """Follow a container under a key that is not in use."""
        if not isinstance(counts, TagCountContainer):
            raise ArgumentTypeError(
                f"An index follows a TagCountContainer, not {type(counts).__name__}."
            )
        if key in self._logs:
            raise _DuplicateKeyError(f"The index already has the key {key!r}. Remove it first.")
        slot = self._next_slot
        self._next_slot += 1
        self._logs[key] = ChangeLog(counts, self._changed, slot)
        self._keys[slot], self._containers[slot] = key, counts
        self._new.add(slot)

    def remove(self, key: Key) -> None:
        """Stop following a key. For watchers, it leaves."""
        if (log := self._logs.pop(key, None)) is None:
            raise _MissingKeyError(f"The index has no key {key!r}.")
        slot, maybe_held = log.slot, log.close()
        del self._keys[slot], self._containers[slot]
        if slot in self._new:
            self._new.remove(slot)
            return
        for holding in map(self._selector.holders.get, maybe_held):
            if holding:
                holding.discard(slot)
        # At once, so that an answer which is never asked for again does not keep the key alive.
        for answer in self._all_answers():
            answer.doubtful.discard(slot)
            if slot in answer.members:
                answer.drop(slot)

    def find(self, query: QueryLike) -> list[Key]:
        """A new list of the keys whose containers match."""
        return self._answer(as_query(query)).keys.copy()

    def count(self, query: QueryLike) -> int:
        """How many containers match."""
        return len(self._answer(as_query(query)).keys)

    def watch(
        self,
        query: QueryLike,
        on_enter: Callable[[Key], object] | None = None,
        on_exit: Callable[[Key], object] | None = None,
    ) -> Subscription:
        """Report the present matches now, and then at each ``flush`` who entered and who left."""
        query = as_query(query)
        subscription = Subscription(enter_or_exit(on_enter, on_exit), self._unwatch)
        watcher, answer = _Watcher[Key](query), self._answer(query)
        self._watched[query] = self._answers.pop(query, answer)
        self._watchers[subscription] = answer.watchers[subscription] = watcher
        watcher.unreported.update(answer.slots)
        try:
            self._report([subscription])
        except BaseException:
            subscription.cancel()
            raise
        return subscription

    def flush(self) -> None:
        """Tell each watcher the net changes since the last flush: who left, then who entered."""
        if self._watchers:
            defer(lambda: self._report(list(self._watchers)))

    def __len__(self) -> int:
        return len(self._logs)

    def __contains__(self, key: object) -> bool:
        return key in self._logs

    def __iter__(self) -> Iterator[Key]:
        return iter(list(self._logs))

    def __getitem__(self, key: Key) -> TagCountContainer:
        return self._containers[self._logs[key].slot]

    def __del__(self) -> None:
        for log in self._logs.values():
            log.close()

    def forget_names(self) -> None:
        """Called for you when a reload may have changed what the queries' names mean."""
        self._names_changed = True

    def _unwatch(self, subscription: Subscription) -> None:
        query = self._watchers.pop(subscription).query
        answer = self._watched[query]
        del answer.watchers[subscription]
        if not answer.watchers:
            self._untrack(self._watched.pop(query))

    def _report(self, subscriptions: list[Subscription]) -> None:
        calls: list[Call] = []
        failures = Failures()
        for subscription in subscriptions:
            watcher = self._watchers[subscription]
            try:
                self._answer(watcher.query)
            except GameplayTagError as error:  # A reload dropped a tag; the others still hear.
                failures.append(error)
                continue
            if not watcher.unreported:
                continue
            inside, entered = watcher.inside, []
            for slot in sorted(watcher.unreported):
                if slot in inside:
                    calls.append((subscription, (inside.pop(slot), False)))
                else:
                    inside[slot] = self._keys[slot]
                    entered.append((subscription, (inside[slot], True)))
            watcher.unreported.clear()
            calls += entered
        dispatcher = this_thread.dispatcher
        failures += dispatcher.deliver(calls)
        dispatcher.finish(failures)

    def _answer(self, query: TagQuery) -> _Answer[Key]:
        if self._changed:
            self._catch_up()
        if self._names_changed:
            self._names_changed = False
            for stale in self._all_answers():
                self._untrack(stale)
            self._answers.clear()
        answer = self._answers.pop(query, None) or self._watched.get(query) or _Answer()
        if answer.drops > _MOST_INSERTIONS:
            self._list(answer)
        answer.drops = 0
        if answer.tags is None:
            answer.tags = set(request_all(query.names))
            for tag in answer.tags:
                self._concerned.setdefault(tag, set()).add(answer)
            self._replace(answer, self._selector.select(query.tree))
        elif answer.doubtful:
            self._settle(query, answer)
        if not answer.watchers:
            self._answers[query] = answer
            if len(self._answers) > _KEPT_ANSWERS:
                self._untrack(self._answers.pop(next(iter(self._answers))))
        return answer

    def _all_answers(self) -> list[_Answer[Key]]:
        return [*self._answers.values(), *self._watched.values()]

    def _catch_up(self) -> None:
        holders = self._selector.holders
        touched: defaultdict[GameplayTag, set[int]] = defaultdict(set)
        for log in self._changed:
            slot, totals = log.slot, log.container.total_counts
            for tag in log.take():
                touched[tag].add(slot)
                if tag in totals:
                    holders[tag].add(slot)
                else:
                    holders[tag].discard(slot)
        self._changed.clear()
        for tag, slots in touched.items():
            for answer in self._concerned.get(tag, ()):
                answer.doubtful |= slots
        if self._new:
            for answer in self._all_answers():
                answer.doubtful |= self._new
            self._new.clear()

    def _untrack(self, answer: _Answer[Key]) -> None:
        for tag in answer.tags or ():
            self._concerned[tag].remove(answer)
        answer.tags = None

    def _settle(self, query: TagQuery, answer: _Answer[Key]) -> None:
        doubtful, members, tree = answer.doubtful, answer.members, query.tree
        if len(doubtful) <= _FEW:
            matches, containers = query.matches, self._containers
            flips = {slot for slot in doubtful if matches(containers[slot]) != (slot in members)}
        elif len(doubtful) * 4 < len(members):
            flips = (members & doubtful) ^ self._selector.select(tree, doubtful)
        else:
            self._replace(answer, self._selector.select(tree))
            return
        if len(flips) > _FEW + min(len(members) // 50, _MOST_INSERTIONS):
            self._replace(answer, members ^ flips)
            return
        doubtful.clear()
        members ^= flips
        for watcher in answer.watchers.values():
            watcher.unreported ^= flips
        for slot in flips:
            at = bisect_left(answer.slots, slot)
            if slot in members:
                answer.slots.insert(at, slot)
                answer.keys.insert(at, self._keys[slot])
            else:
                del answer.slots[at], answer.keys[at]

    def _replace(self, answer: _Answer[Key], members: set[int]) -> None:
        for watcher in answer.watchers.values():
            watcher.unreported ^= members ^ answer.members
        answer.doubtful.clear()
        answer.members = members
        self._list(answer)

    def _list(self, answer: _Answer[Key]) -> None:
        slots = answer.slots = sorted(answer.members)
        keys = self._keys
        answer.keys = list(itemgetter(*slots)(keys)) if slots[1:2] else [keys[n] for n in slots]


class _DuplicateKeyError(GameplayTagError, ValueError):
    pass


class _MissingKeyError(GameplayTagError, KeyError):
    pass
