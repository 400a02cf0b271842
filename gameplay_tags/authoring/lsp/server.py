"""The answer to each of an editor's requests."""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from gameplay_tags.authoring.check import definitions_behind
from gameplay_tags.authoring.editing import uses_within
from gameplay_tags.authoring.lsp import changes
from gameplay_tags.authoring.lsp.completion import offers_at, word_around
from gameplay_tags.authoring.lsp.documents import Document, Span
from gameplay_tags.authoring.lsp.live import LiveProject, Mark
from gameplay_tags.authoring.lsp.session import Session
from gameplay_tags.errors import GameplayTagError, place, quote
from gameplay_tags.tag import TagDefinition, is_within, name_fault

_ADD_TAG = "gameplay-tags.add"
_ITEM_KINDS = {
    "tag": types.CompletionItemKind.EnumMember,
    "field": types.CompletionItemKind.Field,
    "entry": types.CompletionItemKind.Reference,
    "choice": types.CompletionItemKind.Keyword,
}


class _Pointed(NamedTuple):
    """The tag under a cursor."""

    live: LiveProject
    written: str
    name: str
    """What that leads to, if it was renamed."""
    range: types.Range


def serve(version: str) -> None:
    """Answer an editor on standard input and output, until it leaves."""
    session = Session(version)
    features: list[tuple[str, Callable[..., object], object]] = [
        (types.INITIALIZED, _start, None),
        (types.TEXT_DOCUMENT_DID_OPEN, _open, None),
        (types.TEXT_DOCUMENT_DID_CHANGE, _change, None),
        (types.TEXT_DOCUMENT_DID_CLOSE, _close, None),
        (types.TEXT_DOCUMENT_COMPLETION, _complete, types.CompletionOptions([*"\"'.!"])),
        (types.TEXT_DOCUMENT_HOVER, _hover, None),
        (types.TEXT_DOCUMENT_DEFINITION, _definition, None),
        (types.TEXT_DOCUMENT_REFERENCES, _references, None),
        (types.TEXT_DOCUMENT_PREPARE_RENAME, _prepare_rename, None),
        (types.TEXT_DOCUMENT_RENAME, _rename, None),
        (types.TEXT_DOCUMENT_CODE_ACTION, _quick_fixes, None),
    ]
    for method, answer, options in features:
        session.feature(method, options)(answer)
    session.command(_ADD_TAG)(_add_tag)
    gc.freeze()  # The protocol's classes are many, and each collection would pause a keystroke.
    session.start_io()


# pygls passes the server to a parameter that is named "ls".


def _start(ls: Session, params: types.InitializedParams) -> None:
    ls.start_work()


def _open(ls: Session, params: types.DidOpenTextDocumentParams) -> None:
    ls.note_text(params.text_document.uri, params.text_document.text)


def _change(ls: Session, params: types.DidChangeTextDocumentParams) -> None:
    ls.note_text(params.text_document.uri, params.content_changes[-1].text)


def _close(ls: Session, params: types.DidCloseTextDocumentParams) -> None:
    ls.note_text(params.text_document.uri, None)


def _complete(ls: Session, params: types.CompletionParams) -> types.CompletionList | None:
    path = ls.path_of(params.text_document.uri)
    if path not in ls.texts or (live := ls.project_of(path)) is None:
        return None
    document = ls.document(live, path)
    offers = offers_at(live, path, document.text, document.offset(params.position))
    ranges = {span: document.range(span) for span in {offer.span for offer in offers}}
    items = [
        types.CompletionItem(
            text,
            kind=_ITEM_KINDS[kind],
            detail=description or None,
            sort_text=f"{number:04}",
            text_edit=types.TextEdit(ranges[span], text),
        )
        for number, (kind, text, description, span) in enumerate(offers)
    ]
    return types.CompletionList(is_incomplete=True, items=items)  # Each key asks again.


def _hover(ls: Session, params: types.HoverParams) -> types.Hover | None:
    if (pointed := _pointed(ls, params.text_document, params.position)) is None:
        return None
    snapshot, name = pointed.live.registry.snapshot, pointed.name
    lines = [name if name == pointed.written else f"{pointed.written} was renamed to {name}."]
    if name in snapshot:
        lines.append(snapshot.description(name))
        if children := snapshot.children(name):
            labels = ", ".join(child.label for child in children[:12])
            lines.append(f"Below it: {labels}{', ...' if len(children) > 12 else ''}")
    for one in _definitions(pointed)[:1]:
        how = "Defined at" if one.name == name else f"Implied by {one.name}, at"
        lines.append(f"{how} {place(one.source, one.line)}")
    # Plain text, so that a description cannot be a link or an image.
    content = types.MarkupContent(types.MarkupKind.PlainText, "\n".join(filter(None, lines)))
    return types.Hover(content, pointed.range)


