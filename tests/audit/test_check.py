import json
import textwrap

import pytest

import unabridged
from unabridged.audit import Invented, Missing, compare
from unabridged.document.session import SessionPart
from unabridged.render import inline

from builders import pdf, xlsx
from builders.docx import docx

RENT = "The tenant pays the rent of 1,250.50 on the first day of each month."
KEYS = "All keys & fobs go back to the <agent> when the term ends."
PETS = "No animal may be kept without the landlord's written consent."


def paragraph(text):
    return f"<w:p><w:r><w:t>{text.replace('&', '&amp;').replace('<', '&lt;')}</w:t></w:r></w:p>"


def word(*texts, **parts):
    return docx("".join(map(paragraph, texts)), **parts)


def size(text):
    return sum(map(str.isalnum, text))


def sheet(value, format="General"):
    data = f'<row r="1">{xlsx.cell("A1", "Value")}<c r="B1" s="1"><v>{value}</v></c></row>'
    return xlsx.workbook(xlsx.worksheet(data), style_sheet=xlsx.styles(format))


@pytest.mark.parametrize(
    "text",
    [
        f"{KEYS}\n\n{RENT}",
        textwrap.fill(f"{RENT} {KEYS}", 12).replace("tenant", "ten-\nant"),
        "\n".join(f"{RENT} {KEYS}".upper().split()),
        f"1. {RENT.replace('rent', '**r**ent')}[^1]\n2. " + r"All [keys](http://a.example/77) \& fobs go back to the"
        r" \<agent\> when the term ends. <!-- p88 -->",
        f'<p class="c12">{RENT}</p><p>All <b>keys</b> &amp; fobs go back to the &lt;agent&gt; when the term ends.</p>',
        json.dumps([{"text": RENT.replace(" of ", "\nof "), "box": [61.5, 700]}, {"text": KEYS}]),
        f"| The tenant pays the rent | of 1 250,5 0 on the first |\n| --- | --- |\n| day of each month. | {KEYS} |",
    ],
)
def test_dialect_and_order_do_not_matter(text):
    report = unabridged.check(word(RENT, KEYS), text)
    assert (report.ratio, report.missing, report.invented) == (1, [], [])


def test_neighbours_are_merged_and_named():
    report = unabridged.check(word("Lease", RENT, PETS, "Signed"), "Lease\n\nSigned")
    assert report.missing == [Missing("body+1", "text", f"{RENT} {PETS}", size(RENT + PETS), "body+2", "body")]
    assert report.ratio == 11 / (11 + size(RENT + PETS))


def test_a_missing_footnote_has_its_role():
    body = f'{paragraph(RENT)}<w:p><w:r><w:footnoteReference w:id="5"/></w:r></w:p>'
    report = unabridged.check(docx(body, footnotes=f'<w:footnote w:id="5">{paragraph(PETS)}</w:footnote>'), RENT)
    assert [(entry.role, entry.text) for entry in report.missing] == [("footnote 1", PETS)]


def test_a_lost_word_is_found_inside_its_paragraph():
    report = unabridged.check(word(PETS), PETS.replace("written ", ""))
    assert [(entry.text, entry.characters) for entry in report.missing] == [("written", 7)]


def test_common_words_elsewhere_do_not_hold_a_passage():
    text = "Each day the first of the month pays; on rent, tenant."
    assert (
        unabridged.check(word("The tenant pays the rent on the first day of each month, come what may."), text).ratio
        == 0
    )


@pytest.mark.parametrize("separator", ["\n\n", " "])
def test_a_repeated_paragraph_is_held_as_often_as_it_stands(separator):
    assert unabridged.check(word(*[RENT] * 400), separator.join([RENT] * 100)).ratio == 0.25


def test_deleted_text_is_neither_demanded_nor_invented():
    source = docx(
        "<w:p><w:r><w:t>Pay now</w:t></w:r><w:del><w:r><w:delText> or in 45 days</w:delText></w:r></w:del></w:p>"
    )
    for text in ("Pay now", "Pay now or in 45 days"):
        report = unabridged.check(source, text)
        assert (report.ratio, report.invented) == (1, [])


