"""The current registry, and the caches of resolved names that depend on it."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Final, Generic, Protocol, TypeVar

from gameplay_tags.errors import ImpossibleNameError, UnknownTagError, quote
from gameplay_tags.tag.definitions import TagFlags
from gameplay_tags.tag.names import name_fault

if TYPE_CHECKING:
    from gameplay_tags.tag.handle import GameplayTag

_SUGGESTIONS = 8
_Value = TypeVar("_Value")


class Vocabulary:
    """The part of a snapshot that handles and name lookups use. This base has no tags."""

    def __contains__(self, tag: GameplayTag) -> bool:
        return False

    def find(self, name: str) -> GameplayTag | None:
        return None

    def find_by_id(self, stable_id: int) -> GameplayTag | None:
        return None

    def description(self, tag: GameplayTag) -> str:
        return ""

    def flags(self, tag: GameplayTag) -> TagFlags:
        return TagFlags.NONE

    def children(self, tag: GameplayTag) -> tuple[GameplayTag, ...]:
        return ()

    def index_of(self, tag: GameplayTag) -> int:
        raise self.unknown([tag.name])

    def why_unknown(self, name: str, *, suggest: bool = True) -> str:
        return (
            f"Unknown gameplay tag {quote(name)}. No tags are loaded: load or register them first."
        )

    def unknown(self, names: Iterable[str]) -> UnknownTagError:
        """The error to raise for ``names`` that are not among these tags, with suggestions."""
        listed = tuple(dict.fromkeys(names))
        lines = [self.why_unknown(name, suggest=n < _SUGGESTIONS) for n, name in enumerate(listed)]
        kind = ImpossibleNameError if any(map(name_fault, listed)) else UnknownTagError
        error = kind("\n".join(lines))
        error.names = listed
        return error


class VocabularySource:
    """The part of a registry that this package uses. This base is used until one exists."""

    @property
    def snapshot(self) -> Vocabulary:
        return Vocabulary()

    def check_loaded(self, name: str) -> None:
        """Raise, naming the tag that was wanted, if the tags are still loading."""


class NameCache(Protocol):
    """Anything that remembers which tags some names stand for."""

    def forget_names(self) -> None:
        """Resolve the names again before the next use."""


class Meanings:
    """Tracks the current registry, and clears caches when names may resolve differently.

    Adding a tag or a redirect never changes what a name resolves to. A reload or a switch of
    registry may.
    """

    def __init__(self) -> None:
        self.registry = VocabularySource()
        self.resolved: Final[dict[object, GameplayTag]] = {}
        """Names and handles that have resolved in that registry. Hot paths probe it directly."""
        self.tables: Final[list[dict[object, Any]]] = [self.resolved]
        """The tables by name that each change empties."""
        self.version = 0
        """Increases with each change, so a cache can detect a change made while it was filling."""
        self._caches: dict[weakref.ref[NameCache], None] = {}

    def follow(self, cache: NameCache) -> None:
        """Tell the cache of each change, for as long as it lives. It must hash by identity."""
        self._caches[weakref.ref(cache, self._caches.pop)] = None

    def use(self, registry: VocabularySource) -> None:
        self.registry = registry
        self.changed()

    def changed(self) -> None:
        self.version += 1
        for table in self.tables:
            table.clear()
        for reference in self._caches.copy():
            if (cache := reference()) is not None:
                cache.forget_names()


meanings: Final = Meanings()
resolved: Final = meanings.resolved


class Resolved(Generic[_Value]):
    """A value that is worked out from names at first use, and again when they change meaning."""

    __slots__ = ("__weakref__", "_is_followed", "_work_out", "value")

    def __init__(self, work_out: Callable[[], _Value]) -> None:
        self._work_out = work_out
        self._is_followed = False
        self.value: _Value | None = None
        """The value, or None if ``get`` must work it out."""

    def get(self) -> _Value:
        if (value := self.value) is None:
            if not self._is_followed:
                self._is_followed = True
                meanings.follow(self)
            version = meanings.version
            value = self.value = self._work_out()
            if version != meanings.version:  # Another thread published meanwhile.
                self.value = None
        return value

    def forget_names(self) -> None:
        self.value = None
