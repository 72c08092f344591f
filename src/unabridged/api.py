"""The library's functions that open documents."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from unabridged.document.document import Document, open_document
from unabridged.document.opening import BUILT_IN_READERS, check_numbers, check_ocr, open_source
from unabridged.errors import InputError, UnabridgedError, UsageError
from unabridged.limits import DEFAULTS, Limits
from unabridged.options import NumberMode, OcrEngine, OcrMode, Options
from unabridged.readers.registry import is_configured
from unabridged.remote.urls import StorageOptions, is_url
from unabridged.render.view import View
from unabridged.source import Input, RemoteFile

if TYPE_CHECKING:
    from unabridged.detect.description import Detection
    from unabridged.document.descriptions import Describe
    from unabridged.find.files import File
    from unabridged.plugins import Roster
    from unabridged.plugins.registry import ConfigLike
    from unabridged.retrieval.filters import Filter, OneOrMore
    from unabridged.retrieval.hits import Hits


def open(
    file: Input,
    *,
    ocr: OcrMode = "auto",
    ocr_lang: str | None = None,
    ocr_engine: OcrEngine | None = None,
    password: str | None = None,
    encoding: str | None = None,
    type: str | None = None,
    name: str | None = None,
    limits: Limits | None = None,
    docs_only: bool = False,
    numbers: NumberMode = "exact",
    credentials: bool = True,
    reader: str | None = None,
    config: "ConfigLike | None" = None,
    cache: bool = True,
    describe: "Describe | None" = None,
    storage_options: StorageOptions | None = None,
) -> Document:
    """Open a path, a URL, bytes or a binary file lazily. Use the result in a `with` block.

    `type` overrides detection, and `encoding` the guess at a text file's encoding. `name` is the file name of
    bytes that have none: its suffix chooses among kinds of plain text. `docs_only` sets source code aside, but for
    its docstrings and comments. `ocr_lang` names the languages of scans, as in "deu+eng", and `ocr_engine` what
    reads them. `numbers="shown"` rounds and groups a sheet's numbers as the sheet does. `credentials=False` leaves out
    attachments and members of archives such as `.env`. With `cache`, windows, outlines and searches keep what they
    read on disk, and use it again.

    `config` approves plug-in readers, and is by default the user's own. `reader` names the one reader to use. A
    plug-in runs in this process.

    `describe` has a vision model describe the figures. It is a function from a figure to text, or the name of a model
    at `OPENAI_BASE_URL`.

    A URL is a string such as "s3://bucket/a.pdf", and is downloaded at once. `storage_options` go to fsspec.
    """
    options = Options(
        ocr, password, encoding, limits or DEFAULTS, docs_only, ocr_lang, cache, numbers, credentials, ocr_engine
    )
    return _open(_input(file, storage_options), options, type, name, reader, config, describe, snapshot=False)


def extract(
    file: Input,
    *,
    ocr: OcrMode = "auto",
    ocr_lang: str | None = None,
    ocr_engine: OcrEngine | None = None,
    password: str | None = None,
    encoding: str | None = None,
    type: str | None = None,
    name: str | None = None,
    limits: Limits | None = None,
    docs_only: bool = False,
    numbers: NumberMode = "exact",
    credentials: bool = True,
    reader: str | None = None,
    config: "ConfigLike | None" = None,
    describe: "Describe | None" = None,
    storage_options: StorageOptions | None = None,
) -> Document:
    """Read the whole of a document into memory and finish its ledger. Like `open`, but with no cache."""
    options = Options(
        ocr, password, encoding, limits or DEFAULTS, docs_only, ocr_lang, False, numbers, credentials, ocr_engine
    )
    document = _open(_input(file, storage_options), options, type, name, reader, config, describe, snapshot=True)
    document.session.keep()
    return document


def search(
    question: str,
    *paths: str | os.PathLike[str],
    limit: int = 5,
    path: "OneOrMore" = None,
    kind: "OneOrMore" = None,
    all: bool = False,
    changes: bool = False,
    ocr: OcrMode = "auto",
    ocr_lang: str | None = None,
    ocr_engine: OcrEngine | None = None,
    password: str | None = None,
    encoding: str | None = None,
    limits: Limits | None = None,
    docs_only: bool = False,
    numbers: NumberMode = "exact",
    credentials: bool = False,
    config: "ConfigLike | None" = None,
    cache: bool = True,
    storage_options: StorageOptions | None = None,
) -> "Hits":
    """The passages of these files and folders that best answer a question, best first.

    `path` keeps only the files that match a glob, and `kind` those of a kind, such as "pdf". Either may be a list.
    `credentials` also searches a folder's `.env` files and the like. The other options are those of `open`. A file
    that can't be read is listed in the result's `unsearched`.
    """
    from unabridged.retrieval.filters import Filter

    options = Options(
        ocr, password, encoding, limits or DEFAULTS, docs_only, ocr_lang, cache, numbers, True, ocr_engine
    )
    _check_types(options)
    check_ocr(ocr, ocr_lang, ocr_engine)
    if not paths or any(not isinstance(each, str | os.PathLike) for each in paths):
        raise UsageError('give the question, then each file or folder, as in unabridged.search("Who pays?", "docs").')
    names = [os.path.join(".", name) if name == "-" else name for name in map(os.fsdecode, paths)]
    if missing := [name for name in names if not (os.path.lexists(name) or is_url(name))]:
        raise InputError(f"{missing[0]}: there is no such file or folder. Check the path.")
    roster = roster_for(config, None)

    def opened(file: "File") -> Document:
        chosen = options._replace(credentials=credentials or not file.in_folder)
        return _open(_input(file.given, storage_options), chosen, None, None, None, roster, None, snapshot=False)

    return search_paths(question, names, opened, limit, Filter(path, kind), View(all, changes), credentials)


def search_paths(
    question: str,
    paths: Sequence[str],
    opened: "Callable[[File], Document]",
    limit: int,
    wanted: "Filter",
    view: View,
    credentials: bool,
) -> "Hits":
    """`search`, for a caller that opens the files in its own way."""
    from unabridged.find import files
    from unabridged.retrieval.hits import Unsearched
    from unabridged.retrieval.merge import Merge
    from unabridged.retrieval.question import check

    check(question, limit)
    merge = Merge(limit)

    def skip(skipped: files.Skipped) -> None:
        merge.skip(Unsearched(skipped.path, skipped.message.removeprefix(f"{skipped.path}: "), failed=skipped.failed))

    def add(file: "File") -> None:
        try:
            document = opened(file)
        except UnabridgedError:
            if file.in_folder and not wanted.may_take_refused(file.path, lambda: sniff(file.path).kind):
                return
            raise
        with document:
            if wanted.takes_kind(document.kind):
                merge.add(document.session.candidates(question, limit, view), file.path)

    asked = files.credentials_asked(credentials, wanted.globs)
    seen: set[str] = set()
    for file in files.files_to_search(paths, lambda path: wanted.takes_path(str(path)), asked, skip):
        real = file.path if file.url else os.path.realpath(file.path)
        if wanted.takes_path(file.path) and not file.is_empty and real not in seen:
            seen.add(real)
            files.attempt(add, file, skip)
    return merge.hits()


def sniff(file: Input, *, name: str | None = None, storage_options: StorageOptions | None = None) -> "Detection":
    """What a file is, by its bytes, whether or not it can be read."""
    from unabridged.detect.description import describe

    with open_source(_input(file, storage_options), Options(), name) as source:
        found = describe(source)
        source.close()
        return found


def roster_for(config: "ConfigLike | None", reader: str | None) -> "Roster | None":
    """The approved readers, or None where nothing approves any but the built-in ones.

    Whoever opens many files makes it once, and passes it as `config`.
    """
    if config is None and reader is None and not is_configured():
        return None

    from unabridged import plugins

    return plugins.roster(config, reader)


def _input(file: Input, storage_options: StorageOptions | None) -> Input:
    """What the caller gave, with a URL marked as one that may be fetched."""
    if not isinstance(storage_options, Mapping | None):
        raise UsageError('`storage_options` is a dict, as in {"anon": True}.')
    return RemoteFile(file, storage_options) if is_url(file) else file


def _open(
    file: Input,
    options: Options,
    type: str | None,
    name: str | None,
    reader: str | None,
    config: "ConfigLike | None",
    describe: "Describe | None",
    *,
    snapshot: bool,
) -> Document:
    _check_types(options, type=type, name=name, reader=reader)
    roster = roster_for(config, reader)
    readers = roster.choice(reader) if roster else BUILT_IN_READERS
    describer = None
    if describe is not None:
        from unabridged.document.descriptions import Describer

        describer = Describer(describe, options.limits)
    document = open_document(file, options, type=type, name=name, readers=readers, snapshot=snapshot)
    if describer:
        document.session.add_figure_step(describer)
        if folder := document.session.cache_folder:
            describer.cache_in(folder)
    return document


def _check_types(options: Options, **others: str | None) -> None:
    """Refuse arguments of the wrong type. A reader would fail on them, and the file would get the blame."""
    if not isinstance(options.limits, Limits):
        raise UsageError("`limits` is a Limits, as in unabridged.Limits(file_bytes=10**10).")
    check_numbers(options.numbers)
    texts = {"password": options.password, "encoding": options.encoding, "ocr_lang": options.ocr_lang, **others}
    for name, value in texts.items():
        if value is not None and not isinstance(value, str):
            raise UsageError(f"`{name}` is a string or None, not {value.__class__.__name__}.")
