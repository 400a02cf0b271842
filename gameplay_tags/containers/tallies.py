"""Counts by tag: reading them from what a caller passes, and their arithmetic."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

from gameplay_tags.errors import ArgumentTypeError, TagCountError, quote
from gameplay_tags.limits import MAX_COUNT
from gameplay_tags.tag import GameplayTag, TagsLike, name_of, request_all, try_request

Tally: TypeAlias = dict[GameplayTag, int]
Counts: TypeAlias = Mapping[str, int] | Mapping[GameplayTag, int]
OnUnknown: TypeAlias = Callable[[dict[str, int]], object] | None


def check_count(tag: object, count: object) -> int:
    if not isinstance(count, int) or isinstance(count, bool):
        raise ArgumentTypeError(
            f"The count of {quote(name_of(tag))} must be an int, not {count!r}."
        )
    if not 0 <= count <= MAX_COUNT:
        side = "below zero" if count < 0 else f"above the limit of {MAX_COUNT:,}"
        raise TagCountError(f"The count of {quote(name_of(tag))} is {side}.")
    return count


def tally(tags: Iterable[GameplayTag], step: int = 1) -> Tally:
    """Count each tag once for each time that it is listed."""
    counts: Tally = {}
    for tag in tags:
        counts[tag] = counts[tag] + step if tag in counts else step
    return counts


def read_counts(saved: Counts, on_unknown: OnUnknown = None) -> Tally:
    """Resolve a mapping of counts. Two names for one tag add up, and zeros are dropped."""
    if not isinstance(saved, Mapping):
        raise ArgumentTypeError(
            f"Expected a mapping of tags to counts, not {type(saved).__name__}."
        )
    unchecked: Mapping[Any, object] = saved
    given = {tag: check_count(tag, count) for tag, count in unchecked.items()}
    if on_unknown is not None:
        unknown = {name_of(tag): given.pop(tag) for tag in saved if not try_request(tag)}
        if unknown:
            on_unknown(unknown)
    counts: Tally = {}
    for tag, count in zip(request_all(given), given.values(), strict=True):
        if count:
            counts[tag] = counts.get(tag, 0) + count
    return counts


def read_tags_or_counts(tags: TagsLike | Counts) -> Tally:
    if isinstance(tags, (tuple, list, str, GameplayTag)) or not isinstance(tags, Mapping):
        return tally(request_all(tags))
    return read_counts(tags)


def difference(old: Tally, new: Tally) -> Tally:
    """The deltas that turn the old counts into the new ones."""
    deltas = {tag: -count for tag, count in old.items() if tag not in new}
    for tag, count in new.items():
        if delta := count - old.get(tag, 0):
            deltas[tag] = delta
    return deltas


def totals_of(counts: Mapping[GameplayTag, int]) -> Tally:
    """For each tag and each of its parents, the sum of the counts at and below it."""
    totals: Tally = {}
    for tag, count in counts.items():
        for member in tag.path:
            totals[member] = totals[member] + count if member in totals else count
    return totals


def add_counts(counts: Tally, deltas: Tally) -> None:
    """Add the deltas in place, and drop the counts that reach zero."""
    for tag in deltas:
        if tag not in counts:
            counts[tag] = deltas[tag]
        elif count := counts[tag] + deltas[tag]:
            counts[tag] = count
        else:
            del counts[tag]
