"""Searching many count containers at once."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from typing import Generic, TypeVar

from gameplay_tags.callbacks import Call, Failures, Subscription, defer, enter_or_exit, this_thread
from gameplay_tags.counts import TagCountContainer
from gameplay_tags.errors import ArgumentTypeError, GameplayTagError
from gameplay_tags.index.standing import Answer, Standing, Watcher
from gameplay_tags.index.table import Row, Table
from gameplay_tags.queries import QueryLike, TagQuery, as_query
from gameplay_tags.tag import GameplayTag, meanings, request_all

Key = TypeVar("Key", bound=Hashable)

_KEPT_ANSWERS = 128


class TagIndex(Generic[Key]):
    """Many count containers, each under a key, searched by query.

    Results always equal testing every container, and come in the order that the keys were added.
    ``len``, ``in``, iteration and ``index[key]`` work as on a dict of the containers.

    >>> index = TagIndex()
    >>> index.add("orc", TagCountContainer(["Team.Enemy"]))
    >>> index.add("crate", TagCountContainer())
    >>> index.find("Team.Enemy"), index.find("!Team")
    (['orc'], ['crate'])
    """

    # A change only logs which tags it touched. The next search applies the logs to the table, and
    # marks the changed rows for retesting in each cached or watched query that names those tags.

    def __init__(self) -> None:
        self._table = Table[Key]()
        self._new: set[Row[Key]] = set()
        """Rows that no query has seen. Every query must test them: an empty row may match."""
        self._answers: dict[TagQuery, Answer[Key]] = {}
        """Recent queries, the most recent last."""
        self._watchers: dict[Subscription, Watcher[Key]] = {}
        self._concerned: dict[GameplayTag, set[Standing[Key]]] = {}
        meanings.follow(self._table)

    def add(self, key: Key, counts: TagCountContainer) -> None:
        """Index a container and track its changes. Its key comes last in results.

        Args:
            key: What searches give for this container, such as the actor. It must be hashable.
            counts: The container. It may also be added under other keys, and to other indexes.

        Raises:
            ArgumentTypeError: If ``counts`` is not a ``TagCountContainer``.
            GameplayTagError: If the key is in use. This one is also a ``ValueError``.
        """
        if not isinstance(counts, TagCountContainer):
            raise ArgumentTypeError(
                f"An index follows a TagCountContainer, not {type(counts).__name__}."
            )
        if key in self._table.rows:
            raise _DuplicateKeyError(f"The index already has the key {key!r}. Remove it first.")
        self._new.add(self._table.add(key, counts))

    def remove(self, key: Key) -> None:
        """Remove a key. Watchers that it matched get ``on_exit`` at the next ``flush``.

        Args:
            key: A key given to ``add``. Its container keeps its tags.

        Raises:
            GameplayTagError: If the index has no such key. This one is also a ``KeyError``.
        """
        row = self._row(key)
        if row in self._new:
            self._new.remove(row)
        else:
            for standing in self._all_standing():
                standing.drop(row)
        self._table.remove(row)
        if self._table.needs_packing:
            self._table.pack()
            self._forget_answers()

    def find(self, query: QueryLike) -> list[Key]:
        """The keys whose containers match now, even inside a callback.

        Args:
            query: A query, its text, a tag or requirements.

        Returns:
            A new list, in the order that the keys were added.

        Raises:
            QueryError: If the text is not a query.
            UnknownTagError: If the query names a tag that is not registered.
        """
        return self._answer(query).find()

    def count(self, query: QueryLike) -> int:
        """How many containers match now: the length of ``find``'s list, without making it.

        Args:
            query: A query, its text, a tag or requirements.

        Raises:
            QueryError: If the text is not a query.
            UnknownTagError: If the query names a tag that is not registered.
        """
        return self._answer(query).count()

    def watch(
        self,
        query: QueryLike,
        on_enter: Callable[[Key], object] | None = None,
        on_exit: Callable[[Key], object] | None = None,
    ) -> Subscription:
        """Report the present matches now, and then at each ``flush`` who entered and who left.

        >>> index, orc = TagIndex(), TagCountContainer()
        >>> index.add("orc", orc)
        >>> _ = index.watch("State.Dead", on_enter=print)
        >>> orc.add("State.Dead")
        >>> index.flush()
        orc

        Args:
            query: A query, its text, a tag or requirements.
            on_enter: Called with each key that matches now, and later with each that begins to.
            on_exit: Called with each key that has stopped matching, or was removed.

        Returns:
            The subscription, whose ``cancel`` ends the reports.

        Raises:
            QueryError: If the text is not a query.
            UnknownTagError: If the query names a tag that is not registered.
            ExceptionGroup: If ``on_enter`` fails for a present match. Nothing is then watched.
        """
        watcher = Watcher(as_query(query), self._table)
        subscription = Subscription(enter_or_exit(on_enter, on_exit), self._unwatch)
        self._catch_up()
        self._track(watcher)
        self._watchers[subscription] = watcher
        try:
            self._report([subscription])
        except BaseException:
            subscription.cancel()
            raise
        return subscription

    def flush(self) -> None:
        """Tell each watcher the net changes since the last flush: who left, then who entered.

        Call it once a frame. Inside a callback, it waits until the callbacks have ended.

        Raises:
            ExceptionGroup: If callbacks fail, or a reload has dropped a tag that a watcher names.
                Every other report is made first.
        """
        if self._watchers:
            defer(lambda: self._report(list(self._watchers)))

    def __len__(self) -> int:
        """The number of keys."""
        return len(self._table.rows)

    def __contains__(self, key: object) -> bool:
        """Whether the key is in the index."""
        return key in self._table.rows

    def __iter__(self) -> Iterator[Key]:
        """The keys as they are now, in the order of adding. The loop may add and remove keys."""
        return iter(list(self._table.rows))

    def __getitem__(self, key: Key) -> TagCountContainer:
        """The key's container. An unknown key raises as it does in ``remove``."""
        return self._row(key).container

    def __del__(self) -> None:
        for row in self._table.rows.values():
            row.close()

    def _row(self, key: Key) -> Row[Key]:
        if (row := self._table.rows.get(key)) is None:
            raise _MissingKeyError(f"The index has no key {key!r}.")
        return row

    def _answer(self, query: QueryLike) -> Answer[Key]:
        query = as_query(query)
        self._catch_up()
        if (answer := self._answers.pop(query, None)) is None:
            answer = Answer(query, self._table)
            self._track(answer)
            if len(self._answers) == _KEPT_ANSWERS:
                self._untrack(self._answers.pop(next(iter(self._answers))))
        self._answers[query] = answer
        return answer

    def _unwatch(self, subscription: Subscription) -> None:
        self._untrack(self._watchers.pop(subscription))

    def _report(self, subscriptions: list[Subscription]) -> None:
        self._catch_up()
        calls: list[Call] = []
        failures = Failures()
        for subscription in subscriptions:
            watcher = self._watchers[subscription]
            try:
                if watcher.tags is None:
                    self._track(watcher)
                for news in watcher.take_news():
                    calls.append((subscription, news))
            except GameplayTagError as error:  # A reload dropped a tag; the others still hear.
                failures.append(error)
        dispatcher = this_thread.dispatcher
        failures += dispatcher.deliver(calls)
        dispatcher.finish(failures)

    def _catch_up(self) -> None:
        table = self._table
        if table.names_changed:
            table.names_changed = False
            self._forget_answers()
            for watcher in self._watchers.values():
                self._untrack(watcher)
        if table.changed:
            for tag, rows in table.catch_up().items():
                for standing in self._concerned.get(tag, ()):
                    standing.doubt(rows)
        if self._new:
            for standing in self._all_standing():
                standing.doubt(self._new)
            self._new.clear()

    def _forget_answers(self) -> None:
        while self._answers:
            self._untrack(self._answers.popitem()[1])

    def _all_standing(self) -> list[Standing[Key]]:
        return [*self._answers.values(), *self._watchers.values()]

    def _track(self, standing: Standing[Key]) -> None:
        standing.tags = set(request_all(standing.query.names))
        for tag in standing.tags:
            self._concerned.setdefault(tag, set()).add(standing)

    def _untrack(self, standing: Standing[Key]) -> None:
        for tag in standing.tags or ():
            self._concerned[tag].remove(standing)
        standing.tags = standing.doubtful = None


def stamp_of_matches(index: TagIndex[Key], query: QueryLike) -> object:
    """An object that is replaced when the keys in the ``index`` that match the ``query`` change.

    While it is the same object, an earlier result of ``find`` still holds. It may also be replaced
    with no change, when the index forgets the query.
    """
    return index._answer(query).stamp()  # noqa: SLF001


class _DuplicateKeyError(GameplayTagError, ValueError):
    pass


class _MissingKeyError(GameplayTagError, KeyError):
    pass
