import pytest

import gameplay_tags as gt
from gameplay_tags.abilities import (
    ENDLESS,
    Ability,
    AbilityComponent,
    Attribute,
    Effect,
    Reason,
    RuleError,
    absorb,
    add,
    multiply,
    override,
    percent,
)
from tests.abilities.fights import HEALTH, MANA, MAX_HEALTH, SPEED, VITALITY

POWER = "Stat.Power"


def blow(damage, **fields):
    return Effect("blow", tags="Damage.Fire", changes=add(HEALTH, -damage), **fields)


def passive(name="passive", **fields):
    return Effect(name, duration=ENDLESS, **fields)


@pytest.fixture
def hits(system):
    heard = []
    system.on_hit(heard.append)
    return heard


def test_two_blows_of_one_cast_are_two_hits_and_a_stopped_one_is_reported(hero, troll, hits):
    dealt, taken = [], []
    hero.on_hit(dealt=dealt.append)
    troll.on_hit(taken=taken.append)
    shield = troll.apply(passive(incoming=absorb(HEALTH, 10)))
    flurry = Ability("flurry", tags="Ability.Melee", target_effects=[blow(10), blow(150)])
    hero.activate(flurry, troll)
    assert dealt == taken == hits
    assert [(h.raw, h.amount, h.damage, h.absorbed, h.overkill, h.killed) for h in hits] == [
        (-10, 0, 0, 10, 0, False),
        (-150, -100, 100, 0, 50, True),
    ]
    assert (hits[0].source, hits[0].target, hits[0].ability) == (hero, troll, flurry)
    assert (hits[0].tags.to_names(), shield.why_ended) == (
        ["Ability.Melee", "Damage.Fire"],
        "spent",
    )


def test_a_hit_explains_each_step_and_its_cause(hero, troll, hits):
    troll.attributes.define({HEALTH: Attribute(37, min=0, whole=True, fatal="State.Dead")})
    hero.apply(passive("cruel", outgoing=percent(HEALTH, 25, against="Hit.Critical")))
    hero.apply(passive("keen", outgoing=multiply(HEALTH, 2, chance=1, marks="Hit.Critical")))
    troll.apply(passive("hide", incoming=[add(HEALTH, 2), absorb(HEALTH, spends=MANA)]))
    hero.activate(Ability("smite", target_effects=blow(41)), troll)
    assert hits[0].explain().split("\n  ") == [
        "Stat.Health -37 from blow, by smite",
        "raw -41",
        "outgoing +25% from cruel, x2 from keen (Hit.Critical): -102.5",
        "incoming +2 from hide: -100.5",
        "rounded: -100",
        "absorbed 50 from hide: -50",
        "at the min: -37",
        "killed",
    ]
    assert troll.attributes[MANA] == 0


@pytest.mark.parametrize(
    ("incoming", "damage"),
    [
        ([override(HEALTH, 3)], 3),
        ([override(HEALTH, -3)], 3),
        ([override(HEALTH, "hit.damage - 50")], 0),
        ([override(HEALTH, "min(hit.damage, 30)"), multiply(HEALTH, 2)], 30),
        ([override(HEALTH, "min(hit.damage, 1)"), override(HEALTH, "min(hit.damage, 9)")], 1),
        ([multiply(HEALTH, -1), multiply(HEALTH, -1)], 0),
        ([add(HEALTH, 30), percent(HEALTH, -200)], 0),
        ([percent(HEALTH, n, strongest_of="Effect.Slow") for n in (-10, -50, -20)], 10),
        ([absorb(HEALTH, "hit.damage / 4", spends=MANA)], 15),
        ([multiply(HEALTH, 0, versus="Team")], 20),
        ([multiply(HEALTH, 0, versus="Stat.Speed > 4", when="Stat.Health == 100%")], 0),
    ],
)
def test_what_incoming_makes_of_a_blow_of_20(hero, troll, incoming, damage):
    troll.apply(passive(incoming=incoming))
    assert troll.apply(blow(20), hero).dealt(HEALTH) == -damage


def test_a_tick_gives_one_hit_for_each_source(system, hero, troll, hits):
    burn = blow(2, duration=5, period=1, max_stacks=9)
    for source, stacks in ((hero, 2), (troll, 1), (hero, 3)):
        troll.apply(burn, source, values={"n": stacks}, stacks=stacks)
    system.update(1)
    assert [(hit.source, hit.amount) for hit in hits] == [(hero, -10), (troll, -2)]


def test_a_live_effect_follows_its_inputs_and_does_not_feed_on_itself(system, hero, troll):
    bond = passive(
        live=True,
        period="4 / source.Stat.Power",
        modifiers=add(SPEED, "source.Stat.Power + target.Stat.Speed"),
        changes=add(HEALTH, "-source.Stat.Power"),
    )
    troll.apply(bond, hero)
    assert troll.attributes[SPEED] == 14
    hero.apply(passive(modifiers=add(POWER, 4), outgoing=multiply(HEALTH, 2)))
    system.update(2)
    assert (troll.attributes[SPEED], troll.attributes[HEALTH]) == (18, 100 - 3 * 16)


