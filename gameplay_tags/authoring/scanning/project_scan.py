"""Scanning each of a project's files with the reader for its kind."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from gameplay_tags.authoring.codegen import former_constants, read_constants
from gameplay_tags.authoring.project import Project, Reader
from gameplay_tags.authoring.scanning.constant_uses import follow_imports, module_name
from gameplay_tags.authoring.scanning.data_uses import READERS, TABLES, scan_data, scan_workbook
from gameplay_tags.authoring.scanning.python_uses import scan_python
from gameplay_tags.authoring.scanning.rule_uses import scan_rules
from gameplay_tags.authoring.scanning.scene_uses import MAX_SCENE_BYTES, scan_scene
from gameplay_tags.authoring.scanning.text_uses import is_text, scan_text
from gameplay_tags.authoring.scanning.uses import Findings, Origin
from gameplay_tags.authoring.scanning.walk import constants_modules, files_to_scan
from gameplay_tags.errors import Problem, RegistryError
from gameplay_tags.limits import MAX_SOURCE_BYTES
from gameplay_tags.tag import TagDefinition, lineage

Progress: TypeAlias = Callable[[Sequence[Path]], Iterable[Path]]
"""Wraps the list of files, as a progress bar does."""

MAX_SCANNED_BYTES = 8 * MAX_SOURCE_BYTES
_PYTHON = (".py", ".pyw")
_SCENES = tuple(
    f"{kind}{z}" for kind in (".bam", ".egg", ".gltf", ".glb") for z in ("", ".pz", ".gz")
)
_KNOWN_KINDS = (*_PYTHON, *READERS, *TABLES, *_SCENES, ".xlsx")
_TEST_FILE = re.compile(r"(?:^|/)(?:tests?/|test_[^/]*$|conftest\.py$)")


def scan_project(
    project: Project,
    former_names: Iterable[str] = (),
    progress: Progress = iter,
    read: Reader | None = None,
    in_any_text: Collection[str] = (),
) -> Findings:
    """Every use in the project's scan paths, in the order of file and line.

    The constants that ``former_names`` had count as uses of those names. The names ``in_any_text``
    are also looked for in text files of every other kind.
    """
    scan, whole = Scan(project, read), Findings()
    paths = scanned_files(project, whole.unscanned)
    whole.constants_modules = constants_modules(project, paths)
    scan.use_constants(whole.constants_modules, former_names)
    paths = [path for path in paths if path not in whole.constants_modules]
    for path in progress(paths):
        scan.scan_file(path)
    scan.scan_rule_files()
    for found in map(scan.found_in, paths):
        whole.uses += found.uses
        whole.defined_in_code += found.defined_in_code
        whole.problems += found.problems
        whole.unscanned += found.unscanned
    if in_any_text:
        scan.search_other_files(set(in_any_text), whole)
    return whole


def scanned_files(project: Project, unscanned: list[Problem]) -> list[Path]:
    """The files of the kinds that a scan understands. ``unscanned`` gains what it cannot list."""
    return files_to_scan(project, _KNOWN_KINDS, unscanned)


class Scan:
    """The findings of each file. Any file can be scanned again, as when it is edited."""

    def __init__(self, project: Project, read: Reader | None = None) -> None:
        self._project, self._read = project, read or project.read
        self._constants: dict[str, str] = {}
        self._modules: set[str] = set()
        self._by_file: dict[Path, Findings] = {}
        self._origins: dict[str, dict[Path, dict[str, list[Origin]]]] = defaultdict(dict)
        self.rule_files: dict[Path, tuple[bytes, str]] = {}
        """The data of each, and what messages call it."""
        self._rules_scanned_with: object = None

    def use_constants(self, modules: Collection[Path], former_names: Iterable[str]) -> bool:
        """Read the generated modules. Returns whether Python files may now scan differently."""
        before = self._constants, self._modules
        self._constants = former_constants(former_names) if modules else {}
        for path in modules:
            self._constants |= read_constants(self._read(path, MAX_SCANNED_BYTES))
        self._modules = set(map(module_name, modules))
        return before != (self._constants, self._modules)

    def scan_file(self, path: Path) -> None:
        """A rule file is only read, because ``scan_rule_files`` must see the whole set."""
        source = self._project.label(path)
        self.forget(path)
        try:
            limit = MAX_SCENE_BYTES if path.name.lower().endswith(_SCENES) else MAX_SCANNED_BYTES
            data, found = self._read(path, limit), Findings()
            if self._project.is_rule_file(path):
                self.rule_files[path] = data, source
            else:
                found = scan_bytes(data, path, source, self._constants, self._modules)
        except RegistryError as error:
            found = Findings(unscanned=list(error.problems))
        if path.name.lower().endswith(_PYTHON):
            self._origins[module_name(path)][path] = found.origins
        self._keep(path, found)

    def forget(self, path: Path) -> None:
        self._by_file.pop(path, None)
        self._origins.get(module_name(path), {}).pop(path, None)
        if self.rule_files.pop(path, None):
            self._rules_scanned_with = None

    def scan_rule_files(self) -> bool:
        """Scan the rule files if anything that they depend on changed. Returns whether it did."""
        if not self.rule_files:
            return False
        others = [found for path, found in self._by_file.items() if path not in self.rule_files]
        elsewhere = {use.name for found in others for use in found.uses}
        if elsewhere == self._rules_scanned_with:
            return False
        self._rules_scanned_with = elsewhere
        in_order = dict(sorted(self.rule_files.items(), key=lambda item: item[0].parts))
        for path, found in scan_rules(in_order, elsewhere).items():
            self._keep(path, found)
        return True

    def found_in(self, path: Path) -> Findings:
        found = self._by_file.get(path, Findings())
        if not self._modules:
            return found
        return replace(found, uses=list(follow_imports(found.uses, self._origins, self._modules)))

    def defined_in_code(self) -> list[TagDefinition]:
        return [tag for found in self._by_file.values() for tag in found.defined_in_code]

    def search_other_files(self, names: set[str], found: Findings) -> None:
        roots = {name.partition(".")[0] for name in names}
        for path in files_to_scan(self._project, ("",), []):
            if not path.name.lower().endswith(_KNOWN_KINDS) and is_text(path):
                try:
                    data, source = self._read(path, MAX_SCENE_BYTES), self._project.label(path)
                    found.uses += scan_text(data, path, source, names, roots)
                except RegistryError as error:
                    found.unscanned += _not_scanned(error.problems)

    def _keep(self, path: Path, found: Findings) -> None:
        if _TEST_FILE.search(self._project.label(path)):
            # What a test registers, the game does not have.
            own = {name for tag in found.defined_in_code for name in lineage(tag.name)}
            found.uses = [u._replace(optional=u.optional or u.name in own) for u in found.uses]
            found.defined_in_code = []
        found.uses.sort(key=lambda use: use.line)
        found.unscanned = _not_scanned(found.unscanned)
        self._by_file[path] = found


def scan_bytes(
    data: bytes, path: Path, source: str, constants: Mapping[str, str], modules: Collection[str]
) -> Findings:
    """One file by itself. A rule file is taken for plain data, and an unknown kind has no uses."""
    name = path.name.lower()
    if name.endswith(_PYTHON):
        return scan_python(data, path, source, constants, modules)
    if name.endswith(_SCENES):
        return scan_scene(data, path, source)
    if name.endswith(".xlsx"):
        return scan_workbook(data, path, source)
    return scan_data(data, path, source) if name.endswith(_KNOWN_KINDS) else Findings()


def _not_scanned(problems: Iterable[Problem]) -> list[Problem]:
    return [one._replace(message=f"Not scanned. {one.message}") for one in problems]
