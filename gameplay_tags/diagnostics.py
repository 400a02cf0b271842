"""Logging that cannot change an outcome."""

import logging
from contextlib import suppress

logger = logging.getLogger("gameplay_tags")


def log(level: int, message: str, *args: object, error: BaseException | None = None) -> None:
    """Write to the ``gameplay_tags`` logger, whatever its handlers raise."""
    with suppress(Exception):
        logger.log(level, message, *args, exc_info=error, stacklevel=2)
