"""In each format, a cell whose formula its own record does not state, or that shows nothing, is no typed value."""

import struct

import pytest

import unabridged

from builders import odf, spreadsheetml, xls, xlsb

ONE = b"\x1e\1\0"
ODS_NUMBER = '<table:table-cell office:value-type="float" office:value="1" {}/>'
ODS_ARRAY = 'table:formula="of:=[.D1:.E1]" table:number-matrix-rows-spanned="1" table:number-matrix-columns-spanned="2"'
ODS_BLANK = '<table:table-cell table:formula="of:=1" office:value-type="string"><text:p/></table:table-cell>'
XML_CELL = '<Cell {}><Data ss:Type="{}">{}</Data></Cell>'


def ods():
    cells = ODS_NUMBER.format(ODS_ARRAY) + ODS_NUMBER.format("") + ODS_BLANK
    return odf.zipped("spreadsheet", f"<table:table><table:table-row>{cells}</table:table-row></table:table>")


def xml():
    cells = XML_CELL.format('ss:Formula="=RC[3]:RC[4]" ss:ArrayRange="RC:RC[1]"', "Number", 1)
    cells += XML_CELL.format("", "Number", 1) + XML_CELL.format('ss:Formula="=1"', "String", "")
    return spreadsheetml.workbook(spreadsheetml.sheet(f"<Row>{cells}</Row>"))


def biff8():
    table = xls.record(0x236, struct.pack("<HHBBH4H", 0, 0, 0, 1, 0x0C, 0, 3, 0, 4))
    first, second = (xls.formula(0, column, b"\2" + xls.shorts(0, 0)) for column in (0, 1))
    return xls.sheet(first, table, second, xls.formula(0, 2, ONE, b"\3"))


def biff12():
    table = xlsb.record(428, xlsb.longs(0, 0, 0, 1, 0, 3, 0, 4), b"\3")
    blank = xlsb.record(8, xlsb.longs(2, 0), xlsb.string(""), b"\0\0", xlsb.parsed(ONE))
    return xlsb.sheet(xlsb.row(0), xlsb.number(0, 1), table, xlsb.number(1, 1), blank)


@pytest.mark.parametrize(
    ("build", "formula"), [(ods, "=D1:E1"), (xml, "=D1:E1"), (biff8, "=TABLE(D1,E1)"), (biff12, "=TABLE(D1,E1)")]
)
def test_formulas_that_fill_a_range_or_show_nothing(build, formula):
    document = unabridged.open(build())
    markdown = document.markdown(formulas=True)
    assert f"| 1 | 1 `{formula}` | 1 `{formula}` |\n" in markdown
    assert markdown.endswith('| 1 | "" `=1` |\n')
    assert document.coverage.status == "complete"


def test_a_formula_that_cannot_be_decoded_is_no_typed_value():
    document = unabridged.extract(xls.sheet(xls.formula(0, 0, ONE + b"\3")))
    content = document.window(at="S!A1", formulas=True).content
    assert "| 1 | [formula not shown] |\n\nIt has a formula that could not be decoded" in content
    assert not document.to_dict()["parts"][0]["blocks"][0]["cells"][0].get("formula")
