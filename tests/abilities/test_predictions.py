import random
from collections import Counter, deque
from dataclasses import replace

import pytest

from gameplay_tags import wire
from gameplay_tags.abilities import (
    Ability,
    AbilityComponent,
    AbilitySystem,
    Cast,
    Effect,
    Mirror,
    Reaction,
    Recorder,
    add,
    cooldown,
)
from tests.abilities import fights
from tests.abilities.fights import BEAM, DASH, HEALTH, MANA, SPEED, STATS, Fight, readings

FRAME = 0.02
BOLT = replace(fights.BOLT, values={"charge": (1, 2)})
JAB = Ability(
    "jab",
    cost={MANA: 5},
    cooldown=cooldown("Cooldown.Dash", 0.6),
    self_effects=Effect("glow", duration=0.1, grants="Effect.Wet", cues="Cue.Burn.Blue"),
    target_effects=Effect("poke", changes=add(HEALTH, -1)),
    cues="Cue.Cast",
)
FLICK = Ability(
    "flick", owned="State.Casting", cast_time=0.06, active_cues="Cue.Burn", cues="Cue.Hit"
)
RULES = [*fights.RULES, BOLT, JAB, FLICK]


class Duel:
    """An authority and a replica of its first actor, with some frames of delay each way."""

    def __init__(self, actors, delay=5, rules=RULES):
        self.actors, self.hero, self.delay, self.frame = actors, actors[0], delay, 0
        self.far, self.cues, self.showing = AbilitySystem(), Counter(), []
        self.replicas = [AbilityComponent(self.far, owner=one.owner) for one in actors]
        self.mirrors = [Mirror(one, rules, self.replicas.__getitem__) for one in self.replicas]
        self.recorders = [Recorder(one, actors.index) for one in actors]
        self.me, self.up, self.down = self.replicas[0], deque(), deque()
        self.far.on_cue(
            "Cue", self.start, self.showing.remove, lambda cue: self.count("burst", cue)
        )
        self.me.on_cast(
            *[lambda _, n=n: self.cues.update([n]) for n in ("started", "ended", "executed")]
        )
        for mirror, recorder in zip(self.mirrors, self.recorders, strict=True):
            mirror.apply(recorder.whole())

    def start(self, cue):
        self.showing.append(cue)
        self.count("start", cue)

    def count(self, what, cue):
        self.cues[f"{what} {cue.tag}"] += 1

    def ask(self, name, target=None, refusal=None, **values):
        cast = self.mirrors[0].predict(name, target and self.replicas[target], values=values)
        request = wire.Request("activate", name, target, values)
        self.up.append((self.frame + self.delay, request, cast, refusal))
        return cast

    def step(self, frames=1, seconds=FRAME):
        for _ in range(frames):
            self.frame, answers = self.frame + 1, []
            self.hero.system.update(seconds)
            self.far.update(seconds)
            while self.up and self.up[0][0] <= self.frame:
                _, request, cast, refusal = self.up.popleft()
                answer = wire.serve(
                    request, self.hero, self.actors.__getitem__, lambda *_, r=refusal: r
                )
                answers.append((cast, answer.id if isinstance(answer, Cast) else None))
            self.down.append(
                (self.frame + self.delay, answers, [r.changes() for r in self.recorders])
            )
            while self.down and self.down[0][0] <= self.frame:
                _, answers, updates = self.down.popleft()
                for cast, number in answers:
                    if cast is not None:
                        self.mirrors[0].answer(cast, number)
                for mirror, update in zip(self.mirrors, updates, strict=True):
                    if update is not None:
                        mirror.apply(update)


@pytest.fixture
def duel(hero, troll):
    hero.give(BOLT, DASH, BEAM, JAB, FLICK)
    return Duel([hero, troll])


