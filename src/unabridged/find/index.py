"""The search index of one document, and the way from an offset in its text to a `Match`."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from msgspec import DecodeError, Struct, msgpack

from unabridged.addresses import cell_address
from unabridged.errors import UsageError
from unabridged.find.columns import chosen_columns
from unabridged.find.folding import CELL, ROW, unfold
from unabridged.find.layers import LayerKey, RoleSpan, RowsPassage, Section, TextLayer, TextPassage
from unabridged.find.query import Query
from unabridged.find.results import Match, Matches, row_line, snippet, with_markup
from unabridged.model import Block, Doubt
from unabridged.render.selection import PartLike
from unabridged.render.view import View

_DEFAULT_VIEW = View()
#: A window that starts at a row may end before a cell that lies further into it than this.
_REACH_CHARS = 3000
_CHARS_BETWEEN_CELLS = len(" | ")


class Index(Struct, array_like=True):
    """A document's text, ready to be searched many times and to be cached."""

    layers: list[TextLayer]
    sections: list[Section]
    losses: tuple[str, ...]
    pictures: tuple[str, ...]
    doubts: list[Doubt]

    @classmethod
    def of(cls, parts: Sequence[PartLike], closing: Callable[[], list[Block]]) -> "Index":
        """Index the parts. `closing` gives the blocks that follow the last part."""
        from unabridged.find.building import IndexBuilder

        builder = IndexBuilder()
        builder.add_parts(parts, closing)
        unsearched = builder.unsearched
        return cls(builder.layers(), builder.sections, unsearched.losses(), unsearched.pictures(), unsearched.doubts)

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
        layers = [layer.with_case() for layer in self.layers] if case_sensitive else self.layers
        counts: Counter[str] = Counter()
        shown = []
        for number, layer in enumerate(layers):
            count, spans = _search(layer, wanted)
            flags = _missing_flags(layer.key, view)
            counts[flags] += count
            if not flags:
                shown.append(_in_order(layer, number, islice(spans, count)))
        first = islice(heapq.merge(*shown), None if limit is None else min(limit, counts[""]))
        matches = [_match_at(layers[number], start, end, wanted, self.sections) for _, number, start, end in first]
        total = counts.pop("", 0)
        return Matches(matches, total, self.losses + (() if total else self.pictures), dict(+counts), self.doubts)

    def rows_between(self, start: str, end: str) -> list[tuple[str, Sequence[str], Sequence[str]]]:
        """The address, header and cells of the rows from one address to another, in the table where they end."""
        rows: list[tuple[str, Sequence[str], Sequence[str]]] = []
        for layer in (layer for layer in self.layers if not any(layer.key)):
            for number in range(len(layer)):
                passage = layer.passage(number)
                if not (isinstance(passage, RowsPassage) and end.startswith(passage.address)):
                    continue
                for index, text in enumerate(layer.text(number).split(ROW)[1:]):
                    address = _row_address(passage, index, 0)
                    if address == start:
                        rows.clear()
                    rows.append((address, passage.header, _marked(passage, index, text.split(CELL))))
                    if address == end:
                        return rows
        return []


def _row_address(rows: RowsPassage, index: int, column: int) -> str:
    row = rows.numbers[index]
    if rows.columns:
        return cell_address(rows.address, row, rows.columns[column])
    return f"{rows.address}:{row}" if row else rows.address


def _marked(rows: RowsPassage, index: int, cells: Sequence[str]) -> Sequence[str]:
    """A row's cells, with Markdown around what is struck or hidden."""
    in_row: defaultdict[int, list[RoleSpan]] = defaultdict(list)
    for row, cell, role_span in rows.role_spans:
        if row == index:
            in_row[cell].append(role_span)
    return [with_markup(text, in_row[at])[0] for at, text in enumerate(cells)] if in_row else cells


def _search(layer: TextLayer, query: Query) -> tuple[int, Iterable[tuple[int, int]]]:
    text = query.prepared(layer.folded)
    if not layer.key.is_alternate:
        return query.count(text), query.spans(text)
    spans = [span for span in query.spans(text) if _is_distinct(layer, *span, query)]
    return len(spans), spans


def _in_order(layer: TextLayer, number: int, spans: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int, int, int]]:
    return ((layer.order_of(layer.number_at(start)), number, start, end) for start, end in spans)


