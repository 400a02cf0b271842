import pytest
from hypothesis import given
from hypothesis import strategies as st

import gameplay_tags as gt
from gameplay_tags import wire
from tests.vocabulary import NAMES, ROOTED, STUNNED, bake, tag_names

pytestmark = pytest.mark.usefixtures("registry")
states = st.dictionaries(tag_names, st.one_of(st.integers(1, 3), st.integers(1, 2**27)))


def forms():
    codec = wire.agree(wire.manifest())
    return [(wire.encode, wire.decode), (codec.encode, codec.decode)]


@given(states)
def test_both_forms_round_trip_exact_counts(state):
    for encode, decode in forms():
        assert {t.name: n for t, n in decode(encode(gt.TagCountContainer(state))).items()} == state


@given(states)
def test_a_truncated_or_padded_packet_is_refused(state):
    for encode, decode in forms():
        packet = encode(gt.TagCountContainer(state))
        for bad in (*(packet[:size] for size in range(len(packet))), packet + b"\0"):
            with pytest.raises(gt.WireError):
                decode(bad)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"\x02\x01\x00\x01\x00\x00", "twice"),
        (b"\x01\xff\xff\x00", "past the"),
        (b"\x01\x00\x00\x01\x00\x00", "out of range"),
        (b"\x01\x00\x00\x01\x05\x02", "out of range"),
        (b"\x01\x00\x00\x01\x00\x80\x80\x80\x80\x08", "out of range"),
        (b"\x02\x00\x00\x01\x00\x01\x00\xff\xff\xff\xff\x07", "add up"),
        (b"\x80\x00", "padded"),
        (b"\xff\xff\x7f", "limit"),
        (bytes(2**20), "must have 1 to"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_packet_changes_nothing(body, cause):
    codec, counts = wire.CompactCodec(), gt.TagCountContainer()
    replica = wire.Replica(counts, codec)
    replica.apply(good := codec.encode(gt.TagContainer(STUNNED)))
    with pytest.raises(gt.WireError, match=cause):
        replica.apply(good[:9] + body)
    assert counts.to_names() == [STUNNED]


def test_granted_counts_are_sent_and_loose_ones_are_not():
    counts = gt.TagCountContainer(STUNNED)
    counts.grant(STUNNED)
    counts.grant([STUNNED, ROOTED], loose=True)
    assert wire.decode(wire.encode(counts)) == {gt.request(STUNNED): 2}


def test_a_replica_applies_each_state_as_one_batch_beside_loose_tags():
    client, heard = gt.TagCountContainer(), []
    client.grant("Effect.Chill", loose=True)
    client.subscribe(
        lambda tag, n: heard.append((tag.label, n)), event=gt.TagEvent.ANY_COUNT_CHANGE
    )
    replica = wire.Replica(client)
    for state, events in [
        ({STUNNED: 2}, [("State", 2), ("CrowdControl", 2), ("Stunned", 2)]),
        ({STUNNED: 2}, []),
        ({ROOTED: 2}, [("Rooted", 2), ("Stunned", 0)]),
        ({}, [("State", 0), ("CrowdControl", 0), ("Rooted", 0)]),
    ]:
        heard.clear()
        replica.apply(wire.encode(gt.TagCountContainer(state)))
        assert heard == events
    assert client.to_names() == ["Effect.Chill"]


def test_replacing_plain_counts_is_part_of_the_same_batch():
    client, heard = gt.TagCountContainer([STUNNED, "Team"]), []
    client.subscribe(lambda tag, n: heard.append((tag.name, n)), event=gt.TagEvent.ANY_COUNT_CHANGE)
    wire.Replica(client, replace_plain=True).apply(wire.encode(gt.TagContainer(STUNNED)))
    assert (heard, client.count(STUNNED)) == ([("Team", 0)], 1)


def test_portable_packets_cross_a_rename_and_compact_ones_are_refused():
    counts = gt.TagCountContainer({STUNNED: 2, ROOTED: 1, "Team.Enemy": 1})
    portable, compact, manifest = (
        wire.encode(counts),
        wire.CompactCodec().encode(counts),
        wire.manifest(),
    )
    redirects = gt.TagRedirect(STUNNED, "Held"), gt.TagRedirect(ROOTED, "Held")
    with gt.use_registry(gt.TagRegistry()) as other:
        other.load_baked(gt.BakedTags(bake("Held", "State.Dead"), redirects=redirects))
        with pytest.raises(gt.WireError, match="lacks"):
            wire.decode(portable)
        unknown = {}
        assert wire.decode(portable, on_unknown=unknown.update) == {gt.request("Held"): 3}
        assert len(unknown) == 1
        with pytest.raises(wire.ManifestMismatchError):
            wire.CompactCodec().decode(compact)
        with pytest.raises(
            wire.ManifestMismatchError, match=r'Only here: "Held".*Only there: "Class"'
        ) as caught:
            wire.agree(manifest)
    assert "Team.Enemy" in caught.value.only_there


def test_a_codec_keeps_to_the_agreed_snapshot_in_name_order(registry):
    registry.register("Appended.Late")
    codec = wire.CompactCodec()
    with gt.use_registry(gt.TagRegistry()) as other:
        other.load_baked(bake("Appended.Late", *NAMES))
        packet = wire.CompactCodec().encode(gt.TagContainer(STUNNED))
    registry.register("A.Later")
    assert list(codec.decode(packet)) == [gt.request(STUNNED)]
    assert list(codec.decode(codec.encode(gt.TagContainer("A.Later")))) == [gt.request("A.Later")]


def test_a_damaged_manifest_is_refused():
    good = wire.manifest()
    for bad in (good[:-1], good + b"x", good[:5], b"\x01" + good[1:]):
        with pytest.raises(gt.WireError, match="manifest"):
            wire.agree(bad)
