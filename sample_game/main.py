"""Runs the game as the command line asks."""

from __future__ import annotations

import argparse
import itertools
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from panda3d.core import ClockObject

import gameplay_tags as gt
import panda_integration as pgt

from . import display
from .files import DATA, FROZEN, ROOT
from .game import STEP, Game, postpone_full_collections
from .options import parse_options
from .transcript import Transcript, play_scripted_round

if TYPE_CHECKING:
    from direct.showbase.ShowBase import ShowBase

_SCREENSHOT_FRAMES = 10_786
_HEADLESS_FRAMES = 1800


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse_options(arguments)
    try:
        _run(options)
    except (gt.GameplayTagError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _run(options: argparse.Namespace) -> None:
    offscreen = options.screenshot is not None
    base = display.start(window=not options.headless, offscreen=offscreen)
    if base.win is None and not options.headless:
        print("There is no display, so the game runs as it does with --headless.")
    if (options.dev or options.editor) and not FROZEN:
        pgt.install(base, project=ROOT)
    else:
        # A frozen game finds the bake that its build made.
        pgt.install(base, baked=None if FROZEN else DATA / "GameplayTags.bytes")
    base.accept("escape", sys.exit)
    in_real_time = (base.win is not None and not offscreen) or options.host or options.join
    clock = ClockObject.get_global_clock()
    clock.set_mode(ClockObject.M_forced if in_real_time else ClockObject.M_non_real_time)
    clock.set_dt(STEP)
    if options.join:
        from .network import Spectator

        spectator = Spectator(base, *options.join)
        _play(base, options, options.frames, spectator.is_over)
        spectator.sum_up()
    else:
        _run_match(base, options)
    if offscreen:
        display.save_screenshot(base, options.screenshot)


def _run_match(base: ShowBase, options: argparse.Namespace) -> None:
    unseen, offscreen = base.win is None, options.screenshot is not None
    if unseen and not options.host:
        play_scripted_round(base.render)
    bot = options.demo or unseen or offscreen
    game = Game(base, seed=options.seed, crowd=options.crowd, bot=bot, drawn=not unseen)
    postpone_full_collections()
    if options.editor:
        game.editor.open()
    if options.host:
        from .network import Host

        Host(base, game, *options.host)
    transcript, frames = Transcript(game.arena), options.frames
    if unseen:
        print(f"The bot plays, with seed {options.seed}", flush=True)
        game.arena.listeners.append(transcript)
    if frames is None and (offscreen or (unseen and not options.demo and not options.host)):
        frames = _SCREENSHOT_FRAMES if offscreen else _HEADLESS_FRAMES
    _play(
        base, options, frames, lambda: unseen and frames is None and game.arena.state != "playing"
    )
    if unseen:
        transcript.sum_up()


def _play(
    base: ShowBase, options: argparse.Namespace, frames: int | None, is_over: Callable[[], bool]
) -> None:
    if options.screenshot is not None:
        base.win.set_active(False)  # Only the last frame is worth the software renderer's time.
    for _ in itertools.count() if frames is None else range(frames):
        base.task_mgr.step()
        if is_over():
            break
    if options.screenshot is not None:
        base.win.set_active(True)
