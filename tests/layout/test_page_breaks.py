import pytest

import unabridged

from builders.pdf import lines, pdf, text

START = ["The harbour board met on the first of May and", "agreed that the moorings of the inner basin and"]
REST = ["those of the east pontoon must be renewed", "before winter."]
ONE, TWO = " ".join(START), " ".join(REST)
OTHER = lines("Dues will rise by a tenth.", y=200)


def read(*pages):
    document = unabridged.extract(pdf(*pages), ocr="off")
    assert document.coverage.status == "complete"
    return document


def test_only_the_comment_of_the_page_stands_between_the_halves_of_a_paragraph():
    document = read(lines(*START, y=600), lines(*REST) + OTHER)
    assert document.markdown() == f"<!-- p1 -->\n\n{ONE}\n<!-- p2 -->\n{TWO}\n\nDues will rise by a tenth.\n"
    assert document.window().content == document.markdown()


def test_a_chunk_holds_both_halves_and_cites_both_pages():
    [chunk] = read(lines(*START, y=600), lines(*REST)).chunks()
    assert (chunk.text, chunk.metadata.page, chunk.metadata.end_page) == (f"{ONE}\n{TWO}", 1, 2)


def test_json_keeps_each_half_on_its_page():
    pages = read(lines(*START, y=600), lines(*REST)).to_dict()["parts"]
    blocks = [(block["text"], block.get("continued")) for page in pages for block in page["blocks"]]
    assert blocks == [(ONE, None), (TWO, True)]


def test_a_page_read_alone_knows_that_it_carries_on():
    with unabridged.open(pdf(*[OTHER] * 11, lines(*START, y=600), lines(*REST)), ocr="off") as document:
        assert document.window(at="p13").content == f"<!-- p13 -->\n{TWO}\n"


def test_a_footnote_and_running_lines_give_way():
    mark = text("1", 50 + 6 * len("Dues will rise by a tenth."), 196, size=6)
    note = text("1", 50, 677, size=5) + text("From June.", 56, 680, size=8)
    first = OTHER + mark + lines(*START, y=600) + note + text("Page 1", 280, 780)
    markdown = read(first, text("Page 2", 280, 20) + lines(*REST, y=150)).markdown(all=True)
    assert f"{ONE}\n<!-- p2 -->\n{TWO}\n\nPage 2\n" in markdown
    assert markdown.index("From June.") < markdown.index("Page 1") < markdown.index(ONE)


def test_one_line_left_at_the_foot_goes_on():
    assert f"{START[1]}\n<!-- p2 -->\n{TWO}" in read(OTHER + lines(START[1], y=600), lines(*REST)).markdown()


@pytest.mark.parametrize(
    ("end", "start"),
    [
        ([START[0], "agreed that the moorings are to be made anew."], lines("The pontoon is sound, and", "can wait.")),
        ([START[0], "agreed on"], lines("The pontoon is sound, and", "can wait.")),
        (START, text("Moorings", size=16) + lines(*REST, y=130)),
        (START, lines("1. The pontoon is sound, and", "   can wait.")),
    ],
    ids=["full stop", "short line", "heading", "list item"],
)
def test_a_page_that_starts_afresh_stands_apart(end, start):
    assert "\n\n<!-- p2 -->\n\n" in read(lines(*end, y=600), start).markdown()
