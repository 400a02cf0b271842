"""A hit, as games see it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gameplay_tags.containers import FrozenTagContainer
from gameplay_tags.tag import GameplayTag

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent
    from gameplay_tags.abilities.definitions import Ability
    from gameplay_tags.abilities.effects import ActiveEffect, Adjustment, EffectState

_FORMS = {"add": "{:+g}", "percent": "{:+g}%", "multiply": "x{:g}", "override": "set to {:g}"}


class Hit:
    """One ``add`` of an effect's ``changes`` reaching one actor, by an application or a tick.

    ``world.on_hit`` and ``component.on_hit`` hear each one, even if it was wholly stopped.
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
        """What it changed."""
        self._active = active
        self.ability = ability
        """The ability that applied that effect, or None."""
        self.tags = tags
        """The effect's identity, the ability's identity, and any marks."""
        self.raw = 0.0
        """Its amount before any adjustment. It is below 0 for damage."""
        self.amount = 0.0
        """How far the base really moved. It is below 0 for damage."""
        self.absorbed = 0.0
        """What shields took, from 0 up."""
        self.overkill = 0.0
        """What went past the minimum, from 0 up."""
        self.killed = False
        """Whether it made the target hold its ``fatal`` tags."""
        self._steps: list[tuple[str, Sequence[Adjustment], float]] = []
        """What each step was, its adjustments, and the amount after it."""

    @property
    def effect(self) -> ActiveEffect:
        """The effect that it belongs to."""
        return self._active.handle()

    @property
    def damage(self) -> float:
        """The loss, from 0 up."""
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
    form = _FORMS.get(adjustment.operation, "{:g}")
    marks = f" ({', '.join(map(str, adjustment.marks))})" if adjustment.marks else ""
    return f"{form.format(adjustment.amount)} from {adjustment.cause}{marks}"
