"""The command that puts new values into a report."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from unabridged.cli.arguments import Commands, add_command
from unabridged.cli.output import DONE, NEGATIVE, REFUSED, report, shown, write
from unabridged.cli.template_shared import add_names, given_names, numbered
from unabridged.document.collector import collector_paused
from unabridged.errors import UsageError

if TYPE_CHECKING:
    from unabridged.template.refreshing import Refreshed

#: Of each list, a person sees this many lines.
_LINES = 20
_TITLES = {
    "old-value": "Old values that still stand",
    "direction": "Words that may point the wrong way",
    "lost-slot": "New values that will not be slots next time",
    "not-replaced": "Charts and pictures not replaced",
    "not-supplied": "Values not supplied",
}


def add_commands(commands: Commands) -> None:
    summary = "put new values into a report, and list what may be stale"
    examples = "--in q3.docx --values q4.json --out q4.docx", "--in q2.docx --values q3.json --dry-run"
    parser = add_command(commands, "refresh", _refresh, summary, *examples)
    add = parser.add_argument
    add("--in", dest="file", metavar="FILE", required=True, help="the finished report, Word or HTML")
    add("--values", required=True, help="the filled sheet (CSV or a workbook), or JSON of id to value")
    add("--out", metavar="FILE", help="write the new report here")
    add("--dry-run", action="store_true", help="show the changes, and write nothing")
    add("--strict", action="store_true", help="exit with 1 if anything may be stale")
    add("--json", action="store_true", help="all the changes and all that may be stale, as JSON")
    add_names(parser)


def _refresh(arguments: Namespace) -> int:
    with collector_paused():
        return _refresh_and_print(arguments)


def _refresh_and_print(arguments: Namespace) -> int:
    from unabridged.template.refreshing import ValuesError, refresh

    out = None if arguments.dry_run else arguments.out
    if out in (None, "-") and not arguments.dry_run:
        raise UsageError("the new report needs a file. Name one with --out, or pass --dry-run.")
    try:
        result = refresh(arguments.file, arguments.values, out, names=given_names(arguments))
    except ValuesError as error:
        report("unabridged: these values do not fit, so nothing was written:")
        for problem in error.problems:
            report(f"  {problem}")
        return REFUSED
    if arguments.json:
        from unabridged.render import json

        write([json.dumps(result.to_dict()), "\n"])
    else:
        write(shown(line) + "\n" for line in _lines(result, out))
    return NEGATIVE if arguments.strict and result.stale else DONE


def _lines(result: "Refreshed", out: str | None) -> Iterator[str]:
    count = numbered(result.change_count, "change")
    if out is None:
        yield f"Dry run: {count}, and nothing written."
        yield from (f"  {change.id}: {change.old} -> {change.new}" for change in result.changes)
    else:
        yield f"Wrote {out} with {count}."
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


def _section(title: str, lines: Sequence[str], count: int) -> Iterator[str]:
    yield f"{title} ({count}):"
    yield from (f"  {line}" for line in lines)
    if count > len(lines):
        yield f"  and {count - len(lines)} more, which --json lists"
