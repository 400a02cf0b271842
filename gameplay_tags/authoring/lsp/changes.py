"""The commands' edits, as changes for an editor to make."""

from __future__ import annotations

from lsprotocol import types

from gameplay_tags.authoring.editing import Workspace, add_tags, rename_tag
from gameplay_tags.authoring.errors import AuthoringError
from gameplay_tags.authoring.lsp.documents import Document
from gameplay_tags.authoring.lsp.live import LiveProject
from gameplay_tags.authoring.lsp.session import Session
from gameplay_tags.authoring.scanning import TextFile

_MOST_NOTES_SHOWN = 4


def rename(session: Session, live: LiveProject, old: str, new: str) -> types.WorkspaceEdit:
    workspace = rename_tag(live.project, old, new, dry_run=True)
    edit = _edit_for(session, workspace)
    if notes := list(dict.fromkeys(map(str, workspace.notes))):
        more = ["The server's log has the rest."] if len(notes) > _MOST_NOTES_SHOWN else []
        shown, kind = "\n".join(notes[:_MOST_NOTES_SHOWN] + more), types.MessageType.Warning
        session.window_show_message(types.ShowMessageParams(kind, shown))
        session.window_log_message(types.LogMessageParams(kind, "\n".join(notes)))
    return edit


def add(session: Session, live: LiveProject, name: str) -> None:
    """Add a tag on disk, so that the game sees it. If its file is open, ask the editor to."""
    workspace = add_tags(live.project, [name], dry_run=True)
    if session.texts.keys().isdisjoint(workspace.changed):
        add_tags(live.project, [name])
        session.survey_now(live)
    else:
        edit = _edit_for(session, workspace)
        session.workspace_apply_edit(types.ApplyWorkspaceEditParams(edit, f"Add {name}"))


def _edit_for(session: Session, workspace: Workspace) -> types.WorkspaceEdit:
    workspace.check_writable()
    changes: list[types.TextDocumentEdit | types.CreateFile] = []
    for path in workspace.changed:
        uri, label = session.uri_of(path), workspace.project.label(path)
        before, after = workspace.contents(path)
        old, new = TextFile(before or b"", label), TextFile(after, label)
        if not old.encoding.startswith("utf") and path not in session.texts:
            message = f'An editor may misread {old.encoding}. Use the "gameplay-tags" command.'
            raise AuthoringError.at(label, 0, message)
        if before is None:
            changes.append(types.CreateFile(uri))
        opened = session.workspace.text_documents.get(uri)
        name = types.OptionalVersionedTextDocumentIdentifier(uri, opened and opened.version)
        edits = Document(old.text, session.workspace.position_codec).edits_to(new.text)
        changes.append(types.TextDocumentEdit(name, list(edits)))
    return types.WorkspaceEdit(document_changes=changes)