def test_an_effect_can_tick_at_once_or_fail_its_chance(system, hero):
    active = hero.apply(blow(1, duration=2, period=1, tick_on_apply=True))
    system.update(2)
    assert (hero.attributes[HEALTH], active.why_ended) == (97, "expired")
    missed = hero.apply(blow(1, chance=0))
    assert (missed.reason, missed.dealt(HEALTH)) == (Reason.CHANCE, 0)
    system.random.seed(1)
    assert 20 < sum(bool(hero.apply(blow(0, chance=0.3))) for _ in range(100)) < 40
    with pytest.raises(RuleError, match=r"write 0\.25"):
        blow(1, chance=25)


def test_an_effect_says_why_it_ended(hero):
    first, second = hero.apply(passive()), hero.apply(passive())
    assert first.why_ended is None
    first.remove()
    hero.close()
    assert (first.why_ended, second.why_ended) == ("removed", "closed")


@pytest.mark.parametrize("how", ["set_base", "override", "reset"])
def test_the_dead_stay_dead_until_they_are_raised(system, hero, troll, how):
    hero.apply(passive(period=1, changes=[add(HEALTH, 5), percent(HEALTH, 5)]))
    cast = hero.activate(Ability("chant", cast_time=9))
    hero.apply(blow(100))
    system.update(3)
    assert (hero.attributes[HEALTH], cast.interrupted_by) == (0, (gt.request("State.Dead"),))
    assert str(hero.activate(Ability("wave"))) == "Blocked by State.Dead."
    assert troll.activate(Ability("kick", target_effects=blow(1)), hero).subject == "target"
    assert hero.activate(Ability("haunt", required="State.Dead"))
    assert troll.activate(Ability("loot", target="State.Dead"), hero)
    if how == "override":
        hero.apply(Effect("raise", changes=override(HEALTH, 100)))
    else:
        hero.reset() if how == "reset" else hero.attributes.set_base(HEALTH, 100)
    assert (hero.tags.has("State.Dead"), hero.apply(blow(1)).dealt(HEALTH)) == (False, -1)


def test_death_goes_by_the_base_and_by_the_tags(hero, troll):
    hero.apply(passive(modifiers=add(HEALTH, 50)))
    hero.apply(blow(100))
    troll.tags.add("State.Dead")
    assert (hero.tags.has("State.Dead"), troll.apply(blow(1)).dealt(HEALTH)) == (True, 0)


@pytest.mark.parametrize(("follow", "raised"), [("clamp", 40), ("shift", 90), ("scale", 60)])
def test_health_can_follow_its_maximum(system, hero, follow, raised):
    hero.attributes.define({HEALTH: Attribute(40, min=0, max=MAX_HEALTH, follow_max=follow)})
    vigour = Effect("vigour", duration=1, modifiers=add(VITALITY, 5))
    hero.apply(vigour)
    system.load(system.save({"hero": hero}), {"hero": hero}, vigour)
    assert hero.attributes[HEALTH] == system.fork().twin(hero).attributes[HEALTH] == raised
    system.update(1)
    assert hero.attributes[HEALTH] == 40


def test_health_and_its_maximum_fall_together_in_either_order(hero, troll):
    changes = [add(HEALTH, -10), add(VITALITY, -1)]
    for actor, order in ((hero, changes), (troll, changes[::-1])):
        actor.apply(Effect("wither", changes=order))
        assert actor.attributes[HEALTH] == 90


def test_a_whole_attribute_is_rounded_toward_zero(hero):
    hero.attributes.define({SPEED: Attribute(100, max=200.5, whole=True)})
    hero.apply(passive(modifiers=percent(SPEED, -71)))
    assert (hero.attributes[SPEED], hero.attributes.bounds(SPEED)[1]) == (29, 200)
    hero.apply(Effect("nudge", changes=add(SPEED, -1.9)))
    hero.activate(Ability("run", cost={SPEED: 2.9}))
    assert hero.attributes.base(SPEED) == 97


@pytest.mark.parametrize("health", [1e-9, 1, 100, 1e9])
def test_blows_that_add_up_to_the_health_kill_at_any_scale(hero, health):
    for parts in (3, 7, 49, 300):
        hero.attributes.define({HEALTH: Attribute(health, min=0, fatal="State.Dead")})
        for _ in range(parts):
            assert not hero.tags.has("State.Dead")
            hero.apply(blow(health / parts))
        assert hero.tags.has("State.Dead")


def test_a_channel_ends_with_its_target(system, hero, troll):
    drain = Ability("drain", target="Stat.Mana > 0", channel_time=9)
    cast = hero.activate(drain, troll)
    troll.attributes.set_base(MANA, 0)
    assert cast.was_cancelled
    cast = hero.activate(Ability("gaze", channel_time=9), troll)
    troll.close()
    assert cast.was_cancelled


