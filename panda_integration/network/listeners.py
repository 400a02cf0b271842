"""Calling the game's listeners."""

from __future__ import annotations

import logging
from collections.abc import Iterable

import gameplay_tags as gt
from gameplay_tags.adapter import Call, Failures, catch_failures, log


def tell(calls: Iterable[Call]) -> None:
    """Call each, and then raise their failures. Unlike a tag listener, it may change anything."""
    failures = Failures()
    failures.deliver(calls)
    failures.raise_all()


def log_failures() -> gt.Subscription:
    """From now on, log what hooks and listeners raise, because a player can set them off."""
    return catch_failures(
        lambda error: log(logging.ERROR, "A hook or a listener failed.", error=error)
    )
