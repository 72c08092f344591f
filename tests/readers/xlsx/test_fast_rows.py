"""The fast path gives what the parser gives, or declines."""

from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

import unabridged
from unabridged.addresses import column_letters
from unabridged.readers.xlsx import fast_rows, splitter
from unabridged.readers.xlsx.fast_rows import FastRows, match_cells
from unabridged.readers.xlsx.rows import RowReader

from builders.xlsx import grids, read, shared_strings, shown, styles, workbook, worksheet

STRINGS = shared_strings("<t>a &amp; b</t>", "<t> </t>", "<r><rPr><strike/></rPr><t>old</t></r>")
STYLES = styles(14, "0%")
USUAL = [
    "/>",
    ' s="1"></c>',
    "><v>1</v></c>",
    "><v>0.30000000000000004</v></c>",
    "><v>1,5</v></c>",
    "><v></v></c>",
    ' s="1"><v>45000.5</v></c>',
    ' s="2" t="n"><v>0.5</v></c>',
    ' t="s"><v>0</v></c>',
    ' t="s"><v>1</v></c>',
    ' t="s" s="1"><v>2</v></c>',
    ' t="b"><v>0</v></c>',
    ' t="e"><v>#N/A</v></c>',
    ' t="d"><v>2024-01-02</v></c>',
    ' t="str"><f>"&lt;"&amp;A1</f><v>&amp;lt;_x0041_</v></c>',
    ' t="str"><f>""</f><v></v></c>',
    ' s="1"/>',
    "><v/></c>",
    ' t="str"><f>""</f><v/></c>',
    ' t="str"><f>" a"</f><v xml:space="preserve"> a</v></c>',
    ' t="inlineStr"><is><t>007&#10;_x005F_x0041_</t></is></c>',
    ' t="inlineStr"><is><t xml:space="preserve"> a\r\nb </t></is></c>',
    ' cm="1"><f t="array" ref="A1">A1>2</f><v>3</v></c>',
]
UNUSUAL = [
    "><f>A1</f></c>",
    "><f>A1</f><v></v></c>",
    ' s="9"><v>1</v></c>',
    ' t="s"><v>9</v></c>',
    ' t="s"><v>-1</v></c>',
    ' t="s"><v> 0</v></c>',
    ' t="s"><v></v></c>',
    " t='b'><v>1</v></c>",
    "><is><t>007</t></is></c>",
    ' t="inlineStr"><v>_x0041_</v></c>',
    ' t="inlineStr"><is><r><t>a</t></r></is></c>',
    ' t="str"><v>&#65;</v></c>',
    ' t="str"><v>&nbsp;</v></c>',
    ' t="str"><v>\x01</v></c>',
    ">5</v></c>",
    "><f>A1</f><v/></c>",
    "><v/>5</v></c>",
    ' s="1"/><c><v>2</v></c>',
    '><v>1</v></c><c r="A1"><v>2</v></c>',
    "><v>1</v></c><c><v>2</v></c>",
    '><v>1</v></c><c r="G13"><v>2</v></c>',
    '><v>1</v></c><c r="ZZZ1"><v>2</v></c>',
    '><v>1</v></c><c s="1" r="G1"><v>2</v></c>',
    "><v>1</v></c></row>",
]


def sheets(endings, row_settings):
    row = st.tuples(st.sampled_from(row_settings), st.dictionaries(st.sampled_from("ABCF"), st.sampled_from(endings)))

    def written(found):
        data = ""
        for number, (setting, ends) in sorted(found.items()):
            cells = "".join(f'<c r="{column}{number}"{end}' for column, end in sorted(ends.items()))
            data += f'<row r="{number}"{setting}>{cells}</row>'
        return data

    return st.dictionaries(st.integers(1, 12), row, min_size=1).map(written)


def outcome(data, fast):
    with patch.object(FastRows, "read", FastRows.read if fast else lambda *_: None):
        document = unabridged.extract(workbook(worksheet(data), strings=STRINGS, style_sheet=STYLES))
    return document.markdown(), [list(grid.cells()) for grid in grids(document)], document.coverage.omissions


