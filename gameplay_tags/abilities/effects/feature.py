"""``Feature``, with a method for each moment of an effect's lifecycle, and ``EffectPlan``."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, Final

from gameplay_tags.abilities.definitions import (
    ENDLESS,
    Cooldown,
    Effect,
    Modifier,
    Operation,
    Reaction,
    Refresh,
    every_modifier,
    reads_hit,
    tidy,
)
from gameplay_tags.abilities.numbers import part_of
from gameplay_tags.abilities.refusals import Refusal
from gameplay_tags.abilities.world import (
    CAST_GUARDS,
    EFFECT_GUARDS,
    Actor,
    Running,
    period_of,
    to_ticks,
)
from gameplay_tags.containers import FrozenTagContainer
from gameplay_tags.limits import MAX_STACKS
from gameplay_tags.tag import GameplayTag, request, request_all

if TYPE_CHECKING:
    from gameplay_tags.abilities.casts import AbilityPlan
    from gameplay_tags.abilities.effects.lifecycle import EffectState
    from gameplay_tags.abilities.effects.stacks import Stack

ADJUSTING: Final = ("outgoing", "incoming")


class Term:
    """One modifier of a definition, and where each stack has its amount."""

    def __init__(self, field: str, modifier: Modifier, number: int, place: int) -> None:
        self.field, self.modifier, self.tag = field, modifier, request(modifier.attribute)
        self.operation = modifier.operation.value
        self.spends = None if modifier.spends is None else request(modifier.spends)
        self.marks = tuple(request_all(modifier.marks))
        # Compiled code reads these from here at a fraction of the cost.
        self.against, self.when, self.versus = modifier.against, modifier.when, modifier.versus
        self.amount, self.strongest_of = modifier.amount, modifier.strongest_of
        self.stage = list(Operation).index(modifier.operation)
        """The order in which adjustments of a hit apply."""
        conditions = modifier.when, modifier.versus, modifier.chance
        self.has_conditions = any(one is not None for one in conditions)
        """Whether it has a ``when``, a ``versus`` or a ``chance``."""
        self.number = number
        """Its place among all the modifiers of its definition."""
        self.fixed: float | None = None
        """Its amount, if that is the same for every stack."""
        self.place = place
        """Its index in ``Stack.amounts``, if it is not ``fixed``."""
        self.is_per_hit = field in ADJUSTING and reads_hit(modifier.amount)
        """Whether its amount reads ``hit.``, and so is computed for each hit."""
        operation, amount = modifier.operation, modifier.amount
        if isinstance(amount, float) and (operation is not Operation.ABSORB or amount == ENDLESS):
            self.fixed = tidy(amount)
        self.is_constant = self.fixed is not None and not self.marks and modifier.chance is None
        """Whether nothing is worked out, rolled or marked when a hit meets it."""
        is_same = self.fixed is not None and operation not in (Operation.OVERRIDE, Operation.ABSORB)
        self.part = part_of(modifier, self.fixed or 0.0) if is_same else None
        """The precomputed ``Part`` for one stack, if that is the same on every actor."""

    def amount_in(self, stack: Stack) -> float | None:
        """The stack's amount. None if computing it failed for an attribute the holder lacks."""
        return stack.amounts[self.place] if self.fixed is None else self.fixed

    def set_amount_in(self, stack: Stack, amount: float | None) -> None:
        stack.amounts = (*stack.amounts[: self.place], amount, *stack.amounts[self.place + 1 :])


