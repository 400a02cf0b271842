"""Forwarding the library's log to Panda3D's ``gameplay_tags`` notify category."""

from __future__ import annotations

import logging
from contextlib import ExitStack
from typing import Any

from panda3d.core import Notify, NS_debug, NS_error, NS_info, NS_warning, StreamWriter

from gameplay_tags.adapter import logger

_SEVERITIES: dict[int, Any] = {
    logging.ERROR: NS_error,
    logging.WARNING: NS_warning,
    logging.INFO: NS_info,
    logging.DEBUG: NS_debug,
}


class _NotifyHandler(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        # The C++ category, because directNotify's error() raises.
        self.category = Notify.ptr().get_category(":gameplay_tags")

    def emit(self, record: logging.LogRecord) -> None:
        severity: Any = next((s for n, s in _SEVERITIES.items() if record.levelno >= n), NS_debug)
        if self.category.is_on(severity):
            stream = self.category.out(severity)
            text = self.format(record) + "\n"
            StreamWriter(stream, False).append_data(text.encode(errors="backslashreplace"))
            stream.flush()


def forward_log(undo: ExitStack) -> None:
    """Add the handler. Unless the game has set the logger's level, the category's applies."""
    handler = _NotifyHandler()
    logger.addHandler(handler)
    undo.callback(logger.removeHandler, handler)
    lowest = min((n for n, s in _SEVERITIES.items() if handler.category.is_on(s)), default=None)
    if logger.level == logging.NOTSET and lowest and lowest < logger.getEffectiveLevel():
        logger.setLevel(lowest)
        undo.callback(lambda: logger.setLevel(logging.NOTSET) if logger.level == lowest else None)
