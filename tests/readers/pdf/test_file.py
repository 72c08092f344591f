import gc
import io
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest

import unabridged
from unabridged.errors import DamagedError, EncryptedError, InputError, UsageError
from unabridged.model import Figure
from unabridged.options import Options
from unabridged.parsers import pdf as container
from unabridged.parsers.pdf import feed
from unabridged.parsers.pdf.library import LOCK, raw
from unabridged.source import Source

from builders.pdf import Pdf, draw, losses, pdf, text

ONE = "<!-- p1 -->\n\nOne\n"


@pytest.fixture
def loads(monkeypatch):
    """The indexes of the pages that pdfium is asked to load."""
    asked, load = [], raw.FPDF_LoadPage
    monkeypatch.setattr(raw, "FPDF_LoadPage", lambda document, index: asked.append(index) or load(document, index))
    return asked


def test_a_page_is_loaded_once_and_only_when_it_is_read_or_sampled(loads):
    with unabridged.open(pdf(*(text(f"Berth {'x' * count}") for count in range(30)))) as document:
        assert loads == []
        document.parts[0].markdown()
        assert len(loads) <= 5
        sample = set(loads)
        document.markdown()
        assert document.coverage.status == "complete"
        assert [index for index in loads if index not in sample] == sorted(set(range(30)) - sample)


def test_a_long_file_is_opened_afresh_without_a_trace(monkeypatch):
    file = pdf(text("One"), text("Two"), text("Three"))
    whole = unabridged.extract(file).markdown()
    monkeypatch.setattr(container, "_REOPEN_AFTER_BYTES", -1)
    assert unabridged.extract(file).markdown() == whole


def test_threads_can_read_at_once():
    files = [pdf(*(text(f"File {number}") for _ in range(5))) for number in range(16)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda file: unabridged.extract(file).markdown(), files))
    assert [result.count(f"File {number}\n") for number, result in enumerate(results)] == [5] * 16


def test_a_picture_of_a_closed_document_is_refused():
    file = Pdf()
    file.gradient("Sky")
    with unabridged.open(file.page(draw("Sky")).build()) as document:
        [figure] = document.figures()
    with pytest.raises(UsageError, match="closed"):
        figure.read()


def test_a_failing_disk_is_not_taken_for_a_blank_page():
    class Failing(io.BytesIO):
        broken = False

        def read(self, size=-1):
            if self.broken:
                raise OSError("input/output error")
            return super().read(size)

    file = Failing(pdf(text("One"), text("Two") + " " * 10_000))
    with unabridged.open(file) as document:
        file.broken = True
        with pytest.raises(InputError, match="input/output error"):
            document.parts[1].markdown()


def test_a_password_opens_the_file():
    file = Pdf("sesame").page(text("One")).build()
    assert unabridged.extract(file, password="sesame").markdown() == ONE
    with pytest.raises(EncryptedError, match=r"needs a password.*--password"):
        unabridged.extract(file)
    with pytest.raises(EncryptedError, match="password is wrong"):
        unabridged.extract(file, password="barley")


@pytest.mark.parametrize("password", [None, "owner", "needless"])
def test_a_file_with_only_an_owners_password_opens(password):
    assert unabridged.extract(Pdf("").page(text("One")).build(), password=password).markdown() == ONE


def test_a_file_cut_anywhere_is_refused_or_says_so():
    file = pdf(text("One"), text("Two"))
    for length in range(9, len(file) - 1, 7):
        try:
            document = unabridged.extract(file[:length])
        except DamagedError:
            continue
        assert "cut short" in document.markdown()
        assert document.coverage.status in ("partial", "shallow")


@pytest.mark.parametrize("has_tree", [True, False])
def test_a_file_that_was_cut_short_gives_its_whole_pages(has_tree):
    file = pdf(text("One"), text("Two"), text("Three"))
    file = file if has_tree else file.replace(b"/Type/Catalog", b"/Type/Unknown")
    document = unabridged.extract(file[: file.index(b"Three".hex().encode())])
    assert "cut short" in document.parts[0].markdown()
    assert document.parts[1].markdown() == "<!-- p2 -->\n\nTwo\n"
    assert document.coverage.status in ("partial", "shallow")


def test_a_revision_that_was_cut_short_is_named():
    document = unabridged.extract(pdf(text("One")) + b"9 0 obj\n<</Length 80>>\nstream\nBT")
    assert losses(document) == [("the end of the file", 1, "items")]
    assert "One" in document.markdown()


def test_padding_after_the_end_is_no_loss():
    assert unabridged.extract(pdf(text("One")) + bytes(2000)).coverage.status == "complete"


def test_a_file_without_pages_is_refused():
    with pytest.raises(DamagedError):
        unabridged.extract(pdf())


def test_a_missing_page_costs_that_page_alone():
    file = Pdf().page(text("One"))
    file.pages.append("99 0 R")
    document = unabridged.extract(file.page(text("Three")).build())
    assert losses(document) == [("page", 1, "pages")]
    assert document.parts[2].markdown() == "<!-- p3 -->\n\nThree\n"
    assert document.coverage.status == "shallow"


@pytest.mark.parametrize("password", [None, ""])
def test_a_page_that_can_not_be_unpacked_is_not_called_blank(password):
    file = Pdf(password).page(text("One"))
    file.page(b"x\x9c" + b"\xff" * 40, stream_entries="/Filter/FlateDecode")
    file.page(zlib.compress(b"q Q"), stream_entries="/Filter/FlateDecode")
    document = unabridged.extract(file.build())
    assert document.markdown() == (
        f"{ONE}\n<!-- p2 -->\n\n[not read: page: its content can't be unpacked; get an intact copy of the file]\n"
        "\n<!-- p3 -->\n\n[blank page]\n"
    )


