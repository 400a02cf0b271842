"""One aura that is on, and who is within its reach."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gameplay_tags.abilities.definitions import Aura
from gameplay_tags.abilities.effects import EffectState, Stack
from gameplay_tags.abilities.numbers import evaluate
from gameplay_tags.abilities.space import Places, TargetRule
from gameplay_tags.abilities.world import to_ticks
from gameplay_tags.callbacks import Subscription
from gameplay_tags.tag import request_all

if TYPE_CHECKING:
    from gameplay_tags.abilities.auras.visits import Visit
    from gameplay_tags.abilities.component import AbilityComponent


class AuraPlan:
    """What is worked out once for an ``Aura``."""

    def __init__(self, aura: Aura) -> None:
        self.aura, effect = aura, aura.effect.newest
        self.targets = TargetRule(aura.target, aura.friends, aura.foes)
        self.every = to_ticks(aura.every)
        conditions = [one for one in (effect.requires, effect.ends_when) if one is not None]
        needed = request_all([name for one in conditions for name in one.names])
        self.followed = frozenset([*self.targets.named, *self.targets.roots, *needed])
        """The tags whose changes can decide whether an actor gets the aura's effect."""
        self.asks_about_own_tags = effect.grants.has_any(self.targets.named)


class AuraState:
    """An open aura. It is not saved: its effect has its numbers, and each actor has a ``Stay``.

    Args:
        plan: The plan of its definition.
        active: The effect that has the aura. For ``hold_aura``, a record that is on no actor.
        places: The engine's positions, if an engine holds the actors.
    """

    def __init__(self, plan: AuraPlan, active: EffectState, places: Places | None) -> None:
        self.plan, self.active, self.places, self.holder = plan, active, places, active.actor
        self.is_open = True
        self.subscription: Subscription | None = None
        """Set only for an aura from ``hold_aura``."""
        self.visits: dict[AbilityComponent, Visit] = {}
        self.keys: set[int] = set()
        """The keys of the actors that its last look found in range."""
        self.inside: dict[int, Visit] = {}
        """The visit for each of those keys. An instanced node has several keys."""
        self.unseen: dict[Visit, None] = {}
        """Visits that it has claimed since its last look, and has no key for yet."""

    def look(self) -> set[int]:
        """The keys of the actors that are in range now."""
        active, holder, plan = self.active, self.holder, self.plan
        if holder.attributes.mortal and holder.attributes.death_tags():
            return set()
        stack, places, space = active.newest_stack(), self.places, holder.world.space
        centre = stack.point if plan.aura.fixed else None
        centre = centre or (places and places.position_of(active.component)) or holder.position
        if centre is None:
            return set()
        if not isinstance(reach := plan.aura.within, float):
            if stack.reach < 0 or active.plan.effect.live:
                work_out_reach(plan.aura, active, stack)
            reach = stack.reach
        query = None if places is None else plan.targets.candidates(holder)
        return space.keys_near(centre, reach, query, places)

    def age(self) -> tuple[int, int]:
        return self.holder.key, self.active.id


def work_out_reach(aura: Aura, active: EffectState, stack: Stack) -> None:
    if not isinstance(aura.within, float):
        holder = active.component
        reach = evaluate(aura.within, active, stack.source or holder, holder, stack.values)
        stack.reach = max(0.0, reach)
