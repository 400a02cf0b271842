"""The rules of docs/architecture.md that import-linter and ruff cannot state."""

import ast
import builtins
import importlib
import re
from collections import defaultdict
from functools import cache

import pytest

import gameplay_tags as gt
from gameplay_tags import adapter
from tests.vocabulary import ROOT

PACKAGES = ["gameplay_tags", "panda_integration", "sample_game"]
TREES = {
    path.relative_to(ROOT).with_suffix("").parts: ast.parse(path.read_bytes())
    for package in PACKAGES
    for path in sorted((ROOT / package).rglob("*.py"))
    if "build" not in path.relative_to(ROOT).parent.parts
}
CORE_DOORS = ["__init__", "adapter", "abilities", "wire", "authoring"]
PANDA_PRIVATE = {"_loadPythonFileTypes"}


def nodes(module, kind):
    return [node for node in ast.walk(TREES[module]) if isinstance(node, kind)]


def find(parts):
    return next((one for one in (parts, (*parts, "__init__")) if one in TREES), None)


@cache
def imports(module):
    """Each module of ours that this one imports, for typing too, and the name that it takes."""
    found = []
    for node in nodes(module, ast.Import):
        found += [(find(tuple(alias.name.split("."))), None) for alias in node.names]
    for node in nodes(module, ast.ImportFrom):
        base = module[: -node.level] if node.level else ()
        base += tuple(node.module.split(".")) if node.module else ()
        for alias in node.names:
            inner = find((*base, alias.name))
            found.append((inner, None) if inner else (find(base), alias.name))
    return [(target, name) for target, name in found if target]


def shared_folders(one, other):
    depth = 0
    while depth < min(len(one), len(other)) - 1 and one[depth] == other[depth]:
        depth += 1
    return depth


def cycles(edges):
    def reach(start):
        seen, stack = set(), [start]
        while stack:
            for following in edges.get(stack.pop(), set()) - seen:
                seen.add(following)
                stack.append(following)
        return seen

    reached = {node: reach(node) for node in edges}
    groups = {frozenset(o for o in reached[n] if n in reached.get(o, ())) for n in edges}
    return [sorted(group) for group in groups if len(group) > 1]


def test_a_folder_is_entered_by_its_door():
    around = [
        (module, target)
        for module in TREES
        for target, _ in imports(module)
        if target[max(1, shared_folders(module, target)) + 1 :] not in ((), ("__init__",))
        and (target, None) not in imports((*target[:-1], "__init__"))  # It offers the whole module.
    ]
    assert around == []


def test_no_cycle_joins_two_top_level_folders():
    edges = defaultdict(set)
    for module in TREES:
        for target, _ in imports(module):
            edges[module[:2]].add(target[:2])
    assert cycles(edges) == []


def test_underscored_names_stay_in_their_folder():
    def is_private(name):
        return name and name.startswith("_") and not name.endswith("__")

    def folder(module):
        """The parts of the ability layer work on one state, so they count as one folder."""
        return module[:2] if module[1] == "abilities" else module[:-1]

    own = defaultdict(lambda: {"_replace", "_make", "_asdict", "_fields", "_getframe"})
    for module in TREES:
        for node in nodes(module, ast.AST):
            if isinstance(node, (ast.Name, ast.Attribute)) and isinstance(node.ctx, ast.Store):
                own[folder(module)].add(ast.unparse(node).removeprefix("self."))
            elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
                own[folder(module)].add(node.name)
    foreign = [
        (module, name)
        for module in TREES
        for name in [node.attr for node in nodes(module, ast.Attribute)]
        if is_private(name) and name not in own[folder(module)] and name not in PANDA_PRIVATE
    ]
    imported = [(module, name) for module in TREES for _, name in imports(module)]
    assert foreign + [(module, name) for module, name in imported if is_private(name)] == []


def test_the_plugin_and_the_sample_use_only_the_public_core():
    for module in TREES:
        for target, name in imports(module) if module[0] != "gameplay_tags" else ():
            if target[0] == "gameplay_tags":
                assert target[1] in CORE_DOORS, module
                door = importlib.import_module(".".join(target).removesuffix(".__init__"))
                assert name is None or name in door.__all__, module
    assert not [m for m in TREES if m[0] == "sample_game" and "adapter" in str(imports(m))]


def test_every_name_for_adapters_is_documented():
    page = (ROOT / "docs" / "embedding.md").read_text(encoding="utf-8")
    assert [name for name in adapter.__all__ if f"`{name}" not in page] == []


@pytest.mark.parametrize("package", PACKAGES[:2])
def test_every_error_of_ours_is_a_gameplay_tag_error(package):
    allowed = {"NotImplementedError", "SystemExit", "ExceptionGroup"}
    for module in [one for one in TREES if one[0] == package]:
        for node in nodes(module, ast.Raise):
            name = getattr(getattr(node.exc, "func", node.exc), "id", "")
            assert name in allowed or not hasattr(builtins, name), (module, node.lineno)
        for node in nodes(module, ast.ClassDef):
            if node.name.endswith("Error"):
                kind = getattr(importlib.import_module(".".join(module)), node.name)
                assert issubclass(kind, gt.GameplayTagError), kind


def test_no_group_in_a_pattern_is_possessive():
    """Python before 3.11.5, which Debian 12 has, gets those wrong. An atomic group is safe."""
    for module in TREES:
        for node in nodes(module, ast.Constant):
            assert not re.search(r"(?<!\\)\)[*+]\+|^[*+]\+\(", str(node.value)), (
                module,
                node.lineno,
            )
