"""The `template` command: `infer`, `slots`, `link`, `refresh` and `verify`."""

import os
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unabridged.cli.arguments import Commands, Parser, add_command, add_group
from unabridged.cli.output import DONE, NEGATIVE, REFUSED, json_line, report, shown, write
from unabridged.errors import InputError, UsageError

if TYPE_CHECKING:
    from unabridged.template.linking import Linked
    from unabridged.template.refreshing import Refreshed
    from unabridged.template.refreshing.inferring import Inferred
    from unabridged.template.verifying.proof import Verdict

_CLASSES = ("frozen", "surgical", "regenerate", "needs-review")

_SHEET_FORMATS = ("csv", "json", "xlsx")

#: Of each list, a person sees this many lines.
_LINES = 20
_TITLES = {
    "old-value": "Old values that still stand",
    "direction": "Words that may point the wrong way",
    "comparison": "Comparisons that may no longer hold",
    "arithmetic": "Totals and percentages that no longer add up",
    "lost-slot": "New values that will not be slots next time",
    "not-replaced": "Charts and pictures not replaced",
    "not-supplied": "Values not supplied",
    "digits": "Digits that are in no slot",
}

_SAVED_AGAIN = (
    "FAILED: the new file seems to have been saved again by a word processor, which rewrites every part. "
    "Verify the file that `template refresh` wrote."
)
_SHOWN_IF_SAVED_AGAIN = 3


def add_commands(commands: Commands) -> None:
    summary = "refresh a Word or HTML report with new values, and prove that nothing else changed"
    examples = "slots --in q2.docx", "refresh --in q2.docx --values q3.json --dry-run"
    subcommands = add_group(commands, "template", summary, *examples)
    _add_infer(subcommands)
    _add_slots(subcommands)
    _add_link(subcommands)
    _add_refresh(subcommands)
    _add_verify(subcommands)


def _add_infer(commands: Commands) -> None:
    summary = "write a report's structure as a graph, with what is frozen and what is data"
    parser = add_command(commands, "infer", _infer, summary, "--in q2.docx --out graph.json")
    _add_report(parser)
    add = parser.add_argument
    add("--out", metavar="GRAPH.json", required=True, help="write the graph here; - is standard output")
    add("--template-id", metavar="ID", help="by default the file's name without its suffix")
    add("--confidence-threshold", type=float, default=0.6, metavar="N", help="under it a node needs review; 0.6")
    add("--format", choices=("text", "json"), default="text", help="of the summary on standard output")
    _add_names(parser)


def _add_slots(commands: Commands) -> None:
    summary = "list a report's values as a sheet to fill in"
    examples = "--in q2.docx --out values.xlsx", "--in q2.docx --objects --format json"
    parser = add_command(commands, "slots", _slots, summary, *examples)
    _add_report(parser)
    add = parser.add_argument
    add("--out", metavar="FILE", help="write here, and not to standard output")
    add("--format", choices=_SHEET_FORMATS, help="by default the suffix of --out, or else csv")
    add("--objects", action="store_true", help="list the tables, charts, pictures and words of direction instead")
    _add_names(parser)


def _add_link(commands: Commands) -> None:
    summary = "find each of a report's values in the workbook that it was written from"
    parser = add_command(commands, "link", _link, summary, "--in q2.docx --workbook q2.xlsx --out links.json")
    _add_report(parser)
    add = parser.add_argument
    add("--workbook", metavar="BOOK", required=True, help="the workbook with that report's figures")
    add("--out", metavar="LINKS.json", required=True, help="write the links here, as values for refresh")
    add("--force", action="store_true", help="replace a links file that has other entries")
    add("--strict", action="store_true", help="exit with 1 if a value is ambiguous or has no cell")
    add("--json", action="store_true", help="the links and all that is not linked, as JSON")
    _add_names(parser)


