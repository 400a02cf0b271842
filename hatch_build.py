"""With GAMEPLAY_TAGS_COMPILE=1, a wheel also has the hot modules as mypyc compiles them."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_VARIABLE = "GAMEPLAY_TAGS_COMPILE"
_SETUP = """
import os, sys
from mypyc.build import mypycify
from setuptools import setup

level = os.environ.get("MYPYC_OPT_LEVEL", "2")
modules = mypycify(sys.argv[1:], opt_level=level, debug_level="0", group_name="gameplay_tags.hot")
for module in modules if sys.platform == "linux" else ():
    module.extra_compile_args = [*module.extra_compile_args, "-fno-plt"]  # Quicker calls to Python.
setup(packages=[], ext_modules=modules, script_args=["--quiet", "build_ext", "--inplace"])
"""


class CompileHook(BuildHookInterface[Any]):
    def dependencies(self) -> list[str]:
        return ["mypy~=2.5.0", "setuptools"] if _is_wanted() else []

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not _is_wanted():
            return
        if version == "editable":
            sys.exit(f"An editable install is never compiled. Unset {_VARIABLE}, or leave out -e.")
        self._folder = tempfile.TemporaryDirectory()  # It must last until the wheel is written.
        root = Path(self._folder.name)
        sources = shutil.ignore_patterns("__pycache__")
        shutil.copytree(Path(self.root, "gameplay_tags"), root / "gameplay_tags", ignore=sources)
        self._compile(root)
        for built in root.glob(f"gameplay_tags/**/*{sysconfig.get_config_var('EXT_SUFFIX')}"):
            build_data["force_include"][str(built)] = built.relative_to(root).as_posix()
        build_data.update(infer_tag=True, pure_python=False)

    def _compile(self, root: Path) -> None:
        def matching(setting: str) -> set[Path]:
            found = [
                path for one in self.config[setting] for path in root.glob(f"gameplay_tags/{one}")
            ]
            return {path.relative_to(root) for path in found}

        modules = sorted(matching("compiled") - matching("interpreted"))
        command = [sys.executable, "-c", _SETUP, *map(str, modules)]
        done = subprocess.run(command, cwd=root, capture_output=True, text=True, errors="replace")
        if done.returncode:
            sys.exit(
                f"{done.stdout[-3000:]}{done.stderr[-3000:]}\n"
                "gameplay-tags could not be compiled. That needs a C compiler and Python's "
                "headers: gcc and python3-dev on Linux, Xcode's command line tools on macOS, "
                f"or Microsoft's C++ Build Tools on Windows. Install them, or unset {_VARIABLE} "
                "to install the pure-Python build, which has every feature."
            )


def _is_wanted() -> bool:
    return os.environ.get(_VARIABLE, "").lower() not in ("", "0", "false", "no")
