"""What every definition shares: checked fields, and what is worked out from them once."""

from __future__ import annotations

import re
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, fields
from functools import cache, cached_property
from typing import Any, ClassVar, Self, cast
from weakref import WeakSet

from gameplay_tags.abilities.definitions.descriptions import Description
from gameplay_tags.abilities.definitions.fields import (
    PARTS,
    Field,
    declare_field,
    names_in_field,
    thawed,
)
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.errors import GameplayTagError, quote
from gameplay_tags.tag import meanings

LINKS = ("effects", "cooldowns", "abilities")
HOOKS = ("hook", "coroutine")


class Record:
    """The base of the frozen dataclasses whose fields come from ``declare_field``."""

    _noun: ClassVar[str]
    _newer: Any = None

    def __post_init__(self) -> None:
        for name, about in field_table(type(self)).items():
            if (value := getattr(self, name)) is not about.default:
                try:
                    object.__setattr__(self, name, about.convert(value))
                except GameplayTagError as error:
                    raise self._fault(name, str(error)) from None

    @property
    def newest(self) -> Self:
        """Itself, or what replaced it when its rule file was last reloaded."""
        newest = self
        while newest._newer is not None:
            newest = newest._newer
        return newest

    @cached_property
    def tag_names(self) -> tuple[str, ...]:
        """Every tag name in this definition and in those that it links to."""
        every = [
            field for one in (self, *getattr(self, "linked", ())) for field in fields_in_use(one)
        ]
        return tuple(
            dict.fromkeys(n for _, kind, value in every for n in names_in_field(kind, value))
        )

    def __getstate__(self) -> dict[str, object]:
        """Only the declared fields, so that it can be unpickled before any tag has loaded."""
        declared = field_table(type(self))
        state = {k: getattr(self, k) for k in ("name", "identity") if hasattr(self, k)}
        for name, _, value in fields_in_use(self):
            state[name] = value if declared[name].kind in LINKS else thawed(value)
        return state

    def __setstate__(self, state: dict[str, object]) -> None:
        # Links are not converted: in a cycle of reactions, they may be only partly unpickled.
        for name, about in field_table(type(self)).items():
            if name not in state:
                state[name] = about.default
            elif about.kind not in LINKS:
                state[name] = about.convert(state[name])
        vars(self).update(state)

    def _title(self) -> str:
        return self._noun

    def _fault(self, field_name: str, message: str) -> RuleError:
        error = FieldError(f"{self._title()}, field {quote(field_name)}: {message}")
        error.field, error.cause = field_name, message
        return error


class FieldError(RuleError):
    """A mistake in one field, which a rule file's reader reports in its own terms."""

    field: str
    cause: str


@dataclass(frozen=True, eq=False)
class Definition(Record):
    """What abilities and effects share. They may name tags that load later."""

    name: str
    """The name that identifies it to actors, stacks, saves and replicas."""
    _: KW_ONLY
    data: Mapping[str, Any] = declare_field("data", "The game's own read-only values.", {})
    description: Description = declare_field(
        "description", "Text for a tooltip. describe() fills in each {formula}.", ""
    )

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name:
            raise RuleError(f"A definition needs a name, not {self.name!r}.")
        super().__post_init__()

    @cached_property
    def linked(self) -> tuple[Definition, ...]:
        """The effects that it can apply and the abilities that it can give, however indirectly."""
        found: dict[Definition, None] = {}
        waiting = _links_of(self)[::-1]
        while waiting:
            if (other := waiting.pop()) not in found and other is not self:
                found[other] = None
                waiting += _links_of(other)[::-1]
        return tuple(found)

    @cached_property
    def _checksums(self) -> tuple[int, int]:
        """Two checksums of its fields: without hooks, which replicas lack, and without ``data``."""

        def checksum(place: int, left_out: tuple[str, ...]) -> int:
            plain = _plain(self, left_out, lambda one: (one.name, one._checksums[place]))
            return zlib.crc32(re.sub(r" at 0x\w+", "", ascii(plain)).encode())

        return checksum(0, (*HOOKS, "description")), checksum(1, ("data", "description"))

    @cached_property
    def _variant(self) -> str:
        return "{:08x}{:08x}".format(*self._checksums)

    def _title(self) -> str:
        return f"{self._noun} {quote(self.name)}"


def _links_of(record: Record) -> list[Definition]:
    links: list[Definition] = []
    for _, kind, value in fields_in_use(record):
        if kind == "reactions":
            links += [other for reaction in value for other in _links_of(reaction)]
        elif kind == "aura" and value is not None:
            links.append(value.effect)
        elif kind in LINKS:
            links += value
    return links


def _plain(
    record: Record, left_out: tuple[str, ...], describe: Callable[[Definition], object]
) -> list[tuple[str, object]]:
    """A record's fields. A reaction's links are given by name only, since they may form a cycle."""
    plain = []
    for name, kind, value in fields_in_use(record):
        if kind not in left_out and (
            value or kind in ("amount", "chance", "distance") or name == "predict"
        ):
            if kind == "reactions":
                value = [_plain(one, left_out, lambda other: other.name) for one in value]
            elif kind in PARTS:
                value = _plain(value, left_out, describe)
            elif kind == "effect":
                value = describe(value)
            plain.append((name, list(map(describe, value)) if kind in LINKS else value))
    return plain


def field_table(kind: type[Record]) -> dict[str, Field]:
    """Each field of a class of definition that a rule file can set."""
    return _field_table(cast(Any, kind))


@cache
def _field_table(kind: Any) -> dict[str, Field]:
    return {one.name: one.metadata["about"] for one in fields(kind) if one.metadata}


def fields_in_use(record: Record) -> Iterator[tuple[str, str, Any]]:
    """The name, kind and value of each field that is not at its default."""
    for name, about in field_table(type(record)).items():
        if (value := getattr(record, name)) is not about.default:
            yield name, about.kind, value


def title_of(record: Record) -> str:
    """The name that error messages use for a record."""
    return record._title()


def variant_of(definition: Definition) -> str:
    """A checksum that tells same-named definitions apart. Version 2 saves have its second half."""
    return definition._variant


def is_alike(one: Definition, other: Definition) -> bool:
    """Whether two definitions are interchangeable. Functions match only if they are the same."""
    ours, theirs = (
        [_plain(part, (), lambda link: link.name) for part in (whole, *whole.linked)]
        for whole in (one, other)
    )
    return one._variant == other._variant and ours == theirs


def supersede(old: Record, newer: Record) -> None:
    """For hot reload: once the old record's plan is dropped, its users get the newer record."""
    object.__setattr__(old, "_newer", newer)


class _Planned(WeakSet[Record]):
    """The definitions with a cached ``_plan``, which is dropped when tag names change meaning."""

    # It is looked up at each new plan, and a set's own comparison would read every member.
    __hash__, __eq__ = object.__hash__, object.__eq__  # type: ignore[assignment]

    def forget_names(self) -> None:
        while self:
            object.__setattr__(self.pop(), "_plan", None)


_planned = _Planned()


def keep_plan(record: Record, plan: object) -> None:
    object.__setattr__(record, "_plan", plan)
    _planned.add(record)
    meanings.follow(_planned)
