"""Runs the game as the command line asks."""

import argparse
import gc
import sys
from collections.abc import Callable, Sequence

from panda3d.core import ClockObject

import gameplay_tags as gt
import panda_integration as pgt
from sample_game import display
from sample_game.controls import Controls, HostKeys
from sample_game.files import DATA, FROZEN, ROOT
from sample_game.network import Guest, Host
from sample_game.options import parse_options
from sample_game.simulation import STEP, Arena, Fighter, Setup
from sample_game.transcript import Transcript, play_scripted_round, sum_up
from sample_game.view import Hud, Stage

_SCREENSHOT_FRAMES, _HEADLESS_FRAMES = 9000, 1800


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        Game(parse_options(arguments)).run()
    except (gt.GameplayTagError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def postpone_full_collections() -> None:
    """Put off full GC passes.

    With a crowd each takes several frames, and tags, effects and casts leave no cycles for it.
    """
    gc.set_threshold(*gc.get_threshold()[:2], 2**30)


class Game:
    def __init__(self, options: argparse.Namespace) -> None:
        self._options, self._offscreen = options, options.screenshot is not None
        self._base = base = display.start(window=not options.headless, offscreen=self._offscreen)
        self._is_watched = base.win is not None and not self._offscreen
        if base.win is None and not options.headless:
            print("There is no display, so the game runs as it does with --headless.")
        if (options.dev or options.editor) and not FROZEN:
            pgt.install(base, project=ROOT)
        else:  # A frozen game finds the bake that its build made.
            pgt.install(base, baked=None if FROZEN else DATA / "GameplayTags.bytes")
        base.accept("escape", sys.exit)
        in_real_time = self._is_watched or options.host or options.join
        clock = ClockObject.get_global_clock()
        clock.set_mode(ClockObject.M_forced if in_real_time else ClockObject.M_non_real_time)
        clock.set_dt(STEP)
        self._setup, editor = Setup(base.render), pgt.enable_editor(opened=options.editor)
        self._controls: Controls | None = None
        self._stage = None if base.win is None else Stage(base, self._setup, editor)

    def run(self) -> None:
        self._join() if self._options.join else self._host()
        if self._offscreen:
            display.save_screenshot(self._base, self._options.screenshot)

    def _host(self) -> None:
        options, frames, in_words = self._options, self._options.frames, self._stage is None
        arena = Arena(self._setup, options.seed, options.crowd)
        if options.crowd:
            postpone_full_collections()
        HostKeys(arena)
        if options.host:
            Host(arena, options.host, options.password)
        elif in_words:
            play_scripted_round(arena)
        if in_words:
            print(f"The bot plays, with seed {options.seed}", flush=True)
        self._seat(arena.player)
        if frames is None and self._offscreen:
            frames = _SCREENSHOT_FRAMES
        elif frames is None and in_words and not (options.demo or options.host):
            frames = _HEADLESS_FRAMES
        self._play(frames, lambda: in_words and frames is None and arena.is_over)
        if in_words:
            sum_up(arena)

    def _join(self) -> None:
        guest = Guest(self._setup, self._options.join, self._options.password)
        guest.on_control(lambda shared: self._seat(shared.abilities.owner))
        guest.on_disconnect(lambda _: None)  # It is told below, so it need not be logged.
        frames = self._play(self._options.frames, lambda: guest.error is not None)
        if guest.error is not None and self._controls is None:  # It was never let in.
            raise guest.error
        rates = (size / STEP / max(1, frames) for size in (guest.bytes_received, guest.bytes_sent))
        print("Received {:,.0f} bytes a second, and sent {:,.0f}.".format(*rates))
        print(guest.error or "Left the match.")

    def _seat(self, hero: Fighter) -> None:
        """Give this end's player a hero, which may be the host's own or a replica."""
        self._controls = keys = Controls(hero, bot=self._options.demo or not self._is_watched)
        Transcript(hero, self._setup.match) if self._stage is None else Hud(self._stage, keys)

    def _play(self, frames: int | None, is_over: Callable[[], bool]) -> int:
        played = 0
        while played != frames and not is_over():
            self._base.task_mgr.step()
            played += 1
        return played
