"""Effects on actors: their records, their lifecycle, and how they are applied."""

from gameplay_tags.abilities.effects.active_effect import ActiveEffect
from gameplay_tags.abilities.effects.applying import (
    apply_effect,
    start_effect,
    work_out_amount,
    work_out_amounts,
    work_out_duration,
    work_out_period,
    work_out_rest,
)
from gameplay_tags.abilities.effects.bare_hits import BareHit
from gameplay_tags.abilities.effects.feature import (
    ADJUSTING,
    CAST_GUARDS,
    EffectPlan,
    Feature,
    Term,
    lone_add,
    oldest_guards,
)
from gameplay_tags.abilities.effects.lifecycle import (
    EFFECT,
    EffectState,
    ReactionState,
    WhyEnded,
)
from gameplay_tags.abilities.effects.stacks import (
    STACK,
    Adjustment,
    Stack,
    parts_of,
    total_of_stacks,
    within_limit,
    without_oldest,
)
