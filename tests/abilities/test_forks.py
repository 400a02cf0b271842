import copy
import gc
import json
import pickle
import random
import weakref
from collections import Counter
from itertools import islice

import pytest

import gameplay_tags as gt
from gameplay_tags.abilities import (
    Ability,
    AbilityComponent,
    AbilitySystem,
    Effect,
    Reaction,
    RuleError,
    add,
    cooldown,
)
from tests.abilities.fights import BURN, HEALTH, STUN, Fight, readings

pytestmark = pytest.mark.usefixtures("system")


def state(fight):
    return fight.world.time, [readings(actor) for actor in fight.actors.values()]


def go_on(fight, seed):
    fight.log.clear()
    fight.play(seed + 0.5, 80)
    fight.world.update(20)
    return list(fight.log), state(fight), fight.world.random.random()


@pytest.mark.parametrize("seed", range(60))
def test_a_fork_goes_on_as_its_original_does_and_never_reaches_it(seed):
    original = Fight()
    original.play(seed, random.Random(seed).randrange(120))
    before, heard = original.world.save(original.actors), len(original.log)
    fork = original.fork()
    assert state(fork) == state(original)
    in_the_fork = go_on(fork, seed)
    assert (original.world.save(original.actors), len(original.log)) == (before, heard)
    assert go_on(original, seed) == in_the_fork


@pytest.mark.parametrize("seed", range(60))
def test_a_restored_world_goes_on_as_it_did_the_first_time(seed):
    fight = Fight()
    fight.play(seed, random.Random(seed).randrange(120))
    undo, before = fight.world.fork(), state(fight)
    handles = [actor.effects for actor in fight.actors.values()]
    first = go_on(fight, seed)
    for moves in (0, 7):
        fight.world.restore(undo)
        fight.play(-seed, moves)
    fight.world.restore(undo)
    assert state(fight) == before
    assert [actor.effects for actor in fight.actors.values()] == handles
    assert go_on(fight, seed) == first


@pytest.mark.parametrize("seed", range(20))
def test_a_world_can_take_on_what_happened_in_its_fork(seed):
    fight = Fight()
    fight.play(seed, 50)
    showing = set()
    fight.world.on_cue("Cue", showing.add, showing.remove)
    fork = fight.fork()
    fork.play(-seed, 50)
    fight.world.restore(fork.world)
    in_fork = []
    fork.world.on_cue("Cue", in_fork.append)
    expected = Counter((cue.tag, fight.world.twin(cue.component)) for cue in in_fork)
    assert Counter(cue[:2] for cue in showing) == expected
    assert go_on(fight, seed) == go_on(fork, seed)


def test_the_actors_that_a_fork_leaves_out_have_ended_there(system, hero, troll):
    hero.apply(BURN, troll)
    fork = system.fork([hero])
    assert (fork.twin(troll).is_closed, fork.twin(hero).effects[0].source) == (
        True,
        fork.twin(troll),
    )
    troll.attributes.set_base(HEALTH, 7)
    system.restore(fork)
    assert (hero.effects[0].source, troll.attributes[HEALTH], troll.is_closed) == (troll, 7, False)


def test_hooks_run_in_a_fork_with_no_owner_and_coroutines_are_cancelled(system, hero):
    owners, hero.owner = [], ["hero"]
    hero.apply(Effect("fuse", duration=1, on_remove=lambda a: owners.append(a.component.owner)))
    late = cooldown("Cooldown.Dash", 3, starts="end")
    cast = hero.activate(Ability("hold", cooldown=late, run=lambda cast: cast.released()))
    for fork in (system.fork(), system.fork(copy_owner=tuple)):
        fork.update(1)
        assert (fork.twin(hero).casts, fork.twin(hero).time_left("Cooldown")) == ([], 2)
    assert (owners, cast.is_active) == ([None, ("hero",)], True)


def test_a_payload_and_a_grant_of_the_games_are_copied(system, hero, troll):
    hero.tags.grant("Team.Enemy", "banner")
    active = hero.apply(STUN, payload={"foes": [troll]})
    fork = system.fork()
    twin = fork.twin(hero)
    assert (twin.effects[0].payload, twin.tags.has("Team")) == ({"foes": [fork.twin(troll)]}, True)
    twin.effects[0].payload["foes"].clear()
    system.restore(system.fork())
    assert (active.payload, hero.tags.count("Team")) == ({"foes": [troll]}, 1)


def test_an_actor_that_was_closed_stays_closed(system, hero, troll):
    undo = system.fork()
    troll.close()
    hero.attributes.set_base(HEALTH, 1)
    with pytest.raises(RuleError, match="ended for good"):
        system.restore(undo)
    assert hero.attributes[HEALTH] == 1


