import ast
import csv
import json
import random
import sys
import tomllib
from xml.etree import ElementTree

import pytest

from gameplay_tags import authoring

needs_links = pytest.mark.skipif(sys.platform == "win32", reason="making a link needs a privilege")

# For each format: its start, some pieces, its end and its parser. In a piece, @ is a real use of
# a tag, ^ one of a tag that has a dot, ~ is text that only looks like one, and § is a number.
FORMATS = {
    "a.py": (
        "import gameplay_tags as gt\n",
        [
            'gt.request("@")\n',
            "é§ = gt.TagQuery.parse('@&!(@ | exact(@) >= 2)')\n",
            'orc.tags.add_all(["@", r"@"])  # ~\n',
            'spawn(tags="@", model="~")\n',
            'SPAWN§ = {"tags": ["@"], "label": "~", "~": 1}\n',
            'gt.all_of(f"@ & {other}")\n',
            'gt.any_of("""@ |\n  @""", "@ &\\n@")\n',
            'level.find("~"), names.add("~"), text.count("~"), print("The ~ falls")\n',
            'loader.load_sfx("sfx/" + "~" + ".ogg"), f"~{n}"\n',
            'def f§(name_tag="Enemy"):\n    """~"""\n    return ~\n',
        ],
        "",
        ast.parse,
    ),
    "a.json": (
        '{"version": 1.5',
        [
            ',\n"k§": {"tags": ["@", "@"], "title": "~"}',
            ', "k§": {"requiredTags": {"^": 2}, "~": "~"}',
            ', "k§": [{"tags": "@"}, "~", {"name": "~"}]',
            ', "k§": {"a": {"tag": "@"}, "b": ["~"], "price_tag": "Enemy", "hud.tags": "~"}',
            ', "k§": {"cell": "(TagName=\\"@\\")", "say": "\\"tags\\": \\"~\\""}',
        ],
        "}",
        json.loads,
    ),
    "a.toml": (
        "",
        [
            '[t§]\ntags = [\n  "@", # ~\n  \'@\',\n]\nname = "~"\n',
            '[t§]\nzones = [{ tags = ["@"], model = "~" }, { at = "~" }]\n',
            '[t§.tags]\n"^" = 3\n[t§.other]\n"~" = "~"\n',
            '[t§]\ntext = """\ntags = "~"\n"""\n[t§.~]\nx = 1\n',
            '[[rows]]\nblocked = "^"\nicon = "~"\n',
        ],
        "",
        tomllib.loads,
    ),
    "a.yaml": (
        "",
        [
            "k§:\n  tags:\n  - @\n  - '@'  # ~\n  name: ~\n",
            "k§:\n  - tags: [@, @]\n    model: ~\n  - ~\n",
            "k§: {tags: @, title: ~}\n",
            "k§:\n  story: |\n    tags: ~\n    ~\n  tag: @\n",
            'k§: "one\n  tags: ~"\n',
        ],
        "",
        str,
    ),
    "a.xml": (
        "<level>",
        [
            '<~ tags="@, @" name="~">~</~>\n',
            "<tags><item>@</item><item>@</item></tags><label>~</label>",
            "<tag name='@'/>~<!-- <tag>~</tag> -->",
            '<door tag_query="^ &amp; !@"><![CDATA[<tag>~</tag>]]></door>',
        ],
        "</level>",
        ElementTree.fromstring,
    ),
    "a.csv": (
        "Spawns, by zone\n\nName,Tags,Text,Cell\n",
        [
            '~,@,"The ~, again",\n',
            '~,"@, @",~,\n',
            '"a\n~",@;@,~,"(GameplayTags=((TagName=""@"")))"\n',
        ],
        "",
        lambda text: list(csv.reader(text.splitlines(), strict=True)),
    ),
    "b.csv": ("Name;Tags;Text\n", ["~;@,@;~\n", "~,~;@;\n", ";;~\n"], "", str),
    "a.tsv": ("Text\tRequired Tags\n", ["~\t@\n", "~,~\t@,@\n"], "", str),
    "a.ini": (
        "",
        [
            "[~]\ntags = @, @\nname = ~\n",
            "tags =\n  @\n  @\n; tags = ~\n[~]\n",
            '+Spawns=(Name="~",Tag=(TagName="@"),Text="~")\n',
        ],
        "",
        str,
    ),
    "a.cfg": ("", ["tags: @\n", "title: ~\n"], "", str),
    "a.txt": ("", ["~\n", "The ~ falls.\n", "tags = @\n"], "", str),
    "a.egg": (
        "",
        [
            "<Group> ~ {\n <Tag> gameplay_tags { @ @ }\n <Tag> kind { ~ } }\n",
            '<Group> { <Tag> gameplay_tags { "@, @" } }',
        ],
        "",
        str,
    ),
    "a.gltf": (
        '{"nodes": [{}',
        [
            ', {"name": "~", "extras": {"gameplay_tags": ["@", "@"], "kind": "~"}}',
            ', {"extras": {"gameplay_tags": "@,\\n@"}}',
        ],
        "]}",
        json.loads,
    ),
}
NAMES = [
    "Enemy",
    "Enemy.Orc",
    "Enemy.Orc.Chief",
    "Enemy.Orcish",
    "Enemy2",
    "Team.Enemy",
    "Team.Enemy.Orc",
]


