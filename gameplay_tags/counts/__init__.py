"""The count container, with its grants and listeners."""

from gameplay_tags.counts.change import Change
from gameplay_tags.counts.change_log import ChangeLog
from gameplay_tags.counts.container import TagCountContainer, plain_counts
from gameplay_tags.counts.grants import Grant, hold_counts
from gameplay_tags.counts.listeners import TagEvent

__all__ = [
    "Change",
    "ChangeLog",
    "Grant",
    "TagCountContainer",
    "TagEvent",
    "hold_counts",
    "plain_counts",
]
