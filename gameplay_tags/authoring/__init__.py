"""Reading, changing, checking and shipping a project's tags.

The command line and the editor are thin layers over these functions.
"""

from .adapters import check_references, table_catalog, table_references
from .bake import bake_project, generate_constants
from .check import Finding, check_project
from .compare import Comparison, compare, load_version
from .edits import add_tag, describe_tag, import_files, init_project
from .errors import AuthoringError, StaleEditError, TagInUseError
from .project import Project, find_root, project_root
from .refactoring import find_uses, remove_tag, rename_tag
from .search import search_tags
from .transaction import generated_bake, recover
from .workspace import Workspace

__all__ = [
    "AuthoringError",
    "Comparison",
    "Finding",
    "Project",
    "StaleEditError",
    "TagInUseError",
    "Workspace",
    "add_tag",
    "bake_project",
    "check_project",
    "check_references",
    "compare",
    "describe_tag",
    "find_root",
    "find_uses",
    "generate_constants",
    "generated_bake",
    "import_files",
    "init_project",
    "load_version",
    "project_root",
    "recover",
    "remove_tag",
    "rename_tag",
    "search_tags",
    "table_catalog",
    "table_references",
]
