"""Ties the simulation, the keys and the view to a ShowBase."""

from __future__ import annotations

import gc
from typing import TYPE_CHECKING, Any

from direct.showbase.DirectObject import DirectObject

import panda_integration as pgt

from .controls import Controls
from .simulation.arena import Arena
from .view.hud import Hud
from .view.sparks import Sparks
from .view.stage import Stage

if TYPE_CHECKING:
    from direct.showbase.ShowBase import ShowBase

STEP = 1 / 60


def postpone_full_collections() -> None:
    """With a crowd, a full collection takes several frames, and finds nothing.

    Tags, effects and casts make no cyclic garbage, so it can wait for a restart.
    """
    gc.collect()
    gc.set_threshold(*gc.get_threshold()[:2], 2**30)


class Game(DirectObject):
    """The plugin must be installed, and the clock must advance by ``STEP`` each frame."""

    def __init__(
        self,
        base: ShowBase,
        *,
        seed: int = 0,
        crowd: int = 0,
        bot: bool = False,
        drawn: bool = True,
    ) -> None:
        super().__init__()
        self._base, self._seed, self._crowd, self._bot = base, seed, crowd, bot
        self.paused = False
        self.arena = self._new_arena()
        self._controls = Controls()
        self.editor = pgt.enable_editor()
        self.stage = Stage(base, self.arena.setup) if drawn else None
        self.hud = Hud(base, self.arena) if drawn else None
        self._sparks = self._new_sparks()
        self.accept("r", self.restart)
        self.accept("p", lambda: self.pause(not self.paused))
        base.task_mgr.add(self._step, "arena")

    def restart(self) -> None:
        self.arena.close()
        self._seed += 1
        self.arena = self._new_arena()
        self._sparks = self._new_sparks()
        self.pause(False)
        gc.collect()

    def pause(self, paused: bool) -> None:
        self.paused = paused
        pgt.ability_system().time_scale = 0 if paused else 1

    def _new_arena(self) -> Arena:
        arena = Arena(self._base.render, self._seed, self._crowd)
        arena.bot = self._bot
        return arena

    def _new_sparks(self) -> Sparks | None:
        if self.stage is None:
            return None
        self.arena.listeners.append(sparks := Sparks(self.arena))
        return sparks

    def _step(self, task: Any) -> Any:
        if not self.paused:
            if not self._bot:
                self._controls.drive(self.arena)
            self.arena.step(STEP)
        if self.stage and self.hud and self._sparks:
            self.stage.animate(self.arena.time, self.editor.covered)
            self._sparks.animate()
            self.hud.show(self.arena, paused=self.paused, covered=self.editor.covered)
        return task.cont
