"""Weighs the cells that each value may come from.

A candidate's weight is its odds against the value having no cell at all. They are the product of how unlikely a chance
match is, how usual its scale is, how well the labels agree, and how near the cells of the neighbouring values lie. What
each of these is worth in this workbook is learnt from the values that are already sure, and neighbours pass their
evidence on by belief propagation.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from heapq import nlargest
from itertools import islice, pairwise, permutations
from operator import attrgetter
from typing import NamedTuple

from unabridged.template.inventory import Slot
from unabridged.template.linking.cells import CellIndex, Naming, Spot
from unabridged.template.linking.contexts import NEAR, Context, Place
from unabridged.template.linking.figures import Figure
from unabridged.template.linking.offsets import Offsets, Relation
from unabridged.template.linking.positions import Position, find_grids
from unabridged.template.linking.wording import TOTAL, quoted_words

#: A cell is linked from this probability on.
SURE = 0.9
#: With no more significant digits than this, a value needs more than its digits. From the second on, it needs nothing.
_FEW_DIGITS, _MANY_DIGITS = 2, 5
#: Of more cells than this with its value, only those are weighed that its labels or its neighbours lead to.
_MOST_CANDIDATES = 32
#: So many are kept by their labels, of so many cells that the labels lead to. Neighbours can bring back the others.
_KEPT_CANDIDATES, _MOST_LABELLED = 8, 400
#: How many of a value's candidates its neighbours hear of.
_PASSED_ON = 4
_ROUNDS = 3
#: How much a word of a cell's section or sheet counts, beside one of its row or column.
_WIDER_SHARE = 0.5
#: Numbers are taken to be spread evenly over this many powers of e.
_SPREAD = 10
#: The share of all dates or texts that are a given one.
_CHANCE_OF_TEXT = 1e-3
#: Log odds from which labels or neighbours count as support.
_SUPPORT = 1.0
#: So many sure values without the support of labels show that the workbook's labels say nothing.
_UNLABELLED_VALUES = 4
#: The most that the order of values in prose may count, as odds. Labels count for more.
_MOST_FOR_ORDER = 25
#: A block with a table's grid is passed over if more than this share of the values are surely in other cells.
_MOST_ELSEWHERE = 1 / 3
#: A label that the report has word for word around a value counts from this many words on, each with so many log odds.
_QUOTED_WORDS, _FOR_QUOTED_WORD = 3, 2.0


class Match(NamedTuple):
    """A cell, and what its number is multiplied by. A zero fits any scale, so its own is 0 until the end."""

    spot: Spot
    scale: float


@dataclass(slots=True, eq=False)
class Candidate:
    """A cell that has a value. Its evidence is in log odds."""

    match: Match
    is_negated: bool
    is_exact: bool
    words: float
    period: float
    own: float = 0  # all but that of its neighbours
    neighbours: float = 0
    probability: float = 0


@dataclass(slots=True, eq=False)
class Sought:
    """A value whose cell is sought."""

    slot: Slot
    context: Context
    figure: Figure | None
    candidates: dict[Match, Candidate] = field(default_factory=dict)
    #: How many more cells have the value, which are too many to weigh.
    unweighed: int = 0
    #: The cells that its neighbours have led to.
    tried: set[Spot] = field(default_factory=set)
    #: Its neighbours in the report: how each is related, and 1 if it comes later or else -1.
    neighbours: "dict[Sought, tuple[Relation, int]]" = field(default_factory=dict)
    #: What each neighbour believes of its own cell, leaving out what it heard from this one.
    heard: "dict[Sought, list[tuple[Match, float]]]" = field(default_factory=dict)
    #: The candidate that is sure, if one is.
    chosen: Candidate | None = None

    @property
    def kind(self) -> str:
        return self.figure.kind if self.figure else "text"

    @property
    def is_bare(self) -> bool:
        """Whether no words stand beside it."""
        return not (self.context.before or self.context.after)

    @property
    def chance(self) -> float:
        """The probability that a value which has no cell is that of a given cell."""
        figure = self.figure
        return figure.step / max(figure.size, figure.step) / _SPREAD if figure else _CHANCE_OF_TEXT

    def ranked(self) -> list[Candidate]:
        return sorted(self.candidates.values(), key=lambda one: (-one.probability, one.match))


_Grid = dict[Position, Sought]


class Matcher:
    """Finds the cells of a report's values, all together."""

    def __init__(self, index: CellIndex, values: Sequence[Sought]) -> None:
        self._index, self._values = index, values
        self._cells = len(index.numbers) + 1
        self._offsets = Offsets(self._cells, index.sheet_sizes)
        self._sure: list[tuple[Sought, Candidate]] = []

    def match(self, texts: Callable[[Slot], Iterable[Spot]]) -> None:
        """Weigh each value's candidates, and choose the sure ones. `texts` gives the cells that hold a date or text."""
        for value in self._values:
            self._gather(value, texts(value.slot))
        self._introduce([value for value in self._values if value.figure and value.slot.shape != "period"])
        self._long = [value for value in self._values if value.figure and value.chance * self._cells < 0.1]
        self._sure = [(v, *v.candidates.values()) for v in self._long if len(v.candidates) == 1]  # type: ignore[misc]
        for _ in range(_ROUNDS):
            self._learn()
            for value in self._values:
                for candidate in value.candidates.values():
                    candidate.own = self._own(value, candidate)
            for value in self._values:
                self._weigh(value)
            for value in reversed(self._values):
                self._weigh(value)
                value.chosen = self._choice(value)
            self._sure = [(value, value.chosen) for value in self._values if value.chosen and value.figure]
        self._share_out_copies()
        self._share_out_runs()
        self._doubt_collisions()
        for like in _like_grids(self._values):
            self._settle_by_position(like)
        self._scale_zeros()

    def _settle_by_position(self, like: Sequence[_Grid]) -> None:
        """Give tables of the same figures the blocks that have their grid: by their labels, or else in order."""
        blocks = find_grids({at: value.figure for at, value in like[0].items() if value.figure}, self._index)
        for number, grid in enumerate(like if blocks else ()):
            options = [self._candidates_in(grid, block) for block in blocks]
            fits = [sum(one.words + one.period for one in own.values()) for own in options]
            best = [own for own, fit in zip(options, fits, strict=True) if fit > max(fits) - _SUPPORT]
            if len(best) == len(like):
                best = [best[number]]
            origin, chosen = self._index.origin, [(value, value.chosen) for value in best[0] if value.chosen]
            elsewhere = sum(
                all(origin(one.match.spot) != origin(own[value].match.spot) for own in options if value in own)
                for value, one in chosen
            )
            if elsewhere <= _MOST_ELSEWHERE * len(best[0]):
                for value, one in best[0].items():
                    if len(best) > 1:
                        value.chosen = None
                    elif not (value.chosen and origin(value.chosen.match.spot) == origin(one.match.spot)):
                        value.chosen = one

    def _candidates_in(self, grid: _Grid, block: Mapping[Position, Spot]) -> dict[Sought, Candidate]:
        """Each value's candidate in a block, at the scale that most of the block has."""
        there = {}
        for at, spot in block.items():
            self._consider(grid[at], [spot])
            there[grid[at]] = [one for one in grid[at].candidates.values() if one.match.spot == spot]
        scales = Counter(one.match.scale for own in there.values() for one in own)
        return {value: max(own, key=lambda one: scales[one.match.scale]) for value, own in there.items()}

    def _share_out_runs(self) -> None:
        """Where a column repeats a value as often as its line in the workbook, under like labels, keep the order."""
        runs: dict[Hashable, list[Sought]] = defaultdict(list)
        for value in self._values:
            if (place := value.context.place) and value.figure and value.candidates:
                runs[place.table, place.column, value.slot.value].append(value)
        for values in runs.values():
            bests = [value.ranked()[0] for value in values]
            is_settled = len({value.chosen.match.spot for value in values if value.chosen}) == len(values)
            # Among words, like labels don't show that the workbook keeps the report's order.
            support = min(max(one.words * values[0].is_bare, one.neighbours) for one in bests)
            if is_settled or len(values) < 2 or support < _SUPPORT:
                continue
            for axis in ("column", "row"):
                line = attrgetter("spot.sheet", f"spot.{axis}", "scale")
                lines = {line(one.match) for one in bests}
                found = {one.match: one for v in values for one in v.candidates.values() if line(one.match) in lines}
                fits = [one.words + one.period for one in found.values()]
                if len(lines) == 1 and len(found) == len(values) and max(fits) - min(fits) < _SUPPORT:
                    for value, match in zip(values, sorted(found), strict=True):
                        value.chosen = value.candidates[match] = replace(found[match])
                    break

    def _doubt_collisions(self) -> None:
        """Where two values of one table took the same cell, keep it only for one whose labels fit clearly better."""
        takers: dict[Hashable, list[tuple[Sought, float]]] = defaultdict(list)
        for value, _ in self._sure:
            if value.context.place and (one := value.chosen) and len(value.candidates) > 1:
                takers[value.context.place.table, one.match.spot].append((value, one.words + one.period))
        for values in takers.values():
            if len(values) > 1:
                second = sorted(fit for _, fit in values)[-2]
                for value, fit in values:
                    value.chosen = value.chosen if fit >= second + _SUPPORT else None

    def _share_out_copies(self) -> None:
        """Where like tables took one cell and the workbook has a copy for each, give them out in order."""
        takers: dict[Spot, list[Sought]] = defaultdict(list)
        for value, one in self._sure:
            if value.context.place:
                takers[one.match.spot].append(value)
        for spot, values in takers.items():
            copies = [self._copies(value, spot, takers) for value in values] if len(values) > 1 else []
            if copies and all(len(own) == len(values) and own.keys() == copies[0].keys() for own in copies):
                for value, own, place in zip(values, copies, sorted(copies[0]), strict=True):
                    value.chosen = own[place]

    def _copies(self, value: Sought, spot: Spot, taken: Container[Spot]) -> dict[Spot, Candidate]:
        """A value's candidates at this cell, and at those of the same labels that no other value has."""
        naming, origin = self._index.naming, self._index.origin
        return {
            other: one
            for one in value.candidates.values()
            if (other := one.match.spot) == spot or (other not in taken and origin(other) != origin(spot))
            if one.words >= _SUPPORT
            and naming(other)._replace(wider=frozenset(), phrase=())
            == naming(spot)._replace(wider=frozenset(), phrase=())
        }

    def _scale_zeros(self) -> None:
        """Give each cell that holds zero the scale of a neighbour's, or else the likeliest on its sheet."""
        for value in self._values:
            for one in value.candidates.values():
                if value.figure and not one.match.scale:
                    spot = one.match.spot
                    near = sorted(value.neighbours, key=lambda other: value.neighbours[other][0].kind != "column")
                    alike = (other.chosen.match for other in near if other.chosen and other.kind == value.kind)
                    shares = {s: self._scale_share(value, value.figure, Match(spot, s)) for s in value.figure.scales}
                    scales = (match.scale for match in alike if match.scale and match.spot.sheet == spot.sheet)
                    one.match = Match(spot, next(scales, max(shares, key=shares.__getitem__)))

    def near_misses(self, value: Sought) -> list[Candidate]:
        """The cells that fit a value's labels, and would be its own if it were cut off or rounded further."""
        if not (value.figure and value.figure.size):
            return []
        loose = Sought(value.slot, value.context, value.figure.loosened())
        self._gather(loose, ())
        fitting = (one for one in loose.candidates.values() if one.words >= _SUPPORT and one.period >= 0)
        return sorted(fitting, key=lambda one: -one.words - one.period)

    def _gather(self, value: Sought, texts: Iterable[Spot]) -> None:
        for spot in texts:
            self._add(value, Match(spot, 1), is_negated=False, is_exact=True)
        if figure := value.figure:
            spots, value.unweighed = self._index.rounding_to(figure, _MOST_CANDIDATES)
            self._consider(value, spots)
            if value.unweighed:
                near = (stem for stem, weight in value.context.words.items() if weight == NEAR)
                rarest = sorted(near, key=lambda stem: (-self._index.rarity(stem), stem))
                self._consider(value, islice(self._index.labelled(rarest), _MOST_LABELLED))
            if (spare := len(value.candidates) - _KEPT_CANDIDATES) > 0:
                kept = nlargest(_KEPT_CANDIDATES, value.candidates.values(), key=lambda one: _promise(figure, one))
                value.candidates, value.unweighed = {one.match: one for one in kept}, value.unweighed + spare

    def _consider(self, value: Sought, spots: Iterable[Spot]) -> list[Candidate]:
        """Make candidates of those cells that have the value and are none yet."""
        figure, numbers, added = value.figure, self._index.numbers, []
        assert figure is not None
        for spot in filter(numbers.__contains__, spots):
            stored = numbers[spot]
            for scale in figure.scales_for(stored) if stored or figure.size else [0]:
                if (match := Match(spot, scale)) not in value.candidates:
                    is_negated = bool(figure.size) and (stored < 0) != figure.is_negative
                    added.append(self._add(value, match, is_negated, figure.is_exactly(stored, scale)))
        return added

    def _add(self, value: Sought, match: Match, is_negated: bool, is_exact: bool) -> Candidate:
        context, naming = value.context, self._index.naming(match.spot)
        words = self._overlap(context, naming)
        agreement = context.period.agreement(naming.period) if value.figure else 0
        period = agreement * context.period_weight if context.period_weight > 0 or agreement == 1 else 0
        if (quoted := quoted_words(naming.phrase, context.before, context.after)) >= _QUOTED_WORDS:
            words, period = words + _FOR_QUOTED_WORD * quoted**2 / len(naming.phrase), max(period, 0)
        value.candidates[match] = Candidate(match, is_negated, is_exact, words, period)
        return value.candidates[match]

    def _overlap(self, context: Context, naming: Naming) -> float:
        """The log odds that labels give: more for rare words, and less for each word that the report doesn't have."""
        rarity, words, own = self._index.rarity, context.words, naming.row | naming.column
        shared, wider = (
            sum(rarity(stem) * words[stem] for stem in part if stem in words) for part in (own, naming.wider)
        )
        if not (shared := shared + wider * _WIDER_SHARE):
            return 0
        share, most = shared / (sum(map(rarity, own)) + wider * _WIDER_SHARE), 6 + 2 * math.log(self._cells)
        return share * most * -math.expm1(-3 * shared / most)

    def _introduce(self, values: Sequence[Sought]) -> None:
        """Tell each value its neighbours: the next in the report, and the next down its column."""
        last: dict[Hashable, Sought] = {}
        pairs = {}
        for before, after in pairwise(values):
            one, other = before.context.place, after.context.place
            if one and other and one.table is other.table:
                pairs[before, after] = Relation("row" if one.row == other.row else "wrap", one.table)
            else:
                pairs[before, after] = Relation("prose", None)
        for value in values:
            if place := value.context.place:
                if above := last.get((place.table, place.column)):
                    pairs[above, value] = Relation("column", place.table)
                last[place.table, place.column] = value
        for (before, after), relation in pairs.items():
            before.neighbours[after], after.neighbours[before] = (relation, 1), (relation, -1)

    def _learn(self) -> None:
        """Learn the workbook's habits from the values that are sure."""
        sure, count = self._sure, len(self._sure)
        found = sum(bool(value.candidates) for value in self._long)
        self._odds_of_a_cell = (found + 1) / (len(self._long) - found + 1)
        labelled = sum(one.words >= _SUPPORT for _, one in sure)
        self._is_unlabelled = count >= _UNLABELLED_VALUES and labelled * 4 < count
        self._labels_speak = labelled * 2 > count
        self._for_no_label = math.log(max((count - labelled + 1) / (count + 3), 0.1))
        dated = [one.period for _, one in sure if one.period]
        self._for_other_period = math.log(max((sum(period < 0 for period in dated) + 0.1) / (len(dated) + 4), 0.02))
        self._for_negation = math.log((sum(one.is_negated for _, one in sure) + 1) / (count + 6))
        self._exact_share = sum(one.is_exact for _, one in sure) / (count + 3)
        self._scales: dict[tuple[int, str], Counter[float]] = defaultdict(Counter)
        self._claims: dict[Spot, tuple[Sought, Candidate]] = {}
        for value, one in sure:
            spot = one.match.spot
            if value.figure and value.figure.size:
                self._scales[spot.sheet, value.kind][one.match.scale] += 1
            if spot not in self._claims or _fit(one) > _fit(self._claims[spot][1]):
                self._claims[spot] = value, one
        spots = {value: one.match.spot for value, one in sure}
        self._offsets.learn(
            (relation, spots[value], spots[other])
            for value in spots
            for other, (relation, order) in value.neighbours.items()
            if order > 0 and other in spots
        )

    def _own(self, value: Sought, one: Candidate) -> float:
        """A candidate's log odds against no cell, before its neighbours are heard."""
        odds = self._base(value) + one.words + self._for_no_label * max(0, 1 - one.words / _SUPPORT)
        odds += one.period * (-self._for_other_period if one.period < 0 else 1)
        if value.figure and one.match.scale and one.match.spot in self._index.numbers:
            odds += math.log(self._scale_share(value, value.figure, one.match)) + one.is_negated * self._for_negation
            odds += math.log(1 + 4 * self._exact_share if one.is_exact else 1 - 0.9 * self._exact_share)
        return odds + self._for_sharing(value, one)

    def _base(self, value: Sought) -> float:
        """The log odds of a cell that has the value and nothing else to go by."""
        is_stray = value.context.place is None and value.figure and value.figure.digits <= _FEW_DIGITS
        return math.log(min(self._odds_of_a_cell, 4 if is_stray else 30) / self._cells / value.chance)

    def _scale_share(self, value: Sought, figure: Figure, match: Match) -> float:
        """How likely a scale is, by the unit notes and by the sheet's other values."""
        share = figure.scales[match.scale]
        if figure.kind in ("plain", "scaled"):
            noted = self._index.naming(match.spot).unit
            shown = value.context.unit if figure.kind == "plain" else 0
            if noted or shown:
                share = 0.6 * math.isclose(match.scale, (noted or 1) / (shown or 1)) + share * (
                    0.1 if noted and figure.kind == "scaled" else 0.5
                )
        usual = self._scales.get((match.spot.sheet, figure.kind), Counter())
        return max((usual[match.scale] + 2 * share) / (usual.total() + 2), share / 10)

    def _for_sharing(self, value: Sought, one: Candidate) -> float:
        """The log odds against a cell that fits another value better."""
        owner, owned = self._claims.get(one.match.spot, (value, one))
        if owner is value or _fit(owned) < _fit(one) + _SUPPORT:
            return 0
        here, there = value.context.place, owner.context.place
        if here and there and here.table is there.table:
            return -4
        return -1.5 if one.words >= _SUPPORT or not value.figure or value.figure.digits >= _MANY_DIGITS else -3

    def _weigh(self, value: Sought) -> None:
        """Add what the neighbours believe to a value's own evidence, and tell them the result."""
        if value.unweighed:
            untried = sorted(set(self._beside_neighbours(value)) - value.tried)
            value.tried.update(untried)
            for candidate in self._consider(value, untried):
                candidate.own = self._own(value, candidate)
        candidates = list(value.candidates.values())
        if not candidates:
            return
        said = {other: [self._odds_beside(value, other, one.match) for one in candidates] for other in value.heard}
        weights = []
        for at, one in enumerate(candidates):
            one.neighbours = math.log(math.prod(odds[at] for odds in said.values()))
            weights.append(math.exp(one.own + one.neighbours))
        rest = 1 + value.unweighed * math.exp(self._base(value) + self._for_no_label) * 0.2
        total = sum(weights) + rest
        for one, weight in zip(candidates, weights, strict=True):
            one.probability = weight / total
        for other in value.neighbours:
            unheard = (
                [weight / odds for weight, odds in zip(weights, said[other], strict=True)] if other in said else weights
            )
            total = sum(unheard) + rest
            best = nlargest(_PASSED_ON, range(len(unheard)), key=unheard.__getitem__)
            other.heard[value] = [
                (candidates[at].match, unheard[at] / total) for at in best if unheard[at] > total / 200
            ]

    def _beside_neighbours(self, value: Sought) -> Iterator[Spot]:
        for other, beliefs in value.heard.items():
            relation, order = value.neighbours[other]
            for (spot, _), belief in beliefs[:2]:
                for down, across in self._offsets.usual(relation) if belief > 1 / _KEPT_CANDIDATES else ():
                    yield Spot(spot.sheet, spot.row - order * down, spot.column - order * across)

    def _odds_beside(self, value: Sought, other: Sought, match: Match) -> float:
        """How much likelier a cell is, given where a neighbour's may be."""
        relation, order = value.neighbours[other]
        odds, is_alike = 1.0, value.kind == other.kind
        for (spot, scale), belief in value.heard[other]:
            first, second = (match.spot, spot) if order > 0 else (spot, match.spot)
            ratio = self._offsets.odds(relation, first, second)
            if ratio > 1 and is_alike and scale != match.scale and scale and match.scale:
                ratio = 1 + (ratio - 1) / 10
            odds += belief * (ratio - 1)
        return min(odds, _MOST_FOR_ORDER) if relation.kind == "prose" and not self._is_unlabelled else odds

    def _choice(self, value: Sought) -> Candidate | None:
        """The candidate that is sure, if one is."""
        if not value.candidates:
            return None
        best = max(value.candidates.values(), key=lambda one: one.probability)
        same = [one for one in value.candidates.values() if self._is_same(one, best)]
        digits = value.figure.digits if value.figure else _MANY_DIGITS
        is_only = len(same) == len(value.candidates) and not value.unweighed
        if is_only and value.figure and digits >= _MANY_DIGITS and value.slot.shape != "period":
            return best
        is_supported = max(best.words, best.neighbours) >= _SUPPORT
        if value.figure and value.slot.shape == "period" and best.words < 3 * _SUPPORT:
            return None
        owner, owned = self._claims.get(best.match.spot, (value, best))
        if not is_supported and owned.words >= _SUPPORT and digits <= _FEW_DIGITS + 1 and owner is not value:
            return None
        if self._labels_speak and digits <= _FEW_DIGITS + 1 and not self._is_named(value, best):
            return None
        if digits <= _FEW_DIGITS and not (is_supported or self._is_unlabelled):
            return None
        if sum(one.probability for one in same) < SURE:
            return None
        return max(same, key=lambda one: (one.period, one.probability))

    def _is_named(self, value: Sought, one: Candidate) -> bool:
        """Whether more than its order in prose ties a value to a cell: its table, or most of the cell's labels."""
        row = self._index.naming(one.match.spot).row
        # The zeros of 4,120 count as digits where the cell has just that number.
        is_long = one.is_exact and sum(map(str.isdecimal, value.slot.value)) > _FEW_DIGITS + 1
        is_enough = one.words >= _SUPPORT and (is_long or row <= value.context.words.keys())
        return bool(value.context.place) or is_enough or one.words >= 2 * _SUPPORT

    def _is_same(self, one: Candidate, other: Candidate) -> bool:
        """Whether two cells are one answer: by a formula, or as "Revenue" and an equal "Total" under that heading."""
        first, second, numbers = one.match.spot, other.match.spot, self._index.numbers
        if first == second:
            return one.match == other.match
        if self._index.origin(first) == self._index.origin(second):
            return True
        if numbers.get(first) != numbers.get(second) or min(one.words, other.words) < _SUPPORT:
            return False
        return any(
            total.row == {TOTAL}
            and named.row
            and named.row <= total.column | total.wider
            and total.period.agreement(named.period) >= 0
            for total, named in permutations(map(self._index.naming, (first, second)))
        )


def _like_grids(values: Iterable[Sought]) -> Iterable[list[_Grid]]:
    """The figures of each table by position, with the tables that have the same ones together."""
    tables: dict[Hashable, dict[Sought, Place]] = defaultdict(dict)
    for value in values:
        if (place := value.context.place) and value.figure and value.slot.shape != "period" and value.is_bare:
            tables[place.table][value] = place
    like: dict[Hashable, list[_Grid]] = defaultdict(list)
    for places in tables.values():
        rows = {row: at for at, row in enumerate(sorted({place.row for place in places.values()}))}
        columns = {column: at for at, column in enumerate(sorted({place.column for place in places.values()}))}
        grid = {(rows[place.row], columns[place.column]): value for value, place in places.items()}
        like[frozenset((at, value.figure) for at, value in grid.items())].append(grid)
    return like.values()


def _fit(candidate: Candidate) -> float:
    return candidate.words + candidate.period + candidate.neighbours


def _promise(figure: Figure, candidate: Candidate) -> float:
    """A candidate's log odds before anything is learnt of the workbook."""
    return candidate.words + candidate.period + math.log(figure.scales.get(candidate.match.scale, 1))
