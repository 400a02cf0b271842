"""The guard around each step that the ability layer takes.

A step is one call from the game, or one timer. When it is over, the rules react to the tags that
changed, the attributes settle, the listeners hear, and only then is any failure raised.
"""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Iterator
from types import CoroutineType
from typing import TYPE_CHECKING, Any, Final, TypeAlias, TypeVar

from gameplay_tags.abilities.errors import RuleError, RuleLoopError
from gameplay_tags.callbacks import Call, Failures, catch, defer, this_thread
from gameplay_tags.errors import quote
from gameplay_tags.limits import MAX_DEFERRED

if TYPE_CHECKING:
    from gameplay_tags.abilities.world.running import Running

_Result = TypeVar("_Result")
_Due: TypeAlias = tuple[int, set[object] | None, Callable[..., object], tuple[Any, ...]]
"""A queued action: its depth in the chain of causes, ``Steps.chain``, the action, its arguments."""

_DEEPEST: Final = 32
_SUSPECT_CHAIN: Final = 8
_MOST_REPEATS = 1000


class Timed:
    """What a timer wakes. Its ``timer`` is None unless one is set."""

    __slots__ = ("place_in_timer", "timer")

    def __init__(self) -> None:
        self.timer: list[Timed | None] | None = None
        """All that is due at its moment, in the order of scheduling. A cancelled one is None."""
        self.place_in_timer = 0

    def fire(self) -> None:
        raise NotImplementedError


