"""A header of several rows comes out as one row of paths."""

import pytest

import unabridged
from unabridged.limits import Limits
from unabridged.model import Paragraph, Table
from unabridged.model.tables import TableGrid
from unabridged.render.markdown import Renderer, joined
from unabridged.render.view import View

Spanning = tuple[str, int, int]


def table(header_rows: int, *rows: list[str | Spanning]) -> Table:
    """A cell is its text, or its text with the rows and columns that it spans."""
    grid = TableGrid(Limits())
    for row in rows:
        grid.start_row()
        for cell in row:
            text, down, across = (cell, 1, 1) if isinstance(cell, str) else cell
            grid.add([Paragraph(text)] if text else [], down, across)
    return Table(grid.finish(), header_rows, address="t1")


def markdown(block: Table) -> str:
    whole, fine = ("".join(joined(Renderer(View(), fine=fine).pieces(block))) for fine in (False, True))
    assert whole == fine
    return whole


HALF_YEAR = table(
    3,
    [("Segment", 3, 1), ("Six\nmonths", 1, 2), ""],
    [("June 30", 1, 2), ("Change", 2, 1)],
    ["2025", "2024"],
    ["Cloud", "12", "10", "20%"],
)


def test_each_column_has_its_whole_path():
    assert markdown(HALF_YEAR) == (
        "| Segment | Six months › June 30 › 2025 | Six months › June 30 › 2024 | Change |\n"
        "| --- | --- | --- | --- |\n"
        "| Cloud | 12 | 10 | 20% |\n"
    )


def test_row_keeps_its_number_in_the_source():
    header, row = Renderer(View(), fine=True).pieces(HALF_YEAR)
    assert (row.address, row.header) == ("t1:4", header.text)


def test_table_whose_every_row_is_marked_as_header_keeps_its_rows():
    assert markdown(table(3, ["a", "b"], ["1", "2"], ["3", "4"])) == "| a | b |\n| --- | --- |\n| 1 | 2 |\n| 3 | 4 |\n"


def test_heading_over_two_columns_heads_both():
    assert markdown(table(1, ["Cost", ("2025", 1, 2)], ["Rent", "12", "3%"])) == (
        "| Cost | 2025 | 2025 |\n| --- | --- | --- |\n| Rent | 12 | 3% |\n"
    )


def test_header_that_is_only_a_title_stands_once():
    assert markdown(table(1, [("Costs", 1, 2)], ["Rent", "12"])) == "| Costs |  |\n| --- | --- |\n| Rent | 12 |\n"


PAGE = b"""<table><thead><tr><th rowspan=2>Segment<th colspan=2>Six months<tr><th>2025<th>2024</thead>
<tr><td>Cloud<td>$12<td>(10)<tr><td>Retail<td>7<td>8</table>"""


def test_address_of_a_header_row_leads_to_the_table():
    document = unabridged.extract(PAGE, name="a.html")
    assert document.window(at="body:2").content == document.markdown()


def test_match_has_the_path_of_its_column():
    [match] = unabridged.extract(PAGE, name="a.html").find("Retail")
    assert (match.address, match.header) == ("body:4", "Segment | Six months › 2025 | Six months › 2024")


@pytest.mark.parametrize(
    "text", [None, "Segment Six months\n2025 2024\nCloud | $ | 12 | | (10 | )\nRetail | | 7 | | 8 |"]
)
def test_check_passes_paths_and_stacked_rows_alike(text):
    report = unabridged.check(PAGE, text, name="a.html")
    assert (report.ratio, report.invented, list(report.changed)) == (1, [], [])


def test_lone_heading_beside_the_labels_heads_both_its_columns():
    assert markdown(table(1, ["", ("2025", 1, 2)], ["Rent", "12", "30"])).startswith("|  | 2025 | 2025 |\n")


def test_long_heading_stands_once():
    words = "word " * 100 + "end"
    assert markdown(table(2, [(words, 1, 2)], ["a", "b"], ["1", "2"])).startswith(f"| {words} › a | b |\n")
