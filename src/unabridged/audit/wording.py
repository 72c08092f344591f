"""Writes a check's report as lines for people."""

from collections.abc import Iterator

from unabridged.audit.report import Changed, Missing, Report
from unabridged.coverage.ledger import Coverage
from unabridged.coverage.tally import counted
from unabridged.render import escape, phrases
from unabridged.render.view import View

TABLE_HEAD = "verdict    held  missing  invented  changed  file"
_MOST_LISTED = 50
_QUOTED = 100
_CHANGES = {"sign": "sign", "point": "decimal point", "swap": "swapped cells"}


def findings(report: Report, minimum: float) -> Iterator[str]:
    """The verdict, and then a line for each change, missing passage and invented number."""
    size = sum(part.characters for part in report.parts)
    verdict = "pass" if report.passes(minimum) else "fail"
    cause = "changes what it says" if report.changed else "a part of the source could not be read"
    but = f", but {cause}" if verdict == "fail" and report.ratio >= minimum else ""
    held = phrases.percent(report.ratio)
    yield f"{verdict}: the text holds {held} of the source's {size:,} letters and digits{but}"
    yield from map(_changed, report.changed[:_MOST_LISTED])
    yield from _more(len(report.changed), "more changes")
    by_size = sorted(range(len(report.missing)), key=lambda index: -(report.missing[index].characters or size))
    for index in sorted(by_size[:_MOST_LISTED]):
        yield _missing(report.missing[index])
    yield from _more(len(report.missing), "smaller passages")
    for number in report.invented[:_MOST_LISTED]:
        times = f" ×{number.count:,}" if number.count > 1 else ""
        yield f"invented: {number.number}{times}: {number.context}"
    yield from _more(len(report.invented), "more numbers")


def ledger(coverage: Coverage) -> Iterator[str]:
    yield phrases.coverage_line(coverage, View())
    width = max([len("part"), *(len(line.part) for line in coverage.parts)])
    yield f"\n{'part':{width}}  {'estimate':>11}  {'yield':>11}  unexplained"
    for line in coverage.parts:
        figures = (line.estimate.weight, line.extracted.weight, line.unexplained.weight)
        yield f"{line.part:{width}}" + "".join(f"  {figure:11,}" for figure in figures)
    yield ""


def table_row(name: str, verdict: str, report: Report | None = None) -> str:
    held = phrases.percent(report.ratio) if report else "-"
    missing, invented, changed = map(len, (report.missing, report.invented, report.changed)) if report else "---"
    return f"{verdict:7}  {held:>6}  {missing:>7}  {invented:>8}  {changed:>7}  {escape.one_line(name)}"


def change(entry: Changed) -> str:
    return f"{_CHANGES[entry.kind]}: {entry.source} is written as {entry.text} (line {entry.line:,})"


def _changed(entry: Changed) -> str:
    place = entry.address if entry.end in ("", entry.address) else f"{entry.address} and {entry.end}"
    return f"changed: {place}, {change(entry)}"


def _missing(entry: Missing) -> str:
    place = entry.address if entry.end in ("", entry.address) else f"{entry.address} to {entry.end}"
    if entry.unread and entry.text.startswith(entry.role):  # an omission's explanation says what, and how much
        return f"not read: {place}, {entry.text}"
    size = f" ({counted(entry.characters, 'characters')})" if entry.characters else ""
    text = entry.text if entry.unread or len(entry.text) <= _QUOTED else entry.text[:_QUOTED] + "…"
    return f"{'not read' if entry.unread else 'missing'}: {place}, {entry.role}{size}: {text}"


def _more(count: int, what: str) -> list[str]:
    return [f"and {count - _MOST_LISTED:,} {what}; --json lists them"] if count > _MOST_LISTED else []
