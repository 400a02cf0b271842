"""Each rule of the arena, shown by pressing keys and stepping frames."""

import pytest

import panda_integration as pgt
from gameplay_tags import authoring
from sample_game.files import DATA, ROOT
from sample_game.game import Game

STUNNED = "State.CrowdControl.Stunned"


class Match:
    """A game whose waves wait, and whose enemies do only what a test tells them to."""

    def __init__(self, base, step):
        self.base, self.step, self.game = base, step, Game(base)
        self.arena, self.hero = self.game.arena, self.game.arena.player
        step()
        self.arena.next_arrival = float("inf")

    def enemy(self, kind="brute", offset=2):
        fighter = self.arena.spawn(kind, "Team.Enemy", self.hero.at + offset)
        self.arena.fighters.remove(fighter)
        return fighter

    def press(self, key, seconds=0):
        self.base.messenger.send(key)
        self.base.messenger.send(f"{key}-up")
        self.step(1 + round(seconds * 60))

    def cast(self, fighter, ability, target, seconds):
        assert self.arena.use(fighter, self.arena.rules.abilities[ability], target)
        self.step(seconds=seconds)

    def note(self, ability):
        return self.game.hud.slots[ability].note.node().text

    def walk(self):
        start = self.hero.at
        self.press("a")
        return start - self.hero.at


def lost(fighter):
    return fighter.kind.health - fighter.health


@pytest.fixture
def match(showbase, step):
    pgt.install(showbase, baked=DATA / "GameplayTags.bytes")
    return Match(showbase, step)


def test_the_sample_is_clean_and_its_shipped_bake_is_up_to_date():
    assert (DATA / "GameplayTags.bytes").exists()
    assert authoring.check_project(authoring.Project(ROOT), unused=True) == []


def test_a_fireball_needs_the_class_tag_and_then_burns(match):
    brute = match.enemy()
    match.hero.tags.remove("Class.Mage")
    match.press("1", 1)
    assert (lost(brute), match.note("fireball")) == (0, "Needs Mage")
    pgt.reset(match.hero.node)
    match.press("1", 1)
    assert (lost(brute), brute.tags.has("Effect.Burning"), match.note("fireball")) == (
        24,
        True,
        "1.0 s",
    )


def test_a_stun_interrupts_and_blocks_casting(match):
    brute = match.enemy()
    match.cast(brute, "slam", match.hero, 0.8)
    match.press("1")
    assert match.hero.tags.has("State.Casting")
    match.step(seconds=0.3)
    match.press("2", 0.5)
    assert (lost(brute), match.note("frost"), match.walk()) == (0, "Stunned", 0)


def test_silence_blocks_spells_but_not_the_sword(match):
    hexer = match.enemy("hexer")
    match.cast(hexer, "hex", match.hero, 1.3)
    match.press("2")
    assert (lost(hexer), match.note("frost")) == (0, "Silenced")
    match.press("space")
    assert lost(hexer) == 11


def test_a_root_blocks_movement_but_not_spells(match):
    priest = match.enemy("priest")
    assert match.walk().real > 0
    match.cast(priest, "roots", match.hero, 1.3)
    match.press("2")
    assert (match.walk(), lost(priest)) == (0, 5)


def test_a_water_shield_makes_fire_fail(match):
    priest = match.enemy("priest")
    match.cast(priest, "shield", priest, 0.6)
    match.press("1", 1)
    assert (lost(priest), priest.tags.has("Effect.Burning")) == (0, False)


def test_wet_puts_out_burning_and_lets_lightning_chain(match):
    near, far = match.enemy(), match.enemy(offset=6)
    match.press("4")
    assert (lost(near), lost(far)) == (28, 0)
    match.press("1", 4)
    assert near.tags.has("Effect.Burning")
    match.press("3")
    assert not near.tags.has("Effect.Burning")
    match.press("4")
    assert lost(far) == 4 + 28


def test_three_stacks_of_chill_freeze_and_allow_the_finisher(match):
    brute = match.enemy()
    for stacks in (1, 2):
        match.press("2", 0.7)
        match.press("6")
        assert (brute.tags.count("Effect.Chill"), match.note("finisher")) == (
            stacks,
            "Foe not stunned",
        )
    match.press("2")
    assert (brute.tags.has(f"{STUNNED}.Frozen"), brute.tags.has("Effect.Chill")) == (True, False)
    match.press("6")
    assert lost(brute) == 15 + 60


def test_two_overlapping_stuns_end_with_the_later(match):
    for seconds in (0.6, 0.2):
        match.hero.abilities.apply(match.arena.rules.effects["stun"])
        match.step(seconds=seconds)
    assert match.hero.tags.count(STUNNED) == 2
    match.step(seconds=0.8)
    assert (match.hero.tags.count(STUNNED), match.walk()) == (1, 0)
    match.step(seconds=0.6)
    assert match.walk() != 0


def test_cleanse_removes_a_whole_subtree(match):
    for name in ("stun", "root", "silence", "burning"):
        match.hero.abilities.apply(match.arena.rules.effects[name])
    match.press("7")
    assert (match.hero.tags.has("State"), match.hero.tags.has("Effect.Burning")) == (False, True)


def test_zones_carry_persistent_tags_and_act(match):
    for zone, effect in (("Zone.Lava", "Effect.Burning"), ("Zone.Water", "Effect.Wet")):
        node = pgt.find_actors(zone)[0]
        match.hero.place(complex(node.get_x(), node.get_y()))
        match.step(seconds=0.5)
        assert (node.get_tag("gameplay_tags"), match.hero.tags.filter("Effect").to_names()) == (
            zone,
            [effect],
        )


def test_enemies_choose_targets_by_queries(match):
    priest, imp, brute = match.enemy("priest", 8), match.enemy("imp", 8.5), match.enemy("brute", 12)
    match.arena.fighters.append(priest)
    match.step(seconds=6)
    assert [one.tags.has("Effect.WaterShield") for one in (priest, imp, brute)] == [
        True,
        False,
        True,
    ]


def test_losing_restarting_and_winning(match):
    match.hero.health = 1
    match.cast(match.enemy(), "club", match.hero, 0.5)
    assert match.game.hud.banner.node().text == "Defeated"
    match.press("r")
    arena = match.game.arena
    assert (len(pgt.find_actors("Class")), arena.player.health) == (1, arena.player.kind.health)
    arena.setup.waves, arena.bot = arena.setup.waves[:1], True
    match.step(seconds=25)
    assert match.game.hud.banner.node().text == "Victory"
