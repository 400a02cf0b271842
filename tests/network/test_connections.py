import gc
import random
import socket
import struct
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from select import select
from types import SimpleNamespace

import pytest
from direct import distributed
from direct.distributed.DistributedObjectAI import DistributedObjectAI
from panda3d.core import Datagram

import gameplay_tags as gt
import panda_integration as pgt
from gameplay_tags.abilities import Ability, Effect
from panda_integration.network import (
    REFUSED_EVENT,
    Client,
    NetworkError,
    ReplicatedTags,
    Server,
    admission,
    protocol,
)
from panda_integration.network import server as server_module
from tests.abilities.fights import HIT, STATS, STUN, readings
from tests.network.game import DC, RULES, Fighter, Flag, fighters, send_one_of_each, sent_by
from tests.network.nodes import Bird


def test_the_defaults_are_loopback_and_a_collector_that_stays_on(net, step, showbase):
    step()
    tasks = len(showbase.task_mgr.getAllTasks())
    server, client = net.host(), net.join()
    step(3)
    assert server._admission._socket.getsockname()[0] == "127.0.0.1"
    assert (gc.isenabled(), gc.get_debug()) == (True, 0)
    assert len(showbase.task_mgr.getAllTasks()) == tasks
    pgt.current_plugin().uninstall()
    assert (server.is_open, client.is_open) == (False, False)


def test_a_port_that_is_taken_or_silent_is_a_clear_error(net):
    server = net.host()
    with pytest.raises(NetworkError, match=f"Cannot listen on 127.0.0.1:{server.port}"):
        Server(server.port, DC)
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        client = Client(bound.getsockname()[1], DC)
        assert "Cannot connect to 127.0.0.1" in str(net.until(lambda: client.error))
        bound.listen()
        client = Client(bound.getsockname()[1], DC, timeout=0.05)
        assert "said nothing" in str(net.until(lambda: client.error))


def test_a_client_with_other_rules_or_fields_never_becomes_a_player(net, showbase, tmp_path):
    server, joined, refusals = net.host(max_players=1), [], []
    server.on_player(joined.append)
    showbase.accept(REFUSED_EVENT, refusals.append)
    other = net.connect([*RULES, replace(STUN, duration=0.8)])
    error = net.until(lambda: other.error)
    assert 'effect "stun", field "duration", is 0.8 here and 0.7 there' in str(error)
    (tmp_path / "other.dc").write_text(DC.read_text().replace("int16 x", "int32 x"))
    other = net.connect(dc_files=[tmp_path / "other.dc"])
    assert "other .dc files" in str(net.until(lambda: other.error))
    assert (joined, refusals) == ([], [error])
    net.join()
    extra = net.connect()
    assert str(net.until(lambda: extra.error)) == "The game is full."


def test_each_end_hears_why_the_other_has_gone(net):
    server, heard = net.host(), []
    server.on_player(
        lambda player: server.spawn(net.fighter(str(player.id)), player),
        lambda player: heard.append((player.why_left, len(player.actors))),
    )
    leaves, kicked, stays = net.join(), net.join(), net.join()
    for client in (leaves, kicked, stays):
        client.on_disconnect(
            lambda error, client=client: heard.append((str(error), client.doId2do))
        )
    assert [len(one.controlled) for one in (leaves, kicked, stays)] == [1, 1, 1]
    leaves.close()
    net.until(lambda: heard)
    kicked.player.drop("No cheating.")
    net.until(lambda: len(heard) == 3)
    assert [one.controller for one in fighters(server).values()] == [None, None, stays.player]
    server.close()
    net.until(lambda: len(heard) == 4)
    assert heard == [
        *(("The player has disconnected.", 1), ("No cheating.", 1)),
        *(("No cheating.", {}), ("The host has left.", {})),
    ]


def forge_update(client, orc):
    orc.sendUpdate("updateAbilityState", [b"\4\1\1\1\1"])


