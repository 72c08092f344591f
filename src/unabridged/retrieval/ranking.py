"""Scores the passages in an FTS5 table for a question."""

import math
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from msgspec import json

from unabridged.retrieval.question import Question
from unabridged.retrieval.table_headings import table_headings
from unabridged.retrieval.tokenizer import indexed

COLUMNS = "outer_headings, heading, body"
#: What a word counts for in each of the columns.
WEIGHTS = (1, 5, 1)
#: What two words side by side count for, on top of each alone.
PAIR_WEIGHT = 0.7
#: More than the weights of all the terms of a question together.
_TIER = 1e6
#: So few leave many rows with the same estimate, and a word in the heading then tells them apart.
_FEW_WORDS = 2


def row_of(markdown: str, headings: Sequence[str], stemmed: Callable[[str], str]) -> tuple[str, ...]:
    """The values of the `COLUMNS` for a passage."""
    own = "\n".join([*headings[-1:], *table_headings(markdown)])
    return tuple(indexed(text, stemmed) for text in (" ".join(headings[:-1]), own, markdown))


def scores(
    connection: sqlite3.Connection, table: str, question: Question, among: Sequence[int] | None = None
) -> dict[int, tuple[int, float]]:
    """The tier and the BM25 score of each row with a word of the question, or of those `among` some rows.

    The tier counts 2 for having all the quoted phrases, and 1 for having every word.
    """
    # The plus keeps the test from FTS5, which would run the whole query anew for each row.
    chosen = "" if among is None else f" AND +rowid IN (SELECT value FROM json_each('{json.encode(among).decode()}'))"
    bm25 = f"-bm25({table}, {', '.join(map(str, WEIGHTS))})"

    def matching(terms: Sequence[str], operator: str, value: str = bm25) -> dict[int, float]:
        sql = f"SELECT rowid, {value} FROM {table} WHERE {table} MATCH ?{chosen}"
        return dict(connection.execute(sql, (_expression(terms, operator),))) if terms else {}

    found = defaultdict(float, matching(question.quoted, "OR") | matching(question.words, "OR"))
    for row, score in matching(question.pairs, "OR").items():
        found[row] += PAIR_WEIGHT * score
    quoted, whole = matching(question.quoted, "AND", "1"), matching(question.words, "AND", "1")
    return {row: (2 * (row in quoted) + (row in whole), score) for row, score in found.items()}


def estimates(
    connection: sqlite3.Connection, table: str, questions: Mapping[int, Question], asked_of: Sequence[int]
) -> list[float]:
    """A cheap stand-in for `scores` in a large table, by rowid: 0 for a row that has no score, and more for a better.

    It adds up the tier and the rarity of the terms that a row has, and leaves out how often it has them.
    `asked_of` has the key of the question for each rowid. A term that several questions share is looked up once.
    """
    factors: dict[str, list[float]] = defaultdict(lambda: [0.0] * (max(questions) + 1))
    tiers: dict[str, list[float]] = defaultdict(lambda: [0.0] * (max(questions) + 1))
    for key, question in questions.items():
        for terms, factor in ((question.quoted, 1), (question.pairs, PAIR_WEIGHT), (question.words, 1)):
            for term in terms:
                factors[_expression([term], "")][key] = factor
        if 0 < len(question.words) <= _FEW_WORDS:
            factors[f"heading: ({_expression(question.words, 'OR')})"][key] = 1
        for terms, tier in ((question.quoted, 2), (question.words, 1)):
            if terms:
                tiers[_expression(terms, "AND")][key] += tier * _TIER
    found = [0.0] * len(asked_of)
    sql = f"SELECT json_group_array(rowid) FROM {table} WHERE {table} MATCH ? AND rowid < {len(found)}"
    for expression in dict.fromkeys([*factors, *tiers]):
        rows = json.decode(connection.execute(sql, (expression,)).fetchone()[0])
        rarity = math.log((len(found) + 1) / (len(rows) + 1))
        gains = [factor * rarity + tier for factor, tier in zip(factors[expression], tiers[expression], strict=True)]
        for row in rows:
            found[row] += gains[asked_of[row]]
    return found


def _expression(terms: Sequence[str], operator: str) -> str:
    # FTS5, 3.1: inside double quotes nothing is syntax. A term holds no quote.
    return f" {operator} ".join(f'"{term}"' for term in terms)
