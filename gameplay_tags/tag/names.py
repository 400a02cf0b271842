"""What a tag may be called, and which known name a misspelt one resembles."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from gameplay_tags.errors import ArgumentTypeError, InvalidTagNameError, quote
from gameplay_tags.limits import MAX_NAME_LENGTH, MAX_SEGMENTS

_ASCII_NAME = re.compile(r"\w+(?:\.\w+)*", re.ASCII)
_CLOSE_CANDIDATES = 40


def is_name_character(char: str) -> bool:
    """Whether a segment may hold it: a letter, a decimal digit or ``_``, below U+10000."""
    return (char.isalpha() or char.isdecimal() or char == "_") and char <= "\uffff"


def name_fault(name: str) -> str | None:
    """A sentence on why the name is not valid, or None if it is."""
    if len(name) > MAX_NAME_LENGTH:
        return f"{quote(name)} has {len(name):,} characters. The limit is {MAX_NAME_LENGTH}."
    if (segments := name.count(".") + 1) > MAX_SEGMENTS:
        return f"{quote(name)} has {segments} segments. The limit is {MAX_SEGMENTS}."
    if _ASCII_NAME.fullmatch(name):
        return None
    if not name:
        return 'The tag name is empty. Write one such as "State.Stunned".'
    for position, char in enumerate(name, 1):
        if char != "." and not is_name_character(char):
            what = "a space" if char == " " else f"{quote(char)} (U+{ord(char):04X})"
            return f'{quote(name)} has {what} at position {position}. Use letters, digits and "_".'
    if (gap := f".{name}.".find("..")) >= 0:
        return (
            f"{quote(name)} has an empty segment at position {gap + 1}. "
            "Join segments with single dots."
        )
    return None


def check_name(name: object) -> str:
    """Return the name if it is valid; raise otherwise."""
    if not isinstance(name, str):
        raise ArgumentTypeError(f"Expected a tag name, not {type(name).__name__}.")
    if fault := name_fault(name):
        raise InvalidTagNameError(fault)
    return str.__str__(name)  # A StrEnum member becomes its plain text.


def lineage(name: str) -> Iterator[str]:
    """The name, then each of its parents up to the root."""
    while name:
        yield name
        name = name.rpartition(".")[0]


def is_within(name: str, root: str) -> bool:
    """Whether the name is the root or below it. ``State.Stunned`` is not within ``State.Stun``."""
    return name == root or name.startswith(root + ".")


def did_you_mean(name: str, known: Collection[str]) -> str:
    """`` Did you mean "X"?`` for the known name most like this one, or nothing."""
    return suggesting(closest_name(name, known))


def suggesting(name: str) -> str:
    return name and f" Did you mean {quote(name)}?"


def closest_name(name: str, known: Collection[str]) -> str:
    """The known name most like this one, or nothing."""
    import bisect
    import difflib

    if len(name) > MAX_NAME_LENGTH:
        return ""
    # difflib is too slow for a whole registry. A typo leaves the start or the end of a name
    # intact, so the candidates are its neighbours in name order and names that end like it.
    ordered = sorted(known)
    at = bisect.bisect(ordered, name)
    near = ordered[max(0, at - _CLOSE_CANDIDATES) : at + _CLOSE_CANDIDATES]
    folded = name.lower()
    ending = folded[len(folded) // 2 :]
    alike = [other for other in ordered if other.lower().endswith(ending)]
    alike.sort(key=lambda other: abs(len(other) - len(name)))
    candidates = {other.lower(): other for other in near + alike[: 4 * _CLOSE_CANDIDATES]}
    close = difflib.get_close_matches(folded, candidates, n=1, cutoff=0.7) or [
        other for other in candidates if other.endswith("." + folded)
    ]
    return candidates[close[0]] if close else ""
