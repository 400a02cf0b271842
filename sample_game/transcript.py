"""The game in words, for when there is no window."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import gameplay_tags as gt
import panda_integration as pgt
from gameplay_tags.abilities import Refusal

from .simulation.arena import Arena
from .simulation.fighter import Fighter

if TYPE_CHECKING:
    from panda3d.core import NodePath

_OLD_SAVE = {"State.Debuff.Stun": 1}  # gameplay-tags: ignore


def verdict(fighter: Fighter, ability: str, result: object) -> str:
    outcome = (
        f"refused ({result.reason.value}). {result}" if isinstance(result, Refusal) else "allowed"
    )
    return f"{fighter.kind.name} uses {ability}: {outcome}"


def play_scripted_round(parent: NodePath[Any]) -> None:
    """Two actors, and the rules that gate a fireball."""
    arena = Arena(parent, seed=0)
    hero, brute = arena.player, arena.spawn("brute", "Team.Enemy", -1j)

    def attempt(fighter: Fighter, name: str, target: Fighter) -> None:
        print(
            "  " + verdict(fighter, name, arena.use(fighter, arena.rules.abilities[name], target))
        )

    def wait(seconds: float) -> None:
        pgt.ability_system().update(seconds)
        print(f"  {seconds:g} seconds pass")

    print("A scripted round")
    attempt(hero, "fireball", brute)
    attempt(brute, "fireball", hero)
    attempt(brute, "slam", hero)
    wait(2)
    attempt(hero, "fireball", brute)
    wait(0.5)
    attempt(hero, "fireball", brute)
    attempt(hero, "finisher", brute)
    attempt(hero, "bash", brute)
    attempt(hero, "finisher", brute)
    print(f"  an old save of {_OLD_SAVE} loads as {gt.TagCountContainer(_OLD_SAVE).to_dict()}")
    arena.close()


class Transcript:
    """Prints each wave, and each outcome of the player's abilities the first time it happens."""

    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self._told: set[str] = set()

    def __call__(self, what: str, *details: Any) -> None:
        if what in ("used", "refused") and details[0] is self._arena.player:
            line = verdict(details[0], details[1].name, details[3])
        elif what == "wave":
            line = f"wave {details[0]}"
        elif what in ("won", "lost"):
            line = f"the hero has {what}"
        else:
            return
        if line not in self._told:
            self._told.add(line)
            print(f"  {self._arena.time:6.1f} s  {line}")

    def sum_up(self) -> None:
        arena = self._arena
        print(
            f"After {arena.frame} frames: {arena.state}, wave {arena.wave}, {arena.kills} kills, "
            f"{max(0, arena.player.health):g} health"
        )
