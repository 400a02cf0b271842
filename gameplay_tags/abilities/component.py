"""An actor's abilities, effects, attributes and events."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NoReturn

from gameplay_tags.abilities import calls
from gameplay_tags.abilities.casts import (
    ActiveMissile,
    Cast,
    CastState,
    GameplayEvent,
    Status,
    activate_all,
    describe_cast,
    describe_effect,
    launch,
    longest_granting,
    plan_of_ability,
    rank_of,
    ready_now,
    targets_in_range,
    watch_status,
)
from gameplay_tags.abilities.definitions import Ability, ActorKind, Amount, Effect, as_rank
from gameplay_tags.abilities.effects import (
    ActiveEffect,
    EffectState,
    Stack,
    apply_effect,
)
from gameplay_tags.abilities.errors import refuse_copy
from gameplay_tags.abilities.features import (
    Labels,
    cancel_casts,
    cancel_if_taken,
    every_ability,
    find_ability,
    plan_of,
)
from gameplay_tags.abilities.hits import Hit
from gameplay_tags.abilities.lifetime import (
    become_kind,
    close_actor,
    expire_all,
    plan_of_kind,
    reset_actor,
)
from gameplay_tags.abilities.numbers import Attributes, read_values
from gameplay_tags.abilities.previews import Arguments, Preview, preview_of
from gameplay_tags.abilities.refusals import Reason, Refusal
from gameplay_tags.abilities.space import as_point
from gameplay_tags.abilities.world import Actor, World
from gameplay_tags.callbacks import Subscription, check_callable
from gameplay_tags.counts import TagCountContainer
from gameplay_tags.errors import ArgumentTypeError
from gameplay_tags.space import Point
from gameplay_tags.tag import TagLike, TagsLike, handle_of, request, request_all

if TYPE_CHECKING:
    from gameplay_tags.abilities.state import Definitions, OnUnknown
    from gameplay_tags.abilities.system import AbilitySystem


class AbilityComponent:
    """The abilities, effects and attributes of one actor. All of their tags are held by grants.

    >>> mage = AbilityComponent(AbilitySystem(), TagCountContainer("Class.Mage"))
    >>> _ = mage.apply(Effect("stun", duration=2, grants="State.CrowdControl.Stunned"))
    >>> fireball = Ability("fireball", required="Class.Mage", blocked="State.CrowdControl")
    >>> print(mage.activate(fireball))
    Blocked by State.CrowdControl.Stunned.

    Errors in its hooks and listeners are raised as an ``ExceptionGroup``, after the whole step.

    Args:
        system: The world that it is in.
        tags: The actor's tag container. By default a new one.
        owner: The game's own object, for hooks.
    """

    __slots__ = ("__dict__", "__weakref__", "_actor", "attributes", "owner", "system", "tags")

    def __init__(
        self, system: AbilitySystem, tags: TagCountContainer | None = None, owner: Any = None
    ) -> None:
        if not isinstance(world := getattr(system, "_world", None), World):
            raise ArgumentTypeError(f"Expected an AbilitySystem, not {type(system).__name__}.")
        if tags is not None and not isinstance(tags, TagCountContainer):
            raise ArgumentTypeError(f"Expected a TagCountContainer, not {type(tags).__name__}.")
        self.system = system
        """The ``AbilitySystem`` that the actor is in."""
        self.tags = TagCountContainer() if tags is None else tags
        """The actor's tag container."""
        self.owner = owner
        """The game's own object, or None after ``close``."""
        self._actor = Actor(world, self.tags)
        self.attributes: Attributes = Attributes(self._actor)
        """Its numbers, such as health and speed."""
        world.actors.add(self._actor.key, self)

    @property
    def abilities(self) -> list[Ability]:
        """The abilities from ``give``, in that order, and then those that its effects give."""
        return every_ability(self._actor)

    @property
    def casts(self) -> list[Cast]:
        """The casts that are in progress, oldest first."""
        return [cast.handle() for cast in self._actor.casts.values()]

    @property
    def effects(self) -> list[ActiveEffect]:
        """The effects that have not ended, oldest first."""
        return [active.handle() for active in self._actor.effects.values()]

    @property
    def missiles(self) -> list[ActiveMissile]:
        """Its missiles that are in flight, oldest first."""
        return [missile.handle() for missile in self._actor.missiles.values()]

    @property
    def is_closed(self) -> bool:
        """Whether ``close`` has been called."""
        return self._actor.is_closed

    @property
    def position(self) -> tuple[float, float, float] | None:
        """The actor's position. Set it as the actor moves. An actor on a node uses the node's."""
        actor = self._actor
        places = actor.world.space.places
        return (places and places.position_of(self)) or actor.position

    @position.setter
    def position(self, given: Iterable[float]) -> None:
        actor, point = self._actor, as_point(given)
        actor.check_is_authority()
        space = actor.world.space
        if space.places is None or not space.places.move(self, point):
            actor.position = point
        space.note_move(actor)
        if actor.listeners:
            actor.steps.run(actor.note_change)

    def become(self, kind: ActorKind) -> None:
        """Replace its plain tags, attributes, abilities and effects with those of a ``kind``.

        As with ``reset``, its listeners are kept, so this suits object pools too.

        Raises:
            RuleError: The kind's attributes cannot be computed. Nothing changes.
        """
        actor = self._actor
        actor.check_can_change()
        plan = plan_of_kind(calls.expect(ActorKind, kind))
        order = actor.attributes.plan(plan.sheet, True)
        if not actor.is_closed:
            actor.steps.run(become_kind, self, plan, order)

    def give(self, *abilities: Ability, rank: int = 1) -> None:
        """Let the actor activate ``abilities`` by name, by tag and by event, at a ``rank``.

        Each replaces an ability that has the same name.
        """
        actor = self._actor
        actor.check_is_authority()
        as_rank(rank)
        for ability in abilities:
            plan_of_ability(calls.expect(Ability, ability))
        actor.given = {**actor.given, **{one.name: one for one in abilities}}
        if rank != 1 or actor.ranks:
            ranks = {**actor.ranks, **{one.name: float(rank) for one in abilities}}
            actor.ranks = {name: one for name, one in ranks.items() if one != 1}
        if self._actor.listeners:
            self._actor.steps.run(self._actor.note_change)

    def take(self, ability: Ability | str) -> None:
        """Take an ability away, and cancel it if it is active, unless an effect gives it too."""
        self._actor.check_is_authority()
        name = calls.plan_for(self._actor, ability).ability.name
        self._actor.given = {key: one for key, one in self._actor.given.items() if key != name}
        self._actor.ranks = {key: one for key, one in self._actor.ranks.items() if key != name}
        if name in self._actor.casts:
            self._actor.steps.run(cancel_if_taken, self._actor.casts[name])
        self._actor.steps.run(self._actor.note_change)

    def activate(
        self,
        ability: Ability | str,
        target: AbilityComponent | None = None,
        *,
        point: Iterable[float] | None = None,
        source: AbilityComponent | None = None,
        payload: object = None,
        values: Mapping[str, float] | None = None,
    ) -> Cast | Refusal:
        """Start an ability and pay its cost. A ``Refusal`` is false, and says why not.

        Args:
            ability: A definition, or the name of one that the actor has.
            target: The actor to aim it at.
            point: Where it is aimed, as (x, y, z) or (x, y).
            source: The actor that caused it, if that is not this actor.
            payload: Anything, for its hooks and those of its effects.
            values: Numbers for the formulas of its cost, cooldown and effects.

        Raises:
            RuleError: The name is unknown, or a formula cannot be evaluated. Nothing changes.
        """
        return calls.activate(self, ability, target, source, payload, values, point)

    def status(
        self,
        ability: Ability | str,
        target: AbilityComponent | None = None,
        *,
        point: Iterable[float] | None = None,
        source: AbilityComponent | None = None,
        payload: object = None,
        values: Mapping[str, float] | None = None,
    ) -> Status:
        """Whether ``activate`` would succeed, with the cooldown and charges. Nothing changes.

        ``ability``, ``target``, ``point``, ``source``, ``payload`` and ``values`` are as for
        ``activate``, but if the target, point or values are left out, their checks are skipped.
        """
        return calls.status(self, ability, target, source, payload, values, point)

    def targets_for(self, ability: Ability | str) -> list[AbilityComponent]:
        """The valid targets of an ``ability`` that are in range now, nearest first. For an AI."""
        cast = calls.new_cast(self, ability, None, None, None, None)
        return self._actor.world.dice.with_means(targets_in_range, cast)

    def rank_of(self, ability: Ability | str) -> int:
        """The actor's rank (level) in an ``ability``, after tunes."""
        return int(rank_of(self._actor, calls.plan_for(self._actor, ability)))

    def describe(
        self,
        ability: Ability | Effect | ActiveEffect | str,
        target: AbilityComponent | None = None,
        *,
        values: Mapping[str, float] | None = None,
    ) -> str:
        """The ``description`` of an ``ability`` or an effect, with this actor's numbers in it.

        Dice give their average. A formula that lacks its ``target`` or its ``values`` gives "?".
        """
        if (auras := self._actor.world.auras) is not None:
            auras.before_action(False)
        with_means = self._actor.world.dice.with_means
        if isinstance(ability, ActiveEffect):
            return with_means(describe_effect, ability._state)
        if isinstance(ability, Effect):
            stack = Stack(self, None, read_values(values or {}))
            return with_means(
                describe_effect, EffectState(target or self, plan_of(ability), (stack,))
            )
        return with_means(describe_cast, calls.new_cast(self, ability, target, None, None, values))

    def preview(
        self,
        ability: Ability | Effect | str,
        target: AbilityComponent | None = None,
        *,
        point: Iterable[float] | None = None,
        source: AbilityComponent | None = None,
        payload: object = None,
        values: Mapping[str, float] | None = None,
        seconds: float = 60,
    ) -> Preview:
        """The hits that an ``ability`` or an effect would cause within some ``seconds``.

        Nothing changes. It ignores cost and cooldown, dice give their mean, and a ``chance`` under
        1 fails.
        ``target``, ``point``, ``source``, ``payload`` and ``values`` are as for ``activate``.

        Raises:
            RuleError: This was called from a hook.
            ReplicaError: The actor is a replica.
        """
        rule = ability if isinstance(ability, Effect) else calls.plan_for(self._actor, ability)
        for other in filter(None, (target, source)):
            calls.check_other(self, other)
        return preview_of(self, rule, Arguments(target, source, payload, values, point), seconds)

    def watch_status(
        self, ability: Ability | str, callback: Callable[[Status], object]
    ) -> Subscription:
        """Call ``callback`` with an ability's status now, and whenever it changes.

        A cooldown that is only counting down is not a change.
        """
        name = calls.plan_for(self._actor, ability).ability.name

        def present() -> Status:
            if isinstance(ability, str) and find_ability(self._actor, name) is None:
                return Status(Refusal(Reason.MISSING, f"Does not have {name}."), charges=0)
            return self.status(ability)

        return watch_status(self._actor, present, callback)

    def release(self, ability: Ability | str) -> bool:
        """Signal a key release to an ability's ``cast.released()``. Returns whether it was active.

        This is how a charged attack is let go.
        """
        self._actor.check_is_authority()
        casts = self._actor.casts
        is_active_name = isinstance(ability, str) and ability in casts
        cast = casts.get(
            str(ability) if is_active_name else calls.plan_for(self._actor, ability).ability.name
        )
        if cast is not None:
            cast.release()
        return cast is not None

    def activate_by_tag(
        self,
        tags: TagsLike,
        target: AbilityComponent | None = None,
        *,
        payload: object = None,
        values: Mapping[str, float] | None = None,
    ) -> list[Cast | Refusal]:
        """Try to activate each of its abilities whose ``tags`` are at or below any of these tags.

        An ability that becomes ready only because another one started in this call is refused, so
        one press is one step of a combo. ``target``, ``payload`` and ``values`` are as for
        ``activate``.
        """
        self._actor.check_is_authority()
        wanted = request_all(tags)
        if (auras := self._actor.world.auras) is not None:
            auras.before_action(False)
        chosen = [ability for ability in self.abilities if ability.tags.has_any(wanted)]
        return activate_all(
            ready_now(calls.new_cast(self, a, target, None, payload, values) for a in chosen)
        )

    def cancel(self, tags: TagsLike | None = None) -> None:
        """Cancel every cast, or only those of abilities with ``tags`` at or below any of these."""
        self._actor.check_is_authority()
        self._actor.steps.run(
            cancel_casts, self._actor, None if tags is None else request_all(tags)
        )

    def apply(
        self,
        effect: Effect,
        source: AbilityComponent | None = None,
        payload: object = None,
        *,
        values: Mapping[str, float] | None = None,
        duration: Amount | None = None,
        stacks: Amount | None = None,
    ) -> ActiveEffect | Refusal:
        """Apply an effect to this actor. A ``Refusal`` is false, and says why not.

        Args:
            effect: Its definition.
            source: Who applies it.
            payload: Anything, for its hooks.
            values: Numbers for its formulas.
            duration: Seconds. Overrides the effect's own ``duration``.
            stacks: How many stacks to add. Overrides the effect's own ``stacks``.

        Raises:
            RuleError: A formula lacks an input or is not finite. Nothing changes.
        """
        return calls.apply(self, effect, source, payload, values, duration, stacks)

    def remove_effects(self, tags: TagsLike) -> None:
        """Dispel every effect whose ``tags`` or ``grants`` are at or below any of these tags."""
        self._actor.check_is_authority()
        self._actor.steps.run(expire_all, Labels.effects_within(self._actor, request_all(tags)))

    def time_left(self, tag: TagLike) -> float:
        """The longest time left among the effects that grant the tag or one below it, or 0."""
        longest = longest_granting(self._actor, [handle_of(tag)])
        return 0.0 if longest is None else longest.seconds_left()

    def send_event(
        self,
        tag: TagLike,
        payload: object = None,
        *,
        source: AbilityComponent | None = None,
        target: AbilityComponent | None = None,
        values: Mapping[str, float] | None = None,
    ) -> list[Cast | Refusal]:
        """Send an event to this actor, and try to activate the abilities that it triggers.

        Listeners, reactions, effects with a ``clock`` and waiting casts get the event first.

        Args:
            tag: What happened. Anything that listens for one of its parents gets it too.
            payload: Anything, for listeners and hooks.
            source: Who caused it.
            target: The target of the abilities that it triggers.
            values: Numbers for the formulas of those abilities.
        """
        return calls.send_event(self, tag, payload, source, target, values)

    def on_event(self, tag: TagLike, callback: Callable[[GameplayEvent], object]) -> Subscription:
        """Give ``callback`` each event with this tag, or one below it."""
        wanted = request(tag)
        check_callable(callback)
        return self._actor.listen(
            "event", lambda event: wanted in event.tag.path and callback(event)
        )

    def on_hit(
        self,
        dealt: Callable[[Hit], object] | None = None,
        taken: Callable[[Hit], object] | None = None,
    ) -> Subscription:
        """Call ``dealt`` or ``taken`` with each of the actor's hits, in order, after the step."""
        self._actor.minds_hits = True
        return self._actor.listen_to_several(dealt=dealt, taken=taken)

    def on_immune(self, callback: Callable[[Effect, ActiveEffect], object]) -> Subscription:
        """Call ``callback(refused_effect, protecting_effect)`` when immunity blocks an effect."""
        return self._actor.listen("immune", callback)

    def on_effect(
        self,
        added: Callable[[ActiveEffect], object] | None = None,
        changed: Callable[[ActiveEffect], object] | None = None,
        removed: Callable[[ActiveEffect], object] | None = None,
    ) -> Subscription:
        """Listen for a lasting effect being ``added``, ``changed`` or ``removed``.

        It changes when it stacks, switches on or off, absorbs something or is given more time.
        """
        return self._actor.listen_to_several(added=added, changed=changed, removed=removed)

    def on_cast(
        self,
        started: Callable[[Cast], object] | None = None,
        ended: Callable[[Cast], object] | None = None,
        executed: Callable[[Cast], object] | None = None,
    ) -> Subscription:
        """Listen for a cast being ``started``, ``executed`` (if it gets that far) and ``ended``."""
        return self._actor.listen_to_several(started=started, ended=ended, executed=executed)

    def on_change(self, callback: Callable[[], object]) -> Subscription:
        """Run ``callback`` after each step that changed its tags, numbers, effects or abilities."""
        return self._actor.observe(callback)

    def on_close(self, callback: Callable[[], object]) -> Subscription:
        """Run ``callback`` when the actor has closed, after its cues have stopped."""
        return self._actor.listen("closed", callback)

    def save(self) -> dict[str, Any]:
        """The actor's state, as plain data for JSON."""
        return self.system._save_actor(self)

    def load(
        self,
        saved: Mapping[str, Any],
        effects: Definitions = (),
        *,
        on_unknown: OnUnknown = None,
    ) -> None:
        """Replace the actor's state with ``saved``, from ``save``. See ``AbilitySystem.load``.

        ``effects`` is a ``Rules``, or effects and abilities. ``on_unknown`` gets this actor's part.
        """
        self.system._load_actor(self, saved, effects, on_unknown)

    def reset(self) -> None:
        """For object pools: end its effects and the casts by it or at it, and reset attributes."""
        self._actor.check_is_authority()
        if not self._actor.is_closed:
            self._actor.steps.run(reset_actor, self)

    def close(self) -> None:
        """Shut the actor down for good. Its casts and effects end, and new ones are refused."""
        self._actor.mark_closed()
        self._actor.steps.run(close_actor, self)

    def __repr__(self) -> str:
        return (
            "<AbilityComponent>" if self.owner is None else f"<AbilityComponent of {self.owner!r}>"
        )

    def __reduce__(self) -> NoReturn:
        refuse_copy("An actor")

    def _apply(
        self, effect: Effect, stack: Stack, duration: float | None = None
    ) -> EffectState | Refusal:
        return apply_effect(self, effect._plan or plan_of(effect), stack, duration)

    def _launch(self, cast: CastState) -> None:
        launch(cast)

    def _trigger(
        self,
        ability: Ability,
        target: AbilityComponent | None,
        payload: object,
        values: Mapping[str, float],
        point: Point | None,
    ) -> None:
        calls.new_cast(self, ability, target, None, payload, values, point).trigger()

    def _new_cast(
        self,
        ability: Ability | str,
        target: AbilityComponent | None,
        source: AbilityComponent | None,
        payload: object,
        values: Mapping[str, float] | None,
        point: Iterable[float] | None = None,
    ) -> CastState:
        return calls.new_cast(self, ability, target, source, payload, values, point)

    def _check_other(self, other: object) -> None:
        calls.check_other(self, other)
