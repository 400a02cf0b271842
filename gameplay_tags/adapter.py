"""What an engine's adapter needs beyond ``gameplay_tags``. See docs/embedding.md."""

from gameplay_tags.callbacks import (
    Call,
    Failures,
    Listeners,
    catch_failures,
    enter_or_exit,
    notify,
    run_all,
)
from gameplay_tags.containers import difference
from gameplay_tags.diagnostics import log, logger
from gameplay_tags.errors import place, quote
from gameplay_tags.formats import (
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
from gameplay_tags.index import stamp_of_matches
from gameplay_tags.limits import MAX_BAKED_BYTES, MAX_PROBLEMS, MAX_SOURCE_BYTES
from gameplay_tags.queries import as_query
from gameplay_tags.registry import declared_tags
from gameplay_tags.space import Crowd, Strips
from gameplay_tags.tag import request_all

__all__ = [
    "KEY",
    "MAX_BAKED_BYTES",
    "MAX_PROBLEMS",
    "MAX_SOURCE_BYTES",
    "REBAKE",
    "Call",
    "Crowd",
    "Failures",
    "Listeners",
    "Strips",
    "as_query",
    "catch_failures",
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
    "stamp_of_matches",
]