def _add_refresh(commands: Commands) -> None:
    summary = "put new values into a report, and list what may be stale"
    examples = "--in q3.docx --values q4.json --out q4.docx", "--in q2.docx --values q3.json --dry-run"
    parser = add_command(commands, "refresh", _refresh, summary, *examples)
    _add_report(parser)
    add = parser.add_argument
    add("--values", help="the filled sheet (CSV or a workbook), or JSON of id to value")
    add("--workbook", metavar="NEW", help="read this workbook in place of the one that the values link to")
    add("--period", help='move periods, years and period-end dates on to this one: "Q3 2026", or "Q2 2026 to Q3 2026"')
    add("--out", metavar="FILE", help="write the new report here")
    add("--tracked", action="store_true", help="write the changes as tracked changes, or as <del> and <ins>")
    add("--dry-run", action="store_true", help="show the changes, and write nothing")
    add("--strict", action="store_true", help="exit with 1 if anything may be stale")
    add("--json", action="store_true", help="all the changes and all that may be stale, as JSON")
    _add_names(parser)


def _add_verify(commands: Commands) -> None:
    summary = "prove that two reports differ in their slots, rows, charts and pictures alone"
    examples = "q2.docx q3.docx", "q2.docx q3.docx --values q3.json --json"
    parser = add_command(commands, "verify", _verify, summary, *examples)
    parser.add_argument("old", metavar="OLD", help="the report that was refreshed")
    parser.add_argument("new", metavar="NEW", help="the result")
    parser.add_argument("--values", metavar="VALUES", help="the intended changes: these must be made, and no others")
    parser.add_argument("--workbook", metavar="NEW", help="the workbook that was given to refresh")
    parser.add_argument("--period", help="the period that was given to refresh")
    parser.add_argument("--json", action="store_true", help="the changes and differences as JSON")
    _add_names(parser)


def _add_report(parser: Parser) -> None:
    parser.add_argument("--in", dest="file", metavar="FILE", required=True, help="the finished report, Word or HTML")


def _add_names(parser: Parser) -> None:
    add = parser.add_argument
    add("--name", action="append", default=[], help="a name that is data, such as a client's; may be repeated")
    add("--names", metavar="FILE", help="a UTF-8 file of such names, one on each line")


def _infer(arguments: Namespace) -> int:
    from unabridged.render import json
    from unabridged.template import infer

    graph = infer(
        arguments.file,
        template_id=arguments.template_id,
        confidence_threshold=arguments.confidence_threshold,
        names=_given_names(arguments),
    )
    _write(json_line(graph), arguments)
    summary = _summary(graph)
    classes = ", ".join(f"{count} {name}" for name, count in summary["classes"].items())
    line = shown(f"{graph['template_id']}: {summary['nodes']} nodes ({classes})")
    if arguments.out == "-":
        report(line)
    else:
        write([json.dumps(summary) if arguments.format == "json" else line, "\n"])
    return DONE


def _summary(graph: dict[str, Any]) -> dict[str, Any]:
    counts, waiting = Counter(dict.fromkeys(_CLASSES, 0)), [graph["root"]]
    while waiting:
        node = waiting.pop()
        counts[node["class"]] += 1
        waiting += node["children"]
    top = {key: value for key, value in graph.items() if key != "root"}
    return {**top, "nodes": counts.total(), "classes": dict(counts)}


def _slots(arguments: Namespace) -> int:
    from unabridged.template.inventory import Inventory, records
    from unabridged.template.opening import open_report

    opened = open_report(arguments.file)
    found = Inventory(opened, _given_names(arguments))
    rows = records.records_of(opened, found, objects=arguments.objects)
    columns = records.OBJECT_COLUMNS if arguments.objects else records.COLUMNS
    format = arguments.format or os.path.splitext(arguments.out or "")[1][1:].lower()
    if format == "json":
        _write(json_line(rows), arguments)
    elif format == "xlsx":
        if not arguments.out:
            raise UsageError("a workbook needs a file. Name one with --out.")
        _write(records.as_workbook(columns, rows), arguments)
    else:
        _write(records.as_csv(columns, rows), arguments)
    for warning in opened.warnings(()):
        report(shown(warning))
    counts = {"table": len(found.tables), "chart": len(found.charts), "picture": len(found.pictures)}
    others = ", ".join(_numbered(count, noun) for noun, count in counts.items() if count)
    if not arguments.objects:
        report(_numbered(len(rows), "value") + (f"; --objects lists {others}" if others else ""))
    return DONE