def _definition(ls: Session, params: types.DefinitionParams) -> list[types.Location] | None:
    pointed = _pointed(ls, params.text_document, params.position)
    return None if pointed is None else _locations_of_definitions(ls, pointed)


def _references(ls: Session, params: types.ReferenceParams) -> list[types.Location] | None:
    if (pointed := _pointed(ls, params.text_document, params.position)) is None:
        return None
    live, documents = pointed.live, dict[Path, Document]()
    found = _locations_of_definitions(ls, pointed) if params.context.include_declaration else []
    for use in uses_within(live.every_use(), pointed.name, live.registry.snapshot):
        if use.path not in documents:
            documents[use.path] = ls.document(live, use.path)
        document = documents[use.path]
        where = document.range(use.span) if use.span else document.line_range(use.line, use.name)
        found.append(types.Location(ls.uri_of(use.path), where))
    return found


def _prepare_rename(
    ls: Session, params: types.PrepareRenameParams
) -> types.PrepareRenamePlaceholder | None:
    pointed = _pointed(ls, params.text_document, params.position)
    return pointed and types.PrepareRenamePlaceholder(pointed.range, pointed.name)


def _rename(ls: Session, params: types.RenameParams) -> types.WorkspaceEdit | None:
    if (pointed := _pointed(ls, params.text_document, params.position)) is None:
        return None
    with _refusing():
        return changes.rename(ls, pointed.live, pointed.name, params.new_name.strip())


def _quick_fixes(ls: Session, params: types.CodeActionParams) -> list[types.CodeAction]:
    uri = params.text_document.uri
    if (path := ls.path_of(uri)) not in ls.texts or (live := ls.project_of(path)) is None:
        return []
    live.found_in(path)
    document, lines = ls.document(live, path), (params.range.start.line, params.range.end.line)
    marks = [one for one in live.marks.get(path, ()) if one.use]
    marks = [one for one in marks if lines[0] < one.finding.problem.line <= lines[1] + 1]
    return [fix for mark in marks for fix in _fixes_for(ls, live, document, uri, mark)]


def _fixes_for(
    ls: Session, live: LiveProject, document: Document, uri: str, mark: Mark
) -> Iterator[types.CodeAction]:
    (kind, _, renamed), use = mark
    if use is None or use.constant or kind not in ("unknown", "renamed"):
        return
    mends, fix = [ls.diagnostic(document, mark)], types.CodeActionKind.QuickFix
    if use.span and (name := renamed if kind == "renamed" else live.checker.closest_to(use.name)):
        change = types.TextEdit(document.range(use.span), use.spelling(name))
        edit = types.WorkspaceEdit({uri: [change]})
        yield types.CodeAction(f"Change to {quote(name)}", fix, mends, is_preferred=True, edit=edit)
    if kind == "unknown" and not name_fault(use.name):
        title = f"Add the tag {quote(use.name)}"
        command = types.Command(title, _ADD_TAG, arguments=[uri, use.name])
        yield types.CodeAction(title, fix, mends, command=command)


def _add_tag(ls: Session, uri: str, name: str) -> None:
    if (live := ls.project_of(ls.path_of(uri))) is not None:
        with _refusing():
            changes.add(ls, live, name)


@contextmanager
def _refusing() -> Iterator[None]:
    """An editor shows this message, and no traceback."""
    try:
        yield
    except (GameplayTagError, OSError) as error:
        raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed) from None


def _pointed(
    ls: Session, file: types.TextDocumentIdentifier, position: types.Position
) -> _Pointed | None:
    if (live := ls.project_of(path := ls.path_of(file.uri))) is None:
        return None
    document = ls.document(live, path)
    offset = document.offset(position)
    named: list[tuple[str, Span]] = [
        (use.name, use.span)
        for use in live.found_in(path).uses
        if use.span and use.span[0] <= offset <= use.span[1]
    ]
    # A tag file has no uses, and neither has code that does not parse just now.
    start, end = word_around(document.text, offset)
    if "." in (word := document.text[start:end].rstrip(".")) or live.is_source(path):
        named.append((word, (start, start + len(word))))
    for written, span in named:
        if (name := live.registry.snapshot.redirects.get(written, written)) in live.checker.known:
            return _Pointed(live, written, name, document.range(span))
    return None


def _definitions(pointed: _Pointed) -> list[TagDefinition]:
    snapshot, name = pointed.live.registry.snapshot, pointed.name
    if name not in snapshot:
        return [one for one in pointed.live.scan.defined_in_code() if is_within(one.name, name)][:1]
    return list(definitions_behind(snapshot, name))


def _locations_of_definitions(ls: Session, pointed: _Pointed) -> list[types.Location]:
    locations = []
    for one in _definitions(pointed):
        path = pointed.live.project.root / one.source
        where = ls.document(pointed.live, path).line_range(one.line, one.name)
        locations.append(types.Location(ls.uri_of(path), where))
    return locations
