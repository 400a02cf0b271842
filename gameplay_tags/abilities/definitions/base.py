"""What every definition shares: checked fields, and what is worked out from them once."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, fields
from functools import cache, cached_property
from typing import Any, ClassVar, Self, cast
from weakref import WeakSet

from gameplay_tags.abilities.definitions.fields import (
    Field,
    compared_in,
    declare_field,
    names_in_field,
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
        """Every tag name that using it may need."""
        every = [
            field for one in (self, *getattr(self, "linked", ())) for field in fields_in_use(one)
        ]
        return tuple(
            dict.fromkeys(n for _, kind, value in every for n in names_in_field(kind, value))
        )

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
    """What actors, stacks, saves and replicas know it by."""
    _: KW_ONLY
    data: Mapping[str, Any] = declare_field("data", "The game's own read-only values.", {})

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name:
            raise RuleError(f"A definition needs a name, not {self.name!r}.")
        super().__post_init__()

    @cached_property
    def linked(self) -> tuple[Definition, ...]:
        """The effects that it can apply and the abilities that it can give, however indirectly."""
        direct = [
            other for _, kind, value in fields_in_use(self) if kind in LINKS for other in value
        ]
        return tuple(dict.fromkeys(one for other in direct for one in (other, *other.linked)))

    @cached_property
    def _checksums(self) -> tuple[int, int]:
        """Of its fields without the hooks, which replicas lack, and of those without ``data``."""

        def checksum(place: int, left_out: tuple[str, ...]) -> int:
            plain = [
                (
                    name,
                    [(one.name, one._checksums[place]) for one in value]
                    if kind in LINKS
                    else value,
                )
                for name, kind, value in fields_in_use(self)
                if kind not in left_out and value
            ]
            return zlib.crc32(re.sub(r" at 0x\w+", "", ascii(plain)).encode())

        return checksum(0, HOOKS), checksum(1, ("data",))

    @cached_property
    def _variant(self) -> str:
        return "{:08x}{:08x}".format(*self._checksums)

    def _title(self) -> str:
        return f"{self._noun} {quote(self.name)}"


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
    """What messages call it."""
    return record._title()


def variant_of(definition: Definition) -> str:
    """What tells it from others of its name. Saves of version 2 have only the second half."""
    return definition._variant


def is_alike(one: Definition, other: Definition) -> bool:
    """Whether either can stand for the other. Two functions are alike only if they are one."""
    return one._variant == other._variant and all(
        all(map(is_alike, value, getattr(other, name)))
        if kind in LINKS
        else value == getattr(other, name)
        for name, kind, value in fields_in_use(one)
    )


def compared_names(definition: Definition) -> list[str]:
    """The names whose counts its conditions compare with a number."""
    queries: list[Any] = []
    for _, kind, value in fields_in_use(definition):
        if kind in ("condition", "modifiers"):
            queries += [value] if kind == "condition" else [one.when for one in value]
    return [name for query in filter(None, queries) for name in compared_in(query)]


def supersede(old: Record, newer: Record) -> None:
    """For reloading a rule file: once its plan is dropped, whoever uses the old gets the newer."""
    object.__setattr__(old, "_newer", newer)


class _Planned(WeakSet[Record]):
    """The definitions that have a ``_plan``, which holds while tag names keep their meaning."""

    __hash__ = object.__hash__  # type: ignore[assignment]

    def forget_names(self) -> None:
        while self:
            object.__setattr__(self.pop(), "_plan", None)


_planned = _Planned()


def keep_plan(record: Record, plan: object) -> None:
    object.__setattr__(record, "_plan", plan)
    _planned.add(record)
    meanings.follow(_planned)
