"""Each rule of the arena, shown by pressing keys and stepping frames."""

from itertools import combinations

import pytest
from panda3d.core import Point3, Vec3

import panda_integration as pgt
from gameplay_tags import authoring
from gameplay_tags.abilities import HOOKS, fields_in_use
from sample_game.files import DATA, ROOT
from sample_game.simulation import brains

STUNNED = "State.CrowdControl.Stunned"


def lost(fighter):
    attributes = fighter.abilities.attributes
    return round(attributes.bounds("Stat.Health")[1] - attributes["Stat.Health"], 6)


def test_the_sample_is_clean_and_its_shipped_bake_is_up_to_date():
    assert (DATA / "GameplayTags.bytes").exists()
    assert authoring.check_project(authoring.Project(ROOT), unused=True) == []


def test_a_fireball_needs_the_class_tag_and_then_burns(match):
    brute = match.enemy()
    match.hero.tags.remove("Class.Mage")
    match.press("1", 1)
    assert (lost(brute), match.note("fireball")) == (0, "Needs Mage")
    match.hero.tags.add("Class.Mage")
    match.press("1", 1)
    assert (lost(brute), brute.tags.has("Effect.Burning")) == (24, True)
    assert (match.note("fireball"), match.hero.abilities.attributes["Stat.Mana"]) == ("1.0 s", 96)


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
    assert match.walk() > 0
    match.cast(priest, "roots", match.hero, 1.3)
    match.press("2")
    assert (match.walk(), lost(priest)) == (0, 5)


def test_a_water_shield_makes_fire_fail(match):
    priest = match.enemy("priest")
    match.cast(priest, "shield", priest, 0.6)
    match.press("1", 1)
    assert (lost(priest), priest.tags.has("Effect.Burning")) == (0, False)


def test_lightning_leaps_and_wet_puts_out_burning_and_conducts(match):
    near, far, beyond = match.enemy(), match.enemy(offset=-3.5), match.enemy(offset=14)
    match.press("4")
    assert (lost(near), lost(far), lost(beyond)) == (14, 14, 0)
    match.press("1", 4)
    assert near.tags.has("Effect.Burning")
    match.press("3")
    assert not near.tags.has("Effect.Burning")
    before = lost(near)
    match.press("4")
    assert (lost(near) - before, lost(far)) == (21, 28)


@pytest.mark.parametrize(("button", "damage", "radius"), [("mouse1", 24, 2.3), ("mouse3", 4, 3.5)])
def test_a_mouse_button_shows_the_area_and_casts_there_when_let_go(match, button, damage, radius):
    near, far, mark = match.enemy(offset=-2), match.enemy(offset=13), match.hud.aim_mark
    match.controls.pointer = Point3(40, -3, 0)
    match.base.messenger.send(button)
    match.step(seconds=1)
    assert (mark.is_hidden(), mark.get_sx(), lost(far)) == (False, pytest.approx(radius), 0)
    assert 11 < mark.get_x() <= 13
    match.base.messenger.send(f"{button}-up")
    match.step(seconds=1.5)
    assert (mark.is_hidden(), lost(near), lost(far)) == (True, 0, damage)


def test_a_critical_hit_is_double_and_is_shown_and_the_tooltip_has_the_numbers(match):
    priest = match.enemy("priest")
    match.hero.abilities.attributes.set_base("Stat.Crit", 100)
    match.press("space")
    numbers = [one.node().text for one in match.base.render.find_all_matches("sparks/+TextNode")]
    assert (lost(priest), numbers) == (22, ["-22!"])
    assert match.hud.tooltip.node().text.startswith("Sword: Cuts each foe in front for 11.")


def test_the_rules_are_all_data_but_for_the_smite(match):
    rules = match.rules
    every = [*rules.abilities.values(), *rules.effects.values(), *rules.actors.values()]
    hooked = [str(one.name) for one in every for _, kind, _ in fields_in_use(one) if kind in HOOKS]
    assert (hooked, [one for one in every if one.data]) == (["smite"], [])


def test_three_stacks_of_chill_freeze_and_allow_the_finisher(match):
    brute = match.enemy()
    for stacks in (1, 2):
        match.press("2", 0.7)
        match.press("6")
        assert brute.tags.count("Effect.Chill") == stacks
        assert match.notice() == "Finisher needs a foe who is stunned"
    match.press("2")
    assert (brute.tags.has(f"{STUNNED}.Frozen"), brute.tags.has("Effect.Chill")) == (True, False)
    match.press("6")
    assert lost(brute) == 15 + 60 * 0.8


def test_two_overlapping_stuns_end_with_the_later(match):
    for seconds in (0.6, 0.2):
        match.hero.abilities.apply(match.rules.effects["stun"])
        match.step(seconds=seconds)
    assert match.hero.tags.count(STUNNED) == 2
    match.step(seconds=0.8)
    assert (match.hero.tags.count(STUNNED), match.walk()) == (1, 0)
    match.step(seconds=0.6)
    assert match.walk() != 0


def test_cleanse_removes_a_whole_subtree(match):
    for name in ("stun", "root", "silence", "burning"):
        match.hero.abilities.apply(match.rules.effects[name])
    match.press("7")
    assert (match.hero.tags.has("State"), match.hero.tags.has("Effect.Burning")) == (False, True)


