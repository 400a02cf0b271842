import math
import sys

import pytest

import gameplay_tags as gt
from gameplay_tags.abilities import (
    ENDLESS,
    Attribute,
    Effect,
    MissingAttributeError,
    RuleError,
    RuleLoopError,
    absorb,
    add,
    multiply,
    override,
    percent,
)
from tests.abilities.fights import HEALTH, MANA, MAX_HEALTH, SPEED, STATS, VITALITY
from tests.counting import calls_in


def holding(*modifiers, name="buff", **fields):
    return Effect(name, duration=ENDLESS, modifiers=modifiers, **fields)


def blow(amount, tags="Damage.Fire"):
    return Effect("blow", tags=tags, changes=add(HEALTH, amount))


def test_modifiers_combine_by_the_formula_and_leave_exactly_the_base(hero):
    hero.attributes.set_base(SPEED, 0.1)
    parts = add(SPEED, 0.2), percent(SPEED, 30), percent(SPEED, 20), multiply(SPEED, 3)
    active = [hero.apply(holding(part)) for part in parts]
    assert hero.attributes[SPEED] == pytest.approx(0.3 * 1.5 * 3)
    for one in active:
        one.remove()
    assert hero.attributes[SPEED] == hero.attributes.base(SPEED) == 0.1


def test_the_newest_override_wins_within_the_bounds(hero):
    root = holding(override(MANA, 0), name="root", max_stacks=1)
    hero.apply(root)
    surge = hero.apply(holding(override(MANA, 80), add(MANA, -5)))
    assert hero.attributes[MANA] == 50
    hero.apply(root)
    assert hero.attributes[MANA] == 0
    surge.remove()
    assert hero.attributes.base(MANA) == 50


def test_the_base_follows_a_maximum_down_but_not_back_up(hero):
    hero.apply(blow(+500))
    hero.apply(holding(add(VITALITY, -4))).remove()
    assert (hero.attributes[MAX_HEALTH], hero.attributes[HEALTH]) == (100, 60)


def test_a_maximum_that_dips_within_one_step_takes_nothing(hero):
    dry, wet = add(VITALITY, 5, when="!Effect.Wet"), add(VITALITY, 5, when="Effect.Wet")
    hero.apply(holding(dry))
    hero.apply(holding(wet))
    hero.apply(blow(+500))
    hero.tags.add("Effect.Wet")
    assert hero.attributes[HEALTH] == 150


def test_bound_tags_are_held_while_the_value_is_at_the_bound(hero):
    hero.attributes.define({MANA: Attribute(min=0, max=50, at_max="Team")})
    hero.apply(blow(-500))
    assert hero.tags.to_names() == ["State.Dead", "Team"]
    hero.attributes.set_base(HEALTH, 1)
    hero.apply(holding(add(MANA, -1)))
    assert hero.tags.to_names() == []


def test_listeners_hear_once_for_a_step_when_everything_has_settled(hero):
    heard, values = [], []

    def note(change):
        heard.append((change.attribute.label, *change[1:3], str(change.effect), len(hero.tags)))

    hero.attributes.on_change(note)
    hero.attributes.watch(HEALTH, values.append)
    curse = holding(add(VITALITY, -5), name="curse", changes=[add(HEALTH, -10), add(HEALTH, -99)])
    hero.apply(curse)
    assert heard == [
        ("Health", 100, 0, "curse", 1),
        ("MaxHealth", 100, 50, "curse", 1),
        ("Vitality", 10, 5, "curse", 1),
    ]
    assert values == [100, 0]


def test_a_listener_that_comes_late_hears_from_the_present_value(hero):
    heard = []
    haste = hero.apply(holding(percent(SPEED, 100)))
    hero.attributes.on_change(lambda change: heard.append(change[1:3]))
    haste.remove()
    assert heard == [(10, 5)]


def test_an_explanation_gives_the_base_and_each_modifier_with_its_effect(hero):
    chill = holding(percent(MAX_HEALTH, -10), name="chill", max_stacks=3)
    for effect in (chill, chill, holding(add(MAX_HEALTH, 20), name="ring")):
        hero.apply(effect)
    assert hero.attributes.explain(MAX_HEALTH).splitlines() == [
        "Stat.MaxHealth = 96",
        "  base 100 (Stat.Vitality * 10)",
        "  -20% from chill (2 stacks)",
        "  +20 from ring",
    ]
    assert hero.attributes.explain(HEALTH).endswith("at most 96 (Stat.MaxHealth)")


