"""What the ability layer raises. An ability that may not be used is a ``Refusal``, not an error."""

from ..errors import GameplayTagError, ReentrancyError


class RuleError(GameplayTagError, ValueError):
    """An ability, an effect or a save of them is malformed."""


class RuleLoopError(ReentrancyError):
    """Rules or hooks keep triggering each other."""
