import json
import math
import pickle
import random

import pytest

import gameplay_tags as gt
from gameplay_tags.abilities import (
    ENDLESS,
    Ability,
    AbilityComponent,
    AbilitySystem,
    Attribute,
    Aura,
    Effect,
    LiveRules,
    Mirror,
    Missile,
    Reaction,
    Recorder,
    RuleError,
    RuleLoopError,
    absorb,
    add,
    circle,
    hold_aura,
    multiply,
    parse_rules,
)
from tests.counting import calls_in

HEALTH, BLESSED, WET = "Stat.Health", "Effect.Chill", "Effect.Wet"
BLESSING = Effect("blessing", duration=1, grants=BLESSED)
BURN = Effect("burn", duration=1, period=0.25, changes=add(HEALTH, "-heat"), numbers={"heat": 1})
BLOW = Effect("blow", changes=add(HEALTH, -25))


@pytest.fixture
def spawn(system):
    def make(x=0, team="Team.Player", world=system):
        actor = AbilityComponent(world, gt.TagCountContainer(team or ()))
        actor.attributes.define({HEALTH: Attribute(100, min=0, fatal="State.Dead")})
        actor.position = (x, 0)
        return actor

    return make


def holding(effect=BLESSING, within=5, duration=ENDLESS, **fields):
    return Effect("halo", duration=duration, aura=Aura(effect, within, **fields))


def pool(**fields):
    fire = Effect("pool", duration=2, aura=Aura(BURN, 3, foes="Team", fixed=True), **fields)
    return Ability("ignite", aim="point", self_effects=fire, numbers={"heat": 2})


def blessed(*actors):
    return [actor.tags.has(BLESSED) for actor in actors]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, [False, True, True, True]),
        ({"friends": "Team"}, [True, True, False, False]),
        ({"foes": "Team"}, [False, False, True, False]),
        ({"target": "!Team.Enemy"}, [False, True, False, True]),
    ],
)
def test_an_aura_reaches_those_it_accepts_at_once_and_ends_with_its_effect(spawn, fields, expected):
    near, far = [spawn(), spawn(5), spawn(-5, "Team.Enemy"), spawn(1, None)], spawn(5.01)
    halo = near[0].apply(holding(**fields))
    assert blessed(*near, far) == [*expected, False]
    halo.remove()
    assert not any(blessed(*near))


@pytest.mark.parametrize("seed", range(6))
def test_auras_equal_plain_geometry_as_a_crowd_moves_changes_and_dies(system, spawn, seed):
    rng, teams = random.Random(seed), ["Team.Player", "Team.Enemy"]
    actors = [spawn(rng.uniform(0, 40), rng.choice(teams)) for _ in range(80)]
    reaches = {holder: rng.uniform(1, 9) for holder in actors[:8]}
    for holder, reach in reaches.items():
        holder.apply(holding(within=reach, foes="Team", target=f"!{WET}"))
    for _ in range(40):
        for actor in rng.sample(actors, rng.choice([0, 2, 60])):
            actor.position = (rng.uniform(0, 40), rng.uniform(0, 9), rng.random())
        system.update(0.01)
        for actor in rng.sample(actors, 6):  # These need no update.
            actor.tags.restore({rng.choice(teams): 1, WET: int(rng.random() < 0.2)})
            actor.attributes.set_base(HEALTH, rng.choice([0, 100, 100]))
        for actor in actors:
            expected = {
                holder
                for holder, reach in reaches.items()
                if math.dist(holder.position, actor.position) <= reach
                and holder.tags.has(teams[0]) != actor.tags.has(teams[0])
                and not (holder.tags.has("State.Dead") or actor.tags.has_any(["State.Dead", WET]))
            }
            sources = [one.source for one in actor.effects if one.name == "blessing"]
            assert (set(sources), len(sources)) == (expected, len(expected))


