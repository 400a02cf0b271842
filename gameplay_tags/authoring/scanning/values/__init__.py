"""The string values of data files, each with its field and its place in the text.

These readers forgive what a parser would refuse, so that a file with a slip is still searched.
"""

from .json_text import json_values
from .lines import ini_values, yaml_values
from .tables import delimited_values, separator_of, under_titles
from .toml_text import toml_values
from .value import KeyPath, Value
from .xml_text import xml_values

__all__ = [
    "KeyPath",
    "Value",
    "delimited_values",
    "ini_values",
    "json_values",
    "separator_of",
    "toml_values",
    "under_titles",
    "xml_values",
    "yaml_values",
]
