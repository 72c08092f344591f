"""Large or odd files that people really have, and that must meet no limit."""

import pytest

import unabridged

from builders import docx, excess, odf
from builders.package import zip_of

_PAGE = b"<!DOCTYPE html><p>Pallet</p>"


def padded_sheet():
    """LibreOffice pads a styled sheet to its last row and column."""
    rest = odf.cell("", ' table:number-columns-repeated="16383"')
    rows = odf.row(odf.cell("Pallet"), rest), odf.row(rest, attributes=' table:number-rows-repeated="1048575"')
    return odf.zipped("spreadsheet", odf.table(*rows))


def zipped_log():
    """Past the floor, below which any expansion is allowed."""
    line = b"2026-01-05 %06d INFO Pallet" + b" heartbeat: the queue is empty." * 30 + b"\n"
    return zip_of({"worker.log": b"".join(line % second for second in range(36_000))})


def long_word_element(wrap):
    """One child of the body that is larger than the XML parser takes at once."""
    rows = (docx.tr(docx.tc(docx.p("Pallet"), f'<w:cnfStyle w:val="{at:01000}"/>')) for at in range(10_000))
    return docx.docx(wrap(docx.tbl(*rows)) + docx.p("End"))


FILES = {
    "a long Word table": lambda: long_word_element(str),
    "a long content control": lambda: long_word_element(docx.sdt),
    "a glossary without end tags": lambda: _PAGE + b"<dl>" + b"<dt>term<dd>meaning" * 5100,
    "a list that leaves its fonts open": lambda: _PAGE + b"<ul>" + b"<li><font size=2><b>item" * 3400,
    "fonts that end late": lambda: _PAGE + b"".join(b"<p><font color=#%06d>one<p>two</font>" % n for n in range(1500)),
    "fonts left open in cells": lambda: (
        _PAGE + b"<table>" + b"".join(b"<tr><td><font id=%d>a" % n for n in range(1500))
    ),
    "a page with a large script": lambda: _PAGE + b"<script>" + b"for(i=0;i<n;i++)f();" * 10_100 + b"</script>",
    "a page with a large comment": lambda: _PAGE + b"<!--" + b"<div>" * 10_100 + b"-->",
    "a padded sheet": padded_sheet,
    "a zipped log": zipped_log,
    "twenty tables in one another": lambda: excess.word_tables(20),
    "thirteen files in one another": lambda: excess.zips_in_zips(13),
}


@pytest.mark.parametrize("build", FILES.values(), ids=FILES)
def test_it_meets_no_limit(build):
    document = unabridged.extract(build())
    assert ("Pallet" in document.markdown(), document.coverage.status) == (True, "complete")


def test_a_text_may_hold_a_large_picture_in_its_xml():
    image = f"<draw:image><office:binary-data>{'A' * 10_400_000}</office:binary-data></draw:image>"
    document = unabridged.extract(odf.zipped("text", odf.p("Pallet" + odf.frame(image))))
    assert document.markdown().startswith("Pallet\n\n[picture]\n")
