"""Builds a search index, in one walk over a document's blocks."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count, pairwise
from typing import NamedTuple

from msgspec import msgpack

from unabridged.addresses import cell_address
from unabridged.coverage.doubts import DoubtScope, located
from unabridged.coverage.output import Omissions
from unabridged.find.folding import CELL, ROW, clean
from unabridged.find.layers import LayerKey, RoleSpan, RowsPassage, Section, TextLayer, TextPassage
from unabridged.find.results import clipped
from unabridged.model import (
    BODY,
    SHOWN_BY_ALL,
    Block,
    Box,
    Cell,
    Container,
    Doubt,
    DoubtMark,
    Figure,
    Formula,
    Gap,
    Grid,
    Heading,
    Label,
    Lines,
    ListItem,
    Mark,
    Note,
    Paragraph,
    PartKind,
    Role,
    Span,
    Table,
    Text,
    children,
    descend,
)
from unabridged.model.headers import PATH_SEPARATOR, column_paths, header_height, shown_columns
from unabridged.render import phrases
from unabridged.render.inline import DESCRIBED
from unabridged.render.selection import PartLike
from unabridged.tables.sheet_headers import header_of, later_headers

_ROLE_CHARS = 40
_ROLE_OF_MARK = {Mark.HIDDEN: "hidden", Mark.INSERTED: "inserted", Mark.STRIKE: "struck"}
#: Folding takes these back to their plain forms, so `m2` still finds m².
_SCRIPTS = {
    Mark.SUPERSCRIPT: str.maketrans("0123456789+-−=()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾"),
    Mark.SUBSCRIPT: str.maketrans("0123456789+-−=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎"),
}
_ROLE_OF_VALUE = {Mark.LINK: "link target", Mark.MATH: "equation"}
# Placing a match costs time by the size of its passage.
_PASSAGE_ROWS = 64
_PASSAGE_CHARS = 2000
_PASSAGE = re.compile(r".{1,N}(?:\n|\Z)|.{1,N}\s|.{1,N}".replace("N", str(_PASSAGE_CHARS)), re.DOTALL)
_TITLE_CHARS = 80
_MOST_HEADINGS = 6
_ONE_CELL = re.compile(r".*!([A-Z]+\d+)", re.DOTALL)
_MOST_KINDS = 5
_LINE_CHARS = 300


class _Context(NamedTuple):
    """What a block hands down to the blocks inside it: its layer, its role, and whether OCR read it."""

    key: LayerKey = LayerKey()
    role: str = ""
    ocr: bool = False

    def within(self, block: Block) -> "_Context":
        role = clipped(block.label, _ROLE_CHARS).lower() if isinstance(block, Box) and not self.role else self.role
        if block.role is Role.BODY and block.ocr is None and role == self.role:
            return self
        key = LayerKey(self.key.all or block.role in SHOWN_BY_ALL, self.key.changes or block.role is Role.DELETED)
        role = role if block.role is Role.BODY else block.role.replace("_", " ")
        return _Context(key, role, self.ocr or block.ocr is not None)

    def of_labels(self) -> "_Context":
        """The context of a figure's labels."""
        return self._replace(role=self.role or "figure")

    def alternate(self, role: str, changes: bool = False) -> "_Context":
        """The context of another form of the same text."""
        return _Context(LayerKey(self.key.all, self.key.changes or changes, True), role, self.ocr)


class _SearchText(NamedTuple):
    """One of the texts that a block is searched as."""

    text: str
    context: _Context
    role_spans: Sequence[RoleSpan] = ()
    primary_text: str = ""


def _texts_of(block: Block, context: _Context) -> Iterator[_SearchText]:
    """The texts to search in a block and in all that it holds."""
    context = context.within(block)
    if isinstance(block, Text):
        yield from _of_text(block, context)
    elif isinstance(block, Lines):
        yield _SearchText(clean(block.text), context)
    elif isinstance(block, Figure):
        yield _SearchText(clean(block.alt), context._replace(role=context.role or "alt text"))
        for label in block.blocks:
            yield from _texts_of(label, context.of_labels())
        if block.description:  # in a layer apart, it shows in no snippet or row of the document's own text
            yield _SearchText(clean(block.description), context.alternate(DESCRIBED))
    elif isinstance(block, Label):  # in "description: Sales by year", only what follows the colon is the document's
        subject, _, quoted = block.text.partition(": ")
        yield _SearchText(clean(quoted), context._replace(role=context.role or clipped(subject, _ROLE_CHARS)))
    else:
        if isinstance(block, Table):
            yield _SearchText(clean(block.caption), context)
        for child in children(block):
            yield from _texts_of(child, context)


