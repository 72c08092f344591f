"""Tables, found by geometry alone, in steps that each take plain values and return plain values.

    phrases     runs of words that no wide gap parts
    rules       whole rules; lattices of rules that touch; stacks of level rules with the same ends
    ruled       the cells of each lattice, over its whole `extent`
    banded      in what is left, runs of lines between the rules of a stack
    regions     in what is left then, runs of lines with gaps, up to their `borders`
    unruled     the cells of each run, from its `columns` and its `records`
    verdict     whether a draft is a table, or prose, a list, or one of the `charts`
    draft       what is found, and the block that is made of it
    continued   the header of a table that goes on over a page

The firmer evidence goes first, and each word goes to one table at most.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from unabridged.layout.geometry import Line, Pane
from unabridged.layout.tables import banded, charts, regions, rules, verdict
from unabridged.layout.tables.continued import carry_on, outline_of
from unabridged.layout.tables.draft import Draft, table_of
from unabridged.layout.tables.extent import extended, grid_boxes, outside
from unabridged.layout.tables.phrases import Row, phrases_of, within
from unabridged.layout.tables.ruled import ruled_draft
from unabridged.layout.tables.unruled import unruled_draft
from unabridged.model import Rectangle

__all__ = ["Draft", "carry_on", "find_tables", "outline_of", "table_of"]

#: Only this many lattices, and this many stacks, are tried on a page. More make a map or a plan.
MOST_CANDIDATES = 200


def find_tables(pane: Pane) -> tuple[list[Draft], list[Line]]:
    """The tables from top to bottom, and the lines outside them."""
    search = _Search(pane)
    search.in_lattices()
    search.between_rules()
    search.take_runs(regions.in_the_open(search.free), between_rules=False)
    if not search.drafts:
        return [], list(pane.lines)
    search.drafts.sort(key=lambda draft: draft.slots[0].phrases[0].middle)
    return search.drafts, list(_left_over(pane.lines, search.taken))


class _Search:
    def __init__(self, pane: Pane) -> None:
        strokes = rules.joined([rule for rule in pane.level_rules if not rule.shading])
        self._level = sorted(strokes + rules.joined([rule for rule in pane.level_rules if rule.shading]))
        upright = rules.joined([rule for rule in pane.upright_rules if not rule.shading])
        self._lattices = rules.lattices(strokes, upright)[-MOST_CANDIDATES:]
        self._artwork = charts.drawings(pane, self._lattices)
        self._boxes: list[Rectangle] = []
        self.free = phrases_of(pane.lines, recognised=pane.ocr is not None)
        self.drafts: list[Draft] = []
        self.taken: set[int] = set()

    def in_lattices(self) -> None:
        grids = grid_boxes(self._lattices)
        loose = outside(self._level, grids)
        for found in self._lattices:
            lattice = extended(found, loose, grids, self.free)
            phrases = within(self.free, lattice.box)
            draft = ruled_draft(lattice, phrases) if len(phrases) > 1 else None
            if draft and verdict.is_ruled_table(draft, lattice, self._artwork):
                self._take([draft])
                self._boxes.append(lattice.box)

    def between_rules(self) -> None:
        for stack in rules.stacks(outside(self._level, self._boxes))[:MOST_CANDIDATES]:
            self.take_runs(banded.between_rules(stack, self.free), between_rules=True)

    def take_runs(self, runs: Iterable[list[Row]], *, between_rules: bool) -> None:
        drafts = filter(None, (unruled_draft(run, self._level) for run in runs if len(run) > 1))
        self._take([d for d in drafts if verdict.is_unruled_table(d, self._artwork, between_rules=between_rules)])

    def _take(self, drafts: Sequence[Draft]) -> None:
        if not drafts:
            return
        self.drafts += drafts
        for draft in drafts:
            self.taken.update(*[phrase.numbers for phrase in (*draft.phrases, *draft.dropped)])
        self.free = [phrase for phrase in self.free if self.taken.isdisjoint(phrase.numbers)]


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