def forge_control(client, orc):
    orc.sendUpdate("setAbilityController", [client.doIdBase])


def forge_answer(client, orc):
    client.sendUpdateToChannel(orc, protocol.AUTHORITY, "requestMove", [1])


def forge_actor(client, orc):
    fields = struct.pack("<IQddI", 1, 0, 0, 1, 2) + b"\4\0" + bytes(10)
    header = struct.pack("<IHI", 0, orc.dclass.get_number(), client.doIdBase)
    client.send(Datagram(protocol.CREATE + header + fields))


def forge_delete(client, orc):
    client.sendDeleteMsg(orc.doId)


def forge_flag(client, orc):
    header = struct.pack("<IHI", 0, client.dclassesByName["Flag"].get_number(), orc.doId)
    client.send(Datagram(protocol.CREATE + header + b"\3\0\1\0\0" + bytes(4)))


@pytest.mark.parametrize(
    "forge", [forge_update, forge_control, forge_answer, forge_actor, forge_delete, forge_flag]
)
def test_a_client_that_poses_as_an_owner_is_dropped(net, forge):
    server = net.host(client_classes=["Flag"])
    orc = server.spawn(net.fighter("orc"))
    forger, witness = net.join(), net.join()
    net.settle(forger, witness)
    forge(forger, fighters(forger)["orc"])
    assert "The host refused a message." in str(net.until(lambda: forger.error))
    net.settle(witness)
    assert (list(witness.doId2do), orc.controller, orc.x) == ([orc.doId], None, 0)
    assert readings(fighters(witness)["orc"].abilities) == readings(orc.abilities)


def test_clients_may_own_objects_of_the_listed_classes(net):
    for name, why in (("Fighter", "only the server"), ("Flagg", "no dclass")):
        with pytest.raises(gt.ArgumentValueError, match=why):
            net.host(client_classes=[name])
    server, owner = net.host(client_classes=["Flag"]), net.join()
    flag = owner.createDistributedObject(distObj=Flag(owner), zoneId=1)
    flag.tags.add("Team.Enemy")
    late = net.join()
    seen = net.until(lambda: late.doId2do.get(flag.doId))
    assert (net.until(seen.tags.to_names), seen.mottos) == (["Team.Enemy"], flag.getMottos())
    owner.close()
    net.until(lambda: not late.doId2do and len(server.players) == 1)


def test_a_client_cannot_fill_the_server_with_zones_or_objects(net):
    server, client = net.host(client_classes=["Flag"]), net.join()
    for first in range(0, 5000, 1000):
        client.setInterestZones(list(range(first, first + 1000)))
    net.until(lambda: 4999 in server._relay.zonesToClients)
    assert len(server._relay.zonesToClients) == 1000
    for _ in range(1001):
        client.createDistributedObject(distObj=Flag(client), zoneId=1)
    assert "1,000 objects at most" in str(net.until(lambda: client.error))
    assert server._relay.zonesToClients == {}


def test_panda3ds_own_node_and_ai_classes_can_have_abilities(net, tmp_path):
    (tmp_path / "orc.dc").write_text(
        "from tests.network.nodes import Orc/AI\n"
        "dclass Orc : DistributedNode, ReplicatedAbilities {};"
    )
    files = [Path(distributed.__file__).with_name("direct.dc"), tmp_path / "orc.dc"]
    server = net.host(dc_files=files)
    orc = server.spawn(server.dclassesByName["OrcAI"].get_class_def()(server))
    orc.abilities.tags.add("Team.Enemy")
    orc.set_x(3)
    client = net.join(dc_files=files)
    seen = net.until(lambda: client.doId2do.get(orc.doId))
    assert (type(seen).__name__, seen.get_x(), seen.abilities.tags.has("Team")) == ("Orc", 3, True)
    server.despawn(orc)
    net.until(lambda: not client.doId2do)
    assert (server._session.owned.senders, orc.isDeleted(), seen.is_empty()) == ({}, True, True)


