import dataclasses
import gc

import pytest

import gameplay_tags as gt
from gameplay_tags.abilities import (
    ENDLESS,
    Ability,
    AbilityGroup,
    Attribute,
    Effect,
    Reason,
    RuleError,
    add,
    cooldown,
    override,
    percent,
)
from tests.abilities.fights import HEALTH, MANA
from tests.vocabulary import STUNNED, names

STUN = Effect("stun", duration=2, grants=STUNNED)
FIREBALL = Ability(
    "fireball",
    tags="Ability.Spell.Fire",
    required="Class.Mage",
    blocked=["State.CrowdControl", "State.Casting"],
    owned="State.Casting",
    cast_time=1,
    cooldown=cooldown("Cooldown.Fire", 3),
    target_effects=[Effect("burn", duration=5, grants="Effect.Fire")],
)


def why(refusal):
    assert not refusal
    return refusal.reason, refusal.subject, names(refusal.tags)


def test_a_cast_holds_its_tags_then_takes_effect_and_cools_down(system, mage, orc):
    cast = mage.activate(FIREBALL, orc)
    system.update(0.5)
    assert (mage.tags.holders("State.Casting"), orc.tags.has("Effect")) == ([cast], False)
    system.update(0.5)
    assert (mage.tags.has("State"), orc.tags.has("Effect.Fire")) == (False, True)
    assert why(mage.activate(FIREBALL, orc)) == (Reason.COOLDOWN, "owner", ["Cooldown.Fire"])
    assert mage.time_left("Cooldown.Fire") == 2
    system.update(2)
    assert mage.status(FIREBALL, orc)


def test_a_refusal_says_why_and_names_the_tags(mage, orc):
    assert why(orc.activate(FIREBALL, mage)) == (Reason.MISSING, "owner", ["Class.Mage"])
    assert why(mage.activate(FIREBALL)) == (Reason.MISSING, "target", [])
    finisher = Ability("finisher", target=STUNNED, source=gt.TagRequirements(blocked="Class"))
    assert why(orc.activate(finisher, mage)) == (Reason.MISSING, "target", [STUNNED])
    assert why(orc.activate(finisher, mage, source=mage)) == (
        Reason.BLOCKED,
        "source",
        ["Class.Mage"],
    )
    mage.apply(STUN)
    assert why(mage.activate(FIREBALL, orc)) == (Reason.BLOCKED, "owner", [STUNNED])
    assert orc.activate(finisher, mage)


def test_the_cost_is_checked_last_and_paid_once(mage):
    mana = [15]
    blink = Ability(
        "blink",
        data={"mana": 10},
        can_pay=lambda cast: mana[-1] >= cast.ability.data["mana"],
        pay=lambda cast: mana.append(mana[-1] - cast.ability.data["mana"]),
    )
    assert mage.status(blink)
    assert mage.activate(blink)
    assert (mage.activate(blink).reason, mana) == (Reason.COST, [15, 5])


@pytest.mark.parametrize("stun", [lambda a: a.apply(STUN), lambda a: a.tags.add(STUNNED)])
@pytest.mark.parametrize("rule", [{}, {"blocked": (), "query": "!State & !Cooldown"}])
def test_a_blocking_tag_interrupts_a_cast(system, mage, orc, stun, rule):
    ended = []
    cast = mage.activate(dataclasses.replace(FIREBALL, on_end=ended.append, **rule), orc)
    system.update(0.5)
    assert cast.is_active
    stun(mage)
    assert (ended, cast.was_cancelled, names(cast.interrupted_by)) == ([cast], True, [STUNNED])
    system.update(1)
    assert (orc.tags.has("Effect"), mage.tags.has("State.Casting")) == (False, False)


def test_a_channel_ticks_until_it_is_ended(system, mage):
    ticks = []
    cast = mage.activate(Ability("beam", channel_time=ENDLESS, period=0.5, on_tick=ticks.append))
    system.update(2)
    assert mage.activate(cast.ability).reason is Reason.BLOCKED
    cast.end()
    system.update(2)
    assert (len(ticks), cast.was_cancelled, mage.casts) == (4, False, [])


