"""The scanner against the library as Python itself sees it, and against code that uses it."""

import dataclasses
import inspect
import re
import textwrap

import pytest

import gameplay_tags as gt
import panda_integration as pgt
from gameplay_tags import abilities, wire
from gameplay_tags.authoring.scanning.signatures import Library, Slot, our_library

TAKES_TAGS = re.compile(r"\b(?:TagLike|TagsLike|QueryLike|Counts|Amount|OwnAmount)\b")
SOUNDS_LIKE_TAGS = {"tag", "tags", "query", "roots", "attribute", "required", "blocked"}


def callables():
    """Each public function, class and method, with the scanner's signature for it."""
    library = our_library()
    for door in (gt, abilities, wire, pgt):
        for name in door.__all__:
            thing = getattr(door, name)
            is_made = inspect.isclass(thing) and (
                dataclasses.is_dataclass(thing) or inspect.isfunction(thing.__init__)
            )
            if inspect.isfunction(thing) or is_made:
                yield name, thing, library.function(f"{door.__name__}.{name}")
            for member, method in inspect.getmembers(thing) if inspect.isclass(thing) else ():
                is_ours = str(getattr(method, "__module__", "")).startswith(
                    ("gameplay_tags", "panda_")
                )
                if callable(method) and is_ours and not re.match("_[a-z]|__init", member):
                    yield f"{name}.{member}", method, library.members(name).methods.get(member)


def test_every_parameter_that_takes_a_tag_is_known_to_the_scanner():
    needed, missed = 0, []
    for name, function, signature in callables():
        for parameter in inspect.signature(function).parameters.values():
            hint = re.sub(r"Callable\[.*", "", str(parameter.annotation))
            is_text = re.search(r"\b(?:str|Any|object|_empty)\b", hint)
            if TAKES_TAGS.search(hint) or (parameter.name in SOUNDS_LIKE_TAGS and is_text):
                needed += 1
                key = "*" if parameter.kind is parameter.VAR_POSITIONAL else parameter.name
                if signature is None or key not in signature.slots:
                    missed.append((name, parameter.name))
    assert missed == [("Modifier", "attribute")]  # Only add() and its kin make one.
    assert needed > 100


def test_new_functions_aliases_and_fields_need_no_entry():
    source = """
    Costs: TypeAlias = Mapping[TagLike, Amount] | None
    async def aura(node, effect, *, within: float, query: gt.QueryLike | None = None): ...
    class Spell:
        name: str
        cost: Stored[Costs, Mapping[str, float]]
        def then(self, *tags: TagLike, hook: Callable[[TagLike], object]) -> Self: ...
    """
    door = b"from .inner import aura, Spell as Magic"
    library = Library([("a.__init__", door), ("a.inner", textwrap.dedent(source).encode())])
    assert library.function("a.aura").slots == {"query": Slot("query")}
    assert library.function("a.Magic").slot_at(1) == Slot(None, "name", "formula")
    assert library.function("a.Magic.then").slots == {"*": Slot("name")}


def test_scanning_never_loads_the_engine(game, python):
    game.define("A.B")
    game.write("a.py", 'import panda_integration as pgt\npgt.find_actors("Typo")')
    code = """
        import sys
        from gameplay_tags import authoring
        print(*authoring.check_project(authoring.Project(".")), "panda3d" in sys.modules)
    """
    assert python(code=code, cwd=game.root) == 'a.py:2: Unknown gameplay tag "Typo". False\n'


IMPORTS = """\
import gameplay_tags as gt, panda_integration as pgt
from gameplay_tags.abilities import *
"""


@pytest.mark.parametrize(
    "code",
    [
        'orc.tags.set("@", True)',
        'orc.tags |= {"@"}',
        '"@" in pgt.tags_of(orc)',
        'orc.add_gameplay_tag("@")',
        'orc.set_tag("gameplay_tags", "Other, @")',
        'gt.TagCountContainer({"@": 2})',
        'gt.all_of(["Other", "!@"])',
        'gt.TagQuery.parse("Other") & "@"',
        'gt.TagRequirements(blocked=["@"])',
        'pgt.wait_for(orc, "Other & " "!@")',
        'pgt.abilities_of(orc).cancel("@")',
        'held = gt.TagContainer()\nheld.add("@" if wet else "Other")',
        'self.index = gt.TagIndex()\nself.index.find(query="@")',
        'def hit(held: gt.TagCountContainer | None):\n    held.grant({"@": 2})',
        'Effect("x", ongoing="!@")',
        'Effect("x", duration="2 * source.@ + charge")',
        'Ability("x", cost={"@": 1, "Other": "target.@ / 2"})',
        'percent("Other", 30, when="!@")',
        'Attribute(100, max="@ * 10")',
        'hero = pgt.abilities_of(orc)\nhero.attributes["@"]',
        'hero = pgt.abilities_of(orc)\nhero.attributes.define({"@": 1, "Other": "@ + 1"})',
        'world = AbilitySystem()\nworld.on_cue("@", burst=print)',
        'async def swing(cast: Cast):\n    await cast.event("@")',
    ],
)
def test_an_argument_of_the_library_is_checked_and_renamed_even_as_a_lone_word(game, code):
    game.define("Dead", "Other")
    game.write("a.py", IMPORTS + code.replace("@", "Ded"))
    assert 'tag "Ded". Did you mean "Dead"' in game("check", status=1)
    game.write("a.py", IMPORTS + code.replace("@", "Dead"))
    game("rename", "Dead", "State.Gone")
    assert game.read("a.py") == IMPORTS + code.replace("@", "State.Gone")


@pytest.mark.parametrize(
    "code",
    [
        'hero.attributes["@"]',
        'hero.attributes.get("@")',
        'hero.attributes.define({"@": "@ * 2"})',
        'world.on_cue("@", burst=print)',
        'cast.event("@")',
        'cast.until("!@")',
        'self.enemy_tags.has("@")',
        'owned.has_exact("@")',
    ],
)
def test_a_file_of_hooks_that_imports_nothing_is_checked_and_renamed_too(game, code):
    game.define("Stat.Power")
    game.write("a.py", code.replace("@", "Stat.Powr"))
    assert 'Did you mean "Stat.Power"' in game("check", status=1)
    game.write("a.py", code.replace("@", "Stat.Power"))
    game("rename", "Stat", "Trait")
    assert game.read("a.py") == code.replace("@", "Trait.Power")


@pytest.mark.parametrize(
    "code",
    [
        'pgt.find_actors("Other")[0].find("Enemy.Orc")',
        'held = gt.TagContainer()\ndef f(held):\n    held.add("Enemy.Orc")',
        'def add(name, n): ...\nadd("Enemy.Orc", 1)',
        'inventory.has("Enemy.Orc"), bus.send_event("Enemy"), scene.find("Enemy.Orc")',
        'Effect("Enemy.Orc", data={"model": "Enemy.Orc"})',
    ],
)
def test_another_objects_method_of_the_same_name_is_left(game, code):
    game.define("Enemy.Orc", "Other")
    game.write("a.py", IMPORTS + code)
    game("rename", "Enemy", "Foe")
    assert game.read("a.py") == IMPORTS + code
    game("check")