@pytest.mark.parametrize("frames", [1, 7, 30, 144])
def test_the_frame_rate_does_not_change_what_an_aura_deals(system, spawn, frames):
    mage, orc, troll = spawn(), spawn(1, "Team.Enemy"), spawn(2, "Team.Enemy")
    orc.apply(Effect("wet", duration=0.6, grants=WET))
    troll.apply(Effect("ward", duration=1.1, immunity="Damage"))
    mage.apply(Effect("doom", duration=1.9, period=1.9, changes=add(HEALTH, -100)))
    burn = Effect("burn", tags="Damage", duration=1, period=0.25, changes=add(HEALTH, -1))
    fire = holding(burn, foes="Team", target=f"!{WET}")
    mage.activate(Ability("ignite", cast_time=0.1, self_effects=fire))
    for _ in range(frames):
        system.update(3 / frames)
    assert (orc.attributes[HEALTH], troll.attributes[HEALTH]) == (95, 97)


def test_each_pool_stays_at_its_point_with_its_casts_numbers_and_its_own_cue(system, spawn):
    mage, orcs = spawn(), [spawn(x, "Team.Enemy") for x in (0, 10, 14)]
    marks, hits, ignite = {}, [], pool(cues="Cue.Burn")
    system.on_cue("Cue.Burn", start=lambda cue: marks.update({cue: cue.point}), stop=marks.pop)
    system.on_hit(hits.append)
    mage.activate(ignite, point=(9, 0))
    mage.activate(ignite, point=(12, 0), values={"heat": 1})
    mage.position = (50, 0)
    assert list(marks.values()) == [(9, 0, 0), (12, 0, 0)]
    assert [(cue.values["heat"], cue.effect.name) for cue in marks] == [(2, "pool"), (1, "pool")]
    system.update(3)
    assert ([orc.attributes[HEALTH] for orc in orcs], marks) == ([100, 76, 92], {})
    assert {(hit.source, hit.ability) for hit in hits} == {(mage, ignite)}


def test_a_pool_that_is_cast_again_moves_with_its_cue(system, spawn):
    mage, orc, marks = spawn(), spawn(10, "Team.Enemy"), {}
    system.on_cue("Cue.Burn", start=lambda cue: marks.update({cue: cue.point}), stop=marks.pop)
    ignite = pool(cues="Cue.Burn", max_stacks=1)
    for x, burns in ((10, 1), (20, 0)):
        mage.activate(ignite, point=(x, 0))
        assert (list(marks.values()), len(orc.effects)) == ([(x, 0, 0)], burns)


def test_every_spaces_the_looks_at_who_has_moved(system, spawn):
    paladin, hero, seen = spawn(), spawn(9), []
    paladin.apply(holding(every=0.5))
    hero.position = (1, 0)
    for _ in range(6):
        system.update(0.1)
        seen += blessed(hero)
    assert seen == [False] * 4 + [True] * 2


def test_a_reach_is_worked_out_once_unless_the_effect_is_live(system, spawn):
    hero, halo = spawn(7), Aura(BLESSING, "source.Stat.Health / 20")
    for is_live in (False, True):
        paladin = spawn()
        paladin.apply(Effect("halo", duration=9, aura=halo, live=is_live))
        paladin.attributes.set_base(HEALTH, 200)
        paladin.position = (0, 0)
        system.update(0)
        assert blessed(hero) == [is_live]


def test_in_a_game_of_turns_a_move_counts_at_the_next_action(system, spawn):
    hero, orc = spawn(20), spawn(21, "Team.Enemy")
    might = Effect("might", duration=1, outgoing=multiply(HEALTH, 2))
    gas = Effect("gas", duration=1, period=1, clock="Event.Hit", changes=add(HEALTH, -7))
    spawn().apply(holding(might))
    hero.position = (1, 0)
    hero.activate(Ability("strike", target_effects=BLOW), orc)
    system.update(1)
    spawn(40).apply(holding(gas))
    hero.position = (40, 0)
    hero.send_event("Event.Hit")
    assert (orc.attributes[HEALTH], hero.attributes[HEALTH]) == (50, 93)


