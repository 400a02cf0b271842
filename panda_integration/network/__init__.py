"""Playing over a network, on Panda3D's distributed objects. See docs/networking.md."""

from .answers import PendingAnswer
from .client import Client
from .players import Player
from .protocol import DC_FILE, DC_SOURCE, REFUSED_EVENT, NetworkError
from .replicated_abilities import ReplicatedAbilities
from .replicated_tags import ReplicatedTags
from .server import Server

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
