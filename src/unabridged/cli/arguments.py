"""The arguments that commands share."""

import argparse
import dataclasses
import io
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias, get_args

from unabridged import api
from unabridged.document.document import Document
from unabridged.errors import EncryptedError, InputError, UsageError
from unabridged.limits import Limits, make_room_to_nest
from unabridged.options import NumberMode, OcrEngine, OcrMode
from unabridged.remote.urls import is_url
from unabridged.source import Input, RemoteFile

if TYPE_CHECKING:
    from unabridged.plugins import Roster

    Commands: TypeAlias = "argparse._SubParsersAction[Parser]"
else:
    Commands = argparse._SubParsersAction

#: The `add_argument` of a parser or a group.
Add = Callable[..., argparse.Action]

PASSWORD_VARIABLE = "UNABRIDGED_PASSWORD"
_PROMPTS = 3


class Parser(argparse.ArgumentParser):
    """An argument parser that raises `UsageError`, and starts fast.

    Each `add_argument` makes a formatter, so the terminal's width, which takes imports, is asked only for help.
    """

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings, formatter_class=partial(argparse.HelpFormatter, width=80))

    def format_help(self) -> str:
        self.formatter_class = argparse.RawDescriptionHelpFormatter
        return super().format_help()

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. See `{self.prog} --help`.")


def add_command(
    commands: Commands, name: str, run: Callable[[argparse.Namespace], int] | None, summary: str, *examples: str
) -> Parser:
    """Add a command. `run` is None for one that only groups others."""
    parser = commands.add_parser(
        name,
        help=summary,
        description=summary[0].upper() + summary[1:] + ".",
        epilog="examples:\n"
        + "\n".join(f"  {commands._prog_prefix} {name} {example}".rstrip() for example in examples),
    )
    parser.set_defaults(run=run, parser=parser)
    return parser


def add_group(commands: Commands, name: str, summary: str, *examples: str) -> Commands:
    """Add a command that only holds others."""
    parser = add_command(commands, name, None, summary, *examples)
    return parser.add_subparsers(title="commands", metavar="COMMAND", required=True)


def add_input(parser: Parser) -> None:
    parser.add_argument("file", metavar="FILE", help="the document's path or URL; - is standard input")
    add_reading(parser)


def add_reading(parser: Parser) -> None:
    parser.set_defaults(describe=None)
    group = parser.add_argument_group("how to read it")
    group.add_argument("--type", metavar="KIND", help="read it as this kind, whatever its bytes say")
    group.add_argument("--encoding", metavar="NAME", help="a text file's encoding, in place of the guess")
    group.add_argument("--password", help=f"of an encrypted file; by default ${PASSWORD_VARIABLE}, or a prompt")
    group.add_argument("--docs-only", action="store_true", help="of source code, only the docstrings and comments")
    add_numbers(group.add_argument)
    add_ocr(group.add_argument)
    add_ocr_choices(group.add_argument)
    group.add_argument("--no-cache", action="store_true", help="neither use nor fill the cache on disk")
    add_limit(group.add_argument)
    add_readers(group.add_argument)


def add_readers(add: Add) -> None:
    add("--reader", metavar="NAME[@VERSION]", help="read with this reader, and never with another")
    add("--config", metavar="FILE", help="the file that approves plug-in readers, in place of your own")


def add_numbers(add: Add) -> None:
    meaning = "exact keeps every digit of a sheet's numbers; shown rounds and groups them as the sheet does"
    add("--numbers", choices=get_args(NumberMode), default="exact", metavar="MODE", help=meaning)


def add_credentials(add: Add) -> None:
    add("--credentials", action="store_true", help="in folders, also read .env files, private keys and the like")


def add_ocr(add: Add) -> None:
    add("--ocr", choices=get_args(OcrMode), default="auto", metavar="MODE", help="auto, off or force")


def add_ocr_choices(add: Add) -> None:
    add("--ocr-lang", metavar="CODES", help="the languages of scans, as in deu+eng; by default eng")
    meaning = "tesseract or rapidocr; by default the first of them that is installed"
    add("--ocr-engine", choices=get_args(OcrEngine), metavar="NAME", help=meaning)


def add_describe(add: Add) -> None:
    add("--describe", metavar="MODEL", help="send the figures to this vision model at $OPENAI_BASE_URL, for its words")


def add_limit(add: Add) -> None:
    add("--limit", type=_limit, action="append", default=[], metavar="NAME=N", help="change a limit; may be repeated")


def open_input(
    arguments: argparse.Namespace,
    file: str | None = None,
    *,
    ask: bool = True,
    cache: bool = True,
    credentials: bool = True,
    needs_path: bool = False,
) -> Document:
    """Open FILE, or `file`, as the flags say. With `ask`, a person at a terminal is asked for a needed password.

    `needs_path` is that of a `RemoteFile`.
    """
    file = arguments.file if file is None else file
    if file == "-" and sys.stdin is None:
        raise InputError("standard input is closed. Pipe the document in, or name a file.")
    if file == "-" and not _has_input():
        raise InputError("standard input is empty. Pipe the document in, or name a file.")
    password = arguments.password or os.environ.get(PASSWORD_VARIABLE)
    at_terminal = all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))
    can_ask = ask and at_terminal and not password and file != "-"
    given = RemoteFile(file, needs_path=needs_path) if is_url(file) else file
    opened = partial(_open, arguments, given, cache and not arguments.no_cache, credentials)
    for asked in range(_PROMPTS if can_ask else 0):
        try:
            with ExitStack() as exits:
                document = exits.enter_context(opened(password))
                document.session.check_password()
                exits.pop_all()
                return document
        except EncryptedError:
            if not (password := _ask("Wrong password. Try again: " if asked else "Password: ")):
                break
    return opened(password)


def roster_of(arguments: argparse.Namespace) -> "Roster | None":
    """The approved readers. They are looked up once, however many files the command opens."""
    if "roster" not in arguments:
        arguments.roster = api.roster_for(arguments.config, arguments.reader)
    roster: Roster | None = arguments.roster
    return roster


def _has_input() -> bool:
    stream = sys.stdin.buffer
    return not isinstance(stream, io.BufferedReader) or bool(stream.peek(1))


def _ask(prompt: str) -> str | None:
    import getpass

    try:
        return getpass.getpass(prompt) or None
    except EOFError:
        return None


def _open(arguments: argparse.Namespace, file: Input, cache: bool, credentials: bool, password: str | None) -> Document:
    limits = Limits(**dict(arguments.limit))
    make_room_to_nest(limits)
    return api.open(
        sys.stdin.buffer if file == "-" else file,
        ocr=arguments.ocr,
        ocr_lang=arguments.ocr_lang,
        ocr_engine=arguments.ocr_engine,
        password=password,
        encoding=arguments.encoding,
        type=arguments.type,
        docs_only=arguments.docs_only,
        numbers=arguments.numbers,
        limits=limits,
        credentials=credentials,
        cache=cache,
        reader=arguments.reader,
        config=roster_of(arguments),
        describe=arguments.describe,
    )


def _limit(text: str) -> tuple[str, int]:
    name, _, value = text.partition("=")
    names = [field.name for field in dataclasses.fields(Limits)]
    if name not in names or not value.isdecimal():
        raise argparse.ArgumentTypeError(f"write NAME=N with a whole number, and a name among {', '.join(names)}")
    return name, int(value)
