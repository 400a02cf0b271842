"""Making handles, one for each name in the whole process."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Final

from gameplay_tags.tag.handle import GameplayTag, HandleFields, UnconfirmedTag
from gameplay_tags.tag.hashing import START, hash_units

interned: Final[dict[str, GameplayTag]] = {}
_offspring: Final[dict[GameplayTag | None, dict[GameplayTag, None]]] = {}
_filed = 0


class Era:
    """The time until the next handle is interned."""

    __slots__ = ("is_current",)

    def __init__(self, is_current: bool) -> None:
        self.is_current = is_current


_era = Era(True)


def present_era() -> Era:
    return _era


def intern_all(handles: Mapping[str, GameplayTag]) -> None:
    """Only a writer, holding the lock, may call this."""
    global _era
    known = len(interned)
    interned.update(handles)
    if len(interned) > known:
        _era.is_current, _era = False, Era(True)


def new_handle(name: str, parent: GameplayTag | None, label: str, confirmed: bool) -> GameplayTag:
    """Make the handle for a valid name."""
    tag: Any = HandleFields()
    tag.name, tag.label, tag.parent = name, label, parent
    if parent is None:
        tag.path, tag.depth, state = (tag,), 1, START
    else:
        tag.path, tag.depth = parent.path + (tag,), parent.depth + 1  # noqa: RUF005 (quicker)
        state = parent.stable_id
    # Continue the hash from the parent's ID, unless that ID is START, which replaces a hash of 0.
    rest = name if state == START else "." + label
    tag.stable_id = hash_units(rest.encode() if rest.isascii() else map(ord, rest), state) or START
    tag.__class__ = GameplayTag if confirmed else UnconfirmedTag  # From here on it is read-only.
    return tag  # type: ignore[no-any-return]


def intern_unconfirmed(name: str) -> GameplayTag:
    """The handle for a valid name that may not be registered anywhere yet."""
    if name not in interned:
        head, _, label = name.rpartition(".")
        parent = intern_unconfirmed(head) if head else None
        intern_all({name: new_handle(name, parent, label, confirmed=False)})
    return interned[name]


def with_offspring(tags: Iterable[GameplayTag], most: int) -> frozenset[GameplayTag] | None:
    """The tags and every handle below them in this process, or None if that is over ``most``."""
    global _filed
    handles = list(interned.values()) if _filed < len(interned) else []
    for handle in handles[_filed:]:  # Two threads may both do this, which changes nothing.
        _offspring.setdefault(handle.parent, {})[handle] = None
    _filed = max(_filed, len(handles))
    found = list(tags)
    for tag in found:
        found += _offspring.get(tag, ())
        if len(found) > most:
            return None
    return frozenset(found)
