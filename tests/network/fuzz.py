"""``python -m tests.network.fuzz KIND [libFuzzer options]``: only ``WireError`` may come out."""

import logging
import sys

import atheris

from tests.fuzzer import fuzz

with atheris.instrument_imports(include=["gameplay_tags", "panda_integration.network"]):
    import gameplay_tags as gt
    from tests.network.game import DC, RULES, TAGS, Fighter, Flag
    from tests.network.packets import KINDS, fighter


def messages():
    """What a client that has been let in can send to a server on 127.0.0.1."""
    from direct.showbase.ShowBase import ShowBase
    from panda3d.core import load_prc_file_data

    import panda_integration as pgt
    from panda_integration.network import Client, Server
    from tests.network.game import send_one_of_each, sent_by
    from tests.vocabulary import bake

    load_prc_file_data(
        "", "audio-library-name null\nnotify-level error\ndefault-directnotify-level error"
    )
    base = ShowBase(windowType="none")
    pgt.install(base, baked=bake(*TAGS))
    server = Server(0, DC, RULES, client_classes=[Flag.__name__])
    hero, client = (
        server.spawn(Fighter(server, fighter(server.system))),
        Client(server.port, DC, RULES),
    )
    while not client.doId2do:
        base.task_mgr.step()
    player = server.players[0]
    hero.controller = player
    good = sent_by(client, lambda: send_one_of_each(client, client.doId2do[hero.doId]))

    def check(data):
        player._outbox.clear()
        server._session.end_frame()
        for message in data.split(b"\xfe\xfe"):
            server._take_message(player, message)
        assert server.doId2do[hero.doId] is hero

    return check, [*good, b"\xfe\xfe".join(good)]


if __name__ == "__main__":
    logging.disable()
    gt.current_registry().register(TAGS)
    fuzz(*(KINDS | {"messages": messages})[sys.argv[1]](), gt.WireError)
