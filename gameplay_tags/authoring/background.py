"""``check`` in a process of its own, for a caller that has frames to draw meanwhile."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import weakref
from pathlib import Path
from typing import IO

from gameplay_tags.authoring.check import Finding
from gameplay_tags.authoring.project import Project
from gameplay_tags.errors import Problem


class BackgroundCheck:
    """Runs ``check`` in a subprocess. A thread would stall the game while it parses a large file.

    Args:
        project: The project to check.
        unused: Report tags that nothing uses, too.

    Raises:
        OSError: The process cannot be started.
    """

    def __init__(self, project: Project, *, unused: bool = False) -> None:
        # Files and not pipes, which would fill up while nobody reads them.
        self._output, self._errors = tempfile.TemporaryFile(), tempfile.TemporaryFile()  # noqa: SIM115
        folders = [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH", "")]
        command = [sys.executable, "-P", "-m", "gameplay_tags", "check", "--json"]
        self._process = subprocess.Popen(
            [*command, "--unused"] if unused else command,
            cwd=project.root,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, folders))},
            stdin=subprocess.DEVNULL,
            stdout=self._output,
            stderr=self._errors,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._end = weakref.finalize(self, _end, self._process, self._output, self._errors)
        self._findings: list[Finding] | None = None

    def poll(self) -> list[Finding] | None:
        """The findings, or None while it runs. If the check fails, one finding says why."""
        if self._end.alive and self._process.poll() is not None:
            self._findings = self._read()
            self._end()
        return self._findings

    def cancel(self) -> None:
        """Kill the process. That also happens when this object is collected, and at exit."""
        self._end()

    def _read(self) -> list[Finding]:
        self._output.seek(0)
        self._errors.seek(0)
        try:
            entries = json.load(self._output)
        except ValueError:
            said = self._errors.read().decode(errors="replace").strip().splitlines()
            cause = said[-1] if said else f"It ended with the code {self._process.returncode}."
            return [Finding("unscanned", Problem("project", 0, f"The check failed. {cause}"))]
        return [
            Finding(one["kind"], Problem(one["source"], one["line"], one["message"]), one["tag"])
            for one in entries
        ]


def _end(process: subprocess.Popen[bytes], *files: IO[bytes]) -> None:
    process.kill()
    process.wait()
    for file in files:
        file.close()
