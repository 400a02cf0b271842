"""A world's random numbers."""

from __future__ import annotations

from collections.abc import Callable
from random import Random, SystemRandom
from typing import Any, TypeVar

_Result = TypeVar("_Result")


class Dice:
    """A generator that is made at the first roll, so that a game with no dice pays nothing."""

    def __init__(self, seed: int | None) -> None:
        self._start: Any = SystemRandom().getrandbits(52) if seed is None else seed
        self._random: Random | None = None
        self.gives_means = False
        """For a status or a preview: dice give their average, and a chance below 1 fails."""

    @property
    def random(self) -> Random:
        if self._random is None:
            self._random = Random(0)
            self.set_state(self._start)
        return self._random

    def with_means(self, action: Callable[..., _Result], *arguments: object) -> _Result:
        gave_means, self.gives_means = self.gives_means, True
        try:
            return action(*arguments)
        finally:
            self.gives_means = gave_means

    def passes(self, chance: float) -> bool:
        if self.gives_means or not 0 < chance < 1:
            return chance >= 1
        return self.random.random() < chance

    def between(self, low: float, high: float) -> float:
        return (low + high) / 2 if self.gives_means else self.random.uniform(low, high)

    def total(self, count: int, sides: int) -> float:
        if self.gives_means:
            return count * (sides + 1) / 2
        return float(sum([self.random.randint(1, sides) for _ in range(count)]))

    def get_state(self) -> Any:
        """The seed or, once there is a generator, its state."""
        return self._start if self._random is None else self._random.getstate()

    def set_state(self, state: Any) -> None:
        if self._random is None:
            self._start = state
        elif isinstance(state, tuple):
            self._random.setstate(state)
        else:
            self._random.seed(state)
