"""The keys and mouse buttons: those that steer a hero, and those that only a host has."""

from typing import Any

from direct.showbase.DirectObject import DirectObject
from direct.showbase.MessengerGlobal import messenger
from panda3d.core import Point3, Vec3

import panda_integration as pgt
from gameplay_tags.abilities import Ability
from sample_game.simulation import (
    ENEMIES,
    STEP,
    Arena,
    Fighter,
    aim,
    load_match,
    play_as_bot,
    save_match,
)

NOTICE_EVENT = "arena-notice"
_MOVE_KEYS = {
    ("w", "arrow_up"): Vec3.forward(),
    ("s", "arrow_down"): Vec3.back(),
    ("a", "arrow_left"): Vec3.left(),
    ("d", "arrow_right"): Vec3.right(),
}
_BUTTONS = {"mouse1", "mouse3"}
_RANGE_MARGIN = 0.5
_BOT_THINKS_EVERY = 15


class Controls(DirectObject):
    """Follows key events, not the keyboard's state, so that it works with no window too."""

    def __init__(self, hero: Fighter, *, bot: bool) -> None:
        super().__init__()
        self.hero, self.bot = hero, bot
        self.pointer: Point3 | None = None
        """Where the mouse is on the floor. The view keeps it up to date."""
        self.aiming: Ability | None = None
        """What will be cast at ``aimed_point`` when its mouse button comes up."""
        self.last_used = ""
        self._held: set[str] = set()
        self._tapped: set[str] = set()
        self._charging: set[str] = set()
        for keys in (*hero.kind.keys.values(), *_MOVE_KEYS):
            for key in keys:
                self.accept(key, self._press, [key])
                self.accept(f"{key}-up", self._held.discard, [key])
        self.add_task(self._drive, "controls", sort=1)
        pgt.on_release(hero.node, self.remove_all_tasks)

    def aimed_point(self) -> Point3 | None:
        """The pointer, clamped to the range of the ability being aimed."""
        if self.aiming is None or self.pointer is None or not isinstance(self.aiming.range, float):
            return None
        here, way = self.hero.node.get_pos(), self.pointer - self.hero.node.get_pos()
        return here + way.normalized() * min(way.length(), self.aiming.range - _RANGE_MARGIN)

    def _press(self, key: str) -> None:
        self._held.add(key)
        self._tapped.add(key)

    def _drive(self, task: Any) -> Any:
        world, tapped, self._tapped = pgt.ability_system(), self._tapped, set()
        if world.time_scale and not self.bot:
            self._follow_keys(tapped)
        elif world.time_scale and round(world.time / STEP) % _BOT_THINKS_EVERY == 0:
            play_as_bot(self.hero)
        return task.cont

    def _follow_keys(self, tapped: set[str]) -> None:
        hero, down = self.hero, self._held | tapped
        hero.head(sum((way for keys, way in _MOVE_KEYS.items() if down & {*keys}), Vec3()))
        for name, keys in hero.kind.keys.items():
            if _BUTTONS.intersection(keys, down):
                self.aiming, self.last_used = hero.rules.abilities[name], name
            elif self.aiming is not None and self.aiming.name == name:
                hero.ask(name, None, self.aimed_point() or hero.node.get_pos())
                self.aiming = None
            elif down.intersection(keys):
                self._use(name, is_repeat=tapped.isdisjoint(keys))
            if name in self._charging and self._held.isdisjoint(keys):
                self._charging.remove(name)
                hero.release(name)

    def _use(self, name: str, *, is_repeat: bool) -> None:
        """A held key repeats when it can. A tap always asks, so that a refusal can say why."""
        hero, ability = self.hero, self.hero.rules.abilities[name]
        target, self.last_used = aim(hero, ability), name
        if is_repeat and not (hero.abilities.status(name) and (target or not ability.range)):
            return
        if target is None and ability.aim == "point":
            hero.ask(name, None, hero.node.get_pos() + hero.node.get_quat().get_forward() * 2)
        else:
            foe = None if target or not ability.range else pgt.nearest_actor(ENEMIES, hero.node)
            hero.ask(name, pgt.abilities_of(foe) if foe else target)
        if ability.run is not None:
            self._charging.add(name)


class HostKeys(DirectObject):
    def __init__(self, arena: Arena) -> None:
        super().__init__()
        self._arena, self._world, self._saved = arena, pgt.ability_system(), ""
        self.accept("r", self._restart)
        self.accept("p", self._toggle_pause)
        self.accept("f5", self._quick_save)
        self.accept("f8", self._quick_load)

    def _restart(self) -> None:
        self._arena.start(self._arena.seed + 1)
        self._world.time_scale = 1

    def _toggle_pause(self) -> None:
        self._world.time_scale = 0 if self._world.time_scale else 1

    def _quick_save(self) -> None:
        if can_save := self._world.can_save:
            self._saved = save_match(self._arena)
        messenger.send(NOTICE_EVENT, ["Saved" if can_save else "Cannot save during a smite"])

    def _quick_load(self) -> None:
        if self._saved:
            load_match(self._arena, self._saved)
        messenger.send(NOTICE_EVENT, ["Loaded" if self._saved else "Nothing is saved: press F5"])
