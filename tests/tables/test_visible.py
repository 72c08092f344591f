"""A stored table comes out as a person sees it."""

import random
import re
from collections import Counter
from itertools import pairwise

import unabridged
from unabridged.limits import DEFAULTS
from unabridged.model import Mark, Paragraph, Span, Table, Text, descend
from unabridged.model.tables import TableGrid
from unabridged.tables.visible import visible_blocks

from builders.docx import docx, p, tbl, tc, tr


def row(drawn: str) -> str:
    """A row of HTML from its cells between pipes. "a>2" spans two columns, "a^2" two rows, and "!a" is a `th`."""
    cells = []
    for cell in drawn.split("|"):
        head, text, across, down = re.fullmatch(r"(!?)(.*?)(?:>(\d+))?(?:\^(\d))?", cell.strip()).groups()
        cells.append(f"<{'th' if head else 'td'} colspan={across or 1} rowspan={down or 1}>{text}")
    return f"<tr>{''.join(cells)}"


def page(body: str) -> str:
    document = unabridged.extract(f"<!DOCTYPE html><html><body>{body}".encode())
    markdown = document.markdown()
    assert not document.coverage.omissions
    return re.sub(r"(?m)^\|( --- \|)+\n", "", markdown)


def seen(*rows: str) -> str:
    return page(f"<table>{''.join(map(row, rows))}</table>")


def lines(*texts: str) -> str:
    return "\n".join(texts) + "\n"


# Amounts and columns.


def test_signs_and_brackets_join_their_number_and_spacers_go():
    assert seen(
        "| | | | | | |",
        "| 2031>2 | | | 2030>2 |",
        "Freight | $ | 9,140 | | | $ | (8,655 | )",
        "| | | | | | |",
        "Crew | (5,302>2 | ) | | 871>2 |",
        "Share | | 12 | % | | | (3 | )%",
    ) == lines(
        "|  | 2031 | 2030 |",
        "| Freight | $9,140 | $(8,655) |",
        "| Crew | (5,302) | 871 |",
        "| Share | 12% | (3)% |",
    )


def test_a_sign_joins_its_number_above_rows_that_end_in_per_cent():
    assert seen("| 2031>3", "Sales | $ | 90>2", "Margin | 5.1>2 | %", "Tax | 2.0>2 | %") == lines(
        "|  | 2031 |", "| Sales | $90 |", "| Margin | 5.1% |", "| Tax | 2.0% |"
    )


def test_a_heading_over_only_the_sign_heads_the_amount():
    assert seen("| 2031 | | 2030 |", "Fees | $ | 10 | $ | 20", "Fines | | 3 | | 4") == lines(
        "|  | 2031 | 2030 |", "| Fees | $10 | $20 |", "| Fines | 3 | 4 |"
    )


def test_a_heading_that_reaches_over_the_next_sign_does_not_keep_it():
    assert seen("| 2031>3 | 2030", "Fees | $ | 10 | $ | 20", "Fines | | 3 | | 4") == lines(
        "|  | 2031 | 2030 |", "| Fees | $10 | $20 |", "| Fines | 3 | 4 |"
    )


def test_a_currency_or_unit_under_its_own_heading_stays():
    assert seen("| Currency | Price | Unit", "Oil | $ | 80 | %", "Gas | € | 30 | %") == lines(
        "|  | Currency | Price | Unit |", "| Oil | $ | 80 | % |", "| Gas | € | 30 | % |"
    )


def test_a_heading_of_per_cent_does_not_join_the_year_before_it():
    assert seen("| 2031 | %", "Oil | 80 | 73", "Gas | 30 | 27") == lines(
        "|  | 2031 | % |", "| Oil | 80 | 73 |", "| Gas | 30 | 27 |"
    )


def test_a_mark_of_a_note_joins_its_number():
    assert seen("| 2031 | | 2030 |", "Fees | 10 | (a) | 20 | <sup>2</sup> ", "Fines | 3 | | 4 |") == lines(
        "|  | 2031 | 2030 |", "| Fees | 10 (a) | 20<sup>2</sup> |", "| Fines | 3 | 4 |"
    )


def test_a_loss_of_one_or_a_star_under_a_heading_is_no_mark_of_a_note():
    assert seen("| Now | Change | Rate", "Fees | 10 | (1) | *", "Fines | 3 | | *") == lines(
        "|  | Now | Change | Rate |", "| Fees | 10 | (1) | * |", "| Fines | 3 |  | * |"
    )


