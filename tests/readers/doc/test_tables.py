import struct

import pytest

from unabridged.parsers.doc import sprms

from builders.doc import IN_TABLE, Run, extract, p, read, row, sprm


def layout(body, **parts):
    (table,) = extract(body, **parts).part("body").blocks()
    return [[(cell.column, cell.column_span, cell.row_span) for cell in cells] for cells in table.rows]


def inner(text, depth, code=sprms.ENDS_INNER_CELL):
    return p(text, IN_TABLE, sprm(sprms.DEPTH, depth), sprm(code))


def test_an_empty_cell_keeps_its_column():
    assert read([row("a", "b"), row("", "d"), "After\r"]) == "| a | b |\n| --- | --- |\n|  | d |\n\nAfter\n"


def test_the_grid_comes_from_the_edges():
    body = [row("a", "b", edges=(0, 2000, 3000)), row("c", "d", "e"), row("f", edges=(1030, 2990))]
    assert layout(body) == [[(0, 2, 1), (2, 1, 1)], [(0, 1, 1), (1, 1, 1), (2, 1, 1)], [(0, 1, 1), (1, 2, 1)]]


def test_narrow_cells_keep_their_columns():
    assert layout(row("a", "b", "c", edges=(0, 20, 20, 900))) == [[(0, 1, 1), (1, 1, 1), (2, 1, 1)]]


@pytest.mark.parametrize("merge", [{"flags": (1, 2)}, {"flags": (2, 1)}, {"extra": sprm(sprms.MERGE_CELLS, 0x0200)}])
def test_cells_merged_across(merge):
    assert layout([row("a", "", **merge), row("c", "d")]) == [[(0, 2, 1)], [(0, 1, 1), (1, 1, 1)]]


def test_cells_merged_down():
    body = [row("a", "b", flags=(0x60,)), row("", "d", flags=(0x20,))]
    assert layout(body) == [[(0, 1, 2), (1, 1, 1)], [(1, 1, 1)]]


def test_header_rows():
    header = sprm(sprms.HEADER_ROW)
    (table,) = extract([row("a", extra=header), row("b", extra=header), row("c")]).part("body").blocks()
    assert table.header_rows == 2


def test_rows_of_different_styles_are_different_tables():
    body = [row("a", "b"), row("c", "d", extra=sprm(0x563A, 15))]
    assert read(body) == "| a | b |\n| --- | --- |\n\n| c | d |\n| --- | --- |\n"


def test_a_nested_table_stays_in_its_cell():
    body = [inner("x", 2), inner("y", 2), inner("", 2, sprms.ENDS_INNER_ROW), row("a", "b")]
    assert read(body) == "| x \\| y<br>a | b |\n| --- | --- |\n"


def test_a_row_whose_properties_lie_in_the_data_stream():
    *cells, end = row("a", "b", edges=(0, 2000, 3000))
    data = struct.pack("<H", len(end.paragraph) - 2) + end.paragraph[2:]
    body = [cells, p("", sprm(sprms.OVERSIZED, 0), mark="\x07"), row("c", "d", "e")]
    assert layout(body, more={"Data": data})[0] == [(0, 2, 1), (2, 1, 1)]


def test_cells_with_no_row_mark_are_kept():
    assert read([row("a", "b")[:2], "After\r"]) == "| a | b |\n| --- | --- |\n\nAfter\n"


def test_endless_nesting_is_flattened():
    assert read(inner("Deep", 1_000_000)) == "Deep\n"


def test_a_word_6_table():
    cell, end = b"\0\0\x18\x01", b"\0\0\x18\x01\x19\x01\xbe" + struct.pack("<HB3h", 8, 2, 0, 900, 1800)
    body = [Run("a\x07", b"", cell), Run("b\x07", b"", cell), Run("\x07", b"", end)] * 2
    assert read(body, old=True) == "| a | b |\n| --- | --- |\n| a | b |\n"
