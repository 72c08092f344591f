"""`store verify`: checks that a store, or a folder of landing pages, is whole and agrees with itself."""

import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from itertools import islice, starmap, zip_longest
from operator import eq
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple
from zlib import crc32

import msgspec
from msgspec import Meta, Struct

from unabridged.coverage.ledger import SHALLOW_BELOW, UNEXPLAINED_ABOVE, WHOLE_UNITS
from unabridged.coverage.tally import CELL_WEIGHT
from unabridged.errors import DamagedError, InputError
from unabridged.model import Reason, Unit
from unabridged.store import export
from unabridged.store.chunks import escape_bytes
from unabridged.store.database import FILE_NAME, StoreError, decode_path, explained, for_reading
from unabridged.store.feed import Feed
from unabridged.store.index import Index
from unabridged.store.records import TRUSTED, FileReading, Fragment, Status, VersionState

VERSION = 1

_Count = Annotated[int, Meta(ge=0, lt=1 << 62)]
_WEIGHTS = {Unit.CHARACTERS: 1, Unit.GLYPHS: 1, Unit.CELLS: CELL_WEIGHT}
_WHOLE = (Status.COMPLETE, Status.PROVISIONAL)

#: How many rows belong to nothing.
_ORPHANS = {
    "fragments": "SELECT count(*) FROM fragments g LEFT JOIN readings r ON r.id = g.reading"
    " WHERE r.id IS NULL OR g.id < r.first_fragment OR g.id >= r.first_fragment + r.fragments",
    "tries": "SELECT count(*) FROM tries WHERE reading NOT IN (SELECT id FROM readings)",
    "languages": "SELECT count(*) FROM languages WHERE reading NOT IN (SELECT id FROM readings)",
    "files": "SELECT count(*) FROM files WHERE scope NOT IN (SELECT id FROM scopes)",
    "readings": "SELECT count(*) FROM readings WHERE scope NOT IN (SELECT id FROM scopes)",
}
_PATH = "CAST(f.path AS BLOB)"
#: The files of a scope that have each fault.
_BAD_FILES = {
    "its reading is missing, or is of other bytes": f"SELECT {_PATH} FROM files f LEFT JOIN readings r"
    " ON r.id = f.reading WHERE f.scope = ? AND f.reading IS NOT NULL"
    " AND (r.scope IS NOT f.scope OR r.sha256 IS NOT f.sha256)",
    "it has a status that needs a reading, and none": f"SELECT {_PATH} FROM files f"
    " WHERE scope = ? AND status NOT IN ('failed', 'excluded')",
    "its path is damaged": f"SELECT {_PATH} FROM files f WHERE scope = ? AND typeof(path) <> 'blob'",
    "its versions are out of sequence": f"SELECT {_PATH} FROM files f WHERE scope = ? GROUP BY path"
    " HAVING min(version) < 1 OR count(*) <> max(version) - min(version) + 1"  # a purge may drop the first ones
    f" OR min(version) FILTER (WHERE state <> '{VersionState.SUPERSEDED}') IS NOT max(version)",
}

_READING = msgspec.json.Decoder(FileReading)
_FRAGMENT = msgspec.json.Decoder(Fragment)

#: About half of the words that a leaf of the index holds.
_SEEK_EVERY = 200

_Digest = Annotated[str, Meta(pattern="^[0-9a-f]{64}$")]


class Finding(Struct, frozen=True):
    """One fault in a store or a page."""

    #: The source or the page concerned, or the store's own file.
    path: str
    #: A clause without a full stop.
    fault: str


class Verdict(Struct, frozen=True, tag_field="type", tag="verify"):
    """The result of `store verify`, as `--json` prints it."""

    version: int
    subject: Literal["store", "pages"]
    passes: bool
    #: How many files or pages were looked at.
    checked: int
    faults: list[Finding]


def verify(place: str | os.PathLike[str], tenant: str | None = None, profile: str | None = None) -> Verdict:
    """Check the store, the folder of landing pages or the single page at `place`."""
    if not os.path.exists(place):
        raise InputError(f"there is nothing at {os.fspath(place)!r}. Name a store, or a folder of landing pages.")
    path = Path(place)
    if path.name == FILE_NAME and path.is_file():
        path = path.parent
    is_store = os.path.exists(path / FILE_NAME)
    checked, faults = _verify_store(path, tenant, profile) if is_store else _verify_pages(path)
    shown = [Finding(escape_bytes(found.path), escape_bytes(found.fault)) for found in faults]
    return Verdict(VERSION, "store" if is_store else "pages", not faults, checked, shown)


class _Amount(Struct):
    """A ledger's estimate or yield, with the bounds that a valid one keeps."""

    characters: _Count
    cells: _Count = 0
    pages: _Count = 0

    @property
    def weight(self) -> int:
        return self.characters + CELL_WEIGHT * self.cells


