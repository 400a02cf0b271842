"""The game's colours, and which tags have them."""

import gameplay_tags as gt
from sample_game import game_tags as tag

Colour = tuple[float, float, float, float]

WHITE, GREY, GOLD = (1, 1, 1, 1), (0.62, 0.62, 0.68, 1), (1, 0.85, 0.3, 1)
GREEN, RED, SHADOW = (0.4, 0.95, 0.5, 1), (1, 0.35, 0.3, 1), (0.8, 0.45, 1, 1)
FIRE, ICE, WATER = (1, 0.5, 0.12, 1), (0.65, 0.92, 1, 1), (0.25, 0.55, 1, 1)
_TAGS: dict[Colour, list[gt.GameplayTag]] = {
    FIRE: [tag.EFFECT_BURNING, tag.ZONE_LAVA, tag.CUE_HIT_FIRE, tag.CUE_NOVA_FIRE],
    ICE: [tag.EFFECT_CHILL, tag.STATE_CROWD_CONTROL_STUNNED_FROZEN, tag.CUE_BEAM_FROST],
    WATER: [
        tag.EFFECT_WET,
        tag.EFFECT_WATER_SHIELD,
        tag.ZONE_WATER,
        tag.CUE_NOVA_WATER,
        tag.CUE_PUDDLE,
    ],
    SHADOW: [tag.ZONE_GATE, tag.CUE_BEAM_SHADOW, tag.CUE_NOVA_SHADOW],
    GOLD: [tag.STATE_CROWD_CONTROL, tag.EFFECT_WARD, tag.CUE_BEAM_LIGHTNING, tag.CUE_CHARGING],
    GREEN: [tag.ZONE_SHRINE],
    RED: [tag.CUE_WARNING],
}


def colour_of(wanted: gt.GameplayTag) -> Colour:
    """The first colour that lists the tag, or a parent of it."""
    return next((one for one, tags in _TAGS.items() if any(map(wanted.matches, tags))), WHITE)


def faded(colour: Colour, alpha: float, brightness: float = 1) -> Colour:
    return colour[0] * brightness, colour[1] * brightness, colour[2] * brightness, alpha


def pale(colour: Colour) -> Colour:
    """Half-way to white, for small text."""
    return (colour[0] + 1) / 2, (colour[1] + 1) / 2, (colour[2] + 1) / 2, 1
