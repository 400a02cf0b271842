import copy
import gc
import pickle
import random

import pytest

from gameplay_tags.abilities import (
    ENDLESS,
    Ability,
    AbilityComponent,
    AbilitySystem,
    Effect,
    Formula,
    LiveRules,
    Reaction,
    RuleError,
    add,
    cooldown,
    multiply,
    parse_rules,
    tune,
)
from tests.abilities.fights import HEALTH, MANA, SPEED

RULES = """
[ability.spell]
tags = "Ability.Spell"
cost = { Stat.Mana = "price" }
numbers = { price = 10 }
cooldown = { tag = "Cooldown.Fire", seconds = 4 }

[ability.fireball]
extends = "spell"
description = "Deals {damage}, or {damage / target.Stat.Speed}, for {cost}. {{{cooldown} s}}"
numbers = { damage = [20, 35, "50 + source.Stat.Power"] }
cooldown = { seconds = 10 }
target_effects = "fire_hit"

[effect.fire_hit]
numbers = { damage = 1 }
changes = { attribute = "Stat.Health", add = "-damage" }

[effect.ring]
duration = "endless"
tunes = [
    { number = "cooldown", of = "Ability.Spell", percent = -15 },
    { number = "damage", of = "Ability.Spell", multiply = 2 },
    { number = "cost", of = "Ability.Melee", override = 0 },
    { number = "rank", add = 1 },
]

[actor.demon]
attributes = { Stat.Health = { min = 0, max = 30, fatal = "State.Dead" }, Stat.Mana = 50 }

[actor.imp]
extends = "demon"
tags = ["Team.Enemy"]
attributes = { "Stat.Speed" = 4.4, "Stat.Health" = 20 }
abilities = ["fireball"]
effects = ["ring"]
"""
END = "Event.Hit"


@pytest.fixture
def rules(system):
    return parse_rules(RULES)


@pytest.mark.parametrize(("rank", "damage"), [(1, 20), (2, 35), (3, 54), (9, 54)])
def test_a_number_is_read_at_the_rank_and_reaches_the_effect(rules, hero, troll, rank, damage):
    hero.give(rules.abilities["fireball"], rank=rank)
    hero.load(hero.save())
    hero.activate("fireball", troll)
    assert (troll.attributes[HEALTH], hero.attributes[MANA]) == (100 - damage, 40)


def test_the_callers_values_win_and_an_effects_numbers_are_defaults(rules, hero, troll):
    hero.activate(rules.abilities["fireball"], troll, values={"damage": 5})
    troll.apply(rules.effects["fire_hit"])
    assert troll.attributes[HEALTH] == 94


def test_a_number_follows_its_target_and_what_a_hook_passes(rules, hero, troll):
    def both(cast):
        cast.apply(rules.effects["fire_hit"], hero, charge=2)
        cast.apply(rules.effects["fire_hit"], troll)

    numbers = {"damage": "part * charge", "part": "target.Stat.Speed", "charge": 1}
    troll.attributes.set_base(SPEED, 7)
    hero.activate(Ability("nova", numbers=numbers, on_execute=both))
    assert (hero.attributes[HEALTH], troll.attributes[HEALTH]) == (90, 93)


def test_tunes_change_the_holders_abilities_and_their_tooltips(rules, hero, troll):
    hero.give(rules.abilities["fireball"])
    assert hero.describe("fireball") == "Deals 20, or ?, for 10. {10 s}"
    hero.apply(rules.effects["ring"])
    assert hero.describe("fireball", troll) == "Deals 70, or 14, for 10. {8.5 s}"
    hero.activate("fireball", troll)
    assert (troll.attributes[HEALTH], hero.time_left("Cooldown"), hero.rank_of("fireball")) == (
        30,
        8.5,
        2,
    )


def test_a_tuned_charge_comes_back_in_its_turn_and_a_shared_cooldown_gains_none(system, hero):
    dash = Ability("dash", cooldown=[cooldown("Cooldown.Global", 1), cooldown("Cooldown.Dash", 4)])
    hero.apply(Effect("boots", duration=ENDLESS, tunes=tune("charges", add=1)))
    assert [bool(hero.activate(dash)), bool(hero.activate(dash))] == [True, False]
    system.update(1)
    assert hero.activate(dash)
    charges = []
    for _ in range(2):
        system.update(3.5)
        charges.append(hero.status(dash).charges)
    assert charges == [1, 2]


