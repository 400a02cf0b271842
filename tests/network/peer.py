"""One process of a networked game. It runs each line of its input, and prints the result."""

import json
import queue
import random
import sys
import threading
import time

from direct.showbase.ShowBase import ShowBase
from panda3d.core import load_prc_file_data

import panda_integration as pgt
from panda_integration.network import Client, Server
from tests.abilities.fights import Fight, readings
from tests.network.game import DC, RULES, TAGS, Fighter, fighters, leaves
from tests.vocabulary import bake

load_prc_file_data("", "audio-library-name null")
base, lines, showing, answers, left = ShowBase(windowType="none"), queue.Queue(), [], [], []
plugin = pgt.install(base, baked=bake(*TAGS, *sys.argv[1:]))
end = fight = None


def host(seed):
    global end, fight
    fight, rng = Fight(), random.Random(seed)
    fight.world.on_cue("Cue", showing.append, showing.remove)
    end = Server(0, DC, RULES, system=fight.world, max_backlog=2**18)
    for actor in fight.actors.values():
        end.spawn(Fighter(end, actor))
    end.on_player(take_a_free_actor, lambda player: left.append(player.why_left))
    plugin.each_frame(lambda: fight.world.time_scale and fight.play(rng.random(), 1), early=True)
    return end.port


def take_a_free_actor(player):
    for fighter in [one for one in fighters(end).values() if one.controller is None][:1]:
        fighter.controller = player


def join(port):
    global end
    if end is None:
        pgt.ability_system().on_cue("Cue", showing.append, showing.remove)
    end = Client(port, DC, RULES)


def ask_at_random(times):
    (hero,), rng = end.controlled, random.Random(times)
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
