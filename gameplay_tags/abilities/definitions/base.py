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
        """Every tag name that using it may need."""
        every = [
            field for one in (self, *getattr(self, "linked", ())) for field in fields_in_use(one)
        ]
        return tuple(
            dict.fromkeys(n for _, kind, value in every for n in names_in_field(kind, value))
        )

    def __getstate__(self) -> dict[str, object]:
        """Only what it was made from, so that it can be unpickled before any tag has loaded."""
        declared = field_table(type(self))
        state = {k: getattr(self, k) for k in ("name", "identity") if hasattr(self, k)}
        for name, _, value in fields_in_use(self):
            state[name] = value if declared[name].kind in LINKS else thawed(value)
        return state

    def __setstate__(self, state: dict[str, object]) -> None:
        # A link is taken as it is: in a circle of reactions, it may not be whole yet.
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
    """What actors, stacks, saves and replicas know it by."""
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
        """Of its fields without the hooks, which replicas lack, and of those without ``data``."""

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
    """Its fields. What a reaction links to goes by name alone, since that may lead in a circle."""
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
    """What messages call it."""
    return record._title()


def variant_of(definition: Definition) -> str:
    """What tells it from others of its name. Saves of version 2 have only the second half."""
    return definition._variant


def is_alike(one: Definition, other: Definition) -> bool:
    """Whether either can stand for the other. Two functions are alike only if they are one."""
    ours, theirs = (
        [_plain(part, (), lambda link: link.name) for part in (whole, *whole.linked)]
        for whole in (one, other)
    )
    return one._variant == other._variant and ours == theirs


def supersede(old: Record, newer: Record) -> None:
    """For reloading a rule file: once its plan is dropped, whoever uses the old gets the newer."""
    object.__setattr__(old, "_newer", newer)


class _Planned(WeakSet[Record]):
    """The definitions that have a ``_plan``, which holds while tag names keep their meaning."""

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
