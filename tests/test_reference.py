"""The API reference is made from docstrings, so what it shows must have whole ones."""

import importlib
import re
from functools import cache

import pytest

from gameplay_tags import abilities
from tests.vocabulary import ROOT

griffe = pytest.importorskip("griffe")

MODULES = [
    "gameplay_tags",
    "gameplay_tags.abilities",
    "gameplay_tags.adapter",
    "gameplay_tags.authoring",
    "gameplay_tags.wire",
    "panda_integration",
    "panda_integration.build",
    "panda_integration.editor.picker",
    "panda_integration.network",
    "panda_integration.testing",
]


def new_loader(folder):
    extensions = griffe.load_extensions(str(ROOT / "docs" / "reference" / "public_api.py"))
    return griffe.GriffeLoader(extensions=extensions, search_paths=[folder], allow_inspection=False)


@cache
def api():
    loader = new_loader(ROOT)
    loader.load("gameplay_tags")
    loader.load("panda_integration")
    return loader.modules_collection


def shown_members(cls):
    return {name: one for name, one in cls.all_members.items() if not name.startswith("_")}


def text_of(thing):
    """Its docstring without the examples, where a name may stand and not be explained."""
    return re.sub(r"(?s)```.*?```", "", thing.docstring.value) if thing.docstring else ""


def unmentioned(names, text):
    words = re.findall(r"\w+", text.lower())
    return [name for name in names if name.lower() not in (*words, "self", "cls", "_")]


def gaps(thing):
    """What a reader of the reference would miss in a name, and in its members."""
    path, text = thing.canonical_path, text_of(thing)
    if not text:
        yield f"{path} has no docstring"
    elif thing.is_function:
        for sibling in re.findall(r"arguments are ``(\w+)``'s", text):
            text += " " + text_of(thing.parent[sibling])
        for name in unmentioned([one.name for one in thing.parameters], text):
            yield f"{path} does not mention {name}"
    elif thing.is_class:
        members = shown_members(thing)
        if constructor := thing.all_members.get("__init__"):
            arguments = [one.name for one in constructor.parameters if one.name not in members]
            for name in unmentioned(arguments, f"{text} {text_of(constructor)}"):
                yield f"{path} does not mention {name}"
        for name, member in members.items():
            is_field = member.is_attribute and "property" not in member.labels
            if not is_field or unmentioned([name], text):
                yield from gaps(member)


@pytest.mark.parametrize("module", MODULES)
def test_every_public_name_has_a_docstring_that_mentions_its_arguments(module):
    exported = [api()[module][name] for name in importlib.import_module(module).__all__]
    assert sorted({gap for thing in exported for gap in gaps(thing)}) == []


def test_each_kind_of_gap_is_noticed(tmp_path):
    (tmp_path / "shop.py").write_text(
        "class Shop:\n"
        '    """Sells at a price."""\n'
        "    price: int\n"
        "    stock: int\n"
        "    def __init__(self, price, keeper): ...\n"
        "    def close(self): ...\n"
        "    def sell(self, item, buyer):\n"
        '        """Sell an item.\n\n        >>> shop.sell(item, buyer)\n        """\n'
    )
    assert list(gaps(new_loader(tmp_path).load("shop")["Shop"])) == [
        "shop.Shop does not mention keeper",
        "shop.Shop.stock has no docstring",
        "shop.Shop.close has no docstring",
        "shop.Shop.sell does not mention buyer",
    ]


@pytest.mark.parametrize("module", MODULES)
def test_every_exported_name_is_in_the_reference(module):
    pages = [page.read_text(encoding="utf-8") for page in ROOT.glob("docs/reference/*.md")]
    shown = re.findall(r"(?m)^::: (\S+)", "\n".join(pages))
    names = importlib.import_module(module).__all__
    assert [name for name in names if module not in shown and f"{module}.{name}" not in shown] == []


@pytest.mark.usefixtures("registry")
def test_what_a_game_can_see_of_an_object_is_what_the_reference_shows():
    world = abilities.AbilitySystem()
    hero = abilities.AbilityComponent(world)
    cast = hero.activate(abilities.Ability("beam", cast_time=1))
    active = hero.apply(abilities.Effect("haste", duration=1))
    for thing in (world, hero, hero.attributes, cast, cast.wait(1), active, active.effect):
        shown = shown_members(api()["gameplay_tags.abilities"][type(thing).__name__])
        assert {name for name in dir(thing) if not name.startswith("_")} == shown.keys()
    assert {"has", "watch"} <= shown_members(api()["gameplay_tags.TagCountContainer"]).keys()


def test_the_reference_leaves_overridden_methods_to_panda3ds_manual():
    server = shown_members(api()["panda_integration.network.Server"])
    assert {"spawn", "close", "rules"} <= server.keys()
    assert not {"send", "deleteObject"} & server.keys()
    assert "privStep" not in shown_members(api()["panda_integration.TagInterval"])


@pytest.mark.parametrize("name", ["Ability", "AbilityGroup", "Attribute", "Effect"])
def test_the_reference_shows_each_field_of_a_definition_with_its_summary(name):
    fields = abilities.field_table(getattr(abilities, name))
    shown = shown_members(api()["gameplay_tags.abilities"][name])
    assert {field: text_of(shown[field]) for field in fields} == {
        field: about.summary for field, about in fields.items()
    }
