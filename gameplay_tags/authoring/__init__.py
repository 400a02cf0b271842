"""Reading, changing, checking and shipping a project's tags.

The command line and the editor are thin layers over these functions.
"""

from gameplay_tags.authoring.background import BackgroundCheck
from gameplay_tags.authoring.check import Finding, check_project
from gameplay_tags.authoring.comparison import Comparison, compare, load_version
from gameplay_tags.authoring.editing import (
    Workspace,
    add_tag,
    add_tags,
    bake_project,
    describe_tag,
    find_uses,
    generate_constants,
    generate_schema,
    import_files,
    init_project,
    remove_tag,
    rename_tag,
    resolve_merge,
)
from gameplay_tags.authoring.errors import AuthoringError, StaleEditError, TagInUseError
from gameplay_tags.authoring.project import Project, find_root, project_root
from gameplay_tags.authoring.recovery import recover
from gameplay_tags.authoring.search import search_tags
from gameplay_tags.authoring.sources import check_references, table_catalog, table_references
from gameplay_tags.authoring.transaction import generated_bake

__all__ = [
    "AuthoringError",
    "BackgroundCheck",
    "Comparison",
    "Finding",
    "Project",
    "StaleEditError",
    "TagInUseError",
    "Workspace",
    "add_tag",
    "add_tags",
    "bake_project",
    "check_project",
    "check_references",
    "compare",
    "describe_tag",
    "find_root",
    "find_uses",
    "generate_constants",
    "generate_schema",
    "generated_bake",
    "import_files",
    "init_project",
    "load_version",
    "project_root",
    "recover",
    "remove_tag",
    "rename_tag",
    "resolve_merge",
    "search_tags",
    "table_catalog",
    "table_references",
]
