"""Forking a world, and restoring a world from a fork."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from gameplay_tags.abilities.component import AbilityComponent
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.held_auras import copy_held_auras
from gameplay_tags.abilities.state.snapshots import Snapshot, install
from gameplay_tags.abilities.world import Actor, World
from gameplay_tags.counts import Grant

if TYPE_CHECKING:
    from gameplay_tags.abilities.system import AbilitySystem


def fork_world(
    world: World,
    fork: AbilitySystem,
    components: Iterable[AbilityComponent],
    copy_owner: Callable[[Any], object] | None,
) -> None:
    originals = [Snapshot.of(one) for one in dict.fromkeys(components) if not one._actor.is_closed]
    originals.sort(key=lambda original: original.actor.key)
    for original in originals:
        twin, owner = _empty_twin(fork, original.component), original.component.owner
        twin._actor.attributes.copy_from(original.actor.attributes)
        twin.owner = None if copy_owner is None or owner is None else copy_owner(owner)
        fork._world.originals.append(original.component)
        for grant in _grants_of_game(original.actor):
            twin.tags.grant(grant.counts, grant.source, loose=grant.loose)
    _take_on(fork, world, originals, True)


def _grants_of_game(actor: Actor) -> list[Grant]:
    """The tag grants that the game made itself, such as an item's."""
    if not (grants := actor.tags.grants()):
        return grants
    own = {actor.attributes.bound_grant}
    for running in actor.all_running():
        own.add(running.grant)
    return [grant for grant in grants if grant not in own]


def restore_world(system: AbilitySystem, fork: World) -> None:
    world = system._world
    copies = [Snapshot.of(one) for one in fork.actors.values() if not one._actor.is_stand_in]
    for copy in copies:
        present = world.actors.get(copy.actor.key)
        if present is not None and present.is_closed and not copy.is_closed:
            raise RuleError(f"{present!r} has ended for good, so this fork cannot be restored.")
        if present is not None:
            present._actor.check_can_change()
    for copy in copies:
        if copy.actor.key not in world.actors:
            new_twin(system, copy.component).owner = copy.component.owner
    living = [one for one in copies if not world.actors[one.actor.key].is_closed]
    _take_on(system, fork, living, False)


def actors_missing_from(fork: World, world: World) -> list[AbilityComponent]:
    copied = {key for key, one in fork.actors.items() if not one._actor.is_stand_in}
    return [one for key, one in world.actors.items() if key not in copied and not one.is_closed]


def twin_in(system: AbilitySystem, other: AbilityComponent) -> AbilityComponent:
    """This world's twin of another world's component. If it has none, a closed stand-in."""
    if (twin := system._world.actors.get(other._actor.key)) is None:
        numbers = {tag.name: other.attributes[tag] for tag in other.attributes}
        twin = new_stand_in(system, numbers, other.tags.exact_counts, other._actor.key)
    return twin


def new_twin(system: AbilitySystem, original: AbilityComponent) -> AbilityComponent:
    """An actor with the same key and attributes, whose numbers are still to be set."""
    twin = _empty_twin(system, original)
    twin._actor.attributes.define_like(original._actor.attributes)
    return twin


def _empty_twin(system: AbilitySystem, original: AbilityComponent) -> AbilityComponent:
    twin = _new_actor(system, original._actor.key)
    system._world.kept_actors[twin._actor.key] = twin
    return twin


def new_stand_in(
    system: AbilitySystem, numbers: Any, tags: Any, key: int | None = None
) -> AbilityComponent:
    """A closed actor that stands in for one that a save or a fork leaves out."""
    stand_in = _new_actor(system, key)
    stand_in.attributes.define(numbers)
    stand_in.tags.restore(tags)
    stand_in._actor.mark_closed()
    stand_in._actor.is_stand_in = True
    return stand_in


def _new_actor(system: AbilitySystem, key: int | None) -> AbilityComponent:
    system._world.next_key = key
    return AbilityComponent(system)


def _take_on(system: AbilitySystem, other: World, originals: list[Snapshot], is_new: bool) -> None:
    world = system._world
    known: dict[AbilityComponent, AbilityComponent] = {}

    def twins(component: AbilityComponent) -> AbilityComponent:
        if component not in known:
            known[component] = twin_in(system, component)
        return known[component]

    copies = [one.copy_for(twins(one.component), twins) for one in originals]
    for original, copy in zip(originals, copies, strict=True):
        component = original.component
        position = component.position if other.space.places else component._actor.position
        copy.fields.position = None if world.space.places else position
    world.run_load(_commit, world, other, originals, copies, is_new)


def _commit(
    world: World, other: World, originals: list[Snapshot], copies: list[Snapshot], is_new: bool
) -> None:
    if is_new:
        copy_held_auras(other, world)
    else:
        for original, copy in zip(originals, copies, strict=True):
            copy.actor.attributes.define_like(original.actor.attributes)
    install(world, copies, other.clock.now, is_new)
    world.clock.fraction = other.clock.fraction
    world.dice.set_state(other.dice.get_state())
