"""The expected values are what the Unity package's core returned for these inputs."""

import json

import pytest

import gameplay_tags as gt
from tests.vocabulary import DATA, names

FOLDER = DATA / "conformance"
CAUSES = {
    "count_larger_than_rows": "count is larger",
    "count_over_limit": "limit is 1 to 65,535",
    "description_too_long": "too long",
    "duplicate_name": "duplicate",
    "empty": "empty",
    "invalid_name": "position",
    "invalid_utf8": "UTF-8",
    "missing_hash": "hash is missing",
    "negative_count": "count is -",
    "padded_length": "padded",
    "trailing_byte": "trailing",
    "truncated_row": "truncated",
    "unknown_flag": "unknown flags",
    "wrong_hash": "hash does not match",
    "wrong_signature": "signature",
    "zero_count": "count is 0",
}


def read(name):
    return json.loads((FOLDER / name).read_bytes())


@pytest.fixture(params=["ascii", "unicode"])
def suite(request, empty):
    expected = read(f"{request.param}.json") | {"baked": FOLDER / f"{request.param}.bytes"}
    empty.register(gt.TagDefinition(**row) for row in expected["definitions"])
    return expected


def test_names_are_valid_exactly_when_they_are_in_unity(empty):
    for case in read("names.json"):
        if case["valid"]:
            empty.register(case["name"])
            assert gt.request(case["name"]).stable_id == int(case["stable_id"], 16)
        else:
            with pytest.raises(gt.InvalidTagNameError):
                empty.register(case["name"])


def test_baked_bytes_load_and_bake_back_unchanged(suite):
    data = suite["baked"].read_bytes()
    with gt.use_registry(gt.TagRegistry()) as registry:
        registry.load_baked(data)
        found = [
            {
                "name": t.name,
                "index": t.runtime_index,
                "stable_id": f"{t.stable_id:016x}",
                "flags": t.flags,
            }
            for t in registry.snapshot
        ]
    assert found == suite["tags"]
    assert registry.bake() == data


def test_definitions_give_the_same_names_and_hashes(suite, empty):
    assert names(empty.snapshot) == [tag["name"] for tag in suite["tags"]]
    assert empty.snapshot.manifest_hash == int(suite["registry_manifest_hash"], 16)
    empty.add_redirects(suite["redirects"])
    assert empty.snapshot.registry_manifest_hash == int(suite["registry_manifest_hash"], 16)
    assert empty.snapshot.manifest_hash == int(suite["manifest_hash"], 16)
    assert empty.snapshot.redirects == suite["resolved_redirects"]


def test_pairs(suite):
    for case in suite["pairs"]:
        a, b = gt.request(case["a"]), case["b"]
        assert a.is_child_of(b) == case["a_is_child_of_b"]
        assert a.is_parent_of(b) == case["a_is_parent_of_b"]
        assert a.shared_depth(b) == case["shared_depth"]


@pytest.mark.parametrize("kind", [gt.TagContainer, gt.FrozenTagContainer, gt.TagCountContainer])
def test_containers(suite, kind):
    for case in suite["containers"]:
        a, b = kind(case["a"]), kind(case["b"])
        assert names(a.with_parents()) == case["a_with_parents"]
        for method in ("has_all", "has_any", "has_all_exact", "has_any_exact"):
            assert getattr(a, method)(b) == getattr(a, method)(case["b"]) == case[method]
        results = {"union": a | b, "intersection": a & b, "only_in_a": a - b, "only_in_b": b - a}
        for key, result in results.items():
            assert result.to_names() == case[key]


def test_queries(suite):
    def build(node):
        return getattr(gt, node["op"] + "_of")(
            *node.get("tags", ()), *map(build, node.get("children", ()))
        )

    for entry in suite["queries"]:
        query = build(entry["query"])
        for case in entry["cases"]:
            assert query.matches(gt.TagContainer(case["tags"])) is case["matches"]


@pytest.mark.parametrize("trace", [0, 1, -1])
def test_count_traces(suite, trace):
    counts, events = gt.TagCountContainer(), []
    counts.subscribe(
        lambda tag, n: events.append(["count_change", tag.name, n]),
        event=gt.TagEvent.ANY_COUNT_CHANGE,
    )
    counts.subscribe(lambda tag, n: events.append(["new_or_removed", tag.name, n]))
    for step in suite["count_traces"][trace]:
        events.clear()
        method = getattr(counts, step["op"].replace("batch", "all"))
        arguments = [step["tags"]] if "batch" in step["op"] else step["tags"]
        if step["refused"]:
            with pytest.raises(gt.TagCountError):
                method(*arguments)
        else:
            method(*arguments)
        assert events == step["events"]
        assert counts.to_dict() == step["explicit"]
        assert {tag.name: counts.count(tag) for tag in counts.with_parents()} == step["total"]


def test_leaves_alone_in_any_order_load_with_their_parents(empty):
    empty.load_baked((FOLDER / "leaves_only_unsorted.bytes").read_bytes())
    assert len(empty.snapshot) == 5


@pytest.mark.parametrize("path", sorted((FOLDER / "refused").iterdir()), ids=lambda path: path.stem)
def test_corrupt_bytes_are_refused_with_the_cause(registry, path):
    before = registry.snapshot
    with pytest.raises(gt.BakedDataError, match=CAUSES[path.stem]):
        registry.load_baked(path.read_bytes())
    assert registry.snapshot is before