class _Omitted(Struct):
    subject: str
    reason: Reason
    unit: Unit
    count: _Count


class _Figures(Struct):
    """The numbers of a ledger that decide its status, whether they come from a store or from a page."""

    estimate: _Amount
    extracted: _Amount
    ratio: Annotated[float, Meta(ge=0, le=1)]
    ocr: bool
    omissions: Sequence[_Omitted]
    doubts: Sequence[Any] = ()


def _contradictions(status: Status, figures: _Figures) -> Iterator[str]:
    """The ways in which a ledger's figures contradict its status.

    The ledger counts part by part, so its loss is never less than that of the totals. The totals can thus refute a
    status, though they can't prove one.
    """
    return (f"its status is {status}, but {clause}" for clause in _clauses(status, figures))


def _clauses(status: Status, figures: _Figures) -> Iterator[str]:
    losses = [omission for omission in figures.omissions if omission.reason is not Reason.POLICY]
    share = min(figures.ratio, _share_out(figures))
    if status in (Status.FAILED, Status.EXCLUDED):
        yield "such a file has no text"
    elif status in TRUSTED and share < (1 - UNEXPLAINED_ABOVE if status in _WHOLE else SHALLOW_BELOW):
        yield f"its figures show that only {share:.1%} of the estimate came out"
    elif status not in _WHOLE and share == 1 and not losses:
        yield "its figures show no loss"
    barred = [loss for loss in losses if status in _WHOLE or (status in TRUSTED and loss.unit in WHOLE_UNITS)]
    if barred:
        yield f"it names a loss ({barred[0].subject})"
    elif status in _WHOLE and figures.extracted.pages < figures.estimate.pages:
        yield f"only {figures.extracted.pages:,} of its {figures.estimate.pages:,} pages came out"
    if status is Status.COMPLETE and (figures.ocr or figures.doubts):
        yield "some of its text is OCR" if figures.ocr else "some of its text is in doubt"
    elif status is Status.PROVISIONAL and not (figures.ocr or figures.doubts):
        yield "none of its text is OCR or in doubt"


def _share_out(figures: _Figures) -> float:
    """The share of the estimate that came out or was left out on purpose."""
    set_aside = sum(_WEIGHTS.get(o.unit, 0) * o.count for o in figures.omissions if o.reason is Reason.POLICY)
    missing = figures.estimate.weight - figures.extracted.weight - set_aside
    return 1 - missing / figures.estimate.weight if missing > 0 else 1


def _verify_store(folder: Path, tenant: str | None, profile: str | None) -> tuple[int, list[Finding]]:
    """How many files a store has, and their faults, from one snapshot. None stands for every tenant or profile."""
    own = str(folder / FILE_NAME)
    faults: list[Finding] = []
    checked = 0
    try:
        with explained(folder), closing(for_reading(folder)) as connection:
            connection.execute("PRAGMA query_only = OFF")  # the check of an index makes temporary tables
            connection.execute("BEGIN")
            faults += (Finding(own, fault) for fault in _structure_faults(connection))
            query = "SELECT id FROM scopes WHERE tenant = coalesce(?, tenant) AND profile = coalesce(?, profile)"
            for (scope,) in connection.execute(f"{query} ORDER BY tenant, profile", (tenant, profile)).fetchall():
                checked += connection.execute("SELECT count(*) FROM files WHERE scope = ?", (scope,)).fetchone()[0]
                faults += list(_file_faults(connection, scope)) or _feed_faults(connection, scope, own)
                faults += (Finding(own, fault) for fault in _index_faults(connection, scope))
    except StoreError as error:
        faults.append(Finding(own, str(error).removesuffix(".")))
    if not (checked or faults):
        faults.append(Finding(own, "it has no files" + ("" if tenant is profile is None else " in that scope")))
    return checked, faults


def _structure_faults(connection: sqlite3.Connection) -> Iterator[str]:
    for (line,) in connection.execute("PRAGMA integrity_check").fetchall():
        if line != "ok":
            yield f"the database is damaged ({' '.join(line.split())})"
    for table, query in _ORPHANS.items():
        if count := connection.execute(query).fetchone()[0]:
            yield f"{count:,} of its {table} belong to nothing"


def _file_faults(connection: sqlite3.Connection, scope: int) -> Iterator[Finding]:
    for fault, query in _BAD_FILES.items():
        yield from (Finding(decode_path(path), fault) for (path,) in connection.execute(query, (scope,)))
    users = f"SELECT {_PATH}, version, state FROM files f WHERE scope = ? AND reading = ? ORDER BY path, version"
    for number, sha256, fault in _reading_faults(connection, scope):
        for path, version, state in connection.execute(users, (scope, number)).fetchall() or [(None, 0, "")]:
            if path is None:
                yield Finding(str(sha256), fault)
            else:
                yield Finding(
                    decode_path(path), fault if state == VersionState.CURRENT else f"version {version}: {fault}"
                )


