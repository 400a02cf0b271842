"""Finding the uses of tags in code, data files and scenes."""

from gameplay_tags.authoring.scanning.faithful import why_unfaithful
from gameplay_tags.authoring.scanning.project_scan import (
    MAX_SCANNED_BYTES,
    Progress,
    Scan,
    scan_bytes,
    scan_project,
    scanned_files,
)
from gameplay_tags.authoring.scanning.rule_uses import RULE_PREFIX
from gameplay_tags.authoring.scanning.scene_uses import MAX_SCENE_BYTES
from gameplay_tags.authoring.scanning.text_file import TextFile
from gameplay_tags.authoring.scanning.uses import Certainty, Findings, Use, looks_like_a_file
from gameplay_tags.authoring.scanning.values import KeyPath, delimited_values, toml_values
from gameplay_tags.authoring.scanning.walk import constants_modules

__all__ = [
    "MAX_SCANNED_BYTES",
    "MAX_SCENE_BYTES",
    "RULE_PREFIX",
    "Certainty",
    "Findings",
    "KeyPath",
    "Progress",
    "Scan",
    "TextFile",
    "Use",
    "constants_modules",
    "delimited_values",
    "looks_like_a_file",
    "scan_bytes",
    "scan_project",
    "scanned_files",
    "toml_values",
    "why_unfaithful",
]
