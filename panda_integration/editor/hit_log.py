"""The recent hits of each actor, kept from the moment when the editor is enabled."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from panda_integration.combat import ability_system
from panda_integration.scene import TaggedActor, current_scene, name_of

if TYPE_CHECKING:
    from gameplay_tags.abilities import AbilityComponent, Hit

_MOST_FOR_AN_ACTOR = 12


class LoggedHit(NamedTuple):
    hit: Hit
    time: float
    source: str
    """As it was called then. A killer may have ended by the time that anyone looks."""
    target: str


class HitLog:
    def __init__(self) -> None:
        self._system = ability_system()
        self._recent: dict[AbilityComponent, deque[LoggedHit]] = {}
        self._subscription = self._system.on_hit(self._note)

    def of(self, component: AbilityComponent) -> Iterator[LoggedHit]:
        """Those that it dealt or took, the newest first."""
        return reversed(self._recent.get(component, ()))

    def close(self) -> None:
        self._subscription.cancel()
        self._recent.clear()

    def _note(self, hit: Hit) -> None:
        if hit.raw > 0 and not hit.amount:
            return  # Regeneration at full health would push out everything else.
        logged = LoggedHit(hit, self._system.time, _name_of(hit.source), _name_of(hit.target))
        for component in dict.fromkeys([hit.target, hit.source]):
            if component is None or component.is_closed:
                continue
            if component not in self._recent:
                self._recent[component] = deque()
                component.on_close(partial(self._recent.pop, component, None))
            _keep(self._recent[component], logged)


def _keep(recent: deque[LoggedHit], logged: LoggedHit) -> None:
    """A gain makes way before a loss does, so that what killed an actor stays in its list."""
    recent.append(logged)
    if len(recent) > _MOST_FOR_AN_ACTOR:
        gains = [one for one in recent if one.hit.raw > 0]
        recent.remove(gains[0] if len(gains) > 3 else recent[0])


def name_of_owner(owner: object) -> str:
    if owner is None:
        return ""
    if isinstance(name := getattr(owner, "name", None), str):
        return name
    return type(owner).__name__ if type(owner).__str__ is object.__str__ else str(owner)


def _name_of(component: AbilityComponent | None) -> str:
    if component is None:
        return "no one"
    home = current_scene().component_homes.get(component)
    node = home.node if isinstance(home, TaggedActor) else None
    return name_of_owner(component.owner) or ("an actor" if node is None else name_of(node))
