"""The tags that most tests play with, and a model of them that is too simple to be wrong."""

import operator
from pathlib import Path

from hypothesis import strategies as st

import gameplay_tags as gt

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"

STUNNED = "State.CrowdControl.Stunned"
ROOTED = "State.CrowdControl.Rooted"
NAMES = [
    *(STUNNED, ROOTED, "State.CrowdControl", "State", "State.Dead", "State.Stun"),
    *("Class.Mage", "Class.Cleric", "Team.Enemy", "Team.Player", "Effect.Chill", "Effect"),
]
COMPARISONS = {
    ">=": operator.ge,
    ">": operator.gt,
    "<=": operator.le,
    "<": operator.lt,
    "==": operator.eq,
    "!=": operator.ne,
}


def bake(*names):
    registry = gt.TagRegistry()
    registry.register(names or NAMES)
    return registry.bake()


def names(tags):
    return [tag.name for tag in tags]


def total(counts, name):
    return sum(n for held, n in counts.items() if held == name or held.startswith(name + "."))


tag_names = st.sampled_from(NAMES)
tag_lists = st.lists(tag_names, max_size=6)
query_specs = st.recursive(
    st.one_of(
        st.tuples(st.just("has"), tag_names),
        st.tuples(st.just("exact"), tag_names),
        st.tuples(
            st.just("count"),
            tag_names,
            st.sampled_from(list(COMPARISONS)),
            st.integers(0, 3),
            st.booleans(),
        ),
    ),
    lambda inner: st.tuples(st.sampled_from(["all", "any", "none"]), st.lists(inner, max_size=4)),
    max_leaves=12,
)


def build(spec):
    match spec:
        case ("has", name):
            return gt.all_of(name)
        case ("exact", name):
            return gt.exact(name)
        case ("count", name, comparison, number, exact):
            return gt.count_of(name, comparison, number, exact=exact)
        case (kind, children):
            return getattr(gt, f"{kind}_of")(*map(build, children))


def holds(spec, counts):
    match spec:
        case ("has", name):
            return total(counts, name) > 0
        case ("exact", name):
            return counts.get(name, 0) > 0
        case ("count", name, comparison, number, exact):
            count = counts.get(name, 0) if exact else total(counts, name)
            return COMPARISONS[comparison](count, number)
        case (kind, children):
            answers = [holds(child, counts) for child in children]
            return {"all": all(answers), "any": any(answers), "none": not any(answers)}[kind]
