"""What an effect is, and the cooldown as a kind of effect."""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar, Literal

from gameplay_tags.abilities.definitions.amounts import (
    Amount,
    Modifier,
    Operation,
    StoredAmount,
)
from gameplay_tags.abilities.definitions.aura import Aura
from gameplay_tags.abilities.definitions.base import Definition
from gameplay_tags.abilities.definitions.fields import Stored, declare_field
from gameplay_tags.abilities.definitions.reaction import GivenNumbers, Reaction, StoredNumbers
from gameplay_tags.abilities.definitions.tunes import Tune
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.containers import NamedTags
from gameplay_tags.limits import MAX_STACKS
from gameplay_tags.queries import QueryLike, TagQuery
from gameplay_tags.tag import TagLike, TagsLike, name_of

if TYPE_CHECKING:
    from gameplay_tags.abilities.definitions.ability import Ability
    from gameplay_tags.abilities.effects import ActiveEffect, EffectPlan

_FOR_LASTING_EFFECTS = (
    *("period", "grants", "ongoing", "ends_when", "immunity", "max_stacks", "on_remove"),
    *("modifiers", "outgoing", "incoming", "blocks", "abilities", "reactions", "tunes", "clock"),
    "aura",
)


class Refresh(enum.StrEnum):
    """How a new stack changes an effect's remaining time."""

    RESET = "reset"
    """The duration restarts."""
    KEEP = "keep"
    """The remaining time is unchanged."""
    EXTEND = "extend"
    """The duration is added to the remaining time."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Effect(Definition):
    """Something that happens to an actor: at once, for a time, in ticks, or until it is removed.

    >>> haste = Effect("haste", duration=5, modifiers=[percent("Stat.Speed", 30)])

    It is immutable; ``dataclasses.replace`` makes a variant. Stacks and saves know it by ``name``.

    Raises:
        RuleError: A field is malformed, or makes no sense with the others.
    """

    _noun: ClassVar[str] = "effect"
    _plan: ClassVar[EffectPlan | None] = None

    tags: Stored[TagsLike, NamedTags] = declare_field(
        "tags",
        "Identity tags, which other rules (removes, immunity, against) match this effect by.",
        (),
    )
    duration: Stored[Amount, StoredAmount] = declare_field(
        "duration", "Seconds. 0 is instant, and an endless one lasts until it is removed.", 0
    )
    period: Stored[Amount, StoredAmount] = declare_field("duration", "Seconds between ticks.", 0)
    clock: Stored[TagLike | None, str | None] = declare_field(
        "tag",
        "An event tag. Duration and period then count these events, such as turns, not seconds.",
    )
    tick_on_apply: bool = declare_field("flag", "Each application also ticks at once.", False)
    chance: Stored[Amount | None, StoredAmount | None] = declare_field(
        "chance", "The probability that the effect applies, from 0 to 1."
    )
    stacks: Stored[Amount | None, StoredAmount | None] = declare_field(
        "amount", "How many stacks one application gives. By default, 1."
    )
    numbers: Stored[GivenNumbers, StoredNumbers] = declare_field(
        "numbers", "Defaults for the values that its formulas read.", {}
    )
    grants: Stored[TagsLike, NamedTags] = declare_field(
        "tags", "Tags that the holder has while the effect is on, once for each stack.", ()
    )
    modifiers: Stored[Modifier | Iterable[Modifier], tuple[Modifier, ...]] = declare_field(
        "modifiers",
        "Temporary attribute modifiers, which last while the effect is on, once for each stack.",
        (),
    )
    changes: Stored[Modifier | Iterable[Modifier], tuple[Modifier, ...]] = declare_field(
        "modifiers",
        "Permanent changes to a base, such as damage or healing. Made at each tick or, with no "
        "period, when applied.",
        (),
    )
    outgoing: Stored[Modifier | Iterable[Modifier], tuple[Modifier, ...]] = declare_field(
        "modifiers", "Modifiers on the hits that the holder deals, such as a damage bonus.", ()
    )
    incoming: Stored[Modifier | Iterable[Modifier], tuple[Modifier, ...]] = declare_field(
        "modifiers", "Modifiers on the hits that the holder takes, such as armour or a shield.", ()
    )
    live: bool = declare_field(
        "flag",
        "Recomputes the amounts when their inputs change, instead of once when applied.",
        False,
    )
    tunes: Stored[Tune | Iterable[Tune], tuple[Tune, ...]] = declare_field(
        "tunes",
        "Changes to the numbers of the holder's abilities, such as cooldown, once for each stack.",
        (),
    )
    reactions: Stored[Reaction | Iterable[Reaction], tuple[Reaction, ...]] = declare_field(
        "reactions",
        "Triggers (procs) that fire while the effect is on, when something happens to the holder.",
        (),
    )
    aura: Aura | None = declare_field(
        "aura", "An aura that keeps another effect on nearby actors while this one is on."
    )
    requires: Stored[QueryLike | None, TagQuery | None] = declare_field(
        "condition", "A query that the target must match for the effect to apply."
    )
    ongoing: Stored[QueryLike | None, TagQuery | None] = declare_field(
        "condition", "The effect is switched off while the holder does not match this query."
    )
    pause_when_off: bool = declare_field(
        "flag", "Pauses the effect's timer while it is switched off.", False
    )
    ends_when: Stored[QueryLike | None, TagQuery | None] = declare_field(
        "condition", "The effect ends when the holder matches this query."
    )
    removes: Stored[TagsLike, NamedTags] = declare_field(
        "tags", "Dispels the target's effects whose tags or grants are at or below these tags.", ()
    )
    immunity: Stored[QueryLike | None, TagQuery | None] = declare_field(
        "condition",
        "While the effect is on, the holder is immune to effects whose tags and grants match this "
        "query.",
    )
    blocks: Stored[TagsLike, NamedTags] = declare_field(
        "tags", "While the effect is on, the holder cannot start abilities with these tags.", ()
    )
    cancels: Stored[TagsLike, NamedTags] = declare_field(
        "tags",
        "When the effect comes on, it cancels the holder's casts of abilities with these tags.",
        (),
    )
    abilities: Stored[Ability | Iterable[Ability], tuple[Ability, ...]] = declare_field(
        "abilities", "Abilities that the holder has while the effect is on.", ()
    )
    cues: Stored[TagsLike, NamedTags] = declare_field(
        "tags",
        "Cues that are on while the effect is. They burst at each tick, or at once if it is "
        "instant.",
        (),
    )
    max_stacks: int | None = declare_field(
        "count",
        "The stack limit. With one, applying the effect again adds a stack. Without, each "
        "application is a separate effect.",
    )
    stack_by: Literal["target", "source"] = declare_field(
        "choice",
        "Whether all sources share one set of stacks (target), or each has its own (source).",
        "target",
        ["target", "source"],
    )
    refresh: Stored[Refresh | str, Refresh] = declare_field(
        "choice", "How a new stack changes the remaining time.", Refresh.RESET, Refresh
    )
    expire: Literal["all", "one"] = declare_field(
        "choice",
        "Whether all stacks or only one are removed when the time runs out.",
        "all",
        ["all", "one"],
    )
    at_max_stacks: Stored[Effect | Iterable[Effect], tuple[Effect, ...]] = declare_field(
        "effects", "Effects applied when the stacks reach max_stacks.", ()
    )
    on_apply: Callable[[ActiveEffect], object] | None = declare_field(
        "hook", "Runs at each application."
    )
    on_tick: Callable[[ActiveEffect], object] | None = declare_field(
        "hook", "Runs at each tick while it is on."
    )
    on_remove: Callable[[ActiveEffect], object] | None = declare_field(
        "hook", "Runs when the effect has ended."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in _FOR_LASTING_EFFECTS if not self.duration else ():
            if getattr(self, name):
                raise self._fault(name, "An instant effect cannot have this. Give it a duration.")
        for name, is_used, needs in (
            ("on_tick", self.on_tick, "period"),
            ("tick_on_apply", self.tick_on_apply, "period"),
            ("at_max_stacks", self.at_max_stacks, "max_stacks"),
            ("stack_by", self.stack_by == "source", "max_stacks"),
            ("expire", self.expire == "one", "max_stacks"),
            ("pause_when_off", self.pause_when_off, "ongoing"),
        ):
            if is_used and not getattr(self, needs):
                raise self._fault(name, f"This needs {'a period' if needs == 'period' else needs}.")
        if self.live and not (
            self.duration and (every_modifier(self) or self.period or self.tunes or self.aura)
        ):
            raise self._fault("live", "This needs a duration, and amounts to follow.")
        for name, modifier in every_modifier(self):
            for option in () if name in ("outgoing", "incoming") else modifier.options:
                if option not in ("when", "strongest_of"):
                    raise self._fault(name, f'"{option}" is only for outgoing and incoming.')
            if modifier.operation is Operation.ABSORB and name != "incoming":
                raise self._fault(name, '"absorb" is only for incoming.')
            if modifier.strongest_of is not None and name == "changes":
                raise self._fault(name, 'A change is for good, so it cannot have "strongest_of".')


def every_modifier(effect: Effect) -> list[tuple[str, Modifier]]:
    """Each modifier with the name of its field."""
    fields = ("modifiers", "changes", "outgoing", "incoming")
    return [(name, modifier) for name in fields for modifier in getattr(effect, name)]


@dataclass(frozen=True, eq=False, kw_only=True)
class Cooldown(Effect):
    """The effect that ``cooldown`` makes. It has one stack for each charge that is recharging."""

    starts: Literal["start", "execute", "end"] = declare_field(
        "choice",
        "The point in the cast at which the cooldown begins.",
        "start",
        ["start", "execute", "end"],
    )
    computed_charges: Stored[Amount | None, StoredAmount | None] = declare_field(
        "amount", "The number of charges, if that is a formula or a function."
    )

    @property
    def charges(self) -> StoredAmount:
        """How many uses it allows before the ability must wait."""
        return self.computed_charges or self.max_stacks or 1


def cooldown(
    tag: TagLike,
    seconds: Amount,
    *,
    charges: Amount = 1,
    clock: TagLike | None = None,
    starts: Literal["start", "execute", "end"] = "start",
) -> Effect:
    """The usual cooldown: an effect, named after its tag, that grants the tag for a time.

    Args:
        tag: Held once for each charge that is spent. Abilities may share one.
        seconds: A number, a formula, or a function of the ``Cast``.
        charges: How many uses it allows. They recharge one at a time.
        clock: An event to count in place of seconds, such as the end of a turn.
        starts: Whether it begins when the cast starts, executes or ends.

    Raises:
        RuleError: An argument is malformed.
    """
    made = Cooldown(name_of(tag), duration=seconds, grants=tag, starts=starts, clock=clock)
    if not isinstance(charges, (int, float)):
        return replace(made, computed_charges=charges)
    if type(charges) is not int or not 1 <= charges <= MAX_STACKS:
        raise RuleError(f"Expected from 1 to {MAX_STACKS:,} charges, not {charges!r}.")
    if charges == 1:
        return made
    return replace(made, max_stacks=charges, refresh=Refresh.KEEP, expire="one")
