"""Changing the project's JSON and redirect files, and only the lines that must change."""

from __future__ import annotations

import json
import re
from bisect import bisect
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from gameplay_tags.authoring.editing.workspace import Workspace
from gameplay_tags.authoring.errors import AuthoringError
from gameplay_tags.authoring.project import Project
from gameplay_tags.errors import place, quote
from gameplay_tags.formats import (
    PROJECT_FILE,
    JsonObject,
    decode,
    lines_of,
    parse_json,
    read_redirects,
    read_tag_json,
    write_redirects,
)
from gameplay_tags.registry import TagSnapshot, details_fault
from gameplay_tags.tag import TagDefinition, TagFlags

EMPTY_FILE = b'{\n  "tags": {}\n}\n'
_SPACE = re.compile(r"[\s,:]*")


@dataclass
class _Member:
    name: str
    lead: str
    """The white space before the key."""
    rest: str
    """Everything from the end of the key to the end of the value."""
    key: str
    """The name as the file spells it."""

    def definition(self) -> TagDefinition:
        fields = json.loads(self.rest[_skip(self.rest, 0) :])
        return TagDefinition(
            self.name, fields.get("description", ""), TagFlags(fields.get("flags", 0))
        )


class TagFile:
    """The text of a valid tag file, cut into its members."""

    def __init__(self, workspace: Workspace, path: Path, data: bytes | None = None) -> None:
        """``data`` is another version of the file, which has not been validated."""
        self._workspace, self._path = workspace, path
        label = workspace.project.label(path)
        text = decode(data or workspace._read_if_present(path) or EMPTY_FILE, label)
        if data:
            _validate(text, label)
        self._original = text
        self._newline = "\r\n" if "\r\n" in text else "\n"
        at = text.index("{", text.index("{") + 1) + 1
        self._head = text[:at]
        self._members: list[_Member] = []
        read = json.JSONDecoder().raw_decode
        while text[start := _skip(text, at)] != "}":
            name, key_end = read(text, start)
            end = read(text, _skip(text, key_end))[1]
            lead = text[at:start].rpartition(",")[2]
            self._members.append(_Member(name, lead, text[key_end:end], text[start:key_end]))
            at = end
        self._tail = text[at:] if self._members else f"{self._newline}  {text[start:]}"
        self._lead = self._members[-1].lead if self._members else f"{self._newline}    "

    def add(self, definitions: Iterable[TagDefinition]) -> None:
        """Add tags: in name order if the file is, and otherwise at its end."""
        names = [member.name for member in self._members]
        in_order = names == sorted(names)
        self._members += [
            _Member(tag.name, self._lead, _value(tag.description, tag.flags), _text(tag.name))
            for tag in sorted(definitions)
        ]
        if in_order:
            self._members.sort(key=lambda member: member.name)

    def remove(self, names: Collection[str]) -> None:
        self._members = [member for member in self._members if member.name not in names]

    def rename(self, names: Mapping[str, str]) -> None:
        for member in self._members:
            if names.get(member.name, member.name) != member.name:
                member.name = names[member.name]
                member.key = _text(member.name)

    def describe(self, descriptions: Mapping[str, str]) -> None:
        for member in self._members:
            if member.name in descriptions:
                member.rest = _value(descriptions[member.name], member.definition().flags)

    def definitions(self) -> list[TagDefinition]:
        """What it defines, in its own order."""
        return [member.definition() for member in self._members]

    def set_all(self, definitions: Iterable[TagDefinition]) -> None:
        """Replace its tags with these, each once. Existing tags keep their positions."""
        wanted, kept = {tag.name: tag for tag in definitions}, []
        for member in self._members:
            if tag := wanted.pop(member.name, None):
                if member.definition() != tag:
                    member.rest = _value(tag.description, tag.flags)
                kept.append(member)
        self._members = kept
        self.add(wanted.values())

    @property
    def is_changed(self) -> bool:
        return self._text() != self._original

    def save(self) -> None:
        self._workspace._write(self._path, self._text().encode(errors="backslashreplace"))

    def _text(self) -> str:
        body = ",".join(member.lead + member.key + member.rest for member in self._members)
        return self._head + body + (self._tail if body else self._tail.lstrip())