def test_a_handler_that_raises_for_a_clients_message_is_logged(net, caplog):
    net.host().spawn(net.fighter("orc"))
    client = net.join()
    net.until(lambda: fighters(client))["orc"].sendUpdate("shout", ["Boo!"])
    net.until(lambda: "ValueError: Boo!" in caplog.text)
    assert client.is_ready


def test_text_that_is_not_utf8_never_reaches_panda3d(net):
    net.host().spawn(net.fighter("orc"))
    client = net.join()
    orc = net.until(lambda: fighters(client))["orc"]
    (message,) = sent_by(client, lambda: orc.sendUpdate("shout", ["Boo!"]))
    client.send(Datagram(message.replace(b"!", b"\xff")))
    assert "does not fit the fields of Fighter" in str(net.until(lambda: client.error))


def test_a_spawn_that_fails_leaves_nothing_behind(net):
    server = net.host()
    orc, broken = server.spawn(net.fighter("orc")), net.fighter("broken")
    broken.getX = lambda: 1 / 0
    with pytest.raises(Exception, match=r"division|setX"):
        server.spawn(broken)
    for wrong in (orc, Fighter(server, orc.abilities), object()):
        with pytest.raises(Exception, match=r"already|no dclass|setAbilityState"):
            server.spawn(wrong)
    client = net.join()
    assert list(net.until(lambda: fighters(client))) == ["orc"]


def test_half_a_frame_or_noise_does_not_hold_up_the_server(net):
    server = net.host()
    said = [b"", b"\xff\0half", b"GET / HTTP/1.1\r\n\r\n", b"\0\0\1\0x"]
    strangers = [socket.create_connection(("127.0.0.1", server.port)) for _ in said]
    for stranger, words in zip(strangers, said, strict=True):
        stranger.sendall(words)
    client = net.join()
    assert server.players == [client.player]
    for stranger in strangers:
        stranger.close()


def test_a_flood_of_messages_waits_its_turn(net, step):
    server, client, moves = net.host(), net.join(), []
    hero = server.spawn(net.fighter("hero"), client.player)
    hero.requestMove = moves.append
    mine = net.until(lambda: client.controlled)[0]
    for x in range(2300):
        mine.sendUpdate("requestMove", [x])
    assert len(net.until(lambda: moves)) <= 2000
    net.until(lambda: len(moves) == 2300)
    assert moves == list(range(2300))


def test_damaged_messages_never_stop_the_server_or_another_client(net):
    server, rng = net.host(client_classes=["Flag"]), random.Random(1)
    orc = server.spawn(net.fighter("orc"))
    witness, vandal = net.join(), net.join()
    net.settle(vandal)
    good, refused = sent_by(vandal, lambda: send_one_of_each(vandal, fighters(vandal)["orc"])), 0
    for _ in range(3000):
        message = bytearray(rng.choice(good))
        at = rng.randrange(len(message))
        message[at : at + rng.choice([0, 1, 1, 1, 9])] = rng.randbytes(rng.choice([0, 1, 1, 1]))
        try:
            server._take_message(vandal.player, bytes(message))
        except gt.WireError:
            refused += 1
    vandal.player.drop()
    net.settle(witness)
    assert (refused > 1000, list(witness.doId2do)) == (True, [orc.doId])


def test_an_object_of_an_ai_repository_is_let_go(net, step):
    class Flag(ReplicatedTags, DistributedObjectAI):
        doNotDeallocateChannel = True

    server, tags, sent = net.host(), gt.TagCountContainer(), []
    flag = Flag(server)
    flag.replicate_tags(tags)
    flag.doId, flag.sendUpdate = 5, lambda *update: sent.append(update)
    flag.generate()
    flag.getGameplayTags()
    flag.delete()
    tags.add("Team")
    step()
    assert sent == []
    del flag
    gc.collect()
    assert not [one for one in gc.get_objects() if isinstance(one, Flag)]


