"""Where tables are found, what they are named, and which rows are data."""

import re
from datetime import date
from pathlib import Path

import pandas
import pytest

import unabridged

from builders import docx, pdf, xlsx
from builders.package import zip_of

HEADER = ["Item", "Units"]


def sheet_tables(*rows, data="", after="", **options):
    book = xlsx.workbook(xlsx.worksheet(xlsx.rows(*rows) + data, after=after), **options)
    return unabridged.extract(book).tables()


def text_tables(text, name):
    return unabridged.extract(text.encode(), name=name).tables()


def merged(*areas):
    return "<mergeCells>" + "".join(f'<mergeCell ref="{area}"/>' for area in areas) + "</mergeCells>"


@pytest.mark.parametrize("count", [2, 6000])
@pytest.mark.parametrize("load", [unabridged.open, unabridged.extract])
def test_a_sheet_gives_stored_values(count, load):
    cells = [' s="1"><v>4210337', ' s="2"><v>0.12', ' s="3"><v>45000', ' t="b"><v>1', ' s="4"><v>417', ' s="5"><v>2500']
    data = "".join(
        f'<row r="{n}">'
        + "".join(f'<c r="{at}{n}"{c}</v></c>' for at, c in zip("ABCDEF", cells, strict=True))
        + "</row>"
        for n in range(2, count + 2)
    )
    styles = xlsx.styles('#,##0,"k"', "0%", 14, "00000", "#,##0,")
    book = xlsx.workbook(xlsx.worksheet(xlsx.rows(list("abcdef")) + data), style_sheet=styles)
    with load(book) as document:
        (table,) = document.tables()
    assert table.rows == [(4210337, 0.12, date(2023, 3, 15), True, "00417", 2500)] * count
    assert table.types == ["integer", "number", "date", "boolean", "text", "integer"]


def test_an_error_stays_visible():
    (table,) = sheet_tables(["Rate"], [3], [4], data='<row r="4"><c r="A4" t="e"><v>#DIV/0!</v></c></row>')
    assert (table.values, table.numbers) == ([["3", "4", "#DIV/0!"]], {"Rate_number": [3, 4, None]})


def test_titles_blank_rows_repeated_headers_and_notes_are_no_data():
    rows = [["Stock"], ["(in thousands)"], HEADER, ["a", 1], [], ["b", 2], HEADER, ["c", 5], ["d"], ["Source: count"]]
    (table,) = sheet_tables(*rows)
    assert (table.name, table.address, table.caption) == ("S", "S!A3:B9", "Stock")
    assert table.rows == [("a", 1), ("b", 2), ("c", 5), ("d", None)]
    assert table.addresses == ["S!A4:B4", "S!A6:B6", "S!A8:B8", "S!A9:B9"]
    assert table.notes == ["(in thousands)", "Source: count"]


def test_rows_after_many_blank_rows_or_with_a_new_column_are_of_the_same_table():
    rows = [["a", n] for n in range(600)]
    (table,) = sheet_tables(HEADER, *rows, ["b", 7, "late"], *rows, [], [], [], [], ["c", 9, "last"])
    assert (len(table.rows), table.rows[600], table.rows[-1]) == (1202, ("b", 7, "late"), ("c", 9, "last"))


def test_the_largest_region_has_the_name_of_its_sheet():
    small, large = sheet_tables(HEADER, ["a", 1], [], ["Costs"], ["Site", "Rent"], ["x", 5], ["y", 7])
    assert (small.name, small.rows) == ("S_2", [("a", 1)])
    assert (large.name, large.caption, large.columns) == ("S", "Costs", ["Site", "Rent"])


def test_tables_side_by_side():
    left, right = sheet_tables([*HEADER, None, "Site", "Rent"], ["a", 1, None, "x", 5], ["b", 2], ["c", 4])
    assert (left.columns, right.rows) == (HEADER, [("x", 5)])


@pytest.mark.parametrize(
    "rows", [[["a", 1], ["b", 2]], [[1, 2], [3, 4]], [["a", 1999], ["b", 2004]], [["Name:", "Al"], ["City:", "Rome"]]]
)
def test_a_table_without_a_header_loses_no_row(rows):
    (table,) = sheet_tables(*rows)
    assert (table.columns, table.rows) == (["column1", "column2"], list(map(tuple, rows)))


def test_a_year_heads_a_column_of_amounts():
    (table,) = sheet_tables(["Item", 2024], ["a", 10], ["b", 2500])
    assert (table.columns, table.values[1]) == (["Item", "2024"], [10, 2500])


def test_records_of_years_are_no_headers():
    rows = [[name, 2019, 2020, 2021] for name in "abcd"]
    (table,) = sheet_tables(["Name", "Start", "Test", "End"], ["z", 1990, 1995, 1999], *rows)
    assert len(table.rows) == 5


def test_column_names_are_unique_whatever_their_case():
    (table,) = sheet_tables(["id", "ID", None, "_total"], [1, 2, 3, 4], [5, 6, 7, 8])
    assert table.columns == ["id", "ID_2", "column3", "_total_2"]


