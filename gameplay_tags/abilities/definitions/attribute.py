"""What an attribute is: its starting value or its formula, and its bounds."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from types import MappingProxyType
from typing import TYPE_CHECKING, ClassVar, Literal, TypeAlias, TypeVar

from gameplay_tags.abilities.definitions.base import FieldError, Record
from gameplay_tags.abilities.definitions.fields import Stored, declare_field
from gameplay_tags.abilities.definitions.formulas import Formula
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.containers import NamedTags
from gameplay_tags.errors import ArgumentTypeError, quote
from gameplay_tags.tag import TagLike, TagsLike, name_of

if TYPE_CHECKING:
    from gameplay_tags.abilities.numbers import AttributePlan

OwnAmount: TypeAlias = float | TagLike | Formula
"""A number, or a formula of the same actor's other attributes."""
_Name = TypeVar("_Name")


@dataclass(frozen=True, eq=False)
class Attribute(Record):
    """A number that an actor has, for ``attributes.define``.

    >>> health = Attribute(100, min=0, max="Stat.MaxHealth", fatal="State.Dead")
    >>> max_health = Attribute("Stat.Vitality * 10")

    Raises:
        RuleError: A field is malformed, or makes no sense with the others.
    """

    _noun: ClassVar[str] = "attribute"
    _plan: ClassVar[AttributePlan | None] = None

    base: Stored[OwnAmount | None, float | Formula | None] = declare_field(
        "level",
        "The starting value, or a formula that the base follows. Defaults to max, or else 0.",
    )
    _: KW_ONLY
    min: Stored[OwnAmount | None, float | Formula | None] = declare_field(
        "level", "Its lowest value: a number or a formula."
    )
    max: Stored[OwnAmount | None, float | Formula | None] = declare_field(
        "level", "Its highest value: a number or a formula."
    )
    at_min: Stored[TagsLike, NamedTags] = declare_field(
        "tags", "Tags that the actor has while the value is at min.", ()
    )
    at_max: Stored[TagsLike, NamedTags] = declare_field(
        "tags", "Tags that the actor has while the value is at max.", ()
    )
    fatal: Stored[TagsLike, NamedTags] = declare_field(
        "tags", "Tags that the actor gains when the base reaches min. The actor is then dead.", ()
    )
    whole: bool = declare_field(
        "flag", "Rounds the value, and each hit on it, toward zero to a whole number.", False
    )
    follow_max: Literal["clamp", "shift", "scale"] = declare_field(
        "choice",
        "What the base does when max changes: stay within it (clamp), move by the same amount "
        "(shift), or keep its percentage (scale).",
        "clamp",
        ["clamp", "shift", "scale"],
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for bound in ("min", "max"):
            if getattr(self, f"at_{bound}") and getattr(self, bound) is None:
                raise self._fault(f"at_{bound}", f"This needs a {bound}.")
        if self.fatal and self.min is None:
            raise self._fault("fatal", "This needs a min.")
        if self.follow_max != "clamp" and (self.max is None or isinstance(self.base, Formula)):
            raise self._fault("follow_max", "This needs a max, and a base that is no formula.")
        if isinstance(self.min, float) and isinstance(self.max, float) and self.min > self.max:
            raise self._fault("min", "This is above the max.")


GivenSheet: TypeAlias = (
    Mapping[TagLike, Attribute | OwnAmount] | Mapping[str, Attribute | OwnAmount]
)
_shared_attribute = lru_cache(maxsize=1024)(Attribute)


def read_sheet(given: object) -> Mapping[str, Attribute]:
    """Attributes by name, from what ``attributes.define`` takes."""
    if not isinstance(given, Mapping):
        raise ArgumentTypeError(f"Expected a mapping, not {type(given).__name__}.")
    sheet = {}
    for tag, one in given.items():
        try:
            make = _shared_attribute if type(one) in (int, float, str) else Attribute
            sheet[name_of(tag)] = one.newest if isinstance(one, Attribute) else make(one)
        except FieldError as error:
            raise RuleError(f"Attribute {quote(name_of(tag))}: {error.cause}") from None
    return MappingProxyType(sheet)


def in_order_of_need(needs: Mapping[_Name, Iterable[_Name]]) -> list[_Name]:
    """Sort attributes so that each comes after those that it reads. A cycle raises."""
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        cycle = " -> ".join(map(str, error.args[1]))
        raise RuleError(f"These attributes follow each other in a cycle: {cycle}.") from None
