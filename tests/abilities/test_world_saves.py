import copy
import dataclasses
import json
import random

import pytest

import gameplay_tags as gt
from gameplay_tags.abilities import (
    ENDLESS,
    Ability,
    AbilityComponent,
    AbilitySystem,
    Effect,
    RuleError,
    add,
    cooldown,
)
from tests.abilities.fights import BOLT, BURN, HEALTH, MANA, RULES, STATS, STUN, Fight, readings
from tests.abilities.test_mirror import places

pytestmark = pytest.mark.usefixtures("system")


def through_json(value):
    return json.loads(json.dumps(value, allow_nan=False))


def state(fight):
    return [readings(actor) for actor in fight.actors.values()]


@pytest.mark.parametrize("seed", range(120))
def test_a_saved_fight_goes_on_exactly_as_one_that_was_not(seed):
    straight, loaded = Fight(), Fight()
    straight.play(seed, random.Random(seed).randrange(120))
    if seed % 2:
        loaded.play(-seed, 40)
    loaded.world.load(through_json(straight.world.save(straight.actors)), loaded.actors, RULES)
    assert state(loaded) == state(straight)
    for fight in (straight, loaded):
        fight.log.clear()
        fight.play(seed + 0.5, 80)
        fight.world.update(20)
    assert loaded.log == straight.log
    assert state(loaded) == state(straight)


def test_a_component_saves_all_that_needs_no_other_actor(system, hero, troll):
    hero.give(BOLT)
    hero.apply(BURN, hero)
    hero.apply(STUN, troll).remove()
    hero.activate("bolt", hero, values={"charge": 2})
    system.update(0.2)
    later = AbilityComponent(AbilitySystem())
    later.attributes.define(STATS)
    later.system.update(50)
    later.load(through_json(hero.save()), RULES)
    for _ in range(20):
        assert readings(later, 6) == readings(hero, 6)
        for world in (system, later.system):
            world.update(0.2)


def test_a_running_coroutine_is_saved_as_cancelled(system, hero):
    async def hold(cast):
        await cast.released()

    late = cooldown("Cooldown.Dash", 3, starts="end")
    hero.give(Ability("hold", owned="State.Casting", cooldown=late, cast_time=1, run=hold))
    hero.activate("hold")
    assert system.can_save
    system.update(1)
    assert not system.can_save
    system.load(system.save({"hero": hero}), {"hero": hero})
    assert (hero.casts, hero.tags.to_names(), system.can_save) == ([], ["Cooldown.Dash"], True)


def test_actors_outside_the_save_keep_their_time(system, hero, troll):
    saved = system.save({"hero": hero})
    system.update(100)
    cast = troll.activate(Ability("beam", channel_time=ENDLESS))
    stun = troll.apply(STUN)
    system.update(0.25)
    system.load(saved, {"hero": hero})
    assert (system.time, stun.time_left, cast.elapsed) == pytest.approx((0, 0.45, 0.25))
    system.update(0.45)
    assert not stun.is_active


def test_a_source_that_was_left_out_counts_as_ended(system, hero, troll):
    hero.apply(BURN, troll)
    system.load(through_json(system.save({"hero": hero})), {"hero": hero}, BURN)
    system.update(0.3)
    assert hero.effects[0].source.is_closed
    assert hero.attributes[HEALTH] == pytest.approx(100 - 4 / 7)


def test_payloads_are_saved_or_refused_by_name(system, hero, troll):
    actors, payload = (
        {"hero": hero, "troll": troll},
        {"at": (1, 2), "who": [troll, gt.request(MANA)]},
    )
    hero.apply(STUN, payload=payload)
    system.load(through_json(system.save(actors)), actors, [STUN])
    assert hero.effects[0].payload == payload
    hero.apply(STUN, payload=[object()])
    with pytest.raises(RuleError, match='"stun" holds a object'):
        system.save(actors)


def test_a_save_and_a_load_from_a_listener_wait_for_the_step(system, hero):
    actors, saves = {"hero": hero}, []
    hero.on_event("Event.Hit", lambda _: system.save(actors))
    with pytest.RaisesGroup(pytest.RaisesExc(RuleError, match="defer")):
        hero.send_event("Event.Hit")
    saves.append(system.save(actors))
    hero.tags.watch("State.Dead", lambda dead: dead and system.load(saves[0], actors))
    hero.apply(Effect("doom", duration=9, period=1, changes=add(HEALTH, -60)))
    system.update(5)
    assert (hero.attributes[HEALTH], hero.effects, system.time) == (100, [], 3)


