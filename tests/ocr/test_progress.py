import io
import sys

import pytest

import unabridged
from unabridged.cli import main, ocr_progress

from builders.scans import picture, scanned, stand_in

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for tesseract is a shell script")


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def scan(tmp_path, monkeypatch):
    stand_in(tmp_path, monkeypatch, "sleep 0.4; exit 3")
    monkeypatch.setattr(ocr_progress, "_QUIET_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    (tmp_path / "scan.pdf").write_bytes(scanned(picture(), picture()))
    return str(tmp_path / "scan.pdf")


@pytest.mark.parametrize("stream", [Terminal, io.StringIO])
def test_only_a_terminal_shows_the_bar(stream, scan, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stderr", errors := stream())
    main(["read", scan, "-o", str(tmp_path / "out.md")])
    assert ("Reading page 1 of 2" in errors.getvalue()) == (stream is Terminal)


def test_the_library_shows_none(scan, monkeypatch):
    monkeypatch.setattr(sys, "stderr", errors := Terminal())
    unabridged.extract(scan)
    assert errors.getvalue() == ""
