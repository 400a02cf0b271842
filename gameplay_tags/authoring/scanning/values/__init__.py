"""The string values of data files, each with its field and its place in the text.

Except for YAML, these readers accept what a parser would refuse, so that a file with a syntax error
is still searched.
"""

from gameplay_tags.authoring.scanning.values.json_text import json_values
from gameplay_tags.authoring.scanning.values.lines import ini_values
from gameplay_tags.authoring.scanning.values.tables import (
    commented_rows,
    delimited_values,
    separator_of,
    under_titles,
)
from gameplay_tags.authoring.scanning.values.toml_text import toml_values
from gameplay_tags.authoring.scanning.values.value import KeyPath, Value
from gameplay_tags.authoring.scanning.values.xml_text import xml_values
from gameplay_tags.authoring.scanning.values.yaml_text import yaml_documents, yaml_values

__all__ = [
    "KeyPath",
    "Value",
    "commented_rows",
    "delimited_values",
    "ini_values",
    "json_values",
    "separator_of",
    "toml_values",
    "under_titles",
    "xml_values",
    "yaml_documents",
    "yaml_values",
]
