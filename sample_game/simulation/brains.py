"""Choosing targets and abilities by queries: for the player, the enemies, the crowd and the bot."""

from __future__ import annotations

from typing import Any

from panda3d.core import NodePath, Vec3

import gameplay_tags as gt
import panda_integration as pgt
from gameplay_tags.abilities import Ability, AbilityComponent
from sample_game import game_tags as tag
from sample_game.simulation.fighter import Fighter

_PREY = gt.any_of(tag.STATE_CROWD_CONTROL_STUNNED, tag.CLASS_MAGE, tag.CLASS_PRIEST)
_LIVING = gt.none_of(tag.STATE_DEAD)
HEROES, ENEMIES = gt.all_of(tag.TEAM_PLAYER, _LIVING), gt.all_of(tag.TEAM_ENEMY, _LIVING)


def aim(fighter: Fighter, ability: Ability) -> AbilityComponent | None:
    """The nearest actor in range that the ability accepts, if it has a range."""
    return next(iter(fighter.abilities.targets_for(ability)), None) if ability.range else None


def think(enemy: Fighter) -> None:
    """Use the first ability that is ready and has a target. Otherwise, get into position."""
    if enemy.abilities.casts:
        return
    for ability in filter(enemy.abilities.status, enemy.abilities.abilities):
        if (target := aim(enemy, ability)) and _attack(enemy, ability, target):
            return
    _approach(enemy, pgt.nearest_actor(HEROES, to=enemy.node))


def brawl(brawler: Fighter, foe: NodePath[Any]) -> None:
    """Like ``think``, for a crowd brawler, which only considers its nearest foe."""
    is_near = (foe.get_pos() - brawler.node.get_pos()).length() < 2 * brawler.kind.keeps_away
    for ability in brawler.abilities.abilities if is_near else ():
        # A refusal builds a message, so testing the query first is faster.
        may_try = ability.owner_query.matches(brawler.tags)
        if may_try and _attack(brawler, ability, pgt.abilities_of(foe)):
            return
    _approach(brawler, foe)


def play_as_bot(hero: Fighter) -> None:
    """Play through the same calls as the keys do, on the host or as its guest."""
    here, foe = hero.node.get_pos(), pgt.nearest_actor(ENEMIES, to=hero.node)
    if foe is None:
        hero.head(-Vec3(here) if here.length() > 1 else Vec3())
        return
    toward, pack = foe.get_pos() - here, pgt.find_actors(ENEMIES, near=hero.node, within=7)
    wishes = {
        "cleanse": hero.tags.has(tag.STATE_CROWD_CONTROL),
        "bash": toward.length() < 3.5,
        "dash": toward.length() < 2 and len(pack) > 2,
        "splash": len(pack) > 2 or hero.tags.has(tag.EFFECT_BURNING),
        "smite": toward.length() < 3 and pgt.tags_of(foe).has(tag.STATE_CROWD_CONTROL_STUNNED),
    } | dict.fromkeys(["finisher", "lightning", "sword", "fireball", "frost"], True)
    for name, is_wanted in wishes.items():
        ability, status = hero.rules.abilities[name], hero.abilities.status(name)
        target = aim(hero, ability) if is_wanted else None
        if is_wanted and status.charges and (target or not ability.range):
            hero.ask(name, target)
            if status:
                break
    around = (Vec3.up().cross(toward) - toward * 0.6) / (toward.length() + 0.1) - Vec3(here) / 14
    hero.head(toward if _PREY.matches(pgt.tags_of(foe)) and toward.length() > 2.5 else around)


def _attack(fighter: Fighter, ability: Ability, target: AbilityComponent) -> bool:
    if cast := fighter.abilities.activate(ability, target):
        fighter.node.heads_up(pgt.node_of(target).get_pos())
        fighter.head(Vec3())
    return bool(cast)


def _approach(fighter: Fighter, foe: NodePath[Any] | None) -> None:
    toward = foe.get_pos() - fighter.node.get_pos() if foe else Vec3()
    gap = toward.length() - fighter.kind.keeps_away
    fighter.head(toward if gap > 0 else -toward if gap < -2.5 else Vec3())
