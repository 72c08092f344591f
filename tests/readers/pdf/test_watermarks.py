import pytest

import unabridged

from builders.pdf import HEIGHT, lines, pdf, text

ROWS = ["Orders are packed on Fridays and can be collected from", "the potting shed the next morning."]
BODY = lines(*ROWS, x=140, y=390)
SAID = " ".join(ROWS)


def slanted(words, x, y, size, paint="0.8 g"):
    return f"q {paint} 0.707 0.707 -0.707 0.707 {x} {HEIGHT - y} cm {text(words, 0, HEIGHT, size)} Q\n"


def read(*pages, **view):
    document = unabridged.extract(pdf(*pages), ocr="off")
    assert document.coverage.status == "complete"
    assert document.coverage.unexplained.characters == 0
    return document.markdown(**view).removeprefix("<!-- p1 -->\n\n")


@pytest.mark.parametrize(
    "watermark",
    [
        slanted("DRAFT", 200, 500, 90),
        slanted("DRAFT", 200, 500, 90, "1 0 0 rg"),
        "".join(slanted(letter, 200 + 38 * at, 500 - 38 * at, 90) for at, letter in enumerate("DRAFT")),
        f"q 0.85 g {text('DRAFT', 160, 420, 90)} Q\n",
        f"q 0.85 g {text('DRAFT', 160, 490, 90)} Q\n",
        "".join(slanted("DRAFT", x, y, 14) for x in range(40, 600, 150) for y in range(90, 800, 150)),
        "".join(slanted("DRAFT " * 9, 40, y, 14) for y in range(340, 800, 150)),
        f"q 0.8 g {''.join(text('DRAFT', x, y, 14) for x in range(40, 600, 150) for y in range(90, 800, 150))} Q\n",
        f"/Artifact <</Type/Pagination/Subtype/Watermark>> BDC {text('DRAFT', 200, 391)} EMC\n",
    ],
    ids=[
        "diagonal",
        "red",
        "by letters",
        "upright",
        "clear of the text",
        "tiled",
        "in rows",
        "tiled upright",
        "tagged",
    ],
)
def test_a_watermark_stands_once_and_outside_the_text(watermark):
    for page in (watermark + BODY, BODY + watermark):
        assert read(page) == f"{SAID}\n\n> **Watermark:** DRAFT\n"


def test_a_watermark_is_said_again_only_where_it_changes():
    pages = [slanted(word, 200, 500, 90) + BODY for word in ("DRAFT", "DRAFT", "FINAL")]
    shown = [line for line in read(*pages).splitlines() if line.startswith(("<", ">"))]
    assert shown == ["> **Watermark:** DRAFT", "<!-- p2 -->", "<!-- p3 -->", "> **Watermark:** FINAL"]
    assert read(*pages, all=True).count("DRAFT") == 2


def test_a_pale_title_and_the_slanted_labels_of_an_axis_are_no_watermark():
    title = f"q 0.7 g {text('Seeds', 140, 120, 50)} Q\n"
    labels = "".join(slanted("May", x, 600, 9) for x in range(100, 500, 50))
    markdown = read(title + BODY + labels)
    assert markdown.startswith(f"# Seeds\n\n{SAID}\n")
    assert markdown.count("May") == 8
