import gc
import itertools
import random
import tracemalloc
import weakref
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gameplay_tags as gt
from tests.vocabulary import NAMES, STUNNED, bake, build, holds, query_specs, tag_lists

pytestmark = pytest.mark.usefixtures("registry")
STEPS = ["set", "set", "add", "remove", "find", "find", "flush", "reload"]


@settings(max_examples=250)
@given(
    st.lists(query_specs, min_size=2, max_size=3),
    st.lists(st.tuples(st.sampled_from(STEPS), st.integers(0, 4), tag_lists), max_size=30),
)
def test_search_and_watchers_equal_testing_every_container(specs, steps):
    index, model, inside = gt.TagIndex(), {}, []
    index.watch(build(specs[0]), on_enter=inside.append, on_exit=inside.remove)

    def brute_force(spec):
        return [key for key, held in model.items() if holds(spec, held)]

    for step, key, tags in [*steps, ("find", 1, []), ("flush", 0, [])]:
        if step in ("set", "add") and key not in model:
            index.add(key, gt.TagCountContainer(tags))
            model[key] = Counter(tags)
        elif step == "set":
            model[key] = Counter(tags)
            index[key].restore(model[key])
        elif step == "add" and tags:
            index[key].add(tags[0])
            model[key][tags[0]] += 1
        elif step == "remove" and key in model:
            index.remove(key)
            del model[key]
        elif step == "find":
            spec = specs[key % len(specs)]
            assert index.find(build(spec)) == brute_force(spec)
            assert index.count(build(spec)) == len(brute_force(spec))
        elif step == "flush":
            index.flush()
            assert sorted(inside) == sorted(brute_force(specs[0]))
        elif step == "reload":
            gt.current_registry().reload()


def test_many_changes_and_more_queries_than_are_remembered():
    rng, index, inside = random.Random(1), gt.TagIndex(), set()
    containers = [gt.TagCountContainer(rng.sample(NAMES, 3)) for _ in range(900)]
    for key, counts in enumerate(containers):
        index.add(key, counts)
    standing = gt.none_of("Team.Enemy")
    index.watch(standing, inside.add, inside.remove)
    for n in range(200):
        for counts in rng.sample(containers, 300 if n % 20 == 0 else 3):
            counts.restore(Counter(rng.sample(NAMES, 3)))
        index.flush()
        for query in (gt.count_of(rng.choice(NAMES), "<", n) & "State", standing):
            assert index.find(query) == [k for k, c in enumerate(containers) if query.matches(c)]
        assert sorted(inside) == index.find(standing)
    assert len(index._answers) <= 128
    for key in range(800):
        index.remove(key)
    index.flush()
    expected = [key for key in range(800, 900) if standing.matches(containers[key])]
    assert sorted(inside) == index.find(standing) == expected


@pytest.mark.parametrize("seed", range(3))
def test_a_crowd_that_changes_spawns_and_dies_at_any_pace_is_found_in_order(registry, seed):
    # Tags from common to rare, because the index stores and lists each kind in its own way.
    odds = {"Most": 0.9, "Some.Here": 0.2, "Some.There": 0.1, "Few": 0.01, "Rare": 0.002}
    registry.register(list(odds))
    texts = ["Most & !Rare", "Some & !Rare", "Some & !Most", "Some.Here", "Few | Rare", "!Most"]
    texts += ["Some >= 2", "Most & Some < 1", "Few & !exact(Some.Here)", "exact(Some) | Rare"]
    rng, index, crowd, keys = random.Random(seed), gt.TagIndex(), {}, itertools.count()
    watched, inside = gt.TagQuery.parse("Some & !Few"), set()
    index.watch(watched, inside.add, inside.remove)

    def tags():
        return Counter(name for name in odds if rng.random() < odds[name])

    def brute_force(query):
        return [key for key, counts in crowd.items() if query.matches(counts)]

    for frame in range(60):
        changes, deaths, births = rng.choices([0, 0, 1, 5, 40, 500], k=3)
        for key in itertools.islice(keys, births if len(crowd) > 600 else 900):
            crowd[key] = gt.TagCountContainer(tags())
            index.add(key, crowd[key])
        for key in rng.sample(list(crowd), changes):
            crowd[key].restore(tags())
        if rng.random() < 0.5:
            assert index.count(watched) == len(brute_force(watched))
        for key in rng.sample(list(crowd), deaths):
            index.remove(key)
            del crowd[key]
        for text in rng.choices(texts, k=8):
            for query in map(gt.TagQuery.parse, (text, f"({text}) & Few < {frame + 2}")):
                assert index.find(query) == brute_force(query)
        if rng.random() < 0.5:
            index.flush()
            assert sorted(inside) == brute_force(watched)


