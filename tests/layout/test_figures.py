"""Charts and drawings on PDF pages: what is one figure, what its labels say, and what stays out of it."""

import io
import zlib
from math import cos, sin, tau

import pytest
from PIL import Image

import unabridged
from unabridged.layout.figures.blocks import of_recognised
from unabridged.layout.geometry import PLAIN, Line, TextLayer

from builders.pdf import HEIGHT, Pdf, box, draw, lines, pdf, rule, text

BLUE, RED, GREEN = "0 0 1", "1 0 0", "0 0.6 0"
NAMES = ["North", "South", "East"]
PROSE = "The harvest was better than in any of the five years before it."


def centred(words, x, y):
    return text(str(words), x - 3 * len(str(words)), y)


def path(points, colour=BLUE, operator="S"):
    steps = " ".join(f"{x:.2f} {HEIGHT - y:.2f} {'l' if at else 'm'}" for at, (x, y) in enumerate(points))
    return f"q {colour} RG {colour} rg {steps} {operator} Q\n"


def bar(x, y, width, height, colour=BLUE):
    return box(x, y, width, height, f"{colour} rg")


def names(words=NAMES, y=315, left=150):
    return "".join(centred(name, left + 100 * at, y) for at, name in enumerate(words))


def columns(values, left=150, colour=BLUE, width=30, base=300):
    """Bars with their values at their ends. A unit is two points."""
    return "".join(
        bar(left + 100 * at - width / 2, base - 2 * max(value, 0), width, 2 * abs(value), colour)
        + centred(value, left + 100 * at, base - 2 * value + (-4 if value >= 0 else 11))
        for at, value in enumerate(values)
    )


def legend(*entries, x=410):
    return "".join(
        bar(x, 200 + 16 * at, 8, 8, colour) + text(name, x + 12, 207 + 16 * at)
        for at, (name, colour) in enumerate(entries)
    )


def zigzag(x=100, y=200):
    return path([(x, y + 80), (x + 60, y), (x + 120, y + 60), (x + 180, y + 10)])


def read(content):
    document = unabridged.extract(pdf(content), ocr="off")
    assert not [each for each in document.coverage.omissions if each.reason != "policy"]
    return document


def markdown(content):
    return read(content).markdown().removeprefix("<!-- p1 -->\n\n").replace("  \n", "\n").strip()


AXIS = rule(100, 300, 300)
CHART = AXIS + columns([12, 35, 27]) + names()
PAIRS = "[figure]\n\n> North: 12\n> South: 35\n> East: 27"


def test_a_bar_chart_is_one_figure_with_its_caption_ticks_and_turned_title():
    ticks = "".join(text(f"{value:2}", 82, 303 - 2 * value) for value in (0, 20, 40))
    title = f"BT /Mono 10 Tf 0 1 -1 0 75 {HEIGHT - 280} Tm (Tonnes) Tj ET\n"
    page = text(PROSE, y=190) + CHART + ticks + title + text("Figure 1. Oats by region", 100, 345)
    assert markdown(page) == f"{PROSE}\n\n{PAIRS}\n>\n> Tonnes\n> 0 · 20 · 40\n\nFigure 1. Oats by region"
    [figure] = read(page).figures()
    assert figure.caption == "Figure 1. Oats by region"
    assert figure.locator == pytest.approx((65, 215, 402, 320), abs=3)


def test_a_figures_image_has_its_labels():
    [figure] = read(columns([12, 35, 27]) + names()).figures()
    image = Image.open(io.BytesIO(figure.read())).convert("L")
    assert image.crop((0, image.height - 24, image.width, image.height)).getextrema()[0] < 128


@pytest.mark.parametrize("values", [[12, -15, 27], [-12, -35, -27], [12, 0, 27], [10, 20, 30]])
def test_each_bar_keeps_its_value(values):
    page = AXIS + columns(values) + names(y=315 - 2 * min(0, *values) + 14 * (min(values) < 0))
    assert markdown(page) == "[figure]\n\n" + "\n".join(f"> {n}: {v}" for n, v in zip(NAMES, values, strict=True))


