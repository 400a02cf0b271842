import json
from dataclasses import replace

import pytest

import gameplay_tags as gt
import panda_integration as pgt
from gameplay_tags.abilities import (
    ENDLESS,
    Ability,
    AbilityComponent,
    Attribute,
    Aura,
    Effect,
    absorb,
    add,
    circle,
)
from panda_integration.space import surveys

HEALTH, POWER, BLESSED = "Stat.Health", "Stat.Power", "Effect.Chill"


@pytest.fixture
def spawn(plugin):
    gt.current_registry().register([HEALTH, POWER])

    def make(x=0, tag="Team.Player", power=1):
        node = plugin.base.render.attach_new_node("actor")
        node.set_x(x)
        pgt.tags_of(node).add(tag)
        pgt.abilities_of(node).attributes.define({HEALTH: 100, POWER: power})
        return node

    return make


def blessing(**fields):
    return Effect("blessing", **{"duration": 1, "grants": BLESSED} | fields)


def shine(spawn, effect, x=0, power=1):
    centre = spawn(x, "Class.Cleric", power)
    return centre, pgt.aura(centre, effect, "Team.Player", within=5)


def stacks(node):
    return [active.stacks for active in pgt.abilities_of(node).effects]


def test_an_aura_holds_its_effect_for_as_long_as_the_actor_is_inside(spawn, step):
    paladin, hero, orc, far = spawn(), spawn(5), spawn(1, "Team.Enemy"), spawn(6)
    pgt.aura(paladin, blessing(), "Team.Player", within=5)
    (active,) = pgt.abilities_of(hero).effects
    assert active.source is pgt.abilities_of(paladin)
    step(seconds=3)
    assert pgt.abilities_of(hero).effects == [active]
    assert stacks(paladin) == stacks(orc) == stacks(far) == []
    paladin.set_x(11)
    step()
    assert pgt.find_actors(BLESSED) == [far]


@pytest.mark.parametrize("ending", ["cancel", "remove", "release", "uninstall"])
def test_the_end_of_an_aura_takes_its_effect_back_at_once(plugin, spawn, ending):
    tags = pgt.tags_of(spawn())
    centre, aura = shine(spawn, blessing())
    assert tags.has(BLESSED)
    endings = {"cancel": aura.cancel, "remove": centre.remove_node, "uninstall": plugin.uninstall}
    endings.get(ending, lambda: pgt.release(centre))()
    assert not tags.has(BLESSED)
    assert not aura.active


def test_an_actor_may_end_or_be_reset_inside(spawn, step):
    gone, pooled = spawn(), spawn()
    shine(spawn, blessing())
    component = pgt.abilities_of(gone)
    gone.remove_node()
    pgt.reset(pooled)
    pooled.add_gameplay_tag("Team.Player")
    step()
    assert (component.effects, stacks(pooled)) == ([], [1])


def test_an_instant_effect_is_refused(spawn):
    with pytest.raises(gt.ArgumentValueError, match="instant"):
        shine(spawn, Effect("hit", changes=[add(HEALTH, -1)]))


@pytest.mark.parametrize("field", [{"requires": "!State.Dead"}, {"ends_when": "State.Dead"}])
def test_an_effect_comes_when_its_condition_allows(spawn, step, field):
    hero, applied = spawn(), []
    hero.add_gameplay_tag("State.Dead")
    shine(spawn, blessing(on_apply=applied.append, **field))
    step(3)
    assert applied == []
    hero.remove_gameplay_tag("State.Dead")
    step(3)
    assert applied == pgt.abilities_of(hero).effects != []


def test_immunity_refuses_once_and_only_while_it_lasts(spawn, step):
    hero, refused = spawn(), []
    pgt.abilities_of(hero).apply(Effect("ward", duration=1, immunity=BLESSED))
    pgt.abilities_of(hero).on_immune(lambda *pair: refused.append(pair))
    shine(spawn, blessing())
    step(seconds=0.5)
    assert (len(refused), hero.has_gameplay_tag(BLESSED)) == (1, False)
    step(seconds=1)
    assert hero.has_gameplay_tag(BLESSED)


def test_what_is_dispelled_inside_comes_back(spawn, step):
    hero, effect = spawn(), blessing(max_stacks=5)
    for _ in "ab":
        shine(spawn, effect)
    for count in (1, 2):
        pgt.abilities_of(hero).effects[0].remove(count)
        step()
        assert stacks(hero) == [2]


