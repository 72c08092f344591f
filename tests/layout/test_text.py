import pytest

from unabridged.layout.geometry import HYPHEN, PLAIN, Line, TextStyle, Typeset
from unabridged.layout.text import written


def line(text, style=PLAIN):
    words = text.replace("¬", HYPHEN).split()
    return Line(words, range(len(words)), range(1, len(words) + 1), [style] * len(words), 0, 10, 8, 10)


@pytest.mark.parametrize(
    ("above", "below", "joined"),
    [
        ("the moor¬", "ings", "the moorings"),
        ("by e¬", "mail", "by e-mail"),
        ("a 12¬", "month term", "a 12-month term"),
        ("pre¬", "and post-war", "pre- and post-war"),
        ("see https://example.org/", "dues", "see https://example.org/dues"),
        ("港の", "会議", "港の会議"),
    ],
)
def test_wrapped_lines_are_joined(above, below, joined):
    assert written([line(above), line(below)]) == (joined, ())
    mixed = line(above, TextStyle(tag="P")), line(below)
    assert written(mixed) == (joined, ())


def test_lines_that_do_not_flow_keep_their_breaks_and_hyphens():
    assert written([line("North¬"), line("Quay")], flows=False) == ("North-\nQuay", ())


def test_emphasis_runs_on_over_a_broken_word():
    text, spans = written([line("Pay"), line("with¬", TextStyle(bold=True)), line("out delay", TextStyle(bold=True))])
    assert [(text[span.start : span.end], span.mark) for span in spans] == [("without delay", "bold")]


def test_formulas_that_are_alike_and_adjacent_keep_a_span_each():
    one, other = (TextStyle(formula=Typeset("x^2", (0, top, 9, top + 9))) for top in (0, 12))
    text, spans = written([line("Take"), line("x2", one), line("x2", other)])
    assert text == "Take x2 x2"
    assert [span[:4] for span in spans] == [(5, 7, "math", "x^2"), (8, 10, "math", "x^2")]
