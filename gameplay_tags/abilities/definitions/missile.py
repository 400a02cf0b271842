"""Missiles: projectiles that carry an ability's effects to its target or point."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import ClassVar

from gameplay_tags.abilities.definitions.amounts import Amount, StoredAmount
from gameplay_tags.abilities.definitions.base import Record
from gameplay_tags.abilities.definitions.fields import Stored, declare_field
from gameplay_tags.containers import NamedTags
from gameplay_tags.tag import TagsLike


@dataclass(frozen=True, eq=False)
class Missile(Record):
    """A projectile, for an ability's ``missile``. It launches at execution, and acts on impact.

    >>> arrow = Missile(speed=22, radius=0.9, pierce=1)

    Raises:
        RuleError: A field is malformed.
    """

    _noun: ClassVar[str] = "missile"

    speed: Stored[Amount, StoredAmount] = declare_field("amount", "Speed, in units per second.", 0)
    _: KW_ONLY
    radius: Stored[Amount, StoredAmount] = declare_field(
        "amount",
        "The collision radius. A missile aimed at a point stops at an actor this near its path.",
        0,
    )
    pierce: Stored[Amount, StoredAmount] = declare_field(
        "amount", "How many actors the missile hits and passes through before one stops it.", 0
    )
    cues: Stored[TagsLike, NamedTags] = declare_field(
        "tags", "Cues that are on while the missile flies, and burst where it lands.", ()
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.speed, float) and self.speed <= 0:
            raise self._fault("speed", "A missile needs a speed above 0.")
