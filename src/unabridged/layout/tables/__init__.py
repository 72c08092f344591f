"""Finds the tables in a text layer, by its tags and its geometry.

    phrases     cuts lines into runs of words that no wide gap parts
    rules       joins rules, and gathers lattices of rules that touch and stacks of rules with the same ends
    tagged      finds the tables that the file's structure tags describe soundly
    ruled       finds the cells of each lattice
    finishing   finds the title, header and notes among the cells of those two, and parts tables that share a grid
    forms       finds the boxes of a lattice that is no table
    statements  finds tables of amounts: their `bodies` first, then their `header` and their `records`
    areas       finds runs of lines in what is left: first between the rules of a stack, then in the open
    unruled     finds the cells of each run, with the columns and rows that `grid` infers
    validation  turns down what is prose, a list or a chart
    candidate   holds what is found, and makes a block of it

The firmer evidence goes first, and each word goes to one table at most.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby

from unabridged.layout.geometry import Line, TextLayer
from unabridged.layout.tables import areas, rules, validation
from unabridged.layout.tables.bodies import may_hold_amounts
from unabridged.layout.tables.candidate import TableCandidate, carry_on, outline_of, table_of
from unabridged.layout.tables.finishing import parted
from unabridged.layout.tables.forms import form_candidate
from unabridged.layout.tables.phrases import Phrase, PhraseRow, phrases_of, within
from unabridged.layout.tables.ruled import ruled_candidate
from unabridged.layout.tables.rules import extended, grid_boxes, outside
from unabridged.layout.tables.statements import PageRules, statements
from unabridged.layout.tables.unruled import unruled_candidate
from unabridged.model import Rectangle

__all__ = ["TableCandidate", "carry_on", "find_tables", "outline_of", "table_of"]

#: Only this many lattices, and this many stacks, are tried on a page. More make a map or a plan.
MOST_CANDIDATES = 200


def find_tables(layer: TextLayer) -> tuple[list[TableCandidate], list[Line]]:
    """The tables from top to bottom, and the lines outside them."""
    search = _Search(layer)
    if any(line.styles[0].cell for line in layer.lines):
        search.in_tags()
    search.in_lattices()
    search.around_amounts()
    search.between_rules()
    search.take_runs(areas.in_the_open(search.free), between_rules=False)
    if not search.candidates:
        return [], list(layer.lines)
    search.candidates.sort(key=lambda candidate: candidate.slots[0].phrases[0].middle)
    return search.candidates, list(_left_over(layer.lines, search.taken))


class _Search:
    def __init__(self, layer: TextLayer) -> None:
        self._pieces = [rule for rule in layer.horizontal_rules if not rule.shading]
        strokes = rules.joined(self._pieces)
        self._horizontal = sorted(strokes + rules.joined([rule for rule in layer.horizontal_rules if rule.shading]))
        vertical = rules.joined([rule for rule in layer.vertical_rules if not rule.shading])
        self._lattices = rules.lattices(strokes, vertical)[-MOST_CANDIDATES:]
        self._artwork = validation.drawings(layer, self._lattices)
        self._boxes: list[Rectangle] = []
        self._parts: list[TableCandidate] = []  # those of lattices that may be only parts of tables
        self.free = self._phrases = phrases_of(layer.lines, recognised=layer.ocr is not None)
        if any(line.styles[0].formula for line in layer.lines):
            self.free = self._phrases = [phrase for phrase in self.free if not phrase.source.display]
        self.candidates: list[TableCandidate] = []
        self.taken: set[int] = set()

    def in_tags(self) -> None:
        from unabridged.layout.tables.tagged import tagged_candidates

        found = tagged_candidates(self.free, grid_boxes(self._lattices))
        self._take([candidate for candidate in found if not validation.are_fields(candidate)])

    def in_lattices(self) -> None:
        grids = grid_boxes(self._lattices)
        loose = outside(self._horizontal, grids)
        for found in self._lattices:
            lattice = extended(found, loose, grids, self.free)
            phrases = within(self.free, lattice.box)
            candidate = ruled_candidate(lattice, phrases) if len(phrases) > 1 else None
            if candidate and validation.is_ruled_table(candidate, lattice, self._artwork):
                self._take(tables := parted(candidate))
                self._boxes.append(lattice.box)
                if validation.may_be_a_part(candidate, lattice, self._phrases):
                    self._parts += tables
            elif (
                candidate
                and validation.is_clear(found, self._artwork)
                and (form := form_candidate(found, within(phrases, found.box)))
            ):
                self._take([form])
                self._boxes.append(found.box)

    def around_amounts(self) -> None:
        phrases = self.free
        if self._parts:
            phrases = self._outside(self.taken.difference(*[part.numbers for part in self._parts]))
        if not may_hold_amounts(phrases):
            return
        page_rules = PageRules(self._horizontal, sorted(self._pieces))
        found = [
            candidate for rows in areas.panes(phrases) for candidate in statements(rows, page_rules, self._phrases[-1])
        ]
        found = [candidate for candidate in found if validation.is_statement(candidate, self._artwork)]
        if self._parts:
            found, replaced = _in_place_of_parts(found, self._parts)
            self.candidates = [candidate for candidate in self.candidates if candidate not in replaced]
            self.taken.difference_update(*[part.numbers for part in replaced])
            self.free = self._outside(self.taken)
        self._take(found)

    def _outside(self, taken: set[int]) -> list[Phrase]:
        return [phrase for phrase in self._phrases if taken.isdisjoint(phrase.numbers)]

    def between_rules(self) -> None:
        for stack in rules.stacks(outside(self._horizontal, self._boxes))[:MOST_CANDIDATES]:
            self.take_runs(areas.between_rules(stack, self.free), between_rules=True)

    def take_runs(self, runs: Iterable[list[PhraseRow]], *, between_rules: bool) -> None:
        candidates = filter(None, (unruled_candidate(run, self._horizontal) for run in runs if len(run) > 1))
        is_table = partial(validation.is_unruled_table, artwork=self._artwork, between_rules=between_rules)
        self._take(list(filter(is_table, candidates)))

    def _take(self, candidates: Sequence[TableCandidate]) -> None:
        if not candidates:
            return
        self.candidates += candidates
        for candidate in candidates:
            self.taken |= candidate.numbers
        self.free = [phrase for phrase in self.free if self.taken.isdisjoint(phrase.numbers)]


def _in_place_of_parts(
    found: list[TableCandidate], parts: Sequence[TableCandidate]
) -> tuple[list[TableCandidate], list[TableCandidate]]:
    """The statements that are kept, and the ruled parts that they replace. A statement never cuts into a part."""
    while True:
        staying = [part for part in parts if not validation.gives_way(part, found)]
        kept = [each for each in found if all(each.numbers.isdisjoint(part.numbers) for part in staying)]
        if len(kept) == len(found):
            return kept, [part for part in parts if part not in staying]
        found = kept


def _left_over(lines: Iterable[Line], taken: set[int]) -> Iterator[Line]:
    count = 0
    for line in lines:
        numbers = range(count, count := count + len(line.words))
        if taken.isdisjoint(numbers):
            yield line
        elif not taken.issuperset(numbers):
            for is_taken, group in groupby(numbers, taken.__contains__):
                if not is_taken:
                    run = list(group)
                    yield line.cut(run[0] - numbers.start, run[-1] + 1 - numbers.start)
