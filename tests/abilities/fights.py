"""Rules that use every field, and random fights with them."""

import random
from functools import partial

from gameplay_tags.abilities import (
    ENDLESS,
    Ability,
    AbilityComponent,
    AbilitySystem,
    Attribute,
    Aura,
    Effect,
    Missile,
    Reaction,
    absorb,
    add,
    circle,
    cooldown,
    multiply,
    override,
    percent,
    tune,
)
from tests.vocabulary import ROOTED, STUNNED

HEALTH, SPEED, MANA = "Stat.Health", "Stat.Speed", "Stat.Mana"
VITALITY, MAX_HEALTH = "Stat.Vitality", "Stat.MaxHealth"
STATS = {
    "Stat.Vitality": 10,
    "Stat.MaxHealth": Attribute("Stat.Vitality * 10"),
    HEALTH: Attribute(100, min=0, max="Stat.MaxHealth", fatal="State.Dead"),
    SPEED: 5,
    MANA: Attribute(50, min=0, max=50, at_min="Effect.Dry"),
    "Stat.Power": 4,
}

HIT = Effect(
    "hit",
    tags="Damage.Ice",
    changes=[add(HEALTH, "-(1 + source.Stat.Power / 3) * charge")],
    cues="Cue.Hit",
)
STUN = Effect("stun", duration=0.7, grants=STUNNED, blocks="Ability", cancels="Ability.Spell")
BURN = Effect(
    "burn",
    tags="Damage.Fire",
    duration=2.1,
    period=0.3,
    grants="Effect.Fire",
    changes=[add(HEALTH, "-source.Stat.Power / 7")],
    max_stacks=3,
    stack_by="source",
    expire="one",
    ends_when="Effect.Wet",
    cues=["Cue.Burn", "Cue.Burn.Blue"],
)
GLOBAL = cooldown("Cooldown.Global", 0.3)
BOLT = Ability(
    "bolt",
    tags="Ability.Spell.Fire",
    owned="State.Casting",
    blocked=["State.Casting", "State.Dead"],
    target="!State.Dead",
    cost={MANA: "price * charge"},
    numbers={"price": [3, "dice(1, 2)"]},
    cooldown=[GLOBAL, cooldown("Cooldown.Fire", 0.9, starts="execute")],
    cast_time="2 / (1 + source.Stat.Power)",
    target_effects=[HIT, BURN],
    cues="Cue.Cast",
    active_cues="Cue.Burn",
)
DASH = Ability(
    "dash",
    cooldown=cooldown("Cooldown.Dash", "source.Stat.Power / 3", charges=2),
    self_effects=Effect("rush", duration=0.6, modifiers=[override(SPEED, 12)]),
)
BEAM = Ability(
    "beam",
    tags="Ability.Spell",
    ongoing="!Effect.Wet",
    blocks="Ability.Spell.Fire",
    channel_time=1.5,
    period=0.3,
    on_tick=lambda cast: cast.apply(HIT),
    cooldown=cooldown("Cooldown.Fire", 0.4, starts="end"),
)
KICK = Ability("kick", tags="Ability.Melee", triggers="Event.Hit", target_effects=STUN)
PRICK = Effect("prick", tags="Damage.Ice", changes=add(HEALTH, "-dice(1, 4) * power"))
MEND = Effect("mend", changes=add(HEALTH, "hit.damage / 3"))
REVIVE = Effect("revive", changes=override(HEALTH, 40))


def reacting(name, *reactions, **fields):
    return Effect(name, duration=5, reactions=reactions, **fields)


