"""The process-wide record of tags that code declares or refers to."""

import threading
from typing import Final

from ..definitions import Row, TagReference

# One lock serves every registry, because they share the interned handles and this record.
write_lock: Final = threading.RLock()

declarations: Final[dict[Row, None]] = {}

references: Final[dict[str, TagReference]] = {}
"""Each referenced name, and the first place that refers to it."""

reserved: Final[dict[str, TagReference]] = {}
"""The referenced names and their parents: none of them may be redirected."""
