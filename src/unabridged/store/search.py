"""Full-text search in one scope: for a question, or for every word of a query."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from functools import partial
from itertools import accumulate, compress, islice
from typing import NamedTuple

import msgspec
from msgspec import Struct

from unabridged.render.schema import Doubt
from unabridged.retrieval import languages, merge, question, ranking, tokenizer
from unabridged.retrieval.filters import Filter
from unabridged.store import excerpts, schema
from unabridged.store.database import checked, decode_path
from unabridged.store.index import Index, Language
from unabridged.store.records import Fragment, Status, VersionState

#: How many fragments get a BM25 score, which costs ten times as much as their estimate.
_SHORTLIST = 10_000
#: How many matches past the limit are looked at, since the spread over pages may put them ahead.
_SPARE_MATCHES = 300
_UNSEARCHED = {
    Status.FAILED: "failed",
    Status.EXCLUDED: "skipped",
    Status.SHALLOW: "shallow",
    Status.PARTIAL: "partial",
}
# CROSS JOIN keeps the order of the tables.
_FILES = "CROSS JOIN files f INDEXED BY files_by_reading ON f.reading = r.id"
_READINGS = "readings r INDEXED BY readings_to_search"
_Runs = tuple[list[Status], list[str], list[int], list[int]]
_MATCH = f"g.id, f.path, f.version, f.state, r.status, r.sha256, {schema.IS_OUTDATED}"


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
    title: str | None = None
    page: int | None = None


class Results(Struct, frozen=True):
    """The best hits of a search, and how many there are in all."""

    matches: list[Hit]
    #: How many there are without the limit.
    total: int
    #: How many lie in shallow files, whether or not those were searched.
    shallow: int
    #: How many files of each status have text that no search can see.
    unsearched: dict[Status, int] = {}


class _Match(NamedTuple):
    """A fragment in one file, as the columns of `_MATCH`."""

    fragment: int
    path: bytes
    version: int
    state: VersionState
    status: Status
    sha256: str
    outdated: int


class _Searched(NamedTuple):
    """What a question needs to know of each fragment, by its id."""

    #: The place of its language in `languages`, where the first stands for a fragment that is left out.
    language_of: bytearray
    languages: list[str]
    #: How many of the files that are searched hold it, and how many shallow ones.
    copies: list[int]
    shallow: list[int]


class Search:
    """Searches the chosen files of a scope. The caller holds a snapshot."""

    def __init__(
        self, connection: sqlite3.Connection, scope: int, statuses: Collection[Status], versions: bool, only: Filter
    ) -> None:
        self._connection = connection
        self._run = connection.execute
        self._index = Index(connection, scope)
        self._statuses = frozenset(map(Status, statuses))
        connection.create_function("takes_path", 1, lambda path: only.takes_path(decode_path(path)))
        connection.create_function("takes_kind", 1, only.takes_kind)
        path = " AND takes_path(CAST(f.path AS BLOB))" * bool(only.globs)
        self._current = f"f.scope = {scope:d} AND f.state = '{VersionState.CURRENT}'{path}"
        self._of_scope = f"r.scope = {scope:d}"
        self._kind = "takes_kind(r.kind)" if only.kinds else "1"
        #: The files that the filters take, and those of them that have one of the statuses.
        self._chosen = f"{self._kind} AND " + (f"f.scope = {scope:d}{path}" if versions else self._current)
        self._wanted = f"{self._chosen} AND r.status IN ({_quoted(self._statuses)})"

    def every_word(self, query: str, limit: int) -> Results:
        if not (terms := tokenizer.terms(query)):
            return Results([], 0, 0, self._unsearched())
        words, expression = self._index.words, tokenizer.expression(terms)
        matching = (
            f"FROM {words} CROSS JOIN fragments g ON g.id = {words}.rowid CROSS JOIN readings r ON r.id = g.reading"
            f" {_FILES} WHERE {words} MATCH ?"
        )
        counted = self._run(f"SELECT r.status, count(*) {matching} AND {self._chosen} GROUP BY 1", (expression,))
        counts = dict(checked(counted, tuple[Status, int]))
        total = sum(counts.get(status, 0) for status in self._statuses)
        rows = self._run(
            f"SELECT -bm25({words}), {_MATCH} {matching} AND {self._wanted}"
            " ORDER BY 1 DESC, f.path, f.version DESC, g.id LIMIT ?",
            (expression, min(limit, total)),
        ).fetchall()
        excerpt = partial(excerpts.of_words, terms=terms)
        hits = [self._hit(msgspec.convert(row, _Match, builtin_types=(bytes,)), score, excerpt) for score, *row in rows]
        return Results(hits, total, counts.get(Status.SHALLOW, 0), self._unsearched())

    def ask(self, asked: str, limit: int) -> Results:
        """Put the question to each language, and rank all the answers together."""
        searched = self._searched()
        stemmers = {at: languages.stemmer_of(name) for at, name in enumerate(searched.languages) if at}
        questions = {
            at: question.parse(asked, stemmed, languages.STOP_WORDS[searched.languages[at]])
            for at, stemmed in stemmers.items()
        }
        estimates = ranking.estimates(self._connection, self._index.stems, questions, searched.language_of)
        total, shallow = (sum(compress(counts, estimates)) for counts in (searched.copies, searched.shallow))
        matched = filter(searched.copies.__getitem__, compress(range(len(estimates)), estimates))
        shortlist = sorted(matched, key=estimates.__getitem__)[-max(_SHORTLIST, limit) :]
        ranks: dict[int, tuple[int, float]] = {}
        for at, terms in questions.items():
            if rows := [row for row in shortlist if searched.language_of[row] == at]:
                ranks |= ranking.scores(self._connection, self._index.stems, terms, among=rows)
        hits = []
        for match, score in self._best(ranks, min(limit, total)).items():
            at = searched.language_of[match.fragment]
            excerpt = partial(excerpts.of_question, question=questions[at], stemmed=stemmers[at])
            hits.append(self._hit(match, score, excerpt))
        return Results(hits, total, shallow, self._unsearched())

    def _searched(self) -> _Searched:
        [(last,)] = checked(self._run("SELECT coalesce(max(id), 0) FROM fragments"), tuple[int])
        # Values come far faster as JSON than as rows.
        columns = "r.status", "l.language", "l.first_fragment", "l.first_fragment + l.fragments"
        runs = self._run(
            f"SELECT {', '.join(f'json_group_array({column})' for column in columns)}"
            f" FROM {_READINGS} {_FILES} CROSS JOIN languages l ON l.reading = r.id WHERE {self._of_scope}"
            f" AND {self._chosen} AND l.fragments > 0 AND l.first_fragment BETWEEN 1 AND {last + 1} - l.fragments"
        ).fetchone()
        statuses, names, firsts, ends = msgspec.json.decode(f"[{','.join(runs)}]", type=_Runs)
        present = msgspec.convert(sorted(set(names)), list[Language])
        marks = {name: bytes([at]) for at, name in enumerate(present, 1)}
        language_of, copies, shallow = bytearray(last + 2), [0] * (last + 2), [0] * (last + 2)
        tallies = {each: [copies] * (each in self._statuses) + [shallow] * (each is Status.SHALLOW) for each in Status}
        for status, name, first, end in zip(statuses, names, firsts, ends, strict=True):
            language_of[first:end] = marks[name] * (end - first)
            for steps in tallies[status]:
                steps[first] += 1
                steps[end] -= 1
        return _Searched(language_of, ["", *present], list(accumulate(copies)), list(accumulate(shallow)))

    def _best(self, ranks: Mapping[int, tuple[int, float]], limit: int) -> dict[_Match, float]:
        """The best matches with their final scores. Ties go by path and place."""
        most = limit + _SPARE_MATCHES
        rows = sorted(ranks, key=ranks.__getitem__, reverse=True)
        found = (match for row in rows for match in self._files(row, most))
        matches = sorted(islice(found, most), key=lambda match: (match.path, -match.version, match.fragment))
        fragments = {match: self._fragment(match.fragment) for match in matches}
        pages = {m: merge.page_of((m.path, m.version), each.anchor, each.page) for m, each in fragments.items()}
        return merge.best({match: ranks[match.fragment] for match in matches}, pages, limit)

    def _files(self, fragment: int, most: int) -> list[_Match]:
        query = (
            f"SELECT {_MATCH} FROM fragments g CROSS JOIN readings r ON r.id = g.reading {_FILES}"
            f" WHERE g.id = ? AND {self._wanted} ORDER BY f.path, f.version DESC LIMIT ?"
        )
        return checked(self._run(query, (fragment, most)), _Match)

    def _fragment(self, number: int) -> Fragment:
        found = self._run("SELECT record, text FROM fragments WHERE id = ?", (number,))
        [(record, text)] = checked(found, tuple[str, str])
        return msgspec.structs.replace(msgspec.json.decode(record, type=Fragment), text=text)

    def _hit(self, match: _Match, score: float, excerpt: Callable[[str], str]) -> Hit:
        fragment = self._fragment(match.fragment)
        return Hit(
            path=decode_path(match.path),
            address=fragment.anchor,
            end_address=fragment.end_anchor,
            excerpt=excerpt(fragment.text),
            status=match.status,
            score=score,
            sha256=match.sha256,
            version=match.version,
            state=match.state,
            sequence=fragment.sequence,
            headings=fragment.headings,
            text=fragment.text,
            doubts=fragment.doubts,
            outdated=bool(match.outdated),
            title=fragment.title,
            page=fragment.page,
        )

    def _unsearched(self) -> dict[Status, int]:
        """A file whose kind is unknown counts under any filter of kinds."""
        query = (
            f"SELECT r.status, count(*) FROM {_READINGS} {_FILES} WHERE {self._of_scope} AND {self._current}"
            f" AND r.status IN ({_quoted(_UNSEARCHED)}) AND (r.kind = '' OR {self._kind}) GROUP BY 1"
            " UNION ALL SELECT f.status, count(*) FROM files f INDEXED BY files_by_reading"
            f" WHERE f.reading IS NULL AND {self._current} GROUP BY 1"
        )
        counts: Counter[Status] = Counter()
        for status, count in checked(self._run(query), tuple[Status, int]):
            counts[status] += count
        return {status: counts[status] for status in _UNSEARCHED if counts[status]}


def unsearched_note(counts: Mapping[Status, int]) -> str:
    """A clause that counts the files of `Results.unsearched`, or nothing if there are none."""
    files = ", ".join(f"{count:,} {_UNSEARCHED[status]}" for status, count in counts.items())
    return files and f"files not searched, or only in part: {files}"


def _quoted(statuses: Collection[Status]) -> str:
    return ", ".join(f"'{status}'" for status in statuses)
