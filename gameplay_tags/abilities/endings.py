"""Ending all that runs on an actor: for a pool, for good, or to make way for a load."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import ExitStack
from typing import Any

from gameplay_tags.abilities.features import cancel_casts
from gameplay_tags.abilities.holder import Holder
from gameplay_tags.abilities.lifecycle import Application


def reset_actor(holder: Holder) -> None:
    with holder.emptying():
        _end_everything(holder)
    if holder.sheet is not None:
        holder.sheet.restart()


def close_actor(actor: Any) -> None:
    def let_go() -> None:
        holder.drop_listeners()
        actor.owner = None

    holder: Holder = actor.holder
    _end_everything(holder)
    if holder.sheet is not None:
        holder.sheet.close()
    holder.announce("closed")
    holder.steps.tell(let_go)  # Last, so that cues can still ask for the owner as they stop.


def expire_all(effects: Iterable[Application]) -> None:
    for active in effects:
        active.expire()


def discard_everything(*holders: Holder) -> None:
    """End every cast and effect with no hook. A ``finally`` can start nothing on these actors."""
    with ExitStack() as stack:
        for holder in holders:
            stack.enter_context(holder.emptying())
        for table in ("casts", "effects"):
            for holder in holders:
                for running in list(getattr(holder, table).values()):
                    running._discard()


def _end_everything(holder: Holder) -> None:
    if holder.is_replica:
        discard_everything(holder)
    cancel_casts(holder, None)
    expire_all(list(holder.effects.values()))