@pytest.mark.parametrize("seed", range(25))
def test_rename_changes_the_real_uses_in_every_format_and_nothing_else(game, seed):
    rng = random.Random(seed)
    old, new = rng.choice(NAMES[:3]), rng.choice(["Foe.Big", "Énemi.Laid", "敌.人"])
    game.define(*NAMES)
    expected = {}
    for file, (start, pieces, end, _) in FORMATS.items():
        template = "".join(rng.choice(pieces).replace("§", str(n)) for n in range(12))
        before = after = ""
        element = rng.choice(NAMES)
        template = template.replace("<~", f"<{element}").replace("</~", f"</{element}")
        for char in start + template + end:
            name = (
                rng.choice([n for n in NAMES if "." in n or char != "^"]) if char in "@^~" else char
            )
            is_moved = char in "@^" and f"{name}.".startswith(f"{old}.")
            before += name
            after += new + name[len(old) :] if is_moved else name
        newline = rng.choice(["\n", "\r\n"])
        encoding = (
            "utf-8"
            if file.endswith((".py", ".egg"))
            else rng.choice(["utf-8", "utf-8-sig", "utf-16"])
        )
        game.write(file, before.replace("\n", newline).encode(encoding))
        expected[file] = after.replace("\n", newline), encoding
    game("rename", old, new)
    for file, (text, encoding) in expected.items():
        assert (game.root / file).read_bytes().decode(encoding) == text, file
        FORMATS[file][3](text)
    assert [f for f in authoring.check_project(authoring.Project(".")) if f.kind != "unknown"] == []


def test_doubtful_matches_are_listed_and_rewritten_only_on_request(game):
    game.define("Enemy.Orc")
    game.write(
        "a.py", 'a.find("Enemy.Orc")\nb.find("Enemy.Orc")\nc = "Enemy"  # gameplay-tags: ignore\n'
    )
    game.write("b.json", '{"boss": "Enemy.Orc"}')
    output = game("rename", "Enemy", "Foe")
    assert all(f'{at}: "Enemy.Orc" was not' in output for at in ("a.py:1", "a.py:2", "b.json:1"))
    assert "no file" in game("rename", "Enemy", "Foe", "--also", "c.py:2", status=1)
    game("rename", "Enemy", "Foe", "--also", "a.py:2")
    assert [game.read(name).count("Foe") for name in ("a.py", "b.json")] == [1, 0]
    game("rename", "Enemy", "Foe", "--all")
    assert [game.read(name).count("Foe") for name in ("a.py", "b.json")] == [2, 1]


