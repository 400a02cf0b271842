"""Checking the fields that a client sent, before Panda3D unpacks them for anyone."""

from __future__ import annotations

from typing import Any

from panda3d.direct import DCPacker, PT_blob, PT_string


def fits_field(field: Any, data: bytes) -> bool:
    """Whether the data is that field's arguments, within their ranges."""
    if field is None:
        return False
    # Not field.validate_ranges, which refuses a valid two-dimensional array.
    packer = DCPacker()
    packer.set_unpack_data(data)
    packer.begin_unpack(field)
    try:
        _read(packer)
    except UnicodeDecodeError:  # Panda3D 1.10.16 crashes when it gives a handler such a string.
        return False
    return packer.end_unpack() and packer.get_num_unpacked_bytes() == len(data)


def fits_class(dclass: Any, data: bytes) -> bool:
    """Whether the data is the class's required fields, and then a list of its other ones."""
    packer = DCPacker()
    packer.set_unpack_data(data)

    def is_next(field: Any) -> bool:
        if field is None:
            return False
        start = packer.get_num_unpacked_bytes()
        packer.begin_unpack(field)
        packer.unpack_skip()
        is_whole = packer.end_unpack()
        return is_whole and fits_field(field, data[start : packer.get_num_unpacked_bytes()])

    fields = map(dclass.get_inherited_field, range(dclass.get_num_inherited_fields()))
    return (
        all(is_next(one) for one in fields if one.is_required() and not one.as_molecular_field())
        and all(
            is_next(dclass.get_field_by_index(packer.raw_unpack_uint16()))
            for _ in range(packer.raw_unpack_uint16())
        )
        and not packer.had_error()
        and packer.get_num_unpacked_bytes() == len(data)
    )


def _read(packer: DCPacker) -> None:
    """Read one value. The packer notes any that is cut short or out of its range."""
    if packer.get_pack_type() == PT_string:
        packer.unpack_string()
    elif packer.get_pack_type() != PT_blob and packer.has_nested_fields():
        packer.push()
        while packer.more_nested_fields():
            _read(packer)
        packer.pop()
    else:
        packer.unpack_validate()
