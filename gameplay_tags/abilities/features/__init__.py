"""The things that an effect can do, each a small unit on one lifecycle."""

from gameplay_tags.abilities.features.abilities import (
    Blocks,
    GivesAbilities,
    cancel_casts,
    cancel_if_taken,
    every_ability,
    find_ability,
)
from gameplay_tags.abilities.features.clocks import count_event, tick_and_expire
from gameplay_tags.abilities.features.plans import plan_of, replica_plan_of
from gameplay_tags.abilities.features.removal import Labels
from gameplay_tags.abilities.features.tunes import Tunes, tuned, work_out_tunes
