"""A server and its clients, each in a process of its own."""

import json
import time
from pathlib import Path

from tests.network.game import about
from tests.network.proxy import Proxy


class Peer:
    def __init__(self, spawn, *more_tags):
        self.process = spawn(Path(__file__).with_name("peer.py"), *more_tags)

    def __call__(self, expression):
        print(expression, file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        assert answer, "The process has died."
        return json.loads(answer)

    def reaches(self, expression, expected=True):
        deadline = time.monotonic() + 45
        while (answer := self(expression)) != expected and time.monotonic() < deadline:
            time.sleep(0.01)
        assert answer == expected


def fight_on(server, *clients, moves=150):
    """Let the fight go on, pause it, and compare all that each client can read."""
    server("setattr(fight.world, 'time_scale', 1)")
    server.reaches(f"len(fight.log) > {server('len(fight.log)') + moves}")
    server("setattr(fight.world, 'time_scale', 0)")
    truth = server("state()")
    for client in clients:
        client.reaches("state()", about(truth))


def test_replicas_equal_the_authority_through_a_late_join_a_delay_and_a_reconnect(spawn):
    server, early, late = Peer(spawn), Peer(spawn), Peer(spawn)
    port = server("host(1)")
    early(f"join({port})")
    fight_on(server, early)
    server("setattr(fight.world, 'time_scale', 1)")
    with Proxy(port, 0.2) as slow:
        late(f"join({slow.port})")
        late.reaches("len(end.controlled)", 1)
        for client in (early, late):
            asked_at = time.monotonic()
            client("ask_at_random(20)")
            client.reaches("len(answers)", 20)
        assert time.monotonic() - asked_at >= 0.38
        fight_on(server, early, late)
        assert early("[end.close(), state()][1]") == [2, 0, 0]
        fight_on(server, late)
        server("setattr(fight.world, 'time_scale', 1)")
        early(f"join({port})")
        early.reaches("len(end.controlled)", 1)
        fight_on(server, early, late)


def test_predicted_play_through_delay_jitter_and_a_stall_ends_equal_to_the_authority(spawn):
    server, clients = Peer(spawn), [Peer(spawn), Peer(spawn)]
    with Proxy(server("host(4, is_calm=True)"), 0.15, jitter=0.04) as proxy:
        for client in clients:
            client(f"join({proxy.port})")
            client.reaches("len(end.controlled)", 1)
            client("play(40)")
        clients[0].reaches("len(answers) >= 12")
        proxy.stall(1)
        for client in clients:
            client.reaches("len(answers)", 40)
            assert client("end.round_trip_time") >= 0.3
            assert client("sum(one.predicted is not None for one in asked)") == 40
            assert client("[str(one) for one in answers].count('Not this time.')") == 8
        fight_on(server, *clients, moves=1)
        for client in clients:
            assert client("[end.close(), showing, unpaired][1:]") == [[], []]


def test_abilities_run_on_panda3ds_own_server_and_clients(spawn, free_port):
    authority, early, late, ours = (Peer(spawn) for _ in range(4))
    authority(f"host_on_stock({free_port})")
    early(f"join_stock({free_port})")
    fight_on(authority, early)
    authority(f"setattr(fighters(end)['a'], 'controller', {early('end.doIdBase')})")
    early.reaches("len(mine())", 1)
    authority("setattr(fight.world, 'time_scale', 1)")
    early("ask_at_random(20)")
    early.reaches("len(answers)", 20)
    authority("[fight.actors['b'].apply(MARK).id for _ in range(2500)]")  # It needs several parts.
    late(f"join_stock({free_port})")
    ours(f"join({free_port})")
    fight_on(authority, early, late, ours, moves=20)
    early("ask_at_random(20), end.sendDisconnect()")  # Its answers must not end the server.
    authority("fight.actors['c'].close()")
    late.reaches("sorted(fighters(end))", ["a", "b"])
    stranger = Peer(spawn, "State.Flying")
    stranger(f"join_stock({free_port})")
    stranger.reaches("[error.only_here for error in refusals]", [["State.Flying"]])
    assert stranger("[len(one.abilities.tags) for one in fighters(end).values()]") == [0, 0]


def test_the_fight_goes_on_through_a_killed_client_and_a_stalled_one(spawn):
    server, steady, stalled, killed = (Peer(spawn) for _ in range(4))
    port = server("host(2)")
    for client in (steady, stalled, killed):
        client(f"join({port})")
        client.reaches("len(end.controlled)", 1)
    killed("ask_at_random(20)")
    killed.process.kill()
    server.reaches("left", ["The player has disconnected."])

    stalled("stall()")
    fight_on(server, steady, moves=400)
    stalled("0")
    stalled.reaches("state()", about(server("state()")))

    stalled("stall()")
    while len(server("[flood(), left][1]")) < 2:
        steady("0")
    assert server("left[1]") == "The player fell over 262,144 bytes behind."
    fight_on(server, steady)
    stalled("0")
    stalled.reaches("[str(end.error), state()]", ["The connection was lost.", [2, 0, 0]])
    stalled(f"join({port})")
    fight_on(server, steady, stalled)


def test_a_build_with_other_tags_is_refused_with_the_difference(spawn):
    extra = "State.Flying"
    server, stranger = Peer(spawn), Peer(spawn, extra)
    stranger(f"join({server('host(3)')})")
    stranger.reaches("end.error and [end.error.only_here, end.error.only_there]", [[extra], []])
    assert (server("len(end.players)"), stranger("len(end.doId2do)")) == (0, 0)
