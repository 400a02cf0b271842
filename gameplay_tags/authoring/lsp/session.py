"""The server's state: the open files, their projects, and the work that keeps findings current."""

from __future__ import annotations

import asyncio
import logging
import re
import time
from contextlib import suppress
from pathlib import Path

from lsprotocol import types
from pygls import uris
from pygls.lsp.server import LanguageServer

from gameplay_tags.authoring.check import findings_of
from gameplay_tags.authoring.lsp.documents import Document
from gameplay_tags.authoring.lsp.live import LiveProject, Mark, Survey
from gameplay_tags.authoring.project import SETTINGS_FILE, find_root
from gameplay_tags.authoring.scanning import MAX_SCANNED_BYTES, TextFile
from gameplay_tags.errors import RegistryError

SOURCE = "gameplay-tags"
_SECONDS_AFTER_A_KEY = 0.015
"""A delay before checking, so that the same keystroke's completion is answered first."""
_SECONDS_BETWEEN_SURVEYS = 1.0
_SEVERITIES = dict.fromkeys(["renamed", "stale", "unscanned"], types.DiagnosticSeverity.Warning)


class Session(LanguageServer):
    def __init__(self, version: str) -> None:
        super().__init__(SOURCE, version, types.TextDocumentSyncKind.Full)
        self.texts: dict[Path, str] = {}
        """The text of each open file."""
        self._uris: dict[Path, str] = {}
        self._projects: dict[Path, LiveProject] = {}
        self._roots: dict[Path, None] = {}
        """Every project's root, including those whose settings are broken."""
        self._broken: dict[Path, list[Mark]] = {}
        self._tasks: list[asyncio.Task[None]] = []
        self._has_work = asyncio.Event()

    def start_work(self) -> None:
        folders = [folder.uri for folder in self.workspace.folders.values()]
        for uri in filter(None, folders or [self.workspace.root_uri]):
            self.project_of(self.path_of(uri).resolve() / SETTINGS_FILE)
        self._tasks = [asyncio.create_task(self._check()), asyncio.create_task(self._survey())]

    def path_of(self, uri: str) -> Path:
        given = Path(uris.to_fs_path(uri) or "")
        return given.parent.resolve() / given.name  # As a project resolves its own folder.

    def uri_of(self, path: Path) -> str:
        return self._uris.get(path) or path.as_uri()

    def project_of(self, path: Path) -> LiveProject | None:
        root = None
        with suppress(RegistryError, OSError):
            root = find_root(path.parent)
        if root is not None and root not in self._projects:
            self._roots[root] = None
            self._take(root, self._try_survey(root))
        return self._projects.get(root) if root else None

    def note_text(self, uri: str, text: str | None) -> None:
        """A file was opened or edited or, with None, closed."""
        if not uri.startswith("file:"):  # Such as an old version in a diff.
            return
        path = self.path_of(uri)
        if text is None:
            self.texts.pop(path, None)
        else:
            self.texts[path], self._uris[path] = text, uri
            self.project_of(path)
        for live in self._projects.values():  # Projects may share a folder of tags.
            live.note_edit(path)
        self._has_work.set()

    def document(self, live: LiveProject | None, path: Path) -> Document:
        """A file's text: the editor's if open, or else from disk. A binary file is empty."""
        text = self.texts.get(path)
        if text is None and live is not None:
            with suppress(RegistryError):
                text = TextFile(live.project.read(path, MAX_SCANNED_BYTES), path.name).text
        return Document(text or "", self.workspace.position_codec)

    def survey_now(self, live: LiveProject) -> None:
        self._take(live.project.root, self._try_survey(live.project.root))

    def diagnostic(self, document: Document, mark: Mark) -> types.Diagnostic:
        (kind, problem, _), use = mark
        in_message = re.search(r"\(at line (\d+)", problem.message)  # As tomllib puts it.
        line = problem.line or (int(in_message[1]) if in_message else 1)
        whole_line = document.line_range(line, use.name if use else "")
        return types.Diagnostic(
            document.range(use.span) if use and use.span else whole_line,
            problem.message,
            _SEVERITIES.get(kind, types.DiagnosticSeverity.Error),
            code=kind,
            source=SOURCE,
        )

    async def _check(self) -> None:
        while True:
            await self._has_work.wait()
            await asyncio.sleep(_SECONDS_AFTER_A_KEY)
            self._has_work.clear()
            while any([self._step(live) for live in self._projects.values()]):  # noqa: C419
                await asyncio.sleep(0.0001)  # Lets the thread that reads requests have a turn.

    def _step(self, live: LiveProject) -> bool:
        try:
            has_worked = live.step()
        except Exception:  # Each step is dequeued first, so a failing file is not retried.
            logging.getLogger(SOURCE).exception("A check failed.")
            has_worked = True
        changed, live.changed = live.changed, {}
        for path in changed:
            self._publish(live, path, live.marks.get(path, []))
        return has_worked

    async def _survey(self) -> None:
        """Editors differ in whether they watch files, so the server looks for itself."""
        seconds = 0.0
        while True:
            await asyncio.sleep(max(_SECONDS_BETWEEN_SURVEYS, 20 * seconds))
            start = time.monotonic()
            for root in list(self._roots):
                self._take(root, await asyncio.to_thread(self._try_survey, root))
            seconds = time.monotonic() - start

    def _try_survey(self, root: Path) -> Survey | RegistryError:
        try:
            return Survey(root, self.texts)
        except RegistryError as error:
            return error
        except OSError as error:
            return RegistryError(str(error))

    def _take(self, root: Path, survey: Survey | RegistryError) -> None:
        marks = [] if isinstance(survey, Survey) else list(map(Mark, findings_of(survey)))
        if marks != self._broken.get(root, []):
            self._broken[root] = marks
            self._publish(None, root / SETTINGS_FILE, marks)
        if isinstance(survey, Survey) and root in self._projects:
            self._projects[root].take_survey(survey)
        elif isinstance(survey, Survey):
            self._projects[root] = LiveProject(survey)
        self._has_work.set()

    def _publish(self, live: LiveProject | None, path: Path, marks: list[Mark]) -> None:
        document = self.document(live if marks else None, path)
        diagnostics = [self.diagnostic(document, mark) for mark in marks]
        params = types.PublishDiagnosticsParams(self.uri_of(path), diagnostics)
        self.text_document_publish_diagnostics(params)
