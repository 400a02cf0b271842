"""Sets of tags that know their parents."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from typing import Any, Self, TypeVar

from gameplay_tags.containers.readable import (
    NumberSource,
    ReadableTags,
    SetAlgebra,
    addable,
    distinct,
    explicit_below,
)
from gameplay_tags.containers.tallies import Tally, add_counts, difference, totals_of
from gameplay_tags.errors import TagNotHeldError, quote
from gameplay_tags.tag import (
    GameplayTag,
    TagLike,
    TagsLike,
    each,
    handle_of,
    name_of,
    request,
    try_request,
)

_Set = TypeVar("_Set", bound="TagSet[Any]")
_Result = TypeVar("_Result", bound="TagSet[Any]", covariant=True)


class TagSet(SetAlgebra[_Result]):
    """What the mutable and the frozen set share."""

    __slots__ = ("exact_counts", "total_counts")
    exact_counts: Tally
    """The count of each explicit tag. Read it, and never change it."""
    total_counts: Tally
    """For each explicit or implied tag, the sum of the counts at and below it. Read only."""

    def __init__(self, tags: TagsLike = ()) -> None:
        self.exact_counts = dict.fromkeys(addable(tags), 1)
        self.total_counts = totals_of(self.exact_counts)

    @classmethod
    def from_names(
        cls, names: Iterable[str], *, on_unknown: Callable[[list[str]], object] | None = None
    ) -> Self:
        """Load the names that ``to_names`` saved, following redirects.

        An unknown name raises ``UnknownTagError``. If ``on_unknown`` is given, it is called with
        the unknown names instead, and the rest load.
        """
        listed = [name_of(name) for name in each(names)]
        if on_unknown is not None and (unknown := [n for n in listed if not try_request(n)]):
            on_unknown(unknown)
            listed = [name for name in listed if try_request(name)]
        return cls(listed)

    def __eq__(self, other: object) -> bool:
        return (
            self.exact_counts == other.exact_counts if isinstance(other, TagSet) else NotImplemented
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
        if not isinstance(source, TagSet) and sum(exact.values()) > len(exact):
            return cls._of(exact)  # A set counts each tag once, so the totals must be recomputed.
        new = cls.__new__(cls)
        new.exact_counts, new.total_counts = exact.copy(), source.total_counts.copy()
        return new

    def _include(self, tags: Iterable[GameplayTag]) -> None:
        exact = self.exact_counts
        self._shift({tag: 1 for tag in tags if tag not in exact})

    def _shift(self, deltas: Tally) -> None:
        add_counts(self.exact_counts, deltas)
        add_counts(self.total_counts, totals_of(deltas))


class TagContainer(TagSet["TagContainer"]):
    """A mutable set of tags. It belongs to one thread; share a ``snapshot``.

    ``|``, ``&``, ``-`` and ``^`` work on the explicit tags, as on a set.
    """

    __slots__ = ()

    def add(self, tag: TagLike) -> None:
        """Add the tag. Does nothing if the tag itself is already held."""
        self._include((request(tag),))

    def add_all(self, tags: TagsLike) -> None:
        """Add several tags, or none if any is unknown."""
        self._include(addable(tags))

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
        self._exclude(self.exact_counts.keys() - distinct(other))
        return self

    def __isub__(self, other: TagsLike) -> Self:
        self._exclude(list(distinct(other)))
        return self

    def __ixor__(self, other: TagsLike) -> Self:
        self._shift({tag: -1 if tag in self.exact_counts else 1 for tag in addable(other)})
        return self

    def _result(self) -> type[TagContainer]:
        return TagContainer

    def _exclude(self, tags: Iterable[GameplayTag]) -> None:
        exact = self.exact_counts
        self._shift({tag: -1 for tag in tags if tag in exact})


class FrozenTagContainer(TagSet["FrozenTagContainer"]):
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
    """Several containers read as one. An attribute comes from the first container that has it."""

    __slots__ = ("exact_counts", "numbers", "total_counts")
    exact_counts: Tally
    total_counts: Tally
    numbers: NumberSource | None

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
    """A container to test queries on: the sum of the containers' counts, minus ``less``."""
    result = _Sum(containers)
    result.exact_counts = {}
    for container in containers:
        add_counts(result.exact_counts, container.exact_counts)
    for counts in less:
        add_counts(result.exact_counts, difference(counts, {}))
    result.total_counts = totals_of(result.exact_counts)
    return result
