"""Tables on layers that are typed as text."""

import pytest

from unabridged.layout.tables import carry_on, find_tables, outline_of, table_of
from unabridged.layout.text import Dehyphenator
from unabridged.model import Mark

from builders.typed_tables import layer, markdown, only_table, read


def test_ruled_cells_may_be_empty_or_have_several_lines():
    assert (
        read("""
+------------+-----------+-------+
| Tree       | Use       | Age   |
+------------+-----------+-------+
| Oak        | Beams and | 120   |
|            | barrels   |       |
+------------+-----------+-------+
| Ash        |           | 60    |
+------------+-----------+-------+
""")
        == """
| Tree | Use | Age |
| Oak | Beams and barrels | 120 |
| Ash |  | 60 |
"""
    )


def test_missing_rules_make_spans():
    table = only_table("""
+--------+---------------+
| Port   |    Tonnage    |
|        +-------+-------+
|        | In    | Out   |
+--------+-------+-------+
| Hull   | 12    | 14    |
+--------+-------+-------+
""")
    assert markdown(table) == "| Port | Tonnage › In | Tonnage › Out |\n| Hull | 12 | 14 |\n"
    assert [(cell.row_span, cell.column_span) for cell in table.rows[0]] == [(2, 1), (1, 2)]
    assert (table.header_rows, table.locator) == (2, (8, 1, 88, 35))


def test_a_ruled_cell_may_hold_unruled_rows_and_columns():
    assert (
        read("""
+--------+---------------+
| Port   |    Tonnage    |
|        | In       Out  |
+--------+---------------+
| Hull   | 12       14   |
| Leith  | 7        9    |
| Cork   | 30       2    |
+--------+---------------+
""")
        == """
| Port | Tonnage › In | Tonnage › Out |
| Hull | 12 | 14 |
| Leith | 7 | 9 |
| Cork | 30 | 2 |
"""
    )


def test_a_caption_and_a_note_inside_the_frame_stay_outside():
    assert (
        read("""
+----------------------+
| Table 2. Landings    |
+----------+-----------+
| Cod      | 12        |
+----------+-----------+
| Ling     | 7         |
+----------+-----------+
| Source: the harbour  |
+----------------------+
""")
        == """
| Cod | 12 |
| Ling | 7 |
Table 2. Landings
Source: the harbour
"""
    )


@pytest.mark.parametrize("shading", [False, True])
def test_level_rules_or_bands_part_rows_of_several_lines(shading):
    drawing = """
--------------------------------
Knot        Use
--------------------------------
Bowline     A fixed loop.
            Easy to untie.
--------------------------------
Reef        Binding
--------------------------------
Hitch       Mooring
--------------------------------
"""
    assert (
        read(drawing, shading=shading)
        == """
| Knot | Use |
| Bowline | A fixed loop. Easy to untie. |
| Reef | Binding |
| Hitch | Mooring |
"""
    )


def test_a_heading_spans_the_columns_that_its_rule_does():
    assert (
        read("""
-----------------------------------------
                    Catch
            -----------------------------
Boat        Cod      Ling      Other
                               fish
-----------------------------------------
Tern        12       7         1
Skua        30       2         4
-----------------------------------------
Note: in boxes.
""")
        == """
| Boat | Catch › Cod | Catch › Ling | Catch › Other fish |
| Tern | 12 | 7 | 1 |
| Skua | 30 | 2 | 4 |
Note: in boxes.
"""
    )


def test_a_sparse_table_keeps_its_rows():
    assert (
        read("""
Trip    Day      Fish     Boxes
T-1     3 May
                 Cod      12
                 Ling     7
T-2     9 May
                 Hake     30
""")
        == """
| Trip | Day | Fish | Boxes |
| T-1 | 3 May |  |  |
|  |  | Cod | 12 |
|  |  | Ling | 7 |
| T-2 | 9 May |  |  |
|  |  | Hake | 30 |
"""
    )


def test_leaders_go_and_currency_signs_join_their_figures():
    assert (
        read("""
Item                      Spring        Autumn
Rope . . . . . . . .    $    120      $     95
Tar ................          40           310
Canvas for the
  spare sails                 75            60
""")
        == """
| Item | Spring | Autumn |
| Rope | $120 | $95 |
| Tar | 40 | 310 |
| Canvas for the spare sails | 75 | 60 |
"""
    )


def test_a_table_in_one_column_leaves_the_other_alone():
    assert (
        read("""
the boats came in before the tide had      Boat      Cod     Ling
turned and lay along the outer wall        Tern      12      7
while the buyers walked up and down        Skua      30      2
and would not name a price for them        Auk       5       11
""")
        == """
| Boat | Cod | Ling |
| Tern | 12 | 7 |
| Skua | 30 | 2 |
| Auk | 5 | 11 |
the boats came in before the tide had
turned and lay along the outer wall
while the buyers walked up and down
and would not name a price for them
"""
    )


TWO_TABLES = """
| Boat | Cod |
| Tern | 30 |
| Skua | 12 |

| Boat | Ling |
| Auk | 11 |
| Gull | 5 |
"""


