"""Which engine is used, and what follows from that."""

import sys

import pytest
from PIL import Image

import unabridged
from unabridged.mcp.reading import ReadOptions
from unabridged.mcp.roots import Roots
from unabridged.mcp.service import Service, ToolCall, worker_pool
from unabridged.ocr import engines
from unabridged.options import Options
from unabridged.render.view import View
from unabridged.workers.pages import reading_ahead

from builders.scans import PROSE, needs_rapidocr, needs_tesseract, picture, scanned


@needs_tesseract
@needs_rapidocr
def test_tesseract_is_preferred_and_cursors_and_keys_follow_the_engine_in_use(monkeypatch):
    data = b"A line.\n" * 500
    cursor, version = unabridged.extract(data).window().next, engines.engine_version(Options())
    assert (engines.new_engine().name, engines.new_engine("rapidocr").name) == ("tesseract", "rapidocr")
    assert "A line." in unabridged.extract(data, ocr_engine="tesseract").window(cursor=cursor).text
    monkeypatch.setattr("unabridged.ocr.tesseract.find", lambda: None)
    assert engines.new_engine().name == "rapidocr"
    assert engines.engine_version(Options()) not in (version, None)
    with pytest.raises(unabridged.CursorError):
        unabridged.extract(data).window(cursor=cursor)


@pytest.mark.parametrize(("name", "command"), [("tesseract", "apt install tesseract-ocr"), ("rapidocr", "pip install")])
def test_a_named_engine_is_never_replaced(name, command, monkeypatch):
    monkeypatch.setattr(f"unabridged.ocr.{name}.find", list)
    monkeypatch.setattr(sys, "platform", "linux")
    with pytest.raises(unabridged.UnsupportedError, match=f"OCR needs {name}, which is not installed.*{command}"):
        unabridged.extract(b"One", ocr_engine=name)
    assert unabridged.extract(b"One", ocr="off", ocr_engine=name).markdown() == "One"


def test_an_unknown_engine_is_refused():
    with pytest.raises(unabridged.UsageError, match=r"'easyocr' is no OCR engine\. Choose tesseract or rapidocr"):
        unabridged.extract(b"One", ocr_engine="easyocr")


def test_the_confined_workers_of_jobs_run_it(each_engine, tmp_path, monkeypatch):
    (path := tmp_path / "scan.pdf").write_bytes(scanned(picture(), *[Image.new("L", (99, 99), 255)] * 8))
    monkeypatch.setattr("unabridged.ocr.job.Job", None)  # this process can run no OCR
    with unabridged.open(path, ocr_engine=each_engine) as document, reading_ahead(document, str(path), 2):
        assert PROSE in document.markdown()


def test_the_confined_workers_of_the_server_run_it(each_engine, tmp_path):
    (tmp_path / "scan.pdf").write_bytes(scanned(picture()))
    roots, options = Roots([tmp_path]), ReadOptions(ocr_engine=each_engine, cache=False)
    with worker_pool(roots, options) as pool:
        found = ToolCall(Service.of(pool, roots, options, 120, 1 << 32)).find("scan.pdf", "slipway", False, "", View())
    assert "1 match " in found
