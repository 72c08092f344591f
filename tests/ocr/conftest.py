from builders.scans import needs_tesseract


def pytest_terminal_summary(terminalreporter):
    reason = needs_tesseract.kwargs["reason"]
    if count := sum(reason in str(report.longrepr) for report in terminalreporter.stats.get("skipped", ())):
        terminalreporter.write_line(f"{count} tests of OCR were skipped: {reason}")
