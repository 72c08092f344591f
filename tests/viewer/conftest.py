from builders.browser import needs_chromium


def pytest_terminal_summary(terminalreporter):
    reason = needs_chromium.kwargs["reason"]
    if count := sum(reason in str(report.longrepr) for report in terminalreporter.stats.get("skipped", ())):
        terminalreporter.write_line(f"{count} tests of the viewer were skipped: {reason}")
