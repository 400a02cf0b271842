"""An actor's abilities, effects, attributes and events."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from gameplay_tags.abilities.activation import AbilityPlan, check_values, plan_of_ability
from gameplay_tags.abilities.attributes import Attributes
from gameplay_tags.abilities.casts import Cast
from gameplay_tags.abilities.catalog import Definitions
from gameplay_tags.abilities.definitions import Ability, Amount, Effect
from gameplay_tags.abilities.effects import ActiveEffect
from gameplay_tags.abilities.endings import close_actor, expire_all, reset_actor
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.evaluation import NO_VALUES, read_values
from gameplay_tags.abilities.events import GameplayEvent, activate_all, deliver_event, ready_now
from gameplay_tags.abilities.features import (
    Labels,
    cancel_casts,
    cancel_if_taken,
    every_ability,
    find_ability,
    plan_of,
)
from gameplay_tags.abilities.holder import Holder
from gameplay_tags.abilities.lifecycle import EffectPlan
from gameplay_tags.abilities.loading import load_actor_alone
from gameplay_tags.abilities.refusals import ENDED, Reason, Refusal
from gameplay_tags.abilities.saving import save_actor_alone
from gameplay_tags.abilities.status import Status, longest_granting, status_of, watch_status
from gameplay_tags.abilities.system import AbilitySystem
from gameplay_tags.callbacks import Subscription, check_callable
from gameplay_tags.counts import TagCountContainer
from gameplay_tags.errors import ArgumentTypeError, quote
from gameplay_tags.tag import TagLike, TagsLike, did_you_mean, handle_of, request, request_all

_Expected = TypeVar("_Expected")


class AbilityComponent:
    """The abilities, effects and attributes of one actor. All of their tags are held by grants.

    >>> mage = AbilityComponent(AbilitySystem(), TagCountContainer("Class.Mage"))
    >>> _ = mage.apply(Effect("stun", duration=2, grants="State.CrowdControl.Stunned"))
    >>> fireball = Ability("fireball", required="Class.Mage", blocked="State.CrowdControl")
    >>> print(mage.activate(fireball))
    Blocked by State.CrowdControl.Stunned.

    What its hooks and listeners raise comes out as an ``ExceptionGroup``, after the whole step.

    Args:
        system: The world that it is in.
        tags: Its container. By default a new one.
        owner: The game's own object, for hooks.
    """

    __slots__ = ("__dict__", "__weakref__", "attributes", "holder", "owner", "system", "tags")

    def __init__(
        self, system: AbilitySystem, tags: TagCountContainer | None = None, owner: Any = None
    ) -> None:
        self.system = _expect(AbilitySystem, system)
        """Its world."""
        self.tags = TagCountContainer() if tags is None else tags
        """Its count container."""
        self.owner = owner
        """The game's own object. None once it has closed."""
        self.holder = Holder(self.tags, system._clock, system._cues)
        self.attributes: Attributes = Attributes(self.holder)
        """Its numbers, such as health and speed."""

    @property
    def abilities(self) -> list[Ability]:
        """What it has been given, in that order, and then what its effects give."""
        return every_ability(self.holder)

    @property
    def casts(self) -> list[Cast]:
        """The abilities that are active, oldest first."""
        return list(self.holder.casts.values())

    @property
    def effects(self) -> list[ActiveEffect]:
        """The effects that have not ended, oldest first."""
        return list(self.holder.effects.values())

    @property
    def is_closed(self) -> bool:
        """Whether the actor has ended."""
        return self.holder.is_closed

    def give(self, *abilities: Ability) -> None:
        """Let the actor activate abilities by name, by tag and by event, in place of namesakes."""
        self.holder.check_is_authority()
        for ability in abilities:
            plan_of_ability(_expect(Ability, ability))
        self.holder.given.update((ability.name, ability) for ability in abilities)
        if self.holder.listeners:
            self.holder.steps.run(self.holder.note_change)

    def take(self, ability: Ability | str) -> None:
        """Take an ability away, and cancel it if it is active, unless an effect gives it too."""
        self.holder.check_is_authority()
        name = self._plan(ability).ability.name
        self.holder.given.pop(name, None)
        if name in self.holder.casts:
            cancel_if_taken(self.holder.casts[name])
        self.holder.steps.run(self.holder.note_change)

    def activate(
        self,
        ability: Ability | str,
        target: AbilityComponent | None = None,
        *,
        source: AbilityComponent | None = None,
        payload: object = None,
        values: Mapping[str, float] | None = None,
    ) -> Cast | Refusal:
        """Start an ability and pay its cost. A ``Refusal`` is false, and says why not.

        Args:
            ability: A definition, or the name of one that the actor has.
            target: Whom it is aimed at.
            source: Who caused it, if not its owner.
            payload: Anything, for its hooks and those of its effects.
            values: Numbers for the formulas of its cost, cooldown and effects.

        Raises:
            RuleError: The name is unknown, or a formula cannot be worked out. Nothing changes.
        """
        if self.holder.is_replica:
            self.holder.check_is_authority()
        return self._new_cast(ability, target, source, payload, values)._activate()

    def status(
        self,
        ability: Ability | str,
        target: AbilityComponent | None = None,
        *,
        source: AbilityComponent | None = None,
        payload: object = None,
        values: Mapping[str, float] | None = None,
    ) -> Status:
        """Whether ``activate`` would allow this, and how its cooldown stands. Nothing changes.

        ``ability``, ``target``, ``source``, ``payload`` and ``values`` are as there, but with no
        target or values, it does not ask for them.
        """
        cast = self._new_cast(ability, target, source, payload, values)
        return status_of(cast, cast._plan)

    def watch_status(
        self, ability: Ability | str, callback: Callable[[Status], object]
    ) -> Subscription:
        """Give ``callback`` an ability's status now, and at each change but time passing."""
        name = self._plan(ability).ability.name

        def present() -> Status:
            if isinstance(ability, str) and find_ability(self.holder, name) is None:
                return Status(Refusal(Reason.MISSING, f"Does not have {name}."), charges=0)
            return self.status(ability)

        return watch_status(self.holder, present, callback)

    def release(self, ability: Ability | str) -> bool:
        """Answer the ``cast.released()`` of an ability. Returns whether that was active."""
        self.holder.check_is_authority()
        casts = self.holder.casts
        is_active_name = isinstance(ability, str) and ability in casts
        cast = casts.get(str(ability) if is_active_name else self._plan(ability).ability.name)
        if cast is not None:
            cast._release()
        return cast is not None

    def activate_by_tag(
        self,
        tags: TagsLike,
        target: AbilityComponent | None = None,
        *,
        payload: object = None,
        values: Mapping[str, float] | None = None,
    ) -> list[Cast | Refusal]:
        """Try each of its abilities whose identity is at or below any of the tags.

        One that only another of them makes ready is refused, so one press is one step of a combo.
        ``target``, ``payload`` and ``values`` are as for ``activate``.
        """
        self.holder.check_is_authority()
        wanted = request_all(tags)
        chosen = [ability for ability in self.abilities if ability.tags.has_any(wanted)]
        return activate_all(ready_now(self, chosen, target, None, payload, values))

    def cancel(self, tags: TagsLike | None = None) -> None:
        """Cancel every cast, or those whose identity is at or below any of the tags."""
        self.holder.check_is_authority()
        self.holder.steps.run(
            cancel_casts, self.holder, None if tags is None else request_all(tags)
        )

    def apply(
        self,
        effect: Effect,
        source: AbilityComponent | None = None,
        payload: object = None,
        *,
        values: Mapping[str, float] | None = None,
        duration: Amount | None = None,
    ) -> ActiveEffect | Refusal:
        """Apply an effect to this actor. A ``Refusal`` is false, and says why not.

        Args:
            effect: Its definition.
            source: Who applies it.
            payload: Anything, for its hooks.
            values: Numbers for its formulas.
            duration: Seconds, in place of the definition's.

        Raises:
            RuleError: A formula lacks an input or is not finite. Nothing changes.
        """
        holder = self.holder
        if not isinstance(effect, Effect):
            _expect(Effect, effect)
        if source is not None and not isinstance(source, AbilityComponent):
            _expect(AbilityComponent, source)
        if holder.refuses_all or holder.is_replica:
            holder.check_is_authority()
            return ENDED
        plan, numbers = effect.plan or plan_of(effect), read_values(values) if values else NO_VALUES
        return ActiveEffect(self, holder, plan, source, payload, numbers)._apply(duration)

    def remove_effects(self, tags: TagsLike) -> None:
        """End every effect whose identity or granted tags are at or below any of these."""
        self.holder.check_is_authority()
        self.holder.steps.run(expire_all, Labels.effects_within(self.holder, request_all(tags)))

    def time_left(self, tag: TagLike) -> float:
        """The longest time left of the effects that grant the tag, or one below it. Else 0."""
        longest = longest_granting(self.holder, [handle_of(tag)])
        return 0.0 if longest is None else longest.seconds_left

    def send_event(
        self,
        tag: TagLike,
        payload: object = None,
        *,
        source: AbilityComponent | None = None,
        target: AbilityComponent | None = None,
        values: Mapping[str, float] | None = None,
    ) -> list[Cast | Refusal]:
        """Tell the listeners and the casts that wait for it, then try the abilities it triggers.

        Args:
            tag: What happened. Those who wait for one of its parents hear it too.
            payload: Anything, for listeners and hooks.
            source: Who caused it.
            target: The target of the abilities that it triggers.
            values: Numbers for their formulas.
        """
        self.holder.check_is_authority()
        numbers, steps = read_values(values) if values else NO_VALUES, self.holder.steps
        event = GameplayEvent(request(tag), payload, source, target, numbers)
        if steps.depth:
            steps.count_start(self.holder, event.tag)
        return steps.run(deliver_event, self, event)

    def on_event(self, tag: TagLike, callback: Callable[[GameplayEvent], object]) -> Subscription:
        """Give ``callback`` each event with this tag, or one below it."""
        wanted = request(tag)
        check_callable(callback)
        return self.holder.listen(
            "event", lambda event: wanted in event.tag.path and callback(event)
        )

    def on_immune(self, callback: Callable[[Effect, ActiveEffect], object]) -> Subscription:
        """Hear ``callback(refused_effect, protecting_effect)``."""
        return self.holder.listen("immune", callback)

    def on_effect(
        self,
        added: Callable[[ActiveEffect], object] | None = None,
        changed: Callable[[ActiveEffect], object] | None = None,
        removed: Callable[[ActiveEffect], object] | None = None,
    ) -> Subscription:
        """Hear when a lasting effect is ``added``, ``changed`` or ``removed``.

        It changes when it stacks, switches on or off, absorbs something or is given more time.
        """
        return self.holder.listen_to_several(added=added, changed=changed, removed=removed)

    def on_cast(
        self,
        started: Callable[[Cast], object] | None = None,
        ended: Callable[[Cast], object] | None = None,
        executed: Callable[[Cast], object] | None = None,
    ) -> Subscription:
        """Hear when a cast has ``started``, ``executed`` if it gets that far, and ``ended``."""
        return self.holder.listen_to_several(started=started, ended=ended, executed=executed)

    def on_change(self, callback: Callable[[], object]) -> Subscription:
        """Run ``callback`` after each step that changed its tags, numbers, effects or abilities."""
        return self.holder.observe(callback)

    def on_close(self, callback: Callable[[], object]) -> Subscription:
        """Run ``callback`` when the actor has ended, after its cues have stopped."""
        return self.holder.listen("closed", callback)

    def save(self) -> dict[str, Any]:
        """All of its state that needs no other actor, as a value that is ready for JSON."""
        return save_actor_alone(self)

    def load(
        self,
        saved: Mapping[str, Any],
        effects: Definitions = (),
        *,
        on_unknown: Callable[[dict[str, Any]], object] | None = None,
    ) -> None:
        """Put ``saved``, which ``save`` gave, in place of its state. See ``AbilitySystem.load``.

        ``effects`` is a ``Rules``, or effects and abilities. ``on_unknown`` gets this actor's part.
        """
        load_actor_alone(self, saved, effects, on_unknown)
        self.system._announce_load()

    def reset(self) -> None:
        """For pools: end its casts and effects, and start its attributes afresh."""
        self.holder.check_is_authority()
        if not self.holder.is_closed:
            self.holder.steps.run(reset_actor, self.holder)

    def close(self) -> None:
        """End everything, for good. From now on, abilities and effects are refused."""
        self.holder.mark_closed()
        self.holder.steps.run(close_actor, self)

    def __repr__(self) -> str:
        return (
            "<AbilityComponent>" if self.owner is None else f"<AbilityComponent of {self.owner!r}>"
        )

    def _plan(self, ability: Ability | str) -> AbilityPlan:
        if isinstance(ability, str):
            if (found := find_ability(self.holder, ability)) is None:
                hint = did_you_mean(ability, [one.name for one in self.abilities])
                hint = hint or " Call give() first."
                raise RuleError(f"The actor has no ability {quote(ability)}.{hint}")
            ability = found
        elif not isinstance(ability, Ability):
            raise ArgumentTypeError(
                f"Expected an Ability or its name, not {type(ability).__name__}."
            )
        return ability.plan or plan_of_ability(ability)

    def _new_cast(
        self,
        ability: Ability | str,
        target: AbilityComponent | None,
        source: AbilityComponent | None,
        payload: object,
        values: Mapping[str, float] | None,
    ) -> Cast:
        if target is not None and not isinstance(target, AbilityComponent):
            _expect(AbilityComponent, target)
        if source is not None:
            _expect(AbilityComponent, source)
        plan = self._plan(ability)
        numbers = read_values(values) if values else {}
        if numbers:
            check_values(plan.ability, numbers)
        return Cast(self, plan, target, source, payload, numbers)

    def _new_effect(self, plan: EffectPlan, *arguments: Any) -> ActiveEffect:
        return ActiveEffect(self, self.holder, plan, *arguments)

    def _new_stand_in(self, attributes: Mapping[str, float]) -> AbilityComponent:
        """An actor that has ended, to stand for a source or target that a save does not have."""
        stand_in = AbilityComponent(self.system)
        stand_in.attributes.define(attributes)
        stand_in.holder.mark_closed()
        return stand_in


def _expect(kind: type[_Expected], value: object) -> _Expected:
    if not isinstance(value, kind):
        is_name = kind in (Effect, Ability) and isinstance(value, str)
        hint = (
            f" Pass rules.{'effects' if kind is Effect else 'abilities'}[{value!r}]."
            if is_name
            else ""
        )
        raise ArgumentTypeError(f"Expected an {kind.__name__}, not {type(value).__name__}.{hint}")
    return value
