"""Gathering what callbacks raise, so that one failure stops no other callback."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable

from gameplay_tags.callbacks.subscriptions import Call, Subscription


class _Catchers(threading.local):
    def __init__(self) -> None:
        self.handlers: dict[object, Callable[[Exception], object] | None] = {}


_catchers = _Catchers()


def catch_failures(handler: Callable[[Exception], object] | None) -> Subscription:
    """Send errors from this thread's hooks and listeners to ``handler``, until cancelled.

    The calls that triggered those hooks and listeners then return normally. Only the newest handler
    is used. If it is None, errors are raised again.
    """
    handlers, key = _catchers.handlers, object()
    handlers[key] = handler
    return Subscription(tuple, lambda _: handlers.pop(key))


def catch(error: Exception) -> bool:
    """Pass the error to the ``catch_failures`` handler. Returns False if there is none."""
    handler = next(reversed(_catchers.handlers.values()), None)
    if handler is not None:
        handler(error)
    return handler is not None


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
        """Make the ``calls`` whose listeners are still subscribed, and collect the errors."""
        for subscription, arguments in calls:
            if (callback := subscription.callback) is not None:
                try:
                    callback(*arguments)
                except Exception as error:
                    self.add(error)

    def raise_all(self) -> None:
        """Raise what was kept, if anything, as one flat ``ExceptionGroup``."""
        if self and not catch(group := ExceptionGroup("Gameplay tag callbacks failed", list(self))):
            raise group


def run_all(actions: Iterable[Callable[[], object]]) -> None:
    """Run all the actions, whatever any of them raises, and then raise the failures together."""
    failures = Failures()
    for action in actions:
        failures.attempt(action)
    failures.raise_all()
