"""Scanning each of a project's files with the reader for its kind."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeAlias

from gameplay_tags.authoring.codegen import former_constants, read_constants
from gameplay_tags.authoring.project import Project
from gameplay_tags.authoring.scanning.constant_uses import follow_imports, module_name
from gameplay_tags.authoring.scanning.data_uses import READERS, TABLES, scan_data, scan_workbook
from gameplay_tags.authoring.scanning.python_uses import scan_python
from gameplay_tags.authoring.scanning.rule_uses import scan_rules
from gameplay_tags.authoring.scanning.scene_uses import MAX_SCENE_BYTES, scan_scene
from gameplay_tags.authoring.scanning.uses import Findings
from gameplay_tags.authoring.scanning.walk import constants_modules, files_to_scan
from gameplay_tags.errors import RegistryError
from gameplay_tags.formats import read_bytes
from gameplay_tags.limits import MAX_SOURCE_BYTES
from gameplay_tags.tag import lineage

Progress: TypeAlias = Callable[[Sequence[Path]], Iterable[Path]]
"""Wraps the list of files, as a progress bar does."""

MAX_SCANNED_BYTES = 8 * MAX_SOURCE_BYTES
_PYTHON = (".py", ".pyw")
_SCENES = tuple(
    f"{kind}{z}" for kind in (".bam", ".egg", ".gltf", ".glb") for z in ("", ".pz", ".gz")
)
_TEST_FILE = re.compile(r"(?:^|/)(?:tests?/|test_[^/]*$|conftest\.py$)")


def scan_project(
    project: Project,
    former_names: Iterable[str] = (),
    progress: Progress = iter,
    read: Callable[[Path, int], bytes] | None = None,
) -> Findings:
    """Every use in the project's scan paths, in the order of file and line.

    The constants that ``former_names`` had count as uses of those names.
    """
    whole = Findings()

    def load(path: Path, limit: int = MAX_SCANNED_BYTES) -> bytes:
        return read(path, limit) if read else read_bytes(path, project.label(path), limit)

    paths = files_to_scan(
        project, (*_PYTHON, *READERS, *TABLES, *_SCENES, ".xlsx"), whole.unscanned
    )
    whole.constants_modules = constants_modules(project, paths)
    constants = former_constants(former_names) if whole.constants_modules else {}
    for path in whole.constants_modules:
        constants |= read_constants(load(path))
    modules = set(map(module_name, whole.constants_modules))
    origins = defaultdict(list)
    by_file: dict[Path, Findings] = {}
    rule_files: dict[Path, tuple[bytes, str]] = {}
    for path in progress([path for path in paths if path not in whole.constants_modules]):
        name, source = path.name.lower(), project.label(path)
        by_file[path] = Findings()
        try:
            if name.endswith(_PYTHON):
                by_file[path] = scan_python(load(path), path, source, constants, modules)
                origins[module_name(path)].append(by_file[path].origins)
            elif name.endswith(_SCENES):
                by_file[path] = scan_scene(load(path, MAX_SCENE_BYTES), path, source)
            elif name.endswith(".xlsx"):
                by_file[path] = scan_workbook(load(path), path, source)
            elif project.is_rule_file(path):
                rule_files[path] = load(path), source
            else:
                by_file[path] = scan_data(load(path), path, source)
        except RegistryError as error:
            by_file[path] = Findings(unscanned=list(error.problems))
    if rule_files:
        elsewhere = {use.name for found in by_file.values() for use in found.uses}
        by_file |= scan_rules(rule_files, elsewhere)
    for path, found in by_file.items():
        if _TEST_FILE.search(project.label(path)):  # What a test registers, the game does not have.
            own = {name for tag in found.defined_in_code for name in lineage(tag.name)}
            found.uses = [u._replace(optional=u.optional or u.name in own) for u in found.uses]
        else:
            whole.defined_in_code += found.defined_in_code
        whole.uses += sorted(found.uses, key=lambda use: use.line)
        whole.problems += found.problems
        whole.unscanned += [
            p._replace(message=f"Not scanned. {p.message}") for p in found.unscanned
        ]
    whole.uses = list(follow_imports(whole.uses, origins, modules))
    return whole
