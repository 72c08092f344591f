import random
from datetime import date, timedelta
from decimal import Decimal

import pytest

from unabridged.errors import UsageError
from unabridged.template.literals import Conventions, direction_words, find, in_form_of, quantity, typed
from unabridged.template.model import Shape

LITERALS = {
    "currency": "$4.2m|US$ 3.9 mn|EUR 1,200|1.234,50 €|4,2 Mio. €|₹12,34,567|($350)|$(4.2)m|-£3bn|CHF 1'200.50|12 k€",
    "number": "12|4.2|1\u202f234\u202f567|−3|(1,234)|4.2 million|5m|.75",
    "percent": "12.5%|12,5\u00a0%|+1.2 pp|25 bps|(3.1)%|3 per cent|2.1 points",
    "unit": "1,200 MWh|5 m|30 days|2.5x|4.2m tonnes|-4 °C",
    "date": "2026-06-30|30/06/2026|30.06.26|June 30th, 2026|30. Juni 2026|1er juin 2026|30 de junio de 2026|30-Jun-26",
    "period": "Q2 2026|2Q26|H1|FY25/26|Q2 FY26|June 2026|Jun-26|week 12|2026|second quarter of 2026|2. Quartal 2026",
}
CASES = [(shape, text) for shape, listed in LITERALS.items() for text in listed.split("|")]


def found(text, names=()):
    return [text[literal.start : literal.end] for literal in find(text, names)]


def shape_of(text):
    return max(find(text), key=lambda literal: literal.end - literal.start).shape


def learnt(text):
    return Conventions.learn((text[literal.start : literal.end], literal.shape) for literal in find(text))


def formatted(old, value, report=""):
    return in_form_of(old, shape_of(old), value, learnt(report))


@pytest.mark.parametrize(("shape", "text"), CASES)
def test_literal_is_found_whole_in_a_cell_and_in_a_sentence(shape, text):
    assert (found(text), shape_of(text)) == ([text], shape)
    assert found(f"It was {text}, they said.") == [text]


@pytest.mark.parametrize(
    "text",
    [
        "4.2 Payment terms", "1. Scope", "(3) The buyer pays", "02 - Place of birth", "Page 1 of 12", "Listing 3.2",
        "See sections 3, 4.1 and 5(2)(a), Table 3 and Fig. 2 [17].", "v1.2.3, COVID-19, INV-2026-001 and A4",
        "https://example.org/2026/12?n=5", "+44 20 7946 0958 or (555) 123-4567 at 10:30", "28 U.S.C. § 586(e)(1)",
        "12 High Street, Boston, MA 02110", "SW1A 1AA", "You may march on.",
    ],
)  # fmt: skip
def test_references_and_identifiers_are_not_data(text):
    assert found(text) == []


def test_context_sets_the_extent():
    assert found("In Table 3, 45% of sales ($4.2m) came from 10-12 stores") == ["45%", "$4.2m", "10", "12"]
    assert found("In Q2 26 stores sold 500-1000 hats") == ["Q2", "26", "500", "1000"]
    assert found("0.38 198 148 0.62") == ["0.38", "198", "148", "0.62"]
    assert found("In 2026 1 234 stores") == ["2026", "1 234"]


def test_names_are_whole_words_and_the_longest_wins():
    names = ("Acme", "Acme Ltd", "Studio 54", "May")
    text = "Acme Ltd, ACME, Acmeville and Studio 54 on 5 May 2026"
    assert found(text, names) == ["Acme Ltd", "ACME", "Studio 54", "5 May 2026"]