@pytest.mark.parametrize("limit", [1, 2, 5])
def test_each_aura_holds_one_stack_and_the_last_to_leave_ends_it(spawn, step, limit):
    hero, effect = spawn(), blessing(max_stacks=limit)
    auras = [shine(spawn, effect)[1] for _ in range(3)]
    (active,) = pgt.abilities_of(hero).effects
    while auras:
        step(seconds=1.5)
        assert (active.is_active, active.stacks) == (True, min(limit, len(auras)))
        auras.pop(0).cancel()
    assert stacks(hero) == []


def test_a_shared_stack_takes_the_numbers_of_an_aura_that_stays(spawn, step):
    hero, effect = spawn(), blessing(max_stacks=1, modifiers=[add(HEALTH, "source.Stat.Power")])
    shine(spawn, effect, power=1)
    shine(spawn, effect, power=50)[1].cancel()
    assert pgt.abilities_of(hero).attributes[HEALTH] == 101


def test_a_step_from_one_aura_into_another_leaves_no_gap(spawn, step):
    hero, effect, seen = spawn(), blessing(), []
    shine(spawn, effect)
    shine(spawn, effect, x=20)
    pgt.tags_of(hero).watch(BLESSED, seen.append)
    hero.set_x(20)
    step()
    assert (seen, stacks(hero)) == ([True], [1])


@pytest.mark.parametrize("refresh", ["reset", "keep", "extend"])
@pytest.mark.parametrize("expire", [{}, {"expire": "one"}])
@pytest.mark.parametrize("limit", [1, 3])
@pytest.mark.parametrize("potion_is_first", [False, True])
@pytest.mark.parametrize("stay", [0.1, 4])
def test_an_ordinary_stack_never_becomes_endless(
    spawn, step, refresh, expire, limit, potion_is_first, stay
):
    hero, effect = spawn(), blessing(max_stacks=limit, refresh=refresh, **expire)
    if potion_is_first:
        pgt.abilities_of(hero).apply(effect)
    _, aura = shine(spawn, effect)
    if not potion_is_first:
        pgt.abilities_of(hero).apply(effect)
    for _ in range(int(stay * 60)):
        step()
        assert hero.has_gameplay_tag(BLESSED)
    aura.cancel()
    if stay < 1 and (potion_is_first or limit > 1):
        assert stacks(hero) == [1]
    step(seconds=1.1)
    assert stacks(hero) == []


def test_a_hook_that_fails_or_cancels_leaves_no_effect_behind(spawn, step):
    hero = spawn(50)
    _, failing = shine(spawn, blessing(on_apply=lambda _: 1 / 0))
    _, fickle = shine(spawn, Effect("whim", duration=ENDLESS, on_apply=lambda _: fickle.cancel()))
    hero.set_x(0)
    with pytest.raises(ExceptionGroup):
        step()
    assert stacks(hero) == [1]
    failing.cancel()
    assert stacks(hero) == []


@pytest.mark.parametrize("fields", [{}, {"max_stacks": 1}, {"max_stacks": 3}])
@pytest.mark.parametrize("auras_come", ["before", "after"])
def test_auras_claim_their_loaded_effects(spawn, step, fields, auras_come):
    applied = []
    effect = blessing(period=1, changes=[add(HEALTH, -1)], on_apply=applied.append, **fields)
    hero, world = spawn(), pgt.ability_system()
    centres, auras = zip(*[shine(spawn, effect) for _ in "ab"], strict=True)
    actors = {str(n): pgt.abilities_of(node) for n, node in enumerate([hero, *centres])}

    def play():
        history = []
        for _ in range(100):
            step()
            history.append((actors["0"].attributes[HEALTH], stacks(hero)))
        return history

    step(seconds=0.7)
    saved = json.loads(json.dumps(world.save(actors)))
    expected = play()
    for aura in auras if auras_come == "after" else ():
        aura.cancel()
    world.load(saved, actors, [effect])
    for centre in centres if auras_come == "after" else ():
        pgt.aura(centre, effect, "Team.Player", within=5)
    assert play() == expected
    assert len(applied) == 2
    hero.set_x(50)
    step()
    assert stacks(hero) == []


@pytest.mark.parametrize("fields", [{}, {"max_stacks": 3}, {"max_stacks": 3, "stack_by": "source"}])
def test_a_loaded_effect_that_no_aura_claims_goes(spawn, step, fields):
    hero, effect = spawn(), blessing(**fields)
    auras = [shine(spawn, effect)[1] for _ in "ab"]
    saved = pgt.abilities_of(hero).save()
    for expected in ([1], []):
        auras.pop().cancel()
        pgt.abilities_of(hero).load(saved, [effect])
        step()
        assert stacks(hero) == expected