@pytest.mark.parametrize(
    ("name", "content", "new", "why"),
    [
        ("a.json", '{"tags": "Old",}', "New", "does not parse"),
        ("a.xml", '<a tags="Old">', "New", "does not parse"),
        ("a.toml", "[Old.Sword]\na = 1\n[Old.Sword.Edge]\nb = 2\n", "New", "its redirect"),
        ("a.json", '{"tags": {"Old.Sword": 1, "New.Sword": 2}}', "New", "become one"),
        ("a.toml", 'tags = {"Old.Sword" = 1, "New.Sword" = 2}', "New", "no longer parse"),
        ("a.yaml", "tags:\n  Old.Sword: 1\n  New.Sword: 2\n", "New", "become one"),
        ("a.py", 'tags = {"Old.Sword": 1, "New.Sword": 2}', "New", "become one"),
        ("a.yaml", "tags: [Old]", "Off", "structure would change"),
        ("a.py", '# coding: latin-1\ntags = "Old"', "新", "cannot hold"),
        ("a.xml", '<?xml version="1.0" encoding="ISO-8859-1"?><a tags="Old"/>', "É", "more than"),
        ("a.py", "from game_tags import OLD\nNEW = 3\nprint(OLD)", "New", "become one"),
    ],
)
def test_a_file_that_would_change_in_another_way_is_left_and_named(game, name, content, new, why):
    game.define("Old.Sword")
    game("codegen")
    game.write(name, content)
    output = game("rename", "Old", new, "--all")
    assert game.read(name) == content
    assert any(line.startswith(f"{name}:") and why in line for line in output.splitlines()), output


def test_a_dry_run_shows_each_changed_line_of_a_long_file_between_its_neighbours(game):
    game.define("A.X")
    game.write("a.json", json.dumps([{"tags": "A.X", "hp": 1}] * 3000, indent=0))
    output = game("rename", "A", "B", "--dry-run")
    assert '@@ -2,3 +2,3 @@\n {\n-"tags": "A.X",\n+"tags": "B.X",\n "hp": 1\n@@ -6,3' in output


def test_a_name_that_json_escaped_is_rewritten(game):
    game.define("État.Mort")
    game.write("a.json", json.dumps({"tags": "État.Mort,\nÉtat", "é": "É"}))
    game("rename", "État", "State")
    assert json.loads(game.read("a.json")) == {"tags": "State.Mort,\nState", "é": "É"}


@needs_links
def test_nothing_outside_the_project_is_written(game):
    game.define("A.X")
    game("codegen", "-o", "../other/words.py")
    for name in ("a.json", "b.json", "../more/c.json"):
        game.write(f"../other/{name}", '{"tags": "A.X"}')
    game.write("pyproject.toml", '[tool.gameplay-tags]\nscan = [".", "../more"]')
    (game.root / "a.json").symlink_to("../other/a.json")
    (game.root / "linked").symlink_to("../other")
    outside = [*game.root.parent.glob("other/*"), *game.root.parent.glob("more/*")]
    before = [path.read_bytes() for path in outside]
    assert game("rename", "A", "B", "--all").count("outside the project") == 4
    assert [path.read_bytes() for path in outside] == before
    (game.root / "tags/tags.json").rename("../shared.json")
    (game.root / "tags/tags.json").symlink_to("../../shared.json")
    assert "outside the project" in game("add", "C", status=1)


@pytest.mark.parametrize(
    "code",
    [
        'gt.request(f"Damage.{kind}")',
        'name = f"Damage.I{kind}"',
        'name = "Damage." + kind',
        'name = "Damage.%s" % kind',
        'name = "Damage.{kind}".format(kind=kind)',
        'name = ".".join(["Damage", kind])',
        'name = f"Team.Enemy & !Damage.{kind}"',
        'name = f"{game_tags.DAMAGE.name}.{kind}"',
        'ROOT = "Damage"; name = ROOT + "." + kind',
        'gt.request(f"{family}.Ice")',
    ],
)
def test_a_name_built_at_run_time_may_mean_any_tag_under_its_fixed_part(game, code):
    game.define("Damage.Fire", "Damage.Ice", "DamageOver.Time", "Team.Enemy")
    game("codegen")
    game.write("a.py", f"import gameplay_tags as gt, game_tags\n{code}\n")
    assert "is built at run time" in game("remove", "Damage.Ice", status=1)
    assert '"Damage.Ice" is not used' not in game("check", "--unused", status=1)
    game("remove", "DamageOver.Time")
    assert "a.py:2" in game("rename", "Damage.Ice", "Damage.Cold")
    assert "a.py:2" in game("refs", "Damage.Cold")


