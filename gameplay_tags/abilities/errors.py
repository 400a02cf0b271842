"""What the ability layer raises. An ability that may not be used is a ``Refusal``, not an error."""

from typing import NoReturn

from gameplay_tags.errors import ArgumentTypeError, GameplayTagError, ReentrancyError


class RuleError(GameplayTagError, ValueError):
    """A definition, a formula, a rule file or a save is malformed, or cannot be evaluated."""


class MissingAttributeError(RuleError, KeyError):
    """An actor was asked for an attribute that it does not have."""

    __str__ = Exception.__str__  # KeyError would wrap the message in quotes.


class UnknownRuleError(RuleError, KeyError):
    """``Rules`` were asked for a name that they do not have."""

    __str__ = Exception.__str__


class RuleLoopError(ReentrancyError):
    """Rules or hooks keep triggering each other."""


class ReplicaError(GameplayTagError, RuntimeError):
    """A replica was asked to change. Only its authority can."""


def refuse_copy(what: str) -> NoReturn:
    raise ArgumentTypeError(
        f"{what} cannot be copied or pickled. Use world.fork() for a copy, or save() for data."
    )
