import contextlib
import dataclasses

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gameplay_tags as gt
from gameplay_tags.abilities import (
    ENDLESS,
    Ability,
    AbilityComponent,
    AbilitySystem,
    Effect,
    Reason,
    RuleError,
    RuleLoopError,
    add,
    cooldown,
)
from tests.counting import calls_in
from tests.vocabulary import ROOTED, STUNNED

STUN = Effect("stun", duration=2, grants=STUNNED)


def test_two_overlapping_stuns_end_with_the_later(system, orc):
    orc.apply(STUN)
    system.update(1)
    orc.apply(STUN)
    system.update(1.5)
    assert (orc.tags.count(STUNNED), orc.time_left("State")) == (1, 0.5)
    system.update(0.5)
    assert (orc.tags.with_parents(), orc.effects, orc.time_left("State")) == ([], [], 0)


@pytest.mark.parametrize("steps", [1, 7, 180])
def test_ticks_fall_at_their_exact_moments_whatever_the_frame_rate(system, orc, steps):
    moments = []
    orc.apply(
        Effect("burn", duration=0.9, period=0.3, on_tick=lambda _: moments.append(system.time))
    )
    for _ in range(steps):
        system.update(0.9 / steps)
    assert (moments, orc.effects) == (pytest.approx([0.3, 0.6, 0.9]), [])


def test_an_instant_effect_runs_its_hook_and_leaves_nothing(orc, mage):
    heard = []
    assert orc.apply(Effect("hit", on_apply=lambda e: heard.append((e.source, e.payload))), mage, 7)
    assert (heard, orc.effects) == ([(mage, 7)], [])


def test_requirements_to_apply_to_stay_on_and_to_end(system, orc):
    ticks = []
    regrow = Effect(
        "regrow",
        duration=ENDLESS,
        period=1,
        grants="Effect",
        requires="Team",
        ongoing="!State.CrowdControl",
        ends_when="State.Dead",
        on_tick=ticks.append,
    )
    assert orc.apply(regrow).reason is Reason.MISSING
    orc.tags.add("Team.Enemy")
    active = orc.apply(regrow)
    with orc.tags.grant(ROOTED):
        system.update(2)
        assert (active.is_on, orc.tags.has("Effect"), ticks) == (False, False, [])
    system.update(1)
    assert (active.is_on, orc.tags.has("Effect"), len(ticks)) == (True, True, 1)
    orc.tags.add("State.Dead")
    assert (active.is_active, orc.tags.has("Effect")) == (False, False)


def test_removal_by_tag_takes_a_whole_subtree(orc):
    for effect in (STUN, Effect("root", duration=9, grants=ROOTED), cooldown("State.Stun", 9)):
        orc.apply(effect)
    orc.apply(Effect("cleanse", removes="State.CrowdControl"))
    assert orc.tags.to_names() == ["State.Stun"]


def test_immunity_refuses_and_notifies(orc):
    heard = []
    orc.on_immune(lambda effect, shield: heard.append((effect.name, str(shield))))
    shield = orc.apply(Effect("shield", duration=5, immunity="Effect.Fire | State.CrowdControl"))
    fire = Effect("fire", tags="Effect.Fire", on_apply=heard.append)
    assert [orc.apply(effect).reason for effect in (fire, STUN)] == [Reason.IMMUNE] * 2
    assert heard == [("fire", "shield"), ("stun", "shield")]
    shield.remove()
    assert orc.apply(STUN)


@pytest.mark.parametrize(("refresh", "left"), [("reset", 4), ("keep", 2), ("extend", 10)])
def test_stacks_have_a_limit_and_a_refresh_policy(system, orc, refresh, left):
    chill = Effect("chill", duration=4, grants="Effect.Chill", max_stacks=2, refresh=refresh)
    for _ in range(2):
        orc.apply(chill)
        system.update(1)
    active = orc.apply(chill)
    assert (active.stacks, orc.tags.count("Effect.Chill"), active.time_left) == (2, 2, left)
    system.update(left)
    assert len(orc.tags) == 0


def test_the_last_stack_applies_another_effect(orc):
    freeze = dataclasses.replace(STUN, removes="Effect.Chill")
    chill = Effect("chill", duration=4, grants="Effect.Chill", max_stacks=3, at_max_stacks=[freeze])
    for _ in range(3):
        assert not orc.tags.has(STUNNED)
        orc.apply(chill)
    assert orc.tags.to_names() == [STUNNED]


def test_a_listener_may_end_an_effect_half_way_through_its_application(orc):
    orc.tags.subscribe(lambda tag, n: n and orc.remove_effects("State"), ROOTED)
    orc.apply(Effect("both", duration=ENDLESS, grants=[ROOTED, STUNNED]))
    assert (orc.tags.with_parents(), orc.effects) == ([], [])


