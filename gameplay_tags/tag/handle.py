"""Tag handles, and how a name becomes one."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import total_ordering
from operator import attrgetter
from typing import TYPE_CHECKING, Final, NoReturn, TypeAlias

from gameplay_tags.errors import ArgumentTypeError, ReadOnlyError, UnknownTagError
from gameplay_tags.tag.definitions import TagFlags
from gameplay_tags.tag.vocabulary import meanings, resolved


class HandleFields:
    """A handle while it is being made, and can still be assigned to."""

    __slots__ = ("depth", "label", "name", "parent", "path", "stable_id")


@total_ordering
class GameplayTag(HandleFields):
    """A handle to a tag. There is one for each name, so ``is`` and ``==`` agree.

    Get one from ``request``, ``declare`` or ``reference``. Handles sort in name order.

    >>> stunned = request("State.CrowdControl.Stunned")
    >>> stunned.label, stunned.parent.name, stunned.depth
    ('Stunned', 'State.CrowdControl', 3)
    """

    __slots__ = ()

    name: str
    """The whole name, with its dots."""
    label: str
    """The last segment of the name."""
    parent: GameplayTag | None
    """The tag directly above it, or None for a root."""
    path: tuple[GameplayTag, ...]
    """The root, each parent below it, and the tag itself."""
    depth: int
    """How many segments the name has."""
    stable_id: int
    """A 64-bit hash of the name, the same in every build."""

    def __init__(self, *_: object) -> None:
        raise ArgumentTypeError("Get a tag from request(), declare() or reference().")

    @property
    def description(self) -> str:
        """What it means, as its source says."""
        return meanings.registry.snapshot.description(self)

    @property
    def flags(self) -> TagFlags:
        """Its hints for editors."""
        return meanings.registry.snapshot.flags(self)

    @property
    def children(self) -> tuple[GameplayTag, ...]:
        """The tags directly below this one, in name order."""
        return meanings.registry.snapshot.children(self)

    @property
    def runtime_index(self) -> int:
        """The position in the registry, from 1. It holds for one epoch: never store it."""
        return meanings.registry.snapshot.index_of(self)

    @property
    def is_registered(self) -> bool:
        """Whether the current registry has it. A handle outlives a reload that drops its tag."""
        return self in meanings.registry.snapshot

    def matches(self, other: TagLike) -> bool:
        """Whether this tag is the other one, or below it."""
        return handle_of(other) in handle_of(self).path

    def is_child_of(self, other: TagLike) -> bool:
        """Whether this tag is below the other one, at any depth."""
        other = handle_of(other)
        return other is not self and self.matches(other)

    def is_parent_of(self, other: TagLike) -> bool:
        """Whether this tag is above the other one, at any depth."""
        return handle_of(other).is_child_of(self)

    def shared_depth(self, other: TagLike) -> int:
        """How many leading segments its name has in common with the other's."""
        return len(set(handle_of(self).path).intersection(handle_of(other).path))

    def __lt__(self, other: GameplayTag) -> bool:
        return self.name < other.name if isinstance(other, GameplayTag) else NotImplemented

    def __str__(self) -> str:
        return self.name

    def __format__(self, spec: str) -> str:
        return format(self.name, spec)

    def __repr__(self) -> str:
        return f"GameplayTag({self.name!r})"

    def __reduce__(self) -> tuple[Callable[[str], GameplayTag], tuple[str]]:
        return request, (self.name,)

    def __copy__(self) -> GameplayTag:
        return self

    def __deepcopy__(self, memo: object) -> GameplayTag:
        return self

    if not TYPE_CHECKING:  # A type checker would otherwise allow setting any attribute.

        def __setattr__(self, *_: object) -> NoReturn:
            raise ReadOnlyError("A gameplay tag cannot be changed.")

        __delattr__ = __setattr__


class UnconfirmedTag(GameplayTag):
    """A handle that no current registry has been seen to define, such as a new reference.

    Hot paths trust only the exact type GameplayTag, so a misspelt reference takes the slow path
    and raises there, and is never a quiet False.
    """

    __slots__ = ()


TagLike: TypeAlias = GameplayTag | str
"""A tag, or its name."""
TagsLike: TypeAlias = TagLike | Iterable[TagLike]
"""One tag or name, or any number of them, as in a list or a container."""

by_name: Final = attrgetter("name")


def confirm(tag: GameplayTag) -> None:
    """Let hot paths trust a handle that the current registry defines, and its parents."""
    for member in tag.path:
        object.__setattr__(member, "__class__", GameplayTag)


def name_of(tag: object) -> str:
    """The name of a handle, or the text itself."""
    if isinstance(tag, str):
        return tag
    if isinstance(tag, GameplayTag):
        return tag.name
    raise ArgumentTypeError(f"Expected a gameplay tag or its name, not {type(tag).__name__}.")


def try_request(name: TagLike) -> GameplayTag | None:
    """The registered tag with this name, through redirects, or None. For optional content."""
    if (tag := resolved.get(name)) is not None:
        return tag
    version, registry = meanings.version, meanings.registry
    tag = registry.snapshot.find(name_of(name))
    if tag is None:
        registry.check_loaded(name_of(name))
        return None
    if isinstance(name, GameplayTag) and name is not tag:
        return None  # Redirects apply only to names, never to handles.
    if tag.__class__ is not GameplayTag:
        confirm(tag)
    resolved[name] = tag
    if version != meanings.version:  # Another thread published meanwhile.
        resolved.pop(name, None)
    return tag


def request(name: TagLike) -> GameplayTag:
    """The registered tag with this name, through redirects.

    Raises:
        UnknownTagError: There is none. The message suggests the nearest name.
    """
    tag = resolved.get(name) or try_request(name)
    if tag is None:
        raise meanings.registry.snapshot.unknown([name_of(name)])
    return tag


def request_by_id(stable_id: int) -> GameplayTag:
    """The registered tag with this ``stable_id``, through redirects.

    Raises:
        UnknownTagError: There is none.
    """
    if not isinstance(stable_id, int):
        raise ArgumentTypeError(f"A stable ID is an int, not {type(stable_id).__name__}.")
    meanings.registry.check_loaded(f"{stable_id:#018x}")
    tag = meanings.registry.snapshot.find_by_id(stable_id)
    if tag is None:
        raise UnknownTagError(f"No gameplay tag or redirect has the stable ID {stable_id:#018x}.")
    return request(tag)


def handle_of(tag: TagLike) -> GameplayTag:
    """Like ``request``, but accepts a handle whose tag a reload dropped. For reads and removals."""
    return tag if tag.__class__ is GameplayTag else resolved.get(tag) or request(tag)


def each(tags: TagsLike) -> Iterable[TagLike]:
    """The tags as an iterable. A single tag or name is wrapped in a tuple."""
    if isinstance(tags, (str, GameplayTag)):
        return (tags,)
    if not hasattr(tags, "__iter__"):
        raise ArgumentTypeError(
            f"Expected gameplay tags or their names, not {type(tags).__name__}."
        )
    return tags


def request_all(tags: TagsLike) -> list[GameplayTag]:
    """Request several tags. The error lists every unknown name."""
    if isinstance(tags, (str, GameplayTag)):
        return [resolved.get(tags) or request(tags)]
    given = list(each(tags))
    try:
        return [resolved[tag] for tag in given]
    except KeyError:
        found = [tag for tag in map(try_request, given) if tag is not None]
    if len(found) < len(given):
        unknown = [name_of(tag) for tag in given if try_request(tag) is None]
        raise meanings.registry.snapshot.unknown(unknown)
    return found
