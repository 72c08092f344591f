import gc
import io
import weakref
from pathlib import Path

import pytest

import unabridged
from unabridged.model import Contents, Paragraph, PartKind, PartPlan

from builders import pdf
from builders.package import zip_of

REPORT = Path(__file__).parents[2] / "samples" / "report.docx"


class Pipe:
    """A stream that can only be read."""

    def __init__(self, data):
        self.read = io.BytesIO(data).read


@pytest.mark.parametrize("wrap", [bytes, bytearray, io.BytesIO, Pipe])
def test_every_form_of_input_reads_alike(wrap):
    document, expected = unabridged.extract(wrap(REPORT.read_bytes())), unabridged.extract(str(REPORT))
    assert (document.markdown(), document.sha256) == (expected.markdown(), expected.sha256)


def test_callers_file_is_left_open():
    with REPORT.open("rb") as file:
        with unabridged.open(file) as document:
            assert document.name == "report.docx"
        assert not file.closed


@pytest.mark.parametrize("given", [io.StringIO("text"), 7, None])
def test_other_input_is_refused(given):
    with pytest.raises(unabridged.UsageError, match="binary mode"):
        unabridged.extract(given)


def test_lazy_document_is_pending_until_every_part_is_read():
    with unabridged.open(REPORT) as document:
        assert (document.coverage.status, document.coverage.extracted.characters) == ("pending", 0)
        document.part("body").markdown()
        assert document.coverage.status == "pending"
        assert document.finish().status == "complete"
    assert document.coverage.estimate == unabridged.extract(REPORT).coverage.estimate


def test_reading_twice_counts_once():
    with unabridged.open(b"abc") as document:
        assert document.markdown() == document.markdown()
        assert document.coverage.extracted.characters == 3


def test_closed_document_says_so():
    with unabridged.open(REPORT) as document:
        pass
    with pytest.raises(unabridged.UsageError, match="closed"):
        document.markdown()


def test_extracted_document_outlives_its_file(tmp_path):
    (path := tmp_path / "a.txt").write_text("hello")
    with unabridged.extract(path) as document:
        path.unlink()
    assert (document.markdown(), document.window().content) == ("hello", "hello")


def test_outline_of_the_sample():
    outline = unabridged.extract(REPORT).outline()
    assert [part.name for part in outline.parts] == ["body", "notes", "comments", "margins"]
    assert "\n    Payment terms  (#payment-terms, 43 characters)\n" in str(outline)
    assert outline.metadata["title"] == "Depot report"


@pytest.fixture
def with_parts(monkeypatch):
    def extract(**parts):
        plans = [PartPlan(name, PartKind.PAGE, read) for name, read in parts.items()]
        monkeypatch.setattr("unabridged.readers.text.read", lambda source: Contents(plans))
        return unabridged.extract(b".")

    return extract


def test_part_takes_a_name_or_an_index_and_a_name_wins(with_parts):
    document = with_parts(**{"a": list, "0": list, "b": list})
    assert [document.part(key).name for key in ("a", 0, "0", 2, "2", -1)] == ["a", "0", "0", "b", "b", "b"]
    with pytest.raises(unabridged.AddressError, match=r"no part 3\. The parts are 'a', '0', 'b'"):
        document.part(3)


def test_fault_in_a_reader_costs_the_rest_of_that_part_alone(with_parts):
    def broken():
        yield Paragraph("before")
        raise KeyError("oops")

    document = with_parts(p1=broken, p2=lambda: [Paragraph("after")])
    assert document.markdown() == (
        "<!-- p1 -->\n\nbefore\n\n[not read: the rest of the page: the reader met something that it can't handle "
        "(KeyError: 'oops'); the fault may be ours, but a copy that is saved anew from its own "
        "program may read]\n\n<!-- p2 -->\n\nafter\n"
    )
    assert document.coverage.status == "shallow"


@pytest.mark.parametrize("name", ["report.docx", "orders.xlsx"])
def test_bytes_are_freed_with_the_document_though_its_coverage_is_kept(name):
    document = unabridged.extract(Path(__file__).parents[2] / "samples" / name)
    source, coverage = weakref.ref(document.session.source), document.coverage
    gc.disable()
    try:
        del document
        assert source() is None
    finally:
        gc.enable()
    assert coverage.estimate.weight > 0
    assert coverage.independence


def test_extracted_file_that_was_too_large_to_copy_is_released_by_close(tmp_path, monkeypatch):
    monkeypatch.setattr("unabridged.source._SPOOL_BYTES", 0)
    path = tmp_path / "a.txt"
    path.write_text("ship\n" * 100)
    with unabridged.extract(path, limits=unabridged.Limits(parsed_bytes=100)) as document:
        assert document.markdown() == "ship\n" * 100
    assert document.session.source.file.closed


@pytest.mark.parametrize("wrong", [{"limits": {"file_bytes": 1}}, {"password": b"x"}, {"encoding": 8}, {"type": 1}])
def test_argument_of_the_wrong_type_is_not_blamed_on_the_file(wrong):
    with pytest.raises(unabridged.UsageError, match=f"`{next(iter(wrong))}` is a"):
        unabridged.extract(b"text", **wrong)


@pytest.mark.parametrize(("typed", "scanned", "ratio"), [(3, 1, 0.75), (1, 3, 0.25), (0, 2, 0)])
def test_the_ratio_counts_pages_that_are_unread(typed, scanned, ratio):
    file = pdf.Pdf()
    file.scan("Scan")
    for content in [pdf.text("The tide turns at noon on most days.")] * typed + [pdf.draw("Scan")] * scanned:
        file.page(content)
    coverage = unabridged.extract(file.build(), ocr="off").coverage
    assert (coverage.status, coverage.ratio) == ("shallow", ratio)


def test_the_ratio_counts_attachments_that_are_unread():
    coverage = unabridged.extract(
        zip_of({"a.txt": b"The tide turns.", "b.pdf": pdf.pdf(pdf.text("Lost"))[:40]})
    ).coverage
    assert (coverage.status, coverage.ratio) == ("shallow", 0.5)