def test_applying_from_the_actors_own_tag_callback_points_to_defer(orc):
    orc.tags.subscribe(lambda *_: orc.apply(STUN), "Team")
    with pytest.RaisesGroup(gt.ReentrancyError):
        orc.tags.add("Team")
    assert orc.effects == []


def test_failing_hooks_and_listeners_do_not_stop_an_update(system, orc, mage):
    orc.apply(dataclasses.replace(STUN, on_remove=lambda _: 1 / 0))
    orc.tags.subscribe(lambda *_: {}["key"], STUNNED)
    mage.apply(STUN)
    with pytest.RaisesGroup(KeyError, ZeroDivisionError):
        system.update(3)
    assert (orc.tags.has("State"), mage.tags.has("State"), system.time) == (False, False, 3)


def test_rules_that_switch_each_other_for_ever_end_in_a_clear_error(orc):
    orc.apply(Effect("echo", duration=ENDLESS, grants="Effect.Wet", ongoing="Effect.Fire"))
    with pytest.raises(RuleLoopError, match=r'"echo".*"flame"|"flame"'):
        orc.apply(Effect("flame", duration=ENDLESS, grants="Effect.Fire", ongoing="!Effect.Wet"))
    orc.tags.add("Team")
    assert orc.tags.to_names() == ["Team"]


def test_hooks_that_apply_each_other_for_ever_end_in_a_clear_error(orc):
    def twice(_):
        for _ in range(2):
            with contextlib.suppress(RuleLoopError):
                orc.apply(echo)

    echo = Effect("echo", on_apply=twice)
    with pytest.raises(RuleLoopError, match='"echo"'):
        orc.apply(echo)
    assert orc.apply(STUN)


def test_cancelled_timers_do_not_pile_up(system, orc):
    for n in range(1000):
        orc.apply(STUN, duration=1 + n).remove()
    assert len(system._world.clock._timers) < 200


def test_the_newer_definition_of_a_stack_takes_over_with_no_gap_in_its_tags(system, orc):
    heard = []
    stun = dataclasses.replace(STUN, max_stacks=3, blocks="Ability")
    active = orc.apply(stun)
    orc.tags.subscribe(lambda tag, count: heard.append((tag.name, count)))
    newer = dataclasses.replace(stun, duration=10, grants=[STUNNED, "Team"], blocks=())
    assert orc.apply(newer) is active
    assert (active.effect, active.stacks, active.time_left, heard) == (newer, 2, 10, [("Team", 2)])
    assert orc.activate(Ability("kick", tags="Ability.Melee"))
    system.update(10)
    assert len(orc.tags) == 0


def test_each_source_may_have_its_own_stack_and_lose_one_at_a_time(system, orc, mage):
    poison = Effect("poison", duration=2, max_stacks=5, stack_by="source", expire="one")
    for source in (mage, orc, mage, mage):
        orc.apply(poison, source)
    stacks = []
    for _ in range(4):
        stacks.append([active.stacks for active in orc.effects])
        system.update(2)
    assert stacks == [[3, 1], [2], [1], []]


def test_a_paused_effect_keeps_its_time_and_the_phase_of_its_ticks(system, orc):
    moments = []
    fields = {"ongoing": "!State", "pause_when_off": True, "period": 1}
    orc.apply(Effect("regen", duration=2, on_tick=lambda _: moments.append(system.time), **fields))
    system.update(0.5)
    with orc.tags.grant(STUNNED):
        system.update(10)
        assert orc.effects[0].time_left == 1.5
    system.update(10)
    assert (moments, orc.effects) == ([11, 12], [])


def test_a_duration_can_be_given_and_changed(system, orc):
    orc.apply(STUN, duration=0.5).time_left += 1
    system.update(1.25)
    assert orc.time_left(STUNNED) == 0.25
    orc.effects[0].time_left -= 3
    assert orc.effects == []
    with pytest.raises(RuleError, match="instant"):
        orc.apply(Effect("hit"), duration=1)


def test_an_effect_blocks_and_cancels_abilities_while_it_is_on(orc):
    beam = Ability("beam", tags="Ability.Spell.Fire", channel_time=ENDLESS)
    cast = orc.activate(beam)
    fields = {"blocks": "Ability", "cancels": "Ability.Spell", "ongoing": "!Team"}
    orc.apply(Effect("silence", duration=9, **fields))
    assert (cast.was_cancelled, str(orc.activate(beam))) == (
        True,
        "Blocked while silence is active.",
    )
    with orc.tags.grant("Team"):
        cast = orc.activate(beam)
        assert cast.is_active
    assert cast.was_cancelled


