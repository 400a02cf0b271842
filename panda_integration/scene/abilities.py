"""Ability components on nodes, run by the plugin's task."""

from __future__ import annotations

from typing import TYPE_CHECKING

from panda3d.core import ClockObject

from .current import current_scene
from .graph import AnyPath
from .nodes import actor_of, tags_of

if TYPE_CHECKING:
    from gameplay_tags.abilities import AbilityComponent, AbilitySystem


def ability_system() -> AbilitySystem:
    """The system that the plugin advances each frame. Set its ``time_scale`` to 0 to pause."""
    scene = current_scene()
    if scene.ability_system is None:
        from gameplay_tags.abilities import AbilitySystem  # Not every game uses abilities.

        system = scene.ability_system = AbilitySystem()
        clock = ClockObject.get_global_clock()
        scene.each_frame(lambda: system.update(max(0.0, clock.dt)), early=True)
    return scene.ability_system


def abilities_of(node_path: AnyPath, owner: object = None) -> AbilityComponent:
    """The node's ability component, made on first use on the same container as ``tags_of``.

    It ends with the actor. Its ``owner``, which hooks see, is that of ``tags_of``.

    Args:
        node_path: The actor.
        owner: The game's own object for the node, as for ``tags_of``.
    """
    actor = actor_of(node_path)
    if actor.abilities is None:
        from gameplay_tags.abilities import AbilityComponent

        actor.abilities = AbilityComponent(ability_system(), actor.tags, actor.owner)
        actor.on_end(actor.abilities.close)
    if owner is not None:
        tags_of(node_path, owner)
    return actor.abilities
