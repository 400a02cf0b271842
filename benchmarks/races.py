"""Our time beside a peer's, as a table with a floor and a goal for each row."""

from __future__ import annotations

import inspect
from collections.abc import Iterable
from typing import NamedTuple

import gameplay_tags as gt

from .timing import duration, heading, row

IS_COMPILED = not inspect.isfunction(gt.TagCountContainer.add)


def floor(pure: float, compiled: float) -> float:
    return compiled if IS_COMPILED else pure


class Race(NamedTuple):
    operation: str
    peer: str
    times: list[float]
    floor: float | None = None
    goal: float | None = 2


def report(title: str, races: Iterable[Race]) -> bool:
    """Print the table. Returns whether every floor was reached."""
    heading(title, "Operation", "Ours", "Peer", "Its time", "Ratio", "Floor", "Goal")
    reached = True
    for operation, peer, (ours, theirs), least, goal in races:
        ratio = theirs / ours
        limits = ["" if limit is None else f"{limit:g}×" for limit in (least, goal)]
        if least is not None and ratio < least:
            reached = False
            limits[0] += " MISSED"
        shown = f"{ratio:,.1f}×" if ratio > 3 else f"{ratio:.{2 if ratio > 0.2 else 3}f}×"
        row(operation, duration(ours), peer, duration(theirs), shown, *limits)
    return reached
