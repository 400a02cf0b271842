import cmath
import json
import math
import random

import pytest

import gameplay_tags as gt
from gameplay_tags import wire
from gameplay_tags.abilities import (
    ENDLESS,
    Ability,
    AbilityComponent,
    AbilitySystem,
    Attribute,
    Effect,
    Mirror,
    Missile,
    Reaction,
    Reason,
    Recorder,
    RuleError,
    add,
    chain,
    circle,
    cone,
    line,
    parse_rules,
    tune,
)
from tests.abilities.fights import HEALTH, MANA

HIT = Effect("hit", changes=add(HEALTH, -10))


@pytest.fixture
def spawn(system):
    def spawn(at, team="Team.Enemy"):
        actor = AbilityComponent(system, gt.TagCountContainer(team or ()))
        actor.attributes.define({HEALTH: Attribute(30, min=0, fatal="State.Dead"), MANA: 9})
        actor.position = at
        return actor

    return spawn


def lost(*actors):
    return [30 - actor.attributes[HEALTH] for actor in actors]


@pytest.mark.parametrize("seed", range(25))
def test_each_shape_agrees_with_plain_geometry(spawn, seed):
    rng = random.Random(seed)

    def anywhere():
        return complex(rng.uniform(-10, 10), rng.uniform(-10, 10))

    def lifted(z):
        """The plane is tilted, so that all three coordinates count."""
        return z.real, 0.6 * z.imag, 0.8 * z.imag

    home, aim, size, spread = anywhere(), anywhere(), rng.uniform(3, 12), rng.uniform(1, 6)
    hero = spawn(lifted(home), "Team.Player")
    foes = {spawn(lifted(at)): at for at in [anywhere() for _ in range(60)]}

    def turned(at):
        return (at - home) / cmath.rect(1, cmath.phase(aim - home))

    def hit_by(area, target=None):
        ability = Ability("a", aim="point", foes="Team", area=area)
        return hero.activate(ability, target, point=lifted(aim)).targets

    def nearest_to(centre, test):
        return sorted([one for one in foes if test(foes[one])], key=lambda f: abs(foes[f] - centre))

    def in_cone(at):
        return abs(at - home) <= size and abs(cmath.phase(turned(at))) <= math.radians(25 * spread)

    def in_line(at):
        return 0 <= turned(at).real <= size and abs(turned(at).imag) <= spread / 2

    assert hit_by(circle(size)) == nearest_to(aim, lambda at: abs(at - aim) <= size)
    assert hit_by(cone(size, degrees=50 * spread)) == nearest_to(home, in_cone)
    assert hit_by(line(size, width=spread, most=3)) == nearest_to(home, in_line)[:3]
    struck = [next(iter(foes))]
    while len(struck) < 6:
        last = foes[struck[-1]]
        near = nearest_to(last, lambda at, last=last: abs(at - last) <= spread)
        if not (new := [one for one in near if one not in struck]):
            break
        struck.append(new[0])
    assert hit_by(chain(6, leap=spread), struck[0]) == struck


def test_edges_are_included(spawn):
    hero, corner, edge = spawn((0.1, 0), "Team.Player"), spawn((0.4, 0.3)), spawn((0.1, 0.3))
    for area, expected in (
        (cone(1, degrees=90), [corner]),
        (line(0.3, width=0.6), [edge, corner]),
        (circle(0.3), [corner]),
    ):
        assert (
            hero.activate(Ability("a", aim="point", area=area), point=(0.4, 0)).targets == expected
        )


def test_one_ability_serves_both_sides_and_passes_over_the_dead(spawn):
    hero, pet = spawn((0, 0), "Team.Player"), spawn((1, 0), "Team.Player")
    orc, crate, corpse = spawn((2, 0)), spawn((3, 0), None), spawn((1, 1))
    corpse.attributes.set_base(HEALTH, 0)
    nova, mend = (Ability("a", area=circle(9), **{side: "Team"}) for side in ("foes", "friends"))
    assert (hero.activate(nova).targets, orc.activate(nova).targets) == ([orc], [pet, hero])
    assert hero.activate(mend).targets == [hero, pet]
    assert hero.activate(Ability("all", area=circle(9))).targets == [pet, orc, crate]
    assert str(hero.activate(Ability("jab", foes="Team"), pet)) == "Needs a foe."


def test_range_is_tuned_and_checked_again_at_execution(system, spawn):
    hero, orc, far = spawn((0, 0), "Team.Player"), spawn((3, 4)), spawn((7, 0))
    hero.give(Ability("shot", range=5, foes="Team", cast_time=1, target_effects=HIT))
    assert (hero.status("shot", far).refusal.reason, bool(hero.status("shot"))) == (
        Reason.RANGE,
        True,
    )
    assert hero.targets_for("shot") == [orc]
    cast = hero.activate("shot", orc)
    orc.position = (3, 4.1)
    system.update(1)
    assert (cast.was_cancelled, lost(orc)) == (True, [0])
    hero.apply(Effect("scope", duration=ENDLESS, tunes=tune("range", percent=40)))
    assert hero.targets_for("shot") == [orc, far]


BEAM = """
[ability.beam]
aim = "point"
range = 6
foes = "Team"
area = { line = "2 * length", width = 1 }
numbers = { length = 3 }
channel_time = 2
period = 1
tick_effects = "sear"
[effect.sear]
changes = { attribute = "Stat.Health", add = -10 }
"""