def _feed_faults(connection: sqlite3.Connection, scope: int, own: str) -> Iterator[Finding]:
    """The feed is measured against the files, so this says something only where they are sound."""
    return (Finding(path or own, fault) for path, fault in Feed(connection, scope).faults())


class _ReadingRow(NamedTuple):
    id: int
    sha256: str
    status: str
    first_fragment: int
    fragments: int
    checksum: int
    record: bytes
    kind: str
    reader: str | None
    reader_version: str | None
    ratio: float | None


def _reading_faults(connection: sqlite3.Connection, scope: int) -> Iterator[tuple[int, str, str]]:
    """Check that each reading is whole and consistent, and yield its id and SHA-256 with each fault.

    Text is fetched as bytes, since damaged text may not be UTF-8.
    """
    query = (
        "SELECT id, sha256, status, CAST(first_fragment AS INTEGER), CAST(fragments AS INTEGER), checksum,"
        " CAST(record AS BLOB), kind, reader, reader_version, ratio FROM readings WHERE scope = ? ORDER BY sha256, key"
    )
    for row in map(_ReadingRow._make, connection.execute(query, (scope,))):
        try:
            reading = _READING.decode(row.record)
            faults = [*_text_faults(connection, scope, row, reading), *_ledger_faults(row, reading)]
        except (msgspec.DecodeError, UnicodeError) as error:
            faults = [f"its record or a fragment can't be decoded ({error})"]
        yield from ((row.id, row.sha256, fault) for fault in faults)


def _text_faults(connection: sqlite3.Connection, scope: int, row: _ReadingRow, reading: FileReading) -> Iterator[str]:
    span = row.first_fragment, row.first_fragment + row.fragments
    query = "SELECT CAST(record AS BLOB), CAST(text AS BLOB) FROM fragments WHERE id >= ? AND id < ? AND reading = ?"
    count = characters = section = crc = 0
    ordered = True
    for record, text in connection.execute(f"{query} ORDER BY id", (*span, row.id)):
        fragment = _FRAGMENT.decode(record)
        ordered = ordered and fragment.sequence == count and fragment.section >= section
        count, section = count + 1, fragment.section
        characters += len(text.decode())
        crc = crc32(text, crc32(record, crc))
    if not count == row.fragments == reading.fragments:
        yield f"it has {count:,} of its {reading.fragments:,} fragments"
    elif not ordered:
        yield "its fragments are out of sequence"
    elif characters != reading.characters:
        yield f"its text has {characters:,} characters, and had {reading.characters:,}"
    elif crc32(row.record, crc) != row.checksum:
        yield "its text or its ledger has changed since it was committed"
    if (in_index := Index(connection, scope).held(row.id, *span)) != row.fragments:
        yield f"the search index has {in_index:,} of its {row.fragments:,} fragments"


def _ledger_faults(row: _ReadingRow, reading: FileReading) -> Iterator[str]:
    status, coverage = reading.status, reading.coverage
    if row.status != status:
        yield f"it is listed as {row.status}, but was read as {status}"
    reader = (reading.reader.name, reading.reader.version) if reading.reader else (None, None)
    if (row.kind, row.reader, row.reader_version, row.ratio) != (reading.kind, *reader, coverage and coverage.ratio):
        yield "it is listed with another kind, reader or ratio than it was read with"
    if status is Status.FAILED:
        if reading.fragments or not reading.failure:
            yield "it failed, but has text or lacks a cause"
    elif not (coverage and reading.estimate and reading.reader):
        yield "it lacks its estimate, its yield or its reader"
    elif coverage.status.value != status.value:
        yield f"its status is {status}, but its ledger says {coverage.status}"
    else:
        yield from _contradictions(status, msgspec.convert(coverage, _Figures, from_attributes=True))


def _index_faults(connection: sqlite3.Connection, scope: int) -> Iterator[str]:
    """Check that a scope's search indexes have the words and stems of its text.

    FTS5's own `integrity-check` takes the write lock, and can't compare an index that has no content with anything. So
    the text is indexed afresh in temporary tables, and the lists of words are compared.
    """
    run, index, fresh = connection.execute, Index(connection, scope), Index(connection, scope, "fresh_")
    if not all(run("SELECT 1 FROM sqlite_master WHERE name = ?", (table,)).fetchone() for table in index.tables):
        yield "a search index is missing"
        return
    fresh.create("temp")
    for database, tables in (("main", index.tables), ("temp", fresh.tables)):
        for table in tables:
            run(f"CREATE VIRTUAL TABLE temp.terms_of_{table} USING fts5vocab({database}, {table}, row)")
    for reading in index.readings():
        for number, checksum, terms in index.terms(reading):
            if terms.checksum != checksum:
                # Changed text is found by its reading's checksum. A newer Unicode or stemmer is no fault.
                for table in index.tables:
                    run(f"SELECT count(*) FROM terms_of_{table}").fetchall()  # raises if the index can't be walked
                return
            fresh.add(number, terms)
    exact = not index.has_strays()  # their words add to the counts
    for table, fresh_table in zip(index.tables, fresh.tables, strict=True):
        expected, stored = f"terms_of_{fresh_table}", f"terms_of_{table}"
        wanted, held = (run(f"SELECT CAST(term AS BLOB), cnt FROM {terms}") for terms in (expected, stored))
        if not _agrees(wanted, held, exact) or not _finds(connection, expected, stored):
            yield "the search index does not have the words of the text"
            return