@pytest.mark.parametrize(
    ("stored", "iso"),
    [
        ("D:20240301093000+05'30'", "2024-03-01T09:30:00+05:30"),
        ("D:20240301093000Z00'00'", "2024-03-01T09:30:00Z"),
        ("202403010930", "2024-03-01T09:30:00"),
        ("D:202403", "2024-03"),
        ("D:20241301", None),
        ("last Tuesday", None),
    ],
)
def test_metadata_has_iso_dates(stored, iso):
    file = Pdf().page(text("One")).build("/Lang(en-GB)", f"/Title(Dues)/CreationDate({stored})")
    expected = {"title": "Dues", "language": "en-GB"} | ({"created": iso} if iso else {})
    assert unabridged.extract(file).metadata == expected


def test_bookmarks_are_the_outline_even_when_they_form_a_cycle():
    file = Pdf().page(text("One")).page(text("Two"))
    root, first, child, second = map(file.upcoming, range(1, 5))
    file.add(f"<</First {first}>>")
    file.add(f"<</Title(Dues)/First {child}/Next {second}>>")
    file.add(f"<</Title(Boats)/Dest[{file.pages[0]}/Fit]/First {first}>>")
    file.add(f"<</Title(Tides)/A<</S/GoTo/D[{file.pages[1]}/Fit]>>/Next {first}>>")
    with unabridged.open(file.build(f"/Outlines {root}")) as document:
        found = [(heading.level, heading.title, heading.address) for heading in document.outline().headings]
    assert found == [(1, "Dues", "p1"), (2, "Boats", "p1"), (1, "Tides", "p2")]


def test_a_page_whose_content_breaks_off_says_so_each_time_it_is_read():
    packer = zlib.compressobj()
    start = packer.compress(text("One").encode()) + packer.flush(zlib.Z_FULL_FLUSH)
    file = Pdf().page(start + b"\xff" * 40, stream_entries="/Filter/FlateDecode").page(text("Two"))
    with unabridged.open(file.build()) as document:
        assert document.markdown() == document.markdown()
        assert document.markdown().startswith(f"{ONE}\n[not read: part of the page: ")
        assert losses(document) == [("part of the page", 1, "items")]


def test_a_document_is_collected_while_another_thread_uses_pdfium():
    documents = [unabridged.extract(pdf(text("One")))]
    collector = threading.Thread(target=lambda: (documents.clear(), gc.collect()), daemon=True)
    with LOCK:
        collector.start()
        collector.join(10)
        assert not collector.is_alive()


@pytest.mark.parametrize(
    ("matrix", "box"),
    [
        ("2 0 0 3 10 20", (30, 660, 90, 720)),
        ("-2 0 0 3 300 20", (220, 660, 280, 720)),
        ("0 1 -1 0 300 0", (260, 760, 280, 790)),
    ],
    ids=["scaled", "mirrored", "turned"],
)
def test_a_picture_in_a_form_lies_where_the_form_puts_it(matrix, box):
    file = Pdf()
    file.gradient("Shade")
    file.form("Inner", "30 0 0 20 10 20 cm /Shade Do")
    document = unabridged.extract(file.page(text("One") + f"q {matrix} cm /Inner Do Q").build(), ocr="off")
    assert [block.locator for block in document.parts[0].blocks() if isinstance(block, Figure)] == [box]


def spoiled(data):
    """Deflated, with a wrong checksum."""
    return zlib.compress(data)[:-4] + b"\0\0\0\0"


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0)])
def test_a_corrupt_stream_is_named_on_every_page_that_shares_it(order):
    file = Pdf()
    form = "/Subtype/Form/BBox[0 0 600 800]/Filter/FlateDecode"
    file.xobjects["Shared"] = file.stream(spoiled(b"0 0 m 9 0 l S"), form)
    file.page(text("One") + "/Shared Do").page(text("Two")).page(text("Three") + "/Shared Do")
    with unabridged.open(file.build()) as document:
        named = {index: "can't be unpacked" in document.parts[index].markdown() for index in order}
    assert named == {0: True, 1: False, 2: True}


@pytest.mark.parametrize(("ocr", "expected"), [("auto", [("part of the page", 1, "items")]), ("off", [])])
def test_a_corrupt_picture_is_a_loss_where_pictures_are_read(ocr, expected):
    file = Pdf()
    image = "/Subtype/Image/Width 4/Height 4/ColorSpace/DeviceGray/BitsPerComponent 8/Filter/FlateDecode"
    file.xobjects["Logo"] = file.stream(spoiled(bytes(16)), image)
    file.page(text("One", x=200, y=300) + "q 9 0 0 9 0 0 cm /Logo Do Q")
    assert [loss for loss in losses(unabridged.extract(file.build(), ocr=ocr)) if "picture" not in loss[0]] == expected


@pytest.mark.parametrize("before", range(0, 13, 4))
def test_a_name_is_found_where_two_pieces_of_the_search_meet(before):
    source = Source(io.BytesIO(bytes(feed._SEARCHED_BYTES - before) + b"/EmbeddedFile"), "", Options())
    assert feed.Feed(source).holds(b"/EmbeddedFile")
    assert not feed.Feed(source).holds(b"/FileAttachment")
