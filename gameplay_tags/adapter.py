"""What an engine's adapter needs beyond ``gameplay_tags``. See docs/embedding.md."""

from .callbacks import Call, Failures, Listeners, enter_or_exit, notify, run_all
from .containers import difference
from .diagnostics import log, logger
from .errors import place, quote
from .formats import (
    KEY,
    REBAKE,
    check_file_count,
    check_size,
    decode,
    is_project_file,
    join_names,
    read_project_file,
    read_redirects,
    redirect_file_beside,
    split_names,
)
from .limits import MAX_BAKED_BYTES, MAX_PROBLEMS, MAX_SOURCE_BYTES
from .queries import as_query
from .registry import declared_tags
from .tag import request_all

__all__ = [
    "KEY",
    "MAX_BAKED_BYTES",
    "MAX_PROBLEMS",
    "MAX_SOURCE_BYTES",
    "REBAKE",
    "Call",
    "Failures",
    "Listeners",
    "as_query",
    "check_file_count",
    "check_size",
    "declared_tags",
    "decode",
    "difference",
    "enter_or_exit",
    "is_project_file",
    "join_names",
    "log",
    "logger",
    "notify",
    "place",
    "quote",
    "read_project_file",
    "read_redirects",
    "redirect_file_beside",
    "request_all",
    "run_all",
    "split_names",
]