def test_an_ability_stays_until_the_last_effect_that_gives_it_ends(orc):
    staff = Effect("staff", duration=ENDLESS, abilities=Ability("beam", channel_time=ENDLESS))
    first, second = orc.apply(staff), orc.apply(staff)
    cast = orc.activate("beam")
    first.remove()
    assert (cast.is_active, len(orc.abilities)) == (True, 1)
    second.remove()
    assert (cast.was_cancelled, orc.abilities) == (True, [])


def test_a_tag_that_an_instant_ability_holds_ends_an_effect(orc):
    orc.apply(Effect("hide", duration=ENDLESS, ends_when="State.Casting"))
    orc.activate(Ability("stab", owned="State.Casting"))
    assert orc.effects == []


def test_the_rules_outlive_the_games_listeners(orc):
    orc.apply(Effect("burn", duration=ENDLESS, ends_when="Effect.Wet"))
    orc.tags.unsubscribe_all()
    orc.tags.add("Effect.Wet")
    assert orc.effects == []


def test_an_async_hook_is_refused_however_it_comes(orc):
    async def later(_):
        pass

    with pytest.raises(RuleError, match='"on_apply": A hook cannot be async'):
        Effect("bad", on_apply=later)
    with pytest.RaisesGroup(pytest.RaisesExc(RuleError, match="gave a coroutine")):
        orc.apply(Effect("bad", on_apply=lambda active: later(active)))


@pytest.mark.parametrize("link", ["hook", "event", "number"])
def test_a_chain_reaction_of_any_length_is_no_loop(system, link):
    row, blown = [AbilityComponent(system, owner=n) for n in range(3000)], []

    def explode(barrel):
        blown.append(barrel.owner)
        for neighbour in row[barrel.owner + 1 : barrel.owner + 2]:
            neighbour.send_event("Event") if link == "event" else neighbour.apply(blast)

    hook = (lambda active: explode(active.component)) if link == "hook" else None
    blast = Effect("blast", changes=add("Stat.Health", -1), on_apply=hook)
    for barrel in row:
        barrel.on_event("Event", lambda _, barrel=barrel: explode(barrel))
        if link == "number":
            barrel.attributes.define({"Stat.Health": 1})
            barrel.attributes.on_change(lambda _, barrel=barrel: explode(barrel))
    explode(row[0])
    assert blown == list(range(3000))


@pytest.mark.parametrize(
    "fields",
    [
        {"removes": "Effect.Wet"},
        {"ends_when": "State.Dead"},
        {"ongoing": "Effect"},
        {"immunity": "Team"},
    ],
)
def test_applying_an_effect_takes_no_more_calls_among_many_than_among_few(orc, fields):
    effect, calls = Effect("one", duration=9, grants="Effect.Chill", **fields), []
    for _ in range(2):
        for _ in range(200):
            orc.apply(effect)
        calls.append(calls_in(lambda: orc.apply(effect)))
    assert calls[0] == calls[1]


def test_a_definitions_tags_are_a_container_even_if_they_load_later(empty):
    lava = dataclasses.replace(Effect("lava", tags="Damage.Fire.Lava"), duration=1)
    empty.register("Damage.Fire.Lava")
    assert ("Damage.Fire" in lava.tags, lava.tags) == (True, gt.TagContainer("Damage.Fire.Lava"))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"grants": STUNNED}, 'field "grants": An instant effect'),
        ({"duration": -1}, 'field "duration"'),
        ({"duration": float("nan")}, 'field "duration"'),
        ({"requires": "A &"}, 'field "requires": Bad query'),
        ({"duration": 1, "on_tick": print}, "needs a period"),
        ({"modifiers": add("A", 1)}, 'field "modifiers": An instant effect'),
        ({"changes": add("A", 1, against="B")}, "only for outgoing"),
        ({"duration": 1, "expire": "some"}, 'Expected "all" or "one"'),
    ],
)
def test_a_bad_definition_names_its_field(fields, message):
    with pytest.raises(RuleError, match=message):
        Effect("bad", **fields)


def test_a_misspelt_tag_applies_nothing(orc):
    with pytest.raises(gt.UnknownTagError):
        orc.apply(Effect("typo", duration=1, grants=STUNNED, removes="State.Typo"))
    assert (orc.effects, len(orc.tags)) == ([], 0)


def fail(_):
    raise ZeroDivisionError


