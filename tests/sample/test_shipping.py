"""These download wheels, so they run only on request: ``pytest -m shipping``."""

import os
import re
import shutil
import subprocess
import sys
from platform import machine

import pytest

from tests.play.levels import write_level
from tests.vocabulary import ROOT

pytestmark = [
    pytest.mark.shipping,
    pytest.mark.skipif(sys.platform != "linux", reason="Linux paths"),
]
PLATFORM = f"manylinux2014_{machine()}"
RENAMED = "loads as {'State.CrowdControl.Stunned': 1}"


def run(*command, cwd):
    env = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "DISPLAY")}
    env["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), env["PATH"]])  # For egg2bam.
    return subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_sample_runs_outside_the_checkout(tmp_path, route):
    source = f"git+{ROOT.as_uri()}"
    if route == "wheel":
        run(
            sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT, cwd=tmp_path
        ).check_returncode()
        source = next(tmp_path.glob("*.whl"))
    run(sys.executable, "-m", "venv", "venv", cwd=tmp_path).check_returncode()
    run("venv/bin/pip", "install", source, cwd=tmp_path).check_returncode()
    assert RENAMED in run("venv/bin/python", "-m", "sample_game", "--headless", cwd=tmp_path).stdout
    assert run("venv/bin/gameplay-tags", "init", cwd=tmp_path).returncode == 0
    wheels = tmp_path.glob("venv/lib/*/site-packages/*.dist-info/WHEEL")
    compiled = [wheel.parent.name for wheel in wheels if "-none-any" not in wheel.read_text()]
    assert [name.partition("-")[0].lower() for name in compiled] == ["panda3d"]


def test_the_frozen_sample_runs_from_its_bake_and_a_bad_tag_stops_the_build(tmp_path):
    sample = shutil.copytree(ROOT / "sample_game", tmp_path / "sample_game")
    build = sys.executable, "setup.py", "build_apps", "--platforms", PLATFORM
    (sample / "typo.py").write_text('TAG = "State.Ded"')
    refused = run(*build, cwd=sample)
    assert (refused.returncode, "typo.py:1: Unknown gameplay tag" in refused.stderr) == (1, True)
    (sample / "typo.py").unlink()
    built = run(*build, cwd=sample)
    assert built.returncode == 0, built.stderr
    assert not (sample / ".buildpipeline" / "generated").exists()
    executable = sample / "build" / PLATFORM / "arena"
    played = run(executable, "--headless", cwd=tmp_path)
    assert RENAMED in played.stdout, played.stderr
    frozen = executable.read_bytes()
    assert b"gameplay_tags.counts" in frozen
    assert not any(
        name in frozen
        for name in (b"openpyxl.cell", b"click.core", b"filelock._api", b"ruamel.yaml.main")
    )


LEVELS_GAME = """
    import sys
    from panda3d.core import load_prc_file_data
    load_prc_file_data("", "window-type none\\naudio-library-name null\\nmodel-cache-dir")
    from direct.showbase.ShowBase import ShowBase
    import panda_integration as pgt
    base = ShowBase()
    pgt.install(base)
    for suffix in ("bam", "egg", "glb", "gltf"):
        level = base.loader.load_model(f"levels/level.{suffix}")
        print(len(pgt.find_actors("Team", under=level)), end=" ")
    base.loader.load_model("levels/level.glb", callback=lambda m: m.reparent_to(base.render))
    base.render.attach_new_node("ghost").set_tag("gameplay_tags", "Team")
    while len(pgt.find_actors("Team")) < 4:
        base.task_mgr.step()
    print("all found")
    for mod in sys.argv[1:]:
        pgt.mount_tags(mod)
        orc = pgt.abilities_of(base.render.attach_new_node("orc"))
        orc.apply(pgt.load_rules(f"{mod}/rules").effects["curse"])
        print(*orc.tags)
"""
LEVELS_SETUP = """
    import sys
    from setuptools import setup
    from panda3d.core import ModelRoot, NodePath, load_prc_file_data
    from panda_integration.build import BuildApps
    options = {{
        "console_apps": {{"game": "main.py"}}, "include_patterns": ["levels/*"],
        "plugins": ["p3assimp"], "bam_model_extensions": [".gltf"],
        "use_optimized_wheels": False, "pypi_extra_indexes": [],
    }}
    {}
    setup(name="game", py_modules=[], cmdclass={{"build_apps": BuildApps}},
          options={{"build_apps": options}})
"""


@pytest.fixture
def build_levels(game):
    game.define("Team.Enemy")
    game.write("main.py", LEVELS_GAME)
    game.write("requirements.txt", (ROOT / "sample_game" / "requirements.txt").read_text())
    (game.root / "levels").mkdir()
    for suffix in ("bam", "egg", "glb", "gltf"):
        write_level(game.root / "levels" / f"level.{suffix}")

    def build(line="", platform=PLATFORM):
        game.write("setup.py", LEVELS_SETUP.format(line))
        return run(sys.executable, "setup.py", "build_apps", "-p", platform, cwd=game.root)

    return build


def test_a_frozen_game_has_the_tags_of_every_kind_of_level(game, build_levels, tmp_path):
    built = build_levels()
    assert built.returncode == 0, built.stderr
    played = run(game.root / "build" / PLATFORM / "game", cwd=tmp_path)
    assert played.stdout.strip() == "3 3 3 3 all found", played.stderr


def test_a_frozen_game_mounts_a_mod_and_reads_its_rules(game, build_levels, tmp_path):
    assert build_levels().returncode == 0
    (mod := tmp_path / "mod" / "tags").mkdir(parents=True)
    (mod / "tags.json").write_text('{"tags": {"Mod.Cursed": {}}}')
    (mod / "redirects.toml").write_text('"Mod.Hexed" = "Mod.Cursed"')
    (rules := mod.parent / "rules").mkdir()
    (rules / "base.toml").write_text('[effect.brief]\nduration = "1 + 1"')
    (rules / "more.csv").write_text("effect;extends;grants\ncurse;brief;Mod.Hexed")
    played = run(game.root / "build" / PLATFORM / "game", mod.parent, cwd=tmp_path)
    assert played.stdout.split()[-1:] == ["Mod.Cursed"], played.stderr


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("options['file_handlers'] = {'.egg': lambda *_: 1 / 0}", "was not shipped: division"),
        ("options['file_handlers'] = {'.egg': lambda *_: None}", "is missing or does not load"),
        (
            "options['file_handlers'] = {'.egg': lambda _, source, to: "
            "NodePath(ModelRoot('')).write_bam_file(to + '.bam') and None}",
            "3 of its nodes have lost their tags: Team.Enemy",
        ),
        (
            "load_prc_file_data('', 'loader-support-entry-points 0'); sys.modules['gltf'] = None",
            "pip install panda3d-gltf",
        ),
    ],
)
def test_a_lost_tag_or_tagged_level_stops_the_build(build_levels, line, said):
    built = build_levels(line)
    assert (built.returncode, said in built.stderr) == (1, True), built.stderr


