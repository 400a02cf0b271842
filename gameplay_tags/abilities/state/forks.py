"""Forking a world, and restoring a world from a fork."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from gameplay_tags.abilities.auras import auras_of
from gameplay_tags.abilities.component import AbilityComponent
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.held_auras import copy_held_auras
from gameplay_tags.abilities.records import Twins
from gameplay_tags.abilities.state.snapshots import Snapshot, install
from gameplay_tags.abilities.world import World
from gameplay_tags.counts import Grant

if TYPE_CHECKING:
    from gameplay_tags.abilities.system import AbilitySystem


def fork_world(
    world: World,
    fork: AbilitySystem,
    components: list[AbilityComponent],
    copy_owner: Callable[[Any], object] | None,
) -> None:
    """Fill a new world with copies of the components, which come oldest first."""
    new = fork._world
    new.lineage, new.walls = world.lineage, world.walls
    originals = [Snapshot.of(one) for one in components if not one._actor.is_closed]
    twins = Twins(partial(twin_in, fork))
    for original in originals:
        component = original.component
        twin = twins.known[component] = _empty_twin(fork, original.actor.key)
        twin._actor.attributes.copy_from(original.actor.attributes)
        if copy_owner is not None and component.owner is not None:
            twin.owner = copy_owner(component.owner)
        new.originals.append(component)
        for grant in _grants_of_game(original):
            twin.tags.grant(grant.counts, grant.source, loose=grant.loose)
    _take_on(new, world, originals, twins, True)


def _grants_of_game(snapshot: Snapshot) -> list[Grant]:
    """The tag grants that the game made itself, such as an item's."""
    actor = snapshot.actor
    if not (grants := actor.tags.grants()):
        return grants
    own = {active.grant for active in snapshot.effects}
    own.add(actor.attributes.bound_grant)
    for cast in snapshot.casts:
        own.add(cast.grant)
    return [grant for grant in grants if grant not in own]


def restore_world(system: AbilitySystem, fork: World) -> None:
    world = system._world
    copies = [Snapshot.of(one) for one in _copied_into(fork)]
    for copy in copies:
        present = world.actors.get(copy.actor.key)
        if present is not None and present.is_closed and not copy.is_closed:
            raise RuleError(f"{present!r} has ended for good, so this fork cannot be restored.")
        if present is not None:
            present._actor.check_can_change()
    twins = Twins(partial(twin_in, system))
    for copy in copies:
        if world.actors.get(copy.actor.key) is None:
            new_twin(system, copy.component).owner = copy.component.owner
    living = [one for one in copies if not twins.of(one.component).is_closed]
    _take_on(world, fork, living, twins, False)


def actors_missing_from(fork: World, world: World) -> list[AbilityComponent]:
    copied = {one._actor.key for one in _copied_into(fork)}
    living = [one for one in world.actors.oldest_first() if not one.is_closed]
    return [one for one in living if one._actor.key not in copied]


def _copied_into(fork: World) -> list[AbilityComponent]:
    return [one for one in fork.actors.oldest_first() if not one._actor.is_stand_in]


def twin_in(system: AbilitySystem, other: AbilityComponent) -> AbilityComponent:
    """This world's twin of another world's component. If it has none, a closed stand-in."""
    if (twin := system._world.actors.get(other._actor.key)) is None:
        numbers = {tag.name: other.attributes[tag] for tag in other.attributes}
        twin = new_stand_in(system, numbers, other.tags.exact_counts, other._actor.key)
    return twin


def new_twin(system: AbilitySystem, original: AbilityComponent) -> AbilityComponent:
    """An actor with the same key and attributes, whose numbers are still to be set."""
    twin = _empty_twin(system, original._actor.key)
    twin._actor.attributes.define_like(original._actor.attributes)
    return twin


def _empty_twin(system: AbilitySystem, key: int) -> AbilityComponent:
    world = system._world
    world.next_key = key
    twin = world.kept_actors[key] = AbilityComponent(system)
    return twin


def new_stand_in(
    system: AbilitySystem, numbers: Any, tags: Any, key: int | None = None
) -> AbilityComponent:
    """A closed actor that stands in for one that a save or a fork leaves out."""
    system._world.next_key = key
    stand_in = AbilityComponent(system)
    stand_in.attributes.define(numbers)
    stand_in.tags.restore(tags)
    stand_in._actor.mark_closed()
    stand_in._actor.is_stand_in = True
    return stand_in


def _take_on(
    world: World, other: World, originals: list[Snapshot], twins: Twins, is_new: bool
) -> None:
    copies = [one.copy_for(twins, is_new) for one in originals]
    if world.space.places is not None or other.space.places is not None:
        for original, copy in zip(originals, copies, strict=True):
            copy.fields.position = None if world.space.places else original.component.position
    world.run_load(_commit, world, other, originals, copies, is_new)


def _commit(
    world: World, other: World, originals: list[Snapshot], copies: list[Snapshot], is_new: bool
) -> None:
    if is_new and other.auras is not None:
        auras_of(world)
        copy_held_auras(other, world)
    elif not is_new:
        for original, copy in zip(originals, copies, strict=True):
            copy.actor.attributes.define_like(original.actor.attributes)
    install(world, copies, other.clock.now, is_new)
    world.clock.fraction = other.clock.fraction
    world.dice.set_state(other.dice.get_state())
