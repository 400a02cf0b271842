"""What an attribute is: its starting value or its formula, and its bounds."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import ClassVar, TypeAlias

from ...containers import NamedTags
from ...tag import TagLike, TagsLike
from .base import Record
from .fields import Stored, declare_field
from .formulas import Formula

OwnAmount: TypeAlias = float | TagLike | Formula
"""A number, or a formula of the same actor's other attributes."""


@dataclass(frozen=True, eq=False)
class Attribute(Record):
    """A number that an actor has, for ``attributes.define``.

    >>> health = Attribute(100, min=0, max="Stat.MaxHealth", at_min="State.Dead")
    >>> max_health = Attribute("Stat.Vitality * 10")

    Raises:
        RuleError: A field is malformed, or makes no sense with the others.
    """

    noun: ClassVar[str] = "attribute"

    base: Stored[OwnAmount | None, float | Formula | None] = declare_field(
        "level", "Its starting value, or a formula that it follows. By default its max, or else 0."
    )
    _: KW_ONLY
    min: Stored[OwnAmount | None, float | Formula | None] = declare_field(
        "level", "Its lowest value: a number or a formula."
    )
    max: Stored[OwnAmount | None, float | Formula | None] = declare_field(
        "level", "Its highest value: a number or a formula."
    )
    at_min: Stored[TagsLike, NamedTags] = declare_field("tags", "Held while it is at its min.", ())
    at_max: Stored[TagsLike, NamedTags] = declare_field("tags", "Held while it is at its max.", ())

    def __post_init__(self) -> None:
        super().__post_init__()
        for bound in ("min", "max"):
            if getattr(self, f"at_{bound}") and getattr(self, bound) is None:
                raise self.fault(f"at_{bound}", f"This needs a {bound}.")
        if isinstance(self.min, float) and isinstance(self.max, float) and self.min > self.max:
            raise self.fault("min", "This is above the max.")
