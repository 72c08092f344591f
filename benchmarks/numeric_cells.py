"""Compare every numeric and date cell of a folder's workbooks with a peer's reading: openpyxl's, or xlrd's of .xls.

Usage: python benchmarks/numeric_cells.py FOLDER

Two things are checked for each cell: the stored value, and the text in the table, parsed back.
Exits 1 on any difference, or when no cell was compared.
"""

import argparse
import datetime
import io
import math
import re
import sys
import warnings
from collections import Counter
from pathlib import Path

import openpyxl
import xlrd
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel, from_ISO8601, to_excel

import unabridged
from unabridged.addresses import cell_address
from unabridged.model import Grid

MOMENTS = (datetime.date, datetime.time, datetime.timedelta)
DAY_SECONDS = 86_400
#: The end of the year 9999, in the 1904 system.
LAST_DAY = 2_957_003
#: A spreadsheet keeps fifteen digits.
NOISE = 1e-14
#: Times are shown to the second unless their format has decimals, and openpyxl rounds to the millisecond.
SHOWN_SECONDS, STORED_SECONDS = 0.501, 0.001

CLOCK = re.compile(r"(-?)(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))?")
DATE = re.compile(r"\d{4}-\d\d-\d\d(?:T.+)?")
NUMBER = re.compile(r"(-?)\D*?(\d[\d .-]*?(?:e[-+]\d+)?)(%?)\D*")


def by_openpyxl(data: bytes) -> tuple[dict, datetime.datetime]:
    """The numbers and dates by sheet, row and column, and the workbook's epoch."""
    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        found = {}
        for sheet in book.worksheets:
            sheet.reset_dimensions()
            for cell in (cell for row in sheet.iter_rows() for cell in row):
                if isinstance(cell.value, (int, float, *MOMENTS)) and not isinstance(cell.value, bool):
                    found[sheet.title, cell.row, cell.column] = cell.value
    return found, book.epoch


def by_xlrd(data: bytes) -> tuple[dict, datetime.datetime]:
    """Likewise. Before Excel 5 a sheet has no name."""
    book = xlrd.open_workbook(file_contents=data, ragged_rows=True, logfile=io.StringIO())
    epoch = MAC_EPOCH if book.datemode else WINDOWS_EPOCH
    found = {}
    for sheet in book.sheets():
        name = sheet.name if book.biff_version >= 50 else sheet.name.replace("Sheet 1", "Sheet1")
        for row in range(sheet.nrows):
            for column, cell in enumerate(sheet.row(row), 1):
                if cell.ctype == xlrd.XL_CELL_DATE and 0 <= cell.value < LAST_DAY:
                    found[name, row + 1, column] = from_excel(cell.value, epoch)
                elif cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                    found[name, row + 1, column] = cell.value
    return found, epoch


PEERS = {**dict.fromkeys([".xlsx", ".xlsm", ".xltx", ".xltm"], by_openpyxl), ".xls": by_xlrd, ".xlt": by_xlrd}


def ours(data: bytes) -> dict:
    """Each cell's stored value, and its text as the table has it."""
    found = {}
    for part in unabridged.extract(data).parts:
        for grid in (block for block in part.blocks() if isinstance(block, Grid)):
            rows = dict(zip(grid.numbers, grid.rows, strict=True))
            slots = {column: slot for slot, column in enumerate(grid.columns)}
            for cell in grid.cells():
                found[part.name, cell.row, cell.column] = cell.value, rows[cell.row][slots[cell.column]]
    return found


def parsed(shown: str, epoch: datetime.datetime) -> tuple[float, bool]:
    """The number that a text stands for, and whether it was written as a date or time."""
    if clock := CLOCK.fullmatch(shown):
        seconds = int(clock[2]) * 3600 + int(clock[3]) * 60 + float(clock[4] or 0)
        return (-seconds if clock[1] else seconds) / DAY_SECONDS, True
    if DATE.fullmatch(shown):
        # openpyxl reads Excel's 29 February 1900 as the day before.
        return to_excel(datetime.datetime.fromisoformat(shown.replace("1900-02-29", "1900-02-28")), epoch), True
    if number := NUMBER.fullmatch(shown):
        digits = re.sub(r"(?<=\d)[ -]", "", number[2])
        return float(number[1] + digits) / (100 if number[3] else 1), False
    return math.nan, False


def agrees(expected: object, stored: object, shown: str, epoch: datetime.datetime) -> bool:
    if isinstance(expected, float) and not math.isfinite(expected):
        return shown == "#NUM!"
    number, as_moment = parsed(shown, epoch)
    if not isinstance(expected, MOMENTS):
        # openpyxl judges by a format's first section and knows no East Asian date, so we may see a date in more.
        slack = SHOWN_SECONDS / DAY_SECONDS * as_moment
        return stored == expected and math.isclose(number, expected, rel_tol=NOISE, abs_tol=slack)
    duration = isinstance(expected, datetime.timedelta)
    same = from_ISO8601(stored) if isinstance(stored, str) else from_excel(stored, epoch, timedelta=duration)
    serial = to_excel(expected, epoch)
    if abs(to_excel(same, epoch) - serial) * DAY_SECONDS > STORED_SECONDS:
        return False
    if not as_moment:  # no day of the calendar, which Excel shows as #### or as 0 January
        return number <= 0 and math.isclose(number, stored, rel_tol=NOISE)
    return abs(number - serial) * DAY_SECONDS <= SHOWN_SECONDS


def compare(path: Path) -> Counter:
    data = path.read_bytes()
    try:
        expected, epoch = PEERS[path.suffix.lower()](data)
    except Exception as error:  # a peer has no exception type of its own for a file that it can't read
        print(f"skipped {path.name}: the peer can't read it ({type(error).__name__})")
        return Counter(skipped=1)
    found = ours(data)
    counts = Counter(workbooks=1)
    for key, value in expected.items():
        counts["dates" if isinstance(value, MOMENTS) else "numbers"] += 1
        if key not in found or not agrees(value, *found[key], epoch):
            counts["differences"] += 1
            print(f"{path.name} {cell_address(*key)}: the peer has {value!r}, and we have {found.get(key)!r}")
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    paths = sorted(path for path in parser.parse_args().folder.rglob("*") if path.suffix.lower() in PEERS)
    counts = sum(map(compare, paths), Counter())
    print(", ".join(f"{counts[name]:,} {name}" for name in ("workbooks", "skipped", "numbers", "dates", "differences")))
    return int(counts["differences"] > 0 or not counts["numbers"] + counts["dates"])


if __name__ == "__main__":
    sys.exit(main())
