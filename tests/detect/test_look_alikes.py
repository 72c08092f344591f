"""Files that look like another kind, and archives that are odd or hostile."""

import gzip
import io
import random
import struct
import tarfile
import tracemalloc
import zipfile

import pytest

import unabridged
from unabridged import Limits
from unabridged.document import nesting

from builders.package import zip_of


def read(data, name, **options):
    return unabridged.extract(data, name=name, **options)


def causes(document):
    return [omission.cause for omission in document.coverage.omissions]


def packed_with(method, data):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        archive.writestr("a.txt", data)
    return bytearray(file.getvalue())


@pytest.mark.parametrize(
    "text",
    [
        "From the desk of Ann\nDate: Monday\nTo: Bob\n\nHello\n",
        "From now on\nNote: be kind\n",
        "Date: 1 May\nReceived: 3 boxes\nPaid: 40 EUR\n\nThanks\n",
        "Date: 1 May\nReceived: from Ann and Bob\nPaid: 40 EUR\n",
        "Date: 1 May\nMessage-ID: 4\nStatus: failed\n",
        "From 12ab Mon Sep 17 00:00:00 2001\nFrom: <a@b.c>\nMIME-Version: 1.0\n\n-*a*\n+  b\n",
    ],
)
def test_text_that_only_looks_like_mail_keeps_every_line(text):
    assert read(text.encode(), "note.txt").markdown() == text


@pytest.mark.parametrize(
    ("start", "kind"),
    [
        ("From a@b.c Mon Jan  1 00:00:00 2024", "mbox"),
        ("From a@b.c\nMessage-ID: <1@b.c>", "mbox"),
        ("Received: from mx.b.c by d.e", "eml"),
        ("Received: from localhost (localhost)", "eml"),
        ("Return-Path: <>", "eml"),
    ],
)
def test_mail_needs_no_suffix(start, kind):
    assert read(f"{start}\nSubject: Hi\n\nHello\n".encode(), "1").kind == kind


@pytest.mark.parametrize("start", ["<b>May</b><br>", "May<br>", "<span>May</span>"])
def test_a_table_after_a_title_is_a_web_page_in_an_xls(start):
    page = f"{start}<table><tr><td>a<td>b<tr><td>1<td>2</table>"
    assert read(page.encode(), "a.xls").markdown().endswith("| a | b |\n| --- | --- |\n| 1 | 2 |\n")


def test_a_table_in_a_field_leaves_separated_values_as_they_are():
    assert read(b"id\thtml\n1\t<table><tr><td>a</table>\n", "a.xls").kind == "csv"


def test_a_tar_from_before_posix_and_the_name_inside_a_tgz():
    info = tarfile.TarInfo("a.txt")
    info.size = 3
    header = bytearray(info.tobuf(tarfile.USTAR_FORMAT)[:257].ljust(512, b"\0"))
    header[148:156] = b" " * 8
    header[148:155] = b"%06o\0" % sum(header)
    file = io.BytesIO()
    with gzip.GzipFile("old.tgz", "wb", fileobj=file) as packed:
        packed.write(header + b"hi\n".ljust(1536, b"\0"))
    assert read(file.getvalue(), "old.tgz").markdown() == "<!-- old.tar -->\n\n<!-- old.tar/a.txt -->\nhi\n"


def test_a_self_extracting_zip():
    assert read(b"MZ" + bytes(200) + zip_of({"a.txt": "hi\n"}), "a.zip").markdown() == "<!-- a.txt -->\nhi\n"


def test_the_last_piece_of_a_split_zip_is_named():
    with pytest.raises(unabridged.UnsupportedError, match=r"last piece of a split zip.*Join"):
        read(bytes(range(256)) + b"PK\x05\x06\x02\x00" + bytes(16), "a.zip")


def test_a_name_cannot_reverse_its_suffix():
    assert read(zip_of({"a\u202etxt.exe": "hi"}), "a.zip").parts[0].name == "atxt.exe"


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_members_packed_with_bzip2_and_lzma(method):
    text = "line\n" * 100_000
    assert read(packed_with(method, text), "a.zip").markdown() == f"<!-- a.txt -->\n{text}"


def test_a_bzip2_member_that_understates_its_size_is_not_unpacked():
    data = packed_with(zipfile.ZIP_BZIP2, bytes(30 << 20))
    struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + 24, 10)
    tracemalloc.start()
    document = read(data, "a.zip")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 << 20
    assert document.coverage.status != "complete"


def test_a_bomb_is_stopped_by_its_start_however_long_the_file():
    data = gzip.compress(b"a" * (16 << 20)) + gzip.compress(random.Random(1).randbytes(200_000))
    (cause,) = causes(read(data, "a.gz", limits=Limits(expansion=100, expansion_floor_bytes=1 << 20)))
    assert cause.startswith("the unpacked size of the archive's start")


def test_a_bomb_of_many_tiny_files_is_stopped(monkeypatch):
    monkeypatch.setattr(nesting, "_FREE_ATTACHMENTS", 10)
    data = b"a"
    for _ in range(3):
        data = zip_of({str(number): data for number in range(16)})
    document = read(gzip.compress(data), "a.zip.gz")
    assert document.coverage.extracted.attachments < 2048
    assert "at 2 KiB each" in causes(document)[0]
