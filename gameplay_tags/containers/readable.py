"""The read methods of every container, and the set operators."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Set
from typing import TYPE_CHECKING, Any, Final, Generic, Protocol, TypeVar

from gameplay_tags import containers
from gameplay_tags.native import mypyc_attr
from gameplay_tags.tag import (
    GameplayTag,
    TagLike,
    TagsLike,
    by_name,
    each,
    handle_of,
    request,
    request_all,
    resolved,
)

if TYPE_CHECKING:
    from gameplay_tags.containers.sets import FrozenTagContainer, TagContainer, TagSet

_Result = TypeVar("_Result", bound="TagSet[Any]", covariant=True)
# The mypyc build reads a Final name directly, with no lookup in the globals.
_CONFIRMED: Final = GameplayTag


class NumberSource(Protocol):
    """Where a query finds the attributes of a container's actor."""

    def attribute_tags(self) -> Iterable[GameplayTag]:
        """The attributes that the actor has."""

    def value_of(self, tag: GameplayTag) -> float | None:
        """The attribute's value, or None if the actor has no such attribute."""

    def percent_of(self, tag: GameplayTag) -> float | None:
        """The value as a percentage of its maximum. None if there is no such maximum."""


@mypyc_attr(allow_interpreted_subclasses=True, weakrefs=True)
class ReadableTags:
    """The base of every tag container. Use it to annotate a parameter that is only read.

    A tag is *explicit* if it was added itself, and *implied* if it is the parent of one that was.
    ``tag in tags`` is ``has``. Iteration and ``len`` see the explicit tags, in name order.
    """

    __slots__ = ("__weakref__",)

    # Most containers have plain attributes in place of these three.

    @property
    def exact_counts(self) -> dict[GameplayTag, int]:
        """The count of each explicit tag. Read it, and never change it."""
        raise NotImplementedError

    @property
    def total_counts(self) -> dict[GameplayTag, int]:
        """For each explicit or implied tag, the sum of the counts at and below it. Read only."""
        raise NotImplementedError

    @property
    def numbers(self) -> NumberSource | None:
        """Where queries read its actor's attributes. The ability layer sets it."""
        return None

    def has(self, tag: TagLike) -> bool:
        """Whether the tag, or any tag below it, is held.

        >>> TagContainer(["State.CrowdControl.Stunned"]).has("State.CrowdControl")
        True
        """
        return (tag if type(tag) is _CONFIRMED else request(tag)) in self.total_counts

    def __contains__(self, tag: TagLike) -> bool:
        return (tag if type(tag) is _CONFIRMED else request(tag)) in self.total_counts

    def has_exact(self, tag: TagLike) -> bool:
        """Whether the tag itself is held."""
        return (tag if type(tag) is _CONFIRMED else request(tag)) in self.exact_counts

    def has_all(self, tags: TagsLike) -> bool:
        """Whether ``has`` is true of every one of the tags. True for an empty list."""
        return self.total_counts.keys() >= distinct(tags)

    def has_any(self, tags: TagsLike) -> bool:
        """Whether ``has`` is true of at least one of the tags. False for an empty list."""
        return not self.total_counts.keys().isdisjoint(distinct(tags))

    def has_all_exact(self, tags: TagsLike) -> bool:
        """Whether ``has_exact`` is true of every one of the tags. True for an empty list."""
        return self.exact_counts.keys() >= distinct(tags)

    def has_any_exact(self, tags: TagsLike) -> bool:
        """Whether ``has_exact`` is true of at least one of the tags. False for an empty list."""
        return not self.exact_counts.keys().isdisjoint(distinct(tags))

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
        return containers.TagContainer._of(explicit_below(self, roots))

    def snapshot(self) -> FrozenTagContainer:
        """A frozen copy of the explicit tags, without their counts."""
        return containers.FrozenTagContainer._copy_of(self)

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
    wanted = set(distinct(roots))
    return [tag for tag in tags.exact_counts if not wanted.isdisjoint(tag.path)]


@mypyc_attr(allow_interpreted_subclasses=True)
class SetAlgebra(ReadableTags, Generic[_Result]):
    """``|``, ``&``, ``-`` and ``^`` on explicit tags. Each makes a new container."""

    __slots__ = ()

    def _result(self) -> type[_Result]:
        """The type of container that the operators make."""
        raise NotImplementedError

    def __or__(self, other: TagsLike) -> _Result:
        result = self._result()._copy_of(self)
        result._include(addable(other))
        return result

    def __and__(self, other: TagsLike) -> _Result:
        return self._result()._of(self.exact_counts.keys() & distinct(other))

    def __sub__(self, other: TagsLike) -> _Result:
        return self._result()._of(self.exact_counts.keys() - distinct(other))

    def __xor__(self, other: TagsLike) -> _Result:
        return self._result()._of(self.exact_counts.keys() ^ addable(other))


def distinct(tags: TagsLike) -> Set[GameplayTag]:
    """The tags as a set of handles, for reads. Every name is checked, with no short circuit."""
    if isinstance(tags, ReadableTags):
        return tags.exact_counts.keys()
    if isinstance(tags, (list, tuple)):
        with_handles = set(map(resolved.get, tags))
        if None not in with_handles:
            return with_handles  # type: ignore[return-value]
    return set(map(handle_of, each(tags)))


def addable(tags: TagsLike) -> Collection[GameplayTag]:
    return tags.exact_counts if isinstance(tags, ReadableTags) else request_all(tags)
