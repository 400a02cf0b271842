"""One process of a networked game. It runs each line of its input, and prints the result."""

import json
import queue
import random
import sys
import threading
import time
from itertools import cycle

from direct.distributed.ClientRepository import ClientRepository
from direct.distributed.ServerRepository import ServerRepository
from direct.showbase.ShowBase import ShowBase
from panda3d.core import Filename, URLSpec, load_prc_file_data

import panda_integration as pgt
from gameplay_tags.abilities import ENDLESS, Ability, Effect, cooldown
from panda_integration.network import DC_FILE, REFUSED_EVENT, Client, Server
from tests.abilities.fights import DASH, Fight, readings
from tests.network.game import BOLT, DC, RULES, TAGS, Fighter, fighters, leaves
from tests.vocabulary import bake

load_prc_file_data(
    "", "audio-library-name null\ngc-save-all false\nwant-garbage-collect-task false"
)
base, lines, showing, answers, left = ShowBase(windowType="none"), queue.Queue(), [], [], []
plugin = pgt.install(base, baked=bake(*TAGS, "Cooldown.Jab", *sys.argv[1:]))
end = fight = None
asked, unpaired, refusals, MARK = [], [], [], Effect("plain mark", duration=ENDLESS)
JAB = Ability("jab", cooldown=cooldown("Cooldown.Jab", 0.15), cues="Cue.Hit")
PLAYED = [BOLT, DASH, JAB]
RULES = [*RULES, MARK, JAB]
base.accept(REFUSED_EVENT, refusals.append)


def host(seed, is_calm=False):
    """A calm fight has no random moves, but mana that comes back, and one refusal in five."""
    global end
    begin_fight(seed, is_calm)
    end = Server(0, DC, RULES, system=fight.world, max_backlog=2**18)
    for actor in fight.actors.values():
        fighter = end.spawn(Fighter(end, actor))
        if is_calm:
            turns = cycle([None] * 4 + ["Not this time."])
            fighter.check_request = lambda *_, turns=turns: next(turns)
    end.on_player(take_a_free_actor, lambda player: left.append(player.why_left))
    return end.port


def begin_fight(seed, is_calm=False):
    global fight
    fight, rng = Fight(), random.Random(seed)
    fight.world.on_cue("Cue", showing.append, showing.remove)

    def go_on():
        if not is_calm:
            return fight.play(rng.random(), 1)
        for actor in fight.actors.values():
            if actor.attributes["Stat.Mana"] < 20 or actor.attributes["Stat.Health"] < 50:
                actor.attributes.set_base("Stat.Mana", 50)
                actor.attributes.set_base("Stat.Health", 100)
            if not actor.abilities:
                actor.give(*PLAYED)
        return fight.log.append(fight.world.update(base.clock.dt))

    plugin.each_frame(lambda: fight.world.time_scale and go_on(), early=True)


STOCK_DC_FILES = [DC_FILE, Filename.from_os_specific(str(DC)).get_fullpath()]


def stock_repository(port):
    repository = ClientRepository(STOCK_DC_FILES, connectMethod=ClientRepository.CM_NET)
    repository.rules, repository.system = RULES, pgt.ability_system()
    repository.connect([URLSpec(f"tcp://127.0.0.1:{port}")])
    while not repository.haveCreateAuthority():
        base.task_mgr.step()
    repository.setInterestZones([1])
    return repository


def host_on_stock(port):
    global end, relay
    begin_fight(5)
    relay = ServerRepository(port, serverAddress="127.0.0.1", dcFileNames=STOCK_DC_FILES)
    end = stock_repository(port)
    for actor in fight.actors.values():
        end.createDistributedObject(distObj=Fighter(end, actor), zoneId=1)


def join_stock(port):
    global end
    pair_cues()
    end = stock_repository(port)


def pair_cues():
    def start(cue):
        key = cue.component, cue.tag, cue.missile
        unpaired.extend(
            str(one)
            for one in showing
            if (one.component, one.tag, one.missile) == key and one.point == cue.point
        )
        showing.append(cue)

    pgt.ability_system().on_cue("Cue", start, showing.remove)


def mine():
    return [one for one in fighters(end).values() if one.is_controlled]


def play(times):
    """Hold every key down."""

    def press():
        (hero,) = mine()
        for name in [one.name for one in PLAYED if len(asked) < times]:
            if hero.abilities.status(name) and len(asked) < times:
                target, values = fighters(end)["c"], {"charge": 1} if name == "bolt" else {}
                asked.append(hero.request(name, target, values=values, on_answer=answers.append))

    plugin.each_frame(lambda: end.is_open and press())


def take_a_free_actor(player):
    for fighter in [one for one in fighters(end).values() if one.controller is None][:1]:
        fighter.controller = player


def join(port):
    global end
    if end is None:
        pair_cues()
    end = Client(port, DC, RULES)


def ask_at_random(times):
    (hero,), rng = mine(), random.Random(times)
    for _ in range(times):
        target = rng.choice(list(fighters(end).values()))
        name, values = rng.choice([("bolt", {"charge": 1.5}), ("dash", {}), ("kick", {})])
        hero.request(name, target, values=values, on_answer=answers.append)


def stall():
    """Run no frame until the next line comes."""
    print("null")
    return lines.get()


def flood():
    fighters(end)["a"].sendUpdate("addNoise", [bytes(60_000)])


def state():
    cues = sorted((cue.component.owner, cue.tag.name) for cue in showing)
    return leaves(
        [cues, {name: readings(one.abilities) for name, one in sorted(fighters(end).items())}]
    )


threading.Thread(target=lambda: [*map(lines.put, sys.stdin)], daemon=True).start()
while True:
    base.task_mgr.step()
    time.sleep(0.005)
    if not lines.empty():
        print(json.dumps(eval(lines.get())))
