"""A hit, as games see it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gameplay_tags.abilities.definitions import show_amount
from gameplay_tags.containers import FrozenTagContainer
from gameplay_tags.tag import GameplayTag

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent
    from gameplay_tags.abilities.definitions import Ability
    from gameplay_tags.abilities.effects import ActiveEffect, Adjustment, EffectState


class Hit:
    """One instance of damage or healing: an ``add`` in an effect's ``changes``, applied or ticked.

    ``world.on_hit`` and ``component.on_hit`` report every hit, even one that was fully blocked.
    """

    __slots__ = (
        *("_active", "_steps", "ability", "absorbed", "amount", "attribute", "killed", "overkill"),
        *("raw", "source", "tags", "target"),
    )

    def __init__(
        self,
        source: AbilityComponent | None,
        target: AbilityComponent,
        attribute: GameplayTag,
        active: EffectState,
        ability: Ability | None,
        tags: FrozenTagContainer,
    ) -> None:
        self.source = source
        """The actor that dealt it, if any did."""
        self.target = target
        """The actor that took it."""
        self.attribute = attribute
        """The attribute that it changed."""
        self._active = active
        self.ability = ability
        """The ability that applied the hit's effect, or None."""
        self.tags = tags
        """The effect's ``tags``, the ability's ``tags``, and any ``marks`` from modifiers."""
        self.raw = 0.0
        """Its amount before any adjustment. It is below 0 for damage."""
        self.amount = 0.0
        """How far the base really moved. It is below 0 for damage."""
        self.absorbed = 0.0
        """The damage that shields absorbed, as 0 or more."""
        self.overkill = 0.0
        """The damage beyond the attribute's minimum, as 0 or more."""
        self.killed = False
        """Whether it killed the target, giving it the attribute's ``fatal`` tags."""
        self._steps: list[tuple[str, Sequence[Adjustment], float]] = []
        """What each step was, its adjustments, and the amount after it."""

    @property
    def effect(self) -> ActiveEffect:
        """The effect that it belongs to."""
        return self._active.handle()

    @property
    def damage(self) -> float:
        """The damage as a positive number, or 0 for healing."""
        return -self.amount if self.amount < 0 else 0.0

    def explain(self) -> str:
        """Lines that give each step from ``raw`` to ``amount``, and the effect that caused it."""
        by = "" if self.ability is None else f", by {self.ability.name}"
        lines = [f"{self.attribute} {self.amount:+g} from {self.effect}{by}", f"raw {self.raw:+g}"]
        for step, adjustments, amount in self._steps:
            causes = ", ".join(map(_described, adjustments))
            lines.append(f"{step}{causes and ' ' + causes}: {amount + 0:+g}")
        return "\n  ".join([*lines, "killed"] if self.killed else lines)

    def __repr__(self) -> str:
        return f"<Hit {self.attribute} {self.amount:+g} from {self.effect.name!r}>"


def _described(adjustment: Adjustment) -> str:
    marks = f" ({', '.join(map(str, adjustment.marks))})" if adjustment.marks else ""
    return f"{show_amount(adjustment.operation, adjustment.amount)} from {adjustment.cause}{marks}"
