"""Finding the uses of tags in code, data files and scenes."""

from .faithful import why_unfaithful
from .project_scan import MAX_SCANNED_BYTES, Progress, scan_project
from .scene_uses import MAX_SCENE_BYTES
from .text_file import TextFile
from .uses import Certainty, Findings, Use, looks_like_a_file
from .walk import constants_modules

__all__ = [
    "MAX_SCANNED_BYTES",
    "MAX_SCENE_BYTES",
    "Certainty",
    "Findings",
    "Progress",
    "TextFile",
    "Use",
    "constants_modules",
    "looks_like_a_file",
    "scan_project",
    "why_unfaithful",
]
