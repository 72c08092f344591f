"""Tables with a grid: their titles, headers and rows, and tables that share one."""

import pytest

from unabridged import extract

from builders.pdf import Pdf, box, clipped, lines, pdf, rule, text

WIDTH = 90
PORTS = [("Hull", "1,200"), ("Leith", "3,400")]


def grid(*rows, top=100):
    """Cells in boxes. A cell of "<" is part of the one on its left, and one that starts with "!" is bold."""
    content = ""
    for row in rows:
        height = 8 + 12 * max(len(cell.split("\n")) for cell in row)
        starts = [column for column, cell in enumerate(row) if cell != "<"]
        for start, stop in zip(starts, [*starts[1:], len(row)], strict=True):
            x, font = 50 + WIDTH * start, "Bold" if row[start].startswith("!") else "Mono"
            content += box(x, top, WIDTH * (stop - start), height, "0.5 w", "S")
            content += lines(*row[start].lstrip("!").split("\n"), x=x + 4, y=top + 13, font=font)
        top += height
    return content


def read(content):
    """The Markdown, without the lines under the headers."""
    file = Pdf()
    file.fonts["Bold"] = file.add("<</Type/Font/Subtype/Type1/BaseFont/Courier-Bold>>")
    found = extract(file.page(content).build(), ocr="off").markdown().splitlines()
    return "\n".join(line for line in found[2:] if not line.startswith("| ---"))


def test_a_header_goes_on_while_its_rows_divide_the_headings_above():
    header = ("", "Sea", "<", "<", "<"), ("", "Cod", "<", "Ling", "<"), ("Port", "In", "Out", "In", "Out")
    assert read(grid(*header, ("Hull", "1", "2", "3", "4"))) == (
        "| Port | Sea › Cod › In | Sea › Cod › Out | Sea › Ling › In | Sea › Ling › Out |\n| Hull | 1 | 2 | 3 | 4 |"
    )


def test_a_row_of_units_belongs_to_the_header():
    rows = ("Boat", "Mass", "Speed"), ("", "kg", "m/s"), ("Ada", "11", "2.1"), ("Bea", "51", "6.1")
    assert read(grid(*rows)) == "| Boat | Mass › kg | Speed › m/s |\n| Ada | 11 | 2.1 |\n| Bea | 51 | 6.1 |"


def test_a_title_and_a_note_in_the_frame_are_no_rows():
    rows = ("Landings", "<"), ("Port", "Cod"), ("Hull", "12"), ("Leith", "7"), ("†Estimated", "<")
    assert read(grid(*rows)) == "Landings\n\n| Port | Cod |\n| Hull | 12 |\n| Leith | 7 |\n\n†Estimated"


def test_a_column_of_signs_joins_its_figures():
    rows = ("Item", "2024", "<"), ("Sales", "$", "1,000"), ("Costs", "", "(400)")
    assert read(grid(*rows)) == "| Item | 2024 |\n| Sales | $1,000 |\n| Costs | (400) |"


@pytest.mark.parametrize(("first", "headings"), [("1,200", 0), ("2024", 2), ("Cost", 2)])
def test_a_first_row_of_sums_is_no_header(first, headings):
    [table] = extract(pdf(grid(("Rent", first), ("Fuel", "3,400"), ("Dues", "5,600"))), ocr="off").parts[0].blocks()
    assert (table.header_rows, len(table.rows[0])) == (1, headings)


@pytest.mark.parametrize("first", ["11", "Many"])
def test_a_header_may_stand_over_the_grid_without_rules(first):
    header = text("Cod", 144, 94) + text("Ling", 234, 94)
    assert read(header + grid(("Hull", first, first), ("Leith", "51", "61"))) == (
        f"|  | Cod | Ling |\n| Hull | {first} | {first} |\n| Leith | 51 | 61 |"
    )


def test_tables_side_by_side_in_one_grid_stay_apart():
    rows = ("Port", "Tons", "Port", "Tons"), ("Hull", "10", "Cork", "12"), ("Leith", "4", "Oban", "5")
    assert read(grid(*rows)) == (
        "| Port | Tons |\n| Hull | 10 |\n| Leith | 4 |\n\n| Port | Tons |\n| Cork | 12 |\n| Oban | 5 |"
    )


