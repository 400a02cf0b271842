"""Calling the game's listeners."""

from __future__ import annotations

from collections.abc import Iterable

from gameplay_tags.adapter import Call, Failures


def tell(calls: Iterable[Call]) -> None:
    """Call each, and then raise their failures. Unlike a tag listener, it may change anything."""
    failures = Failures()
    failures.deliver(calls)
    failures.raise_all()