def test_tables_side_by_side_are_two():
    assert read("Boat    Cod      Boat    Ling\nTern    30       Auk     11\nSkua    12       Gull    5") == TWO_TABLES


def test_tables_above_one_another_are_two():
    assert read("Boat    Cod\nTern    30\nSkua    12\n\nBoat    Ling\nAuk     11\nGull    5") == TWO_TABLES


NOT_TABLES = {
    "columns of prose": """
the boats came in before the tide had      and so the fish stayed in the holds
turned and lay along the outer wall        until the evening when a lorry came
while the buyers walked up and down        from the city and took all of it at
and would not name a price for them        half of what it had fetched in June
""",
    "a list": "1.    Cast off\n2.    Raise the sail\n3.    Steer north\n4.    Drop anchor",
    "references": "[Ab12]    Nets\n[Cd15]    Tides\n[Ef09]    Knots\n[Gh20]    Sails",
    "contents": "Boats ........  1\nNets .........  4\nTides ........  9\nMarkets ...... 15",
    "equations": "a = b + c      (1)\nd = 2a         (2)\ne = d / b      (3)\nf = e          (4)",
    "a framed paragraph": "+--------------+\n| Keep clear   |\n| of the winch |\n+--------------+",
    "a chart": "40\n30     31\n20            22\n10     9             12\n0      May    June   July",
}


@pytest.mark.parametrize("kind", NOT_TABLES)
def test_what_is_not_a_table_is_left_as_it_was(kind):
    page = layer(NOT_TABLES[kind])
    assert find_tables(page) == ([], page.lines)


def test_a_legend_on_a_drawing_is_not_a_table():
    legend = "Cod     Ling     Hake\nSole    Dab      Bass\nEel     Ray      Pike"
    assert len(find_tables(layer(legend))[0]) == 1
    assert find_tables(layer(legend, artwork=[(0, 0, 200, 100)]))[0] == []


FIRST_PAGE = "Boat    Cod    Ling\nTern    12     7\nSkua    30     2"


def test_a_table_that_goes_on_gets_the_earlier_header_as_generated_text():
    table = only_table("Auk     5      11\nGull    8      3\nShag    1      6")
    carry_on(only_table(FIRST_PAGE), table)
    assert markdown(table) == "| Boat | Cod | Ling |\n| Auk | 5 | 11 |\n| Gull | 8 | 3 |\n| Shag | 1 | 6 |\n"
    assert [span.mark for cell in table.rows[0] for span in cell.blocks[0].spans] == [Mark.GENERATED] * 3


def test_an_outline_has_the_header_the_last_row_and_the_whole_width():
    (candidate,), _ = find_tables(layer("Boat    Cod\nTern    12     7\nSkua    30     2\nAuk     5"))
    rows = outline_of(candidate, Dehyphenator([])).rows
    assert [[(cell.column, cell.blocks[0].text) for cell in row] for row in rows] == [
        [(0, "Boat"), (1, "Cod")],
        [(2, "7")],
        [],
        [(0, "Auk"), (1, "5")],
    ]


def test_a_header_carried_over_two_pages_is_marked_as_generated_once():
    second, third = (only_table("Auk     5      11\nGull    8      3\nShag    1      6") for _ in range(2))
    carry_on(only_table(FIRST_PAGE), second)
    carry_on(second, third)
    assert [span.mark for cell in third.rows[0] for span in cell.blocks[0].spans] == [Mark.GENERATED] * 3


@pytest.mark.parametrize(
    "drawing",
    [FIRST_PAGE, "Port    In     Out\nHull    12     7\nCork    30     2", "Auk     8\nGull    5\nShag    1"],
    ids=["header repeated", "another header", "other columns"],
)
def test_a_table_that_does_not_need_the_header_is_unchanged(drawing):
    table = only_table(drawing)
    carry_on(only_table(FIRST_PAGE), table)
    assert table == only_table(drawing)


def test_years_over_sums_are_a_header():
    table = only_table(
        "       1994         1997\nLow    $9 or less   $12 or less\nMid    10           13\nTop    20           26"
    )
    assert markdown(table).startswith("|  | 1994 | 1997 |\n| Low | $9 or less | $12 or less |\n")


def test_a_rule_that_ocr_read_as_a_bar_parts_cells():
    page = layer("Boat    Cod   Ling\nTern    12  !  7\nSkua    30    2")
    lines = [line.changed(words=[word.replace("!", "|") for word in line.words]) for line in page.lines]
    (candidate,), rest = find_tables(page._replace(lines=lines, ocr=0.9))
    assert (markdown(table_of(candidate)), rest) == (
        "| Boat | Cod | Ling |\n| Tern | 12 | 7 |\n| Skua | 30 | 2 |\n",
        [],
    )


def test_a_grid_does_not_reach_across_another_for_a_rule_of_its_width():
    grid = "+------+-----+\n| {:4} | 1   |\n+------+-----+\n| Ash  | 2   |\n+------+-----+\n"
    assert read("--------------\n" + grid.format("Oak") + "n = 3    p = 1\n" + grid.format("Elm")) == (
        "\n| Oak | 1 |\n| Ash | 2 |\n\n| Elm | 1 |\n| Ash | 2 |\nn = 3 p = 1\n"
    )
