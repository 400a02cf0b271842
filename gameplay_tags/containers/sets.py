"""Sets of tags that know their parents."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Set
from typing import Any, Generic, Protocol, Self, TypeVar

from gameplay_tags.containers.tallies import Tally, add_counts, difference, totals_of
from gameplay_tags.errors import TagNotHeldError, quote
from gameplay_tags.tag import (
    GameplayTag,
    TagLike,
    TagsLike,
    by_name,
    each,
    handle_of,
    name_of,
    request,
    request_all,
    resolved,
    try_request,
)

_Set = TypeVar("_Set", bound="_TagSet")
_Result = TypeVar("_Result", bound="_TagSet", covariant=True)


class NumberSource(Protocol):
    """Where a query finds the attributes of a container's actor."""

    def attribute_tags(self) -> Iterable[GameplayTag]:
        """The attributes that the actor has."""

    def value_of(self, tag: GameplayTag) -> float | None:
        """None if the actor has no such attribute."""

    def percent_of(self, tag: GameplayTag) -> float | None:
        """The value as a percentage of its maximum. None if there is no such maximum."""


class ReadableTags:
    """Any container, as a function that only reads it should take it.

    A tag is *explicit* if it was added itself, and *implied* if it is the parent of one that was.
    ``tag in tags`` is ``has``. Iteration and ``len`` see the explicit tags, in name order.
    """

    __slots__ = ("__weakref__", "exact_counts", "total_counts")

    exact_counts: dict[GameplayTag, int]
    """The count of each explicit tag. For code built on containers: read it, never change it."""
    total_counts: dict[GameplayTag, int]
    """Likewise, for each explicit or implied tag, the sum of the counts at and below it."""
    numbers: NumberSource | None = None
    """Where queries read its actor's attributes. The ability layer sets it."""

    def has(self, tag: TagLike) -> bool:
        """Whether the tag, or any tag below it, is held.

        >>> TagContainer(["State.CrowdControl.Stunned"]).has("State.CrowdControl")
        True
        """
        if tag.__class__ is GameplayTag:
            return tag in self.total_counts
        try:
            return resolved[tag] in self.total_counts
        except KeyError:
            pass
        return request(tag) in self.total_counts

    __contains__ = has

    def has_exact(self, tag: TagLike) -> bool:
        """Whether the tag itself is held."""
        return (tag if tag.__class__ is GameplayTag else request(tag)) in self.exact_counts

    def has_all(self, tags: TagsLike) -> bool:
        """Whether ``has`` is true of every one of the tags. True for none."""
        return self.total_counts.keys() >= _distinct(tags)

    def has_any(self, tags: TagsLike) -> bool:
        """Whether ``has`` is true of at least one of the tags. False for none."""
        return not self.total_counts.keys().isdisjoint(_distinct(tags))

    def has_all_exact(self, tags: TagsLike) -> bool:
        """Whether every one of the tags is itself held. True for none."""
        return self.exact_counts.keys() >= _distinct(tags)

    def has_any_exact(self, tags: TagsLike) -> bool:
        """Whether at least one of the tags is itself held. False for none."""
        return not self.exact_counts.keys().isdisjoint(_distinct(tags))

    def count(self, tag: TagLike) -> int:
        """The sum of the counts at and below the tag. In a set, each explicit tag counts once."""
        return self.total_counts.get(handle_of(tag), 0)

    def count_exact(self, tag: TagLike) -> int:
        """The count of the tag itself."""
        return self.exact_counts.get(handle_of(tag), 0)

    def with_parents(self) -> list[GameplayTag]:
        """The explicit and implied tags, in name order."""
        return sorted(self.total_counts, key=by_name)

    def parents_of(self, tag: TagLike) -> list[GameplayTag]:
        """The explicit and implied tags above this tag, from the root down."""
        return [parent for parent in handle_of(tag).path[:-1] if parent in self.total_counts]

    def children_of(self, tag: TagLike) -> list[GameplayTag]:
        """The explicit and implied tags directly below this tag, in name order."""
        parent = handle_of(tag)
        return sorted([child for child in self.total_counts if child.parent is parent], key=by_name)

    def filter(self, roots: TagsLike) -> TagContainer:
        """The explicit tags at or below any of the roots.

        >>> TagContainer(["State.Dead", "Team.Enemy"]).filter("State")
        TagContainer(['State.Dead'])
        """
        return TagContainer._of(explicit_below(self, roots))

    def snapshot(self) -> FrozenTagContainer:
        """The explicit tags as they are now, each once."""
        return FrozenTagContainer._copy_of(self)

    def to_names(self) -> list[str]:
        """The names of the explicit tags, in name order, ready to save."""
        return sorted(map(by_name, self.exact_counts))

    def __iter__(self) -> Iterator[GameplayTag]:
        return iter(sorted(self.exact_counts, key=by_name))

    def __len__(self) -> int:
        return len(self.exact_counts)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.to_names()!r})"