def test_merged_labels_fill_down_and_merged_numbers_stand_once():
    rows = [["Region", "Sales"], [None, "Q1", "Q2"], ["North", 10, 3], [None, 10, 4]]
    (table,) = sheet_tables(*rows, after=merged("A1:A2", "B1:C1", "A3:A4", "B3:B4"))
    assert table.columns == ["Region", "Sales › Q1", "Sales › Q2"]
    assert table.rows == [("North", 10, 3), ("North", None, 4)]


def test_a_formula_marks_a_total_and_a_hidden_row_is_named():
    data = f'<row r="3" hidden="1">{xlsx.cell("A3", "b")}{xlsx.cell("B3", 2)}</row>'
    data += f'<row r="4">{xlsx.cell("A4", "Everything")}<c r="B4"><f>SUM(B2:B3)</f><v>3</v></c></row>'
    (table,) = sheet_tables(HEADER, ["a", 1], data=data)
    assert (table.totals, table.notes) == ([False, False, True], ["hidden rows are included: 3"])


def test_defined_tables_are_cut_out_with_their_totals_row():
    table = f'<table xmlns="{xlsx.MAIN}" displayName="Rents" ref="C1:D3" totalsRowCount="1"/>'
    rows = [[*HEADER, "Site", "Rent"], ["a", 1, "x", 5], ["b", 2, "Most", 5], ["c", 4]]
    parts, links = {"xl/tables/t.xml": table}, {xlsx.SHEET: {"t": ("table", "../tables/t.xml")}}
    rents, items = sheet_tables(*rows, parts=parts, links=links)
    assert (rents.name, rents.rows, rents.totals) == ("Rents", [("x", 5), ("Most", 5)], [False, True])
    assert (items.name, items.values[1]) == ("S", [1, 2, 4])


def test_html_has_header_paths_units_and_clean_values():
    page = """<h2>Sales</h2><p>(in millions)</p><table>
        <tr><th rowspan=2>Region<th colspan=2>Year<tr><th>2024<th>2023
        <tr><td rowspan=2>North<td><s>90</s> 1,200<td>12<sup>3</sup><tr><td>(5)<td>—</table>"""
    document = unabridged.extract(page.encode(), name="a.html")
    (table,) = document.tables()
    assert (table.name, table.caption, table.columns) == ("t1", "Sales", ["Region", "Year › 2024", "Year › 2023"])
    assert table.rows == [("North", 1200, 12), ("North", -5, None)]
    assert "(in millions)" in table.notes
    assert "(5)" in document.window(at=table.addresses[1]).text


def test_a_tracked_deletion_is_no_part_of_a_value():
    def row(*cells):
        return docx.tr(*(docx.tc(docx.p(*cell)) for cell in cells))

    body = docx.tbl(row(["Item"], ["Units"]), row(["a"], [docx.deleted("9"), docx.inserted("12")]))
    assert unabridged.extract(docx.docx(body)).tables()[0].rows == [("a", 12)]


def test_markdown_tables_outside_code():
    rows = "| Item | Units |\n|---|--:|\n| **a** \\| b | ~~3~~ 1,200 |\n"
    (table,) = text_tables(f"# Stock\n\n{rows}\n```\n{rows}```\n", "a.md")
    assert (table.caption, table.address, table.addresses) == ("Stock", "L3-5", ["L5"])
    assert table.rows == [("a | b", 1200)]


def page_of(names, header=True, title=""):
    rows = [("Item", "Units", "Price")] * header + [(name, f"{at + 11}", f"{at}.50") for at, name in enumerate(names)]
    cells = [pdf.text(text, 60 + 120 * x, 115 + 20 * y) for y, row in enumerate(rows) for x, text in enumerate(row)]
    boxes = [pdf.box(50 + 120 * x, 100 + 20 * y, 120, 20, "0.5 w", "S") for y in range(len(rows)) for x in range(3)]
    return "".join([pdf.text(title, y=80) if title else "", *cells, *boxes])


@pytest.mark.parametrize("header", [True, False])
def test_a_table_that_goes_on_over_pages_is_one(header):
    document = unabridged.extract(pdf.pdf(page_of(["ash", "elm", "fir"]), page_of(["oak", "yew", "box"], header)))
    (table,) = document.tables()
    assert (table.name, table.values[0]) == ("p1_t1", ["ash", "elm", "fir", "oak", "yew", "box"])
    assert "yew" in document.window(at=table.addresses[4]).text


def test_a_title_on_the_next_page_starts_another_table():
    pages = page_of(["ash", "elm", "fir"]), page_of(["oak", "yew", "box"], title="Last year")
    assert [table.name for table in unabridged.extract(pdf.pdf(*pages)).tables()] == ["p1_t1", "p2_t1"]


def test_tables_in_attachments():
    files = {"a/costs.csv": "Item,Units\nx,1\n", "b/Costs.csv": "Item,Units\ny,2\n", "q3 notes.md": "a|b\n-|-\nz|3\n"}
    document = unabridged.extract(zip_of(files), name="all.zip")
    tables = document.tables()
    assert [table.name for table in tables] == ["costs", "Costs_2", "q3_notes_t1"]
    assert all(table.rows[0][0] in document.window(at=table.addresses[0]).text for table in tables)


