"""Aim and areas: which actors are where, by plain geometry, and whom a rule accepts."""

from gameplay_tags.abilities.space.geometry import (
    is_in_cone,
    is_in_line,
    is_within_reach,
    nearest_on_segment,
    toward,
)
from gameplay_tags.abilities.space.places import Places, Walls, as_point
from gameplay_tags.abilities.space.search import Neighbour, Space
from gameplay_tags.abilities.space.targets import TargetRule