def test_each_app_of_a_macos_bundle_has_the_tags_where_it_looks(game, build_levels):
    built = build_levels("options['gui_apps'] = {'Game': 'main.py'}", "macosx_11_0_arm64")
    assert built.returncode == 0, built.stderr
    folders = {path.parent.name for path in (game.root / "build").rglob("GameplayTags.bytes")}
    assert folders == {"MacOS", "Resources"}


def test_a_frozen_game_keeps_its_own_modules_and_libraries(game, build_levels, tmp_path):
    game.write("requirements.txt", "panda3d\nclick")
    (game.root / "combat").mkdir()
    game.write("combat/__init__.py", "")
    game.write("combat/play.py", "print('played')")
    game.write(
        "main.py",
        """
        try:
            import editor
        except ImportError:
            pass
        import panda_integration, click
        from combat import play
        """,
    )
    missing = missing_modules(build_levels())
    assert run(game.root / "build" / PLATFORM / "game", cwd=tmp_path).stdout == "played\n"
    game.write("main.py", "import click, direct.showbase.ShowBase")
    assert missing - missing_modules(build_levels()) == {"editor"}


def missing_modules(built):
    (line,) = [line for line in built.stdout.splitlines() if "missing modules" in line]
    return set(re.findall("'(.+?)'", line))
