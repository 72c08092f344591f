"""A fast path for long bodies, which reads plain paragraphs and tables from their bytes.

`_Scanner` cuts the body into its children, and `_PlainReader` reads those that are only text in formatted runs, with no
XML tree. The markup between one text and the next repeats all through a document, so each such piece is examined once
and cached. The result is the same as the general reader's, and any other child is left to the parser.
"""

import itertools
import re
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import lru_cache, partial

from unabridged.errors import DamagedError
from unabridged.model import Appearance, Block, Cell, Heading, Mark, Paragraph, Span, Table, Text
from unabridged.model.spans import HIDDEN, MAIN_RUN
from unabridged.parsers import xml
from unabridged.parsers.symbol_fonts import unmapped
from unabridged.parsers.xml import Element
from unabridged.readers.docx.blocks import ParagraphFormat, UnparsedChildren, shaded, table_format
from unabridged.readers.docx.markup import W, has_other_markup
from unabridged.readers.docx.story import Story
from unabridged.readers.docx.styles import ON_THE_PAGE, Container, Style
from unabridged.readers.families.word.styles import Purpose
from unabridged.tables.visible import visible_blocks

# The opening as Word writes it. Any other goes to the parser, with all that follows.
_OPENING = re.compile(rb'\s*<w:document\s[^>]*?xmlns:w="%b"[^>]*>\s*<w:body>' % W.strip("{}").encode())
_CLOSING = b"</w:body></w:document>"
_START = re.compile(rb"\s*<([\w:.-]++)")
#: Gives a group for an empty element.
_PARAGRAPH_START, _PARAGRAPH_END = re.compile(rb"<w:p(?: [^>]*+|/)?+(?:(?<=/)()|)>"), b"</w:p>"
#: How many paragraphs are read ahead.
_BATCH = 64
#: How far the end of a plain paragraph is sought.
_LONGEST_PARAGRAPH_BYTES = 1 << 14
#: The scanner is left once the bytes that it had to have parsed pass the others by this many.
_GIVE_UP_BYTES = 1 << 19


def scan(story: Story, head: bytes, chunks: Iterator[bytes]) -> Generator[Element | UnparsedChildren, None, bytes]:
    """Yields the body's children for as long as the fast path pays.

    Returns the start of an XML document that holds the remaining children. The rest of `chunks` completes it.
    """
    if opening := _OPENING.match(head):
        scanner = _Scanner(story, opening[0])
        with closing(scanner.plain):
            rest = yield from scanner.scan(itertools.chain([head[opening.end() :]], chunks))
        return opening[0] + rest
    return head


