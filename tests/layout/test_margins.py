import re
import textwrap

import pytest

import unabridged

from builders.pdf import lines, pdf, rule, text

SENTENCE = (
    "The claimant asks the court for more time to answer, because the survey of the channel that both sides ordered "
    "will not be ready before the spring tides have passed and the barges are back from the yard where they spent "
    "the winter, and because the pilot who knows the channel best is at sea until the end of the month and cannot be "
    "reached by letter, and because the charts that the board holds were drawn before the great storm moved the bar "
    "and so show nothing of what lies there now, as the defendant itself has said in its reply to the first of the "
    "letters that were sent to it by the clerk of the board in the autumn of the year before last, and has said again "
    "in each of the letters that it has written since then to the clerk and to the master of the harbour."
)
WRAPPED = textwrap.wrap(SENTENCE, 52)


def read(*pages, **view):
    document = unabridged.extract(pdf(*pages), ocr="off")
    assert document.coverage.status == "complete"
    assert document.coverage.unexplained.characters == 0
    return document.markdown(**view).removeprefix("<!-- p1 -->\n\n")


def numbers(count, x=30, *, first=1, step=1, y=100, pitch=12):
    values = [value for value in range(first, first + count) if value % step == 0]
    return "".join(text(str(value), x - 6 * len(str(value)), y + pitch * (value - first)) for value in values)


@pytest.mark.parametrize("x", [35, 400], ids=["left", "right"])
@pytest.mark.parametrize("step", [1, 5])
def test_line_numbers_stay_out_of_the_sentence(x, step):
    assert read(numbers(len(WRAPPED), x, step=step) + lines(*WRAPPED)) == f"{SENTENCE}\n"


def test_line_numbers_drawn_with_their_lines_are_set_aside_and_all_shows_them():
    page = lines(*(f"{at:2}  {line}" for at, line in enumerate(WRAPPED, 1)))
    assert read(page) == f"{SENTENCE}\n"
    assert read(page, all=True).removeprefix(SENTENCE).split() == [str(at + 1) for at in range(len(WRAPPED))]


def test_a_pleading_numbers_its_empty_lines_too():
    page = numbers(28, y=72, pitch=24) + text("Dated: the first of March", y=96) + text("Signed by counsel.", y=216)
    assert read(page) == "Dated: the first of March\n\nSigned by counsel.\n"


def test_a_page_without_prose_has_line_numbers_where_the_page_before_has():
    last = numbers(3, first=21) + lines("Ann Weir", "Tom Lock", "Joe Quay")
    markdown = read(numbers(len(WRAPPED)) + lines(*WRAPPED), last)
    assert markdown == f"{SENTENCE}\n\n<!-- p2 -->\n\nAnn Weir  \nTom Lock  \nJoe Quay\n"


def test_the_numbers_of_a_list_stay():
    names = [f"Berth {letter} by the wall" for letter in "ABCDEFGHIJKLMNOPQRSTUVWX"]
    markdown = read(numbers(24, 42, pitch=24) + lines(*names, pitch=24))
    assert [word for word in markdown.split() if word.isdecimal()] == [str(at + 1) for at in range(24)]


def test_the_numbers_of_lines_to_write_on_stay():
    page = numbers(24, 42, y=180, pitch=24) + "".join(rule(50, 182 + 24 * at, 400) for at in range(24))
    assert [word for word in read(page).split() if word.isdecimal()] == [str(at + 1) for at in range(24)]


def test_a_first_column_that_counts_in_fives_stays():
    rows = [f"{5 * at:2}      {name:10}{at * 7:6}" for at, name in enumerate(["Curlew", "Plover", "Dunlin", "Knot"], 1)]
    assert re.findall(r"\w+", read(lines(*rows, y=300))) == " ".join(rows).split()


def numbered_pages(*pages):
    """The Markdown of each page, where each has a few lines of its own at a fixed height."""
    bodies = [lines(*(f"The {name} tide turned at noon." for _ in "ab"), y=300) for name in "ABCDEFGH"]
    markdown = read(*(page + body for page, body in zip(pages, bodies, strict=False)))
    return [re.sub(r"The . tide turned at noon.\s*", "", page).strip() for page in re.split("<!--.*-->", markdown)]


