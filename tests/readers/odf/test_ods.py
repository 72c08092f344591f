import pytest

import unabridged
from unabridged.errors import LimitError
from unabridged.options import Options
from unabridged.readers.odf import read
from unabridged.readers.odf.formulas import excel_formula
from unabridged.source import Source

from builders.odf import cell, comment, flat, p, row, style, table, text_box, zipped


def book(body, *styles, **more):
    return unabridged.extract(zipped("spreadsheet", body, *styles, **more))


def cells(document):
    assert document.coverage.status == "complete"
    assert document.coverage.estimate.cells == document.coverage.extracted.cells
    return [found for block in document.part(0).blocks() if hasattr(block, "cells") for found in block.cells()]


CLOCK = "<number:hours/><number:text>:</number:text><number:minutes/>"


@pytest.mark.parametrize(
    ("type", "value", "data", "shown"),
    [
        ("float", 'value="0.30000000000000004"', "", "0.3"),
        ("float", 'value="417"', '<number:number number:min-integer-digits="5"/>', "00417"),
        ("percentage", 'value="0.125"', "", "12.5%"),
        ("currency", 'value="-12.5"', "<number:currency-symbol>€</number:currency-symbol><number:number/>", "-€12.5"),
        ("currency", 'value="3" office:currency="CHF"', "", "3 CHF"),
        ("date", 'date-value="1850-03-15"', "<number:year/>", "1850-03-15"),
        ("date", 'date-value="2023-03-15T11:59:59.999"', "<number:year/>", "2023-03-15T12:00"),
        ("date", 'date-value="2023-03-15"', "<number:year/>" + CLOCK, "2023-03-15T00:00"),
        ("time", 'time-value="PT36H00M00S"', CLOCK, "36:00"),
        ("time", 'time-value="-PT01H02M03S"', "", "-01:02:03"),
        ("boolean", 'boolean-value="true"', "", "TRUE"),
        ("float", 'value="0"', "<number:boolean/>", "FALSE"),
        ("string", 'string-value="stored"', "", "stored"),
    ],
)
def test_values(type, value, data, shown):
    styles = data and f'<number:number-style style:name="N">{data}</number:number-style>'
    styles += style("C", "table-cell", attributes='style:data-style-name="N"')
    column = '<table:table-column table:default-cell-style-name="C"/>'
    (found,) = cells(book(table(column, row(cell("rounded", f'office:value-type="{type}" office:{value}'))), styles))
    assert found.shown == shown


def test_error_stays_and_a_formula_without_a_value_shows_itself():
    error = cell("#DIV/0!", 'table:formula="of:=1/0" office:value-type="float" office:value="0"')
    found = cells(book(table(row(error, cell("", 'table:formula="of:=[.A1]"')))))
    assert [(one.shown, one.formula) for one in found] == [("#DIV/0!", "=1/0"), ("=A1", "=A1")]


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        ("of:=SUM([.A1:.$B$2];[$Costs.C3])", "=SUM(A1:$B$2,Costs!C3)"),
        ("of:=[$'Q1. It''s'.A1:.B2]&\"[.A1];\"", "='Q1. It''s'!A1:B2&\"[.A1];\""),
        ("of:=SUM([$Jan.A1:$Mar.A1];[.A:.A])", "=SUM(Jan:Mar!A1,A:A)"),
        ("of:=COM.MICROSOFT.CONCAT({1;2|3;4})", "=CONCAT({1,2;3,4})"),
        ("of:=['file:///a.ods'#$S.A1]+[$Q1.B2]", "='[file:///a.ods]S'!A1+'Q1'!B2"),
        ("msoxl:=SUM(S!A1,B2)", "=SUM(S!A1,B2)"),
    ],
)
def test_formulas_take_the_a1_form(stored, expected):
    assert excel_formula(stored) == expected


def test_empty_repeats_are_free_and_filled_ones_are_laid_out():
    blank = row(cell("", 'table:number-columns-repeated="16384"'), attributes='table:number-rows-repeated="1000000"')
    filled = row(cell("x", 'table:number-columns-repeated="2"'), attributes='table:number-rows-repeated="2"')
    assert [found[:2] for found in cells(book(table(blank, filled)))] == [
        (1_000_001, 1), (1_000_001, 2), (1_000_002, 1), (1_000_002, 2),
    ]  # fmt: skip


def test_too_many_filled_repeats_are_refused():
    filled = row(cell("x", 'table:number-columns-repeated="16384"'), attributes='table:number-rows-repeated="1000000"')
    with pytest.raises(LimitError, match="repeated_cells"):
        book(table(filled))


def test_merge_has_its_spans():
    merged = cell("m", 'table:number-columns-spanned="2" table:number-rows-spanned="3"')
    assert cells(book(table(row(merged))))[0][5:] == (3, 2)


def test_notes_shapes_and_what_is_hidden():
    noted = f"<table:table-cell>{comment('Check')}{text_box('Aside')}{p('a')}</table:table-cell>"
    columns = '<table:table-column/><table:table-column table:visibility="collapse"/>'
    rows = row(noted, cell("b")), row(cell("c"), cell("d"), attributes='table:visibility="filter"')
    document = book(
        table(columns, *rows, attributes='table:style-name="T"'), style("T", "table", 'table:display="false"')
    )
    assert document.markdown() == (
        "<!-- S -->\n\n## S\n\n[hidden sheet]\n\n<!-- S!A1:B2 -->\n\n"
        "| a[^1-1] | [hidden column] b |\n| --- | --- |\n| [hidden row] c | d |\n\n"
        "[^1-1]: Note on A1 by Ann: Check\n\n> **Text box:** Aside\n"
    )
    assert document.coverage.status == "complete"


def test_damaged_sheet_costs_itself_alone():
    document = book(table(row(cell("kept")), row(cell("a & b")), name="One") + table(row(cell("whole")), name="Two"))
    assert "\nkept\n" in document.part("One").markdown()
    assert document.part("Two").markdown().endswith("\nwhole\n")
    assert [(omission.subject, omission.address[:3]) for omission in document.coverage.omissions] == [
        ("the rest of the sheet", "One")
    ]


def test_flat_file_reads_as_the_package_does():
    body = table(row(cell("a"), cell("b")), name="One") + table(name="Two")
    assert unabridged.extract(flat("spreadsheet", body).encode()).markdown() == book(body).markdown()


def test_defined_names():
    own = '<table:named-expression table:name="Twice" table:expression="of:=2*[$S.$A$1]"/>'
    body = table(row(cell("1")), f"<table:named-expressions>{own}</table:named-expressions>")
    body += '<table:named-expressions><table:named-range table:name="All" table:cell-range-address="$S.$A$1:.$B$2"/>'
    source = Source.open(zipped("spreadsheet", body + "</table:named-expressions>"), Options())
    assert read(source).names() == {"All": "S!$A$1:$B$2", "S!Twice": "2*S!$A$1"}
    source.close()


def test_spaces_in_a_cell_are_kept_as_calc_keeps_them():
    found = cells(book(table(row(cell(" a  b"), cell('c <text:s text:c="2"/>d '), cell("e\n   f")))))
    assert [each.value for each in found] == [" a  b", "c   d ", "e f"]
