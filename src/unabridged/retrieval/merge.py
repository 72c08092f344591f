"""Ranks the passages of several files by one BM25, from counts that each file's index gives."""

import math
from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from unabridged.chunks import Chunk
from unabridged.model import OmissionCode
from unabridged.retrieval import ranking
from unabridged.retrieval.hits import Hit, Hits, Unsearched

Row = TypeVar("Row")

#: BM25's parameters and least weight of a term, as in FTS5 (5.1.1), which scores a store.
_K1, _B, _LEAST_IDF = 1.2, 0.75, 1e-6
#: What is left of a passage's score when a better one comes from its page, so that the hits spread over the document.
_SAME_PAGE = 0.5
#: How many passages past the limit are kept while files are added, since later files still change the statistics.
_SPARE_PASSAGES = 500


@dataclass(slots=True)
class Statistics:
    """What BM25 needs to know of all the passages searched. Terms go by their `Question.keys`."""

    passages: int = 0
    tokens: int = 0
    #: How many passages have each term.
    holding: dict[str, int] = field(default_factory=dict)

    def add(self, other: "Statistics") -> None:
        self.passages += other.passages
        self.tokens += other.tokens
        self.holding = Counter(self.holding) + Counter(other.holding)

    def bm25(self, counts: Mapping[str, float], tokens: int) -> float:
        saturation = _K1 * (1 - _B + _B * tokens * self.passages / self.tokens)
        return sum(self._idf(term) * count * (_K1 + 1) / (count + saturation) for term, count in counts.items())

    def _idf(self, term: str) -> float:
        return max(math.log((self.passages - self.holding[term] + 0.5) / (self.holding[term] + 0.5)), _LEAST_IDF)


@dataclass(frozen=True, slots=True)
class TermCounts:
    """How often a passage has each term of a question, with its headings weighted."""

    words: dict[str, float]
    pairs: dict[str, float]
    #: The passage's length.
    tokens: int
    #: As in `ranking.scores`.
    tier: int

    def rank(self, statistics: Statistics) -> tuple[int, float]:
        words, pairs = (statistics.bm25(counts, self.tokens) for counts in (self.words, self.pairs))
        return self.tier, words + ranking.PAIR_WEIGHT * pairs


@dataclass(frozen=True, slots=True)
class Candidates:
    """One file's best passages for a question, and its share of the statistics. It can be sent between processes."""

    passages: list[tuple[Chunk, TermCounts]]
    statistics: Statistics
    #: How many of its passages have a word of the question.
    total: int
    unsearched: list[Unsearched]


class Merge:
    """Takes the candidates of one file after another, and holds only the best."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._passages: list[tuple[Chunk, TermCounts]] = []
        self._statistics = Statistics()
        self._unsearched: list[Unsearched] = []
        self._total = self._files = 0

    def add(self, candidates: Candidates, name: str) -> None:
        """Add a file, whose hits will have `name` as their source."""
        for chunk, counts in candidates.passages:
            self._passages.append((replace(chunk, metadata=replace(chunk.metadata, source=name)), counts))
        self._statistics.add(candidates.statistics)
        self._unsearched += (replace(each, source=name) for each in candidates.unsearched)
        self._total += candidates.total
        self._files += 1
        if len(self._passages) > 2 * (kept := self._limit + _SPARE_PASSAGES):
            self._passages = [self._passages[at] for at in sorted(self._best(kept))]

    def skip(self, unsearched: Unsearched) -> None:
        self._unsearched.append(unsearched)

    def hits(self) -> Hits:
        chosen = [(self._passages[at][0], score) for at, score in self._best(self._limit).items()]
        hits = [Hit(chunk.id, chunk.text, chunk.metadata, score) for chunk, score in chosen]
        return Hits(hits, self._total, sorted(self._unsearched, key=_is_of_pictures), self._files)

    def _best(self, limit: int) -> dict[int, float]:
        ranks = {at: counts.rank(self._statistics) for at, (_, counts) in enumerate(self._passages)}
        metadata = (chunk.metadata for chunk, _ in self._passages)
        return best(
            ranks, {at: page_of(each.source, each.address, each.page) for at, each in enumerate(metadata)}, limit
        )


def _is_of_pictures(unsearched: Unsearched) -> bool:
    """Most documents have some, so they come last, where a list that is cut loses only them."""
    return unsearched.omission is not None and unsearched.omission.code is OmissionCode.PICTURE


def attachment_of(address: str) -> str:
    """The address of the attachment that an address lies in, or nothing."""
    return address.rpartition("/")[0]


def page_of(file: Hashable, address: str, page: int | None) -> Hashable:
    """What tells a page from those of other files and attachments. None where there are no pages."""
    return (file, attachment_of(address), page) if page else None


def best(ranks: Mapping[Row, tuple[int, float]], pages: Mapping[Row, Hashable], limit: int) -> dict[Row, float]:
    """The best rows with their final scores, best first, from the tier and BM25 of each. Ties keep their order."""
    highest = max((score for _, score in ranks.values()), default=1)
    seen: set[Hashable] = set()
    scores: dict[Row, float] = {}
    for row, (tier, score) in sorted(ranks.items(), key=lambda item: item[1], reverse=True):
        page = pages.get(row)
        scores[row] = tier + score / highest * (_SAME_PAGE if page is not None and page in seen else 1)
        seen.add(page)
    return dict(sorted(scores.items(), key=lambda item: item[1], reverse=True)[:limit])