def test_a_cast_shows_at_once_with_its_tags_cost_cooldown_and_cues(duel):
    cast, me = duel.ask("bolt", 1, charge=2), duel.me
    assert (me.casts, me.attributes[MANA], me.attributes.base(MANA)) == ([cast], 44, 44)
    assert me.tags.has_all(["State.Casting", "Cooldown.Global"])
    assert (bool(me.status("bolt")), duel.cues) == (False, {"started": 1, "start Cue.Burn": 1})
    duel.step(21)  # It has executed here, and not yet there.
    assert (cast.executed, me.casts, duel.replicas[1].attributes[HEALTH]) == (True, [], 100)
    assert (me.tags.has("State.Casting"), me.tags.has("Cooldown.Fire")) == (False, True)
    duel.step(200)
    assert readings(me) == readings(duel.hero)
    assert duel.replicas[1].attributes[HEALTH] < 100


@pytest.mark.parametrize("name", ["bolt", "dash", "beam", "jab", "flick"])
def test_a_delay_changes_nothing_that_the_player_sees_of_their_own_cast(system, name):
    """The truth is the authority's own view of the same cast, frame by frame."""

    def seen(actor):
        status, times = actor.status(name), [round(one.time_left, 6) for one in actor.casts]
        numbers = actor.attributes[MANA], actor.attributes[SPEED]
        return repr(actor.tags), numbers, times, round(status.time_left, 6), status.charges

    def pair():
        world = AbilitySystem()
        actors = [AbilityComponent(world) for _ in "ab"]
        for actor in actors:
            actor.attributes.define(STATS)
            actor.give(BOLT, DASH, replace(BEAM, on_tick=None), JAB, FLICK)
        return actors

    duel, (host, foe), values = Duel(pair()), pair(), {"charge": 1} if name == "bolt" else {}
    duel.ask(name, 1, **values)
    host.activate(name, foe, values=values)
    for frame in range(120):
        assert (frame, seen(duel.me)) == (frame, seen(host))
        duel.step()
        host.system.update(FRAME)
    duel.step(200)  # The bolt has left its target burning.
    own = {key: count for key, count in duel.cues.items() if name != "bolt" or "Cast" in key}
    assert (set(own.values()), duel.showing) == ({1}, [])


@pytest.mark.parametrize("name", ["dash", "beam", "jab", "flick"])
def test_a_refusal_takes_everything_back(duel, name):
    before = readings(duel.me)
    cast = duel.ask(name, 1, refusal="No.")
    assert readings(duel.me) != before
    duel.step(10)
    assert (readings(duel.me), cast.was_cancelled, duel.showing) == (before, True, [])
    assert duel.cues["started"] == duel.cues["ended"] == 1


def test_a_held_key_asks_as_often_as_the_cooldown_allows_and_is_never_refused(duel):
    casts = []
    for _ in range(200):
        if duel.me.status("jab"):
            casts.append(duel.ask("jab", 1))
        duel.step()
    duel.step(10)
    assert ([cast.was_cancelled for cast in casts], duel.cues["burst Cue.Cast"]) == ([False] * 7, 7)
    assert duel.me.attributes[MANA] == duel.hero.attributes[MANA] == 15


def test_a_stun_on_the_authority_cancels_a_confirmed_cast(duel):
    cast = duel.ask("beam")
    duel.step(15)
    duel.hero.apply(fights.STUN)
    duel.step(6)
    assert (cast.is_active, cast.was_cancelled, duel.me.tags.has("Cooldown.Fire")) == (0, 1, 1)


def test_only_what_may_be_predicted_is(hero, troll):
    sure = Ability("sure", predict=False, cooldown=cooldown("Cooldown.Dash", 1))
    hero.give(sure, BOLT, fights.KICK)
    duel = Duel([hero, troll], rules=[*RULES, sure])
    before = readings(duel.me)
    asked = [("sure", None, {}), ("kick", 1, {}), ("dash", None, {}), ("bolt", None, {"charge": 1})]
    asked += [("bolt", 1, {"charge": 9}), ("bolt", 1, {"charge": 1, "price": 0})]
    assert [duel.ask(name, target, **values) for name, target, values in asked] == [None] * 6
    assert readings(duel.me) == before


