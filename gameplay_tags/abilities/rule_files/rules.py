"""What a rule file holds."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from ..definitions import Ability, Attribute, Effect


class Rules(NamedTuple):
    """The definitions of one file, by name."""

    abilities: Mapping[str, Ability]
    """With what their groups give them."""
    effects: Mapping[str, Effect]
    """Those of the ``[effect]`` tables."""
    attributes: Mapping[str, Mapping[str, Attribute]] = MappingProxyType({})
    """Each ``[attributes.NAME]`` table, ready for ``attributes.define``."""