def _link(arguments: Namespace) -> int:
    from unabridged.render import json
    from unabridged.template.linking import link

    if arguments.out == "-":
        raise UsageError("the links need a file. Name one with --out, and pass --json to see them.")
    _check_not_names(arguments)
    names = _given_names(arguments)
    result = link(arguments.file, arguments.workbook, arguments.out, names=names, force=arguments.force)
    lines = [json.dumps(result.to_dict())] if arguments.json else map(shown, _link_lines(result, arguments.out))
    write(line + "\n" for line in lines)
    return NEGATIVE if arguments.strict and result.unlinked else DONE


def _link_lines(result: "Linked", out: str) -> Iterator[str]:
    yield f"Wrote {out} with {_numbered(len(result.entries) - len(result.unlinked), 'link')}."
    yield from result.notes
    if result.periods:
        yield f"Left to refresh --period: {_numbered(len(result.periods), 'value')}."
    for title, has_candidates in (("Ambiguous", True), ("No cell", False)):
        if found := [one for one in result.unlinked if bool(one.candidates) == has_candidates]:
            yield from _section(title, [str(one) for one in found[:_LINES]], len(found))
    if result.unlinked:
        yield f'To mend one in {out}, add "use": 1 for its first candidate, a "cell", or "constant": true.'
    else:
        yield "Nothing is left to mend."


def _refresh(arguments: Namespace) -> int:
    from unabridged.template.refreshing import refresh
    from unabridged.template.refreshing.planning import ValuesError

    out = None if arguments.dry_run else arguments.out
    if out in (None, "-") and not arguments.dry_run:
        raise UsageError("the new report needs a file. Name one with --out, or pass --dry-run.")
    try:
        result = refresh(
            arguments.file,
            arguments.values,
            out,
            names=_given_names(arguments),
            workbook=arguments.workbook,
            period=arguments.period,
            tracked=arguments.tracked,
        )
    except ValuesError as error:
        report("unabridged: these values do not fit, so nothing was written:")
        for problem in error.problems:
            report(f"  {problem}")
        return REFUSED
    if arguments.json:
        from unabridged.render import json

        write([json.dumps(result.to_dict()), "\n"])
    else:
        write(shown(line) + "\n" for line in _refresh_lines(result, out))
    return NEGATIVE if arguments.strict and result.stale else DONE


def _refresh_lines(result: "Refreshed", out: str | None) -> Iterator[str]:
    count = _numbered(result.change_count, "change")
    if out is None:
        yield f"Dry run: {count}, and nothing written."
        yield from (f"  {change.id}: {change.old} -> {change.new}" for change in result.changes)
    else:
        yield f"Wrote {out} with {count}."
    if result.links:
        yield from _section("Links that moved", result.links[:_LINES], len(result.links))
    yield from _inferred_lines(result.inferred)
    if result.notes:
        yield from _section("Notes", result.notes[:_LINES], len(result.notes))
    if not result.stale:
        yield "Nothing looks stale."
        return
    yield f"May be stale: {len(result.stale)}."
    for kind, group in groupby(result.stale, lambda finding: finding.kind):
        found, lines = list(group), []
        for finding in found[:_LINES]:
            where = f"{finding.place}, {anchor.value}" if (anchor := finding.anchor) else finding.place
            id = "" if f"of {finding.id}" in finding.message else f"{finding.id}: "
            lines.append(f"{id}{finding.message} ({where})")
        yield from _section(_TITLES[kind], lines, len(found))


