from dataclasses import replace

import pytest

import gameplay_tags as gt
from gameplay_tags import wire
from gameplay_tags.abilities import (
    Ability,
    AbilityComponent,
    AbilitySystem,
    Cast,
    Effect,
    Reason,
    Refusal,
    cooldown,
)
from gameplay_tags.abilities.definitions import supersede
from panda_integration.network import PendingAnswer
from tests.abilities.fights import DASH, MANA
from tests.network.game import BOLT, RULES, fighters


async def hold(cast):
    await cast.released()


def fail(cast):
    raise KeyError("a bug in the game")


DRAW = Ability("draw", run=hold)
FAILS_NOW = Ability("fails now", on_start=fail)
FAILS_LATER = Ability("fails later", cast_time=0.1, on_execute=fail)
FAILS_FIRST = Ability("fails first", can_pay=fail)
DIVIDES = Ability("divides", cost={MANA: "1 / by"}, values={"by": (0, 1)})
STAGGER = Ability("stagger", triggers="Event", run=hold)
RAY = Ability("ray", aim="point", range=5, channel_time=60)
GIVEN = [RAY, BOLT, DASH, DRAW, STAGGER, FAILS_NOW, FAILS_LATER, FAILS_FIRST, DIVIDES]


@pytest.fixture
def duel(net):
    server = net.host([*RULES, *GIVEN])
    net.client = client = net.join()
    net.hero = server.spawn(net.fighter("hero"), client.player)
    net.orc = server.spawn(net.fighter("orc"))
    net.hero.abilities.give(*GIVEN)
    net.orc.abilities.give(DASH)
    net.settle(client)
    net.mine, net.foe = fighters(client)["hero"], fighters(client)["orc"]
    net.answer = lambda pending: net.until(lambda: pending.answer is not None) and pending.answer
    return net


@pytest.mark.parametrize("who", ["client", "host"])
def test_the_asker_gets_the_cast_or_the_refusal_by_callback_and_by_await(duel, showbase, who):
    hero, orc = (duel.mine, duel.foe) if who == "client" else (duel.hero, duel.orc)
    heard, awaited = [], []

    async def play():
        first = hero.request("bolt", orc, values={"charge": 2}, on_answer=heard.append)
        second = hero.request(BOLT, orc.abilities, values={"charge": 1}, on_answer=heard.append)
        awaited.extend([await first, await second])

    showbase.task_mgr.add(play())
    cast, refusal = duel.until(lambda: awaited)
    assert heard == awaited
    assert (cast.component, cast.target) == (hero.abilities, orc.abilities)
    assert (cast.values, hero.abilities.attributes[MANA]) == ({"charge": 2, "price": 3}, 44)
    casting = (gt.request("State.Casting"),)
    assert refusal == Refusal(Reason.BLOCKED, "Blocked by State.Casting.", casting)


def test_a_cast_that_is_over_at_once_is_still_the_answer(duel):
    answers = [duel.answer(one) for one in [duel.mine.request("dash") for _ in range(3)]]
    assert [(type(one), one.executed) for one in answers[:2]] == [(Cast, True)] * 2
    assert (answers[0] is not answers[1], answers[2].reason) == (True, Reason.COOLDOWN)


def test_a_cast_can_be_released_and_cancelled(duel):
    for ask, is_cancelled in ((duel.mine.request_release, False), (duel.mine.request_cancel, True)):
        cast = duel.answer(duel.mine.request("draw"))
        assert cast.is_active
        assert duel.answer(ask("draw")) is cast
        assert (cast.is_active, cast.was_cancelled) == (False, is_cancelled)
        assert str(duel.answer(ask("draw"))) == "Not active."


def test_a_player_can_neither_start_nor_cancel_what_events_start(duel):
    assert str(duel.answer(duel.mine.request("stagger"))) == '"stagger" is started by events.'
    assert duel.hero.abilities.casts == []
    duel.hero.abilities.send_event("Event")
    assert not duel.answer(duel.mine.request_cancel("stagger"))
    assert [str(cast) for cast in duel.hero.abilities.casts] == ["stagger"]
    assert duel.answer(duel.mine.request_release("stagger"))
    assert duel.hero.abilities.casts == []


