"""Amounts: numbers, formulas and functions, and the modifiers that aim one at an attribute."""

from __future__ import annotations

import enum
import math
import reprlib
import sys
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any, Final, TypeAlias

from gameplay_tags.abilities.definitions.formulas import Formula
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.callbacks import is_async
from gameplay_tags.errors import ArgumentTypeError, quote
from gameplay_tags.queries import QueryLike, TagQuery, as_query
from gameplay_tags.tag import TagLike, check_name, name_of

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
    """Soaks up loss."""


@dataclass(frozen=True)
class Modifier:
    """An amount aimed at an attribute. Make one with ``add``, ``percent`` and their kin."""

    operation: Operation
    """What it does."""
    attribute: str
    """The attribute's name, as it was written."""
    amount: StoredAmount
    """A number, a ``Formula`` or a function."""
    when: TagQuery | None
    """What the holder must match for it to count."""
    against: TagQuery | None
    """What the dealing effect's tags must match for it to count."""
    strongest_of: str | None
    """The tag that it shares with its rivals."""

    @property
    def names(self) -> tuple[str, ...]:
        """Each tag name in it, as written."""
        parts = (self.amount, self.when, self.against)
        inner = [name for part in parts for name in getattr(part, "names", ())]
        return (self.attribute, *inner, *filter(None, [self.strongest_of]))


def add(
    attribute: TagLike,
    amount: Amount,
    *,
    when: QueryLike | None = None,
    against: QueryLike | None = None,
    strongest_of: TagLike | None = None,
) -> Modifier:
    """Add an amount, which may be negative: ``add("Stat.Health", -10)``.

    Args:
        attribute: The attribute's tag.
        amount: A number, a formula, or a function of the ``ActiveEffect``.
        when: It counts only while the holder matches this.
        against: In ``outgoing`` and ``incoming``, it counts only if the dealing effect's ``tags``
            match this.
        strongest_of: Of the modifiers that name this tag, only the strongest counts.

    Raises:
        RuleError: The formula is malformed, or the number is not finite.
    """
    return modifier(Operation.ADD, attribute, amount, when, against, strongest_of)


def percent(
    attribute: TagLike,
    amount: Amount,
    *,
    when: QueryLike | None = None,
    against: QueryLike | None = None,
    strongest_of: TagLike | None = None,
) -> Modifier:
    """Raise by a percentage. Two of 30 add up to 60%.

    ``attribute``, ``amount``, ``when``, ``against`` and ``strongest_of`` are as for ``add``.
    """
    return modifier(Operation.PERCENT, attribute, amount, when, against, strongest_of)


def multiply(
    attribute: TagLike,
    amount: Amount,
    *,
    when: QueryLike | None = None,
    against: QueryLike | None = None,
    strongest_of: TagLike | None = None,
) -> Modifier:
    """Multiply. Factors compound: two of 0.5 leave a quarter.

    ``attribute``, ``amount``, ``when``, ``against`` and ``strongest_of`` are as for ``add``.
    """
    return modifier(Operation.MULTIPLY, attribute, amount, when, against, strongest_of)


def override(
    attribute: TagLike,
    amount: Amount,
    *,
    when: QueryLike | None = None,
    against: QueryLike | None = None,
) -> Modifier:
    """Replace the value. The newest override wins.

    ``attribute``, ``amount``, ``when`` and ``against`` are as for ``add``.
    """
    return modifier(Operation.OVERRIDE, attribute, amount, when, against)


def absorb(
    attribute: TagLike,
    amount: Amount,
    *,
    when: QueryLike | None = None,
    against: QueryLike | None = None,
) -> Modifier:
    """For ``incoming``: soak up this much loss in all, and then end the effect.

    ``attribute``, ``amount``, ``when`` and ``against`` are as for ``add``.
    """
    return modifier(Operation.ABSORB, attribute, amount, when, against)


def modifier(
    operation: Operation,
    attribute: TagLike,
    amount: Amount,
    when: QueryLike | None = None,
    against: QueryLike | None = None,
    strongest_of: TagLike | None = None,
) -> Modifier:
    return Modifier(
        operation,
        check_name(name_of(attribute)),
        as_amount(amount),
        None if when is None else as_query(when),
        None if against is None else as_query(against),
        None if strongest_of is None else check_name(name_of(strongest_of)),
    )
