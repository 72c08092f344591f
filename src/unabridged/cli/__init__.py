"""The command line: parse arguments, call the API, print."""

import atexit
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, NoReturn

from unabridged.cli import ocr_progress
from unabridged.cli.output import INTERRUPTED, REFUSED, report
from unabridged.collector import relax_collector
from unabridged.errors import UnabridgedError, UsageError
from unabridged.version import __version__

if TYPE_CHECKING:
    from unabridged.cli.arguments import Parser

#: Each adds the command of its name, and may add others.
_MODULES = (
    "read",
    "outline",
    "find",
    "search",
    "query",
    "check",
    "view",
    "ingest",
    "store",
    "readers",
    "template",
    "mcp",
    "serve",
)


def build_parser(command: str = "") -> "Parser":
    """The parser of the arguments. For a `command` that has a module of its own, no other is imported."""
    from unabridged.cli.arguments import Parser  # it imports the library, so it waits until the collector is tuned

    parser = Parser(prog="unabridged", description="Read any document, and prove how much of it was read.")
    parser.add_argument("--version", action="version", version=f"unabridged {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in [command] if command in _MODULES else _MODULES:
        import_module(f"{__name__}.{name}").add_commands(commands)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and give its exit status."""
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        parsed = _parsed(arguments)
        with ocr_progress.shown(in_whole_lines=not getattr(parsed, "json", False)):
            status: int = parsed.run(parsed)
        return status
    except UnabridgedError as error:
        report(f"unabridged: {_without_credentials(str(error), arguments)}")
        return REFUSED
    except BrokenPipeError:
        return 0
    except KeyboardInterrupt:
        return INTERRUPTED


def _without_credentials(message: str, arguments: Sequence[str]) -> str:
    """A message in which each URL among the arguments is replaced by its identity, as a usage error may quote it."""
    from unabridged.remote.urls import identity

    for argument in sorted(arguments, key=len, reverse=True):
        value = argument.partition("=")[2] if argument.startswith("-") else argument
        if value not in (safe := identity(value)):
            message = message.replace(value, safe)
    return message


def _parsed(arguments: Sequence[str]) -> Namespace:
    first = arguments[0] if arguments else ""
    if "." in first and not first.startswith("-"):
        raise UsageError(f"a command comes first, as in `unabridged read {first}`. See `unabridged --help`.")
    parsed, unknown = build_parser(first).parse_known_args(arguments)
    if unknown:
        parsed.parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    for name in ("store", "output", "out", "images"):
        if isinstance(place := getattr(parsed, name, None), str) and ":/" in place:
            from unabridged.store.local import check_local

            check_local(place, "a store" if name == "store" else f"--{name}")
    return parsed


def program() -> NoReturn:
    """The entry point: `main`, for a process that does nothing else."""
    relax_collector()
    statuses: list[int] = []
    atexit.register(_leave, statuses)  # before any other, so that it runs after them
    statuses.append(main())
    sys.exit(statuses[0])


def _leave(statuses: Sequence[int]) -> None:
    """Exit at once. Python would take every module apart, which is a twentieth of the time for a small file."""
    with suppress(OSError, ValueError):
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
        if statuses:
            os._exit(statuses[0])
