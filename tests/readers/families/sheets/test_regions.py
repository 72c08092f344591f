from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from unabridged.addresses import column_letters
from unabridged.model import SheetCell
from unabridged.readers.families.sheets import regions

from builders.xlsx import body, cell, grids, read, rows, workbook, worksheet

GAP = [None] * 4


def addresses(data, after=""):
    return [grid.address for grid in grids(read(workbook(worksheet(data, after=after))))]


def tables(document):
    """The columns of each table, and how many rows it has over all its batches."""
    found = []
    for grid in grids(document):
        if grid.header is None:
            found.append(["".join(map(column_letters, grid.columns)), 0])
        found[-1][1] += len(grid.rows)
    return found


def test_a_few_blank_rows_and_columns_are_left_out_of_one_table():
    sheet = worksheet(rows(["a", None, None, "b"], [], [], [1, None, None, 2]))
    assert body(read(workbook(sheet))) == "<!-- S!A1:D4 -->\n\n| a | b |\n| --- | --- |\n| 1 | 2 |\n"


def test_distant_regions_are_separate_tables():
    data = rows([1, 2, *GAP, 3, 4], [5, 6, *GAP, 7, 8]) + rows([1, 2], top=9)
    assert addresses(data) == ["S!A1:B2", "S!G1:H2", "S!A9:B9"]


def test_labels_stay_with_their_figures_across_blank_columns():
    assert addresses(rows(["Sales", *GAP, 1, 2], ["Costs", *GAP, 3, 4])) == ["S!A1:G2"]


def test_a_merged_cell_bridges_the_rows_that_it_covers():
    merges = '<mergeCells><mergeCell ref="A1:A5"/></mergeCells>'
    assert addresses(rows([1, 2]) + rows([3, 4], top=6), merges) == ["S!A1:B6"]


def test_titles_are_not_the_header_row():
    data = rows(["Title"], ["By", None, None, "me"], [], ["Banner"], ["a", "b", "c", "d"], [1, 2, 3, 4])
    assert addresses(data) == ["S!A1", "S!A2:D2", "S!A4", "S!A5:D6"]


def test_a_lone_heading_over_a_labelled_series_is_the_header_row():
    assert addresses(rows([None, "Count"], ["a", 1], ["b", 2])) == ["S!A1:B3"]


def test_the_last_cell_of_a_sheet_keeps_its_address():
    data = rows([1]) + f'<row r="1048576">{cell("XFD1048576", 2)}</row>'
    assert addresses(data) == ["S!A1", "S!XFD1048576"]


def test_a_long_table_is_one_markdown_table():
    markdown = body(read(workbook(worksheet(rows(["a", "b"], *[[n, n % 2 or None] for n in range(1500)])))))
    lines = "".join(f"| {n} | {n % 2 or ''} |\n" for n in range(1500))
    assert markdown == f"<!-- S!A1 -->\n\n| a | b |\n| --- | --- |\n{lines}"


def test_a_table_beside_a_long_one_waits_for_its_end():
    document = read(workbook(worksheet(rows(*[[1, 2, *GAP, 3, 4]] * 700, *[[1, 2]] * 700))))
    assert tables(document) == [["AB", 1400], ["GH", 700]]


def test_a_long_table_ends_where_it_gains_a_column():
    document = read(workbook(worksheet(rows(*[[1, 2]] * 600, *[[1, 2, 3]] * 600))))
    assert tables(document) == [["AB", 600], ["ABC", 600]]


def laid_out(places):
    found = [SheetCell(row, column, f"{row},{column}", None) for row, column in places]
    return found, list(regions.grids("S", regions.rows_of(found), {}))


def test_no_layout_costs_much_more_than_its_cells():
    diagonal = [(n, n) for n in range(1, 3000)]
    corner = [(1, n) for n in range(1, 16_001)] + [(n, 1) for n in range(2, 2000)]
    for places in (diagonal, corner):
        assert sum(len(grid.rows) * len(grid.columns) for grid in laid_out(places)[1]) <= 64 * len(places)


@given(st.sets(st.tuples(st.integers(1, 30), st.sampled_from([1, 2, 3, 7, 8, 12, 40, 41])), max_size=120))
def test_every_cell_comes_out_once_in_its_own_slot(places):
    with patch.object(regions, "_BATCH_ROWS", 4), patch.object(regions, "_WAITING_CELLS", 8):
        found, laid = laid_out(places)
    assert sorted(c for grid in laid for c in grid.cells()) == sorted(found)
    for previous, grid in zip([None, *laid], laid, strict=False):
        assert [text for row in grid.rows for text in row if text] == [c.shown for c in grid.cells()]
        for number, row in zip(grid.numbers, grid.rows, strict=True):
            assert all(text in ("", f"{number},{column}") for column, text in zip(grid.columns, row, strict=True))
        assert grid.header is None or (previous.open_ended and previous.columns == grid.columns)
