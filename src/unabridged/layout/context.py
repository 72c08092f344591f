"""What the layout of one page needs to know of the others.

It looks at a few pages before, and at a small fixed sample. So a page reads the same whichever pages were read
before it, and a reader that goes through in order loads no page twice but those of the sample.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, TypeVar

from unabridged.layout import headings, margins
from unabridged.layout.flow import Flow, flow
from unabridged.layout.geometry import Line, Pane
from unabridged.layout.markers import TABLE_CAPTION
from unabridged.layout.tables import Draft, carry_on, find_tables, outline_of
from unabridged.layout.text import Speller, line_text
from unabridged.model import Table

#: The sample is the first pages, and those at these shares of the way through.
_FIRST_PAGES, _LATER_SHARES = 3, (0.4, 0.7)
#: Left and right pages may have different headers.
_LOOK_BACK = 2
#: Over how many pages a table's header is carried.
_MOST_CARRIED = 5
_MOST_REMEMBERED = 16

T = TypeVar("T")


class Division(NamedTuple):
    margins: margins.Margins
    tables: list[Draft]
    lines: Sequence[Line]
    speller: Speller


class _Ending(NamedTuple):
    """The table that a page ends with."""

    table: Draft
    speller: Speller
    fills_page: bool


class Volume:
    """A document's pages. `pane` gives the main pane of a page's own text, if it has any, and never runs OCR."""

    def __init__(
        self,
        page_count: int,
        pane: Callable[[int], Pane | None],
        titles: Callable[[int], Mapping[str, int]] = lambda _: {},
        label: Callable[[int], str] = lambda _: "",
    ) -> None:
        self.titles = titles
        self._page_count = page_count
        self._pane = pane
        self._label = label
        self._candidates: dict[int, list[margins.Candidate]] = {}
        self._endings: dict[int, _Ending | None] = {}
        # A page of the sample is laid out both in its own turn and for the scale of headings.
        self._divisions: dict[int, Division] = {}
        self._flows: dict[int, dict[headings.Body, Flow]] = {}

    @cached_property
    def body(self) -> headings.Body | None:
        """None when the sample has no text."""
        lines = [line for pane in self._sample.values() for line in pane.lines]
        return headings.body_of(lines) if lines else None

    @cached_property
    def scale(self) -> headings.Scale:
        body = self.body or headings.Body()
        pages = [(self._sample_flow(index, body).passages, self.titles(index)) for index in self._sample]
        return headings.scale_of(pages, body)

    def flow(self, index: int, division: Division, body: headings.Body) -> Flow:
        is_kept = index in self._divisions and self._divisions[index].lines is division.lines
        flows = self._flows[index] if is_kept else {}
        if body not in flows:
            flows[body] = flow(division.lines, division.tables, body, self.titles(index))
        return flows[body]

    def divide(self, index: int, pane: Pane) -> Division:
        """The main pane of a page as its margins, its tables and the rest."""
        nearby = self._sample_candidates(index)
        if self._candidates_of(index, pane):
            nearby |= {-back: self._candidates_of(index - back) for back in range(1, min(_LOOK_BACK, index) + 1)}
        division = self._divided(index, pane, nearby)
        if pane.ocr is None:
            _remember(self._endings, index, _ending_of(division))
        return division

    def table_before(self, index: int) -> Table | None:
        """The table that the page before ends with, with the header that it has from the pages before that."""
        chain: list[Table] = []
        for earlier in reversed(range(max(index - _MOST_CARRIED, 0), index)):
            if not (ending := self._ending(earlier)):
                break
            chain.append(outline_of(ending.table, ending.speller))
            if not ending.fills_page or not earlier:
                break
        else:  # where it starts is out of sight
            return None
        for before, table in pairwise(reversed(chain)):
            carry_on(before, table)
        return chain[0] if chain else None

    def _ending(self, index: int) -> _Ending | None:
        if index not in self._endings and (pane := self._pane(index)):
            self.divide(index, pane)
        return self._endings.get(index)

    @cached_property
    def _sample(self) -> dict[int, Pane]:
        indexes = {*range(min(_FIRST_PAGES, self._page_count)), *(int(s * self._page_count) for s in _LATER_SHARES)}
        return {index: pane for index in sorted(indexes) if (pane := self._pane(index))}

    @cached_property
    def _sampled(self) -> dict[int, list[margins.Candidate]]:
        return {index: margins.candidates(pane) for index, pane in self._sample.items()}

    def _sample_flow(self, index: int, body: headings.Body) -> Flow:
        """Its margins are found by the sample alone, as the pages before a later one are not in it."""
        return self.flow(index, self._divided(index, self._sample[index], self._sample_candidates(index)), body)

    def _sample_candidates(self, index: int) -> dict[int, Sequence[margins.Candidate]]:
        return {other - index: found for other, found in self._sampled.items() if other != index}

    def _candidates_of(self, index: int, given: Pane | None = None) -> list[margins.Candidate]:
        if given is not None and given.ocr is not None:
            return margins.candidates(given)
        if index in self._sampled:
            return self._sampled[index]
        if index not in self._candidates:
            pane = given or self._pane(index)
            _remember(self._candidates, index, margins.candidates(pane) if pane else [])
        return self._candidates[index]

    def _divided(self, index: int, pane: Pane, nearby: Mapping[int, Sequence[margins.Candidate]]) -> Division:
        body = self.body if self.body and pane.ocr is None else headings.body_of(pane.lines)
        numbers = str(index + 1), self._label(index).lower()
        found = margins.margins(pane, self._candidates_of(index, pane), nearby, numbers, body.size)
        if pane is not self._sample.get(index):
            return divided(pane, found)
        if index not in self._divisions or self._divisions[index].margins.body != found.body:
            self._divisions[index], self._flows[index] = divided(pane, found), {}
        return self._divisions[index]._replace(margins=found)


class Context(NamedTuple):
    volume: Volume
    page: int  # counted from 0


def divided(pane: Pane, found: margins.Margins | None = None) -> Division:
    found = found or margins.Margins([], 0, pane.lines)
    return Division(found, *find_tables(pane._replace(lines=found.body)), Speller(pane.lines))


def _ending_of(division: Division) -> _Ending | None:
    """One line, such as "continued", may lie under the table, and one above."""
    if not division.tables:
        return None
    table = max(division.tables, key=lambda table: table.box[3])
    _, top, _, bottom = table.box
    if len([line for line in division.lines if line.top > bottom]) > 1:
        return None
    above = [line for line in division.lines if line.top < top]
    is_first = len(division.tables) == 1 and len(above) <= 1
    fills_page = is_first and not any(TABLE_CAPTION.match(line_text(line)) for line in above)
    return _Ending(table, division.speller, fills_page)


def _remember(memory: dict[int, T], index: int, value: T) -> None:
    memory[index] = value
    if len(memory) > _MOST_REMEMBERED:
        del memory[next(iter(memory))]
