import subprocess
import sys

import pytest


@pytest.fixture
def project(game):
    game.define("Enemy.Orc", "Enemy.Rat", "Boss", "Item.Key")
    game("codegen")
    return game


def run(module):
    done = subprocess.run([sys.executable, "-B", "-c", f"import {module}"], capture_output=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("imported", ["ENEMY_ORC", "*"])
@pytest.mark.parametrize("options", [[], ["--all"]])
@pytest.mark.parametrize(
    "code",
    [
        "def f(ENEMY_ORC): return ENEMY_ORC",
        "f = lambda *ENEMY_ORC: ENEMY_ORC",
        "class A: ENEMY_ORC = ENEMY_ORC",
        "async def ENEMY_ORC(): return ENEMY_ORC",
        "try: print(ENEMY_ORC)\nexcept OSError as ENEMY_ORC: pass",
        "match ENEMY_ORC:\n case {**ENEMY_ORC}: pass",
        "def f():\n global ENEMY_ORC\n return ENEMY_ORC",
        "def f():\n import os as ENEMY_ORC\n return ENEMY_ORC",
        "def f():\n from other import ENEMY_ORC\n return ENEMY_ORC",
        "def f(FOE_ORC): return ENEMY_ORC",
    ],
)
def test_a_constant_whose_name_means_something_else_too_is_listed_and_left(
    project, imported, code, options
):
    if "other" in code and imported == "*":
        options = []  # It may be the constant there, so it is rewritten on request.
    text = f"from game_tags import {imported}\n{code}\n"
    project.write("a.py", text)
    assert "a.py:" in project("remove", "Enemy.Orc", status=1)
    assert '"Enemy.Orc" was not rewritten' in project("rename", "Enemy", "Foe", *options)
    assert project.read("a.py") == text


@pytest.mark.parametrize(
    "code",
    [
        "import game_tags\nclass A: ENEMY_ORC = game_tags.@\nA.ENEMY_ORC",
        "from game_tags import @ as ENEMY_ORC\nENEMY_ORC",
        "from game_tags import @\ndict(ENEMY_ORC=@)",
    ],
)
def test_only_the_constant_changes_beside_a_name_of_the_files_own(project, code):
    project.write("a.py", code.replace("@", "ENEMY_ORC"))
    project("rename", "Enemy", "Foe")
    assert project.read("a.py") == code.replace("@", "FOE_ORC")
    run("a")


def test_a_shadowed_module_is_only_listed(project):
    project.write("a.py", "import game_tags as T\ndef f(T): return T.BOSS")
    assert "a.py:2" in project("rename", "Boss", "Chief")
    assert "T.BOSS" in project.read("a.py")


@pytest.mark.parametrize(("tag", "constant"), [("Enemy.Orc", "ENEMY_ORC"), ("Boss", "BOSS")])
@pytest.mark.parametrize(
    "code",
    [
        "from common import *\nx = @",
        "from common import @\nx = @",
        "import common\nx = common.@",
        "from package import *\nx = @",
        "from common import *\nx = game_tags.@",
    ],
)
def test_a_constant_is_followed_through_the_modules_that_pass_it_on(project, tag, constant, code):
    project.write("common.py", "import game_tags\nfrom game_tags import *\nfrom os import *")
    project.write("package/__init__.py", "from .inner import *")
    project.write("package/inner.py", "from common import *\nfrom . import *")
    project.write("a.py", code.replace("@", constant))
    assert "a.py:2" in project("remove", tag, status=1)
    project("rename", tag, "Chief")
    assert project.read("a.py") == code.replace("@", "CHIEF")
    run("a")
    project.write("a.py", code.replace("@", constant))
    assert "was renamed" in project("check", status=1)


def test_another_modules_own_name_is_no_constant(project):
    project.write("settings.py", "BOSS = ENEMY_ORC = 1")
    project.write("a.py", "from settings import BOSS, ENEMY_ORC\nprint(BOSS, Kind.BOSS, ENEMY_ORC)")
    project("remove", "Enemy.Orc")
    project.write("b.py", "from game_tags import *\nfrom settings import *\nprint(BOSS)")
    output = project("rename", "Boss", "Chief")
    assert ("a.py" in output, "b.py:3" in output) == (False, True)
    assert "BOSS" in project.read("b.py")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", 'level.find("**/=gameplay_tags=Enemy.Orc")'),
        ("a.py", 'level.find_all_matches("**/=gameplay_tags=*Enemy.Orc*/door;+s")'),
        ("a.py", 'level.find("**/=gameplay_tags=Enemy.*")'),
        ("a.py", 'level.find(f"**/=gameplay_tags=Enemy.{kind}")'),
        ("a.py", 'level.find(f"{room}/=gameplay_tags=Enemy.Orc")'),
        ("a.py", 'level.find("**/=gameplay_tags=" + "Enemy.Orc")'),
        ("a.py", 'level.find("**/=gameplay_tags=Enemy.%s" % kind)'),
        ("a.json", '{"spawn": "**/=gameplay_tags=Enemy.Orc"}'),
    ],
)
def test_a_search_of_the_scene_for_a_tag_is_listed(project, name, text):
    project.write(name, text)
    assert f"{name}:1" in project("remove", "Enemy.Orc", status=1)
    project("remove", "Item.Key")
    assert "follows no redirect" in project("rename", "Enemy", "Foe")
    assert project.read(name) == text


