import sqlite3
from contextlib import closing

import pytest
from PIL import ImageFilter

from unabridged.errors import Option, Remedy
from unabridged.ingest import backlog, retry
from unabridged.limits import GIB, Limits
from unabridged.store.records import Failure, Fault, FileReading, ReaderId, Status

from builders import pptx
from builders.locked import LOCKED
from builders.package import zip_of
from builders.scans import PROSE, needs_rapidocr, needs_tesseract, picture, saved, scanned


def failing(fault, when=lambda job: True):
    def before(capture, job):
        reader, failure = ReaderId("markdown", "1"), Failure(fault, "staged")
        return FileReading(Status.FAILED, job.recipe, reader, "markdown", failure=failure) if when(job) else None

    return before


def test_a_password_is_waited_for_and_never_stored(archive):
    archive.write({"a.docx": LOCKED, "b.docx": LOCKED})
    archive.ingest()
    assert (retry("kb").unchanged, retry("kb", password="guess").improved) == (2, 0)
    assert archive.backlog() == dict.fromkeys(["a.docx", "b.docx"], ("password", False))
    summary = retry("kb", password="sesame")
    assert (summary.improved, summary.read, archive.text("b.docx"), archive.backlog()) == (2, 1, "Secret plan\n", {})
    assert not any(b"sesame" in file.read_bytes() for file in archive.kb.iterdir())


@pytest.mark.parametrize("options", [{}, {"password": "guess"}, {"docs_only": False}])
def test_a_later_run_keeps_what_a_password_opened(archive, options):
    archive.write({"a.docx": LOCKED})
    archive.ingest(password="guess")
    assert archive.ingest(password="sesame").trusted == 1
    assert (archive.ingest(**options).trusted, archive.text("a.docx")) == (1, "Secret plan\n")


@pytest.mark.parametrize("zipped", [False, True])
def test_a_record_from_before_remedies_is_still_retried(archive, zipped):
    archive.write({"a.zip": zip_of({"a.docx": LOCKED})} if zipped else {"a.txt": "Twelve bytes"})
    archive.ingest(limits=Limits() if zipped else Limits(file_bytes=4))
    with closing(sqlite3.connect(archive.kb / "store.sqlite")) as store, store:
        store.execute("UPDATE readings SET record = json_remove(record, '$.remedies', '$.failure.remedy')")
    assert retry("kb", password="sesame").improved == 1


@needs_tesseract
def test_ocr_is_next_for_a_scan_and_a_second_run_keeps_it(archive):
    archive.write({"scan.pdf": scanned(picture())})
    archive.ingest()
    assert (archive.backlog(), retry("kb", ocr=False).read) == ({"scan.pdf": ("ocr", True)}, 0)
    retry("kb")
    archive.write({"copy.pdf": (archive.docs / "scan.pdf").read_bytes()})
    assert (archive.ingest().read, set(archive.outcomes().values())) == (0, {"provisional"})


@needs_tesseract
def test_ocr_is_next_for_a_deck_that_is_a_picture_of_text(archive):
    links = {"slide1.xml": {"i": ("image", "scan.png")}}
    archive.write({"a.pptx": pptx.deck(pptx.picture("i"), parts={"scan.png": saved(picture())}, links=links)})
    archive.ingest(ocr="off")
    assert archive.backlog() == {"a.pptx": ("ocr", True)}
    retry("kb")
    assert (PROSE in archive.text("a.pptx"), archive.backlog()) == (True, {})


@needs_tesseract
@needs_rapidocr
def test_a_retry_tries_the_engine_that_is_named_if_another_ran(archive):
    archive.write({"scan.png": saved(picture().filter(ImageFilter.GaussianBlur(8)))})
    archive.ingest(ocr="auto")
    assert [retry("kb", ocr_engine=name).read for name in ("tesseract", "rapidocr", "rapidocr")] == [0, 1, 0]
    assert [job.recipe.ocr_engine for job in archive.spy.jobs] == [None, "rapidocr"]


@needs_tesseract
def test_a_partial_file_waits_in_the_backlog_for_an_engine(archive):
    links = {"slide1.xml": {"i": ("image", "scan.png")}}
    slide = pptx.title("Minutes of the meeting in May") + pptx.picture("i")
    archive.write({"a.pptx": pptx.deck(slide, parts={"scan.png": saved(picture())}, links=links)})
    reader, remedies = ReaderId("pptx", "1"), (Remedy(Option.OCR_ENGINE, "tesseract"),)
    archive.spy.before = lambda _, job: FileReading(Status.PARTIAL, job.recipe, reader, "pptx", remedies=remedies)
    archive.ingest(ocr="auto")
    assert archive.backlog() == {"a.pptx": ("ocr", True)}
    archive.spy.before = lambda _, job: None
    retry("kb")
    assert (PROSE in archive.text("a.pptx"), archive.backlog()) == (True, {})


