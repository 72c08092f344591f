"""The command that audits a text, or our own output, against its source."""

import os
import sys
from argparse import ArgumentTypeError, Namespace
from collections.abc import Iterator
from pathlib import Path

from unabridged.cli.arguments import Commands, add_command, add_credentials, add_reading, open_input
from unabridged.cli.output import DONE, NEGATIVE, REFUSED, json_line, report, write
from unabridged.errors import UnabridgedError, UsageError
from unabridged.remote.urls import is_url
from unabridged.render import escape
from unabridged.source import RemoteFile


def add_commands(commands: Commands) -> None:
    summary = "measure how much of a document a text holds, and list what it lacks, changes or invents"
    examples = "report.docx", "orders.xlsx --json --min 0.99"
    parser = add_command(commands, "check", _check, summary, *examples)
    parser.add_argument("file", metavar="SOURCE", help="the document's path or URL, or a folder; - is standard input")
    parser.add_argument(
        "text", metavar="TEXT_FILE", nargs="?", help="any tool's output (- too), or a folder; by default, our Markdown"
    )
    parser.add_argument("--min", type=_share, default=0.98, metavar="SHARE", help="exit with 1 under this (0.98)")
    parser.add_argument("--json", action="store_true", help="the whole report as JSON; for folders, one to a line")
    add_credentials(parser.add_argument)
    add_reading(parser)


def _share(text: str) -> float:
    try:
        if 0 <= float(text) <= 1:
            return float(text)
    except ValueError:
        pass
    raise ArgumentTypeError("write a share from 0 to 1, such as 0.98")


def _check(arguments: Namespace) -> int:
    from unabridged.audit import compare, wording

    if os.path.isdir(arguments.file):
        return _check_folders(arguments)
    with open_input(arguments) as document:
        found = compare(document, given_text(arguments))
        if arguments.json:
            write([json_line(found.to_dict(document.name, arguments.min))])
        else:
            ledger = wording.ledger(document.coverage) if arguments.text is None else ()
            write(escape.visible(line) + "\n" for line in [*ledger, *wording.findings(found, arguments.min)])
    return DONE if found.passes(arguments.min) else NEGATIVE


def given_text(arguments: Namespace) -> str | None:
    from unabridged.audit.comparison import read_text

    if is_url(arguments.text):
        return read_text(RemoteFile(arguments.text))
    if arguments.text != "-":
        return None if arguments.text is None else read_text(arguments.text)
    if arguments.file == "-" or sys.stdin is None:
        raise UsageError("standard input is closed, or is the source already. Name the text's file.")
    return read_text(sys.stdin.buffer)


def _check_folders(arguments: Namespace) -> int:
    from unabridged.audit import compare, folders, wording

    if arguments.text is None or not os.path.isdir(arguments.text):
        raise UsageError(f"{arguments.file} is a folder. Name the folder of texts after it, or name one file.")
    sources, texts = Path(arguments.file), Path(arguments.text)

    def left_out(path: Path) -> None:
        report(f"unabridged: {path} is not checked, since it holds credentials. Name it, or pass --credentials.")

    pairs, spare = folders.paired(sources, texts, None if arguments.credentials else left_out)
    if not pairs:
        raise UsageError(f"{sources} holds no documents. Name the folder that does.")
    statuses = [DONE]

    def lines() -> Iterator[str]:
        if not arguments.json:
            yield wording.TABLE_HEAD + "\n"
        for source, text in pairs:
            name = source.relative_to(sources).as_posix()
            try:
                with open_input(arguments, str(source), ask=False, credentials=arguments.credentials) as document:
                    found = compare(document, text or "")
            except UnabridgedError as error:
                report(f"unabridged: {error}")
                statuses.append(REFUSED)
                yield "" if arguments.json else wording.table_row(name, "refused") + "\n"
                continue
            passes = text is not None and found.passes(arguments.min)
            statuses.append(DONE if passes else NEGATIVE)
            if not arguments.json:
                yield wording.table_row(name, "pass" if passes else "fail" if text else "no text", found) + "\n"
                continue
            if text is None:
                report(f"unabridged: {source} has no text in {texts}")
            yield json_line(found.to_dict(name, arguments.min))

    write(lines())
    for text in spare:
        report(f"unabridged: {text} has no source in {sources}")
    return max(statuses)