def test_renamed_attributes_follow_their_redirects_and_unknown_things_are_handed_over(system, hero):
    hero.give(BOLT)
    hero.tags.add("Team")
    hero.attributes.set_base(HEALTH, 40)
    hero.apply(BURN, hero)
    saved = through_json(system.save({"hero": hero, "ghost": AbilityComponent(system)}))
    later = gt.TagRegistry()
    later.register(["Stat.Life", "Effect.Fire"])
    later.add_redirects({HEALTH: "Stat.Life"})
    with gt.use_registry(later):
        actor, unknown = AbilityComponent(AbilitySystem()), {}
        actor.attributes.define({"Stat.Life": 100})
        burn = Effect("burn", duration=2, period=0.3, changes=add("Stat.Life", "0 - 1"))
        with pytest.raises(RuleError, match='"ghost"'):
            actor.system.load(saved, {"hero": actor}, [burn])
        actor.system.load(saved, {"hero": actor}, [burn], on_unknown=unknown.update)
        actor.system.update(0.3)
        assert actor.attributes["Stat.Life"] == pytest.approx(40 - 4 / 7)
    assert (unknown["hero"]["tags"], unknown["hero"]["abilities"]) == ({"Team": 1}, ["bolt"])
    assert (MANA in unknown["hero"]["attributes"], "ghost" in unknown) == (True, True)


def test_a_definition_that_changed_since_the_save_applies_today(system, hero):
    hero.apply(BURN, hero)
    hero.apply(BURN, hero)
    patched = dataclasses.replace(BURN, max_stacks=1, changes=[add(MANA, "-target.Stat.Power")])
    system.load(system.save({"hero": hero}), {"hero": hero}, [patched])
    system.update(0.3)
    assert (hero.attributes[HEALTH], hero.attributes[MANA]) == (100, 46)


def test_a_bad_save_changes_nothing_and_says_what_is_wrong():
    fight = Fight()
    hero = fight.actors["a"]
    hero.apply(BURN, hero, payload=(1,))
    hero.activate(BOLT, hero, values={"charge": 1})
    actors = {"a": hero}
    good, refused = through_json(fight.world.save(actors)), 0
    before = readings(hero)
    for *path, last in places(good):
        for wrong in ("Nope", -1, 1e300, float("nan"), [], {}, None):
            saved = part = copy.deepcopy(good)
            for key in path:
                part = part[key]
            part[last] = wrong
            try:
                fight.world.load(saved, actors, RULES)
            except (RuleError, gt.UnknownTagError):
                refused += 1
                assert readings(hero) == before
            else:
                fight.world.load(good, actors, RULES)
    assert refused > 300
    for saved, message in [
        (hero.save(), "one component"),
        (good | {"actors": {"a": good["actors"]["a"] | {"last_id": 0}}}, 'of "a" have IDs'),
        (good | {"actors": {}}, 'no actor "a"'),
    ]:
        with pytest.raises(RuleError, match=message):
            fight.world.load(saved, actors, RULES)
    with pytest.raises(RuleError, match=r'of "a" has unknown effects: .*"burn"'):
        fight.world.load(good, actors)


def test_definitions_that_share_a_name_load_as_themselves(system, hero, troll):
    twice = Ability("dash", cooldown=cooldown("Cooldown.Dash", 4, charges=2))
    once = Ability("dash", cooldown=cooldown("Cooldown.Dash", 9))
    for actor, dash in ((hero, twice), (troll, once)):
        actor.give(dash)
        actor.activate("dash")
    hero.activate("dash")
    world = AbilitySystem()
    actors = {name: AbilityComponent(world) for name in "ab"}
    saved = through_json(system.save({"a": hero, "b": troll}))
    world.load(saved, actors, [twice, once], on_unknown=len)
    assert [actor.abilities for actor in actors.values()] == [[twice], [once]]
    assert actors["a"].status("dash").charges == 0


@pytest.mark.parametrize("is_listed", [True, False])
def test_an_actor_that_had_ended_is_still_ended_and_its_numbers_can_be_read(is_listed):
    blast = Effect("blast", changes=add(HEALTH, "-source.Stat.Power"))
    fuse = Effect("fuse", duration=1, on_remove=lambda a: a.component.apply(blast, a.source))
    fights = Fight(), Fight()
    named = [{n: fight.actors[n] for n in ("ab" if is_listed else "a")} for fight in fights]
    fights[0].actors["a"].apply(fuse, fights[0].actors["b"])
    fights[0].actors["b"].close()
    fights[1].world.load(through_json(fights[0].world.save(named[0])), named[1], fuse)
    assert fights[1].actors["a"].effects[0].source.is_closed
    fights[1].world.update(1)
    assert fights[1].actors["a"].attributes[HEALTH] == 96


def test_a_finally_can_leave_nothing_in_a_loaded_game(system, hero):
    async def run(cast):
        try:
            await cast.wait(5)
        finally:
            hero.activate(Ability("recover", cast_time=5))

    saved = system.save({"hero": hero})
    hero.activate(Ability("swing", run=run))
    system.load(saved, {"hero": hero})
    assert hero.casts == []