def _span_values(text: str, spans: Sequence[Span], context: _Context) -> Iterator[_SearchText]:
    """The targets of links and the LaTeX of equations, which the Markdown shows beside the text or in its place."""
    for span in spans:
        if span.mark in _ROLE_OF_VALUE:
            first = clean(text[span.start : span.end])
            yield _SearchText(clean(span.value), context.alternate(_ROLE_OF_VALUE[span.mark]), (), first)


def _with_scripts(text: str, spans: Sequence[Span]) -> str:
    """The text with raised and lowered digits as such, so that 10⁶ is not shown as 106. Its length is the same."""
    scripts = [span for span in spans if span.mark in _SCRIPTS]
    characters = list(text) if scripts else []
    for start, end, mark, _, _ in scripts:
        characters[start:end] = text[start:end].translate(_SCRIPTS[mark])
    return "".join(characters) or text


def _role_spans(spans: Sequence[Span], offset: int = 0) -> list[RoleSpan]:
    """The spans that give their text a role of its own."""
    return [(offset + s.start, offset + s.end, _ROLE_OF_MARK[s.mark]) for s in spans if s.mark in _ROLE_OF_MARK]


def _of_text(block: Text, context: _Context) -> Iterator[_SearchText]:
    label = block.label + " " if isinstance(block, Heading | ListItem) and block.label else ""
    role_spans = _role_spans(block.spans, len(label))
    if any(span.mark in (Mark.INSERTED, Mark.DELETED) for span in block.spans):  # nobody may take it as settled
        role_spans.append((0, len(label) + len(block.text), "change pending"))
    yield _SearchText(clean(label + _with_scripts(block.text, block.spans)), context, role_spans)
    if isinstance(block, Formula):
        yield _SearchText(clean(block.latex), context.alternate("equation"), (), clean(block.text))
    if block.spans:
        yield from _span_values(block.text, block.spans, context)
        if any(span.mark is Mark.DELETED for span in block.spans):
            yield _before_changes(block, context)


def _before_changes(block: Text, context: _Context) -> _SearchText:
    """The text as it was, so that a phrase is found though only a word of it was deleted."""
    changes = [span for span in block.spans if span.mark in (Mark.DELETED, Mark.INSERTED)]
    pieces: list[str] = []
    role_spans: list[RoleSpan] = []
    at = length = 0
    for span in sorted(changes, key=lambda span: (span.start, span.end)):
        pieces.append(block.text[at : span.start])
        length += len(pieces[-1])
        at = max(at, span.end)
        if span.mark is Mark.DELETED:
            pieces.append(span.value)
            role_spans.append((length, length + len(span.value), "deleted"))
            length += len(span.value)
    return _SearchText(clean("".join(pieces) + block.text[at:]), context.alternate("deleted", changes=True), role_spans)


class _Unsearched:
    """Collects what no search can see, and what a search may miss because it may be misread."""

    def __init__(self) -> None:
        self.doubts: list[Doubt] = []
        self._losses = Omissions()
        self._places: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        self._pictures: dict[str, None] = {}

    def add(self, block: Block) -> None:
        for inner in descend([block]):
            if isinstance(inner, Gap):
                lost = inner.omission
                self._losses.add(lost)
                self._places[lost.subject, lost.cause][lost.address or block.address or "the file"] = None
            elif isinstance(inner, Figure) and inner.is_picture:
                self._pictures[block.address] = None
                if inner.not_described:
                    self.add(Gap(inner.not_described, address=block.address))
            elif isinstance(inner, DoubtMark):
                self.doubts.append(located(inner, block.address))

    def losses(self) -> tuple[str, ...]:
        """A line for each kind, with its first places."""
        records = self._losses.records()
        lines = [_line(self._places[lost.subject, lost.cause], phrases.explanation(lost)) for lost in records]
        more = [f"and {len(lines) - _MOST_KINDS:,} more kinds of content"] if len(lines) > _MOST_KINDS else []
        return (*lines[:_MOST_KINDS], *more)

    def pictures(self) -> tuple[str, ...]:
        return (_line(self._pictures, "what pictures show, beyond their alt text"),) if self._pictures else ()


def _line(places: dict[str, None], what: str) -> str:
    where = clipped(phrases.first_few(list(places), ", "), _LINE_CHARS)
    return f"{where}: {clipped(what.removeprefix(where + ': '), _LINE_CHARS)}"


_PLAIN = _Context()


