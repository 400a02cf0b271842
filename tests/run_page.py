"""Runs the examples of one page of the manual, in the working folder. See docs/architecture.md."""

import doctest
import re
import shlex
import subprocess
import sys
from pathlib import Path

from panda3d.core import load_prc_file_data

BLOCK = re.compile(r"(?ms)^```(\w+)(?: (file|append)=(\S+))?\n(.*?)^```$")
PROGRAMS = {"gameplay-tags": [sys.executable, "-m", "gameplay_tags"], "python": [sys.executable]}


def run_commands(text):
    for entry in re.split(r"(?m)^\$ ", text)[1:]:
        command, *expected = entry.splitlines()
        program, *arguments = shlex.split(command)
        done = subprocess.run([*PROGRAMS[program], *arguments], capture_output=True, text=True)
        output = done.stdout + done.stderr
        assert done.returncode == 0, f"{command}\n{output}"
        assert all(line in output for line in expected), f"{command}\n{output}"


def run_page(page):
    names = {"__name__": "__main__"}
    for language, verb, file, text in BLOCK.findall(page):
        if file:
            Path(file).parent.mkdir(parents=True, exist_ok=True)
            with open(file, "a" if verb == "append" else "w", encoding="utf-8") as stream:
                stream.write(text)
        elif language == "console":
            run_commands(text)
        elif language == "python":
            exec(text, names)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(text, names, "example", None, 0)
            assert not doctest.DocTestRunner().run(test, clear_globs=False).failed
            names = test.globs


if __name__ == "__main__":
    load_prc_file_data("", "window-type none\naudio-library-name null")
    sys.path.insert(0, "")
    run_page(Path(sys.argv[1]).read_text(encoding="utf-8"))
