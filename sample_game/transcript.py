"""The game in words, for when there is no window."""

from direct.showbase.DirectObject import DirectObject
from panda3d.core import Vec3

import gameplay_tags as gt
import panda_integration as pgt
from gameplay_tags.abilities import AbilityComponent, Cast, Refusal
from sample_game import game_tags as tag
from sample_game.simulation import Arena, Fighter

_OLD_SAVE = {"State.Debuff.Stun": 1}  # gameplay-tags: ignore


def verdict(fighter: Fighter, ability: str, answer: Cast | Refusal) -> str:
    if isinstance(answer, Refusal):
        return f"{fighter.kind.name} uses {ability}: refused ({answer.reason.value}). {answer}"
    return f"{fighter.kind.name} uses {ability}: allowed"


def play_scripted_round(arena: Arena) -> None:
    """Two actors, and the rules that gate a fireball. The match then starts afresh."""
    hero, brute = arena.player, arena.add_foe("brute", Vec3(0, -1, 0))

    def attempt(fighter: Fighter, name: str, target: Fighter) -> None:
        answer = fighter.abilities.activate(fighter.rules.abilities[name], target.abilities)
        print("  " + verdict(fighter, name, answer))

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
    for name in ("fireball", "finisher", "bash", "finisher"):
        attempt(hero, name, brute)
    print(f"  an old save of {_OLD_SAVE} loads as {gt.TagCountContainer(_OLD_SAVE).to_dict()}")
    arena.start(arena.seed)


class Transcript(DirectObject):
    """Prints each wave, and each outcome of the hero's abilities the first time that it happens."""

    def __init__(self, hero: Fighter, match: AbilityComponent) -> None:
        super().__init__()
        self._hero, self._match, self._start = hero, match, match.system.time
        self._told: set[object] = set()
        self.accept(Fighter.ANSWER_EVENT, self._tell_answer)
        match.attributes.watch(tag.MATCH_WAVE, lambda n: self._say(f"wave {n:g}") if n else None)
        match.tags.watch(tag.MATCH_OVER, self._tell_result)

    def _tell_answer(self, ability: str, answer: Cast | Refusal) -> None:
        outcome = (ability, answer.tags) if isinstance(answer, Refusal) else ability
        if outcome not in self._told:
            self._told.add(outcome)
            self._say(verdict(self._hero, ability, answer))

    def _tell_result(self, is_over: bool) -> None:
        if is_over:
            self._say(f"the hero has {_result(self._match)}")

    def _say(self, line: str) -> None:
        print(f"  {self._match.system.time - self._start:6.1f} s  {line}", flush=True)


def sum_up(arena: Arena) -> None:
    match, stats = arena.match, arena.player.abilities.attributes
    score = f"wave {match.attributes[tag.MATCH_WAVE]:g}, {stats[tag.STAT_KILLS]:g} kills"
    score += f", {stats[tag.STAT_HEALTH]:.0f} health"
    print(f"After {arena.frame} frames: {_result(match) if arena.is_over else 'playing'}, {score}")


def _result(match: AbilityComponent) -> str:
    return "won" if match.tags.has(tag.MATCH_OVER_WON) else "lost"
