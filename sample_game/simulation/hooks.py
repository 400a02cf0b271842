"""What the rule file calls on: the parts of abilities that need positions."""

from collections.abc import Mapping
from typing import Any

from panda3d.core import Point3

import gameplay_tags as gt
import panda_integration as pgt
from gameplay_tags.abilities import ActiveEffect, Cast
from sample_game import game_tags as tag
from sample_game.simulation.fighter import Fighter

_DODGE_MARGIN = 0.7


def miss_if_far(cast: Cast) -> None:
    reach = cast.ability.data["range"] + _DODGE_MARGIN
    if (_goal(cast) - cast.component.owner.node.get_pos()).length() > reach:
        cast.cancel()


def burst(cast: Cast) -> None:
    caster: Fighter = cast.component.owner
    _explode(caster, caster.node.get_pos(), cast.ability.data, **cast.values)


async def charge(cast: Cast) -> None:
    """Burst when the key comes up or the charge is full, harder for having been held."""
    full_after = cast.ability.data["full_after"]
    await cast.released(timeout=full_after)
    cast.values["charge"] = cast.elapsed / full_after
    burst(cast)


def throw(cast: Cast) -> None:
    caster: Fighter = cast.component.owner
    start, goal = caster.node.get_pos(), _goal(cast)
    path = {"from_x": start.x, "from_y": start.y, "x": goal.x, "y": goal.y}
    missile = caster.rules.effects[cast.ability.data["missile"]]
    cast.apply(missile, cast.component, distance=max(0.5, (goal - start).length()), **path)


def land(missile: ActiveEffect) -> None:
    goal = Point3(missile.values["x"], missile.values["y"], 0)
    _explode(missile.component.owner, goal, missile.effect.data)


def chain(cast: Cast) -> None:
    """From a wet target, leap to the nearest wet foe that has not been struck, and so on."""
    if cast.target is None or not cast.target.tags.has(tag.EFFECT_WET):
        return
    caster, data, struck = cast.component.owner, cast.ability.data, [pgt.node_of(cast.target)]
    wet_foes = gt.all_of(caster.foes, tag.EFFECT_WET)
    for _ in range(data["leaps"]):
        near = pgt.find_actors(wet_foes, near=struck[-1], within=data["leap"])
        if (node := next((one for one in near if one not in struck), None)) is None:
            return
        pgt.abilities_of(node).apply(caster.rules.effects["arc"], pgt.abilities_of(struck[-1]))
        for effect in cast.ability.target_effects:
            cast.apply(effect, pgt.abilities_of(node))
        struck.append(node)


def _goal(cast: Cast) -> Point3:
    return pgt.node_of(cast.target or cast.component).get_pos()


def _explode(caster: Fighter, at: Point3, data: Mapping[str, Any], **values: float) -> None:
    for foe in map(pgt.abilities_of, pgt.find_actors(caster.foes, near=at, within=data["radius"])):
        for name in data["impact"]:
            foe.apply(caster.rules.effects[name], caster.abilities, values=values)


HOOKS = {hook.__name__: hook for hook in (miss_if_far, burst, charge, throw, land, chain)}