def test_a_row_of_units_and_a_label_of_a_total_leave_the_columns_typed():
    (table,) = text_tables("Day,Units,Price\n,,EUR\n2024-03-01,2,１０\n2024-03-02,5,7\nTotal,7,17\n", "a.csv")
    assert table.rows == [(date(2024, 3, 1), 2, 10), (date(2024, 3, 2), 5, 7), (None, 7, 17)]
    assert table.totals == [False, False, True]


def test_a_hidden_sheet_and_a_table_that_is_all_hidden_are_read_and_named():
    data = "".join(f'<row r="{n}"><c r="A{n}" s="1"><v>{n}</v></c></row>' for n in (1, 2))
    (table,) = sheet_tables(data=data, style_sheet=xlsx.styles(";;;"), states={"S": "hidden"})
    assert (table.rows, table.notes) == ([(1,), (2,)], ["the table is hidden", "hidden sheet"])


def test_the_manual_makes_a_data_frame():
    (table,) = text_tables('Item,Units\na,"(1,200)"\nb,-\nc,200\n', "a.csv")
    line = re.search(r"`(pandas\.DataFrame.*?)`", (Path(__file__).parents[2] / "docs/tables.md").read_text("utf-8"))[1]
    assert eval(line, {"pandas": pandas, "table": table})["Units"].sum() == -1000


def test_records_with_words_for_figures_are_no_headers():
    (table,) = sheet_tables(HEADER, ["Pens", "many"], ["Ink", 5], [], ["Pads", "unknown"], ["Tape", 7], ["Glue", 8])
    assert table.numbers == {"Units_number": [None, 5, None, 7, 8]}


def test_years_head_amounts_that_look_like_years():
    (table,) = sheet_tables(["Site", 2022, 2023], ["a", 1990, 2010], ["b", 2001, 2040], ["c", 5, 7])
    assert table.columns == ["Site", "2022", "2023"]


def test_semicolons_suggest_a_decimal_comma():
    (table,) = text_tables("Name;Betrag\na;1.200\nb;950\n", "a.csv")
    assert (table.values[1], [doubt.code for doubt in table.doubts]) == ([1200, 950], ["number"])


def test_a_titled_list_of_values_is_not_under_the_years_above_it():
    pairs = [["Rate", 0.1], ["Growth", 0.04], ["Debt", 70], ["Cash", 90]]
    years, listed = sheet_tables(["Item", "FY23", "FY24", "FY25"], ["a", 1, 2, 4], [], ["Outputs"], *pairs)
    assert (len(years.rows), listed.caption, listed.rows) == (1, "Outputs", list(map(tuple, pairs)))


def test_two_series_with_one_header_side_by_side():
    days = [[f"2024-03-0{n}", n, None, f"2024-03-0{n}", 7] for n in (1, 2)]
    tables = sheet_tables(["Oil", None, None, "Gas"], ["Day", "Price", None, "Day", "Price"], *days)
    assert [(table.caption, table.values[1]) for table in tables] == [("Oil", [1, 2]), ("Gas", [7, 7])]


def test_cells_made_by_column_equal_those_made_one_by_one():
    def row(n):
        shared = f'<f t="shared" si="0" ref="C1:C9000">A{n}&amp;1</f>' if n == 1 else '<f t="shared" si="0"/>'
        return (
            f'<row r="{n}">{xlsx.cell(f"A{n}", n / 4 if n % 3 else -n)}<c r="B{n}"><f>A{n}*2</f><v>{n % 900}</v></c>'
            f'<c r="C{n}" t="str">{shared}<v>x{n}</v></c>{xlsx.cell(f"D{n}", "a&b") * (n % 2)}</row>'
        )

    book = xlsx.workbook(xlsx.worksheet("".join(map(row, range(1, 9001)))))
    with unabridged.open(book, cache=False) as document:
        streamed = [cell for grid in document.parts[0].blocks() for cell in grid.cells()]
    kept = [cell for grid in xlsx.grids(unabridged.extract(book)) for cell in grid.cells()]
    assert list(map(repr, streamed)) == list(map(repr, kept))
    assert streamed[-1].formula == "=A9000&1"


def test_an_estimate_is_no_total_and_a_formula_without_a_result_is_a_doubt():
    data = f'<row r="4">{xlsx.cell("A4", "c")}<c r="B4"><f>AVERAGE(B2:B3)</f><v>2</v></c></row>'
    data += f'<row r="5">{xlsx.cell("A5", "d")}<c r="B5"><f>B4*2</f></c></row>'
    (table,) = sheet_tables(HEADER, ["a", 1], ["b", 3], data=data)
    assert (any(table.totals), table.rows[-1]) == (False, ("d", "[not calculated] =B4*2"))
    assert [doubt.code for doubt in table.doubts] == ["uncalculated"]


def test_raised_cents():
    (table,) = text_tables("<table><tr><th>Item<th>Price<tr><td>A<td>$19<sup>99</sup></table>", "a.html")
    assert (table.rows, [doubt.code for doubt in table.doubts]) == ([("A", 19.99)], ["number"])
