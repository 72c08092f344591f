"""Runs the steps from a page's lines to its passages, with what they need to know of the other pages.

For the body's type, heading sizes, running lines and tables, it looks at a few pages before, and at a small fixed
sample. So a page reads the same whichever pages were read before it, and a reader that goes through in order loads no
page twice but those of the sample.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple, TypeVar

from unabridged.layout import clauses, footnotes, headings, levels, margins, passages, rows
from unabridged.layout.body import BodyStyle, body_of, on_page
from unabridged.layout.emphasis import Underlines
from unabridged.layout.geometry import Line, TextLayer
from unabridged.layout.markers import ends_clause
from unabridged.layout.passages import Passage
from unabridged.layout.reading_order import Fragment, columns
from unabridged.layout.rows import Row, with_drop_caps
from unabridged.layout.tables import TableCandidate, carry_on, find_tables, outline_of
from unabridged.layout.text import Dehyphenator, line_text
from unabridged.layout.title_lines import Content, Page, Title
from unabridged.model import Rectangle, Table
from unabridged.titles import CAPTION, TABLE_CAPTION

#: The sample is the first pages, and those at these shares of the way through.
_FIRST_PAGES, _LATER_SHARES = 3, (0.4, 0.7)
_SAMPLE_SIZE = _FIRST_PAGES + len(_LATER_SHARES)
#: Left and right pages may have different headers.
_LOOK_BACK = 2
#: Over how many pages a table's header is carried.
_MOST_CARRIED = 5
_MOST_REMEMBERED = _MOST_CARRIED + _LOOK_BACK + 1
#: A running title stands within this share of the page's height from the top, on that many pages of the sample.
_TOP, _LEAST_RUNNING = 0.12, 3
#: In ems: a line that a page's end cuts off from the next is this wide, and stops that near the margin of a few rows.
_LEAST_OPEN_WIDTH, _MOST_RAGGED, _MARGIN_ROWS = 12, 8, 4

T = TypeVar("T")


class Flow(NamedTuple):
    """A layer's passages and tables in reading order, and its footnotes."""

    content: list[Passage | TableCandidate]
    notes: list[footnotes.Footnote]

    @property
    def passages(self) -> list[Passage]:
        return [each for each in self.content if isinstance(each, Passage)]

    @property
    def open_passage(self) -> Passage | None:
        """The last passage, if it is running text that stops in mid-sentence at the end of a full line."""
        last = self.content[-1] if self.content else None
        if not (isinstance(last, Passage) and last.flows) or (self.notes and len(self.passages) == 1):
            return None  # notes can stand neither before nor after a passage that goes on at both ends
        row = last.rows[-1]
        margin = max(each.ends[-1] for each in last.rows[-_MARGIN_ROWS:])
        is_full = row.width > _LEAST_OPEN_WIDTH * row.size and margin - row.ends[-1] < _MOST_RAGGED * row.size
        return last if row.broken or (is_full and not ends_clause(row.text)) else None


def flow(
    lines: Sequence[Line],
    tables: Sequence[TableCandidate],
    body: BodyStyle,
    titles: Collection[str] = (),
    figures: Sequence[Rectangle] = (),
) -> Flow:
    """Orders lines and tables into a flow. `titles` has the `title_key` of each of the page's bookmarks."""
    mirrored = rows.is_right_to_left(lines)
    marks = footnotes.raised_marks({*lines, *(phrase.source for table in tables for phrase in table.phrases)})
    found = Flow([], [])
    for column in columns(with_drop_caps(lines), tables, figures, mirrored=mirrored):
        margin = min([item.left for item in column])
        stretches = list(_stretches(column, mirrored))
        if marks and isinstance(last := stretches[-1], list):
            above, notes = footnotes.split(last, marks, body.size)
            stretches[-1] = list(above)
            found.notes.extend(notes)
        for stretch in stretches:
            if isinstance(stretch, TableCandidate):
                found.content.append(stretch)
                continue
            for at, passage in enumerate(_passages(stretch, body, titles)):
                passage.margin = margin
                _add(found.content, passage, heads_column=at == 0)
    return found


