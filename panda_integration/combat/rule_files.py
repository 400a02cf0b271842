"""Rule files through the virtual file system, and reloading them when they are saved."""

from __future__ import annotations

import logging
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import gameplay_tags as gt
from gameplay_tags.adapter import MAX_SOURCE_BYTES, Failures, log
from panda_integration.filenames import find_file, not_found, on_disk, read_file
from panda_integration.plugin import current_plugin, is_installed, stamp_of
from panda_integration.scene import current_scene

if TYPE_CHECKING:
    from gameplay_tags.abilities import Hooks, Rules

_FRAMES_BETWEEN_LOOKS = 10
_FRAMES_BETWEEN_RETRIES = 60


def load_rules(
    path: str | PathLike[str],
    hooks: Hooks | None = None,
    *,
    check_tags: bool = True,
) -> Rules:
    """Read a rule file: as given, on the model path, or in a mounted Multifile.

    In development mode, the rules follow the file whenever it is saved.

    Args:
        path: The file.
        hooks: The functions that its hook fields name.
        check_tags: Whether to check tag names now, and not at first use.

    Raises:
        RuleError: The file cannot be read, or has mistakes.
    """
    from gameplay_tags.abilities import RuleError, parse_rules  # Not every game uses abilities.

    if (file := find_file(path)) is None:
        raise RuleError(not_found(f"{path}: The rule file"))

    def read() -> Rules:
        if (data := read_file(file, MAX_SOURCE_BYTES)) is None:
            raise RuleError(f"{path}: The rule file cannot be read.")
        return parse_rules(data, hooks, source=str(path), check_tags=check_tags)

    if not is_installed() or not current_plugin().reloads_on_save:
        return read()
    return _RuleWatcher(on_disk(file), read).live.rules


class _RuleWatcher:
    def __init__(self, path: Path, read: Callable[[], Rules]) -> None:
        from gameplay_tags.abilities import LiveRules

        self._path, self._read = path, read
        self._stamp = stamp_of(path)  # First, so that no save is missed.
        self.live = LiveRules(read())
        self._frames = 0
        self._failure = ""
        current_plugin().each_frame(self._poll, early=True)

    def _poll(self) -> None:
        self._frames += 1
        if self._frames % _FRAMES_BETWEEN_LOOKS:
            return
        # A failure is tried again: its tag may have arrived, or an editor let go of the file.
        is_retry = self._failure and not self._frames % _FRAMES_BETWEEN_RETRIES
        if (stamp := stamp_of(self._path)) != self._stamp or is_retry:
            self._stamp = stamp
            self._reload()

    def _reload(self) -> None:
        try:
            rules = self._read()
        except gt.GameplayTagError as error:
            if str(error) != self._failure:
                log(
                    logging.ERROR,
                    "The rules were not reloaded; the last good ones stay.\n%s",
                    error,
                )
            self._failure = str(error)
            return
        self._failure, failures = "", Failures()
        actors = [actor.abilities for actor in current_scene().actors.values()]
        failures.attempt(self.live.replace, rules, filter(None, actors))
        for message in dict.fromkeys(map(str, failures)):
            log(
                logging.ERROR,
                "%s: An actor could not take on the new rules. %s",
                self._path,
                message,
            )
        log(logging.INFO, "Reloaded %s.", self._path)
