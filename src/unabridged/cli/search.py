"""The command that ranks the passages of files and folders for a question."""

import os
from argparse import Namespace
from typing import TYPE_CHECKING

from unabridged import api
from unabridged.cli.arguments import Commands, add_command, add_credentials, add_describe, add_reading, open_input
from unabridged.cli.find import check_reading
from unabridged.cli.output import DONE, NEGATIVE, REFUSED, json_line, report, write
from unabridged.coverage.tally import counted
from unabridged.document.document import Document
from unabridged.find.files import File
from unabridged.render.view import View

if TYPE_CHECKING:
    from unabridged.retrieval.hits import Hits


def add_commands(commands: Commands) -> None:
    summary = "ask a question of documents and folders, and give the passages that best answer it"
    examples = "'When are carriers paid?' report.docx", "'pallets at the quay' . --kind xlsx --limit 3 --json"
    parser = add_command(commands, "search", _search, summary, *examples)
    parser.add_argument("question", metavar="QUESTION", help='in plain words; a "quoted phrase" comes first')
    parser.add_argument("paths", metavar="PATH", nargs="+", help="a file or a folder; - is standard input")
    add = parser.add_argument_group("what is searched").add_argument
    add("--path", metavar="GLOB", action="append", help="only files whose path ends so; may be repeated")
    add("--kind", metavar="KIND", action="append", help="only files of this kind, such as pdf; may be repeated")
    add("--all", action="store_true", help="also search boilerplate, such as repeated headers")
    add("--changes", action="store_true", help="also search deleted text")
    add_credentials(add)
    add_describe(add)
    add_reading(parser)
    # `--limit N` is the number of hits, as in `store search`. `--limit NAME=N` stays the reading flag.
    reading_limit = parser._option_string_actions["--limit"].type
    assert callable(reading_limit)
    add = parser.add_argument_group("what is written", conflict_handler="resolve").add_argument
    add(
        "--limit",
        type=lambda text: int(text) if text.isdecimal() else reading_limit(text),
        action="append",
        default=[],
        metavar="N",
        help="at most so many passages, by default 5; or NAME=N, to change a limit on reading",
    )
    add("--json", action="store_true", help="the hits, and what was not searched, as JSON")
    add("-q", "--quiet", action="store_true", help="nothing: the exit status answers")


def _search(arguments: Namespace) -> int:
    from unabridged.retrieval.filters import Filter

    limit = [5, *(each for each in arguments.limit if isinstance(each, int))][-1]
    arguments.limit = [each for each in arguments.limit if not isinstance(each, int)]
    check_reading(arguments)

    def opened(file: File) -> Document:
        credentials = arguments.credentials or not file.in_folder
        is_alone = len(arguments.paths) == 1 and not file.in_folder
        return open_input(arguments, file.given, ask=is_alone, credentials=credentials)

    wanted, view = Filter(arguments.path, arguments.kind), View(arguments.all, arguments.changes)
    hits = api.search_paths(arguments.question, arguments.paths, opened, limit, wanted, view, arguments.credentials)
    if arguments.quiet and hits.total:
        return DONE
    if not arguments.quiet:
        _write(hits, as_json=arguments.json)
    for each in hits.unsearched:
        if each.failed or not (arguments.json or arguments.quiet):
            report(f"{'unabridged' if each.failed else 'not searched'}: {each}")
    return REFUSED if any(each.failed for each in hits.unsearched) else DONE if hits.total else NEGATIVE


def _write(hits: "Hits", *, as_json: bool) -> None:
    from unabridged.retrieval.text import hit_text

    if as_json:
        record = hits.to_dict()
        for each in [*(hit["metadata"] for hit in record["hits"]), *record["unsearched"]]:
            each["source"] = os.fsencode(each["source"]).decode(errors="replace")
        write([json_line(record)])
    else:
        write(["\n".join(map(hit_text, hits))])
        matching = f"{counted(hits.total, 'passages')} with a word of the question"
        report(f"{len(hits):,} shown of {matching}, in {counted(hits.files, 'files')} searched")
