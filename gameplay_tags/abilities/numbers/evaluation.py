"""Working out an amount for one cast or effect."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from math import isfinite
from types import MappingProxyType
from typing import TYPE_CHECKING, Final

from gameplay_tags.abilities.definitions import ENDLESS, Formula, Input, StoredAmount, as_number
from gameplay_tags.abilities.errors import MissingAttributeError, RuleError
from gameplay_tags.errors import ArgumentTypeError, quote
from gameplay_tags.tag import did_you_mean

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent
    from gameplay_tags.abilities.world import Running

NO_VALUES: Final[Mapping[str, float]] = MappingProxyType({})


def read_values(values: Mapping[str, float]) -> dict[str, float]:
    """A checked copy of what a caller passed as ``values``."""
    if not isinstance(values, (dict, Mapping)) or not all(isinstance(name, str) for name in values):
        raise ArgumentTypeError('Expected values such as {"charge": 2}.')
    return {
        name: one
        if type(one) is float and isfinite(one)
        else as_number(one, f"a number for {quote(name)}")
        for name, one in values.items()
    }


def evaluate(
    amount: StoredAmount,
    running: Running,
    source: AbilityComponent | None,
    target: AbilityComponent | None,
    values: Mapping[str, float],
    may_be_endless: bool = False,
) -> float:
    """The number. A function gets the handle of ``running``."""
    if isinstance(amount, float):
        return amount
    try:
        if isinstance(amount, Formula):
            return amount.evaluate(
                [
                    _read(amount, one, source if one.whose == "source" else target, values)
                    for one in amount.inputs
                ]
            )
    except RuleError as error:
        raise type(error)(f"In {quote(str(running))}: {error}") from None
    function: Callable[..., float] = amount
    result = function(running.handle())
    if may_be_endless and result == ENDLESS:
        return ENDLESS
    return as_number(result, f"a number from the function in {quote(str(running))}")


def check_inputs(amount: Formula, running: Running, values: Mapping[str, float]) -> None:
    """Raise now if a formula that is worked out later will lack a value or a source's attribute."""
    try:
        for one in amount.inputs:
            if one.whose != "target":
                _read(amount, one, running.component, values)
    except RuleError as error:
        raise type(error)(f"In {quote(str(running))}: {error}") from None


def has_inputs(amount: StoredAmount, target: object, values: Mapping[str, float]) -> bool:
    """Whether the target and the values that a formula needs were given."""
    return not isinstance(amount, Formula) or all(
        one.name in values if one.whose == "values" else one.whose == "source" or target is not None
        for one in amount.inputs
    )


def _read(
    formula: object, wanted: Input, actor: AbilityComponent | None, values: Mapping[str, float]
) -> float:
    whose, name, _ = wanted
    if whose == "values":
        if name in values:
            return values[name]
        hint = did_you_mean(name, values) or f" Pass values={{{quote(name)}: ...}}."
        raise RuleError(f"The formula {quote(str(formula))} needs the value {quote(name)}.{hint}")
    if actor is None:
        raise RuleError(f"The formula {quote(str(formula))} needs a {whose}, and there is none.")
    try:
        return actor._actor.attributes.get(name).value
    except MissingAttributeError:
        raise MissingAttributeError(
            f"The formula {quote(str(formula))} needs {quote(name)}, which the {whose} lacks."
        ) from None
