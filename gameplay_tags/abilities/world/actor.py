"""The record of one actor."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING, Final

from gameplay_tags.abilities.definitions import Ability
from gameplay_tags.abilities.errors import ReplicaError
from gameplay_tags.abilities.numbers import NO_VALUES, AttributeSet
from gameplay_tags.abilities.records import Layout, Twins, kept, kinds
from gameplay_tags.abilities.world.conditions import Listing, Watchers, leave
from gameplay_tags.abilities.world.cues import Cue
from gameplay_tags.abilities.world.running import Running
from gameplay_tags.abilities.world.stays import Stay
from gameplay_tags.abilities.world.world import World
from gameplay_tags.callbacks import (
    Listeners,
    Subscription,
    check_callable,
    open_rounds,
    run_all,
    this_thread,
)
from gameplay_tags.counts import TagCountContainer
from gameplay_tags.space import Point
from gameplay_tags.tag import GameplayTag

if TYPE_CHECKING:
    from gameplay_tags.abilities.casts import CastState, MissileState
    from gameplay_tags.abilities.component import AbilityComponent
    from gameplay_tags.abilities.effects import EffectState

EFFECT_GUARDS: Final = "refuses_effect"
CAST_GUARDS: Final = "refuses_cast"
"""The listings of what may refuse an effect or a cast, named after the features' moments."""

_STAY: Final = Layout(Stay)
_keys: Final = count()
_NO_ABILITIES: Final[dict[str, Ability]] = {}
_NO_MISSILES: Final[dict[int, MissileState]] = {}
_NO_LISTING: Final[Listing] = {}
_NO_LISTINGS: Final[dict[object, Listing]] = {}


@dataclass(init=False, slots=True, eq=False, repr=False)
class ActorFields:
    """What an actor has besides its tags, attributes, effects and casts."""

    given: dict[str, Ability] = kept(kinds.ABILITIES_BY_NAME, {}, "abilities", is_required=True)
    """Abilities from ``give``. Replaced, never mutated, so that forks can share it."""
    ranks: Mapping[str, float] = kept(kinds.VALUES, NO_VALUES)
    """The ranks of the given abilities, for those not at rank 1."""
    position: Point | None = kept(kinds.POINT, None)
    """The stored position, used unless an engine provides one."""
    stays: tuple[Stay, ...] = kept(kinds.records_of(Stay), (), is_sent=False)
    """One for each aura that has it within reach."""
    last_id: int = kept(kinds.SERIAL, 0, is_sent=False)

    def __init__(self) -> None:
        self.given = _NO_ABILITIES
        self.ranks = NO_VALUES
        self.position = None
        self.stays = ()
        self.last_id = 0

    def take_fields_of(self, other: ActorFields, twins: Twins) -> None:
        """What ``ACTOR.copy`` does, written out because a fork spends its time here."""
        self.given, self.ranks, self.position = other.given, other.ranks, other.position
        self.last_id, self.stays = other.last_id, ()
        for stay in other.stays:
            _STAY.copy(stay, copy := Stay(), twins)
            self.stays += (copy,)