@pytest.mark.parametrize("stacks", [1, 3])
@pytest.mark.parametrize("way", ["save", "fork", "undo"])
def test_a_spent_shield_stays_spent_until_its_holder_enters_again(system, spawn, way, stacks):
    shield = Effect("shield", duration=1, stacks=stacks, incoming=absorb(HEALTH, 30 / stacks))
    paladin, hero, halo = spawn(), spawn(1), holding(shield)
    paladin.apply(halo)
    hero.apply(BLOW)
    hero.apply(BLOW)
    if way == "save":
        saved = json.loads(json.dumps(system.save({"a": paladin, "b": hero})))
        system = AbilitySystem()
        paladin, hero = spawn(world=system), spawn(world=system)
        system.load(saved, {"a": paladin, "b": hero}, [halo])
    elif way == "fork":
        system = system.fork()
        hero = system.twin(hero)
    else:
        system.restore(system.fork())
    for x, health in ((1, 55), (9, 30), (1, 30)):
        hero.position = (x, 0)
        system.update(0.1)
        hero.apply(BLOW)
        assert hero.attributes[HEALTH] == health
    hero.position = (9, 0)
    system.update(0)
    assert hero.effects == []


def test_a_chance_is_rolled_once_for_each_entry(spawn):
    world = AbilitySystem(seed=3)
    paladin, crowd = spawn(world=world), [spawn(1, world=world) for _ in range(40)]
    paladin.apply(holding(Effect("luck", duration=1, grants=BLESSED, chance=0.5)))
    lucky = blessed(*crowd)
    for _ in range(9):
        paladin.position = (0, 0)
        world.update(0.1)
    assert blessed(*crowd) == lucky
    assert 8 < sum(lucky) < 32


def test_loading_only_the_holder_leaves_no_gap_and_runs_no_hook(system, spawn):
    heard = []
    blessing = Effect("blessing", duration=1, on_apply=heard.append, on_remove=heard.append)
    paladin, hero, halo = spawn(), spawn(1), holding(blessing)
    before = paladin.save()
    paladin.apply(halo)
    paladin.load(paladin.save(), [halo])
    system.update(1)
    assert heard == hero.effects != []
    paladin.load(before, [halo])
    system.update(0)
    assert (len(heard), hero.effects) == (2, [])


def test_a_fork_has_the_auras_that_the_game_holds(system, spawn):
    paladin, hero = spawn(), spawn(9)
    halo = hold_aura(paladin, Aura(BURN, 5), {"heat": 2})
    fork = system.fork()
    fork.twin(hero).position = (1, 0)
    fork.update(1)
    assert (fork.twin(hero).attributes[HEALTH], hero.attributes[HEALTH]) == (92, 100)
    system.restore(fork)
    system.update(1)
    halo.cancel()
    assert (hero.attributes[HEALTH], hero.effects) == (84, [])


def test_a_preview_has_a_pools_hits_and_not_those_of_older_auras(system, spawn):
    mage, orc = spawn(), spawn(30, "Team.Enemy")
    mage.apply(holding(BURN, 99))
    system.update(0.1)
    late = spawn(31, "Team.Enemy")
    preview = mage.preview(pool(), point=(30, 0))
    assert (preview.total(HEALTH, orc), preview.total(HEALTH, late)) == (-16, -16)


def test_auras_that_undo_each_other_are_stopped_with_an_error(spawn):
    hero = spawn(1)
    wet = Effect("wet", duration=1, grants=WET)
    spawn(0, "Class.Mage").apply(holding(target=f"Team & !{WET}"))
    with pytest.raises(RuleLoopError, match="blessing"):
        spawn(0, "Class.Mage").apply(holding(wet, target=BLESSED))
    hero.system.update(1)


RULES = """
effect.blessing = { duration = 1, modifiers = { attribute = "Stat.Health", add = 5 } }
effect.base = { duration = 9, aura = { effect = "blessing", within = 2, friends = "Team" } }
effect.halo = { extends = "base", aura = { within = 5 } }
"""


def test_an_aura_is_data_that_can_be_extended_pickled_and_reloaded(system, spawn):
    live, paladin, hero = LiveRules(parse_rules(RULES)), spawn(), spawn(4)
    assert pickle.loads(pickle.dumps(live.rules.effects["halo"])).aura.effect.name == "blessing"
    paladin.apply(live.rules.effects["halo"])
    (active,) = hero.effects
    live.replace(parse_rules(RULES.replace("add = 5", "add = 7")), [paladin, hero])
    assert (hero.effects, hero.attributes[HEALTH]) == ([active], 107)
    live.replace(parse_rules(RULES.replace("within = 5", "within = 3")), [paladin, hero])
    assert (hero.effects, paladin.attributes[HEALTH]) == ([], 105)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("duration = 1, modifiers", "changes", "is instant"),
        ('effect = "blessing"', 'effect = "blesing"', 'Did you mean "blessing"'),
        ("within = 2, ", "", '"within"'),
        ("within = 2", "within = -2", "from 0 up"),
        ("within = 2", "within = nan", "within"),
        ("duration = 9, ", "", "instant effect cannot have this"),
    ],
)
def test_a_bad_aura_is_refused_with_its_cause(system, old, new, message):
    with pytest.raises(RuleError, match=message):
        parse_rules(RULES.replace(old, new))


