"""Casts: whether an ability may start, its life, its waits, its status, and events."""

from gameplay_tags.abilities.casts.activation import check_values, refusal_of
from gameplay_tags.abilities.casts.aiming import targets_in_range
from gameplay_tags.abilities.casts.cast import ActiveMissile, Cast
from gameplay_tags.abilities.casts.events import (
    GameplayEvent,
    activate_all,
    deliver_event,
    ready_now,
)
from gameplay_tags.abilities.casts.figures import figure, rank_of, values_for
from gameplay_tags.abilities.casts.lifecycle import CAST, CastState
from gameplay_tags.abilities.casts.missiles import MISSILE, MissileState, launch
from gameplay_tags.abilities.casts.plan import AbilityPlan, free_plan_of, plan_of_ability
from gameplay_tags.abilities.casts.status import (
    Status,
    longest_granting,
    plain_status,
    status_of,
    watch_status,
)
from gameplay_tags.abilities.casts.tooltips import OWN_FIGURES, describe_cast, describe_effect
from gameplay_tags.abilities.casts.waits import Wait
