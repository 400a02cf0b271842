"""Which features an effect has."""

from __future__ import annotations

from collections.abc import Sequence

from gameplay_tags.abilities.definitions import Effect, keep_plan
from gameplay_tags.abilities.effects import EffectPlan, Feature
from gameplay_tags.abilities.features.abilities import Blocks, Cancels, GivesAbilities
from gameplay_tags.abilities.features.adjustments import Adjustments
from gameplay_tags.abilities.features.auras import HasAura
from gameplay_tags.abilities.features.changes import Changes, RemembersOutgoing
from gameplay_tags.abilities.features.clocks import EventClock
from gameplay_tags.abilities.features.conditions import (
    Chance,
    EndsWhen,
    Numbers,
    Ongoing,
    PauseWhenOff,
    Requires,
)
from gameplay_tags.abilities.features.cues import Cues
from gameplay_tags.abilities.features.grants import Grants
from gameplay_tags.abilities.features.hooks import OnApply, OnRemove, OnTick
from gameplay_tags.abilities.features.immunity import Immunity
from gameplay_tags.abilities.features.live import Live
from gameplay_tags.abilities.features.modifiers import Modifiers
from gameplay_tags.abilities.features.reactions import Reactions
from gameplay_tags.abilities.features.removal import Labels, Removes
from gameplay_tags.abilities.features.stacking import AtMaxStacks, Stacking
from gameplay_tags.abilities.features.tunes import Tunes
from gameplay_tags.tag import request_all

# Features are called in this order at each moment. Grants comes after the others that switch on and
# off, since a change of tags runs the game's listeners, which may end the effect at once.
FEATURES: Sequence[type[Feature]] = (
    Requires,
    Numbers,
    Chance,
    Stacking,
    Labels,
    EndsWhen,
    Ongoing,
    PauseWhenOff,
    Immunity,
    Blocks,
    GivesAbilities,
    Removes,
    EventClock,
    Tunes,
    Live,
    Modifiers,
    Adjustments,
    Reactions,
    HasAura,
    RemembersOutgoing,
    Changes,
    Cues,
    Cancels,
    Grants,
    OnApply,
    OnTick,
    OnRemove,
    AtMaxStacks,
)


def plan_of(effect: Effect) -> EffectPlan:
    """The effect's cached plan. Raises if the effect, or one that it links to, has a bad tag."""
    if (plan := effect._plan) is None:
        request_all(effect.newest.tag_names)
        keep_plan(effect, plan := EffectPlan(effect.newest, FEATURES))
    return plan


def replica_plan_of(effect: Effect) -> EffectPlan:
    return EffectPlan(plan_of(effect).effect, [kind for kind in FEATURES if kind.is_on_replicas])