def test_a_currency_or_unit_after_its_number_joins_it():
    assert seen("| 2031>2 | 2030>2", "Fees | 1,5 | € | 2,5 | €", "Life | 5 | years | 3.1 | x") == lines(
        "|  | 2031 | 2030 |", "| Fees | 1,5 € | 2,5 € |", "| Life | 5 years | 3.1x |"
    )


def test_a_range_in_three_cells_is_one():
    assert seen("Issue | Rate>3", "A | 2.5% | – | 3.1%", "B | | | 4.0%") == lines(
        "| Issue | Rate |", "| A | 2.5% – 3.1% |", "| B | 4.0% |"
    )


def test_a_label_that_an_empty_cell_indents_stays_among_the_labels():
    assert seen("| | 2031", "Assets | |", "| Cash | 5", "Total | | 5") == lines(
        "|  | 2031 |", "| Assets |  |", "| Cash | 5 |", "| Total | 5 |"
    )


def test_an_empty_column_with_a_heading_stays():
    assert seen("Boat | | Paid | Fee", "Tern | | | 5") == lines("| Boat | Paid | Fee |", "| Tern |  | 5 |")


def test_figures_that_never_share_a_row_keep_their_own_headings():
    assert seen("| Debit | Credit", "Rent | 5 |", "Fees | | 7") == lines(
        "|  | Debit | Credit |", "| Rent | 5 |  |", "| Fees |  | 7 |"
    )


def test_blank_forms_keep_their_shape():
    assert seen("!Name | !Date", "|", "|") == lines("| Name | Date |", "|  |  |", "|  |  |")
    form = docx(tbl(tr("Name", tc(p())), tr("Berth", tc(p()))))
    assert unabridged.extract(form).markdown() == lines("| Name |  |", "| --- | --- |", "| Berth |  |")


def test_a_spaced_table_of_words_is_no_blank_form():
    rows = ["|||", "Boat | | Berth |", "Tern | | East |", "Skua | | West |"]
    assert seen(*rows) == lines("| Boat | Berth |", "| Tern | East |", "| Skua | West |")


def test_a_cell_that_is_not_displayed_shifts_no_other():
    first = "<tr><td rowspan=2>Boat<td colspan=2>Fee<tr><td style='display:none'><td>Day<td>Week"
    assert page(f"<table>{first}<tr><td>Tern<td hidden>key<td>5<td>30</table>") == lines(
        "| Boat | Fee › Day | Fee › Week |", "| Tern<br>[hidden: key] | 5 | 30 |"
    )


# Headers.


def test_a_header_of_several_rows_is_found_and_a_section_label_is_none_of_it():
    assert seen(
        "| Quarter>2 | Year>2", "| 2031 | 2030 | 2031 | 2030", "Sales: | | | |", "Fuel | 1 | 2 | 3 | 4"
    ) == lines(
        "|  | Quarter › 2031 | Quarter › 2030 | Year › 2031 | Year › 2030 |",
        "| Sales: |  |  |  |  |",
        "| Fuel | 1 | 2 | 3 | 4 |",
    )


def test_a_title_and_the_units_stand_before_the_table_and_its_notes_after():
    assert seen(
        "Harbour dues>3", "| 2031 | 2030", "| (in thousands)>2", "Fuel | 1 | 2", "Ice | 3 | 4", "Not audited.>3"
    ) == lines(
        "Harbour dues (in thousands)",
        "",
        "|  | 2031 | 2030 |",
        "| Fuel | 1 | 2 |",
        "| Ice | 3 | 4 |",
        "",
        "Not audited.",
    )


def test_the_units_of_one_column_stay_over_it():
    assert seen("| Shares | Price", "| (in millions) |", "Granted | 5 | 7") == lines(
        "|  | Shares (in millions) | Price |", "| Granted | 5 | 7 |"
    )


def test_a_heading_that_starts_over_the_labels_heads_only_its_figures():
    assert seen("Shares>2 | Price", "(in millions)>2 |", "Granted | 5 | 7") == lines(
        "|  | Shares (in millions) | Price |", "| Granted | 5 | 7 |"
    )


def test_a_heading_typed_over_several_rows_is_one():
    assert seen("| Number of | June 30,", "| shares | 2031", "Granted | 5 | 7") == lines(
        "|  | Number of shares | June 30, 2031 |", "| Granted | 5 | 7 |"
    )


