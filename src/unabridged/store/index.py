"""A scope's two full-text indexes: of its words as they stand, and of their stems. Neither keeps the text."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import count, groupby, islice, repeat
from typing import Annotated, NamedTuple
from zlib import crc32

import msgspec

from unabridged.retrieval import languages, ranking
from unabridged.retrieval.merge import attachment_of
from unabridged.retrieval.tokenizer import FTS_OPTIONS, indexed

_PAGE_ROWS = 256
_REMEMBERED_CHARACTERS = 300_000
#: Each `optimize` adds levels to an index. SQLite 3.40 sets no bound, and takes 2,000 of them for damage.
_MAX_LEVELS = 120
Language = Annotated[str, msgspec.Meta(pattern=f"^(?:{'|'.join(languages.STOP_WORDS)})$")]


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


class _Run(NamedTuple):
    fragments: int
    language: Language


class _Passage(msgspec.Struct):
    """What the indexes need of a fragment."""

    anchor: str = ""
    headings: tuple[str, ...] = ()
    text: str = ""


class _Stems(dict[str, str]):
    """A stemmer that remembers words from one file to the next, which halves its time. When full, it starts anew."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._room = 0

    def __missing__(self, word: str) -> str:
        if self._room <= 0:
            self.clear()
            self._stemmed, self._room = languages.stemmer_of(self._language), _REMEMBERED_CHARACTERS
        self._room -= len(word)
        return self.setdefault(word, self._stemmed(word))

    def __call__(self, text: str) -> str:
        return " ".join(map(self.__getitem__, text.split()))


