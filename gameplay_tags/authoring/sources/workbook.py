"""Excel workbooks."""

from __future__ import annotations

import io
import warnings
from importlib import import_module
from itertools import islice
from typing import Any

from gameplay_tags.authoring.sources.contents import Contents
from gameplay_tags.authoring.sources.tables import (
    NO_HEADER,
    NumberedRow,
    has_a_sure_header,
    read_table,
)
from gameplay_tags.errors import GameplayTagError, Problem, RegistryError
from gameplay_tags.limits import MAX_SOURCE_BYTES

MAX_UNPACKED_BYTES = 8 * MAX_SOURCE_BYTES
_MOST_ROWS = 2**20
_MOST_CELLS = 2**23


def read_workbook(data: bytes, source: str) -> Contents:
    """The tags of every sheet that has a header."""
    whole, sheets = Contents(), read_sheets(data, source)
    # Beside a sheet that is plainly a tag table, one that only has a "Name" column is not.
    sure = [title for title, rows in sheets.items() if has_a_sure_header(rows)]
    found = False
    for title, rows in sheets.items():
        place = f"{source}[{title}]" if len(sheets) > 1 else source
        if (title in sure or not sure) and (contents := read_table(rows, place)):
            whole.definitions += contents.definitions
            whole.notes += contents.notes
            whole.from_unreal |= contents.from_unreal
            found = True
        elif rows:
            whole.notes.append(Problem(place, 0, 'Skipped this sheet: it has no "Tag" column.'))
    if not found:
        raise RegistryError.at(source, 0, NO_HEADER)
    return whole


def read_sheets(data: bytes, source: str) -> dict[str, list[NumberedRow]]:
    """The rows that are not empty, by sheet. Formulas give the results that were last saved."""
    import zipfile

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                message = (
                    f"The workbook unpacks to over the limit of {MAX_UNPACKED_BYTES >> 20} MiB."
                )
                raise RegistryError.at(source, 0, message)
        sheets = _cells(data, source, results=False)
        if any(c.data_type == "f" for rows in sheets.values() for r in rows.values() for c in r):
            _check_results(sheets, sheets := _cells(data, source, results=True), source)
    except (GameplayTagError, ImportError):
        raise
    except Exception as error:  # openpyxl passes on whatever its ZIP and XML readers raise.
        message = f"Cannot read the workbook ({error}). Save it again as .xlsx."
        raise RegistryError.at(source, 0, message) from error
    return {
        title: [(line, list(map(_value, row))) for line, row in rows.items()]
        for title, rows in sheets.items()
    }


def _cells(data: bytes, source: str, *, results: bool) -> dict[str, dict[int, Any]]:
    openpyxl = import_module("openpyxl")  # By name, or every frozen game would carry it.
    sheets: dict[str, dict[int, Any]] = {}
    cells = 0
    with warnings.catch_warnings(action="ignore"):  # About styles and extensions that it drops.
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=results)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # Some programs write a wrong size, which would cut rows off.
            rows = sheets[sheet.title] = {}
            for line, row in enumerate(islice(sheet.iter_rows(), _MOST_ROWS), 1):
                if (cells := cells + len(row)) > _MOST_CELLS:
                    raise RegistryError.at(source, line, f"The limit is {_MOST_CELLS:,} cells.")
                if row:
                    rows[line] = row
    return sheets


def _check_results(
    formulas: dict[str, dict[int, Any]], results: dict[str, dict[int, Any]], source: str
) -> None:
    for title, rows in formulas.items():
        for line, row in rows.items():
            for formula, result in zip(row, results[title][line], strict=True):
                if formula.data_type == "f" and result.value is None and result.data_type == "n":
                    message = (
                        f"The formula in {title}!{formula.coordinate} has no saved result. "
                        "Open the workbook in a spreadsheet program and save it."
                    )
                    raise RegistryError.at(source, line, message)


def _value(cell: Any) -> object:
    if cell.data_type == "e":
        return ValueError(f"error {cell.value}")  # Not text, so that it never becomes a name.
    return cell.value.replace("_x000D_", "") if isinstance(cell.value, str) else cell.value