def test_become_replaces_everything_and_keeps_what_a_parent_gave(rules, hero):
    hero.tags.add("Class.Mage")
    hero.give(Ability("old"))
    hero.apply(rules.effects["fire_hit"], values={"damage": 500})
    hero.become(rules.actors["imp"])
    assert {tag.name: hero.attributes[tag] for tag in hero.attributes} == {
        HEALTH: 20,
        MANA: 50,
        SPEED: 4.4,
    }
    assert (hero.tags.to_names(), hero.abilities) == (["Team.Enemy"], [rules.abilities["fireball"]])
    assert [(one.name, one.source) for one in hero.effects] == [("ring", hero)]
    hero.apply(rules.effects["fire_hit"], values={"damage": 20})
    assert hero.tags.has("State.Dead")


def test_a_reload_reaches_kinds_numbers_and_tunes(rules, hero):
    live = LiveRules(rules)
    hero.become(live.rules.actors["imp"])
    edited = RULES.replace("4.4", "6").replace("35", "40").replace("multiply = 2", "multiply = 3")
    live.replace(parse_rules(edited), [hero])
    assert (hero.attributes[SPEED], hero.describe("fireball")[:9]) == (6, "Deals 120")


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda one: pickle.loads(pickle.dumps(one))])
def test_rules_can_be_copied_whole(rules, hero, troll, duplicate):
    hero.become(duplicate(rules).actors["imp"])
    hero.activate("fireball", troll)
    assert (troll.attributes[HEALTH], hero.time_left("Cooldown")) == (30, 8.5)


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("floor(0.29 * 100) + ceil(1.1 * 10)", 40),
        ("round(2.5) - round(-0.5) + abs(-1)", 5),
        ("clamp(9, 1, 3) ** 2 + -2 ** 2", 5),
        ("at(0, 1, 2) + at(2, 10, 20, 30) + at(9, 100, 200)", 221),
        ("count(source.Class) + stacks + rank", 4),
        ("floor(0.3 - 0.1 - 0.2)", 0),
    ],
)
def test_what_a_formula_comes_to(hero, text, result):
    hero.tags.add_all(["Class.Mage", "Class.Cleric"])
    assert hero.apply(Effect("e", changes=add(SPEED, text)), hero).dealt(SPEED) == result


def test_any_formula_gives_a_finite_number_or_a_rule_error(hero):
    rng, results = random.Random(1), 0
    atoms = [
        "0",
        "1",
        "-1",
        "0.5",
        "1e308",
        "1001",
        "x",
        "stacks",
        "hit.damage",
        "source.Stat.Mana",
    ]
    calls = ["floor", "ceil", "round", "abs", "clamp", "random", "dice", "at", "count", "min", "no"]

    def text(depth):
        if not depth or rng.random() < 0.2:
            return rng.choice(atoms)
        parts = [text(depth - 1) for _ in range(rng.randint(1, 3))]
        if rng.random() < 0.5:
            return f"{rng.choice(calls)}({', '.join(parts)})"
        return "(" + rng.choice([" + ", " - ", " * ", " / ", " ** "]).join(parts) + ")"

    for _ in range(4000):
        try:
            effect = Effect("e", numbers={"n": Formula(text(3))})
            number = hero.apply(effect, hero, values={"x": 3}).values["n"]
        except RuleError:
            continue
        results += 1
        assert type(number) is float
        assert abs(number) < float("inf")
    assert results > 500


def test_an_event_runs_reactions_then_ticks_then_expiries(system, hero):
    heard = []
    late = Effect("late", duration=1, clock=END)
    hero.apply(
        Effect(
            "curse",
            duration=2,
            period=1,
            clock=END,
            reactions=Reaction(END, apply=late, call=lambda _: heard.append("reaction")),
            on_tick=lambda _: heard.append("tick"),
            on_remove=lambda _: heard.append("end"),
        )
    )
    system.update(1000)
    for _ in range(2):
        system.send_event("Event.Hit.Critical")
    assert heard == ["reaction", "tick", "reaction", "tick", "end"]
    assert [(one.name, one.time_left) for one in hero.effects] == [("late", 1)]


