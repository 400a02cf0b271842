"""Playing over a network, on Panda3D's distributed objects. See docs/networking.md."""

from panda_integration.network.answers import PendingAnswer
from panda_integration.network.client import Client
from panda_integration.network.players import Player
from panda_integration.network.protocol import DC_FILE, DC_SOURCE, REFUSED_EVENT, NetworkError
from panda_integration.network.replicated_abilities import ReplicatedAbilities
from panda_integration.network.replicated_tags import ReplicatedTags
from panda_integration.network.server import Server

__all__ = [
    "DC_FILE",
    "DC_SOURCE",
    "REFUSED_EVENT",
    "Client",
    "NetworkError",
    "PendingAnswer",
    "Player",
    "ReplicatedAbilities",
    "ReplicatedTags",
    "Server",
]
