"""The recent hits of each actor, kept from the moment when the editor is enabled."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from panda_integration.combat import ability_system
from panda_integration.editor.labels import label_of
from panda_integration.scene import TaggedActor, current_scene

if TYPE_CHECKING:
    from gameplay_tags.abilities import AbilityComponent, Hit

_MOST_FOR_AN_ACTOR = 12


class LoggedHit(NamedTuple):
    hit: Hit
    time: float
    source: str
    """The source's name at the time of the hit, since the actor may have ended since."""
    target: str


class HitLog:
    def __init__(self) -> None:
        self._system = ability_system()
        self._recent: dict[AbilityComponent, deque[LoggedHit]] = {}
        self._subscription = self._system.on_hit(self._note)

    def of(self, component: AbilityComponent) -> Iterator[LoggedHit]:
        """The hits that the component dealt or took, newest first."""
        return reversed(self._recent.get(component, ()))

    def close(self) -> None:
        self._subscription.cancel()
        self._recent.clear()

    def _note(self, hit: Hit) -> None:
        if hit.raw > 0 and not hit.amount:
            return  # Such as regeneration at full health.
        logged = LoggedHit(hit, self._system.time, _name_of(hit.source), _name_of(hit.target))
        for component in dict.fromkeys([hit.target, hit.source]):
            if component is None or component.is_closed:
                continue
            if component not in self._recent:
                self._recent[component] = deque(maxlen=_MOST_FOR_AN_ACTOR)
                component.on_close(partial(self._recent.pop, component, None))
            _keep(self._recent[component], logged)


def _keep(recent: deque[LoggedHit], logged: LoggedHit) -> None:
    """Log a hit. Only an effect's latest heal is kept, so regeneration cannot fill the log."""
    for old in list(recent) if logged.hit.raw > 0 else ():
        if (old.hit.effect.name, old.hit.target) == (logged.hit.effect.name, logged.hit.target):
            recent.remove(old)
    recent.append(logged)


def _name_of(component: AbilityComponent | None) -> str:
    if component is None:
        return ""
    home = current_scene().component_homes.get(component)
    return label_of(home) if isinstance(home, TaggedActor) else "an actor that has ended"