def _agrees(expected: Iterator[tuple[bytes, int]], stored: Iterator[tuple[bytes, int]], exact: bool) -> bool:
    """Whether the stored words include the expected ones. Both come with their counts, in byte order."""
    if exact:
        return all(starmap(eq, zip_longest(expected, stored)))
    return all(next((found for term, found in stored if term == word), 0) >= count for word, count in expected)


def _finds(connection: sqlite3.Connection, expected: str, stored: str) -> bool:
    """Whether a sample of the words can be looked up. A look-up uses a table that listing the words does not."""
    words = connection.execute(f"SELECT term FROM {expected}")
    seek = f"SELECT 1 FROM {stored} WHERE term = ?"
    return all(connection.execute(seek, word).fetchall() for word in islice(words, 0, None, _SEEK_EVERY))


class _PageFields(Struct):
    """The keys that a page can't do without. People and other programs may add their own."""

    sources: Annotated[list[_Digest], Meta(min_length=1)]
    extraction: Status
    extraction_estimate: _Amount
    extraction_yield: _Amount
    extraction_ratio: Annotated[float, Meta(ge=0, le=1)]
    extraction_ocr: bool
    extraction_omissions: list[_Omitted]
    body_sha256: _Digest
    #: Pages of the first release lack it.
    extraction_doubts: list[Any] = []


def _verify_pages(place: Path) -> tuple[int, list[Finding]]:
    """How many pages there are at `place`, and their faults. This needs neither the store nor the sources."""
    faults: list[Finding] = []
    checked = 0
    for path in _pages_in(place, faults) if place.is_dir() else [place]:
        checked += 1
        faults += (Finding(str(path), fault) for fault in _page_faults(path))
    if not checked:
        faults.append(Finding(str(place), "it holds no store and no landing page"))
    return checked, faults


def _pages_in(folder: Path, faults: list[Finding]) -> Iterator[Path]:
    """The Markdown files under a folder, without hidden ones such as those in `.git` or macOS's `._` files."""

    def unlisted(error: OSError) -> None:
        faults.append(Finding(str(error.filename), f"it can't be listed ({error.strerror})"))

    for parent, folders, names in os.walk(folder, onerror=unlisted):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        shown = (name for name in sorted(names) if not name.startswith("."))
        yield from (Path(parent, name) for name in shown if name.lower().endswith((".md", ".markdown")))


def _page_faults(path: Path) -> Iterator[str]:
    try:
        if not path.is_file():
            raise DamagedError("it is not a regular file")
        with export.open_page(path) as file:
            page = _page_fields(export.read_fields(file))
            digest = export.body_digest(export.read_body(file))
    except DamagedError as error:
        yield str(error)
    except UnicodeError:
        yield "it is not UTF-8: it was cut, or saved in another encoding"
    except OSError as error:
        yield f"it can't be read ({error.strerror})"
    else:
        estimate, extracted, omissions = page.extraction_estimate, page.extraction_yield, page.extraction_omissions
        figures = _Figures(
            estimate, extracted, page.extraction_ratio, page.extraction_ocr, omissions, page.extraction_doubts
        )
        yield from _contradictions(page.extraction, figures)
        if digest != page.body_sha256:
            yield "its body was cut or changed, since it does not match body_sha256"


def _page_fields(fields: Mapping[str, Any]) -> _PageFields:
    if isinstance(version := fields.get(export.PAGE_MARK), int) and version > export.PAGE_VERSION:
        raise DamagedError(f"it has format {version}, which needs a newer unabridged")
    known = {key: fields[key] for key in _PageFields.__struct_fields__ if fields.get(key) is not None}
    if lacking := [
        field.name for field in msgspec.structs.fields(_PageFields) if field.required and field.name not in known
    ]:
        raise DamagedError(f"it lacks {', '.join(lacking)}")
    try:
        return msgspec.convert(known, _PageFields)
    except msgspec.ValidationError as error:
        raise DamagedError(f"its front matter has a bad value ({error})") from error