class Feature:
    """One thing that an effect can do. A subclass overrides the lifecycle methods that it needs.

    One is made for each definition that sets any of its ``fields``, so what follows from the
    definition is worked out once. Only the moments from ``applied`` on may run the game's code.
    """

    fields: ClassVar[tuple[str, ...]] = ()
    is_on_replicas: ClassVar[bool] = False
    """Whether a replica needs it too, to answer as its authority does."""

    @classmethod
    def is_in(cls, effect: Effect) -> bool:
        return any(getattr(effect, field) for field in cls.fields)

    def __init__(self, plan: EffectPlan) -> None:
        self.effect = plan.effect

    def refusal(self, active: EffectState) -> Refusal | None:
        """May it apply? Nothing has changed yet, and only this new record may change here."""
        return None

    def prepared(self, active: EffectState, stack: Stack) -> None:
        """The effect will apply, and has its amounts. This may raise, and change only the stack."""

    def joined(self, active: EffectState) -> EffectState | None:
        """The existing effect that this application should stack on, if any."""
        return None

    def may_be_on(self, active: EffectState) -> bool:
        return True

    def begun(self, active: EffectState) -> None:
        """It is on the actor, and is about to be switched on if it may be."""

    def switched_on(self, active: EffectState) -> None:
        """It is on: in play, or by a load, a fork or a replica's update."""

    def changed(self, active: EffectState) -> None:
        """Its stacks changed while it was on."""

    def switched_off(self, active: EffectState) -> None:
        """Undo what ``switched_on`` did."""

    def ended(self, active: EffectState) -> None:
        """It has left the actor, and is about to be switched off if it was on."""

    def refuses_effect(self, own: Running, other: EffectState) -> Refusal | None:
        """Another effect is about to reach the holder, while this one is on."""
        return None

    def refuses_cast(self, own: Running, other: AbilityPlan) -> Refusal | None:
        """The holder asks to start an ability, while this effect is on. Nothing may change."""
        return None

    def applied_quietly(self, active: EffectState, stack: Stack) -> bool:
        """Try to do what ``applied`` does with no step. For an effect that is only a hit."""
        return False

    def applied(self, active: EffectState, stack: Stack) -> None:
        """It was applied: at once, for the first time, or as another stack."""

    def ticked(self, active: EffectState) -> None:
        """A period passed while it was on."""

    def running_out(self, active: EffectState) -> None:
        """Its time is up, and it is about to expire or to lose a stack."""

    def reacted(self, active: EffectState) -> bool:
        """A condition that it follows has flipped. Returns whether that changed anything."""
        return False

    def came_back_on(self, active: EffectState) -> None:
        """A condition has switched it on in play, and every feature has heard ``switched_on``."""

    def removed(self, active: EffectState) -> None:
        """The effect has ended in play. This is not called for a load."""


