"""The container that stacks tags and tells listeners of each change."""

from __future__ import annotations

from builtins import type  # A global is quicker to read than a builtin.
from collections.abc import Collection, Mapping
from typing import Any, Final, NoReturn, Self, SupportsIndex

from gameplay_tags.callbacks import notify
from gameplay_tags.containers import (
    Counts,
    NumberSource,
    OnUnknown,
    TagContainer,
    Tally,
    add_counts,
    check_count,
    difference,
    explicit_below,
    read_counts,
    read_tags_or_counts,
    tally,
)
from gameplay_tags.counts.change import Change
from gameplay_tags.counts.change_log import ChangeLog
from gameplay_tags.counts.grants import Grant, hold_counts
from gameplay_tags.counts.observable import ObservableTags
from gameplay_tags.errors import ArgumentTypeError, TagCountError, TagNotHeldError, quote
from gameplay_tags.limits import MAX_COUNT
from gameplay_tags.native import mypyc_attr
from gameplay_tags.tag import (
    GameplayTag,
    TagLike,
    TagsLike,
    by_name,
    each,
    handle_of,
    meanings,
    request,
    request_all,
    resolved,
)

_CONFIRMED: Final = GameplayTag
_RESOLVED: Final = resolved
_ADDITIONS: Final[dict[object, tuple[GameplayTag, GameplayTag, Tally]]] = {}
"""For each name or handle that has been added: its tag, its root, and a 1 for each of its path."""
meanings.tables.append(_ADDITIONS)


