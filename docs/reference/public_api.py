"""A Griffe extension that shapes the source into what users call.

The site and tests/test_reference.py both load it, so the test checks what the site shows.
"""

import importlib
import re
from dataclasses import is_dataclass

import griffe

# Python has no "internal to the package", so these members have public names, for our own use.
MACHINERY = {
    "AbilityComponent": "holder",
    "AbilityGroup": "noun title",
    "Ability": "noun",
    "Attribute": "noun formula_names",
    "Cast": "costs stop",
    "Editor": "window",
    "Effect": "noun every_modifier",
    "Grant": "hold",
    "ObservableTags": "lock_plain_counts",
    "Plugin": "scene sources",
    "ReadableTags": "explicit_below",
    "RegistryError": "at of",
    "TagIndex": "forget_names",
    "TagRegistry": "check_loaded",
    "_TagSet": "exact_counts total_counts",  # ReadableTags describes them.
    "Wait": "finish",
}
# These are mostly machinery, so here is what stays.
ONLY = {
    "Application": "effect stacks is_on dealt",
    "BuildApps": "",
    "Client": "on_control controlled on_disconnect error is_ready bytes_sent bytes_received",
    "Definition": "name data",
    "Panel": "place set_visible destroy",
    "PendingAnswer": "answer",
    "Player": "id address actors why_left bytes_sent drop",
    "Project": "root folders sources modules baked constants schema find catalogs load",
    "Record": "",
    "ReplicatedAbilities": "abilities replicate_abilities controller is_sent_by_controller request "
    "request_release request_cancel check_request",
    "ReplicatedTags": "replicate_tags tags_refused",
    "Repository": "is_open close",
    "Running": "is_active",
    "Server": "port players sender bytes_sent on_player spawn despawn",
    "TagInterval": "",
    "TagPicker": "selected search select",
    "Vocabulary": "",
    "VocabularySource": "",
    "Workspace": "project notes changed diff",
}
# The library makes these and hands them out, so their constructors are not shown.
MADE_FOR_YOU = (
    "Application Attributes Cast CompactCodec Editor Explanation GameplayTag Grant PendingAnswer "
    "Located Player Plugin TagPack TagQuery TagSnapshot Wait Workspace"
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
        public = {name for name in cls.members if not name.startswith("_")}
        hidden = set(MACHINERY.get(cls.name, "").split())
        if cls.name in ONLY:
            hidden |= public - set(ONLY[cls.name].split())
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


def _declared_field(attr):
    if not (attr.parent.is_class and ".abilities.definitions." in attr.path):
        return None
    owner = getattr(importlib.import_module(attr.module.path), attr.parent.name)
    is_definition = is_dataclass(owner) and hasattr(owner, "field_table")
    return owner.field_table().get(attr.name) if is_definition else None


def _default_of(field):
    if field.default is None or isinstance(field.default, (str, int, float)):
        return repr(field.default)
    return "{}" if hasattr(field.default, "keys") else "()"
