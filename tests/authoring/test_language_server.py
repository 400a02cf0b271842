import json
import random
import shutil
import sys
from pathlib import Path

import pytest
from lsprotocol.converters import get_converter
from pygls.workspace import PositionCodec

from gameplay_tags.authoring.lsp.documents import Document
from gameplay_tags.authoring.lsp.half_typed import certainty_in_python
from tests.authoring.language_client import Editor

TAGS = {
    "State.Stunned": {"description": "Cannot [act](x)"},
    "State.Wet": {},
    "Stat.Health": {},
    "Secret.Door": {"flags": 1},
}
RULES = '[effect.burn]\ngrants = "State.Wet"\nduration = 2\n[ability.bolt]\n'
IMPORTS = "import gameplay_tags as gt\nfrom gameplay_tags.abilities import (\n  Ability, add,\n)\n"


def write_project(root):
    (root / "tags").mkdir(exist_ok=True)
    (root / "pyproject.toml").write_text("[tool.gameplay-tags]\n")
    (root / "tags/tags.json").write_text(json.dumps({"tags": TAGS}, indent=2))


@pytest.fixture
def editor(game):
    write_project(game.root)
    game.write("old.py", 'orc.tags.add("State.Stunned")\nlevel.find("State.Stunned")\n')
    made = Editor(game.root)
    yield made
    assert made.close() == 0


@pytest.fixture(scope="module")
def typist(tmp_path_factory):
    """One server for the tests that change no file."""
    write_project(root := tmp_path_factory.mktemp("a game é"))
    (root / "rules").mkdir()
    (root / "rules/a.toml").write_text(RULES)
    (root / "rules/b.csv").write_text("effect,duration\nchill,3\n")
    made = Editor(root)
    yield made
    made.close()


def offers(editor, name, text):
    items = editor.ask("textDocument/completion", **editor.type(name, text))["items"]
    return {item["label"]: item for item in items}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", 'orc.tags.has("¦'),
        (
            "a.py",
            "def broken(:\nclass A:\n    def f(self):\n        if orc.tags.has('State.W¦\n  x",
        ),
        (
            "a.py",
            IMPORTS + 'Ability(\n    "x",  # it\'s (\n    cost={"A": 1},\n    blocked=["¦"]\n',
        ),
        ("a.py", IMPORTS + 'gt.TagQuery.parse("Stat & (!¦")'),
        ("a.py", IMPORTS + 'gt.TagQuery.parse("""\n  Stat &\n  ¦'),
        ("a.py", IMPORTS + 'add("Stat.Health", "-2 * source.Sta¦'),
        ("a.py", 'x = 1 if hero.attributes.define({"¦'),
        ("a.py", '"😀\u2028", orc.tags.has("wet¦")'),
        ("a.py", 'print(f"State.¦'),
        ("a.py", 'spawn(orc, tags=["¦'),
        ("a.json", '{"required_tags": "¦'),
        ("a.json", '{"spawn": {"tags": [\n"Stat", "¦'),
        ("a.yaml", "a: [\norc:\n  tags:\n    - ¦"),
        ("a.xml", '<orc tags="¦'),
        ("a.csv", "name,requires\norc,¦\nelf,Stat"),
        ("a.ink", '{has("State.¦'),
        ("tags/more.json", '{"tags": {\n  "¦'),
        ("rules/a.toml", RULES + 'blocked = ["Stat", "¦'),
        ("rules/a.toml", RULES + 'target = "Stat & !¦"'),
        ("rules/a.toml", RULES + "cost = { Sta¦"),
        ("rules/a.toml", '[effect.a]\nchanges = [\n  { attribute = "Stat", add = "2 * target.¦'),
        ("rules/b.csv", "effect,grants\nchill,¦"),
    ],
)
def test_a_tag_is_completed_in_text_that_does_not_parse(typist, name, text):
    edit = offers(typist, name, text)["State.Wet"]["textEdit"]
    _, replaced, _ = typist.cut(name, edit["range"])
    assert replaced.lower() in "state.wet"
    assert text.replace("source.", " ").count(f"{replaced}¦") == 1


@pytest.mark.parametrize(
    "text",
    ['print("¦', 'print("Sta¦', "# orc.tags.has('¦", "orc.tags.has(State.¦", 'open("os.¦', "¦"],
)
def test_other_code_is_offered_no_tags(typist, text):
    assert offers(typist, "a.py", text) == {}


