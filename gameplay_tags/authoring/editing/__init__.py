"""Changing a project's files: each edit is made in memory, validated, and then written whole."""

from gameplay_tags.authoring.editing.edits import add_tag, add_tags, describe_tag, init_project
from gameplay_tags.authoring.editing.generated import (
    bake_project,
    generate_constants,
    generate_schema,
)
from gameplay_tags.authoring.editing.importing import import_files
from gameplay_tags.authoring.editing.refactoring import (
    find_uses,
    remove_tag,
    rename_tag,
    uses_within,
)
from gameplay_tags.authoring.editing.resolving import resolve_merge
from gameplay_tags.authoring.editing.workspace import Workspace

__all__ = [
    "Workspace",
    "add_tag",
    "add_tags",
    "bake_project",
    "describe_tag",
    "find_uses",
    "generate_constants",
    "generate_schema",
    "import_files",
    "init_project",
    "remove_tag",
    "rename_tag",
    "resolve_merge",
    "uses_within",
]
