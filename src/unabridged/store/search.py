"""Full-text search in one scope."""

import re
import sqlite3
from collections.abc import Collection

import msgspec
from msgspec import Struct

from unabridged.errors import UsageError
from unabridged.find.escapes import unescaped
from unabridged.find.folding import fold, unfold
from unabridged.render.schema import Doubt
from unabridged.retrieval import tokenizer
from unabridged.store import schema
from unabridged.store.database import checked, decode_path
from unabridged.store.records import Fragment, Status, VersionState

_EXCERPT_CHARACTERS = 200
_LEAD_CHARACTERS = 60
_MAX_QUERY_CHARACTERS = 2000
#: A table's delimiter row, the signs of a heading, and a doubt, which a hit has apart.
_LINE_MARKUP = re.compile(r"^\|[|: -]*+$(?<=[-:] \|)|^#{1,6} |^\[doubt: .*\]$", re.MULTILINE)
_HitRow = tuple[float, bytes, int, int, VersionState, Status, str, int]


class Hit(Struct, frozen=True):
    """A fragment that matches a query, with the path of one file that holds it. A higher score is better."""

    path: str
    address: str
    end_address: str
    excerpt: str
    status: Status
    score: float
    sha256: str
    version: int
    state: VersionState
    sequence: int
    headings: tuple[str, ...]
    text: str
    doubts: tuple[Doubt, ...] = ()
    #: Whether an older version read the file, so that its text and its status may be wrong.
    outdated: bool = False


class Results(Struct, frozen=True):
    """The best hits of a search, and how many there are in all."""

    matches: list[Hit]
    #: How many there are without the limit.
    total: int
    #: How many lie in shallow files, whether or not those were searched.
    shallow: int


def search(
    connection: sqlite3.Connection,
    scope: int | None,
    query: str,
    limit: int,
    statuses: Collection[Status],
    versions: bool,
) -> Results:
    if limit < 0:
        raise UsageError("the limit is below 0. Give a whole number, 0 or more.")
    if not query.strip() or len(query) > _MAX_QUERY_CHARACTERS:
        raise UsageError(f"the query is empty or over {_MAX_QUERY_CHARACTERS:,} characters. Give a few words.")
    if scope is None or not (terms := tokenizer.terms(query)):
        return Results([], 0, 0)
    index, expression = schema.index_of(scope), tokenizer.expression(terms)
    # CROSS JOIN keeps the order of the tables, so the index is asked once.
    matching = (
        f"FROM {index} CROSS JOIN fragments g ON g.id = {index}.rowid CROSS JOIN readings r ON r.id = g.reading"
        f" CROSS JOIN files f INDEXED BY files_by_reading ON f.reading = r.id"
        f" WHERE {index} MATCH ? AND f.scope = {scope:d}"
    ) + ("" if versions else f" AND f.state = '{VersionState.CURRENT}'")
    counted = connection.execute(f"SELECT r.status, count(*) {matching} GROUP BY 1", (expression,))
    counts = dict(checked(counted, tuple[Status, int]))
    total = sum(counts.get(status, 0) for status in set(statuses))
    rows = connection.execute(
        f"SELECT bm25({index}), f.path, f.version, g.id, f.state, r.status, r.sha256, {schema.IS_OUTDATED} {matching}"
        f" AND r.status IN ({', '.join('?' * len(statuses))}) ORDER BY 1, 2, 3 DESC, 4 LIMIT ?",
        (expression, *statuses, min(limit, total)),
    )
    hits = []
    for rank, path, version, number, state, status, sha256, outdated in checked(rows, _HitRow):
        found = connection.execute("SELECT record, text FROM fragments WHERE id = ?", (number,))
        [(record, text)] = checked(found, tuple[str, str])
        fragment = msgspec.json.decode(record, type=Fragment)
        place = decode_path(path), fragment.anchor, fragment.end_anchor, excerpt(text, terms)
        file = sha256, version, state
        order = fragment.sequence, fragment.headings
        hits.append(Hit(*place, status, -rank, *file, *order, text, fragment.doubts, bool(outdated)))
    return Results(hits, total, counts.get(Status.SHALLOW, 0))


def excerpt(markdown: str, terms: list[str]) -> str:
    """One line of plain text, around the place where most of the terms lie together."""
    patterns = [_pattern(term) for term in terms]
    markdown = max(markdown, unescaped(markdown), key=lambda text: sum(bool(p.search(fold(text))) for p in patterns))
    text, asides = tokenizer.plain(_LINE_MARKUP.sub("", markdown), to_show=True)
    if any(pattern.search(fold(asides)) and not pattern.search(fold(text)) for pattern in patterns):
        text += f" ({asides})"
    text = " ".join(text.split())
    if len(text) <= _EXCERPT_CHARACTERS:
        return text
    place = _best_place(fold(text), patterns)
    found, _ = unfold(text, place, place + 1)
    start = max(0, min(found - _LEAD_CHARACTERS, len(text) - _EXCERPT_CHARACTERS))
    end = start + _EXCERPT_CHARACTERS
    if start:
        start = text.find(" ", start - 1, found) + 1 or start
    if end < len(text) and (space := text.rfind(" ", end - _LEAD_CHARACTERS // 2, end + 1)) > found:
        end = space
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))


def _best_place(folded: str, patterns: list[re.Pattern[str]]) -> int:
    """The offset at which an excerpt would show the most terms."""
    reach = _EXCERPT_CHARACTERS - _LEAD_CHARACTERS
    places = sorted(match.start() for pattern in patterns for match in pattern.finditer(folded))
    return max(places, key=lambda at: sum(bool(each.search(folded, at, at + reach)) for each in patterns), default=0)


def _pattern(term: str) -> re.Pattern[str]:
    pieces = re.findall(r"[^\W_]+", tokenizer.tokens(term))
    start = "(?<![a-z0-9])" * "".join(pieces)[:1].isascii()
    end = "(?![a-z0-9])" * "".join(pieces)[-1:].isascii()
    return re.compile(start + r"[\W_]*".join(pieces) + end)
