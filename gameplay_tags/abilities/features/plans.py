"""Which features an effect has."""

from __future__ import annotations

from collections.abc import Sequence

from gameplay_tags.abilities.definitions import Effect
from gameplay_tags.abilities.features.abilities import Blocks, Cancels, GivesAbilities
from gameplay_tags.abilities.features.changes import Absorbing, Changes, Incoming, Outgoing
from gameplay_tags.abilities.features.comparisons import Comparisons
from gameplay_tags.abilities.features.conditions import EndsWhen, Ongoing, PauseWhenOff, Requires
from gameplay_tags.abilities.features.cues import Cues
from gameplay_tags.abilities.features.grants import Grants
from gameplay_tags.abilities.features.hooks import OnApply, OnRemove, OnTick
from gameplay_tags.abilities.features.immunity import Immunity
from gameplay_tags.abilities.features.modifiers import Modifiers
from gameplay_tags.abilities.features.removal import Labels, Removes
from gameplay_tags.abilities.features.stacking import AtMaxStacks, Stacking
from gameplay_tags.abilities.lifecycle import EffectPlan, Feature
from gameplay_tags.tag import request_all

# In the order in which they hear of each moment. Grants comes after the others that switch, since
# a change of tags runs the game's listeners, which may end the effect there and then.
FEATURES: Sequence[type[Feature]] = (
    Comparisons,
    Requires,
    Stacking,
    Labels,
    EndsWhen,
    Ongoing,
    PauseWhenOff,
    Immunity,
    Blocks,
    GivesAbilities,
    Removes,
    Modifiers,
    Outgoing,
    Incoming,
    Absorbing,
    Changes,
    Cues,
    Cancels,
    Grants,
    OnApply,
    OnTick,
    OnRemove,
    AtMaxStacks,
)


def plan_effect(effect: Effect, kinds: Sequence[type[Feature]] = FEATURES) -> EffectPlan:
    """Work out a definition's plan. Raises if it, or anything that it links to, has a bad tag."""
    effect = effect.newest
    request_all(effect.tag_names)
    return EffectPlan(effect, [kind(effect) for kind in kinds if kind.is_in(effect)])


def plan_of(effect: Effect) -> EffectPlan:
    """The plan, which the definition keeps."""
    if effect.plan is None:
        effect.keep_plan(plan_effect(effect))
    return effect.plan  # type: ignore[no-any-return]
