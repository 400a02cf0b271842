"""What keeps an effect on the actors that are near."""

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

    effect: Effect = declare_field("effect", "What it keeps on them, whatever its own duration.")
    within: Stored[Amount, StoredAmount] = declare_field("distance", "How far it reaches.")
    _: KW_ONLY
    target: Stored[QueryLike | None, TagQuery | None] = declare_field(
        "condition", "What they must match. The tags that its effect grants do not count."
    )
    friends: Stored[TagLike | None, str | None] = declare_field(
        "tag", "It accepts actors that share one of the holder's own tags below this one."
    )
    foes: Stored[TagLike | None, str | None] = declare_field(
        "tag", "It accepts actors that have a tag below this one, and share none with the holder."
    )
    every: float = declare_field(
        "seconds", "Seconds between its looks at who is near. By default, it is each update.", 0
    )
    fixed: bool = declare_field("flag", "It stays at its cast's point, as a pool does.", False)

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
