import contextlib
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gameplay_tags.abilities import Formula, RuleError, names_in_formula

VALUES = {"a": 1.5, "b": -4.0}
ARITHMETIC = st.recursive(
    st.sampled_from(["a", "b", "2", "0.5", "1e2", ".25", "0"]),
    lambda inner: st.one_of(
        st.builds("{} {} {}".format, inner, st.sampled_from("+-*/"), inner),
        st.builds("{}({})".format, st.sampled_from(["", "-", "+"]), inner),
        st.builds("{}({}, {})".format, st.sampled_from(["min", "max"]), inner, inner),
    ),
    max_leaves=12,
)


@given(ARITHMETIC)
def test_a_formula_gives_what_python_does(text):
    formula = Formula(text)
    numbers = [VALUES[one.name] for one in formula.inputs]
    try:
        expected = eval(text, dict(VALUES))
    except ZeroDivisionError:
        with pytest.raises(RuleError, match="divides by zero"):
            formula.evaluate(numbers)
    else:
        assert formula.evaluate(numbers) == pytest.approx(expected)


@settings(max_examples=1500)
@given(
    st.lists(st.sampled_from([*"a1.e+-*/(), \n'é[_", "min", "source.", "if", "**"])), st.booleans()
)
def test_any_text_is_a_formula_or_a_rule_error(pieces, own):
    with contextlib.suppress(RuleError):
        formula = Formula("".join(pieces), own=own)
        assert math.isfinite(formula.evaluate([2.0] * len(formula.inputs)))
        assert [name for name, _ in names_in_formula(formula.text, own=own)] == list(formula.names)


def test_any_tag_can_be_named_even_where_python_would_refuse_it():
    text = " source.Slot.2H +\n target.Stat.class * source.ﬁre.状态"
    assert Formula(text).names == ("Slot.2H", "Stat.class", "ﬁre.状态")
    assert all(text.startswith(name, at) for name, at in names_in_formula(text))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("__import__('os')", "column 12"),
        ("sqrt(1)", "only functions"),
        ("min(1)", "Write min"),
        ("2 // 3", "column 1: A formula has"),
        ("1,5", "column 1: A formula has"),
        ("30%", 'column 3: "%" is not allowed'),
        ("2 *", "is missing"),
        ("", "is missing"),
        ("Stat.Power * 2", "source.Stat.Power or target.Stat.Power"),
        ("1" + " " * 1000, "The limit is 1,000"),
        ("-" * 65 + "1", "more than 64"),
        ("-" * 999 + "1", "more than 64"),
        ("(" * 499 + "1" + ")" * 499, "more than 64"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_formula_says_where_and_why(text, message):
    with pytest.raises(RuleError, match=message):
        Formula(text)


def test_a_formula_at_its_limits_is_allowed():
    assert Formula(("-" * 64 + "1").ljust(1000)).evaluate([]) == 1
