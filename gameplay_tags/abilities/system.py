"""One game world: its time, its cues and its saves."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any

from gameplay_tags.abilities.catalog import Definitions
from gameplay_tags.abilities.clock import Clock
from gameplay_tags.abilities.cues import CueBoard, CueHandler
from gameplay_tags.abilities.errors import RuleError, RuleLoopError
from gameplay_tags.abilities.loading import load_world
from gameplay_tags.abilities.saving import Saveable, save_world
from gameplay_tags.abilities.steps import Steps
from gameplay_tags.callbacks import Listeners, Subscription, notify, this_thread
from gameplay_tags.errors import ArgumentTypeError, ArgumentValueError
from gameplay_tags.tag import TagLike, request


class AbilitySystem:
    """The world that components share. An update costs what is due, not what exists.

    Args:
        is_polled: For an engine's adapter. Whether something that a ``run`` awaits is one of the
            engine's own, which yields None until it is done. It is then asked at each update.
    """

    def __init__(self, *, is_polled: Callable[[object], bool] | None = None) -> None:
        self.time_scale: float = 1.0
        """Multiplies each ``update``. 0 pauses."""
        self._steps = Steps()
        self._clock = Clock(self._steps)
        self._clock.is_polled = is_polled
        self._cues = CueBoard(self._steps)
        self._listeners = Listeners()

    @property
    def time(self) -> float:
        """Seconds of play so far. A load sets it to the time of the save."""
        return self._clock.now

    @property
    def time_played(self) -> float:
        """The seconds that this world has run. Unlike ``time``, a load does not set it back."""
        return self._clock.now - self._clock.jumped

    def update(self, seconds: float) -> None:
        """Advance time. Ticks and endings happen in order, each at its exact moment.

        Raises:
            ArgumentValueError: The seconds are negative or not finite.
            RuleLoopError: It was called from a hook or a listener.
            ExceptionGroup: Hooks or listeners failed. The whole update was made all the same.
        """
        if not isinstance(seconds, (float, int, Real)):
            raise ArgumentTypeError(f"Expected seconds as a number, not {seconds!r}.")
        seconds *= self.time_scale
        if not 0 <= seconds < math.inf:
            raise ArgumentValueError(f"Time moves on by a finite number of seconds, not {seconds}.")
        if self._steps.depth or this_thread.dispatcher.depth:
            raise RuleLoopError("update() cannot be called from a hook or a tag callback.")
        try:
            self._clock.advance(seconds)
        except (ExceptionGroup, RuleLoopError) as error:
            if "failure" not in self._listeners:
                raise
            notify(self._listeners.calls(error, topic="failure"))

    def on_failure(self, callback: Callable[[Exception], object]) -> Subscription:
        """Give ``callback`` what hooks raise during an ``update``, which then does not raise it."""
        return self._listeners.add(callback, "failure")

    def on_cue(
        self,
        tag: TagLike,
        start: CueHandler | None = None,
        stop: CueHandler | None = None,
        burst: CueHandler | None = None,
    ) -> Subscription:
        """Handle a cue, and the cues below it that have no handlers of their own.

        Args:
            tag: The cue's tag.
            start: Gets the ``Cue`` when it comes on for an actor, and now for those that have it.
            stop: Gets it when it goes off, or this subscription is cancelled: once for each start.
            burst: Gets one for an instant effect, a tick, or an ability's execution.
        """
        return self._cues.add_handlers(request(tag), start, stop, burst)

    @property
    def can_save(self) -> bool:
        """Whether a save now would lose nothing. False while an ability's ``run`` is under way."""
        return not self._steps.depth and not any(cast._runner for cast in self._clock.casts)

    def save(self, actors: Mapping[str, Saveable]) -> dict[str, Any]:
        """Everything that these actors need to go on, as a value that is ready for JSON.

        A cast whose ``run`` is under way is saved as cancelled. A source or target that is not
        among the actors is saved as one that has ended.

        Args:
            actors: Each ``AbilityComponent`` under a name of your own.

        Raises:
            RuleError: A payload is not plain data, or this was called from a hook.
        """
        self._check_is_between_steps("save", actors)
        return save_world(self._clock.now, actors)

    def load(
        self,
        saved: Mapping[str, Any],
        actors: Mapping[str, Saveable],
        rules: Definitions = (),
        *,
        on_unknown: Callable[[dict[str, Any]], object] | None = None,
    ) -> None:
        """Put a save in place of these actors' state. No hook runs; listeners and cues follow.

        Args:
            saved: What ``save`` gave.
            actors: A component for each name in the save, with its attributes defined.
            rules: A ``Rules``, or abilities and effects. Those that they link to count too, as do
                the abilities that the actors have.
            on_unknown: Gets, by actor, the tags, attributes, abilities, effects and casts that this
                game lacks, and whole actors that were not passed. The rest then load.

        Raises:
            RuleError: The save is damaged, or names something unknown. Nothing changes.
            UnknownTagError: It has unknown tags. Nothing changes.
        """
        self._check_is_between_steps("load", actors)
        load_world(self._clock, saved, actors, rules, on_unknown)
        self._announce_load()

    def on_load(self, callback: Callable[[], object]) -> Subscription:
        """Run ``callback`` after each ``load``, whether the world's or one component's."""
        return self._listeners.add(callback, "load")

    def _announce_load(self) -> None:
        notify(self._listeners.calls(topic="load"))

    def _check_is_between_steps(self, verb: str, actors: Mapping[str, Saveable]) -> None:
        if self._steps.depth:
            raise RuleError(
                f"Cannot {verb} in the middle of a step. From a hook or a listener, use "
                f"gameplay_tags.defer(lambda: world.{verb}(...))."
            )
        if not isinstance(actors, Mapping):
            raise ArgumentTypeError('Expected actors by name, such as {"hero": hero}.')
        for name, actor in actors.items():
            if not isinstance(name, str) or getattr(actor, "system", None) is not self:
                raise ArgumentValueError(
                    f"{name!r} must be text, and name a component of this world."
                )
        if len(set(actors.values())) < len(actors):
            raise ArgumentValueError("One component is listed under two names.")
