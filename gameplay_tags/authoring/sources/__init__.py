"""Readers for the files in which teams already keep their tags."""

from .adapters import Catalog, check_references, table_catalog, table_references
from .files import read_sources
from .python_module import PythonModule
from .repair import merge_and_repair
from .workbook import read_sheets

__all__ = [
    "Catalog",
    "PythonModule",
    "check_references",
    "merge_and_repair",
    "read_sheets",
    "read_sources",
    "table_catalog",
    "table_references",
]