def explicit_below(tags: ReadableTags, roots: TagsLike) -> list[GameplayTag]:
    """What ``filter`` keeps, as a list in no stated order."""
    wanted = set(_distinct(roots))
    return [tag for tag in tags.exact_counts if not wanted.isdisjoint(tag.path)]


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
        return self._result()._of(self.exact_counts.keys() & _distinct(other))

    def __sub__(self, other: TagsLike) -> _Result:
        return self._result()._of(self.exact_counts.keys() - _distinct(other))

    def __xor__(self, other: TagsLike) -> _Result:
        return self._result()._of(self.exact_counts.keys() ^ _addable(other))


class _TagSet(ReadableTags):
    """What the mutable and the frozen set share."""

    __slots__ = ()

    def __init__(self, tags: TagsLike = ()) -> None:
        self.exact_counts = dict.fromkeys(_addable(tags), 1)
        """Each explicit tag, with a count of 1. Read it, never change it."""
        self.total_counts = totals_of(self.exact_counts)
        """Likewise, for each explicit or implied tag, how many explicit ones are at or below it."""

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
        return (
            self.exact_counts == other.exact_counts
            if isinstance(other, _TagSet)
            else NotImplemented
        )

    def __le__(self, other: ReadableTags) -> bool:
        if not isinstance(other, ReadableTags):
            return NotImplemented
        return other.has_all_exact(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.to_names(),)

    def copy(self) -> Self:
        """Another container with the same tags."""
        return self._copy_of(self)

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    @classmethod
    def _of(cls: type[_Set], tags: Iterable[GameplayTag]) -> _Set:
        new = cls.__new__(cls)
        new.exact_counts = dict.fromkeys(tags, 1)
        new.total_counts = totals_of(new.exact_counts)
        return new

    @classmethod
    def _copy_of(cls: type[_Set], source: ReadableTags) -> _Set:
        exact = source.exact_counts
        if not isinstance(source, _TagSet) and sum(exact.values()) > len(exact):
            return cls._of(exact)  # Stacked totals are not those of a set.
        new = cls.__new__(cls)
        new.exact_counts, new.total_counts = exact.copy(), source.total_counts.copy()
        return new

    def _include(self, tags: Iterable[GameplayTag]) -> None:
        exact = self.exact_counts
        self._shift({tag: 1 for tag in tags if tag not in exact})

    def _shift(self, deltas: Tally) -> None:
        add_counts(self.exact_counts, deltas)
        add_counts(self.total_counts, totals_of(deltas))


