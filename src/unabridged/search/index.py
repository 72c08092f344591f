"""A document's text, made ready to be searched many times and to be stored."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from msgspec import DecodeError, Struct, msgpack

from unabridged.errors import UsageError
from unabridged.model import Block, Doubt
from unabridged.render.selection import PartLike
from unabridged.render.view import View
from unabridged.search.lane import Lane
from unabridged.search.passages import Layer, Scope
from unabridged.search.placing import is_news, match_at
from unabridged.search.query import Query
from unabridged.search.results import Matches

_DEFAULT_VIEW = View()


class Index(Struct, array_like=True):
    lanes: list[Lane]
    scopes: list[Scope]
    losses: tuple[str, ...]
    pictures: tuple[str, ...]
    doubts: list[Doubt]

    @classmethod
    def of(cls, parts: Sequence[PartLike], closing: Callable[[], list[Block]]) -> "Index":
        """`closing` gives the blocks that follow the last part."""
        from unabridged.search.building import Builder

        builder = Builder()
        builder.add_parts(parts, closing)
        unsearched = builder.unsearched
        return cls(builder.lanes(), builder.scopes, unsearched.losses(), unsearched.pictures(), unsearched.doubts)

    @classmethod
    def from_bytes(cls, data: bytes | memoryview) -> "Index":
        try:
            return msgpack.decode(data, type=cls)
        except DecodeError as error:
            raise ValueError(f"these bytes are no search index: {error}") from error

    def to_bytes(self) -> bytes:
        return msgpack.encode(self)

    def find(
        self,
        query: str,
        *,
        regex: bool = False,
        limit: int | None = None,
        view: View = _DEFAULT_VIEW,
        case_sensitive: bool = False,
        whole_words: bool = False,
    ) -> Matches:
        if limit is not None and (not isinstance(limit, int) or limit < 0):
            raise UsageError("the limit on matches is a whole number, 0 or more.")
        wanted = Query(query, regex, case_sensitive, whole_words)
        lanes = [lane.with_case() for lane in self.lanes] if case_sensitive else self.lanes
        counts: Counter[str] = Counter()
        shown = []
        for number, lane in enumerate(lanes):
            count, spans = _search(lane, wanted)
            flags = _missing_flags(lane.layer, view)
            counts[flags] += count
            if not flags:
                shown.append(_in_order(lane, number, islice(spans, count)))
        first = islice(heapq.merge(*shown), None if limit is None else min(limit, counts[""]))
        matches = [match_at(lanes[number], start, end, wanted, self.scopes) for _, number, start, end in first]
        total = counts.pop("", 0)
        return Matches(matches, total, self.losses + (() if total else self.pictures), dict(+counts), self.doubts)


def _search(lane: Lane, query: Query) -> tuple[int, Iterable[tuple[int, int]]]:
    text = query.prepared(lane.folded)
    if not lane.layer.second:
        return query.count(text), query.spans(text)
    spans = [span for span in query.spans(text) if is_news(lane, *span, query)]
    return len(spans), spans


def _in_order(lane: Lane, number: int, spans: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int, int, int]]:
    return ((lane.place(lane.number_at(start)), number, start, end) for start, end in spans)


def _missing_flags(layer: Layer, view: View) -> str:
    missing = {"--all": layer.all and not view.all, "--changes": layer.changes and not view.changes}
    return " ".join(flag for flag, needed in missing.items() if needed)
