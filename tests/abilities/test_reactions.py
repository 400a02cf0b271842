import math
import pickle
import random
from fractions import Fraction
from itertools import pairwise

import pytest

from gameplay_tags.abilities import (
    ENDLESS,
    Ability,
    AbilityComponent,
    AbilitySystem,
    Attribute,
    Effect,
    Reaction,
    RuleError,
    RuleLoopError,
    absorb,
    add,
    multiply,
    override,
    parse_rules,
    percent,
)
from tests.abilities.fights import HEALTH, MANA, STATS, STUN

HURT = Effect("hurt", tags="Damage", changes=add(HEALTH, "-damage"), numbers={"damage": 10})
GAIN = Effect("gain", changes=add("Stat.Speed", 1))
REVIVE = Effect("revive", changes=override(HEALTH, 50))


def reacting(*reactions, name="reacting", **fields):
    return Effect(name, **{"duration": ENDLESS, "reactions": reactions} | fields)


def gains(actor):
    return actor.attributes["Stat.Speed"] - 5


THORNS = reacting(
    Reaction("taken", against="Damage", apply=HURT, to="other", numbers={"damage": "3 * stacks"}),
    name="thorns",
    max_stacks=5,
)


def test_two_actors_with_thorns_prick_each_other_once_each(hero, troll):
    hero.apply(THORNS)
    troll.apply(THORNS, stacks=2)
    hero.activate(Ability("twice", target_effects=[HURT, HURT]), troll)
    assert (hero.attributes[HEALTH], troll.attributes[HEALTH]) == (100 - 2 * 6, 100 - 2 * 13)


def test_the_order_after_each_hit(hero, troll):
    heard = []
    for name in ("old", "new"):
        for actor in (troll, hero):
            calls = [
                Reaction(on, call=lambda o, on=on: heard.append(f"{on} {o.effect}"))
                for on in ("cast", "killed", "died", "taken", "dealt")
            ]
            actor.apply(reacting(*calls, name=name))
    hero.activate(Ability("slay", target_effects=[HURT] * 3), troll, values={"damage": 60})
    order = ["dealt", "taken", "dealt", "taken", "died", "killed", "cast"]
    assert heard == [f"{on} {name}" for on in order for name in ("old", "new")]


@pytest.mark.parametrize("how", ["hit", "override", "set_base"])
def test_a_second_life_keeps_its_casts_and_gives_no_kill(hero, troll, how):
    hero.apply(reacting(Reaction("killed", apply=GAIN)))
    troll.apply(reacting(Reaction("died", apply=GAIN)))
    lives = troll.apply(reacting(Reaction("died", apply=REVIVE, spend=1)))
    cast = troll.activate(Ability("chant", cast_time=5, blocked="State.Dead"))
    slay = Effect("slay", changes=add(HEALTH, -500) if how == "hit" else override(HEALTH, 0))
    for is_alive in (True, False):
        troll.attributes.set_base(HEALTH, 0) if how == "set_base" else troll.apply(slay, hero)
        assert (cast.is_active, not troll.tags.has("State.Dead")) == (is_alive, is_alive)
        assert gains(hero) == (not is_alive and how != "set_base")
    assert (lives.why_ended, gains(troll)) == ("spent", 2)


def test_a_cast_applies_all_of_its_effects_unless_its_owner_dies(hero, troll):
    troll.apply(reacting(Reaction("taken", apply=STUN, to="other")))
    flurry = Ability("flurry", tags="Ability.Spell", target_effects=[HURT] * 3)
    hero.activate(flurry, troll)
    assert troll.attributes[HEALTH] == 70
    hero.reset()
    hero.attributes.set_base(HEALTH, 3)
    troll.apply(THORNS)
    hero.activate(flurry, troll)
    assert troll.attributes[HEALTH] == 60


def test_every_cooldown_and_at_least(system, hero):
    hero.apply(
        reacting(Reaction("taken", against="Damage", at_least=2, every=2, cooldown=1, apply=GAIN))
    )
    seen = []
    for damage in (2, 1, 2, 2, 2, 2, 2):
        hero.apply(HURT, values={"damage": damage})
        system.update(0.4)
        seen.append(gains(hero))
    assert seen == [0, 0, 1, 1, 1, 1, 2]


def test_becomes_fires_each_time_that_it_turns_true_and_never_for_a_load(system, hero):
    panic = reacting(Reaction(becomes="Stat.Health < 30%", apply=GAIN))
    hero.apply(panic)
    for health in (29, 10, 30, 1):
        hero.attributes.set_base(HEALTH, health)
    saved, fork = system.save({"hero": hero}), system.fork()
    for go_back in (
        lambda: system.load(saved, {"hero": hero}, panic),
        lambda: system.restore(fork),
    ):
        hero.attributes.set_base(HEALTH, 100)
        go_back()
        assert gains(hero) == 2


