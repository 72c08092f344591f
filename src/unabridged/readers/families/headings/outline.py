"""Gives each hand-made heading its level, by the sections that are open where it stands."""

from typing import NamedTuple

from unabridged.model import Heading
from unabridged.readers.families.headings.lines import Line, Style, is_larger
from unabridged.readers.families.headings.survey import Series, Survey
from unabridged.titles import Numbering

#: What is attached to a document stands beside its clauses, and not under the last.
_ATTACHMENTS = frozenset(
    {"addendum", "anexo", "anhang", "anlage", "annex", "annexe", "annexure", "appendix", "attachment", "exhibit"}
    | {"schedule"}
)
#: What comes before a contract's clauses stands beside them too.
_PREAMBLES = frozenset({"recitals", "preamble", "witnesseth", "whereas", "parties", "präambel", "préambule"})
_DEEPEST = 9


class _Section(NamedTuple):
    level: int
    line: Line
    series: Series
    #: None also for a number that is only part of a name.
    number: Numbering | None


class Outline:
    """The open sections, from the outermost. Numbers outrank styles, and declared headings keep their levels."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._open: list[_Section] = []
        self._levels: dict[Series, int] = {}
        #: The styles that have stood under each numbered series.
        self._nested: set[tuple[Series, Style]] = set()

    def add_declared(self, line: Line) -> None:
        assert isinstance(line.block, Heading)
        series = self._survey.series[line.series]
        if series.is_accepted and series in self._levels:  # earlier clauses were made by hand, and set the level
            line.block.level = self._levels[series]
        self._push(_Section(min(line.block.level, _DEEPEST), line, series, line.number))

    def add(self, line: Line) -> int:
        """Opens the section of a hand-made heading, and returns its level."""
        series, number = self._survey.series[line.series], line.number
        if number and series.count == 1 and not (number.is_first or number.depth > 1 or self._is_open(number)):
            number = number if number.word in _ATTACHMENTS else None
        level = min(self._numbered_level(line, number, series) if number else self._styled_level(line), _DEEPEST)
        self._push(_Section(level, line, series, number))
        return level

    def is_next_clause(self, line: Line) -> bool:
        """Whether a line has the next number after an open section's, so that it must end that section."""
        if not line.number or line.is_excluded:
            return False
        series = self._survey.series[line.series]
        return any(section.series is series for section in self._open)

    def _is_open(self, number: Numbering) -> bool:
        return any(section.number and section.number.scheme == number.scheme for section in self._open)

    def _push(self, section: _Section) -> None:
        self._open = [above for above in self._open if above.level < section.level]
        if section.number:
            self._levels[section.series] = section.level
        else:
            numbered = [above.series for above in self._open if above.number]
            self._nested.update((series, section.line.style) for series in numbered[-1:])
        self._open.append(section)

    def _numbered_level(self, line: Line, number: Numbering, series: Series) -> int:
        if known := self._levels.get(series) or series.declared_level:
            return known
        level = self._first_level(line, number)
        deeper = 0 if number.word else self._survey.declared_depths.get(number.depth + 1, 0)
        return min(level, deeper - 1) if deeper > 1 else level

    def _first_level(self, line: Line, number: Numbering) -> int:
        """The level of the first heading of a numbered series."""
        numbered = [section for section in self._open if section.number]
        for section in reversed(numbered):
            assert section.number
            if section.number.scheme == number.scheme and (number.word or section.line.style == line.style):
                return section.level
            if number.depth > 1 and section.number.ordinal == number.ordinal[:-1]:
                return section.level + 1
        if numbered and number.word in _ATTACHMENTS:
            return numbered[0].level
        for section in reversed(self._open):
            above = section.line
            if line.title and above.title.replace(" ", "").rstrip(":").lower() in _PREAMBLES and not section.number:
                return section.level
            if section.number and (
                number.is_first or not number.word or number.depth > 1 or above.style.rank > line.style.rank
            ):
                return section.level + 1
            if above.is_declared:
                if number.depth == 1 and number.ordinal[0] > 2 and not section.number and self._survey.has_declared:
                    return section.level  # the declared headings stand for the numbers before it
                if not self._imitates(line, section):
                    return section.level + 1
            elif number.word and not numbered:  # a main division, which only a title on the same page may head
                if is_larger(above.style.size, line.style.size) and above.page == line.page:
                    return section.level + 1
            elif above.style.rank > line.style.rank:
                return section.level + 1
        return self._open[0].level if self._open and self._open[0].line.is_declared else 1

    def _styled_level(self, line: Line) -> int:
        """The level of a heading without a number: under the innermost section that it does not end."""
        ended = 0
        for at in reversed(range(len(self._open))):
            section = self._open[at]
            if not self._ends(line, section, self._open[:at]):
                return section.level + 1
            ended = section.level
            if section.line.is_declared or (section.line.style == line.style and not section.number):
                return ended
        return ended or 1

    def _ends(self, line: Line, section: _Section, outer: list[_Section]) -> bool:
        style, above = line.style, section.line.style
        if section.line.is_declared:
            return self._imitates(line, section)
        if not section.number:
            is_peer = style.rank == above.rank and style.underlined == above.underlined
            return is_peer or style.rank > above.rank or self._is_open_around(style, outer)
        if line.next and line.next.number and self._survey.series[line.next.series] is section.series:
            return self._is_open_around(style, outer)  # it heads the next few clauses
        # A series with a word, such as that of a report's notes, may start again in the next part.
        last = self._survey.last_numbers[section.number.scheme] if section.number.word else section.series.number
        goes_on = last is not section.number
        is_new_page = style.centred and line.page > section.line.page
        if goes_on or ((section.series, style) in self._nested and not is_new_page):
            return False
        if self._survey.is_complete:
            return style.rank >= above.rank
        return is_larger(style.size, above.size) or (above.centred and style.rank > above.rank)

    def _is_open_around(self, style: Style, outer: list[_Section]) -> bool:
        """Whether a section of this style is open, with none that is numbered or declared inside it."""
        for section in reversed(outer):
            if section.number or section.line.is_declared:
                return False
            if section.line.style == style:
                return True
        return False

    def _imitates(self, line: Line, section: _Section) -> bool:
        """Whether a line is set as large as a declared heading that is itself larger than the body."""
        size = section.line.style.size
        return line.style.size >= size and is_larger(size, self._survey.body.appearance.size)
