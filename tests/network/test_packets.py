import random
import zlib
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gameplay_tags as gt
from gameplay_tags import wire
from gameplay_tags.abilities import Ability, Effect, add, cooldown, parse_rules
from tests.abilities.fights import BEAM, BURN, HEALTH, HIT
from tests.network.game import BOLT, RULES, about, leaves
from tests.network.packets import KINDS, recorded_updates

pytestmark = pytest.mark.usefixtures("tags")


def sorted_leaves(update):
    """With each moment as seconds from the update's time, and no variants."""

    def plain(key, value):
        if key in ("time", "ends", "started", "paused_at", "moved_at"):
            return (value - update["time"]) / 705_600_000
        if isinstance(value, dict):
            return {key: plain(key, value[key]) for key in sorted(value) if key != "variant"}
        return [plain("", one) for one in value] if isinstance(value, list) else value

    return leaves(plain("", update))


@pytest.mark.parametrize("seed", range(5))
def test_an_update_comes_back_with_its_moments_counted_from_its_time(seed):
    codec = wire.UpdateCodec(wire.Build(RULES))
    far_codec = wire.UpdateCodec(wire.Build.decode(wire.Build(RULES[::-1] + RULES).encode()))
    for update in recorded_updates(seed, 100):
        decoded = far_codec.decode(codec.encode(update))
        assert sorted_leaves(decoded) == about(sorted_leaves(update))
        assert decoded.get("attributes") == update.get("attributes")


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.floats(-1e300, 1e300) | st.integers(-(10**10), 10**10).map(lambda n: n / 1000)))
def test_numbers_cross_exactly(numbers):
    values = {str(place): number for place, number in enumerate(numbers[:20] * 2)}
    request = wire.Request("activate", "bolt", None, values)
    assert wire.Request.decode(request.encode()) == request


def test_the_layout_is_the_documented_one():
    with gt.use_registry(gt.TagRegistry()) as registry:
        registry.register(["A", "B"])
        codec = wire.UpdateCodec(wire.Build())
    update = {"time": 9, "tags": {"B": 2}, "attributes": {"A": {"base": 1.5, "min": -1.0}}}
    assert codec.encode(update).hex(" ") == "08 03 02 02 02 02 01 05 f4 2e 05"
    assert (
        wire.Request("cancel", "x", 1, {"y": 1}).encode().hex(" ") == "05 02 01 78 03 01 01 79 07"
    )


def test_what_the_build_lacks_raises_or_is_left_out():
    codec, lacked = wire.UpdateCodec(wire.Build([BOLT])), []
    update = {"time": 0, "tags": {"Gone": None, "New": 1}}
    update["abilities"] = [{"name": "bolt"}, {"name": "dash"}]
    with pytest.raises(gt.WireError, match='the tag "New"'):
        codec.encode(update)
    packet = codec.encode(update, lambda *what: lacked.append(what))
    assert codec.decode(packet) == update | {
        "abilities": [{"name": "bolt"}],
        "tags": {"Gone": None},
    }
    assert lacked == [("tag", "New"), ("ability", "dash")]


def test_packets_past_their_limits_are_refused():
    codec = wire.UpdateCodec(wire.Build())
    for too_large in (
        lambda: codec.encode({"time": 0, "bursts": [{"tag": "Cue", "amount": 1.5}] * 300_000}),
        lambda: codec.decode(b"\x08" * (2**20 + 1)),
        lambda: wire.Request.decode(b"\5" * 1025),
        lambda: wire.Build.decode(b"\7" + zlib.compress(b" " * 2**25 + b"{}", 1)),
        lambda: wire.Build.decode(b"\7" + zlib.compress(b"[" * 10**6)),
        lambda: wire.FrameReader(100).feed(b"\x65\0\0\0"),
    ):
        with pytest.raises(gt.WireError, match=r"limit|must have|too large"):
            too_large()


def differences(ours, theirs):
    with pytest.raises(wire.ManifestMismatchError) as caught:
        wire.Build(ours).check(wire.Build.decode(wire.Build(theirs).encode()))
    return caught.value.rules


def test_builds_that_differ_are_told_apart_down_to_the_field():
    weaker = replace(HIT, changes=add(HEALTH, -1, when="Team"), data={"icon": "a.png"})
    assert differences([HIT, BURN], [weaker]) == (
        'effect "burn" is only here',
        'effect "hit", field "changes", is [add("Stat.Health", '
        '"-(1 + source.Stat.Power / 3) * charge")] here and '
        '[add("Stat.Health", -1, when="Team")] there',
        'effect "hit", field "data", is not set here and {"icon": "a.png"} there',
    )
    slower = replace(BEAM, cooldown=cooldown("Cooldown.Fire", 0.5, starts="end"))
    assert differences([BEAM, BOLT], [slower, BOLT]) == (
        'effect "Cooldown.Fire" of ability "beam", field "duration", is 0.4 here and 0.5 there',
    )
    files = [parse_rules(f'[attributes.orc]\n"{HEALTH}" = {health}') for health in (5, 6)]
    assert differences(*files) == (
        'attribute "Stat.Health" of "orc", field "base", is 5 here and 6 there',
    )


def test_hooks_order_and_defaults_make_no_difference():
    one = Ability("a", tags=["State", "Team"], on_end=print, cast_time=0, data={"x": object()})
    other = Ability("a", tags=["Team", "State"], data={"x": object()})
    effect = Effect("e", duration=lambda _: 1)
    assert wire.Build([one, effect]).digest == wire.Build([replace(effect), other]).digest


def test_a_rate_limit_allows_a_burst_and_then_its_rate():
    limit = wire.RateLimit(10, 3)
    assert [limit.allow(100) for _ in range(4)] == [True, True, True, False]
    assert sum(limit.allow(100 + n / 1000) for n in range(2050)) == 20
    limit.charge(50)
    assert (limit.allow(106), limit.allow(108)) == (False, True)
    assert sum(limit.allow(999) for _ in range(9)) == 3


@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_packet_raises_a_wire_error_or_does_no_harm(kind):
    (check, seeds), rng, refused = KINDS[kind](), random.Random(kind), 0
    for _ in range(1500):
        data = bytearray(rng.choice(seeds))
        for _ in range(rng.choice([1, 1, 3])):
            at, byte = rng.randrange(len(data) + 1), rng.choice([0, 1, 2, 3, rng.randrange(256)])
            data[at : at + rng.choice([0, 1, 1, 1, 9])] = bytes([byte] * rng.choice([0, 1, 1, 1]))
        try:
            check(bytes(data))
        except gt.WireError:
            refused += 1
    assert 30 < refused < 1490
