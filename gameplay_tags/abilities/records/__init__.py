"""Declaring a record's fields once, for saves, forks and replicas' updates to follow."""

from gameplay_tags.abilities.records import kinds, shapes
from gameplay_tags.abilities.records.layout import Layout, Reader, Twins, Writer, kept
from gameplay_tags.abilities.records.payloads import copy_payload
from gameplay_tags.abilities.records.shapes import (
    COUNT,
    FLAG,
    NAMED,
    SERIAL,
    TAG,
    WORD,
    Entry,
    ListOf,
    TableOf,
)
