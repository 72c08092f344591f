import struct

import pytest

import unabridged
from unabridged.parsers.ole.writer import compound_file
from unabridged.readers.xls import cells as cells_module

from builders.xls import (
    formula,
    label,
    number,
    record,
    shared_cell,
    sheet,
    shorts,
    stream,
    string,
    styles,
    substream,
    workbook,
)
from builders.xlsx import body, cells, losses, read, shown


def test_sheets_come_in_order_with_hidden_and_empty_ones_labelled():
    document = read(workbook({"B": [label(0, 0, "one")], "A": [label(1, 1, "two")], "C": []}, hidden=["A"]))
    assert document.markdown() == (
        "<!-- B -->\n\n## B\n\n<!-- B!A1 -->\n\none\n\n"
        "<!-- A -->\n\n## A\n\n[hidden sheet]\n\n<!-- A!B2 -->\n\ntwo\n\n"
        "<!-- C -->\n\n## C\n\n[empty sheet]\n"
    )


def test_cells_written_column_by_column_make_rows():
    document = read(sheet(label(0, 1, "b"), number(1, 1, 2), label(0, 0, "a"), number(1, 0, 0.1 + 0.2)))
    assert body(document) == "<!-- S!A1:B2 -->\n\n| a | b |\n| --- | --- |\n| 0.3 | 2 |\n"


def test_each_form_of_a_packed_number():
    packed = [-7 << 2 | 2, 1234 << 2 | 3, 0x3FF80000, 0x3FF80001]
    many = record(0xBD, shorts(0, 0), *(struct.pack("<Hi", 0, rk) for rk in packed), shorts(3))
    assert shown(read(sheet(many))) == {"A1": "-7", "B1": "12.34", "C1": "1.5", "D1": "0.015"}


@pytest.mark.parametrize(("system", "day"), [(0, "2023-03-15"), (1, "2027-03-16")])
def test_formats_and_date_systems(system, day):
    shared = [record(0x22, shorts(system)), *styles("d/m/yy", "0%")]
    assert shown(read(sheet(number(0, 0, 45000, 1), number(0, 1, 0.125, 2), shared=shared))) == {
        "A1": day,
        "B1": "12.5%",
    }


def test_booleans_errors_and_the_results_of_formulas():
    records = [record(0x205, shorts(0, 0, 0), b"\1\0"), record(0x205, shorts(0, 1, 0), b"\7\1")]
    records += [formula(0, 2, b"\x1e\1\0", b"\0"), record(0x207, string("text")), formula(0, 3, b"\x1e\1\0", b"\3")]
    records += [formula(0, 4, b"\x1e\1\0", b"\2\0\x2a")]
    assert shown(read(sheet(*records))) == {"A1": "TRUE", "B1": "#DIV/0!", "C1": "text", "E1": "#N/A"}


def test_a_formula_that_a_library_never_calculated_shows_itself():
    uncalculated = formula(0, 0, b"\x1e\1\0\x1e\2\0\x03", b"\3")
    assert shown(read(sheet(uncalculated))) == {"A1": "=1+2"}
    assert shown(read(sheet(record(0x20B, bytes(16)), uncalculated))) == {}


def test_shared_strings_change_width_across_continue_records():
    smile = "😀".encode("utf-16-le")
    table = record(0xFC, bytes(8), shorts(5), b"\x08", shorts(1), b"ab")
    table += record(0x3C, b"\1", "Ж".encode("utf-16-le"), smile[:2]) + record(0x3C, b"\1", smile[2:], b"\0\0")
    table += record(0x3C, b"\0\0", shorts(3), b"\1") + record(0x3C, b"\0end", string(" "))
    document = read(sheet(*(shared_cell(0, at, at) for at in range(3)), shared=[table]))
    assert shown(document) == {"A1": "abЖ😀", "B1": "end"}


def test_a_superscript_run_is_kept():
    fonts = [record(0x31, shorts(200, 0, 0, 400, script)) for script in (0, 0, 0, 0, 1)]
    table = record(0xFC, bytes(8), shorts(3), b"\x08", shorts(1), b"102", shorts(2, 5))
    assert body(read(sheet(shared_cell(0, 0, 0), shared=[*fonts, table]))) == "<!-- S!A1 -->\n\n10<sup>2</sup>\n"


def test_merges_and_hidden_rows_and_columns():
    layout = [record(0x208, shorts(1, 0, 0, 0, 0, 0, 0x20, 0)), record(0x7D, shorts(1, 1, 0, 0, 1, 0))]
    filled = [label(0, 0, "a"), label(0, 2, "z"), label(1, 0, "b"), label(1, 1, "c")]
    document = read(sheet(*layout, *filled, record(0xE5, shorts(1, 0, 0, 0, 1))))
    assert cells(document)["A1"].column_span == 2
    assert body(document) == (
        "<!-- S!A1:C2 -->\n\n| a | [hidden column] | z |\n| --- | --- | --- |\n| [hidden row] b | c |  |\n"
    )


def _excel_95(text, *shared):
    return sheet(record(0x204, shorts(0, 0, 0, len(text)), text), shared=shared, version=0x500)


def test_excel_95_text_is_in_the_workbooks_code_page():
    assert shown(read(_excel_95("日本".encode("cp932"), record(0x42, shorts(932))))) == {"A1": "日本"}


