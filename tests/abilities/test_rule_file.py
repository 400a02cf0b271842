import re

import pytest

from gameplay_tags.abilities import RuleError, load_rules, parse_rules

RULES = """
[ability.fireball]
query = "Class.Mage & !State.CrowdControl"
target = { blocked = ["State.Dead"] }
cooldown = { tag = "Cooldown.Fire", seconds = 3 }
target_effects = ["burn"]

[effect.burn]
duration = "endless"
period = 1
grants = "Effect.Fire"
on_tick = "hurt"
data = { damage = 4 }
"""


def test_a_file_gives_working_rules(system, mage, orc, tmp_path):
    damage = []
    (tmp_path / "rules.toml").write_text(RULES, encoding="utf-8-sig", newline="\r\n")
    rules = load_rules(
        tmp_path / "rules.toml", {"hurt": lambda e: damage.append(e.effect.data["damage"])}
    )
    assert mage.activate(rules.abilities["fireball"], orc)
    system.update(2)
    assert (damage, mage.time_left("Cooldown")) == ([4, 4], 1)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Class.Mage", "Class.Mag", 'ability "fireball", field "query": Unknown gameplay tag'),
        ("& !", "& & ", 'ability "fireball", field "query": Bad query at column 14'),
        ("blocked", "bloked", 'ability "fireball", field "target": Unknown key "bloked"'),
        ("Cooldown.Fire", "Cooldown.Ice", 'ability "fireball", field "cooldown": Unknown gameplay'),
        ('["burn"]', '["bern"]', 'ability "fireball", field "target_effects": Unknown effect'),
        ("period", "peroid", 'effect "burn", field "peroid": Unknown field "peroid". Did you'),
        ("period = 1", 'period = "1"', 'effect "burn", field "period": Expected seconds'),
        ('"hurt"', '"harm"', 'effect "burn", field "on_tick": Unknown hook "harm"'),
        ("period = 1", 'at_max_stacks = "burn"', 'effect "burn", field "at_max_stacks": Effects'),
        ("[effect.", "[effects.", 'Unknown section "effects"'),
        ("period = 1", "period 1", "This is not valid TOML"),
    ],
)
def test_a_mistake_names_the_file_the_entry_and_the_field(system, old, new, message):
    with pytest.raises(RuleError, match=re.escape("spells.toml: " + message)):
        parse_rules(RULES.replace(old, new), {"hurt": print}, source="spells.toml")


def test_rules_may_be_read_before_their_tags(empty):
    assert list(parse_rules(RULES, {"hurt": print}, check_tags=False).effects) == ["burn"]
