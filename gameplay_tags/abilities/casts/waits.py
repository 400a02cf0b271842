"""An ability's coroutine, and what it can wait for."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Generator
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from gameplay_tags.abilities.definitions import ENDLESS, SHORTEST, as_number
from gameplay_tags.abilities.errors import RuleError, RuleLoopError
from gameplay_tags.abilities.world import TICKS_A_SECOND, Steps, Timed, after
from gameplay_tags.callbacks import Subscription
from gameplay_tags.counts import TagCountContainer
from gameplay_tags.errors import quote
from gameplay_tags.limits import MAX_DEFERRED
from gameplay_tags.queries import TagQuery

if TYPE_CHECKING:
    from gameplay_tags.abilities.casts.cast import Cast
    from gameplay_tags.abilities.casts.lifecycle import CastState

_Result = TypeVar("_Result")
_AWAITABLE = "Await cast.wait(), cast.event(), cast.until() or cast.released()."


class Wait(Generic[_Result]):
    """One thing for a cast to await. It gives ``on_timeout`` if the time runs out first.

    Args:
        cast: The cast whose ``run`` awaits it.
        timeout: Seconds on the ability system's clock, or None.
        on_timeout: What the ``await`` then gives.
        start: Called with this wait when it is awaited, to listen for whatever ends it and then
            call ``finish``. It may return a subscription, which is cancelled when the wait is over.
    """

    __slots__ = ("_on_timeout", "_runner", "_start", "_subscription", "_timeout", "cast")

    def __init__(
        self,
        cast: Cast,
        timeout: float | None,
        on_timeout: _Result,
        start: Callable[[Wait[_Result]], Subscription | None] | None = None,
    ) -> None:
        if timeout is not None and timeout != ENDLESS:
            # At least SHORTEST, so that a loop of waits cannot stop the clock.
            timeout = max(SHORTEST, as_number(timeout, "seconds as a number"))
        self.cast = cast
        """The cast that waits."""
        self._timeout, self._on_timeout, self._start = timeout, on_timeout, start
        self._runner: Runner | None = None
        self._subscription: Subscription | None = None

    def __await__(self) -> Generator[Wait[_Result], _Result, _Result]:
        if self.cast._state.actor.steps.acting is not self.cast._state:
            raise RuleError(f'Only the "run" of {quote(str(self.cast))} can await this.')
        return (yield self)

    def finish(self, result: _Result) -> None:
        """End the wait, so that the ``await`` gives ``result``. Safe to repeat."""
        if (runner := self._runner) is not None:
            self._close()
            runner._cast.actor.steps.run(runner.resume, result)

    def _open(self, runner: Runner) -> None:
        self._runner = runner
        if self._timeout is not None:
            runner.wake_in(self._timeout)
        self._listen()

    def _listen(self) -> None:
        if self._start is not None:
            self._subscription = self._start(self)
            if self._runner is None:  # It was over at once.
                self._close()

    def _close(self) -> None:
        if self._runner is not None:
            self._runner.stop_timer()
        subscription, self._subscription, self._runner = self._subscription, None, None
        if subscription is not None:
            subscription.cancel()


class Runner(Timed):
    """Runs one cast's coroutine from each wait to the next."""

    def __init__(self, cast: CastState, awaitable: Awaitable[object]) -> None:
        Timed.__init__(self)
        self._cast, self._awaitable = cast, awaitable
        self._generator: Generator[Any, Any, object] = awaitable.__await__()
        self._wait: Wait[Any] | None = None
        self._results: list[object] = []
        self._is_running = self._is_stopped = False

    def wake_in(self, seconds: float) -> None:
        clock = self._cast.actor.clock
        clock.schedule(after(clock.now, seconds), self)

    def stop_timer(self) -> None:
        self._cast.actor.clock.cancel(self)

    def fire(self) -> None:
        if self._wait is not None:
            (wait := self._wait)._close()
            self.resume(wait._on_timeout)

    def resume(self, result: object = None) -> None:
        self._results.append(result)
        if not self._is_running:
            self._cast.actor.steps.nest(self._run)

    def stop(self) -> None:
        """Close the coroutine where it waits or, if it is running, where it next does."""
        self._is_stopped = True
        if (wait := self._wait) is not None:
            self._wait = None
            wait._close()
        if not self._is_running:
            self._cast.actor.steps.call_hook(self._close, self._cast)

    def _close(self, _: object) -> None:
        try:
            self._generator.close()
        except RuntimeError as error:
            if "ignored GeneratorExit" not in str(error):
                raise
            name = quote(str(self._cast))
            raise RuleError(
                f'The ability {name} has ended, so its "finally" cannot await.'
            ) from None

    def _run(self) -> None:
        self._is_running = True
        succeeded = self._cast.actor.steps.call_hook(self._run_to_a_wait, self._cast)
        self._is_running = False
        if self._is_stopped:
            self.stop()
        elif not succeeded or self._wait is None:
            self._cast.stop(not succeeded)

    def _run_to_a_wait(self, _: object) -> None:
        for _ in range(MAX_DEFERRED):
            if self._is_stopped or not self._results:
                return
            self._wait = None
            try:
                awaited = self._generator.send(self._results.pop())
            except StopIteration:
                return
            except RuntimeError as error:
                if "running event loop" not in str(error):
                    raise
                raise self._cannot_await("asyncio") from error
            if not self._is_stopped:
                self._wait = self._as_wait(awaited)
                self._wait._open(self)
        raise RuleLoopError(f"The loop in {quote(str(self._cast))} never lets time pass.")

    def _as_wait(self, awaited: object) -> Wait[Any]:
        if isinstance(awaited, Wait):
            return awaited
        innermost: object = self._awaitable
        while (inner := getattr(innermost, "cr_await", None)) is not None:
            innermost = inner
        clock, is_polled = self._cast.actor.clock, self._cast.actor.world.is_polled
        if awaited is None and is_polled is not None and is_polled(innermost):
            return Wait(
                self._cast.handle(), (clock.goal - clock.now) / TICKS_A_SECOND + SHORTEST, None
            )
        raise self._cannot_await(f"a {type(innermost if awaited is None else awaited).__name__}")

    def _cannot_await(self, what: str) -> RuleError:
        return RuleError(
            f"The ability {quote(str(self._cast))} awaited {what}, which does not run on the "
            f"ability system's clock. {_AWAITABLE}"
        )


def watch_for(
    tags: TagCountContainer, query: TagQuery, callback: Callable[[], object], steps: Steps
) -> Subscription:
    """Call back now if the query matches, or else at the end of the step that makes it match."""

    def note(_: object) -> None:
        if query.matches(tags):
            steps.tell(callback)
            steps.settle_soon()

    if query.matches(tags):
        callback()
    return tags.observe(note, numbers=True)
