import gc
import time
import weakref
from dataclasses import replace

import pytest

import gameplay_tags as gt
import panda_integration as pgt
from gameplay_tags import wire
from gameplay_tags.abilities import ENDLESS, Effect, ReplicaError
from gameplay_tags.abilities.definitions import supersede
from tests.abilities.fights import BURN, DASH, HEALTH, HIT, STATS, STUN, readings
from tests.network.game import BOLT, RULES, TAGS, Fighter, about, fighters, leaves
from tests.vocabulary import STUNNED, bake

LONG = Effect("long", duration=100, grants="Effect.Wet")


def assert_equal(client, server):
    seen, truth = (
        leaves({name: readings(one.abilities) for name, one in sorted(fighters(end).items())})
        for end in (client, server)
    )
    assert seen == about(truth)


def test_an_actor_has_its_state_when_announced_and_goes_with_its_node(net, showbase):
    server, node = net.host(), showbase.render.attach_new_node("orc")
    client = net.join()
    pgt.abilities_of(node, "orc").attributes.define(STATS)
    orc, cues = server.spawn(Fighter(server, node)), []
    client.system.on_cue("Cue", cues.append, cues.remove)
    orc.abilities.apply(BURN, orc.abilities)
    net.settle(client)
    replica = fighters(client)["orc"]
    assert (replica.health_when_announced, len(cues)) == (100, 2)
    with pytest.raises(ReplicaError):
        replica.abilities.apply(STUN)
    let_go = [weakref.ref(one) for one in (orc, replica)]
    node.remove_node()
    net.settle(client)
    assert (fighters(server), fighters(client), cues) == ({}, {}, [])
    del orc, replica
    gc.collect()
    assert [one() for one in let_go] == [None, None]


def test_the_last_changes_of_a_despawned_actor_are_heard(net):
    server, client, bursts = net.host(), net.join(), []
    client.system.on_cue("Cue", burst=bursts.append)
    orc = server.spawn(net.fighter("orc"))
    orc.abilities.apply(HIT, orc.abilities, values={"charge": 3})
    server.despawn(orc)
    orc.abilities.tags.add("State.Dead")
    net.settle(client)
    server.despawn(orc)
    assert ([cue.amount for cue in bursts], fighters(client)) == ([pytest.approx(-7)], {})


def test_actors_that_arrive_together_know_each_other(net):
    server, early = net.host(), net.join()
    a, b = net.fighter("a"), net.fighter("b")
    a.abilities.apply(BURN, b.abilities)
    b.abilities.apply(BURN, a.abilities)
    server.spawn(a), server.spawn(b)
    late, causes = net.connect(), []
    for client in (early, late):
        client.system.on_cue("Cue.Burn.Blue", lambda cue: causes.append(cue.source.owner))
    net.until(lambda: len(causes) == 4)
    assert causes == ["b", "a", "b", "a"]


def test_a_source_that_comes_into_view_later_is_found_then(net):
    server, client = net.host(), net.join()
    orc, sniper = server.spawn(net.fighter("orc")), server.spawn(net.fighter("sniper"), zone=7)
    orc.abilities.apply(BURN, sniper.abilities).time_left = 100
    net.settle(client)
    (burn,) = fighters(client)["orc"].abilities.effects
    assert burn.source is None
    client.setInterestZones([1, 7])
    assert net.until(lambda: burn.source).owner == "sniper"
    server.setObjectZone(sniper, 8)
    net.until(lambda: "sniper" not in fighters(client))
    server.setObjectZone(sniper, 1)
    assert net.until(lambda: fighters(client).get("sniper")).health_when_announced == 100


def test_only_changes_are_sent_and_a_late_joiner_costs_the_others_nothing(net, step):
    server, client = net.host([*RULES, LONG]), net.join()
    orcs = [server.spawn(net.fighter(str(number))) for number in range(50)]
    for orc in orcs:
        orc.abilities.apply(LONG)
    net.settle(client)
    messages = []
    clock = orcs[0].dclass.get_field_by_name("setAbilityClock").get_number().to_bytes(2, "little")
    client._dispatch = lambda message, dispatch=client._dispatch: (
        message[10:12] == clock or messages.append(message),
        dispatch(message),
    )
    step(seconds=2)
    late = net.join()
    net.settle(client, late)
    assert (messages, len(fighters(late))) == ([], 50)
    for health in range(10):
        orcs[0].abilities.attributes.set_base(HEALTH, 50 + health)
    net.settle(client)
    assert [len(message) < 32 for message in messages] == [True]
    assert server.bytes_sent == client.player.bytes_sent + late.player.bytes_sent


