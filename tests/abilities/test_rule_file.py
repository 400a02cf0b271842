import re
import tomllib

import pytest

import gameplay_tags as gt
from gameplay_tags.abilities import (
    Ability,
    Effect,
    RuleError,
    field_table,
    inspect_rules,
    load_rules,
    parse_rules,
    rule_schema,
)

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
        ("period = 1", "period = -1", 'effect "burn", field "period": Expected 0'),
        ('"hurt"', '"harm"', 'effect "burn", field "on_tick": Unknown hook "harm"'),
        ("period = 1", 'at_max_stacks = "burn"', 'effect "burn", field "at_max_stacks": Entries'),
        ("[effect.", "[effects.", 'Unknown section "effects"'),
        ("period = 1", "period 1", "This is not valid TOML"),
    ],
)
def test_a_mistake_names_the_file_the_entry_and_the_field(system, old, new, message):
    with pytest.raises(RuleError, match=re.escape("spells.toml: " + message)):
        parse_rules(RULES.replace(old, new), {"hurt": print}, source="spells.toml")


def test_rules_may_be_read_before_their_tags(empty):
    assert list(parse_rules(RULES, {"hurt": print}, check_tags=False).effects) == ["burn"]


EVERYTHING = """
[attributes.hero]
Stat.Vitality = 10
"Stat.MaxHealth" = "Stat.Vitality * 10"
Stat.Health = { min = 0, max = "Stat.MaxHealth", at_min = "State.Dead" }
"Stat.Mana" = { base = 50, max = 50, at_max = ["Team"] }

[group."Ability.Spell"]
blocked = "State.CrowdControl"
[group.Ability.Spell.Fire]
owned = "State.Casting"

[ability.bolt]
tags = "Ability.Spell.Fire"
required = []
blocked = "State.Dead"
owned = "Class.Mage"
query = "!Effect.Wet"
ongoing = { blocked = "Effect.Slow" }
source = "!Class.Cleric"
target = "!State.Dead"
cancels = "Ability.Melee"
blocks = "Ability.Melee"
triggers = "Event.Hit"
cost = { Stat.Mana = "10 * charge", "Stat.Health" = { hook = "one" } }
cooldown = [
  { tag = "Cooldown.Fire", seconds = "source.Stat.Vitality", charges = 2, starts = "end" }, "rest"
]
values = { charge = [1, 3] }
numbers = { damage = [1, 2] }
description = "deals {damage * source.Stat.Vitality}."
cast_time = "charge / 2"
channel_time = "endless"
period = 1
self_effects = "rest"
target_effects = ["burn"]
cues = "Cue.Cast"
active_cues = "Cue.Burn"
run = "wait"
can_pay = "one"
pay = "one"
on_start = "one"
on_execute = "one"
on_tick = "one"
on_end = "one"
data = { range = 3 }

[ability.roll]
cooldown = { tag = "Cooldown.Dash", seconds = 1, clock = "Event.Hit", charges = "rank" }

[actor.rogue]
tags = "Team"
attributes = { Stat.Speed = 3 }
abilities = "roll"
ranks = { roll = 2 }

[effect.rest]
duration = 1
grants = "Cooldown.Global"

[effect.burn]
tags = "Damage.Fire"
duration = 2
period = 1
grants = "Effect.Fire"
modifiers = [
  { attribute = "Stat.Vitality", percent = -10, when = "Effect", strongest_of = "Effect.Slow" }
]
changes = { attribute = "Stat.Health", add = "-charge" }
outgoing = [{ attribute = "Stat.Health", multiply = 2, versus = "Team", marks = "Hit.Critical" }]
incoming = [
  { attribute = "Stat.Health", absorb = 1, against = "Damage.Ice" },
  { attribute = "Stat.Health", spends = "Stat.Mana", against = "Damage.Ice" },
]
live = true
tick_on_apply = false
description = ""
tunes = { number = "cost", of = "Ability.Melee", percent = "-target.Stat.Vitality" }
chance = 1
stacks = "1 + count(target.Effect.Slow)"
numbers = { heat = [1, "source.Stat.Vitality"] }
reactions = [
  { on = "taken", against = "Damage.Ice", apply = "burn", to = "other", numbers = { charge = 1 } },
  { on = "Event.Hit", when = "Stat.Health < 30%", activate = "bolt", chance = 0.5, call = "one" },
]
requires = "!Class"
ongoing = "!Class"
pause_when_off = true
ends_when = "Effect.Wet"
removes = "Effect.Chill"
immunity = "Effect.Chill"
blocks = "Ability.Melee"
cancels = "Ability.Melee"
abilities = "roll"
cues = "Cue.Burn"
max_stacks = 2
stack_by = "source"
refresh = "keep"
expire = "one"
at_max_stacks = "rest"
on_apply = "one"
on_tick = "one"
on_remove = "one"
data = {}
"""
AIMED = (
    "aim",
    "range",
    "friends",
    "foes",
    "area",
    "missile",
    "tick_effects",
)  # test_aim.py has these.
HOOKS = {"one": lambda _: 1, "wait": lambda cast: cast.wait(2)}


