"""Ability components on nodes, run by the plugin's task."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from panda3d.core import ClockObject, NodePath

import gameplay_tags as gt
from panda_integration.combat.places import NodePlaces
from panda_integration.scene import AnyPath, NodeLike, actor_of, current_scene, tags_of

if TYPE_CHECKING:
    from gameplay_tags.abilities import AbilityComponent, AbilitySystem


def ability_system() -> AbilitySystem:
    """The system that the plugin advances each frame. Set its ``time_scale`` to 0 to pause."""
    scene = current_scene()
    if scene.ability_system is None:
        from gameplay_tags.abilities import AbilitySystem  # Not every game uses abilities.

        system = scene.ability_system = AbilitySystem(
            is_polled=_is_pandas_own, places=NodePlaces(scene, None, abilities_of)
        )
        clock = ClockObject.get_global_clock()
        scene.each_frame(lambda: system.update(max(0.0, clock.dt) * game_speed()), early=True)
    return scene.ability_system


def game_speed() -> float:
    """The game's speed: Ursina's time scale, 0 while Ursina is paused, or 1 without Ursina."""
    if (ursina := sys.modules.get("ursina.application")) is None:
        return 1.0
    return 0.0 if ursina.paused else max(0.0, float(ursina.time_scale))


def abilities_of(node_path: NodeLike, owner: object = None) -> AbilityComponent:
    """The node's ability component, created on first use. It shares the ``tags_of`` container.

    It closes when the actor ends. Its ``owner``, which hooks see, is the one given to ``tags_of``.

    Args:
        node_path: The actor.
        owner: The game's own object for the node, as for ``tags_of``.
    """
    actor = actor_of(node_path)
    if actor.abilities is None:
        from gameplay_tags.abilities import AbilityComponent

        component = actor.abilities = AbilityComponent(ability_system(), actor.tags, actor.owner)
        homes = current_scene().component_homes
        homes[component] = actor

        def end() -> None:
            if not component.is_closed:
                # Cues need the node when they stop, which may be after the table has dropped it.
                homes[component] = NodePath.any_path(actor.node)
                component.on_close(lambda: homes.pop(component, None))
                component.close()
            else:
                homes.pop(component, None)

        actor.on_end(end)
    if owner is not None:
        tags_of(node_path, owner)
    return actor.abilities


def node_of(component: AbilityComponent) -> AnyPath:
    """The node of a component that ``abilities_of`` gave, or an empty path once it has ended.

    A cue's ``stop`` still gets the node of an actor that is ending.

    Args:
        component: Such as ``cue.component`` or ``cast.target``.

    Raises:
        ArgumentValueError: It is not on a node.
    """
    home = current_scene().component_homes.get(component)
    if home is not None:
        return NodePath(home) if isinstance(home, NodePath) else NodePath.any_path(home.node)
    if not getattr(component, "is_closed", False):
        raise gt.ArgumentValueError(f"{component!r} is not a component that abilities_of() gave.")
    return NodePath()


def _is_pandas_own(awaitable: object) -> bool:
    # What a CInterval's __await__ gives. Its type is not exported.
    return type(awaitable).__name__ == "generator wrapper"