class _Scanner:
    """Cuts the body's bytes into children, and parses those that `_PlainReader` declines."""

    def __init__(self, story: Story, opening: bytes) -> None:
        self._part = story.part
        self._limits = story.package.limits
        self._opening = opening
        self.plain = _PlainReader(story, self._parse_one)
        self._parsed_bytes = 0

    def scan(self, chunks: Iterator[bytes]) -> Generator[Element | UnparsedChildren, None, bytes]:
        """Yields children, and returns the unused bytes: the end of the body, or all from where it gave up."""
        held: list[bytes] = []
        size = wanted = scanned = 0
        for chunk in chunks:
            held.append(chunk)
            size += len(chunk)
            if size >= wanted:  # a child that is larger than a chunk is searched only as often as its size doubles
                data = b"".join(held)
                if _needs_parser(data) or 2 * self._parsed_bytes - scanned > _GIVE_UP_BYTES:
                    return data
                used = yield from self._children(data)
                held, size = [data[used:]], len(data) - used
                wanted, scanned = 2 * size, scanned + used
        return b"".join(held)

    def _children(self, data: bytes) -> Generator[Element | UnparsedChildren, None, int]:
        """Yields the children that are complete and well-formed, and returns where they end."""
        used = at = 0
        while True:
            found, end = self._paragraphs(data, at)
            if not found and (end := _end_of_element(data, at)) and data.startswith(b"<w:tbl>", at):
                source = data[at:end]
                found = UnparsedChildren("tbl", 1, partial(self._table, source), partial(self._parse, source))
            if used < at and (found or not end):
                try:
                    others = self._parse(data[used:at])
                except DamagedError:
                    return used
                yield from others
                used = at
            if not end:
                return used
            at = end
            if found:
                yield found
                used = end

    def _paragraphs(self, data: bytes, at: int) -> tuple[UnparsedChildren | None, int]:
        """The plain paragraphs that start at `at`, and where they end."""
        read = self.plain.paragraph
        blocks: list[Block] = []
        first = at
        for _ in range(_BATCH):
            if not (start := _PARAGRAPH_START.match(data, at)):
                break
            if start.lastindex:
                content, end = b"", start.end()
            elif (stop := data.find(_PARAGRAPH_END, at, at + _LONGEST_PARAGRAPH_BYTES)) >= 0:
                content, end = data[start.end() : stop], stop + len(_PARAGRAPH_END)
            else:
                break
            if not (block := read(_decoded(content))):
                break
            blocks.append(block)
            at = end
        if not blocks:
            return None, at
        return UnparsedChildren("p", len(blocks), partial(_numbered, blocks), partial(self._parse, data[first:at])), at

    def _table(self, source: bytes, number: int) -> Sequence[Block] | None:
        table = self.plain.table(_decoded(source), f"body/tbl[{number}]")
        return visible_blocks(table) if table else None

    def _parse(self, children: bytes) -> Element:
        self._parsed_bytes += len(children)
        return xml.parse([self._opening, children, _CLOSING], self._part, self._limits)[0]

    def _parse_one(self, source: bytes) -> Element:
        return self._parse(source)[0]


def _numbered(paragraphs: Sequence[Block], first: int) -> Sequence[Block]:
    blocks = []
    for number, paragraph in enumerate(paragraphs, first):
        if paragraph is not _BLANK:
            paragraph.locator = f"body/p[{number}]"
            blocks.append(paragraph)
    return blocks


def _needs_parser(data: bytes) -> bool:
    return has_other_markup(data) or b"xmlns:w=" in data


def _decoded(source: bytes) -> str:
    """Decodes markup, and rewrites each tab as text. Invalid UTF-8 gives a tag that sends it to the parser."""
    try:
        return source.decode().replace("<w:tab/>", "<w:t>\t</w:t>")
    except UnicodeDecodeError:
        return "<undecodable/>"


def _end_of_element(data: bytes, at: int) -> int:
    """Where the element that starts here ends, or 0 if none starts or `data` ends first."""
    depth = 0
    if start := _START.match(data, at):
        for tag in _tags(start[1]).finditer(data, at):
            depth += -1 if tag.lastindex else not tag[0].endswith(b"/>")
            if not depth:
                return tag.end()
    return 0


@lru_cache
def _tags(name: bytes) -> re.Pattern[bytes]:
    """A pattern for the tags of this name, with a group for an end tag. The name leads, as it is rarer than "<"."""
    pattern = rb"""NAME(?=[\s/>])(?:(?<=<NAME)|(?<=</NAME)())(?:[^>"']++|"[^"]*+"|'[^']*+')*+>"""
    return re.compile(pattern.replace(b"NAME", re.escape(name)))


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
_LAYOUT_SETTINGS = (
    "cnfStyle|divId|tcW|shd|vAlign|noWrap|hideMark|textDirection|tcBorders|tcMar|top|left|bottom|right|start|end"
    "|trHeight|cantSplit|jc|tblCellSpacing|gridAfter|wAfter"
)
#: What precedes a cell's paragraph. Gives the start of the table, or else the end of a row, where there is one.
_CELL_LEAD = re.compile(
    rf"(?:(?:(<w:tbl>){_properties('tblPr')}{_properties('tblGrid')}|</w:tc>(</w:tr>)){_opening('tr')}"
    rf"{_settings('trPr', _LAYOUT_SETTINGS + '|tblHeader(?=/>)')}|</w:tc>)<w:tc>{_settings('tcPr', _LAYOUT_SETTINGS)}"
)
_TABLE_PROPERTIES = re.compile(rf"<w:tbl>({_properties('tblPr')})")
_SHADING = re.compile(r"<w:shd\b[^>]*+(?<=/)>")
_CACHED = 1024
_CACHED_CONTAINERS = 64
#: Stands for a paragraph that gives no block.
_BLANK = Paragraph("")

