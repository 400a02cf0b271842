"""Ships the mypyc-compiled modules in a frozen game. By default Panda3D ships their source."""

from __future__ import annotations

import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import Any

from direct.dist import FreezeTool

import gameplay_tags as gt

_SUFFIX = EXTENSION_SUFFIXES[0]


def compiled_files() -> dict[str, Path]:
    """The file of each compiled module, by its name. The pure build has none."""
    package = Path(gt.__file__).parent
    return {
        ".".join(path.relative_to(package.parent).parts).removesuffix(_SUFFIX): path
        for path in package.rglob(f"*{_SUFFIX}")
    }


def is_this_platform(platform: str) -> bool:
    """Whether a wheel's tag, such as "manylinux2014_x86_64", has this system and processor."""
    system, *_, processor = sysconfig.get_platform().split("-")
    return system in platform and platform.endswith(processor) and "musl" not in platform


@contextmanager
def freezing_compiled(files: dict[str, Path]) -> Iterator[None]:
    """Make the freezer find imports in the sources, but ship these compiled files."""
    tool: Any = FreezeTool
    find_modules = tool.Freezer.done

    def done(freezer: Any, *arguments: Any, **options: Any) -> None:
        for name in files:
            freezer.addModule(name)
        find_modules(freezer, *arguments, **options)
        for name, path in files.items():
            module = freezer.mf.modules[name]
            module.__code__, module.__file__ = None, str(path)

    tool.Freezer.done = done
    try:
        yield
    finally:
        tool.Freezer.done = find_modules
