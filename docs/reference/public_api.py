"""A Griffe extension that shapes the source into what users call.

The site and tests/test_reference.py both load it, so the test checks what the site shows.
"""

import importlib
import re
from dataclasses import is_dataclass

import griffe

from gameplay_tags.abilities import field_table

# The library makes these and hands them out, so their constructors are not shown.
MADE_FOR_YOU = (
    "ActiveEffect ActiveMissile "
    "Attributes Cast CompactCodec Editor Explanation GameplayTag Grant Hit "
    "PendingAnswer Preview Located Player Plugin TagPack TagQuery TagSnapshot Wait Workspace"
)

ARGUMENTS = re.compile(r"(?m)^Args:(\n .+)+")
EXAMPLE = re.compile(r"(?m)^>>> .*(\n.+)*")


class PublicApi(griffe.Extension):
    def on_attribute_instance(self, *, attr, **_):
        """Show a definition's field as it is passed, with the summary that it was declared with."""
        if field := _declared_field(attr):
            attr.docstring = griffe.Docstring(field.summary, parent=attr)
            attr.value = _default_of(field)
            if str(attr.annotation).startswith("Stored["):
                attr.annotation = attr.annotation.slice.elements[0]

    def on_class_members(self, *, cls, **_):
        hidden = _engine_overrides(cls)
        if cls.name in MADE_FOR_YOU.split():
            hidden.add("__init__")
            cls.docstring.value = ARGUMENTS.sub("", cls.docstring.value)
        for name in hidden & cls.members.keys():
            cls.del_member(name)
        for member in cls.attributes.values():
            if member.labels == {"instance-attribute"}:
                member.value = None  # What __init__ assigns is no default.

    def on_instance(self, *, obj, **_):
        """Fence the examples, which Markdown would take for quotations."""
        if obj.docstring:
            obj.docstring.value = EXAMPLE.sub("```pycon\n\\g<0>\n```", obj.docstring.value)


def _engine_overrides(cls):
    """The members that only override Panda3D's. Its manual describes them, and it calls them."""
    if not (cls.path.startswith("panda_integration.") and cls.bases and cls.parent.is_module):
        return set()
    kind = getattr(importlib.import_module(cls.module.path), cls.name)
    theirs = [base for base in kind.__mro__ if base.__module__.startswith(("direct.", "panda3d."))]
    return {
        name
        for name, member in cls.members.items()
        if not name.startswith("_")
        and not member.docstring
        and any(hasattr(base, name) for base in theirs)
    }


def _declared_field(attr):
    if not (attr.parent.is_class and ".abilities.definitions." in attr.path):
        return None
    owner = getattr(importlib.import_module(attr.module.path), attr.parent.name)
    return field_table(owner).get(attr.name) if is_dataclass(owner) else None


def _default_of(field):
    if field.default is None or isinstance(field.default, (str, int, float)):
        return repr(field.default)
    return "{}" if hasattr(field.default, "keys") else "()"
