"""Rule files through the virtual file system, and reloading them when they are saved."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator
from os import PathLike
from typing import TYPE_CHECKING

from panda3d.core import Filename, VirtualFileSystem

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
    path: str | PathLike[str] | Iterable[str | PathLike[str]],
    hooks: Hooks | None = None,
    *,
    check_tags: bool = True,
) -> Rules:
    """Read a set of rule files: as given, on the model path, or in a mounted Multifile.

    In development mode, the rules follow the files whenever one is saved.

    Args:
        path: A TOML or CSV file, a folder of them, or a list of those.
        hooks: The functions that its hook fields name.
        check_tags: Whether to check tag names now, and not at first use.

    Raises:
        RuleError: The file cannot be read, or has mistakes.
    """
    from gameplay_tags.abilities import RuleError, parse_rules  # Not every game uses abilities.

    found = []
    for one in [path] if isinstance(path, (str, PathLike)) else path:
        if (filename := find_file(one, may_be_folder=True)) is None:
            raise RuleError(not_found(f"{one}: The rule file"))
        found.append((str(one), filename))

    def files() -> dict[str, Filename]:
        named = [pair for name, filename in found for pair in _rule_files_at(name, filename)]
        return dict({file.get_fullpath(): (name, file) for name, file in named}.values())

    def read() -> Rules:
        texts = {}
        for name, file in files().items():
            if (data := read_file(file, MAX_SOURCE_BYTES)) is None:
                raise RuleError(f"{name}: The rule file cannot be read.")
            texts[name] = data
        if not texts:
            raise RuleError(f"{path}: The folder has no .toml or .csv file.")
        return parse_rules(texts, hooks, check_tags=check_tags)

    if not is_installed() or not current_plugin().reloads_on_save:
        return read()
    return _RuleWatcher(", ".join(name for name, _ in found), files, read).live.rules


def _rule_files_at(name: str, filename: Filename) -> Iterator[tuple[str, Filename]]:
    """The file itself or those in the folder, each with what messages call it."""
    from gameplay_tags.abilities import is_rule_file_name

    vfs = VirtualFileSystem.get_global_ptr()
    if not vfs.is_directory(filename):
        yield name, filename
        return
    inside = {one.get_filename().get_basename(): one for one in vfs.scan_directory(filename) or ()}
    for base_name, file in sorted(inside.items()):
        if is_rule_file_name(base_name) or (file.is_directory() and base_name[0] != "."):
            yield from _rule_files_at(f"{name}/{base_name}", Filename(file.get_filename()))


class _RuleWatcher:
    def __init__(
        self, name: str, files: Callable[[], dict[str, Filename]], read: Callable[[], Rules]
    ) -> None:
        from gameplay_tags.abilities import LiveRules

        self._path, self._files, self._read = name, files, read
        self._stamp = self._present_stamp()  # First, so that no save is missed.
        self.live = LiveRules(read())
        self._frames = 0
        self._failure = ""
        current_plugin().each_frame(self._poll, early=True)

    def _present_stamp(self) -> object:
        return {name: stamp_of(on_disk(file)) for name, file in self._files().items()}

    def _poll(self) -> None:
        self._frames += 1
        if self._frames % _FRAMES_BETWEEN_LOOKS:
            return
        # Retry after a failure: a missing tag may have loaded, or an editor released the file.
        is_retry = self._failure and not self._frames % _FRAMES_BETWEEN_RETRIES
        if (stamp := self._present_stamp()) != self._stamp or is_retry:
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
