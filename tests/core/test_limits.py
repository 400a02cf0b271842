"""Each limit, at its value and just past it."""

import itertools
import json

import pytest

import gameplay_tags as gt
from gameplay_tags.formats.baked import write_baked


def nest(levels, kinds=(gt.all_of,)):
    query = gt.all_of("A", "A")
    for kind in itertools.islice(itertools.cycle(kinds), levels):
        query = kind(query, "A")
    return query


def redirects(registry, count):
    registry.add_redirects({f"Old{n}": f"Old{n + 1}" for n in range(count)})


LIMITS = {
    "name": (255, lambda r, n: r.register("A." + "b" * (n - 2))),
    "segments": (32, lambda r, n: r.register(".".join("A" * k) for k in range(1, n + 1))),
    "description": (
        4096,
        lambda r, n: r.register(gt.TagDefinition("A", "🔥" * 2048 + "x" * (n - 4096))),
    ),
    "tags": (65_535, lambda r, n: r.register(f"A.T{k}" for k in range(n - 1))),
    "attempts": (131_070, lambda r, n: r.register(itertools.repeat("A", n))),
    "redirects": (4096, redirects),
    "query levels": (32, lambda r, n: nest(n)),
    "query nodes": (1024, lambda r, n: gt.any_of(*[gt.all_of("A")] * (n - 1))),
    "query tags": (4096, lambda r, n: gt.any_of(["A"] * n)),
    "query tags in text": (4096, lambda r, n: gt.TagQuery.parse("|".join("A" * n))),
    "count": (2**31 - 1, lambda r, n: gt.count_of("A", "<", n)),
}


@pytest.mark.parametrize("name", LIMITS)
def test_the_limit_is_allowed_and_one_more_is_refused(empty, name):
    limit, attempt = LIMITS[name]
    with pytest.raises(gt.GameplayTagError, match=f"{limit:,}"):
        attempt(empty, limit + 1)
    assert empty.snapshot.generation == 0
    attempt(empty, limit)


def test_endless_input_is_refused_and_not_drained(empty):
    endless = (f"T{n}" for n in itertools.count())
    for attempt in (
        empty.register,
        gt.any_of,
        lambda names: empty.add_redirects((n, "A") for n in names),
    ):
        with pytest.raises(gt.GameplayTagError, match="more than"):
            attempt(endless)


@pytest.mark.parametrize("kinds", [(gt.none_of,), (gt.all_of, gt.any_of), (gt.none_of, gt.all_of)])
def test_the_deepest_query_runs_and_parses_back(empty, kinds):
    empty.register("A")
    query = nest(32, kinds)
    assert gt.TagQuery.parse(str(query)) == query
    python = {gt.all_of: all, gt.any_of: any, gt.none_of: lambda values: not any(values)}
    for held in (True, False):
        expected = held
        for kind in itertools.islice(itertools.cycle(kinds), 32):
            expected = python[kind]([expected, held])
        owned = gt.TagContainer("A" if held else ())
        assert (query.matches(owned), not query.explain(owned).failures) == (expected, expected)


def test_the_widest_query_runs_and_a_long_chain_of_operators_is_one_level(empty):
    empty.register("A")
    assert gt.all_of([gt.exact("A")] * 4096).matches(gt.TagContainer("A"))
    query = gt.all_of("A")
    for _ in range(100):
        query &= "A"
    assert query.matches(gt.TagContainer("A"))


@pytest.mark.parametrize(
    "text", ["(" * 10_000 + "A", "!" * 10_000 + "A", "all()&" * 10**6], ids=len
)
def test_deep_or_endless_query_text_is_refused(text):
    with pytest.raises(gt.QueryError, match="more than"):
        gt.TagQuery.parse(text)


def test_source_size_and_number_of_files(empty, tmp_path):
    for n in range(256):
        (tmp_path / f"{n}.json").write_text(
            json.dumps({"tags": {f"T{n}": {}}}).ljust(0 if n else 8 * 2**20)
        )
    empty.add_catalog(*gt.folder_catalogs(tmp_path))
    assert len(empty.snapshot) == 256
    with (tmp_path / "0.json").open("a") as file:
        file.write(" ")
    with pytest.raises(gt.RegistryError, match="limit of 8 MiB"):
        empty.reload()
    (tmp_path / "extra.json").touch()
    with pytest.raises(gt.RegistryError, match="limit is 256"):
        gt.folder_catalogs(tmp_path)


def test_baked_size(empty):
    rows = [(f"T{n:04}", "x" * 4084, 0) for n in range(8192)]
    rows[0] = ("T0000", "x" * 4068, 0)
    data = write_baked(rows)
    assert len(data) == 32 * 2**20
    with pytest.raises(gt.BakedDataError, match="limit of 32 MiB"):
        empty.load_baked(data + b"\0")
    empty.load_baked(data)
    empty.register("More")
    with pytest.raises(gt.BakedDataError, match="limit of 32 MiB"):
        empty.bake()