def test_listeners_can_tell_a_load_from_play(system, hero):
    heard, undo, saved = [], system.fork(), system.save({"hero": hero})
    hero.attributes.on_change(lambda _: heard.append(system.is_loading))
    hero.tags.watch("State.Dead", lambda _: heard.append(system.is_loading))
    for go_back in (lambda: system.restore(undo), lambda: system.load(saved, {"hero": hero})):
        heard.clear()
        hero.attributes.set_base(HEALTH, 0)
        go_back()
        assert (heard, system.is_loading) == ([False, False, True, True], False)


def test_the_dice_are_seeded_and_saved():
    world, other = AbilitySystem(seed=7), AbilitySystem()
    assert world.random.random() == random.Random(7).random()
    other.load(json.loads(json.dumps(world.save({}))), {})
    assert other.random.random() == world.random.random()


def test_a_world_or_an_actor_cannot_be_copied_any_other_way(system, hero):
    for duplicate in (copy.copy, copy.deepcopy, pickle.dumps):
        for thing in (system, hero):
            with pytest.raises(gt.GameplayTagError, match="fork"):
                duplicate(thing)
    with pytest.raises(gt.GameplayTagError, match="its forks"):
        system.restore(AbilitySystem())


@pytest.mark.parametrize("seed", range(10))
def test_neither_the_frame_rate_nor_the_worlds_age_changes_a_fight(seed):
    results = []
    for rate, age in ((1, 0), (30, 0), (144, 0), (60, 10**7)):
        fight, rng = Fight(), random.Random(seed)
        fight.world.update(age)
        fight.world.update, update = (lambda _: None), fight.world.update
        for _ in range(6):
            fight.play(rng.random(), 12)
            for _ in range(rate):
                update(1 / rate)
        results.append(([one[1:] for one in fight.log if type(one) is tuple], state(fight)[1]))
    assert results[1:] == results[:-1]


def test_a_release_before_the_wait_is_saved_and_forked(system, hero):
    async def shoot(cast):
        if await cast.released(timeout=5):
            cast.apply(Effect("shot", changes=add(HEALTH, -1)))

    hero.give(Ability("shoot", cast_time=1, run=shoot))
    hero.activate("shoot")
    hero.release("shoot")
    fork = system.fork()
    system.load(system.save({"hero": hero}), {"hero": hero})
    for world in (system, fork):
        world.update(1)
        assert world.twin(hero).attributes[HEALTH] == 99


def test_what_follows_the_last_stack_keeps_its_source(system, hero, troll):
    hero.apply(Effect("chill", duration=1, max_stacks=1, at_max_stacks=STUN), troll)
    assert [active.source for active in hero.effects] == [troll, troll]


def test_an_actor_that_the_game_has_dropped_is_freed_once_nothing_runs_on_it(system):
    actor = AbilityComponent(system)
    actor.apply(STUN)
    alive = weakref.ref(actor)
    del actor
    for seconds, is_alive in ((0.1, True), (1, False)):
        system.update(seconds)
        gc.collect()
        assert (alive() is not None) is is_alive


def test_a_fork_refuses_an_actor_of_its_original(system, hero, troll):
    twin, poke = system.fork().twin(hero), Ability("poke", target_effects=STUN)
    for mistake in (
        lambda: twin.activate(poke, troll),
        lambda: twin.apply(STUN, troll),
        lambda: twin.send_event("Event.Hit", source=troll),
        lambda: system.fork().send_event("Event.Hit", source=troll),
    ):
        with pytest.raises(gt.GameplayTagError, match="twin"):
            mistake()


def test_undo_tells_its_listeners_and_gives_back_the_actors_that_were_summoned_since(system, hero):
    before, heard = system.fork(), []
    system.on_load(lambda: heard.append("load"))
    wolf, gone = AbilityComponent(system), AbilityComponent(system)
    gone.close()
    assert (system.restore(before), heard) == ([wolf], ["load"])


def test_a_source_that_a_fork_left_out_is_among_the_actors_that_it_lacks(system, hero, troll):
    hero.apply(Effect("curse", duration=9), troll)
    assert system.restore(system.fork([hero])) == [troll]


def test_a_fork_counts_for_a_reaction_apart_from_its_original(system, hero):
    fired = []
    counting = Reaction(on="Event.Hit", every=2, call=lambda it: fired.append(it.component))
    hero.apply(Effect("rhythm", duration=9, reactions=counting))
    twin = system.fork().twin(hero)
    for actor in (hero, twin, twin, hero):
        actor.send_event("Event.Hit")
    assert fired == [twin, hero]


def test_a_fork_has_each_living_actor_after_many_have_been_dropped(system):
    kept = list(islice((AbilityComponent(system, owner=n) for n in range(500)), 0, None, 50))
    copied = []
    system.fork(copy_owner=copied.append)
    assert copied == [one.owner for one in kept]
