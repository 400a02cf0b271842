"""Freezes the sample. In this folder, run ``python setup.py build_apps``."""

from typing import Any

from setuptools import setup

from panda_integration.build import BuildApps

OPTIONS: dict[str, Any] = {
    "console_apps": {"arena": "__main__.py"},
    "include_patterns": ["data/arena.*", "data/rules.toml"],
    "plugins": ["pandagl", "p3tinydisplay"],
    "use_optimized_wheels": False,
    "pypi_extra_indexes": [],
}

if __name__ == "__main__":
    setup(
        name="arena",
        py_modules=[],
        cmdclass={"build_apps": BuildApps},
        options={"build_apps": OPTIONS},
    )
