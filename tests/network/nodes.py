"""An actor on Panda3D's own distributed nodes, with a class for each end."""

from direct.distributed.DistributedNode import DistributedNode
from direct.distributed.DistributedNodeAI import DistributedNodeAI
from direct.distributed.DistributedSmoothNode import DistributedSmoothNode
from panda3d.core import NodePath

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


class Bird(DistributedSmoothNode):
    def __init__(self, cr):
        DistributedSmoothNode.__init__(self, cr)
        NodePath.__init__(self, "bird")