def test_a_year_over_the_first_of_its_columns_heads_them_all():
    assert seen("| 2031 | | 2030 |", "| Sum | Share | Sum | Share", "Fuel | 1 | 2 | 3 | 4") == lines(
        "|  | 2031 › Sum | 2031 › Share | 2030 › Sum | 2030 › Share |", "| Fuel | 1 | 2 | 3 | 4 |"
    )


def test_a_row_of_words_above_the_figures_is_no_header():
    assert seen("| Tern | Skua", "Colour | red | blue", "Length | 5 | 7") == lines(
        "|  | Tern | Skua |", "| Colour | red | blue |", "| Length | 5 | 7 |"
    )


def test_data_that_is_marked_as_a_header_is_data():
    assert seen("! | !2031", "!Fuel | !$1,200", "Ice | 300") == lines(
        "|  | 2031 |", "| Fuel | $1,200 |", "| Ice | 300 |"
    )


def test_a_first_row_of_data_is_not_made_the_header():
    assert seen("Fuel | $1,200", "Ice | 300") == lines("|  |  |", "| Fuel | $1,200 |", "| Ice | 300 |")


def test_a_first_row_of_prose_is_not_made_the_header():
    meaning = "What the owner pays each month for a berth, with its water and its power"
    assert seen(f"Dues | | {meaning}", f"Fees | | {meaning}") == lines(
        "|  |  |", f"| Dues | {meaning} |", f"| Fees | {meaning} |"
    )


def test_a_second_header_starts_a_second_table():
    assert seen("Dues | 2031 | 2030", "Fuel | 1 | 2", "Dues | 2029 | 2028", "Fuel | 3 | 4") == lines(
        "| Dues | 2031 | 2030 |", "| Fuel | 1 | 2 |", "", "| Dues | 2029 | 2028 |", "| Fuel | 3 | 4 |"
    )


def test_a_second_period_keeps_the_names_of_the_columns_and_the_units():
    assert seen("(in millions)>3", "| 2031>2", "| Cost | Value", "Bonds | 1 | 2", "| 2030>2", "Bonds | 3 | 4") == lines(
        "(in millions)",
        "",
        "|  | 2031 › Cost | 2031 › Value |",
        "| Bonds | 1 | 2 |",
        "",
        "(in millions)",
        "",
        "|  | 2030 › Cost | 2030 › Value |",
        "| Bonds | 3 | 4 |",
    )


def test_repeated_years_keep_the_headings_of_their_groups():
    years = "| 2031 | 2030 | 2031 | 2030"
    paths = "Sea › 2031 | Sea › 2030 | Air › 2031 | Air › 2030 |"
    assert seen(
        "| Sea>2 | Air>2", "Year" + years, "Fuel | 1 | 2 | 3 | 4", "Quarter" + years, "Fuel | 5 | 6 | 7 | 8"
    ) == lines(f"| Year | {paths}", "| Fuel | 1 | 2 | 3 | 4 |", "", f"| Quarter | {paths}", "| Fuel | 5 | 6 | 7 | 8 |")


def test_a_second_date_over_the_same_columns_starts_a_second_table():
    assert seen("June 30, 2031>3", "| Cost | Value", "Bonds | 1 | 2", "June 30, 2030>3", "Bonds | 3 | 4") == "\n".join(
        lines(f"June 30, {year}", "", "|  | Cost | Value |", figures)
        for year, figures in [(2031, "| Bonds | 1 | 2 |"), (2030, "| Bonds | 3 | 4 |")]
    )


def test_a_second_kind_under_the_same_years_starts_a_second_table():
    assert seen("| 2031 | 2030", "| Assets>2", "Cash | 1 | 2", "| Debts>2", "Loans | 3 | 4") == lines(
        "|  | 2031 › Assets | 2030 › Assets |",
        "| Cash | 1 | 2 |",
        "",
        "|  | 2031 › Debts | 2030 › Debts |",
        "| Loans | 3 | 4 |",
    )


def test_a_second_header_may_be_marked_or_bold():
    assert seen("!Kind | !Cost | !Value", "Bonds | 1 | 2", "!Sale | !Gain | !Loss", "Bonds | 3 | 4") == lines(
        "| Kind | Cost | Value |", "| Bonds | 1 | 2 |", "", "| Sale | Gain | Loss |", "| Bonds | 3 | 4 |"
    )
    assert seen("Kind | <b>Cost | <b>Value", "Bonds | 1 | 2", "Sale | <b>Gain | <b>Loss", "Bonds | 3 | 4") == lines(
        "| Kind | **Cost** | **Value** |",
        "| Bonds | 1 | 2 |",
        "",
        "| Sale | **Gain** | **Loss** |",
        "| Bonds | 3 | 4 |",
    )


