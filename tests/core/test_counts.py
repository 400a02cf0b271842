import copy
import itertools
import operator
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gameplay_tags as gt
from tests.vocabulary import NAMES, ROOTED, STUNNED, tag_lists, total

pytestmark = pytest.mark.usefixtures("registry")
ANY = gt.TagEvent.ANY_COUNT_CHANGE
EVERY_NAME = sorted({*NAMES, "Class", "Team"})
STEPS = [
    "add",
    "remove",
    "add_all",
    "remove_all",
    "grant",
    "replace",
    "release",
    "restore",
    "clear",
    "subtree",
    "set",
]


@pytest.fixture
def counts(registry):
    return gt.TagCountContainer()


def record(counts, tag=None, event=gt.TagEvent.NEW_OR_REMOVED):
    heard = []
    counts.subscribe(lambda changed, n: heard.append((changed.name, n)), tag, event)
    return heard


@given(st.lists(st.tuples(st.sampled_from(STEPS), tag_lists.filter(bool)), max_size=25))
def test_counts_and_events_agree_with_a_naive_model(steps):
    counts, plain, grants = gt.TagCountContainer(), Counter(), []
    flips, changes = record(counts), record(counts, event=ANY)
    before = dict.fromkeys(EVERY_NAME, 0)
    for step, tags in steps:
        argument, wanted = (tags, Counter(tags)) if "_all" in step else (tags[0], Counter(tags[:1]))
        if step.startswith("add"):
            getattr(counts, step)(argument)
            plain += wanted
        elif step.startswith("remove") and wanted <= plain:
            getattr(counts, step)(argument)
            plain -= wanted
        elif step.startswith("remove"):
            with pytest.raises(gt.TagCountError):
                getattr(counts, step)(argument)
        elif step == "grant":
            grants.append((counts.grant(tags), Counter(tags)))
        elif step == "replace" and grants:
            grants[0][0].replace(tags)
            grants[0] = grants[0][0], Counter(tags)
        elif step == "release" and grants:
            grants.pop(len(tags) % len(grants))[0].release()
        elif step == "restore":
            counts.restore(plain := Counter(tags))
        elif step == "clear":
            counts.clear()
            plain = Counter()
        elif step == "subtree":
            counts.remove_subtree(tags[0])
            plain = Counter({name: n for name, n in plain.items() if not total({name: n}, tags[0])})
        elif step == "set":
            counts.set_count(tags[0], len(tags) - 1)
            plain[tags[0]] = len(tags) - 1
        exact = sum((held for _, held in grants), +plain)
        after = {name: total(exact, name) for name in EVERY_NAME}
        assert counts.to_dict() == +plain
        assert {tag.name: counts.count_exact(tag) for tag in counts} == exact
        assert {name: counts.count(name) for name in EVERY_NAME} == after
        assert [tag.name for tag in counts.with_parents()] == [n for n in after if after[n]]
        assert changes == [(name, n) for name, n in after.items() if n != before[name]]
        assert flips == [(name, n) for name, n in after.items() if bool(n) != bool(before[name])]
        flips.clear()
        changes.clear()
        before = after


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_stun_outlives_all_but_the_last_of_its_grants(counts, order):
    grants = [counts.grant(STUNNED, source=n) for n in range(3)]
    for position, n in enumerate(order):
        assert counts.holders("State") == sorted(order[position:])
        grants[n].release()
        grants[n].release()
    assert counts.with_parents() == []


def test_plain_operations_never_take_from_a_grant(counts):
    counts.grant(STUNNED, source="Frost Nova")
    with pytest.raises(gt.TagCountError, match="Frost Nova"):
        counts.remove(STUNNED)
    counts.discard(STUNNED)
    counts.restore({})
    assert (counts.count(STUNNED), counts.to_dict()) == (1, {})