_Marks = tuple[Mark, ...]
_MarksAfter = Callable[[str], _Marks | None]
_AppearanceAfter = Callable[[str], Appearance]
#: A paragraph's level in the outline, its first run's marks and appearance, and what give a later run's from its lead.
_Start = tuple[int, _Marks, Appearance, _MarksAfter, _AppearanceAfter]
_Starts = Callable[[str], _Start | None]
#: Whether a cell starts its table, whether it starts a row, and what reads the start of its paragraph.
_CellStart = tuple[bool, bool, _Starts]


class _PlainReader:
    """Reads plain paragraphs and tables from markup. `parse` makes an element from some bytes of the body."""

    def __init__(self, story: Story, parse: Callable[[bytes], Element]) -> None:
        self._story = story
        self._parse = parse
        self._starts = lru_cache(_CACHED_CONTAINERS)(lambda at: lru_cache(_CACHED)(partial(self._find_start, at)))
        self._start: _Starts = self._starts(ON_THE_PAGE)
        self._properties = lru_cache(_CACHED)(self._element)
        self._format = lru_cache(_CACHED)(self._find_format)
        self._marks = lru_cache(_CACHED)(self._find_marks)
        self._later_marks = lru_cache(_CACHED)(self._find_later_marks)
        self._appearance = lru_cache(_CACHED)(self._find_appearance)
        self._is_blank = lru_cache(_CACHED)(self._find_blank)
        self._is_last = lru_cache(_CACHED)(_ends_last_run)
        self._cell_starts = lru_cache(_CACHED_CONTAINERS)(lambda at: lru_cache(_CACHED)(partial(self._find_cell, at)))
        self._table_container = lru_cache(_CACHED)(self._find_table_container)

    def close(self) -> None:
        """Drops the caches, which point back here and so would keep the whole file in memory."""
        vars(self).clear()

    def paragraph(self, content: str, starts: _Starts | None = None) -> Text | None:
        """Reads the markup between a paragraph's tags. None if it is not plain."""
        runs = content.split("</w:t>")
        end = runs.pop()
        if not runs:
            return _BLANK if self._is_blank(end) else None
        if end != _RUN_END and not self._is_last(end):
            return None
        lead, _, text = runs[0].rpartition(">")
        if not text or "<" in text or (start := (starts or self._start)(lead)) is None:
            return None
        level, marks, appearance, marks_after, appearance_after = start
        spans = [Span(0, len(text), mark) for mark in marks] if marks else []
        if len(runs) > 1:
            is_main = len(text) >= MAIN_RUN
            if not (text := _with_later_runs(text, marks, spans, runs[1:], marks_after)):
                return None
            appearance = appearance if is_main else appearance_after(_main_lead(runs))
        if text.isspace():
            return _BLANK
        if "&" in text or "\n" in text or "\r" in text or (not text.isascii() and unmapped(text)):
            return None
        return Heading(text, spans, appearance, level=level) if level else Paragraph(text, spans or (), appearance)

    def table(self, source: str, locator: str) -> Table | None:
        """Reads a table that has no merges and one plain or blank paragraph in each cell. None for any other."""
        *cells, end = source.split("</w:p>")
        properties = _TABLE_PROPERTIES.match(source)
        if end != "</w:tc></w:tr></w:tbl>" or not properties or not (container := self._table_container(properties[1])):
            return None
        cell_start = self._cell_starts(container)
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
            if block is _BLANK:
                row.append(Cell([], column))
            else:
                block.locator = f"{path}{column + 1}]/p[1]"
                row.append(Cell([block], column))
                if type(block) is Heading:
                    self._story.numbers.heading(block.level, block.text)
        slots = len(rows) * max(map(len, rows), default=0)
        return Table(rows, header_rows, locator=locator) if slots <= self._story.package.limits.table_slots else None

    def _find_table_container(self, properties: str) -> Container | None:
        try:
            container, style = table_format(self._element(properties), self._story)
        except DamagedError:
            return None
        return None if style else container

    def _find_cell(self, container: Container, lead: str) -> _CellStart | None:
        if not (found := _CELL_LEAD.fullmatch(lead)):
            return None
        own = lead.rpartition("<w:tc>")[2]
        if "<w:shd" in own:
            if not (shading := _SHADING.search(own)):
                return None
            try:
                container = shaded(container, self._element(shading[0]))
            except DamagedError:
                return None
        return bool(found[1]), bool(found.lastindex), self._starts(container)

    def _find_blank(self, content: str) -> bool:
        found = re.fullmatch(_REST, content)
        return found is not None and found[1] != _RUN_END and self._format(found[1]) is not None

    def _find_start(self, container: Container, lead: str) -> _Start | None:
        found = _LEAD.fullmatch(lead)
        if not found or found[1] == _RUN_END or (format := self._format(found[1])) is None:
            return None
        style, level, is_centred = format
        if container != ON_THE_PAGE:
            style = self._story.styles.in_container(style, style.shading, container)
        marks = self._marks(style, found[2])
        if marks is None:
            return None
        appearance_after = partial(self._appearance, style, is_centred)
        return level, marks, appearance_after(lead), partial(self._later_marks, style), appearance_after

    def _find_appearance(self, style: Style, is_centred: bool, lead: str) -> Appearance:
        """The appearance that a run gives its paragraph. Its lead has been found plain."""
        found = _LEAD.fullmatch(lead)
        return self._story.styles.appearance(style, is_centred, self._properties(found[2] if found else ""))

    def _find_later_marks(self, style: Style, lead: str) -> _Marks | None:
        found = _LEAD.fullmatch(lead)
        return self._marks(style, found[2]) if found and found[1] == _RUN_END else None

    def _find_format(self, properties: str) -> tuple[Style, int, bool] | None:
        """A paragraph's style, level and whether it is centred, unless it is more than body text or a heading."""
        try:
            format = ParagraphFormat(self._element(properties), self._story, None)
        except DamagedError:
            return None  # the parser meets the fault again, in its turn
        style = format.style
        special = format.change or format.drop_cap or format.numbering is not None or style.list_id
        return None if special or style.purpose is not Purpose.TEXT else (style, format.level, format.is_centred)

    def _find_marks(self, style: Style, properties: str) -> _Marks | None:
        try:
            marks, symbol_font = self._story.styles.text_style(style, self._properties(properties))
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


def _main_lead(runs: list[str]) -> str:
    """The lead of the run that gives a paragraph its appearance."""
    main, longest, own, length = "", 0, "", 0
    for run in runs:
        lead, _, written = run.rpartition(">")
        if lead not in _SAME_RUN:
            own, length = lead, 0
        length += len(written)
        if length > longest:
            main, longest = own, length
            if longest >= MAIN_RUN:
                break
    return main


def _with_later_runs(text: str, marks: _Marks, spans: list[Span], runs: list[str], marks_after: _MarksAfter) -> str:
    """Appends a paragraph's further runs to `text` and `spans`. Returns "" if one is not plain."""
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