class Actor(ActorFields):
    """What stands behind an ``AbilityComponent``. Its rarer parts are made on first use."""

    __slots__ = (
        *("_is_telling", "_newest_listed", "_observer", "_watchers", "aimed_by", "attributes"),
        *("casts", "clock", "effects", "has_marks", "is_closed", "is_replica", "is_stand_in"),
        *("key", "listeners", "listings", "minds_hits", "missiles", "muted_up_to", "reactions"),
        *("refuses_all", "steps", "tags", "triggered", "world"),
    )

    def __init__(self, world: World, tags: TagCountContainer) -> None:
        ActorFields.__init__(self)
        self.world, self.clock, self.steps = world, world.clock, world.steps
        given_key, world.next_key = world.next_key, None
        self.key: int = next(_keys) if given_key is None else given_key
        """An ID that it shares with its twins in forks."""
        self.tags = tags
        self.attributes = AttributeSet(tags, world.steps)
        self.casts: dict[str, CastState] = {}
        """By the name of the ability, oldest first."""
        self.effects: dict[int, EffectState] = {}
        """By ID, oldest first."""
        self.missiles = _NO_MISSILES
        """By ID, oldest first. It is replaced at each change."""
        self.listings = _NO_LISTINGS
        """Each feature's own table of the effects that have it."""
        self.reactions = _NO_LISTING
        """The listing of reactions by occasion, which is at hand since every hit reads it."""
        self.triggered: tuple[object, int, list[Ability]] | None = None
        """A cache: ``given``, ``meanings.version``, and the abilities that have triggers."""
        self.listeners: Listeners | None = None
        self.is_closed = self.is_replica = self.is_stand_in = False
        self.aimed_by: dict[CastState, None] | None = None
        """The casts that last, and have it as their target."""
        self.muted_up_to = -1
        """In a preview, ``last_id`` at the start. Effects up to that ID cause no hits."""
        self.minds_hits = False
        """Whether it has ever had an adjustment, or a reaction or a listener for hits."""
        self.has_marks = False
        """Whether it has ever had an adjustment with ``marks``."""
        self.refuses_all = False
        """Whether it is closed, or being emptied, so that no hook may start anything on it."""
        self._watchers: Watchers | None = None
        self._observer: Subscription | None = None
        self._is_telling = False
        self._newest_listed = 0
        """The highest ID that has been in any listing."""

    def listing(self, owner: object) -> Listing:
        if (listing := self.listings.get(owner)) is None:
            if self.listings is _NO_LISTINGS:
                self.listings = {}
            listing = self.listings[owner] = {}
        return listing

    def enter(self, owner: object, key: Hashable, running: Running, value: object = None) -> None:
        """Add a cast or effect to a listing, which stays oldest first, as it would after a load."""
        if (listing := self.listings.get(owner)) is None:
            listing = self.listing(owner)
        if (members := listing.get(key)) is None:
            listing[key] = {running: value}
        elif running.id >= self._newest_listed or next(reversed(members)).id < running.id:
            members[running] = value
        else:
            listing[key] = dict(sorted({**members, running: value}.items(), key=_age))
        if running.id > self._newest_listed:
            self._newest_listed = running.id

    def leave(self, owner: object, key: Hashable, running: Running) -> None:
        if (listing := self.listings.get(owner)) is not None:
            leave(listing, key, running)

    def all_running(self) -> list[Running]:
        return [*self.casts.values(), *self.effects.values(), *self.missiles.values()]

    def watchers(self) -> Watchers:
        if self._watchers is None:
            self._watchers = Watchers(self.tags, self.steps)
        return self._watchers

    def is_followed(self) -> bool:
        """Whether any cast or effect reacts to its tags."""
        return self._watchers is not None and self._watchers.is_busy()

    def react_now(self) -> None:
        """Let the rules see the present tags, which may be gone again when the step settles."""
        if self._watchers is not None:
            self._watchers.settle()

    def settle_bound_tags(self) -> None:
        """Before a hook runs: an actor whose health reads 0 must hold its ``at_min`` tags."""
        if self.steps.numbers and not (open_rounds and this_thread.dispatcher.depth):
            self.steps.guard(self.attributes.hold_bound_tags)
            if self.attributes.compared is not None:
                self.steps.guard(self.attributes.compared.announce)

    def takes_anything(self) -> bool:
        """A quick check that nothing on the actor could refuse an effect."""
        is_guarded = EFFECT_GUARDS in self.listings or self.refuses_all or self.is_replica
        return not (is_guarded or (open_rounds and this_thread.dispatcher.depth))

    def hit_quietly(
        self, tag: GameplayTag, amount: float, source: AbilityComponent | None
    ) -> float | None:
        """Fast path for a hit with no adjustments or listeners. Returns the change, or None."""
        if (
            self.minds_hits
            or self.world.hit_listeners
            or (source is not None and source._actor.minds_hits)
        ):
            return None
        return self.attributes.move_quietly(tag, amount)

    def mark_closed(self) -> None:
        self.is_closed = self.refuses_all = True

    @contextmanager
    def emptying(self) -> Iterator[None]:
        self.refuses_all = True
        try:
            yield
        finally:
            self.refuses_all = self.is_closed

    def check_can_change(self) -> None:
        self.check_is_authority()
        self.tags.check_can_change()

    def check_is_authority(self) -> None:
        if self.is_replica:
            raise ReplicaError(
                "This actor is a replica, so only its authority can change it. "
                "To use an ability, send the authority a request."
            )

    def listen(self, topic: Hashable, callback: Callable[..., object]) -> Subscription:
        if self.listeners is None:
            self.listeners = Listeners()
        return self.listeners.add(callback, topic)

    def listen_to_several(self, **callbacks: Callable[..., object] | None) -> Subscription:
        """One subscription for the topics whose callback is not None."""
        wanted = {topic: one for topic, one in callbacks.items() if one is not None}
        for callback in wanted.values():
            check_callable(callback)
        parts = [self.listen(topic, callback) for topic, callback in wanted.items()]
        return Subscription(tuple, lambda _: run_all(part.cancel for part in parts))

    def announce(self, topic: Hashable, *arguments: object) -> None:
        """Tell a topic's present listeners, when the step has settled."""
        if listeners := self.listeners:
            if topic in listeners:
                self.steps.tell(self.steps.deliver, listeners.calls(*arguments, topic=topic))
            self.note_change()

    def shows_bursts(self) -> bool:
        return bool(self.listeners and "burst" in self.listeners) or self.world.cues.is_heard()

    def burst(self, cue: Cue) -> None:
        self.world.cues.burst(cue)
        self.announce("burst", cue)

    def observe(self, callback: Callable[[], object]) -> Subscription:
        """Call back once after each step in which anything about the actor changed."""
        subscription = self.listen("anything", callback)
        if self._observer is None:
            self._observer = self.tags.observe(self._note_tags)
            self.attributes.on_any_change = self.note_change
        return subscription

    def note_change(self) -> None:
        if self._observer is not None and not self._is_telling:
            self._is_telling = True
            self.steps.tell(self._tell_observers)

    def drop_listeners(self) -> None:
        for listeners in (self.listeners, self.attributes.listeners):
            if listeners:
                listeners.cancel_all()
        self._stop_observing()

    def _note_tags(self, _: object) -> None:
        self.note_change()
        self.steps.settle_soon()

    def _tell_observers(self) -> None:
        self._is_telling = False
        if self.listeners and "anything" in self.listeners:
            self.steps.deliver(self.listeners.calls(topic="anything"))
        else:
            self._stop_observing()

    def _stop_observing(self) -> None:
        if self._observer is not None:
            self._observer.cancel()
        self._observer = self.attributes.on_any_change = None


def _age(listed: tuple[Running, object]) -> int:
    return listed[0].id
