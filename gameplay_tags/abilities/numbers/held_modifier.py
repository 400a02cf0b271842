"""A modifier on an attribute, as games see it."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from gameplay_tags.abilities.definitions import Operation, show_amount

if TYPE_CHECKING:
    from gameplay_tags.abilities.effects import ActiveEffect


class HeldModifier(NamedTuple):
    """A modifier that is on an attribute now."""

    effect: ActiveEffect
    """The effect that it belongs to."""
    operation: Operation
    """How the amount is applied."""
    amount: float
    """The total amount, over all of the effect's stacks."""
    counts: bool
    """False if an override, or a stronger ``strongest_of`` modifier, suppresses this one."""

    def __str__(self) -> str:
        stacks = f" ({self.effect.stacks} stacks)" if self.effect.stacks > 1 else ""
        note = "" if self.counts else ", which does not count"
        return f"{show_amount(self.operation, self.amount)} from {self.effect}{stacks}{note}"