def test_rows_whose_labels_reach_under_the_header_are_a_table_of_their_own():
    assert seen("| Sea | Air", "Fuel | 1 | 2", "||", "Sum up | |", "All fuel>2 | 3") == lines(
        "|  | Sea | Air |", "| Fuel | 1 | 2 |", "", "| Sum up |  |", "| All fuel | 3 |"
    )


def test_a_description_alone_in_its_row_is_no_header():
    rows = ["No. | Service | Fee", "| Moorings |", "11 | Inner basin | 5", "||", "| Lifting |", "21 | Large crane | 7"]
    assert seen(*rows) == lines(
        "| No. | Service | Fee |",
        "|  | Moorings |  |",
        "| 11 | Inner basin | 5 |",
        "|  | Lifting |  |",
        "| 21 | Large crane | 7 |",
    )


def test_rates_in_even_steps_are_headings():
    assert seen("| Rate>3", "Growth | 5.0% | 6.0% | 7.0%", "Low | $9 | $7 | $6") == lines(
        "| Growth | Rate › 5.0% | Rate › 6.0% | Rate › 7.0% |", "| Low | $9 | $7 | $6 |"
    )


def test_a_row_of_years_that_are_data_cuts_no_table():
    assert seen("| Tern | Skua", "Length | 5 | 7", "Built | 1998 | 2004", "Crew | 2 | 3") == lines(
        "|  | Tern | Skua |", "| Length | 5 | 7 |", "| Built | 1998 | 2004 |", "| Crew | 2 | 3 |"
    )


# Tables that only set out text.


def test_bullets_and_notes_in_cells_are_lines():
    assert seen("| • | Bring a rope.", "| • | Pay on arrival.") == lines("- Bring a rope.", "- Pay on arrival.")
    assert seen("(1) | Before tax.") == lines("(1) Before tax.")
    note = docx(tbl(tr("(a)", "Before tax."), tr("(b)", "After tax.")))
    assert unabridged.extract(note).markdown() == lines("(a) Before tax.", "", "(b) After tax.")


def test_a_number_and_its_title_are_one_line():
    assert seen("|", "Clause 4. | Mooring").lstrip("# ") == lines("Clause 4. Mooring")


def test_clauses_beside_their_numbers_are_lines_and_prices_beside_their_goods_are_not():
    clause = "The owner keeps the boat insured, and shows the policy to the harbour master on request."
    assert seen(f"1.1 | {clause}", f"1.2 | {clause}", f"(a) | {clause}", "1.3 | Unused.") == "\n".join(
        [f"1.1 {clause}\n", f"1.2 {clause}\n", f"(a) {clause}\n", "1.3 Unused.\n"]
    )
    assert seen("1.1 | Tea", "1.2 | Milk") == lines("| 1.1 | Tea |", "| 1.2 | Milk |")


def test_numbered_rows_under_a_header_are_a_table():
    assert seen("No. | Boat", "1. | Tern", "2. | Skua") == lines("| No. | Boat |", "| 1. | Tern |", "| 2. | Skua |")


# Tables of other elements.


def test_a_table_of_aria_roles():
    assert page(
        """<div role=grid><p>Berths</p><div role=rowgroup><div role=row>
        <span role=columnheader aria-rowspan=2>Berth</span><span role=columnheader aria-colspan=2>Fee</span></div>
        <div role=row><span role=columnheader>Day</span><span role=columnheader>Week</span></div></div>
        <div role=row><a role=rowheader href=https://a.example/>East</a>
        <div><span role=gridcell>5</span><span role=gridcell>30</span></div></div></div>"""
    ) == lines("Berths", "", "| Berth | Fee › Day | Fee › Week |", "| [East](https://a.example/) | 5 | 30 |")


def test_an_aria_cell_may_name_its_column():
    names = "".join(f"<span role=columnheader>{name}</span>" for name in ("Berth", "Day", "Week"))
    cells = "<span role=cell>East</span><span role=cell aria-colindex=3>30</span>"
    assert page(f"<div role=table><div role=row>{names}</div><div role=row>{cells}</div></div>") == lines(
        "| Berth | Day | Week |", "| East |  | 30 |"
    )