def test_abilities_cancel_and_block_others_by_tag(system, mage, orc):
    swing = Ability("swing", cancels="Ability.Spell", blocks="Ability.Spell", channel_time=5)
    cast = mage.activate(FIREBALL, orc)
    mage.activate(swing)
    system.update(4)
    assert cast.was_cancelled
    assert why(mage.activate(FIREBALL, orc)) == (Reason.BLOCKED, "owner", ["Ability.Spell.Fire"])
    system.update(1)
    assert mage.activate(FIREBALL, orc)


def test_activation_by_name_and_by_tag(mage, orc):
    mage.give(FIREBALL, Ability("swing", tags="Ability.Melee"))
    assert list(map(str, mage.activate_by_tag("Ability.Spell", orc))) == ["fireball"]
    with pytest.raises(RuleError, match='Did you mean "swing"'):
        mage.activate("swng")
    mage.take("fireball")
    assert (mage.casts, len(mage.abilities)) == ([], 1)


def test_an_event_reaches_listeners_and_triggers_on_its_parents(mage, orc):
    heard = []
    mage.on_event("Event", lambda event: heard.append((event.tag.name, event.payload)))
    mage.on_event("Effect", heard.append)
    mage.give(
        Ability(
            "riposte",
            triggers="Event.Hit",
            target_effects=[STUN],
            on_execute=lambda cast: heard.append(cast.payload),
        )
    )
    mage.send_event("Event", 1, target=orc)
    mage.send_event("Event.Hit.Critical", 40, target=orc)
    assert heard == [("Event", 1), ("Event.Hit.Critical", 40), 40]
    assert orc.tags.has(STUNNED)


@pytest.mark.parametrize("hook", ["pay", "on_start", "on_execute"])
def test_a_failing_hook_cancels_the_cast(mage, hook):
    ability = Ability("dud", owned="State.Casting", channel_time=ENDLESS, **{hook: lambda _: 1 / 0})
    with pytest.RaisesGroup(ZeroDivisionError):
        mage.activate(ability)
    assert (mage.casts, mage.tags.to_names()) == ([], ["Class.Mage"])


def test_a_closed_component_ends_everything_and_refuses_more(mage, orc):
    mage.activate(FIREBALL, orc)
    mage.apply(Effect("curse", duration=9, on_remove=lambda active: mage.apply(STUN)))
    mage.close()
    assert (mage.tags.to_names(), mage.apply(STUN).reason) == (["Class.Mage"], Reason.ENDED)


def test_definitions_are_immutable():
    ability = Ability("a", tags=["A"], data={"hits": [1]})
    with pytest.raises(dataclasses.FrozenInstanceError):
        ability.name = "b"
    with pytest.raises(TypeError):
        ability.data["more"] = 1
    assert (ability.tags.names, ability.data["hits"]) == (("A",), (1,))


def test_casts_and_effects_make_no_cyclic_garbage(system, mage, orc):
    def fight():
        for interrupt in (False, True):
            mage.activate(FIREBALL, orc)
            if interrupt:
                mage.apply(STUN)
            system.update(10)

    fight()
    gc.collect()
    gc.disable()
    try:
        fight()
        assert gc.collect() == 0
    finally:
        gc.enable()


def test_a_cost_is_paid_from_attributes_and_a_refusal_gives_both_numbers(hero, orc):
    bolt = Ability("bolt", cost={MANA: "10 * charge", HEALTH: lambda cast: 1})
    assert hero.activate(bolt, values={"charge": 4.5})
    refusal = hero.activate(bolt, values={"charge": 2})
    assert why(refusal) == (Reason.COST, "owner", [MANA])
    assert (str(refusal), refusal.needed, refusal.available) == (
        f"Needs 20 {MANA}, but has 5.",
        20,
        5,
    )
    assert (hero.attributes[HEALTH], orc.status(bolt, values={"charge": 1}).refusal.available) == (
        99,
        0,
    )


def test_a_value_that_a_later_effect_needs_is_missed_before_anything_is_paid(hero, troll):
    hit = Effect("hit", changes=add(HEALTH, "-charge"))
    bolt = Ability(
        "bolt", cost={MANA: 5}, cast_time=1, target_effects=hit, values={"charge": (1, 3)}
    )
    for values, message in (
        ({"chrage": 1}, 'Did you mean "chrage"'),
        ({"charge": 4}, "from 1 to 3"),
    ):
        with pytest.raises(RuleError, match=message):
            hero.activate(bolt, troll, values=values)
    assert (hero.attributes[MANA], hero.casts) == (50, [])


