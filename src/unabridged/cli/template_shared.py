"""What the `template` commands have in common."""

from argparse import Namespace
from pathlib import Path

from unabridged.cli.arguments import Parser
from unabridged.errors import InputError


def add_names(parser: Parser) -> None:
    add = parser.add_argument
    add("--name", action="append", default=[], help="a name that is data, such as a client's; may be repeated")
    add("--names", metavar="FILE", help="a UTF-8 file of such names, one on each line")


def given_names(arguments: Namespace) -> tuple[str, ...]:
    try:
        listed = Path(arguments.names).read_text(encoding="utf-8-sig").splitlines() if arguments.names else []
    except OSError as error:
        raise InputError(f"can't read {arguments.names}: {error.strerror}. Check the path after --names.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{arguments.names} is not UTF-8 text. Save it as that, a name on each line.") from error
    return tuple(filter(None, map(str.strip, arguments.name + listed)))


def numbered(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
