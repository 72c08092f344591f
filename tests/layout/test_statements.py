"""Tables of amounts without a grid, such as financial statements."""

import pytest

from unabridged.layout.geometry import PLAIN, Line, Rule
from unabridged.layout.tables import carry_on, find_tables, table_of
from unabridged.model import Mark

from builders.typed_tables import layer, markdown, only_table, read


def tables_of(page):
    return "\n" + "\n".join(markdown(table_of(candidate)) for candidate in find_tables(page)[0])


def test_underlines_give_the_spans_and_the_title_stays_above():
    assert (
        read("""
                 STATEMENT OF INCOME
                   (in thousands)

                    Three months             Six months
                       ended                    ended
                 ---------------------   ---------------------
                  June 30,   June 30,     June 30,   June 30,
                      2031       2030         2031       2030
                 ---------  ---------    ---------  ---------
Revenues:
  Tickets        $   8,412  $   7,905    $  16,230  $  15,118
  Catering           1,037        988        2,004      1,870
Costs:
  Fuel              (6,120 )   (6,744 )    (12,305 )  (13,012 )
  Margin              12.5 %        — %        3.1 %      4.0 %
""")
        == """
|  | Three months ended › June 30, 2031 | Three months ended › June 30, 2030 \
| Six months ended › June 30, 2031 | Six months ended › June 30, 2030 |
| Revenues: |  |  |  |  |
| Tickets | $8,412 | $7,905 | $16,230 | $15,118 |
| Catering | 1,037 | 988 | 2,004 | 1,870 |
| Costs: |  |  |  |  |
| Fuel | (6,120) | (6,744) | (12,305) | (13,012) |
| Margin | 12.5% | —% | 3.1% | 4.0% |
STATEMENT OF INCOME
(in thousands)
"""
    )


#: For each kind of header: its lines over `BODY`, and the row that it makes.
HEADERS = {
    "centred over all": (
        "                        Years ended March 31,\n               2031       2030       2029       2028",
        "|  | " + " | ".join(f"Years ended March 31, › {year}" for year in range(2031, 2027, -1)) + " |",
    ),
    "over headings that repeat": (
        "                        Cod                   Ling\n               Tons      Value       Tons      Value",
        "|  | Cod › Tons | Cod › Value | Ling › Tons | Ling › Value |",
    ),
    "a date that wraps before its day": (
        "             Half to end June      Quarter ended June\n"
        "                    30                     30\n"
        "               2031       2030       2031       2030",
        "|  | Half to end June 30 › 2031 | Half to end June 30 › 2030 "
        "| Quarter ended June 30 › 2031 | Quarter ended June 30 › 2030 |",
    ),
    "units under the years": (
        "               2031       2030       2029       2028\n                          (in thousands)",
        "| (in thousands) | 2031 | 2030 | 2029 | 2028 |",
    ),
    "ranges": (
        "              Under        1-3        3-5       Over\n"
        "             1 year      years      years    5 years\n"
        "----------------------------------------------------",
        "|  | Under 1 year | 1-3 years | 3-5 years | Over 5 years |",
    ),
    "a year over an amount and its share": (
        "                    2031                  2030",
        "|  | 2031 | 2031 | 2030 | 2030 |",
    ),
}
BODY = """
Landed        1,200      1,100      2,300      2,100
Sold            900        800      1,700      1,600
"""
BODY_ROWS = "\n| Landed | 1,200 | 1,100 | 2,300 | 2,100 |\n| Sold | 900 | 800 | 1,700 | 1,600 |\n"


@pytest.mark.parametrize("kind", HEADERS)
def test_a_header_without_underlines(kind):
    lines, row = HEADERS[kind]
    assert read(lines + BODY) == "\n" + row + BODY_ROWS


def test_a_sign_close_to_the_amount_before_belongs_to_the_next():
    assert read("           2031        2030\nDues   $    140 $       120\nFines  $     (7)$         9") == (
        "\n|  | 2031 | 2030 |\n| Dues | $140 | $120 |\n| Fines | $(7) | $9 |\n"
    )


def test_rows_in_one_band_stay_apart_and_a_wrapped_label_is_one_cell():
    drawing = """
                                  2031      2030
------------------------------------------------
Revenues                        12,535    12,363
Cost of goods sold               4,714     4,812
------------------------------------------------
Income from boats that are
  let by the season                188       275
------------------------------------------------
Gains on the sale of gear,          71     1,370
  net of tax
------------------------------------------------
"""
    assert (
        read(drawing, shading=True)
        == """
|  | 2031 | 2030 |
| Revenues | 12,535 | 12,363 |
| Cost of goods sold | 4,714 | 4,812 |
| Income from boats that are let by the season | 188 | 275 |
| Gains on the sale of gear, net of tax | 71 | 1,370 |
"""
    )


