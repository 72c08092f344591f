"""The `store` command, with `list` and `search`."""

from argparse import Namespace
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from unabridged.cli import ingest, store_export
from unabridged.cli.arguments import Commands, add_command, add_group
from unabridged.cli.output import DONE, NEGATIVE, json_list, report, shown, write
from unabridged.cli.store_scope import add_scope, open_store, report_empty_scope, report_outdated

if TYPE_CHECKING:
    from unabridged.store import Entry
    from unabridged.store.search import Hit, Results

_STATUSES = ("complete", "provisional", "partial", "shallow", "failed", "excluded")
_OUTDATED = "read by an older version"
_COLUMNS = "{:<11}  {:<10}  {:>13}  {:>9}  {:<12}  {}\n"


def add_commands(commands: Commands) -> None:
    summary = "list, search, retry, export and verify what was ingested"
    subcommands = add_group(commands, "store", summary, "list --store kb", "search pallets --store kb")
    _add_list(subcommands)
    _add_search(subcommands)
    ingest.add_store_commands(subcommands)
    store_export.add_commands(subcommands)


def _add_list(commands: Commands) -> None:
    examples = "--store kb", "--store kb --status shallow --status failed --json"
    parser = add_command(commands, "list", _list, "list the files of a store, each with its status", *examples)
    add = parser.add_argument
    add("--status", choices=_STATUSES, action="append", help="only files with this status; may be repeated")
    add("--versions", action="store_true", help="also earlier versions of changed files, and retired files")
    add("--json", action="store_true", help="a JSON list")
    add_scope(parser)


def _add_search(commands: Commands) -> None:
    summary = "find the passages that hold all the words of a query, the best first"
    examples = "pallets --store kb", "'\"thirty days\"' --store kb --limit 3 --json"
    parser = add_command(commands, "search", _search, summary, *examples)
    add = parser.add_argument
    add("query", metavar="QUERY", nargs="+", help='words and "quoted phrases"; case and accents do not matter')
    add("--limit", type=int, default=10, metavar="N", help="at most so many matches; by default 10")
    add("--all", action="store_true", help="also search shallow files, which are outside the trusted set")
    add("--versions", action="store_true", help="also search earlier versions of changed files, and retired files")
    add("--json", action="store_true", help="one JSON object, with the whole text of each passage")
    add_scope(parser)


def _list(arguments: Namespace) -> int:
    with open_store(arguments) as store, store.snapshot():
        entries = store.entries(arguments.status, versions=arguments.versions)
        write(json_list(map(_entry_json, entries)) if arguments.json else _table(entries, arguments.versions))
        report_outdated(store.count_outdated())
    report_empty_scope(arguments)
    return DONE


def _table(entries: "Iterable[Entry]", versions: bool) -> Iterator[str]:
    yield _COLUMNS.format("status", "kind", "bytes", "fragments", "sha256", "path")
    for entry in entries:
        notes = [f"version {entry.version}, {entry.state}"] * versions + [entry.reason] * bool(entry.reason)
        notes += [_OUTDATED] * entry.outdated
        path = shown(entry.path) + (f"  ({shown('; '.join(notes))})" if notes else "")
        counts = f"{entry.size:,}", f"{entry.fragments:,}"
        yield _COLUMNS.format(entry.status, shown(entry.kind) or "-", *counts, (entry.sha256 or "-")[:12], path)


def _entry_json(entry: "Entry") -> str:
    import msgspec

    fields = msgspec.to_builtins(entry)
    del fields["signature"], fields["key"]
    return _json(fields)


def _search(arguments: Namespace) -> int:
    import msgspec

    from unabridged.store.records import TRUSTED, Status

    query, statuses = " ".join(arguments.query), frozenset(Status) if arguments.all else TRUSTED
    with open_store(arguments) as store:
        results = store.search(query, limit=arguments.limit, statuses=statuses, versions=arguments.versions)
        report_outdated(store.count_outdated())
    if arguments.json:
        write([_json({"query": query, **msgspec.to_builtins(results)}), "\n"])
    else:
        write(map(_line, results.matches))
    if not report_empty_scope(arguments) and not arguments.json:
        report(_summary(results, arguments.all))
    return DONE if results.total else NEGATIVE


def _line(hit: "Hit") -> str:
    labels = [f"[{hit.status}]"] * (hit.status in ("provisional", "shallow"))
    labels += [f"[doubt: {cause}]" for cause in dict.fromkeys(doubt.cause for doubt in hit.doubts)]
    labels += [f"[{_OUTDATED}]"] * hit.outdated
    labels += [f"[version {hit.version}, {hit.state}]"] * (hit.state != "current")
    return shown(" ".join([f"{hit.path}:{hit.address}:", *labels, hit.excerpt])) + "\n"


def _summary(results: "Results", with_shallow: bool) -> str:
    found = f"{results.total:,} {'match' if results.total == 1 else 'matches'}"
    if len(results.matches) < results.total:
        found = f"{len(results.matches):,} of {found} shown"
    if with_shallow or not results.shallow:
        return f"{found}; {results.shallow:,} in shallow files"
    return f"{found}; {results.shallow:,} more in shallow files, which --all shows"


def _json(value: Any) -> str:
    """Bytes of a path that are not UTF-8 are written as lone surrogates (PEP 383), and control codes are escaped."""
    import json

    text = json.dumps(value, ensure_ascii=False)
    return text if text.isprintable() else json.dumps(value)