def test_a_fixed_aura_with_no_place_is_refused_and_nothing_changes(orc):
    with pytest.raises(RuleError, match="needs a cast's point"):
        orc.apply(holding(fixed=True))
    assert orc.effects == []


def test_making_many_auras_is_linear_and_an_idle_update_is_free(spawn):
    def make(count):
        world, halo = AbilitySystem(), holding(within=1.5)
        actors = []
        for x in range(count):
            actors.append(spawn(x, world=world))
            actors[-1].apply(halo)
        world.update(0.1)
        return world, actors

    assert calls_in(lambda: make(1000)) < 11 * calls_in(lambda: make(100))
    (large, _), (small, _) = make(300), make(3)
    assert calls_in(lambda: large.update(0.1)) == calls_in(lambda: small.update(0.1))


def test_a_replica_gets_pools_hits_and_what_it_needs_to_draw_them(system, spawn):
    crit = multiply(HEALTH, 2, marks="Hit.Critical")
    blast = Effect("blast", changes=add(HEALTH, "-size"), cues="Cue.Hit")
    bomb = Ability(
        "bomb",
        aim="point",
        foes="Team",
        numbers={"size": 4},
        missile=Missile(10, cues="Cue.Cast"),
        area=circle("size"),
        target_effects=blast,
    )
    keen, ignite = Effect("keen", duration=9, outgoing=crit), pool(cues="Cue.Burn")
    actors, far = [spawn(), spawn(10, "Team.Enemy")], AbilitySystem()
    replicas = [AbilityComponent(far) for _ in actors]
    mirrors = [Mirror(one, [bomb, keen, ignite], replicas.__getitem__) for one in replicas]
    recorders = [Recorder(one, actors.index) for one in actors]

    def listen(world, everyone):
        def note(cue):
            hit = cue.hit and (cue.hit.amount, cue.hit.raw, cue.hit.tags, cue.hit.ability)
            source = everyone.index(cue.source)
            log.add((cue.tag.name, source, cue.point, cue.values.get("size"), str(cue.effect), hit))

        log = set()
        world.on_cue("Cue", start=note, burst=note)
        world.on_hit(lambda hit: log.add((str(hit.effect), hit.amount, everyone.index(hit.target))))
        return log

    here, there = listen(system, actors), listen(far, replicas)
    for mirror, recorder in zip(mirrors, recorders, strict=True):
        mirror.apply(recorder.whole())
    actors[0].apply(keen)
    actors[0].activate(bomb, point=(8, 0))
    actors[0].activate(ignite, point=(9, 0))
    for _ in range(4):
        for mirror, recorder in zip(mirrors, recorders, strict=True):
            mirror.apply(recorder.changes() or recorder.whole())
        system.update(0.3)
    assert there == here
    marked = (-8, -4, gt.FrozenTagContainer("Hit.Critical"), bomb)
    assert {("Cue.Hit", 0, (8, 0, 0), 4, "blast", marked), ("burn", -4, 1)} < here
    assert ("Cue.Burn", 0, (9, 0, 0), None, "pool", None) in here


@pytest.mark.parametrize("frames_a_second", [1, 30, 60])
@pytest.mark.parametrize("period", [0.25, 1 / 11])
def test_a_pool_ticks_as_often_as_an_effect_of_its_duration(system, spawn, frames_a_second, period):
    burn = Effect("burn", duration=2, period=period, changes=add(HEALTH, -1))
    hero, inside, alight = spawn(), spawn(10, "Team.Enemy"), spawn(50, "Team.Enemy")
    fire = Effect("pool", duration=2, aura=Aura(burn, 3, foes="Team", fixed=True))
    hero.activate(Ability("ignite", aim="point", self_effects=fire), point=(10, 0))
    alight.apply(burn)
    for _ in range(3 * frames_a_second):
        system.update(1 / frames_a_second)
    assert inside.attributes[HEALTH] == alight.attributes[HEALTH] == 100 - round(2 / period)


