"""Text that is turned on end or slanted in a table."""

from math import cos, radians, sin

import pytest

from unabridged import extract

from builders.pdf import HEIGHT, box, pdf, text

COLUMNS = (150, 190, 230)
ROWS = ("North reach", "4", "2", "7"), ("Town basin", "6", "0", "3"), ("Long pound", "2", "9", "4")
BODY = "".join(
    text(cell, x, 215 + 20 * at) for at, row in enumerate(ROWS) for cell, x in zip(row, (50, *COLUMNS), strict=True)
)
GRID = "".join(
    box(x, y, width, height, "0.5 w", "S")
    for x, width in ((45, 88), (133, 40), (173, 40), (213, 40))
    for y, height in ((100, 100), (200, 20), (220, 20), (240, 20))
)
TABLE = """\
| Stretch | Lock keeping | Weed cutting | Towpath patrol |
| --- | --- | --- | --- |
| North reach | 4 | 2 | 7 |
| Town basin | 6 | 0 | 3 |
| Long pound | 2 | 9 | 4 |
"""
HEADINGS = "Lock keeping", "Weed cutting", "Towpath patrol"


def turned(words, x, y, degrees):
    a, b = cos(radians(degrees)), sin(radians(degrees))
    return f"BT /Mono 10 Tf {a:.4f} {b:.4f} {-b:.4f} {a:.4f} {x} {HEIGHT - y} Tm ({words}) Tj ET\n"


def read(content):
    document = extract(pdf(content), ocr="off")
    assert document.coverage.status == "complete"
    return document.markdown().removeprefix("<!-- p1 -->\n\n")


@pytest.mark.parametrize("rules", [GRID, ""], ids=["ruled", "unruled"])
@pytest.mark.parametrize("degrees", [90, -90, 45, 60, -45])
def test_turned_headings_head_their_columns(rules, degrees):
    headings = ""
    for words, x in zip(HEADINGS, COLUMNS, strict=True):
        back = 6 * len(words) * (degrees < 0)  # text that runs down ends at its column
        headings += turned(words, x + 3 - back * cos(radians(degrees)), 195 + back * sin(radians(degrees)), degrees)
    assert read(text("Stretch", 50, 170) + headings + BODY + rules) == TABLE


@pytest.mark.parametrize("rules", [GRID, ""], ids=["ruled", "unruled"])
def test_a_turned_heading_may_have_several_lines(rules):
    headings = "".join(
        turned(word, x + 11 * at, 195, 90)
        for words, x in zip(HEADINGS, COLUMNS, strict=True)
        for at, word in enumerate(words.split())
    )
    assert read(text("Stretch", 50, 195) + headings + BODY + rules) == TABLE


def test_turned_labels_under_a_table_are_not_its_cells():
    header = "".join(text(cell, x, 195) for cell, x in zip(("Stretch", "A", "B", "C"), (50, *COLUMNS), strict=True))
    labels = "".join(turned(word, x + 3, 285, 90) for word, x in zip(("May", "Jun", "Jul"), COLUMNS, strict=True))
    assert read(header + BODY + labels).endswith("| Long pound | 2 | 9 | 4 |\n\nMay\n\nJun\n\nJul\n")
