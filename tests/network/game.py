"""A small networked game, as a user would write it."""

from dataclasses import replace
from pathlib import Path

import pytest
from direct.distributed.DistributedObject import DistributedObject

import gameplay_tags as gt
from gameplay_tags.abilities import AbilityComponent
from panda_integration.network import ReplicatedAbilities, ReplicatedTags
from tests.abilities import fights
from tests.vocabulary import NAMES

DC = Path(__file__).with_name("game.dc")
BOLT = replace(fights.BOLT, values={"charge": (1, 2)})
RULES = [*fights.RULES, BOLT]
TAGS = sorted(
    {*NAMES, *fights.STATS, "Effect.Dry", *(name for one in RULES for name in one.tag_names)}
)


class Fighter(ReplicatedAbilities, DistributedObject):
    def __init__(self, cr, actor=None):
        DistributedObject.__init__(self, cr)
        self.x, self.health_when_announced = 0, None
        self.replicate_abilities(actor or AbilityComponent(cr.system))

    def getName(self):
        return self.abilities.owner or ""

    def setName(self, name):
        self.abilities.owner = name

    def getX(self):
        return self.x

    def setX(self, x):
        self.x = x

    def requestMove(self, x):
        if self.is_sent_by_controller:
            self.x = x
            self.sendUpdate("setX", [x])

    def shout(self, words):
        raise ValueError(words)

    def addNoise(self, noise):
        pass

    def announceGenerate(self):
        super().announceGenerate()
        if fights.HEALTH in self.abilities.attributes:
            self.health_when_announced = self.abilities.attributes[fights.HEALTH]


class Flag(ReplicatedTags, DistributedObject):
    def __init__(self, cr):
        DistributedObject.__init__(self, cr)
        self.tags = gt.TagCountContainer()
        self.replicate_tags(self.tags)

    def getMottos(self):
        return ["Onward", "Très bien"]

    def setMottos(self, mottos):
        self.mottos = mottos


def fighters(repository):
    found = repository.getObjectsOfClass(Fighter).values()
    return {one.abilities.owner: one for one in found}


def send_one_of_each(client, fighter):
    """Each kind of message that a client may send."""
    flag = client.createDistributedObject(distObj=Flag(client))
    flag.sendUpdate("setGameplayTags", [b"\1\0\0"])
    fighter.request("bolt", fighter, values={"charge": 1})
    fighter.sendUpdate("shout", ["words"])
    client.sendUpdateToChannel(flag, 1, "addTagManifestPart", [b"part", 1])
    client.setInterestZones([1, 3])
    client.setObjectZone(flag, 3)
    client.sendDeleteMsg(flag.doId)


def sent_by(client, action):
    """The messages that an action makes a client send. They go nowhere."""
    messages = []
    client.send = lambda datagram: messages.append(datagram.get_message())
    action()
    del client.send
    return messages


def leaves(value):
    """Nested readings as one flat list."""
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, (list, tuple)):
        return [len(value), *(leaf for one in value for leaf in leaves(one))]
    return [value if isinstance(value, (int, float)) else str(value)]


def about(readings):
    """Timers cross the wire to the millisecond."""
    return pytest.approx(readings, abs=0.0011)