def test_a_last_tick_may_end_the_pool_that_it_comes_from(system, spawn):
    def douse(active):
        hero.remove_effects(WET)

    burn = Effect("burn", duration=ENDLESS, period=2, changes=add(HEALTH, -1), on_tick=douse)
    hero, orc = spawn(), spawn(1, "Team.Enemy")
    fire = hero.apply(Effect("pool", duration=2, tags=WET, aura=Aura(burn, 3)))
    system.update(3)
    assert (orc.attributes[HEALTH], fire.why_ended, orc.effects) == (99, "removed", [])


def test_a_tooltip_in_a_game_of_turns_sees_that_an_aura_has_moved_away(spawn):
    chief, orc = spawn(), spawn(1)
    chief.apply(holding())
    shout = Ability("shout", description=f"{{count(source.{BLESSED})}}")
    assert orc.describe(shout) == "1"
    chief.position = (50, 0)
    assert orc.describe(shout) == "0"


@pytest.mark.parametrize("is_saved", [False, True])
def test_what_an_expiry_sets_off_happens_where_its_cast_was_aimed(system, spawn, is_saved):
    rules = parse_rules("""
        [ability.meteor]
        aim = "point"
        numbers = { damage = [1, 20], reach = 3 }
        self_effects = "falling"
        [effect.falling]
        duration = 1
        reactions = { on = "expired", activate = "impact", apply = "crater" }
        [ability.impact]
        aim = "point"
        numbers = { bonus = [0, 5] }
        area = { circle = 3 }
        target_effects = "blow"
        [effect.blow]
        changes = { attribute = "Stat.Health", add = "-damage - bonus" }
        [effect.crater]
        duration = 9
        aura = { effect = "chill", within = "reach", fixed = true }
        [effect.chill]
        duration = 1
        grants = "Effect.Chill"
    """)
    actors = {"hero": spawn(), "near": spawn(1), "left": spawn(-10), "right": spawn(10)}
    actors["hero"].give(rules.abilities["meteor"], rank=2)
    for x in (-10, 10):
        actors["hero"].activate("meteor", point=(x, 0))
    if is_saved:
        system.load(json.loads(json.dumps(system.save(actors))), actors, rules)
    system.update(2)
    assert [one.attributes[HEALTH] for one in actors.values()] == [100, 100, 75, 75]
    assert blessed(*actors.values()) == [False, False, True, True]


def test_a_preview_of_an_area_with_no_target_totals_all_of_its_victims(spawn):
    hero, orc, _ = spawn(), spawn(10), spawn(11)
    ball = Ability("ball", aim="point", area=circle(3), target_effects=BLOW, self_effects=BLOW)
    preview = hero.preview(ball, point=(10, 0))
    assert (preview.total(HEALTH), preview.total(HEALTH, hero)) == (-50, -25)
    assert hero.preview(ball, orc).total(HEALTH) == -25


def test_a_bomb_on_another_actor_does_not_keep_the_point_of_its_cast(system, spawn):
    crater = Effect("crater", duration=5, aura=Aura(BLESSING, 1, fixed=True))
    bomb = Effect("bomb", duration=1, reactions=Reaction("expired", apply=crater))
    hero, orc, at_first, at_last = spawn(), spawn(10), spawn(10), spawn(20)
    hero.activate(Ability("plant", target_effects=bomb), orc)
    orc.position = (20, 0)
    system.update(2)
    assert blessed(at_first, at_last) == [False, True]


def test_a_last_tick_may_refresh_the_pool_that_it_comes_from(system, spawn):
    burn = Effect("burn", duration=ENDLESS, period=2, on_tick=lambda _: hero.apply(fire))
    fire = Effect("pool", duration=2, max_stacks=1, aura=Aura(burn, 3))
    hero, orc = spawn(), spawn(1, "Team.Enemy")
    active = hero.apply(fire)
    system.update(3)
    assert active.time_left == 1
    orc.close()
    system.update(1)
    assert active.why_ended == "expired"