def test_a_title_over_other_columns_starts_another_table():
    upper = ("Port", "Cod", "Ling"), ("Hull", "1", "2")
    lower = ("Crews", "<", "<"), ("Boat", "<", "Hands"), ("Ada", "<", "7")
    assert (
        read(grid(*upper, *lower))
        == "| Port | Cod | Ling |\n| Hull | 1 | 2 |\n\nCrews\n\n| Boat | Hands |\n| Ada | 7 |"
    )


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ([("Ann\nBob\nCy", "Chair\nClerk\nCook")], "| Ann | Chair |\n| Bob | Clerk |\n| Cy | Cook |"),
        ([("A\nB\nC\nD\nE\nF", "G\nH\nI\nJ")], "| A<br>B<br>C<br>D<br>E<br>F | G<br>H<br>I<br>J |"),
        ([("Ann\nChair", "1-23\n9-87")], "| Ann<br>Chair | 1-23<br>9-87 |"),
        ([("Ann Lee of\nNewcastle", "Chair")], "| Ann Lee of Newcastle | Chair |"),
    ],
    ids=["records", "lists", "one record", "wrapped"],
)
def test_lines_between_two_rules_are_rows_only_if_they_are_records(body, expected):
    assert read(grid(("Name", "Role"), *body)) == f"| Name | Role |\n{expected}"


def test_a_frame_of_short_rows_under_a_heading_is_a_table():
    assert read(grid(["!Steps"], ["Open"], ["Wait"], ["Shut"])) == "| **Steps** |\n| Open |\n| Wait |\n| Shut |"


def test_a_drawing_that_is_wholly_transparent_has_no_rules():
    file = Pdf()
    file.other_resources = "/ExtGState<</Clear<</ca 0/CA 0>>>>"
    file.form("Frame", box(20, 90, 140, 200, "0.5 w", "S"), "/Group<</S/Transparency>>")
    tables = grid(("Port", "Cod"), ("Hull", "12")) + grid(("Boat", "Crew"), ("Ada", "7"), top=200)
    found = extract(file.page(f"q /Clear gs /Frame Do Q {tables}").build(), ocr="off").markdown()
    assert found.endswith(
        "| Port | Cod |\n| --- | --- |\n| Hull | 12 |\n\n| Boat | Crew |\n| --- | --- |\n| Ada | 7 |\n"
    )


def test_text_that_a_sheet_cuts_off_at_its_cell_does_not_fuse_with_the_next():
    rows = ("Item", "Maker", "Count"), ("Oak dowel", "Holt", "64"), ("Brass hinge wi", "Fenwick", "120")
    content = "".join(
        text(cell, x, 100 + 14 * at) for at, row in enumerate(rows) for cell, x in zip(row, (50, 134, 220), strict=True)
    )
    content += (
        clipped(text("Copper nails 25mm", 50, 142), 49, 60, 84, 100) + text("Marsh", 134, 142) + text("7", 220, 142)
    )
    assert read(content) == (
        "| Item | Maker | Count |\n| Oak dowel | Holt | 64 |\n"
        "| Brass hinge wi | Fenwick | 120 |\n| Copper nails 25mm | Marsh | 7 |"
    )


def test_the_rest_of_a_label_stays_with_its_row_where_no_rules_part_the_rows():
    body = "Rent\nFuel and oil\nBought\nDues", "1,200\n3,400\n\n5,600"
    assert read(grid(("Item", "Cost"), body)) == (
        "| Item | Cost |\n| Rent | 1,200 |\n| Fuel and oil Bought | 3,400 |\n| Dues | 5,600 |"
    )


def test_a_frame_that_is_no_table_is_read_box_by_box():
    assert read(grid(("Mind the\ngap", "Keep off the\nwet paint"))) == "Mind the gap\n\nKeep off the wet paint"


def test_the_dimension_lines_of_a_diagram_make_no_table():
    across = "".join(box(x, y, 60, 0.5, "0 g") for x, y in ((80, 120), (180, 120), (130, 160), (30, 200))) + box(
        30, 90, 260, 0.5, "0 g"
    )
    down = "".join(box(x, 90, 0.5, length, "0 g") for x, length in ((100, 90), (150, 90), (200, 90), (50, 130)))
    labels = "".join(
        text(word, x, y)
        for word, x, y in (("on", 60, 110), ("off", 160, 110), ("rise", 110, 150), ("fall", 210, 150), ("t", 60, 190))
    )
    assert "|" not in read(across + down + labels)


