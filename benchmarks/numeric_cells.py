"""Compare every numeric and date cell of a folder's workbooks with a peer's reading: openpyxl's, or xlrd's of .xls.

Usage: python benchmarks/numeric_cells.py FOLDER

Two things are checked for each cell: the stored value, and the text in the table, parsed back. The text is read by the
scale and the literals of the format that the peer reports, with none of the library's code for formats.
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
from unabridged.model import Grid, Mark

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
FRACTION = re.compile(r"\D*(?:(\d+)\D+)?(\d+)/(\d+)\D*")
NUMBER = re.compile(r"\D*?(\d[\d .()-]*?(?:[eE][-+]?\d+)?)\D*")
#: In a format: a quoted text, a bracket, or a character that is escaped or stands for a width.
NOT_DIGITS = re.compile(r'"([^"]*)"|\[[^]]*\]|[\\_*].')


def by_openpyxl(data: bytes) -> tuple[dict, datetime.datetime]:
    """The numbers and dates with their formats, by sheet, row and column, and the workbook's epoch."""
    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        found = {}
        for sheet in book.worksheets:
            sheet.reset_dimensions()
            for cell in (cell for row in sheet.iter_rows() for cell in row):
                if isinstance(cell.value, (int, float, *MOMENTS)) and not isinstance(cell.value, bool):
                    found[sheet.title, cell.row, cell.column] = cell.value, cell.number_format
    return found, book.epoch


def by_xlrd(data: bytes) -> tuple[dict, datetime.datetime]:
    """Likewise. Before Excel 5 a sheet has no name."""
    book = xlrd.open_workbook(file_contents=data, ragged_rows=True, formatting_info=True, logfile=io.StringIO())
    epoch = MAC_EPOCH if book.datemode else WINDOWS_EPOCH
    found = {}
    for sheet in book.sheets():
        name = sheet.name if book.biff_version >= 50 else sheet.name.replace("Sheet 1", "Sheet1")
        for row in range(sheet.nrows):
            for column, cell in enumerate(sheet.row(row), 1):
                format = book.format_map.get(book.xf_list[cell.xf_index].format_key) if cell.value != "" else None
                code = (format and format.format_str) or "General"
                if cell.ctype == xlrd.XL_CELL_DATE and 0 <= cell.value < LAST_DAY:
                    found[name, row + 1, column] = from_excel(cell.value, epoch), code
                elif cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                    found[name, row + 1, column] = cell.value, code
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
                # A check box that lies on the cell stands before its text.
                start = max((s.end + 1 for s in grid.spans.get(cell[:2], ()) if s.mark is Mark.GENERATED), default=0)
                found[part.name, cell.row, cell.column] = cell.value, rows[cell.row][slots[cell.column]][start:]
    return found


def parsed(shown: str, epoch: datetime.datetime) -> tuple[float, bool]:
    """The number that a text stands for, and whether it was written as a date or time."""
    if clock := CLOCK.fullmatch(shown):
        seconds = int(clock[2]) * 3600 + int(clock[3]) * 60 + float(clock[4] or 0)
        return (-seconds if clock[1] else seconds) / DAY_SECONDS, True
    if DATE.fullmatch(shown):
        # openpyxl reads Excel's 29 February 1900 as the day before.
        return to_excel(datetime.datetime.fromisoformat(shown.replace("1900-02-29", "1900-02-28")), epoch), True
    try:
        return float(shown), False
    except ValueError:
        return math.nan, False


def fits(expected: float, shown: str, code: str) -> bool:
    """Whether the text is the number under the section that applies, or under any if the format has conditions."""
    sections = [found for found in re.findall(r'((?:"[^"]*"|\\.|[^;])*)(?:;|$)', code)[:-1] if "@" not in found][:3]
    if sections and not re.search(r"\[[<>=]", code):
        at = 1 if expected < 0 and len(sections) > 1 else 2 if expected == 0 and len(sections) > 2 else 0
        if expected < 0 and at == 0 and not shown.startswith("-"):
            return False
        sections = [sections[at]]
    return any(fits_section(expected, shown, section) for section in sections)


def fits_section(expected: float, shown: str, section: str) -> bool:
    symbols = NOT_DIGITS.sub("", section)
    if not re.search("[0#]|General", symbols) and not ("?" in symbols and expected):
        return all(text.strip() in shown for text in NOT_DIGITS.findall(section))
    for text in filter(None, NOT_DIGITS.findall(section)):
        shown = shown.replace(text.strip(), "", 1) if re.search(r"\d", text) else shown
    commas = re.search(r"[0#?](,*)[^0#?]*$", symbols)
    scale = 100 ** symbols.count("%") / 1000 ** len(commas[1] if commas else "")
    if fraction := FRACTION.fullmatch(shown):
        number = int(fraction[1] or 0) + int(fraction[2]) / int(fraction[3])
    elif digits := NUMBER.fullmatch(shown):
        number = float(re.sub(r"(?<![eE])[ ()-]", "", digits[1]))
    else:
        return False
    is_signed = expected >= 0 or re.search("[-(]", shown) or any(NOT_DIGITS.findall(section))
    return bool(is_signed) and math.isclose(number, abs(expected) * scale, rel_tol=2 * NOISE)


def agrees(expected: object, code: str, stored: object, shown: str, epoch: datetime.datetime) -> bool:
    if isinstance(expected, float) and not math.isfinite(expected):
        return shown == "#NUM!"
    number, as_moment = parsed(shown, epoch)
    if not isinstance(expected, MOMENTS):
        # openpyxl judges by a format's first section and knows no East Asian date, so we may see a date in more.
        slack = SHOWN_SECONDS / DAY_SECONDS * as_moment
        is_plain = math.isclose(number, expected, rel_tol=NOISE, abs_tol=slack)
        is_scaled = re.search(r"%|[0#?],(?![0#?])", NOT_DIGITS.sub("", code)) and expected and not as_moment
        return stored == expected and ((is_plain and (not is_scaled or ";" in code)) or fits(expected, shown, code))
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
    for key, (value, code) in expected.items():
        counts["dates" if isinstance(value, MOMENTS) else "numbers"] += 1
        if key not in found or not agrees(value, code, *found[key], epoch):
            counts["differences"] += 1
            print(f"{path.name} {cell_address(*key)}: the peer has {value!r} as {code}, and we have {found.get(key)!r}")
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