def test_a_cooldown_in_turns_is_saved_and_shown(system, hero):
    hero.give(Ability("crush", cooldown=cooldown("Cooldown.Fire", 2, clock=END)))
    left = []
    hero.watch_status("crush", lambda status: left.append(status.time_left))
    hero.activate("crush")
    hero.send_event(END)
    saved = hero.save()
    system.update(7)
    hero.load(saved)
    hero.send_event(END)
    assert list(dict.fromkeys(left[1:])) == [2, 1, 0]


def test_a_preview_gives_only_what_it_would_cause_and_changes_nothing(system, hero, troll):
    burn = Effect("burn", duration=3, period=1, max_stacks=5, changes=add(HEALTH, "-dice(1, 3)"))
    prick = Effect("prick", changes=add(HEALTH, -1))
    torch = Ability("torch", cost={MANA: 500}, cast_time=1, target_effects=[prick, burn])
    hero.apply(Effect("keen", duration=99, outgoing=multiply(HEALTH, 9, chance=0.99)))
    troll.apply(
        Effect("thorns", duration=1.5, reactions=Reaction("taken", apply=prick, to="other"))
    )
    troll.apply(burn, hero)
    actors = {"hero": hero, "troll": troll}
    before, preview = system.save(actors), hero.preview(torch, troll)
    assert (preview.total(HEALTH), preview.total(HEALTH, hero)) == (-7, -1)
    assert (preview.hits[0].ability, preview.hits[0].source) == (torch, hero)
    assert hero.preview(burn, troll, seconds=2).total(HEALTH) == -4
    assert system.save(actors) == before


def test_a_listener_can_preview_and_a_refusal_is_told(rules, hero, troll):
    totals, fireball = [], rules.abilities["fireball"]
    hero.on_change(lambda: totals.append(hero.preview(fireball, troll).total(HEALTH)))
    hero.apply(rules.effects["ring"])
    troll.attributes.set_base(HEALTH, 0)
    assert (totals, hero.preview(fireball, troll).refusal.subject) == ([-70], "target")


@pytest.mark.usefixtures("system")
def test_a_status_and_a_refusal_roll_no_dice():
    world = AbilitySystem(seed=3)
    hero = AbilityComponent(world)
    roll = Ability(
        "roll", blocked="Team", numbers={"n": "dice(1, 6)"}, cooldown=cooldown("Cooldown", "n")
    )
    assert hero.status(roll).duration == 3.5
    hero.tags.add("Team")
    assert not hero.activate(roll)
    assert world.random.random() == random.Random(3).random()


def test_a_preview_leaves_out_what_would_happen_anyway(hero, troll):
    blast = Effect("blast", changes=add(HEALTH, -40))
    troll.apply(Effect("fuse", duration=2, grants="Effect.Fire"))
    troll.apply(
        Effect("bomb", duration=ENDLESS, reactions=Reaction(becomes="!Effect", apply=blast))
    )
    burn = Effect("burn", duration=3, period=1, changes=add(HEALTH, -1))
    assert hero.preview(burn, troll).total(HEALTH) == -3


def test_a_stack_that_comes_during_an_event_does_not_tick_for_it(hero):
    poison = Effect(
        "poison", duration=5, period=1, clock=END, max_stacks=9, changes=add(HEALTH, -1)
    )
    hero.apply(poison)
    hero.apply(Effect("rot", duration=ENDLESS, reactions=Reaction(END, apply=poison)))
    for health in (99, 97):
        hero.send_event(END)
        assert hero.attributes[HEALTH] == health


def test_an_effects_tooltip_has_its_own_time_and_stacks(hero):
    brand = Effect("brand", duration=ENDLESS, stacks=4, description="{duration} s, x{stacks}")
    assert hero.describe(brand) == "∞ s, x4"
    assert hero.describe(hero.apply(brand, duration=10, stacks=2)) == "10 s, x2"


