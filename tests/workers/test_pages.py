import os
import subprocess
import sys
import time
import zlib
from copy import copy
from functools import partial

import pytest

import unabridged
from unabridged.workers import pages
from unabridged.workers.pool import Pool
from unabridged.workers.sandbox import why_unavailable

from builders import jobs, pdf

ONE = [({"pages": 1}, 0, (0, 0))]


@pytest.fixture
def book(tmp_path):
    file = pdf.Pdf(password="open")
    file.scan("Scan")
    for number in range(20):
        file.page(pdf.draw("Scan") if number == 11 else pdf.lines(f"Pallet {number} left the quay.", "It was late."))
    (tmp_path / "book.pdf").write_bytes(file.build())
    return tmp_path / "book.pdf"


@pytest.mark.parametrize("flags", [["--strict"], ["--json"], ["--chunks"]], ids=str)
def test_jobs_change_nothing_but_the_time(book, flags):
    command = [sys.executable, "-m", "unabridged", "read", book, "--ocr", "off", "--password", "open", *flags]
    one, two = (subprocess.run([*command, "--jobs", count], capture_output=True, timeout=60) for count in "12")
    assert b"Pallet 19 left" in one.stdout
    assert b"scanned page" in one.stderr
    assert (two.returncode, two.stdout, two.stderr) == (one.returncode, one.stdout, one.stderr)


def test_jobs_name_a_shared_corrupt_stream_on_the_same_pages(tmp_path):
    file = pdf.Pdf()
    spoiled = zlib.compress(b"0 0 m 9 0 l S")[:-4] + bytes(4)
    file.xobjects["Shared"] = file.stream(spoiled, "/Subtype/Form/BBox[0 0 600 800]/Filter/FlateDecode")
    sharing = [1, 2, 7, 8, 9, 17, 23]  # on both sides of where batches meet
    for number in range(24):
        file.page(pdf.text(f"Pallet {number} left the quay.", y=300) + "/Shared Do" * (number in sharing))
    (book := tmp_path / "book.pdf").write_bytes(file.build())
    command = [sys.executable, "-m", "unabridged", "read", book, "--ocr", "off", "--strict"]
    one, two = (subprocess.run([*command, "--jobs", count], capture_output=True, timeout=60) for count in "12")
    shown = two.stdout.split(b"<!-- p")[1:]
    assert [number for number, page in enumerate(shown) if b"can't be unpacked" in page] == sharing
    assert (two.returncode, two.stdout, two.stderr) == (1, one.stdout, one.stderr)


def read_with_jobs(book, before=lambda: None):
    """The Markdown, and how many pages this process read by itself."""
    with unabridged.open(book, ocr="off", password="open") as document:
        own = set()
        for part in document.session.parts:
            part.plan = part.plan._replace(read=lambda plan=part.plan: own.add(plan.name) or plan.read())
        before()
        with pages.reading_ahead(document, str(book), 2):
            return document.markdown(), len(own)


def replace_work(monkeypatch, replacement):
    """Have the workers call `replacement(work)` in the place of their work."""
    call = Pool.call
    monkeypatch.setattr(Pool, "call", lambda pool, work, returns: call(pool, replacement(work), returns))


def test_the_other_processes_do_the_reading(book):
    assert read_with_jobs(book) == (unabridged.extract(book, ocr="off", password="open").markdown(), 0)


def test_a_dead_process_costs_nothing(book, monkeypatch):
    replace_work(monkeypatch, lambda _: partial(os._exit, 1))
    assert read_with_jobs(book) == (unabridged.extract(book, ocr="off", password="open").markdown(), 20)


@pytest.mark.parametrize(
    "reply", ["no list", [(0, b"no JSON", ONE)], [(0, b'["no block"]', ONE)], [(0, b"[]", [])]], ids=str
)
def test_a_malformed_reply_costs_one_batch(book, monkeypatch, reply):
    replace_work(monkeypatch, lambda work: partial(copy, reply) if work.args[1] == range(8) else work)
    assert read_with_jobs(book) == (unabridged.extract(book, ocr="off", password="open").markdown(), 8)


@pytest.mark.skipif(bool(why_unavailable()), reason="needs Landlock")
def test_a_worker_reads_no_file_but_the_document(book, monkeypatch):
    (neighbour := book.with_name("private.txt")).write_text("private")
    call, tried = Pool.call, []

    def probe(pool, work, returns):
        assert call(pool, book.read_bytes, bytes) == book.read_bytes()
        with pytest.raises(RuntimeError, match="PermissionError"):
            call(pool, neighbour.read_bytes, bytes)
        tried.append(work)
        return call(pool, work, returns)

    monkeypatch.setattr(Pool, "call", probe)
    assert read_with_jobs(book)[1] == 0
    assert tried


def test_a_file_that_is_replaced_meanwhile_gives_no_mixed_result(book):
    expected = unabridged.extract(book, ocr="off", password="open").markdown()
    (other := book.with_name("other.pdf")).write_bytes(pdf.pdf(*[pdf.text("Another file.")] * 20))
    assert read_with_jobs(book, lambda: os.replace(other, book)) == (expected, 20)


@pytest.mark.parametrize("count", [9, 100, 501])
def test_batches_hold_each_page_once_and_start_short(count):
    batches = list(pages._batches(count, 2))
    assert [index for batch in batches for index in batch] == list(range(count))
    assert batches[0] == range(8)


@pytest.mark.skipif(sys.platform != "linux", reason="finds the workers in /proc")
def test_batches_end_once_the_document_is_left(book, monkeypatch):
    replace_work(monkeypatch, lambda work: work if work.args[1] == range(8) else partial(time.sleep, 600))
    before = jobs.children_of(os.getpid())
    with unabridged.open(book, ocr="off", password="open") as document, pages.reading_ahead(document, str(book), 2):
        assert "Pallet 0" in document.parts[0].markdown()
    assert jobs.children_of(os.getpid()) == before
