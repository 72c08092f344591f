"""What the layout of one page needs to know of the others.

It looks at a few pages before, and at a small fixed sample. So a page reads the same whichever pages were read
before it, and a reader that goes through in order loads no page twice but those of the sample.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, TypeVar

from unabridged.model import Table
from unabridged.readers.shared.pages.geometry import Line, Pane
from unabridged.readers.shared.pages.layout import headings, margins
from unabridged.readers.shared.pages.layout.flow import Flow, flow
from unabridged.readers.shared.pages.layout.markers import TABLE_CAPTION
from unabridged.readers.shared.pages.tables import carry_on, find_tables
from unabridged.readers.shared.pages.text import Speller, line_text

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
    tables: list[Table]
    lines: Sequence[Line]
    speller: Speller


class _Ending(NamedTuple):
    """The table that a page ends with."""

    table: Table
    fills_page: bool


class _Laid(NamedTuple):
    """A page of the sample, which is laid out both in its own turn and for the scale of headings."""

    division: Division
    body: headings.Body
    flow: Flow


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
        self._laid: dict[int, _Laid] = {}
        #: Made for the scale. A page changes its tables as it is read, so it can take one over only once.
        self._spare: dict[int, Division] = {}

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

    def flow(self, index: int, pane: Pane, division: Division, body: headings.Body) -> Flow:
        laid = self._laid.get(index)
        if laid and laid.division.tables is division.tables and laid.body == body:
            return laid.flow
        found = flow(division.lines, division.tables, body, self.titles(index))
        if pane is self._sample.get(index):
            self._laid[index] = _Laid(division, body, found)
        return found

    def divide(self, index: int, pane: Pane) -> Division:
        """The main pane of a page as its margins, its tables and the rest."""
        nearby = self._sample_candidates(index)
        if self._candidates_of(index, pane):
            nearby |= {-back: self._candidates_of(index - back) for back in range(1, min(_LOOK_BACK, index) + 1)}
        found = self._margins(index, pane, nearby)
        spare = self._spare.pop(index, None) if pane is self._sample.get(index) else None
        division = spare._replace(margins=found) if spare and spare.margins.body == found.body else divided(pane, found)
        if pane.ocr is None:
            _remember(self._endings, index, _ending_of(division))
        return division

    def table_before(self, index: int) -> Table | None:
        """The table that the page before ends with, with the header that it has from the pages before that."""
        chain: list[Table] = []
        for earlier in reversed(range(max(index - _MOST_CARRIED, 0), index)):
            if not (ending := self._ending(earlier)):
                break
            chain.append(replace(ending.table))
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
        pane, laid = self._sample[index], self._laid.get(index)
        found = self._margins(index, pane, self._sample_candidates(index))
        if laid and laid.body == body and laid.division.margins.body == found.body:
            return laid.flow
        self._spare[index] = divided(pane, found)
        return self.flow(index, pane, self._spare[index], body)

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

    def _margins(self, index: int, pane: Pane, nearby: Mapping[int, Sequence[margins.Candidate]]) -> margins.Margins:
        body = self.body if self.body and pane.ocr is None else headings.body_of(pane.lines)
        numbers = str(index + 1), self._label(index).lower()
        return margins.margins(pane, self._candidates_of(index, pane), nearby, numbers, body.size)


class Context(NamedTuple):
    volume: Volume
    page: int  # counted from 0


def divided(pane: Pane, found: margins.Margins | None = None) -> Division:
    found = found or margins.Margins([], 0, pane.lines)
    speller = Speller(pane.lines)
    return Division(found, *find_tables(pane._replace(lines=found.body), speller), speller)


def _ending_of(division: Division) -> _Ending | None:
    """One line, such as "continued", may lie under the table, and one above."""
    boxes = [(table.locator, table) for table in division.tables if isinstance(table.locator, tuple)]
    if not boxes:
        return None
    (_, top, _, bottom), table = max(boxes, key=lambda pair: pair[0][3])
    if sum(line.top > bottom for line in division.lines) > 1:
        return None
    above = [line for line in division.lines if line.top < top]
    starts_here = len(boxes) > 1 or len(above) > 1 or any(TABLE_CAPTION.match(line_text(line)) for line in above)
    return _Ending(replace(table), not starts_here)  # a copy, as the page's own is yet to be changed


def _remember(memory: dict[int, T], index: int, value: T) -> None:
    memory[index] = value
    if len(memory) > _MOST_REMEMBERED:
        del memory[next(iter(memory))]
