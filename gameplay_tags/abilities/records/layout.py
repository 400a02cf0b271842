"""What follows from a record's declared fields: how it is written, read and copied."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import field, fields
from typing import TYPE_CHECKING, Any, NamedTuple

from gameplay_tags.abilities.records.shapes import Entry, Shape
from gameplay_tags.tag import GameplayTag

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent
    from gameplay_tags.abilities.definitions import Ability


class Twins:
    """Maps each actor to its twin in another world."""

    def __init__(self, find: Callable[[AbilityComponent], AbilityComponent]) -> None:
        self.known: dict[AbilityComponent, AbilityComponent] = {}
        self._find = find

    def of(self, actor: AbilityComponent) -> AbilityComponent:
        if (twin := self.known.get(actor)) is None:
            twin = self.known[actor] = self._find(actor)
        return twin


class Writer(NamedTuple):
    """What writing needs from outside the record."""

    name_actor: Callable[[AbilityComponent], object]
    is_for_replicas: bool = False
    on_bad_payload: Callable[[str], object] = str
    """Gets the name of the type that cannot be saved. If it returns, the payload is left out."""


class Reader(NamedTuple):
    """What reading needs from outside the entry."""

    find_actor: Callable[[Any], AbilityComponent | None]
    find_tag: Callable[[str], GameplayTag | None]
    find_ability: Callable[[Mapping[str, str], bool], Ability | None]
    """Gets a name with its variant, and whether to report it if it is unknown."""
    shift: int
    """The ticks to add to each moment."""


class Kind(NamedTuple):
    """How one kind of field is written, read and copied. None leaves the value unchanged."""

    shape: Shape
    write: Callable[[Any, Writer], object] | None = None
    read: Callable[[Any, Reader], object] | None = None
    copy: Callable[[Any, Twins], object] | None = None


class Declared(NamedTuple):
    name: str
    key: str
    kind: Kind
    default: Any
    is_saved: bool
    is_sent: bool
    is_required: bool


def kept(
    kind: Kind,
    default: object,
    key: str = "",
    *,
    is_saved: bool = True,
    is_sent: bool = True,
    is_required: bool = False,
) -> Any:
    """Declare a field of a record as game state, for saves and replicas. Forks always copy it.

    Args:
        kind: One of ``kinds``.
        default: A field at its default is left out of entries, unless it is required. An older save
            that lacks the field loads with this value.
        key: Its name in saves and updates, if that is not the field's.
        is_saved: Whether saves have it.
        is_sent: Whether replicas get it.
        is_required: Whether every entry must have it.
    """
    declared = Declared("", key, kind, default, is_saved, is_sent, is_required)
    if isinstance(default, Mapping):  # Each record gets its own dict. A read-only one is shared.
        make = dict if isinstance(default, dict) else lambda: default
        return field(default_factory=make, metadata={"declared": declared})
    return field(default=default, metadata={"declared": declared})


class Layout:
    """The fields that a dataclass declares with ``kept``."""

    def __init__(self, record: Any, *, only_saved: bool = False) -> None:
        found = [(one.name, one.metadata["declared"]) for one in fields(record) if one.metadata]
        every: list[Declared] = [
            one._replace(name=name, key=one.key or name) for name, one in found
        ]
        self.fields = every = [one for one in every if one.is_saved or not only_saved]
        self.shape = Entry(
            {one.key: one.kind.shape for one in every},
            [one.key for one in every if one.is_required],
            [one.key for one in every if not one.is_sent],
        )
        self._by_key = {one.key: (one.name, one.kind.read) for one in every}
        self._copied = [(one.name, one.default, one.kind.copy) for one in every]
        rows = [(d.name, d.key, d.default, d.is_required, d.kind.write) for d in every]
        self._saved = [row for row, one in zip(rows, every, strict=True) if one.is_saved]
        self._sent = [row for row, one in zip(rows, every, strict=True) if one.is_sent]

    def write(self, record: object, writer: Writer) -> dict[str, Any]:
        entry = {}
        for name, key, default, is_required, write in (
            self._sent if writer.is_for_replicas else self._saved
        ):
            value = getattr(record, name)
            if is_required or (value is not default and (default is None or value != default)):
                entry[key] = value if write is None else write(value, writer)
        return entry

    def read(self, entry: Mapping[str, Any], record: object, reader: Reader) -> None:
        """Fill a new record from an entry that has the right shape."""
        for key, value in entry.items():
            if key in self._by_key:
                name, read = self._by_key[key]
                setattr(record, name, value if read is None else read(value, reader))

    def copy(self, original: object, record: object, twins: Twins | None = None) -> None:
        """Fill a record from another. With no ``twins``, values are shared, not copied."""
        for name, default, copy in self._copied:
            value = getattr(original, name)
            if copy is not None and twins is not None and value is not default:
                value = copy(value, twins)
            setattr(record, name, value)