def test_merge_folds_a_subtree_into_its_counterpart(game):
    game("add", "Stun.Long", "Stun.Brief", "-d", "Reels")
    game("add", "Daze.Long", "--file", "more.json")
    game("add", "Daze.Brief", "-d", "Blinks")
    game("add", "Stun.Only")
    game.write("a.py", 'TAGS = "Stun.Long", "Stun"')
    assert "--merge" in game("rename", "Stun", "Daze", status=1)
    assert "Did you mean" in game("rename", "Stun", "Dazed", "--merge", status=1)
    assert 'Dropped the description of "Stun.Brief"' in game("rename", "Stun", "Daze", "--merge")
    assert game.defined() == {"Daze.Brief": "Blinks", "Daze.Long": "Reels", "Daze.Only": ""}
    assert game.listing()["redirects"]["Stun.Long"] == "Daze.Long"
    assert game.read("a.py") == 'TAGS = "Daze.Long", "Daze"'


def test_merging_an_only_child_into_its_parent_keeps_the_parent(game):
    game("add", "State.Stun", "-d", "Reels")
    game("rename", "State.Stun", "State", "--merge")
    assert game.defined() == {"State": "Reels"}


def test_add_takes_all_of_its_names_or_none(game):
    assert "only in case" in game("add", "A.X", "a.Y", status=1)
    assert "space" in game("add", "A.X", "A Y", status=1)
    game("add", "B", "A.X", "A.X", "A")
    assert list(game.defined()) == ["A", "A.X", "B"]


def test_every_edit_keeps_the_constants_and_their_uses_current(game):
    game.define("A.B")
    game("codegen")
    game("codegen", "-o", "src/words.py")
    game.write("a.py", "import words\nprint(words.A_B)")
    game.write("../more.csv", "Tag\nD")
    for command in ("add C", "describe C Text", "import ../more.csv", "remove C", "add A_B"):
        game(*command.split())
        assert game("check") == "No problems.\n", command
    assert "words.A_B_" in game.read("a.py")


def test_a_constant_of_a_former_name_is_reported_and_mended(game):
    game.define("A.X")
    game("codegen")
    game("rename", "A.X", "A.Y")
    game("rename", "A.Y", "A.Z")
    game.write("a.py", "from game_tags import A_X\nprint(A_X)")
    assert '"A.X" was renamed to "A.Z"' in game("check", status=1)
    game("rename", "A.Y", "A.Z")
    assert game.read("a.py") == "from game_tags import A_Z\nprint(A_Z)"


def test_constants_do_not_depend_on_pythons_version_of_unicode(game):
    description = "It's \U0001fae8\u202e\\\n"  # An emoji of Unicode 15, which Python 3.11 lacks.
    game("add", "\u0264", "-d", description)
    game("codegen")
    *_, constant, literal = game.read("game_tags.py").splitlines()
    assert (constant[0], literal) == ("\u0264", '"It\'s \U0001fae8\\u202e\\\\\\n"')
    assert ast.literal_eval(literal) == description


@pytest.mark.parametrize(
    ("pattern", "skips"),
    [
        ("art/Old", True),
        ("./art/Old/", True),
        ("art\\Old", True),
        ("*.py", True),
        ("art/old", False),
    ],
)
def test_exclude_means_the_same_on_every_system(game, pattern, skips):
    game.write("pyproject.toml", f"[tool.gameplay-tags]\nexclude = ['{pattern}']")
    game.write("art/Old/a.py", "(")
    game("check", status=0 if skips else 1)


@pytest.mark.parametrize("bake", ["../base/GameplayTags.bytes", "GameplayTags.bytes"])
def test_a_mod_knows_its_games_tags_from_the_bake(game, bake):
    game("add", "State.Stun", "State.Dead", "-d", "Base")
    game("rename", "State.Stun", "State.Dazed")
    game("bake", "-o", bake)
    game.write("tags/redirects.toml", "")
    game.define("State.Frozen")
    game.write("pyproject.toml", f'[tool.gameplay-tags]\nsources = ["{bake}"]')
    game.write("mod.py", 'TAGS = "State.Dazed", "State.Frozen"')
    assert game("check", "--unused") == "No problems.\n"
    assert game.defined() == {"State.Dazed": "Base", "State.Dead": "Base", "State.Frozen": ""}
    assert "read-only" in game("rename", "State.Dead", "State.Gone", status=1)
    assert "sources" in game("bake", "-o", bake, status=1)
    game.write("mod.py", 'TAG = "State.Stun"')
    assert "was renamed" in game("check", status=1)


def test_a_long_check_shows_its_progress(game):
    for number in range(100):
        game.write(f"m{number}.py", "")
    assert "Scanning 100 files" in game("check")