@pytest.mark.parametrize("most", ["100", '"Stat.MaxHealth"'])
def test_a_reload_moves_health_with_its_maximum_and_outlives_a_restore(system, hero, most):
    text = f"""
    effect.haste = {{ duration = 9, modifiers = {{ attribute = "Stat.Speed", add = 100 }} }}
    [actor.orc]
    effects = "haste"
    attributes.Stat.Speed = 0
    attributes.Stat.MaxHealth = 100
    attributes.Stat.Health = {{ max = {most}, follow_max = "scale" }}
    """
    live = LiveRules(parse_rules(text))
    hero.become(live.rules.actors["orc"])
    hero.attributes.set_base(HEALTH, 50)
    undo = system.fork()
    live.replace(parse_rules(text.replace("100", "200")), [hero])
    for _ in range(2):
        assert (hero.attributes[HEALTH], hero.attributes[SPEED]) == (100, 200)
        system.restore(undo)


def test_a_kind_that_has_other_abilities_than_its_parent_drops_their_ranks(system):
    text = """ability = { a = {}, b = {} }
    actor.x = { abilities = "a", ranks = { a = 2 } }
    actor.y = { extends = "x", abilities = "b" }"""
    assert parse_rules(text).actors["y"].ranks == {}


def test_a_paused_clock_counts_nothing_and_a_waiting_effect_keeps_its_actor(system, hero):
    ended = []
    nap = Effect(
        "nap", duration=1, clock=END, ongoing="!Team", pause_when_off=True, on_remove=ended.append
    )
    hero.tags.add("Team")
    hero.apply(nap)
    AbilityComponent(system, owner="dropped").apply(nap)
    gc.collect()
    system.send_event(END)
    assert [active.component.owner for active in ended] == ["dropped"]


def test_a_tune_is_computed_once_unless_it_is_live(hero):
    dash = Ability("dash", cooldown=cooldown("Cooldown", 10))
    for live in (False, True):
        hero.apply(
            Effect("e", duration=9, live=live, tunes=tune("cooldown", add="target.Stat.Speed"))
        )
    hero.attributes.set_base(SPEED, 1)
    assert hero.status(dash).duration == 16


def test_an_edited_or_new_default_reaches_an_effect_that_is_on(hero):
    text = """[effect.haste]
    duration = 9
    numbers = { n = 1 }
    modifiers = { attribute = "Stat.Speed", add = "n" }"""
    live = LiveRules(parse_rules(text))
    for values in (None, {"n": 100}):
        hero.apply(live.rules.effects["haste"], values=values)
    live.replace(parse_rules(text.replace("n = 1", "n = 2")), [hero])
    assert hero.attributes[SPEED] == 107
    hero.load(hero.save(), parse_rules(text.replace("n = 1", "n = 2, m = 3")))
    assert [active.values["m"] for active in hero.effects] == [3, 3]


def test_all_the_effects_on_one_target_share_one_roll_that_reads_the_target(hero, troll):
    blow = Effect("blow", chance="lands", changes=add(MANA, -1))
    daze = Effect("daze", chance="lands", duration=1)
    numbers = {"lands": "clamp(dice(1, 10) - target.Stat.Speed, 0, 1)"}
    bash = Ability("bash", numbers=numbers, target_effects=[blow, daze])
    for _ in range(40):
        hero.activate(bash, troll)
        assert 50 - troll.attributes[MANA] == len(troll.effects)
    assert 0 < len(troll.effects) < 40


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("[effect.e]\nduration = [3, 2]", 'put the list in "numbers"'),
        ('[effect.e]\nduration = "2d6 + 1"', r"Write dice\(2, 6\)"),
        ("[effect.e]\nturns = 3", "add clock"),
        ('[ability.a]\ncooldown = { tag = "Cooldown.Fire", turns = 3 }', "add clock"),
        ('[effect.e]\nduration = 1\nreactions = { on = "missed", spend = 1 }', 'tag "missed"'),
    ],
)
def test_a_habit_from_other_systems_is_refused_when_the_rules_load(system, entry, message):
    with pytest.raises(RuleError, match=message):
        parse_rules(entry)


@pytest.mark.parametrize("is_live", [False, True])
def test_a_tune_reads_whoever_applied_it_or_else_its_holder(hero, troll, is_live):
    troll.attributes.set_base(SPEED, 30)
    boon = Effect("boon", duration=1, live=is_live, tunes=tune("damage", add="source.Stat.Speed"))
    jab = Ability("jab", numbers={"damage": 1}, description="{damage}")
    hero.apply(boon, troll)
    assert hero.describe(jab) == "31"
    hero.apply(boon)
    assert hero.describe(jab) == "36"
