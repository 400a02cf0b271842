import time
from types import SimpleNamespace

import pytest

import panda_integration as pgt
from gameplay_tags.abilities import AbilityComponent, AbilitySystem
from panda_integration.network import Client, Server
from tests.abilities.fights import STATS
from tests.network.game import DC, RULES, TAGS, Fighter
from tests.vocabulary import bake


@pytest.fixture
def tags(tag_registry):
    tag_registry.register(TAGS)
    return tag_registry


@pytest.fixture
def net(showbase, step):
    """A server and clients in this process, on real sockets. Each client has its own world."""
    plugin = pgt.install(showbase, baked=bake(*TAGS))

    def until(condition):
        deadline = time.monotonic() + 20
        while not (result := condition()):
            assert time.monotonic() < deadline, "It never happened."
            step()
            time.sleep(0.0005)
        return result

    def host(rules=RULES, dc_files=DC, **options):
        made.server, made.rules = Server(0, dc_files, rules, **options), rules
        return made.server

    def connect(rules=None, dc_files=DC, **options):
        system = AbilitySystem()
        plugin.each_frame(lambda: system.update(1 / 60), early=True)
        return Client(made.server.port, dc_files, rules or made.rules, system=system, **options)

    def join(**options):
        client = connect(**options)
        until(lambda: client.is_ready)
        client.player = made.server.players[-1]
        return client

    def fighter(name):
        actor = AbilityComponent(made.server.system, owner=name)
        actor.attributes.define(STATS)
        return Fighter(made.server, actor)

    def settle(*clients):
        """Run a frame, and wait until the clients have read what it sent."""
        step()
        for client in clients:
            sent = client.player.bytes_sent
            until(lambda client=client, sent=sent: client.bytes_received >= sent)

    made = SimpleNamespace(
        until=until, host=host, connect=connect, join=join, fighter=fighter, settle=settle
    )
    return made
