"""Cues: tags that say what to show, and the handlers that show it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from gameplay_tags.abilities.numbers import NO_VALUES
from gameplay_tags.abilities.world.steps import Steps
from gameplay_tags.callbacks import Listeners, Subscription, check_callable
from gameplay_tags.tag import GameplayTag

if TYPE_CHECKING:
    from gameplay_tags.abilities.casts import ActiveMissile
    from gameplay_tags.abilities.component import AbilityComponent
    from gameplay_tags.abilities.effects import ActiveEffect
    from gameplay_tags.abilities.hits import Hit


class Cue(NamedTuple):
    """A request to show a visual or a sound. ``stop`` gets the same ``Cue`` that ``start`` did."""

    tag: GameplayTag
    """The cue's tag, which may be below the handler's tag."""
    component: AbilityComponent
    """The actor that it is on."""
    source: AbilityComponent | None = None
    """The component that caused it, if any did."""
    amount: float = 0.0
    """For an effect's burst, how far the first attribute in its ``changes`` moved."""
    target: AbilityComponent | None = None
    """For an ability's cue, the cast's target."""
    point: tuple[float, float, float] | None = None
    """Where the cast is aimed, where its missile has landed, or where a fixed aura lies."""
    missile: ActiveMissile | None = None
    """For a missile's cue, the missile. Each missile starts and stops its own cue."""
    values: Mapping[str, float] = NO_VALUES
    """The numbers of the cast or the effect, such as the radius of a mark on the ground."""
    effect: ActiveEffect | None = None
    """For an effect's cue, the effect."""
    hit: Hit | None = None
    """For an effect's burst, its hit on the first attribute in its ``changes``."""

    def __hash__(self) -> int:
        return hash((self.tag, self.component, self.point, self.missile))


CueHandler: TypeAlias = Callable[[Cue], object]
_Key: TypeAlias = tuple["AbilityComponent", GameplayTag, object]


class _Handlers(NamedTuple):
    start: CueHandler | None
    stop: CueHandler | None
    burst: CueHandler | None


class _Showing:
    """One tag on one actor, or on one of its missiles or fixed auras."""

    __slots__ = ("count", "cue", "key", "started")

    def __init__(self, cue: Cue, key: _Key) -> None:
        self.cue, self.key = cue, key
        self.count = 0
        """How many effects and casts want it."""
        self.started: dict[Subscription, None] = {}


class CueBoard:
    """The cues of one world. Each ``start`` is remembered, so that its ``stop`` always follows."""

    def __init__(self, steps: Steps) -> None:
        self._steps = steps
        self._listeners = Listeners()
        self._handlers: dict[Subscription, _Handlers] = {}
        self._showing: dict[_Key, _Showing] = {}

    def add_handlers(
        self,
        tag: GameplayTag,
        start: CueHandler | None,
        stop: CueHandler | None,
        burst: CueHandler | None,
    ) -> Subscription:
        handlers = _Handlers(start, stop, burst)
        for handler in handlers:
            if handler is not None:
                check_callable(handler)
        listed = self._listeners.add(tuple, tag)
        self._handlers[listed] = handlers

        def cancel(_: Subscription) -> None:
            listed.cancel()
            self._steps.run(self._resync, tag, listed)

        subscription = Subscription(tuple, cancel)
        try:
            self._steps.run(self._resync, tag, None)
        except BaseException:
            subscription.cancel()
            raise
        return subscription

    def turn_on(self, cues: Iterable[Cue], apart: object = None) -> None:
        """Turn cues on. ``apart`` is the missile or fixed aura that has its own copy of them."""
        for cue in cues:
            if (showing := self._showing.get(key := (cue.component, cue.tag, apart))) is None:
                showing = self._showing[key] = _Showing(cue, key)
            showing.count += 1
            if showing.count == 1 and self._listeners:
                self._steps.tell(self._sync, showing)

    def turn_off(
        self, tags: Iterable[GameplayTag], component: AbilityComponent, apart: object = None
    ) -> None:
        for tag in tags:
            showing = self._showing[component, tag, apart]
            showing.count -= 1
            if not showing.count and (self._listeners or showing.started):
                self._steps.tell(self._sync, showing)
            elif not showing.count:
                del self._showing[component, tag, apart]

    def is_heard(self) -> bool:
        return bool(self._listeners)

    def burst(self, cue: Cue) -> None:
        if self._listeners:
            self._steps.tell(self._burst, cue)

    def _nearest(self, tag: GameplayTag) -> list[Subscription]:
        for member in reversed(tag.path):
            if member in self._listeners:
                return list(self._listeners[member])
        return []

    def _burst(self, cue: Cue) -> None:
        for listed in self._nearest(cue.tag):
            if listed.active:
                self._call(self._handlers[listed].burst, cue)

    def _resync(self, tag: GameplayTag, gone: Subscription | None) -> None:
        for showing in self._showing.values():
            if tag in showing.cue.tag.path:
                self._steps.tell(self._sync, showing)
        if gone is not None:
            self._steps.tell(self._handlers.pop, gone)

    def _sync(self, showing: _Showing) -> None:
        """Stop the handlers that should not be showing the cue, and start those that should."""
        cue = showing.cue
        wanted = self._nearest(cue.tag) if showing.count else []
        if not showing.count and self._showing.get(showing.key) is showing:
            del self._showing[showing.key]
        for listed in (
            [one for one in showing.started if one not in wanted] if showing.started else ()
        ):
            del showing.started[listed]
            self._call(self._handlers[listed].stop, cue)
        for listed in wanted:
            if listed.active and showing.count and listed not in showing.started:
                showing.started[listed] = None
                self._call(self._handlers[listed].start, cue)

    def _call(self, handler: CueHandler | None, cue: Cue) -> None:
        if handler is not None:
            self._steps.guard(handler, cue)
