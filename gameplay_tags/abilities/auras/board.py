"""The auras of one world.

Movement is noticed when time passes. A change of tags is handled at once, so that the frame rate
does not decide when an effect comes or goes. The work waits until the step's other rules have
settled. All stacks are then given before any is taken back, so that walking from one aura into
another leaves no gap.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import partial
from typing import TYPE_CHECKING, Final

from gameplay_tags.abilities.auras.aura import AuraState
from gameplay_tags.abilities.auras.visits import Visit, stays_of_old_save
from gameplay_tags.abilities.effects import EffectState
from gameplay_tags.abilities.world import Actor, Stay, Timed, World
from gameplay_tags.callbacks import Subscription
from gameplay_tags.tag import GameplayTag

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent

_FRESH_LOOKS: Final = 8
_SMALL_CROWD: Final = 256
"""Between updates, a larger crowd's positions are read at most ``_FRESH_LOOKS`` times."""


class _Ties:
    """One actor's links to auras: those that it holds, and those that it is inside."""

    def __init__(self, observer: Subscription) -> None:
        self.observer = observer
        self.auras: list[AuraState] = []
        self.visits: list[Visit] = []


class Auras(Timed):
    """A world's auras. Also a timer, set for the start of each update that has work for them."""

    def __init__(self, world: World) -> None:
        Timed.__init__(self)
        self.every_aura: dict[AuraState, None] = {}
        self._space, self._steps, self._clock = world.space, world.steps, world.clock
        self._awaiting_events = world.awaiting_events
        self._ties: dict[Actor, _Ties] = {}
        self._to_look: dict[AuraState, None] = {}
        self._late: dict[AuraState, None] = {}
        """Auras with ``every`` that are waiting for their next look after a move."""
        self._to_review: dict[Visit, None] = {}
        self._to_end: dict[Visit, None] = {}
        self._dispelled: dict[Visit, None] = {}
        self._loaded: dict[Visit, None] = {}
        """Loaded visits with no aura. They end at the next update, unless the game remakes it."""
        self._looks_between_updates = 0

    def open(self, aura: AuraState) -> None:
        self.every_aura[aura] = None
        self._ties_of(aura.holder).auras.append(aura)
        if aura.plan.aura.effect.clock is not None:
            self._awaiting_events[aura] = None
        self.look_soon(aura)

    def close(self, aura: AuraState) -> None:
        if aura.is_open:
            aura.is_open = False
            del self.every_aura[aura]
            self._awaiting_events.pop(aura, None)
            self._ties[aura.holder].auras.remove(aura)
            self._untie_if_idle(aura.holder)
            for visit in list(aura.visits.values()):
                self._let_go(visit)

    def of_holder(self, holder: Actor) -> list[AuraState]:
        return self._ties[holder].auras if holder in self._ties else []

    def look_soon(self, aura: AuraState) -> None:
        self._to_look[aura] = None
        self._steps.after_rules(self._settle)

    def before_update(self) -> None:
        may_have_moved = self._space.has_moved or self._space.places is not None or self._late
        if (may_have_moved and self.every_aura) or self._dispelled or self._loaded:
            self._clock.schedule(self._clock.now, self)

    def before_action(self, is_event: bool) -> None:
        """Look for moves before an action, since a turn-based game has no updates to do that."""
        is_in_turns = not self._clock.now or (is_event and self._awaiting_events)
        if is_in_turns and not self._steps.depth and (self._space.has_moved or self._dispelled):
            self._steps.run(self._look_around)

    def fire(self) -> None:
        self._look_around()
        self._to_end.update(self._loaded)

    def note_effect(self, active: EffectState, is_spent: bool) -> None:
        """An effect of an actor that is within an aura has ended, switched or lost stacks."""
        for visit in self._ties[active.actor].visits if active.actor in self._ties else ():
            if visit.stay.effect_id == active.id:
                visit.note_loss(is_spent)
                self._note_if_dispelled(visit)
            elif visit.stay.withheld == "immune" and active.plan.effect.immunity is not None:
                visit.stay.withheld = ""
                self._review_soon(visit)

    def forget_visits(self, actor: Actor) -> None:
        """Drop an actor's visits before it loses its effects. It may re-enter at the next look."""
        for visit in list(self._ties[actor].visits) if actor in self._ties else ():
            if (aura := visit.aura) is not None:
                for key in visit.keys:
                    del aura.inside[key]
                    aura.keys.remove(key)
                self._space.has_moved = True
                self._unclaim(visit, aura)
            self._remove(visit)

    def after_load(self, components: Iterable[AbilityComponent], waits_for_game: bool) -> None:
        """Link each stay to its aura again. No aura looks yet, since a load must run no hook."""
        self._to_look, unclaimed, self._to_end = {}, list(self._to_end), {}
        for component in components:
            component._actor.stays += stays_of_old_save(component)
            unclaimed += [self._add(Visit(component, stay)) for stay in component._actor.stays]
        for visit in unclaimed:
            visit.note_loss(False)
            self._note_if_dispelled(visit)
            if self._return_to_own_aura(visit):
                self._review_soon(visit)  # The rules may have been patched.
            elif waits_for_game:
                self._loaded[visit] = None

    def _look_around(self) -> None:
        may_have_moved = self._space.has_moved or self._space.places is not None
        auras, self._late = self.every_aura if may_have_moved else self._late, {}
        clock = self._clock
        for aura in auras:
            every = aura.plan.every
            is_due = not (every and clock.goal) or clock.goal // every > clock.now // every
            (self._to_look if is_due else self._late)[aura] = None
        for visit in self._dispelled:
            if visit.stay.withheld == "removed":
                visit.stay.withheld = ""
                self._to_review[visit] = None
        self._space.has_moved, self._dispelled, self._looks_between_updates = False, {}, 0
        self._steps.after_rules(self._settle)

    def _settle(self) -> None:
        guard = self._steps.guard
        for visit in list(self._to_end):  # A redefined effect reopens its aura: reclaim the visits.
            if visit.stay.aura_id and self._return_to_own_aura(visit):
                self._to_review[visit] = None
        if self._to_look:
            auras, self._to_look = sorted(self._to_look, key=AuraState.age), {}
            self._choose_readings()
            for aura in auras:
                if aura.is_open:
                    guard(self._look, aura)
        visits, self._to_review = sorted(self._to_review, key=_age), {}
        refused = [visit for visit in visits if not self._review(visit)]
        ending, self._to_end = sorted(self._to_end, key=_age), {}
        for visit in ending:
            self._remove(visit)
        for visit in (*refused, *ending):
            guard(visit.take_back)

    def _choose_readings(self) -> None:
        """Drop stale positions, but not so often that many new auras each read every position."""
        space = self._space
        self._looks_between_updates += not space.is_updating
        if self._looks_between_updates <= _FRESH_LOOKS or space.size_of_readings() < _SMALL_CROWD:
            space.forget_stale_readings()

    def _look(self, aura: AuraState) -> None:
        keys, inside = aura.look(), aura.inside
        if keys == aura.keys and not aura.unseen:
            return
        changed, aura.keys = keys ^ aura.keys, keys
        leaving, aura.unseen = aura.unseen, {}
        for key in sorted(changed):
            if key not in keys:
                leaving[visit := inside.pop(key)] = None
                visit.keys.remove(key)
            elif (one := self._space.component_at(key, aura.places, True)) and not one.is_closed:
                visit = inside[key] = aura.visits.get(one) or self._enter(aura, one)
                visit.keys.append(key)
            else:
                keys.remove(key)
        for visit in leaving:
            if not visit.keys and visit.aura is aura:
                self._let_go(visit)

    def _enter(self, aura: AuraState, component: AbilityComponent) -> Visit:
        """Start a visit, or claim a loaded one from the same holder or from an unsaved source."""
        actor, holder, name = component._actor, aura.active.component, aura.plan.aura.effect.name
        present = self._ties[actor].visits if self._loaded and actor in self._ties else []
        free = [one for one in present if one in self._loaded and one.stay.name == name]
        own = [one for one in free if one.stay.source is holder]
        own += [one for one in free if one.stay.source is None or one.stay.source.is_closed]
        if own:
            visit = own[0]
        else:
            visit = self._add(Visit(component, Stay(holder, aura.active.id, name)))
            actor.stays += (visit.stay,)
        self._claim(visit, aura)
        self._to_review[visit] = None
        return visit

    def _review(self, visit: Visit) -> bool:
        """Give the stack if it is due. False if it must be taken back."""
        if (aura := visit.aura) is None:
            return True
        if not visit.is_accepted(aura):
            return False
        if not (visit.stay.effect_id or visit.stay.withheld):
            self._steps.guard(visit.give, aura)
            self._note_if_dispelled(visit)
        return True

    def _return_to_own_aura(self, visit: Visit) -> bool:
        stay = visit.stay
        for aura in () if stay.source is None else self.of_holder(stay.source._actor):
            is_own = aura.active.id == stay.aura_id and aura.plan.aura.effect.name == stay.name
            if is_own and visit.component not in aura.visits:
                self._claim(visit, aura)
                aura.unseen[visit] = None
                return True
        return False

    def _claim(self, visit: Visit, aura: AuraState) -> None:
        visit.aura, visit.keys, aura.visits[visit.component] = aura, [], visit
        visit.stay.source, visit.stay.aura_id = aura.active.component, aura.active.id
        self._to_end.pop(visit, None)
        self._loaded.pop(visit, None)

    def _unclaim(self, visit: Visit, aura: AuraState) -> None:
        visit.aura = None
        del aura.visits[visit.component]

    def _let_go(self, visit: Visit) -> None:
        if visit.aura is not None:
            self._unclaim(visit, visit.aura)
        self._to_end[visit] = None
        self._steps.after_rules(self._settle)

    def _add(self, visit: Visit) -> Visit:
        self._ties_of(visit.actor).visits.append(visit)
        return visit

    def _remove(self, visit: Visit) -> None:
        actor = visit.actor
        actor.stays = tuple([stay for stay in actor.stays if stay is not visit.stay])
        self._ties[actor].visits.remove(visit)
        self._untie_if_idle(actor)
        self._to_end.pop(visit, None)
        self._loaded.pop(visit, None)

    def _note_if_dispelled(self, visit: Visit) -> None:
        if visit.stay.withheld == "removed":
            self._dispelled[visit] = None

    def _review_soon(self, visit: Visit) -> None:
        self._to_review[visit] = None
        self._steps.after_rules(self._settle)

    def _ties_of(self, actor: Actor) -> _Ties:
        if (ties := self._ties.get(actor)) is None:
            observer = actor.tags.observe(partial(self._note_tags, actor), numbers=True)
            ties = self._ties[actor] = _Ties(observer)
        return ties

    def _untie_if_idle(self, actor: Actor) -> None:
        if not ((ties := self._ties[actor]).auras or ties.visits):
            self._ties.pop(actor).observer.cancel()

    def _note_tags(self, actor: Actor, changed: Collection[GameplayTag]) -> None:
        ties = self._ties[actor]
        is_fatal = False
        for state in actor.attributes.mortal:
            is_fatal = is_fatal or state.fatal[0] in changed
        for visit in ties.visits:
            if visit.aura and (is_fatal or not visit.aura.plan.followed.isdisjoint(changed)):
                self._review_soon(visit)
        for aura in ties.auras:
            if is_fatal or any(root in changed for root in aura.plan.targets.roots):
                self.look_soon(aura)
                self._to_review.update(dict.fromkeys(aura.visits.values()))
        if self._to_review or self._to_look:
            self._steps.settle_soon()


def _age(visit: Visit) -> tuple[int, int, int]:
    source = visit.stay.source
    return visit.actor.key, -1 if source is None else source._actor.key, visit.stay.aura_id


def auras_of(world: World) -> Auras:
    if world.auras is None:
        world.auras = Auras(world)
    return world.auras
