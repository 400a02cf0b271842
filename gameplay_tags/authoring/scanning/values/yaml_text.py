"""YAML, as ruamel.yaml composes it. No object is built from it."""

from __future__ import annotations

import warnings
from collections import defaultdict
from collections.abc import Iterator
from importlib import import_module
from typing import Any, TypeAlias

from gameplay_tags.authoring.scanning.uses import certainty_under
from gameplay_tags.authoring.scanning.values.value import Value
from gameplay_tags.errors import RegistryError

_Node: TypeAlias = Any
"""One of ruamel.yaml's, whose ``id`` is "scalar", "sequence" or "mapping"."""


def yaml_documents(text: str) -> list[_Node]:
    """The node at the top of each document. Raises ``RegistryError``, with no source, if broken."""
    yaml = import_module("ruamel.yaml")  # By name, or every frozen game would carry it.
    try:
        with warnings.catch_warnings(action="ignore"):  # Such as for an anchor that is used again.
            return list(yaml.YAML(typ="safe", pure=True).compose_all(text))
    except (yaml.YAMLError, RecursionError, AssertionError) as error:  # It asserts its version.
        mark, cause = getattr(error, "problem_mark", None), getattr(error, "problem", None)
        message = f"This is not valid YAML: {cause or str(error).splitlines()[0]}."
        raise RegistryError.at("", mark.line + 1 if mark else 0, message) from None


def yaml_values(text: str) -> Iterator[Value]:
    """Each key and scalar. One that aliases put under fields of different kinds has no field."""
    pending = [(document, "", False) for document in yaml_documents(text)]
    fields: dict[_Node, dict[object, tuple[str, bool]]] = defaultdict(dict)
    for node, field, is_key in pending:
        if (kind := certainty_under(field)) in fields[node]:
            continue
        fields[node][kind] = field, is_key
        if node.id == "sequence":
            pending += [(item, field, False) for item in node.value]
        elif node.id == "mapping":
            for key, value in node.value:
                is_named = key.id == "scalar" and key.value != "<<"  # That merges another mapping.
                pending += (key, field, True), (value, key.value if is_named else field, False)
    for node in sorted(fields, key=lambda node: node.start_mark.index):
        if node.id == "scalar":
            (field, is_key), *others = fields[node].values()
            span = node.start_mark.index, node.end_mark.index
            yield Value(node.value.strip(), span, "" if others else field, is_key)
