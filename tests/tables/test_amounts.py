"""What counts as an amount, a period or a line of units."""

import pytest

from unabridged.tables import amounts


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("12", 12),
        ("$ 1,234", 1234),
        ("$(1,234.5)", -1234.5),
        ("($0.25)", -0.25),
        ("(3)%", -3),
        ("−4.2 %", -4.2),
        ("1.234,56 €", 1234.56),
        ("1 234 567", 1234567),
        ("0,125", 0.125),
        ("12,34,567", 1234567),
        ("HK$7.5bn", 7.5),
        ("410 (a)", 410),
        ("250-", -250),
        ("—", 0),
        ("$ –", 0),
        ("12,535 4,714", None),
        ("31.12.2024", None),
        ("3 apples", None),
        ("", None),
    ],
)
def test_value_of_an_amount(text, value):
    assert amounts.value_of(text) == value


def test_periods():
    periods = ["2024", "2023/24", "2025E", "June 30,", "Sept. 28, 2024", "Q3", "FY25", "Six Months Ended", "31.12.2024"]
    others = ["2,024", "$2024", "20245", "2024.5", "Revenue", "May vary", "Market 5"]
    assert [text for text in periods + others if amounts.is_period(text)] == periods


def test_lines_of_units():
    units = ["(In millions, except per share data)", "$ in thousands", "£'000", "(Millions of dollars)", "€m"]
    others = ["000", "1,000", "Sales rose by 4 million", "Millionaires", "Increase in cash"]
    assert [text for text in units + others if amounts.is_units(text)] == units


def test_marks_of_notes():
    texts = ["*", "† *", "(a)", "(1)(2)", "(123)", "a"]
    assert [text for text in texts if amounts.is_note_mark(text)] == texts[:4]


def test_parts_of_an_amount():
    texts = ["$", "US$", "(", "$(", ")", "%", ")%", "%)", "USD", "-", "5"]
    assert [text for text in texts if amounts.is_prefix(text)] == ["$", "US$", "(", "$("]
    assert [text for text in texts if amounts.is_suffix(text)] == [")", "%", ")%", "%)"]
