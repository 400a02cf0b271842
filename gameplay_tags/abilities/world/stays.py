"""The record that an actor is inside an aura."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from gameplay_tags.abilities.records import kept, kinds

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent


@dataclass(slots=True, eq=False, repr=False)
class Stay:
    """One actor's stay in one aura. Stored on the actor, to be saved with the aura's stack."""

    source: AbilityComponent | None = kept(kinds.ACTOR, None)
    """The aura's holder."""
    aura_id: int = kept(kinds.SERIAL, 0, "aura")
    """The ID of the holder's effect that has the aura, or 0 for one that the game holds."""
    name: str = kept(kinds.WORD, "", is_required=True)
    """The name of the effect that the aura gives."""
    effect_id: int = kept(kinds.SERIAL, 0, "effect")
    """The actor's effect that has the aura's stack, or 0."""
    applied_as: int = kept(kinds.SERIAL, 0)
    """The ``applied_as`` of the aura's stack in that effect."""
    withheld: str = kept(kinds.WORD, "")
    """Why the actor has no stack though the aura may accept it: "immune", "removed" or "spent"."""
