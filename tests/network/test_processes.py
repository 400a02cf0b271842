"""A server and its clients, each in a process of its own."""

import json
import queue
import socket
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.network.game import about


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


@contextmanager
def delayed(port, seconds):
    """A port that passes one connection on to another port, each way that much later."""

    def read(source, chunks):
        with suppress(OSError):
            while data := source.recv(2**16):
                chunks.put((time.monotonic() + seconds, data))
        chunks.put(None)

    def write(chunks, destination):
        with suppress(OSError):
            for due, data in iter(chunks.get, None):
                time.sleep(max(0, due - time.monotonic()))
                destination.sendall(data)

    def connect():
        ends.extend([listener.accept()[0], socket.create_connection(("127.0.0.1", port))])
        for source, destination in (ends, ends[::-1]):
            chunks = queue.Queue()
            threading.Thread(target=read, args=(source, chunks), daemon=True).start()
            threading.Thread(target=write, args=(chunks, destination), daemon=True).start()

    ends = []
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=connect, daemon=True).start()
        yield listener.getsockname()[1]
    for end in ends:
        end.close()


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
    with delayed(port, 0.2) as slow_port:
        late(f"join({slow_port})")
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
