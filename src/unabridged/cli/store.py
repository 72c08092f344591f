"""The `store` command, with `list`, `search`, `export` and `verify`. Its `backlog` and `retry` are in `ingest`."""

from argparse import Namespace
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from unabridged.cli import changes, ingest
from unabridged.cli.arguments import Commands, add_command, add_group
from unabridged.cli.output import DONE, NEGATIVE, json_list, report, shown, write
from unabridged.cli.store_purge import add_purge
from unabridged.cli.store_scope import add_scope, open_store, report_empty_scope, report_outdated

if TYPE_CHECKING:
    from unabridged.store import StoreEntry
    from unabridged.store.search import Hit, Results

import os
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from unabridged.cli.output import json_line
from unabridged.coverage.tally import counted
from unabridged.errors import UsageError
from unabridged.render import escape

if TYPE_CHECKING:
    from unabridged.store.export import ExportedFile
    from unabridged.store.records import Scope

_STATUSES = ("complete", "provisional", "partial", "shallow", "failed", "excluded")
_OUTDATED = "read by an older version"
_COLUMNS = "{:<11}  {:<10}  {:>13}  {:>9}  {:<12}  {}\n"

_WITH_TEXT = ("complete", "provisional", "partial", "shallow")


def add_commands(commands: Commands) -> None:
    summary = "list, search, retry, export and verify what was ingested"
    subcommands = add_group(commands, "store", summary, "list --store kb", "search pallets --store kb")
    _add_list(subcommands)
    _add_search(subcommands)
    ingest.add_store_commands(subcommands)
    _add_export(subcommands)
    changes.add_commands(subcommands)
    _add_verify(subcommands)
    add_purge(subcommands)


def _add_list(commands: Commands) -> None:
    examples = "--store kb", "--store kb --status shallow --status failed --json"
    parser = add_command(commands, "list", _list, "list the files of a store, each with its status", *examples)
    add = parser.add_argument
    add("--status", choices=_STATUSES, action="append", help="only files with this status; may be repeated")
    add("--versions", action="store_true", help="also earlier versions of changed files, and retired files")
    add("--json", action="store_true", help="a JSON list")
    add_scope(parser)


def _add_search(commands: Commands) -> None:
    summary = "find the passages that best answer a question"
    examples = "'When are carriers paid?' --store kb", "'\"thirty days\"' --store kb --every-word --kind docx --json"
    parser = add_command(commands, "search", _search, summary, *examples)
    add = parser.add_argument
    add("query", metavar="QUERY", nargs="+", help='a question, or words and "quoted phrases"')
    add("--every-word", action="store_true", help="only passages that hold every word and phrase, unstemmed")
    add("--path", action="append", metavar="GLOB", help="only files whose path ends like this; may be repeated")
    add("--kind", action="append", metavar="KIND", help="only files of this kind, such as pdf; may be repeated")
    add("--limit", type=int, default=10, metavar="N", help="at most so many matches; by default 10")
    add("--all", action="store_true", help="also search shallow files, which are outside the trusted set")
    add("--versions", action="store_true", help="also search earlier versions of changed files, and retired files")
    add("--json", action="store_true", help="one JSON object, with the whole text of each passage")
    add_scope(parser)


def _add_export(commands: Commands) -> None:
    summary = "write the trusted set as chunks, NDJSON or landing pages"
    examples = "chunks -o chunks.jsonl", "ndjson --all", "pages -o pages"
    parser = add_command(commands, "export", _export, summary, *(f"--store kb --format {rest}" for rest in examples))
    add_scope(parser)
    parser.add_argument("--format", choices=("chunks", "ndjson", "pages"), default="chunks", help="by default chunks")
    parser.add_argument(
        "-o", "--output", metavar="PATH", help="a file in place of standard output; for pages, a folder"
    )
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--all", action="store_true", help="shallow files too")
    which.add_argument("--status", choices=_WITH_TEXT, action="append", help="only these files; may be repeated")
    parser.add_argument("--prune", action="store_true", help="remove earlier pages that this export does not write")


def _add_verify(commands: Commands) -> None:
    summary = "check a store, or a folder of landing pages"
    parser = add_command(commands, "verify", _verify, summary, "--store kb", "kb --json")
    place = parser.add_mutually_exclusive_group(required=True)
    place.add_argument("folder", nargs="?", metavar="FOLDER", help="a folder of landing pages, one page, or a store")
    place.add_argument("--store", metavar="DIR", help="the same, as a flag")
    parser.add_argument("--tenant", metavar="NAME", help="of a store, check only this tenant's files")
    parser.add_argument("--profile", metavar="NAME", help="of a store, check only this profile's files")
    parser.add_argument("--json", action="store_true", help="the verdict as JSON")


def _list(arguments: Namespace) -> int:
    with open_store(arguments) as store, store.snapshot():
        entries = store.entries(arguments.status, versions=arguments.versions)
        write(json_list(map(_entry_json, entries)) if arguments.json else _table(entries, arguments.versions))
        report_outdated(store.count_outdated())
    report_empty_scope(arguments)
    return DONE


