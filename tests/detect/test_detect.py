import bz2
import gzip
import io
import lzma
import random
import tarfile

import pytest

import unabridged
from unabridged.parsers.ole.writer import compound_file

from builders.package import package, png, zip_of

WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"


def tar():
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        archive.addfile(tarfile.TarInfo("a.txt"))
    return buffer.getvalue()


SAMPLES = [
    ("docx", package("elsewhere/main.xml", WORD, {"elsewhere/main.xml": "<document/>"})),
    ("xlsx", package("book.xml", "application/xml", {"book.xml": "<x:workbook xmlns:x='x'/>"})),
    ("pptx", zip_of({"ppt/presentation.xml": ""})),
    ("xlsb", package("xl/workbook.bin", "application/vnd.ms-excel.sheet.binary", {"xl/workbook.bin": ""})),
    ("odt", zip_of({"mimetype": "application/vnd.oasis.opendocument.text"})),
    ("epub", zip_of({"mimetype": "application/epub+zip"})),
    ("iwork", zip_of({"Index/Document.iwa": ""})),
    ("zip", zip_of({"word/notes.txt": "hello"})),
    ("doc", compound_file({"WordDocument": b"x"})),
    ("xls", compound_file({"WORKBOOK": b"x"})),
    ("ppt", compound_file({"PowerPoint Document": b"x"})),
    ("encrypted", compound_file({"EncryptedPackage": b"x", "WordDocument": b"x"})),
    ("ole", compound_file({"Other": b"x"})),
    ("pdf", b"%PDF-1.7\n"),
    ("pdf", b"HTTP/1.1 200 OK\r\n\r\n%PDF-1.4\n1 0 obj\n<<>>\nendobj\n%%EOF\n"),
    ("rtf", rb"{\rtf1\ansi hello}"),
    ("postscript", b"%!PS-Adobe-3.0\n"),
    ("png", png()),
    ("jpeg", b"\xff\xd8\xff\xe0\x00\x10JFIF\x00"),
    ("gif", b"GIF89a\x01\x00\x01\x00"),
    ("image", b"\x00\x00\x00\x18ftypheic"),
    ("audio", b"ID3\x03\x00\x00"),
    ("audio", b"RIFF\x24\x00\x00\x00WAVEfmt "),
    ("video", b"\x00\x00\x00\x18ftypmp42"),
    ("font", b"OTTO\x00\x0b\x00\x80"),
    ("executable", b"MZ\x90\x00\x03\x00"),
    ("executable", b"\x7fELF\x02\x01\x01"),
    ("sqlite", b"SQLite format 3\x00"),
    ("gzip", gzip.compress(b"a", mtime=0)),
    ("bzip2", bz2.compress(b"a")),
    ("xz", lzma.compress(b"a")),
    ("tar", tar()),
    ("binary", random.Random(1).randbytes(2000)),
    ("binary", bytes(100)),
    ("empty", b""),
    ("html", b"\xef\xbb\xbf<!-- saved -->\n<!DOCTYPE HTML><p>Hi"),
    ("xml", b"<?xml version='1.0'?><a/>"),
]


@pytest.mark.parametrize(("kind", "data"), SAMPLES, ids=[kind for kind, _ in SAMPLES])
def test_kind_is_told_by_the_bytes(kind, data):
    assert unabridged.sniff(data, name="file.txt").kind == kind


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize(
    "start",
    ["MZ", "OTTO", "BM", "ID3", "GIF89a", "RIFF", "PK", "true", "fLaC", "BZh", "%PDF-1.7 starts a PDF.", "%!", "<b>"],
)
def test_prose_that_starts_like_a_magic_number_is_text(start, encoding):
    assert unabridged.sniff(f"{start} went to the café.\n".encode(encoding)).kind == "text"


def test_prose_about_pdf_is_text():
    assert unabridged.sniff(b"A small file:\n\n%PDF-1.4\n1 0 obj\n%%EOF\n\nThat is all.\n").kind == "text"


@pytest.mark.parametrize("shift", range(4))
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_head_cut_in_mid_character_changes_nothing(shift, encoding):
    text = "a" * shift + "😀" * 30_000
    document = unabridged.extract(text.encode(encoding))
    assert (document.kind, document.markdown()) == ("text", text)


@pytest.mark.parametrize(
    ("name", "kind"), [("a.md", "markdown"), ("a.CSV", "csv"), ("a.py", "code"), ("a.unknown", "text"), ("a", "text")]
)
def test_suffix_chooses_among_kinds_of_text(name, kind):
    found = unabridged.sniff(b"hello\n", name=name)
    assert (found.kind, found.suffix_lies) == (kind, False)


@pytest.mark.parametrize(
    ("data", "name", "lies"),
    [
        (b"hello", "a.docx", True),
        (b"%PDF-1.4\n", "a.txt", True),
        (png(), "a.jpg", True),
        (zip_of({"word/document.xml": ""}), "a.doc", True),
        (zip_of({"word/document.xml": ""}), "a.DOTX", False),
        (b"%PDF-1.4\n", "a.bak", False),
        (b"digraph {}", "a.dot", False),
    ],
)
def test_suffix_lies_when_it_names_another_kind(data, name, lies):
    assert unabridged.sniff(data, name=name).suffix_lies is lies


def test_lying_suffix_is_reported_when_reading():
    assert unabridged.extract(b"hello", name="a.pdf").coverage.notices == [
        "this is plain text, though its name ends in .pdf"
    ]


def test_cut_office_file_is_still_known():
    assert unabridged.sniff(zip_of({"word/document.xml": "<a/>" * 99})[:60]).kind == "docx"


def test_refusal_names_the_true_kind_and_the_next_step():
    with pytest.raises(unabridged.UnsupportedError) as refusal:
        unabridged.extract(b"SQLite format 3\x00", name="report.docx")
    assert str(refusal.value) == (
        "report.docx: this is an SQLite database, though its name ends in .docx, and can't be read. "
        "Export its tables as CSV, and read those."
    )


def test_type_overrides_detection():
    assert unabridged.extract(b"%!PS\nshowpage\n", type="txt").markdown() == "%!PS\nshowpage\n"


@pytest.mark.parametrize("kind", ["docx", "xlsx", "pptx", "pdf"])
def test_wrong_type_is_refused_with_the_true_one(kind):
    with pytest.raises(unabridged.UsageError, match="this is plain text, not a"):
        unabridged.extract(b"hello", type=kind)