def test_memory_does_not_grow_with_the_actors_that_have_come_and_gone():
    index, counts = gt.TagIndex(), gt.TagCountContainer(STUNNED)
    index.watch("State", on_exit=id)

    def memory_after(keys):
        for key in keys:
            index.add(key, counts)
            index.find("State")
            index.flush()
            index.remove(key)
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        early, late = memory_after(range(500)), memory_after(range(500, 3500))
    finally:
        tracemalloc.stop()
    assert late - early < 15_000


def test_a_watcher_hears_who_left_and_then_who_entered_in_the_order_of_adding():
    index, heard = gt.TagIndex(), []
    for key in range(300):
        index.add(key, gt.TagCountContainer([] if key == 0 else STUNNED))
    index.watch("State", lambda key: heard.append(("in", key)), heard.append)
    heard.clear()
    for key in range(299, 1, -1):
        index.remove(key)
    index.add(2, gt.TagCountContainer(STUNNED))
    index[1].clear()
    index[0].add(STUNNED)
    index.flush()
    assert heard == [*range(1, 300), ("in", 0), ("in", 2)]


def test_the_list_that_find_gives_is_the_callers_own():
    index = gt.TagIndex()
    for key in range(5):
        index.add(key, gt.TagCountContainer("State"))
    for query in ["State", "State", "State", "State & !Team", "State & !Class"]:
        found = index.find(query)
        assert found == [0, 1, 2, 3, 4]
        found.clear()


def test_an_unknown_key_is_named_in_the_error():
    index = gt.TagIndex()
    for use in (index.remove, index.__getitem__):
        with pytest.raises(KeyError, match="no key 'orc'"):
            use("orc")


def test_a_busy_container_is_followed_past_the_point_where_it_stops_reporting():
    index, counts = gt.TagIndex(), gt.TagCountContainer("Team.Enemy")
    index.add("orc", counts)
    assert index.find("Team") == ["orc"]
    for _ in range(50):
        counts.add(STUNNED)
    counts.restore({"Class.Mage": 1})
    assert (index.find("Team"), index.find("Team.Enemy"), index.find("Class")) == ([], [], ["orc"])


def test_none_of_finds_an_actor_with_no_tags():
    index, entered = gt.TagIndex(), []
    index.watch(gt.none_of("State"), entered.append)
    index.add("crate", gt.TagCountContainer())
    index.flush()
    assert entered == index.find(gt.none_of("State")) == ["crate"]


def test_find_is_current_inside_a_callback_and_watchers_hear_net_changes():
    index, counts, seen, entered = gt.TagIndex(), gt.TagCountContainer(), [], []
    index.add("orc", counts)
    index.watch("State", entered.append)
    counts.subscribe(lambda *_: seen.append(index.find("State")), STUNNED)
    counts.add(STUNNED)
    counts.remove(STUNNED)
    index.flush()
    assert (seen, entered) == ([["orc"], []], [])


def test_one_container_serves_two_indexes_and_a_dropped_index_lets_go():
    first, second, counts = gt.TagIndex(), gt.TagIndex(), gt.TagCountContainer()
    for index in (first, second):
        index.add("orc", counts)
        assert index.find("State") == []
    counts.add(STUNNED)
    assert first.find("State") == ["orc"]
    counts.add("Team")
    assert second.find("State & Team") == first.find("Team") == ["orc"]
    del index, second
    gc.collect()
    assert len(counts._logs) == 1


def test_a_removed_key_is_freed_at_once():
    class Key:
        pass

    index, key = gt.TagIndex(), Key()
    index.add(key, gt.TagCountContainer("State"))
    index.add("orc", gt.TagCountContainer("State"))
    for query in ["State", "State", "State & !Team"]:
        index.find(query)
    index.remove(key)
    reference = weakref.ref(key)
    del key
    assert reference() is None


def test_a_key_is_added_once():
    index = gt.TagIndex()
    index.add("orc", gt.TagCountContainer())
    with pytest.raises(ValueError, match="already"):
        index.add("orc", gt.TagCountContainer())


def test_a_watcher_whose_tag_was_dropped_does_not_silence_the_others(empty):
    empty.load_baked(bake("A", "B"))
    index, entered = gt.TagIndex(), []
    index.watch("A")
    index.watch("B", entered.append)
    empty.load_baked(bake("B"))
    index.add("orc", gt.TagCountContainer("B"))
    with pytest.RaisesGroup(gt.UnknownTagError):
        index.flush()
    assert entered == ["orc"]
