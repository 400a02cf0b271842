import asyncio
import gc

import pytest

from gameplay_tags.abilities import Ability, Effect, RuleError, RuleLoopError, cooldown
from gameplay_tags.abilities.world import NEVER
from tests.vocabulary import STUNNED

WAITS = {
    "time": lambda cast: cast.wait(5),
    "event": lambda cast: cast.event("Event.Hit", timeout=5),
    "query": lambda cast: cast.until("Team", timeout=5),
    "release": lambda cast: cast.released(timeout=5),
}


def ability(run, **fields):
    return Ability("act", owned="State.Casting", blocked="State.CrowdControl", run=run, **fields)


@pytest.mark.parametrize("frames", [1, 7, 300])
def test_a_coroutine_starts_at_execution_and_wakes_at_exact_moments(system, mage, frames):
    moments = []

    async def run(cast):
        for _ in range(3):
            moments.append(cast.elapsed)
            await cast.wait(0.3)

    cast = mage.activate(ability(run, cast_time=0.5))
    for _ in range(frames):
        system.update(2 / frames)
    assert [*moments, cast.elapsed] == pytest.approx([0.5, 0.8, 1.1, 1.4])
    assert (cast.is_active, cast.was_cancelled, mage.tags.has("State")) == (False, False, False)


@pytest.mark.parametrize(
    ("wait", "answer", "result"),
    [
        ("event", lambda mage: mage.send_event("Event.Hit.Critical", 7), 7),
        ("query", lambda mage: mage.tags.add("Team.Enemy"), True),
        ("query", lambda mage: mage.activate(Ability("blink", owned="Team")), True),
        ("release", lambda mage: mage.release("act"), True),
    ],
)
def test_a_wait_gives_its_answer_or_something_false_at_its_timeout(
    system, mage, wait, answer, result
):
    results = []

    async def run(cast):
        given = await WAITS[wait](cast)
        results.append(getattr(given, "payload", given))

    mage.activate(ability(run))
    mage.send_event("Event")
    system.update(5)
    mage.activate(ability(run))
    answer(mage)
    assert (not results[0], results[1:], mage.casts) == (True, [result], [])


def test_a_release_during_the_cast_time_is_not_missed(system, mage):
    cast = mage.activate(ability(lambda cast: cast.released(), cast_time=1))
    assert mage.release("act")
    system.update(1)
    assert (cast.is_active, mage.release(cast.ability)) == (False, False)


def test_the_event_that_ends_a_cast_does_not_start_the_next(mage):
    mage.give(ability(lambda cast: cast.event("Event.Hit"), triggers="Event.Hit"))
    active = []
    for _ in range(3):
        mage.send_event("Event.Hit")
        active.append(len(mage.casts))
    assert active == [1, 0, 1]


@pytest.mark.parametrize("wait", WAITS)
@pytest.mark.parametrize("end", ["cancel", "interrupt", "close", "take", "load", "own cancel"])
def test_any_end_runs_finally_and_leaves_no_tag_timer_or_listener(system, mage, wait, end):
    said, saved = [], mage.save()

    async def run(cast):
        try:
            if end == "own cancel":
                cast.cancel()
            await WAITS[wait](cast)
            said.append("went on")
        finally:
            said.append("finally")

    cast = mage.activate(ability(run))
    {
        "interrupt": lambda: mage.tags.grant(STUNNED).release(),
        "close": mage.close,
        "take": lambda: mage.take(cast.ability),
        "load": lambda: mage.load(saved),
    }.get(end, cast.cancel)()
    assert (said, cast.was_cancelled, mage.tags.to_names()) == (["finally"], True, ["Class.Mage"])
    assert system._world.clock.first_due(bool) == NEVER
    assert not mage.tags._listeners


def test_a_failure_cancels_the_cast_and_still_starts_its_cooldown(system, mage):
    async def run(cast):
        await cast.wait(1)
        raise KeyError

    cast = mage.activate(ability(run, cooldown=cooldown("Cooldown", 3, starts="end")))
    with pytest.RaisesGroup(KeyError):
        system.update(2)
    assert (cast.was_cancelled, mage.time_left("Cooldown"), mage.tags.has("State")) == (
        True,
        2,
        False,
    )


class Foreign:
    def __await__(self):
        yield self


@pytest.mark.parametrize("other", [lambda: asyncio.sleep(0), lambda: asyncio.sleep(1), Foreign])
def test_awaiting_anything_else_is_a_clear_error(mage, other):
    async def run(_):
        await other()

    with pytest.RaisesGroup(pytest.RaisesExc(RuleError, match=r'"act" awaited .* cast\.wait')):
        mage.activate(ability(run))
    assert mage.casts == []


def test_a_run_that_is_not_async_is_a_clear_error(mage):
    with pytest.RaisesGroup(pytest.RaisesExc(RuleError, match="async function")):
        mage.activate(ability(str))


def test_a_loop_of_waits_cannot_stop_the_clock(system, mage):
    async def run(cast):
        while True:
            await (cast.wait(0) if cast.payload else cast.until("Class"))

    with pytest.raises(RuleLoopError, match="never lets time pass"):
        mage.activate(ability(run))
    cast = mage.activate(ability(run), payload=True)
    system.update(1)
    assert cast.elapsed == 1


def test_one_cast_can_await_another(system, mage, orc):
    results = []

    async def run(_):
        results.append((await orc.activate(Ability("roar", cast_time=2)), system.time))
        results.append((await orc.activate(Ability("roar", cast_time=2)), system.time))

    mage.activate(ability(run))
    system.update(3)
    orc.cancel()
    assert results == [(True, 2), (False, 3)]


def test_coroutines_make_no_cyclic_garbage(system, mage):
    async def run(cast):
        for wait in WAITS.values():
            await wait(cast)
        cast.apply(glow)

    glow, act = Effect("glow", duration=1), ability(run)
    for _ in range(2):
        gc.collect()
        gc.disable()
        try:
            for seconds in (7, 30):
                mage.activate(act)
                system.update(seconds)
                mage.cancel()
            found = gc.collect()
        finally:
            gc.enable()
    assert found == 0


def test_an_await_in_the_finally_of_a_cancelled_cast_is_a_clear_error(mage):
    async def run(cast):
        try:
            await cast.wait(1)
        finally:
            await cast.wait(1)

    with pytest.RaisesGroup(pytest.RaisesExc(RuleError, match='"act" has ended')):
        mage.activate(ability(run)).cancel()
