"""The flags that name a store and a scope in it, and the warnings that `ingest` and `store` share."""

from argparse import Namespace
from typing import TYPE_CHECKING

from unabridged.cli.arguments import Parser
from unabridged.cli.output import report
from unabridged.coverage.tally import counted

if TYPE_CHECKING:
    from unabridged.store import Store


def add_scope(parser: Parser) -> None:
    add = parser.add_argument_group("which store").add_argument
    add("--store", metavar="DIR", required=True, help="the store's folder")
    add("--tenant", metavar="NAME", default="default", help="whose documents; nothing is seen of another's")
    add("--profile", metavar="NAME", default="default", help="which of the tenant's separate collections")


def open_store(arguments: Namespace) -> "Store":
    from unabridged.store import Scope, Store

    return Store.open(arguments.store, Scope(arguments.tenant, arguments.profile))


def report_outdated(count: int) -> None:
    if count:
        cause = f"an older version read {counted(count, 'files')}, whose text and status may be wrong"
        report(f"{cause}. Run `unabridged ingest` again, with --prune if any are gone.")


def report_empty_scope(arguments: Namespace) -> bool:
    """Warn and return True if the scope has no files, so that a forgotten --tenant does not look like no match."""
    with open_store(arguments) as store:
        if empty := not any(store.entries(versions=True)):
            scope = f"tenant {store.scope.tenant} and profile {store.scope.profile}"
            report(f"the store has no files for {scope}. Check --tenant and --profile, or ingest some.")
    return empty
