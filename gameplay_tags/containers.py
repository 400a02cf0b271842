"""Sets of tags that know their parents."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Set
from typing import Any, Generic, Self, TypeVar

from .active import resolved
from .errors import TagNotHeldError, quote
from .tag import (
    GameplayTag,
    TagLike,
    TagsLike,
    by_name,
    each,
    handle_of,
    name_of,
    request,
    request_all,
    try_request,
)

_Set = TypeVar("_Set", bound="_TagSet")
_Result = TypeVar("_Result", bound="_TagSet", covariant=True)


class ReadableTags:
    """Any container, as a function that only reads it should take it.

    A tag is *explicit* if it was added itself, and *implied* if it is the parent of one that was.
    """

    __slots__ = ("__weakref__", "_exact", "_totals")

    _exact: dict[GameplayTag, int]
    """The count of each explicit tag."""
    _totals: dict[GameplayTag, int]
    """For each explicit or implied tag, the sum of the counts at and below it. Never zero."""

    def has(self, tag: TagLike) -> bool:
        """Whether the tag, or any tag below it, is held.

        >>> TagContainer(["State.CrowdControl.Stunned"]).has("State.CrowdControl")
        True
        """
        try:
            if tag.maketrans is None:  # The quickest test for a handle: see GameplayTag.
                return tag in self._totals
            return resolved[tag] in self._totals
        except (KeyError, AttributeError):
            pass
        return request(tag) in self._totals

    __contains__ = has

    def has_exact(self, tag: TagLike) -> bool:
        """Whether the tag itself is held."""
        return (tag if tag.__class__ is GameplayTag else request(tag)) in self._exact

    def has_all(self, tags: TagsLike) -> bool:
        """Whether ``has`` is true of every one. True for none."""
        return self._totals.keys() >= _distinct(tags)

    def has_any(self, tags: TagsLike) -> bool:
        """Whether ``has`` is true of at least one. False for none."""
        return not self._totals.keys().isdisjoint(_distinct(tags))

    def has_all_exact(self, tags: TagsLike) -> bool:
        return self._exact.keys() >= _distinct(tags)

    def has_any_exact(self, tags: TagsLike) -> bool:
        return not self._exact.keys().isdisjoint(_distinct(tags))

    def count(self, tag: TagLike) -> int:
        """The sum of the counts at and below the tag. In a set, each explicit tag counts once."""
        return self._totals.get(handle_of(tag), 0)

    def count_exact(self, tag: TagLike) -> int:
        """The count of the tag itself."""
        return self._exact.get(handle_of(tag), 0)

    def with_parents(self) -> list[GameplayTag]:
        """The explicit and implied tags, in name order."""
        return sorted(self._totals, key=by_name)

    def parents_of(self, tag: TagLike) -> list[GameplayTag]:
        """The explicit and implied tags above this one, from the root down."""
        return [parent for parent in handle_of(tag).path[:-1] if parent in self._totals]

    def children_of(self, tag: TagLike) -> list[GameplayTag]:
        """The explicit and implied tags directly below this one, in name order."""
        parent = handle_of(tag)
        return sorted([child for child in self._totals if child.parent is parent], key=by_name)

    def filter(self, roots: TagsLike) -> TagContainer:
        """The explicit tags at or below any of the roots.

        >>> TagContainer(["State.Dead", "Team.Enemy"]).filter("State")
        TagContainer(['State.Dead'])
        """
        return TagContainer._of(self._below(roots))

    def snapshot(self) -> FrozenTagContainer:
        """The explicit tags as they are now, each once."""
        return FrozenTagContainer._copy_of(self)

    def to_names(self) -> list[str]:
        """The names of the explicit tags, in name order, ready to save."""
        return sorted(map(by_name, self._exact))

    def __iter__(self) -> Iterator[GameplayTag]:
        return iter(sorted(self._exact, key=by_name))

    def __len__(self) -> int:
        return len(self._exact)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.to_names()!r})"

    def _scratch(self) -> ReadableTags:
        """A bare copy of the counts, to adjust and then test."""
        copy = ReadableTags()
        copy._exact, copy._totals = self._exact.copy(), self._totals.copy()
        return copy

    def _below(self, roots: TagsLike) -> list[GameplayTag]:
        wanted = set(_distinct(roots))
        return [tag for tag in self._exact if not wanted.isdisjoint(tag.path)]


class SetAlgebra(ReadableTags, Generic[_Result]):
    """``|``, ``&``, ``-`` and ``^`` on explicit tags. Each makes a new container."""

    __slots__ = ()

    def _result(self) -> type[_Result]:
        """The type of container that the operators make."""
        raise NotImplementedError

    def __or__(self, other: TagsLike) -> _Result:
        result = self._result()._copy_of(self)
        result._include(_addable(other))
        return result

    def __and__(self, other: TagsLike) -> _Result:
        return self._result()._of(self._exact.keys() & _distinct(other))

    def __sub__(self, other: TagsLike) -> _Result:
        return self._result()._of(self._exact.keys() - _distinct(other))

    def __xor__(self, other: TagsLike) -> _Result:
        return self._result()._of(self._exact.keys() ^ _addable(other))


class _TagSet(ReadableTags):
    """What the mutable and the frozen set share."""

    __slots__ = ()

    def __init__(self, tags: TagsLike = ()) -> None:
        self._exact, self._totals = {}, {}
        self._include(_addable(tags))

    @classmethod
    def from_names(
        cls, names: Iterable[str], *, on_unknown: Callable[[list[str]], object] | None = None
    ) -> Self:
        """Load what ``to_names`` gave, through redirects.

        Unknown names raise, unless ``on_unknown`` takes them; the rest then load.
        """
        listed = [name_of(name) for name in each(names)]
        if on_unknown is not None and (unknown := [n for n in listed if not try_request(n)]):
            on_unknown(unknown)
            listed = [name for name in listed if try_request(name)]
        return cls(listed)

    def __eq__(self, other: object) -> bool:
        return self._exact == other._exact if isinstance(other, _TagSet) else NotImplemented

    def __le__(self, other: ReadableTags) -> bool:
        if not isinstance(other, ReadableTags):
            return NotImplemented
        return other.has_all_exact(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.to_names(),)

    def copy(self) -> Self:
        return self._copy_of(self)

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    @classmethod
    def _of(cls: type[_Set], tags: Iterable[GameplayTag]) -> _Set:
        new = cls.__new__(cls)
        new._exact, new._totals = {}, {}
        new._include(tags)
        return new

    @classmethod
    def _copy_of(cls: type[_Set], source: ReadableTags) -> _Set:
        exact = source._exact
        if not isinstance(source, _TagSet) and sum(exact.values()) > len(exact):
            return cls._of(exact)  # Stacked totals are not those of a set.
        new = cls.__new__(cls)
        new._exact, new._totals = exact.copy(), source._totals.copy()
        return new

    def _include(self, tags: Iterable[GameplayTag]) -> None:
        exact, totals = self._exact, self._totals
        for tag in tags:
            if tag not in exact:
                exact[tag] = 1
                for link in tag.path:
                    totals[link] = totals[link] + 1 if link in totals else 1


class TagContainer(_TagSet, SetAlgebra["TagContainer"]):
    """A mutable set of tags. It belongs to one thread; share a ``snapshot``."""

    __slots__ = ()

    def add(self, tag: TagLike) -> None:
        self._include((request(tag),))

    def add_all(self, tags: TagsLike) -> None:
        """Add several tags, or none if any is unknown."""
        self._include(_addable(tags))

    def remove(self, tag: TagLike) -> None:
        """Remove the tag itself, which must be explicit."""
        tag = handle_of(tag)
        if tag not in self._exact:
            raise TagNotHeldError(
                f"Cannot remove {quote(tag.name)}: it is not an explicit tag here. "
                "Use discard() if it may be absent, or remove_subtree() for the tags below it."
            )
        self._exclude((tag,))

    def discard(self, tag: TagLike) -> None:
        """Remove the tag itself, if it is explicit."""
        self._exclude((handle_of(tag),))

    def remove_subtree(self, roots: TagsLike) -> None:
        """Remove the roots and every tag below them."""
        self._exclude(self._below(roots))

    def clear(self) -> None:
        self._exact.clear()
        self._totals.clear()

    def __ior__(self, other: TagsLike) -> Self:
        self.add_all(other)
        return self

    def __iand__(self, other: TagsLike) -> Self:
        self._exclude(self._exact.keys() - _distinct(other))
        return self

    def __isub__(self, other: TagsLike) -> Self:
        self._exclude(list(_distinct(other)))
        return self

    def _result(self) -> type[TagContainer]:
        return TagContainer

    def _exclude(self, tags: Iterable[GameplayTag]) -> None:
        exact, totals = self._exact, self._totals
        for tag in tags:
            if exact.pop(tag, 0):
                for link in tag.path:
                    if totals[link] == 1:
                        del totals[link]
                    else:
                        totals[link] -= 1


class FrozenTagContainer(_TagSet, SetAlgebra["FrozenTagContainer"]):
    """An immutable set of tags: hashable, and safe to read on any thread."""

    __slots__ = ("_hash",)

    _hash: int

    def snapshot(self) -> FrozenTagContainer:
        return self

    def __hash__(self) -> int:
        try:
            return self._hash
        except AttributeError:
            self._hash = hash(sum([tag.stable_id for tag in self._exact]))
            return self._hash

    def _result(self) -> type[FrozenTagContainer]:
        return FrozenTagContainer


def _distinct(tags: TagsLike) -> Set[GameplayTag]:
    """A set of handles to read with. Every name is checked, even after the answer is known."""
    if isinstance(tags, ReadableTags):
        return tags._exact.keys()
    if isinstance(tags, (list, tuple)):
        with_handles = set(map(resolved.get, tags))
        if None not in with_handles:
            return with_handles  # type: ignore[return-value]
    return set(map(handle_of, each(tags)))


def _addable(tags: TagsLike) -> Collection[GameplayTag]:
    return tags._exact if isinstance(tags, ReadableTags) else request_all(tags)
