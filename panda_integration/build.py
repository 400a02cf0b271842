"""A ``build_apps`` command that checks the project, and ships its baked tags."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from direct.dist import commands
from direct.showbase.Loader import Loader
from panda3d.core import BamCache
from setuptools.errors import ExecError

import gameplay_tags as gt
from gameplay_tags import authoring
from panda_integration.build_compiled import compiled_files, freezing_compiled, is_this_platform
from panda_integration.build_levels import Handler, LevelChecker
from panda_integration.network import DC_SOURCE
from panda_integration.plugin import FROZEN_FILE

__all__ = ["BuildApps"]

# What the bam_model_extensions option uses. It has no public name.
_TO_BAM: Handler = vars(commands)["_model_to_bam"]


class BuildApps(commands.build_apps):
    """Use it as ``setup(cmdclass={"build_apps": BuildApps}, ...)``.

    It converts each tagged glTF file with panda3d-gltf, and reads back every level that it ships.
    The build fails if ``check`` finds a problem, or if such a level lost a tag or does not load.
    If the mypyc build is installed, a game built for this machine's platform ships it.
    """

    command_name = "build_apps"
    """The name under which setuptools looks up its options."""
    file_handlers: dict[str, Any]
    """Panda3D's option: the function that converts each file, by its extension."""

    def run(self) -> None:
        try:
            project = authoring.Project.find()
            # The default bake is replaced by a fresh one. Any other may be what the game loads.
            replaced = project.baked == project.root / FROZEN_FILE
            if findings := authoring.check_project(project, bake=not replaced):
                raise authoring.AuthoringError.of(finding.problem for finding in findings)
            with authoring.generated_bake(project) as files:
                self._shipped = [*files, DC_SOURCE]
                super().run()
        except gt.GameplayTagError as error:
            raise ExecError(f"The gameplay tags stopped the build.\n{error}") from error

    def build_runtimes(self, platform: str, use_wheels: bool) -> None:
        self._bundled = False
        levels, handlers = LevelChecker(_TO_BAM), self.file_handlers
        self.file_handlers = levels.wrap(handlers)
        compiled = compiled_files() if is_this_platform(platform) else {}
        try:
            with _loading_from_sources(), freezing_compiled(compiled):
                super().build_runtimes(platform, use_wheels)
        finally:
            self.file_handlers = handlers
        if levels.problems:
            raise gt.GameplayTagError("\n".join(levels.problems))
        if not self._bundled:
            self._ship(os.path.join(self.build_base, platform))

    def warn(self, msg: str) -> None:
        # Panda3D warns about each compiled module that is in no wheel. Ours suit this platform.
        if not (msg.startswith("gameplay_tags.") and "downloaded wheel" in msg):
            super().warn(msg)

    def bundle_macos_app(self, builddir: str) -> None:
        super().bundle_macos_app(builddir)
        # A windowed app looks in Resources, and a console app beside itself.
        contents = os.path.join(builddir, f"{self.macos_main_app}.app", "Contents")
        for folder in ("Resources", "MacOS") if self.console_apps else ("Resources",):
            self._ship(os.path.join(contents, folder))

    def _ship(self, folder: str) -> None:
        # After the game's own files, so that a stale bake among them is replaced.
        for file in self._shipped:
            shutil.copyfile(file, os.path.join(folder, file.name))
        self._bundled = True


@contextmanager
def _loading_from_sources() -> Iterator[None]:
    # build_apps looks for panda3d-gltf through pkg_resources, which setuptools no longer has, and
    # would fall back on Assimp. The model cache may hold what Assimp once made, with no tags.
    Loader._loadPythonFileTypes()  # type: ignore[attr-defined]  # noqa: SLF001
    cache = BamCache.get_global_ptr()
    was_active, cache.active = cache.active, False
    try:
        yield
    finally:
        cache.active = was_active