def test_the_caller_can_name_the_code_page():
    assert shown(unabridged.extract(_excel_95("Мир".encode("cp1251")), encoding="cp1251")) == {"A1": "Мир"}


def test_bytes_outside_the_code_page_are_counted():
    assert losses(read(_excel_95(b"a\x81"), "partial"))[0][:3] == ("character", "degraded", 1)


def test_excel_2_cells_name_their_own_formats():
    records = [record(0x09, shorts(2, 0x10)), record(0x1E, b"\7General"), record(0x1E, b"\x020%")]
    records += [record(0x02, shorts(0, 0), b"\0\1\0", shorts(2)), record(0x04, shorts(0, 1), bytes(3), b"\2hi")]
    records += [record(0x06, shorts(0, 2), bytes(3), struct.pack("<d", 2), b"\0\4\x44\x00\xc0\x00"), record(0x0A)]
    document = read(b"".join(records))
    assert shown(document) == {"A1": "200%", "B1": "hi", "C1": "2"}
    assert cells(document)["C1"].formula == "=A1"


def test_an_excel_4_workbook_has_its_sheets_inside():
    def inner(name, value):
        data = record(0x409, shorts(0, 0x10, 0)) + number(0, 0, value) + record(0x0A)
        return record(0x8F, struct.pack("<I", len(data)), b"\1", name) + data

    document = read(record(0x409, shorts(0, 0x100, 0)) + inner(b"A", 1) + inner(b"B", 2) + record(0x0A))
    assert (
        document.markdown() == "<!-- A -->\n\n## A\n\n<!-- A!A1 -->\n\n1\n\n<!-- B -->\n\n## B\n\n<!-- B!A1 -->\n\n2\n"
    )


def test_a_broken_sheet_costs_only_its_rest():
    document = read(workbook({"A": [label(0, 0, "a"), b"\3\2\xff\xff"], "B": [label(0, 1, "b")]}), "shallow")
    assert shown(document) == {"A1": "a", "B1": "b"}
    assert [loss[:2] for loss in losses(document)] == [("the rest of the sheet", "failed")]


def test_a_missing_string_or_a_short_record_costs_one_cell():
    document = read(sheet(label(0, 0, "a"), shared_cell(0, 1, 9), record(0x203, shorts(0, 2))), "shallow")
    assert losses(document) == [("cell value", "failed", 1, "S!B1"), ("cell value", "failed", 1, "S!C1")]


def test_sheets_are_found_when_their_places_are_misstated():
    data = substream(record(0x85, bytes(6), string("S", 1)), kind=5) + substream(label(0, 0, "a"))
    assert body(read(compound_file({"Workbook": data}))) == "<!-- S!A1 -->\n\na\n"


def test_a_sheet_that_the_workbook_does_not_list_is_a_loss():
    data = stream({"S": [label(0, 0, "a")]}) + substream(label(0, 0, "b"))
    assert [loss[:3] for loss in losses(read(compound_file({"Workbook": data}), "shallow"))] == [
        ("unknown part", "unsupported", 1)
    ]


def test_the_census_notices_dropped_cells(monkeypatch):
    monkeypatch.setitem(cells_module._READERS, 0x203, lambda *_: None)
    assert read(sheet(label(0, 0, "a"), number(0, 1, 1)), "shallow").coverage.unexplained.cells == 1


def test_sheets_are_found_when_the_workbooks_own_records_are_broken():
    data = substream(b"\xe0\0\xff\xff", kind=5) + substream(label(0, 0, "a"))
    document = read(compound_file({"Workbook": data}), "partial")
    assert shown(document) == {"A1": "a"}
    assert losses(document)[0][:2] == ("the workbook's styles and list of sheets", "failed")


def test_charts_nested_without_end_cost_only_themselves():
    nested = b""
    for _ in range(2000):
        nested = substream(nested, kind=0x20)
    document = read(sheet(label(0, 0, "a"), record(0x5D, bytes(22)), nested), "partial")
    assert shown(document) == {"A1": "a"}
    assert [loss[:2] for loss in losses(document)] == [("drawing", "failed")]


def test_microsoft_graph_has_the_cells_of_excel_2_with_later_strings_and_formats_and_then_its_chart():
    datasheet = [
        record(0x04, shorts(0, 0), bytes(3), string("Восток", 1)),
        record(0x04, shorts(0, 1), bytes(3), b"\4\0West"),
        record(0x03, shorts(0, 2), b"\0", shorts(164), struct.pack("<d", 0.5)),
    ]
    title = [record(0x1025), record(0x1033), record(0x100D, shorts(0), string("Sales", 1))]
    title += [record(0x1027, shorts(1, 0, 0)), record(0x1034)]
    document = read(sheet(*datasheet, record(0x1002), *title, shared=styles("0%")))
    assert shown(document) == {"A1": "Восток", "B1": "West", "C1": "50%"}
    assert body(document).endswith("> **Chart:** Sales\n")


def test_excel_4_workbook_that_ends_where_a_sheet_should_start_is_still_counted():
    data = record(0x0409, shorts(0, 0x0100, 0)) + record(0x008F, struct.pack("<I", 32) + b"\x01A") + b"\x09"
    coverage = unabridged.extract(data).coverage
    assert (coverage.status, coverage.estimate.sheets) == ("shallow", 1)