def test_a_bad_request_is_refused_and_changes_nothing(duel):
    mine, foe, gone = duel.mine, duel.foe, duel.server.spawn(duel.fighter("gone"))
    duel.settle(duel.client)
    target = fighters(duel.client)["gone"]
    duel.server.despawn(gone)
    duel.settle(duel.client)
    duel.orc.check_request = duel.hero.check_request = lambda request, target: (
        "Too far." if request.ability == "dash" else None
    )
    actors = {"hero": duel.hero.abilities, "orc": duel.orc.abilities}
    before = duel.server.system.save(actors)["actors"]
    for pending, why in [
        (foe.request("dash"), "You do not control this actor."),
        (mine.request("kick"), "Does not have kick."),
        (mine.request_cancel("kick"), "Does not have kick."),
        (mine.request("bolt", target, values={"charge": 1}), "The target is gone."),
        (mine.request("bolt", values={"charge": 1}), "Needs a target."),
        (mine.request("bolt", foe, values={"charge": 9}), '"charge" must be from 1 to 2, not 9.'),
        (mine.request("bolt", foe, values={"power": 1}), '"bolt" takes no value "power".'),
        (mine.request("bolt", foe), 'needs the value "charge"'),
        (mine.request("divides", values={"by": 0}), "divides by zero"),
        (mine.request("fails first"), "Cannot pay the cost."),
        (mine.request("dash"), "Too far."),
    ]:
        refusal = duel.answer(pending)
        assert (isinstance(refusal, Refusal), why in str(refusal)) == (True, True), refusal
    for packet in (b"", b"\5\0", b"\5" * 2000):
        mine.sendUpdate("requestAbility", [99, packet, False])
    assert not duel.answer(mine.request("kick"))
    assert duel.server.system.save(actors)["actors"] == before


def test_a_mistake_in_asking_raises_at_once(duel):
    stranger = AbilityComponent(duel.client.system)
    for ask, why in [
        (lambda: duel.mine.request("bolt", stranger), "not a replicated actor"),
        (lambda: duel.mine.request("bolt", values={"charge": float("nan")}), "finite"),
        (lambda: duel.mine.request("bolt", values={"charge": "1"}), "Expected values"),
        (lambda: duel.mine.request("x" * 2000), "limit is 1,024"),
        (lambda: setattr(duel.mine, "controller", None), "Only the server"),
    ]:
        with pytest.raises(gt.GameplayTagError, match=why):
            ask()


@pytest.mark.parametrize("name", ["fails now", "fails later"])
def test_a_hook_that_raises_is_logged_and_the_server_goes_on(duel, caplog, name):
    cast = duel.answer(duel.mine.request(name))
    duel.until(lambda: cast.was_cancelled)
    assert "a bug in the game" in caplog.text
    assert duel.answer(duel.mine.request("dash"))


def test_hooks_raise_again_when_the_server_has_closed(duel, step):
    duel.server.close()
    duel.hero.abilities.activate(FAILS_LATER)
    with pytest.raises(ExceptionGroup):
        step(seconds=1)


def test_requests_past_the_rate_are_refused(duel):
    asked = [duel.mine.request("kick") for _ in range(500)]
    answers = [str(duel.answer(one)) for one in asked]
    assert set(answers[:60]) == {"Does not have kick."}
    assert answers.count("Too many requests.") > 300


def test_a_request_is_answered_even_if_the_actor_or_the_connection_ends(duel):
    duel.server.despawn(duel.orc)
    for_orc = duel.foe.request("dash")
    assert duel.answer(for_orc).reason in (Reason.ENDED, Reason.BLOCKED)
    pending = duel.mine.request("dash")
    duel.server.close()
    assert duel.answer(pending).reason is Reason.ENDED
    assert duel.mine.request("dash", duel.foe).answer.reason is Reason.ENDED


