"""Auras, which keep an effect on nearby actors."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, ClassVar

from gameplay_tags.abilities.definitions.amounts import Amount, StoredAmount
from gameplay_tags.abilities.definitions.base import Record
from gameplay_tags.abilities.definitions.fields import Stored, declare_field
from gameplay_tags.errors import quote
from gameplay_tags.queries import QueryLike, TagQuery
from gameplay_tags.tag import TagLike

if TYPE_CHECKING:
    from gameplay_tags.abilities.definitions.effect import Effect


@dataclass(frozen=True, eq=False)
class Aura(Record):
    """For an effect's ``aura``: it keeps a stack of another effect on each actor that is near.

    >>> blessing = Effect("blessing", duration=ENDLESS, grants="State.Blessed")
    >>> devotion = Effect("devotion", duration=10, aura=Aura(blessing, within=5, friends="Team"))

    Raises:
        RuleError: A field is malformed, or the effect is instant.
    """

    _noun: ClassVar[str] = "aura"

    effect: Effect = declare_field(
        "effect", "The effect kept on each actor in range, regardless of its own duration."
    )
    within: Stored[Amount, StoredAmount] = declare_field("distance", "The aura's radius.")
    _: KW_ONLY
    target: Stored[QueryLike | None, TagQuery | None] = declare_field(
        "condition",
        "A query that actors must match. Tags that the aura's effect grants are ignored.",
    )
    friends: Stored[TagLike | None, str | None] = declare_field(
        "tag",
        "A parent tag for teams. Affects allies: actors that share a tag below it with the holder.",
    )
    foes: Stored[TagLike | None, str | None] = declare_field(
        "tag",
        "A parent tag for teams. Affects enemies: actors that have a tag below it, and share none "
        "with the holder.",
    )
    every: float = declare_field(
        "seconds",
        "Seconds between checks for who is in range. By default, it checks at each update.",
        0,
    )
    fixed: bool = declare_field(
        "flag", "The aura stays at its cast's point, like a pool on the ground.", False
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("effect", "within"):
            if getattr(self, name) is None:
                raise self._fault(name, 'An aura needs an "effect", and a distance for "within".')
        if not self.effect.newest.duration:
            raise self._fault(
                "effect",
                f"The effect {quote(self.effect.name)} is instant, so an aura cannot hold it. Give "
                "it a duration, and a period if it should act again and again.",
            )
