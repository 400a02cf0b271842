"""Replicating an actor's tags over Panda3D's distributed objects."""

from .replicated import DC_FILE, DC_SOURCE, REFUSED_EVENT, ReplicatedTags

__all__ = ["DC_FILE", "DC_SOURCE", "REFUSED_EVENT", "ReplicatedTags"]
