"""The `ingest` command, and `store backlog` and `store retry`."""

import os
import re
from argparse import ArgumentTypeError, Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from unabridged.cli.arguments import (
    PASSWORD_VARIABLE,
    Add,
    Commands,
    Parser,
    add_command,
    add_limit,
    add_numbers,
    add_ocr,
    add_ocr_choices,
)
from unabridged.cli.output import DONE, NEGATIVE
from unabridged.cli.store_scope import add_scope, report_empty_scope
from unabridged.limits import Limits

if TYPE_CHECKING:
    from unabridged.ingest import Item

_SIZE = re.compile(r"(\d{1,18}(?:\.\d+)?) ?(?:([kmgt])(?:i?b)?)?", re.IGNORECASE)
_CONFIG = "a TOML file with the approved readers and the rules; by default the user's own"


def add_commands(commands: Commands) -> None:
    summary = "read files and folders into a searchable store, with a record of how complete each is"
    examples = "docs --store kb", "docs --store kb --prune --exclude 'drafts/' --ocr off --json"
    parser = add_command(commands, "ingest", _ingest, summary, *examples)
    parser.add_argument(
        "paths", metavar="PATH", nargs="+", help="a file, a folder with all that is in it, a URL or a prefix"
    )
    add_scope(parser)
    add = parser.add_argument_group("which files").add_argument
    repeated: dict[str, Any] = {"action": "append", "default": [], "metavar": "PATTERN"}
    add("--exclude", **repeated, help="also leave out what matches, as in '*.log' or 'drafts/'; may be repeated")
    add("--include", **repeated, help="read what matches though a rule excludes it, or name a rule to switch it off")
    add("--prune", action="store_true", help="retire the files under the PATHs that were deleted")
    add("--force", action="store_true", help="prune even a folder that looks like an empty mount point")
    add = parser.add_argument_group("how to read them").add_argument
    add("--reader", metavar="NAME[@VERSION]", help="read every file with this reader, and never with another")
    add("--whole-code", action="store_true", help="of source code everything, not only docstrings and comments")
    add("--all", action="store_true", help="also store what is set aside, such as boilerplate")
    add_numbers(add)
    add_ocr(add)
    _add_reading(add)
    _add_running(parser, "60 and 5 more for each MiB. OCR adds to either by the page", "4G")


def add_store_commands(subcommands: Commands) -> None:
    summary = "list the shallow, failed and doubtful files, each with its cause and the next recipe to try"
    parser = add_command(subcommands, "backlog", _backlog, summary, "--store kb", "docs --store kb --json")
    parser.add_argument("paths", metavar="PATH", nargs="*", help="only this file, or those in this folder")
    parser.add_argument("--config", metavar="FILE", help=_CONFIG)
    parser.add_argument("--json", action="store_true", help="a JSON list")
    add_scope(parser)

    summary = "try the next recipes on the backlog, and keep the better results"
    examples = "--store kb", "docs/report.docx --store kb --password secret"
    parser = add_command(subcommands, "retry", _retry, summary, *examples)
    parser.add_argument("paths", metavar="PATH", nargs="*", help="only this file, or those in this folder")
    add_scope(parser)
    add = parser.add_argument_group("what a file gets if it lacked it").add_argument
    add("--ocr", choices=("auto", "off"), default="auto", metavar="MODE", help="auto, or off to leave OCR for later")
    _add_reading(add)
    _add_running(parser, "up to four times what it had", "up to twice what it had")


def _add_reading(add: Add) -> None:
    add_ocr_choices(add)
    add("--password", help=f"of encrypted files; by default ${PASSWORD_VARIABLE}. It is never stored")
    add("--encoding", metavar="NAME", help="of text files, in place of the guess")
    add_limit(add)
    add("--config", metavar="FILE", help=_CONFIG)


def _add_running(parser: Parser, timeout: str, memory: str) -> None:
    add = parser.add_argument_group("how to run").add_argument
    add("--jobs", type=int, metavar="N", help="how many files to read at once; by default one for each core")
    add("--timeout", type=float, metavar="SECONDS", help=f"for one file; by default {timeout}")
    add("--memory", type=_size, metavar="SIZE", help=f"for one file, as in 512M or 2G; by default {memory}")
    add("--scheduler", metavar="ADDRESS", help="read on the Dask cluster with this scheduler")
    add("--json", action="store_true", help="the summary as one JSON object")
    add("--strict", action="store_true", help="exit with 1 unless every file is complete or excluded")


def _size(text: str) -> int:
    if not (match := _SIZE.fullmatch(text)):
        raise ArgumentTypeError("write a size such as 512M or 2G; a bare number counts MiB")
    return int(float(match[1]) * (1 << 10 * ("kmgt".index((match[2] or "m").lower()) + 1)))


def _shared(arguments: Namespace) -> dict[str, Any]:
    names = "store", "paths", "tenant", "profile", "config", "ocr_lang", "ocr_engine", "encoding", "jobs"
    given = {name: getattr(arguments, name) for name in (*names, "timeout", "memory", "scheduler")}
    given["password"] = arguments.password or os.environ.get(PASSWORD_VARIABLE)
    return {name: value for name, value in given.items() if value is not None}


def _ingest(arguments: Namespace) -> int:
    from unabridged.cli.ingest_output import run_and_report
    from unabridged.ingest import ingest

    names = "prune", "force", "exclude", "include", "reader", "all", "numbers", "ocr"
    given = {name: getattr(arguments, name) for name in names}
    given |= {"limits": Limits(**dict(arguments.limit)), "docs_only": not arguments.whole_code}
    return run_and_report(ingest, _shared(arguments) | given, arguments)


def _retry(arguments: Namespace) -> int:
    from unabridged.cli.ingest_output import report_locked, run_and_report
    from unabridged.ingest import retry

    given = _shared(arguments) | {"limits": dict(arguments.limit), "ocr": arguments.ocr != "off"}
    status = run_and_report(retry, given, arguments)
    if status in (DONE, NEGATIVE) and not report_empty_scope(arguments) and given.get("password"):
        report_locked(_items(arguments))
    return status


def _backlog(arguments: Namespace) -> int:
    from unabridged.cli.ingest_output import list_backlog

    return list_backlog(_items(arguments), arguments)


def _items(arguments: Namespace) -> "Iterator[Item]":
    from unabridged.ingest import backlog

    given = {name: getattr(arguments, name) for name in ("store", "paths", "tenant", "profile", "config")}
    return backlog(**given)
