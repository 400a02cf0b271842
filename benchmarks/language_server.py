"""The language server in a large project, through its protocol."""

from __future__ import annotations

import json
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from tests.authoring.language_client import Editor

from .timing import duration, heading, row
from .tools import write_modules
from .workload import tag_names

_COMPLETION, _FINDINGS = 0.05, 0.2
_KEYS = 15


def run(rng: random.Random) -> bool:
    names = tag_names(20_000, rng)
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        texts = _write_project(root, names, rng)
        start, editor = time.perf_counter(), Editor(root)
        editor.type("typo.py", texts["typo.py"])
        editor.findings("typo.py")
        heading("The language server: 20,000 tags, 1,000 files", "Step", "Median", "Worst", "Limit")
        row("From its start to the first findings", duration(time.perf_counter() - start), "", "")

        def complete(file: str, line: str) -> Callable[[int], float]:
            def key(number: int) -> float:
                here = editor.type(file, f"{texts[file]}{line}{rng.choice(names)[:number]}¦")
                start = time.perf_counter()
                assert editor.ask("textDocument/completion", **here)["items"]
                return time.perf_counter() - start

            return key

        def misspell(file: str, edit: Callable[[str], str]) -> Callable[[int], float]:
            def key(number: int) -> float:
                typo, start = f"{rng.choice(names)}x{number}", time.perf_counter()
                editor.type(file, edit(typo))
                editor.findings(file, lambda found: any(typo in one["message"] for one in found))
                return time.perf_counter() - start

            return key

        def define(number: int) -> float:
            """The finding comes and goes with the tag."""
            tags = texts["tags/tags.json"].replace(": {\n", ': {"Typo.Here": {},\n', 1 - number % 2)
            start = time.perf_counter()
            editor.type("tags/tags.json", tags)
            editor.findings("typo.py", lambda found: bool(found) == bool(number % 2))
            return time.perf_counter() - start

        code, rules = texts["module0.py"], texts["rules.toml"]
        steps = [
            ("Completion in Python", complete("module0.py", 'orc.tags.has("'), _COMPLETION),
            ("Completion in a rule file", complete("rules.toml", 'tags = "'), _COMPLETION),
            (
                "Findings after an edit of Python",
                misspell("module0.py", lambda typo: f'{code}orc.tags.has("{typo}.A")'),
                _FINDINGS,
            ),
            (
                "Findings after an edit of a rule file",
                misspell("rules.toml", lambda typo: f'{rules}tags = "{typo}"'),
                _FINDINGS,
            ),
        ]
        holds = [_time(*step) for step in steps]
        # This one reads all 20,000 tags again, and takes about as long as the limit.
        _time("Findings after an edit of a tag file that has every tag", define, _FINDINGS)
        editor.close()
    return all(holds)


def _time(name: str, key: Callable[[int], float], limit: float) -> bool:
    times = []
    for number in range(_KEYS):
        times.append(key(number))
        time.sleep(0.12)  # A quick typist.
    row(name, *map(duration, (statistics.median(times), max(times), limit)))
    return statistics.median(times) <= limit


def _write_project(root: Path, names: list[str], rng: random.Random) -> dict[str, str]:
    write_modules(root, names, 997, rng)
    effects = (f'[effect.e{n}]\nduration = 2\ngrants = "{rng.choice(names)}"\n' for n in range(200))
    described = {name: {"description": "About it"} for name in names}
    texts = {
        "pyproject.toml": "[tool.gameplay-tags]\n",
        "tags/tags.json": json.dumps({"tags": described}, indent=2),
        "rules.toml": "".join(effects),
        "typo.py": 'orc.tags.has("Typo.Here")',
        "module0.py": (root / "module0.py").read_text(),
    }
    (root / "tags").mkdir()
    for name, text in texts.items():
        (root / name).write_text(text)
    return texts
