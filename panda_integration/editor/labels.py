"""What the editor calls actors and tags."""

from __future__ import annotations

import gameplay_tags as gt
from panda_integration.scene import TaggedActor, name_of


def label_of(actor: TaggedActor) -> str:
    """An actor's label. It names the owner, since many nodes just have their model's name."""
    owner = name_of_owner(actor.owner)
    name = name_of(actor.node)
    return f"{owner} ({name})" if owner and owner != name else name


def name_of_owner(owner: object) -> str:
    if owner is None:
        return ""
    if isinstance(name := getattr(owner, "name", None), str):
        return name
    return type(owner).__name__ if type(owner).__str__ is object.__str__ else str(owner)


def short_name(tag: gt.GameplayTag) -> str:
    """Its last two segments, which tell Cooldown.Breath from Ability.Breath."""
    return ".".join(tag.name.split(".")[-2:])
