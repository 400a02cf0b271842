"""A project as an editor has it, with its unsaved text, checked again a little at a time."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gameplay_tags.authoring.check import (
    Checker,
    Finding,
    check_generated,
    findings_of,
    problems_in,
)
from gameplay_tags.authoring.project import Project
from gameplay_tags.authoring.scanning import (
    Findings,
    Scan,
    TextFile,
    Use,
    constants_modules,
    scanned_files,
)
from gameplay_tags.errors import Problem, RegistryError
from gameplay_tags.formats import check_size
from gameplay_tags.limits import MAX_SOURCE_BYTES
from gameplay_tags.registry import TagRegistry


class Mark(NamedTuple):
    """A finding, and the use that it is about, if it is about one."""

    finding: Finding
    use: Use | None = None


class EditedProject(Project):
    """A project that reads an editor's text in place of the files that are open there."""

    def __init__(self, root: Path, texts: dict[Path, str]) -> None:
        self.texts = texts
        super().__init__(root)

    def read(self, path: Path, limit: int = MAX_SOURCE_BYTES) -> bytes:
        if path not in self.texts:
            return super().read(path, limit)
        text, source = self.texts[path], self.label(path)
        check_size(len(text), source, limit)
        # Python may name another encoding in its first lines.
        return text.encode(
            TextFile(text[:200].encode(errors="replace"), source).encoding, "replace"
        )


class Survey:
    """Which files a project has, and when each was written. Making one changes nothing."""

    def __init__(self, root: Path, texts: dict[Path, str]) -> None:
        self.project = project = EditedProject(root, texts)
        self.unscanned: list[Problem] = []
        files = scanned_files(project, self.unscanned)
        self.modules = constants_modules(project, files)
        self.files = {path: _stamp(path) for path in files if path not in self.modules}
        self.rule_files = list(filter(project.is_rule_file, files))
        sources = [*project.watched_paths(), *self.modules, project.baked]
        self.sources = {path: _stamp(path) for path in sources}


def _stamp(path: Path) -> object:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


