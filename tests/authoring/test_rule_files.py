import json

import pytest

from gameplay_tags.abilities import load_rules

RULES = '''\
[attributes.hero]
Stat.Power = 10
"Stat.Mana" = { base = "Stat.Power * 2", min = 0, at_min = "State.Dry" }
Stat.Health.min = 0
Stat.Health.max = """
Stat.Power
  * 10"""

[group.Ability]
blocked = "State.Dry"
[group.Ability.Spell]
query = "Stat | !State.Dry"

[ability.bolt]  # Needs Stat.Mana
tags = "Ability.Spell"
cost = { Stat.Mana = "5 + source.Stat.Power / charge" }
data = { icon = "Stat.Mana" }

[[effect.bolt.changes]]
attribute = "Stat.Mana"
add = 1
[[effect.bolt.changes]]
attribute = 'Stat.Health'
add = "-target.Stat.Power"
'''


@pytest.fixture
def project(game):
    game.define("Stat.Power", "Stat.Mana", "Stat.Health", "State.Dry", "Ability.Spell")
    game.write("data/rules.toml", RULES)
    return game


def test_refs_sees_tags_in_keys_fields_and_formulas(project):
    assert project("check") == "No problems.\n"
    lines = [int(line.split(":")[1]) for line in project("refs", "Stat.Power").splitlines()]
    assert lines == [2, 3, 6, 16, 24]


@pytest.mark.parametrize(
    ("old", "new"),
    [("Stat", "Trait"), ("Stat.Power", "Might"), ("Stat.Health", "Vie.Santé"), ("Ability", "A.B")],
)
def test_a_renamed_rule_file_loads_with_no_redirect(project, empty, old, new):
    output = project("rename", old, new)
    empty.register(project.defined())
    empty.register("Stat")
    rules = load_rules(project.root / "data/rules.toml")
    assert sorted(rules.attributes["hero"]) == sorted(
        name.replace(old, new) for name in ("Stat.Power", "Stat.Mana", "Stat.Health")
    )
    assert rules.abilities["bolt"].data["icon"] == "Stat.Mana"
    assert ("rules.toml:17" in output) == (old == "Stat")
    assert "# Needs Stat.Mana" in project.read("data/rules.toml")
    assert project("check") == "No problems.\n"


def test_a_mistake_gives_the_file_the_line_the_entry_the_field_and_a_suggestion(project):
    text = RULES.replace("source.Stat.Power", "source.Stat.Powr").replace("tags =", "tagz =")
    project.write("data/rules.toml", text)
    assert project("check", status=1).splitlines() == [
        'data/rules.toml:15: ability "bolt", field "tagz": Unknown field "tagz". '
        'Did you mean "tags"?',
        'data/rules.toml:16: ability "bolt", field "cost": Unknown gameplay tag "Stat.Powr". '
        'Did you mean "Stat.Power"?',
        "2 problems.",
    ]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("", None),
        ('rules = ["spells"]', "spells/fire.toml"),
        ('rules = ["*/f*.toml"]\nscan = ["data"]', "spells/fire.toml"),
        ('rules = ["../shared.toml"]', "shared.toml:2"),
        ('rules = ["spels"]', '"spels" in "rules" matches no file'),
    ],
)
def test_the_rules_setting_says_which_files_are_rule_files(project, settings, message):
    project.write("pyproject.toml", f"[tool.gameplay-tags]\n{settings}")
    for name in ("spells/fire.toml", "../shared.toml"):
        project.write(name, "[ability.a]\ncooldwn = 1")
    assert (message or "No problems") in project("check", status=1 if message else 0)


def test_a_rule_file_that_does_not_parse_may_hide_a_use(project):
    project("add", "Stat.Luck")
    project.write("more/Rules.TOML", '[effect.a\nduration = "2 * Stat.Luck"')
    assert "Rules.TOML: Not scanned" in project("remove", "Stat.Luck", status=1)


def test_a_malformed_formula_in_python_is_reported(project):
    project.write("a.py", 'from gameplay_tags import abilities\nabilities.add("Stat.Mana", "1 +")')
    assert project("check", status=1).startswith("a.py:2: ")


def test_the_schema_offers_the_projects_tags_and_follows_its_edits(project):
    assert project("schema") == "Wrote rules.schema.json\n"
    project("add", "State.Wet")
    assert "State.Wet" in json.dumps(json.loads(project.read("rules.schema.json"))["definitions"])
    project("schema", "-o", "other.json")
    project("remove", "State.Wet")
    assert "State.Wet" not in project.read("rules.schema.json")
    assert "was not generated" in project("schema", "-o", "data/rules.toml", status=1)
    assert "read as a source" in project("schema", "-o", "tags/a.json", status=1)


TABLE = """actor;extends;attributes.Stat.Power.max;attributes.Stat.Mana;description;notes
imp;demon;1,5;"2 * Stat.Power";Hits for {source.Stat.Power}.;Stat.Power is low
"""
PROGRAM = """from gameplay_tags.abilities import Ability, Reaction, tune
Reaction("taken", when="Stat.Power > 1", numbers={"n": [1, "source.Stat.Power"]})
Reaction("Stat.Power")
Ability("a", description="Stat.Power gives {source.Stat.Power}.")
tune("cooldown", add="target.Stat.Power")
"""


def test_a_set_with_a_spreadsheet_is_checked_and_renamed_as_one(project):
    project.write("rules/monsters.csv", TABLE)
    project.write("spells.py", PROGRAM)
    assert 'monsters.csv:2: row 2, column "extends"' in project("check", status=1)
    project.write("rules/base.toml", "[actor.demon]\nabilities = 'bolt'")
    assert project("check") == "No problems.\n"
    project("rename", "Stat.Power", "Might.Raw")
    for file, text, left in (
        ("rules/monsters.csv", TABLE, " is low"),
        ("spells.py", PROGRAM, " gives"),
    ):
        renamed = text.replace("Stat.Power", "Might.Raw")
        assert project.read(file) == renamed.replace("Might.Raw" + left, "Stat.Power" + left)