def test_bars_that_lie_have_their_names_flush_left():
    page = "".join(
        text(name, 50, 209 + 20 * at)
        + bar(140, 200 + 20 * at, 5 * value, 12)
        + text(str(value), 144 + 5 * value, 209 + 20 * at)
        for at, (name, value) in enumerate(zip(NAMES, [12, 35, 27], strict=True))
    )
    assert markdown(page) == PAIRS


SERIES = "[figure]\n\n> North: 12 (Oats); 22 (Rye)\n> South: 35 (Oats); 14 (Rye)\n> East: 27 (Oats); 41 (Rye)"
KEYS = legend(("Oats", BLUE), ("Rye", RED))


def test_grouped_bars_take_their_series_from_the_legend():
    assert markdown(AXIS + columns([12, 35, 27], 135) + columns([22, 14, 41], 165, RED) + names() + KEYS) == SERIES


def test_stacked_bars_take_their_series_from_the_legend():
    page = AXIS + names() + KEYS
    for at, (low, high) in enumerate([(12, 22), (35, 14), (27, 41)]):
        x, middle = 150 + 100 * at, 300 - 2 * low
        page += bar(x - 15, middle, 30, 2 * low) + bar(x - 15, middle - 2 * high, 30, 2 * high, RED)
        page += centred(low, x, 303 - low) + centred(high, x, middle + 3 - high)
    assert markdown(page) == SERIES


def test_the_points_of_lines_stand_over_their_categories():
    page = AXIS + names() + KEYS
    for colour, values in ((BLUE, [12, 35, 27]), (RED, [22, 14, 41])):
        points = [(150 + 100 * at, 320 - 4 * value) for at, value in enumerate(values)]
        page += path(points, colour) + "".join(centred(v, x, y - 4) for v, (x, y) in zip(values, points, strict=True))
    assert markdown(page + path([(100, 150), (100, 300)], "0 0 0")) == SERIES


def pie(shares, printed):
    page, start = "", 0
    for share, value, colour in zip(shares, printed, (BLUE, RED, GREEN), strict=True):
        angles = [tau * (start + share * step / 20) / 100 for step in range(21)]
        page += path([(320, 230), *((320 + 70 * cos(a), 230 + 70 * sin(a)) for a in angles)], colour, "f")
        page += centred(f"{value}%", 320 + 45 * cos(angles[10]), 233 + 45 * sin(angles[10]))
        start += share
    return page + legend(*zip(NAMES, (BLUE, RED, GREEN), strict=True))


def test_slices_take_their_names_from_the_legend():
    assert markdown(pie([50, 30, 20], [50, 30, 20])) == "[figure]\n\n> North: 50%\n> South: 30%\n> East: 20%"


def test_values_that_do_not_fit_their_slices_stay_loose():
    assert markdown(pie([50, 30, 20], [20, 30, 50])) == "[figure]\n\n> 30%\n> 50%\n> 20%\n> North · South · East"


def test_names_that_are_not_under_the_bars_stay_loose():
    found = markdown(AXIS + columns([12, 35, 27]) + names(left=195))
    assert found == "[figure]\n\n> 35\n> 27\n> 12\n> North · South · East"


def test_panels_under_one_caption_are_one_figure_and_those_with_their_own_are_two():
    panels = zigzag(60) + zigzag(300)
    one = read(panels + text("Figure 3: Oats on the left, and rye on the right", 60, 305))
    two = read(panels + text("Figure 3: Oats", 60, 305) + text("Figure 4: Rye", 300, 305))
    assert [each.caption for each in one.figures()] == ["Figure 3: Oats on the left, and rye on the right"]
    assert [each.caption for each in two.figures()] == ["Figure 3: Oats", "Figure 4: Rye"]


def test_captions_over_their_figures_are_not_given_to_those_before():
    page = text("Figure 1: Oats", 100, 175) + zigzag() + text("Figure 2: Rye", 100, 298) + zigzag(y=325)
    found = read(page).figures()
    assert [(each.caption, round(each.locator[1])) for each in found] == [
        ("Figure 1: Oats", 198),
        ("Figure 2: Rye", 323),
    ]


