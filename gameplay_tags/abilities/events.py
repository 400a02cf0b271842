"""Tagged messages to an actor."""

from __future__ import annotations

from typing import Any, NamedTuple

from ..tag import GameplayTag


class GameplayEvent(NamedTuple):
    """What ``send_event`` sends."""

    tag: GameplayTag
    payload: Any
    source: Any
    """An ``AbilityComponent``, or None."""
    target: Any
    """An ``AbilityComponent``, or None."""