def _stretches(column: Sequence[Fragment], mirrored: bool) -> Iterator[list[Row] | TableCandidate]:
    for _, group in groupby([item.content for item in column], type):
        contents = list(group)
        for table in [content for content in contents if isinstance(content, TableCandidate)]:
            if table.is_form:
                for box in table.slots:
                    yield [Row(line, mirrored) for line in rows.joined(phrase.line for phrase in box.phrases)]
            else:
                yield table
        if lines := [content for content in contents if isinstance(content, Line)]:
            yield [Row(line, mirrored) for line in rows.joined(lines)]


def _passages(stretch: list[Row], body: BodyStyle, titles: Collection[str]) -> Iterator[Passage]:
    for run, is_code in [(stretch, False)] if body.fixed_width else passages.code_runs(stretch):
        yield from [Passage(run, flows=False, code=True)] if is_code else passages.gather(run, titles)


def goes_on(before: Passage, passage: Passage) -> bool:
    """Whether `passage` carries on the open passage of the page before. One line alone may have been left there."""
    above, below = before.rows[-1], passage.rows[0]
    if len(before.rows) == 1 and below.text[0].islower():
        return above.size == below.size and not CAPTION.match(above.text)
    return passages.carries_on(before, passage, heads_column=True)


def _add(content: list[Passage | TableCandidate], passage: Passage, *, heads_column: bool) -> None:
    before = content[-1] if content else None
    if isinstance(before, Passage) and passages.carries_on(before, passage, heads_column=heads_column):
        before.rows += passage.rows
    else:
        content.append(passage)


class Segments(NamedTuple):
    """A text layer split into its margins, its tables and the remaining lines."""

    margins: margins.Margins
    tables: list[TableCandidate]
    lines: Sequence[Line]
    dehyphenator: Dehyphenator
    figures: Sequence[Rectangle]


class _Ending(NamedTuple):
    """The table that a page ends with."""

    table: TableCandidate
    dehyphenator: Dehyphenator
    fills_page: bool