def test_a_bitmap_has_its_caption_and_one_in_a_drawing_is_part_of_that():
    file = Pdf()
    file.scan("Photo")
    file.page(
        draw("Photo", 100, 500, 80, 60)
        + text("Figure 2: A barn", 100, 580)
        + zigzag()
        + draw("Photo", 150, 240, 30, 30)
    )
    found = unabridged.extract(file.build(), ocr="off").figures()
    assert [(each.drawn, each.caption) for each in found] == [(True, ""), (False, "Figure 2: A barn")]


def test_a_sentence_about_a_figure_is_no_caption():
    [figure] = read(zigzag() + text("Figure 2 shows the yield.", 100, 305)).figures()
    assert figure.caption == ""


def test_a_formula_that_is_drawn_as_shapes_is_one_figure():
    glyphs = "".join(path([(x, 210), (x + 3, 203 - x % 7), (x + 7, 210)], "0 0 0", "f") for x in range(200, 300, 12))
    assert markdown(text(PROSE, y=180) + glyphs + text(PROSE, y=240)) == f"{PROSE}\n\n[figure]\n\n{PROSE}"


def test_a_drawing_on_a_page_without_text_has_its_own_box():
    [figure] = unabridged.extract(pdf(zigzag() + zigzag(y=400)), ocr="off").figures()
    assert figure.locator == (98, 198, 282, 482)


def test_a_stretched_pixel_is_a_rule_and_no_picture():
    file = Pdf()
    file.image("Dot", zlib.compress(b"\0"), 1, 1)
    file.page(text(PROSE) + draw("Dot", 50, 200, 100, 0.4))
    assert not list(unabridged.extract(file.build(), ocr="off").figures())


ROWS = ["Region     Oats     Rye", "North        12      22", "South        35      14", "East         27      41"]
TABLE = "| Region | Oats | Rye |\n| --- | --- | --- |\n| North | 12 | 22 |\n| South | 35 | 14 |\n| East | 27 | 41 |"


def test_a_table_right_under_a_chart_stays_a_table():
    assert markdown(CHART + lines(*ROWS, x=150, y=338, pitch=14)) == f"{PAIRS}\n\n{TABLE}"


def test_shaded_cells_of_several_widths_are_no_bars():
    rows = [*ROWS[:2], "Hills", ROWS[2], "Coast", ROWS[3]]
    cells = "".join(
        bar(x, 204 + 28 * at, width, 13, "0.8 0.9 1")
        for at, cut in enumerate((20, 45, 70))
        for x, width in ((110, cut), (110 + cut, 100 - cut))
    )
    assert markdown(cells + lines(*rows, y=200, pitch=14)) == markdown(lines(*rows, y=200, pitch=14))


def test_a_table_with_sparklines_is_no_figure():
    sparks = "".join(path([(200, y), (220, y - 8), (240, y), (260, y - 6)]) for y in (214, 228, 242))
    grid = "".join(rule(45, y, 220) for y in (189, 203, 217, 231, 245))
    assert markdown(lines(*ROWS, y=200, pitch=14) + sparks + grid) == TABLE


def test_a_table_with_bars_beside_its_numbers_is_no_figure():
    rows = ["Region        Oats  Share", "North         12", "South         35", "East          27", "West          18"]
    bars = "".join(bar(170, 212 + 20 * at, 3 * value, 9) for at, value in enumerate([12, 35, 27, 18]))
    found = markdown(lines(*rows, y=200, pitch=20) + bars)
    assert "| South | 35 |" in found
    assert "[figure]" not in found


def test_a_label_that_is_drawn_in_pieces_is_whole():
    pieces = text("NH", 150, 230) + text("4", 162, 232, size=7) + text("Inlet", 230, 270) + text("+", 162, 226, size=7)
    assert "> NH<sub>4</sub> <sup>+</sup>\n" in markdown(zigzag() + zigzag(110) + pieces + text(PROSE, 50, 500))


