"""A library's 0 for a formula that it did not calculate is no result, and a true zero is."""

import struct

import pytest

from unabridged.readers.families.sheets.uncalculated import _Calculator

from builders import odf, spreadsheetml, xls, xlsb, xlsx
from builders.xlsx import read, shown

ASKS = '<calcPr calcId="124519" fullCalcOnLoad="1"/>'


def book(*formulas, settings=ASKS, comment="", **more):
    """Over 450 and 120. A comment sends the rows through the parser."""
    cells = "".join(f'<c r="{at}2"><f>{f}</f><v>{v}</v></c>' for at, (f, v) in zip("ABCD", formulas, strict=False))
    sheet = xlsx.worksheet(xlsx.rows([450, 120]) + f'<row r="2">{comment}{cells}</row>')
    return xlsx.workbook(sheet, settings=settings, **more)


def results(document):
    return list(shown(document).values())[2:]


@pytest.mark.parametrize("comment", ["", "<!-- -->"])
def test_a_placeholder_shows_its_formula_and_a_true_zero_stays(comment):
    document = read(book(("SUM(A1:B1)", 0), ("A2-570", 0), ("MAX(A1:B1)", 0), ("A1*2", 900), comment=comment))
    assert xlsx.body(document).endswith("| =SUM(A1:B1) | 0 | =MAX(A1:B1) | 900 |\n")
    assert [cell.value for cell in xlsx.cells(document).values()][2:] == [None, 0, None, 900]


def test_a_workbook_with_no_result_at_all_was_not_calculated():
    assert results(read(book(("MAX(A1:B1)", 0)))) == ["=MAX(A1:B1)"]


def test_a_zero_that_a_spreadsheet_program_saved_stays():
    assert results(read(book(("MAX(A1:B1)", 0), settings='<calcPr calcId="191029"/>'))) == ["0"]
    chain = {"parts": {"xl/c.xml": "<calcChain/>"}, "links": {xlsx.BOOK: {"c": ("calcChain", "c.xml")}}}
    assert results(read(book(("MAX(A1:B1)", 0), **chain))) == ["0"]


def test_a_zero_among_results_that_cannot_be_judged_is_a_doubt():
    document = read(book(("MAX(A1:B1)", 450), ("COUNTIF(A1:B1,7)", 0)), "provisional")
    assert results(document) == ["450", "0"]
    assert [(doubt.code, doubt.address) for doubt in document.coverage.doubts] == [("uncalculated", "S!B2")]


def test_the_zeros_that_fill_an_arrays_range_are_placeholders_too():
    cells = '<c r="A2"><f t="array" ref="A2:B2">A1:B1*2</f><v>0</v></c><c r="B2"><v>0</v></c><c r="C2"><v>0</v></c>'
    data = xlsx.workbook(xlsx.worksheet(xlsx.rows([450, 120]) + f'<row r="2">{cells}</row>'), settings=ASKS)
    assert results(read(data)) == ["=A1:B1*2", "=A1:B1*2", "0"]


@pytest.mark.parametrize(("shared", "result"), [((), "=7"), ([xls.record(0x1C1, bytes(8))], "0")])
def test_xls(shared, result):
    formula = xls.record(0x06, bytes(14), xls.shorts(2, 0, 0, 3), b"\x1e\7\0")
    assert shown(read(xls.sheet(formula, shared=shared))) == {"A1": result}


@pytest.mark.parametrize(("flags", "result"), [(1, "=7"), (0, "0")])
def test_xlsb(flags, result):
    formula = xlsb.record(9, xlsb.longs(0, 0), struct.pack("<dH", 0, 0), xlsb.parsed(b"\x1e\7\0"))
    data = xlsb.sheet(xlsb.row(0), formula, shared=[xlsb.record(157, bytes(24), xls.shorts(flags))])
    assert shown(read(data)) == {"A1": result}


def test_excel_2003_xml():
    row = spreadsheetml.row(4, spreadsheetml.cell(0, Formula="=RC[-1]*2"), spreadsheetml.cell(0, Formula="=RC[-2]-4"))
    assert shown(read(spreadsheetml.workbook(spreadsheetml.sheet(row)))) == {"A1": "4", "B1": "=A1*2", "C1": "0"}


def test_ods():
    def cell(formula, value='office:value="0"'):
        return f'<table:table-cell table:formula="of:={formula}" office:value-type="float" {value}/>'

    data = odf.zipped("spreadsheet", odf.table(odf.row(cell("2*2"), cell("2-2"), cell("NOW()", ""))))
    assert shown(read(data)) == {"A1": "=2*2", "B1": "0", "C1": "=NOW()"}


@pytest.mark.parametrize(
    ("formula", "result"),
    [
        ("=-(A1+2)*3/2", -9),
        ("=SUM(A1:B2,1)-'My costs'!$A$1", 3),
        ("=A1+Z9", 4),
        ("=A1+B1", None),
        ("=A1/0", None),
        ("=A1^2", None),
        ("=C1", None),
        ("=SUM(A1:XFD1048576)", None),
        ("=" + "(" * 199, None),
        ("=" + "-" * 199, None),
    ],
)
def test_arithmetic(formula, result):
    sheets = {"S": {(1, 1): 4, (1, 2): "word", (1, 3): None}, "My costs": {(1, 1): 2}}
    assert _Calculator(sheets).result("S", formula) == result
