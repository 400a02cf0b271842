import json
import struct

import pytest
from panda3d.core import Filename, NodePath

CODE = '''\
"""Mentions State.Stun in a docstring."""
import gameplay_tags as gt
# State.Stun in a comment
STUN = gt.reference("State.Stun")
é = gt.TagQuery.parse('é.x|!State.Stun.Long&State.Stunned >= 2')
def hit(tags):
    tags.add("State.Stunned")
    print("You have State.Stun now", "art/State.Stun", "My.State.Stun")
    return "State.Stun" in tags
'''


@pytest.fixture
def project(game):
    game.define("State.Stun", "State.Stun.Long", "State.Stunned", "é.x")
    game.write("main.py", CODE.replace("\n", "\r\n").encode())
    game.write(
        "data/spells.toml", 'blocked = ["State.Stun", "State.Stunned"]  \nicon = "State.Stun.png"\n'
    )
    game.write("data/table.csv", "spell;blocked by\nfire;State.Stun.Long\n".encode("utf-16"))
    game.write("level.egg", "<Group> a {\n<Tag> gameplay_tags { State.Stun State.Stunned } }")
    gltf = json.dumps({"nodes": [{"extras": {"gameplay_tags": ["State.Stun", "é.x"]}}]})
    game.write("level.gltf", gltf)
    game.write("level.glb", b"glTF" + struct.pack("<3I", 2, 0, len(gltf)) + b"JSON" + gltf.encode())
    node = NodePath("gameplay_tags")
    node.attach_new_node("orc").set_tag("gameplay_tags", "State.Stun.Long, State.Stunned")
    for name in ("level.bam", "packed.bam.pz"):
        node.write_bam_file(Filename.from_os_specific(str(game.root / name)))
    game.write(".venv/ignored.py", '"State.Stun"(')
    return game


def test_refs_finds_uses_in_code_data_and_scenes(project):
    places = [line.split(": ")[0] for line in project("refs", "State.Stun").splitlines()]
    assert places == [
        *("data/spells.toml:1", "data/table.csv:2", "level.bam", "level.egg:2", "level.glb"),
        *("level.gltf:1", "main.py:4", "main.py:5", "main.py:9", "packed.bam.pz"),
    ]
    assert "Did you mean" in project("refs", "State.Stunn", status=1)


def test_rename_moves_the_subtree_and_rewrites_whole_segments_only(project):
    output = project("rename", "State.Stun", "Status.Dazed")
    assert project.listing()["redirects"] == {
        "State.Stun": "Status.Dazed",
        "State.Stun.Long": "Status.Dazed.Long",
    }
    expected = CODE.replace('"State.Stun"', '"Status.Dazed"').replace(
        "!State.Stun.", "!Status.Dazed."
    )
    assert project.read("main.py") == expected.replace("\n", "\r\n")
    assert project.read("data/spells.toml").startswith(
        'blocked = ["Status.Dazed", "State.Stunned"]  \nicon = "State.Stun.png"'
    )
    assert "Status.Dazed.Long" in (project.root / "data/table.csv").read_text("utf-16")
    assert "{ Status.Dazed State.Stunned }" in project.read("level.egg")
    left = [line.split(":")[0] for line in output.splitlines() if "not rewritten" in line]
    assert left == ["level.bam", "level.glb", "packed.bam.pz"]
    assert 'level.bam: "State.Stun.Long" was renamed' in project("check", status=1)


def test_renaming_back_leaves_no_cycle(project):
    code = project.read("main.py")
    for old, new in (("State.Stun", "A"), ("A", "B"), ("B", "State.Stun")):
        project("rename", old, new)
    assert project.read("main.py") == code
    assert set(project.listing()["redirects"].values()) == {"State.Stun", "State.Stun.Long"}


def test_a_dry_run_shows_the_diff_and_changes_nothing(project):
    before = project.files()
    assert '+STUN = gt.reference("Daze")' in project("rename", "State.Stun", "Daze", "--dry-run")
    assert project.files() == before


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ("State.Stunned", "already exists"),
        ("State.Stun.X", "below itself"),
        ("Old", "former name"),
        ("A-B", "U+002D"),
    ],
)
def test_a_bad_rename_changes_nothing(project, new, message):
    project.write("tags/redirects.toml", 'Old = "State.Stunned"')
    before = project.files()
    assert message in project("rename", "State.Stun", new, status=1)
    assert project.files() == before


def test_rename_follows_generated_constants_and_keeps_a_parent_that_is_used(game):
    game.define("State.Stun")
    game("codegen")
    code = "import game_tags as T\nfrom game_tags import STATE, STATE_STUN\n"
    code += "print(T.STATE_STUN, STATE_STUN)\n"
    game.write("main.py", code)
    assert "Kept the parent" in game("rename", "State.Stun", "Daze")
    assert game.read("main.py") == code.replace("STATE_STUN", "DAZE")
    game("check")


def test_remove_refuses_children_and_uses_unless_forced(project):
    before = project.files()
    refusal = project("remove", "State.Stun", status=1)
    assert all(part in refusal for part in ('child "State.Stun.Long"', "main.py:4", "level.bam"))
    assert project.files() == before
    project("remove", "State.Stun", "--force")
    assert list(project.defined()) == ["State.Stunned", "é.x"]


