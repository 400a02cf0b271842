import errno
import os

import pytest

import gameplay_tags as gt
from gameplay_tags import authoring
from gameplay_tags.authoring.codegen import render_constants
from tests.vocabulary import ROOT

AWKWARD = [
    *("class.def", "None", "1.2.3", "_", "__all__", "A.B", "A_B", "a.b", "AB.c", "Ab.C", "Final"),
    *("reference", "状态.眩晕", "ａ.ｂ", "A.٣", "ͺ", "ß", "SS", "ﬁ", "fi"),
]


def test_init_keeps_an_existing_pyproject_and_can_be_repeated(game):
    game.write("pyproject.toml", b'[project]\r\nname = "x"')
    game("init")
    assert "Nothing needed" in game("init")
    assert (
        game.read("pyproject.toml")
        == '[project]\r\nname = "x"\r\n\r\n[tool.gameplay-tags]\r\nfolders = ["tags"]\r\n'
    )


def test_commands_find_the_project_from_any_folder_inside_it(game, monkeypatch):
    monkeypatch.chdir(game.write("src/deep/x.py", "").parent)
    assert "already inside" in game("init", status=1)
    game("add", "State.Dead", "-d", "Gone", "--hidden")
    assert game("list").split() == ["State", "State.Dead", "Gone", "(hidden)", "[tags/tags.json:3]"]
    assert game.listing()["tags"]["State.Dead"]["flags"] == 1


def test_exit_codes_and_no_tracebacks(python, tmp_path):
    assert python("-m", "gameplay_tags", "list", status=1) == ""
    assert python("-m", "gameplay_tags", "add", status=2) == ""
    build = "compiled" if [*ROOT.glob("gameplay_tags/hot__mypyc.*")] else "pure Python"
    assert python("-m", "gameplay_tags", "--version").strip() == f"{gt.__version__} ({build})"


def test_list_filters_and_prints_descriptions_as_text(game, python):
    game("add", "状态.眩晕", "-d", "[bold]Cannot\x1b[2J\nact")
    game("add", "Team.Enemy")
    output = game("list", "CANNOT")
    assert "[bold]Cannot\\x1b[2J\\nact" in output
    assert "Team" not in output
    assert "\\u72b6" in python(
        "-m", "gameplay_tags", "list", cwd=game.root, PYTHONIOENCODING="cp1252"
    )


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_edit_changes_only_its_own_lines(game, newline):
    lines = ["{", '\t"tags" : {', '\t\t"A":   {"flags":1},', '\t\t"C": {', "\t\t}", "\t}", "}"]
    game.write("tags/tags.json", newline.join(lines).encode("utf-8-sig"))
    game("add", "B")
    assert game.read("tags/tags.json").split(newline) == [*lines[:3], '\t\t"B": {},', *lines[3:]]
    game("remove", "B")
    assert game.read("tags/tags.json") == newline.join(lines)
    game("describe", "A", "é")
    assert '"A": {"description": "é", "flags": 1},' in game.read("tags/tags.json")


def test_a_new_tag_goes_beside_its_relatives_or_where_it_is_told(game):
    game("add", "State.Dead", "--file", "state.json")
    game("add", "State.Asleep")
    assert list(game.listing()["tags"]["State.Asleep"]["sources"]) == ["tags/state.json:3"]
    assert "would not be read" in game("add", "X", "--file", "../x.json", status=1)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("A B", "space"),
        ("State.Dead", "already defined, at tags/tags.json:3"),
        ("state.X", "only in case"),
        ("Old.X", "renamed"),
    ],
)
def test_a_bad_new_name_changes_nothing(game, name, message):
    game.define("State.Dead")
    game.write("tags/redirects.toml", 'Old = "State"')
    before = game.files()
    assert message in game("add", name, status=1)
    assert game.files() == before


