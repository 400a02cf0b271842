"""Logging that cannot change an outcome."""

import logging
from contextlib import suppress

logger = logging.getLogger("gameplay_tags")
"""The ``gameplay_tags`` logger, to which the whole library writes."""


def log(level: int, message: str, *args: object, error: BaseException | None = None) -> None:
    """Log ``message % args`` at a level, with any error's traceback. It never raises."""
    with suppress(Exception):
        logger.log(level, message, *args, exc_info=error, stacklevel=2)
