"""A scope's two full-text indexes: of its words as they stand, and of their stems. Neither keeps the text."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple
from zlib import crc32

import msgspec

from unabridged.retrieval import languages, ranking
from unabridged.retrieval.tokenizer import FTS_OPTIONS, indexed

_PAGE_ROWS = 256


class Terms(NamedTuple):
    """What each index is given for one fragment, as the values of its columns."""

    words: tuple[str]
    stems: tuple[str, ...]

    @classmethod
    def of(cls, text: str, headings: Sequence[str], stemmed: Callable[[str], str]) -> "Terms":
        return cls((indexed(text),), ranking.row_of(text, headings, stemmed))

    @property
    def checksum(self) -> int:
        return crc32("\n".join((*self.words, *self.stems)).encode())


class _Record(msgspec.Struct):
    headings: tuple[str, ...]


class Index:
    """The indexes of one scope. Each scope has its own, so that one's words don't affect another's ranking.

    Their rowids are those of the fragments. A `prefix` names another pair of tables for the same text.
    """

    def __init__(self, connection: sqlite3.Connection, scope: int, prefix: str = "") -> None:
        self._run = connection.execute
        self._scope = scope
        self.words, self.stems = f"{prefix}words_{scope:d}", f"{prefix}stems_{scope:d}"
        #: The columns of each table, in the order of `Terms`.
        self.tables = {self.words: "words", self.stems: ranking.COLUMNS}

    def create(self, database: str = "main") -> None:
        for table, columns in self.tables.items():
            self._run(f"CREATE VIRTUAL TABLE IF NOT EXISTS {database}.{table} USING fts5({columns}, {FTS_OPTIONS})")

    def add(self, fragment: int, terms: Terms, command: str | None = None) -> None:
        for (table, columns), values in zip(self.tables.items(), terms, strict=True):
            statement = f"INSERT INTO {table} ({table}, rowid, {columns}) VALUES (?, ?{', ?' * len(values)})"
            self._run(statement, (command, fragment, *values))

    def remove(self, first: int, count: int, language: str) -> None:
        """Take a reading's fragments out of the indexes, before they are deleted.

        FTS5, 6.3: a contentless index forgets a row only when given the very words that it was given before. Another
        version of Unicode or of the stemmer may give others. Such a row stays until `rebuild`, and leads nowhere.
        """
        for fragment, checksum, terms in self.terms(first, count, language):
            if terms.checksum == checksum:
                self.add(fragment, terms, "delete")

    def has_strays(self) -> bool:
        """Whether it has rows that lead to no fragment."""
        (rows,) = self._run(f"SELECT count(*) FROM {self.words}").fetchone()
        return bool(rows != sum(count for _, _, count, _ in self.readings()))

    def rebuild(self) -> None:
        """Tell the language of each of the scope's readings, and index their text anew."""
        for table in self.tables:
            self._run(f"INSERT INTO {table} ({table}) VALUES ('delete-all')")
        for number, first, count, _ in self.readings():
            language = languages.language_of(text for _, _, _, text in self._fragments(first, count))
            self._run("UPDATE readings SET language = ? WHERE id = ?", (language, number))
        due = (each for reading in self.readings() for each in self.terms(*reading[1:]))
        while page := list(islice(due, _PAGE_ROWS)):  # at an update, FTS5 writes out a segment
            for fragment, _, terms in page:
                self._run("UPDATE fragments SET words_checksum = ? WHERE id = ?", (terms.checksum, fragment))
            for fragment, _, terms in page:
                self.add(fragment, terms)

    def readings(self) -> list[tuple[int, int, int, str]]:
        """The id, first fragment, number of fragments and language of each reading."""
        columns = "id, CAST(first_fragment AS INTEGER), CAST(fragments AS INTEGER), language"
        return self._run(f"SELECT {columns} FROM readings WHERE scope = ? ORDER BY 2", (self._scope,)).fetchall()

    def terms(self, first: int, count: int, language: str) -> Iterator[tuple[int, int, Terms]]:
        """Each fragment's id, the checksum of the terms that were indexed, and its terms as they come out today."""
        stemmed = languages.stemmer_of(language)
        for fragment, checksum, record, text in self._fragments(first, count):
            headings: tuple[str, ...] = ()
            with suppress(msgspec.DecodeError, UnicodeError):  # `store verify` names the damage
                headings = msgspec.json.decode(record, type=_Record).headings
            yield fragment, checksum, Terms.of(text, headings, stemmed)

    def _fragments(self, first: int, count: int) -> Iterator[tuple[int, int, bytes, str]]:
        columns = "id, words_checksum, CAST(record AS BLOB), CAST(text AS BLOB)"
        query = f"SELECT {columns} FROM fragments WHERE id >= ? AND id < ? ORDER BY id LIMIT {_PAGE_ROWS}"
        end = first + count
        while rows := self._run(query, (first, end)).fetchall():
            yield from ((*row[:3], row[3].decode(errors="replace")) for row in rows)
            first = rows[-1][0] + 1