def test_a_table_of_css_boxes():
    style = "<style>.t{display:table} .t>div{display:table-row} .t span{display:table-cell}</style>"
    rows = "<div><span>Berth</span><span>Fee</span></div><div><span>East</span><span>5</span></div>"
    assert page(f"{style}<div class=t>{rows}</div>") == lines("| Berth | Fee |", "| East | 5 |")


def test_css_boxes_that_only_lay_out_columns_are_no_table():
    cells = "<p style='display:table-cell'>Left.</p><p style='display:table-cell'>Right.</p>"
    assert page(f"<div style='display:table'><div style='display:table-row'>{cells}</div></div>") == lines(
        "Left.", "", "Right."
    )


def test_a_long_table_loses_no_row():
    body = [f"Boat {number} | $ | {number}" for number in range(1500)]
    assert seen("| 2031>2", *body) == lines(
        "|  | 2031 |", *(f"| Boat {number} | ${number} |" for number in range(1500))
    )


def random_table(rng: random.Random) -> Table:
    texts = [*"$()%–*", "12", "(3", "4.5", "2031", "2030", "(1)", "Fuel", "of ice", "(in millions)", "1.", "Name:"]
    grid = TableGrid(DEFAULTS)
    width, blank_share, span_share = rng.randint(1, 7), rng.random(), rng.random() / 3
    for _ in range(rng.randint(1, 9)):
        grid.start_row()
        for _ in range(width):
            text = rng.choice(texts)
            spans = [Span(0, len(text), mark) for mark in (Mark.BOLD, Mark.SUPERSCRIPT) if rng.random() < 0.1]
            down, across = (rng.randint(2, 3) if rng.random() < span_share else 1 for _ in range(2))
            grid.add([] if rng.random() < blank_share else [Paragraph(text, spans)], down, across)
    return Table(grid.finish(), rng.choice([0, 0, 1, 2, 9]))


def characters(blocks) -> Counter:
    texts = [block.caption for block in blocks if isinstance(block, Table)]
    for block in descend(blocks):
        if isinstance(block, Text):
            repeats = {at for span in block.spans if span.mark is Mark.GENERATED for at in range(span.start, span.end)}
            texts += [character for at, character in enumerate(block.text) if at not in repeats]
    return Counter(re.sub(r"[\s–]", "", "".join(texts)))  # a dash may become a bullet


def test_any_table_keeps_its_text_and_no_two_cells_of_a_row_overlap():
    for seed in range(1000):
        table = random_table(random.Random(seed))
        stored = characters([table])
        blocks = visible_blocks(table)
        assert characters(blocks) == stored, seed
        for cells in (cells for block in blocks if isinstance(block, Table) for cells in block.rows):
            assert all(left.column + left.column_span <= right.column for left, right in pairwise(cells)), seed


def test_a_currency_after_its_price_does_not_join_the_next_column():
    assert seen("!Item | !Price>2 | !Stock", "Tea | 3.50 | $ | 12", "Bun | 2.00 | $ | 7") == lines(
        "| Item | Price |  | Stock |", "| Tea | 3.50 | $ | 12 |", "| Bun | 2.00 | $ | 7 |"
    )
    assert seen("Tea | 3.50 | € | 12", "Bun | 2.00 | € | 7") == lines(
        "| Tea | 3.50 | € | 12 |", "| Bun | 2.00 | € | 7 |"
    )


def test_a_currency_after_a_count_joins_the_price_under_its_own_heading():
    assert seen("| Shares | Price>2", "Start | 100 | € | 12.50", "End | 120 | € | 13.00") == lines(
        "|  | Shares | Price |", "| Start | 100 | €12.50 |", "| End | 120 | €13.00 |"
    )


def test_a_column_of_units_keeps_its_per_cent_signs():
    assert seen("Test | Result |", "PCV | 42 | %", "Urea | 5.4 | mmol/L", "A1c | 5.2 | %") == lines(
        "| Test | Result |  |", "| PCV | 42 | % |", "| Urea | 5.4 | mmol/L |", "| A1c | 5.2 | % |"
    )


def test_debits_and_credits_under_one_heading_stay_apart():
    assert seen("Text | Sum>2", "Rent | 500 |", "Sale | | 900", "Fee | 20 |", "Tip | | 10") == lines(
        "| Text | Sum | Sum |", "| Rent | 500 |  |", "| Sale |  | 900 |", "| Fee | 20 |  |", "| Tip |  | 10 |"
    )


