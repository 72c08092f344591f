"""The `store changes` command."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterator

from unabridged.cli.arguments import Commands, add_command
from unabridged.cli.output import DONE, report, write
from unabridged.cli.store_scope import add_scope, open_store, report_empty_scope, report_outdated


def add_commands(commands: Commands) -> None:
    summary = "write the chunks to upsert and to delete since a cursor, as JSON Lines"
    parser = add_command(commands, "changes", _changes, summary, "--store kb --since 0")
    parser.add_argument("--since", metavar="CURSOR", default="0", help="that of the last line you applied; 0 at first")
    add_scope(parser)


def _changes(arguments: Namespace) -> int:
    import msgspec

    from unabridged.store.export import record_line

    counts: Counter[str] = Counter()

    def lines() -> Iterator[str]:
        for change in store.changes(arguments.since):
            counts[change.op] += 1
            yield record_line(msgspec.to_builtins(change))

    with open_store(arguments) as store:
        write(lines())
        if counts["upsert"]:
            report_outdated(store.count_outdated())
    if counts or not report_empty_scope(arguments):
        report(f"{counts['upsert']:,} to upsert, {counts['delete']:,} to delete")
    return DONE
