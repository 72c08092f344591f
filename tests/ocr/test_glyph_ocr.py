"""Glyphs without Unicode, told by OCR."""

import pytest

import unabridged
from unabridged.ocr.job import Job
from unabridged.parsers.pdf.library import LOCK

from builders.pdf import losses, text
from builders.scans import needs_tesseract, serif, stand_in, without_engines

pytestmark = needs_tesseract

FEES = "The berth costs $310 and the crane lift $85 each spring."


def lacking(character, *pages):
    """A PDF whose font gives a private code for one character."""
    file = serif()
    meanings = {chr(code): chr(code) for code in range(32, 127)} | {character: "\ue024"}
    file.mapped_font("Odd", meanings, base="Helvetica")
    for words in pages:
        file.page(text(words, font="Odd"))
    return file.build()


@pytest.mark.usefixtures("each_engine")
def test_a_recurring_glyph_is_told_and_is_a_claim():
    document = unabridged.extract(lacking("$", FEES))
    assert document.markdown().replace("\\", "") == f"<!-- p1 -->\n\n{FEES}\n"
    assert (document.coverage.status, losses(document), document.coverage.ratio) == ("provisional", [], 1)
    assert document.coverage.notices == ['a font does not say which character a glyph is, and OCR read it as "$"']


@pytest.mark.parametrize("character", "7e")
def test_a_told_letter_or_digit_balances_the_ledger(character):
    words = "We sell 57 new keels and 27 oars to the yard by the sea."
    document = unabridged.extract(lacking(character, words))
    assert words in document.markdown()
    assert (document.coverage.status, document.coverage.unexplained.weight) == ("provisional", 0)


def test_a_page_reads_alike_whichever_was_read_before():
    data = lacking("$", "The berth costs $310 a year.", "The crane costs $85 a lift.")
    with unabridged.open(data) as document:
        alone = document.parts[1].markdown()
    assert "$85" in alone
    assert unabridged.extract(data).parts[1].markdown() == alone


def test_a_glyph_that_reads_as_a_letter_and_as_a_digit_stays_unknown():
    assert "31\ufffd and 5\ufffd" in unabridged.extract(lacking("0", "The fees are 310 and 50 a year.")).markdown()


def test_a_glyph_that_an_engine_takes_for_another_sign_stays_unknown():
    file = serif()
    file.mapped_font("Odd", {"'": "\ue024"}, base="Helvetica/Encoding<</Differences[39/plusminus]>>")
    document = unabridged.extract(file.page(text("The depth is '2 m and the width '5 m.", font="Odd")).build())
    assert "is \ufffd2 m and the width \ufffd5 m" in document.markdown()


@pytest.mark.parametrize(
    ("pages", "ocr", "count"), [([FEES] * 3, "auto", 1), ([FEES], "off", 0), (["It costs $5 a day."], "auto", 0)]
)
def test_the_engine_runs_once_and_only_for_a_glyph_that_recurs(pages, ocr, count, tmp_path, monkeypatch):
    runs = stand_in(tmp_path, monkeypatch, "exit 1")
    document = unabridged.extract(lacking("$", *pages), ocr=ocr)
    assert (len(runs()), document.coverage.status) == (count, "partial")


def test_without_an_engine_the_glyph_is_named(monkeypatch):
    without_engines(monkeypatch)
    assert unabridged.extract(lacking("$", FEES)).markdown().count("\ufffd") == 2


def test_other_pdfs_are_not_held_up_while_the_engine_runs(monkeypatch):
    held, result = [], Job.result
    monkeypatch.setattr(Job, "result", lambda *given: held.append(LOCK._is_owned()) or result(*given))
    # The layout of the first page turns to the second.
    assert "$310" in unabridged.extract(lacking("$", "Nothing is due yet.", FEES)).markdown()
    assert held == [False]
