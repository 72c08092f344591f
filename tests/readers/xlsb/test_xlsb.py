import struct

import pytest

from unabridged.parsers.biff import parts
from unabridged.readers.xlsb import sheet as sheet_module

from builders.xlsb import SHEET, formula, label, longs, number, parsed, record, row, sheet, string, workbook, worksheet
from builders.xlsx import body, cells, losses, read, shown


def test_each_kind_of_cell():
    strings = record(19, b"\0", string("shared")) + record(19, b"\0", string(" "))
    records = [label(0, "own"), number(1, 0.1 + 0.2), record(2, longs(2, 0, -7 << 2 | 2)), record(7, longs(3, 0, 0))]
    records += [record(7, longs(4, 0, 1)), record(3, longs(5, 0), b"\7"), record(15, longs(0), b"\1")]
    document = read(sheet(row(2), *records, parts={"xl/sharedStrings.bin": strings}))
    assert shown(document) == {"A3": "own", "B3": "0.3", "C3": "-7", "D3": "shared", "F3": "#DIV/0!", "G3": "TRUE"}


@pytest.mark.parametrize(("system", "day"), [(0, "2023-03-15"), (1, "2027-03-16")])
def test_dates(system, day):
    styles = record(44, b"\xa4\0", string("d/m/yy")) + record(47, bytes(16)) + record(617) + record(47, b"\0\0\xa4\0")
    data = sheet(row(0), number(0, 45000), shared=[record(153, longs(system))], parts={"xl/styles.bin": styles})
    assert shown(read(data)) == {"A1": day}


@pytest.mark.parametrize("size", [1, 2, 3, 50])
def test_records_may_be_cut_anywhere_by_the_chunks(monkeypatch, size):
    monkeypatch.setattr(parts, "_CHUNK_BYTES", size)
    assert shown(read(sheet(row(0), label(0, "x" * 200), number(1, 2)))) == {"A1": "x" * 200, "B1": "2"}


def test_the_beta_of_excel_2007_lists_its_sheets_otherwise():
    assert body(read(sheet(row(0), label(0, "a"), padding=bytes(4)))) == "<!-- S!A1 -->\n\na\n"


def test_merges_and_hidden_rows_and_columns():
    records = [
        record(60, longs(1, 1, 0, 0), b"\1\0"),
        row(0),
        label(0, "a"),
        label(2, "z"),
        row(1, True),
        label(0, "b"),
        label(1, "c"),
    ]
    document = read(sheet(*records, record(176, longs(0, 0, 0, 1))))
    assert cells(document)["A1"].column_span == 2
    assert body(document) == (
        "<!-- S!A1:C2 -->\n\n| a | [hidden column] | z |\n| --- | --- | --- |\n| [hidden row] b | c |  |\n"
    )


def test_formulas_with_sheets_groups_and_tables():
    pointer = (b"\1" + longs(0), longs(1))
    shared = record(427, longs(0, 1, 1, 1), parsed(b"\x4c" + longs(0) + b"\xff\xff"))
    records = [row(0), formula(0, b"\x3a\0\0" + longs(99_999) + b"\x00\xc1"), formula(1, *pointer), shared]
    records += [row(1), formula(0, b"\x18\x19" + struct.pack("<HHIHH", 0, 0x41, 3, 0, 0)), formula(1, *pointer)]
    table = record(343, bytes(20), longs(3), bytes(40), longs(-1), string("Orders"))
    table += record(347, bytes(24), longs(-1), string("Qty"))
    links = {SHEET: {"t": ("table", "../table.bin")}}
    data = sheet(
        *records, shared=[record(357), record(362, longs(1, 0, 0, 0))], parts={"xl/table.bin": table}, links=links
    )
    found = {at: cell.formula for at, cell in cells(read(data)).items()}
    assert found == {"A1": "=S!IW100000", "B1": "=A1", "A2": "=Orders[[#This Row],[Qty]]", "B2": "=A2"}


def test_notes_links_and_headers():
    notes = record(632, string("Ann")) + record(635, longs(0, 0, 0, 0, 0)) + record(637, b"\0", string("Check"))
    after = [
        record(494, longs(0, 0, 0, 0), string("h"), string("")),
        record(479, b"\0\0", string("&CDraft"), longs(-1) * 5),
    ]
    links = {SHEET: {"c": ("comments", "../notes.bin"), "h": ("hyperlink", "http://a.org")}}
    assert body(read(sheet(row(0), label(0, "a"), *after, parts={"xl/notes.bin": notes}, links=links))) == (
        "<!-- S!A1 -->\n\n[a](http://a.org)[^1-1]\n\n[^1-1]: Note on A1 by Ann: Check\n\n> **Header:** Draft\n"
    )


def test_a_long_sheet_lists_its_links_after_the_cells(monkeypatch):
    monkeypatch.setattr(sheet_module, "_LOOK_AHEAD_BYTES", 0)
    document = read(sheet(row(0), label(0, "a"), record(494, longs(0, 0, 0, 0), string(""), string("S!C9"))))
    assert body(document).endswith("A1: [#S!C9](#S!C9)\n")


def test_a_cut_sheet_costs_only_its_rest():
    cut = worksheet(row(0), label(0, "a"), label(1, "lost"))[:-6]
    document = read(workbook({"A": cut, "B": worksheet(row(0), label(2, "b"))}), "shallow")
    assert shown(document) == {"A1": "a", "C1": "b"}
    assert [loss[:2] for loss in losses(document)] == [("the rest of the sheet", "failed")]


def test_the_census_notices_dropped_cells(monkeypatch):
    monkeypatch.setitem(sheet_module._READERS, parts.REAL, lambda *_: None)
    assert read(sheet(row(0), label(0, "a"), number(1, 1)), "shallow").coverage.unexplained.cells == 1


def test_a_defined_name_leads_to_its_cell():
    own = record(parts.THIS_BOOK) + record(parts.EXTERN_SHEET, longs(1, 0, 0, 0))
    name = record(parts.NAME, longs(0), b"\0", longs(-1), string("Rate"), parsed(b"\x3a\0\0" + longs(4) + b"\1\0"))
    document = read(sheet(row(0), formula(0, b"\x23" + longs(1)), shared=[own, name]))
    (cell,) = document.to_dict()["parts"][0]["blocks"][0]["cells"]
    assert (cell["formula"], cell["references"]) == ("=Rate", ["S!B5"])
