import json
import os
import socket
import subprocess
import sys
import textwrap
import threading

import pytest

import gameplay_tags as gt
import panda_integration as pgt
from gameplay_tags.cli.commands import main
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
        done = subprocess.run(
            [sys.executable, *map(str, arguments)],
            cwd=cwd,
            env=_environment() | environment,
            capture_output=True,
            encoding="utf-8",
            timeout=240,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    return run


class Game:
    """A project folder, and the command line run inside it."""

    def __init__(self, root, monkeypatch, capsys):
        self.root, self._monkeypatch, self._capsys = root, monkeypatch, capsys
        monkeypatch.chdir(root)

    def __call__(self, *arguments, status=0):
        self._capsys.readouterr()
        self._monkeypatch.setattr(sys, "argv", ["gameplay-tags", *map(str, arguments)])
        with pytest.raises(SystemExit) as caught:
            main()
        output = "".join(self._capsys.readouterr())
        assert caught.value.code == status, output
        return output

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(
            content if isinstance(content, bytes) else textwrap.dedent(content).encode()
        )
        return path

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def define(self, *names):
        self.write("tags/tags.json", json.dumps({"tags": {name: {} for name in names}}, indent=2))

    def listing(self):
        return json.loads(self("list", "--json"))

    def defined(self):
        return {
            name: tag["description"]
            for name, tag in self.listing()["tags"].items()
            if not tag["implied"]
        }

    def files(self):
        return {path: path.is_file() and path.read_bytes() for path in self.root.rglob("*")}


@pytest.fixture
def game(tmp_path, monkeypatch, capsys):
    (tmp_path / "game").mkdir()
    made = Game(tmp_path / "game", monkeypatch, capsys)
    made("init")
    return made


@pytest.fixture
def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def spawn(tmp_path):
    """Start the interpreter with pipes to talk through. It is ended after the test."""
    processes = []

    def start(*arguments):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        command = [sys.executable, "-u", *map(str, arguments)]
        processes.append(
            process := subprocess.Popen(command, cwd=tmp_path, env=_environment(), **pipes)
        )
        # A process that never answers ends the test with an empty line, not a hang.
        processes.append(timer := threading.Timer(120, process.kill))
        timer.start()
        return process

    yield start
    for process, timer in zip(processes[::2], processes[1::2], strict=True):
        timer.cancel()
        process.kill()
        process.communicate()


def _environment():
    env = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY")}
    return env | {"PYTHONPATH": str(ROOT), "PYTHONUTF8": "1"}


@pytest.fixture
def loads_in_step(showbase):
    """Without the loader's thread, a seed gives the same play each time."""
    chain = showbase.task_mgr.mgr.find_task_chain("loader")
    threads = chain.get_num_threads()
    chain.set_num_threads(0)
    yield
    chain.set_num_threads(threads)
