"""Everything that the actors of one fight share."""

from __future__ import annotations

from collections.abc import Callable
from numbers import Real
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from gameplay_tags.abilities.errors import RuleError, RuleLoopError
from gameplay_tags.abilities.space import Space, Walls
from gameplay_tags.abilities.weak_actors import WeakActors
from gameplay_tags.abilities.world.clock import Clock
from gameplay_tags.abilities.world.cues import CueBoard
from gameplay_tags.abilities.world.dice import Dice
from gameplay_tags.abilities.world.steps import Steps
from gameplay_tags.callbacks import (
    Listeners,
    catch_failures,
    defer,
    notify,
    open_rounds,
    this_thread,
)
from gameplay_tags.errors import ArgumentTypeError, ArgumentValueError

if TYPE_CHECKING:
    from gameplay_tags.abilities.auras import Auras
    from gameplay_tags.abilities.component import AbilityComponent
    from gameplay_tags.abilities.effects import ActiveEffect


class World:
    """What stands behind an ``AbilitySystem``."""

    def __init__(self, seed: int | None, is_polled: Callable[[object], bool] | None) -> None:
        self.steps = Steps()
        self.clock = Clock(self.steps)
        self.cues = CueBoard(self.steps)
        self.dice = Dice(seed)
        self.load_listeners: Listeners | None = None
        self.failure_listeners: Listeners | None = None
        self.hit_listeners: Listeners | None = None
        self.is_polled = is_polled
        self.walls: Walls | None = None
        self.actors = WeakActors()
        self.next_key: int | None = None
        """The key for the next new actor, if that is to be another's twin."""
        self.space = Space(self.actors, self.steps)
        self.auras: Auras | None = None
        """None until the first aura opens."""
        self.kept_actors: dict[int, AbilityComponent] = {}
        """Keeps alive the actors that a fork or a restore made, which the game may not hold."""
        self.awaiting_events: dict[object, None] = {}
        """The effects that an event can set off. Like a timer, this keeps their actors alive."""
        self.counted: dict[object, int] = {}
        """During an event, each effect that counts it, with the last ID that is older than it."""
        self.originals: list[AbilityComponent] = []
        """In a fork, the actors that it copied. They must live on to be restored."""
        self.ended_effects: WeakValueDictionary[object, ActiveEffect] | None = None
        """By token, the ended effects that a fork still has and whose handles the game holds."""
        self.lineage = object()
        """An identity shared by a world and all of its forks."""
        self.coroutines = 0
        self.loads = 0
        """How many loads, restores and replica updates are running, or notifying listeners."""
        self.mutes_reactions = False
        """Set in the step of a load, and while a preview passes over what it did not cause."""

    def update(self, given: Any, time_scale: Any) -> None:
        """``AbilitySystem.update``. Its arguments are the game's, and have yet to be checked."""
        if type(given) is not float and not isinstance(given, (int, Real)):
            raise ArgumentTypeError(f"Expected seconds as a number, not {given!r}.")
        if not 0 <= (scaled := given * time_scale) <= 1e12:
            raise ArgumentValueError(
                f"Time moves on by a finite number of seconds, up to 1e12, not {scaled}."
            )
        if self.steps.depth or (open_rounds and this_thread.dispatcher.depth):
            raise RuleLoopError("update() cannot be called from a hook or a tag callback.")
        seconds = float(scaled)
        if not self.failure_listeners:
            self._advance(seconds)
            return
        try:
            with catch_failures(None):
                self._advance(seconds)
        except (ExceptionGroup, RuleLoopError) as error:
            notify(self.failure_listeners.calls(error))

    def _advance(self, seconds: float) -> None:
        space = self.space
        if self.auras is not None:
            self.auras.before_update()
        if space.readings:
            space.forget_readings()
        space.is_updating = True
        try:
            self.clock.advance(seconds)
        finally:
            space.is_updating = False
            if space.readings:  # Freeing them is quicker now than at the next update.
                space.forget_readings()

    def remember_ended(self, token: object, handle: ActiveEffect) -> None:
        if self.ended_effects is None:
            self.ended_effects = WeakValueDictionary()
        self.ended_effects[token] = handle

    def jump_to(self, moment: int) -> None:
        """Set the clock. Whatever is running keeps the time that it has left."""
        if ticks := moment - self.clock.now:
            self.clock.jump(ticks)
            for component in self.actors.oldest_first():
                for running in component._actor.all_running():
                    running.shift(ticks)

    def run_load(self, step: Callable[..., object], *arguments: object) -> None:
        """Run a step that replaces the state: a load, a restore or a replica's update."""
        self.loads += 1
        self.mutes_reactions = True
        try:
            self.steps.run(self._load, step, arguments)
        finally:
            self.mutes_reactions = False
            defer(self._end_load)  # After the watchers of tags, which may have had to wait.

    def check_is_between_steps(self, verb: str) -> None:
        if self.steps.depth and not (verb == "fork" and self.steps.is_at_rest()):
            raise RuleError(
                f"Cannot {verb} in the middle of a step. From a hook or a listener, use "
                f"gameplay_tags.defer(lambda: world.{verb}(...))."
            )

    def _load(self, step: Callable[..., object], arguments: tuple[object, ...]) -> None:
        step(*arguments)
        self.steps.settle_rules()
        self.mutes_reactions = False

    def _end_load(self) -> None:
        self.loads -= 1
