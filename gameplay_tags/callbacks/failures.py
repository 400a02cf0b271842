"""Gathering what callbacks raise, so that one failure stops no other callback."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from gameplay_tags.callbacks.subscriptions import Call


class Failures(list[Exception]):
    """The errors of one round of callbacks, to raise together when it has ended."""

    __slots__ = ()

    def add(self, error: Exception) -> None:
        """Keep an error or, if it is a group, the errors inside it."""
        if isinstance(error, ExceptionGroup):
            for inner in error.exceptions:
                self.add(inner)
        else:
            self.append(error)

    def attempt(self, action: Callable[..., object], *arguments: object) -> bool:
        """Call ``action(*arguments)``, and keep what it raises. Returns whether it succeeded."""
        try:
            action(*arguments)
        except Exception as error:
            self.add(error)
            return False
        return True

    def deliver(self, calls: Iterable[Call]) -> None:
        """Make the calls whose listeners are not cancelled by then, and keep what they raise."""
        for subscription, arguments in calls:
            if (callback := subscription.callback) is not None:
                try:
                    callback(*arguments)
                except Exception as error:
                    self.add(error)

    def raise_all(self) -> None:
        """Raise what was kept, if anything, as one flat ``ExceptionGroup``."""
        if self:
            raise ExceptionGroup("Gameplay tag callbacks failed", list(self))


def run_all(actions: Iterable[Callable[[], object]]) -> None:
    """Run all the actions, whatever any of them raises, and then raise the failures together."""
    failures = Failures()
    for action in actions:
        failures.attempt(action)
    failures.raise_all()