def test_charges_come_back_one_after_another_beside_a_global_cooldown(system, hero):
    charges = cooldown("Cooldown.Dash", "source.Stat.Power", charges=2)
    hero.give(Ability("dash", cooldown=[charges, cooldown("Cooldown.Global", 1)]))

    def state():
        status = hero.status("dash")
        return bool(status), status.charges, status.time_left, status.duration

    assert state() == (True, 2, 0, 4)
    hero.activate("dash")
    assert state() == (False, 1, 1, 1)
    system.update(1)
    assert state() == (True, 1, 3, 4)
    hero.activate("dash")
    assert state() == (False, 0, 3, 4)
    system.update(3)
    assert state() == (True, 1, 4, 4)
    system.update(4)
    assert state() == (True, 2, 0, 4)


@pytest.mark.parametrize(("starts", "left"), [("start", 6), ("execute", 7), ("end", 9)])
def test_a_cooldown_may_start_later(system, mage, starts, left):
    late = cooldown("Cooldown.Fire", 10, starts=starts)
    mage.activate(Ability("beam", cast_time=1, channel_time=2, cooldown=late))
    system.update(4)
    assert mage.time_left("Cooldown") == left


def test_a_cooldown_reduced_to_nothing_is_none(hero):
    dash = Ability("dash", cooldown=cooldown("Cooldown.Dash", "4 - source.Stat.Speed"))
    assert hero.activate(dash)
    assert (bool(hero.activate(dash)), hero.effects) == (True, [])


def test_status_does_not_ask_for_a_target_or_values_that_were_not_given(mage, orc, hero):
    picky = dataclasses.replace(FIREBALL, target="Team", cost={MANA: "charge"})
    assert (str(mage.status(picky)), str(mage.status(picky, orc))) == (
        "Ready.",
        "Target: Needs Team.",
    )


def test_a_watched_status_is_told_of_each_change_but_time_passing(system, hero):
    heard = []
    hero.give(Ability("bolt", blocked="State", cost={MANA: 30}, cooldown=cooldown("Cooldown", 2)))
    hero.watch_status("bolt", lambda status: heard.append((str(status), status.time_left)))
    hero.activate("bolt")
    for _ in range(4):
        system.update(0.5)
        hero.tags.add("Team")
    hero.attributes.set_base(MANA, 30)
    hero.tags.add(STUNNED)
    hero.take("bolt")
    assert heard == [
        *[("Ready.", 0), ("On cooldown.", 2), (f"Needs 30 {MANA}, but has 20.", 0), ("Ready.", 0)],
        *[(f"Blocked by {STUNNED}.", 0), ("Does not have bolt.", 0)],
    ]


def test_ongoing_must_keep_holding_where_required_need_not(mage):
    casts = [
        mage.activate(Ability(field, channel_time=9, **{field: "Class.Mage"}))
        for field in ("required", "ongoing")
    ]
    mage.tags.clear()
    assert [cast.is_active for cast in casts] == [True, False]


@pytest.mark.parametrize("how", ["self_effects", "target_effects", "on_execute"])
def test_an_ability_is_not_interrupted_by_its_own_effects(mage, orc, how):
    own = Effect("own", duration=1, grants=STUNNED, cancels="Ability")
    value = (lambda cast: cast.component.apply(own)) if how == "on_execute" else own
    beam = Ability("beam", tags="Ability", blocked="State", channel_time=3, **{how: value})
    cast = mage.activate(beam, mage)
    assert cast.is_active
    mage.apply(STUN, orc)
    assert cast.was_cancelled


@pytest.mark.parametrize("fate", [lambda orc: orc.tags.add("State.Dead"), lambda orc: orc.close()])
def test_a_cast_does_not_land_on_a_target_that_no_longer_qualifies(system, mage, orc, fate):
    cast = mage.activate(dataclasses.replace(FIREBALL, target="!State.Dead"), orc)
    fate(orc)
    system.update(2)
    assert (cast.was_cancelled, cast.executed, orc.effects) == (True, False, [])