def test_overflow_of_a_tag_or_its_parent_changes_nothing(counts):
    counts.set_count(STUNNED, 2**31 - 1)
    for change in (counts.add, counts.grant, lambda tag: counts.add_all(["Team.Enemy", tag])):
        for tag in (STUNNED, ROOTED):
            with pytest.raises(gt.TagCountError, match="2,147,483,647"):
                change(tag)
    assert (counts.to_dict(), counts.count("State")) == ({STUNNED: 2**31 - 1}, 2**31 - 1)
    assert counts.grants() == []


def test_bad_counts_and_mappings_are_refused(counts):
    with pytest.raises(TypeError, match="restore"):
        counts.add_all({STUNNED: 2})
    with pytest.raises(gt.TagCountError):
        counts.set_count(STUNNED, -1)
    for count in (1.0, "1", True, None):
        with pytest.raises(TypeError):
            counts.restore({STUNNED: count})


def test_listener_order_for_one_tag(counts):
    heard = []
    for label, tag, event in [
        ("every tag, count", None, ANY),
        ("this tag, count", "Effect", ANY),
        ("every tag", None, gt.TagEvent.NEW_OR_REMOVED),
        ("this tag", "Effect", gt.TagEvent.NEW_OR_REMOVED),
        ("this tag, later", "Effect", gt.TagEvent.NEW_OR_REMOVED),
    ]:
        counts.subscribe(lambda *_, label=label: heard.append(label), tag, event)
    counts.add("Effect")
    assert heard == [
        "this tag",
        "this tag, later",
        "every tag",
        "this tag, count",
        "every tag, count",
    ]


def test_a_listener_on_a_parent_hears_children_after_the_whole_change(counts):
    seen = []
    counts.subscribe(lambda tag, n: seen.append((n, counts.has("Team.Enemy"))), "State")
    counts.add_all([STUNNED, ROOTED, "Team.Enemy"])
    assert seen == [(2, True)]


def test_cancelling_and_subscribing_during_a_round(counts):
    late = []
    counts.subscribe(lambda *_: (second.cancel(), late.append(record(counts))), "State")
    second = counts.subscribe(lambda *_: late.append("cancelled, yet called"))
    counts.add(STUNNED)
    assert late == [[]]


def test_failures_do_not_stop_other_listeners_and_come_as_one_flat_group(counts):
    other = gt.TagCountContainer()
    other.subscribe(lambda *_: {}["key"], "Effect")
    counts.subscribe(lambda *_: 1 / 0, "Effect")
    counts.subscribe(lambda *_: other.add("Effect"), "Effect")
    heard = record(counts)
    with pytest.raises(ExceptionGroup) as caught:
        counts.add("Effect")
    assert [type(error) for error in caught.value.exceptions] == [ZeroDivisionError, KeyError]
    assert heard == [("Effect", 1)]


@pytest.mark.parametrize("method", ["add", "remove", "add_all", "grant", "discard"])
def test_changing_a_container_from_its_own_callback_points_to_defer(counts, method):
    counts.subscribe(lambda *_: getattr(counts, method)("Effect"))
    with pytest.RaisesGroup(pytest.RaisesExc(gt.ReentrancyError, match="defer")):
        counts.add("Effect")
    assert (counts.count("Effect"), counts.grants()) == (1, [])


def test_deferred_changes_are_each_delivered_once_and_in_order(counts):
    other, heard = gt.TagCountContainer(), record(counts)
    counts.subscribe(lambda *_: other.add("Effect"), "Effect")
    other.subscribe(lambda *_: [gt.defer(lambda t=t: counts.add(t)) for t in ("Team", "Class")])
    counts.add("Effect.Chill")
    assert [name for name, _ in heard] == ["Effect", "Effect.Chill", "Team", "Class"]
    gt.defer(counts.clear)
    assert len(counts) == 0


def test_an_endless_chain_ends_in_a_clear_error(counts):
    flip = counts.subscribe(
        lambda tag, n: gt.defer(lambda: (counts.remove if n else counts.add)(tag))
    )
    with pytest.raises(gt.ReentrancyError, match="kept deferring"):
        counts.add("Effect")
    flip.cancel()
    gt.defer(counts.clear)
    assert len(counts) == 0


