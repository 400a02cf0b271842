"""Which registry is current, and the caches that depend on it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .registry.registry import TagRegistry
    from .tag import GameplayTag

# Names and handles that resolved in the current registry. Hot paths probe this dict directly.
resolved: dict[object, GameplayTag] = {}

registry: TagRegistry

# Whatever binds names to tags keeps this list, and binds again once the list has been emptied.
fresh: list[bool] = [True]

# Compiled queries cannot spare the time to look at that list, so they are told instead.
bound: dict[object, Callable[[], None]] = {}


def forget_bindings() -> None:
    """Call after a name may have changed its meaning. Adding a tag or a redirect never does."""
    global fresh
    stale, fresh = fresh, [True]
    resolved.clear()
    stale.clear()
    for unbind in bound.copy().values():
        unbind()