class IndexBuilder:
    """Cuts the text of a document's parts into passages, and sorts them into layers."""

    def __init__(self) -> None:
        self.sections: list[Section] = []
        self.unsearched = _Unsearched()
        self._layers: dict[LayerKey, tuple[list[str], list[bytes], list[int]]] = defaultdict(lambda: ([], [], []))
        self._order = count()
        self._encode = msgpack.Encoder().encode
        self._headings: list[tuple[int, str]] = []
        self._page_label = ""
        self._doubts: Sequence[Doubt] = ()
        self._flowing: _Context | None = None  # of the text that a phrase may run on from
        self._sheet_bottom = 0

    def layers(self) -> list[TextLayer]:
        return [TextLayer.of(key, *content) for key, content in self._layers.items()]

    def add_parts(self, parts: Sequence[PartLike], closing: Callable[[], list[Block]]) -> None:
        for part in parts:
            self._begin(part)
            if child := part.document:
                self.add_parts(child.parts, child.closing)
                continue
            doubts = DoubtScope()
            for block in doubts.follow(part.blocks()):
                if doubts.current != self._doubts:
                    self._enter_doubts(doubts.current)
                if type(block) is Paragraph and block.role is BODY and block.ocr is None and not block.spans:
                    self._prose(_SearchText(clean(block.text), _PLAIN), block.address)  # most blocks are
                else:
                    self._block(block, part)
        for block in closing():
            self.unsearched.add(block)

    def _begin(self, part: PartLike) -> None:
        if part.kind is not PartKind.PAGE:  # a section, and a sentence too, goes on over the end of a page
            self._headings, self._flowing = [], None
        self._page_label, self._sheet_bottom = clipped(part.label, _TITLE_CHARS), 0
        self._doubts = ()
        self._new_section()
        if part.kind in (PartKind.SHEET, PartKind.ATTACHMENT):
            self._prose(_SearchText(clean(part.name), _Context(role=f"{part.kind} name")), part.address)

    def _new_section(self) -> None:
        headings = tuple(title for _, title in self._headings[-_MOST_HEADINGS:])
        self.sections.append(Section(headings, self._page_label, phrases.doubt_codes(self._doubts)))

    def _enter_doubts(self, doubts: Sequence[Doubt]) -> None:
        self._doubts = doubts
        self._new_section()

    def _enter(self, level: int, title: str) -> None:
        if title := clipped(title, _TITLE_CHARS):
            self._headings = [*(heading for heading in self._headings if heading[0] < level), (level, title)]
            self._new_section()

    def _block(self, block: Block, part: PartLike) -> None:
        self.unsearched.add(block)
        context = _PLAIN.within(block)
        if isinstance(block, Heading) and not any(context.key):
            self._enter(block.level, f"{block.label} {block.text}")
        if isinstance(block, Lines):
            self._enter(block.level, block.title if block.level else "")
            self._prose(_SearchText(clean(block.text), context), block.within, block.first)
        elif isinstance(block, Grid):
            self._grid(block, context)
        elif isinstance(block, Note) and part.kind is PartKind.SHEET and (cell := _ONE_CELL.fullmatch(block.address)):
            self._nested(block, _PLAIN, f"{block.address}:{cell[1]}")  # a range brings the notes on its cells
        else:
            self._nested(block, _PLAIN, block.address)

    def _nested(self, block: Block, context: _Context, address: str) -> None:
        if isinstance(block, Table):
            self._table(block, context.within(block), address)
        elif isinstance(block, Container):
            for child in block.blocks:
                self._nested(child, context.within(block), address)
        elif isinstance(block, Figure) and block.blocks:  # its labels may be a table, whose hits name their row
            self._nested(replace(block, blocks=()), context, address)
            for label in block.blocks:
                self._nested(label, context.within(block).of_labels(), address)
        else:
            for item in _texts_of(block, context):
                self._prose(item, address)

    def _prose(self, item: _SearchText, address: str, line: int = 0) -> None:
        text, context, role_spans, primary_text = item
        if not text:
            return
        if context != self._flowing:
            text = ROW + text
            role_spans = [(start + 1, end + 1, role) for start, end, role in role_spans]
        if not any(context.key):
            self._flowing = context
        if not (line and text.endswith("\n")):
            text += "\n"
        at, section = 0, len(self.sections) - 1
        whole = len(text) <= _PASSAGE_CHARS or context.key.is_alternate
        for piece in (text,) if whole else _PASSAGE.findall(text):
            inside = role_spans and [(s - at, e - at, r) for s, e, r in role_spans if s < at + len(piece) and e > at]
            passage = TextPassage(address, section, context.role, context.ocr, line, inside, primary_text)
            self._put(context.key, piece, passage)
            at += len(piece)
            line += piece.count("\n") if line else 0

    def _table(self, table: Table, context: _Context, address: str) -> None:
        self._prose(_SearchText(clean(table.caption), context), address)
        cells = [cell for row in table.rows for cell in row]
        if len(cells) == 1:  # a frame, which the Markdown leaves out
            for block in cells[0].blocks:
                self._nested(block, context, address)
            return
        columns = shown_columns(table)
        slot = {column: index for index, column in enumerate(columns)}
        header = [_path(_cell(cell, context)[0] for cell in path) for path in column_paths(table, columns)]
        height = header_height(table)
        for first in range(0, len(table.rows), _PASSAGE_ROWS):
            rows, numbers, role_spans, others = [], [], [], []
            for index, row in enumerate(table.rows[first : first + _PASSAGE_ROWS]):
                number = first + index + 1 if table.address == address and first + index >= height else 0
                texts = [""] * len(slot)
                for cell in row:
                    texts[slot[cell.column]], marked, apart = _cell(cell, context)
                    role_spans += [(index, slot[cell.column], role_span) for role_span in marked]
                    others += [(item, f"{address}:{number}" if number else address) for item in apart]
                rows.append(texts)
                numbers.append(number)
            found = RowsPassage(
                address, len(self.sections) - 1, context.role, context.ocr, numbers, _titles(header), (), role_spans
            )
            self._rows(context, rows, found)
            for item, at in others:
                self._prose(item, at)

    def _grid(self, grid: Grid, context: _Context) -> None:
        columns, hidden_columns = list(grid.columns), sorted(grid.hidden_columns)
        later = later_headers(grid)
        heads = [row for _, row in header_of(grid)]
        for first, end in pairwise([*sorted({*range(0, len(grid.rows), _PASSAGE_ROWS), *later}), len(grid.rows)]):
            heads = [grid.rows[first]] if first in later else heads
            header, numbers = _titles(list(map(_path, zip(*heads, strict=True)))), list(grid.numbers[first:end])
            found = RowsPassage(grid.sheet, len(self.sections) - 1, context.role, context.ocr, numbers, header, columns)
            found.hidden_rows, found.hidden_columns = sorted(grid.hidden_rows.intersection(numbers)), hidden_columns
            found.shared_rows = self._sheet_bottom
            batch = grid.rows[first:end]
            if grid.spans:
                batch, found.role_spans = _marked_cells(grid, numbers, batch)
            self._rows(context, batch, found)
        self._sheet_bottom = max(self._sheet_bottom, grid.numbers[-1])
        rows = dict(zip(grid.numbers, grid.rows, strict=True)) if grid.spans else {}
        slot = {column: index for index, column in enumerate(columns)}
        for (row, column), spans in grid.spans.items():
            if row in rows and column in slot:
                for item in _span_values(rows[row][slot[column]], spans, context):
                    self._prose(item, cell_address(grid.sheet, row, column))

    def _rows(self, context: _Context, rows: Sequence[Sequence[str]], passage: RowsPassage) -> None:
        if clean(content := "".join(map("".join, rows))) is not content:
            rows = [list(map(clean, row)) for row in rows]
        self._put(context.key, ROW + ROW.join(map(CELL.join, rows)), passage)
        self._flowing = None

    def _put(self, key: LayerKey, text: str, passage: TextPassage | RowsPassage) -> None:
        texts, details, order = self._layers[key]
        texts.append(text)
        details.append(self._encode(passage))
        order.append(next(self._order))


