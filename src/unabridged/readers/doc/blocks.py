"""Reads a range of text as blocks. It is stored as a flat list of paragraphs, each with its depth in tables."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import partial

from unabridged.model import Block, Mark, Role
from unabridged.model.gaps import unmapped_symbols
from unabridged.parsers.doc import sprms
from unabridged.parsers.doc.records import number
from unabridged.parsers.symbol_fonts import unmapped
from unabridged.readers.doc.formats import ON, ParagraphFormat, TextStyle, is_row_shaded, shading
from unabridged.readers.doc.runs import OBJECT, PICTURE, Anchor, ParagraphBuilder, RunReader
from unabridged.readers.doc.story import Story
from unabridged.readers.doc.tables import Row, RowFormat, build_table, read_row_format
from unabridged.readers.families.drawing.colors import CLEAR, WHITE, blends
from unabridged.readers.families.drawing.previews import with_previews
from unabridged.readers.families.word.lists import ListMarker, ListNesting, language_tag
from unabridged.readers.families.word.paragraphs import (
    ParagraphKind,
    is_covered,
    join_paragraph_list,
    join_paragraphs,
    paragraph_blocks,
)
from unabridged.readers.families.word.stories import as_anchored
from unabridged.readers.families.word.styles import Purpose
from unabridged.readers.families.word.tables import simplify_table

_CELL_MARK, _BREAK = "\x07", "\x0c"
_MARK = re.compile(f"[\r{_CELL_MARK}{_BREAK}]")


def read_blocks(story: Story, place: range) -> Iterator[Block]:
    return join_paragraphs(_BlockReader(story, place).blocks())


def unanchored_boxes(story: Story) -> Iterator[Block]:
    """The text boxes that no shape has claimed, such as all those of Word 6 and 95."""
    if story.file.binary.stories[story.box_story]:
        from unabridged.readers.doc.drawings import DrawingReader

        yield from DrawingReader(story, "", read_blocks).remaining_boxes()


class _Flow:
    """The blocks so far, and the open paragraph, of the top level or of one cell."""

    __slots__ = ("count", "nesting", "open", "out")

    def __init__(self) -> None:
        self.out: list[Block] = []
        self.nesting = ListNesting()
        self.count = 0
        #: A paragraph that runs on into the next: its mark is deleted, or it is a drop cap. With its start and end.
        self.open: tuple[ParagraphBuilder, ParagraphFormat, int, int] | None = None


class _OpenTable:
    def __init__(self, start: int) -> None:
        self.locator = f"cp{start}"
        self.row_start = start
        self.rows: list[Row] = []
        self.cells: list[Sequence[Block]] = []
        self.flow = _Flow()


class _BlockReader:
    """Reads the paragraphs of one range of text, and assembles them into tables."""

    def __init__(self, story: Story, place: range) -> None:
        self._story = story
        self._binary = story.file.binary
        self._place = range(place.start, min(place.stop, len(self._binary.text)))
        self._runs = RunReader(story, self._place)
        self._top = _Flow()
        self._tables: list[_OpenTable] = []
        self._row_formats: dict[int, RowFormat] = {}
        #: Where the latest row that was looked ahead at ends, and whether it has shading.
        self._row_ahead = (-1, False)

    @property
    def _flow(self) -> _Flow:
        return self._tables[-1].flow if self._tables else self._top

    def blocks(self) -> Iterator[Block]:
        out, tables = self._top.out, self._tables
        paragraph, (ends, formats, _) = self._story.file.formats.paragraph, self._binary.paragraph_runs
        for start, end, mark in self._paragraphs():
            format = paragraph(formats[bisect_right(ends, end if mark else end - 1)])
            if format.depth != len(tables):
                self._set_table_depth(format.depth, start)
            if not (format.ends_row and tables and start == end):
                self._paragraph(start, end, mark, format)
            if tables and format.ends_row:
                self._end_row(format, end + 1)
            elif tables and (format.ends_inner_cell or mark == _CELL_MARK):
                self._end_cell()
            if out:
                yield from out
                out.clear()
        self._set_table_depth(0, 0)
        self._close()
        yield from out + self._story.gaps.take()

    def _paragraphs(self) -> Iterator[tuple[int, int, str]]:
        """Each paragraph's start, end and mark. A break that ends no section ends no paragraph (2.4.2)."""
        start, stop = self._place.start, self._place.stop
        for found in _MARK.finditer(self._binary.text, start, stop):
            mark, at = found[0], found.start()
            if mark != _BREAK or at + 1 in self._story.file.section_ends:
                yield start, at, mark
                start = at + 1
        if start < stop:
            yield start, stop, ""

    def _paragraph(self, start: int, end: int, mark: str, format: ParagraphFormat) -> None:
        flow = self._flow
        flow.count += 1
        if start == end and not (flow.open or format.listed or format.style.purpose is Purpose.CODE):
            return
        line, earlier, first, _ = flow.open or (ParagraphBuilder(), format, start, end)
        length = line.length
        self._runs.read(line, start, end, format, self._is_on_white)
        # Word gives joined paragraphs the later one's format, unless that is empty.
        flow.open = (line, format if line.length > length else earlier, first, end + len(mark))
        if format.drop_cap or self._runs.fields.in_instruction:
            return
        if mark == "\r" and line.length and (deleted_by := self._style_at(end, format).deleted_by) is not None:
            line.point(Mark.DELETED, "¶", deleted_by)
        else:
            self._close()

    def _is_on_white(self, format: ParagraphFormat, position: int) -> bool:
        paint = shading(format.get(sprms.SHADING) or format.get(sprms.SHADING_97))
        if paint != CLEAR:
            return blends(paint, WHITE)
        if self._story.box_depth or (format.depth and self._is_row_shaded(position, format.depth)):
            return False
        return self._story.file.is_page_white and not self._story.file.is_over_shape(position)

    def _is_row_shaded(self, position: int, depth: int) -> bool:
        """Whether the row at `position` is shaded, by looking ahead to its end. A nested row is taken to be."""
        if depth == 1 and position > self._row_ahead[0]:
            self._row_ahead = self._place.stop, True
            for mark in _MARK.finditer(self._binary.text, position, self._place.stop):
                format = self._story.file.formats.paragraph(self._binary.paragraph_runs.at(mark.start()))
                if format.ends_row and format.depth == 1:
                    self._row_ahead = mark.start(), is_row_shaded(format.modifiers)
                    break
        return depth > 1 or self._row_ahead[1]

    def _language(self, start: int, format: ParagraphFormat) -> str:
        run = self._style_at(start, format).properties
        return language_tag(number(run.get(sprms.LANGUAGE) or run.get(sprms.LANGUAGE_97, b""), 0))

    def _style_at(self, position: int, format: ParagraphFormat) -> TextStyle:
        return self._story.file.formats.text_style(format.style, self._binary.character_runs.at(position))

    def _close(self) -> None:
        """Ends the open paragraph. Emits its blocks, its gaps, and then what is anchored in it."""
        flow, story = self._flow, self._story
        if flow.open is None:
            return
        (line, format, start, stop), flow.open = flow.open, None
        text, locator = line.text, self._locator(start)
        blank = not text or text.isspace()
        hidden = not blank and bool(line.spans) and is_covered(text, line.spans, Mark.HIDDEN)
        item = self._item(format, range(start, stop), blank, hidden) if format.listed else None
        appearance = line.appearance._replace(centred=True) if format.is_centred else line.appearance
        if self._binary.text.find(_BREAK, max(start - 2, 0), stop) >= 0:  # in it, or in an empty paragraph before it
            appearance = appearance._replace(starts_page=True)
        setting = ParagraphKind(
            format.setting.purpose, format.setting.level, item, format.setting.list_depth, appearance
        )
        spans = line.spans
        if setting.level or story.numbers.open:
            language = partial(self._language, start, format)
            text, spans, gaps = story.numbers.close(line, text, spans, setting.level, setting.item, language)
            story.gaps += gaps
        flow.out += paragraph_blocks(text, spans, setting, flow.nesting, Role.HIDDEN if hidden else story.role, locator)
        if count := unmapped(text):
            story.gaps.append(unmapped_symbols(count))
        if story.gaps:
            flow.out += story.gaps.take()
        stored: Sequence[Block] = ()  # the blocks of an object, whose field has its picture next
        for anchor in line.anchored:
            flow.out += (blocks := self._anchored(anchor, locator))
            if anchor.kind == PICTURE:
                with_previews([*stored, *blocks])
            stored = blocks if anchor.kind == OBJECT else ()

    def _locator(self, start: int) -> str:
        if not self._tables:
            return f"cp{start}"
        table = self._tables[-1]
        return f"{table.locator}/tr[{len(table.rows) + 1}]/tc[{len(table.cells) + 1}]/p[{table.flow.count}]"

    def _item(self, format: ParagraphFormat, place: range, blank: bool, hidden: bool) -> ListMarker | None:
        """A paragraph's list marker. One that is deleted, wholly hidden or only a section break has none."""
        text_style = self._style_at(place.stop - 1, format)
        if text_style.deleted_by is not None or (blank and self._binary.text[place.stop - 1] == _BREAK):
            return None
        if (blank or hidden) and text_style.is_hidden_text and text_style.properties.get(sprms.STYLE_SEPARATOR) != ON:
            return None
        numbering = self._story.numbering
        if self._story.file.lists.damaged and numbering.lacks(format):
            self._story.degraded("numbering", "list items may lack their numbers")
        return numbering.next_item(format, place, partial(self._language, place.start, format))

    def _anchored(self, anchor: Anchor, locator: str) -> Sequence[Block]:
        from unabridged.readers.doc.drawings import DrawingReader

        blocks = DrawingReader(self._story, locator, read_blocks).read(anchor)
        text_style = anchor.text_style
        return as_anchored(blocks, locator, deleted=text_style.deleted_by is not None, hidden=text_style.is_hidden_text)

    def _set_table_depth(self, depth: int, start: int) -> None:
        """Opens or closes tables. Cells that no row mark follows still make a row."""
        while len(self._tables) > depth:
            self._add_row(RowFormat())
            self._put_table(self._tables.pop())
        while len(self._tables) < depth:
            self._close()
            self._flow.nesting.clear()
            self._tables.append(_OpenTable(start))

    def _end_cell(self) -> None:
        table = self._tables[-1]
        if table.flow.open:
            self._close()
        table.cells.append(join_paragraph_list(table.flow.out))
        table.flow = _Flow()

    def _end_row(self, format: ParagraphFormat, end: int) -> None:
        if id(format) not in self._row_formats:
            self._row_formats[id(format)] = read_row_format(format.modifiers, self._binary.old)
        self._add_row(self._row_formats[id(format)])
        table = self._tables[-1]
        if len(table.rows) > 1 and table.rows[-1].format.identity != table.rows[-2].format.identity:
            following = _OpenTable(table.row_start)
            following.rows.append(table.rows.pop())
            self._put_table(self._tables.pop())
            self._tables.append(following)
        self._tables[-1].row_start = end

    def _add_row(self, format: RowFormat) -> None:
        table = self._tables[-1]
        if table.flow.count or table.flow.out:
            self._end_cell()
        if table.cells:
            table.rows.append(Row(table.cells, format))
            table.cells = []

    def _put_table(self, table: _OpenTable) -> None:
        if table.rows:
            self._flow.out += simplify_table(
                build_table(table.rows, self._binary.limits, self._story.role, table.locator)
            )
