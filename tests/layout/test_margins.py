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