REACTING = [
    reacting(
        "thorns",
        Reaction("taken", against="Damage", apply=PRICK, to="other", numbers={"power": "stacks"}),
        max_stacks=3,
    ),
    reacting("leech", Reaction("dealt", against="Damage", every=2, apply=MEND)),
    reacting("lives", Reaction("died", apply=REVIVE, spend=1), stacks=2),
    reacting("riposte", Reaction("taken", at_least=2, chance=0.5, cooldown=1, activate=KICK)),
    reacting("panic", Reaction(becomes="Stat.Health < 90%", apply=STUN, cooldown=0.5)),
    reacting("echo", Reaction("Event.Hit", apply=BURN, to="other"), Reaction("cast", spend=1)),
    reacting("doom", Reaction("expired", apply=PRICK, numbers={"power": 30})),
    Effect("keen", duration=4, outgoing=multiply(HEALTH, 2, chance=0.4, marks="Hit.Critical")),
    Effect(
        "focus", duration=3, tunes=[tune("charges", add=1), tune("cost", percent="-9 * charge")]
    ),
    Effect("hex", duration=2, period=1, clock="Event.Hit", changes=add(HEALTH, -3), cues="Cue.Hit"),
    Effect("veil", duration=3, incoming=absorb(HEALTH, "hit.damage / 2", spends=MANA)),
    Effect("brave", duration=4, ongoing="Stat.Health >= 85", modifiers=add(VITALITY, 1)),
    Effect(
        "bond",
        duration=4,
        live=True,
        period="1 / (1 + source.Stat.Speed / 9)",
        modifiers=add(SPEED, "source.Stat.Health / 70"),
        changes=add(MANA, "count(target.Effect)"),
    ),
]
GUARD = Effect("guard", duration=1, incoming=absorb(HEALTH, 2), stacks=2, chance=0.8)
AURAS = [
    Effect("embers", duration=3, aura=Aura(BURN, "3 * charge", target="!Team"), max_stacks=2),
    Effect("bastion", duration=4, aura=Aura(GUARD, 5, friends="Team", every=0.4)),
    Effect("mire", duration=2, aura=Aura(STUN, 3, fixed=True), cues="Cue.Cast", ongoing="!Team"),
]
EFFECTS = [
    *REACTING,
    *AURAS,
    *(HIT, STUN, BURN),
    Effect("wet", duration=1.2, grants="Effect.Wet", removes="Effect.Chill", max_stacks=1),
    Effect("haste", duration=3, modifiers=[percent(SPEED, "charge * 11", when="!Effect.Wet")]),
    Effect(
        "slow", duration=2, modifiers=multiply(SPEED, "0.3 * charge", strongest_of="Effect.Slow")
    ),
    Effect("root", duration=0.9, grants=ROOTED, modifiers=[override(SPEED, 0)], max_stacks=1),
    Effect("vigour", duration=2.4, modifiers=[add("Stat.Vitality", 3)], changes=add(HEALTH, 30)),
    Effect("might", duration=3, modifiers=add("Stat.Power", 0.1), outgoing=percent(HEALTH, 20)),
    Effect("ward", duration=2, incoming=multiply(HEALTH, 0.7, against="Damage.Fire")),
    Effect("shield", duration=4, incoming=absorb(HEALTH, 5), cues="Cue.Burn.Blue"),
    Effect("calm", duration=1.5, immunity="State.CrowdControl"),
    Effect("boots", duration=2.7, abilities=[KICK, DASH]),
    Effect("frail", duration=1, modifiers=add(HEALTH, -95, when="Effect.Fire")),
    Effect(
        "chill",
        duration=1.8,
        grants="Effect.Chill",
        modifiers=percent(SPEED, -10.1),
        max_stacks=3,
        refresh="extend",
        at_max_stacks=STUN,
    ),
    Effect(
        "regen",
        duration=2.4,
        period=0.6,
        ongoing="!State.CrowdControl",
        pause_when_off=True,
        changes=[add(HEALTH, 2.2), add(MANA, 7)],
        cues="Cue.Hit",
    ),
    Effect("mark", duration=ENDLESS, ends_when="State.Dead", ongoing="!Team", cues="Cue.Cast"),
]
DART = Ability("dart", range=12, missile=Missile(7, cues="Cue.Cast"), target_effects=[HIT, BURN])
BOMB = Ability(
    "bomb", aim="point", missile=Missile(9, radius=2, pierce=1), area=circle(3), target_effects=HIT
)
ABILITIES = [BOLT, DASH, BEAM, KICK, DART, BOMB]
RULES = [*EFFECTS, *ABILITIES]