def test_a_charm_is_spent_only_by_what_it_stops(hero, troll):
    hero.apply(Effect("stoic", duration=ENDLESS, immunity="State.CrowdControl"))
    charm = reacting(Reaction("immune", spend=1), immunity="Damage | State")
    charms = hero.apply(charm, stacks=2)
    hero.apply(reacting(Reaction("immune", apply=GAIN, to="other")))
    assert [bool(hero.apply(one, troll)) for one in (STUN, HURT, HURT, HURT)] == [0, 0, 0, 1]
    assert (charms.why_ended, gains(troll)) == ("spent", 3)


def test_expiry_and_events(system, hero, troll):
    bomb = reacting(Reaction("expired", apply=HURT, numbers={"damage": "stacks"}), duration=1)
    hero.apply(bomb).remove()
    hero.apply(bomb, stacks=7)
    system.update(1)
    hero.apply(
        reacting(Reaction("Event.Hit", against="Event.Hit.Critical", apply=HURT, to="other"))
    )
    for event in ("Event.Hit", "Event.Hit.Critical"):
        hero.send_event(event, source=troll, values={"damage": 4})
    assert (hero.attributes[HEALTH], troll.attributes[HEALTH]) == (93, 96)


def test_a_reaction_can_cast_the_ability_that_set_it_off_once(hero, troll):
    strike = Ability("strike", cost={MANA: 1}, target_effects=HURT)
    hero.apply(reacting(Reaction("dealt", activate=strike)))
    hero.activate(strike, troll)
    assert (troll.attributes[HEALTH], hero.attributes[MANA]) == (80, 48)


def test_explosions_chain_through_any_number_of_kills(system, hero):
    mobs = [AbilityComponent(system) for _ in range(2000)]
    following = dict(pairwise(mobs))
    for mob in mobs:
        mob.attributes.define({HEALTH: Attribute(10, min=0, fatal="State.Dead")})

    def explode(occasion):
        if occasion.other in following:
            following[occasion.other].apply(HURT, hero)

    hero.apply(reacting(Reaction("killed", call=explode)))
    mobs[0].apply(HURT, hero)
    assert all(mob.tags.has("State.Dead") for mob in mobs)


LOOPS = {
    "phoenix": 'on = "died", apply = ["revive", "slay"]',
    "echo": 'on = "cast", activate = "shout"',
    "spite": 'on = "immune", apply = "slay", to = "other"',
    "seesaw": 'becomes = "Stat.Health < 1", apply = "revive" }, '
    '{ becomes = "Stat.Health > 1", apply = "slay"',
}


@pytest.mark.parametrize("name", LOOPS)
def test_reactions_that_never_end_are_stopped_and_named(hero, troll, name):
    rules = parse_rules(
        f"""ability.shout = {{}}
        effect.revive.changes = {{ attribute = "Stat.Health", override = 50 }}
        effect.slay = {{ tags = "Damage", changes = {{ attribute = "Stat.Health", add = -500 }} }}
        effect.{name} = {{ duration = 9, reactions = [{{ {LOOPS[name]} }}] }}"""
    )
    for actor in (hero, troll):
        actor.apply(rules.effects[name])
        if name == "spite":
            actor.apply(Effect("proof", duration=9, immunity="Damage"))
    start = Ability("start", target_effects=rules.effects["slay"])
    with pytest.raises(RuleLoopError, match=name):
        hero.activate(start, troll)


def test_each_proc_fires_once_for_a_blow_and_reads_that_blow(hero, troll):
    proc = Reaction("dealt", apply=HURT, to="other", numbers={"damage": "hit.damage / 10"})
    for _ in range(12):
        hero.apply(reacting(proc))
        troll.apply(reacting(Reaction("taken", apply=HURT, to="other", numbers={"damage": 1})))
    troll.apply(HURT, hero)
    assert (hero.attributes[HEALTH], troll.attributes[HEALTH]) == (88, 78)


def test_a_reaction_reads_its_own_numbers_and_an_ability_keeps_its_own_rank(hero, troll):
    zap = Ability("zap", numbers={"damage": [1, 2, 3]}, target_effects=HURT)
    hero.give(zap, rank=2)
    counter = reacting(Reaction("taken", chance="p", numbers={"p": 1}, activate=zap))
    hero.apply(counter, values={"rank": 3, "p": 0})
    hero.apply(HURT, troll)
    assert troll.attributes[HEALTH] == 98


def test_a_reaction_may_spread_its_own_effect_and_still_be_pickled_and_saved(system, hero, troll):
    text = """[effect.plague]
    duration = 9
    reactions = { on = "taken", apply = "plague", to = "other" }"""
    plague = pickle.loads(pickle.dumps(parse_rules(text))).effects["plague"]
    hero.apply(plague)
    hero.load(hero.save(), plague)
    hero.apply(HURT, troll)
    assert troll.effects[0].effect is plague


