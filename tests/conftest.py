import os
import subprocess
import sys
import textwrap

import pytest

import gameplay_tags as gt
import panda_integration as pgt
from tests.vocabulary import NAMES, ROOT, bake


@pytest.fixture
def registry(tag_registry):
    tag_registry.register(NAMES)
    return tag_registry


@pytest.fixture
def empty():
    with gt.use_registry(gt.TagRegistry()) as registry:
        yield registry


@pytest.fixture
def plugin(showbase):
    return pgt.install(showbase, baked=bake())


@pytest.fixture
def python(tmp_path):
    """Run code, or the interpreter with arguments, in a new process that has no display."""

    def run(*arguments, code=None, cwd=tmp_path, status=0, **environment):
        if code is not None:
            arguments = ("-c", "import gameplay_tags as gt\n" + textwrap.dedent(code), *arguments)
        env = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY")}
        env |= {"PYTHONPATH": str(ROOT), "PYTHONUTF8": "1", **environment}
        done = subprocess.run(
            [sys.executable, *map(str, arguments)],
            cwd=cwd,
            env=env,
            capture_output=True,
            encoding="utf-8",
            timeout=240,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    return run
