"""Tunes: what an effect does to the numbers of its holder's abilities."""

from __future__ import annotations

from dataclasses import dataclass

from gameplay_tags.abilities.definitions.amounts import Amount, Operation, StoredAmount, as_amount
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.queries import QueryLike, TagQuery, as_query

TUNED_FIELDS = ("cooldown", "charges", "cost", "cast_time", "range", "rank")


@dataclass(frozen=True)
class Tune:
    """A change to one number of some abilities. Make one with ``tune``."""

    number: str
    """The number to change, such as "cooldown"."""
    of: TagQuery | None
    """A query that an ability's ``tags`` must match, or None for every ability."""
    operation: Operation
    """How the amount is applied."""
    amount: StoredAmount
    """A number, a ``Formula`` or a function."""

    @property
    def names(self) -> tuple[str, ...]:
        """Each tag name in it, as written."""
        return (*getattr(self.of, "names", ()), *getattr(self.amount, "names", ()))


def tune(
    number: str,
    *,
    of: QueryLike | None = None,
    add: Amount | None = None,
    percent: Amount | None = None,
    multiply: Amount | None = None,
    override: Amount | None = None,
) -> Tune:
    """For an effect's ``tunes``: ``tune("cooldown", of="Ability.Spell", percent=-15)``.

    Give one of ``add``, ``percent``, ``multiply`` and ``override``. They combine as modifiers do.

    Args:
        number: "cooldown", "charges", "cost", "cast_time", "range", "rank", or a name in the
            ability's ``numbers``.
        of: A query that an ability's ``tags`` must match. By default, it tunes every ability.

    Raises:
        RuleError: An argument is malformed.
    """
    amounts = {"add": add, "percent": percent, "multiply": multiply, "override": override}
    given = [(name, amount) for name, amount in amounts.items() if amount is not None]
    if len(given) != 1:
        raise RuleError(f"A tune takes exactly one of {', '.join(amounts)}.")
    if not isinstance(number, str) or not number.isidentifier():
        raise RuleError(
            f"A tune is of {', '.join(TUNED_FIELDS)} or a named number, not {number!r}."
        )
    ((operation, amount),) = given
    return Tune(
        number, None if of is None else as_query(of), Operation(operation), as_amount(amount)
    )
