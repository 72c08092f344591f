"""Scores the passages in an FTS5 table for a question."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Sequence

from unabridged.retrieval.question import Question
from unabridged.retrieval.table_headings import table_headings
from unabridged.retrieval.tokenizer import indexed

COLUMNS = "outer_headings, heading, body"
#: What a word counts for in each of the columns.
WEIGHTS = (1, 5, 1)
#: What two words side by side count for, on top of each alone.
PAIR_WEIGHT = 0.7


def row_of(markdown: str, headings: Sequence[str], stemmed: Callable[[str], str]) -> tuple[str, ...]:
    """The values of the `COLUMNS` for a passage."""
    own = "\n".join([*headings[-1:], *table_headings(markdown)])
    return tuple(indexed(text, stemmed) for text in (" ".join(headings[:-1]), own, markdown))


def scores(connection: sqlite3.Connection, table: str, question: Question) -> dict[int, tuple[int, float]]:
    """The tier and the BM25 score of each row with a word of the question.

    The tier counts 2 for having all the quoted phrases, and 1 for having every word.
    """

    def matching(terms: Sequence[str], operator: str) -> dict[int, float]:
        # FTS5, 3.1: inside double quotes nothing is syntax. A term holds no quote.
        expression = f" {operator} ".join(f'"{term}"' for term in terms)
        sql = f"SELECT rowid, -bm25({table}, {', '.join(map(str, WEIGHTS))}) FROM {table} WHERE {table} MATCH ?"
        return dict(connection.execute(sql, (expression,))) if terms else {}

    found = defaultdict(float, matching(question.quoted, "OR") | matching(question.words, "OR"))
    for row, score in matching(question.pairs, "OR").items():
        found[row] += PAIR_WEIGHT * score
    quoted, whole = matching(question.quoted, "AND"), matching(question.words, "AND")
    return {row: (2 * (row in quoted) + (row in whole), score) for row, score in found.items()}