def _inferred_lines(inferred: "Inferred") -> Iterator[str]:
    """What a refresh moved, left and repeated by itself. Slots that fared alike share a line."""
    texts, step = inferred.texts, inferred.step
    if step and not step.months:
        yield f"The report is for {step.old} already, so no period moved."
    sections = {
        f"Moved from {step.old} to {step.new}" if step else "": [
            (slot, f"{slot.value} -> {texts[slot.id]}") for slot in inferred.moved
        ],
        "Not moved": [(slot, f"{slot.value} stays, as {reason}") for slot, reason in inferred.stayed.items()],
        "Repeats": [
            (slot, f"{slot.value} {'stays' if texts[slot.id] == slot.value else '-> ' + texts[slot.id]}, like {of.id}")
            for slot, of in inferred.repeats.items()
        ],
    }
    for title, entries in sections.items():
        ids: dict[str, list[str]] = {}
        for slot, line in entries:
            ids.setdefault(line, []).append(slot.id)
        if entries:
            yield f"{title} ({len(entries)}):"
        for line, (first, *others) in ids.items():
            yield f"  {line} ({first}{f' and {len(others)} more' if others else ''})"


def _section(title: str, lines: Sequence[str], count: int) -> Iterator[str]:
    yield f"{title} ({count}):"
    yield from (f"  {line}" for line in lines)
    if count > len(lines):
        yield f"  and {count - len(lines)} more, which --json lists"


def _verify(arguments: Namespace) -> int:
    from unabridged.render import json
    from unabridged.template.verifying import verify

    verdict = verify(
        arguments.old,
        arguments.new,
        arguments.values,
        _given_names(arguments),
        workbook=arguments.workbook,
        period=arguments.period,
    )
    lines = [json.dumps(verdict.to_dict())] if arguments.json else map(shown, _verdict_lines(verdict))
    write(line + "\n" for line in lines)
    return DONE if verdict.passed else NEGATIVE


def _verdict_lines(verdict: "Verdict") -> Iterator[str]:
    for change in () if verdict.saved_again else verdict.changes:
        yield f"{change.kind} {change.id}: {change.old} -> {change.new}"
    for difference in verdict.differences[: _SHOWN_IF_SAVED_AGAIN if verdict.saved_again else None]:
        yield f"{difference.place}: {difference.problem}"
        if difference.old or difference.new:
            yield f"  old: {difference.old}"
            yield f"  new: {difference.new}"
    if verdict.saved_again:
        yield _SAVED_AGAIN
    elif verdict.passed:
        yield f"Verified: {_numbered(len(verdict.changes), 'change')}, and all else is identical."
    else:
        yield f"FAILED: {_numbered(len(verdict.differences), 'difference')}."


def _given_names(arguments: Namespace) -> tuple[str, ...]:
    try:
        listed = Path(arguments.names).read_text(encoding="utf-8-sig").splitlines() if arguments.names else []
    except OSError as error:
        raise InputError(f"can't read {arguments.names}: {error.strerror}. Check the path after --names.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{arguments.names} is not UTF-8 text. Save it as that, a name on each line.") from error
    return tuple(filter(None, map(str.strip, arguments.name + listed)))


def _numbered(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _write(text: str | bytes, arguments: Namespace) -> None:
    if arguments.out is not None and not os.path.basename(arguments.out):
        raise UsageError(f"--out needs the name of a file, and {arguments.out!r} has none. Add one.")
    _check_not_names(arguments)
    write([text], arguments.out, arguments.file)


def _check_not_names(arguments: Namespace) -> None:
    if arguments.out and arguments.names and os.path.realpath(arguments.out) == os.path.realpath(arguments.names):
        raise UsageError(f"{arguments.out} is a file being read. Name another for the output.")
