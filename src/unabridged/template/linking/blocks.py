"""Finds where a table's or a chart's figures stand in a workbook: in which rows and columns, and which way round."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from unabridged.template.linking.cells import CellIndex, Spot
from unabridged.template.linking.figures import Figure
from unabridged.template.linking.wording import Label

#: A figure that more cells than this round to is sought only at its likelier scales.
_MOST_CELLS = 3000
#: Figures that stand whole in more rows or columns than this tell nothing of where they are from.
_MOST_TRACKS = 60
#: With fewer significant digits than this, a row or column is found only where its label agrees.
_TELLING_DIGITS = 4
#: How far from the other rows one without figures is sought by its label.
_NEAR_LINES = 3
#: What a word of a section's heading or sheet's name counts for, beside a whole label.
_WIDER_WEIGHT = 0.25
#: By so much of a label's worth one block must fit better than another with the same figures.
_CLEAR_LEAD = 0.25


class Wanted(NamedTuple):
    """The figures of a table, or of a chart with a column for each series. None is a gap, a dash or a zero."""

    columns: Mapping[int, Sequence[Figure | None]]
    row_labels: Sequence[Label]
    column_labels: Mapping[int, Label]
    title: Label
    #: The cells that a chart says it was drawn from.
    references: Collection[Spot] = ()


class Track(NamedTuple):
    """A sheet's column, or its row if `is_turned`, that may hold one column of the figures."""

    sheet: int
    is_turned: bool
    number: int

    def spot(self, line: int) -> Spot:
        return Spot(self.sheet, self.number, line) if self.is_turned else Spot(self.sheet, line, self.number)


class Block(NamedTuple):
    """Where some of the columns stand in one sheet. `lines` has the place of each row along the tracks."""

    tracks: Mapping[int, Track]
    lines: Sequence[int]

    @property
    def spots(self) -> list[Spot]:
        return [track.spot(line) for track in self.tracks.values() for line in self.lines]


class Found(NamedTuple):
    """The blocks that hold a table's columns, and the rivals where several fit equally well."""

    blocks: list[Block]
    rivals: list[Block]


_Lines = dict[int, set[int]]  # for each row that has a figure, the places where it may stand


def find_blocks(wanted: Wanted, index: CellIndex) -> Found:
    """The blocks of a table's columns. A column that stands nowhere whole is in none."""
    search = _Search(wanted, index)
    found = Found([], [])
    left = sorted(wanted.columns, key=lambda column: -_digits(wanted.columns[column]))
    while left:
        best = search.best(left)
        if len(best) == 1:
            found.blocks.append(best[0])
        else:
            found.rivals.extend(best)
        left = [column for column in left[1:] if not any(column in block.tracks for block in best)]
    found.blocks.sort(key=lambda block: min(block.tracks))
    return found


def _digits(figures: Sequence[Figure | None]) -> int:
    return sum(figure.digits for figure in figures if figure)


