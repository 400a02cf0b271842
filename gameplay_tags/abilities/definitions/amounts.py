"""Amounts (numbers, formulas and functions), and the modifiers that apply one to an attribute."""

from __future__ import annotations

import enum
import math
import reprlib
import sys
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import TYPE_CHECKING, Any, Final, TypeAlias

from gameplay_tags.abilities.definitions.formulas import Formula
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.callbacks import is_async
from gameplay_tags.containers import NamedTags
from gameplay_tags.errors import ArgumentTypeError, quote
from gameplay_tags.queries import QueryLike, TagQuery, as_query
from gameplay_tags.tag import TagLike, TagsLike, check_name, name_of

if TYPE_CHECKING:
    from gameplay_tags.abilities.casts import Cast
    from gameplay_tags.abilities.effects import ActiveEffect

ENDLESS: Final = math.inf
"""The duration of an effect that lasts until it is removed."""
SHORTEST: Final = 0.001
_LARGEST = sys.float_info.max

Function: TypeAlias = Callable[["ActiveEffect"], float] | Callable[["Cast"], float]
Amount: TypeAlias = float | str | Formula | Function
"""A number, a formula, or a function of the effect or cast."""
StoredAmount: TypeAlias = float | Formula | Function


def as_number(value: Any, what: str = "a number") -> float:
    """A finite number as a float."""
    if type(value) not in (float, int) and (isinstance(value, bool) or not isinstance(value, Real)):
        raise ArgumentTypeError(f"Expected {what}, not {reprlib.repr(value)}.")
    if not abs(value) <= _LARGEST:
        raise RuleError(f"Expected {what} that is finite, not {reprlib.repr(value)}.")
    return float(value)


def as_amount(value: object) -> StoredAmount:
    if isinstance(value, Formula):
        return value
    if isinstance(value, str):
        return Formula(value)
    if isinstance(value, (list, tuple)):
        raise ArgumentTypeError(
            f"Expected a number, a formula or a function, not {reprlib.repr(value)}. "
            'For an amount by rank, put the list in "numbers", and write its name here.'
        )
    if is_async(value):
        raise RuleError("An amount cannot come from an async function.")
    return value if callable(value) else as_number(value, "a number, a formula or a function")


def as_seconds(value: object) -> float:
    seconds = ENDLESS if value == ENDLESS else as_number(value, "seconds as a number")
    if seconds != 0 and seconds < SHORTEST:
        raise RuleError(f"Expected 0, or at least {SHORTEST} seconds, not {value!r}.")
    return seconds


def as_duration(value: object) -> StoredAmount:
    if isinstance(value, str) and value.lower() in ("endless", "infinite", "inf", "forever"):
        raise RuleError(f'For {quote(value)}, write ENDLESS, or "endless" in a rule file.')
    return as_seconds(value) if isinstance(value, (int, float)) else as_amount(value)


class Operation(enum.StrEnum):
    """What a modifier does with its amount."""

    ADD = "add"
    """Adds its amount."""
    PERCENT = "percent"
    """Raises by a percentage."""
    MULTIPLY = "multiply"
    """Multiplies."""
    OVERRIDE = "override"
    """Replaces the value."""
    ABSORB = "absorb"
    """Absorbs damage, as a shield does."""


def show_amount(operation: str, amount: float) -> str:
    """An amount as explanations write it, such as "+30%" or "x2"."""
    forms = {"add": "{:+g}", "percent": "{:+g}%", "multiply": "x{:g}", "override": "set to {:g}"}
    return forms.get(operation, "{:g}").format(amount)


def strength_of(operation: str, amount: float) -> float:
    """How far an amount is from doing nothing. ``strongest_of`` compares this."""
    return abs(amount - 1 if operation == "multiply" else amount)


@dataclass(frozen=True, repr=False)
class Modifier:
    """A change to an attribute. Make one with ``add``, ``percent``, ``multiply`` and so on."""

    operation: Operation
    """How the amount is applied."""
    attribute: str
    """The attribute's name, as it was written."""
    amount: StoredAmount
    """A number, a ``Formula`` or a function."""
    when: TagQuery | None
    """The modifier applies only while the holder matches this query."""
    against: TagQuery | None
    """The modifier applies only to hits whose tags match this query."""
    strongest_of: str | None
    """Of the modifiers that name this tag, only the strongest applies."""
    versus: TagQuery | None = field(default=None, repr=False)
    """The modifier applies only if the other actor in the hit matches this query."""
    chance: StoredAmount | None = field(default=None, repr=False)
    """The probability that the modifier applies to a hit, from 0 to 1."""
    marks: tuple[str, ...] = field(default=(), repr=False)
    """The tags that the modifier adds to a hit that it applies to."""
    spends: str | None = field(default=None, repr=False)
    """The attribute that pays for absorbed damage, as mana does for a mana shield."""

    @property
    def options(self) -> dict[str, object]:
        """The optional fields (those after ``amount``) that are set, by name."""
        every = {one.name: getattr(self, one.name) for one in fields(self)[3:]}
        return {name: value for name, value in every.items() if value not in (None, ())}

    def __repr__(self) -> str:
        # Saves tell definitions apart by a checksum of this text, so keep the output stable.
        shown = [one.name for one in fields(self) if one.repr or one.name in self.options]
        return f"Modifier({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)})"

    @property
    def names(self) -> tuple[str, ...]:
        """Each tag name in it, as written."""
        parts = (self.amount, self.when, self.against, self.versus, self.chance)
        inner = [name for part in parts for name in getattr(part, "names", ())]
        return (
            self.attribute,
            *inner,
            *self.marks,
            *filter(None, [self.strongest_of, self.spends]),
        )


