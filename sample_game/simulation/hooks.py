"""What the rules call on: mana, damage, and everything that needs positions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import gameplay_tags as gt
from gameplay_tags.abilities import ActiveEffect, Cast

from .fighter import Fighter

_DODGE_MARGIN = 0.7


def _caster(cast: Cast) -> Fighter:
    fighter: Fighter = cast.component.owner
    return fighter


def _target(cast: Cast) -> Fighter | None:
    """None once the target has left the arena."""
    return None if cast.target is None else cast.target.owner


def has_mana(cast: Cast) -> bool:
    return _caster(cast).mana >= float(cast.ability.data["mana"])


def spend_mana(cast: Cast) -> None:
    _caster(cast).mana -= cast.ability.data["mana"]


def hurt(active: ActiveEffect) -> None:
    victim: Fighter = active.component.owner
    health = min(victim.kind.health, victim.health - active.effect.data["damage"])
    if victim.health <= 0 or health == victim.health:
        return
    victim.arena.tell("hurt", victim, active.effect, victim.health - health)
    victim.health = health
    if health <= 0:
        victim.arena.kill(victim)
        if active.source is not None:
            active.source.send_event("Event.Kill")


def miss_if_far(cast: Cast) -> None:
    target = _target(cast)
    reach = cast.ability.data["range"] + _DODGE_MARGIN
    if target is None or _caster(cast).distance(target) > reach:
        cast.cancel()


def throw(cast: Cast) -> None:
    if target := _target(cast):
        _caster(cast).arena.throw(_caster(cast), cast.ability, target.at)


def burst(cast: Cast) -> None:
    caster = _caster(cast)
    caster.arena.explode(caster, cast.ability, caster.at)


def chain(cast: Cast) -> None:
    """From a wet target, leap to the nearest wet foe that has not been struck, and so on."""
    caster, last, data = _caster(cast), _target(cast), cast.ability.data
    conducts = gt.TagQuery.parse(data["conducts"])
    if last is None or not conducts.matches(last.tags):
        return
    others = [one for one in caster.arena.find(caster.foes & conducts) if one is not last]
    for _ in range(data["leaps"]):
        nearest = min(others, key=last.distance, default=None)
        if nearest is None or last.distance(nearest) > data["leap"]:
            return
        others.remove(nearest)
        caster.arena.tell("beam", last, nearest, cast.ability)
        for effect in cast.ability.target_effects:
            nearest.abilities.apply(effect, cast.component)
        last = nearest


HOOKS: dict[str, Callable[[Any], object]] = {
    "has_mana": has_mana,
    "spend_mana": spend_mana,
    "hurt": hurt,
    "miss_if_far": miss_if_far,
    "throw": throw,
    "burst": burst,
    "chain": chain,
}