class TagContainer(_TagSet, SetAlgebra["TagContainer"]):
    """A mutable set of tags. It belongs to one thread; share a ``snapshot``.

    ``|``, ``&``, ``-`` and ``^`` work on the explicit tags, as on a set.
    """

    __slots__ = ()

    def add(self, tag: TagLike) -> None:
        """Make the tag explicit, if it is not yet."""
        self._include((request(tag),))

    def add_all(self, tags: TagsLike) -> None:
        """Add several tags, or none if any is unknown."""
        self._include(_addable(tags))

    def remove(self, tag: TagLike) -> None:
        """Remove the tag itself. Raises ``TagCountError``, a ``KeyError``, if it is not held."""
        tag = handle_of(tag)
        if tag not in self.exact_counts:
            raise TagNotHeldError(
                f"Cannot remove {quote(tag.name)}: it is not an explicit tag here. "
                "Use discard() if it may be absent, or remove_subtree() for the tags below it."
            )
        self._exclude((tag,))

    def discard(self, tag: TagLike) -> None:
        """Remove the tag itself, if it is explicit."""
        self._exclude((handle_of(tag),))

    def set(self, tag: TagLike, on: bool) -> None:
        """Add the tag if ``on`` is true, and otherwise discard it."""
        if on:
            self.add(tag)
        else:
            self.discard(tag)

    def remove_subtree(self, roots: TagsLike) -> None:
        """Remove the roots and every tag below them."""
        self._exclude(explicit_below(self, roots))

    def clear(self) -> None:
        """Remove every tag."""
        self.exact_counts.clear()
        self.total_counts.clear()

    def __ior__(self, other: TagsLike) -> Self:
        self.add_all(other)
        return self

    def __iand__(self, other: TagsLike) -> Self:
        self._exclude(self.exact_counts.keys() - _distinct(other))
        return self

    def __isub__(self, other: TagsLike) -> Self:
        self._exclude(list(_distinct(other)))
        return self

    def __ixor__(self, other: TagsLike) -> Self:
        self._shift({tag: -1 if tag in self.exact_counts else 1 for tag in _addable(other)})
        return self

    def _result(self) -> type[TagContainer]:
        return TagContainer

    def _exclude(self, tags: Iterable[GameplayTag]) -> None:
        exact = self.exact_counts
        self._shift({tag: -1 for tag in tags if tag in exact})


class FrozenTagContainer(_TagSet, SetAlgebra["FrozenTagContainer"]):
    """An immutable set of tags: hashable, and safe to read on any thread."""

    __slots__ = ("_hash",)

    _hash: int

    def snapshot(self) -> FrozenTagContainer:
        """Itself, since it never changes."""
        return self

    def __hash__(self) -> int:
        try:
            return self._hash
        except AttributeError:
            self._hash = hash(sum([tag.stable_id for tag in self.exact_counts]))
            return self._hash

    def _result(self) -> type[FrozenTagContainer]:
        return FrozenTagContainer


class _Sum(ReadableTags):
    """Several containers as one. An attribute is that of the first which has it."""

    __slots__ = ("numbers",)

    def __init__(self, containers: Iterable[ReadableTags]) -> None:
        sources = [one.numbers for one in containers if one.numbers is not None]
        self.numbers = _FirstOf(sources) if sources else None


class _FirstOf:
    def __init__(self, sources: list[NumberSource]) -> None:
        self._sources = sources

    def attribute_tags(self) -> Iterable[GameplayTag]:
        return [tag for source in self._sources for tag in source.attribute_tags()]

    def value_of(self, tag: GameplayTag) -> float | None:
        return self._having(tag).value_of(tag)

    def percent_of(self, tag: GameplayTag) -> float | None:
        return self._having(tag).percent_of(tag)

    def _having(self, tag: GameplayTag) -> NumberSource:
        having = (one for one in self._sources if one.value_of(tag) is not None)
        return next(having, self._sources[0])


def summed(containers: Collection[ReadableTags], less: Iterable[Tally] = ()) -> ReadableTags:
    """The containers' counts added up, less some exact counts, as one container to test."""
    result = _Sum(containers)
    result.exact_counts = {}
    for container in containers:
        add_counts(result.exact_counts, container.exact_counts)
    for counts in less:
        add_counts(result.exact_counts, difference(counts, {}))
    result.total_counts = totals_of(result.exact_counts)
    return result


def _distinct(tags: TagsLike) -> Set[GameplayTag]:
    """A set of handles to read with. Every name is checked, even after the answer is known."""
    if isinstance(tags, ReadableTags):
        return tags.exact_counts.keys()
    if isinstance(tags, (list, tuple)):
        with_handles = set(map(resolved.get, tags))
        if None not in with_handles:
            return with_handles  # type: ignore[return-value]
    return set(map(handle_of, each(tags)))


def _addable(tags: TagsLike) -> Collection[GameplayTag]:
    return tags.exact_counts if isinstance(tags, ReadableTags) else request_all(tags)
