import json
import shutil
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")


def git(*words, status=0):
    identity = ["-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"]
    done = subprocess.run(["git", *identity, *words], capture_output=True, text=True)
    assert status in (None, done.returncode), done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def merge(game):
    """Run some steps on each of two branches, and have git merge them."""

    def commit(steps):
        for step in steps:
            step() if callable(step) else game(*step.split())
        game("codegen")
        game("bake")
        git("add", "-A")
        git("commit", "--allow-empty", "-m", "Tags")

    def run(ours, theirs, base=(), how="merge"):
        git("init", "-b", "main")
        commit(["add State.Asleep State.Stun Team.Enemy", *base])
        git("checkout", "-b", "other")
        commit(theirs)
        git("checkout", "main")
        commit(ours)
        git(how, "other", status=None)

    return run


def settled(game, *options):
    output = game("resolve", *options)
    assert git("ls-files", "--unmerged") == ""
    assert game("check") == "No problems.\n"
    assert "Nothing needed" in game("resolve")
    return output


@pytest.mark.parametrize("how", ["merge", "rebase", "cherry-pick"])
def test_both_branches_tags_survive(game, merge, how):
    merge(["add State.Wet -d Soaked"], ["add State.Warm --hidden", "remove State.Asleep"], how=how)
    assert "<<<<<<<" in game.read("tags/tags.json")
    assert "gameplay-tags resolve" in game("check", status=1)
    settled(game)
    assert game.defined() == {
        **dict.fromkeys(["State.Stun", "State.Warm", "Team.Enemy"], ""),
        "State.Wet": "Soaked",
    }
    assert game.listing()["tags"]["State.Warm"]["flags"] == 1


def test_both_branches_renames_and_comments_survive(game, merge):
    def comment():
        game.write("tags/redirects.toml", "# Since the demo\n")

    merge(["rename State.Stun State.Dazed"], [comment, "rename State.Asleep State.Dozing"])
    settled(game)
    assert list(game.defined()) == ["State.Dazed", "State.Dozing", "Team.Enemy"]
    assert game.listing()["redirects"] == {
        "State.Stun": "State.Dazed",
        "State.Asleep": "State.Dozing",
    }
    assert "# Since the demo" in game.read("tags/redirects.toml")


@pytest.mark.parametrize("swap", [False, True])
def test_a_rename_carries_the_other_sides_description_child_and_code(game, merge, swap):
    def code():
        game.write("rain.py", 'import game_tags\ngame_tags.STATE_WET\ntags.add("State.Stun")\n')

    sides = [["rename State Status"], ["describe State.Stun Dazed", "add State.Wet", code]]
    merge(*(sides[::-1] if swap else sides))
    assert 'Moved "State.Wet" to "Status.Wet"' in settled(game)
    assert game.defined() == {
        **dict.fromkeys(["Status.Asleep", "Status.Wet", "Team.Enemy"], ""),
        "Status.Stun": "Dazed",
    }
    assert game.listing()["redirects"]["State.Wet"] == "Status.Wet"
    assert game.read("rain.py").endswith('game_tags.STATUS_WET\ntags.add("Status.Stun")\n')


def test_a_child_in_a_file_that_git_merged_cleanly_follows_its_parent_too(game, merge):
    merge(["rename State Status"], ["add State.Wet --file weather.json"])
    settled(game)
    assert "Status.Wet" in game.read("tags/weather.json")


def test_a_tag_that_git_let_in_twice_is_kept_once(game, merge):
    names = ["State.Asleep", "State.Stun", "Team.Enemy", "Team.Player", "Team.Zed"]
    merge(
        [lambda: game.define("New", *names)],
        [lambda: game.define(*names[:4], "New", names[4])],
        [lambda: game.define(*names)],
    )
    assert game.read("tags/tags.json").count('"New"') == 2
    settled(game)
    assert game.read("tags/tags.json").count('"New"') == 1


@pytest.mark.parametrize(
    ("ours", "theirs", "message", "if_ours", "if_theirs"),
    [
        (
            "describe State.Stun A",
            "describe State.Stun B",
            '"A" on our side',
            "State.Stun A",
            "State.Stun B",
        ),
        ("remove State.Stun", "describe State.Stun B", "removed on one side", "", "State.Stun B"),
        (
            "rename State.Stun State.X",
            "rename State.Stun State.Y",
            'leads to "State.X"',
            "State.X",
            "State.Y",
        ),
        ("rename State.Stun State.X", "remove State.Stun", "removed on the other", "State.X", ""),
        ("rename State.Stun State.X", "add State.X -d B", "another tag", "State.X B", "State.X B"),
    ],
)
@pytest.mark.parametrize("side", ["ours", "theirs"])
def test_a_true_conflict_is_named_until_a_side_is_chosen(
    game, merge, ours, theirs, message, if_ours, if_theirs, side
):
    merge([ours, "add Mine"], [theirs, "add More"])
    before = game.read("tags/tags.json"), git("status", "--short")
    assert message in game("resolve", status=1)
    assert (game.read("tags/tags.json"), git("status", "--short")) == before
    settled(game, f"--{side}")
    left = game.defined()
    for name in ("Mine", "More", "State.Asleep", "Team.Enemy"):
        del left[name]
    assert " ".join(map(" ".join, left.items())).strip() == (
        if_ours if side == "ours" else if_theirs
    )


def test_a_file_mended_by_hand_is_kept(game, merge):
    merge(["add State.Wet"], ["add State.Warm"])
    game.define("State.Damp")
    settled(game)
    assert list(game.defined()) == ["State.Damp"]


