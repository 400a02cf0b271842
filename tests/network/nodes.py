"""An actor on Panda3D's own distributed nodes, with a class for each end."""

from direct.distributed.DistributedNode import DistributedNode
from direct.distributed.DistributedNodeAI import DistributedNodeAI

from gameplay_tags.abilities import AbilityComponent
from panda_integration.network import ReplicatedAbilities


class Orc(ReplicatedAbilities, DistributedNode):
    def __init__(self, cr):
        DistributedNode.__init__(self, cr)
        self.replicate_abilities(AbilityComponent(cr.system))


class OrcAI(ReplicatedAbilities, DistributedNodeAI):
    def __init__(self, cr):
        DistributedNodeAI.__init__(self, cr)
        self.replicate_abilities(self)
