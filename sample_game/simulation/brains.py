"""Choosing targets and abilities by queries: for enemies, the player's aim, and the bot."""

from __future__ import annotations

from functools import lru_cache

import gameplay_tags as gt
from gameplay_tags.abilities import Ability

from .fighter import Fighter

_BOT_CLEANSES = gt.TagQuery.parse("State.CrowdControl")
_BOT_ORDER = ["finisher", "lightning", "sword", "fireball", "frost"]


@lru_cache(maxsize=256)
def _targets(side: gt.TagQuery, ability: Ability) -> gt.TagQuery:
    return side & ability.target if isinstance(ability.target, gt.TagQuery) else side


def aim(fighter: Fighter, ability: Ability) -> Fighter | None:
    """The nearest fighter in range that the ability accepts as its target."""
    side = fighter.allies if ability.data.get("aim") == "ally" else fighter.foes
    return nearest(fighter, _targets(side, ability), ability.data.get("range", 0))


def nearest(fighter: Fighter, query: gt.TagQuery, within: float = 1000) -> Fighter | None:
    found = min(fighter.arena.notice(fighter, query), key=fighter.distance, default=None)
    return found if found is not None and fighter.distance(found) <= within else None


def player_target(player: Fighter, ability: Ability) -> Fighter | None:
    """As ``aim``, or failing that any foe in range, so that a refusal can say what it lacks."""
    if ability.data.get("aim") == "self":
        return None
    return aim(player, ability) or nearest(player, player.foes, ability.data["range"])


def think(enemy: Fighter) -> None:
    """Use the first ability that is ready and has a target. Otherwise, get into position."""
    if enemy.abilities.casts:
        return
    for ability in enemy.abilities.abilities:
        cooling = any(enemy.tags.has_any(effect.grants) for effect in ability.cooldown)
        if cooling or not ability.owner_query.matches(enemy.tags):
            continue
        if (target := aim(enemy, ability)) and enemy.arena.use(enemy, ability, target):
            enemy.head(target.at - enemy.at)
            enemy.heading = 0j
            return
    if (foe := nearest(enemy, enemy.foes)) is None:
        enemy.heading = 0j
        return
    gap = enemy.distance(foe) - max(enemy.kind.keeps_away, 1.2)
    enemy.head((foe.at - enemy.at) * (1 if gap > 0 else -1 if gap < -2.5 else 0))


def play_as_bot(player: Fighter) -> None:
    """Play through the same call as the keys do."""
    arena = player.arena
    foes = sorted(arena.notice(player, player.foes), key=player.distance)
    close = [foe for foe in foes if player.distance(foe) < 3]
    in_range = [foe for foe in foes if player.distance(foe) < 6.5]
    wishes = ["cleanse"] * _BOT_CLEANSES.matches(player.tags) + ["bash"] * bool(close)
    wishes += ["splash"] * (len(in_range) > 2 or player.tags.has("Effect.Burning"))
    for name in wishes + _BOT_ORDER * bool(foes):
        if arena.press(name):
            break
    if not foes:
        player.head(-player.at if abs(player.at) > 0.5 else 0j)
        return
    toward = foes[0].at - player.at
    attack = foes[0].tags.has("State.CrowdControl.Stunned") or foes[0].kind.keeps_away
    circling = toward * (-0.6 + 1j) / (abs(toward) + 0.1) - player.at / 14
    player.head(toward if attack and abs(toward) > 2 else circling)