@mypyc_attr(allow_interpreted_subclasses=True)
class TagCountContainer(ObservableTags):
    """An actor's tags, each with a count. Adding a tag counts it and every parent.

    A count is either *plain*, as from ``add``, or owned by a ``Grant``. Reads see both kinds. The
    methods that remove, set or save counts affect only the plain ones. In a copy, every count is
    plain and there are no listeners.

    >>> tags = TagCountContainer(["Effect.Chill", "Effect.Chill"])
    >>> tags.remove("Effect.Chill")
    >>> tags.count("Effect")
    1

    Args:
        tags: What it starts with: tags, a mapping of tags to counts, or a container to copy.

    Raises:
        TagCountError: From any change that would take a count out of range. Nothing changes.
        ReentrancyError: From a change made by one of its own ``subscribe`` listeners.
        ExceptionGroup: From a change whose listeners failed. The change is not undone.
    """

    __slots__ = (
        "_granted",
        "_grants",
        "_is_logging",
        "_logs",
        "exact_counts",
        "numbers",
        "total_counts",
    )

    exact_counts: Tally
    """The count of each explicit tag. Read it, and never change it."""
    total_counts: Tally
    """For each explicit or implied tag, the sum of the counts at and below it. Read only."""
    numbers: NumberSource | None
    """Where queries read its actor's attributes. The ability layer sets it."""

    def __init__(self, tags: TagsLike | Counts = ()) -> None:
        self.exact_counts, self.total_counts = {}, {}
        self.numbers = None
        self._granted: Tally | None = None
        """The part of each exact count that grants own. None until it is first needed."""
        self._grants: dict[Grant, None] | None = None
        self._listeners = None
        self._logs: tuple[ChangeLog, ...] = ()
        self._is_logging = False
        if isinstance(tags, TagCountContainer):
            self._commit(Change(tags.exact_counts))
        elif tags != ():
            self._commit(Change(read_tags_or_counts(tags)))

    def has(self, tag: TagLike) -> bool:
        """Whether the tag, or any tag below it, is held."""
        # Repeats ReadableTags.has, because an inherited compiled method is slower to call.
        if type(tag) is _CONFIRMED:
            return tag in self.total_counts
        try:
            return _RESOLVED[tag] in self.total_counts
        except KeyError:
            pass
        return request(tag) in self.total_counts

    # add and remove are the hottest writes, so each inlines _commit for a single tag.

    def add(self, tag: TagLike) -> None:
        """Raise the tag's count by one."""
        try:
            tag, root, ones = _ADDITIONS[tag]
        except KeyError:
            tag, root, ones = _addition_of(tag)
        listeners = self._listeners
        if listeners is not None and (listeners.running or listeners.locks):
            listeners.refuse()
        # The root has the largest total, and if it is not held, then nothing below it is.
        totals = self.total_counts
        if root not in totals:
            self.exact_counts[tag] = 1
            totals |= ones
        else:
            # Comparing small ints is faster, so the first test spares nearly every call the second.
            if (total := totals[root]) > 1_000_000_000 and total == MAX_COUNT:
                _refuse_overflow(root)
            self.exact_counts[tag] = self.exact_counts[tag] + 1 if tag in self.exact_counts else 1
            for member in tag.path:
                totals[member] = totals[member] + 1 if member in totals else 1
        if self._is_logging:
            self._log(tag.path)
        if listeners is not None:
            self._notify(listeners, tag.path, 1)

    def remove(self, tag: TagLike) -> None:
        """Lower the tag's plain count by one. Raises ``TagCountError`` if that is zero."""
        if type(tag) is not _CONFIRMED:
            tag = request(tag)
        listeners = self._listeners
        if listeners is not None and (listeners.running or listeners.locks):
            listeners.refuse()
        if self._grants and not self._plain_count(tag):
            self._refuse_underflow(tag, 1)
        totals, path = self.total_counts, tag.path
        try:
            if totals[path[0]] == 1:  # Then this tag is the only one below its root.
                del self.exact_counts[tag]
                for member in path:
                    del totals[member]
            else:
                if (count := self.exact_counts.pop(tag)) != 1:
                    self.exact_counts[tag] = count - 1
                for member in path:
                    if (count := totals[member]) == 1:
                        del totals[member]
                    else:
                        totals[member] = count - 1
        except KeyError:
            self._refuse_underflow(tag, 1)
        if self._is_logging:
            self._log(path)
        if listeners is not None:
            self._notify(listeners, path, -1)

    def discard(self, tag: TagLike) -> None:
        """Lower the tag's plain count by one, unless it is zero."""
        tag = handle_of(tag)
        self._change({tag: -1} if self._plain_count(tag) else {})

    def add_all(self, tags: TagsLike) -> None:
        """Add each of the tags once for each time that it is listed, as one change."""
        self._change(tally(request_all(_not_a_mapping(tags))))

    def remove_all(self, tags: TagsLike) -> None:
        """Remove each of the tags once for each time that it is listed, as one change.

        Raises:
            TagCountError: One of them has too low a plain count. Nothing changes.
        """
        self._change(tally(map(handle_of, each(_not_a_mapping(tags))), -1))

    def remove_subtree(self, roots: TagsLike) -> None:
        """Zero the plain counts at and below the roots, as one change."""
        self._change(
            {tag: -n for tag in explicit_below(self, roots) if (n := self._plain_count(tag))}
        )

    def set(self, tag: TagLike, on: object) -> None:
        """Use the tag as a flag: its plain count becomes 1 if ``on`` is true, and otherwise 0.

        >>> tags = TagCountContainer()
        >>> for is_dead in (True, True, False):
        ...     tags.set("State.Dead", is_dead)
        >>> tags.has("State.Dead")
        False
        """
        self.set_count(tag, 1 if on else 0)

    def set_count(self, tag: TagLike, count: SupportsIndex) -> None:
        """Set the tag's plain count."""
        wanted = check_count(tag, count)
        tag = request(tag) if wanted else handle_of(tag)
        delta = wanted - self._plain_count(tag)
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

        An unknown name raises ``UnknownTagError``. If ``on_unknown`` is given, it is called with
        the unknown entries instead, and the rest load.
        """
        self._change(difference(self._plain(), read_counts(saved, on_unknown)))

    @classmethod
    def from_dict(cls, saved: Counts, *, on_unknown: OnUnknown = None) -> Self:
        """A new container with the saved plain counts. ``on_unknown`` is as for ``restore``."""
        container = cls()
        container._commit(Change(read_counts(saved, on_unknown)))
        return container

    def grant(
        self, tags: TagsLike | Counts, source: object = None, *, loose: object = False
    ) -> Grant:
        """Hold tags on behalf of ``source`` until the grant is released.

        A ``loose`` grant stays on this machine, and is never replicated. If a listener fails, the
        grant is undone before the error is raised.
        """
        counts = Change(read_tags_or_counts(tags))
        grant = Grant(self, source, bool(loose))
        try:
            hold_counts(grant, counts)
        except BaseException as error:
            grant._undo(error)
        return grant

    def grants(self, tag: TagLike | None = None) -> list[Grant]:
        """The active grants, oldest first: all, or those of this tag or one below it."""
        grants = list(self._grants or ())
        if tag is None:
            return grants
        root = handle_of(tag)
        return [grant for grant in grants if root in grant._held.totals]

    def holders(self, tag: TagLike) -> list[Any]:
        """The source of each grant that holds this tag or one below it, oldest first."""
        return [grant.source for grant in self.grants(handle_of(tag))]

    @property
    def is_followed(self) -> bool:
        """Whether any listener or index may want to hear of its next change."""
        return self._is_logging or self._listeners is not None

    def announce_numbers(self, attributes: Collection[GameplayTag]) -> None:
        """Tell queries that these ``attributes`` changed. For the code that sets ``numbers``."""
        if self._is_logging:
            self._log(tuple(attributes))
        if (listeners := self._listeners) is not None:
            notify(listeners.calls_for_numbers(attributes))

    # By default, `tags |= more` would rebind the name to a new set and not change the actor.

    def __ior__(self, other: TagsLike) -> NoReturn:
        _refuse_in_place()

    def __iand__(self, other: TagsLike) -> NoReturn:
        _refuse_in_place()

    def __isub__(self, other: TagsLike) -> NoReturn:
        _refuse_in_place()

    def __ixor__(self, other: TagsLike) -> NoReturn:
        _refuse_in_place()

    def __copy__(self) -> Self:
        return type(self)(self)

    def __deepcopy__(self, memo: object) -> Self:
        return type(self)(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.to_dict(),)

    def __repr__(self) -> str:
        return f"TagCountContainer({ {tag.name: self.exact_counts[tag] for tag in self}!r})"

    def _result(self) -> type[TagContainer]:
        return TagContainer

    def _plain(self) -> Tally:
        return plain_counts(self) if self._grants else self.exact_counts

    def _plain_count(self, tag: GameplayTag) -> int:
        if not self._grants:
            return self.exact_counts.get(tag, 0)
        if self._granted is None:
            self._granted = {}
            for grant in self._grants:
                add_counts(self._granted, grant._held.exact)
        return self.exact_counts.get(tag, 0) - self._granted.get(tag, 0)

    def _change(self, deltas: Tally) -> None:
        change = Change(deltas)
        self._commit(change)
        if self._listeners is not None:
            self._announce(change)

    def _commit(self, change: Change, is_granted: bool = False) -> None:
        """Validate a change, and then make it."""
        if (listeners := self._listeners) is not None and (listeners.running or listeners.locks):
            listeners.refuse(is_plain=not is_granted)
        totals = self.total_counts
        for rising, room in change.room_in_roots:
            if room < 0 or (rising in totals and totals[rising] > room):
                _refuse_overflow(rising)
        if not is_granted:
            for tag, delta in change.exact.items():
                if delta < 0 and self._plain_count(tag) < -delta:
                    self._refuse_underflow(tag, -delta)
        root = change.lone_root
        if root is not None and root not in totals:  # As in add: then nothing below it is held.
            self.exact_counts[change.lone_path[-1]] = count = change.lone_delta
            for tag in change.lone_path:
                totals[tag] = count
        elif root is not None and totals[root] == -change.lone_delta:
            del self.exact_counts[change.lone_path[-1]]
            for tag in change.lone_path:
                del totals[tag]
        else:
            add_counts(self.exact_counts, change.exact)
            add_counts(totals, change.totals)
        if is_granted and self._granted is not None:
            add_counts(self._granted, change.exact)
        if self._is_logging and change.exact:
            self._log(tuple(change.totals))

    def _log(self, tags: tuple[GameplayTag, ...]) -> None:
        self._is_logging = False
        for log in self._logs:
            if not log._is_full and log._note(tags):
                self._is_logging = True

    def _refuse_underflow(self, tag: GameplayTag, wanted: int) -> NoReturn:
        plain = self._plain_count(tag)
        message = f"Cannot remove {wanted} of {quote(tag.name)}: its plain count is {plain}."
        if owners := [grant.source for grant in self.grants() if tag in grant._held.exact]:
            message += f" The rest is granted by {owners!r}: release those grants instead."
        elif self.count(tag) > plain:
            message += " Tags below it are held: use remove_subtree() for those."
        raise TagNotHeldError(message) from None


def _addition_of(given: TagLike) -> tuple[GameplayTag, GameplayTag, Tally]:
    version, tag = meanings.version, request(given)
    addition = _ADDITIONS[given] = tag, tag.path[0], dict.fromkeys(tag.path, 1)
    if version != meanings.version:  # Another thread published meanwhile.
        _ADDITIONS.pop(given, None)
    return addition


def _not_a_mapping(tags: TagsLike) -> TagsLike:
    if not isinstance(tags, (list, tuple)) and isinstance(tags, Mapping):
        raise ArgumentTypeError(
            "A mapping would lose its counts here. Use restore() or set_count()."
        )
    return tags


def _refuse_in_place() -> NoReturn:
    raise ArgumentTypeError(
        "|=, &=, -= and ^= do not say what becomes of counts. "
        "Use add_all(), remove_all(), remove_subtree() or set()."
    )


def _refuse_overflow(tag: GameplayTag) -> NoReturn:
    raise TagCountError(f"The count of {quote(tag.name)} would pass the limit of {MAX_COUNT:,}.")


def plain_counts(tags: TagCountContainer) -> Tally:
    """A copy of the counts that no grant owns."""
    plain = tags.exact_counts.copy()
    if tags._grants:
        for grant in tags._grants:
            add_counts(plain, grant._held.inverse.exact)
    return plain
