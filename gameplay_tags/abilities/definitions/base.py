"""What every definition shares: checked fields, and what is worked out from them once."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, fields
from functools import cache, cached_property
from typing import Any, ClassVar, Self

from gameplay_tags.abilities.definitions.fields import (
    Field,
    compared_in,
    declare_field,
    names_in_field,
)
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.errors import GameplayTagError, quote
from gameplay_tags.tag import meanings

_LINKS = ("effects", "cooldowns", "abilities")


class Record:
    """The base of the frozen dataclasses whose fields come from ``declare_field``."""

    noun: ClassVar[str]
    plan: Any = None
    """What the ability layer worked out for it, while tag names keep their meaning."""
    _newer: Any = None

    def __post_init__(self) -> None:
        for name, about in self.field_table().items():
            if (value := getattr(self, name)) is not about.default:
                try:
                    object.__setattr__(self, name, about.convert(value))
                except GameplayTagError as error:
                    raise self.fault(name, str(error)) from None

    @classmethod
    @cache
    def field_table(cls) -> dict[str, Field]:
        """Each field that a rule file can set."""
        every = fields(cls)  # type: ignore[arg-type]
        return {one.name: one.metadata["about"] for one in every if one.metadata}

    @classmethod
    def field_kinds(cls) -> dict[str, str]:
        """The kind of each field, such as "tags" or "condition"."""
        return {name: about.kind for name, about in cls.field_table().items()}

    def fields_in_use(self) -> Iterator[tuple[str, str, Any]]:
        """The name, kind and value of each field that is not at its default."""
        for name, about in self.field_table().items():
            if (value := getattr(self, name)) is not about.default:
                yield name, about.kind, value

    def names_by_field(self) -> dict[str, tuple[str, ...]]:
        """The tag names that each field mentions."""
        found = {name: names_in_field(kind, value) for name, kind, value in self.fields_in_use()}
        return {name: names for name, names in found.items() if names}

    def fault(self, field_name: str, message: str) -> RuleError:
        """The error for a mistake in one of its fields."""
        error = FieldError(f"{self.title}, field {quote(field_name)}: {message}")
        error.field, error.cause = field_name, message
        return error

    @property
    def title(self) -> str:
        """What messages call it."""
        return self.noun

    @property
    def newest(self) -> Self:
        """Itself, or what replaced it when its rule file was last reloaded."""
        newest = self
        while newest._newer is not None:
            newest = newest._newer
        return newest

    def replace_with(self, newer: Self) -> None:
        """For reloading a rule file: once its plan is dropped, whoever uses it gets the other."""
        object.__setattr__(self, "_newer", newer)

    def keep_plan(self, plan: object) -> None:
        """Set ``plan``."""
        object.__setattr__(self, "plan", plan)
        meanings.follow(self)

    def forget_names(self) -> None:
        """Drop ``plan``. Called for you when names may have changed their meaning."""
        object.__setattr__(self, "plan", None)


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

    @property
    def title(self) -> str:
        """What messages call it."""
        return f"{self.noun} {quote(self.name)}"

    @cached_property
    def linked(self) -> tuple[Definition, ...]:
        """The effects that it can apply and the abilities that it can give, however indirectly."""
        direct = [
            other for _, kind, value in self.fields_in_use() if kind in _LINKS for other in value
        ]
        return tuple(dict.fromkeys(one for other in direct for one in (other, *other.linked)))

    @cached_property
    def variant(self) -> int:
        """A checksum of its fields, by which a save tells it from others of its name."""
        plain = [
            (name, [(one.name, one.variant) for one in value] if kind in _LINKS else value)
            for name, kind, value in self.fields_in_use()
            if kind != "data" and value
        ]
        return zlib.crc32(re.sub(r" at 0x\w+", "", ascii(plain)).encode())

    @cached_property
    def compared_names(self) -> tuple[str, ...]:
        """The names whose counts its conditions compare with a number."""
        queries: list[Any] = []
        for _, kind, value in self.fields_in_use():
            if kind in ("condition", "modifiers"):
                queries += [value] if kind == "condition" else [one.when for one in value]
        return tuple(name for query in filter(None, queries) for name in compared_in(query))

    @cached_property
    def tag_names(self) -> tuple[str, ...]:
        """Every tag name that using it may need."""
        by_field = [one.names_by_field() for one in (self, *self.linked)]
        return tuple(dict.fromkeys(n for one in by_field for names in one.values() for n in names))