def test_native_tags_are_listed_and_baked_but_read_only(game):
    game.write("pyproject.toml", '[tool.gameplay-tags]\nmodules = ["my_game.tags"]')
    game.write(
        "my_game/tags.py",
        """
        from gameplay_tags import declare as define, TagFlags
        DEAD = define("State.Dead", "Gone", flags=TagFlags.HIDE_IN_EDITOR)
        raise SystemExit("Never run")
        """,
    )
    assert game.defined() == {"State.Dead": "Gone"}
    for command in (
        ("rename", "State", "Status"),
        ("remove", "State.Dead"),
        ("describe", "State.Dead", "x"),
    ):
        assert "my_game/tags.py:3" in game(*command, status=1)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ('folder = "x"', 'Did you mean "folders"'),
        ("scan = 3", "must be a list"),
        ("scan = [", "not valid TOML"),
        ('folders = ["x"]', "Cannot read the tag folder"),
    ],
)
def test_a_bad_setting_is_named(game, setting, message):
    game.write("pyproject.toml", f"[tool.gameplay-tags]\n{setting}")
    assert message in game("list", status=1)


def test_constants_work_for_any_valid_name_and_define_nothing(empty, python, tmp_path):
    description = '"""\nraise SystemExit(3)  # \\'
    empty.register(gt.TagDefinition(name, description) for name in AWKWARD)
    (tmp_path / "tags.py").write_text(render_constants(empty.snapshot), encoding="utf-8")
    code = """
        import tags
        print(len(gt.current_registry().snapshot))
        print(*(tag for tag in vars(tags).values() if isinstance(tag, gt.GameplayTag)))
    """
    assert python(code=code).split() == ["0", *map(str, empty.snapshot.in_name_order())]


def test_codegen_and_bake_never_overwrite_a_users_file(game):
    game.define("A")
    game.write("main.py", "print()")
    for command in ("codegen", "bake"):
        assert "was not generated" in game(command, "-o", "main.py", status=1)


def test_a_bake_does_not_depend_on_file_order_or_line_ends(game, empty):
    game.define("B.X", "A")
    game.write("tags/redirects.toml", b'Z = "Y"\r\nY = "A"\r\n')
    game("bake", "-o", "out/One.bytes")
    game.define("A", "B.X")
    game("bake")
    assert (game.root / "out/One.bytes").read_bytes() == (
        game.root / "GameplayTags.bytes"
    ).read_bytes()
    assert game.read("out/One.redirects.toml") == '"Y" = "A"\n"Z" = "A"\n'


def test_diff_says_whether_old_saves_and_peers_work(game):
    game.define("A.X", "B")
    game("bake", "-o", "../old.bytes")
    assert "Old peers: they work" in game("diff", "../old.bytes", ".")
    assert "no project" in game("diff", "tags", status=1)
    game("rename", "A.X", "A.Y")
    output = game("diff", "../old.bytes")
    assert all(
        part in output for part in ("A.X -> A.Y", "they load", "compact packets are refused")
    )
    game("remove", "B")
    assert "removed    B" in game("diff", "../old.bytes", status=1)


@pytest.mark.parametrize("call", ["fsync", "replace"])
@pytest.mark.parametrize("failing", [0, 1, 2])
def test_an_edit_of_several_files_that_fails_part_way_loses_nothing(
    game, monkeypatch, call, failing
):
    game.define("A.X")
    game.write("main.py", 'TAG = "A.X"')
    before, real, calls = game.files(), getattr(os, call), []

    def full_disk(*arguments):
        calls.append(arguments)
        if len(calls) == failing + 1:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(*arguments)

    monkeypatch.setattr(os, call, full_disk)
    assert "No space left" in game("rename", "A", "B", status=1)
    assert game.files() == before


def test_a_file_that_changed_since_it_was_read_is_not_overwritten(game):
    game.define("A.X")
    game.write("a.py", 'TAG = "A.X"')

    def edit_meanwhile(paths):
        yield from paths
        game.write("a.py", 'TAG = "A.X"  # Saved in an editor')

    with pytest.raises(authoring.StaleEditError, match=r"a\.py: The file changed"):
        authoring.rename_tag(authoring.Project.find(), "A", "B", progress=edit_meanwhile)
    assert list(game.defined()) == ["A.X"]


def test_a_read_only_file_is_respected(game):
    (game.root / "tags/tags.json").chmod(0o444)
    assert "read-only" in game("add", "A", status=1)


def test_edits_from_several_processes_take_turns(game, spawn):
    code = "from gameplay_tags.authoring import *; add_tag(Project('game'), '{}')"
    processes = [spawn("-c", code.format(name)) for name in "ABCD"]
    assert [process.wait() for process in processes] == [0] * 4
    assert list(game.defined()) == list("ABCD")