class Fight:
    """Three actors, and a log of all that their listeners hear."""

    def __init__(self, world=None, actors=None):
        self.world, self.log = world or AbilitySystem(seed=1), []
        self.actors = actors or {name: AbilityComponent(self.world, owner=name) for name in "abc"}
        for actor in self.actors.values():
            if actors is None:
                actor.attributes.define(STATS)
                actor.position = ("abc".index(actor.owner) * 4, 0)
            self.listen(actor)
        self.world.on_cue("Cue", **{k: self.noter(k, self.cue) for k in ("start", "stop", "burst")})

    def fork(self):
        world = self.world.fork(copy_owner=str)
        return Fight(world, {name: world.twin(actor) for name, actor in self.actors.items()})

    def noter(self, what, describe):
        return lambda *heard: self.log.append((self.world.time, what, describe(*heard)))

    def cue(self, cue):
        return cue.tag, cue.component.owner, cue.amount

    def listen(self, actor):
        def running(one):
            source = one.source and one.source.owner
            return actor.owner, str(one), one.id, one.time_left, source, one.payload

        actor.tags.subscribe(self.noter("tag", lambda *heard: (actor.owner, *heard)))
        actor.attributes.on_change(self.noter("number", lambda c: (*c[:3], str(c.effect))))
        actor.on_effect(**{k: self.noter(k, running) for k in ("added", "changed", "removed")})
        if actor.owner == "a":
            actor.on_hit(taken=self.noter("hit", lambda hit: (hit.explain(), hit.tags)))
        actor.on_cast(**{k: self.noter(k, running) for k in ("started", "executed", "ended")})

    def play(self, seed, moves):
        rng = random.Random(seed)
        for _ in range(moves):
            self.log.append(str(self.move(rng)))

    def move(self, rng):
        actor, other = rng.choices(list(self.actors.values()), k=2)
        values, payload = {"charge": rng.choice([1, 1.7, 2])}, rng.choice([None, (1, [2.5, {}])])
        match rng.choice("uuuuaaaaaacccgertlhm"):
            case "u":
                return self.world.update(rng.choice([0.1, 0.3, 1 / 60, rng.random()]))
            case "a":
                return actor.apply(rng.choice(EFFECTS), other, payload, values=values)
            case "c":
                return actor.activate(rng.choice(ABILITIES), other, payload=payload, values=values)
            case "g":
                return rng.choice([actor.give, actor.take, partial(actor.give, rank=2)])(
                    rng.choice(ABILITIES)
                )
            case "e":
                return actor.send_event("Event.Hit", source=other, target=other)
            case "r" if actor.effects:
                return rng.choice(actor.effects).remove(stacks=1)
            case "t":
                return actor.tags.set(rng.choice(["Team.Enemy", "Effect.Wet"]), rng.random() < 0.3)
            case "m":
                actor.position = (rng.uniform(0, 14), rng.uniform(0, 3))
            case "h":
                return actor.attributes.set_base(HEALTH, rng.choice([0, 5, 100, 100]))
            case "l" if actor.effects:
                rng.choice(actor.effects).time_left += 0.3
        return None


def readings(actor, digits=20):
    """All that the read methods of a component say."""
    statuses = [actor.status(ability.name) for ability in actor.abilities]
    return {
        "tags": repr(actor.tags),
        "attributes": [
            (tag, actor.attributes[tag], actor.attributes.base(tag), actor.attributes.bounds(tag))
            for tag in actor.attributes
        ],
        "modifiers": [list(map(str, actor.attributes.modifiers(tag))) for tag in actor.attributes],
        "abilities": [ability.name for ability in actor.abilities],
        "statuses": [(str(one), round(one.time_left, digits), one.charges) for one in statuses],
        "effects": [
            (one.name, one.id, one.stacks, one.is_on, round(one.time_left, digits), one.duration)
            for one in actor.effects
        ],
        "missiles": [(str(one), one.id) for one in actor.missiles],
        "shields": [one.absorb_left(HEALTH) for one in actor.effects],
        "sources": [one.source and one.source.owner for one in (*actor.effects, *actor.casts)],
        "casts": [
            (str(one), one.executed, round(one.time_left, digits), round(one.elapsed, digits))
            for one in actor.casts
        ],
    }
