import re

import pytest

import unabridged
from unabridged.model import Grid
from unabridged.options import Options
from unabridged.readers.spreadsheetml import read
from unabridged.readers.spreadsheetml import sheet as rows
from unabridged.readers.spreadsheetml.values import in_a1
from unabridged.source import Source

from builders.pptx import losses, whole
from builders.spreadsheetml import cell, row, sheet, style, workbook


def cells(data):
    with unabridged.open(data) as document:
        return [found for block in document.part(0).blocks() if isinstance(block, Grid) for found in block.cells()]


def test_indexes_spans_and_merges_place_the_cells():
    data = workbook(
        sheet(
            row(cell("Wide", MergeAcross=1), "C"),
            row(cell("Tall", MergeDown=1), 1, 2),
            row(cell(3, Index=3)),
            row(Span=1),
            row("six", 4, 5),
        )
    )
    assert whole(data) == (
        "<!-- Data -->\n\n## Data\n\n<!-- Data!A1:C6 -->\n\n| Wide |  | C |\n| --- | --- | --- |\n"
        "| Tall | 1 | 2 |\n|  |  | 3 |\n| six | 4 | 5 |\n"
    )
    assert [(c.row, c.column, c.row_span, c.column_span) for c in cells(data)[:3]] == [
        (1, 1, 1, 2),
        (1, 3, 1, 1),
        (2, 1, 2, 1),
    ]
    assert cells(data)[-1][:4] == (6, 3, "5", 5)


@pytest.mark.parametrize(
    ("type", "stored", "format", "shown"),
    [
        ("Number", "0.30000000000000004", "General", "0.3"),
        ("Number", "0.125", "Percent", "12.5%"),
        ("Number", "12.5", "Euro Currency", "€12.5"),
        ("Number", "12.5", "Fixed", "12.5"),
        ("Number", "1", "Yes/No", "Yes"),
        ("Number", "417", "00000", "00417"),
        ("Number", "45000", "Short Date", "2023-03-15"),
        ("DateTime", "2023-03-15T00:00:00.000", "mmm\\-yy", "2023-03-15"),
        ("DateTime", "2023-03-15T12:30:00.000", "General", "2023-03-15T12:30"),
        ("DateTime", "2023-03-15", "0.00", "2023-03-15"),
        ("DateTime", "1899-12-31T08:15:00.000", "Short Time", "08:15"),
        ("DateTime", "1900-01-01T12:00:00.000", "[h]:mm", "36:00"),
        ("DateTime", "1900-02-29T00:00:00.000", "Short Date", "1900-02-29"),
        ("DateTime", "1815-06-18T00:00:00.000", "Short Date", "1815-06-18"),
        ("Boolean", "1", "General", "TRUE"),
        ("Error", "#DIV/0!", "General", "#DIV/0!"),
        ("String", "007", "0%", "007"),
    ],
)
def test_a_value_shows_by_its_type_and_format(type, stored, format, shown):
    data = workbook(sheet(row(cell(stored, type, StyleID="s"))), styles=style("s", format))
    assert [found.shown for found in cells(data)] == [shown]


def test_times_count_from_1904_when_the_workbook_says_so():
    head = '<ExcelWorkbook xmlns="urn:schemas-microsoft-com:office:excel"><Date1904/></ExcelWorkbook>'
    found = row(cell("1904-01-01T06:00:00.000", "DateTime"), cell("2020-02-03T00:00:00.000", "DateTime"))
    assert [c.shown for c in cells(workbook(sheet(found), head=head))] == ["06:00:00", "2020-02-03"]


def test_a_format_comes_from_a_parent_style_a_row_or_a_column():
    styles = style("p", "0%") + '<Style ss:ID="c" ss:Parent="p"/>'
    table = sheet('<Column ss:Index="2" ss:StyleID="p"/>', row(1, 1, cell(1, StyleID="c")), row(2, StyleID="p"))
    assert [c.shown for c in cells(workbook(table, styles=styles))] == ["1", "100%", "100%", "200%"]


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        ("=SUM(R[-2]C:R[-1]C)", "=SUM(C3:C4)"),
        ("=R1C1+RC[1]*R2C[-1]-RC", "=$A$1+D5*B$2-C5"),
        ("=SUM(C[-2],R2:R3,C1:C[1])", "=SUM(A:A,$2:$3,$A:D)"),
        ("='R1C1'!R1C2&\"RC\"&[C.xls]RC!RC1", "='R1C1'!$B$1&\"RC\"&[C.xls]RC!$A5"),
        ("=ROUND(RATE_C,2)+COUNT(Rc_1)", "=ROUND(RATE_C,2)+COUNT(Rc_1)"),
        ("of:=[.C1]+R", "of:=[.C1]+R"),
    ],
)
def test_formulas_are_given_in_a1_notation(stored, expected):
    assert in_a1(stored, 5, 3) == expected


def test_a_formula_shows_its_value_or_else_itself():
    formulas = cell(4, Formula="=RC[-1]*2"), cell(None, Formula="=RC[-1]>1"), cell("", Formula="=T(1)")
    data = workbook(sheet(row(2, *formulas, cell("", "Number", Formula="=RC1"))))
    whole(data)
    assert [c[2:5] for c in cells(data)] == [
        ("2", 2, ""),
        ("4", 4, "=A1*2"),
        ("=B1>1", None, "=B1>1"),
        ("=$A1", None, "=$A1"),
    ]