def test_an_update_may_be_larger_than_a_message_of_panda3ds(net):
    mark = Effect("mark", duration=ENDLESS)
    server, early = net.host([mark]), net.join()
    orc = server.spawn(net.fighter("orc"))
    for _ in range(6000):
        orc.abilities.apply(mark)
    late = net.join()
    net.until(lambda: fighters(late) and fighters(early))
    net.settle(early, late)
    for client in (early, late):
        assert client.bytes_received > 2**16
        assert len(fighters(client)["orc"].abilities.effects) == 6000


def test_timers_follow_the_authoritys_time_scale_and_its_loads(net, step):
    server, client = net.host([*RULES, LONG]), net.join()
    orc, troll = server.spawn(net.fighter("orc")), server.spawn(net.fighter("troll"))
    troll.abilities.apply(LONG)
    truth = orc.abilities.apply(LONG)
    saved = server.system.save({"orc": orc.abilities})
    for scale in (1, 0.25, 0, 3):
        server.system.time_scale = scale
        net.settle(client)
        step(seconds=2)
        (seen,) = fighters(client)["orc"].abilities.effects
        assert seen.time_left == pytest.approx(truth.time_left, abs=0.25 * scale + 0.001)
    server.system.load(saved, {"orc": orc.abilities}, [LONG])
    server.system.time_scale = 0
    net.settle(client)
    assert_equal(client, server)
    client.close()
    assert client.system.time_scale == 1


@pytest.mark.parametrize("who", ["client", "server"])
def test_timers_are_right_just_after_a_stall_in_the_middle_of_a_frame(net, who):
    server, client = net.host([LONG]), net.join()
    truth = server.spawn(net.fighter("orc")).abilities.apply(LONG)
    net.settle(client)
    (seen,) = fighters(client)["orc"].abilities.effects
    stalled, other = (client, server) if who == "client" else (server, client)
    # The end that stalled finishes its frame with the old time, and catches up in the next.
    time.sleep(0.5 if who == "client" else 0)
    for end in (other, stalled):
        end.system.update(0.5)
        server._session.owned._clock_due = 0 if end is other else float("inf")
        server._run_frame()
        time.sleep(0.05)
        client._receive()
    client._receive()
    assert seen.time_left == pytest.approx(truth.time_left, abs=0.15)


def test_an_effect_outside_the_rules_is_reported_and_the_rest_arrives(net, caplog):
    server, client = net.host(), net.join()
    orc = server.spawn(net.fighter("orc"))
    for _ in range(2):
        orc.abilities.apply(LONG)
    net.settle(client)
    assert fighters(client)["orc"].abilities.tags.count("Effect.Wet") == 2
    assert caplog.messages == ['Clients cannot see the effect "long". Add it to Server\'s rules.']


def test_the_game_goes_on_when_both_ends_reload_tags(net):
    server, early = net.host(), net.join()
    orc = server.spawn(net.fighter("orc"))
    orc.abilities.tags.add("Team.Player")
    orc.abilities.tags.add("Class.Cleric")
    net.settle(early)
    registry = gt.current_registry()
    kept = [name for name in TAGS if name not in ("Team.Player", "Class.Cleric")]
    registry.load_baked(bake(*kept, "Ally", "Added"))
    registry.reset()
    registry.add_redirects({"Team.Player": "Ally"})
    orc.abilities.tags.add("Added")
    late = net.join()
    net.settle(early, late)
    assert fighters(early)["orc"].abilities.tags.to_names() == ["Added", "Team.Player"]
    assert fighters(late)["orc"].abilities.tags.has_all(["Added", "Ally"])
    orc.abilities.tags.clear()
    orc.abilities.apply(STUN).time_left = 100
    net.settle(early, late)
    for client in (early, late):
        assert fighters(client)["orc"].abilities.tags.to_names() == [STUNNED]


def test_a_client_waits_for_its_own_reload_of_the_rules_and_is_refused_without_one(net, step):
    theirs, ours = replace(LONG), replace(LONG)
    server = net.host([theirs, DASH, BOLT])
    reloads, never_reloads = (net.join(rules=[one, DASH, BOLT]) for one in (ours, LONG))
    reloads.seconds_to_reload, never_reloads.seconds_to_reload = 60, 0.05
    orc = server.spawn(net.fighter("orc"))
    net.settle(reloads)
    supersede(theirs, replace(LONG, duration=200, cues="Cue.Hit"))
    orc.abilities.apply(theirs)
    error = net.until(lambda: never_reloads.error)
    assert isinstance(error, wire.ManifestMismatchError)
    assert 'effect "long", field "duration", is 100 here and 200 there' in error.rules
    net.settle(reloads)
    assert fighters(reloads)["orc"].abilities.effects == []
    supersede(ours, replace(theirs.newest))
    (seen,) = net.until(lambda: fighters(reloads)["orc"].abilities.effects)
    assert (seen.effect, seen.duration) == (ours.newest, 200)