@pytest.mark.parametrize("attributes", ["*.json -merge", "* text=auto eol=crlf"])
def test_gits_attributes_lose_nothing(game, merge, attributes):
    merge(["add State.Wet"], ["add State.Warm"], [lambda: game.write(".gitattributes", attributes)])
    settled(game)
    assert {"State.Wet", "State.Warm"} <= set(game.defined())
    text = game.read("tags/tags.json")
    assert text.count("\r\n") in (0, text.count("\n"))


def test_a_project_below_the_repositorys_top_resolves_and_ignored_output_stays_out(game):
    git("init", "-b", "main", "..")
    game.write(".gitignore", "GameplayTags.*\n")
    for words, name in ((["main"], "A"), (["-b", "other"], "B"), (["main"], "C")):
        git("checkout", *words, status=None)
        game("add", name)
        game("bake")
        git("add", "-A")
        git("commit", "-m", name)
    git("merge", "other", status=1)
    settled(game)
    assert list(game.defined()) == ["A", "B", "C"]
    assert "GameplayTags" not in git("ls-files")


def test_resolve_outside_a_repository_says_so(game, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(game.root.parent))
    assert "git: " in game("resolve", status=1)


@pytest.mark.parametrize("how", ["merge", "rebase", "cherry-pick"])
@pytest.mark.parametrize("side", ["ours", "theirs"])
@pytest.mark.parametrize("between", ["A.Y", "A.Y A.Z B.A B.B", "Z"])
@pytest.mark.parametrize("pair", [("A.X", "B.Y"), ("A", "B")])
def test_choosing_a_side_settles_two_tags_folded_into_each_other(
    game, merge, how, side, between, pair
):
    def code():
        game.write("a.py", 'TAGS = "A.X"\n\n\n\nMORE_TAGS = "B.Y"\n')

    base = ["add A.X -d First", "add B.Y -d Second", f"add {between}", code]
    one, other = pair
    merge([f"rename {one} {other} --merge"], [f"rename {other} {one} --merge"], base, how)
    winner = "main" if (side == "ours") != (how == "rebase") else "other"
    expected = json.loads(git("show", f"{winner}:tags/tags.json"))["tags"]
    assert f'"{one}" was renamed to "{other}" on ' in game("resolve", status=1)
    settled(game, f"--{side}")
    assert game.defined() == {name: tag.get("description", "") for name, tag in expected.items()}
    gone, kept = pair if winner == "main" else pair[::-1]
    assert game.listing()["redirects"][gone] == kept


@pytest.mark.parametrize("how", ["merge", "rebase", "cherry-pick"])
def test_conflict_markers_that_were_staged_are_resolved(game, merge, how):
    merge(["add State.Wet", "rename Team Side"], ["add State.Warm"], how=how)
    git("add", "-A")
    settled(game)
    assert {"State.Wet", "State.Warm", "Side.Enemy"} <= set(game.defined())
    assert git("diff") == ""


def test_conflict_markers_that_were_committed_are_resolved_until_the_merge_is_past(game, merge):
    merge(["rename State.Stun State.X"], ["rename State.Asleep State.Y"])
    git("commit", "-am", "Merge")
    git("read-tree", "HEAD")  # As in a clone, the index knows nothing of the conflict.
    settled(game)
    assert list(game.defined()) == ["State.X", "State.Y", "Team.Enemy"]
    git("reset", "--hard")
    git("commit", "--allow-empty", "-m", "Later")
    assert "Take them out by hand" in game("resolve", status=1)


def test_a_merge_inside_a_submodule_is_settled_there(game):
    def add_in_tags(name):
        game("add", name)
        git("-C", "tags", "add", "-A")
        git("-C", "tags", "commit", "-m", name)

    git("init")
    git("-C", "tags", "init", "-b", "main")
    add_in_tags("State.Stun")
    git("submodule", "add", "./tags", "tags")
    git("submodule", "absorbgitdirs")
    git("-C", "tags", "checkout", "-b", "other")
    add_in_tags("State.Wet")
    git("-C", "tags", "checkout", "main")
    add_in_tags("State.Warm")
    git("-C", "tags", "merge", "other", status=1)
    game("resolve")
    assert list(game.defined()) == ["State.Stun", "State.Warm", "State.Wet"]
    assert git("-C", "tags", "ls-files", "--unmerged") == ""


def test_a_git_alias_in_a_linked_worktree_stages_the_real_files(game, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    git("init", "-b", "main")
    for branch, names in (("-bbase", ["A.B"]), ("-bother", ["A.B", "A.C"])):
        git("checkout", branch)
        game.define(*names)
        git("add", "-A")
        git("commit", "-m", "Tags")
    git("worktree", "add", "linked", "base")
    monkeypatch.chdir(tmp_path / "linked" / "game")
    game("add", "A.D")
    git("commit", "-am", "Tags")
    git("merge", "other", status=1)
    git("-c", f"alias.settle=!cd game && '{sys.executable}' -m gameplay_tags resolve", "settle")
    assert git("status", "--short", "..").split() == ["M", "tags/tags.json"]
    assert list(game.defined()) == ["A.B", "A.C", "A.D"]


def test_a_file_that_both_sides_renamed_is_explained(game, merge):
    def renaming(name):
        return [f"add State.{name}", lambda: git("mv", "tags/tags.json", f"tags/{name}.json")]

    merge(renaming("Pig"), renaming("Rat"), [f"add {' '.join(f'Aid.K{n}' for n in range(30))}"])
    assert "the other side named it tags/Rat.json" in game("resolve", status=1)
    git("rm", "-f", "tags/Rat.json", "tags/tags.json")
    lines = game.read("tags/Pig.json").splitlines()
    game.write("tags/Pig.json", "\n".join(one for one in lines if one[0] not in "<=>"))
    git("add", "tags/Pig.json")
    settled(game)
    assert {"State.Pig", "State.Rat"} <= game.defined().keys()