def test_notes_links_rich_text_and_print_margins():
    note = '<Comment ss:Author="Ann"><ss:Data><html:B>Check</html:B> this</ss:Data></Comment>'
    options = '<PageSetup><Header x:Data="&amp;LDraft&amp;RPage &amp;P"/></PageSetup>'
    table = sheet(
        row(cell("Site", HRef="https://example.org/"), cell("m<html:Sup>2</html:Sup>", inside=note)),
        row(cell("Jump", HRef="#'Q 1'!A1"), cell("x", inside="<PhoneticText>hint</PhoneticText>")),
        options=options,
    )
    assert whole(workbook(table)) == (
        "<!-- Data -->\n\n## Data\n\n<!-- Data!A1:B2 -->\n\n"
        "| [Site](https://example.org/) | m<sup>2</sup>[^1-1] |\n| --- | --- |\n"
        "| [Jump](#Q%201!A1) | x |\n\n[^1-1]: Note on B1 by Ann: Check this\n\n"
        "> **Header:** Draft\n>\n> Page [page]\n"
    )


def test_hidden_and_empty_sheets_rows_and_columns_are_labelled():
    first = sheet('<Column/><Column ss:Hidden="1"/>', row("a", "b"), row(1, 2, Hidden=1))
    data = workbook(first, sheet(row("secret"), options="<Visible>SheetHidden</Visible>"), '<Worksheet ss:Name="E"/>')
    assert whole(data) == (
        "<!-- Data -->\n\n## Data\n\n<!-- Data!A1:B2 -->\n\n| a | [hidden column] b |\n| --- | --- |\n"
        "| [hidden row] 1 | 2 |\n\n<!-- Data-1 -->\n\n## Data-1\n\n[hidden sheet]\n\n"
        "<!-- Data-1!A1 -->\n\nsecret\n\n<!-- E -->\n\n## E\n\n[empty sheet]\n"
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
def test_any_declared_encoding_is_read(encoding):
    data = workbook(sheet(row("café €"), name="Été"), encoding=encoding).replace(b"utf-8-sig", b"utf-8")
    assert whole(data) == "<!-- Été -->\n\n## Été\n\n<!-- Été!A1 -->\n\ncafé €\n"


def test_prefixed_elements_and_markup_inside_comments_and_cdata():
    data = workbook(sheet(row("<![CDATA[<Worksheet> & co]]>")), f"<!-- {sheet(row('old'))} -->")
    data = re.sub(rb"<(/?)(Workbook|Worksheet |Table|Row|Cell|Data)", rb"<\1ss:\2", data)
    assert (
        whole(data.replace(b"</Worksheet", b"</ss:Worksheet"))
        == "<!-- Data -->\n\n## Data\n\n<!-- Data!A1 -->\n\n\\<Worksheet> & co\n"
    )


def test_metadata():
    head = "<DocumentProperties><Author>Ann</Author><LastSaved>2020-01-02T03:04:05Z</LastSaved></DocumentProperties>"
    assert unabridged.extract(workbook(sheet(), head=head)).metadata == {
        "author": "Ann",
        "modified": "2020-01-02T03:04:05Z",
    }


def test_long_sheets_are_counted_and_read_across_chunks():
    long = [row(*range(number, number + 5)) for number in range(6000)]
    document = unabridged.extract(workbook(sheet(*long), sheet(*long, name="Next")))
    assert [(line.estimate.cells, line.extracted.cells) for line in document.coverage.parts] == [(30000, 30000)] * 2


def test_a_fault_costs_the_rest_of_its_sheet_alone():
    document = unabridged.extract(workbook(sheet(row("kept"), row("A & B"), row("lost")), sheet(row("next"), name="N")))
    assert [(subject, reason) for subject, reason, _ in losses(document)] == [("the rest of the sheet", "failed")]
    assert re.findall("kept|lost|next", document.markdown()) == ["kept", "next"]


def test_a_file_cut_between_sheets_says_so():
    document = unabridged.extract(workbook(sheet(row("kept"))).removesuffix(b"</Workbook>"))
    assert (document.coverage.status, losses(document)[0][0]) == ("shallow", "the rest of the workbook")


def test_the_census_sees_dropped_cells(monkeypatch):
    original = rows._RowReader._cell
    monkeypatch.setattr(
        rows._RowReader, "_cell", lambda self, *given: None if given[2] == 2 else original(self, *given)
    )
    coverage = unabridged.extract(workbook(sheet(row(1, 2), row(3, 4)))).coverage
    assert (coverage.status, coverage.unexplained.cells) == ("shallow", 2)


def test_defined_names_are_given_in_a1_notation():
    def names(name):
        return f'<Names><NamedRange ss:Name="{name}" ss:RefersTo="=Data!R2C1"/></Names>'

    data = workbook(
        sheet(row(1)).replace("<Table>", names("Own") + "<Table>"), head=names("Rate") + names("Print_Area")
    )
    assert read(Source.open(data, Options())).names() == {"Rate": "Data!$A$2", "Data!Own": "Data!$A$2"}
