import pytest

from gameplay_tags import wire
from gameplay_tags.abilities import RuleError, inspect_rules, load_rules, parse_rules

pytestmark = pytest.mark.usefixtures("system")

BASE = """
[group.Ability]
blocked = "State.CrowdControl"
[effect.hit]
changes = { attribute = "Stat.Health", add = "-damage" }
[ability.spell]
tags = "Ability.Spell"
cooldown = { tag = "Cooldown.Fire", seconds = 1 }
"""
AS_TOML = """
[ability.bolt]
extends = "spell"
numbers = { damage = [20, 35] }
cooldown = { seconds = 1.5 }
cost = { Stat.Mana = "2 * rank" }
target_effects = "hit"
[ability.jab]
numbers = { damage = 0.125 }
target_effects = ["hit", "hit"]
"""
CLEAN = """ability,extends,numbers.damage,cooldown.seconds,cost.Stat.Mana,target_effects
bolt,spell,"[20, 35]",1.5,2 * rank,hit
jab,,0.125,,,"[""hit"", ""hit""]"
"""
AS_SAVED = """\ufeffAbility;;;;;;;\r
;;;;;;;\r
;Ability;Extends;Numbers.Damage;Cooldown.Seconds;Cost.Stat.Mana;Target effects;Notes\r
;bolt ;spell;[20, 35];1,5;2 * rank;hit;"Too strong;
says QA"\r
;;;;;;;\r
;jab;;0,125;;;[“hit”, “hit”];\r
"""


@pytest.mark.parametrize("table", [CLEAN, AS_SAVED.encode(), AS_SAVED.encode("utf-16-le")])
def test_a_spreadsheet_gives_the_same_rules_as_toml(table):
    expected = parse_rules({"base.toml": BASE, "more.toml": AS_TOML})
    rules = parse_rules({"more.csv": table, "base.toml": BASE})
    wire.Build(rules).check(wire.Build(expected))
    assert rules.abilities["bolt"].blocked.names == ("State.CrowdControl",)


def test_a_folder_is_one_set_and_a_name_defined_twice_gives_both_places(tmp_path):
    (tmp_path / "spells").mkdir()
    (tmp_path / "base.toml").write_text(BASE)
    (tmp_path / "spells" / "all.csv").write_text(CLEAN)
    (tmp_path / "spells" / "~$all.csv").write_text("A spreadsheet's lock.")
    assert list(load_rules([tmp_path, tmp_path / "base.toml"]).abilities) == [
        "spell",
        "bolt",
        "jab",
    ]
    (tmp_path / "more.toml").write_text("[ability.jab]")
    with pytest.raises(RuleError, match=r"all\.csv: row 3, .* already defined in .*more\.toml"):
        load_rules(tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1.5", "soon!", 'row 2, column "cooldown.seconds": .*Bad formula'),
        ("1.5", '"1,500"', 'row 2, column "cooldown.seconds": 1,500 may be in thousands'),
        ("35]", "35", 'row 2, column "numbers.damage": .* is no TOML list'),
        ("jab,", "bolt,", "row 3, .* already defined in row 2"),
        ("jab,", ",", "row 3, .* has no name"),
        (",hit\n", ",hit,3\n", "row 2, .* no header"),
        ("bolt,spell", "bolt,spel", 'row 2, column "extends": .*Did you mean "spell"'),
        ("bolt,spell", "bolt,bolt", "in a circle"),
        ("Stat.Mana", "Stat.Manna", 'column "cost.Stat.Manna": .*Did you mean "Stat.Mana"'),
        ("target_effects", "numbers", "row 1, .* same field"),
        ("ability,", "name,", "no header row"),
    ],
)
def test_a_mistake_in_a_spreadsheet_gives_its_file_row_and_column(old, new, message):
    with pytest.raises(RuleError, match=rf"more\.csv.*{message}"):
        parse_rules({"base.toml": BASE, "more.csv": CLEAN.replace(old, new)})


SOUND = """
[attributes.hero]
Stat.Health = 10
[ability.bolt]
tags = "Ability.Spell"
required = "Class.Mage"
blocked = "State"
numbers = { damage = 5 }
target_effects = "burn"
[ability.bigger]
extends = "bolt"
[effect.burn]
tags = "Damage.Fire"
duration = 3
period = 1
grants = "Effect.Fire"
changes = { attribute = "Stat.Health", add = "-damage - damage2 - charge" }
[effect.ward]
duration = 3
incoming = { attribute = "Stat.Health", multiply = 0.5, against = "Damage.Fire & Ability" }
tunes = { number = "cooldown", of = "Ability.Spell", add = 1 }
"""


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("", "", None),
        ("-damage -", "-damge -", 'reads "damge", but is given "damage"'),
        ("{ damage =", "{ damgae =", 'reads "damage", but is given "damgae"'),
        ('"Stat.Health", add', '"Effect.Fire", add', '"Effect.Fire" is no attribute'),
        ('"Stat.Health", add', '"Stat.Mana", add', '"Stat.Mana" is no attribute'),
        ('"Stat.Health", add', '"Stat.Speed", add', None),
        ("Fire & Ability", "Fire & Damage.Ice", "No hit has tags"),
        ("Fire & Ability", "Fire & Ability.Melee", None),
        ("period = 1", "period = 4", "longer than the duration"),
        ('"Class.Mage"', '"State.Dead"', "also blocked by"),
        ('"cooldown"', '"coldown"', 'Did you mean "cooldown"'),
    ],
)
def test_check_reports_once_what_cannot_work_unless_code_may_make_it(old, new, message):
    report = inspect_rules(SOUND.replace(old, new), elsewhere=["Stat.Speed", "Ability.Melee"])
    assert [message in problem.message for problem in report.problems] == [True] * bool(message)


def test_check_reports_a_tune_of_a_number_that_only_other_abilities_have():
    rules = """
        [ability.meteor]
        tags = "Ability.Meteor"
        numbers = { radius = 3 }
        [ability.nova]
        tags = "Ability.Nova"
        [effect.wide]
        duration = 1
        tunes = { number = "radius", of = "Ability.%s", percent = 50 }
    """
    (problem,) = inspect_rules(rules % "Nova").problems
    assert 'No ability that matches "Ability.Nova" has "radius"' in problem.message
    assert not inspect_rules(rules % "Meteor").problems
