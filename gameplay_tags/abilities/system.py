"""One game world: its time, its cues and its saves."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from random import Random
from typing import Any, NoReturn

from gameplay_tags.abilities.calls import event_in
from gameplay_tags.abilities.casts import Cast, deliver_event
from gameplay_tags.abilities.component import AbilityComponent
from gameplay_tags.abilities.errors import refuse_copy
from gameplay_tags.abilities.hits import Hit
from gameplay_tags.abilities.refusals import Refusal
from gameplay_tags.abilities.reloading import catch_up
from gameplay_tags.abilities.space import Places, Walls
from gameplay_tags.abilities.state import (
    Definitions,
    OnUnknown,
    actors_missing_from,
    fork_world,
    load_actor_alone,
    load_world,
    restore_world,
    save_actor_alone,
    save_world,
    twin_in,
)
from gameplay_tags.abilities.world import TICKS_A_SECOND, CueHandler, World
from gameplay_tags.callbacks import (
    Listeners,
    Subscription,
    check_callable,
    notify,
)
from gameplay_tags.errors import ArgumentTypeError, ArgumentValueError
from gameplay_tags.tag import TagLike, request


class AbilitySystem:
    """The world that components share. An update's cost depends only on the timers that are due.

    Args:
        seed: Seeds its random numbers. With a seed, the same moves give the same fight.
        is_polled: For an engine's adapter. Tells whether an object that a ``run`` awaits is one of
            the engine's awaitables, which yield None until they are done. Those are polled at each
            update.
        places: For an engine's adapter. Provides each actor's position.
    """

    def __init__(
        self,
        *,
        seed: int | None = None,
        is_polled: Callable[[object], bool] | None = None,
        places: Places | None = None,
    ) -> None:
        if seed is not None and type(seed) is not int:
            raise ArgumentTypeError(f"A seed is a whole number, not {seed!r}.")
        self.time_scale: float = 1.0
        """Multiplies each ``update``. 0 pauses."""
        self._world = World(seed, is_polled)
        self._world.space.places = places

    @property
    def time(self) -> float:
        """Seconds of play so far. A load sets it to the time of the save."""
        return self._world.clock.now / TICKS_A_SECOND

    @property
    def time_played(self) -> float:
        """The seconds that this world has run. Unlike ``time``, a load does not set it back."""
        return (self._world.clock.now - self._world.clock.jumped) / TICKS_A_SECOND

    @property
    def random(self) -> Random:
        """The random generator. Use it in your hooks, since it is saved, forked and restored."""
        return self._world.dice.random

    @property
    def walls(self) -> Walls | None:
        """Wall collision for missiles: a function of two points, which you can set.

        The function returns the point where a wall lies between the two, or None. A missile calls
        it for each step of its flight, and lands at the wall. Forks share it.
        """
        return self._world.walls

    @walls.setter
    def walls(self, find_wall: Walls | None) -> None:
        if find_wall is not None:
            check_callable(find_wall)
        self._world.walls = find_wall

    @property
    def is_loading(self) -> bool:
        """True while listeners are being notified of a load, a restore or a replica's update."""
        return self._world.loads > 0

    def update(self, seconds: float) -> None:
        """Advance time. Ticks and endings happen in order, each at its exact moment.

        Raises:
            ArgumentValueError: The seconds are negative or not finite.
            RuleLoopError: It was called from a hook or a listener.
            ExceptionGroup: Hooks or listeners failed. The update still ran to its end.
        """
        self._world.update(seconds, self.time_scale)

    def send_event(
        self,
        tag: TagLike,
        payload: object = None,
        *,
        source: AbilityComponent | None = None,
        target: AbilityComponent | None = None,
        values: Mapping[str, float] | None = None,
    ) -> list[Cast | Refusal]:
        """Send an event to every actor, oldest first, as one step. Replicas are left out.

        ``tag``, ``payload``, ``source``, ``target`` and ``values`` are as for
        ``AbilityComponent.send_event``.
        """
        world = self._world
        event = event_in(world, tag, payload, source, target, values)
        everyone = world.actors.oldest_first()
        hearing = [one for one in everyone if not (one._actor.is_closed or one._actor.is_replica)]
        if world.steps.depth:
            world.steps.count_start(world, event.tag)
        elif world.auras is not None:
            world.auras.before_action(True)
        return world.steps.run(deliver_event, hearing, event)

    def on_failure(self, callback: Callable[[Exception], object]) -> Subscription:
        """Pass errors from hooks to ``callback`` during ``update``, instead of raising them."""
        self._world.failure_listeners = listeners = self._world.failure_listeners or Listeners()
        return listeners.add(callback)

    def on_hit(self, callback: Callable[[Hit], object]) -> Subscription:
        """Give ``callback`` every hit on any actor, in order, when its step has settled."""
        self._world.hit_listeners = listeners = self._world.hit_listeners or Listeners()
        return listeners.add(callback)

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
            start: Gets the ``Cue`` when it starts on an actor, and at once if it is already on.
            stop: Gets the ``Cue`` when it stops or this subscription is cancelled, once per start.
            burst: Gets a one-shot ``Cue`` for an instant effect, a tick, or an ability's execution.
        """
        return self._world.cues.add_handlers(request(tag), start, stop, burst)

    @property
    def can_save(self) -> bool:
        """Whether a save now would lose nothing. False while an ability's ``run`` is under way."""
        return not self._world.steps.depth and not self._world.coroutines

    def save(self, actors: Mapping[str, AbilityComponent]) -> dict[str, Any]:
        """The whole state of these actors, as plain data for JSON.

        A cast whose ``run`` is under way is saved as cancelled. A source or target that is not
        among the actors is saved as a closed actor.

        Args:
            actors: Each ``AbilityComponent`` under a name of your own.

        Raises:
            RuleError: A payload is not plain data, or this was called from a hook.
        """
        self._check_actors("save", actors)
        return save_world(self._world, actors)

    def load(
        self,
        saved: Mapping[str, Any],
        actors: Mapping[str, AbilityComponent],
        rules: Definitions = (),
        *,
        on_unknown: OnUnknown = None,
    ) -> None:
        """Replace these actors' state with a save. No hook runs, but listeners and cues do.

        Args:
            saved: What ``save`` gave.
            actors: A component for each name in the save, with its attributes defined.
            rules: A ``Rules``, or abilities and effects. Those that they link to count too, as do
                the abilities that the actors have.
            on_unknown: Called with whatever the save names and this game lacks, by actor: tags,
                attributes, abilities, effects, casts, and whole actors that were not passed. The
                rest of the save then loads.

        Raises:
            RuleError: The save is damaged, or names something unknown. Nothing changes.
            UnknownTagError: It has unknown tags. Nothing changes.
        """
        self._check_actors("load", actors)
        load_world(self, saved, actors, rules, on_unknown)
        self._announce_load()

    def fork(
        self,
        actors: Iterable[AbilityComponent] | None = None,
        *,
        copy_owner: Callable[[Any], object] | None = None,
    ) -> AbilitySystem:
        """An independent copy of this world, which plays on exactly as this one would.

        It has no listeners or cues. A cast whose ``run`` is under way is cancelled in it.

        Args:
            actors: The actors to copy, by default all. The rest are closed actors in the fork.
            copy_owner: Maps an actor's ``owner`` to its copy's ``owner``, which is otherwise None.

        Raises:
            RuleError: This was called from a hook, or from a listener in the middle of a step.
        """
        world = self._world
        world.check_is_between_steps("fork")
        chosen = world.actors.oldest_first() if actors is None else self._own_actors(actors)
        fork = AbilitySystem(seed=0, is_polled=world.is_polled)
        fork.time_scale = self.time_scale
        fork_world(world, fork, chosen, copy_owner)
        return fork

    def twin(self, actor: AbilityComponent) -> AbilityComponent:
        """This world's copy of an ``actor`` from the original world, or from one of its forks."""
        self._check_is_related(getattr(actor, "system", None))
        return twin_in(self, actor)

    def restore(self, fork: AbilitySystem) -> list[AbilityComponent]:
        """Copy a ``fork``'s state into this world. With an earlier fork, this is undo or rollback.

        The fork is not changed. No hook runs, but listeners and cues do. Components stay valid, and
        so do handles to the effects that the fork has.

        Returns:
            The actors that the fork lacks, such as those that were summoned since. They are left
            as they are, for the game to remove.

        Raises:
            RuleError: An actor that lives in the fork has been closed here. Nothing changes.
        """
        self._check_is_related(fork)
        for world in (self._world, fork._world):
            world.check_is_between_steps("restore")
        if fork is not self:
            restore_world(self, fork._world)
            for copy in fork._world.actors.oldest_first():
                if (actor := self._world.actors.get(copy._actor.key)) is not None:
                    catch_up(actor._actor)
            self._announce_load()
        return actors_missing_from(fork._world, self._world)

    def on_load(self, callback: Callable[[], object]) -> Subscription:
        """Run ``callback`` after each ``restore`` and ``load``, the world's or one component's."""
        self._world.load_listeners = listeners = self._world.load_listeners or Listeners()
        return listeners.add(callback)

    def _announce_load(self) -> None:
        if self._world.load_listeners:
            notify(self._world.load_listeners.calls())

    def __reduce__(self) -> NoReturn:
        refuse_copy("A world")

    def _save_actor(self, component: AbilityComponent) -> dict[str, Any]:
        return save_actor_alone(component)

    def _load_actor(
        self, component: AbilityComponent, saved: object, rules: Definitions, on_unknown: OnUnknown
    ) -> None:
        load_actor_alone(component, saved, rules, on_unknown)
        self._announce_load()

    def _own_actors(self, actors: Iterable[AbilityComponent]) -> list[AbilityComponent]:
        """The actors, once each and oldest first."""
        given = list(actors)
        if not all(isinstance(one, AbilityComponent) and one.system is self for one in given):
            raise ArgumentValueError("Only the components of this world can be in its fork.")
        return sorted(set(given), key=lambda one: one._actor.key)

    def _check_is_related(self, other: object) -> None:
        if not isinstance(other, AbilitySystem) or other._world.lineage is not self._world.lineage:
            raise ArgumentValueError(
                "Expected one of this world, its forks or what it is a fork of."
            )

    def _check_actors(self, verb: str, actors: Mapping[str, AbilityComponent]) -> None:
        self._world.check_is_between_steps(verb)
        if not isinstance(actors, Mapping):
            raise ArgumentTypeError('Expected actors by name, such as {"hero": hero}.')
        for name, actor in actors.items():
            if not isinstance(name, str) or getattr(actor, "system", None) is not self:
                raise ArgumentValueError(
                    f"{name!r} must be text, and name a component of this world."
                )
        if len(set(actors.values())) < len(actors):
            raise ArgumentValueError("One component is listed under two names.")
