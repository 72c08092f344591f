"""The full-text index of one document's chunks."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from itertools import groupby

from msgspec import msgpack

from unabridged.chunks import Chunk, chunks_of
from unabridged.chunks.chunk import Chunkable
from unabridged.coverage.ledger import Coverage
from unabridged.coverage.output import Omissions
from unabridged.model import OmissionCode, Reason
from unabridged.render import phrases
from unabridged.render.view import View
from unabridged.retrieval import languages, question, ranking, tokenizer
from unabridged.retrieval.hits import Unsearched
from unabridged.retrieval.merge import Candidates, Statistics, TermCounts, attachment_of, best, page_of

_CHUNK_TOKENS = 512
#: How many passages past the limit a file offers, since other files' statistics may change their order.
_SPARE_PASSAGES = 40
_WEIGHT_OF_COLUMN = dict(zip(ranking.COLUMNS.split(", "), ranking.WEIGHTS, strict=True))
_SCHEMA = f"""
CREATE VIRTUAL TABLE words USING fts5({ranking.COLUMNS}, {tokenizer.FTS_OPTIONS});
CREATE VIRTUAL TABLE instances USING fts5vocab(words, instance);
CREATE TABLE places (id INTEGER PRIMARY KEY, language, tokens, address, page);
CREATE TABLE chunks (id INTEGER PRIMARY KEY, record);
CREATE TABLE unsearched (record);
"""


class ChunkIndex:
    """A database of chunks with their FTS5 table. It is kept as bytes, so it needs no closing and no one thread."""

    def __init__(self, database: bytes) -> None:
        self.database = database

    @classmethod
    def of(cls, document: Chunkable, view: View) -> "ChunkIndex":
        chunks = chunks_of(document, _CHUNK_TOKENS, None, view)
        with closing(sqlite3.connect(":memory:")) as connection:
            connection.executescript(_SCHEMA)
            with connection:
                for _, attached in groupby(chunks, lambda chunk: attachment_of(chunk.metadata.address)):
                    _insert(connection, list(attached))
                records = ([msgpack.encode(each)] for each in _unsearched(document.finish()))
                connection.executemany("INSERT INTO unsearched VALUES (?)", records)
            return cls(connection.serialize())

    def candidates(self, asked: str, limit: int) -> Candidates:
        with closing(sqlite3.connect(":memory:")) as connection:
            connection.deserialize(self.database)
            statistics = Statistics()
            found: dict[int, TermCounts] = {}
            for (language,) in connection.execute("SELECT DISTINCT language FROM places"):
                found |= _counted(connection, asked, language, statistics)
            places = connection.execute("SELECT id, address, page FROM places WHERE page")
            pages = {row: page_of(None, address, page) for row, address, page in places}
            ranks = {row: found[row].rank(statistics) for row in sorted(found)}
            passages = []
            for row in sorted(best(ranks, pages, limit + _SPARE_PASSAGES)):
                [(record,)] = connection.execute("SELECT record FROM chunks WHERE id = ?", (row,))
                passages.append((msgpack.decode(record, type=Chunk), found[row]))
            records = connection.execute("SELECT record FROM unsearched")
            unsearched = [msgpack.decode(record, type=Unsearched) for (record,) in records]
        return Candidates(passages, statistics, len(found), unsearched)


def _insert(connection: sqlite3.Connection, chunks: Sequence[Chunk]) -> None:
    """Add the chunks of one document or attachment, stemmed in its language."""
    language = languages.language_of(chunk.text for chunk in chunks)
    stemmed = languages.stemmer_of(language)
    for chunk in chunks:
        about = replace(chunk.metadata, source="")  # the cache serves the same bytes under any name
        columns = ranking.row_of(chunk.text, about.headings, stemmed)
        place = language, sum(len(tokenizer.TOKEN.findall(text)) for text in columns), about.address, about.page
        row = connection.execute("INSERT INTO places VALUES (NULL, ?, ?, ?, ?)", place).lastrowid
        connection.execute("INSERT INTO chunks VALUES (?, ?)", (row, msgpack.encode(replace(chunk, metadata=about))))
        connection.execute(f"INSERT INTO words (rowid, {ranking.COLUMNS}) VALUES (?, ?, ?, ?)", (row, *columns))


def _unsearched(coverage: Coverage) -> Iterator[Unsearched]:
    """A record for each kind of content that is not in the chunks, or that may be misread throughout."""
    places: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for each in coverage.omissions:
        places[each.subject, each.cause][each.address] = None
    for each in Omissions(coverage.omissions).records():
        if each.reason is not Reason.POLICY or each.code in (OmissionCode.CREDENTIALS, OmissionCode.PICTURE):
            yield Unsearched("", omission=each, addresses=tuple(filter(None, places[each.subject, each.cause])))
    for line in phrases.placed_doubts(doubt for doubt in coverage.doubts if doubt.whole_part):
        yield Unsearched("", f"any words that are misread: {line}")
    if coverage.unexplained.weight:
        yield Unsearched("", f"{coverage.unexplained} did not come out, for no known reason")


def _counted(
    connection: sqlite3.Connection, asked: str, language: str, statistics: Statistics
) -> dict[int, TermCounts]:
    """The counts of each passage in this language that has a term. All in the language are added to `statistics`."""
    parsed = question.parse(asked, languages.stemmer_of(language), languages.STOP_WORDS[language])
    lengths = dict(connection.execute("SELECT id, tokens FROM places WHERE language = ?", (language,)))
    instances = cache(partial(_instances, connection))
    counts: dict[str, dict[int, float]] = {}
    for term in parsed.keys:
        first, *rest = map(instances, term.split())
        counts[term] = defaultdict(float)
        for row, column, offset in first:
            if row in lengths and all((row, column, at) in each for at, each in enumerate(rest, offset + 1)):
                counts[term][row] += _WEIGHT_OF_COLUMN[column]
    holding = {key: len(counts[term]) for term, key in parsed.keys.items()}
    statistics.add(Statistics(len(lengths), sum(lengths.values()), holding))
    found = {}
    for row in set().union(*counts.values()):
        words, pairs, quoted = (
            {parsed.keys[term]: counts[term][row] for term in terms if row in counts[term]}
            for terms in (parsed.words, parsed.pairs, parsed.quoted)
        )
        tier = 2 * (0 < len(quoted) == len(parsed.quoted)) + (len(words) == len(parsed.words))
        found[row] = TermCounts(words or quoted, pairs, lengths[row], tier)
    return found


def _instances(connection: sqlite3.Connection, token: str) -> set[tuple[int, str, int]]:
    """The row, the column and the offset of each place that has a token."""
    return set(connection.execute("SELECT doc, col, offset FROM instances WHERE term = ?", (token,)))
