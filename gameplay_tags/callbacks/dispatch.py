"""Runs callbacks in rounds, one round for each change, and keeps the queue of ``defer``."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Iterable
from typing import Final, TypeVar

from gameplay_tags.callbacks.failures import Failures, catch
from gameplay_tags.callbacks.subscriptions import Call
from gameplay_tags.errors import ArgumentTypeError, ReentrancyError
from gameplay_tags.limits import MAX_DEFERRED
from gameplay_tags.native import mypyc_attr

_Action = TypeVar("_Action", bound=Callable[..., object])


open_rounds: Final[list[None]] = []
"""An item for each round that is running on any thread. Hot paths test it before they ask for
``this_thread``, which is slow to read."""


class Dispatcher:
    """One thread's rounds of callbacks, and the actions that wait for them to end."""

    __slots__ = ("depth", "holding", "queue")

    def __init__(self) -> None:
        self.depth = 0
        """How many rounds are running, one inside another."""
        self.holding = False
        """While true, deferred actions queue even outside a round. Whoever set it runs them."""
        self.queue: deque[Callable[[], object]] = deque()

    def deliver(self, calls: Iterable[Call]) -> Failures:
        """Run one round, and return its failures. Pass them to ``finish``."""
        failures = Failures()
        self.depth += 1
        open_rounds.append(None)
        try:
            failures.deliver(calls)
        finally:
            open_rounds.pop()
            self.depth -= 1
        return failures

    def finish(self, failures: Failures) -> None:
        """Run the deferred actions if the outermost round has ended, then raise any failures."""
        if self.queue and not self.depth and not self.holding:
            self._drain(failures)
        failures.raise_all()

    def _drain(self, failures: Failures) -> None:
        self.holding = True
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
            self.holding = False
        if failures:
            failures.append(endless)
        elif not catch(endless):
            raise endless

    def _run_queue(self, failures: Failures, is_wanted: Callable[[object], bool]) -> bool:
        """Run the wanted actions and drop the others. Returns whether the queue emptied."""
        queue = self.queue
        allowed = MAX_DEFERRED + 16 * len(queue)
        while 0 < len(queue) <= allowed:
            allowed -= 1
            if is_wanted(action := queue.popleft()):
                failures.attempt(action)
        return not queue


def essential(action: _Action) -> _Action:
    """Mark a function that still runs when an endless chain of deferred actions is cut off."""
    action.is_essential = True  # type: ignore[attr-defined]
    return action


@mypyc_attr(native_class=False)
class _PerThread(threading.local):
    def __init__(self) -> None:
        self.dispatcher = Dispatcher()


this_thread: Final = _PerThread()


def notify(calls: Iterable[Call]) -> None:
    """Make one round of calls, then whatever they deferred, and raise any failures together."""
    dispatcher = this_thread.dispatcher
    dispatcher.finish(dispatcher.deliver(calls))


def defer(action: Callable[[], object]) -> None:
    """Run the action after the running callbacks have finished, or now if none is running.

    This is how a listener changes the container that it listens to.

    >>> tags = TagCountContainer()
    >>> _ = tags.subscribe(lambda tag, n: defer(tags.clear), "State.Dead")
    >>> tags.add("State.Dead")
    >>> len(tags)
    0
    """
    if not callable(action):
        raise ArgumentTypeError(
            f"defer() takes a function to call later, not {type(action).__name__}."
        )
    dispatcher = this_thread.dispatcher
    if dispatcher.depth or dispatcher.holding:
        dispatcher.queue.append(action)
        return
    dispatcher.holding = True  # What the action defers in turn must queue, not recurse.
    try:
        action()
    finally:
        dispatcher.holding = False
        dispatcher.finish(Failures())
