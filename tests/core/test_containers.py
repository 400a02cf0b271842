import copy
import pickle

import pytest
from hypothesis import given

import gameplay_tags as gt
from tests.vocabulary import NAMES, ROOTED, STUNNED, names, tag_lists, total

pytestmark = pytest.mark.usefixtures("registry")
KINDS = [gt.TagContainer, gt.FrozenTagContainer, gt.TagCountContainer]


def assert_is_the_set(container, model):
    assert container.to_names() == names(container) == sorted(model)
    for name in NAMES:
        assert container.count(name) == total(dict.fromkeys(model, 1), name)
        assert container.has(name) == (name in container) == (container.count(name) > 0)
        assert container.has_exact(name) == (name in model)


@pytest.mark.parametrize("kind", KINDS)
@given(a=tag_lists, b=tag_lists)
def test_set_algebra_agrees_with_python_sets(kind, a, b):
    left, right = kind(a), kind(b)
    assert_is_the_set(left | right, {*a} | {*b})
    assert_is_the_set(left & right, {*a} & {*b})
    assert_is_the_set(left - right, {*a} - {*b})
    assert_is_the_set(left ^ right, {*a} ^ {*b})
    assert_is_the_set(left.snapshot(), {*a})
    assert left.to_names() == sorted({*a})


@given(a=tag_lists, b=tag_lists, c=tag_lists, d=tag_lists)
def test_changes_in_place_agree_with_python_sets(a, b, c, d):
    container = gt.TagContainer(a)
    container |= b
    container -= c
    container &= d + a
    assert_is_the_set(container, ({*a, *b} - {*c}) & {*d, *a})


def test_set_laws_hold_for_empty_and_aliased_operands():
    a, nothing = gt.TagContainer([STUNNED]), gt.TagContainer()
    assert a | nothing == nothing | a == a | a == a & a == a
    assert a - a == a & nothing == nothing
    duplicate = copy.copy(a)
    duplicate |= duplicate
    duplicate -= duplicate
    assert (duplicate, a.to_names()) == (nothing, [STUNNED])


@pytest.mark.parametrize("kind", KINDS)
def test_a_misspelt_name_raises_even_when_the_answer_is_known(kind):
    owned = kind([STUNNED])
    for method in (owned.has_any, owned.has_all, owned.has_any_exact, owned.has_all_exact):
        with pytest.raises(gt.UnknownTagError):
            method([STUNNED, "Team.Enemy", "State.Typo"])
    assert (owned.has_all([]), owned.has_any([]), owned.has_all("State")) == (True, False, True)


@pytest.mark.parametrize("kind", KINDS)
def test_family_within_a_container(kind):
    owned = kind([STUNNED, "State.Dead", "Team.Enemy"])
    assert names(owned.parents_of(ROOTED)) == ["State", "State.CrowdControl"]
    assert names(owned.children_of("State")) == ["State.CrowdControl", "State.Dead"]
    assert names(owned.filter(["State.CrowdControl", "Team"])) == [STUNNED, "Team.Enemy"]


@pytest.mark.parametrize("kind", [gt.TagContainer, gt.TagCountContainer])
def test_exact_removal_and_subtree_removal_differ(kind):
    owned = kind([STUNNED, ROOTED, "State.Dead"])
    with pytest.raises(gt.TagCountError, match="remove_subtree"):
        owned.remove("State.CrowdControl")
    owned.discard("State.CrowdControl")
    assert len(owned) == 3
    owned.remove_subtree("State.CrowdControl")
    assert names(owned.with_parents()) == ["State", "State.Dead"]


def test_a_snapshot_is_hashable_and_does_not_follow_its_source():
    owned = gt.TagContainer([STUNNED, "Team.Enemy"])
    frozen = owned.snapshot()
    owned.clear()
    assert {frozen: 1}[gt.FrozenTagContainer(["Team.Enemy", STUNNED])] == 1
    assert pickle.loads(pickle.dumps(frozen)) == frozen
    assert owned <= frozen
    assert not frozen <= owned