def dotted(x, y, width, height):
    across = [(x + step, y + side) for step in range(0, width + 1, 2) for side in (0, height)]
    down = [(x + side, y + step) for step in range(2, height, 2) for side in (0, width)]
    return "".join(box(left, top, 1, 1, "0 g") for left, top in across + down)


def spaced(x, y, width, height):
    return box(x + 3, y + 3, width - 6, height - 6, "0.5 w", "S")


@pytest.mark.parametrize("border", [dotted, spaced])
def test_borders_may_be_dots_or_stand_apart(border):
    borders = "".join(border(x, y, 90, 40) for x in (50, 140) for y in (100, 140, 180))
    content = text("Term", 56, 124) + text("Meaning", 146, 124) + text("Lock", 56, 164) + text("Weir", 56, 204)
    content += lines("Chamber That", "Lifts Boats", x=146, y=156) + lines("Barrier That", "Holds Water", x=146, y=196)
    assert read(borders + content) == (
        "| Term | Meaning |\n| Lock | Chamber That Lifts Boats |\n| Weir | Barrier That Holds Water |"
    )


def test_a_figure_in_a_merged_cell_stands_under_the_heading_that_spans_the_same_columns():
    rows = [("Port", "Tons", "<", "Flag"), *((port, f"{tons:>26}", "<", "UK") for port, tons in PORTS)]
    assert read(grid(*rows, ("Goole", "in all", "12", "UK"))).splitlines()[1:3] == [
        "| Hull | 1,200 |  | UK |",
        "| Leith | 3,400 |  | UK |",
    ]


def test_a_grid_with_a_label_in_every_row_is_a_table_though_one_row_has_figures():
    assert read(grid(("Cod", "", ""), ("Ling", "", ""), ("In all", "1,200", "900"), ("Hake", "", ""))).endswith(
        "| Cod |  |  |\n| Ling |  |  |\n| In all | 1,200 | 900 |\n| Hake |  |  |"
    )


def test_a_grid_does_not_reach_over_a_heading_to_the_shading_of_another_table():
    rows = ("Stop     Early    Late", "Quay     06:05    07:05", "Mill     06:14    07:14", "Dock     06:23    07:23")
    shaded = f"q {box(50, 115, 270, 12, '0.9 g', 'f')} Q " + lines(*rows, x=54, y=100)
    classes = text("Classes", 50, 165, 14, font="Bold") + grid(("Day", "Room", "Topic"), ("Mon", "A", "Knots"), top=175)
    assert read(shaded + classes).splitlines() == [
        "| Stop | Early | Late |",
        "| Quay | 06:05 | 07:05 |",
        "| Mill | 06:14 | 07:14 |",
        "| Dock | 06:23 | 07:23 |",
        "",
        "# Classes",
        "",
        "| Day | Room | Topic |",
        "| Mon | A | Knots |",
    ]


def test_the_upright_rules_of_an_open_grid_part_columns_that_its_amounts_do_not():
    content = "".join(box(x, 100, 0.4, 100, "0 g", "f") for x in (100, 150, 210, 270))
    content += "".join(rule(50, y, 280) for y in (100, 120, 160, 200))
    for x, heading in zip((55, 105, 155, 215, 275), ("Boats", "Crew", "Gear", "Cod", "Ling"), strict=True):
        content += text(heading, x, 114)
    for y, count in (134, "6"), (174, "4"):
        content += text(count, 70, y + 7) + text(count, 120, y + 7)
        for below, gear in (0, "Net"), (14, "Line"):
            content += text(gear, 155, y + below) + text("0.96", 215, y + below) + text("0.93", 275, y + below)
    assert read(content).splitlines()[:3] == [
        "| Boats | Crew | Gear | Cod | Ling |",
        "| 6 | 6 | Net | 0.96 | 0.93 |",
        "|  |  | Line | 0.96 | 0.93 |",
    ]
