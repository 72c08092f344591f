"""A short way through what most of a long document consists of: body text in formatted runs, and tables of it.

It works on the bytes, without a tree. It gives what the general way gives, or declines.
"""

import re
from collections.abc import Callable
from functools import lru_cache

from unabridged.containers.xml import Element
from unabridged.model import Cell, Mark, Paragraph, Span, Table
from unabridged.readers.docx.paragraphs import read_format
from unabridged.readers.docx.story import Story
from unabridged.readers.docx.styles import Style
from unabridged.readers.shared.spans import HIDDEN
from unabridged.readers.shared.symbols import unmapped


def _opening(name: str) -> str:
    return rf"<w:{name}(?: [^>]*+(?<!/))?+>"


def _properties(name: str) -> str:
    return rf"(?><w:{name}>.*?</w:{name}>|<w:{name}/>|)"


def _settings(name: str, harmless: str) -> str:
    """Properties that hold only the settings named."""
    return rf"(?:<w:{name}>(?:<w:(?:{harmless})\b[^>]*+>|</w:(?!{name}>)\w+>)*+</w:{name}>)?+"


def _run(group: str = "") -> str:
    page_end = "(?:<w:lastRenderedPageBreak/>)?+"
    return rf"{_opening('r')}({group}{_properties('rPr')}){page_end}{_opening('t')}({group}[^<]++)</w:t></w:r>"


_NO_CONTENT = r"<w:(?:proofErr|bookmarkStart|bookmarkEnd) [^>]*+(?<=/)>"
_MORE = rf"(?:{_run('?:')}|{_NO_CONTENT})*+"
#: Gives the paragraph's properties, its first run's properties and text, and the rest.
_PARAGRAPH = rf"{_opening('p')}({_properties('pPr')})(?:{_NO_CONTENT})*+{_run()}({_MORE})</w:p>"
_LOOKS = "cnfStyle|tcW|shd|vAlign|noWrap|hideMark|tcBorders|tcMar|top|left|bottom|right|trHeight|cantSplit|jc"
_CELL = rf"<w:tc>{_settings('tcPr', _LOOKS)}{_PARAGRAPH}</w:tc>"

PARAGRAPH = re.compile(_PARAGRAPH.encode())
_RUNS = re.compile(_run().encode())
_TABLE_START = re.compile(rf"<w:tbl>{_properties('tblPr')}{_properties('tblGrid')}".encode())
_ROW_START = re.compile(rf"{_opening('tr')}{_settings('trPr', _LOOKS)}".encode())
_NEXT_CELL = re.compile(_CELL.encode())
_CACHED = 4096


class PlainReader:
    """`parse` makes the element that some bytes of the body stand for."""

    def __init__(self, story: Story, parse: Callable[[bytes], Element]) -> None:
        self._story = story
        self._parse = parse
        self.style = lru_cache(_CACHED)(self._style)
        self._marks = lru_cache(_CACHED)(self._find_marks)

    def paragraph(self, found: re.Match[bytes], locator: str) -> Paragraph | None:
        properties, more = found.group(1, 4)
        if (style := self.style(properties)) is None:
            return None
        text = ""
        spans: list[Span] = []
        latest: dict[Mark, int] = {}
        for look, written in [found.group(2, 3), *_RUNS.findall(more)] if more else [found.group(2, 3)]:
            start = len(text)
            try:
                text += written.decode()
            except UnicodeDecodeError:
                return None
            if look:
                if (marks := self._marks(style, look)) is None:
                    return None
                for mark in marks:
                    at = latest.get(mark)
                    if at is not None and spans[at].end == start:
                        spans[at] = Span(spans[at].start, len(text), mark)
                    else:
                        latest[mark] = len(spans)
                        spans.append(Span(start, len(text), mark))
        if not text.strip() or "&" in text or "\n" in text or "\r" in text or (not text.isascii() and unmapped(text)):
            return None
        return Paragraph(text, spans or (), locator=locator)

    def table(self, source: bytes, locator: str) -> Table | None:
        """One without merges or header rows, with one plain paragraph in each cell."""
        rows: list[list[Cell]] = []
        start = _TABLE_START.match(source)
        at = start.end() if start else 0
        while start := _ROW_START.match(source, at):
            row: list[Cell] = []
            rows.append(row)
            at, path = start.end(), f"{locator}/tr[{len(rows)}]/tc["
            while cell := _NEXT_CELL.match(source, at):
                if (paragraph := self.paragraph(cell, f"{path}{len(row) + 1}]/p[1]")) is None:
                    return None
                row.append(Cell([paragraph], len(row)))
                at = cell.end()
            if not source.startswith(b"</w:tr>", at):
                return None
            at += len(b"</w:tr>")
        slots = len(rows) * max(map(len, rows), default=0)
        whole = source[at:] == b"</w:tbl>" and slots <= self._story.package.limits.table_slots
        return Table(rows, locator=locator) if whole else None

    def _style(self, properties: bytes) -> Style | None:
        """The style of a paragraph with these properties, unless they make more of it than body text."""
        format = read_format(self._parse(properties) if properties else None, self._story, None)
        special = format.level or format.change or format.drop_cap or format.numbering is not None
        return format.style if format.style.is_plain and not special else None

    def _find_marks(self, style: Style, properties: bytes) -> list[Mark] | None:
        marks, symbol_font = self._story.styles.look(style, self._parse(properties))
        return None if symbol_font or HIDDEN in marks else [mark for mark, _, _ in marks]