def test_an_endless_chain_still_releases_its_grants(counts):
    other = gt.TagCountContainer()

    def flip(tag, n):
        gt.defer(lambda: (counts.remove if n else counts.add)(tag))
        other.grant(STUNNED).release()

    counts.subscribe(flip)
    with pytest.raises(gt.ReentrancyError):
        counts.add("Effect")
    assert len(other) == 0


def test_a_release_inside_a_callback_waits_for_the_round(counts):
    grant, during = counts.grant([STUNNED, ROOTED]), []
    counts.subscribe(lambda *_: (grant.release(), during.append(len(counts))), "State.Dead")
    counts.add("State.Dead")
    assert (during, counts.to_names()) == ([3], ["State.Dead"])


def test_a_grant_whose_listener_fails_is_undone(counts):
    counts.subscribe(lambda *_: 1 / 0, STUNNED)
    with pytest.RaisesGroup(ZeroDivisionError, ZeroDivisionError):
        counts.grant([STUNNED, "Effect.Chill"])
    assert (counts.with_parents(), counts.grants()) == ([], [])


def test_an_interrupt_in_a_listener_leaves_the_container_usable(counts):
    def interrupt(*_):
        raise KeyboardInterrupt

    with counts.subscribe(interrupt), pytest.raises(KeyboardInterrupt):
        counts.add("Effect")
    with counts.grant(STUNNED):
        counts.remove("Effect")
    assert len(counts) == 0


def test_a_watcher_starts_with_the_present_value_and_hears_only_flips(counts):
    heard = []
    counts.watch("exact(Effect) | Effect.Chill >= 2", heard.append)
    for state in ({"Effect.Chill": 1}, {"Effect": 1}, {"Effect.Chill": 2}, {"Effect.Chill": 1}):
        counts.restore(state)
    assert heard == [False, True, False]


@pytest.mark.parametrize("in_place", [operator.ior, operator.iand, operator.isub, operator.ixor])
def test_an_in_place_operator_never_swaps_a_mutable_container_for_another(in_place):
    with pytest.raises(gt.ArgumentTypeError, match="add_all"):
        in_place(gt.TagCountContainer("Team"), ["Team", "State"])
    tags = gt.TagContainer(["Team", "Effect"])
    assert in_place(tags, ["Team", "State"]) is tags
    assert set(tags.to_names()) == in_place({"Team", "Effect"}, {"Team", "State"})


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, gt.TagCountContainer])
def test_every_copy_has_the_granted_counts_as_plain_ones(duplicate):
    tags = gt.TagCountContainer(["Team", "Team"])
    tags.grant(STUNNED)
    assert duplicate(tags).to_dict() == {STUNNED: 1, "Team": 2}


@pytest.mark.parametrize("kind", [gt.TagContainer, gt.TagCountContainer])
def test_set_uses_a_tag_as_a_flag(kind):
    tags = kind()
    for on in (True, True, False, False, True):
        tags.set(STUNNED, on)
        assert tags.count("State") == int(on)


def test_a_watcher_hears_each_flip_and_may_change_its_own_container():
    tags, heard = gt.TagCountContainer(), []

    def shake_off(stunned):
        heard.append(stunned)
        tags.discard(STUNNED)

    tags.watch(STUNNED, shake_off)
    tags.add(STUNNED)
    assert (heard, len(tags)) == ([False, True, False], 0)


def test_an_observer_hears_first_and_outlives_the_games_listeners():
    tags, heard = gt.TagCountContainer(), []
    tags.on_change(lambda: heard.append("game"))
    tags.observe(lambda changed: heard.append(sorted(map(str, changed))))
    tags.add("Team.Enemy")
    tags.unsubscribe_all()
    tags.clear()
    assert heard == [["Team", "Team.Enemy"], "game", ["Team", "Team.Enemy"]]


def test_an_async_listener_is_refused():
    async def listener(*_):
        pass

    tags = gt.TagCountContainer()
    for listen in (tags.subscribe, tags.on_change, lambda callback: tags.watch("Team", callback)):
        with pytest.raises(gt.ArgumentTypeError, match="async"):
            listen(listener)
