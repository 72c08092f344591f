"""`read` and `check` as the HTTP service runs them. Their options and their output come from the commands' own code."""

import inspect
from argparse import Action, Namespace
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO, Any

import msgspec

from unabridged import api
from unabridged.cli import check, read
from unabridged.cli.arguments import Parser
from unabridged.cli.output import json_line
from unabridged.coverage.ledger import Coverage
from unabridged.document.document import Document
from unabridged.errors import UsageError
from unabridged.limits import make_room_to_nest
from unabridged.model import OmissionCode
from unabridged.render import schema
from unabridged.render.json import dumps
from unabridged.render.phrases import coverage_sentences
from unabridged.render.view import View
from unabridged.service.commands import JSON, JSON_LINES, MARKDOWN, Command, Parameter, Verdict
from unabridged.service.errors import FOR_REQUESTS

_NO_PATHS = "The server takes no path or URL: send the file's bytes, and keep the reply."
_OPERATORS = "Only the server's operator sets it."
_REFUSED = {
    **dict.fromkeys(("o", "output", "images", "file", "path", "url"), _NO_PATHS),
    **dict.fromkeys(("limit", "config"), _OPERATORS),
    "describe": "The server calls no model.",
    "credentials": "It is for folders, and the server takes one file.",
}
#: Where a flag's help does not hold for a request.
_MEANINGS = {
    "password": "of an encrypted file",
    "strict": "answer with 422 unless the whole document is complete",
    "min": "`passes` is false under this share",
    "json": "the JSON that the command writes with this flag",
    "formulas": "show cells' formulas; with `at` one cell, what that draws on",
    "jobs": "changes nothing: a request has one worker",
    "no_cache": "changes nothing: the server has no cache",
}
_TYPES = {bool: "boolean", int: "integer", float: "number"}
_NAME = Parameter("name", "the file's name, whose suffix chooses among kinds of plain text")
_FORMAT = Parameter(
    "format",
    "the command's own output, in place of JSON with markdown and coverage",
    choices=("markdown", "json", "chunks"),
)
_OPEN_OPTIONS = frozenset(inspect.signature(api.open).parameters)
#: The size of the pieces in which a reply leaves its worker.
_PIECE_CHARS = 1 << 16


def commands(**settings: Any) -> dict[str, Command]:
    """The command at each path. `settings` are the operator's arguments for `open`."""
    parsers = Parser().add_subparsers()
    read.add_commands(parsers)
    check.add_commands(parsers)

    def parameters(command: str, *more: Parameter) -> dict[str, Parameter]:
        flags = [each for each in parsers.choices[command]._actions if each.option_strings and each.dest != "help"]
        return {each.name: each for each in (*more, *map(_parameter, flags)) if each.name not in _REFUSED}

    return {
        "/read": Command(parameters("read", _NAME, _FORMAT), _REFUSED, ["file"], partial(_read, settings)),
        "/check": Command(parameters("check", _NAME), _REFUSED, ["file", "text"], partial(_check, settings)),
    }


def _parameter(flag: Action) -> Parameter:
    kind = _TYPES.get(int if flag.type is int else type(flag.default), "string")
    meaning, convert = _MEANINGS.get(flag.dest, flag.help or ""), flag.type if callable(flag.type) else str
    return Parameter(flag.dest, meaning, kind, flag.default, tuple(flag.choices or ()), convert)


def _opened(settings: dict[str, Any], options: Namespace, file: IO[bytes]) -> Document:
    make_room_to_nest(settings["limits"])
    chosen = {name: value for name, value in vars(options).items() if name in _OPEN_OPTIONS}
    return api.open(file, **chosen, **settings, cache=False)


def _read(settings: dict[str, Any], options: Namespace, file: IO[bytes]) -> Iterator[str | Verdict]:
    view, media_type = View(options.all, options.changes, options.formulas), _settle_format(options)
    is_wrapped = media_type == JSON and not options.json
    with _opened(settings, options, file) as document:
        if read.is_window(options) and media_type != JSON_LINES:
            window = document.window(**read.window_flags(options), **view._asdict())
            texts: Iterable[str] = [json_line(window.to_dict()) if options.json else window.text]
            cursor = window.next
        else:
            texts, cursor = read.content_of(document, options, view), None
        if is_wrapped:
            yield dumps({"name": document.name, "kind": document.kind})[:-1] + ',"markdown":"'
        for piece in _pieces(texts):
            yield dumps(piece)[1:-1] if is_wrapped else piece
        coverage = document.finish() if options.strict else document.coverage
        verdict = _verdict(media_type, coverage, view, cursor)
        if is_wrapped:
            record = msgspec.convert(coverage, schema.Coverage, from_attributes=True)
            yield from _pieces(['",', json_line({"next": cursor, "verdict": verdict.line, "coverage": record})[1:]])
    yield verdict


def _settle_format(options: Namespace) -> str:
    """Set the flags that `format` stands for, and give the reply's media type."""
    options.json |= options.format == "json"
    options.chunks |= options.format == "chunks" or options.max_tokens is not None
    options.chunks |= options.accept.startswith(JSON_LINES) and not (options.format or options.json)
    if options.format == "markdown" and (options.json or options.chunks):
        raise UsageError("`format=markdown` gives neither JSON nor chunks. Leave it out, or the options for those.")
    if options.chunks:
        return JSON_LINES
    return (
        MARKDOWN if options.format == "markdown" or (options.accept.startswith(MARKDOWN) and not options.json) else JSON
    )


def _check(
    settings: dict[str, Any], options: Namespace, file: IO[bytes], text: IO[bytes] | None = None
) -> Iterator[str | Verdict]:
    from unabridged.audit.comparison import compare, read_text

    with _opened(settings, options, file) as document:
        found = compare(document, None if text is None else read_text(text))
        yield from _pieces([json_line(found.to_dict(document.name, options.min))])
        yield _verdict(JSON, document.coverage, View())


def _verdict(media_type: str, coverage: Coverage, view: View, cursor: str | None = None) -> Verdict:
    if any(omission.code is OmissionCode.OUT_OF_MEMORY for omission in coverage.omissions):
        raise MemoryError  # the loss is the server's and not the file's, and this worker is to be replaced
    sentences = [" / ".join(clauses) for clauses in coverage_sentences(coverage, view, FOR_REQUESTS)]
    line = ". ".join([*sentences, *(f"Note: {notice}" for notice in coverage.notices)])
    return Verdict(media_type, coverage.status, coverage.ratio, line, cursor)


def _pieces(texts: Iterable[str]) -> Iterator[str]:
    """The same text, in pieces of at most `_PIECE_CHARS`, and few of them."""
    held: list[str] = []
    size = 0
    for text in texts:
        held.append(text)
        if (size := size + len(text)) >= _PIECE_CHARS:
            whole = "".join(held)
            yield from (whole[at : at + _PIECE_CHARS] for at in range(0, size, _PIECE_CHARS))
            held, size = [], 0
    yield "".join(held)
