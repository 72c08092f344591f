"""A short way through what most of a long document consists of: text and headings in formatted runs, and tables of it.

It works without a tree. The markup between one text and the next repeats all through a document, so each such piece
is examined once. It gives what the general way gives, or declines.
"""

import re
from collections.abc import Callable
from functools import lru_cache, partial

from unabridged.errors import DamagedError
from unabridged.model import Cell, Heading, Mark, Paragraph, Span, Table, Text
from unabridged.model.spans import HIDDEN
from unabridged.parsers.symbol_fonts import unmapped
from unabridged.parsers.xml import Element
from unabridged.readers.docx.paragraphs import Format
from unabridged.readers.docx.story import Story
from unabridged.readers.docx.styles import ON_THE_PAGE, Style, Surround
from unabridged.readers.docx.tables import shaded, table_look
from unabridged.readers.families.word.styles import Purpose


def _opening(name: str) -> str:
    return rf"<w:{name}(?: [^>]*+(?<!/))?+>"


def _properties(name: str) -> str:
    return rf"(?><w:{name}>.*?</w:{name}>|<w:{name}/>|)"


def _settings(name: str, harmless: str) -> str:
    """Properties that hold only the settings named."""
    return rf"(?:<w:{name}>(?:<w:(?:{harmless})\b[^>]*+>|</w:(?!{name}>)\w+>)*+</w:{name}>)?+"


_RANGE_MARK = r"<w:(?:proofErr|bookmarkStart|bookmarkEnd) [^>]*+(?<=/)>"
_NO_CONTENT = rf"(?:{_RANGE_MARK}|{_opening('r')}{_properties('rPr')}</w:r>)*+"
#: What precedes a text, but for its last bracket. Gives the end of a run or the paragraph's properties, and the run's.
_LEAD = re.compile(
    rf"(</w:r>|{_properties('pPr')}){_NO_CONTENT}{_opening('r')}({_properties('rPr')})"
    r"(?:<w:lastRenderedPageBreak/>)?+<w:t(?: [^>]*+(?<!/))?+"
)
_RUN_END = "</w:r>"
#: What follows the last text, or all of a paragraph that has none. Gives the same first group.
_REST = rf"(</w:r>|{_properties('pPr')}){_NO_CONTENT}"
#: What precedes a further text of the same run.
_SAME_RUN = ("<w:t", '<w:t xml:space="preserve"')
_LOOKS = (
    "cnfStyle|divId|tcW|shd|vAlign|noWrap|hideMark|textDirection|tcBorders|tcMar|top|left|bottom|right|start|end"
    "|trHeight|cantSplit|jc|tblCellSpacing|gridAfter|wAfter"
)
#: What precedes a cell's paragraph. Gives the start of the table, or else the end of a row, where there is one.
_CELL_LEAD = re.compile(
    rf"(?:(?:(<w:tbl>){_properties('tblPr')}{_properties('tblGrid')}|</w:tc>(</w:tr>)){_opening('tr')}"
    rf"{_settings('trPr', _LOOKS + '|tblHeader(?=/>)')}|</w:tc>)<w:tc>{_settings('tcPr', _LOOKS)}"
)
_TABLE_PROPERTIES = re.compile(rf"<w:tbl>({_properties('tblPr')})")
_SHADING = re.compile(r"<w:shd\b[^>]*+(?<=/)>")
_CACHED = 1024
_CACHED_SURROUNDS = 64
#: Stands for a paragraph that gives no block.
BLANK = Paragraph("")

_Marks = tuple[Mark, ...]
_MarksAfter = Callable[[str], _Marks | None]
#: A paragraph's level in the outline, its first run's marks, and what gives those of a later run from its lead.
_Start = tuple[int, _Marks, _MarksAfter]
_Starts = Callable[[str], _Start | None]
#: Whether a cell starts its table, whether it starts a row, and what reads the start of its paragraph.
_CellStart = tuple[bool, bool, _Starts]