def test_a_beam_from_a_file_can_be_turned_saved_forked_and_previewed(system, spawn):
    hero, east, north = spawn((0, 0), "Team.Player"), spawn((5, 0)), spawn((0, 5))
    hero.give(parse_rules(BEAM).abilities["beam"])
    assert str(hero.activate("beam")) == "Needs a point."
    assert hero.preview("beam", point=(1, 0)).total(HEALTH, east) == -20
    cast = hero.activate("beam", east)
    system.update(1)
    assert (cast.aim_at((0, 1)), cast.aim_at((9, 0)).reason) == (None, Reason.RANGE)
    actors, fork = {"hero": hero, "east": east, "north": north}, system.fork()
    saved = system.save(actors)
    north.position = (50, 50)
    system.load(saved, actors)
    for world in (system, fork):
        world.update(1)
        assert lost(world.twin(east), world.twin(north)) == [10, 10]


def test_an_explosion_on_a_kill_needs_no_hook(spawn):
    hero, mobs = spawn((0, 9), "Team.Player"), [spawn((x, 0)) for x in (0, 2, 4, 6, 9)]
    slay = Effect("slay", changes=add(HEALTH, -30))
    blast = Ability("blast", aim="point", foes="Team", area=circle(2), target_effects=slay)
    hero.apply(Effect("volatile", duration=ENDLESS, reactions=Reaction("killed", activate=blast)))
    mobs[0].apply(slay, hero)
    assert lost(*mobs) == [30, 30, 30, 30, 0]


def test_a_bad_or_missing_place_is_a_clear_error_and_changes_nothing(system, spawn):
    hero, ghost = spawn((1, 2, 3)), AbilityComponent(system)
    ghost.attributes.define({MANA: 9})
    nova = Ability("nova", cost={MANA: 1}, area=circle(3))
    for bad in ((math.nan, 0, 0), (0, math.inf), (1,), "ab", 3):
        with pytest.raises(gt.GameplayTagError, match="point"):
            hero.position = bad
        with pytest.raises(gt.GameplayTagError, match="point"):
            hero.activate(nova, point=bad)
    with pytest.raises(RuleError, match="owner's position"):
        ghost.activate(nova)
    assert (hero.position, hero.attributes[MANA], ghost.attributes[MANA]) == ((1, 2, 3), 9, 9)


def shooting(**missile):
    flying = Missile(**{"speed": 37, "radius": 0.9, "cues": "Cue.Cast"} | missile)
    return Ability("shot", aim="point", foes="Team", missile=flying, target_effects=HIT)


@pytest.mark.parametrize("seed", range(12))
def test_a_missile_hits_the_same_actors_at_any_rate_across_a_save_and_in_a_fork(
    system, spawn, seed
):
    rng, shot = random.Random(seed), shooting(pierce=seed % 4, speed=[37, 900][seed % 2])
    hero = spawn((0, 0), "Team.Player")
    foes = [spawn((rng.uniform(1, 30), rng.uniform(-3, 3))) for _ in range(20)]
    in_the_way = sorted(foe.position for foe in foes if abs(foe.position[1]) <= 0.9)
    expected = [10 * (foe.position in in_the_way[: 1 + seed % 4]) for foe in foes]
    actors = {str(number): actor for number, actor in enumerate([hero, *foes])}
    hero.activate(shot, point=(31, 0))
    system.update(rng.uniform(0, 0.3))
    saved = json.loads(json.dumps(system.save(actors)))
    for rate in (1, 7, 144):
        system.load(saved, actors, shot)
        for world in (system.fork(), system):
            for _ in range(rate):
                world.update(1 / rate)
            assert (lost(*map(world.twin, foes)), world.twin(hero).missiles) == (expected, [])


@pytest.mark.parametrize("fate", ["walks", "is reset", "outlives its foe"])
def test_a_missile_follows_its_target_but_not_into_its_next_life(system, spawn, fate):
    hero, orc, between = spawn((0, 0), "Team.Player"), spawn((10, 0)), spawn((5, 0))
    hero.activate(Ability("dart", missile=Missile(10), target_effects=HIT), orc)
    system.update(0.5)
    orc.position = (5, 10)
    if fate == "is reset":
        orc.reset()
    elif fate == "outlives its foe":
        hero.attributes.set_base(HEALTH, 0)
    system.update(0.99)
    assert lost(orc) == [0]
    system.update(0.01)
    assert lost(orc, between) == [0 if fate == "is reset" else 10, 0]


def test_a_missile_from_a_file_bursts_at_a_wall(system, spawn):
    rules = parse_rules(
        BEAM
        + """[ability.bomb]
    aim = "point"
    missile = { speed = "5 * rank" }
    area = { circle = 2 }
    target_effects = "sear"
    """
    )
    hero, near, far = spawn((0, 0)), spawn((4, 1)), spawn((9, 1))
    assert hero.preview(rules.abilities["bomb"], point=(9, 0)).total(HEALTH, far) == -10
    system.walls = lambda start, end: (5, 0) if start[0] < 5 <= end[0] else None
    hero.activate(rules.abilities["bomb"], point=(9, 0))
    system.update(9)
    assert lost(near, far) == [10, 0]


def test_a_replica_shows_each_missile_where_it_is(system, spawn):
    hero, shot, shown = spawn((0, 0)), shooting(speed=10), []
    replica, codec = AbilityComponent(AbilitySystem()), wire.UpdateCodec(wire.Build([shot]))
    replica.system.on_cue("Cue", shown.append, shown.remove)
    recorder, mirror = Recorder(hero, {}.get), Mirror(replica, [shot], {}.get)
    for x in (4, 8):
        hero.activate(shot, point=(x, 0))
    seen = []
    for _ in range(4):
        if update := recorder.changes():
            mirror.apply(codec.decode(codec.encode(update)))
        seen.append([(cue.point[0], round(cue.missile.position[0], 1)) for cue in shown])
        for world in (system, replica.system):
            world.update(0.3)
    assert seen == [[(4, 0), (8, 0)], [(4, 3), (8, 3)], [(8, 6)], []]
