"""What an effect does, while it is on, when something happens to its holder."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, ClassVar, Literal, TypeAlias

from gameplay_tags.abilities.definitions.amounts import Amount, StoredAmount
from gameplay_tags.abilities.definitions.base import Record
from gameplay_tags.abilities.definitions.fields import HIT_OCCASIONS, Stored, declare_field
from gameplay_tags.queries import QueryLike, TagQuery
from gameplay_tags.tag import TagLike

if TYPE_CHECKING:
    from gameplay_tags.abilities.definitions.ability import Ability
    from gameplay_tags.abilities.definitions.effect import Effect
    from gameplay_tags.abilities.hits import Occasion

GivenNumbers: TypeAlias = Mapping[str, Amount | Sequence[Amount]]
StoredNumbers: TypeAlias = Mapping[str, tuple[StoredAmount, ...]]
OccasionLike: TypeAlias = TagLike
"""One of the words for an occasion, or an event's tag."""


@dataclass(frozen=True, eq=False)
class Reaction(Record):
    """A trigger (proc) on an effect. While that is on, it fires on what happens to the holder.

    >>> prick = Effect("prick", changes=add("Stat.Health", -3))
    >>> thorns = Reaction("taken", against="Damage.Melee", apply=prick, to="other")

    In its formulas, ``source`` is the holder and ``target`` is the other actor.

    Raises:
        RuleError: A field is malformed, or makes no sense with the others.
    """

    _noun: ClassVar[str] = "reaction"

    on: Stored[OccasionLike | None, str | None] = declare_field(
        "occasion",
        "The trigger: dealt, taken, killed, died, cast, immune, expired, or an event's tag.",
    )
    _: KW_ONLY
    becomes: Stored[QueryLike | None, TagQuery | None] = declare_field(
        "condition", 'Instead of "on": fires when the holder starts to match this query.'
    )
    against: Stored[QueryLike | None, TagQuery | None] = declare_field(
        "condition", "A query that the tags of the hit, the ability or the event must match."
    )
    when: Stored[QueryLike | None, TagQuery | None] = declare_field(
        "condition", "A query that the holder must match."
    )
    versus: Stored[QueryLike | None, TagQuery | None] = declare_field(
        "condition", "A query that the other actor must match."
    )
    at_least: Stored[Amount | None, StoredAmount | None] = declare_field(
        "amount", "Fires only for hits of at least this size."
    )
    chance: Stored[Amount | None, StoredAmount | None] = declare_field(
        "chance", "The probability that it fires, from 0 to 1."
    )
    every: int | None = declare_field("count", "Fires only on every nth trigger.")
    cooldown: Stored[Amount, StoredAmount] = declare_field(
        "duration", "Seconds before the reaction can fire again.", 0
    )
    apply: Stored[Effect | Iterable[Effect], tuple[Effect, ...]] = declare_field(
        "effects", "Effects that it applies, with the holder as their source.", ()
    )
    to: Literal["self", "other"] = declare_field(
        "choice",
        "Who gets the effects: the holder (self) or the other actor.",
        "self",
        ["self", "other"],
    )
    numbers: Stored[GivenNumbers, StoredNumbers] = declare_field(
        "numbers", "Named amounts, which its effects and abilities get as values.", {}
    )
    activate: Stored[Ability | Iterable[Ability], tuple[Ability, ...]] = declare_field(
        "abilities", "An ability that the holder activates, aimed at the other actor.", ()
    )
    spend: int | None = declare_field(
        "count", "How many stacks of its own effect the reaction uses up when it fires."
    )
    call: Callable[[Occasion], object] | None = declare_field(
        "hook", "A function that runs when the reaction fires, for custom logic."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.on is None) == (self.becomes is None):
            raise self._fault("on", 'A reaction has either "on" or "becomes".')
        if self.at_least is not None and self.on not in HIT_OCCASIONS:
            raise self._fault("at_least", f"This is only for {', '.join(HIT_OCCASIONS)}.")
        for name in ("against", "versus") if self.becomes else ():
            if getattr(self, name) is not None:
                raise self._fault(name, 'With "becomes", there is no hit and no other actor.')
        if self.becomes and self.to == "other":
            raise self._fault("to", 'With "becomes", there is no other actor.')