class PlainReader:
    """`parse` makes the element that some bytes of the body stand for."""

    def __init__(self, story: Story, parse: Callable[[bytes], Element]) -> None:
        self._story = story
        self._parse = parse
        self._starts = lru_cache(_CACHED_SURROUNDS)(lambda at: lru_cache(_CACHED)(partial(self._find_start, at)))
        self._start: _Starts = self._starts(ON_THE_PAGE)
        self._format = lru_cache(_CACHED)(self._find_format)
        self._marks = lru_cache(_CACHED)(self._find_marks)
        self._later_marks = lru_cache(_CACHED)(self._find_later_marks)
        self._is_blank = lru_cache(_CACHED)(self._find_blank)
        self._is_last = lru_cache(_CACHED)(_ends_last_run)
        self._cell_starts = lru_cache(_CACHED_SURROUNDS)(lambda at: lru_cache(_CACHED)(partial(self._find_cell, at)))
        self._table_surround = lru_cache(_CACHED)(self._find_table_surround)

    def close(self) -> None:
        """The caches point back here, and that cycle would keep the whole file in memory."""
        vars(self).clear()

    def paragraph(self, content: str, starts: _Starts | None = None) -> Text | None:
        """From what stands between a paragraph's tags."""
        runs = content.split("</w:t>")
        end = runs.pop()
        if not runs:
            return BLANK if self._is_blank(end) else None
        if end != _RUN_END and not self._is_last(end):
            return None
        lead, _, text = runs[0].rpartition(">")
        if not text or "<" in text or (start := (starts or self._start)(lead)) is None:
            return None
        level, marks, marks_after = start
        spans = [Span(0, len(text), mark) for mark in marks] if marks else []
        if len(runs) > 1 and not (text := _with_later_runs(text, marks, spans, runs[1:], marks_after)):
            return None
        if text.isspace():
            return BLANK
        if "&" in text or "\n" in text or "\r" in text or (not text.isascii() and unmapped(text)):
            return None
        return Heading(text, spans, level=level) if level else Paragraph(text, spans or ())

    def table(self, source: str, locator: str) -> Table | None:
        """One without merges, with one plain or blank paragraph in each cell."""
        *cells, end = source.split("</w:p>")
        properties = _TABLE_PROPERTIES.match(source)
        if end != "</w:tc></w:tr></w:tbl>" or not properties or not (surround := self._table_surround(properties[1])):
            return None
        cell_start = self._cell_starts(surround)
        rows: list[list[Cell]] = []
        row: list[Cell] = []
        path, header_rows = "", 0
        for cell in cells:
            lead, _, rest = cell.partition("<w:p")
            attributes, _, content = rest.partition(">")
            if attributes and (attributes[0] != " " or attributes[-1] == "/"):
                return None
            if not (found := cell_start(lead)) or (block := self.paragraph(content, found[2])) is None:
                return None
            if found[1]:
                if rows and found[0]:
                    return None
                header_rows += header_rows == len(rows) and "<w:tblHeader/>" in lead
                rows.append(row := [])
                path = f"{locator}/tr[{len(rows)}]/tc["
            column = len(row)
            if block is BLANK:
                row.append(Cell([], column))
            else:
                block.locator = f"{path}{column + 1}]/p[1]"
                row.append(Cell([block], column))
                if type(block) is Heading:
                    self._story.numbers.heading(block.level, block.text)
        slots = len(rows) * max(map(len, rows), default=0)
        return Table(rows, header_rows, locator=locator) if slots <= self._story.package.limits.table_slots else None

    def _find_table_surround(self, properties: str) -> Surround | None:
        try:
            surround, style = table_look(self._element(properties), self._story)
        except DamagedError:
            return None
        return None if style else surround

    def _find_cell(self, surround: Surround, lead: str) -> _CellStart | None:
        if not (found := _CELL_LEAD.fullmatch(lead)):
            return None
        own = lead.rpartition("<w:tc>")[2]
        if "<w:shd" in own:
            if not (shading := _SHADING.search(own)):
                return None
            try:
                surround = shaded(surround, self._element(shading[0]))
            except DamagedError:
                return None
        return bool(found[1]), bool(found.lastindex), self._starts(surround)

    def _find_blank(self, content: str) -> bool:
        found = re.fullmatch(_REST, content)
        return found is not None and found[1] != _RUN_END and self._format(found[1]) is not None

    def _find_start(self, surround: Surround, lead: str) -> _Start | None:
        found = _LEAD.fullmatch(lead)
        if not found or found[1] == _RUN_END or (format := self._format(found[1])) is None:
            return None
        style, level = format
        if surround != ON_THE_PAGE:
            style = self._story.styles.placed(style, style.shading, surround)
        marks = self._marks(style, found[2])
        return None if marks is None else (level, marks, partial(self._later_marks, style))

    def _find_later_marks(self, style: Style, lead: str) -> _Marks | None:
        found = _LEAD.fullmatch(lead)
        return self._marks(style, found[2]) if found and found[1] == _RUN_END else None

    def _find_format(self, properties: str) -> tuple[Style, int] | None:
        """A paragraph's style and level, unless these properties make more of it than body text or a heading."""
        try:
            format = Format(self._element(properties), self._story, None)
        except DamagedError:
            return None  # the parser meets the fault again, in its turn
        style = format.style
        special = format.change or format.drop_cap or format.numbering is not None or style.list_id
        return None if special or style.purpose is not Purpose.TEXT else (style, format.level)

    def _find_marks(self, style: Style, properties: str) -> _Marks | None:
        try:
            marks, symbol_font = self._story.styles.look(style, self._element(properties))
        except DamagedError:
            return None
        if symbol_font or HIDDEN in marks or any(value for _, value, _ in marks):
            return None
        return tuple(mark for mark, _, _ in marks)

    def _element(self, source: str) -> Element | None:
        return self._parse(source.encode()) if source else None


def _ends_last_run(rest: str) -> bool:
    found = re.fullmatch(_REST, rest)
    return found is not None and found[1] == _RUN_END


def _with_later_runs(text: str, marks: _Marks, spans: list[Span], runs: list[str], marks_after: _MarksAfter) -> str:
    """The whole text, or none if a run is not plain. A run lengthens the spans that end where it starts."""
    latest = {span.mark: at for at, span in enumerate(spans)} if spans else {}
    for run in runs:
        lead, _, written = run.rpartition(">")
        if (found := marks_after(lead)) is not None:
            marks = found
        elif lead not in _SAME_RUN:
            return ""
        if not written or "<" in written:
            return ""
        start = len(text)
        text += written
        for mark in marks:
            at = latest.get(mark)
            if at is not None and spans[at].end == start:
                spans[at] = Span(spans[at].start, len(text), mark)
            else:
                latest[mark] = len(spans)
                spans.append(Span(start, len(text), mark))
    return text