def test_a_search_of_the_scene_is_rewritten_on_request(project):
    project.write("a.py", 'level.find("Enemy.Orc/=gameplay_tags=Enemy.Orc")')
    project("rename", "Enemy", "Foe", "--also", "a.py")
    assert project.read("a.py") == 'level.find("Enemy.Orc/=gameplay_tags=Foe.Orc")'


@pytest.mark.parametrize(
    "code",
    [
        'prefix = "Enemy"; pgt.tags_of(n).add(f"{prefix}.{k}")',
        'class A:\n PREFIX = "Enemy"\n def f(self): tags.add(f"{self.PREFIX}.{k}")',
        'def f(k, prefix="Enemy"): return prefix + "." + k',
        'for family in ("Team", "Enemy"): name = ".".join([family, k])',
        'root = game_tags.ENEMY; name = f"{root.name}.{k}"',
        'from game_tags import *; name = f"{ENEMY.name}.{k}"',
        'prefix = "Enemy"; name = f"{prefix}.Rat"',
        'tags.add("{}.{}".format("Enemy", k))',
        'tags.add("{1}.{0!s}".format(k, "Enemy"))',
        'p = "Enemy"; tags.add("{family}.{k}".format(family=p, k=k))',
        'tags.add("%s.%s" % ("Enemy", k))',
        'tags.add("%(a)s.%(b)s" % {"a": "Enemy", "b": k})',
        'getattr(game_tags, "ENEMY_" + k)',
        'getattr(game_tags, f"{k}_RAT")',
        'getattr(game_tags, "ENEMY_RAT")',
        'vars(game_tags)["ENEMY_%s" % k]',
        'p = "ENEMY"; name = f"{p}_{k}"',
    ],
)
def test_a_name_built_from_a_variable_or_an_argument_is_a_possible_use(project, code):
    project.write("a.py", f"import game_tags, panda_integration as pgt\n{code}\n")
    line = f"a.py:{code.count(chr(10)) + 2}:"
    assert line in project("remove", "Enemy.Rat", status=1)
    project("remove", "Item.Key")
    assert line in project("rename", "Enemy.Rat", "Vermin")


def test_a_prefix_that_builds_no_name_is_no_use(project):
    project.write(
        "a.py", 'p = "Enemy"\nf"{p}.png", f"{p}. Go on", "{} {}".format(p, k), f"ENEMY_{k}"'
    )
    project("remove", "Enemy.Rat")


def test_two_constants_become_one_in_a_merge_but_never_with_another_modules_name(project):
    project.write("a.py", "from game_tags import ENEMY_ORC, BOSS\nx = ENEMY_ORC, BOSS")
    text = "from game_tags import ENEMY_ORC\nfrom music import BOSS\nx = ENEMY_ORC, BOSS"
    project.write("b.py", text)
    assert "b.py:1" in project("rename", "Enemy.Orc", "Boss", "--merge")
    assert (project.read("a.py").endswith("x = BOSS, BOSS"), project.read("b.py")) == (True, text)
