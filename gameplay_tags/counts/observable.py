"""The ways to listen to a count container, and how it announces a change."""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import partial
from typing import Final

from gameplay_tags.callbacks import Listeners, Subscription, check_callable, defer, this_thread
from gameplay_tags.containers import SetAlgebra, TagContainer, Tally
from gameplay_tags.counts.change import Change
from gameplay_tags.counts.listeners import NUMBERS_TOO, CountListeners, TagEvent
from gameplay_tags.errors import ArgumentTypeError
from gameplay_tags.native import mypyc_attr
from gameplay_tags.queries import QueryLike, as_query, compares
from gameplay_tags.tag import GameplayTag, TagLike, handle_of

_NEW_LISTENER: Final = "new listener"


@mypyc_attr(allow_interpreted_subclasses=True)
class ObservableTags(SetAlgebra[TagContainer]):
    """The part of ``TagCountContainer`` that deals with listeners."""

    __slots__ = ("_listeners",)
    _listeners: CountListeners | None

    def subscribe(
        self,
        callback: Callable[[GameplayTag, int], object],
        tag: TagLike | None = None,
        event: TagEvent = TagEvent.NEW_OR_REMOVED,
    ) -> Subscription:
        """Call ``callback(tag, new_count)`` after the tag changes, or any tag if it is None.

        By default it is called only when the tag is added or removed; ``event`` chooses. The
        callback runs in the middle of the change, so it must use ``defer`` to change this
        container.
        """
        if not isinstance(event, TagEvent):
            raise ArgumentTypeError(f"The event must be a TagEvent, not {event!r}.")
        topic = None if tag is None else handle_of(tag)
        listeners = self._listening()
        table = listeners.presence if event is TagEvent.NEW_OR_REMOVED else listeners.counting
        return self._add_listener(table, callback, topic)

    def on_change(self, callback: Callable[[], object]) -> Subscription:
        """Call ``callback()`` once after each change, however many tags it touched."""
        return self._add_listener(self._listening().whole, callback, None)

    def observe(
        self, callback: Callable[[Collection[GameplayTag]], object], *, numbers: object = False
    ) -> Subscription:
        """For rules and replication: ``callback(tags)`` gets each change's tags and their parents.

        It is called before the game's listeners, and ``unsubscribe_all`` does not cancel it. With
        ``numbers``, it also gets the attributes that have changed since a query read them.
        """
        if not numbers:
            return self._listening().observers.add(callback)
        if (listeners := self._listeners) is None:
            listeners = self._listeners = CountListeners()
        subscription = Subscription(callback, listeners.followers.pop)
        listeners.followers[subscription] = None
        return subscription

    def watch(self, query: QueryLike, callback: Callable[[bool], object]) -> Subscription:
        """Call ``callback(matches)`` now, and each time that the query's result changes.

        The callback runs after the change has finished, so it may change this container too.

        >>> tags = TagCountContainer()
        >>> _ = tags.watch("State.CrowdControl | State.Dead", print)
        False
        >>> tags.add_all(["State.Dead", "State.CrowdControl.Stunned"])
        True
        """
        check_callable(callback)
        query = as_query(query)
        answer = query.matches(self)

        def tell(matches: bool) -> None:
            if subscription.active:
                callback(matches)

        def check() -> None:
            nonlocal answer
            if query.matches(self) is not answer:
                answer = not answer
                defer(partial(tell, answer))

        topic = NUMBERS_TOO if compares(query.tree) else None
        subscription = self._listening().whole.add(check, topic)
        try:
            callback(answer)
        except BaseException:
            subscription.cancel()
            raise
        self._announce_listener()
        return subscription

    def unsubscribe_all(self) -> None:
        """Cancel every listener and watcher."""
        if (listeners := self._listeners) is not None:
            for table in (listeners.presence, listeners.counting, listeners.whole):
                table.cancel_all()
            if not listeners:
                self._listeners = None

    @property
    def has_listeners(self) -> bool:
        """Whether it has any listener that ``unsubscribe_all`` would cancel."""
        listeners = self._listeners
        return listeners is not None and any(
            (listeners.presence, listeners.counting, listeners.whole)
        )

    def on_listener(self, callback: Callable[[], object]) -> Subscription:
        """For engine adapters: call ``callback()`` whenever a listener or watcher is added."""
        return self._listening().observers.add(callback, _NEW_LISTENER)

    def check_can_change(self) -> None:
        """Raise ``ReentrancyError`` if one of this container's own listeners is running."""
        if self._listeners is not None:
            self._listeners.refuse(is_plain=False)

    def lock_plain_counts(self, refuse: Callable[[], object]) -> Subscription:
        """For replicas: forbid changes of the plain counts, until the subscription is cancelled.

        Args:
            refuse: Called with no arguments before any such change. It raises to stop the change.
        """
        return self._listening().locks.add(refuse)

    def _listening(self) -> CountListeners:
        if self._listeners is None:
            self._listeners = CountListeners()
        self._listeners.make_tables()
        return self._listeners

    def _add_listener(
        self, table: Listeners, callback: Callable[..., object], topic: GameplayTag | None
    ) -> Subscription:
        subscription = table.add(callback, topic)
        self._announce_listener()
        return subscription

    def _announce_listener(self) -> None:
        for subscription, _ in self._listening().observers.calls(topic=_NEW_LISTENER):
            if subscription.callback is not None:
                subscription.callback()

    def _announce(self, change: Change) -> None:
        if change.exact and (listeners := self._listeners) is not None:
            if listeners:
                self._notify(listeners, change.in_order, change.totals)
            else:
                self._listeners = None

    def _notify(
        self, listeners: CountListeners, tags: Collection[GameplayTag], deltas: Tally | int
    ) -> None:
        if calls := listeners.calls(tags, deltas, self.total_counts):
            dispatcher = this_thread.dispatcher
            listeners.running = True
            try:
                failures = dispatcher.deliver(calls)
            finally:
                listeners.running = False
            if failures or dispatcher.queue:
                dispatcher.finish(failures)
        elif not listeners:  # All have been cancelled, so later changes need not look.
            self._listeners = None
