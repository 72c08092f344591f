import io
import re
import zipfile

import pytest

from builders.package import zip_of
from builders.xlsx import (
    MAIN,
    body,
    cell,
    cells,
    losses,
    read,
    rows,
    shared_strings,
    shown,
    styles,
    workbook,
    worksheet,
)


def row(*content):
    return worksheet(f'<row r="1">{"".join(content)}</row>')


def test_rows_become_a_table_whatever_the_dimension_says():
    sheet = worksheet(rows(["Tool", "Count"], ["Awl", 4], [None, 2.5]), '<dimension ref="A1"/>')
    assert read(workbook(sheet)).markdown() == (
        "<!-- S -->\n\n## S\n\n<!-- S!A1:B3 -->\n\n| Tool | Count |\n| --- | --- |\n| Awl | 4 |\n|  | 2.5 |\n"
    )


def test_each_type_has_a_shown_and_a_stored_value():
    sheet = row(
        '<c r="A1" t="b"><v>1</v></c><c r="B1" t="e"><v>#DIV/0!</v></c><c r="C1" t="str"><v>007</v></c>',
        '<c r="D1" t="d"><v>2024-03-05T00:00:00Z</v></c><c r="E1" t="d"><v>14:29:59.99999999</v></c>',
        '<c r="F1" s="1"><v>45000</v></c><c r="G1" s="2"><v>0.125</v></c><c r="H1" s=""><v>3</v></c>',
    )
    found = cells(read(workbook(sheet, style_sheet=styles(14, "0.0%")))).values()
    assert [(c.shown, c.value) for c in found] == [
        ("TRUE", True),
        ("#DIV/0!", "#DIV/0!"),
        ("007", "007"),
        ("2024-03-05", "2024-03-05T00:00:00Z"),
        ("14:30:00", "14:29:59.99999999"),
        ("2023-03-15", 45000),
        ("12.5%", 0.125),
        ("3", 3),
    ]


def test_the_workbook_chooses_the_date_system():
    data = workbook(row('<c s="1"><v>43894</v></c>'), style_sheet=styles(14), settings='<workbookPr date1904="true"/>')
    assert shown(read(data)) == {"A1": "2024-03-05"}


def test_strings_lose_their_phonetic_hints_and_keep_marks_that_change_meaning():
    strings = shared_strings(
        "<t>緑茶</t><rPh><t>リョクチャ</t></rPh>",
        '<r><rPr><b/></rPr><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>2</t></r>',
        "<t>a_x000D_\nb _x005F_x0041_ _xD83D__xDE00_ |</t>",
    )
    sheet = row(*(f'<c t="s"><v>{at}</v></c>' for at in range(3)))
    assert body(read(workbook(sheet, strings=strings))) == (
        "<!-- S!A1:C1 -->\n\n| 緑茶 | 10<sup>2</sup> | a<br>b \\_x0041_ 😀 \\| |\n| --- | --- | --- |\n"
    )


def test_blank_values_are_neither_shown_nor_counted():
    sheet = row(
        '<c r="A1" t="s"><v>0</v></c><c r="B1" t="s"><v>1</v></c><c r="C1" s="0"/><c r="D1"><v></v></c>',
        '<c r="E1" t="str"><f>""</f><v></v></c>',
        cell("F1", " "),
        cell("G1", 0),
    )
    assert shown(read(workbook(sheet, strings=shared_strings("<t/>", "<t>&#160;</t>")))) == {"G1": "0"}


def test_a_formula_shows_its_cached_value_or_else_itself():
    found = cells(read(workbook(row('<c r="A1"><f>1+1</f><v>2</v></c><c r="B1"><f>A1&amp;"x"</f><v/></c>'))))
    assert [c[2:5] for c in found.values()] == [("2", 2, "=1+1"), ('=A1&"x"', None, '=A1&"x"')]


