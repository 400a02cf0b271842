"""An actor's abilities, active effects and events."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from ..callbacks import Subscription
from ..containers import TagContainer
from ..counts import TagCountContainer
from ..errors import ArgumentTypeError, quote
from ..tag import GameplayTag, TagLike, TagsLike, did_you_mean, request, request_all
from . import saves
from .casts import Cast
from .checks import find_immunity, refuse_cast, refuse_effect
from .definitions import Ability, Effect
from .effects import ActiveEffect, labels
from .errors import RuleError, RuleLoopError
from .refusals import Reason, Refusal
from .system import AbilitySystem


class GameplayEvent(NamedTuple):
    """A tagged message to one actor."""

    tag: GameplayTag
    payload: Any
    source: AbilityComponent | None
    target: AbilityComponent | None


class AbilityComponent:
    """The abilities and effects of one actor. All of their tags are held through grants.

    >>> mage = AbilityComponent(AbilitySystem(), TagCountContainer("Class.Mage"))
    >>> _ = mage.apply(Effect("stun", duration=2, grants="State.CrowdControl.Stunned"))
    >>> fireball = Ability("fireball", required="Class.Mage", blocked="State.CrowdControl")
    >>> print(mage.activate(fireball))
    Blocked by State.CrowdControl.Stunned.
    >>> mage.system.update(2)
    >>> bool(mage.activate(fireball))
    True
    """

    def __init__(
        self, system: AbilitySystem, tags: TagCountContainer | None = None, owner: Any = None
    ) -> None:
        self.system = system
        self.tags = TagCountContainer() if tags is None else tags
        self.owner = owner
        """The game's own object, for hooks."""
        self._abilities: dict[str, Ability] = {}
        self._casts: dict[Cast, None] = {}
        self._effects: dict[ActiveEffect, None] = {}
        self._shields: dict[ActiveEffect, None] = {}
        """The effects that give immunity."""
        self._followers: dict[Cast | ActiveEffect, None] = {}
        """The casts and effects that react to the actor's tags."""
        self._tag_listener: Subscription | None = None
        self._listeners: dict[Subscription, GameplayTag | None] = {}
        """Event listeners with their tags, and immunity listeners with None."""
        self._closed = False

    @property
    def abilities(self) -> list[Ability]:
        """What the actor has been given, in that order."""
        return list(self._abilities.values())

    @property
    def casts(self) -> list[Cast]:
        """The abilities that are active, oldest first."""
        return list(self._casts)

    @property
    def effects(self) -> list[ActiveEffect]:
        """The effects that have not ended, oldest first."""
        return list(self._effects)

    @property
    def is_closed(self) -> bool:
        return self._closed

    def give(self, *abilities: Ability) -> None:
        """Let the actor activate these by name, by tag and by event."""
        for ability in abilities:
            _expect(Ability, ability)
        request_all(name for ability in abilities for name in ability.tag_names)
        self._abilities.update((ability.name, ability) for ability in abilities)

    def take(self, ability: Ability | str) -> None:
        """Take an ability away, and cancel it if it is active."""
        name = self._find(ability).name
        self._abilities.pop(name, None)
        for cast in self.casts:
            if cast.ability.name == name:
                cast.cancel()

    def check(
        self,
        ability: Ability | str,
        target: AbilityComponent | None = None,
        *,
        source: AbilityComponent | None = None,
        payload: object = None,
    ) -> Refusal | None:
        """Why ``activate`` would refuse, or None. A refusal is false too: test ``is None``."""
        return refuse_cast(self._new_cast(ability, target, source, payload))

    def activate(
        self,
        ability: Ability | str,
        target: AbilityComponent | None = None,
        *,
        source: AbilityComponent | None = None,
        payload: object = None,
    ) -> Cast | Refusal:
        """Start an ability, paying its cost and cooldown now."""
        cast = self._new_cast(ability, target, source, payload)
        if (refusal := refuse_cast(cast)) is not None:
            return refusal
        self._prepare(cast.ability)
        if target is not None and cast.ability.target_effects and not cast.ability.cast_time:
            target.tags.check_can_change()
        self.system._run(cast._begin)
        return cast

    def activate_by_tag(
        self, tags: TagsLike, target: AbilityComponent | None = None, *, payload: object = None
    ) -> list[Cast | Refusal]:
        """Try each given ability whose identity is at or below any of the tags."""
        wanted = request_all(tags)
        chosen = [one for one in self.abilities if TagContainer(one.tags).has_any(wanted)]
        return [self.activate(ability, target, payload=payload) for ability in chosen]

    def cancel(self, tags: TagsLike | None = None) -> None:
        """Cancel every active ability, or those whose identity is at or below any of the tags."""
        self.system._run(self._cancel_casts, None if tags is None else request_all(tags), None)

    def apply(
        self, effect: Effect, source: AbilityComponent | None = None, payload: object = None
    ) -> ActiveEffect | Refusal:
        """Apply an effect to this actor."""
        _expect(Effect, effect)
        if (refusal := refuse_effect(self, effect)) is not None:
            return refusal
        self._prepare(effect)
        if (shield := find_immunity(self, effect)) is None:
            return self.system._run(self._start_effect, effect, source, payload)
        self.system._run(self._tell, (None,), effect, shield)
        return Refusal(Reason.IMMUNE, f"Immune, through {shield}.", tuple(labels(effect)), "target")

    def remove_effects(self, tags: TagsLike) -> None:
        """End every effect whose identity or granted tags are at or below any of these."""
        self.system._run(self._remove_effects, request_all(tags))

    def time_left(self, tag: TagLike) -> float:
        """The longest time left of the effects that grant the tag, or one below it. Else 0."""
        holders = self.tags.holders(tag)
        return max((one.time_left for one in holders if isinstance(one, ActiveEffect)), default=0.0)

    def on_event(self, tag: TagLike, callback: Callable[[GameplayEvent], object]) -> Subscription:
        """Hear the events with this tag, or one below it."""
        return self._listen(callback, request(tag))

    def on_immune(self, callback: Callable[[Effect, ActiveEffect], object]) -> Subscription:
        """Hear ``callback(refused_effect, protecting_effect)``."""
        return self._listen(callback, None)

    def send_event(
        self,
        tag: TagLike,
        payload: object = None,
        *,
        source: AbilityComponent | None = None,
        target: AbilityComponent | None = None,
    ) -> list[Cast | Refusal]:
        """Tell the listeners, then try each given ability that the tag triggers."""
        event = GameplayEvent(request(tag), payload, source, target)
        self.system._check_depth(event.tag.name)
        return self.system._run(self._deliver, event)

    def save(self) -> dict[str, Any]:
        """The plain counts and the active effects, as a JSON-ready value."""
        return saves.save(self)

    def load(
        self,
        saved: Mapping[str, Any],
        effects: Iterable[Effect] | Mapping[str, Effect] = (),
        *,
        on_unknown: Callable[[dict[str, Any]], object] | None = None,
    ) -> None:
        """Replace the plain counts, effects and casts with a save. No hook runs.

        Effects are found by name among ``effects`` and those of the given abilities. Unknown tags
        and effects raise, unless ``on_unknown`` takes them; the rest then load.
        """
        saves.load(self, saved, effects, on_unknown)

    def close(self) -> None:
        """End everything, for good. From now on, abilities and effects are refused."""
        self._closed = True
        self.system._run(self._close)

    def _new_cast(
        self,
        ability: Ability | str,
        target: AbilityComponent | None,
        source: AbilityComponent | None,
        payload: object,
    ) -> Cast:
        for other in (target, source):
            if other is not None:
                _expect(AbilityComponent, other)
        return Cast(self, self._find(ability), target, source, payload)

    def _find(self, ability: Ability | str) -> Ability:
        if isinstance(ability, Ability):
            return ability
        if not isinstance(ability, str):
            raise ArgumentTypeError(
                f"Expected an Ability or its name, not {type(ability).__name__}."
            )
        if ability not in self._abilities:
            hint = did_you_mean(ability, self._abilities) or " Call give() first."
            raise RuleError(f"The actor has no ability {quote(ability)}.{hint}")
        return self._abilities[ability]

    def _prepare(self, definition: Ability | Effect) -> None:
        """Raise now whatever would otherwise be raised half-way."""
        self.tags.check_can_change()
        self.system._check_depth(definition.name)
        request_all(definition.tag_names)

    def _start_effect(
        self, effect: Effect, source: AbilityComponent | None, payload: object
    ) -> ActiveEffect:
        stacked = (one for one in self._effects if one.effect.name == effect.name)
        active = next(stacked, None) if effect.max_stacks else None
        victims = self._matching_effects(effect.removes, but=active) if effect.removes else []
        if active is not None:
            active.source, active.payload = source, payload
            active._add_stack()
        else:
            active = ActiveEffect(self, effect, source, payload)
            if effect.duration:
                active._on = active._may_be_on()
                active._begin(effect.duration, effect.period)
        for victim in victims:
            victim._expire()
        if active.is_active or not effect.duration:
            self.system._guard(effect.on_apply, active)
        if active.is_active and active.stacks == effect.max_stacks:
            for follow_up in effect.at_max_stacks:
                self.system._guard(self.apply, follow_up, source, payload)
        return active

    def _matching_effects(self, tags: TagsLike, but: object = None) -> list[ActiveEffect]:
        return [one for one in self._effects if one is not but and labels(one.effect).has_any(tags)]

    def _remove_effects(self, tags: TagsLike) -> None:
        for active in self._matching_effects(tags):
            active._expire()

    def _cancel_casts(self, tags: TagsLike | None, but: Cast | None) -> None:
        for cast in self.casts:
            if cast is not but and (tags is None or TagContainer(cast.ability.tags).has_any(tags)):
                cast._end(True)

    def _listen(self, callback: Callable[..., object], tag: GameplayTag | None) -> Subscription:
        subscription = Subscription(callback, self._listeners.pop)
        self._listeners[subscription] = tag
        return subscription

    def _tell(self, tags: tuple[GameplayTag | None, ...], *arguments: object) -> None:
        for subscription, tag in list(self._listeners.items()):
            if tag in tags:
                self.system._guard(subscription.callback, *arguments)

    def _deliver(self, event: GameplayEvent) -> list[Cast | Refusal]:
        self._tell(event.tag.path, event)
        return [
            self.activate(ability, event.target, source=event.source, payload=event.payload)
            for ability in self.abilities
            if ability.triggers and any(map(event.tag.matches, request_all(ability.triggers)))
        ]

    def _follow(self, follower: Cast | ActiveEffect) -> None:
        # Most actors have nothing that reacts, and then their tags change with no listener at all.
        self._followers[follower] = None
        if self._tag_listener is None or not self._tag_listener.active:
            self._tag_listener = self.tags.on_change(self._unsettle)
        self._unsettle()

    def _unfollow(self, follower: Cast | ActiveEffect) -> None:
        self._followers.pop(follower, None)
        if not self._followers and self._tag_listener is not None:
            self._tag_listener.cancel()

    def _unsettle(self) -> None:
        self.system._unsettle(self)

    def _settle(self, give_up: bool) -> None:
        if not give_up:
            for follower in list(self._followers):
                if follower.is_active:
                    self.system._guard(follower._react)
        elif restless := [one for one in list(self._followers) if one.is_active and one._react()]:
            for follower in restless:
                follower._discard()
            raise RuleLoopError(
                "These rules switch each other on and off without end, and were removed: "
                f"{', '.join(quote(str(one)) for one in restless)}. Look at their conditions."
            )

    def _close(self) -> None:
        self._cancel_casts(None, None)
        for active in self.effects:
            active._expire()
        for subscription in list(self._listeners):
            subscription.cancel()
        self.owner = None


def _expect(kind: type, value: object) -> None:
    if not isinstance(value, kind):
        raise ArgumentTypeError(f"Expected an {kind.__name__}, not {type(value).__name__}.")
