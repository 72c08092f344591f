"""The `store purge` command."""

from argparse import Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from unabridged.cli.arguments import Commands, add_command
from unabridged.cli.output import DONE, NEGATIVE, report, shown, write
from unabridged.cli.store_scope import add_scope, report_empty_scope
from unabridged.coverage.tally import counted

if TYPE_CHECKING:
    from unabridged.store.purge import PurgeReport


def add_purge(commands: Commands) -> None:
    examples = "docs --store kb --dry-run", "docs/report.docx --store kb", "--history --store kb"
    parser = add_command(commands, "purge", _purge, "erase files from a store, or drop earlier versions", *examples)
    add = parser.add_argument
    add("paths", metavar="PATH", nargs="*", help="a file, folder or URL in the store; it need not exist any more")
    add("--history", action="store_true", help="only superseded and retired versions; without PATH, of all files")
    add("--dry-run", action="store_true", help="say what would go, and change nothing")
    add("--json", action="store_true", help="the report as JSON")
    add_scope(parser)


def _purge(arguments: Namespace) -> int:
    import json

    import msgspec

    from unabridged.store import Scope, Store

    scope = Scope(arguments.tenant, arguments.profile)
    with Store.open(arguments.store, scope, upgrade=not arguments.dry_run) as store:
        is_empty = not any(store.entries(versions=True))
        purged = store.purge(arguments.paths, history=arguments.history, dry_run=arguments.dry_run)
    write([json.dumps(msgspec.to_builtins(purged)), "\n"] if arguments.json else _lines(purged))
    if is_empty and not (arguments.paths or arguments.dry_run):
        report_empty_scope(arguments)
    for note in _notes(purged, arguments.history):
        report(shown(note))
    return NEGATIVE if purged.unfinished else DONE


def _lines(purged: "PurgeReport") -> Iterator[str]:
    for file in purged.files:
        yield f"{'would purge' if purged.dry_run else 'purged'} {shown(_named(file.path, file.versions))}\n"


def _named(path: str, versions: list[int]) -> str:
    return f"{path} (version{'s' * (len(versions) > 1)} {', '.join(map(str, versions))})"


def _notes(purged: "PurgeReport", history: bool) -> Iterator[str]:
    from unabridged.render.phrases import first_few

    for shared in purged.shared:
        stays = f"the text of {first_few(list(map(_named, shared.paths, shared.versions)), ', ')} stays"
        if holders := [f"{each.path} (version {each.version}, {each.state})" for each in shared.holders]:
            yield f"{stays}, since the same bytes are held by {', '.join(holders)}."
        if shared.other_scopes:
            yield f"{stays}, since another tenant or profile holds the same bytes."
    if purged.files and not history:
        if present := [file.path for file in purged.files if file.source_exists]:
            yield f"still on disk, where the next ingest would read it again: {first_few(present, ', ')}"
        if remote := [file.path for file in purged.files if file.source_exists is None]:
            yield f"if still on its server, the next ingest would read it again: {first_few(remote, ', ')}"
        yield (
            "earlier exports, backups and the cache of `read` are not touched. "
            "Export again, and add --prune for landing pages."
        )
    versions = counted(sum(len(file.versions) for file in purged.files), "versions")
    amount = f"{versions} of {counted(len(purged.files), 'files')}, and {counted(purged.fragments, 'fragments')}"
    if purged.dry_run:
        yield f"would purge {amount}; nothing was changed"
    elif purged.unfinished:
        if purged.files:
            yield f"no longer listed: {amount}"
        yield f"not finished: the text may still be in the store's folder, since {purged.unfinished.cause}"
        yield "run the same command again to finish."
    else:
        outcome = f"purged {amount}" if purged.files or purged.readings else "finished: nothing is left to purge"
        yield f"{outcome}; the store had {purged.bytes_before:,} bytes, and has {purged.bytes_after:,}"