class EffectPlan:
    """What is precomputed for an effect: its tags, and the features for each lifecycle moment."""

    def __init__(self, effect: Effect, kinds: Sequence[type[Feature]]) -> None:
        self.effect, self.name = effect, effect.name
        self.has_stacks, self.is_live = effect.stacks is not None, effect.live
        self.is_lasting = bool(effect.duration)
        is_cooldown = isinstance(effect, Cooldown)  # A tune can give any cooldown more charges.
        self.limit = MAX_STACKS if is_cooldown else effect.max_stacks or MAX_STACKS
        self.refresh = Refresh.KEEP if is_cooldown else effect.refresh
        self.expires_singly = is_cooldown or effect.expire == "one"
        self.clock = None if effect.clock is None else request(effect.clock)
        self.seconds = effect.duration if isinstance(effect.duration, float) else None
        """Its duration, unless that must be worked out."""
        self.ticks = to_ticks(self.seconds or 0.0)
        self.period = period_of(effect.period)
        self.is_fuse = any(one.on == "expired" and _needs_point(one) for one in effect.reactions)
        """Whether its expiry sets off something at a point. On its caster, that is the cast's."""
        self.has_place = (
            effect.aura.fixed if effect.aura else bool(effect.cues and not effect.duration)
        )
        """Whether its stacks need their cast's point."""
        self.identity = effect.tags.snapshot()
        self.hit_tags: dict[tuple[GameplayTag, ...], FrozenTagContainer] = {(): self.identity}
        """A cache of its hits' tags (its identity plus the ability's), by the ability's tags."""
        self.granted = frozenset(effect.grants.with_parents())
        self.labels = self.identity | effect.grants
        """The identity and granted tags, by which immunity and removal match it."""
        self.terms: list[Term] = []
        self.own_terms: list[Term] = []
        """The terms for which each stack stores its own amount."""
        for field, modifier in every_modifier(effect):
            self.terms.append(term := Term(field, modifier, len(self.terms), len(self.own_terms)))
            if term.fixed is None and not term.is_per_hit:
                self.own_terms.append(term)
        self.has_pool = any(term.operation == "absorb" for term in self.own_terms)
        """Whether its stacks each have a shield's amount left."""
        self.modifiers = self.terms_of("modifiers")
        self.features = [kind(self) for kind in kinds if kind.is_in(effect)]
        self.refusal, self.joined = self._moment("refusal"), self._moment("joined")
        self.may_be_on, self.begun = self._moment("may_be_on"), self._moment("begun")
        self.switched_on, self.changed = self._moment("switched_on"), self._moment("changed")
        self.switched_off, self.ended = self._moment("switched_off"), self._moment("ended")
        self.applied, self.ticked = self._moment("applied"), self._moment("ticked")
        self.reacted, self.removed = self._moment("reacted"), self._moment("removed")
        self.came_back_on, self.prepared = self._moment("came_back_on"), self._moment("prepared")
        self.running_out = self._moment("running_out")
        is_constant = self.seconds is not None and isinstance(effect.period, float)
        self.is_worked_out = bool(self.own_terms or self.prepared or not is_constant)
        """Whether an application has anything to work out."""
        has_when = any(term.modifier.when is not None for term in self.modifiers)
        self.has_conditions = has_when or len(self.reacted) > bool(self.modifiers)
        """Whether it may read attributes as it comes on."""
        self.is_only_a_hit = bool(effect.changes) and not self.is_lasting and len(self.applied) == 1
        is_bare = self.is_only_a_hit and len(self.refusal) == 1 and effect.stacks is None
        lone = lone_add(self.terms) if is_bare else None
        self.bare_hit = (lone.tag, lone.fixed) if lone and lone.fixed else None
        """Its attribute and amount, if it is nothing but one constant ``add``."""
        for moment in (EFFECT_GUARDS, CAST_GUARDS):
            for feature in self._moment(moment):
                self.switched_on.insert(0, guard := _Guard(moment, feature))
                self.switched_off.insert(0, guard)

    def terms_of(self, field: str) -> list[Term]:
        return [term for term in self.terms if term.field == field]

    def _moment(self, moment: str) -> list[Feature]:
        """The features that override this method."""
        idle = getattr(Feature, moment)
        return [one for one in self.features if getattr(type(one), moment) is not idle]


def _needs_point(reaction: Reaction) -> bool:
    is_aimed = any(ability.aim == "point" for ability in reaction.activate)
    return is_aimed or any(effect.aura and effect.aura.fixed for effect in reaction.apply)


class _Guard(Feature):
    """Lists a feature that may refuse effects or casts, while its effect is on."""

    def __init__(self, moment: str, feature: Feature) -> None:
        self.moment, self.feature = moment, feature

    def switched_on(self, active: EffectState) -> None:
        active.actor.enter(self.moment, self.feature, active)

    def switched_off(self, active: EffectState) -> None:
        active.actor.leave(self.moment, self.feature, active)


def oldest_guards(actor: Actor, moment: str) -> list[tuple[Feature, Running]]:
    """Each feature that may refuse an effect or cast, with the oldest record that has it."""
    guards: list[tuple[Feature, Running]] = []
    for feature, own in actor.listings[moment].items():
        guards.append((feature, next(iter(own))))
    return sorted(guards, key=lambda guard: guard[1].id) if len(guards) > 1 else guards


def lone_add(terms: list[Term]) -> Term | None:
    """The only term, if it is an ``add`` with no ``when``."""
    if len(terms) == 1 and terms[0].operation == "add" and terms[0].modifier.when is None:
        return terms[0]
    return None