def test_every_user_of_a_query_follows_an_attribute(system, hero, orc):
    low, heard, index = "Stat.Health < 30%", [], gt.TagIndex()
    for key, actor in (("hero", hero), ("orc", orc)):
        index.add(key, actor.tags)
    orc.tags.add(MANA)
    hero.tags.watch(low, heard.append)
    index.watch(low, heard.append)
    fury = hero.apply(passive(ongoing=low))
    cast = hero.activate(Ability("wait", run=lambda cast: cast.until(low)))
    assert (index.find(low), index.find("Stat.Mana >= 0.5"), fury.is_on) == (
        [],
        ["hero", "orc"],
        False,
    )
    hero.apply(blow(70))
    assert (index.find(low), heard) == ([], [False])
    hero.apply(passive(modifiers=add(VITALITY, 0.1)))
    index.flush()
    assert (index.find(low), heard) == (["hero"], [False, True, "hero"])
    assert (fury.is_on, cast.is_active, index.find("Stat.Health != 1%")) == (True, False, ["hero"])
    why = gt.TagQuery.parse("Stat.Mana > 50.5").explain(hero.tags)
    assert str(why) == "Needs more than 50.5 Stat.Mana (has 50)."
    assert gt.TagRequirements(query=low).matches(orc.tags, hero.tags)


@pytest.mark.parametrize("text", ["A < 30%", "A >= -2.5", "!(A == 0.000001) | B > 12.5%"])
def test_a_comparison_parses_back(text):
    assert str(gt.TagQuery.parse(text)) == text


def test_a_condition_on_an_attribute_survives_a_load_into_other_numbers(system, hero):
    wounded = passive("wounded", ends_when="Stat.Health > 50%")
    hero.apply(blow(60))
    hero.apply(wounded)
    later = AbilityComponent(system)
    later.attributes.define({HEALTH: Attribute(min=0, max=100), **dict.fromkeys([SPEED, MANA], 0)})
    later.load(hero.save(), wounded, on_unknown=len)
    assert [active.name for active in later.effects] == ["wounded"]


def test_rounding_does_not_wear_down_health_that_scales(system, hero):
    life = Attribute(37, min=0, max=MAX_HEALTH, whole=True, follow_max="scale")
    hero.attributes.define({HEALTH: life})
    vigour = Effect("vigour", duration=1, modifiers=percent(VITALITY, 15))
    for _ in range(5):
        hero.apply(vigour)
        hero.load(hero.save(), vigour)
        assert hero.attributes[HEALTH] == 42
        system.update(1)
    assert hero.attributes[HEALTH] == 37
    hero.apply(blow(17))
    hero.apply(vigour)
    assert hero.attributes[HEALTH] == 23


def test_the_stacks_of_a_shield_that_came_together_are_used_one_by_one(hero):
    shield = passive(max_stacks=4, incoming=absorb(HEALTH, 10))
    active = hero.apply(shield, stacks=4)
    hero.apply(blow(13))
    assert [hero.apply(shield) and active.absorb_left(HEALTH) for _ in range(3)] == [37, 40, 40]


def test_each_stack_of_a_tick_has_its_own_abilitys_tags(system, hero, troll):
    burn = blow(5, duration=1, period=1, max_stacks=2)
    troll.apply(passive(incoming=multiply(HEALTH, 0, against="Ability.Spell")))
    for tag in ("Ability.Spell", "Ability.Melee"):
        hero.activate(Ability(tag, tags=tag, target_effects=burn), troll)
    system.update(1)
    assert troll.attributes[HEALTH] == 95


def test_a_mark_can_lead_to_another_whichever_came_first(hero, troll):
    hero.apply(passive(outgoing=multiply(HEALTH, 2, against="Hit.Critical", marks="Damage.Ice")))
    hero.apply(passive(outgoing=multiply(HEALTH, 2, marks="Hit.Critical")))
    assert troll.apply(blow(5), hero).dealt(HEALTH) == -20


def test_each_stack_and_change_of_a_burn_keeps_its_own_bonus_and_marks(system, hero, troll, hits):
    burn = Effect(
        "burn", duration=1, period=1, max_stacks=2, changes=[add(HEALTH, -1), add(HEALTH, -10)]
    )
    keen = hero.apply(passive(outgoing=multiply(HEALTH, 2, marks="Hit.Critical")))
    troll.apply(burn, hero)
    keen.remove()
    troll.apply(burn, hero)
    system.update(1)
    assert [(hit.amount, hit.tags.has("Hit")) for hit in hits] == [(-3, True), (-30, True)]


def test_only_an_override_reaches_the_dead_and_no_maximum_gives_no_percentage(hero):
    hero.attributes.define({HEALTH: Attribute(1, min=1, fatal="State.Dead")})
    hero.apply(Effect("double", changes=multiply(HEALTH, 2)))
    assert hero.tags.has("State.Dead")
    assert not gt.TagQuery.parse("Stat.Health < 50%").matches(hero.tags)


def test_a_shield_with_no_total_has_endless_room_until_it_ends(hero):
    ward = hero.apply(Effect("ward", duration=1, incoming=absorb(HEALTH, spends="Stat.Mana")))
    assert (ward.absorb_left(HEALTH), ward.absorb_left("Stat.Mana")) == (ENDLESS, 0)
    ward.remove()
    assert ward.absorb_left(HEALTH) == 0