@pytest.mark.parametrize(
    ("formula", "moved"),
    [
        ("A1+$A1+A$1+$A$1", "B3+$A3+B$1+$A$1"),
        ("SUM(A:B,1:$2)", "SUM(B:C,3:$2)"),
        ("LOG10(A1)&amp;\"A1\"&amp;'Q1 A1'!A1+Q1!A1", "LOG10(B3)&\"A1\"&'Q1 A1'!B3+Q1!B3"),
        ("Tab1[[#This Row],[Q1]]*1E5*Rate_A1*ZZZ1", "Tab1[[#This Row],[Q1]]*1E5*Rate_A1*ZZZ1"),
    ],
)
def test_a_shared_formula_moves_with_its_cell(formula, moved):
    sheet = worksheet(
        f'<row><c r="C1"><f t="shared" ref="C1:D3" si="0">{formula}</f><v>1</v></c></row>'
        '<row><c r="D3"><f t="shared" si="0"/></c></row>'
    )
    assert shown(read(workbook(sheet)))["D3"] == "=" + moved


def test_rows_and_cells_without_references_count_on():
    sheet = worksheet('<row><c/><c><v>1</v></c></row><row r="3"/><row><c r="C4"><v>2</v></c><c><v>3</v></c></row>')
    assert shown(read(workbook(sheet))) == {"B1": "1", "C4": "2", "D4": "3"}


def test_rows_and_cells_out_of_order_are_sorted():
    sheet = worksheet(f'<row r="2">{cell("B2", 4)}{cell("A2", 3)}</row>' + rows([1, 2]))
    assert body(read(workbook(sheet))) == "<!-- S!A1:B2 -->\n\n| 1 | 2 |\n| --- | --- |\n| 3 | 4 |\n"


def test_two_values_for_one_address_both_come_out():
    markdown = body(read(workbook(row(cell("A1", "first"), cell("A1", "second")))))
    assert re.findall("first|second", markdown) == ["first", "second"]


@pytest.mark.parametrize("reference", ["1B", "B0", "XFE1", "B" + "9" * 5000])
def test_a_cell_with_a_bad_reference_is_kept_and_reported(reference):
    document = read(workbook(row(cell("A1", 1), cell(reference, 2))), "partial")
    assert shown(document) == {"A1": "1", "B1": "2"}
    assert losses(document) == [("cell address", "degraded", 1, "S!B1")]


@pytest.mark.parametrize("height", [2, 3000])
def test_a_namespace_prefix_changes_nothing(height):
    sheet = worksheet(rows(*[["a", 1]] * height))
    prefixed = re.sub("<(/?)", r"<\1x:", sheet).replace("xmlns=", "xmlns:x=")
    assert body(read(workbook(prefixed))) == body(read(workbook(sheet)))


def test_strict_reads_as_transitional_does():
    data = workbook(worksheet(rows(["a", 1])))
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    renamed = r"http://schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006/"
    strict = {name: re.sub(renamed, r"http://purl.oclc.org/ooxml/\1/", xml) for name, xml in members.items()}
    assert MAIN not in strict["xl/workbook.xml"]
    assert body(read(zip_of(strict))) == body(read(data))


def test_what_looks_like_a_tag_in_a_comment_or_cdata_is_not_one():
    sheet = row('<!-- </sheetData> --><c r="A1" t="inlineStr"><is><t><![CDATA[</sheetData><row >]]></t></is></c>')
    assert shown(read(workbook(sheet))) == {"A1": "</sheetData><row >"}


def test_hidden_rows_and_columns_are_labelled():
    data = rows(["a", "b"], [1, 2]).replace('<row r="2"', '<row r="2" hidden="1"')
    sheet = worksheet(data, '<cols><col min="2" max="99999" hidden="1"/></cols>')
    assert body(read(workbook(sheet))) == (
        "<!-- S!A1:B2 -->\n\n| a | [hidden column] b |\n| --- | --- |\n| [hidden row] 1 | 2 |\n"
    )


def test_a_merge_is_on_its_first_cell_and_hides_no_other_value():
    sheet = worksheet(rows(["a", "under"], [1, 2]), after='<mergeCells><mergeCell ref="A1:B1"/></mergeCells>')
    found = cells(read(workbook(sheet)))
    assert (found["A1"].column_span, found["B1"].shown) == (2, "under")
