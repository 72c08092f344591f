import pytest

from builders.scans import ENGINES, needs_rapidocr, needs_tesseract


@pytest.fixture(params=ENGINES)
def each_engine(request, monkeypatch):
    """Runs a test with each engine as the only one that is installed."""
    other = "rapidocr" if request.param == "tesseract" else "tesseract"
    monkeypatch.setattr(f"unabridged.ocr.{other}.find", list)
    return request.param


def pytest_terminal_summary(terminalreporter):
    for mark in (needs_tesseract, needs_rapidocr):
        reason = mark.kwargs["reason"]
        if count := sum(reason in str(report.longrepr) for report in terminalreporter.stats.get("skipped", ())):
            terminalreporter.write_line(f"{count} tests of OCR were skipped: {reason}")