@pytest.mark.parametrize("before", ["x = 1  # orc.tags.has('", "orc.tags.has("])
def test_a_cursor_in_a_comment_or_in_code_is_in_no_string(before):
    assert certainty_in_python(before, Path("a.py")) is None


def test_tags_come_shallowest_first_with_descriptions_and_none_hidden(typist):
    found = offers(typist, "a.py", 'orc.tags.has("¦")')
    assert list(found) == ["Secret", "Stat", "State", "Stat.Health", "State.Stunned", "State.Wet"]
    assert found["State.Stunned"]["detail"] == "Cannot [act](x)"


@pytest.mark.parametrize(
    ("name", "text", "wanted", "unwanted"),
    [
        ("a.toml", RULES + "cas¦", "cast_time", "duration"),
        ("a.toml", RULES + "cooldown.¦", "seconds", "cast_time"),
        ("a.toml", RULES + "[eff¦", "effect", "cast_time"),
        ("a.toml", "[effect.a]\nreactions = [{ ¦", "on", "duration"),
        ("a.toml", RULES + 'target_effects = ["¦', "burn", "bolt"),
        ("a.toml", RULES + 'self_effects = "¦', "chill", "State"),
        ("a.toml", RULES + '[actor.mage]\nabilities = "¦', "bolt", "burn"),
        ("a.toml", RULES + 'extends = "¦', "bolt", "burn"),
        ("a.toml", RULES + 'aim = "¦', "point", "State"),
        ("c.csv", "Ability;Range;¦\nzap;3;", "cast_time", "duration"),
        ("c.csv", "Ability;Target effects\nzap;¦", "burn", "State"),
    ],
)
def test_rule_files_complete_fields_and_names(typist, name, text, wanted, unwanted):
    typist.type("rules/a.toml", RULES)
    found = offers(typist, f"rules/{name}", text)
    assert (wanted in found, unwanted in found) == (True, False)


def test_findings_are_those_of_check_and_follow_unsaved_text(game, editor):
    texts = {
        "old.py": '"😀", orc.tags.add("State.Stuned")\nimport sys; sys.exit(open("ran", "w"))',
        "rules.toml": '[effect.a]\nduraton = 1\n[effect.b]\ntags = "State.Dry"',
        "a.csv": "id,requires\n1,State.Wet & & State",
    }
    for name, text in texts.items():
        game.write(name, "")
        editor.type(name, text)
    found = {name: editor.findings(name) for name in texts}
    assert [text for text, _ in found["old.py"] + found["rules.toml"]] == [
        *("State.Stuned", "duraton = 1", "State.Dry")
    ]
    editor.save_all()
    checked = json.loads(game("check", "--json", status=1))
    assert {(name, said) for name in found for _, said in found[name]} == {
        (one["source"], one["message"]) for one in checked
    }
    assert not (game.root / "ran").exists()
    editor.type("tags/tags.json", json.dumps({"tags": TAGS | {"State.Stuned": {}}}))
    assert editor.findings("old.py", lambda found: not found) == []


def test_changes_by_other_programs_are_noticed(game, editor):
    game("remove", "State.Stunned", "--force")
    assert len(editor.findings("old.py")) == 2
    game.write("new.py", 'import gameplay_tags as gt\ngt.declare("State.Stunned")')
    assert editor.findings("old.py", lambda found: not found) == []
    (game.root / "new.py").unlink()
    assert len(editor.findings("old.py")) == 2
    game.write("pyproject.toml", '[tool.gameplay-tags]\nexclude = ["old.py"]')
    assert editor.findings("old.py", lambda found: not found) == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("tags/tags.json", '{"tags": {"A B'),
        ("pyproject.toml", "[tool.gameplay-tags]\nfolder = 1"),
        ("old.py", "def (\0\ud800"),
    ],
)
def test_a_broken_file_is_reported_and_the_last_good_tags_stay(editor, name, text):
    editor.type(name, text)
    while name not in editor.diagnostics:
        editor._next()
    assert len(editor.diagnostics[name]) == 1
    assert "State.Wet" in offers(editor, "a.py", 'orc.tags.has("¦')


