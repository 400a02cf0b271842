"""Trying an ability or an effect in a fork, to see the hits that it would cause."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from gameplay_tags.abilities.definitions import tidy
from gameplay_tags.abilities.hits import Hit
from gameplay_tags.abilities.refusals import Refusal
from gameplay_tags.tag import TagLike, handle_of

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent


@dataclass(frozen=True)
class Preview:
    """What ``component.preview`` gives."""

    hits: list[Hit]
    """Each hit that it would cause, in order. Their sources and targets are your own components."""
    refusal: Refusal | None
    """Why it could not be used, apart from its cost and cooldown, or None."""
    target: AbilityComponent = field(repr=False)
    """Its target or, with none, its user."""

    def total(self, attribute: TagLike, actor: AbilityComponent | None = None) -> float:
        """How far its hits would move an ``attribute`` of an ``actor``, by default the target."""
        tag, actor = handle_of(attribute), actor or self.target
        amounts = [hit.amount for hit in self.hits if hit.target is actor and hit.attribute is tag]
        return tidy(sum(amounts, 0.0))


def preview_of(
    user: AbilityComponent,
    target: AbilityComponent | None,
    others: list[AbilityComponent],
    use: Callable[[AbilityComponent, Callable[[AbilityComponent], AbilityComponent]], object],
    seconds: float,
) -> Preview:
    """``use`` gets the user's twin, and the function that gives other twins."""
    involved = [user, target or user, *others]
    stacks = [stack for one in involved for a in one._actor.effects.values() for stack in a.stacks]
    involved += [stack.source for stack in stacks if stack.source is not None]
    trial, world = user.system.fork(involved), user.system
    trial.time_scale, trial._world.dice.gives_means = 1, True
    for twin in list(trial._world.actors.values()):
        twin._actor.muted_up_to = twin._actor.last_id
        for cast in list(twin._actor.casts.values()):
            twin._actor.steps.run(cast.discard)
    hits: list[Hit] = []
    trial.on_hit(hits.append)
    result = use(trial.twin(user), trial.twin)
    trial.update(seconds)
    for hit in hits:
        hit.source, hit.target = hit.source and world.twin(hit.source), world.twin(hit.target)
    return Preview(hits, result if isinstance(result, Refusal) else None, target or user)