def test_control_can_pass_to_another_player_and_guards_the_games_own_fields(duel):
    first, second, heard = duel.client, duel.join(), []
    duel.settle(second)
    for name, client in (("first", first), ("second", second)):
        client.on_control(*[lambda _, what=name + sign: heard.append(what) for sign in "+-"])
    theirs = fighters(second)["hero"]
    theirs.sendUpdate("requestMove", [5])
    assert not duel.answer(theirs.request("dash"))
    assert (duel.hero.x, first.controlled, second.controlled) == (0, [duel.mine], [])
    duel.hero.controller = second.player
    theirs.sendUpdate("requestMove", [7])
    assert duel.answer(theirs.request("dash"))
    assert not duel.answer(duel.mine.request("dash"))
    assert (sorted(heard), duel.mine.x) == (["first-", "second+"], 7)
    duel.hero.sendUpdate("requestMove", [8])  # A host that plays uses the same line.
    duel.until(lambda: duel.mine.x == 8)


def test_the_ranges_of_a_reloaded_ability_are_the_ones_checked(tags):
    actor, old = AbilityComponent(AbilitySystem()), Ability("jump", values={"height": (0, 9)})
    actor.give(old)
    supersede(old, replace(old, values={"height": (0, 1)}))
    request = wire.Request("activate", "jump", values={"height": 5})
    assert "from 0 to 1" in str(wire.serve(request, actor, {}.get))


def test_a_request_shows_at_once_and_its_answer_is_the_same_cast(duel):
    pending, me = duel.mine.request("bolt", duel.foe, values={"charge": 2}), duel.mine.abilities
    assert (me.casts, me.attributes[MANA], bool(me.status("bolt"))) == (
        [pending.predicted],
        44,
        False,
    )
    assert duel.foe.request("dash").predicted is None
    assert duel.answer(pending) is pending.predicted
    assert (pending.predicted.id, me.attributes[MANA]) == (duel.hero.abilities.casts[0].id, 44)


def test_a_predicted_request_that_comes_a_little_early_waits_for_its_cooldown(duel):
    for _ in range(2):
        duel.hero.abilities.activate("dash")
    for seconds, is_served in ((0.5, False), (0.05, True)):
        duel.hero.abilities.effects[0].time_left = seconds
        heard = duel.mine._receiver._pending[7] = PendingAnswer(None)
        duel.mine.sendUpdate("requestAbility", [7, wire.Request("activate", "dash").encode(), True])
        assert bool(duel.answer(heard)) == is_served


def test_the_authority_checks_a_point_and_a_channel_can_be_turned(duel):
    duel.hero.abilities.position = (0, 0)
    assert duel.answer(duel.mine.request("ray", point=(9, 0))).reason is Reason.RANGE
    cast = duel.answer(duel.mine.request("ray", point=(4, 0)))
    turns = [duel.mine.request_aim("ray", (0, n / 20)) for n in range(101)]
    assert [duel.answer(one) for one in turns] == [cast] * 101
    assert duel.answer(duel.mine.request_aim("ray", (0, 6))).reason is Reason.RANGE
    assert cast.point == duel.hero.abilities.casts[0].point == (0, 5, 0)


@pytest.mark.parametrize("starts", ["execute", "end"])
@pytest.mark.parametrize("values", [{}, {"charge": 1}])
@pytest.mark.parametrize("seconds", ["9 / (charge - 1)", "wait", "target.Stat.Mana"])
def test_no_request_gets_an_effect_without_its_cooldown(tags, starts, values, seconds):
    actor = AbilityComponent(AbilitySystem())
    mend = Ability(
        "mend",
        values={"charge": (1, 2)},
        numbers={"wait": "1 / (charge - 1)"},
        cooldown=cooldown("Cooldown.Fire", seconds, starts=starts),
        self_effects=Effect("mended", duration=9),
        on_execute=lambda _: None,
    )
    actor.give(mend)
    wire.serve(wire.Request("activate", "mend", values=values), actor, {}.get)
    assert actor.effects == []