def _table(entries: "Iterable[StoreEntry]", versions: bool) -> Iterator[str]:
    yield _COLUMNS.format("status", "kind", "bytes", "fragments", "sha256", "path")
    for entry in entries:
        notes = [f"version {entry.version}, {entry.state}"] * versions + [entry.reason] * bool(entry.reason)
        notes += [_OUTDATED] * entry.outdated
        path = shown(entry.path) + (f"  ({shown('; '.join(notes))})" if notes else "")
        counts = f"{entry.size:,}", f"{entry.fragments:,}"
        yield _COLUMNS.format(entry.status, shown(entry.kind) or "-", *counts, (entry.sha256 or "-")[:12], path)


def _entry_json(entry: "StoreEntry") -> str:
    import msgspec

    fields = msgspec.to_builtins(entry)
    del fields["signature"], fields["key"]
    return _json(fields)


def _search(arguments: Namespace) -> int:
    import msgspec

    from unabridged.store.records import TRUSTED, Status

    query, statuses = " ".join(arguments.query), frozenset(Status) if arguments.all else TRUSTED
    choices = {name: getattr(arguments, name) for name in ("limit", "versions", "every_word", "path", "kind")}
    with open_store(arguments) as store:
        results = store.search(query, statuses=statuses, **choices)
        report_outdated(store.count_outdated())
    if arguments.json:
        write([_json({"query": query, **msgspec.to_builtins(results)}), "\n"])
    else:
        write(_line(hit, arguments.every_word) for hit in results.matches)
    if not report_empty_scope(arguments) and not arguments.json:
        _report_unsearched(results, arguments)
        report(_summary(results, arguments.all))
    return DONE if results.total else NEGATIVE


def _line(hit: "Hit", every_word: bool) -> str:
    labels = [f"[{hit.status}]"] * (hit.status != "complete" and not (every_word and hit.status == "partial"))
    labels += [f"[doubt: {cause}]" for cause in dict.fromkeys(doubt.cause for doubt in hit.doubts)]
    labels += [f"[{_OUTDATED}]"] * hit.outdated
    labels += [f"[version {hit.version}, {hit.state}]"] * (hit.state != "current")
    labels += [f"[under: {' > '.join(hit.headings)}]"] * bool(hit.headings and not every_word)
    return shown(" ".join([f"{hit.path}:{hit.address}:", *labels, hit.excerpt])) + "\n"


def _report_unsearched(results: "Results", arguments: Namespace) -> None:
    import shlex

    from unabridged.store.search import unsearched_note

    if results.unsearched:
        flags = ["--store", arguments.store]
        for name in ("tenant", "profile"):
            flags += [f"--{name}", getattr(arguments, name)] * (getattr(arguments, name) != "default")
        flags += (word for status in results.unsearched for word in ("--status", status))
        report(f"{unsearched_note(results.unsearched)}. `unabridged store list {shlex.join(flags)}` names them.")


def _summary(results: "Results", with_shallow: bool) -> str:
    found = f"{results.total:,} {'match' if results.total == 1 else 'matches'}"
    if len(results.matches) < results.total:
        found = f"{len(results.matches):,} of {found} shown"
    if with_shallow or not results.shallow:
        return f"{found}; {results.shallow:,} in shallow files"
    return f"{found}; {results.shallow:,} more in shallow files, which --all shows"


def _json(value: Any) -> str:
    """A value as JSON, with control codes escaped, and a path's bytes that are not UTF-8 as surrogates (PEP 383)."""
    import json

    text = json.dumps(value, ensure_ascii=False)
    return text if text.isprintable() else json.dumps(value)


def _export(arguments: Namespace) -> int:
    from unabridged.store.export import Selection, chunk_lines, ndjson_lines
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
    """Set the umask so that new files are closed to the group, or to others, if the store's file is."""
    from unabridged.store.database import FILE_NAME

    mode = (store / FILE_NAME).stat().st_mode
    before = os.umask(0o077)
    os.umask(before | (0 if mode & 0o040 else 0o070) | (0 if mode & 0o004 else 0o007))
    try:
        yield
    finally:
        os.umask(before)


def _check_output(arguments: Namespace) -> None:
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


def _export_pages(files: "Iterable[ExportedFile]", scope: "Scope", arguments: Namespace) -> int:
    """Write the pages, and return how many could not be written because another file has their name."""
    from unabridged.store.export import write_pages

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


def _verify(arguments: Namespace) -> int:
    from unabridged.store.verify import verify

    verdict = verify(arguments.store or arguments.folder or "", arguments.tenant, arguments.profile)
    if arguments.json:
        write([json_line(verdict)])
    else:
        write(escape.one_line(f"{found.path}: {found.fault}") + "\n" for found in verdict.faults)
    checked = counted(verdict.checked, "pages" if verdict.subject == "pages" else "files")
    report(f"{checked} checked: {counted(len(verdict.faults), 'faults') if verdict.faults else 'no fault'}")
    return DONE if verdict.passes else NEGATIVE