def test_every_field_works_from_a_file(system, mage, orc):
    document, rules = tomllib.loads(EVERYTHING), parse_rules(EVERYTHING, HOOKS)
    assert document["ability"]["bolt"].keys() | {*AIMED, "predict"} == field_table(Ability).keys()
    assert document["effect"]["burn"].keys() | {"clock", "aura"} == field_table(Effect).keys()
    for actor in (mage, orc):
        actor.attributes.define(rules.attributes["hero"])
    mage.activate(rules.abilities["bolt"], orc, values={"charge": 2})
    assert (mage.attributes["Stat.Mana"], mage.tags.has("State.Casting")) == (30, True)
    system.update(3)
    assert (orc.attributes["Stat.Health"], mage.time_left("Cooldown.Fire")) == (86, 10)
    assert "State.CrowdControl" in rules.abilities["bolt"].blocked


def test_each_mention_leads_to_its_text_and_no_tag_is_missed(system):
    document, report = (
        tomllib.loads(EVERYTHING),
        inspect_rules(EVERYTHING, elsewhere=["Damage.Ice", "Ability.Melee"]),
    )
    for mention in report.mentions:
        value = document
        for key in mention.path:
            value = value[key]
        assert (
            ".".join(mention.path).endswith(mention.text)
            if mention.is_key
            else value == mention.text
        )
        assert all(mention.text.startswith(name, offset) for name, offset in mention.names)
    found = [name for mention in report.mentions for name, _ in mention.names]
    written = re.findall(r"\b[A-Z][A-Za-z.]+", EVERYTHING)
    assert (report.problems, sorted(found)) == ([], sorted(written))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("source.Stat.Vitality", "source.Stat.Vitalty", 'field "cooldown": Unknown gameplay tag'),
        (
            "Stat.Vitality * 10",
            "Stat.Vitality % 10",
            '"Stat.MaxHealth", field "base": Bad formula',
        ),
        (
            "percent = -10",
            "procent = -10",
            'field "modifiers": Unknown key "procent". Did you mean',
        ),
        ("percent = -10", "add = 1, percent = 1", "with one of add, percent"),
        ("charges = 2", "charge = 2", 'Unknown key "charge". Did you mean "charges"'),
        ("max = 50", "mx = 50", 'attribute "Stat.Mana", field "mx": Unknown field "mx". Did'),
        ("Stat.Mana = ", "Stat.Manna = ", 'field "cost": Unknown gameplay tag "Stat.Manna"'),
        ('[group."Ability.Spell"]', '[group."Ability.Spel"]', 'group "Ability.Spel": Unknown'),
        ('blocked = "State.CrowdControl"', 'bloked = "State"', 'Spell", field "bloked": Unknown'),
        ('expire = "one"', 'expire = "two"', 'field "expire": Expected "all" or "one"'),
        ('on = "taken"', 'on = "takn"', 'field "on": Expected dealt, taken, killed'),
    ],
)
def test_a_mistake_in_the_newer_fields_names_its_place(system, old, new, message):
    with pytest.raises(RuleError, match=re.escape(message)):
        parse_rules(EVERYTHING.replace(old, new), HOOKS)


def test_every_mistake_is_listed_at_once_and_a_missing_file_is_a_rule_error(system, tmp_path):
    with pytest.raises(RuleError, match=r'(?s)"cooldwn".*"Burning"'):
        parse_rules('[ability.a]\ncooldwn = 5\n[effect.b]\nduration = 1\ngrants = "Burning"')
    with pytest.raises(RuleError, match=r"absent\.toml"):
        load_rules(tmp_path / "absent.toml")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('grants = "Effect.Fire"', 'grants = "Effect.Fir"'),
        ("period = 1", "peroid = 1"),
        ("percent = -10", "add = 1, percent = 1"),
        ("Stat.Mana = ", "Stat.Manna = "),
        ('starts = "end"', 'starts = "never"'),
        ("max = 50", "mx = 50"),
    ],
)
def test_the_schema_passes_a_good_file_and_fails_a_bad_one(system, old, new):
    jsonschema = pytest.importorskip("jsonschema", exc_type=ImportError)  # Wine cannot load it.
    schema = rule_schema(tag.name for tag in gt.current_registry().snapshot)
    jsonschema.validate(tomllib.loads(EVERYTHING), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(tomllib.loads(EVERYTHING.replace(old, new)), schema)


def test_a_misspelt_name_in_the_rules_gets_a_suggestion(system):
    with pytest.raises(KeyError, match='Did you mean "burn"'):
        parse_rules(EVERYTHING, HOOKS).effects["bern"]
