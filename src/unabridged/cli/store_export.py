"""`store export` and `store verify`."""

import argparse
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from unabridged.cli.arguments import Commands, add_command
from unabridged.cli.output import DONE, NEGATIVE, json_line, report, write
from unabridged.cli.store_scope import add_scope, open_store, report_outdated
from unabridged.coverage.tally import counted
from unabridged.errors import UsageError
from unabridged.render import escape

if TYPE_CHECKING:
    from unabridged.store.export.selection import Exported
    from unabridged.store.records import Scope

_WITH_TEXT = ("complete", "provisional", "partial", "shallow")


def add_commands(commands: Commands) -> None:
    parser = add_command(
        commands,
        "export",
        _export,
        "write the trusted set as chunks, NDJSON or landing pages",
        "--store kb --format chunks -o chunks.jsonl",
        "--store kb --format ndjson --all",
        "--store kb --format pages -o pages",
    )
    add_scope(parser)
    parser.add_argument("--format", choices=("chunks", "ndjson", "pages"), default="chunks", help="by default chunks")
    parser.add_argument(
        "-o", "--output", metavar="PATH", help="a file in place of standard output; for pages, a folder"
    )
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--all", action="store_true", help="shallow files too")
    which.add_argument("--status", choices=_WITH_TEXT, action="append", help="only these files; may be repeated")
    parser.add_argument("--prune", action="store_true", help="remove earlier pages that this export does not write")

    parser = add_command(
        commands, "verify", _verify, "check a store, or a folder of landing pages", "--store kb", "kb --json"
    )
    place = parser.add_mutually_exclusive_group(required=True)
    place.add_argument("folder", nargs="?", metavar="FOLDER", help="a folder of landing pages, one page, or a store")
    place.add_argument("--store", metavar="DIR", help="the same, as a flag")
    parser.add_argument("--tenant", metavar="NAME", help="of a store, check only this tenant's files")
    parser.add_argument("--profile", metavar="NAME", help="of a store, check only this profile's files")
    parser.add_argument("--json", action="store_true", help="the verdict as JSON")


def _export(arguments: argparse.Namespace) -> int:
    from unabridged.store.export.lines import chunk_lines, ndjson_lines
    from unabridged.store.export.selection import Selection
    from unabridged.store.records import TRUSTED, Status

    _check_output(arguments)
    statuses = frozenset(map(Status, arguments.status or (_WITH_TEXT if arguments.all else TRUSTED)))
    blocked = 0
    with open_store(arguments) as store, store.snapshot(), _as_private_as(store.folder):
        report_outdated(store.count_outdated())
        selection = Selection(store, statuses)
        if arguments.format == "pages":
            blocked = _export_pages(selection, store.scope, arguments)
        else:
            lines = chunk_lines if arguments.format == "chunks" else ndjson_lines
            write((line for file in selection for line in lines(file)), arguments.output)
    report(selection.summary() + (f"; {counted(blocked, 'pages')} could not be written" if blocked else ""))
    return NEGATIVE if blocked else DONE


@contextmanager
def _as_private_as(store: Path) -> Iterator[None]:
    """What is created meanwhile is closed to the group, or to others, if they can't read the store's file."""
    from unabridged.store.database import FILE_NAME

    mode = (store / FILE_NAME).stat().st_mode
    before = os.umask(0o077)
    os.umask(before | (0 if mode & 0o040 else 0o070) | (0 if mode & 0o004 else 0o007))
    try:
        yield
    finally:
        os.umask(before)


def _check_output(arguments: argparse.Namespace) -> None:
    from unabridged.store.database import FILE_NAME

    if arguments.format == "pages":
        if arguments.output in (None, "", "-"):
            raise UsageError("landing pages go to a folder. Name one with -o.")
    elif arguments.prune:
        raise UsageError("--prune removes landing pages. Add --format pages, or leave it out.")
    elif arguments.output:
        own = os.path.realpath(os.path.join(arguments.store, FILE_NAME))
        if os.path.realpath(arguments.output) in (own, f"{own}-wal", f"{own}-shm"):
            raise UsageError(f"{arguments.output} is the store's own file. Name another for the output.")


def _export_pages(files: "Iterable[Exported]", scope: "Scope", arguments: argparse.Namespace) -> int:
    """Gives the number of pages whose place was taken."""
    from unabridged.store.export.pages import write_pages

    folder = Path(arguments.output)
    outcome = write_pages(files, folder, scope, arguments.prune)
    advice = "It was edited or renamed, so remove it yourself" if arguments.prune else "--prune removes it"
    for name in outcome.removed:
        report(f"{folder / name}: removed, since this export does not have its source.")
    for name in outcome.stale:
        report(f"{folder / name}: stale, since this export did not write it. {advice}.")
    for name in outcome.blocked:
        report(f"{folder / name}: not written, since something else has that name. Move it away, and export again.")
    return len(outcome.blocked)


def _verify(arguments: argparse.Namespace) -> int:
    from unabridged.store.verify.place import verify

    verdict = verify(arguments.store or arguments.folder or "", arguments.tenant, arguments.profile)
    if arguments.json:
        write([json_line(verdict)])
    else:
        write(escape.one_line(f"{found.path}: {found.fault}") + "\n" for found in verdict.faults)
    checked = counted(verdict.checked, "pages" if verdict.subject == "pages" else "files")
    report(f"{checked} checked: {counted(len(verdict.faults), 'faults') if verdict.faults else 'no fault'}")
    return DONE if verdict.passes else NEGATIVE
