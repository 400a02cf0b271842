"""Hits: what adjusts and absorbs them, and the reactions that they and other things set off."""

from gameplay_tags.abilities.hits.adjusting import INCOMING, OUTGOING, SHIELDS
from gameplay_tags.abilities.hits.hit import Hit
from gameplay_tags.abilities.hits.occasion import Occasion
from gameplay_tags.abilities.hits.pipeline import remember_outgoing, report_hit, strike
from gameplay_tags.abilities.hits.reacting import (
    REACTIONS,
    ReactionPlan,
    fire,
    react_to,
    react_to_death,
    react_to_event,
)