@settings(deadline=None)
@given(sheets(USUAL, ["", ' spans="1:6" hidden="1"']) | sheets(USUAL * 3 + UNUSUAL, ["", " hidden='1'"]))
def test_both_paths_agree(data):
    assert outcome(data, fast=True) == outcome(data, fast=False)


@settings(deadline=None)
@given(st.lists(st.tuples(*[st.sampled_from([None, *USUAL])] * 3), min_size=1, max_size=4))
def test_a_pattern_learned_from_earlier_rows_agrees_with_the_parser(forms):
    data = ""
    for number, ends in enumerate((ends for ends in forms for _ in range(4)), 1):
        cells = "".join(f'<c r="{column}{number}"{end}' for column, end in zip("ABF", ends, strict=True) if end)
        data += f'<row r="{number}">{cells}</row>' if cells else f'<row r="{number}"/>'
    with patch.object(splitter, "_PIECE_BYTES", 64), patch.object(fast_rows, "_ROWS_BEFORE_COMPILING", 2):
        assert outcome(data, fast=True) == outcome(data, fast=False)


def test_a_long_table_goes_on_by_columns_when_some_cells_change_their_form():
    def row(n):
        second = f'<c r="B{n}" t="s"><v>0</v></c>' if n % 50 else f'<c r="B{n}" s="1"/>'
        return f'<row r="{n}"><c r="A{n}"><v>{n}</v></c>{second}<c r="D{n}" s="1"/></row>'

    data = "".join(map(row, range(1, 5000)))
    with patch.object(FastRows, "_by_column", autospec=True, side_effect=FastRows._by_column) as by_column:
        assert outcome(data, fast=True) == outcome(data, fast=False)
    assert by_column.call_count > 2


def test_usual_cells_need_no_parser_and_agree_with_the_census():
    data = "".join(f'<row r="{n}"><c r="A{n}"{end}</row>' for n, end in enumerate(USUAL, 1))
    with patch.object(RowReader, "read", side_effect=AssertionError):
        read(workbook(worksheet(data), strings=STRINGS, style_sheet=STYLES))


def test_a_shared_formula_and_the_row_count_carry_from_piece_to_piece():
    data = '<row r="1"><c r="A1"><f t="shared" ref="A1:A3000" si="0">B1</f><v>1</v></c></row>'
    data += "".join(f'<row r="{n}"><c r="A{n}"><f t="shared" si="0"/><v>1</v></c></row>' for n in range(2, 3000))
    data += '<row><c><f t="shared" si="0"/></c></row>'
    formulas = [cell.formula for batch in outcome(data, fast=True)[1] for cell in batch]
    assert formulas == [f"=B{n}" for n in range(1, 3001)]


def test_a_wide_row_that_ends_in_an_unusual_cell_is_declined_without_trying_every_way_to_match():
    cells = "".join(f'<c r="{column_letters(n)}1"{end}' for n, end in enumerate(USUAL * 10, 1))
    pattern = fast_rows.ColumnPattern()
    with patch.object(fast_rows, "_ROWS_BEFORE_COMPILING", 1):
        pattern.learn(match_cells(f'<row r="1">{cells}</row><row r="2"/>'))
    assert pattern.match(f'<row r="1">{cells}</row>')
    assert pattern.match(f'<row r="1">{cells}<c><v>1</v></c></row>') is None


def test_a_style_and_type_before_the_address_and_any_width_need_no_parser():
    data = '<row r="1"><c s="1" r="A1"><v>45000</v></c><c s="2" r="B1"/><c t="s" r="XFD1" s="1"><v>0</v></c></row>'
    with patch.object(RowReader, "read", side_effect=AssertionError):
        assert shown(read(workbook(worksheet(data), strings=STRINGS, style_sheet=STYLES))) == {
            "A1": "2023-03-15",
            "XFD1": "a & b",
        }


def test_a_window_of_one_row_names_its_place_once():
    data = '<row r="1"><c r="A1"><v>1</v></c><c r="B1"><v>2</v></c></row>'
    document = unabridged.extract(workbook({"S": worksheet(data)}))
    assert document.window(at="S!A1").text.partition("\n")[0] == "<!-- document, S!A1:B1; nothing omitted -->"
