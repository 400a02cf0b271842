"""Reading, changing, checking and shipping a project's tags.

The command line and the editor are thin layers over these functions.
"""

from .check import Finding, check_project
from .compare import Comparison, compare, load_version
from .editing import (
    Workspace,
    add_tag,
    bake_project,
    describe_tag,
    find_uses,
    generate_constants,
    import_files,
    init_project,
    remove_tag,
    rename_tag,
)
from .errors import AuthoringError, StaleEditError, TagInUseError
from .project import Project, find_root, project_root
from .search import search_tags
from .sources import check_references, table_catalog, table_references
from .transaction import generated_bake, recover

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