def _validate(text: str, source: str) -> None:
    """As loading does, except that a tag may be repeated, as git may have left it."""
    document = parse_json(text, source)
    match document:
        case JsonObject([("tags", JsonObject(members), line)]):
            parts = [JsonObject([("tags", JsonObject([member]), line)]) for member in members]
        case _:
            parts = [document]
    for tag in (tag for part in parts for tag in read_tag_json(part, source)):
        if fault := details_fault(tag.name, tag.description, tag.flags):
            raise AuthoringError.at(source, tag.line, fault)


def _skip(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at


def _text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _value(description: str, flags: int) -> str:
    fields = {"description": description, "flags": int(flags)}
    return ": " + _text({key: value for key, value in fields.items() if value})


def json_files(workspace: Workspace) -> dict[str, Path]:
    """The files that edits may change, by the names that definitions give as their source."""
    label = workspace.project.label
    return {label(path): path for path in workspace._own_files if path.suffix.lower() == ".json"}


def files_defining(workspace: Workspace, snapshot: TagSnapshot, names: Iterable[str]) -> list[Path]:
    """The JSON files that define these tags. Raises if one is also defined in code or a table."""
    editable, found = json_files(workspace), dict[Path, None]()
    for name in names:
        for tag in snapshot.definitions(name):
            if tag.source not in editable:
                raise read_only(tag)
            found[editable[tag.source]] = None
    return list(found)


def read_only(tag: TagDefinition) -> AuthoringError:
    where = place(tag.source, tag.line)
    return AuthoringError(
        f"{quote(tag.name)} is read-only here: it is defined at {where}. Change it there."
    )


def home_for(workspace: Workspace, snapshot: TagSnapshot, name: str) -> Path:
    """The file for a new tag: that of a close relative, or else the default one."""
    editable, tags = json_files(workspace), snapshot.in_name_order()
    at, root = bisect(tags, name, key=lambda tag: tag.name), name.partition(".")[0]
    for neighbour in [*reversed(tags[max(0, at - 1) : at]), *tags[at : at + 32]]:
        for tag in snapshot.definitions(neighbour) if neighbour.path[0].name == root else ():
            if tag.source in editable:
                return editable[tag.source]
    return default_file(workspace)


def default_file(workspace: Workspace) -> Path:
    files = list(json_files(workspace).values())
    return files[0] if len(files) == 1 else _first_folder(workspace) / "tags.json"


def chosen_file(project: Project, file: Path | None) -> Path | None:
    """A file that the user named: by its path, or by its name in the first tag folder."""
    if file is None:
        return None
    path = project.folders[0] / file if len(file.parts) == 1 and project.folders else file.resolve()
    if path.suffix != ".json" or not project.is_editable(path):
        folders = ", ".join(map(project.label, project.folders))
        raise AuthoringError(f"{file} would not be read. Name a .json file in: {folders}.")
    return path


def change_redirects(
    workspace: Workspace, add: Mapping[str, str], drop: Collection[str] = ()
) -> None:
    """Drop the lines for some old names, and append others. Comments stay."""
    files = [path for path in workspace._own_files if path.suffix.lower() == ".toml"]
    for n, path in enumerate(files or [_first_folder(workspace) / PROJECT_FILE]):
        label = workspace.project.label(path)
        text = decode(workspace._read_if_present(path) or b"", label)
        gone = {entry.line for entry in read_redirects(text, label) if entry.old in drop}
        if gone or (add and not n):
            kept = [line for number, line in enumerate(lines_of(text), 1) if number not in gone]
            new = "\n".join(kept).rstrip("\n") + "\n" if any(kept) else ""
            new += write_redirects({} if n else add)
            workspace._write(path, new.replace("\n", "\r\n" if "\r\n" in text else "\n").encode())


def _first_folder(workspace: Workspace) -> Path:
    if not workspace.project.folders:
        raise AuthoringError('The project lists no "folders", so there is nowhere to write tags.')
    return workspace.project.folders[0]
