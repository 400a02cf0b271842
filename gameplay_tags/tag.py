"""Tag handles, and how a name becomes one."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import total_ordering
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Final, NoReturn, TypeAlias

from . import active
from .active import resolved
from .definitions import TagFlags
from .errors import UnknownTagError
from .hashing import START, hash_units


class _Fields:
    __slots__ = ("depth", "label", "maketrans", "name", "parent", "path", "stable_id")


@total_ordering
class GameplayTag(_Fields):
    """A handle to a tag. There is one for each name, so ``is`` and ``==`` agree.

    Get one from ``request``, ``declare`` or ``reference``. Handles sort in name order.

    >>> stunned = request("State.CrowdControl.Stunned")
    >>> stunned.label, stunned.parent.name, stunned.depth
    ('Stunned', 'State.CrowdControl', 3)
    """

    __slots__ = ()

    name: str
    label: str
    """The last segment of the name."""
    parent: GameplayTag | None
    path: tuple[GameplayTag, ...]
    """The root, each parent below it, and the tag itself."""
    depth: int
    stable_id: int
    """A 64-bit hash of the name, the same in every build."""
    maketrans: object
    """Internal: None once the handle is confirmed. It borrows the name of a static method of
    ``str``, so that ``has`` tells a handle from a name in one attribute read, a tenth of its time
    less than a type check takes."""

    def __init__(self, *_: object) -> None:
        raise TypeError("Get a tag from request(), declare() or reference().")

    @property
    def description(self) -> str:
        return active.registry.snapshot.description(self)

    @property
    def flags(self) -> TagFlags:
        return active.registry.snapshot.flags(self)

    @property
    def children(self) -> tuple[GameplayTag, ...]:
        """The tags directly below this one, in name order."""
        return active.registry.snapshot.children(self)

    @property
    def runtime_index(self) -> int:
        """The position in the registry, from 1. It holds for one epoch: never store it."""
        return active.registry.snapshot.index_of(self)

    @property
    def is_registered(self) -> bool:
        return self in active.registry.snapshot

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
        """How many leading segments the two names have in common."""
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

    if not TYPE_CHECKING:  # Type checkers would take this as leave to set any attribute.

        def __setattr__(self, *_: object) -> NoReturn:
            raise AttributeError("A gameplay tag cannot be changed.")

        __delattr__ = __setattr__


class _UnconfirmedTag(GameplayTag):
    """A reference that no registry has defined yet.

    Hot paths trust only the exact type GameplayTag, so a misspelt reference takes the slow path
    and raises there, and is never a quiet False.
    """

    __slots__ = ()


TagLike: TypeAlias = GameplayTag | str
TagsLike: TypeAlias = TagLike | Iterable[TagLike]

by_name: Final = attrgetter("name")
interned: Final[dict[str, GameplayTag]] = {}
_unconfirmed: Final[set[GameplayTag]] = set()
_offspring: Final[dict[GameplayTag | None, dict[GameplayTag, None]]] = {}
_filed = 0


def new_handle(name: str, parent: GameplayTag | None, label: str) -> GameplayTag:
    """Make the handle for a valid name. Only a writer, holding the lock, may intern it."""
    tag: Any = _Fields()
    tag.name, tag.label, tag.parent, tag.maketrans = name, label, parent, None
    if parent is None:
        tag.path, tag.depth, state = (tag,), 1, START
    else:
        tag.path, tag.depth = parent.path + (tag,), parent.depth + 1  # noqa: RUF005 (quicker)
        state = parent.stable_id
    # The hash goes on from the parent's ID, unless that stands in for a state of zero.
    rest = name if state == START else "." + label
    tag.stable_id = hash_units(rest.encode() if rest.isascii() else map(ord, rest), state) or START
    tag.__class__ = GameplayTag  # From here on it is read-only.
    return tag  # type: ignore[no-any-return]


def intern_unconfirmed(name: str) -> GameplayTag:
    """The handle for a valid name that may not be registered anywhere yet."""
    if name not in interned:
        head, _, label = name.rpartition(".")
        tag = new_handle(name, intern_unconfirmed(head) if head else None, label)
        object.__setattr__(tag, "__class__", _UnconfirmedTag)
        object.__delattr__(tag, "maketrans")
        _unconfirmed.add(tag)
        interned[name] = tag
    return interned[name]


def intern_registered(tags: dict[str, GameplayTag]) -> None:
    """Record the handles that a registry is about to publish."""
    interned.update(tags)
    for tag in _unconfirmed.intersection(tags.values()) if _unconfirmed else ():
        object.__setattr__(tag, "__class__", GameplayTag)
        object.__setattr__(tag, "maketrans", None)
        _unconfirmed.remove(tag)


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


def name_of(tag: object) -> str:
    """The name of a handle, or the text itself."""
    if isinstance(tag, str):
        return tag
    if isinstance(tag, GameplayTag):
        return tag.name
    raise TypeError(f"Expected a gameplay tag or its name, not {type(tag).__name__}.")


def try_request(name: TagLike) -> GameplayTag | None:
    """The registered tag with this name, through redirects, or None. For optional content."""
    if (tag := resolved.get(name)) is not None:
        return tag
    fresh = active.fresh
    tag = active.registry.find(name_of(name))
    if tag is None or (isinstance(name, GameplayTag) and name is not tag):
        return None  # Redirects apply to names. A handle never comes to mean another tag.
    resolved[name] = tag
    if fresh is not active.fresh:  # Another thread published meanwhile.
        resolved.pop(name, None)
    return tag


def request(name: TagLike) -> GameplayTag:
    """The registered tag with this name, through redirects. A misspelt name raises."""
    tag = resolved.get(name) or try_request(name)
    if tag is None:
        raise active.registry.snapshot.unknown([name_of(name)])
    return tag


def request_by_id(stable_id: int) -> GameplayTag:
    """The registered tag with this stable ID, through redirects."""
    if not isinstance(stable_id, int):
        raise TypeError(f"A stable ID is an int, not {type(stable_id).__name__}.")
    active.registry.check_loaded(f"{stable_id:#018x}")
    tag = active.registry.snapshot.find_by_id(stable_id)
    if tag is None:
        raise UnknownTagError(f"No gameplay tag or redirect has the stable ID {stable_id:#018x}.")
    return tag


def handle_of(tag: TagLike) -> GameplayTag:
    """``request`` for reads and removals: a handle stays good after a reload has dropped it."""
    return tag if tag.__class__ is GameplayTag else resolved.get(tag) or request(tag)


def each(tags: TagsLike) -> Iterable[TagLike]:
    """Several tags, where a lone tag or name counts as one."""
    if isinstance(tags, (str, GameplayTag)):
        return (tags,)
    if not hasattr(tags, "__iter__"):
        raise TypeError(f"Expected gameplay tags or their names, not {type(tags).__name__}.")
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
        raise active.registry.snapshot.unknown(unknown)
    return found