CHILL = Effect("chill", duration=3, grants="Effect.Chill", max_stacks=3, at_max_stacks=[STUN])
EFFECTS = [
    STUN,
    CHILL,
    Effect("wet", duration=2, grants="Effect.Wet", removes="Effect.Fire", on_remove=fail),
    Effect("burn", duration=4, period=1, grants="Effect.Fire", ongoing="!State", on_tick=fail),
    Effect("ward", duration=1, grants=ROOTED, immunity="Effect.Chill", ends_when="Effect.Wet"),
    Effect("flicker", duration=5, grants="Team", ongoing="!Team | Effect"),
    Effect("undo", duration=1, grants=STUNNED, on_apply=lambda active: active.remove()),
    Effect("relapse", duration=1, on_remove=lambda active: active.component.apply(CHILL)),
    Effect("cleanse", removes="State", on_apply=lambda active: active.component.cancel()),
]
ABILITIES = [
    Ability("bolt", owned="State.Casting", blocked="State", cast_time=1, target_effects=[STUN]),
    Ability("beam", tags="Ability.Spell", owned=ROOTED, channel_time=3, period=1, on_tick=fail),
    Ability("kick", cancels="Ability", owned="Team", cooldown=cooldown("Cooldown", 2), on_end=fail),
    Ability("dud", owned=STUNNED, cast_time=1, on_start=fail, self_effects=[CHILL]),
]
ACTIONS = ["apply", "apply", "activate", "remove", "cancel", "update", "reload", "listen"]


@settings(max_examples=300)
@given(st.lists(st.tuples(st.sampled_from(ACTIONS), st.integers(0, 1), st.integers(0, 35))))
def test_after_any_sequence_all_counts_return_to_zero(system, steps):
    system = AbilitySystem()
    actors = [AbilityComponent(system), AbilityComponent(system)]

    def attempt(action, *arguments):
        try:
            action(*arguments)
        except* (ZeroDivisionError, RuleLoopError):
            pass

    for action, who, n in steps:
        actor, other = actors[who], actors[1 - who]
        if action == "apply":
            attempt(actor.apply, EFFECTS[n % len(EFFECTS)])
        elif action == "activate":
            attempt(actor.activate, ABILITIES[n % len(ABILITIES)], other)
        elif action == "remove" and actor.effects:
            attempt(actor.effects[n % len(actor.effects)].remove)
        elif action == "cancel":
            attempt(actor.cancel)
        elif action == "update":
            attempt(system.update, n / 10)
        elif action == "reload":
            attempt(actor.load, other.save(), [*EFFECTS, *ABILITIES])
        elif action == "listen":
            actor.tags.subscribe(
                lambda *_, a=actors[n % 2], n=n: a.remove_effects("Effect") if n > 9 else 1 / 0,
                "State",
            )
        for one in actors:
            expected = gt.TagCountContainer(
                [tag for e in one.effects if e.is_on for tag in [*e.effect.grants] * e.stacks]
                + [tag for cast in one.casts for tag in cast.ability.owned]
            )
            assert repr(one.tags) == repr(expected)
    attempt(system.update, 100)
    for actor in actors:
        assert (
            actor.tags.with_parents() == actor.tags.grants() == actor.effects == actor.casts == []
        )


def test_timers_keep_their_order_when_a_hook_cancels_many_in_the_middle_of_an_update(system, orc):
    ended = []
    others = [orc.apply(STUN, duration=1 + n % 3) for n in range(300)]
    purge = Effect("purge", duration=0.5, on_remove=lambda _: [one.remove() for one in others])
    marks = [Effect(str(n), duration=1, on_remove=ended.append) for n in range(6)]
    orc.apply(purge)
    for n, mark in enumerate(marks):
        orc.apply(mark, duration=0.5 if n % 2 else 2)
    system.update(5)
    assert [one.name for one in ended] == ["1", "3", "5", "0", "2", "4"]
    assert orc.effects == []


def test_an_interrupted_update_loses_no_timer(system, orc):
    def interrupt(_):
        raise KeyboardInterrupt

    orc.apply(Effect("first", duration=1, on_remove=interrupt))
    second = orc.apply(STUN, duration=1)
    with pytest.raises(KeyboardInterrupt):
        system.update(1)
    assert second.is_active
    system.update(0)
    assert not second.is_active


def test_a_timer_that_is_set_again_for_the_present_moment_goes_last(system, orc):
    heard = []
    regen = Effect("regen", duration=9, period=1, max_stacks=1, on_tick=heard.append)
    poison = Effect("poison", duration=9, period=1, on_tick=heard.append)
    for effect in (
        Effect("totem", duration=1, on_remove=lambda _: orc.apply(regen)),
        regen,
        poison,
    ):
        orc.apply(effect)
    system.update(1)
    assert [one.name for one in heard] == ["poison", "regen"]
