"""The full-text index of one document's chunks, in memory."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing

from unabridged.chunks import Chunk
from unabridged.errors import UsageError
from unabridged.model import Omission
from unabridged.retrieval import languages, question, ranking, tokenizer
from unabridged.retrieval.hits import Hit, Hits

#: What is left of a passage's score when a better one comes from its page, so that the hits spread over the document.
_SAME_PAGE = 0.5


class ChunkIndex:
    """Some chunks with their FTS5 table. That is kept as bytes, so it needs no closing and belongs to no thread."""

    def __init__(self, chunks: Sequence[Chunk], unsearched: Sequence[Omission]) -> None:
        self._chunks, self._unsearched = chunks, unsearched
        self._language = languages.language_of(chunk.text for chunk in chunks)
        stemmed = languages.stemmer_of(self._language)
        rows = ((at, *ranking.row_of(each.text, each.metadata.headings, stemmed)) for at, each in enumerate(chunks))
        with closing(sqlite3.connect(":memory:")) as connection:
            connection.execute(f"CREATE VIRTUAL TABLE words USING fts5({ranking.COLUMNS}, {tokenizer.FTS_OPTIONS})")
            with connection:
                connection.executemany(f"INSERT INTO words (rowid, {ranking.COLUMNS}) VALUES (?, ?, ?, ?)", rows)
            self._database = connection.serialize()

    def search(self, asked: str, limit: int) -> Hits:
        question.check(asked)
        if not isinstance(limit, int) or limit < 0:
            raise UsageError(f"a search can't be limited to {limit!r} hits. Give a whole number, 0 or more.")
        terms = question.parse(asked, languages.stemmer_of(self._language), languages.STOP_WORDS[self._language])
        with closing(sqlite3.connect(":memory:")) as connection:
            connection.deserialize(self._database)
            found = ranking.scores(connection, "words", terms)
        best = max((score for _, score in found.values()), default=1)
        pages: set[int | None] = set()
        scores: dict[int, float] = {}
        for at, (tier, score) in sorted(found.items(), key=lambda item: item[1], reverse=True):
            page = self._chunks[at].metadata.page
            scores[at] = tier + score / best * (_SAME_PAGE if page and page in pages else 1)
            pages.add(page)
        chosen = [(self._chunks[at], scores[at]) for at in sorted(scores, key=lambda at: (-scores[at], at))[:limit]]
        hits = [Hit(chunk.id, chunk.text, chunk.metadata, score) for chunk, score in chosen]
        return Hits(hits, len(found), self._unsearched)