def test_a_game_with_no_aura_drops_the_held_effects_of_a_save(plugin, spawn, step):
    hero, effect = spawn(), blessing()
    shine(spawn, effect)
    saved = pgt.abilities_of(hero).save()
    plugin.uninstall()
    pgt.install(plugin.base, baked=gt.current_registry().bake())
    hero = spawn()
    pgt.abilities_of(hero).load(saved, [effect])
    step()
    assert stacks(hero) == []


def test_a_shield_that_is_used_up_comes_back_only_on_entering_again(spawn, step):
    hero, blow = spawn(1), Effect("blow", changes=add(HEALTH, -25))
    shine(spawn, blessing(incoming=absorb(HEALTH, 25)))
    for x, health in ((1, 100), (1, 75), (9, 50), (1, 50)):
        hero.set_x(x)
        step()
        pgt.abilities_of(hero).apply(blow)
        assert pgt.abilities_of(hero).attributes[HEALTH] == health


def test_an_auras_own_tags_do_not_turn_it_off_and_its_centres_death_does(spawn, step):
    paladin, hero, applied = spawn(0, "Class.Cleric"), spawn(1), []
    pgt.abilities_of(paladin).attributes.define({HEALTH: Attribute(1, min=0, fatal="Class.Mage")})
    pgt.aura(paladin, blessing(on_apply=applied.append), f"Team.Player & !{BLESSED}", within=5)
    step(10)
    assert (len(applied), stacks(hero)) == (1, [1])
    pgt.abilities_of(paladin).attributes.set_base(HEALTH, 0)
    step()
    assert stacks(hero) == []


def test_an_area_goes_by_where_nodes_are_in_the_scene(spawn):
    hero, near, stashed, moved = spawn(), *(spawn(x, "Team.Enemy") for x in (2, 1, 50))
    stashed.stash()
    moved.reparent_to(near)
    pgt.abilities_of(moved).position = (3, 0, 0)
    mage, nova = pgt.abilities_of(hero), Ability("nova", foes="Team", area=circle(3))
    assert [pgt.node_of(one) for one in mage.activate(nova).targets] == [near, moved]
    fork = pgt.ability_system().fork()
    near.set_x(99)
    assert (moved.get_x(), len(fork.twin(mage).targets_for(nova))) == (1, 2)
    assert (len(fork.twin(mage).activate(nova).targets), mage.activate(nova).targets) == (2, [])


def test_an_effects_aura_goes_by_nodes_and_gives_components_to_those_it_reaches(
    plugin, spawn, step
):
    paladin, hero = spawn(), plugin.base.render.attach_new_node("hero")
    hero.add_gameplay_tag("Team.Player")
    nodeless = AbilityComponent(pgt.ability_system(), gt.TagCountContainer("Team.Player"))
    nodeless.position = (1, 0)
    halo = Effect("halo", duration=1, aura=Aura(blessing(), 5, friends="Team"))
    pgt.abilities_of(paladin).apply(halo)
    assert (pgt.find_actors(BLESSED), nodeless.tags.has(BLESSED)) == ([paladin, hero], True)
    paladin.set_x(6)
    step()
    assert (pgt.find_actors(BLESSED), nodeless.tags.has(BLESSED)) == ([paladin], True)


def test_under_limits_an_aura_to_a_branch_and_measures_in_its_space(plugin, spawn, step):
    room, (paladin, inside, outside) = (
        plugin.base.render.attach_new_node("room"),
        map(spawn, (0, 4, 1)),
    )
    room.set_scale(10)
    inside.reparent_to(room)
    pgt.aura(paladin, blessing(), "Team.Player", within=5, under=room)
    step()
    assert (stacks(inside), stacks(outside)) == ([1], [])


def test_an_area_sees_whom_a_hook_has_moved_in_the_same_update(spawn, step):
    mage, orc = pgt.abilities_of(spawn()), spawn(50, "Team.Enemy")
    nova = Ability("nova", cast_time=0.1, foes="Team", area=circle(3))
    pull = replace(nova, name="pull", on_execute=lambda _: orc.set_x(1))
    casts = [mage.activate(nova), mage.activate(pull)]
    step(seconds=0.2)
    assert [len(cast.targets) for cast in casts] == [0, 1]


def test_many_auras_made_at_once_read_the_crowd_a_few_times(spawn, step, monkeypatch):
    nodes, readings, read = [spawn(3 * x) for x in range(300)], [], surveys._read
    monkeypatch.setattr(surveys, "_read", lambda *given: readings.append(1) or read(*given))
    for node in nodes:
        pgt.aura(node, blessing(), "Team.Player", within=4)
    assert [len(stacks(node)) for node in nodes] == [1, *[2] * 298, 1]
    step()
    assert len(readings) <= 9