@pytest.mark.parametrize(
    ("old", "value", "new"),
    [
        ("$4.2m", 4850000, "$4.9m"), ("$4.2m", -4800000, "-$4.8m"), ("12.5%", 0.131, "13.1%"), ("1.00", 2.675, "2.68"),
        ("1.234,50 €", 98765.4, "98.765,40 €"), ("(1,200)", 350, "350"), ("$(4.2)m", -5e6, "$(5.0)m"),
        ("+25 bps", -0.001, "-10 bps"), ("−3", -4, "−4"), ("₹12,34,567", 123456789, "₹12,34,56,789"),
        ("007", 12, "012"), ("2nd", 13, "13th"), ("2026", 2027, "2027"),
        ("June 30th, 2026", date(2026, 10, 1), "October 1st, 2026"), ("2Q26", date(2027, 1, 15), "1Q27"),
        ("31-MAY-26", date(2026, 9, 5), "05-SEP-26"), ("6/30/2026", date(2026, 9, 5), "9/5/2026"),
        ("30. April 2026", date(2026, 10, 1), "1. Oktober 2026"), ("1er juin 2026", date(2026, 8, 2), "2 août 2026"),
        ("Tuesday, 30 June 2026", date(2026, 9, 30), "Wednesday, 30 September 2026"),
        ("Second quarter", date(2026, 9, 30), "Third quarter"), ("H1 2026", date(2026, 7, 1), "H2 2026"),
    ],
)  # fmt: skip
def test_value_takes_the_old_form(old, value, new):
    assert formatted(old, value) == (new, "")


@pytest.mark.parametrize(
    ("old", "value", "report", "new"),
    [
        ("1.234", 5678, "4,5", "5.678"),
        ("1.234", 5.6784, "4.5", "5.678"),
        ("01/02/2026", date(2026, 9, 30), "06/30/2026", "09/30/2026"),
    ],
)
def test_ambiguous_form_is_settled_by_the_report_or_refused(old, value, report, new):
    assert formatted(old, value, report).text == new
    with pytest.raises(UsageError, match="as a string"):
        formatted(old, value)


@pytest.mark.parametrize(
    ("old", "value"),
    [("$5", date.min), ("Q2", 3), ("5", True), ("5", [1]), ("5", float("nan")), ("5", 1e300), ("FY26", date.max)],
)
def test_value_that_does_not_fit_is_refused(old, value):
    with pytest.raises(UsageError, match="string"):
        formatted(old, value)


def test_value_that_grows_is_grouped_only_as_the_report_shows():
    assert formatted("775", 1550).text == "1550"
    assert formatted("7,5", 1550).text == "1550,0"
    assert formatted("950", 12400, "1.200,50").text == "12.400"


def test_face_value_and_rounding_to_zero_are_noted():
    assert formatted("$4.2m", 4.8) == ("$4.8m", "4.8 was taken at face value, as $4.8m, because the old value is $4.2m")
    assert formatted("12.5%", 13.1).text == "13.1%"
    assert formatted("$4.2m", -900) == ("$0.0m", "-900 rounds to zero in the form of $4.2m")


def test_new_negative_takes_the_reports_brackets_only_in_a_cell():
    report = learnt("(1,200)")
    assert [in_form_of("$35", Shape.CURRENCY, -4, report, alone=alone).text for alone in (True, False)] == [
        "($4)",
        "-$4",
    ]


@pytest.mark.parametrize(("shape", "old"), [case for case in CASES if case[0] != "period"])
def test_new_value_reads_back_and_is_found_in_the_same_place(shape, old):
    chance, shape, report = random.Random(old), Shape(shape), Conventions(group="\u00a0", order="day")
    before = quantity(old, shape, report)
    assert in_form_of(old, shape, before, report).text == old
    for _ in range(40):
        if shape is Shape.DATE:
            value = before + timedelta(chance.randint(-9000, 9000))
        else:
            value = before * chance.randint(1, 19) * chance.choice((1, -1))
        new = in_form_of(old, shape, value, report).text
        assert (quantity(new, shape, report), found(f"It was {new} then.")) == (value, [new])


def test_two_spellings_have_one_quantity():
    assert quantity("$4.2m", Shape.CURRENCY) == quantity("4.200.000 USD", Shape.CURRENCY) == 4200000
    assert quantity("2Q26", Shape.PERIOD) == quantity("second quarter of 2026", Shape.PERIOD) == date(2026, 4, 1)


def test_direction_words():
    text = "Sales rose, costs set up to 5 were Lower"
    assert [(text[start:end], sign) for start, end, sign in direction_words(text)] == [("rose", 1), ("Lower", -1)]


def test_only_a_bare_number_or_iso_date_in_a_cell_is_typed():
    assert [typed(cell) for cell in ("0.131", "4.8E+06", "2026-09-30")] == [
        Decimal("0.131"),
        4800000,
        date(2026, 9, 30),
    ]
    strings = ["1,200", "007", "+5", "13%", "2026-02-30", "NaN"]
    assert [typed(cell) for cell in strings] == strings
