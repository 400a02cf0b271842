"""Calling the game's listeners."""

from __future__ import annotations

import logging
from collections.abc import Iterable

import gameplay_tags as gt
from gameplay_tags.adapter import Call, Failures, catch_failures, log


def tell(calls: Iterable[Call]) -> None:
    """Call each listener, then raise their errors. Unlike tag listeners, they may change tags."""
    failures = Failures()
    failures.deliver(calls)
    failures.raise_all()


def log_failures() -> gt.Subscription:
    """Log errors from hooks and listeners instead of raising, since a player can trigger them."""
    return catch_failures(
        lambda error: log(logging.ERROR, "A hook or a listener failed.", error=error)
    )
