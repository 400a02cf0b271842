"""The count container, with its grants and listeners."""

from .change import Change
from .change_log import ChangeLog
from .container import TagCountContainer
from .grants import Grant
from .listeners import TagEvent

__all__ = [
    "Change",
    "ChangeLog",
    "Grant",
    "TagCountContainer",
    "TagEvent",
]