def add(
    attribute: TagLike,
    amount: Amount,
    *,
    when: QueryLike | None = None,
    against: QueryLike | None = None,
    versus: QueryLike | None = None,
    chance: Amount | None = None,
    marks: TagsLike = (),
    strongest_of: TagLike | None = None,
) -> Modifier:
    """Add an amount, which may be negative: ``add("Stat.Health", -10)``.

    ``against``, ``versus``, ``chance`` and ``marks`` are for ``outgoing`` and ``incoming``.

    Args:
        attribute: The attribute's tag.
        amount: A number, a formula, or a function of the ``ActiveEffect``.
        when: The modifier applies only while the holder matches this.
        against: It applies only to hits whose tags match this. By default, it applies to damage
            (negative hits).
        versus: It applies only if the other actor in the hit matches this.
        chance: The probability that it applies, from 0 to 1, rolled for each hit.
        marks: Tags that it adds to a hit that it applies to, such as a tag for critical hits.
        strongest_of: Of the modifiers that name this tag, only the strongest applies.

    Raises:
        RuleError: The formula is malformed, or the number is not finite.
    """
    return modifier(
        Operation.ADD, attribute, amount, when, against, versus, chance, marks, strongest_of
    )


def percent(
    attribute: TagLike,
    amount: Amount,
    *,
    when: QueryLike | None = None,
    against: QueryLike | None = None,
    versus: QueryLike | None = None,
    chance: Amount | None = None,
    marks: TagsLike = (),
    strongest_of: TagLike | None = None,
) -> Modifier:
    """Raise by a percentage. Two of 30 add up to 60%. The arguments are ``add``'s."""
    return modifier(
        Operation.PERCENT, attribute, amount, when, against, versus, chance, marks, strongest_of
    )


def multiply(
    attribute: TagLike,
    amount: Amount,
    *,
    when: QueryLike | None = None,
    against: QueryLike | None = None,
    versus: QueryLike | None = None,
    chance: Amount | None = None,
    marks: TagsLike = (),
    strongest_of: TagLike | None = None,
) -> Modifier:
    """Multiply. Factors compound: two of 0.5 leave a quarter. The arguments are ``add``'s."""
    return modifier(
        Operation.MULTIPLY, attribute, amount, when, against, versus, chance, marks, strongest_of
    )


def override(
    attribute: TagLike,
    amount: Amount,
    *,
    when: QueryLike | None = None,
    against: QueryLike | None = None,
    versus: QueryLike | None = None,
    chance: Amount | None = None,
    marks: TagsLike = (),
) -> Modifier:
    """Replace the value, or a hit's size. The newest wins. The arguments are ``add``'s."""
    return modifier(Operation.OVERRIDE, attribute, amount, when, against, versus, chance, marks)


def absorb(
    attribute: TagLike,
    amount: Amount = ENDLESS,
    *,
    when: QueryLike | None = None,
    against: QueryLike | None = None,
    versus: QueryLike | None = None,
    chance: Amount | None = None,
    marks: TagsLike = (),
    spends: TagLike | None = None,
) -> Modifier:
    """A shield, for ``incoming``: absorb this much damage in total, and then end the effect.

    With ``spends``, another attribute pays for the absorbed damage, and the amount may be left out.
    An amount that reads ``hit.`` is a limit for each hit. The other arguments are ``add``'s.
    """
    return modifier(
        Operation.ABSORB, attribute, amount, when, against, versus, chance, marks, None, spends
    )


def modifier(
    operation: Operation,
    attribute: TagLike,
    amount: Amount,
    when: QueryLike | None = None,
    against: QueryLike | None = None,
    versus: QueryLike | None = None,
    chance: Amount | None = None,
    marks: TagsLike = (),
    strongest_of: TagLike | None = None,
    spends: TagLike | None = None,
) -> Modifier:
    if spends is not None and operation is not Operation.ABSORB:
        raise RuleError('"spends" is only for absorb.')
    return Modifier(
        operation,
        check_name(name_of(attribute)),
        ENDLESS if operation is Operation.ABSORB and amount == ENDLESS else as_amount(amount),
        None if when is None else as_query(when),
        None if against is None else as_query(against),
        None if strongest_of is None else check_name(name_of(strongest_of)),
        None if versus is None else as_query(versus),
        as_chance(chance),
        NamedTags(marks).names,
        None if spends is None else check_name(name_of(spends)),
    )


def as_chance(value: object) -> StoredAmount | None:
    chance = None if value is None else as_amount(value)
    if isinstance(chance, float) and not 0 <= chance <= 1:
        raise RuleError(f"A chance is from 0 to 1, not {value!r}. For 25%, write 0.25.")
    return chance


def reads_hit(amount: object) -> bool:
    return isinstance(amount, Formula) and any(one.whose == "hit" for one in amount.inputs)
