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
    """What another stack does to the time that is left."""

    RESET = "reset"
    """It starts again."""
    KEEP = "keep"
    """It runs on."""
    EXTEND = "extend"
    """The duration is added to it."""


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
        "tags", "Its identity: what other rules match it by.", ()
    )
    duration: Stored[Amount, StoredAmount] = declare_field(
        "duration", "Seconds. 0 is instant, and an endless one lasts until it is removed.", 0
    )
    period: Stored[Amount, StoredAmount] = declare_field("duration", "Seconds between ticks.", 0)
    clock: Stored[TagLike | None, str | None] = declare_field(
        "tag", "An event. Its duration and period count that, in place of seconds."
    )
    tick_on_apply: bool = declare_field("flag", "Each application also ticks at once.", False)
    chance: Stored[Amount | None, StoredAmount | None] = declare_field(
        "chance", "The probability that it applies, from 0 to 1."
    )
    stacks: Stored[Amount | None, StoredAmount | None] = declare_field(
        "amount", "How many stacks one application gives. By default, 1."
    )
    numbers: Stored[GivenNumbers, StoredNumbers] = declare_field(
        "numbers", "Defaults for the values that its formulas read.", {}
    )
    grants: Stored[TagsLike, NamedTags] = declare_field(
        "tags", "Held while it is on, once for each stack.", ()
    )
    modifiers: Stored[Modifier | Iterable[Modifier], tuple[Modifier, ...]] = declare_field(
        "modifiers", "Hold while it is on, once for each stack.", ()
    )
    changes: Stored[Modifier | Iterable[Modifier], tuple[Modifier, ...]] = declare_field(
        "modifiers", "Change the base for good: at each tick or, with no period, when applied.", ()
    )
    outgoing: Stored[Modifier | Iterable[Modifier], tuple[Modifier, ...]] = declare_field(
        "modifiers", "Adjust the hits that the holder deals.", ()
    )
    incoming: Stored[Modifier | Iterable[Modifier], tuple[Modifier, ...]] = declare_field(
        "modifiers", "Adjust the hits that the holder takes.", ()
    )
    live: bool = declare_field(
        "flag", "Its amounts follow their inputs, and are not computed only once.", False
    )
    tunes: Stored[Tune | Iterable[Tune], tuple[Tune, ...]] = declare_field(
        "tunes", "Change the numbers of the holder's abilities, once for each stack.", ()
    )
    reactions: Stored[Reaction | Iterable[Reaction], tuple[Reaction, ...]] = declare_field(
        "reactions", "What it does, while it is on, when something happens to the holder.", ()
    )
    aura: Aura | None = declare_field("aura", "While it is on, keeps an effect on those nearby.")
    requires: Stored[QueryLike | None, TagQuery | None] = declare_field(
        "condition", "What the target must match for it to apply."
    )
    ongoing: Stored[QueryLike | None, TagQuery | None] = declare_field(
        "condition", "While the holder does not match this, it is switched off."
    )
    pause_when_off: bool = declare_field("flag", "Its time stands still while it is off.", False)
    ends_when: Stored[QueryLike | None, TagQuery | None] = declare_field(
        "condition", "It ends when the holder matches this."
    )
    removes: Stored[TagsLike, NamedTags] = declare_field(
        "tags", "Ends the target's effects whose identity or granted tags are within these.", ()
    )
    immunity: Stored[QueryLike | None, TagQuery | None] = declare_field(
        "condition", "While it is on, refuses effects whose identity and granted tags match."
    )
    blocks: Stored[TagsLike, NamedTags] = declare_field(
        "tags", "While it is on, the holder cannot start abilities with these identities.", ()
    )
    cancels: Stored[TagsLike, NamedTags] = declare_field(
        "tags", "Cancels the holder's casts with these identities when it comes on.", ()
    )
    abilities: Stored[Ability | Iterable[Ability], tuple[Ability, ...]] = declare_field(
        "abilities", "Given to the holder while it is on.", ()
    )
    cues: Stored[TagsLike, NamedTags] = declare_field(
        "tags", "On while it is. They burst at each tick, or at once if it is instant.", ()
    )
    max_stacks: int | None = declare_field(
        "count", "With a limit, applying it again adds a stack. With none, each stands alone."
    )
    stack_by: Literal["target", "source"] = declare_field(
        "choice", "Whether each source has a stack of its own.", "target", ["target", "source"]
    )
    refresh: Stored[Refresh | str, Refresh] = declare_field(
        "choice", "What a new stack does to the time that is left.", Refresh.RESET, Refresh
    )
    expire: Literal["all", "one"] = declare_field(
        "choice", "How many stacks go when its time runs out.", "all", ["all", "one"]
    )
    at_max_stacks: Stored[Effect | Iterable[Effect], tuple[Effect, ...]] = declare_field(
        "effects", "Applied when the limit of stacks is reached.", ()
    )
    on_apply: Callable[[ActiveEffect], object] | None = declare_field(
        "hook", "Runs at each application."
    )
    on_tick: Callable[[ActiveEffect], object] | None = declare_field(
        "hook", "Runs at each tick while it is on."
    )
    on_remove: Callable[[ActiveEffect], object] | None = declare_field(
        "hook", "Runs when it has ended."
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
    """What ``cooldown`` makes: an effect with a stack for each charge that is coming back."""

    starts: Literal["start", "execute", "end"] = declare_field(
        "choice", "When in the cast it begins.", "start", ["start", "execute", "end"]
    )
    computed_charges: Stored[Amount | None, StoredAmount | None] = declare_field(
        "amount", "Its charges, if they are a formula or a function."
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
        charges: How many uses it allows. They come back one after another.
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
