"""The sheet of slots, filled in and saved as CSV or as a workbook."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from unabridged import api
from unabridged.addresses import cell_address
from unabridged.errors import UsageError
from unabridged.model import PartKind
from unabridged.template.model import Shape
from unabridged.template.values.model import Entry, Values
from unabridged.template.values.workbooks import ValueCell, cells_of, scalar_of

_Row = dict[int, ValueCell]
_SHAPES = frozenset(Shape)


def read(path: Path, type: str | None) -> Values:
    values, has_header = Values(), False
    with api.open(path, type=type, ocr="off", cache=False) as book:
        for part in book.parts:
            if part.kind is PartKind.SHEET:
                by_row = groupby(cells_of(part), lambda cell: cell.row)
                rows = ({cell.column: cell for cell in cells} for _, cells in by_row)
                if header := _header(rows):
                    has_header = True
                    for row in rows:
                        _add(row, header, part.name, values)
    if not has_header:
        raise UsageError(
            f"{path.name} is neither JSON nor a sheet with the columns id and value. "
            "Fill in the sheet that `unabridged template slots` writes."
        )
    return values


def _header(rows: Iterator[_Row]) -> dict[str, int]:
    for row in rows:
        names = [cell.shown.strip().casefold() for cell in row.values()]
        if "id" in names and "value" in names:
            if names.count("id") + names.count("value") > 2:
                raise UsageError("the sheet has two columns named id or value. Rename the one that is not meant.")
            return dict(zip(names, row, strict=True))
    return {}


def _add(row: _Row, header: dict[str, int], sheet: str, values: Values) -> None:
    named, cell = row.get(header["id"]), row.get(header["value"])
    if cell is None:
        return
    if named is None:
        values.faults[f"row {cell.row}"] = f"{cell.shown!r} has no id beside it. Add its id, or delete the row."
        return
    id = named.shown.strip().removeprefix("'")
    if (id.casefold(), cell.shown.casefold()) == ("id", "value"):
        return
    try:
        _check_columns(row, header, cell)
        value = scalar_of(cell, cell_address(sheet, cell.row, cell.column))
    except UsageError as error:
        values.faults[id] = str(error)
        return
    if not isinstance(cell.value, str):
        values.add(id, Entry(value))
    else:  # an apostrophe keeps a spreadsheet from reading a field as a formula or a number
        is_loose = not cell.value.startswith("'")
        values.add(id, Entry(cell.value.removeprefix("'"), is_loose, "encoding" in cell.doubts))


def _check_columns(row: _Row, header: dict[str, int], cell: ValueCell) -> None:
    """A separator typed inside a value without quotes pushes the rest of its row to the right."""
    last = max(header.values())
    if max(row) <= last or not isinstance(cell.value, str):
        return
    if header.get("shape", 0) > cell.column:
        is_pushed = (shape := row.get(header["shape"])) is None or shape.shown not in _SHAPES
    else:
        is_pushed = cell.column + 1 in row and row[cell.column + 1].shown[0].isdecimal()
    if is_pushed:
        raise UsageError(f"row {cell.row} has more fields than the header. Put its value in double quotes.")
