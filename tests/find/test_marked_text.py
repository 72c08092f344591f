"""A match shows struck, hidden and raised text as what it is."""

import unabridged
from unabridged.find import Index
from unabridged.model import Mark, PartKind, Span

from builders.docx import docx, p, r
from builders.model import FakePart, grid


def first(body, query):
    match = unabridged.extract(docx(body)).find(query)[0]
    assert match.snippet[match.start : match.end]
    return match.role, match.snippet[: match.start], match.snippet[match.start : match.end], match.snippet[match.end :]


def test_struck_and_hidden_words_do_not_pass_for_live_ones():
    body = p(r("Pay in "), r("fourteen ", "<w:strike/>"), r("seven days"), r(" or never", "<w:vanish/>"))
    assert first(body, "seven") == ("", "Pay in ~~fourteen~~ ", "seven", " days [hidden: or never]")
    assert first(body, "fourteen") == ("struck", "Pay in ", "fourteen", " seven days [hidden: or never]")


def test_an_exponent_stays_raised_and_is_found_by_its_plain_digits():
    raised = '<w:vertAlign w:val="superscript"/>'
    body = p(r("4 × 10"), r("-6", raised), r(" m"), r("2", raised))
    assert first(body, "m2") == ("", "4 × 10⁻⁶ ", "m²", "")
    assert first(body, "10-6")[2] == "10⁻⁶"


def test_a_struck_cell_is_marked_in_its_row():
    spans = {(2, 1): [Span(0, 6, Mark.STRIKE)], (2, 3): [Span(2, 3, Mark.SUPERSCRIPT)]}
    sheet = grid([["Sailing", "From", "Seats"], ["Midday", "Old Slip", "102"]], spans=spans)
    index = Index.of([FakePart("Orders", [sheet], PartKind.SHEET)], list)
    assert [(match.role, match.row) for match in (index.find("slip")[0], index.find("midday")[0])] == [
        ("", "~~Midday~~ | Old Slip | 10²"),
        ("struck", "~~Midday~~ | Old Slip | 10²"),
    ]
