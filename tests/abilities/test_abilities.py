import dataclasses
import gc

import pytest

import gameplay_tags as gt
from gameplay_tags.abilities import ENDLESS, Ability, Effect, Reason, RuleError, cooldown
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