def test_a_sound_project_is_clean(project):
    project("codegen")
    project("bake")
    assert project("check") == "No problems.\n"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.py",
            'import gameplay_tags as g\ng.request("Stat")',
            'a.py:2: Unknown gameplay tag "Stat". Did you mean "State"?',
        ),
        ("a.py", 'x.has("Stat.Stunned")', 'Did you mean "State.Stunned"'),
        ("a.py", 'X = ["State.Stuned"]', "a.py:1: Unknown"),
        (
            "a.py",
            'from panda_integration import *\nfind_actors("State &")',
            "a.py:2: Bad query at column 8",
        ),
        (
            "a.py",
            'from gameplay_tags.abilities import Effect\nEffect("x", ongoing="!Stun")',
            'tag "Stun"',
        ),
        ("a.py", "def (", "a.py:1: Not scanned. Cannot parse"),
        ("a.toml", '\nblocked = "Stat.Stunned"', "a.toml:2: Unknown"),
        ("a.yaml", "tags:\n  - State.Stuned\n", "a.yaml:2: Unknown"),
        ("a.py", 'import gameplay_tags\nself.tags.has("Ded" if x else "State")', 'tag "Ded"'),
        ("a.py", 'orc.tags.add("State..Stun")', "empty segment"),
        ("a.py", 'import gameplay_tags as g\ng.request(f"Stat")', 'tag "Stat"'),
        ("a.json", '{"tags": [\n"Stat.Stun"]}', "a.json:2: Unknown"),
        ("a.csv", "Name,Tags,DevComment\nbolt,state.stun,x", "a.csv:2: Unknown"),
        ("a.egg", "<Tag> gameplay-tags { State }", "Spell it gameplay_tags"),
        (
            "a.egg",
            "<Group> { <Tag> gameplay_tags { State }\n<Tag> gameplay_tags { State } }",
            "a.egg:2: This group",
        ),
        ("a.txt", b"\xff\xff\xff", "a.txt:1: Not scanned"),
        ("a.bam", b"pbj\0\n\r\xff\0\0\0", "a.bam: Not scanned"),
        ("a.gltf", "{", "a.gltf: Not scanned"),
        ("a.egg", "<Tag> gameplay_tags { Typo }", 'a.egg:1: Unknown gameplay tag "Typo"'),
        ("tags/redirects.toml", 'Old = "Gone"', "redirects.toml:1: The redirect"),
        ("tags/b.json", '{"tags": {"State.STUN": {}}}', "differ only in case"),
        ("tags/b.json", '{"tags": {"A B": {}}}', 'b.json:1: "A B" has a space'),
        (
            "pyproject.toml",
            '[tool.gameplay-tags]\nscan = ["src"]',
            "src: This scan path does not exist",
        ),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_check_finds(game, name, content, message):
    game.define("State.Stun", "State.Stunned")
    game.write(name, content)
    assert message in game("check", status=1)


def test_check_leaves_alone_what_is_not_a_tag_or_may_be_absent(game):
    game.define("State.Stun")
    game.write(
        "a.py",
        """
        import gameplay_tags as gt
        gt.try_request("State.Seasonal")
        gt.current_registry().register(["State.Modded"])
        gt.declare("Native.One"), gt.request("Native"), gt.request("State.Modded")
        gt.request("State.Old")  # gameplay-tags: ignore
        seen.add("Anything"), open("State.json"), log.add("os.path"), f"State.{x}", "State." + x
        """,
    )
    game.write(
        "a.json", '{"version": "1.2.3", "tags": ["outdoor"], "url": "https://State.example/x"}'
    )
    game.write(
        "a.yaml",
        "icon: State.Stun.Icon  # was State.Old\n"
        "note: Unlike State.Foo it ends\ncall: State.update",
    )
    assert game("check") == "No problems.\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps(["État"])),
        ("a.yaml", "tags:\n  - État\n"),
        ("a.xml", "<tag>État</tag>"),
        ("a.csv", 'x,y\n"a,b",État'),
    ],
)
def test_a_lone_or_escaped_name_in_data_is_a_use(game, name, content):
    game.define("État")
    game.write(name, content)
    assert f"{name}:" in game("remove", "État", status=1)


def test_rename_leaves_prose_assets_ignored_lines_and_bare_keys_that_would_break(game):
    game.define("Item.Sword")
    files = {
        "a.py": 'load_model("Item.Sword")\nX = "Item.Sword"  # gameplay-tags: ignore\n',
        "a.csv": "icon\nItem.Sword v2.png\nAn Item.Sword\n",
        "a.toml": "Item.Sword = 3\n",
    }
    for name, content in files.items():
        game.write(name, content)
    assert "a.toml:1" in game("rename", "Item.Sword", "Item.Épée")
    assert {name: game.read(name) for name in files} == files


def test_a_repeated_rename_mends_uses_that_came_back(game):
    game.define("A.X")
    game("rename", "A", "B")
    game.write("a.py", 'TAG = "A.X"')
    game("rename", "A", "B")
    assert game.read("a.py") == 'TAG = "B.X"'