def test_an_unmarked_heading_heads_each_column_of_times_under_it():
    assert seen("Stop | Early>2", "Ely | | 08:00", "Diss | 08:25 |") == lines(
        "| Stop | Early | Early |", "| Ely |  | 08:00 |", "| Diss | 08:25 |  |"
    )


def test_a_labelled_row_of_years_under_names_is_data_and_no_doubt():
    assert seen("| Golf | Polo", "Launched | 1974 | 1975", "Doors | 5 | 3", "Seats | 5 | 4") == lines(
        "|  | Golf | Polo |", "| Launched | 1974 | 1975 |", "| Doors | 5 | 3 |", "| Seats | 5 | 4 |"
    )


def test_a_labelled_row_of_years_under_days_ends_the_header():
    assert seen("| June 30, | March 31,", "Assets | 2031 | 2030", "Cash | 5 | 3") == lines(
        "| Assets | June 30, 2031 | March 31, 2030 |", "| Cash | 5 | 3 |"
    )


def test_a_row_of_words_with_its_own_label_is_no_part_of_the_header():
    assert seen("Part | Size>2", "Bolt | M4 | short", "Nut | 4 | 5") == lines(
        "| Part | Size | Size |", "| Bolt | M4 | short |", "| Nut | 4 | 5 |"
    )


def test_the_fields_of_an_infobox_stay_in_its_body():
    assert seen("!Ada>2", "!Born | 10 May 1815", "!Died | 7 May 1852", "!Children | 3") == lines(
        "| Ada |  |", "| Born | 10 May 1815 |", "| Died | 7 May 1852 |", "| Children | 3 |"
    )
    assert seen("<b>Ada</b>>2", "<b>Born</b> | 10 May 1815", "<b>Children</b> | 3") == lines(
        "| **Ada** |  |", "| **Born** | 10 May 1815 |", "| **Children** | 3 |"
    )


def test_numbers_without_a_label_name_the_columns_of_a_group():
    assert seen("| Model>2", "| 310 | 320", "Built | 1,200 | 340") == lines(
        "|  | Model › 310 | Model › 320 |", "| Built | 1,200 | 340 |"
    )


def test_numbers_beside_a_date_name_the_columns_each_time():
    rows = ("| Model>2", "As of 2031 | 310 | 320", "Built | 12 | 34", "As of 2030 | 310 | 320", "Built | 9 | 8")
    assert seen(*rows) == lines(
        "| As of 2031 | Model › 310 | Model › 320 |",
        "| Built | 12 | 34 |",
        "",
        "| As of 2030 | 310 | 320 |",
        "| Built | 9 | 8 |",
    )


def test_a_lead_in_over_a_table_of_words_is_its_title():
    assert seen("Listed here: | |", "Class | Code | Market", "<b>Stock</b> | <b>AB</b> | <b>Oslo</b>") == lines(
        "Listed here:", "", "| Class | Code | Market |", "| **Stock** | **AB** | **Oslo** |"
    )


def test_a_path_has_no_bold_marks():
    assert seen("| <b>Sales</b>>2", "| <b>2031</b> | <b><i>2030</i></b>", "North | 1,000 | 900") == lines(
        "|  | Sales › 2031 | Sales › *2030* |", "| North | 1,000 | 900 |"
    )


def test_totals_without_a_label_under_a_whole_header_stay_in_the_body():
    assert seen("Region | Units>2", "| 300 | 700", "North | 100 | 300") == lines(
        "| Region | Units | Units |", "|  | 300 | 700 |", "| North | 100 | 300 |"
    )


def test_quantities_with_their_units_are_no_headings():
    assert seen("| Typical>2", "Energy | 1500 kJ | 450 kJ", "Fat | 12 g | 3 g", "Share | 5% | 2%") == lines(
        "|  | Typical | Typical |", "| Energy | 1500 kJ | 450 kJ |", "| Fat | 12 g | 3 g |", "| Share | 5% | 2% |"
    )


def test_a_sparse_row_under_a_whole_header_stays_in_the_body():
    assert seen("Day | Item | Ref | Sum", "| Opening | none |", "Mon | Rent | 12 | 50.00") == lines(
        "| Day | Item | Ref | Sum |", "|  | Opening | none |  |", "| Mon | Rent | 12 | 50.00 |"
    )
