"""Reads a linked range: the pieces of a workbook that feed a table or a chart, wherever their labels stand today."""

from collections.abc import Mapping, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any, TypeVar

from unabridged.errors import UsageError
from unabridged.template.literals import Scaled
from unabridged.template.values.links import Place, find_range
from unabridged.template.values.model import Heading, LinkedPiece, LinkedRange, Scalar
from unabridged.template.values.moves import Moves
from unabridged.template.values.workbooks import Sheet, Workbook

ROLL, YEAR_TO_DATE, ALL = "roll", "year to date", "all"

_PIECE_KEYS = frozenset(
    {"sheet", "down", "across", "grow", "transposed", "columns", "scale", "sign", "except", "decimals", "periods"}
)
_ENTRY_KEYS = frozenset({"workbook", "pieces", "names", "order", "headers"})
_T = TypeVar("_T")
_MOST_DECIMALS = 15
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)


def is_linked_range(entry: Mapping[str, object]) -> bool:
    return not entry.keys().isdisjoint({"pieces", "down", "across"})


def read_linked_range(entry: Mapping[str, Any], book: Workbook, moves: Moves) -> LinkedRange:
    pieces = entry.get("pieces", [{key: entry[key] for key in entry.keys() & _PIECE_KEYS}])
    if not (isinstance(pieces, list) and pieces and all(isinstance(piece, Mapping) for piece in pieces)):
        raise UsageError('"pieces" must be a list of objects. Give each a "sheet", "down" and "across".')
    for given, keys in (
        (entry, _ENTRY_KEYS if "pieces" in entry else _ENTRY_KEYS | _PIECE_KEYS),
        *((p, _PIECE_KEYS) for p in pieces),
    ):
        if odd := sorted(given.keys() - keys):
            raise UsageError(f'"{odd[0]}" has no meaning here. Use one of: {", ".join(sorted(keys))}.')
    names = entry.get("names", {})
    if not (isinstance(names, Mapping) and all(isinstance(name, str) for name in names.values())):
        raise UsageError('"names" gives the report\'s wording for a label of the sheet. Write {"GI": "Gull Island"}.')
    return LinkedRange(
        [_piece(piece, book, moves) for piece in pieces],
        names,
        keeps_order=_choice(entry, "order", ("sheet", "report")) == "report",
        feeds_headers=_choice(entry, "headers", (True, False)),
    )


def _choice(entry: Mapping[str, Any], key: str, choices: Sequence[_T]) -> _T:
    """One of the choices, of which the first is the default."""
    if (given := entry.get(key, choices[0])) not in choices:
        listed = " or ".join(f'"{one}"' if isinstance(one, str) else str(one).lower() for one in choices)
        raise UsageError(f'"{key}" can\'t be {given}. Give {listed}.')
    return choices[choices.index(given)]


class Edges:
    """A sheet as a table or chart sees it: `line` counts along its rows or categories, and `track` across them."""

    def __init__(self, sheet: Sheet, is_turned: bool) -> None:
        self._sheet, self._is_turned = sheet, is_turned

    def place(self, line: int, track: int) -> Place:
        return Place(self._sheet, track, line) if self._is_turned else Place(self._sheet, line, track)

    def value(self, line: int, track: int) -> Scalar:
        _, row, column = self.place(line, track)
        return self._sheet.value(row, column) if (row, column) in self._sheet.cells else ""

    def line_heading(self, line: int, tracks: Sequence[int]) -> Heading:
        """A line's nearest label that is not in one of the tracks, as a column of words before the figures is."""
        return _heading(self.place(line, tracks[0]), is_row=not self._is_turned, skipped=tracks)

    def track_heading(self, line: int, track: int) -> Heading:
        return _heading(self.place(line, track), is_row=self._is_turned)


def _heading(place: Place, *, is_row: bool, skipped: Sequence[int] = ()) -> Heading:
    labels = place.labels
    cells = [
        one for one in (labels.row if is_row else labels.column) if (one.column if is_row else one.row) not in skipped
    ]
    has_period = labels.name.way in ("down" if is_row else "across", "both")
    return Heading(cells[-1].shown.strip() if cells else "", place.period if has_period else None)


