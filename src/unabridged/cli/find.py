"""The command that searches files and folders, with the habits of grep."""

import os
import re
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from unabridged.cli.arguments import (
    Commands,
    Parser,
    add_command,
    add_credentials,
    add_describe,
    add_reading,
    open_input,
    roster_of,
)
from unabridged.cli.output import DONE, NEGATIVE, REFUSED, report, write
from unabridged.errors import UsageError
from unabridged.find import files
from unabridged.find.files import File, Skipped
from unabridged.render import escape

if TYPE_CHECKING:
    from unabridged.find import Match, Matches

# The colours of GNU grep, as SGR codes.
_PATH, _ADDRESS, _FOUND = "35", "32", "1;31"


def add_commands(commands: Commands) -> None:
    summary = "find a phrase in documents and folders, and give the address of each match"
    examples = "'thirty days' report.docx", "-E 'quay|hill' -m 5 orders.xlsx", "-l pallets . --include '*.docx'"
    parser = add_command(commands, "find", _find, summary, *examples)
    parser.usage = "%(prog)s [options] PATTERN [PATH ...]"
    # Optional by `nargs`, both would be settled at the first option, which could then not stand between them.
    pattern = parser.add_argument("pattern", metavar="PATTERN", help="its case, accents and line breaks do not matter")
    paths = parser.add_argument("paths", metavar="PATH", nargs="+", help="a file or a folder; - is standard input")
    pattern.required = paths.required = False
    _add_matching(parser)
    _add_output(parser)
    add_reading(parser)


def _add_matching(parser: Parser) -> None:
    add = parser.add_argument_group("what matches").add_argument
    add("-e", dest="patterns", metavar="PATTERN", action="append", help="in place of PATTERN; may be repeated")
    add("-E", "--regex", action="store_true", help="the pattern is a regular expression, in Python's syntax")
    add("-F", dest="regex", action="store_false", default=False, help="the pattern is plain text (the default)")
    add("-w", "--word", action="store_true", help="only whole words")
    add("-s", "--case-sensitive", action="store_true", help="tell capitals from small letters")
    add("-i", dest="case_sensitive", action="store_false", default=False, help="ignore case (the default)")
    add("--all", action="store_true", help="also search boilerplate, such as repeated headers")
    add("--changes", action="store_true", help="also search deleted text")
    add("-r", dest="recursive", action="store_true", help="without a PATH, search the working folder")
    add("--include", metavar="GLOB", action="append", default=[], help="in folders, only files with such a name")
    add("--exclude", metavar="GLOB", action="append", default=[], help="in folders, no files with such a name")
    add_credentials(add)
    add_describe(add)


def _add_output(parser: Parser) -> None:
    group = parser.add_argument_group("what is written", conflict_handler="resolve")  # for -h
    add = group.add_argument
    add("-m", "--max-count", type=int, metavar="N", help="at most so many matches of each file")
    add("-H", dest="names", action="store_true", default=None, help="start lines with the path, even for one file")
    add("-h", dest="names", action="store_false", default=None, help="leave out the path")
    add("-n", dest="line_numbers", action="store_true", help="changes nothing: every line has its address")
    add("-l", dest="form", action="store_const", const="with", help="only the paths of files with a match")
    add("-L", dest="form", action="store_const", const="without", help="only the paths of files without one")
    add("-c", "--count", dest="form", action="store_const", const="count", help="only each file's number of matches")
    add("--json", dest="form", action="store_const", const="json", help="a line of JSON for each file")
    add("-q", "--quiet", action="store_true", help="nothing: the exit status answers")


def _find(arguments: Namespace) -> int:
    from unabridged.find.query import Query

    _settle(arguments)
    Query(arguments.pattern, arguments.regex, arguments.case_sensitive, arguments.word)  # fails before any file is read
    check_reading(arguments)
    found = False
    failures: list[Skipped] = []

    def skip(skipped: Skipped) -> None:
        failures.extend([skipped] * skipped.failed)
        report(f"{'unabridged' if skipped.failed else 'not searched'}: {skipped.message}")

    def takes(file: Path) -> bool:
        return files.matches(file.name, arguments.include or ["*"]) and not files.matches(file.name, arguments.exclude)

    asked = files.credentials_asked(arguments.credentials, arguments.include)
    for file in files.files_to_search(arguments.paths, takes, asked, skip):
        if (matches := files.attempt(partial(_search, arguments), file, skip)) is None:
            continue
        found = found or bool(matches)
        if arguments.quiet and found:
            return DONE
        if not arguments.quiet:
            write(line + "\n" for line in _FORMS[arguments.form](file, matches, arguments))
            for remark in _remarks(matches, arguments):
                report(f"{file.name}: {remark}")
    return REFUSED if failures else DONE if found else NEGATIVE


