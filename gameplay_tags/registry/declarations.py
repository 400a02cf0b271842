"""The process-wide record of tags that code declares or refers to."""

import threading
from typing import Final

from gameplay_tags.tag import Row, TagDefinition, TagReference

# One lock serves every registry, because they share the interned handles and this record.
write_lock: Final = threading.RLock()

declared_rows: Final[dict[Row, None]] = {}
referenced: Final[dict[str, TagReference]] = {}
"""Each referenced name, and the first place that refers to it."""
reserved: Final[dict[str, TagReference]] = {}
"""The referenced names and their parents: none of them may be redirected."""


def declared_tags() -> list[TagDefinition]:
    """What ``declare`` has defined in this process so far, in that order."""
    return [TagDefinition(*row) for row in declared_rows]  # type: ignore[arg-type]
