"""Losses that no count shows, because something else stands in their place."""

import gzip
import io
import zipfile
from dataclasses import replace
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import unabridged
from unabridged.coverage import output, surplus
from unabridged.coverage.surplus import RecentCells, repeated_points, unmatched
from unabridged.coverage.tally import combined_fingerprint, fingerprint_of, letters
from unabridged.document import session
from unabridged.model import Grid
from unabridged.readers.registry import open_contents

from builders.docx import docx, p

LINES = [
    "The tenant pays the rent on the first day of every month",
    "Repairs to the roof and gutters fall to the landlord",
    "Either party may give notice in writing after one year",
    "No dog, cat or bird may be kept without prior consent",
]
MIXED = b"""Subject: Terms
Content-Type: multipart/mixed; boundary=b

--b

See the file.
--b
Content-Disposition: attachment; filename=terms.txt

Pay within thirty days of delivery.
--b--
"""
VERSIONS = b"""Content-Type: multipart/alternative; boundary=b

--b

The meeting is on Tuesday at noon.

Bring sandwiches.
--b
Content-Type: text/html

<p>The meeting is on Tuesday at noon.</p>
--b--
"""


def coverage_with(monkeypatch, data, name, *, blocks=list, files=list):
    """The coverage when the outermost reader's blocks and attachments are changed."""

    def faulty(source, kind):
        monkeypatch.setattr(session, "open_contents", open_contents)
        contents = open_contents(source, kind)
        parts = [plan._replace(read=lambda plan=plan: blocks(list(plan.read()))) for plan in contents.parts]
        return contents._replace(parts=parts, attachments=lambda: files(contents.attachments()))

    assert unabridged.extract(data, name=name).coverage.status == "complete"
    monkeypatch.setattr(session, "open_contents", faulty)
    return unabridged.extract(data, name=name).coverage


def grid(*rows, column=1):
    numbers, values = zip(*rows, strict=True)
    return Grid(sheet="S", numbers=numbers, columns=[column], rows=[[value] for value in values], cells=list)


def zipped(text):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("terms.txt", text)
    return file.getvalue()


@given(st.text(), st.text())
def test_fingerprint_ignores_order_and_cuts(first, second):
    whole = fingerprint_of(first + second)
    assert whole.letters == letters(first + second)
    assert whole.agrees_with(combined_fingerprint([fingerprint_of(second[::-1]), fingerprint_of(first)]))


@pytest.mark.parametrize(
    ("source", "out"),
    [
        ("the ﬁrst oﬃce is ﬂooded", "the first office is flooded"),
        ("an angle a of 5 mm", "an angle \u03b1 of 5 μm"),
        ("םלוע םולש ﬁ", "fi שלום עולם"),
        (" ".join(LINES), "Contents " + " ".join(LINES[::-1])),
    ],
)
def test_other_forms_and_orders_lack_nothing(source, out):
    assert letters(out) - unmatched(fingerprint_of(source), fingerprint_of(out)) == letters(source)


@given(*[st.lists(st.sampled_from([*LINES, "a" * 70, "é", "rent"]), max_size=12).map(" ".join)] * 2)
def test_leaving_out_shared_passages_changes_no_count(source, out):
    texts = fingerprint_of(source), fingerprint_of(out)
    every_run = [surplus._sampled_runs(text, "a-z", 1) for text in texts]
    assert surplus._lost(*surplus._unshared_runs(*texts)) == surplus._lost(*every_run)


def test_a_large_surplus_hides_no_loss():
    out = " ".join([*LINES[:3], "a quick brown fox jumps over the lazy dog " * 30])
    assert letters(out) - unmatched(fingerprint_of(" ".join(LINES)), fingerprint_of(out)) == letters("".join(LINES[:3]))


@pytest.mark.parametrize("held", [1000, 10])
def test_a_doubled_paragraph_hides_no_lost_one(monkeypatch, held):
    monkeypatch.setattr(output.OutputCounter.__init__, "__defaults__", (held,))
    data = docx("".join(map(p, LINES)))
    coverage = coverage_with(monkeypatch, data, "a.docx", blocks=lambda found: [*found[:3], replace(found[0])])
    assert coverage.status == "shallow"
    assert coverage.unexplained.characters == pytest.approx(letters(LINES[3]), abs=8)


def test_a_doubled_row_hides_no_lost_one(monkeypatch):
    def masked(blocks):
        return [replace(b, numbers=[1, 2, 2], rows=[*b.rows[:2], b.rows[1]]) for b in blocks if isinstance(b, Grid)]

    coverage = coverage_with(monkeypatch, b"item,price\ntea,2\njam,3\n", "a.csv", blocks=masked)
    assert (coverage.status, coverage.unexplained.cells) == ("shallow", 2)


def test_only_the_same_value_at_the_same_address_is_a_repeat():
    taken = RecentCells()
    grids = [grid((1, "a"), (3, "a")), grid((2, "a")), grid((1, "a"), column=2), grid((1, "b")), grid((3, "a"))]
    assert [taken.repeats(one) for one in grids] == [0, 0, 0, 0, 1]


def test_a_point_may_come_as_often_as_it_is_stored():
    assert repeated_points(["1", "1", "2", "3"], ["1", "1", "2", "2", "4"]) == 1


@pytest.mark.parametrize(
    ("name", "data"), [("a.eml", MIXED), ("a.zip", zipped(LINES[0])), ("a.txt.gz", gzip.compress(LINES[0].encode()))]
)
def test_an_attachment_that_lacks_its_end_is_named(monkeypatch, name, data):
    def cut(files):
        return [file._replace(chunks=lambda file=file: [b"".join(file.chunks())[:20]]) for file in files]

    coverage = coverage_with(monkeypatch, data, name, files=cut)
    assert coverage.status == "shallow"
    assert [o.cause for o in coverage.omissions] == ["the size that was unpacked is not the size that is stored"]


def test_a_line_that_only_one_version_has_is_counted(monkeypatch):
    coverage = coverage_with(monkeypatch, VERSIONS, "a.eml", blocks=lambda found: found[:-1])
    assert coverage.unexplained.characters == letters("Bring sandwiches")


def test_source_text_is_the_same_before_and_after_reading():
    with unabridged.open(docx(p("Tea & jam"))) as document:
        body = document.part("body")
        assert "".join(body.source_text()) == "Tea & jam"
        document.finish()
        assert "".join(body.source_text()) == "Tea & jam"


def test_a_sheet_has_no_source_text():
    with unabridged.open(b"item,price\ntea,2\n", name="a.csv") as document:
        assert document.parts[0].source_text() is None


def test_a_long_text_of_few_letters_is_compared_by_a_sample():
    digits = "".join(Random(1).choices("0123456789", k=600_000))
    out = digits[:30_000] + digits[:-30_000]
    assert unmatched(fingerprint_of(digits), fingerprint_of(out)) == pytest.approx(30_000, rel=0.15)
