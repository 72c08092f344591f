"""The command line: parse arguments, call the API, print."""

from collections.abc import Sequence

from unabridged.cli import check, find, ingest, mcp, read, readers, store, template, view
from unabridged.cli.arguments import Parser
from unabridged.cli.output import REFUSED, report
from unabridged.errors import UnabridgedError
from unabridged.version import __version__

_INTERRUPTED = 130


def build_parser() -> Parser:
    parser = Parser(prog="unabridged", description="Read any document, and prove how much of it was read.")
    parser.add_argument("--version", action="version", version=f"unabridged {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (read, find, check, view, ingest, store, readers, template, mcp):
        module.add_commands(commands)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        parsed = build_parser().parse_args(arguments)
        status: int = parsed.run(parsed)
        return status
    except UnabridgedError as error:
        report(f"unabridged: {error}")
        return REFUSED
    except BrokenPipeError:
        return 0
    except KeyboardInterrupt:
        return _INTERRUPTED