def test_large_messages_use_up_the_rate_by_their_size(net, step, monkeypatch):
    server, client, heard = net.host(), net.join(), []
    server.spawn(net.fighter("orc")).shout = heard.append
    orc = net.until(lambda: fighters(client))["orc"]
    now = time.monotonic()
    monkeypatch.setattr(server_module, "time", SimpleNamespace(monotonic=lambda: now))
    for _ in range(15):
        orc.sendUpdate("shout", ["o" * 51_200])  # As much as 200 small ones.
    net.until(lambda: len(heard) >= 10)
    step(30)
    assert len(heard) == 10
    now += 1
    net.until(lambda: len(heard) == 15)


def test_a_message_that_is_too_long_for_panda3ds_connection_arrives_whole(net):
    server, client, heard = net.host(), net.join(), []
    orc = server.spawn(net.fighter("orc"))
    net.until(lambda: fighters(client))["orc"].addNoise = heard.append
    orc.sendUpdate("addNoise", [noise := random.Random(1).randbytes(65_000)])
    assert net.until(lambda: heard) == [noise]


def test_each_end_notices_a_silent_peer_and_an_idle_one_keeps_its_seat(net, step):
    server, left = net.host(timeout=0.4, max_players=2), []
    server.on_player(left=lambda player: left.append(player.why_left))
    idle, frozen = net.join(timeout=0.4), net.join()
    frozen.send = lambda _: None
    assert net.until(lambda: left) == ["The player has said nothing for 0.4 seconds."]
    assert (net.join().is_ready, idle.is_ready, 0 <= idle.round_trip_time < 0.4) == (True,) * 3
    server._send_frames = lambda: None
    assert str(net.until(lambda: idle.error)) == "The host has said nothing for 0.4 seconds."


def test_a_connection_that_never_answers_the_challenge_is_closed(net, monkeypatch):
    monkeypatch.setattr(admission, "_SECONDS_TO_WAIT", 0.2)
    with socket.create_connection(("127.0.0.1", net.host().port)) as silent:
        net.until(lambda: select([silent], [], [], 0)[0])
        assert silent.recv(99)
        net.until(lambda: select([silent], [], [], 0)[0])
        assert silent.recv(99) == b""


def test_a_host_that_crashes_is_a_lost_connection(net):
    server, client = net.host(), net.join()
    link = server.players[0]._link
    link._socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    link.close()
    net.until(lambda: client.error)
    assert str(client.error) == "The connection was lost."


def test_no_frame_waits_for_a_connection(net, step):
    with socket.create_server(("127.0.0.1", 0), backlog=0) as full, ExitStack() as crowd:
        for _ in range(4):  # Then the system answers no more.
            (waiting := crowd.enter_context(socket.socket())).setblocking(False)
            waiting.connect_ex(full.getsockname())
        client = Client(full.getsockname()[1], DC, timeout=0.3)
        step(3)
        assert (client.error, client.is_ready) == (None, False)
        assert isinstance(net.until(lambda: client.error), NetworkError)


@pytest.mark.parametrize("address", ["0.0.0.0", "", "::", "192.0.2.1", "arena.invalid"])
def test_an_address_that_others_can_reach_needs_a_password_before_anything_is_bound(
    net, monkeypatch, address
):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("It was bound."))
    with pytest.raises(gt.ArgumentValueError, match=r'needs a password.*password=""'):
        net.host(address=address)


