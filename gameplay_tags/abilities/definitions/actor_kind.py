"""A kind of actor: what a component starts with."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING, ClassVar

from gameplay_tags.abilities.definitions.ability import Ability
from gameplay_tags.abilities.definitions.attribute import Attribute, GivenSheet, read_sheet
from gameplay_tags.abilities.definitions.base import Definition
from gameplay_tags.abilities.definitions.effect import Effect
from gameplay_tags.abilities.definitions.fields import Field, Stored, declare_field, field_for
from gameplay_tags.containers import NamedTags
from gameplay_tags.errors import quote
from gameplay_tags.tag import TagsLike

if TYPE_CHECKING:
    from gameplay_tags.abilities.lifetime import KindPlan

_SHEET = Field(
    "sheet", "Its attributes, as for attributes.define.", MappingProxyType({}), (), read_sheet
)


@dataclass(frozen=True, eq=False, kw_only=True)
class ActorKind(Definition):
    """An actor template for ``component.become``. In a rule file, an ``[actor.NAME]`` table.

    >>> imp = ActorKind("imp", tags="Team.Enemy", attributes={"Stat.Speed": 4.4})

    Raises:
        RuleError: A field is malformed, or makes no sense with the others.
    """

    _noun: ClassVar[str] = "actor"
    _plan: ClassVar[KindPlan | None] = None

    tags: Stored[TagsLike, NamedTags] = declare_field(
        "tags", "The tags that the actor starts with, as plain tags.", ()
    )
    attributes: Stored[GivenSheet, Mapping[str, Attribute]] = field_for(_SHEET)
    abilities: Stored[Ability | Iterable[Ability], tuple[Ability, ...]] = declare_field(
        "abilities", "The abilities that the actor is given.", ()
    )
    ranks: Mapping[str, int] = declare_field("ranks", "The ranks of its abilities, by name.", {})
    effects: Stored[Effect | Iterable[Effect], tuple[Effect, ...]] = declare_field(
        "effects", "Effects applied to the actor in order, with itself as their source.", ()
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in self.ranks:
            if all(ability.name != name for ability in self.abilities):
                raise self._fault("ranks", f"{quote(name)} is not one of its abilities.")
