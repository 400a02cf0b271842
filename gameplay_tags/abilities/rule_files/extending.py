"""``extends``: an entry that is a copy of another, with some fields changed."""

from __future__ import annotations

from typing import Any

from gameplay_tags.abilities.definitions import Attribute, Record, field_table
from gameplay_tags.abilities.rule_files.fields import by_tag

_MERGED_BY_KEY = ("numbers", "ranges", "ranks", "data", "cooldowns", "missile", "aura")


def extended(kind: type[Record], parent: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """The parent's fields with the entry's own over them. Tables are merged by key."""
    merged, fields = dict(parent), field_table(kind)
    if "abilities" in own and isinstance(ranks := parent.get("ranks"), dict):
        names = own["abilities"] if isinstance(own["abilities"], list) else [own["abilities"]]
        merged["ranks"] = {name: rank for name, rank in ranks.items() if name in names}
    for key, value in own.items():
        old, field_kind = merged.get(key), fields[key].kind if key in fields else ""
        if not (isinstance(old, dict) and isinstance(value, dict)):
            merged[key] = value
        elif field_kind == "sheet":
            merged[key] = sheet = _attributes(old)
            for tag, attribute in _attributes(value).items():
                sheet[tag] = sheet.get(tag, {}) | attribute
        elif field_kind == "costs":
            merged[key] = {
                tag: one for table in (old, value) for _, tag, one in by_tag((), table, None)
            }
        else:
            merged[key] = old | value if field_kind in _MERGED_BY_KEY else value
    return merged


def _attributes(table: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Attribute tables by tag. A bare number sets only ``base``, so other fields are inherited."""
    return {
        tag: one if isinstance(one, dict) else {"base": one}
        for _, tag, one in by_tag((), table, Attribute)
    }
