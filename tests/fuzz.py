"""``python -m tests.fuzz TARGET [libFuzzer options]``: only our own errors may come out."""

import math
import sys
from contextlib import suppress
from pathlib import Path

import atheris

from tests.fuzzer import fuzz

with atheris.instrument_imports(include=["gameplay_tags"]):
    import gameplay_tags as gt
    from gameplay_tags import wire
    from gameplay_tags.abilities import Formula, inspect_rules, names_in_formula, parse_rules
    from gameplay_tags.authoring.journal import Journal
    from gameplay_tags.authoring.scanning import data_uses, python_uses, rule_uses, scene_uses
    from gameplay_tags.authoring.sources import Catalog
    from gameplay_tags.authoring.sources.files import read_source
    from gameplay_tags.authoring.sources.repair import merge_and_repair
    from gameplay_tags.tag.hashing import hash_bytes

from tests.abilities.test_rule_file import EVERYTHING, HOOKS
from tests.vocabulary import DATA, NAMES

STORED = DATA / "stored" / "0.1"
gt.current_registry().register(NAMES)
CODEC, OWNED = wire.CompactCodec(), gt.TagCountContainer(NAMES * 2)


def load(action):
    registry = gt.TagRegistry()
    before = registry.snapshot
    try:
        action(registry)
    except gt.GameplayTagError:
        assert registry.snapshot is before
    else:
        if len(registry.snapshot):
            gt.TagRegistry().load_baked(registry.bake())


def baked(data):
    for candidate in (data, data + hash_bytes(data).to_bytes(8, "little")):
        load(lambda registry, candidate=candidate: registry.load_baked(candidate))


def query(data):
    parsed = gt.TagQuery.parse(data.decode(errors="surrogateescape"))
    assert gt.TagQuery.parse(str(parsed)) == parsed
    assert parsed.matches(OWNED) is bool(parsed.explain(OWNED))


def packet(data):
    with suppress(gt.WireError):
        wire.agree(data)
    counts = gt.TagCountContainer()
    try:
        wire.Replica(counts, CODEC).apply(data)
    except gt.WireError:
        assert len(counts) == 0
    else:
        assert (
            gt.TagCountContainer(wire.decode(wire.encode(counts))).to_names() == counts.to_names()
        )


def formula(data):
    text = data.decode(errors="surrogateescape")
    for own in (False, True):
        with suppress(gt.GameplayTagError):
            parsed = Formula(text, own=own)
            assert [name for name, _ in names_in_formula(text, own=own)] == list(parsed.names)
            assert math.isfinite(parsed.evaluate([2.0] * len(parsed.inputs)))


def rules(data):
    for mention in inspect_rules(data).mentions:
        assert all(mention.text.startswith(name, at) for name, at in mention.names)
    parse_rules(data, HOOKS, check_tags=False)


def source(name):
    def target(data):
        whole = merge_and_repair([read_source(data, name)])
        entries = [*whole.definitions, *whole.redirects]
        load(lambda registry: registry.add_catalog(Catalog(name, lambda: entries)))

    return target


def uses(data):
    for name, scan in (
        *((f"a{suffix}", data_uses.scan_data) for suffix in (*data_uses.READERS, ".csv")),
        ("rules.toml", rule_uses.scan_rules),
        *((f"a.{kind}", scene_uses.scan_scene) for kind in ("egg", "gltf", "bam")),
    ):
        with suppress(gt.GameplayTagError):
            scan(data, Path(name), name)
    python_uses.scan_python(data, Path("a.py"), "a.py", {"A": "A"}, {"tags"})


def stored(*names):
    return [(STORED / name).read_bytes() for name in names]


INI = b"""+GameplayTagList=(Tag="A.b-c",DevComment="\\"x")\n-GameplayTagList=(Tag=A)
+GameplayTagRedirects=(OldTagName="a",NewTagName="B")\nGameplayTagTableList=/x"""
TARGETS = {
    "baked": (baked, [data[:-8] for data in stored("GameplayTags.bytes")]),
    "query": (query, [b"(State | exact(Effect) >= 2) & !Team.Enemy | any()"]),
    "packet": (packet, [wire.encode(OWNED), CODEC.encode(OWNED), wire.manifest()]),
    "ini": (source("a.ini"), [INI]),
    "cpp": (source("a.cpp"), [b'UE_DEFINE_GAMEPLAY_TAG_COMMENT(A, TEXT("A.B"), "x" /* y */);']),
    "table": (source("a.csv"), [b'id,Tag,comment,flags,enabled\n1,A.B,"x, y",None,true\n']),
    "json": (
        source("a.json"),
        [*stored("tags/tags.json"), b'[{"Tag": "A", "Comment": ""}]', b'{"A": {"Comment": ""}}'],
    ),
    "redirects": (source("a.toml"), stored("tags/redirects.toml")),
    "formula": (formula, [b"-(10 + source.Stat.Power / 2) * max(charge, 1e2)", b"Stat.A * .5"]),
    "rules": (rules, [*stored("rules.toml"), *map(str.encode, EVERYTHING.split("\n\n"))]),
    "journal": (Journal.parse, stored("active.json")),
    "uses": (
        uses,
        [
            *stored("scene.bam"),
            b"<Tag> gameplay_tags { A.B }",
            b'{"gameplay_tags": ["A"]}',
            b'from tags import A\nimport gameplay_tags as g\ng.request("A.B", f"A.{A}")',
        ],
    ),
}

if __name__ == "__main__":
    fuzz(*TARGETS[sys.argv[1]], gt.GameplayTagError)
