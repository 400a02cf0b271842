import pickle
from collections import Counter

import pytest
from hypothesis import given, settings

import gameplay_tags as gt
from tests.vocabulary import STUNNED, bake, build, holds, names, query_specs, tag_lists

pytestmark = pytest.mark.usefixtures("registry")
parse = gt.TagQuery.parse


@settings(max_examples=400)
@given(query_specs, tag_lists)
def test_queries_and_their_explanations_agree_with_a_naive_model(spec, tags):
    query, owned, expected = build(spec), gt.TagCountContainer(tags), holds(spec, Counter(tags))
    assert query.matches(owned) is expected
    assert (~query).matches(owned) is not expected
    explanation = query.explain(owned)
    assert bool(explanation) is expected
    assert not any(parse(failure.condition).matches(owned) for failure in explanation.failures)


@settings(max_examples=300)
@given(query_specs)
def test_text_and_pickles_give_back_an_equal_query(spec):
    query = build(spec)
    assert parse(str(query)) == pickle.loads(pickle.dumps(query)) == query
    assert hash(parse(str(query))) == hash(query)


@given(query_specs, tag_lists, tag_lists)
def test_requirements_add_up_several_containers(spec, first, second):
    rule, both = gt.TagRequirements(query=build(spec)), Counter(first + second)
    containers = gt.TagCountContainer(first), gt.TagCountContainer(second)
    assert rule.matches(*containers) is bool(rule.explain(*containers)) is holds(spec, both)


def test_text_operators_and_functions_build_the_same_query():
    built = gt.all_of(gt.any_of("Class.Mage", "Class.Cleric"), gt.none_of(gt.request(STUNNED)))
    assert built == parse(f"(Class.Mage|Class.Cleric) &\n! {STUNNED}")
    assert built == ("Class.Mage" | gt.all_of("Class.Cleric")) & ~gt.all_of([STUNNED])
    assert parse("A | B & !C") == gt.any_of("A", gt.all_of("B", gt.none_of("C")))


def test_words_of_the_syntax_are_still_valid_tag_names(registry):
    registry.register(["exact", "all", "3", "not"])
    assert parse("exact(exact) & all & 3 >= 1 & !not").matches(
        gt.TagContainer(["exact", "all", "3"])
    )


def test_a_wide_query_agrees_with_a_narrow_one(registry):
    wide = [f"Wide.T{n}" for n in range(40)]
    registry.register([*wide, "Wide.T39.Child"])
    for held, expected in [([], False), (["Wide.T39.Child"], True), (["Effect"], True)]:
        owned = gt.TagContainer(held)
        assert gt.any_of(wide, gt.exact("Effect")).matches(owned) is expected
        assert gt.none_of(wide, gt.exact("Effect")).matches(owned) is not expected
        assert not gt.all_of(wide).matches(owned)


def test_a_wide_query_sees_a_tag_that_is_registered_after_its_first_use(registry):
    wide = [f"Wide.T{n}" for n in range(40)]
    registry.register(wide)
    query = gt.any_of(wide)
    assert not query.matches(gt.TagContainer("State"))
    registry.register("Wide.T7.Late.Arrival")
    assert query.matches(gt.TagContainer("Wide.T7.Late.Arrival"))


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("", 1, "a tag name"),
        ("A & ", 5, "found the end"),
        ("A && B", 4, "a tag name"),
        ("(A | B", 7, r'"\)"'),
        ("A and B", 3, 'Write "&"'),
        ("not A", 5, 'Write "!"'),
        ("A >= many", 6, "a number"),
        ("A >= 9999999999999999", 6, "a number"),
        ("A & B-C", 5, "U\\+002D"),
        ("__import__('os')", 11, '"&" or "|"'),
    ],
)
def test_a_syntax_error_points_at_its_column(text, column, cause):
    with pytest.raises(gt.QueryError, match=cause) as caught:
        parse(text)
    assert caught.value.column == column
    assert str(caught.value).splitlines()[-1] == " " * (column + 1) + "^"


def test_names_bind_at_first_use_and_again_after_a_reload(empty):
    query = parse("Old | Other")
    matches = query.matches
    with pytest.raises(gt.UnknownTagError) as caught:
        matches(gt.TagContainer())
    assert caught.value.names == ("Old", "Other")
    empty.load_baked(bake("Old", "Other"))
    assert matches(gt.TagContainer("Old"))
    empty.load_baked(gt.BakedTags(bake("New", "Other"), redirects=(gt.TagRedirect("Old", "New"),)))
    assert matches(gt.TagContainer("New"))
    assert query != parse("New | Other")


def test_a_misspelt_name_raises_even_where_it_cannot_matter():
    for text in ("any() & State.Typo", "!State | State.Typo"):
        with pytest.raises(gt.UnknownTagError):
            parse(text).matches(gt.TagContainer())


def test_a_query_refuses_what_is_not_a_container_or_a_tag():
    with pytest.raises(TypeError, match="container"):
        gt.all_of().matches(["State"])
    with pytest.raises(TypeError):
        gt.all_of(None)


def test_explain_names_what_is_missing_and_what_blocks():
    query = parse("(Class.Mage | Class.Cleric) & !State & Effect.Chill < 2 & Team")
    why = query.explain(gt.TagCountContainer([STUNNED, "Effect.Chill", "Effect.Chill", "Team"]))
    assert names(why.missing) == ["Class.Mage", "Class.Cleric"]
    assert names(why.blocking) == [STUNNED, "Effect.Chill"]
    assert str(why) == (
        f"Needs Class.Mage or Class.Cleric; blocked by {STUNNED}; "
        "needs fewer than 2 Effect.Chill (has 2)."
    )


def test_requirements_need_all_required_and_no_blocked_tag():
    rule = gt.TagRequirements(["Class.Mage", "Team"], "State", "!Effect")
    assert rule.matches(gt.TagContainer("Class.Mage"), gt.TagContainer("Team.Enemy"))
    for held in (["Team"], ["Class.Mage", "Team", STUNNED], ["Class.Mage", "Team", "Effect"]):
        assert not rule.matches(gt.TagContainer(held))
    with pytest.raises(TypeError):
        gt.TagRequirements(required=[gt.none_of("State")])
    assert gt.TagRequirements().matches(gt.TagContainer())
    assert pickle.loads(pickle.dumps(rule)) == rule


@pytest.mark.parametrize(
    "form",
    ["Team & !State", gt.TagQuery.parse("Team & !State"), gt.TagRequirements("Team", "State")],
)
def test_whatever_takes_a_query_takes_each_form_of_one(registry, form):
    index, heard = gt.TagIndex(), []
    index.add("orc", orc := gt.TagCountContainer("Team.Enemy"))
    orc.watch(form, heard.append)
    always = gt.all_of()
    built = [gt.all_of(form), gt.any_of([form]), always & form, form & always]
    for query in [*built, gt.TagRequirements(query=form)]:
        assert (query.matches(orc), query.matches(gt.TagContainer())) == (True, False)
    assert (index.find(form), index.count(form), heard) == (["orc"], 1, [True])


def test_a_kept_matches_function_follows_another_registry(registry):
    query = gt.all_of("Team.Enemy", "Team")
    before_use = query.matches
    assert query.matches(gt.TagContainer("Team.Enemy"))
    after_use, other = query.matches, gt.TagRegistry()
    other.register("Team.Foe")
    other.add_redirects({"Team.Enemy": "Team.Foe"})
    del query
    with gt.use_registry(other):
        assert before_use(gt.TagContainer("Team.Foe"))
        assert after_use(gt.TagContainer("Team.Foe"))
