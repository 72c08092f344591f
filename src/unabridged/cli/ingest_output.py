"""What a run shows: its progress, its summary, and the backlog that it leaves."""

import dataclasses
import json
import shlex
import signal
import sys
import threading
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from unabridged.cli.output import DONE, INTERRUPTED, NEGATIVE, json_list, report, shown, write
from unabridged.cli.store_scope import open_store, report_empty_scope, report_outdated
from unabridged.coverage.tally import counted
from unabridged.ingest import Interrupted, Item, Summary
from unabridged.store import Status

_URLS_SHOWN = 5


def run_and_report(run: Callable[..., Summary], given: dict[str, Any], arguments: Namespace) -> int:
    """Call `ingest` or `retry` with a progress bar, print its summary, and return the exit status."""
    try:
        with _terminate_as_interrupt(), _progress_bar() as progress:
            summary = run(**given, progress=progress)
    except Interrupted as stop:
        summary = stop.summary
    write([json.dumps(summary.to_dict()), "\n"] if arguments.json else _summary(summary, arguments))
    report_outdated(summary.outdated)
    if summary.unconfined:
        report(f"unabridged: the workers were not kept from other files: {summary.unconfined}.")
    if summary.interrupted:
        report("unabridged: interrupted. What was committed is kept; run the same command again to go on.")
        return INTERRUPTED
    whole = summary.statuses[Status.COMPLETE] + summary.statuses[Status.EXCLUDED]
    return NEGATIVE if arguments.strict and whole < summary.files else DONE


def report_locked(items: Iterable[Item]) -> None:
    if count := sum(item.next == "password" for item in items):
        report(f"the password did not open {_files(count)}. Retry with another.")


def list_backlog(items: Iterable[Item], arguments: Namespace) -> int:
    counts: Counter[str] = Counter()

    def tallied() -> Iterator[Item]:
        for item in items:
            counts["ready" if item.ready else "waiting" if item.next else "stuck"] += 1
            yield item

    if arguments.json:
        write(json_list(json.dumps(dataclasses.asdict(item)) for item in tallied()))
    else:
        write(map(_described, tallied()))
    with open_store(arguments) as store:
        report_outdated(store.count_outdated())
    if not report_empty_scope(arguments) and not arguments.json:
        parts = [
            f"{counts['ready']:,} ready for `{_command('retry', arguments)}`",
            f"{counts['waiting']:,} waiting for you",
            f"{counts['stuck']:,} with no recipe left",
        ]
        report(f"{_files(counts.total())}: {', '.join(parts)}" if counts else "the backlog is empty")
    return DONE


def _described(item: Item) -> str:
    return f"{item.status:<7}  {shown(item.path)}\n  cause: {shown(item.cause)}\n  next:  {shown(item.advice)}\n"


def _summary(summary: Summary, arguments: Namespace) -> Iterator[str]:
    ways = {
        "read": summary.read,
        "equal to another": summary.reused,
        "unchanged": summary.unchanged,
        "improved": summary.improved,
        "retired": summary.retired,
    }
    done = ", ".join(f"{count:,} {way}" for way, count in ways.items() if count)
    yield f"{_files(summary.files)} in {summary.seconds:.1f} s{': ' * bool(done)}{done}\n"
    rules = ", ".join(f"{shown(rule)} {count:,}" for rule, count in sorted(summary.rules.items()))
    for status, count in summary.statuses.items():
        if count:
            remark = f"  ({rules})" if status is Status.EXCLUDED else ""
            yield f"  {status:<11} {count:>9,}{remark}\n"
    if count := summary.attached_credentials:
        yield f"Left out of archives and mail: {_files(count)} of credentials. --include credentials reads them.\n"
    if summary.erased:
        versions = counted(summary.erased, "stored versions")
        advice = "Export again (pages with --prune), and change secrets that others could read."
        yield f"Erased: {versions} with credentials. {advice}\n"
    if summary.stale:
        yield f"Not tried: {_files(summary.stale)} changed or gone since the run. Ingest again, with --prune.\n"
    for url, cause in sorted(summary.unreached.items())[:_URLS_SHOWN]:
        yield f"Not reached: {shown(url)}: {shown(cause)}\n"
    if count := len(summary.unreached):
        more = f" --json lists all {count:,}." * (count > _URLS_SHOWN)
        yield f"The store keeps the text that it had of what was not reached. Run the same command again.{more}\n"
    if summary.interrupted:
        return
    if summary.backlog > len(summary.unreached):
        yield f"Next: `{_command('backlog', arguments)}` says what each shallow or failed file needs.\n"
    elif summary.doubtful:
        yield f"Next: `{_command('backlog', arguments)}` says what is in doubt in {_files(summary.doubtful)}.\n"
    elif summary.trusted:
        yield f"Next: `{_command('search WORDS', arguments)}`\n"
    elif summary.rules:
        yield "Next: to read what a rule excludes, pass --include with the rule's name or a pattern.\n"


def _command(name: str, arguments: Namespace) -> str:
    words = ["--store", arguments.store]
    for flag, default in (("tenant", "default"), ("profile", "default"), ("config", None)):
        if (value := getattr(arguments, flag)) != default and (flag != "config" or name in ("backlog", "retry")):
            words += [f"--{flag}", value]
    return shown(f"unabridged store {name} {shlex.join(words)}")


def _files(count: int) -> str:
    return counted(count, "files")


@contextmanager
def _terminate_as_interrupt() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


@contextmanager
def _progress_bar() -> Iterator[Callable[[int, int | None], None] | None]:
    if not (sys.stderr and sys.stderr.isatty()):
        yield None
        return

    from rich import progress
    from rich.console import Console

    columns = (
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("files"),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
