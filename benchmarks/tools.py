"""Start-up, the commands on a large project, and the editor on a full registry."""

from __future__ import annotations

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from direct.gui import DirectGuiGlobals as DGG

import panda_integration as pgt

from .timing import duration, heading, row
from .workload import tag_names, world

_MODULE = '''\
class Actor{n}:
    """An actor of some kind."""

    def update(self, tags, seconds):
        self.age += seconds * {n}
        if tags.has("{a}") and not tags.has("{b}"):
            self.speed = min(self.speed + seconds, self.limits["speed"])
            print("Faster", self.speed)
        return [child.update(tags, seconds) for child in self.children]
'''
# With byte code cached, as it is for an installed package.
_ENVIRONMENT = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
_DECLARE = """
import sys, time, gameplay_tags as gt
gt.current_registry().register(f"Loaded.T{n}" for n in range(2000))
start = time.perf_counter()
for n in range(int(sys.argv[1])):
    gt.declare(f"Native.Group{n // 20}.T{n}")
print(time.perf_counter() - start)
"""


def run(rng: random.Random) -> bool:
    _start_up()
    heading("Commands", "Command", "2,000 tags, 100 files", "20,000 tags, 1,000 files")
    small, large = _commands(rng, 2000, 100), _commands(rng, 20_000, 1000)
    for command in small:
        row(command, duration(small[command]), duration(large[command]))
    _editor(rng)
    return True


def _python(*arguments: str, cwd: Path | None = None) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, *arguments], cwd=cwd, env=_ENVIRONMENT, capture_output=True, check=True
    )
    return time.perf_counter() - start, done.stdout.decode()


def _start_up() -> None:
    def best(*arguments: str) -> float:
        return min(_python(*arguments)[0] for _ in range(7))

    heading("Start-up", "Step", "Time")
    bare, engine = best("-c", "pass"), "import direct.showbase.ShowBase"
    row("`import gameplay_tags`", duration(best("-c", "import gameplay_tags") - bare))
    both = best("-c", f"{engine}, panda_integration") - best("-c", engine)
    row("Both packages, after ShowBase", duration(both))
    row(
        "`gameplay-tags --version`, the whole process",
        duration(best("-m", "gameplay_tags", "--version")),
    )
    for calls in (2000, 20_000):
        row(
            f"{calls:,} `declare` calls after loading",
            duration(float(_python("-c", _DECLARE, str(calls))[1])),
        )


def write_modules(root: Path, names: list[str], files: int, rng: random.Random) -> None:
    for n in range(files):
        classes = (_MODULE.format(n=k, a=rng.choice(names), b=rng.choice(names)) for k in range(20))
        (root / f"module{n}.py").write_text("\n\n".join(classes))


def _commands(rng: random.Random, tags: int, files: int) -> dict[str, float]:
    names = tag_names(tags, rng)
    branch = next(name for name in names[20:] if name.count(".") == 1)
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "game")
        root.mkdir()
        Path(folder, "tags.csv").write_text(
            "Tag,DevComment\n" + "".join(f"{n},About it\n" for n in names)
        )
        write_modules(root, names, files, rng)
        commands = [
            *("init", "import ../tags.csv", "list", "add State.Flying", "refs State", "check"),
            *(f"rename {branch} Renamed", "codegen", "bake", "diff GameplayTags.bytes"),
        ]
        return {
            f"`{command.split()[0]}`": _python("-m", "gameplay_tags", *command.split(), cwd=root)[0]
            for command in commands
        }


def _editor(rng: random.Random) -> None:
    heading("The editor, with 65,535 tags", "Step", "Time")
    with world(rng, tags=65_535, actors=100) as scene:
        start = time.perf_counter()
        window = pgt.enable_editor(opened=True)._window  # noqa: SLF001
        row("Open it", duration(time.perf_counter() - start))
        assert window is not None
        entry, keys, word = window.manager.picker.search.entry, [], rng.choice(scene.names)[-12:]
        for length in range(1, len(word) + 1):
            entry.set(word[:length])
            start = time.perf_counter()
            scene.plugin.base.messenger.send(DGG.TYPE + entry.guiId, [None])
            keys.append(time.perf_counter() - start)
        row(
            "A key in the search: median, worst",
            f"{duration(sorted(keys)[len(keys) // 2])}, {duration(max(keys))}",
        )
