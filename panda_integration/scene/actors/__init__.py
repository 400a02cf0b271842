"""The table of actors: how nodes get into it, and how they leave it."""

from panda_integration.scene.actors.adoption import Adoption
from panda_integration.scene.actors.lifetime import Lifetime
from panda_integration.scene.actors.origins import Address, Origin, addresses
from panda_integration.scene.actors.patrol import Patrol
from panda_integration.scene.actors.persistent import (
    has_actors,
    stored_tags,
    stored_text,
    tagged_nodes,
    tagged_paths,
    write_stored,
)
from panda_integration.scene.actors.table import NOWHERE, ActorTable, RoundRobin, TaggedActor

__all__ = [
    "NOWHERE",
    "ActorTable",
    "Address",
    "Adoption",
    "Lifetime",
    "Origin",
    "Patrol",
    "RoundRobin",
    "TaggedActor",
    "addresses",
    "has_actors",
    "stored_tags",
    "stored_text",
    "tagged_nodes",
    "tagged_paths",
    "write_stored",
]