class Steps:
    """Runs the steps of one world."""

    def __init__(self) -> None:
        self.depth = 0
        """How many steps are running, one inside another."""
        self.dispatcher = this_thread.dispatcher
        """The dispatcher of the thread that is taking the step, or took the last one."""
        self._was_holding = False
        self.acting: Running | None = None
        """The cast or effect whose own code is running."""
        self.rules: dict[Callable[[], object], None] = {}
        """Reactions that are due. They may change tags."""
        self._last_rules: dict[Callable[[], object], None] = {}
        self.numbers: dict[Callable[[], object], None] = {}
        """Attributes to settle after the rules, so that a passing dip in a bound clamps nothing."""
        self.flips: dict[Running, int] = {}
        """How often each cast or effect has reacted since the rules last came to rest."""
        self.chain: set[object] | None = None
        """In a chain that a hit began: the hit reactions that have already had their turn."""
        self.hooks_called = 0
        self.failures = Failures()
        self._postponed: deque[_Due] = deque()
        self._news: deque[_Due] = deque()
        self._earlier_causes = 0
        self._is_settling = self._is_telling = False
        self._deep_starts: dict[tuple[object, object], int] = {}
        self._deep_start_count = 0
        self._runaway: RuleLoopError | None = None

    def run(self, step: Callable[..., _Result], *arguments: Any) -> _Result:
        """Run a function as one step. Hot callers inline this, to avoid packing the arguments."""
        self.begin()
        try:
            return step(*arguments)
        finally:
            self.end()

    def begin(self) -> None:
        if not self.depth:
            self.dispatcher = dispatcher = this_thread.dispatcher
            self._was_holding = dispatcher.holding
            dispatcher.holding = True  # Watchers of tags wait for the step, too.
        self.depth += 1

    def end(self) -> None:
        dispatcher, is_outermost = self.dispatcher, self.depth == 1
        try:
            if not is_outermost:
                if (self.rules or self.numbers) and not dispatcher.depth:
                    self.settle_rules()
            elif self.rules or self.numbers or self._news or self._postponed:
                self._settle()
        finally:
            self.depth -= 1
            if is_outermost:
                dispatcher.holding = self._was_holding
        if is_outermost and (self.failures or dispatcher.queue or self._deep_starts):
            self._finish()

    def fire_while_quiet(self, due: Iterator[Timed | None]) -> bool:
        """Take a step: fire timers until one leaves something to settle. True if none did.

        Most leave nothing, so they can share a step and no one can tell.
        """
        self.begin()
        try:
            for timed in due:
                if timed is not None:
                    timed.timer = None
                    timed.fire()
                    if self.rules or self.numbers or self._news or self._postponed:
                        return False
                    if self.failures or self._deep_starts or self.dispatcher.queue:
                        return False
            return True
        finally:
            self.end()

    def guard(self, action: Callable[..., object], *arguments: object) -> bool:
        """Call something that may fail. Returns whether it succeeded."""
        return self.failures.attempt(action, *arguments)

    def call_hook(self, hook: Callable[..., object], running: Running) -> bool:
        """Call a hook of a cast or effect. Returns whether it succeeded."""
        outer, self.acting = self.acting, running
        self.hooks_called += 1
        try:
            if isinstance(result := hook(running.handle()), CoroutineType):
                result.close()
                raise RuleError(
                    f"A hook of {quote(str(running))} gave a coroutine, which nothing awaits. "
                    'To wait, give the async function to an ability\'s "run".'
                )
        except Exception as error:
            self.failures.add(error)
            return False
        finally:
            self.acting = outer
        return True

    def nest(self, action: Callable[..., object], *arguments: object) -> None:
        """Run the game's code now or, deep in a chain reaction, when the stack has unwound."""
        if self.depth < _DEEPEST and not self._postponed:
            action(*arguments)
        else:
            self._postponed.append(
                (self._earlier_causes + self.depth, self.chain, action, arguments)
            )

    def tell(self, action: Callable[..., object], *arguments: object) -> None:
        """Run something that calls listeners, when the step has settled."""
        self._news.append((self._earlier_causes + self.depth, self.chain, action, arguments))

    def deliver(self, calls: list[Call]) -> None:
        """Call listeners now."""
        outer, self.acting = self.acting, None
        try:
            self.failures.deliver(calls)
        finally:
            self.acting = outer

    def after_rules(self, action: Callable[[], object]) -> None:
        """Run something when the rules have come to rest, before the attributes settle."""
        self._last_rules[action] = None
        self.numbers[tuple] = None  # A no-op, which marks the step as not yet settled.

    def settle_soon(self) -> None:
        """Make sure that what is due runs, even if it came from outside any step."""
        if not self.depth:
            defer(self._take_empty_step)

    def count_start(self, actor: object, name: object) -> None:
        """Count a nested start, and raise ``RuleLoopError`` if hooks are in an endless loop.

        A long chain is allowed. A loop is the same few things starting over and over.
        """
        chain = self._earlier_causes + self.depth
        if chain < _SUSPECT_CHAIN and self._runaway is None:
            return
        self._deep_starts[actor, name] = self._deep_starts.get((actor, name), 0) + 1
        self._deep_start_count += 1
        is_endless = self._deep_start_count > _MOST_REPEATS * len(self._deep_starts)
        if self._runaway is None and (is_endless or chain > MAX_DEFERRED):
            self._stop_runaway(f"Look at {self._most_repeated()}.")
        if self._runaway is not None:
            raise self._runaway

    def is_at_rest(self) -> bool:
        """Whether the step has settled, and only its listeners are still being told."""
        is_busy = self._is_settling or self._postponed or self.rules or self.numbers
        return self._is_telling and self.depth == 1 and not is_busy

    def hold_rules(self, action: Callable[..., object], *arguments: object) -> None:
        """Run something while the rules wait, so that they see only the tags that it leaves."""
        was_settling, self._is_settling = self._is_settling, True
        try:
            action(*arguments)
        finally:
            self._is_settling = was_settling

    def _most_repeated(self) -> str:
        repeats: Counter[str] = Counter()
        for (_, name), count in self._deep_starts.items():
            repeats[str(name)] += count
        return ", ".join([quote(name) for name, _ in repeats.most_common(6)])

    def _stop_runaway(self, clue: str) -> None:
        if self._runaway is None:
            self._runaway = RuleLoopError(
                f"Reactions, hooks or listeners keep setting each other off. {clue}"
            )
            self.failures.append(self._runaway)

    def _take_empty_step(self) -> None:
        self.run(tuple)

    def _settle(self) -> None:
        if self.dispatcher.depth:  # Inside a tag listener, the tags cannot change.
            defer(self._take_empty_step)
            return
        try:
            while True:
                if self.rules or self.numbers:
                    self.settle_rules()
                if not (queue := self._postponed or self._news):
                    return
                self._earlier_causes, self.chain, action, arguments = queue.popleft()
                self._is_telling = queue is self._news
                if self._earlier_causes > MAX_DEFERRED:
                    self._stop_runaway("Look for listeners that undo each other's changes.")
                if self._earlier_causes <= MAX_DEFERRED + _DEEPEST:
                    self.guard(action, *arguments)
        finally:
            self._earlier_causes, self.chain, self._is_telling = 0, None, False

    def settle_rules(self) -> None:
        if self._is_settling:
            return
        causes, outer = self._earlier_causes, self.acting
        self._is_settling, self.acting = True, None
        try:
            while self.rules or self.numbers:
                if self.rules:
                    due, self.rules = self.rules, {}
                elif self._last_rules:
                    due, self._last_rules = self._last_rules, {}
                else:
                    due, self.numbers = self.numbers, {}
                for action in due:
                    try:
                        action()
                    except Exception as error:
                        self.failures.add(error)
                self._earlier_causes += 1
        finally:
            self._is_settling, self._earlier_causes, self.acting = False, causes, outer
            if self.flips:
                self.flips = {}

    def _finish(self) -> None:
        failures = Failures({id(error): error for error in self.failures}.values())
        self.failures, self._runaway = Failures(), None
        self._deep_starts, self._deep_start_count = {}, 0
        failures.attempt(this_thread.dispatcher.finish, Failures())
        raise_failures(failures)


def raise_failures(failures: Failures) -> None:
    """Raise failures as a group, but a lone ``RuleLoopError`` bare: it is no hook's fault."""
    if len(failures) == 1 and isinstance(failures[0], RuleLoopError):
        if not catch(failures[0]):
            raise failures[0]
    else:
        failures.raise_all()