def test_only_the_strongest_of_a_kind_counts(hero):
    slows = [holding(percent(SPEED, n, strongest_of="Effect.Slow")) for n in (-20, -50, -50)]
    active = [hero.apply(slow) for slow in slows]
    assert [one.counts for one in hero.attributes.modifiers(SPEED)] == [False, True, False]
    assert hero.attributes[SPEED] == 2.5
    for one in active[1:]:
        one.remove()
    assert hero.attributes[SPEED] == 4


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({VITALITY: "Stat.Health / 10"}, "in a cycle: .*Stat.MaxHealth"),
        ({SPEED: "Stat.Speed + 1"}, "in a cycle"),
        ({SPEED: "Effect.Chill"}, '"Stat.Speed" reads "Effect.Chill"'),
        ({SPEED: "1 / (Stat.Vitality - 10)"}, "Stat.Speed.*divides by zero"),
        ({SPEED: "source.Stat.Power"}, "Write Stat.Power"),
        ({SPEED: math.nan}, "finite"),
    ],
)
def test_a_bad_definition_defines_nothing(hero, more, message):
    with pytest.raises(RuleError, match=message):
        hero.attributes.define({"Team": 1, MANA: 1} | more)
    assert (len(hero.attributes), hero.attributes[MANA]) == (len(STATS), 50)


def test_an_attribute_that_is_missing_misspelt_or_derived_says_so(hero, orc):
    with pytest.raises(MissingAttributeError, match=r'no attribute "Stat\.Speed"'):
        orc.attributes[SPEED]
    with pytest.raises(gt.UnknownTagError):
        hero.attributes.get("Stat.Sped")
    for change in (
        lambda: hero.attributes.set_base(MAX_HEALTH, 5),
        lambda: hero.apply(Effect("bad", changes=[add(MANA, -1), add(MAX_HEALTH, 1)])),
    ):
        with pytest.raises(RuleError, match="follows the formula"):
            change()
    assert (orc.attributes.get(SPEED, 1), hero.attributes[MANA]) == (1, 50)


def test_a_base_that_breaks_a_formula_is_refused(hero):
    hero.attributes.define({SPEED: "10 / Stat.Power"})
    with pytest.raises(RuleError, match="divides by zero"):
        hero.attributes.set_base("Stat.Power", 0)
    assert (hero.attributes["Stat.Power"], hero.attributes[SPEED]) == (4, 2.5)


def test_formulas_are_worked_out_when_the_effect_is_applied(system, hero, troll):
    amount = "-(source.Stat.Power + target.Stat.Speed) * charge"
    burn = Effect("burn", duration="source.Stat.Power / 2", period=1, changes=add(HEALTH, amount))
    active = troll.apply(burn, hero, values={"charge": 2})
    hero.attributes.set_base("Stat.Power", 100)
    system.update(9)
    assert (troll.attributes[HEALTH], active.dealt(HEALTH), active.duration) == (64, -18, 2)


@pytest.mark.parametrize(
    ("amount", "message"),
    [
        ("charge", 'needs the value "charge"'),
        ("source.Stat.Power", "needs a source"),
        ("target.Team", '"Team", which the target lacks'),
        ("1e308 * 10", "not finite"),
        (lambda _: math.inf, "finite"),
    ],
)
def test_an_amount_that_cannot_be_worked_out_changes_nothing(hero, amount, message):
    bad = holding(add(SPEED, 1), grants="Team", changes=[add(MANA, -1), add(HEALTH, amount)])
    with pytest.raises(RuleError, match=message):
        hero.apply(bad)
    assert (hero.effects, len(hero.tags), hero.attributes[MANA]) == ([], 0, 50)


def test_a_fireball_can_hit_a_crate(orc):
    fireball = holding(percent(SPEED, -5), changes=add(HEALTH, "-target.Stat.MaxHealth / 10"))
    assert orc.apply(fireball).dealt(HEALTH) == 0


def test_changes_come_once_for_each_stack_at_a_tick_and_once_for_each_application(system, hero):
    poison = Effect("poison", duration=1, period=1, max_stacks=5, changes=add(HEALTH, -2))
    drain = Effect("drain", duration=1, max_stacks=5, changes=add(MANA, -2))
    for effect in [poison, drain] * 3:
        hero.apply(effect)
    system.update(1)
    assert (hero.attributes[HEALTH], hero.attributes[MANA]) == (94, 44)


def test_outgoing_comes_before_incoming_and_against_reads_the_blows_tags(hero, troll):
    hero.apply(holding(outgoing=[percent(HEALTH, 50, against="Damage.Fire")]))
    troll.apply(holding(incoming=[add(HEALTH, 5, against="Damage"), multiply(HEALTH, 0.5)]))
    kinds = "Damage.Fire", "Damage.Ice", ()
    assert [troll.apply(blow(-10, tags), hero).dealt(HEALTH) for tags in kinds] == [-5, -2.5, -5]