def test_only_the_password_lets_a_client_in_or_tells_it_anything(net):
    server, joined = net.host(password="Sésame"), []
    server.on_player(joined.append)
    server.spawn(net.fighter("orc"))
    for password in (None, "sésame"):
        client = net.connect([STUN], password=password)
        assert str(net.until(lambda client=client: client.error)) == "The password is wrong."
        assert client.bytes_received < 60
    friend, said = net.connect(password="Se\u0301same"), []
    friend.send_datagram = lambda one, send=friend.send_datagram: (
        said.append(one.get_message()) or send(one)
    )
    net.until(lambda: fighters(friend))
    assert (len(joined), b"same" in b"".join(said)) == (1, False)
    with socket.create_connection(("127.0.0.1", server.port)) as replayer:
        replayer.sendall(len(said[0]).to_bytes(2, "little") + said[0])
        replayer.setblocking(False)
        heard = bytearray()
        net.until(
            lambda: (
                (select([replayer], [], [], 0)[0] and heard.extend(replayer.recv(999)))
                or b"The password is wrong." in heard
            )
        )
    assert len(joined) == 1


def test_an_empty_password_lets_everyone_in(net):
    net.host(password="")
    assert (net.join().is_ready, net.join(password="any").is_ready) == (True, True)


def test_each_wrong_guess_makes_the_next_from_that_address_wait_longer(net, step, monkeypatch):
    now = time.monotonic()
    monkeypatch.setattr(admission, "time", SimpleNamespace(monotonic=lambda: now))
    net.host(password="right")
    guesses = [net.connect(password=f"guess {n}") for n in range(5)]
    net.until(lambda: all(one.bytes_sent for one in guesses))
    for seconds, refused in ((0, 1), (0.24, 1), (0.02, 2), (0.49, 2), (0.02, 3), (1, 4)):
        now += seconds
        net.until(lambda refused=refused: sum(bool(one.error) for one in guesses) >= refused)
        step(5)
        assert sum(bool(one.error) for one in guesses) == refused


def test_a_smooth_node_that_the_server_owns_moves_on_its_clients(net, tmp_path):
    (tmp_path / "bird.dc").write_text(
        "from tests.network.nodes import Bird\ndclass Bird : DistributedSmoothNode {};"
    )
    files = [Path(distributed.__file__).with_name("direct.dc"), tmp_path / "bird.dc"]
    server, client = net.host(dc_files=files), net.join(dc_files=files)
    bird = server.spawn(Bird(server))
    seen = net.until(lambda: client.doId2do.get(bird.doId))
    bird.startPosHprBroadcast(0.01)
    bird.set_x(12)
    net.until(lambda: seen.smoother.get_sample_pos().x == 12)


def fail(*_):
    raise KeyError("a bug in the game")


ROUTES = [
    "orc.activate(Ability('a', on_start=fail))",
    "orc.activate(Ability('a', can_pay=fail))",
    "orc.apply(Effect('a', duration=0.01, on_remove=fail))",
    "orc.apply(Effect('a', duration=9, on_remove=fail)); node.remove_node()",
    "orc.on_hit(taken=fail); orc.apply(HIT, orc, values={'charge': 1})",
    "orc.tags.subscribe(fail); orc.tags.add('Team')",
    "pgt.watch_actors('Team', fail); orc.tags.add('Team')",
    "pgt.on_release(node, fail); node.remove_node()",
    "server.on_player(fail, fail); net.join().close(); net.until(lambda: not server.players)",
    "shared.delete = fail; server.despawn(shared)",
    "server.system.on_failure(fail); orc.apply(Effect('a', duration=0.01, on_remove=fail))",
]


@pytest.mark.parametrize("route", ROUTES)
def test_what_a_hook_or_listener_raises_is_logged_by_every_route(
    net, showbase, step, caplog, route
):
    server, node = net.host(), showbase.render.attach_new_node("orc")
    (orc := pgt.abilities_of(node, "orc")).attributes.define(STATS)
    shared = server.spawn(Fighter(server, node))
    names = {"Ability": Ability, "Effect": Effect, "HIT": HIT, "fail": fail, "pgt": pgt}
    exec(route, names | locals())
    step(3)
    assert ("a bug in the game" in caplog.text, net.join().is_ready) == (True, True)
    assert shared.cr in (server, None)
