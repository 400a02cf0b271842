"""Readers for the files in which teams already keep their tags."""

from gameplay_tags.authoring.sources.adapters import (
    Catalog,
    check_references,
    table_catalog,
    table_references,
)
from gameplay_tags.authoring.sources.files import read_sources
from gameplay_tags.authoring.sources.python_module import PACKAGES, PythonModule
from gameplay_tags.authoring.sources.repair import merge_and_repair
from gameplay_tags.authoring.sources.tables import UNREAL_TAG, is_tag_table
from gameplay_tags.authoring.sources.workbook import read_sheets

__all__ = [
    "PACKAGES",
    "UNREAL_TAG",
    "Catalog",
    "PythonModule",
    "check_references",
    "is_tag_table",
    "merge_and_repair",
    "read_sheets",
    "read_sources",
    "table_catalog",
    "table_references",
]
