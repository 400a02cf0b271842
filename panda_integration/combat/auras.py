"""Auras: effects that stay on actors while they are near a node."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from panda3d.core import NodePath

import gameplay_tags as gt
from gameplay_tags.adapter import as_query, request_all
from panda_integration.combat.components import abilities_of
from panda_integration.combat.places import NodePlaces
from panda_integration.scene import NodeLike, current_scene, path_of
from panda_integration.space import read_radius

if TYPE_CHECKING:
    from gameplay_tags.abilities import Effect


def aura(
    centre: NodeLike,
    effect: Effect,
    query: gt.QueryLike,
    within: float,
    *,
    under: NodeLike | None = None,
    values: Mapping[str, float] | None = None,
) -> gt.Subscription:
    """Keep an effect on each actor that matches a query, for as long as it is near a node.

    This ``Aura`` belongs to no effect, so saves do not include it. The effect is removed from
    everyone when the subscription is cancelled or the centre actor ends.

    Args:
        centre: The node, whose ability component is the effect's source. It is not affected.
        effect: Any effect that is not instant. Its own duration is ignored.
        query: What their tags must satisfy.
        within: The greatest distance, which is included.
        under: As for ``find_actors``.
        values: Numbers for the effect's formulas.

    Raises:
        UnknownTagError: The query names a tag that does not exist.
        ArgumentValueError: The effect is instant, a path is empty, or ``within`` is negative.
    """
    from gameplay_tags.abilities import Aura, Effect, RuleError, hold_aura

    if not isinstance(effect, Effect):
        raise gt.ArgumentTypeError(f"Expected an Effect, not {type(effect).__name__}.")
    radius, target = read_radius(within), as_query(query)
    try:
        definition = Aura(effect, radius, target=target)
    except RuleError as error:  # The effect is instant.
        raise gt.ArgumentValueError(str(error)) from None
    request_all(definition.tag_names)
    root = None if under is None else NodePath(path_of(under))
    places = None if root is None else NodePlaces(current_scene(), root, abilities_of)
    return hold_aura(abilities_of(centre), definition, values, places)
