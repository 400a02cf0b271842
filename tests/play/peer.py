"""One process of the replication test. It runs each line of its input, and prints the result."""

import queue
import sys
import threading
import time
from pathlib import Path

from direct.distributed.ClientRepository import ClientRepository
from direct.distributed.DistributedObject import DistributedObject
from direct.distributed.ServerRepository import ServerRepository
from direct.showbase.ShowBase import ShowBase
from panda3d.core import URLSpec, load_prc_file_data

import panda_integration as pgt
from panda_integration.network import DC_FILE, REFUSED_EVENT, ReplicatedTags


class Orc(ReplicatedTags, DistributedObject):
    def __init__(self, cr):
        DistributedObject.__init__(self, cr)
        self.node = base.render.attach_new_node("orc")
        pgt.set_persistent_tags(self.node, "Team.Enemy")
        self.tags, self.updates = pgt.tags_of(self.node), 0
        self.replicate_tags(self.node)
        orcs.append(self)

    def setGameplayTags(self, state):
        self.updates += 1
        super().setGameplayTags(state)


def state():
    return {tag.name: orcs[0].tags.count_exact(tag) for tag in orcs[0].tags} if orcs else None


role, port, baked = sys.argv[1:]
load_prc_file_data(
    "", "audio-library-name null\ngc-save-all false\nwant-garbage-collect-task false"
)
base, orcs, refusals, lines = ShowBase(windowType="none"), [], [], queue.Queue()
pgt.install(base, baked=baked)
base.accept(REFUSED_EVENT, refusals.append)
files = [DC_FILE, str(Path("orc.dc"))]
if role == "server":
    server = ServerRepository(int(port), serverAddress="127.0.0.1", dcFileNames=files)
cr = ClientRepository(files, connectMethod=ClientRepository.CM_NET)
cr.connect([URLSpec(f"tcp://127.0.0.1:{port}")])
cr.setInterestZones([1])
threading.Thread(target=lambda: [*map(lines.put, sys.stdin)], daemon=True).start()
while True:
    base.task_mgr.step()
    time.sleep(0.002)
    if cr.haveCreateAuthority() and not lines.empty():
        print(repr(eval(lines.get())))
