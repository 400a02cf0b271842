"""What a running game reads: baked bytes, tag JSON, redirect files and node tags."""

from gameplay_tags.formats.baked import REBAKE, SIGNATURE, read_baked, write_baked
from gameplay_tags.formats.catalogs import (
    FileCatalog,
    check_file_count,
    folder_catalogs,
    folder_files,
    is_project_file,
    read_project_file,
)
from gameplay_tags.formats.located_json import JsonObject, parse_json
from gameplay_tags.formats.node_tag import KEY, join_names, split_names
from gameplay_tags.formats.redirect_file import (
    PROJECT_FILE,
    read_redirects,
    redirect_file_beside,
    write_redirects,
)
from gameplay_tags.formats.tag_json import read_tag_json
from gameplay_tags.formats.text import check_size, decode, has_endless_key, lines_of, read_bytes
from gameplay_tags.formats.varints import read_varint, varint

__all__ = [
    "KEY",
    "PROJECT_FILE",
    "REBAKE",
    "SIGNATURE",
    "FileCatalog",
    "JsonObject",
    "check_file_count",
    "check_size",
    "decode",
    "folder_catalogs",
    "folder_files",
    "has_endless_key",
    "is_project_file",
    "join_names",
    "lines_of",
    "parse_json",
    "read_baked",
    "read_bytes",
    "read_project_file",
    "read_redirects",
    "read_tag_json",
    "read_varint",
    "redirect_file_beside",
    "split_names",
    "varint",
    "write_baked",
    "write_redirects",
]
