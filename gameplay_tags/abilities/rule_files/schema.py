"""A JSON Schema for rule files, from the same field definitions that read them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from gameplay_tags.abilities.definitions import (
    OCCASIONS,
    Ability,
    AbilityGroup,
    ActorKind,
    Attribute,
    Aura,
    Cooldown,
    Effect,
    Field,
    Missile,
    Operation,
    Reaction,
    Record,
    field_table,
)
from gameplay_tags.abilities.rule_files.fields import (
    AREA_KEYS,
    COOLDOWN_KEYS,
    MODIFIER_OPTIONS,
    TUNE_KEYS,
)
from gameplay_tags.abilities.rule_files.reader import KINDS
from gameplay_tags.limits import MAX_STACKS

_Schema = dict[str, Any]
_TEXT: _Schema = {"type": "string"}
_NUMBER: _Schema = {"type": "number"}


def _ref(name: str) -> _Schema:
    return {"$ref": f"#/definitions/{name}"}


def _either(*options: _Schema) -> _Schema:
    return {"anyOf": list(options)}


def _some(item: _Schema) -> _Schema:
    return _either(item, {"type": "array", "items": item})


def _table(properties: _Schema, *required: str) -> _Schema:
    table = {"type": "object", "properties": properties, "additionalProperties": False}
    return table | {"required": list(required)} if required else table


def _by_name(value: _Schema) -> _Schema:
    return {"type": "object", "additionalProperties": value}


def _by_tag(name: str, value: _Schema) -> _Schema:
    """Keys are whole tags in quotes, or the segments of one."""
    return _by_name(_either(value, _ref(name))) | {"propertyNames": _ref("key")}


_KINDS: dict[str, _Schema] = {
    "tags": _some(_ref("tag")),
    "condition": _ref("condition"),
    "amount": _ref("amount"),
    "": _TEXT,
    "tag": _ref("tag"),
    "description": _TEXT,
    "ranks": _by_name({"type": "integer", "minimum": 1}),
    "sheet": _either(_ref("attributes_name"), _ref("attributes")),
    "area": _table(dict.fromkeys(AREA_KEYS, _ref("amount"))),
    "missile": _ref("missile"),
    "aura": _ref("aura"),
    "effect": _ref("effect_name"),
    "distance": _ref("amount"),
    "seconds": _NUMBER | {"minimum": 0},
    "tunes": _some(_ref("tune")),
    "chance": _ref("amount"),
    "numbers": _by_name(_some(_ref("amount"))),
    "occasion": _either({"enum": list(OCCASIONS)}, _ref("tag")),
    "reactions": _some(_ref("reaction")),
    "duration": _either(
        _NUMBER | {"minimum": 0}, {"const": "endless"}, _ref("formula"), _ref("function")
    ),
    "count": {"type": "integer", "minimum": 1, "maximum": MAX_STACKS},
    "flag": {"type": "boolean"},
    "effects": _some(_ref("effect_name")),
    "abilities": _some(_ref("ability_name")),
    "cooldowns": _some(_either(_ref("effect_name"), _ref("cooldown"))),
    "modifiers": _some(_ref("modifier")),
    "costs": _ref("costs"),
    "ranges": _by_name({"type": "array", "items": _NUMBER, "minItems": 2, "maxItems": 2}),
    "level": _either(_NUMBER, _ref("tag"), _TEXT),
    "hook": _TEXT,
    "coroutine": _TEXT,
    "data": _by_name(_ref("data")),
}


def rule_schema(tag_names: Iterable[str]) -> dict[str, Any]:
    """The JSON Schema with which an editor completes and checks a rule file.

    Args:
        tag_names: The project's tags.
    """
    names = sorted(tag_names)
    segments = {segment for name in names for segment in name.split(".")}
    tags, amount = _KINDS["tags"], _ref("amount")
    modifier = {key: _KINDS[kind] for key, kind in MODIFIER_OPTIONS.items()}
    modifier |= {"attribute": _ref("tag")} | {str(one): amount for one in Operation}
    spends_only = {"required": ["spends"], "not": {"required": ["absorb"]}}
    cooldown = {key: _KINDS[kind] for key, kind in COOLDOWN_KEYS.items()}
    cooldown["starts"] = _field(field_table(Cooldown)["starts"])
    group = _entry(AbilityGroup)
    definitions = {
        "tag": {"enum": names},
        "key": {"enum": sorted(segments.union(names))},
        # tombi warns of each key in a table that does not say what else it may have.
        "data": _either(
            {"type": ["string", "number", "boolean"]},
            {"type": "array", "items": _ref("data")},
            _by_name(_ref("data")),
        ),
        **{f"{noun}_name": _TEXT for noun in (*KINDS, "attributes")},
        "function": _table({"hook": _TEXT}, "hook"),
        "formula": _TEXT,
        "amount": _either(_NUMBER, _ref("formula"), _ref("function")),
        "condition": _either(
            _ref("tag"),
            _TEXT,
            _table({"required": tags, "blocked": tags, "query": _ref("formula")}),
        ),
        "modifier": _table(modifier, "attribute")
        | {"oneOf": [{"required": [str(one)]} for one in Operation] + [spends_only]},
        "reaction": _entry(Reaction),
        "missile": _entry(Missile),
        "aura": _entry(Aura),
        "cooldown": _table(cooldown),  # An entry that extends another may give only a part.
        "tune": _table({key: _KINDS[kind] for key, kind in TUNE_KEYS.items()}, "number"),
        "costs": _by_tag("costs", amount),
        "attributes": _by_tag("attributes", _either(_KINDS["level"], _entry(Attribute))),
        "group": group | {"additionalProperties": _ref("group")},
    }
    sections = {
        "ability": _by_name(_entry(Ability)),
        "effect": _by_name(_entry(Effect)),
        "actor": _by_name(_entry(ActorKind)),
        "group": _by_name(_ref("group")) | {"propertyNames": _ref("key")},
        "attributes": _by_name(_ref("attributes")),
    }
    about = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "Gameplay rules"}
    return about | _table(sections) | {"definitions": definitions}


def _entry(kind: type[Record]) -> _Schema:
    fields = {name: _field(about) for name, about in field_table(kind).items()}
    for noun in [noun for noun, one in KINDS.items() if one is kind]:
        about = {"description": "Another entry of this kind, which it copies."}
        fields["extends"] = about | _either(_ref(f"{noun}_name"))
    return _table(fields)


def _field(about: Field) -> _Schema:
    shape = {"enum": list(map(str, about.choices))} if about.choices else _KINDS[about.kind]
    # Beside a $ref, draft 7 ignores every other key. The usual cure, allOf, hangs taplo.
    return {"description": about.summary} | (_either(shape) if "$ref" in shape else shape)