def test_what_a_test_registers_does_not_vouch_for_the_game(game):
    game.define("State.Stun")
    game.write("tests/test_a.py", 'registry.register(["State.Stun", "State.Frozen"])')
    game("rename", "State.Stun", "State.Daze")
    game("check")
    game.write("a.py", 'TAG = "State.Frozen"')
    assert "a.py:1: Unknown" in game("check", status=1)


def test_constants_are_checked_even_when_their_module_is_not_scanned(game):
    game.define("State.Stun")
    game.write("pyproject.toml", '[tool.gameplay-tags]\nscan = ["src"]')
    game.write("src/a.py", "import game_tags, package\ngame_tags.STATE_STUNN, package.STATE_STUN")
    game("codegen")
    assert 'constant STATE_STUNN. Did you mean "STATE_STUN"' in game("check", status=1)
    assert "If this is its constant" in game("rename", "State.Stun", "State.Daze")
    assert "STATE_DAZE" in game.read("game_tags.py")


def test_check_finds_stale_output_and_on_request_unused_tags(game):
    game.define("A.X", "B.Y")
    game.write("a.py", 'TAG = "A.X"')
    game("bake")
    game("codegen", "-o", "src/words.py")
    assert game("check", "--unused", status=1).splitlines()[0].endswith('"B.Y" is not used.')
    game.define("A.X", "B.Y", "C")
    output = game("check", status=1)
    assert "codegen -o src/words.py" in output
    assert "GameplayTags.bytes: This is out of date" in output


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("smith.ink", '{has("Quest.Done"): Thank you.}'),
        ("smith.yarn", "<<if Quest.Done>>".encode("utf-16")),
        ("SCRIPT", b"caf\xe9 Quest.Done"),
        ("smith.json", '{"if": "has(Quest.Done) and gold > 3"}'),
        ("a.csv", "name,tags\n#1 orc,Quest.Done"),
        ("a.yaml", "tags: >\n  Quest.Other\n  Quest.Done\n"),
    ],
)
def test_a_tag_that_any_text_names_is_in_use(game, name, content):
    game.define("Quest.Done", "Quest.Other")
    game.write(name, content)
    game.write("a.png", b"\0Quest.Done")
    refusal = game("remove", "Quest.Done", status=1)
    assert (f"{name}:" in refusal, "a.png" in refusal) == (True, False)
    assert f"{name}:" in game("refs", "Quest")
    game.write("b.md", "Quest.Other, Quest.Typo")
    assert game("check", "--unused") == "No problems.\n"


def test_a_script_is_rewritten_only_on_request(game):
    game.define("Quest.Done")
    game.write("a.ink", text := '{has("Quest.Done"): A Quest well done.}\r\n')
    assert ("a.ink:1" in game("rename", "Quest", "Job"), game.read("a.ink")) == (True, text)
    game("rename", "Quest", "Job", "--also", "a.ink")
    assert game.read("a.ink") == '{has("Job.Done"): A Quest well done.}\r\n'


def test_a_broken_query_is_reported_only_if_it_has_a_tag(game):
    game.define("Quest.Done")
    game.write("a.csv", "id,requires\n1,Quest.Done & & Quest\n2,lib.so | | x\n3,!Quest.Done")
    assert [line[:7] for line in game("check", status=1).splitlines()] == ["a.csv:2", "1 probl"]


def test_the_comments_of_an_egg_are_no_tags(game):
    game.define("Enemy.Orc")
    egg = "<Group> a//b {\n // <Tag> gameplay_tags { Gone }\n<Tag> gameplay_tags { %s // A boss\n"
    egg += "/* Enemy.Orc } */ } }"
    game.write("a.egg", egg % "Enemy.Orc")
    game("check")
    game("rename", "Enemy", "Foe")
    assert game.read("a.egg") == egg % "Foe.Orc"


@pytest.mark.parametrize(
    ("text", "is_rewritten"),
    [
        ("tags: &name Old.Orc\nnode: *name\n", False),
        ("node: &names [Old.Orc]\ntags: *names\n", False),
        ("tags: &names [Old.Orc]\nmore_tags: *names\n", True),
        ("base: &base {tags: Old.Orc}\nboss: {<<: *base}\n", True),
        ("tags: >\n  Old.Orc\n", True),
        ("tags: Beware of the\n  Old.Orc\n  by the gate\n", False),
        ("tags: &loop [Old.Orc, *loop]\n", True),
    ],
)
def test_yaml_is_rewritten_only_where_every_reading_is_a_tag(game, text, is_rewritten):
    game.define("Old.Orc")
    game.write("a.yaml", text)
    assert ("a.yaml:" in game("rename", "Old", "New")) != is_rewritten
    assert game.read("a.yaml") == (text.replace("Old", "New") if is_rewritten else text)


def test_yaml_that_does_not_parse_is_named(game):
    game.write("a.yaml", "a: 1\nb: [")
    assert "a.yaml:2: Not scanned. This is not valid YAML" in game("check", status=1)
