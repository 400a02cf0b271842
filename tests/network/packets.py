"""For each kind of packet, good examples, and what must hold for any bytes at all."""

import random
import zlib
from contextlib import suppress

import gameplay_tags as gt
from gameplay_tags import wire
from gameplay_tags.abilities import AbilityComponent, AbilitySystem, Mirror, Recorder, RuleError
from tests.abilities.fights import BURN, DASH, STATS, Fight, readings
from tests.network.game import BOLT, RULES


def recorded_updates(seed, frames):
    fight, rng = Fight(), random.Random(seed)
    numbers = {actor: number for number, actor in enumerate(fight.actors.values())}
    recorders = [Recorder(actor, numbers.get) for actor in numbers]
    for frame in range(frames):
        fight.play(rng.random(), 3)
        yield from filter(None, [recorder.changes() for recorder in recorders])
        if frame % 10 == 9:
            yield recorders[0].whole()


def fighter(system):
    actor = AbilityComponent(system)
    actor.attributes.define(STATS)
    actor.give(BOLT, DASH)
    return actor


def updates():
    codec, catalog = wire.UpdateCodec(wire.Build(RULES)), Mirror.catalog(RULES)
    authority = fighter(AbilitySystem())
    authority.apply(BURN, authority)
    authority.activate(BOLT, authority, values={"charge": 1})
    whole = codec.decode(codec.encode(Recorder(authority, lambda _: 0).whole()))

    def state(actor):
        running = [(one.id, one.time_left) for one in (*actor.effects, *actor.casts)]
        return repr(actor.tags), running, [actor.attributes[tag] for tag in actor.attributes]

    def check(data):
        update, replica, cues = codec.decode(data), AbilityComponent(AbilitySystem()), []
        replica.system.on_cue("Cue", cues.append, cues.remove)
        mirror = Mirror(replica, catalog, {0: replica}.get)
        mirror.apply(whole)
        before = state(replica)
        try:
            mirror.apply(update)
        except (RuleError, gt.UnknownTagError):
            assert state(replica) == before
        mirror.shift(0.1)
        mirror.find_missing_actors()
        mirror.apply(whole)
        assert replica.is_closed or state(replica) == before
        mirror.close()
        assert (len(replica.tags), cues) == (0, [])

    return check, [codec.encode(update) for update in recorded_updates(1, 40)]


def requests():
    def check(data):
        request, hero = wire.Request.decode(data), fighter(AbilitySystem())
        assert wire.Request.decode(request.encode()) == request
        before = readings(hero)
        answer = wire.serve(request, hero, {1: hero}.get)
        assert answer or readings(hero) == before
        assert not answer or 1 <= answer.values.get("charge", 1) <= 2
        wire.decode_answer(wire.encode_answer(answer))
        hero.system.update(5)

    asked = [
        ("activate", "bolt", 1, {"charge": 1.2345}),
        ("activate", "dash"),
        ("cancel", "x", "y"),
    ]
    return check, [wire.Request(*one).encode() for one in asked]


def answers():
    def check(data):
        if not isinstance(answer := wire.decode_answer(data), int):
            assert wire.decode_answer(wire.encode_answer(answer)) == answer

    hero = fighter(AbilitySystem())
    hero.attributes.set_base("Stat.Mana", 0.123456)
    given = [hero.activate(BOLT, hero, values={"charge": 1}), *map(hero.activate, [DASH] * 3)]
    return check, [wire.encode_answer(answer) for answer in given]


def builds():
    ours = wire.Build([DASH])

    def check(data):
        with suppress(gt.WireError):
            wire.Build.decode(data)
        theirs = wire.Build.decode(b"\7" + zlib.compress(data))
        wire.UpdateCodec(theirs)
        ours.check(theirs)
        assert theirs.digest == ours.digest

    return check, [ours.encode(), zlib.decompress(ours.encode()[1:])]


def frames():
    def check(data):
        whole, bit_by_bit = wire.FrameReader(300).feed(data), wire.FrameReader(300)
        assert [one for byte in data for one in bit_by_bit.feed(bytes([byte]))] == whole
        assert data.startswith(b"".join(map(wire.encode_frame, whole)))

    return check, [wire.encode_frame([b"one", b"", bytes(200)]) + wire.encode_frame([b"two"])]


KINDS = {kind.__name__: kind for kind in (updates, requests, answers, builds, frames)}