def test_one_obstacle_after_another(archive):
    archive.write({"a.docx": LOCKED})
    archive.ingest(limits=Limits(file_bytes=10, xml_bytes=10))
    assert archive.backlog() == {"a.docx": ("limit", True)}
    retry("kb")
    assert archive.backlog() == {"a.docx": ("password", False)}
    retry("kb", password="sesame")
    assert archive.text("a.docx") == "Secret plan\n"


def test_a_recipe_that_was_locked_out_waits_for_the_password(archive):
    archive.write({"a.docx": LOCKED})
    archive.spy.before = failing(Fault.OVERDUE, lambda job: job.seconds < 60)
    archive.ingest(timeout=1, password="sesame")
    retry("kb")
    assert archive.backlog() == {"a.docx": ("password", False)}
    assert retry("kb", password="sesame").trusted == 1


def test_an_encoding(archive):
    archive.write({"a.txt": "Grüße".encode("utf-16-le"), "b.txt": b"\xef\xbb\xbf\xe9\xe8\xe0", "x.bin": b"\0\1"})
    archive.ingest()
    assert archive.backlog() == {"a.txt": ("encoding", False), "b.txt": ("encoding", False), "x.bin": (None, False)}
    retry("kb", "docs/a.txt", encoding="utf-16-le")
    retry("kb", encoding="cp1252")
    assert (archive.text("a.txt").strip(), list(archive.backlog())) == ("Grüße", ["x.bin"])


@pytest.mark.parametrize(
    ("fault", "jobs"),
    [
        (Fault.OVERDUE, [(1, 1), (60, 1), (240, 1)]),
        (Fault.MEMORY, [(1, 1), (1, 4), (1, 8)]),
        (Fault.CRASHED, [(1, 1), (1, 1)]),
    ],
)
def test_retries_end_and_keep_to_a_pinned_reader(archive, fault, jobs):
    archive.write({"a.md": "# One"})
    archive.spy.before = failing(fault)
    archive.ingest(reader="markdown", timeout=1, memory=GIB)
    retry("kb")
    retry("kb")
    assert [(job.seconds, job.memory_bytes // GIB) for job in archive.spy.jobs] == jobs
    assert {job.recipe.reader for job in archive.spy.jobs} == {"markdown"}
    assert archive.backlog() == {"a.md": (None, False)}


def test_another_reader(archive):
    archive.write({"a.md": "# One"})
    archive.spy.before = failing(Fault.CRASHED, lambda job: job.recipe.reader is None)
    archive.ingest()
    assert archive.backlog() == {"a.md": ("reader", True)}
    retry("kb")
    assert (archive.ingest().unchanged, archive.entries()[0].reader.name) == (1, "plain")


@needs_tesseract
def test_a_worse_result_is_dropped_and_its_recipe_gets_more_time(archive):
    archive.write({"scan.pdf": scanned(picture())})
    archive.ingest()
    before = archive.text("scan.pdf")
    archive.spy.before = failing(Fault.OVERDUE)
    retry("kb")
    assert (archive.outcomes(), archive.text("scan.pdf")) == ({"scan.pdf": "shallow"}, before)
    assert [(job.recipe.ocr, job.seconds) for job in archive.spy.jobs] == [("off", 60), ("auto", 60), ("auto", 240)]
    assert next(backlog("kb")).cause.endswith("; the last retry did worse: staged")


@needs_tesseract
def test_the_backlog_tells_what_the_retry_found(archive):
    archive.write({"scan.png": saved(picture().filter(ImageFilter.GaussianBlur(5)))})
    archive.ingest()
    assert retry("kb").improved == 0
    [item] = backlog("kb")
    assert item.cause.startswith("unreadable image: it is too blurred for OCR")
    assert item.advice == "no recipe is left: look at it, or get a sharper scan"


def test_a_run_with_more_time_reads_an_overdue_file_again(archive):
    archive.write({"a.md": "# One"})
    archive.spy.before = failing(Fault.OVERDUE, lambda job: job.seconds < 9)
    assert [archive.ingest(timeout=seconds).read for seconds in (1, 1, 9, 99)] == [1, 0, 1, 0]
    assert archive.outcomes() == {"a.md": "complete"}


def test_a_changed_source_is_not_retried(archive):
    archive.write({"a.txt": "One", "b.txt": "Two", "c.txt": "Six"})
    archive.ingest(limits=Limits(file_bytes=1))
    archive.write({"a.txt": "Ten"})
    summary = retry("kb", ["docs/a.txt", "docs/b.txt"])
    assert (summary.stale, archive.outcomes()) == (1, {"a.txt": "failed", "b.txt": "complete", "c.txt": "failed"})
    assert "the store has no such file" in archive.command("store", "retry", "docs/d.txt")[2]


def test_a_wrong_password_is_reported(archive):
    archive.write({"a.docx": LOCKED})
    archive.ingest()
    assert archive.command("store", "retry")[2] == ""
    told = "the password did not open 1 file. Retry with another.\n"
    assert archive.command("store", "retry", "--password", "guess")[2] == told
    assert archive.command("store", "retry", "--password", "sesame")[2] == ""