def test_hover_definition_and_references_follow_a_redirect(game, editor):
    game.write("tags/redirects.toml", '"Status.Stun" = "State.Stunned"')
    game.write("a.toml", 'tags = ["Status.Stun"]')
    editor.findings("a.toml")
    here = editor.type("a.toml", 'tags = ["Stat¦us.Stun"]')
    assert editor.ask("textDocument/hover", **here)["contents"] == {
        "kind": "plaintext",
        "value": "Status.Stun was renamed to State.Stunned.\nCannot [act](x)\n"
        "Defined at tags/tags.json:3",
    }

    def texts(locations):
        names = [editor.name(one["uri"]) for one in locations]
        return [
            (n, editor.cut(n, one["range"])[1]) for n, one in zip(names, locations, strict=True)
        ]

    defined = [("tags/tags.json", "State.Stunned")]
    assert texts(editor.ask("textDocument/definition", **here)) == defined
    found = editor.ask("textDocument/references", **here, context={"includeDeclaration": True})
    assert texts(found) == [*defined, ("a.toml", "Status.Stun"), *[("old.py", "State.Stunned")] * 2]
    assert editor.ask("textDocument/hover", **editor.type("a.py", "Sta¦te = 1")) is None


def test_a_rename_equals_the_commands_and_takes_unsaved_text(game, editor, python, tmp_path):
    game("codegen")
    game.write("a.py", "from game_tags import STATE_STUNNED\r\nprint(STATE_STUNNED)")
    game.write("rules.toml", RULES.replace("Wet", "Stunned"))
    unsaved = "# 😀\n" + game.read("old.py")
    here = editor.type("old.py", unsaved.replace("Stunned", "Stun¦ned", 1))
    twin = shutil.copytree(game.root, tmp_path / "twin")
    (twin / "old.py").write_bytes(unsaved.encode())
    python("-m", "gameplay_tags", "rename", "State.Stunned", "Control.Stun", cwd=twin)
    assert editor.ask("textDocument/prepareRename", **here)["placeholder"] == "State.Stunned"
    before = game.files()
    edit = editor.ask("textDocument/rename", **here, newName="Control.Stun")
    assert game.files() == before
    editor.apply(edit)
    editor.save_all()
    assert game.files() == {
        game.root / path.relative_to(twin): path.is_file() and path.read_bytes()
        for path in twin.rglob("*")
    }
    assert 'old.py:3: "State.Stunned" was not rewritten here' in editor.messages[0]


def test_a_rename_that_the_command_would_refuse_says_why(game, editor):
    here = editor.type("tags/tags.json", game.read("tags/tags.json").replace("Stunned", "¦Stunned"))
    assert "already exists" in editor.ask("textDocument/rename", **here, newName="State.Wet")
    assert "has a space" in editor.ask("textDocument/rename", **here, newName="A B")
    (game.root / "old.py").chmod(0o444)
    assert "read-only" in editor.ask("textDocument/rename", **here, newName="A.B")


@pytest.mark.parametrize("is_tag_file_open", [False, True])
def test_quick_fixes_take_the_suggestion_or_add_the_tag(game, editor, is_tag_file_open):
    def fixes():
        here = editor.type("old.py", 'orc.tags.add("State.Stun¦ed")')
        editor.findings("old.py")
        where = dict.fromkeys(["start", "end"], here.pop("position"))
        return editor.ask(
            "textDocument/codeAction", **here, range=where, context={"diagnostics": []}
        )

    if is_tag_file_open:
        editor.type("tags/tags.json", game.read("tags/tags.json").replace("Wet", "Dry"))
    editor.apply(fixes()[0]["edit"])
    assert editor.buffers["old.py"] == 'orc.tags.add("State.Stunned")'
    editor.findings("old.py", lambda found: not found)
    command = fixes()[1]["command"]
    editor.ask(
        "workspace/executeCommand", command=command["command"], arguments=command["arguments"]
    )
    assert editor.findings("old.py", lambda found: not found) == []
    assert ("State.Stuned" in game.defined()) != is_tag_file_open
    editor.save_all()
    assert {"State.Stuned", "State.Dry" if is_tag_file_open else "State.Wet"} <= {*game.defined()}


def test_without_the_extra_the_command_says_how_to_install_it(game, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygls", None)
    assert 'pip install ".[lsp]"' in game("lsp", status=1)


@pytest.mark.parametrize("seed", range(3))
def test_the_edits_between_two_texts_turn_one_into_the_other(typist, seed):
    rng = random.Random(seed)
    for _ in range(60):
        old, new = (
            "".join(rng.choices(["a", "😀", "\n", "\r\n", "\x0c"], k=rng.randrange(7)))
            for _ in "ab"
        )
        typist.type("notes.md", old)
        edits = get_converter().unstructure(list(Document(old, PositionCodec()).edits_to(new)))
        typist.apply({"changes": {typist.uri("notes.md"): edits}})
        assert typist.buffers["notes.md"] == new