def check_reading(arguments: Namespace) -> None:
    """Fail, before any file is read, on a bad config or a model that can't be called."""
    roster_of(arguments)
    if arguments.describe is not None:
        from unabridged.document.endpoint import Endpoint

        Endpoint(arguments.describe, 0)


def _settle(arguments: Namespace) -> None:
    """Leave one pattern, at least one path, and whether lines start with the path."""
    operands = [] if arguments.pattern is None else [arguments.pattern, *(arguments.paths or ())]
    patterns, paths = (arguments.patterns, operands) if arguments.patterns else (operands[:1], operands[1:])
    if not patterns or not (paths or arguments.recursive or (sys.stdin and not sys.stdin.isatty())):
        raise UsageError("give a pattern, then the files or folders to search. See `unabridged find --help`.")
    if (arguments.max_count or 0) < 0:
        raise UsageError("-m takes a whole number, 0 or more.")
    if len(patterns) > 1 and not arguments.regex:
        patterns, arguments.regex = [" ".join(map(re.escape, pattern.split())) for pattern in patterns], True
    arguments.pattern = "|".join(patterns)
    arguments.paths = paths or ["." if arguments.recursive else "-"]
    arguments.many = len(arguments.paths) > 1 or os.path.isdir(arguments.paths[0])
    arguments.names = arguments.many if arguments.names is None else arguments.names


def _search(arguments: Namespace, file: File) -> "Matches":
    from unabridged.find import Matches

    if file.is_empty:
        return Matches((), 0)
    shows_matches = arguments.form in (None, "json") and not arguments.quiet
    credentials = arguments.credentials or not file.in_folder
    with open_input(arguments, file.given, ask=not arguments.many, credentials=credentials) as document:
        return document.find(
            arguments.pattern,
            regex=arguments.regex,
            limit=arguments.max_count if shows_matches else 0,
            all=arguments.all,
            changes=arguments.changes,
            case_sensitive=arguments.case_sensitive,
            whole_words=arguments.word,
        )


def _remarks(matches: "Matches", arguments: Namespace) -> list[str]:
    if arguments.form == "json":
        return []
    cut = arguments.form is None and len(matches) < matches.total
    return [f"{len(matches):,} of {matches.total:,} matches shown"] * cut + matches.remarks()


def _lines(file: File, matches: "Matches", arguments: Namespace) -> Iterator[str]:
    """Matches that would give the same line share it."""
    colour = bool(sys.stdout and sys.stdout.isatty()) and not os.environ.get("NO_COLOR")
    paint = _painted if colour and os.environ.get("TERM") != "dumb" else lambda text, code: text
    lead = paint(file.name, _PATH) + ":" if arguments.names else ""
    for _, alike in groupby(matches, lambda match: (match.address, match.snippet, match.role)):
        match, *others = alike
        pieces = [lead + paint(escape.visible(match.address), _ADDRESS) + ":", match.tags]
        cells = "; ".join(f"{name}: {text}" for name, text in reversed(match.cells.items()))
        row = f"({cells})" if match.row != match.header else ""
        yield " ".join(filter(None, [*pieces, _highlighted([match, *others], paint), row]))


def _highlighted(alike: "list[Match]", paint: Callable[[str, str], str]) -> str:
    text, pieces, at = alike[0].snippet, [], 0
    for match in alike:
        if match.start >= at:
            pieces += [text[at : match.start], paint(text[match.start : match.end], _FOUND)]
            at = match.end
    return "".join(pieces) + text[at:]


def _painted(text: str, code: str) -> str:
    return f"\x1b[{code}m{text}\x1b[0m"


def _count(file: File, matches: "Matches", arguments: Namespace) -> Iterator[str]:
    count = matches.total if arguments.max_count is None else min(matches.total, arguments.max_count)
    yield f"{file.name}:{count}" if arguments.names else str(count)


def _json(file: File, matches: "Matches", arguments: Namespace) -> Iterator[str]:
    from unabridged.render.json import dumps

    yield dumps(matches.to_dict(os.fsencode(file.path).decode(errors="replace")))


_FORMS: "dict[str | None, Callable[[File, Matches, Namespace], Iterator[str] | list[str]]]" = {
    None: _lines,
    "with": lambda file, matches, arguments: [file.name] if matches else [],
    "without": lambda file, matches, arguments: [] if matches else [file.name],
    "count": _count,
    "json": _json,
}
