"""Aim and areas: which actors are where, by plain geometry."""

from gameplay_tags.abilities.space.geometry import (
    is_in_cone,
    is_in_line,
    is_within_reach,
    nearest_on_segment,
    toward,
)
from gameplay_tags.abilities.space.search import Neighbour, neighbours
from gameplay_tags.abilities.space.teams import is_foe, is_friend