def test_slivers_of_shaded_cells_are_no_grid():
    page = layer("""
             2031      2030
---------------------------
Revenues   12,535    12,363
Costs       4,714     4,812
---------------------------
Profit      7,821     7,551
---------------------------
""")
    slivers = [Rule(72, 12, 48), Rule(104, 12, 48)]
    assert tables_of(page._replace(vertical_rules=slivers)) == (
        "\n|  | 2031 | 2030 |\n| Revenues | 12,535 | 12,363 |\n| Costs | 4,714 | 4,812 |\n| Profit | 7,821 | 7,551 |\n"
    )


def test_other_years_midway_start_a_new_table():
    first, second = (f"           {year}      {year - 1}\nDues      1,200     1,100\n" for year in (2031, 2029))
    assert read(first + "Fines        70        90\n" + second) == (
        "\n|  | 2031 | 2030 |\n| Dues | 1,200 | 1,100 |\n| Fines | 70 | 90 |\n"
        "\n|  | 2029 | 2028 |\n| Dues | 1,200 | 1,100 |\n"
    )


def test_a_second_header_that_repeats_only_the_years_gets_the_groups_of_the_first():
    candidates, _ = find_tables(
        layer("""
                   North             South
              ---------------   ---------------
First half     2031     2030     2031     2030
Dues          1,200    1,100    2,300    2,100
Second half    2031     2030     2031     2030
Dues          1,400    1,300    2,500    2,200
""")
    )
    table = table_of(candidates[1])
    assert markdown(table) == (
        "| Second half | North › 2031 | North › 2030 | South › 2031 | South › 2030 |\n"
        "| Dues | 1,400 | 1,300 | 2,500 | 2,200 |\n"
    )
    assert [span.mark for cell in table.rows[0] for span in cell.blocks[0].spans] == [Mark.GENERATED] * 2


def test_a_period_that_heads_only_the_first_section_is_in_no_path():
    assert (
        read("""
             Year ended June 30, 2031
            North     South     Total
Dues        1,200     1,100     2,300
             Year ended June 30, 2030
Dues        1,400     1,300     2,700
""")
        == """
|  | North | South | Total |
| Year ended June 30, 2031 |  |  |  |
| Dues | 1,200 | 1,100 | 2,300 |
| Year ended June 30, 2030 |  |  |  |
| Dues | 1,400 | 1,300 | 2,700 |
"""
    )


def test_statements_side_by_side_are_two():
    assert (
        read("""
Assets     2031     2030     Debts     2031     2030
Cash      1,200      900     Loans    2,000    2,300
Boats     5,100    4,800     Bills      410      380
""")
        == """
| Assets | 2031 | 2030 |
| Cash | 1,200 | 900 |
| Boats | 5,100 | 4,800 |

| Debts | 2031 | 2030 |
| Loans | 2,000 | 2,300 |
| Bills | 410 | 380 |
"""
    )


def test_long_labels_are_no_column_of_prose():
    labels = [f"allowance for the {thing} used in building" for thing in ("funds", "boats", "tools")]
    drawing = f"{'2031':>62}{'2030':>20}\n" + "".join(f"{label:<56}$1,200{'$900':>20}\n" for label in labels)
    assert read(drawing) == "\n|  | 2031 | 2030 |\n" + "".join(f"| {label} | $1,200 | $900 |\n" for label in labels)


def test_first_rows_may_have_units_in_words():
    assert read("          2031          2030\nTerm      4.5 years     5.0 years\nRate      3.8 %         3.7 %") == (
        "\n|  | 2031 | 2030 |\n| Term | 4.5 years | 5.0 years |\n| Rate | 3.8% | 3.7% |\n"
    )


def test_a_column_with_a_heading_and_no_amounts_is_kept():
    drawing = """
        Level 1    Level 2    Level 3
Notes                1,055          8
Bonds                2,400         12
"""
    assert read(drawing) == (
        "\n|  | Level 1 | Level 2 | Level 3 |\n| Notes |  | 1,055 | 8 |\n| Bonds |  | 2,400 | 12 |\n"
    )


def test_a_raised_mark_on_a_line_of_its_own_makes_no_column():
    page = layer("           2031        2030\nDues      1,200       1,100\nFines        70          90")
    mark = Line(["2"], [61], [64], [PLAIN], 23, 29, 28, 6)
    assert tables_of(page._replace(lines=[*page.lines, mark])) == (
        "\n|  | 2031 | 2030 |\n| Dues | 1,200 | 1,100 |\n| Fines | 70<sup>2</sup> | 90 |\n"
    )


def test_sums_without_a_header_get_a_blank_one():
    assert read("Payments are due as follows.\n\nFirst year      $1,930\nLater years     12,342") == (
        "\n|  |  |\n| First year | $1,930 |\n| Later years | 12,342 |\nPayments are due as follows.\n"
    )


def test_a_header_that_ends_a_page_heads_the_body_on_the_next():
    header = only_table("""
                  Six months
              -----------------
(in tons)      2031        2030
              -----------------
""")
    table = only_table("Cod           1,200       1,100\nLing            900         800")
    carry_on(header, table)
    assert markdown(table) == (
        "| (in tons) | Six months › 2031 | Six months › 2030 |\n| Cod | 1,200 | 1,100 |\n| Ling | 900 | 800 |\n"
    )


