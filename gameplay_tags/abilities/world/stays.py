"""The record of an actor's being within an aura's reach."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from gameplay_tags.abilities.records import kept, kinds

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent


@dataclass(slots=True, eq=False, repr=False)
class Stay:
    """It is kept on the actor, so that it is saved with the stack that it stands for."""

    source: AbilityComponent | None = kept(kinds.ACTOR, None)
    """The aura's holder."""
    aura_id: int = kept(kinds.SERIAL, 0, "aura")
    """The ID of the holder's effect that has the aura, or 0 for one that the game holds."""
    name: str = kept(kinds.WORD, "", is_required=True)
    """That of the effect which the aura gives."""
    effect_id: int = kept(kinds.SERIAL, 0, "effect")
    """The actor's effect that has the aura's stack, or 0."""
    applied_as: int = kept(kinds.SERIAL, 0)
    """Which of its stacks that is."""
    withheld: str = kept(kinds.WORD, "")
    """Why it has none although the aura may accept it: "immune", "removed" or "spent"."""
