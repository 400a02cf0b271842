"""A ``build_apps`` command that checks the project, and ships its baked tags."""

from __future__ import annotations

import os
import shutil
from typing import Any

from direct.dist.commands import build_apps
from setuptools.errors import ExecError

import gameplay_tags as gt
from gameplay_tags import authoring

from .network import DC_SOURCE
from .plugin import FROZEN_FILE

# A frozen game runs from baked bytes. The freezer would otherwise follow the lazy imports.
_LEFT_OUT = ["click", "filelock", "openpyxl", "gameplay_tags.cli"]


class BuildApps(build_apps):
    """Use it as ``setup(cmdclass={"build_apps": BuildApps}, ...)``."""

    command_name = "build_apps"
    exclude_modules: dict[str, Any]

    def run(self) -> None:
        try:
            project = authoring.Project.find()
            # The default bake is replaced by a fresh one. Any other may be what the game loads.
            replaced = project.baked == project.root / FROZEN_FILE
            if findings := authoring.check_project(project, bake=not replaced):
                raise authoring.AuthoringError.of(finding.problem for finding in findings)
            self.exclude_modules["*"] = [*self.exclude_modules.get("*", ()), *_LEFT_OUT]
            with authoring.generated_bake(project) as files:
                self._shipped = [*files, DC_SOURCE]
                super().run()
        except gt.GameplayTagError as error:
            raise ExecError(f"The gameplay tags stopped the build.\n{error}") from error

    def build_runtimes(self, platform: str, use_wheels: bool) -> None:
        self._bundled = False
        super().build_runtimes(platform, use_wheels)
        if not self._bundled:
            self._ship(os.path.join(self.build_base, platform))

    def bundle_macos_app(self, builddir: str) -> None:
        self._ship(builddir)  # First, because bundling moves the data files into Resources.
        super().bundle_macos_app(builddir)

    def _ship(self, folder: str) -> None:
        # After the game's own files, so that a stale bake among them is replaced.
        for file in self._shipped:
            shutil.copyfile(file, os.path.join(folder, file.name))
        self._bundled = True
