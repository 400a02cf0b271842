import os

import pytest

from tests.vocabulary import ROOT

GAME = """\
from gameplay_tags.abilities import Ability, AbilityComponent, ActiveEffect, Cast, Cue, Effect

def of_cast(cast: Cast) -> None: ...
def of_effect(active: ActiveEffect) -> None: ...
def of_cue(cue: Cue) -> None: ...

def play(hero: AbilityComponent) -> None:
    Ability("a", on_execute=of_cast)
    Ability("a", on_execute=of_effect)  # Wrong.
    Effect("e", on_apply=of_effect)
    Effect("e", on_apply=of_cast)  # Wrong.
    Effect("e", on_apply=lambda active: active.component.helth)  # Wrong.
    hero.on_effect(added=of_cast)  # Wrong.
    hero.on_cast(started=of_effect)  # Wrong.
    hero.on_event("Event", of_cue)  # Wrong.
    hero.on_event("Event", lambda event: event.source.tags)  # Wrong.
    hero.system.on_cue("Cue", start=of_cue)
    hero.system.on_cue("Cue", start=of_cast)  # Wrong.
"""


@pytest.mark.shipping
def test_mypy_refuses_a_wrong_hook_in_a_game(tmp_path, monkeypatch):
    api = pytest.importorskip("mypy.api")
    monkeypatch.setitem(os.environ, "MYPYPATH", str(ROOT))
    monkeypatch.chdir(tmp_path)
    report, _, _ = api.run(["--strict", "--follow-imports=silent", "-c", GAME])
    refused = {int(line.split(":")[1]) for line in report.splitlines() if ": error:" in line}
    assert refused == {n for n, line in enumerate(GAME.splitlines(), 1) if "# Wrong." in line}