def _piece(entry: Mapping[str, Any], book: Workbook, moves: Moves) -> LinkedPiece:
    is_turned = _choice(entry, "transposed", (False, True))
    own, other = ("across", "down") if is_turned else ("down", "across")
    periods = _choice(entry, "periods", (ROLL, YEAR_TO_DATE, ALL))
    if periods != ROLL and isinstance(listed := entry.get(own), list):  # only the last period need be found
        followed = [at for at, line in enumerate(listed) if isinstance(line, Mapping) and "follow" in line]
        entry = {**entry, own: listed[max(followed, default=0) :]}
    sheet, rows, columns = find_range(book, entry, moves)
    edges, (lines, tracks) = Edges(sheet, is_turned), (columns, rows) if is_turned else (rows, columns)
    if len(tracks) != len(entry[other]):
        raise UsageError(f'a table gains no column, and a chart no series. Take "{other}" out of "grow".')
    if periods != ROLL:
        lines = _grown(edges, lines, tracks, periods)
    places = _each(entry, "columns", len(tracks)) if "columns" in entry else range(1, len(tracks) + 1)
    if not all(place and place > 0 and place == int(place) for place in places):
        raise UsageError("\"columns\" counts a table's columns after the labels, or a chart's series, from 1. Mend it.")
    headings = [edges.line_heading(line, tracks) for line in lines]
    exceptions = entry.get("except", {})
    keys = line_keys(headings)
    if not (isinstance(exceptions, Mapping) and all(isinstance(one, Mapping) for one in exceptions.values())):
        raise UsageError('"except" gives a row its own scale or sign. Write {"Earnings per share": {"scale": 1}}.')
    if lost := [key for key in exceptions if key not in keys]:
        raise UsageError(f'"except" names {lost[0]!r}, which is no label of the range. Write it as the sheet has it.')
    cells = [
        _scaled([edges.value(line, track) for track in tracks], {**entry, **exceptions.get(key, {})})
        for line, key in zip(lines, keys, strict=True)
    ]
    return LinkedPiece(
        headings,
        {
            int(place or 0) - 1: edges.track_heading(lines[0], track)
            for place, track in zip(places, tracks, strict=True)
        },
        cells,
        is_list=own in entry.get("grow", ()),
        grows=periods != ROLL,
    )


def line_keys(headings: Sequence[Heading]) -> list[str]:
    """The keys of "except": each row's label, with a number from its second use on, as in "Basic #2"."""
    counts: dict[str, int] = {}
    keys = []
    for text, _ in headings:
        counts[text] = counts.get(text, 0) + 1
        keys.append(text if counts[text] == 1 and text else f"{text} #{counts[text]}".strip())
    return keys


def _grown(edges: Edges, lines: Sequence[int], tracks: Sequence[int], periods: str) -> list[int]:
    """The periods up to the last of these lines: all, or those of its year. A total after them stays."""
    dated = [line for line in lines if edges.line_heading(line, tracks).period]
    if not (dated and (period := edges.line_heading(dated[-1], tracks).period)):
        raise UsageError('"periods" needs rows or categories that are periods. Leave it out.')
    run = [dated[-1]]
    for line in range(dated[-1] - 1, 0, -1):
        text, before = edges.line_heading(line, tracks)
        if not text or (periods == YEAR_TO_DATE and not period.nth):
            break
        if before and before.unit == period.unit:  # a quarter's total may stand among its months
            is_earlier = before.number < period.number or (periods == ALL and not period.year)
            if not is_earlier or (periods == YEAR_TO_DATE and before.year != period.year):
                break
            run.append(line)
            period = before
    return [*reversed(run), *lines[lines.index(dated[-1]) + 1 :]]


def _each(entry: Mapping[str, Any], key: str, count: int) -> list[Decimal | None]:
    """A key's number for each column. One number stands for all."""
    given = entry.get(key)
    listed = given if isinstance(given, list | tuple) else [given] * count
    are_numbers = all(one is None or (type(one) in (int, float, Decimal) and abs(float(one)) < 1e40) for one in listed)
    if len(listed) != count or not are_numbers:
        raise UsageError(f'"{key}" must be a number, or a list of {count}: one for each column or series. Mend it.')
    return [None if one is None else Decimal(str(one)) for one in listed]


def _scaled(cells: Sequence[Scalar], entry: Mapping[str, Any]) -> list[Scalar]:
    scaled: list[Scalar] = []
    settings = (_each(entry, key, len(cells)) for key in ("scale", "sign", "decimals"))
    for cell, scale, sign, decimals in zip(cells, *settings, strict=True):
        if scale == 0 or sign not in (None, 1, -1) or abs(decimals or 0) > _MOST_DECIMALS:
            raise UsageError(f'"scale" can\'t be 0, "sign" is 1 or -1, and "decimals" up to {_MOST_DECIMALS}. Mend it.')
        if isinstance(cell, Decimal):
            number = cell * (scale or 1) * (sign or 1)
            if decimals is not None:
                number = number.quantize(Decimal(1).scaleb(-int(decimals)), context=_ROUNDING)
            scaled.append(Scaled(number))
        else:
            scaled.append(cell)
    return scaled
