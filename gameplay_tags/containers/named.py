"""A frozen set that can be made before its tags have loaded."""

from __future__ import annotations

from typing import Any, Self

from gameplay_tags.containers.sets import FrozenTagContainer
from gameplay_tags.containers.tallies import Tally
from gameplay_tags.tag import Resolved, TagsLike, check_name, each, name_of


class NamedTags(FrozenTagContainer):
    """The tags in a definition. Names are resolved at first use, and again after a reload."""

    __slots__ = ("_cache", "names")

    def __init__(self, tags: TagsLike = ()) -> None:
        written = tags.names if isinstance(tags, NamedTags) else map(name_of, each(tags))
        names = tuple(map(check_name, written))
        self.names: tuple[str, ...] = names
        """The names as they were written."""
        self._cache = Resolved(lambda: FrozenTagContainer(names))

    @property
    def exact_counts(self) -> Tally:  # type: ignore[override]
        return self._cache.get().exact_counts

    @property
    def total_counts(self) -> Tally:  # type: ignore[override]
        return self._cache.get().total_counts

    def snapshot(self) -> FrozenTagContainer:
        return self._cache.get()

    def copy(self) -> Self:
        return self

    __copy__ = copy

    def __bool__(self) -> bool:
        return bool(self.names)

    def __hash__(self) -> int:
        return hash(self.snapshot())

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenTagContainer, (self.names,)

    def __repr__(self) -> str:
        return f"FrozenTagContainer({list(self.names)!r})"