class LiveProject:
    """Call ``step`` until it returns False. The files in ``changed`` then have new ``marks``."""

    def __init__(self, survey: Survey) -> None:
        self.project, self._survey = survey.project, survey
        self.registry = TagRegistry()
        """The last tags that loaded."""
        self.checker = Checker(self.registry.snapshot, ())
        self.scan = Scan(self.project)
        self.marks: dict[Path, list[Mark]] = {}
        self.changed: dict[Path, None] = {}
        self._unscanned = dict.fromkeys(survey.files)
        self._has_loaded = self._has_scanned_all = False
        self._must_load = self._must_check_all = self._must_check_generated = False
        self._must_scan_rules = True
        self._load_errors: list[Finding] = []
        self._of_sources: list[Finding] = []
        self._of_generated: list[Finding] = []
        self._about_tags: dict[Path, list[Mark]] = {}
        self._load()

    def note_edit(self, path: Path) -> None:
        self._must_load |= path in self._survey.sources
        if path in self._survey.files:
            self._unscanned.pop(path, None)
            self._unscanned[path] = None  # The last is scanned first.

    def take_survey(self, survey: Survey) -> None:
        """Catch up with what other programs have done to the files."""
        old, self._survey = self._survey, survey
        if vars(survey.project) != vars(self.project):  # Its settings have changed.
            self.project, self.scan = survey.project, Scan(survey.project)
            self._unscanned, self._must_load = dict.fromkeys(survey.files), True
        self._must_load |= (survey.sources, survey.unscanned) != (old.sources, old.unscanned)
        for path in old.files.keys() - survey.files.keys():
            self._unscanned.pop(path, None)
            self.scan.forget(path)
            self._must_check_all = self._must_scan_rules = True
        self._unscanned |= {
            path: None for path, stamp in survey.files.items() if stamp != old.files.get(path)
        }

    def step(self) -> bool:
        """Do the most urgent piece of work. Returns False if there was none."""
        if self._must_load:
            self._load()
        elif self._unscanned:
            self._scan(next(reversed(self._unscanned)))
        elif self._must_scan_rules:
            self._scan_rules()
        elif self._must_check_all:
            self._check_all()
        elif self._must_check_generated:
            self._check_generated()
        else:
            return False
        return True

    def found_in(self, path: Path) -> Findings:
        """What a file has now, without waiting for the others."""
        if self._must_load:
            self._load()
        if path in self._unscanned:
            self._scan(path)
        if path in self.scan.rule_files and self._must_scan_rules:
            self._scan_rules()
        return self.scan.found_in(path)

    def every_use(self) -> list[Use]:
        while self.step():
            pass
        return [use for path in self._survey.files for use in self.scan.found_in(path).uses]

    def rule_files(self) -> list[Path]:
        return self._survey.rule_files

    def is_source(self, path: Path) -> bool:
        """Whether a file defines tags, or is generated from them."""
        return path in self._survey.sources and path not in self._survey.files

    def _load(self) -> None:
        self._must_load, self._load_errors = False, []
        try:
            self.registry, self._has_loaded = self.project.load(), True
            if self.scan.use_constants(self._survey.modules, self.registry.snapshot.redirects):
                self._unscanned = dict.fromkeys(self._survey.files) | self._unscanned
        except RegistryError as error:
            self._load_errors = findings_of(error)
            self._of_sources, self._of_generated = [], []
            self._mark_sources()
        else:
            self.checker = Checker(self.registry.snapshot, self.scan.defined_in_code())
            self._must_check_all = self._must_check_generated = True
            self._check([path for path in self.project.texts if path not in self._unscanned])

    def _scan(self, path: Path) -> None:
        del self._unscanned[path]
        before = self.scan.found_in(path)
        self.scan.scan_file(path)
        after, self._must_scan_rules = self.scan.found_in(path), True
        if (before.defined_in_code, before.origins) != (after.defined_in_code, after.origins):
            self._must_check_all = True  # Other files may depend on this one.
        elif self._has_scanned_all and path not in self.scan.rule_files:
            self._check([path], has_moved=True)
        if path in self.marks:
            self.changed[path] = None

    def _scan_rules(self) -> None:
        self._must_scan_rules = False
        if self.scan.scan_rule_files() and self._has_scanned_all:
            self._check(self.scan.rule_files, has_moved=True)

    def _check_all(self) -> None:
        """Check every file. This waits until all are scanned, since any may define a tag."""
        self._must_check_all, self._has_scanned_all = False, True
        self.checker = Checker(self.registry.snapshot, self.scan.defined_in_code())
        if not self._load_errors:
            self._of_sources = [*problems_in(Findings(unscanned=self._survey.unscanned))]
            self._of_sources += self.checker.check_sources()
        self._mark_sources()
        self._check([*self._survey.files, *self.marks])

    def _check_generated(self) -> None:
        self._must_check_generated = False
        if not self._load_errors:
            with suppress(RegistryError):  # The next survey will show that the file has gone.
                modules = self._survey.modules
                self._of_generated = list(check_generated(self.project, self.registry, modules))
            self._mark_sources()

    def _mark_sources(self) -> None:
        before, self._about_tags = self._about_tags, defaultdict(list)
        for finding in (*self._load_errors, *self._of_sources, *self._of_generated):
            path = self.project.root / (finding.problem.source or "pyproject.toml")
            self._about_tags[path].append(Mark(finding))
        self._check([*before, *self._about_tags], has_moved=True)

    def _check(self, paths: Iterable[Path], has_moved: bool = False) -> None:
        for path in paths:
            found = self.scan.found_in(path)
            marks = [*self._about_tags.get(path, ()), *map(Mark, problems_in(found))]
            if self._has_loaded and self._has_scanned_all:
                marks += [Mark(f, use) for use, f in self.checker.mistakes_among(found.uses)]
            if marks != self.marks.pop(path, []) or (marks and has_moved):
                self.changed[path] = None
            if marks:
                self.marks[path] = marks
