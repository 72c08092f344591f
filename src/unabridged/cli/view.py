"""The command that writes source and text side by side as a web page."""

import os
from argparse import Namespace

from unabridged.cli.arguments import Commands, add_command, add_reading, open_input
from unabridged.cli.check import given_text
from unabridged.cli.output import DONE, report, write
from unabridged.errors import UsageError
from unabridged.remote.urls import identity, is_url
from unabridged.render.phrases import coverage_line
from unabridged.render.view import View


def add_commands(commands: Commands) -> None:
    summary = "write a web page with the source beside its text, and the losses marked"
    parser = add_command(commands, "view", _view, summary, "report.docx -o report.html", "orders.xlsx -o orders.html")
    add = parser.add_argument
    add("file", metavar="SOURCE", help="the document; - is standard input")
    add("text", metavar="TEXT_FILE", nargs="?", help="another tool's text of it, in place of our Markdown")
    add("-o", "--output", metavar="PAGE.html", required=True, help="write here; - is standard output")
    add_reading(parser)


def _view(arguments: Namespace) -> int:
    from unabridged.viewer import view

    text = given_text(arguments)
    is_file = text is not None and arguments.text != "-" and not is_url(arguments.text)
    if is_file and os.path.exists(arguments.output) and os.path.samefile(arguments.text, arguments.output):
        raise UsageError(f"{arguments.output} is a file being read. Name another for the output.")
    name = os.path.basename(identity(arguments.text or ""))
    with open_input(arguments) as document:
        write(view(document, text, name), arguments.output, arguments.file)
        report(("" if text is None else "the source is ") + coverage_line(document.coverage, View()))
    return DONE
