"""Release 0.2 from this clone's history, importable beside the present code."""

from __future__ import annotations

import importlib
import io
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from types import ModuleType

_COMMIT = "5c79202"
_PACKAGE = "released_gameplay_tags"


def load_release() -> tuple[ModuleType, ModuleType]:
    """Its ``gameplay_tags`` and its ``abilities``."""
    command = [
        "git",
        "archive",
        "--format=zip",
        f"--prefix={_PACKAGE}/",
        f"{_COMMIT}:gameplay_tags",
    ]
    archive = subprocess.check_output(command, cwd=Path(__file__).parent.parent)
    with tempfile.TemporaryDirectory() as folder:
        zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
        sys.path.insert(0, folder)
        try:
            return importlib.import_module(_PACKAGE), importlib.import_module(
                f"{_PACKAGE}.abilities"
            )
        finally:
            sys.path.remove(folder)
