import copy
import enum
import pickle

import pytest

import gameplay_tags as gt
from tests.vocabulary import STUNNED, bake, names


def test_a_handle_is_interned_and_knows_its_family(registry):
    tag = gt.request(STUNNED)
    assert tag is gt.request(tag) is gt.request_by_id(tag.stable_id)
    assert (tag.label, tag.depth, tag.parent.parent.parent) == ("Stunned", 3, None)
    assert names(gt.request("State").children) == ["State.CrowdControl", "State.Dead", "State.Stun"]
    assert tag.matches("State")
    assert tag.matches(tag)
    assert not tag.is_child_of(tag)


def test_a_name_that_starts_alike_is_no_parent(registry):
    registry.register("State.Stunned")
    assert not gt.request("State.Stunned").matches("State.Stun")
    assert not gt.TagContainer("State.Stunned").has("State.Stun")


def test_handles_pickle_and_copy_by_name_and_cannot_change(registry):
    tag = gt.request(STUNNED)
    assert tag is pickle.loads(pickle.dumps(tag)) is copy.copy(tag) is copy.deepcopy(tag)
    with pytest.raises(AttributeError):
        tag.name = "Other"
    with pytest.raises(TypeError, match="request"):
        gt.GameplayTag("State")


@pytest.mark.parametrize("typo", ["State.Dea", "state.dead", "Stat.Dead", "Dead", "State. Dead"])
def test_a_misspelt_name_raises_and_suggests(registry, typo):
    with pytest.raises(gt.UnknownTagError, match=r'Did you mean "State\.Dead"'):
        gt.request(typo)
    assert gt.try_request(typo) is None


@pytest.mark.parametrize("wrong", [None, 3, b"State", 1.5])
def test_other_types_raise_type_error(registry, wrong):
    tags = gt.TagCountContainer()
    for call in (gt.request, gt.try_request, tags.has, tags.add, tags.remove, tags.has_any):
        with pytest.raises(TypeError):
            call(wrong)


def test_a_string_enum_works_as_a_name(empty):
    class Names(enum.StrEnum):
        HIT = "Event.EnumHit"

    empty.register(Names)
    assert type(gt.request(Names.HIT).name) is str


def test_a_message_shows_control_characters_as_text(registry):
    with pytest.raises(gt.InvalidTagNameError) as caught:
        gt.request("A\x1b[31m")
    assert "\x1b" not in str(caught.value)


def test_declarations_and_references_work_in_any_order(python):
    code = f"""
        EARLY = gt.reference("Native.Early")
        assert gt.declare("Native.Early", "First") is EARLY
        DEAD = gt.reference("State.Dead")
        query = gt.all_of(DEAD)
        registry = gt.current_registry()
        registry.load_baked({bake()!r})
        LATE = gt.reference("Native.Late")
        assert gt.declare("Native.Late") is LATE
        registry.reload(); registry.reset()
        assert query.matches(gt.TagContainer([DEAD, EARLY, LATE]))
        print(EARLY.description, len(gt.TagRegistry().snapshot))
        print(*gt.TagRegistry(declared=True).snapshot)
    """
    assert python(code=code).split() == ["First", "0", "Native", "Native.Early", "Native.Late"]


def test_a_misspelt_reference_stops_the_load_and_is_never_false(python):
    code = f"""
        DEAD = gt.reference("State.Ded")
        for use in (lambda: gt.current_registry().load_baked({bake()!r}),
                    lambda: gt.TagContainer().has(DEAD)):
            try:
                use()
            except gt.UnknownTagError as error:
                print(error)
    """
    load, use = python(code=code).splitlines()
    assert load.startswith("<string>:3:")
    assert 'Did you mean "State.Dead"' in load
    assert "State.Ded" in use


def test_a_declared_or_referenced_name_is_never_redirected(python):
    code = """
        gt.declare("A.B"); gt.reference("C.D")
        registry = gt.current_registry()
        registry.add_redirects({"Old": "A.B"})
        for step in (lambda: registry.add_redirects({"A": "X"}),
                     lambda: registry.add_redirects({"C": "X"}),
                     lambda: gt.declare("Old.Child"), lambda: gt.reference("Old")):
            try:
                step()
            except gt.RegistryError:
                print("refused")
        print(*registry.snapshot)
    """
    assert python(code=code).split() == ["refused"] * 4 + ["A", "A.B"]


def test_importing_the_core_loads_only_the_standard_library(python):
    code = (
        "import sys; before = set(sys.modules); import gameplay_tags; "
        "print(*{m.split('.')[0] for m in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    assert python("-c", code).split() == ["gameplay_tags"]


def test_another_registry_confirms_no_reference_in_either_order(python):
    code = """
        first = gt.reference("Elsewhere.First")
        gt.TagRegistry().register(["Elsewhere.First", "Elsewhere.Second"])
        for reference in (first, gt.reference("Elsewhere.Second")):
            try:
                gt.TagContainer().has(reference)
            except gt.UnknownTagError as error:
                print(*error.names)
    """
    assert python(code=code).split() == ["Elsewhere.First", "Elsewhere.Second"]


def test_declare_reaches_whichever_registry_is_current(python):
    code = """
        with gt.use_registry(gt.TagRegistry()):
            print(gt.TagContainer(gt.declare("In.Test")).has("In"))
    """
    assert python(code=code) == "True\n"