class Index:
    """The indexes of one scope. Each scope has its own, so that one's words don't affect another's ranking.

    Their rowids are those of the fragments. A `prefix` names another pair of tables for the same text.
    """

    def __init__(self, connection: sqlite3.Connection, scope: int, prefix: str = "") -> None:
        self._run = connection.execute
        self._scope = scope
        self._stemmer_of = cache(_Stems)
        self.words, self.stems = f"{prefix}words_{scope:d}", f"{prefix}stems_{scope:d}"
        #: The columns of each table, in the order of `Terms`.
        self.tables = {self.words: "words", self.stems: ranking.COLUMNS}

    def create(self, database: str = "main") -> None:
        for table, columns in self.tables.items():
            self._run(f"CREATE VIRTUAL TABLE IF NOT EXISTS {database}.{table} USING fts5({columns}, {FTS_OPTIONS})")

    def note_languages(self, reading: int, first: int, passages: Iterable[tuple[str, str]]) -> None:
        """Record the language of a reading and of each attachment, from the address and text of each fragment."""
        for _, attached in groupby(passages, lambda passage: attachment_of(passage[0])):
            numbers = count(first)
            language = languages.language_of(text for (_, text), _ in zip(attached, numbers, strict=False))
            end = next(numbers)
            self._run("INSERT INTO languages VALUES (?, ?, ?, ?)", (reading, first, end - first, language))
            first = end

    def stemmers(self, reading: int) -> Iterator[Callable[[str], str]]:
        """The stemmer of each fragment of a reading."""
        query = "SELECT fragments, language FROM languages WHERE reading = ? ORDER BY first_fragment"
        for row in self._run(query, (reading,)).fetchall():
            fragments, language = msgspec.convert(row, _Run)
            yield from repeat(self._stemmer_of(language), fragments)

    def add(self, fragment: int, terms: Terms, command: str | None = None) -> None:
        for (table, columns), values in zip(self.tables.items(), terms, strict=True):
            statement = f"INSERT INTO {table} ({table}, rowid, {columns}) VALUES (?, ?{', ?' * len(values)})"
            self._run(statement, (command, fragment, *values))

    def remove(self, reading: int) -> None:
        """Take a reading out of the indexes, before its fragments are deleted.

        FTS5, 6.3: a contentless index forgets a row only when given the very words that it was given before. Another
        version of Unicode or of the stemmer may give others. Such a row stays until `rebuild`, and leads nowhere.
        """
        for fragment, checksum, terms in self.terms(reading):
            if terms.checksum == checksum:
                self.add(fragment, terms, "delete")
        self._run("DELETE FROM languages WHERE reading = ?", (reading,))

    def held(self, reading: int, first: int, end: int) -> int:
        """How many of a reading's fragments are in both indexes, and have a language."""
        counts = [f"SELECT count(*) FROM {table} WHERE rowid >= :first AND rowid < :end" for table in self.tables]
        runs = "reading = :reading AND first_fragment BETWEEN :first AND :end"
        counts.append(f"SELECT total(fragments) FROM languages WHERE {runs}")
        values = {"reading": reading, "first": first, "end": end}
        return min(int(self._run(query, values).fetchone()[0]) for query in counts)

    def has_strays(self) -> bool:
        """Whether it has rows that lead to no fragment."""
        query = f"SELECT (SELECT count(*) FROM {self.words}) <> total(fragments) FROM readings WHERE scope = ?"
        return bool(self._run(query, (self._scope,)).fetchone()[0])

    def scrub(self) -> None:
        """Rid the indexes of the words of deleted rows, which FTS5 keeps in old segments and in delete markers.

        A merge drops the markers only if it writes the oldest segment, which is certain when it adds a level.
        """
        if self.has_strays() or not all(map(self._merges_into_new_level, self.tables)):
            self.rebuild()

    def _merges_into_new_level(self, table: str) -> bool:
        before = self._levels(table)
        if before >= _MAX_LEVELS:
            return False
        self._run(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
        return self._levels(table) > before

    def _levels(self, table: str) -> int:
        """The number of levels, if under 128. In FTS5's structure record, it is the varint after a 4-byte cookie."""
        row = self._run(f"SELECT substr(CAST(block AS BLOB), 5, 1) FROM {table}_data WHERE id = 10").fetchone()
        return row[0][0] if row and row[0] else _MAX_LEVELS

    def rebuild(self) -> None:
        """Index all of the scope's text anew."""
        for table in self.tables:
            self._run(f"INSERT INTO {table} ({table}) VALUES ('delete-all')")
        readings = self.readings()
        for reading, first in readings.items():
            self._run("DELETE FROM languages WHERE reading = ?", (reading,))
            self.note_languages(reading, first, ((each.anchor, each.text) for _, _, each in self._fragments(reading)))
        due = (each for reading in readings for each in self.terms(reading))
        while page := list(islice(due, _PAGE_ROWS)):  # at an update, FTS5 writes out a segment
            for fragment, _, terms in page:
                self._run("UPDATE fragments SET words_checksum = ? WHERE id = ?", (terms.checksum, fragment))
            for fragment, _, terms in page:
                self.add(fragment, terms)

    def readings(self) -> dict[int, int]:
        """The first fragment of each of the scope's readings, in order."""
        return dict(self._run("SELECT id, first_fragment FROM readings WHERE scope = ? ORDER BY 2", (self._scope,)))

    def terms(self, reading: int) -> Iterator[tuple[int, int, Terms]]:
        """Each fragment's id, the checksum of the terms that were indexed, and its terms as they come out today."""
        for (number, checksum, each), stemmed in zip(self._fragments(reading), self.stemmers(reading), strict=False):
            yield number, checksum, Terms.of(each.text, each.headings, stemmed)

    def _fragments(self, reading: int) -> Iterator[tuple[int, int, _Passage]]:
        """Damage in them stops nothing here, since `store verify` names it."""
        query = (
            "SELECT g.id, g.words_checksum, CAST(g.record AS BLOB), CAST(g.text AS BLOB) FROM readings r, fragments g"
            " WHERE r.id = ? AND g.id >= max(r.first_fragment, ?) AND g.id < r.first_fragment + r.fragments"
            f" ORDER BY g.id LIMIT {_PAGE_ROWS}"
        )
        number = 0
        while rows := self._run(query, (reading, number + 1)).fetchall():
            for number, checksum, record, text in rows:
                try:
                    passage = msgspec.json.decode(record, type=_Passage)
                except (msgspec.DecodeError, UnicodeError):
                    passage = _Passage()
                passage.text = text.decode(errors="replace")
                yield number, checksum, passage
