"""Readers for the files in which teams already keep their tags."""

from .adapters import Catalog, check_references, table_catalog, table_references
from .files import read_sources
from .python_module import PACKAGES, PythonModule
from .repair import merge_and_repair
from .tables import UNREAL_TAG, is_tag_table
from .workbook import read_sheets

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