def test_a_replica_runs_only_the_functions_that_are_an_abilitys_own_amounts(hero, troll):
    ran = set()

    def noting(name, result=1):
        return lambda running: (running.component is duel.me and ran.add(name)) or result

    hooks = {name: noting(name) for name in ("on_apply", "on_tick", "on_remove")}
    buff = Effect(
        "buff",
        duration=noting("duration"),
        period=0.3,
        modifiers=add(SPEED, noting("add")),
        **hooks,
    )
    own = {"cast_time": 0.1, "channel_time": 0.2, "range": 9}
    hooks = ("can_pay", "pay", "on_start", "on_execute", "on_tick", "on_end")
    spell = Ability(
        "spell",
        cost={MANA: noting("cost")},
        cooldown=cooldown("Cooldown.Dash", noting("cooldown"), charges=noting("charges")),
        numbers={"size": noting("numbers")},
        period=noting("period"),
        self_effects=buff,
        **{name: noting(name, number) for name, number in own.items()},
        **{name: noting(name) for name in hooks},
    )
    hero.give(spell)
    hero.position = troll.position = (0, 0)
    duel = Duel([hero, troll], rules=[spell])
    assert duel.ask("spell", 1)
    duel.step(20)
    duel.me.status("spell")
    duel.step(99)
    assert ran == {"cost", "cooldown", "charges", "numbers", *own}


@pytest.mark.parametrize("seed", range(40))
def test_a_predicting_replica_ends_equal_to_its_authority(system, seed):
    fight, rng = Fight(), random.Random(seed)
    actors = list(fight.actors.values())
    duel, saved = Duel(actors, rng.choice([0, 2, 9])), fight.world.save(fight.actors)
    for _ in range(150):
        actors[0].give(BOLT, DASH, BEAM, JAB, FLICK)
        if rng.random() < 0.3:
            fight.world.time_scale = 0
            fight.move(rng)
            fight.world.time_scale = 1
        if rng.random() < 0.01:
            fight.world.load(saved, fight.actors, RULES)
        if rng.random() < 0.4:
            name, refusal = rng.choice(["bolt", "dash", "jab", "flick"]), rng.random() < 0.2
            duel.ask(name, 1, "No." if refusal else None, **{"charge": 1} if name == "bolt" else {})
        duel.step()
    duel.step(2 * duel.delay + 1, seconds=0)
    duel.mirrors[0].drop_leads()
    for mirror, recorder in zip(duel.mirrors[1:], duel.recorders[1:], strict=True):
        mirror.apply(recorder.whole())
    times = readings(duel.me, -9), readings(duel.hero, -9)  # Without the delay's share of times.
    assert times[0] == times[1]
    for mirror in duel.mirrors:
        mirror.close()
    assert (duel.showing, duel.cues["started"]) == ([], duel.cues["ended"])


def test_a_predicted_effect_that_loses_one_stack_at_a_time_never_flickers(hero, troll):
    fading = Effect("fading", duration=0.6, max_stacks=2, expire="one", grants="Effect.Wet")
    hero.give(soak := Ability("soak", self_effects=fading))
    duel, seen = Duel([hero, troll], rules=[soak]), []
    duel.me.on_effect(
        added=lambda _: seen.append("added"), removed=lambda _: seen.append("removed")
    )
    duel.ask("soak")
    duel.step(12)
    hero.apply(fading)
    duel.step(45)
    assert (seen, [active.stacks for active in duel.me.effects]) == (["added"], [1])
    duel.step(60)
    assert seen == ["added", "removed"]


def test_a_predicted_fuse_with_no_aim_starts_its_cue_once(hero, troll):
    hero.position = (1, 2)
    burst = Reaction("expired", activate=Ability("burst", aim="point"))
    fuse = Effect("fuse", duration=0.5, cues="Cue.Burn", reactions=burst)
    hero.give(prime := Ability("prime", self_effects=fuse))
    duel = Duel([hero, troll], rules=[prime])
    duel.ask("prime")
    duel.step(20)
    assert duel.cues["start Cue.Burn"] == 1