def test_a_zone_holds_its_effect_on_whoever_stands_in_it(match):
    match.hero.node.set_pos(pgt.find_actors("Zone.Lava")[0].get_pos())
    match.step(seconds=1.1)
    assert lost(match.hero) == 6
    match.hero.node.set_pos(pgt.find_actors("Zone.Water")[0].get_pos())
    match.step(seconds=1)
    assert (lost(match.hero), match.hero.tags.has("Effect.Wet")) == (6, True)
    match.hero.node.set_pos(0, 0, 0)
    match.step(seconds=2)
    assert (lost(match.hero), match.hero.tags.has("Effect.Wet")) == (0, False)


@pytest.mark.parametrize(("held", "damage"), [(0.5, 15), (1, 25), (3, 35)])
def test_a_smite_is_harder_for_being_held_and_fires_when_full(match, held, damage):
    priest = match.enemy("priest")
    match.base.messenger.send("f")
    match.step(seconds=held)
    match.base.messenger.send("f-up")
    match.step()
    assert lost(priest) == damage


def test_a_dash_has_two_charges_that_come_back_in_turn(match):
    titles = []
    for _ in range(3):
        match.press("q", 0.3)
        titles.append(match.hud.slots["dash"].title.node().text)
    assert titles == ["Dash x1", "Dash x0", "Dash x0"]
    assert match.hero.node.get_y() == pytest.approx(-3 + 2 * 22 * 0.2, abs=0.8)
    match.step(seconds=3.2)
    assert match.hud.slots["dash"].title.node().text == "Dash x1"


def test_a_kill_scores_heals_the_killer_and_clears_the_body(match):
    imp = match.arena.add_foe("imp", match.hero.node.get_pos() + Vec3(2, 0, 0))
    for fighter, health in ((imp, 1), (match.hero, 100)):
        fighter.abilities.attributes.set_base("Stat.Health", health)
    match.press("space", 1.5)
    assert (match.hero.abilities.attributes["Stat.Kills"], lost(match.hero)) == (1, 75)
    assert (match.arena.foes, list(match.stage.plates)) == ([], [match.hero])


@pytest.mark.parametrize("y", [-3, 9])
def test_no_plate_covers_another_when_foes_crowd_the_hero(match, y):
    match.hero.node.set_y(y)
    for number in range(12):
        foe = match.arena.add_foe(("imp", "brute")[number % 2], Vec3(number % 4, y - number / 6, 0))
        for name in ("wet", "chill", "long_stun")[: number % 4]:
            foe.abilities.apply(match.rules.effects[name])
    for _ in range(60):
        match.step()
        boxes = [one.back.get_tight_bounds(one.root.parent) for one in match.stage.plates.values()]
        assert len(boxes) == 13
        assert max(high.z for _, high in boxes) <= 10
        for (low, high), (other_low, other_high) in combinations(boxes, 2):
            overlap = high.fmin(other_high) - low.fmax(other_low)
            assert min(overlap.x, overlap.z) < 0


def test_each_of_a_crowd_minds_its_truly_nearest_foe(start, monkeypatch):
    match, brawl, errors = start(crowd=800), brains.brawl, []

    def check(brawler, foe):
        team = brawler.tags.filter("Crowd")
        foes = [o for o in match.arena.crowd if not o.tags.has_any(team)]
        here = brawler.node.get_pos()  # get_distance would fill Panda3D's cache of transforms.
        least = min((one.node.get_pos() - here).length() for one in foes)
        assert pgt.owner_of(foe) in foes
        errors.append((foe.get_pos() - here).length() - least)
        brawl(brawler, foe)

    monkeypatch.setattr(brains, "brawl", check)
    match.step(seconds=3)
    assert (len(errors), max(errors) < 1e-4) == (800 * 3, True)
    assert any(map(lost, match.arena.crowd))


def test_enemies_choose_targets_by_queries(match):
    priest, imp, brute = match.enemy("priest", 8), match.enemy("imp", 8.5), match.enemy("brute", 12)
    match.arena.foes.append(priest)
    match.step(seconds=6)
    assert [one.tags.has("Effect.WaterShield") for one in (priest, imp, brute)] == [
        True,
        False,
        True,
    ]


def test_losing_restarting_and_winning(match):
    match.hero.abilities.attributes.set_base("Stat.Health", 1)
    brute = match.enemy()
    match.cast(brute, "club", match.hero, 0.5)
    assert match.hud.banner.node().text == "Defeated"
    match.arena.foes.append(brute)
    match.arena.setup.waves, match.controls.bot = match.arena.setup.waves[:1], True
    match.press("r")
    assert (len(pgt.find_actors("Class")), lost(match.hero)) == (1, 0)
    match.step(seconds=25)
    assert match.hud.banner.node().text == "Victory"


def test_nothing_moves_while_the_game_is_paused(match):
    match.press("p")
    match.press("q")
    assert (match.walk(), match.hero.tags.has("Cooldown")) == (0, False)
    match.press("p")
    assert match.walk() > 0
