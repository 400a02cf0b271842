"""A world and what it owns: its actors' records, its clock, its dice, its cues and its steps."""

from gameplay_tags.abilities.world.actor import CAST_GUARDS, EFFECT_GUARDS, Actor, ActorFields
from gameplay_tags.abilities.world.clock import (
    NEVER,
    TICKS_A_SECOND,
    after,
    period_of,
    to_ticks,
)
from gameplay_tags.abilities.world.conditions import Condition, Listing, by_id
from gameplay_tags.abilities.world.cues import Cue, CueHandler
from gameplay_tags.abilities.world.running import Running
from gameplay_tags.abilities.world.stays import Stay
from gameplay_tags.abilities.world.steps import Steps, Timed
from gameplay_tags.abilities.world.world import World
