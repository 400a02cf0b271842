import pytest
from panda3d.core import Vec3

import panda_integration as pgt
from sample_game.controls import Controls, HostKeys
from sample_game.files import DATA
from sample_game.simulation import Arena, Setup
from sample_game.view import Hud, Stage


class Match:
    """The game as its host has it, with the keys, the stage and the bar."""

    def __init__(self, base, step, seed=0, crowd=0, bot=False):
        self.base, self.step = base, step
        self.arena = Arena(Setup(base.render), seed, crowd)
        self.hero, self.rules = self.arena.player, self.arena.setup.rules
        self.stage = Stage(base, self.arena.setup, pgt.enable_editor())
        self.controls = Controls(self.hero, bot=bot)
        self.hud = Hud(self.stage, self.controls)
        HostKeys(self.arena)

    def enemy(self, kind="brute", offset=2):
        """One that does only what a test tells it to."""
        fighter = self.arena.add_foe(kind, self.hero.node.get_pos() + Vec3(offset, 0, 0))
        self.arena.foes.remove(fighter)
        return fighter

    def press(self, key, seconds=0):
        self.base.messenger.send(key)
        self.base.messenger.send(f"{key}-up")
        self.step(1 + round(seconds * 60))

    def cast(self, fighter, ability, target, seconds):
        assert fighter.abilities.activate(ability, target.abilities)
        self.step(seconds=seconds)

    def note(self, ability):
        return self.hud.slots[ability].note.node().text

    def notice(self):
        return self.hud.notice.node().text

    def walk(self):
        start = self.hero.node.get_x()
        self.press("a")
        return start - self.hero.node.get_x()


@pytest.fixture
def start(showbase, step):
    pgt.install(showbase, baked=DATA / "GameplayTags.bytes")
    return lambda **options: Match(showbase, step, **options)


@pytest.fixture
def match(start):
    """A game whose waves wait, and whose hero has no luck."""
    made = start()
    made.arena.match.tags.add("Match.Waiting")
    made.hero.abilities.attributes.set_base("Stat.Crit", 0)
    made.step()
    return made