@pytest.mark.parametrize("form", ["{}", "F-{}", "Harbour Board | {}"])
def test_a_page_number_is_set_aside_however_high_the_text_ends(form):
    first, *rest = numbered_pages(*(text(form.format(at), 290, y) for at, y in ((7, 420), (8, 640), (9, 505))))
    assert (first, rest) == (form.format(7) if "|" in form else "", ["", ""])


def test_a_figure_that_ends_a_page_is_no_page_number():
    assert numbered_pages(*(text(figure, 290, y) for figure, y in (("12", 420), ("40", 640)))) == ["12", "40"]


def test_facing_pages_have_their_numbers_at_opposite_ends_of_the_header():
    pages = text("14 The Harbour Board", y=40), text("The Harbour Board 15", 420, 40)
    assert numbered_pages(*pages) == ["14 The Harbour Board", ""]


def test_a_running_title_of_several_lines_stands_only_on_its_first_page():
    title = lines("Harbour Board", "Notes to the accounts", "Continued", "Unaudited", x=220, y=90)
    first, *rest = numbered_pages(title, title, title)
    assert (first.split(), rest) == (
        ["Harbour", "Board", "Notes", "to", "the", "accounts", "Continued", "Unaudited"],
        ["", ""],
    )


def test_a_large_title_is_running_when_it_stands_throughout_and_not_on_two_slides():
    title = text("Harbour Board", y=50, size=20)
    assert numbered_pages(*[title] * 8) == ["# Harbour Board", *[""] * 7]
    assert numbered_pages(title, title, "", "", "") == ["# Harbour Board", "# Harbour Board", "", "", ""]


def test_a_line_of_units_and_a_line_under_the_body_stay_on_every_page():
    pages = [text(name, y=30) + text("As restated", y=60) for name in ("Dues", "Fines")]
    assert numbered_pages(*pages) == ["Dues\n\nAs restated", "Fines\n\nAs restated"]
    assert numbered_pages(*[text("(In millions)", y=40)] * 2) == ["(In millions)"] * 2


def test_the_first_row_of_a_table_at_the_top_is_no_page_number():
    rows = [f"{at}           {name:16}{at * 7:6}" for at, name in enumerate(["Curlew", "Plover", "Dunlin", "Knot"], 1)]
    assert re.findall(r"\w+", read(lines(*rows, y=80, pitch=24))) == " ".join(rows).split()


def test_a_footer_stays_out_of_a_note_that_reaches_down_to_it():
    footer = text("All rights reserved", 420, 770)
    note = lines("Note: the dues", "are in", "pounds", "and", "are", "net.", y=710)
    assert numbered_pages(footer, footer, footer + note)[2].split() == [
        "Note:",
        "the",
        "dues",
        "are",
        "in",
        "pounds",
        "and",
        "are",
        "net.",
    ]


def test_a_page_number_right_under_a_header_is_counted_once():
    pages = (text("Harbour Board", y=30) + text(str(at), 290, 70) for at in (7, 8))
    assert read(*pages, all=True).split().count("8") == 1


def test_the_words_beside_a_page_number_go_with_it_but_a_total_stays():
    def ending(words, *figures):
        return [text(words, y=y) + text(figure, 300, y) for figure, y in zip(figures, (420, 640), strict=True)]

    assert numbered_pages(*ending("Annual report", "7", "8")) == ["Annual report", ""]
    assert numbered_pages(*ending("Total", "12", "90")) == ["Total 12", "Total 90"]


def test_a_numbered_footer_that_has_a_sheet_to_itself_is_set_aside():
    pages = [lines(*WRAPPED) * (number != 3) + text(f"Harbour Board | {number}", y=760) for number in range(1, 5)]
    assert "Harbour Board | 3" not in read(*pages)
    assert "Harbour Board | 3" in read(*pages, all=True)
