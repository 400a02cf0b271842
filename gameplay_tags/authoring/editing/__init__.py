"""Changing a project's files: each edit is made in memory, validated, and then written whole."""

from .edits import add_tag, describe_tag, import_files, init_project
from .generated import bake_project, generate_constants
from .refactoring import find_uses, remove_tag, rename_tag
from .workspace import Workspace, holding_lock

__all__ = [
    "Workspace",
    "add_tag",
    "bake_project",
    "describe_tag",
    "find_uses",
    "generate_constants",
    "holding_lock",
    "import_files",
    "init_project",
    "remove_tag",
    "rename_tag",
]
