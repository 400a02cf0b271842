import copy
import random

import pytest

import gameplay_tags as gt
from gameplay_tags.abilities import (
    AbilityComponent,
    AbilitySystem,
    Effect,
    Mirror,
    Recorder,
    ReplicaError,
    RuleError,
    absorb,
    add,
)
from tests.abilities.fights import BOLT, BURN, DASH, HEALTH, RULES, STUN, Fight, readings


class Client:
    def __init__(self, recorders):
        self.world, self.showing, self.bursts = AbilitySystem(), [], []
        self.actors = {name: AbilityComponent(self.world, owner=name) for name in recorders}
        self.mirrors = {name: Mirror(a, RULES, self.actors.get) for name, a in self.actors.items()}
        self.world.on_cue("Cue", self.showing.append, self.showing.remove, self.bursts.append)
        for name, recorder in recorders.items():
            self.mirrors[name].apply(recorder.whole())


def shown(cues):
    return sorted((cue.component.owner, cue.tag, cue.amount) for cue in cues)


@pytest.mark.parametrize("seed", range(25))
def test_replicas_read_as_their_authority_through_a_late_join_and_a_load(system, seed):
    fight, rng, showing, bursts = Fight(), random.Random(seed), [], []
    fight.world.on_cue("Cue", showing.append, showing.remove, bursts.append)
    recorders = {name: Recorder(a, lambda actor: actor.owner) for name, a in fight.actors.items()}
    clients, saved = [Client(recorders)], fight.world.save(fight.actors)
    for frame in range(80):
        before = fight.world.time
        fight.play(rng.random(), rng.randrange(4))
        for client in clients:
            client.world.update(fight.world.time - before)
        if frame == 30:
            saved = fight.world.save(fight.actors)
        if frame == 60:
            fight.world.update(0.01)
            fight.world.load(saved, fight.actors, RULES)
        for name, recorder in recorders.items():
            update = recorder.changes()
            for client in clients if update else ():
                client.mirrors[name].apply(update)
        if frame == 40:
            clients.append(Client(recorders))
        for client in clients:
            assert shown(client.showing) == shown(showing)
            for name, actor in fight.actors.items():
                assert readings(client.actors[name], 4) == readings(actor, 4)
    assert shown(clients[0].bursts) == shown(bursts)


@pytest.fixture
def pair(hero):
    recorder = Recorder(hero, lambda _: None)
    client = Client({"hero": recorder})
    return recorder, client.mirrors["hero"], client.actors["hero"]


def test_timers_that_merely_run_send_nothing(system, hero, pair):
    recorder, mirror, replica = pair
    hero.apply(Effect("stun", duration=9, period=1, on_tick=str))
    mirror.apply(recorder.changes())
    system.update(3)
    hero.tags.grant("Team", loose=True)
    replica.system.update(3)
    assert (recorder.changes(), replica.effects[0].time_left) == (None, 6)


def test_a_cast_that_ends_within_one_update_is_still_heard(hero, pair):
    recorder, mirror, replica = pair
    heard = []
    replica.on_cast(*[lambda cast, n=n: heard.append((n, str(cast))) for n in "sex"])
    hero.activate(DASH)
    mirror.apply(recorder.changes())
    assert heard == [("s", "dash"), ("x", "dash"), ("e", "dash")]


def test_changing_a_replica_is_a_clear_error_until_it_is_closed(hero, pair):
    recorder, mirror, replica = pair
    hero.give(BOLT)
    hero.apply(BURN, hero)
    hero.activate(BOLT, hero, values={"charge": 1})
    mirror.apply(recorder.changes())
    before = readings(replica)
    for change in (
        lambda: replica.apply(STUN),
        lambda: replica.activate("bolt"),
        lambda: replica.give(DASH),
        lambda: replica.send_event("Event"),
        lambda: replica.attributes.set_base(HEALTH, 1),
        lambda: replica.tags.add("Team"),
        lambda: replica.tags.set("Team", True),
        lambda: setattr(replica.effects[0], "time_left", 1),
        replica.effects[0].remove,
        replica.casts[0].cancel,
        replica.reset,
        replica.save,
    ):
        with pytest.raises(ReplicaError, match="authority"):
            change()
    with replica.tags.grant("Team.Enemy", loose=True):
        assert replica.tags.has("Team")
    assert readings(replica) == before
    mirror.close()
    assert (len(replica.tags), replica.effects) == (0, [])
    assert replica.apply(STUN)


