"""A stretch of text as blocks. It is stored as one row of paragraphs, and each says how deep in tables it lies."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import partial

from unabridged.model import Block, Mark, Role
from unabridged.model.gaps import unmapped_symbols
from unabridged.parsers.doc import sprms
from unabridged.parsers.doc.records import number
from unabridged.parsers.symbol_fonts import unmapped
from unabridged.readers.doc.colors import is_row_shaded, shading
from unabridged.readers.doc.formats import Format, Look
from unabridged.readers.doc.runs import Anchor, Line, Runs
from unabridged.readers.doc.story import Story
from unabridged.readers.doc.styles import ON
from unabridged.readers.doc.tables import Row, Shape, build_table, read_shape
from unabridged.readers.families.drawing.backdrops import CLEAR, WHITE, blends
from unabridged.readers.families.word.anchors import as_anchored
from unabridged.readers.families.word.joining import joined, joined_list
from unabridged.readers.families.word.layout import as_seen
from unabridged.readers.families.word.list_codes import language_tag
from unabridged.readers.families.word.lists import Item, Nesting
from unabridged.readers.families.word.paragraphs import Setting, blocks_of, is_covered
from unabridged.readers.families.word.styles import Purpose

_CELL_MARK, _BREAK = "\x07", "\x0c"
_MARK = re.compile(f"[\r{_CELL_MARK}{_BREAK}]")


def read_blocks(story: Story, place: range) -> Iterator[Block]:
    return joined(_Stretch(story, place).blocks())


def unanchored(story: Story) -> Iterator[Block]:
    """The text boxes that no shape has claimed, such as all those of Word 6 and 95."""
    if story.file.binary.stories[story.box_story]:
        from unabridged.readers.doc.drawings import Drawing

        yield from Drawing(story, "", read_blocks).remaining_boxes()


class _Flow:
    """The paragraphs of the stretch itself, or of one cell."""

    __slots__ = ("count", "nesting", "open", "out")

    def __init__(self) -> None:
        self.out: list[Block] = []
        self.nesting = Nesting()
        self.count = 0
        #: A paragraph that runs on into the next: its mark is deleted, or it is a drop cap. With its start and end.
        self.open: tuple[Line, Format, int, int] | None = None


class _OpenTable:
    def __init__(self, start: int) -> None:
        self.locator = f"cp{start}"
        self.row_start = start
        self.rows: list[Row] = []
        self.cells: list[Sequence[Block]] = []
        self.flow = _Flow()


class _Stretch:
    def __init__(self, story: Story, place: range) -> None:
        self._story = story
        self._binary = story.file.binary
        self._place = range(place.start, min(place.stop, len(self._binary.text)))
        self._runs = Runs(story, self._place)
        self._top = _Flow()
        self._tables: list[_OpenTable] = []
        self._shapes: dict[int, Shape] = {}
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
                self._reach(format.depth, start)
            if not (format.ends_row and tables and start == end):
                self._paragraph(start, end, mark, format)
            if tables and format.ends_row:
                self._end_row(format, end + 1)
            elif tables and (format.ends_inner_cell or mark == _CELL_MARK):
                self._end_cell()
            if out:
                yield from out
                out.clear()
        self._reach(0, 0)
        self._close()
        yield from out + self._story.gaps.take()

    def _paragraphs(self) -> Iterator[tuple[int, int, str]]:
        """Where each starts, and its mark with its position. A break that ends no section ends no paragraph (2.4.2)."""
        start, stop = self._place.start, self._place.stop
        for found in _MARK.finditer(self._binary.text, start, stop):
            mark, at = found[0], found.start()
            if mark != _BREAK or at + 1 in self._story.file.section_ends:
                yield start, at, mark
                start = at + 1
        if start < stop:
            yield start, stop, ""

    def _paragraph(self, start: int, end: int, mark: str, format: Format) -> None:
        flow = self._flow
        flow.count += 1
        if start == end and not (flow.open or format.listed or format.style.purpose is Purpose.CODE):
            return
        line, earlier, first, _ = flow.open or (Line(), format, start, end)
        length = line.length
        self._runs.read(line, start, end, format, self._is_on_white)
        # Word gives joined paragraphs the later one's format, unless that is empty.
        flow.open = (line, format if line.length > length else earlier, first, end + len(mark))
        if format.drop_cap or self._runs.in_instruction:
            return
        if mark == "\r" and line.length and (deleted_by := self._mark_look(end, format).deleted_by) is not None:
            line.point(Mark.DELETED, "¶", deleted_by)
        else:
            self._close()

    def _is_on_white(self, format: Format, position: int) -> bool:
        paint = shading(format.get(sprms.SHADING) or format.get(sprms.SHADING_97))
        if paint != CLEAR:
            return blends(paint, WHITE)
        if self._story.box_depth or (format.depth and self._is_row_shaded(position, format.depth)):
            return False
        return self._story.file.is_page_white and not self._story.file.is_over_shape(position)

    def _is_row_shaded(self, position: int, depth: int) -> bool:
        """A row's properties follow its cells. One that lies in another table is taken to be shaded."""
        if depth == 1 and position > self._row_ahead[0]:
            self._row_ahead = self._place.stop, True
            for mark in _MARK.finditer(self._binary.text, position, self._place.stop):
                format = self._story.file.formats.paragraph(self._binary.paragraph_runs.at(mark.start()))
                if format.ends_row and format.depth == 1:
                    self._row_ahead = mark.start(), is_row_shaded(format.modifiers)
                    break
        return depth > 1 or self._row_ahead[1]

    def _language(self, start: int, format: Format) -> str:
        run = self._mark_look(start, format).properties
        return language_tag(number(run.get(sprms.LANGUAGE) or run.get(sprms.LANGUAGE_97, b""), 0))

    def _mark_look(self, position: int, format: Format) -> Look:
        return self._story.file.formats.look(format.style, self._binary.character_runs.at(position))

    def _close(self) -> None:
        """Puts out the open paragraph, then what it lost and what is anchored in it."""
        flow, story = self._flow, self._story
        if flow.open is None:
            return
        (line, format, start, stop), flow.open = flow.open, None
        text, locator = line.text, self._locator(start)
        blank = not text or text.isspace()
        hidden = not blank and bool(line.spans) and is_covered(text, line.spans, Mark.HIDDEN)
        setting = format.setting
        if format.listed:
            item = self._item(format, range(start, stop), blank, hidden)
            setting = Setting(setting.purpose, setting.level, item, setting.list_depth)
        spans = line.spans
        if setting.level or story.numbers.open:
            language = partial(self._language, start, format)
            text, spans, gaps = story.numbers.close(line, text, spans, setting.level, setting.item, language)
            story.gaps += gaps
        flow.out += blocks_of(text, spans, setting, flow.nesting, Role.HIDDEN if hidden else story.role, locator)
        if count := unmapped(text):
            story.gaps.append(unmapped_symbols(count))
        if story.gaps:
            flow.out += story.gaps.take()
        for anchor in line.anchored:
            flow.out += self._anchored(anchor, locator)

    def _locator(self, start: int) -> str:
        if not self._tables:
            return f"cp{start}"
        table = self._tables[-1]
        return f"{table.locator}/tr[{len(table.rows) + 1}]/tc[{len(table.cells) + 1}]/p[{table.flow.count}]"

    def _item(self, format: Format, place: range, blank: bool, hidden: bool) -> Item | None:
        """Word gives no number to a paragraph that is deleted, is wholly hidden, or is only a section break."""
        look = self._mark_look(place.stop - 1, format)
        if look.deleted_by is not None or (blank and self._binary.text[place.stop - 1] == _BREAK):
            return None
        if (blank or hidden) and look.vanishes and look.properties.get(sprms.STYLE_SEPARATOR) != ON:
            return None
        numbering = self._story.numbering
        if self._story.file.lists.damaged and numbering.lacks(format):
            self._story.degraded("numbering", "list items may lack their numbers")
        return numbering.next_item(format, place, partial(self._language, place.start, format))

    def _anchored(self, anchor: Anchor, locator: str) -> Sequence[Block]:
        from unabridged.readers.doc.drawings import Drawing

        blocks = Drawing(self._story, locator, read_blocks).read(anchor)
        look = anchor.look
        return as_anchored(blocks, locator, deleted=look.deleted_by is not None, hidden=look.vanishes)

    def _reach(self, depth: int, start: int) -> None:
        """Opens or closes tables. Cells that no row mark follows still make a row."""
        while len(self._tables) > depth:
            self._add_row(Shape())
            self._put_table(self._tables.pop())
        while len(self._tables) < depth:
            self._close()
            self._flow.nesting.clear()
            self._tables.append(_OpenTable(start))

    def _end_cell(self) -> None:
        table = self._tables[-1]
        if table.flow.open:
            self._close()
        table.cells.append(joined_list(table.flow.out))
        table.flow = _Flow()

    def _end_row(self, format: Format, end: int) -> None:
        if id(format) not in self._shapes:
            self._shapes[id(format)] = read_shape(format.modifiers, self._binary.old)
        self._add_row(self._shapes[id(format)])
        table = self._tables[-1]
        if len(table.rows) > 1 and table.rows[-1].shape.identity != table.rows[-2].shape.identity:
            following = _OpenTable(table.row_start)
            following.rows.append(table.rows.pop())
            self._put_table(self._tables.pop())
            self._tables.append(following)
        self._tables[-1].row_start = end

    def _add_row(self, shape: Shape) -> None:
        table = self._tables[-1]
        if table.flow.count or table.flow.out:
            self._end_cell()
        if table.cells:
            table.rows.append(Row(table.cells, shape))
            table.cells = []

    def _put_table(self, table: _OpenTable) -> None:
        if table.rows:
            self._flow.out += as_seen(build_table(table.rows, self._binary.limits, self._story.role, table.locator))