def test_a_numbered_heading_is_no_row_of_the_table_below():
    page = layer(
        "Article 4.     Berths\nName           Use\nNorth          Ferries\nSouth          Yachts\nEast           Tugs"
    )
    heading = page.lines[0].changed(styles=[PLAIN._replace(bold=True)] * 3)
    assert find_tables(page._replace(lines=[heading, *page.lines[1:]]))[1] == [heading]


NOT_TABLES = {
    "labels with their values": "Boat: Tern      Flag: UK      Crew: four\n" * 3,
    "a list beside a running title": """
      We asked all of the crews about their work    Harbour
and about the time that they spend at home too:     studies
.     What do you like best about the work at sea?
.     What do you like least about the work at sea?
.     What do you like best about the time at home?
.     What do you like least about the time at home?     169
""",
    "short columns of prose between rules": """
--------------------------------------------------------------------------
The boats came in before the tide      And so the fish stayed in holds
had turned and lay at the quay         of the boats until the next day
until the market opened at six.        When it was sold at a loss.
--------------------------------------------------------------------------
""",
    "notes between rules": "-" * 50
    + "\n"
    + "".join(f"({mark})    Counted at the quay.\n" for mark in "abcd")
    + "-" * 50,
    "lists side by side": "".join(f"☐ Check the {a}        ☐ Oil the {b}\n" for a, b in ["ab", "cd", "ef", "gh"]),
    "columns of prose between rules": """
------------------------------------------------------------------------------------------------------
The boats came in before the tide had turned,      And so the fish stayed in the holds of the boats
and lay all day along the old outer wall.          until a lorry came from the city to take it.
------------------------------------------------------------------------------------------------------
""",
}


@pytest.mark.parametrize("kind", NOT_TABLES)
def test_what_is_not_a_table_is_left_as_it_was(kind):
    page = layer(NOT_TABLES[kind])
    assert find_tables(page) == ([], page.lines)


@pytest.mark.parametrize("dates", [("2031", "2030"), ("3/25/2031", "12/31/2030")])
def test_a_table_under_its_own_dates_takes_no_header_from_the_page_before(dates):
    body = "Cod             1,200         1,100\nLing              900           800"
    table = only_table(f"{dates[0]:>21}{dates[1]:>14}\n{body}")
    carry_on(only_table(f"               Landed          Sold\n{body}"), table)
    assert markdown(table) == f"|  | {dates[0]} | {dates[1]} |\n| Cod | 1,200 | 1,100 |\n| Ling | 900 | 800 |\n"


@pytest.mark.parametrize("currency", ["C$", "CHF "])
def test_amounts_after_the_letters_of_a_currency_are_no_headings(currency):
    assert read(f"""
                   Owed         Paid
                -------      -------
Berths      {currency:>8}300  {currency:>8}200
Pilots            1,500        1,300
Tugs                700          650
""").splitlines()[1:3] == ["|  | Owed | Paid |", f"| Berths | {currency}300 | {currency}200 |"]


def test_a_label_that_reaches_the_sign_of_its_amount_is_parted_from_it():
    assert (
        read("""
                           2031        2030
Cod                     $ 1,200     $ 1,100
Ling from the far banks $ 3,400     $ 2,100
Hake                    $ 5,600     $ 4,100
Sole                    $ 7,800     $ 6,100
""").splitlines()[3]
        == "| Ling from the far banks | $3,400 | $2,100 |"
    )


def test_a_large_heading_parts_two_tables_of_amounts():
    page = layer(
        "Cod      1,200     1,100\nLing       900       800\nCosts\nFuel     2,200     2,100\nIce        300       200"
    )
    page.lines[2] = Line(["Costs"], [0], [28], [PLAIN], 23, 37, 34, 14)
    assert find_tables(page)[1] == [page.lines[2]]


def test_a_caption_in_the_margin_is_no_column():
    assert read("""
             --------------------------------
                             Landed      Sold
             --------------------------------
             Cod              1,200     1,100
Table 1.     Ling               900       800
The catch    Hake               700       600
             Sole               500       400
---------------------------------------------
""").splitlines()[1:4] == ["|  | Landed | Sold |", "| Cod | 1,200 | 1,100 |", "| Ling | 900 | 800 |"]


def test_more_columns_than_lists_would_have_are_a_table_though_each_cell_has_a_bullet():
    rows = [["• " + word for word in row.split()] for row in ("Day Cod Ling Hake Sole", *["Mon Yes No No Yes"] * 3)]
    table = only_table("".join(f"{'-' * 60}\n{''.join(f'{cell:12}' for cell in row)}\n" for row in rows) + "-" * 60)
    assert markdown(table).splitlines() == [f"| {' | '.join(row)} |" for row in rows]
