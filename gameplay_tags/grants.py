"""Counts that have an owner."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

from .errors import TagCountError
from .events import defer, essential, in_callback
from .tag import GameplayTag, TagsLike, by_name
from .tally import Counts, Tally, apply, difference, read_tags_or_counts

if TYPE_CHECKING:
    from .counts import TagCountContainer


class Grant:
    """Tags held on behalf of an owner, such as an effect or an item. Only ``release`` ends it.

    >>> tags = TagCountContainer()
    >>> with tags.grant("State.CrowdControl.Stunned", source="Frost Nova"):
    ...     tags.clear()
    ...     tags.holders("State")
    ['Frost Nova']
    >>> tags.has("State")
    False
    """

    __slots__ = ("_container", "_counts", "loose", "source")

    def __init__(self, container: TagCountContainer, source: object, *, loose: bool) -> None:
        self._container: TagCountContainer | None = container
        self._counts: Tally = {}
        self.source = source
        self.loose = loose
        """Whether the tags are local to this machine, and never replicated."""

    @property
    def active(self) -> bool:
        return self._container is not None

    @property
    def counts(self) -> dict[GameplayTag, int]:
        """What it holds, in name order."""
        return {tag: self._counts[tag] for tag in sorted(self._counts, key=by_name)}

    def replace(self, tags: TagsLike | Counts) -> None:
        """Hold these tags instead, as one change."""
        self._hold(read_tags_or_counts(tags))

    @essential
    def release(self) -> None:
        """Give the tags back. Safe to repeat. Inside a callback, it waits for the round to end."""
        container = self._container
        if container is None:
            return
        if in_callback():
            defer(self.release)
            return
        deltas = {tag: -count for tag, count in self._counts.items()}
        changes = container._commit(deltas, self)
        container._forget_grant(self)
        container._announce(changes)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    def __repr__(self) -> str:
        names = {tag.name: count for tag, count in self.counts.items()}
        return f"<Grant of {names} from {self.source!r}>"

    def _hold(self, counts: Tally, *, clearing_plain: bool = False) -> None:
        container = self._container
        if container is None:
            raise TagCountError(f"The grant from {self.source!r} was released. Make a new one.")
        changes = container._commit(
            difference(self._counts, counts) if self._counts else counts, self
        )
        self._counts = counts
        if clearing_plain and (cleared := container._commit(difference(container._plain(), {}))):
            changes = changes or {}
            apply(changes, cleared)
        container._announce(changes)