@pytest.mark.parametrize(
    ("value", "format", "written"),
    [
        *((45352, "yyyy-mm-dd", way) for way in ("45352", "3/1/24", "01.03.2024", "1-Mar-24", "2024-03-01 00:00:00")),
        *((1234567.891, "#,##0.00", way) for way in ("1,234,567.89", "1.234.567,89", "1 234 567,89", "1234568")),
        *((0.125, "0.0%", way) for way in ("12.5%", "0.125", "13%", "1/8")),
        (100, "0.00", "100.00"),
    ],
)
@pytest.mark.parametrize("line", ["| Value | {} |", "Value {}"])
def test_a_value_written_another_way_is_held(value, format, written, line):
    report = unabridged.check(sheet(value, format), line.format(written))
    assert (report.ratio, report.invented) == (1, [])


def test_a_cell_with_pipes_is_held_beside_a_respelled_one():
    data = xlsx.rows(*([f"{n}|e|1", 1234.5678] for n in range(9)), [1, 2])
    text = "".join(f"| {n}\\|e\\|1 | 1,234.57 |\n" for n in reversed(range(9))) + "| 1.0 | 2 |"
    assert unabridged.check(xlsx.workbook(xlsx.worksheet(data)), text).ratio == 1


def test_a_changed_cell_is_missing_and_invented():
    report = unabridged.check(sheet(4711), "\n| Value | 4717 |")
    assert report.missing == [Missing("S!B1", "sheet S", "4711", 4, "S!B1", "S")]
    assert report.invented == [Invented("4717", "| Value | 4717 |", 1, 2)]


def test_a_moved_decimal_point_is_invented_but_labels_are_not():
    text = f"Page 3 of 9\n\n4. {RENT.replace('1,250.50', '12,505.0')}[7]\n\n- 12 -"
    assert [found.number for found in unabridged.check(word(RENT), text).invented] == ["12,505.0"]


def test_what_could_not_be_read_fails_any_text():
    source = pdf.pdf(pdf.text(PETS), pdf.outlines())
    report = unabridged.check(source, PETS, ocr="off")
    assert [(entry.address, entry.unread) for entry in report.missing] == [("p2", True)]
    assert report.ratio < 1
    assert not report.passes()


def test_the_text_may_be_a_file_in_any_encoding_or_an_empty_one(tmp_path):
    path = tmp_path / "text.md"
    path.write_text("Größe der Wohnung", encoding="utf-16")
    assert unabridged.check(word("Größe der Wohnung"), path).ratio == 1
    path.write_bytes(b"")
    assert unabridged.check(word(RENT), path).ratio == 0


def test_the_deep_form_sees_what_the_renderer_loses(monkeypatch):
    assert unabridged.check(word(RENT, PETS)).ratio == 1
    render = inline.render
    monkeypatch.setattr(inline, "render", lambda text, *rest: render(text, *rest) * (text != PETS))
    assert [(entry.address, entry.text) for entry in unabridged.check(word(RENT, PETS)).missing] == [("body+1", PETS)]


def test_the_deep_form_shows_what_a_reader_loses(monkeypatch):
    salvaged = SessionPart._salvaged
    monkeypatch.setattr(SessionPart, "_salvaged", lambda self: (b for b in salvaged(self) if b.text != PETS))
    with unabridged.open(word(RENT, PETS, "Signed")) as document:
        report = compare(document)
    assert [(entry.characters, entry.unread) for entry in report.missing] == [(size(PETS), True)]
    assert "animal may be kept" in report.missing[0].text


def test_a_hundred_times_a_value_is_not_that_value():
    report = unabridged.check(sheet(17), "\n| Value | 1700 |")
    assert ([one.text for one in report.missing], [one.number for one in report.invented]) == (["17"], ["1700"])