def _marked_cells(
    grid: Grid, numbers: Sequence[int], rows: Sequence[Sequence[str]]
) -> tuple[list[list[str]], list[tuple[int, int, RoleSpan]]]:
    """Some rows of a sheet with their raised and lowered digits, and the role spans of their cells."""
    marked, role_spans = list(map(list, rows)), []
    for index, number in enumerate(numbers):
        for slot, column in enumerate(grid.columns):
            if spans := grid.spans.get((number, column)):
                marked[index][slot] = _with_scripts(marked[index][slot], spans)
                role_spans += [(index, slot, role_span) for role_span in _role_spans(spans)]
    return marked, role_spans


def _path(levels: Iterable[str]) -> str:
    return PATH_SEPARATOR.join(filter(None, levels))


def _titles(header: Sequence[str]) -> list[str]:
    return [clipped(title, _TITLE_CHARS) for title in header]


def _cell(cell: Cell, context: _Context) -> tuple[str, Sequence[RoleSpan], Sequence[_SearchText]]:
    """A cell's text, its role spans, and its texts that belong to other layers."""
    if len(cell.blocks) == 1 and type(only := cell.blocks[0]) is Paragraph and only.role is BODY and not only.spans:
        return only.text, (), ()  # most cells are
    lines: list[str] = []
    role_spans: list[RoleSpan] = []
    apart: list[_SearchText] = []
    at = 0
    for item in (item for block in cell.blocks for item in _texts_of(block, context) if item.text):
        if item.context.key != context.key:
            apart.append(item)
            continue
        role_spans += [(at + start, at + end, role) for start, end, role in item.role_spans]
        if item.context.role != context.role:
            role_spans.append((at, at + len(item.text), item.context.role))
        lines.append(item.text)
        at += len(item.text) + 1
    return "\n".join(lines), role_spans, apart
