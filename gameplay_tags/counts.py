"""The container that stacks tags and tells listeners of each change."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NoReturn, Self

from .active import resolved
from .containers import SetAlgebra, TagContainer
from .errors import ReentrancyError, TagCountError, TagNotHeldError, quote
from .events import Subscription, flatten, raise_failures, this_thread
from .grants import Grant
from .limits import MAX_COUNT
from .links import IndexLink
from .listeners import Listeners, TagEvent
from .queries.query import QueryLike, as_query
from .tag import GameplayTag, TagLike, TagsLike, by_name, each, handle_of, request, request_all
from .tally import (
    Counts,
    OnUnknown,
    Tally,
    apply,
    check_count,
    difference,
    read_counts,
    read_tags_or_counts,
    tally,
)


class TagCountContainer(SetAlgebra[TagContainer]):
    """An actor's tags, each with a count. Adding a tag counts it and every parent.

    A count is either *plain* or owned by a ``Grant``. Reads see both kinds; everything here that
    removes, sets or saves counts touches the plain ones only.

    >>> tags = TagCountContainer(["Effect.Chill", "Effect.Chill"])
    >>> tags.remove("Effect.Chill")
    >>> tags.count("Effect")
    1
    """

    __slots__ = ("_granted", "_grants", "_indexes", "_listeners", "_must_mark")

    def __init__(self, tags: TagsLike | Counts = ()) -> None:
        self._exact, self._totals = {}, {}
        self._granted: Tally | None = None
        """The part of each exact count that grants own."""
        self._grants: dict[Grant, None] | None = None
        self._listeners: Listeners | None = None
        self._indexes: tuple[IndexLink, ...] = ()
        self._must_mark = False
        if isinstance(tags, TagCountContainer):
            self._commit(tags._exact)
        elif tags != ():
            self._commit(read_tags_or_counts(tags))

    # add and remove are the hottest writes, so they do for one tag what _commit does for many.

    def add(self, tag: TagLike) -> None:
        """Raise the tag's count by one."""
        try:
            tag = resolved[tag]
        except KeyError:
            tag = request(tag)
        listeners = self._listeners
        if listeners is not None and listeners.running:
            _refuse_reentry()
        # The root has the largest total, and if it is not held, then nothing below it is.
        totals = self._totals
        link: Any = tag
        if (root := tag.path[0]) not in totals:
            self._exact[tag] = 1
            while link is not None:
                totals[link] = 1
                link = link.parent
        else:
            # The first test is the quick one, between small ints.
            if (total := totals[root]) > 1_000_000_000 and total == MAX_COUNT:
                _refuse_overflow(root)
            totals[root] = total + 1
            self._exact[tag] = self._exact[tag] + 1 if tag in self._exact else 1
            while link is not root:
                totals[link] = totals[link] + 1 if link in totals else 1
                link = link.parent
        if self._must_mark:
            self._mark(tag.path)
        if listeners is not None:
            self._notify(listeners, tag.path, 1)

    def remove(self, tag: TagLike) -> None:
        """Lower the tag's plain count by one. Raises ``TagCountError`` if that is zero."""
        if tag.__class__ is not GameplayTag:
            tag = request(tag)
        listeners = self._listeners
        if listeners is not None and listeners.running:
            _refuse_reentry()
        if self._granted is not None and not self._plain_count(tag):
            self._refuse_underflow(tag, 1)
        count = self._exact.pop(tag, 0)
        if count != 1:
            if not count:
                self._refuse_underflow(tag, 1)
            self._exact[tag] = count - 1
        totals = self._totals
        link: GameplayTag | None = tag
        while link is not None:
            if (total := totals.pop(link)) != 1:
                totals[link] = total - 1
                while (link := link.parent) is not None:  # These are larger still, and all stay.
                    totals[link] = totals[link] - 1
                break
            link = link.parent
        if self._must_mark:
            self._mark(tag.path)
        if listeners is not None:
            self._notify(listeners, tag.path, -1)

    def discard(self, tag: TagLike) -> None:
        """Lower the tag's plain count by one, unless it is zero."""
        tag = handle_of(tag)
        self._change({tag: -1} if self._plain_count(tag) else {})

    def add_all(self, tags: TagsLike) -> None:
        """Add each tag once for each time that it is listed, as one change."""
        self._change(tally(request_all(_not_a_mapping(tags))))

    def remove_all(self, tags: TagsLike) -> None:
        """Remove each tag once for each time that it is listed, as one change."""
        self._change(tally(map(handle_of, each(_not_a_mapping(tags))), -1))

    def remove_subtree(self, roots: TagsLike) -> None:
        """Zero the plain counts at and below the roots, as one change."""
        self._change({tag: -n for tag in self._below(roots) if (n := self._plain_count(tag))})

    def set_count(self, tag: TagLike, count: int) -> None:
        """Set the tag's plain count."""
        tag = request(tag) if check_count(tag, count) else handle_of(tag)
        delta = count - self._plain_count(tag)
        self._change({tag: delta} if delta else {})

    def clear(self) -> None:
        """Zero every plain count, as one change."""
        self._change(difference(self._plain(), {}))

    def to_dict(self) -> dict[str, int]:
        """The plain counts by name, in name order, ready to save."""
        plain = self._plain()
        return {tag.name: plain[tag] for tag in sorted(plain, key=by_name)}

    def restore(self, saved: Counts, *, on_unknown: OnUnknown = None) -> None:
        """Replace the plain counts with saved ones, through redirects, as one change.

        Unknown names raise, unless ``on_unknown`` takes those entries; the rest then load.
        """
        self._change(difference(self._plain(), read_counts(saved, on_unknown)))

    @classmethod
    def from_dict(cls, saved: Counts, *, on_unknown: OnUnknown = None) -> Self:
        """A new container with these plain counts. See ``restore``."""
        container = cls()
        container._commit(read_counts(saved, on_unknown))
        return container

    def grant(
        self, tags: TagsLike | Counts, source: object = None, *, loose: bool = False
    ) -> Grant:
        """Hold tags on behalf of ``source`` until the grant is released.

        If a listener fails, the grant is undone before the error is raised.
        """
        counts = read_tags_or_counts(tags)
        grant = self._open_grant(source, loose=loose)
        try:
            grant._hold(counts)
        except BaseException as error:
            self._undo(grant, error)
        return grant

    def grants(self, tag: TagLike | None = None) -> list[Grant]:
        """The active grants, oldest first: all, or those of this tag or one below it."""
        grants = list(self._grants or ())
        if tag is None:
            return grants
        root = handle_of(tag)
        return [grant for grant in grants if any(root in held.path for held in grant._counts)]

    def holders(self, tag: TagLike) -> list[Any]:
        """The source of each grant that holds this tag or one below it, oldest first."""
        return [grant.source for grant in self.grants(handle_of(tag))]

    def subscribe(
        self,
        callback: Callable[[GameplayTag, int], object],
        tag: TagLike | None = None,
        event: TagEvent = TagEvent.NEW_OR_REMOVED,
    ) -> Subscription:
        """Call ``callback(tag, new_count)`` after the tag changes, or any tag if it is None."""
        if not isinstance(event, TagEvent):
            raise TypeError(f"The event must be a TagEvent, not {event!r}.")
        return self._listen(callback, None if tag is None else handle_of(tag), event)

    def on_change(self, callback: Callable[[], object]) -> Subscription:
        """Call ``callback()`` once after each change, however many tags it touched."""
        return self._listen(callback, None, None)

    def watch(self, query: QueryLike, callback: Callable[[bool], object]) -> Subscription:
        """Call back with whether the query matches: now, and each time that the answer flips.

        >>> tags = TagCountContainer()
        >>> _ = tags.watch("State.CrowdControl | State.Dead", print)
        False
        >>> tags.add_all(["State.Dead", "State.CrowdControl.Stunned"])
        True
        """
        matches = as_query(query).matches
        answer = matches(self)

        def check() -> None:
            nonlocal answer
            if matches(self) is not answer:
                answer = not answer
                callback(answer)

        subscription = self.on_change(check)
        try:
            callback(answer)
        except BaseException:
            subscription.cancel()
            raise
        return subscription

    def unsubscribe_all(self) -> None:
        """Cancel every listener and watcher."""
        if self._listeners is not None:
            self._listeners.cancel_all()
            if not self._listeners.running:
                self._listeners = None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.to_dict(),)

    def __repr__(self) -> str:
        return f"TagCountContainer({ {tag.name: self._exact[tag] for tag in self}!r})"

    def _result(self) -> type[TagContainer]:
        return TagContainer

    def _listen(
        self, callback: Callable[..., object], tag: GameplayTag | None, event: TagEvent | None
    ) -> Subscription:
        if self._listeners is None:
            self._listeners = Listeners()
        return self._listeners.add(callback, tag, event)

    def _open_grant(self, source: object, *, loose: bool = False) -> Grant:
        """A grant that holds nothing yet."""
        grant = Grant(self, source, loose=loose)
        if self._grants is None:
            self._grants = {}
        self._grants[grant] = None
        return grant

    def _forget_grant(self, grant: Grant) -> None:
        grant._container, grant._counts = None, {}
        if self._grants:
            self._grants.pop(grant, None)
        if not self._grants:
            self._grants = self._granted = None

    def _undo(self, grant: Grant, error: BaseException) -> NoReturn:
        # At once, even inside another container's callback: the caller never gets this grant.
        try:
            if grant._counts:
                grant._hold({})
        except Exception as second:
            if isinstance(error, Exception):
                raise_failures(flatten(error) + flatten(second))
        finally:
            self._forget_grant(grant)
        raise error

    def _plain(self) -> Tally:
        if not self._granted:
            return self._exact
        return {tag: count for tag in self._exact if (count := self._plain_count(tag))}

    def _plain_count(self, tag: GameplayTag) -> int:
        return self._exact.get(tag, 0) - (self._granted.get(tag, 0) if self._granted else 0)

    def _check_idle(self) -> None:
        if self._listeners is not None and self._listeners.running:
            _refuse_reentry()

    def _change(self, deltas: Tally) -> None:
        self._announce(self._commit(deltas))

    def _commit(self, deltas: Tally, owner: Grant | None = None) -> Tally | None:
        """Validate and apply exact deltas. Returns those of the totals, or None for no change."""
        self._check_idle()
        if not deltas:
            return None
        totals = self._totals
        changes: Tally = {}
        for tag, delta in deltas.items():
            if delta < 0 and owner is None and self._plain_count(tag) < -delta:
                self._refuse_underflow(tag, -delta)
            for link in tag.path:
                changes[link] = changes[link] + delta if link in changes else delta
        for tag in deltas:
            root = tag.path[0]  # It has the largest total.
            if changes[root] > 0 and changes[root] + totals.get(root, 0) > MAX_COUNT:
                _refuse_overflow(root)
        apply(self._exact, deltas)
        apply(totals, changes)
        if owner is not None:
            if self._granted is None:
                self._granted = {}
            apply(self._granted, deltas)
        if self._must_mark:
            self._mark(tuple(changes))
        return changes

    def _mark(self, tags: tuple[GameplayTag, ...]) -> None:
        self._must_mark = False
        for link in self._indexes:
            if link.note(tags, self._totals):
                self._must_mark = True

    def _announce(self, changes: Tally | None) -> None:
        if changes is not None and self._listeners is not None:
            self._notify(self._listeners, sorted(changes, key=by_name), changes)

    def _notify(
        self, listeners: Listeners, tags: Iterable[GameplayTag], deltas: Tally | int
    ) -> None:
        if calls := listeners.calls(tags, deltas, self._totals):
            dispatcher = this_thread.dispatcher
            listeners.running = True
            try:
                failures = dispatcher.deliver(calls)
            finally:
                listeners.running = False
            if failures or dispatcher.queue:
                dispatcher.finish(failures)

    def _refuse_underflow(self, tag: GameplayTag, wanted: int) -> NoReturn:
        plain = self._plain_count(tag)
        message = f"Cannot remove {wanted} of {quote(tag.name)}: its plain count is {plain}."
        if owners := [grant.source for grant in self.grants() if tag in grant._counts]:
            message += f" The rest is granted by {owners!r}: release those grants instead."
        elif self.count(tag) > plain:
            message += " Tags below it are held: use remove_subtree() for those."
        raise TagNotHeldError(message)


def _not_a_mapping(tags: TagsLike) -> TagsLike:
    if not isinstance(tags, (list, tuple)) and isinstance(tags, Mapping):
        raise TypeError("A mapping would lose its counts here. Use restore() or set_count().")
    return tags


def _refuse_overflow(tag: GameplayTag) -> NoReturn:
    raise TagCountError(f"The count of {quote(tag.name)} would pass the limit of {MAX_COUNT:,}.")


def _refuse_reentry() -> NoReturn:
    raise ReentrancyError(
        "A container cannot be changed from one of its own callbacks. "
        "Use gameplay_tags.defer(lambda: ...) to make the change when they have ended."
    )
