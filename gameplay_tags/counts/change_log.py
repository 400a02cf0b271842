"""How a count container tells an index which of its tags may have changed."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gameplay_tags.tag import GameplayTag

if TYPE_CHECKING:
    from gameplay_tags.counts.container import TagCountContainer

_MOST_NOTED = 24


class ChangeLog:
    """The tags of one container that have changed since its reader last looked.

    A log with unread changes adds itself to ``unread``, a set that all of a reader's logs share.
    """

    __slots__ = ("_is_full", "_touched", "_unread", "container")

    def __init__(self, container: TagCountContainer, unread: set[Any]) -> None:
        self.container = container
        self._unread = unread
        self._touched: tuple[GameplayTag, ...] = ()
        self._is_full = True
        """Whether every tag that the container holds counts as touched too."""
        unread.add(self)
        container._logs += (self,)

    def take(self) -> tuple[GameplayTag, ...]:
        """The tags that may have changed, with parents and repeats. The log starts afresh."""
        container, touched = self.container, self._touched
        if self._is_full:
            touched += self._everything()
        container._is_logging = True
        self._touched, self._is_full = (), False
        return touched

    def close(self) -> tuple[GameplayTag, ...]:
        """Stop logging. Returns every tag that the reader may think the container holds."""
        container = self.container
        container._logs = tuple(log for log in container._logs if log is not self)
        self._unread.discard(self)
        return (*self._touched, *container.total_counts)

    def _everything(self) -> tuple[GameplayTag, ...]:
        held, numbers = tuple(self.container.total_counts), self.container.numbers
        return held if numbers is None else (*held, *numbers.attribute_tags())

    def _note(self, tags: tuple[GameplayTag, ...]) -> bool:
        """Record a change in a log that is not full. Returns whether to record the next too."""
        self._unread.add(self)
        self._touched += tags
        if len(self._touched) <= _MOST_NOTED:
            return True
        # A busy container stops logging. Any tag that it loses later is already listed here.
        self._touched += self._everything()
        self._is_full = True
        return False
