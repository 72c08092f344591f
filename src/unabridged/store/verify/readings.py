"""Whether each stored reading is whole, and agrees with itself."""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple
from zlib import crc32

import msgspec

from unabridged.store.records import Fragment, Reading, Status
from unabridged.store.schema import index_of
from unabridged.store.verify.figures import Figures, contradictions

_READING = msgspec.json.Decoder(Reading)
_FRAGMENT = msgspec.json.Decoder(Fragment)


class _Row(NamedTuple):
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


def reading_faults(connection: sqlite3.Connection, scope: int) -> Iterator[tuple[int, str, str]]:
    """Each fault, after its reading's id and SHA-256. Text is fetched as bytes, since damage may leave it no UTF-8."""
    query = (
        "SELECT id, sha256, status, CAST(first_fragment AS INTEGER), CAST(fragments AS INTEGER), checksum,"
        " CAST(record AS BLOB), kind, reader, reader_version, ratio FROM readings WHERE scope = ? ORDER BY sha256, key"
    )
    for row in map(_Row._make, connection.execute(query, (scope,))):
        try:
            reading = _READING.decode(row.record)
            faults = [*_text_faults(connection, scope, row, reading), *_ledger_faults(row, reading)]
        except (msgspec.DecodeError, UnicodeError) as error:
            faults = [f"its record or a fragment can't be decoded ({error})"]
        yield from ((row.id, row.sha256, fault) for fault in faults)


def _text_faults(connection: sqlite3.Connection, scope: int, row: _Row, reading: Reading) -> Iterator[str]:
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
    query = f"SELECT count(*) FROM {index_of(scope)} WHERE rowid >= ? AND rowid < ?"
    if (indexed := connection.execute(query, span).fetchone()[0]) != row.fragments:
        yield f"the search index has {indexed:,} of its {row.fragments:,} fragments"


def _ledger_faults(row: _Row, reading: Reading) -> Iterator[str]:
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
        yield from contradictions(status, msgspec.convert(coverage, Figures, from_attributes=True))