class DocumentContext:
    """Answers a page's questions about the rest of its document, and remembers the answers.

    For the index of a page, `layer` gives the main layer of its own text, if it has any, and never runs OCR. `titles`
    gives the levels of its bookmarks by their `title_key`, and `label` its printed number.
    """

    def __init__(
        self,
        page_count: int,
        layer: Callable[[int], TextLayer | None],
        titles: Callable[[int], Mapping[str, int]] = lambda _: {},
        label: Callable[[int], str] = lambda _: "",
    ) -> None:
        self.titles = titles
        self.page_count = page_count
        self._layer = layer
        self._label = label
        self._candidates: dict[int, list[margins.MarginCandidate]] = {}
        self._open_passages: dict[int, Passage | None] = {}
        self._endings: dict[int, _Ending | None] = {}
        # A page of the sample is laid out both in its own turn and for the scale of headings.
        self._segments: dict[int, Segments] = {}
        self._flows: dict[int, dict[BodyStyle, Flow]] = {}

    @cached_property
    def body(self) -> BodyStyle | None:
        """How the body text of the sample is set; None if the sample has no text."""
        lines = [line for layer in self._sample.values() for line in layer.lines]
        return body_of(lines) if lines else None

    def outline(
        self, index: int, layer: TextLayer, flowed: Flow, body: BodyStyle
    ) -> list[tuple[Passage | TableCandidate, int]]:
        """The passages and tables of a layer, each with its level as a heading, or 0."""
        is_sampled = layer.ocr is None and self.body is not None
        page = self._page(index, layer, body)
        # A series that one scanned page showed would be lacking on the next, whose clauses would then fall under it.
        series = (lambda: self._series) if is_sampled else dict
        found = headings.with_clauses(headings.find(flowed.content, page), page, series)
        guessed = [each for each in found if isinstance(each, Title) and not each.stated]
        if not guessed:
            scale = levels.Scale({})
        elif is_sampled:
            scale = self._scale
        elif self.page_count > 1 and body.recognised:
            scale = levels.scale_for_scans(guessed, body)
        else:
            scale = levels.scale_of([levels.SamplePage(found, layer.lines, body)], is_partial=False)
        return [
            (each.passage, levels.level_of(each, body, scale, on_first_page=not index))
            if isinstance(each, Title)
            else (each, 0)
            for each in found
        ]

    @cached_property
    def _sample_headings(self) -> list[tuple[list[Content | Title], Page]]:
        """The sample's pages with the headings that have a line to themselves.

        The sample alone decides their margins, as it lacks the pages before a later one.
        """
        found = []
        for index, layer in self._sample.items():
            segments = self._segmented(index, layer, self._sample_candidates(index))
            page = self._page(index, layer, self.body_on(layer, segments))
            found.append((headings.find(self.flow(index, segments, page.body).content, page), page))
        return found

    @cached_property
    def _series(self) -> dict[str, clauses.Setting]:
        return clauses.series_of(headings.clauses_in(*each) for each in self._sample_headings)

    @cached_property
    def _scale(self) -> levels.Scale:
        pages = []
        for index, (standing, page) in zip(self._sample, self._sample_headings, strict=True):
            found = headings.with_clauses(standing, page, lambda: self._series)
            pages.append(levels.SamplePage(found, page.layer.lines, page.body, index < _FIRST_PAGES, page.is_cover))
        return levels.scale_of(pages, is_partial=self.page_count > _SAMPLE_SIZE)

    def _page(self, index: int, layer: TextLayer, body: BodyStyle) -> Page:
        page = Page(layer, body, Underlines(layer.horizontal_rules), self.titles(index))
        if layer.ocr is not None:
            return page
        running = [text for text, first in self._top_lines.items() if first < index]
        return page._replace(running=running, is_cover=not index and self.page_count > _SAMPLE_SIZE)

    @cached_property
    def _top_lines(self) -> dict[str, int]:
        """The lines at the top of most pages of the sample, each with the first page, on which it is a title."""
        pages: dict[str, list[int]] = defaultdict(list)
        for index, layer in self._sample.items():
            for text in {line.text for line in layer.lines if line.baseline < _TOP * layer.height}:
                pages[text].append(index)
        return {text: found[0] for text, found in pages.items() if len(found) >= _LEAST_RUNNING}

    def body_on(self, layer: TextLayer, segments: Segments) -> BodyStyle:
        """How the body text of one layer is set."""
        if layer.ocr is None and self.body:
            return on_page(self.body, segments.lines)
        return body_of(layer.lines, recognised=layer.ocr is not None)

    def main_flow(self, index: int, layer: TextLayer, segments: Segments, body: BodyStyle) -> Flow:
        """The flow of a page's main layer. The next page may ask how it ends."""
        found = self.flow(index, segments, body)
        if layer.ocr is None:
            _remember(self._open_passages, index, found.open_passage)
        return found

    def passage_before(self, index: int) -> Passage | None:
        """The passage that the page before breaks off in."""
        if index and index - 1 not in self._open_passages and (layer := self._layer(index - 1)):
            segments = self.segment(index - 1, layer)
            self.main_flow(index - 1, layer, segments, self.body_on(layer, segments))
        return self._open_passages.get(index - 1)

    def flow(self, index: int, segments: Segments, body: BodyStyle) -> Flow:
        is_kept = index in self._segments and self._segments[index].lines is segments.lines
        flows = self._flows[index] if is_kept else {}
        if body not in flows:
            flows[body] = flow(segments.lines, segments.tables, body, self.titles(index), segments.figures)
        return flows[body]

    def segment(self, index: int, layer: TextLayer) -> Segments:
        """Splits the main layer of a page into its margins, its tables and the rest."""
        nearby = self._sample_candidates(index)
        if self._candidates_of(index, layer):
            nearby |= {-back: self._candidates_of(index - back) for back in range(1, min(_LOOK_BACK, index) + 1)}
        segments = self._segmented(index, layer, nearby)
        if layer.ocr is None:
            _remember(self._endings, index, _ending_of(segments))
        return segments

    def table_before(self, index: int) -> Table | None:
        """The table that the page before ends with, with the header that it has from the pages before that."""
        chain: list[Table] = []
        for earlier in reversed(range(max(index - _MOST_CARRIED, 0), index)):
            if not (ending := self._ending(earlier)):
                break
            chain.append(outline_of(ending.table, ending.dehyphenator))
            if not ending.fills_page or not earlier:
                break
        else:  # where it starts is out of sight
            return None
        for before, table in pairwise(reversed(chain)):
            carry_on(before, table)
        return chain[0] if chain else None

    def _ending(self, index: int) -> _Ending | None:
        if index not in self._endings and (layer := self._layer(index)):
            self.segment(index, layer)
        return self._endings.get(index)

    @cached_property
    def _sample(self) -> dict[int, TextLayer]:
        indexes = {*range(min(_FIRST_PAGES, self.page_count)), *(int(s * self.page_count) for s in _LATER_SHARES)}
        if self.page_count <= _SAMPLE_SIZE:
            indexes = {*range(self.page_count)}
        return {index: layer for index in sorted(indexes) if (layer := self._layer(index))}

    @cached_property
    def _sampled(self) -> dict[int, list[margins.MarginCandidate]]:
        return {index: margins.candidates(layer) for index, layer in self._sample.items()}

    def _sample_candidates(self, index: int) -> dict[int, Sequence[margins.MarginCandidate]]:
        return {other - index: found for other, found in self._sampled.items() if other != index}

    def _candidates_of(self, index: int, given: TextLayer | None = None) -> list[margins.MarginCandidate]:
        if given is not None and given.ocr is not None:
            return margins.candidates(given)
        if index in self._sampled:
            return self._sampled[index]
        if index not in self._candidates:
            layer = given or self._layer(index)
            _remember(self._candidates, index, margins.candidates(layer) if layer else [])
        return self._candidates[index]

    def _segmented(
        self, index: int, layer: TextLayer, nearby: Mapping[int, Sequence[margins.MarginCandidate]]
    ) -> Segments:
        body = self.body if self.body and layer.ocr is None else body_of(layer.lines)
        numbers = str(index + 1), self._label(index).lower()
        found = margins.margins(layer, self._candidates_of(index, layer), nearby, numbers, body.size)
        if layer is not self._sample.get(index):
            return segmented(layer, found)
        if index not in self._segments or self._segments[index].margins.body != found.body:
            self._segments[index], self._flows[index] = segmented(layer, found), {}
        return self._segments[index]._replace(margins=found)


def segmented(layer: TextLayer, found: margins.Margins | None = None) -> Segments:
    """Takes the tables out of what lies within the margins. Without `found`, the layer has no margins."""
    found = found or margins.Margins([], 0, layer.lines)
    return Segments(found, *find_tables(layer._replace(lines=found.body)), Dehyphenator(layer.lines), layer.figures)


def _ending_of(segments: Segments) -> _Ending | None:
    """The table that ends a page, if any. One line, such as "continued", may lie under it, and one above."""
    if not segments.tables:
        return None
    table = max(segments.tables, key=lambda table: table.box[3])
    _, top, _, bottom = table.box
    if table.is_form or len([line for line in segments.lines if line.top > bottom]) > 1:
        return None
    above = [line for line in segments.lines if line.top < top]
    is_first = len(segments.tables) == 1 and len(above) <= 1
    fills_page = is_first and not any(TABLE_CAPTION.match(line_text(line)) for line in above)
    return _Ending(table, segments.dehyphenator, fills_page)


def _remember(memory: dict[int, T], index: int, value: T) -> None:
    memory[index] = value
    if len(memory) > _MOST_REMEMBERED:
        del memory[next(iter(memory))]
