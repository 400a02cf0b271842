"""Tagged messages to an actor."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..tag import GameplayTag
from .evaluation import NO_VALUES


class GameplayEvent(NamedTuple):
    """What ``send_event`` sends."""

    tag: GameplayTag
    payload: Any
    source: Any
    """An ``AbilityComponent``, or None."""
    target: Any
    """An ``AbilityComponent``, or None."""
    values: Mapping[str, float] = NO_VALUES
    """Numbers for the abilities that it triggers."""
