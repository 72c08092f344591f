"""The numbers of headings, and what reads as a title."""

import pytest

from unabridged.titles import is_continuation, numbering, reads_as_title


@pytest.mark.parametrize(
    ("line", "scheme", "ordinal", "title"),
    [
        ("12. Notices", "1", (12,), "Notices"),
        ("12 Notices", "1", (12,), "Notices"),
        ("12.Notices", "1", (12,), "Notices"),
        ("4.2\tFees", "1.1", (4, 2), "Fees"),
        ("A.3 Proofs", "A.1", (1, 3), "Proofs"),
        ("ARTICLE IV", "article I", (4,), ""),
        ("Rule 1A.    Risks", "rule 1", (1,), "Risks"),
        ("Note 7 – Debt", "note 1", (7,), "Debt"),
        ("Section 2.01. Loans", "section 1.1", (2, 1), "Loans"),
        ("Chapter Three: Tides", "chapter 1", (3,), "Tides"),
        ("Annex B", "annex A", (2,), ""),
        ("§ 5 Haftung", "§ 1", (5,), "Haftung"),
        ("(c) Waiver", "(a)", (3,), "Waiver"),
        ("iv) Waiver", "i)", (4,), "Waiver"),
        ("第十二条 通知", "第1条", (12,), "通知"),
    ],
)
def test_number_is_parsed(line, scheme, ordinal, title):
    number = numbering(line)
    assert (number.scheme, number.ordinal, line[number.end :]) == (scheme, ordinal, title)


@pytest.mark.parametrize(
    "line", ["A day out", "I agree", "2031 results", "June 30, 2031", "U.S. sales", "1.5%", "Ann B. Reid", "Model 10-X"]
)
def test_line_has_no_number(line):
    assert numbering(line) is None


@pytest.mark.parametrize(
    ("earlier", "later", "follows"),
    [("4.", "5.", True), ("4.", "6.", False), ("Rule 1", "Rule 1A", True), ("4.7", "5.1", True), ("4.", "(5)", False)],
)
def test_next_of_a_series(earlier, later, follows):
    assert numbering(later).follows(numbering(earlier)) is follows


def test_roman_numeral_may_be_a_letter():
    assert numbering("(i)").as_letter().follows(numbering("(h)"))


@pytest.mark.parametrize("line", ["Fees", "Limits of Liability.", "What is a tide?", "iPhone", "Risks of the trade"])
def test_title(line):
    assert reads_as_title(line)


@pytest.mark.parametrize(
    "line",
    [
        "Do not open the valve.",
        "Dear Ann,",
        "Name:",
        "Table 3 Fees",
        "/s/ Ann Lee",
        "(in millions)",
        "Fees......3",
        "12",
    ],
)
def test_no_title(line):
    assert not reads_as_title(line)


def test_continuation():
    assert is_continuation("Notes (Continued)")
    assert not is_continuation("Continued growth")
