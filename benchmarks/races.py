"""Our time beside a peer's, as a table with a floor and a goal for each row."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from .timing import duration, heading, row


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
    for operation, peer, (ours, theirs), floor, goal in races:
        ratio = theirs / ours
        limits = ["" if limit is None else f"{limit:g}×" for limit in (floor, goal)]
        if floor is not None and ratio < floor:
            reached = False
            limits[0] += " MISSED"
        shown = f"{ratio:,.1f}×" if ratio > 3 else f"{ratio:.2f}×"
        row(operation, duration(ours), peer, duration(theirs), shown, *limits)
    return reached
