"""The command that reads one document: whole, in windows or in chunks."""

import os
from argparse import Namespace
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import TYPE_CHECKING, Any

from unabridged.cli.arguments import Commands, add_command, add_describe, add_input, open_input
from unabridged.cli.output import DONE, NEGATIVE, json_line, report, write
from unabridged.coverage.ledger import Status
from unabridged.document.document import Document
from unabridged.errors import UsageError
from unabridged.options import MAX_CHARS, MAX_LINES
from unabridged.remote.urls import is_url
from unabridged.render.phrases import coverage_line, first_few
from unabridged.render.view import View

if TYPE_CHECKING:
    from unabridged.document.image_folder import ImageFolder

_MAX_TOKENS = 512


def add_commands(commands: Commands) -> None:
    read = add_command(
        commands,
        "read",
        _read,
        "write a document as Markdown, and say how much of it was read",
        "report.docx",
        "report.docx --changes -o report.md",
        "orders.xlsx --at 'Orders!A2:C4'",
        "report.docx --chunks --max-tokens 256",
    )
    add_input(read)
    read.add_argument("-o", "--output", metavar="FILE", help="write here, not to standard output")
    read.add_argument("--json", action="store_true", help="write JSON: the blocks and the ledger")
    read.add_argument("--all", action="store_true", help="also show boilerplate, such as repeated headers")
    read.add_argument("--changes", action="store_true", help="show both sides of tracked changes, with their authors")
    read.add_argument(
        "--formulas", action="store_true", help="show cells' formulas; with --at one cell, what that draws on"
    )
    read.add_argument("--strict", action="store_true", help="exit with 1 unless the whole document is complete")
    read.add_argument("--jobs", type=int, default=1, metavar="N", help="read a PDF's pages in N processes")
    figures = read.add_argument_group("figures")
    figures.add_argument("--images", metavar="DIR", help="write the figures to this folder, and link to them")
    add_describe(figures.add_argument)
    window = read.add_argument_group("one window, in place of the whole (each of these implies --window)")
    window.add_argument("--window", action="store_true", help="the first window")
    window.add_argument("--at", metavar="ADDRESS", help="start at p12, slide3, '#terms', L120-180 or 'Orders!A40:J60'")
    window.add_argument("--cursor", metavar="C", help="go on from the last line of an earlier window")
    window.add_argument("--max-chars", type=int, metavar="N", help=f"at most so many characters ({MAX_CHARS})")
    window.add_argument("--max-lines", type=int, metavar="N", help=f"at most so many lines ({MAX_LINES})")
    chunks = read.add_argument_group("chunks for retrieval, in place of the whole (--max-tokens implies --chunks)")
    chunks.add_argument("--chunks", action="store_true", help="write JSON Lines: an id, text and metadata to a line")
    chunks.add_argument("--max-tokens", type=int, metavar="N", help=f"at most so many in a chunk ({_MAX_TOKENS})")


def _read(arguments: Namespace) -> int:
    view = View(arguments.all, arguments.changes, arguments.formulas)
    # The cache serves a whole reading with nothing but descriptions.
    cache = (is_window(arguments) and not arguments.strict) or arguments.describe is not None
    with open_input(arguments, cache=cache, needs_path=arguments.jobs > 1) as document, _jobs(document, arguments):
        images = _image_folder(document, arguments, view)
        write(content_of(document, arguments, view), arguments.output, arguments.file)
        coverage = document.finish() if arguments.strict else document.coverage
    for notice in coverage.notices:
        report(f"note: {notice}")
    for cause, addresses in images.failures.items() if images else ():
        report(f"note: no image was written for {first_few(list(addresses), ', ')}: {cause}")
    report(coverage_line(coverage, view))
    return NEGATIVE if arguments.strict and coverage.status is not Status.COMPLETE else DONE


def _image_folder(document: Document, arguments: Namespace, view: View) -> "ImageFolder | None":
    """Have the figures written as they come out, if that is asked for."""
    if (folder := arguments.images) is None:
        return None
    from unabridged.document.image_folder import ImageFolder

    images = ImageFolder(folder, _way_to(folder, arguments.output), view, document.session.source.options.limits)
    document.session.add_figure_step(images)
    return images


def _way_to(folder: str, output: str | None) -> str:
    """The path of a folder from the one that the output file lies in, or else as it was given."""
    way = os.path.realpath(folder) if os.path.isabs(folder) else folder
    if output and output != "-" and (os.path.isfile(output) or not os.path.exists(output)):
        way = os.path.realpath(folder)
        with suppress(ValueError):  # on Windows, none leads to another drive
            way = os.path.relpath(way, os.path.realpath(os.path.dirname(output)))
    if not folder or way != way.encode(errors="replace").decode():
        raise UsageError("--images needs the name of a folder, in UTF-8. Give another.")
    return way.replace(os.sep, "/")


def _jobs(document: Document, arguments: Namespace) -> AbstractContextManager[None]:
    if arguments.jobs < 1:
        raise UsageError(f"--jobs {arguments.jobs} would read nothing. Give 1 or more.")
    if arguments.jobs == 1 or arguments.file == "-" or is_window(arguments) or document.session.has_plugin:
        return nullcontext()
    from unabridged.workers.pages import reading_ahead

    needs_pictures = arguments.images is not None or arguments.describe is not None
    path = document.session.source.file.name if is_url(arguments.file) else arguments.file
    return reading_ahead(document, path, arguments.jobs, needs_pictures=needs_pictures)


def is_window(arguments: Namespace) -> bool:
    return bool(arguments.window or window_flags(arguments))


def window_flags(arguments: Namespace) -> dict[str, Any]:
    flags = {name: getattr(arguments, name) for name in ("at", "cursor", "max_chars", "max_lines")}
    return {name: value for name, value in flags.items() if value is not None}


def content_of(document: Document, arguments: Namespace, view: View) -> Iterable[str]:
    if arguments.chunks or arguments.max_tokens is not None:
        if is_window(arguments):
            raise UsageError("chunks cover the whole document. Leave out the flags for a window, or those for chunks.")
        if view.formulas:
            raise UsageError("chunks hold values, not formulas. Leave out --formulas, or the flags for chunks.")
        return _chunk_lines(document, _MAX_TOKENS if arguments.max_tokens is None else arguments.max_tokens, view)
    if is_window(arguments):
        window = document.window(**window_flags(arguments), **view._asdict())
        return [json_line(window.to_dict()) if arguments.json else window.text]
    return document.iter_json() if arguments.json else document.iter_markdown(**view._asdict())


def _chunk_lines(document: Document, max_tokens: int, view: View) -> Iterable[str]:
    chunks = document.iter_chunks(max_tokens, all=view.all, changes=view.changes)
    return (json_line(chunk.to_dict()) for chunk in chunks)