@pytest.mark.parametrize(
    "armour", [[add(HEALTH, 9)], [percent(HEALTH, -150)], [add(HEALTH, 9), percent(HEALTH, -150)]]
)
def test_an_adjusted_amount_never_changes_sign(hero, armour):
    hero.attributes.set_base(HEALTH, 50)
    hero.apply(holding(incoming=armour))
    hero.apply(blow(-3))
    assert hero.attributes[HEALTH] == 50


def test_shields_absorb_the_oldest_first_and_end_when_spent(hero):
    shield = holding(incoming=absorb(HEALTH, 60, against="Damage.Fire"), name="shield")
    first, second = hero.apply(shield), hero.apply(shield)
    hero.apply(blow(-110))
    assert (first.is_active, second.absorb_left(HEALTH), hero.attributes[HEALTH]) == (
        False,
        10,
        100,
    )
    hero.apply(blow(-5, "Damage.Ice"))
    hero.apply(blow(-25))
    assert (hero.effects, hero.attributes[HEALTH]) == ([], 80)


def test_a_modifier_that_undoes_its_own_condition_ends_in_a_clear_error(hero):
    with pytest.raises(RuleLoopError, match='"paradox"'):
        hero.apply(holding(override(MANA, 0, when="!Effect.Dry"), name="paradox"))
    assert (hero.effects, hero.attributes[HEALTH], len(hero.tags)) == ([], 100, 0)


def test_listeners_that_undo_each_other_end_in_a_clear_error(hero):
    hero.attributes.on_change(lambda change: hero.attributes.set_base(SPEED, change.new + 1))
    with pytest.raises(RuleLoopError, match=r"Stat\.Speed"):
        hero.attributes.set_base(SPEED, 0)


def test_reset_makes_a_pooled_actor_new(hero):
    hero.apply(holding(add(VITALITY, -5), on_remove=lambda _: hero.apply(holding(add(SPEED, 1)))))
    hero.apply(blow(-500))
    hero.reset()
    assert (hero.effects, len(hero.tags), hero.attributes[HEALTH]) == ([], 0, 100)


def test_the_hook_of_a_killing_blow_sees_the_death(hero):
    revive = Effect("revive", requires="!State.Dead", changes=add(HEALTH, 5))
    hero.apply(Effect("kill", changes=add(HEALTH, -999), on_apply=lambda _: hero.apply(revive)))
    assert hero.tags.has("State.Dead")


def test_a_value_that_overflows_stops_at_the_largest_float_and_comes_back(hero):
    huge = [hero.apply(holding(multiply(SPEED, 1e308), add(SPEED, 1e308))) for _ in range(3)]
    assert hero.attributes[SPEED] == sys.float_info.max
    for one in huge:
        one.remove()
    assert hero.attributes[SPEED] == 5


@pytest.mark.parametrize(
    "modifier",
    [add(VITALITY, "n"), override(VITALITY, 1), percent(VITALITY, "n", strongest_of="Effect.Slow")],
)
def test_a_modifier_takes_no_more_calls_among_many_than_among_few(hero, modifier):
    effect, calls = holding(modifier), []
    for _ in range(2):
        for n in range(200):
            hero.apply(effect, values={"n": len(hero.effects) + n})
        calls.append(calls_in(lambda: hero.apply(effect, values={"n": 1e6}).remove()))
    assert calls[0] == calls[1]


@pytest.mark.parametrize("how", ["reset", "amount"])
def test_an_actor_that_a_function_closes_stays_closed_and_empty(hero, how):
    if how == "reset":
        hero.apply(holding(on_remove=lambda _: hero.close()))
        hero.reset()
    assert not hero.apply(holding(add(SPEED, lambda _: hero.close() or 1), grants="Team"))
    assert (hero.is_closed, hero.effects, len(hero.tags)) == (True, [], 0)


@pytest.mark.parametrize(("live", "second"), [(False, -6), (True, -2)])
def test_a_live_resistance_follows_its_attribute(hero, live, second):
    hero.apply(holding(incoming=multiply(HEALTH, "1 - target.Stat.Power / 10"), live=live))
    first = hero.apply(blow(-10)).dealt(HEALTH)
    hero.attributes.set_base("Stat.Power", 8)
    assert (first, hero.apply(blow(-10)).dealt(HEALTH)) == pytest.approx((-6, second))
