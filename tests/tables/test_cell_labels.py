import pytest

import unabridged
from unabridged.readers.families.sheets.markup import position
from unabridged.tables.cell_labels import labels_of
from unabridged.tables.sheet_cells import SheetCells

from builders.xlsx import rows, workbook, worksheet

_ = None
STACKED = [["", 2024, 2025], ["Sales", 1, 2], [], ["", "2026F", "2027F"], ["Cost", "-", 4], ["Tax", 5, 6]]
BESIDE = [[_, 2024, 2025, _, 2025], ["Sales", 1, 2, "Margin", 3], ["Cost", 4, 5, "Yield", 6], ["Tax", 7, 8, _, 9]]
GROUPS = [[_, 2025], *(row for name in ("Cars", "Vans", "Bikes") for row in ([name, 10], ["Growth", 0.1]))]
SENSITIVITY = [["WACC \\ g", 0.02, 0.03, 0.04], [0.1, 5, 7, 12], [0.11, 4, 6, 9], [0.12, 3, 5, 7]]
RECORDS = [["Town", "Item", "Qty", "Note"], *(["York", "Tea", 2000 + n % 7 * 3, "late"] for n in range(900))]


def labels(values, at, merges=""):
    merged = "".join(f'<mergeCell ref="{one}"/>' for one in merges.split())
    document = unabridged.extract(workbook(worksheet(rows(*values), after=f"<mergeCells>{merged}</mergeCells>")))
    found = labels_of(SheetCells(document.parts[0].blocks()), *position(at))
    return tuple(" > ".join(cell.shown for cell in side) for side in found)


@pytest.mark.parametrize(
    ("values", "at", "expected"),
    [
        (STACKED, "C2", ("Sales", "2025")),
        (STACKED, "B6", ("Tax", "2026F")),
        ([["$000", "Jan", "Feb"], ["Fares", 1, 2]], "B2", ("Fares", "Jan")),
        (BESIDE, "E3", ("Yield", "2025")),
        (BESIDE, "E4", ("", "2025")),
        (GROUPS, "B5", ("Vans > Growth", "2025")),
        (SENSITIVITY, "C3", ("0.11", "0.03")),
        (RECORDS, "C800", ("York > Tea", "Qty")),
        (RECORDS, "D800", ("York > Tea", "Note")),
        ([["", "Q1", "Q2", "Q3"], ["a", 1, 2, 3], ["b", 2, 3, 4], ["c", 3, 4, 5], ["d", 4, 5, 6]], "C4", ("c", "Q2")),
        ([["", 2024, 2025], ["Units", 1999, 2040], ["Price", 3, 4]], "C3", ("Price", "2025")),
        ([["", 2024, 2025], ["Cash", 1, 2], [], ["WACC", 0.1]], "B4", ("WACC", "")),
        ([["Input", "Value"], ["Years", 5], ["Method", "Gordon"], ["Shares", 24]], "B4", ("Shares", "Value")),
        ([["Year", "Sales"], [2024, 5], [2025, 6]], "B3", ("2025", "Sales")),
        ([["Year", 1, 2, 3], ["Cash", 50, 70, 75]], "C2", ("Cash", "2")),
        ([["", 2024, 2025], ["Cash", 1, 2], [], [], [], [], ["Debt", 3, 4]], "C7", ("Debt", "2025")),
    ],
)
def test_labels_are_those_that_a_person_reads(values, at, expected):
    assert labels(values, at) == expected


def test_merged_headings_name_each_cell_under_them_and_a_title_names_none():
    values = [["Plan"], [_, _, "Actual"], [_, _, 2024, 2025], ["North", "Sales", 1, 2], [_, "Cost", 3, 4]]
    assert labels(values, "D5", "A1:D1 C2:D2 A4:A5") == ("North > Cost", "Actual > 2025")
