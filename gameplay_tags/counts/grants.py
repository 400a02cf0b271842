"""Counts that have an owner."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, NoReturn, Self

from gameplay_tags.callbacks import Failures, defer, essential, open_rounds, this_thread
from gameplay_tags.containers import Counts, add_counts, difference, read_tags_or_counts
from gameplay_tags.counts.change import NO_CHANGE, Change
from gameplay_tags.errors import TagCountError
from gameplay_tags.tag import GameplayTag, TagsLike, by_name

if TYPE_CHECKING:
    from gameplay_tags.counts.container import TagCountContainer


class Grant:
    """Tags held on behalf of an owner, such as an effect or an item. Only ``release`` ends it.

    >>> tags = TagCountContainer()
    >>> with tags.grant("State.CrowdControl.Stunned", source="Frost Nova"):
    ...     tags.clear()
    ...     tags.holders("State")
    ['Frost Nova']
    >>> tags.has("State")
    False

    ``TagCountContainer.grant`` is the usual way to get one. A new ``Grant`` holds nothing yet.
    """

    __slots__ = ("_container", "_held", "loose", "source")

    def __init__(self, container: TagCountContainer, source: object, loose: bool = False) -> None:
        self._container: TagCountContainer | None = container
        self._held = NO_CHANGE
        self.source = source
        """The owner of the grant, such as an effect or an item. ``holders`` returns it."""
        self.loose = loose
        """Whether the tags are local to this machine, and never replicated."""
        if container._grants is None:
            container._grants = {self: None}
        else:
            container._grants[self] = None

    @property
    def active(self) -> bool:
        """True until the grant is released."""
        return self._container is not None

    @property
    def counts(self) -> dict[GameplayTag, int]:
        """What it holds, in name order."""
        return {tag: self._held.exact[tag] for tag in sorted(self._held.exact, key=by_name)}

    def replace(self, tags: TagsLike | Counts) -> None:
        """Hold these tags instead, as one change. Raises ``TagCountError`` once it is released."""
        hold_counts(self, Change(read_tags_or_counts(tags)))

    def release(self) -> None:
        """Remove the granted tags. Safe to repeat. Inside a callback, it is deferred."""
        container = self._container
        if container is None:
            return
        if open_rounds and this_thread.dispatcher.depth:
            defer(essential(partial(self.release)))
            return
        change = self._held._inverse or self._held.inverse
        container._commit(change, True)
        self._forget(container)
        if container._listeners is not None:
            container._announce(change)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    def __repr__(self) -> str:
        names = {tag.name: count for tag, count in self.counts.items()}
        return f"<Grant of {names} from {self.source!r}>"

    def _forget(self, container: TagCountContainer) -> None:
        self._container, self._held = None, NO_CHANGE
        if grants := container._grants:
            del grants[self]
        if not grants:
            container._granted = None

    def _undo(self, error: BaseException) -> NoReturn:
        """Remove the granted tags now, even in another container's callback, and raise."""
        failures = Failures()
        if self._held.exact:
            failures.attempt(hold_counts, self, NO_CHANGE)
        if (container := self._container) is not None:
            self._forget(container)
        if failures and isinstance(error, Exception):
            both = Failures()
            for one in (error, *failures):
                both.add(one)
            both.raise_all()
        raise error


def hold_counts(grant: Grant, counts: Change, clearing_plain: bool = False) -> None:
    """``Grant.replace`` for a precomputed ``Change``, which the higher layers already have.

    With ``clearing_plain``, the same change takes away the container's plain counts.
    """
    container = grant._container
    if container is None:
        raise TagCountError(f"The grant from {grant.source!r} was released. Make a new one.")
    held = grant._held.exact
    change = Change(difference(held, counts.exact)) if held else counts
    container._commit(change, True)
    grant._held = counts
    if clearing_plain and (plain := difference(container._plain(), {})):
        container._commit(Change(plain))
        add_counts(plain, change.exact)
        change = Change(plain)
    if container._listeners is not None:
        container._announce(change)