def test_a_logo_on_the_rule_over_a_title_does_not_take_the_title():
    logo = bar(50, 30, 30, 28) + path([(50, 58), (110, 25), (190, 58)]) + path([(60, 58), (130, 25), (180, 40)])
    title = rule(50, 59, 500) + rule(549, 30, 1) + text("M40", 480, 50, size=20)
    curve = path([(50, 500), (80, 503), (110, 510)])
    assert "[figure]" not in markdown(logo + title + curve + text(PROSE, 50, 200))


def test_a_table_of_drawn_ticks_is_no_figure():
    words = lines("Feature    Basic     Plus      Best", "Export", "Backup", "Support", y=200, pitch=20)
    grid = "".join(rule(45, y, 230) for y in range(186, 270, 20)) + path([(45, 186), (45, 266)], "0 0 0")
    ticks = [path([(x, y - 8), (x + 12, y - 8), (x + 6, y)], GREEN, "f") for x in (125, 185, 245) for y in (220, 260)]
    assert "[figure]" not in markdown(words + grid + "".join(ticks))


def test_a_title_on_an_ornament_stays_a_title():
    assert markdown(zigzag() + zigzag(110) + text("Harvest", 120, 250, size=30)) == "Harvest"


@pytest.mark.parametrize(
    "shapes",
    [
        path([(40, 180), (440, 180), (470, 200), (440, 220), (40, 220)], "0.9 0.9 1", "f"),
        path([(500, 30), (530, 70), (470, 70)], RED, "f") + path([(500, 40), (560, 70), (520, 30)], BLUE, "f"),
        path([(0, 500), (200, 700), (0, 790)], RED, "f") + path([(0, 600), (300, 760), (0, 799)], BLUE, "f"),
        box(20, 20, 560, 760, "1 w", "S"),
        "".join(bar(50, 300 + 20 * at, width, 12, "0 0 0") for at, width in enumerate((200, 320, 140))),
    ],
    ids=["panel", "logo", "ornament", "border", "redactions"],
)
def test_what_adorns_a_page_is_no_figure(shapes):
    assert markdown(shapes + text(PROSE, y=200)) == PROSE


def test_the_room_of_a_figure_does_not_cut_the_columns_around_it():
    def column(word, x, y):
        return lines(*[f"{word} grows well in the north of it"] * 2, f"and so {word} is sold there.", x=x, y=y)

    page = column("Oats", 50, 150) + column("Rye", 50, 320) + column("Flax", 320, 150) + column("Hemp", 320, 320)
    found = markdown(page + zigzag(55) + zigzag(325))
    assert [each.split()[0] for each in found.split("\n\n")] == ["Oats", "[figure]", "Rye", "Flax", "[figure]", "Hemp"]


def recognised(words, *more):
    found = [Line([word], [x - 12], [x + 12], [PLAIN], y - 8, y + 2, y, 10) for word, x, y in words]
    return of_recognised(TextLayer(400, 300, [*found, *more], (), (), (), lambda box: box, 0.9))


def test_the_values_of_a_bitmap_chart_are_paired_by_their_places():
    row = [(name, 100 * at, 250) for at, name in enumerate(NAMES, 1)]
    [block] = recognised([*row, ("$12", 100, 180), ("$35", 200, 60), ("$27", 300, 110), ("5%", 200, 200)])
    assert (block.text, block.ocr) == ("North: $12\nSouth: $35; 5%\nEast: $27", 0.9)


def test_a_legend_close_under_the_names_is_no_part_of_one():
    legend = Line(["Revenue"], [90], [310], [PLAIN], 255, 265, 263, 10)
    row = [(name, 100 * at, 250) for at, name in enumerate(NAMES, 1)]
    blocks = recognised([*row, ("12", 100, 180), ("35", 200, 60), ("27", 300, 110)], legend)
    assert [block.text for block in blocks] == ["North: 12\nSouth: 35\nEast: 27", "Revenue"]


def test_a_picture_of_a_table_is_no_chart():
    row = [(name, 100 * at, 250) for at, name in enumerate(NAMES, 1)]
    assert recognised([*row, *((str(x * y % 97), x, y) for x in (100, 200, 300) for y in (190, 210, 230))]) == []