def test_a_reaction_that_makes_no_sense_is_refused():
    for fields in ({}, {"on": "taken", "becomes": "State"}, {"on": "cast", "at_least": 1}):
        with pytest.raises(RuleError, match="reaction, field"):
            Reaction(**fields)


class Fighter:
    """The rules of the test below, by hand and in exact fractions."""

    def __init__(self, rng):
        def some(*options):
            return Fraction(rng.choice(options))

        self.health, self.is_whole = Fraction(100), rng.random() < 0.3
        self.bonus, self.factor = some(0, 15, -30), some(1, "1/3", "1.1")
        self.armour, self.resist = some(0, "0.7", 2), some(0, 80, 35, "100/3")
        self.shield, self.thorns = some(0, "12.3", 30), some(0, "1.9", 3)
        self.leech, self.lives = some(0, "0.1", "1/3"), rng.randrange(2)

    def make(self, world):
        actor = AbilityComponent(world)
        life = Attribute(min=0, max=100, fatal="State.Dead", whole=self.is_whole)
        actor.attributes.define(STATS | {HEALTH: life})
        mend = Effect("mend", changes=add(HEALTH, f"hit.damage * {self.leech}"))
        prick = {"damage": float(self.thorns)}
        actor.apply(
            reacting(
                Reaction("dealt", against="Damage", apply=mend),
                Reaction("taken", against="Damage", apply=HURT, to="other", numbers=prick),
                outgoing=[percent(HEALTH, float(self.bonus)), multiply(HEALTH, str(self.factor))],
                incoming=[add(HEALTH, float(self.armour)), percent(HEALTH, f"-{self.resist}")],
            )
        )
        actor.apply(Effect("shield", duration=9, incoming=absorb(HEALTH, float(self.shield))))
        actor.apply(reacting(Reaction("died", apply=REVIVE, spend=1)), stacks=self.lives)
        return actor

    def whole(self, amount):
        return Fraction(math.trunc(amount)) if self.is_whole else amount

    def strike(self, other, damage, pricking=()):
        if not other.health:
            return
        damage = max(0, damage * (1 + self.bonus / 100) * self.factor - other.armour)
        damage = other.whole(damage * (1 - other.resist / 100))
        absorbed = other.whole(min(damage, other.shield))
        other.shield -= absorbed
        lost = min(other.health, damage - absorbed)
        other.health -= lost
        has_killed = not other.health
        if self.health and other not in pricking:
            self.health = min(100, self.health + self.whole(lost * self.leech))
        if other not in pricking:
            other.strike(self, other.thorns, (*pricking, other))
        if has_killed and other.lives:
            other.lives, other.health = other.lives - 1, Fraction(50)


@pytest.mark.usefixtures("system")
@pytest.mark.parametrize("seed", range(150))
def test_a_fight_agrees_with_exact_fractions_and_its_hits_add_up(seed):
    rng, world, hits = random.Random(seed), AbilitySystem(), []
    models = [Fighter(rng) for _ in range(3)]
    actors = {model: model.make(world) for model in models}
    expected = dict.fromkeys(actors.values(), 100)
    world.on_hit(hits.append)
    for _ in range(40):
        (one, other), damage = rng.sample(models, 2), Fraction(rng.choice([50, "12.5", "100/7", 9]))
        lives = {model: model.lives for model in models}
        one.strike(other, damage)
        actors[other].apply(HURT, actors[one], values={"damage": float(damage)})
        while hits:
            expected[hits[-1].target] += hits.pop().amount
        for model, actor in actors.items():
            expected[actor] += 50 * (lives[model] - model.lives)
            health = actor.attributes[HEALTH]
            assert health == pytest.approx(expected[actor], abs=1e-9)
            assert health == pytest.approx(float(model.health), abs=1e-9)
            assert actor.tags.has("State.Dead") is (model.health == 0)
            if (model.health * 1000).denominator == 1:
                assert health == float(model.health)


def test_a_last_life_cannot_be_used_twice_before_it_is_spent(hero):
    hero.apply(
        reacting(Reaction("died", apply=[GAIN, REVIVE, HURT], numbers={"damage": 99}, spend=1))
    )
    hero.apply(HURT, values={"damage": 500})
    assert (hero.tags.has("State.Dead"), hero.effects, gains(hero)) == (True, [], 1)


def test_a_reaction_keeps_its_rest_when_a_load_moves_the_clock(system, hero):
    saved = system.save({})
    system.update(100)
    hero.apply(reacting(Reaction("taken", against="Damage", cooldown=1, apply=GAIN)))
    hero.apply(HURT)
    system.load(saved, {})
    system.update(1)
    hero.apply(HURT)
    assert gains(hero) == 2