def test_a_closed_mirror_leaves_its_last_numbers_to_be_read_and_changed(hero, pair):
    def numbers(actor):
        return {
            tag: (actor.attributes[tag], actor.attributes.bounds(tag)) for tag in hero.attributes
        }

    recorder, mirror, replica = pair
    weak = Effect("weak", duration=9, grants="State.Stun", modifiers=[add(HEALTH, -7)])
    mirror.use_rules([*RULES, weak])
    hero.apply(weak)
    mirror.apply(recorder.changes())
    heard = []
    replica.tags.on_change(lambda *_: heard.append(numbers(replica)))
    replica.attributes.on_change(heard.append)
    mirror.close()
    assert heard == [numbers(hero)] == [numbers(replica)]
    replica.attributes.set_base(HEALTH, 5)
    assert replica.attributes[HEALTH] == 5


def test_a_replica_ends_with_its_authority(hero, pair):
    recorder, mirror, replica = pair
    hero.apply(BURN, hero)
    mirror.apply(recorder.changes())
    hero.close()
    mirror.apply(recorder.changes())
    assert (replica.is_closed, replica.effects, len(replica.tags)) == (True, [], 0)


def places(value, path=()):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield (*path, key)
        yield from places(value[key], (*path, key))


def test_a_damaged_update_changes_nothing(hero, pair):
    recorder, mirror, replica = pair
    empty = recorder.whole()
    hero.give(BOLT)
    hero.apply(BURN, hero)
    hero.activate(BOLT, hero, values={"charge": 1})
    hero.system.update(0.3)
    good, before, refused = recorder.changes(), readings(replica), 0
    for *path, last in places(good):
        for wrong in ("Nope", -1, float("nan"), [], None):
            update = part = copy.deepcopy(good)
            for key in path:
                part = part[key]
            part[last] = wrong
            try:
                mirror.apply(update)
            except (RuleError, gt.UnknownTagError, gt.TagCountError):
                refused += 1
                assert readings(replica) == before
            mirror.apply(empty)
    assert refused > 150


def test_an_old_update_and_a_shifted_clock_give_the_authoritys_time_left(system, hero, pair):
    recorder, mirror, replica = pair
    hero.apply(BURN, hero)
    hero.activate(BOLT, hero, values={"charge": 1})
    update = recorder.changes()
    system.update(0.2)
    mirror.apply(update, age=0.2)
    assert readings(replica, 6)["effects"] == readings(hero, 6)["effects"]
    replica.system.update(5)
    mirror.shift(5)
    for key in ("effects", "casts"):
        assert readings(replica, 6)[key] == readings(hero, 6)[key]


def test_a_replica_knows_why_each_effect_ended(system, hero):
    effects = [Effect(name, duration=1, incoming=absorb(HEALTH, 1)) for name in "abc"]
    replica, ended = AbilityComponent(AbilitySystem()), {}
    replica.on_effect(removed=lambda active: ended.update({active.name: active.why_ended}))
    actives = [hero.apply(effect) for effect in effects]
    recorder, mirror = Recorder(hero, {}.get), Mirror(replica, effects, {}.get)
    mirror.apply(recorder.whole())
    hero.apply(Effect("hit", changes=add(HEALTH, -1)))
    actives[1].remove()
    system.update(1)
    mirror.apply(recorder.changes())
    assert ended == {"a": "spent", "b": "removed", "c": "expired"}