class _Search:
    def __init__(self, wanted: Wanted, index: CellIndex) -> None:
        self._wanted, self._index = wanted, index
        self._tracks = {column: self._tracks_of(figures) for column, figures in wanted.columns.items()}

    def best(self, columns: Sequence[int]) -> list[Block]:
        """The best blocks that hold the first of these columns, and as many as they can of the others."""
        blocks = filter(None, (self._block(track, columns) for track in self._tracks[columns[0]]))
        scored = [(self._score(block), block) for block in blocks]
        top = max((score for score, _ in scored), default=(0, 0, 0))
        near = [block for score, block in scored if score[:2] == top[:2] and score[2] > top[2] - _CLEAR_LEAD]
        # Copies by formula count as the cells that they repeat.
        origins = {frozenset(map(self._index.origin, block.spots)): block for block in near}
        return list(origins.values())

    def _tracks_of(self, figures: Sequence[Figure | None]) -> dict[Track, _Lines]:
        """The tracks that have a cell for each of a column's figures."""
        tracks: dict[Track, _Lines] | None = None
        for row, figure in sorted(((row, one) for row, one in enumerate(figures) if one), key=lambda p: -p[1].digits):
            lines = defaultdict(set)
            for sheet, down, across in self._index.rounding_to(figure, _MOST_CELLS)[0]:
                lines[Track(sheet, False, across)].add(down)
                lines[Track(sheet, True, down)].add(across)
            tracks = {track: {} for track in lines} if tracks is None else {t: tracks[t] for t in tracks if t in lines}
            for track, known in tracks.items():
                known[row] = lines[track]
            if not tracks:
                break
        return tracks if tracks and len(tracks) <= _MOST_TRACKS else {}

    def _block(self, first: Track, columns: Sequence[int]) -> Block | None:
        tracks, lines = {columns[0]: first}, self._tracks[columns[0]][first]
        reach = len(self._wanted.columns) + _NEAR_LINES
        for column in columns[1:]:
            fits = {
                track: lines | narrowed
                for track, own in self._tracks[column].items()
                if track[:2] == first[:2] and track not in tracks.values()
                if all((narrowed := {row: at & lines.get(row, at) for row, at in own.items()}).values())
            }
            scores = {
                track: self._column_fit(column, track, min(fit[min(self._tracks[column][track])]))
                for track, fit in fits.items()
            }
            # A track beside the first is in its table, where one far off may be in a table that repeats it.
            ranks = {track: score + (abs(track.number - first.number) <= reach) for track, score in scores.items()}
            best = [track for track, rank in ranks.items() if rank > max(ranks.values()) - _CLEAR_LEAD]
            if len(best) == 1 and (scores[best[0]] > 0 or _digits(self._wanted.columns[column]) >= _TELLING_DIGITS):
                tracks[column], lines = best[0], fits[best[0]]
        chosen = self._lines(tracks, lines)
        return Block(dict(sorted(tracks.items())), chosen) if chosen else None

    def _lines(self, tracks: Mapping[int, Track], lines: _Lines) -> list[int] | None:
        """Each row's one line: by its figures, then its label, then its neighbours. None if one stays in doubt."""
        first, count = next(iter(tracks.values())), len(self._wanted.row_labels)
        known = [line for own in lines.values() for line in own]
        near = range(max(min(known) - _NEAR_LINES, 1), max(known) + _NEAR_LINES + 1)
        choices = []
        for row in range(count):
            own = lines.get(row) or [at for at in near if not any(self._number(t, at) for t in tracks.values())]
            scores = {line: self._row_fit(row, first, line) for line in own}
            top = max(scores.values(), default=0)
            choices.append({line for line, score in scores.items() if score == top})
        for _ in range(2):  # a row that is settled settles its neighbours, downwards and then upwards
            taken = {min(own) for own in choices if len(own) == 1}
            for row, step in [*((row, 1) for row in range(1, count)), *((row, -1) for row in range(count - 1)[::-1])]:
                if len(choices[row]) > 1:
                    beside = {line + step for line in choices[row - step] if len(choices[row - step]) == 1}
                    choices[row] = (choices[row] - taken) & beside or choices[row] - taken
        chosen = [min(own) for own in choices if len(own) == 1]
        if len(used := set(chosen)) < count:
            return None
        # Like rows that only their dates would put out of order are in doubt, since a row may hold several dates.
        is_in_order = chosen in (sorted(chosen), sorted(chosen, reverse=True))
        like = [row for row, own in lines.items() if any(self._wanted.row_labels[row].period) and len(own & used) > 1]
        if like and not is_in_order:
            return None
        return chosen if all(self._is_told(row, tracks, chosen) for row in range(count)) else None

    def _is_told(self, row: int, tracks: Mapping[int, Track], lines: Sequence[int]) -> bool:
        """Whether a row's line is more than chance: by its digits, its label, or its place among enough others."""
        columns = [self._wanted.columns[column] for column in tracks]
        is_in_run = any(0 <= row + step < len(lines) and lines[row + step] == lines[row] + step for step in (-1, 1))
        return (
            _digits([column[row] for column in columns]) >= _TELLING_DIGITS + (len(lines) == 1)
            or (is_in_run and sum(map(_digits, columns)) >= 2 * _TELLING_DIGITS)
            or self._row_fit(row, next(iter(tracks.values())), lines[row]) > 0
        )

    def _number(self, track: Track, line: int) -> float | None:
        return self._index.numbers.get(track.spot(line))

    def _score(self, block: Block) -> tuple[int, int, float]:
        first = next(iter(block.tracks.values()))
        fit = sum(self._row_fit(row, first, line) for row, line in enumerate(block.lines))
        fit += sum(self._column_fit(column, track, block.lines[0]) for column, track in block.tracks.items())
        fit += _WIDER_WEIGHT * len(self._wanted.title.stems & self._index.naming(block.spots[0]).wider)
        referred = sum(spot in self._wanted.references for spot in block.spots)
        return referred, len(block.tracks), fit

    def _row_fit(self, row: int, track: Track, line: int) -> float:
        return self._fit(self._wanted.row_labels[row], track.spot(line), is_row=not track.is_turned)

    def _column_fit(self, column: int, track: Track, line: int) -> float:
        return self._fit(self._wanted.column_labels[column], track.spot(line), is_row=track.is_turned)

    def _fit(self, label: Label, spot: Spot, *, is_row: bool) -> float:
        """How well a label names a cell's row or column. The chart's own reference outweighs any label."""
        naming = self._index.naming(spot)
        own = naming.row if is_row else naming.column
        words = len(label.stems & own) + _WIDER_WEIGHT * len(label.stems & naming.wider)
        period = label.period.agreement(naming.period) if any(label.period) else 0
        return words / (len(label.stems | own) or 1) + period + 10 * (spot in self._wanted.references)
