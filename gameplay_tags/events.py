"""Running callbacks: subscriptions, rounds of delivery, and the queue behind ``defer``."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any, Self, TypeAlias, TypeVar

from .errors import ReentrancyError
from .limits import MAX_DEFERRED


class Subscription:
    """A listener's registration. As a context manager, it cancels on exit."""

    __slots__ = ("__weakref__", "_callback", "_on_cancel")

    def __init__(
        self, callback: Callable[..., object], on_cancel: Callable[[Subscription], object]
    ) -> None:
        _check_callable(callback)
        self._callback: Callable[..., object] | None = callback
        self._on_cancel: Callable[[Subscription], object] | None = on_cancel

    @property
    def active(self) -> bool:
        return self._callback is not None

    def cancel(self) -> None:
        """Stop listening and let go of the callback. Safe to repeat, and inside a callback."""
        on_cancel, self._on_cancel, self._callback = self._on_cancel, None, None
        if on_cancel is not None:
            on_cancel(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()


_Action = TypeVar("_Action", bound=Callable[..., object])
Call: TypeAlias = tuple[Subscription, tuple[Any, ...]]


def enter_or_exit(
    on_enter: Callable[[Any], object] | None, on_exit: Callable[[Any], object] | None
) -> Callable[[Any, bool], None]:
    """One callback, ``(who, entered)``, for a watcher's two optional ones."""
    for callback in filter(None, (on_enter, on_exit)):
        _check_callable(callback)

    def tell(who: object, entered: bool) -> None:
        if callback := on_enter if entered else on_exit:
            callback(who)

    return tell


def _check_callable(callback: object) -> None:
    if not callable(callback):
        raise TypeError(f"A listener must be callable, not {type(callback).__name__}.")


def flatten(error: Exception) -> list[Exception]:
    """The error itself, or the errors inside it if it is a group."""
    if isinstance(error, ExceptionGroup):
        return [leaf for inner in error.exceptions for leaf in flatten(inner)]
    return [error]


def raise_failures(failures: list[Exception]) -> None:
    """Raise what callbacks raised, if anything, as one flat group."""
    if failures:
        raise ExceptionGroup("Gameplay tag callbacks failed", failures)


def run_all(actions: Iterable[Callable[[], object]]) -> None:
    """Run every action, whatever the others raise, and then raise the failures together."""
    failures: list[Exception] = []
    for action in actions:
        try:
            action()
        except Exception as error:
            failures += flatten(error)
    raise_failures(failures)


class Dispatcher:
    """One thread's rounds of callbacks, and the actions that wait for them to end."""

    __slots__ = ("depth", "draining", "queue")

    def __init__(self) -> None:
        self.depth = 0
        self.draining = False
        self.queue: deque[Callable[[], object]] = deque()

    def deliver(self, calls: Iterable[Call]) -> list[Exception]:
        """Run one round, and return its failures. Pass them to ``finish``."""
        failures: list[Exception] = []
        self.depth += 1
        try:
            for subscription, arguments in calls:
                if (callback := subscription._callback) is not None:
                    try:
                        callback(*arguments)
                    except Exception as error:
                        failures += flatten(error)
        finally:
            self.depth -= 1
        return failures

    def finish(self, failures: list[Exception]) -> None:
        """Run the deferred actions if the outermost round has ended, then raise any failures."""
        if self.queue and not self.depth and not self.draining:
            self._drain(failures)
        if failures:
            raise_failures(failures)

    def _drain(self, failures: list[Exception]) -> None:
        self.draining = True
        try:
            if self._run_queue(failures, lambda action: True):
                return
            endless = ReentrancyError(
                f"Deferred actions kept deferring more, past {MAX_DEFERRED:,} in one chain. The "
                f"next was {self.queue[0]!r}. Look for listeners that undo each other's changes."
            )
            self._run_queue(failures, lambda action: getattr(action, "is_essential", False))
            self.queue.clear()
        finally:
            self.draining = False
        if not failures:
            raise endless
        failures.append(endless)

    def _run_queue(self, failures: list[Exception], is_wanted: Callable[[object], bool]) -> bool:
        """Run the wanted actions and drop the others. Returns whether the queue came to an end."""
        queue = self.queue
        allowed = MAX_DEFERRED + 16 * len(queue)
        while 0 < len(queue) <= allowed:
            allowed -= 1
            try:
                if is_wanted(action := queue.popleft()):
                    action()
            except Exception as error:
                failures += flatten(error)
        return not queue


def essential(action: _Action) -> _Action:
    """Mark a function that still runs when an endless chain of deferred actions is cut off."""
    action.is_essential = True  # type: ignore[attr-defined]
    return action


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.dispatcher = Dispatcher()


this_thread = _PerThread()


def notify(calls: Iterable[Call]) -> None:
    """Deliver one round of callbacks, then whatever they deferred."""
    dispatcher = this_thread.dispatcher
    dispatcher.finish(dispatcher.deliver(calls))


def in_callback() -> bool:
    """Whether this thread is inside a round of callbacks."""
    return this_thread.dispatcher.depth > 0


def defer(action: Callable[[], object]) -> None:
    """Run the action when the present callbacks have ended, or now if there are none.

    This is how a listener changes the container that it listens to.

    >>> tags = TagCountContainer()
    >>> _ = tags.subscribe(lambda tag, n: defer(tags.clear), "State.Dead")
    >>> tags.add("State.Dead")
    >>> len(tags)
    0
    """
    if not callable(action):
        raise TypeError(f"defer() takes a function to call later, not {type(action).__name__}.")
    dispatcher = this_thread.dispatcher
    if dispatcher.depth or dispatcher.draining:
        dispatcher.queue.append(action)
        return
    dispatcher.draining = True  # What the action defers in turn must queue, not recurse.
    try:
        action()
    finally:
        dispatcher.draining = False
        dispatcher.finish([])
