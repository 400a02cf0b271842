import time
from pathlib import Path

from tests.vocabulary import NAMES, STUNNED, bake


def ask(process, expression):
    print(expression, file=process.stdin, flush=True)
    answer = process.stdout.readline().strip()
    assert answer, "The process has died."
    return answer


def converges(process, expression, expected):
    for _ in range(3000):
        if (answer := ask(process, expression)) == repr(expected):
            break
        time.sleep(0.01)
    assert answer == repr(expected)


def test_real_processes_converge_on_the_owners_counts(spawn, free_port, tmp_path):
    (tmp_path / "orc.dc").write_text("from __main__ import Orc\ndclass Orc : ReplicatedTags {};")
    # Enough names that the manifest travels in several parts.
    names = [*NAMES, *(f"Filler.T{n * 2654435761 % 2**61:x}" for n in range(1, 12_000))]
    (tmp_path / "same.bytes").write_bytes(bake(*names))
    (tmp_path / "other.bytes").write_bytes(bake(*names[1:], "State.Flying"))

    def join(role, build="same.bytes"):
        process = spawn(Path(__file__).with_name("peer.py"), role, free_port, build)
        ask(process, "0")
        return process

    server, early = join("server"), join("client")
    ask(server, "cr.createDistributedObject('Orc', zoneId=1).doId")
    converges(early, "state()", {"Team.Enemy": 1})
    ask(early, "orcs[0].tags.grant('Effect.Chill', loose=True)")
    before = int(ask(early, "orcs[0].updates"))
    ask(server, f"[orcs[0].tags.grant(tag) for tag in ['{STUNNED}'] * 2 + ['Class.Mage']]")
    expected = {"Class.Mage": 1, STUNNED: 2, "Team.Enemy": 1}
    converges(early, "state()", {"Class.Mage": 1, "Effect.Chill": 1} | expected)
    assert int(ask(early, "orcs[0].updates")) == before + 1

    late, stranger = join("client"), join("client", "other.bytes")
    converges(late, "state()", expected)
    converges(
        stranger,
        "[(e.only_here, e.only_there) for e in refusals]",
        [(("State.Flying",), (STUNNED,))],
    )
    assert ask(stranger, "orcs[0].tags.has('State')") == "False"

    # A refused client may have gone by the time that the owner answers it.
    ask(stranger, "orcs[0].sendUpdate('requestTagManifest'), cr.sendDisconnect()")
    converges(server, "len(server.clientsByDoIdBase)", 3)

    ask(late, r"orcs[0].sendUpdate('setGameplayTags', [b'\1\0\0'])")
    stranger.kill()
    for _ in range(50):
        assert (ask(server, "state()"), ask(early, "len(orcs[0].tags)")) == (repr(expected), "4")
    for process in (server, early):
        ask(process, "pgt.current_plugin().registry.register('Added.Later')")
    ask(server, "orcs[0].tags.clear(), [grant.release() for grant in orcs[0].tags.grants()]")
    converges(late, "state()", {})
    converges(early, "state()", {"Effect.Chill": 1})