def _missing_flags(key: LayerKey, view: View) -> str:
    missing = {"--all": key.all and not view.all, "--changes": key.changes and not view.changes}
    return " ".join(flag for flag, needed in missing.items() if needed)


class _Location(NamedTuple):
    """Where a match lies: its address, the text around it, and in a table its row and header."""

    address: str
    text: str
    start: int
    end: int
    role_spans: Iterable[RoleSpan]
    header: str = ""
    row: str = ""


def _is_distinct(layer: TextLayer, start: int, end: int, query: Query) -> bool:
    """Whether a match in alternate text is one that the primary text lacks."""
    number = layer.number_at(start)
    passage = layer.passage(number)
    if not isinstance(passage, TextPassage) or not passage.role_spans:
        return isinstance(passage, RowsPassage) or not query.is_in(passage.primary_text)
    start, end = unfold(layer.text(number), start - layer.start(number), end - layer.start(number), query.keep_case)
    return bool(_role_at(passage.role_spans, start, end))


def _match_at(layer: TextLayer, start: int, end: int, query: Query, sections: Sequence[Section]) -> Match:
    while start < end - 1 and layer.folded[start] in (ROW, CELL, "\n"):  # an expression may start on a boundary
        start += 1
    number = layer.number_at(start)
    passage = layer.passage(number)
    if isinstance(passage, RowsPassage):
        location = _in_rows(layer, number, passage, start, end, query.keep_case)
    else:
        location = _in_prose(layer, number, passage, start, end, query.keep_case)
    role = _role_at(location.role_spans, location.start, location.end) or passage.role
    section = sections[passage.section]
    shown = snippet(*with_markup(location.text, location.role_spans, location.start, location.end))
    place, table = (section.headings, section.page_label), (location.header, location.row)
    return Match(location.address, *shown, *place, role, passage.ocr, *table, section.doubt)


def _role_at(role_spans: Iterable[RoleSpan], start: int, end: int) -> str:
    return next((role for first, last, role in role_spans if first < end and last > start), "")


def _in_prose(layer: TextLayer, number: int, prose: TextPassage, start: int, end: int, keep_case: bool) -> _Location:
    last = layer.number_at(end - 1)
    text = "".join(map(layer.text, range(number, min(last, number + 2) + 1)))
    start, end = unfold(text, start - layer.start(number), end - layer.start(number), keep_case)
    if not prose.line:
        return _Location(prose.address, text, start, end, prose.role_spans)
    line = prose.line + text.count("\n", 0, start)
    left, right = text.rfind("\n", 0, start) + 1, text.find("\n", end)
    return _Location(f"{prose.address}L{line}", text[left : None if right < 0 else right], start - left, end - left, ())


def _in_rows(layer: TextLayer, number: int, rows: RowsPassage, start: int, end: int, keep_case: bool) -> _Location:
    folded, first = layer.folded, layer.start(number)
    index = folded.count(ROW, first, start + 1) - 1
    row_start = folded.rfind(ROW, first, start + 1)
    column = folded.count(CELL, row_start, start)
    cell_start = max(row_start, folded.rfind(CELL, row_start, start)) + 1
    cell_start += cell_start < start and folded[cell_start] in " \n"
    cells = layer.text(number).split(ROW)[index + 1].split(CELL)
    shown = chosen_columns(cells, [column])
    line = row_line(_marked(rows, index, cells), shown)
    role_spans = [role_span for row, cell, role_span in rows.role_spans if (row, cell) == (index, column)]
    row, address = rows.numbers[index], _row_address(rows, index, column)
    if rows.columns:
        if row <= rows.shared_rows or start - row_start + column * _CHARS_BETWEEN_CELLS > _REACH_CHARS:
            address += ":" + address.rpartition("!")[2]
        if row in rows.hidden_rows or rows.columns[column] in rows.hidden_columns:
            role_spans.append((0, len(cells[column]), "hidden"))
    start, end = unfold(cells[column], max(start - cell_start, 0), end - cell_start, keep_case)
    header = row_line(rows.header, shown)
    if len(cells) == 1 and header == line:  # a title, or a remark
        header = line = ""
    return _Location(address, cells[column], start, end, role_spans, header, line)