@pytest.mark.parametrize("press", ["activate_by_tag", "send_event"])
def test_one_press_is_one_step_of_a_combo(mage, press):
    window = Effect("window", duration=1, grants="Team")
    same = {"tags": "Event.Hit", "triggers": "Event.Hit"}
    mage.give(
        Ability("first", blocked="Team", self_effects=window, **same),
        Ability("second", required="Team", **same),
    )
    presses = [getattr(mage, press)("Event.Hit") for _ in range(2)]
    assert [[bool(result) for result in one] for one in presses] == [[True, False], [False, True]]


def test_a_group_adds_its_conditions_to_its_members_only():
    group = AbilityGroup("Ability.Spell", blocked=["State.Dead", "State.Casting"], target="Team")
    member, other = group.extend(FIREBALL), Ability("spelling", tags="Ability.Spelling")
    assert member.blocked.names == ("State.Dead", "State.Casting", "State.CrowdControl")
    assert (str(member.target), group.extend(other)) == ("Team", other)


@pytest.mark.parametrize(
    ("minimum", "modifier", "available"),
    [(None, percent, 10), (None, add, 110), (0, add, 10), (0, override, 100), (4, percent, 6)],
)
def test_a_cost_may_take_only_what_paying_it_would_really_take(orc, minimum, modifier, available):
    orc.attributes.define({MANA: Attribute(10, min=minimum)})
    orc.apply(Effect("boon", duration=1, modifiers=modifier(MANA, 100)))
    assert orc.status(Ability("big", cost={MANA: 999})).refusal.available == available


def test_status_does_not_fail_on_a_function_that_needs_the_target_or_values(hero):
    costs = {MANA: lambda cast: cast.target.attributes[MANA], HEALTH: lambda cast: cast.values["n"]}
    assert hero.status(Ability("drain", cost=costs, can_pay=lambda cast: cast.target.owner))


def test_an_instant_cast_tests_its_target_again_too(mage, orc):
    cast = mage.activate(Ability("stab", target_effects=STUN, pay=lambda _: orc.close()), orc)
    assert (cast.was_cancelled, cast.executed) == (True, False)


def test_an_event_can_carry_values_to_the_abilities_that_it_triggers(hero):
    hero.give(Ability("thorns", triggers="Event.Hit", cost={MANA: "damage"}))
    hero.send_event("Event.Hit", values={"damage": 7})
    assert hero.attributes[MANA] == 43


def test_an_event_triggers_what_the_actor_has_now(system, hero):
    assert hero.send_event("Event.Hit") == []
    hero.give(Ability("riposte", triggers="Event.Hit"))
    assert [cast.ability.name for cast in hero.send_event("Event.Hit")] == ["riposte"]
    hero.take("riposte")
    assert hero.send_event("Event.Hit") == []
    hero.apply(Effect("stance", duration=1, abilities=Ability("parry", triggers="Event")))
    assert [cast.ability.name for cast in hero.send_event("Event.Hit")] == ["parry"]
    system.update(1)
    assert hero.send_event("Event.Hit") == []


def test_a_status_is_the_same_with_and_without_a_target_that_it_accepts(system, hero, orc):
    cooldowns = [cooldown("Cooldown.Fire", 3, charges=2), cooldown("Cooldown.Global", 0.5)]
    cost = {"Stat.Mana": hero.attributes["Stat.Mana"] / 3}
    bolt, seen = Ability("bolt", cost=cost, cooldown=cooldowns, cast_time=0.25), set()
    for _ in range(40):
        status = hero.status(bolt)
        assert status == hero.status(bolt, orc)
        seen.add(None if status else status.refusal.reason.value)
        assert bool(hero.activate(bolt, orc)) == bool(status)
        system.update(0.2)
    assert seen == {None, "blocked", "cooldown", "cost"}


@pytest.mark.parametrize(("each", "left"), [(20, 10), (30, 50)])
def test_two_costs_that_a_redirect_has_merged_add_up(registry, hero, each, left):
    registry.add_redirects({"Stat.Energy": "Stat.Mana"})
    hero.activate(Ability("bolt", cost={"Stat.Mana": each, "Stat.Energy": each}))
    assert hero.attributes["Stat.Mana"] == left
