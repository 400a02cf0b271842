"""Working out an amount for one cast or effect."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from math import isfinite
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Final

from gameplay_tags.abilities.definitions import (
    ENDLESS,
    SHORTEST,
    Formula,
    Input,
    StoredAmount,
    StoredNumbers,
    as_number,
    entry_at,
    tidy,
)
from gameplay_tags.abilities.errors import MissingAttributeError, RuleError
from gameplay_tags.errors import ArgumentTypeError, quote
from gameplay_tags.tag import did_you_mean

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent
    from gameplay_tags.abilities.hits import Hit
    from gameplay_tags.abilities.world import Running

NO_VALUES: Final[Mapping[str, float]] = MappingProxyType({})
_EXPECTED_VALUES: Final = 'Expected values such as {"charge": 2}.'
ALWAYS_KNOWN: Final = ("rank", "stacks")
"""The values that a formula may read although nobody has passed them."""


def read_values(values: Mapping[str, float]) -> dict[str, float]:
    """A checked copy of what a caller passed as ``values``."""
    given: Mapping[Any, Any] = values  # They have yet to be checked.
    if not isinstance(given, (dict, Mapping)):
        raise ArgumentTypeError(_EXPECTED_VALUES)
    checked: dict[str, float] = {}
    for name, one in given.items():
        if not isinstance(name, str):
            raise ArgumentTypeError(_EXPECTED_VALUES)
        is_plain = type(one) is float and isfinite(one)
        checked[name] = one if is_plain else as_number(one, f"a number for {quote(name)}")
    return checked


def evaluate(
    amount: StoredAmount,
    running: Running,
    source: AbilityComponent | None,
    target: AbilityComponent | None,
    values: Mapping[str, float],
    may_be_endless: bool = False,
    hit: Hit | None = None,
) -> float:
    """Evaluate an amount. If it is a function, it gets the handle of ``running``."""
    if isinstance(amount, float):
        return amount
    try:
        if isinstance(amount, Formula):
            if (lone := amount._lone_value) is not None and lone[0] in values:
                number = lone[1] * values[lone[0]]
                return tidy(number) if number % 1.0 else number
            numbers = []
            for one in amount.inputs:
                actor = source if one.whose == "source" else target
                numbers.append(_read(amount, one, running, actor, values, hit))
            return amount.evaluate(numbers, running.actor.world.dice)
    except RuleError as error:
        raise type(error)(f"In {quote(str(running))}: {error}") from None
    function: Callable[..., float] = amount
    result = function(running.handle())
    if may_be_endless and result == ENDLESS:
        return ENDLESS
    return tidy(as_number(result, f"a number from the function in {quote(str(running))}"))


def period_from(
    amount: StoredAmount,
    running: Running,
    source: AbilityComponent | None,
    target: AbilityComponent | None,
    values: Mapping[str, float],
) -> float:
    if (seconds := evaluate(amount, running, source, target, values, True)) < SHORTEST:
        raise RuleError(
            f"The period of {quote(str(running))} comes to {seconds:g}. It must be at least "
            f"{SHORTEST}, so write it as max(0.1, ...)."
        )
    return seconds


def check_inputs(
    amount: Formula, running: Running, values: Mapping[str, float], supplied: Collection[str]
) -> None:
    """Raise now if a formula that is worked out later will lack a value or a source's attribute."""
    try:
        for one in amount.inputs:
            if one.whose not in ("target", "hit") and one.name not in supplied:
                _read(amount, one, running, running.component, values, None)
    except RuleError as error:
        raise type(error)(f"In {quote(str(running))}: {error}") from None


def has_inputs(amount: StoredAmount, target: object, values: Mapping[str, float]) -> bool:
    """Whether the target and the values that a formula needs were given."""
    return not isinstance(amount, Formula) or all(
        one.name in values or one.name in ALWAYS_KNOWN
        if one.whose == "values"
        else one.whose == "source" or target is not None
        for one in amount.inputs
    )


def at_rank(amounts: tuple[StoredAmount, ...], values: Mapping[str, float]) -> StoredAmount:
    return amounts[entry_at(values.get("rank", 1.0), len(amounts)) if len(amounts) > 1 else 0]


def with_numbers(
    values: Mapping[str, float],
    numbers: StoredNumbers,
    running: Running,
    source: AbilityComponent | None,
    target: AbilityComponent | None,
    hit: Hit | None = None,
    keeps_values: bool = True,
) -> dict[str, float]:
    """The values and the named numbers together."""
    every = {} if values is NO_VALUES else dict(values)
    for name, amounts in numbers.items():
        if not (keeps_values and name in values):
            amount = amounts[0] if len(amounts) == 1 else at_rank(amounts, every)
            every[name] = evaluate(amount, running, source, target, every, False, hit)
    return every


def _read(
    formula: Formula,
    wanted: Input,
    running: Running,
    actor: AbilityComponent | None,
    values: Mapping[str, float],
    hit: Hit | None,
) -> float:
    whose, name, _, is_count = wanted
    if whose == "values":
        if name in values:
            return values[name]
        if name in ALWAYS_KNOWN:
            return running.stack_count() if name == "stacks" else 1.0
        hint = did_you_mean(name, values) or f" Pass values={{{quote(name)}: ...}}."
        raise RuleError(f"The formula {quote(str(formula))} needs the value {quote(name)}.{hint}")
    if whose == "hit":
        number: float | None = values.get(f"hit.{name}") if hit is None else getattr(hit, name)
        if number is None:
            raise RuleError(f"The formula {quote(str(formula))} needs a hit, and there is none.")
        return number
    if actor is None:
        raise RuleError(f"The formula {quote(str(formula))} needs a {whose}, and there is none.")
    if is_count:
        return actor.tags.count(name)
    try:
        return actor._actor.attributes.get(name).value
    except MissingAttributeError:
        raise MissingAttributeError(
            f"The formula {quote(str(formula))} needs {quote(name)}, which the {whose} lacks."
        ) from None
