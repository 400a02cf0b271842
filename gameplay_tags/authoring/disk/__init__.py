"""Writing to the disk under a lock, so that a killed process loses nothing."""

from gameplay_tags.authoring.disk.locks import holding_edit_lock, holding_lock
from gameplay_tags.authoring.disk.replacing import (
    Change,
    has_unsettled_edit,
    refuse_unsettled_edit,
    replace_files,
    settle_edit,
    write_new,
)

__all__ = [
    "Change",
    "has_unsettled_edit",
    "holding_edit_lock",
    "holding_lock",
    "refuse_unsettled_edit",
    "replace_files",
    "settle_edit",
    "write_new",
]
