"""Words a block as a piece of a linked range: its labels, its scales and signs, and whether it grows or rolls."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from unabridged.template.linking.blocks import Block, Wanted
from unabridged.template.linking.cells import CellIndex
from unabridged.template.refreshing.linked import name_key
from unabridged.template.values.label_text import PER_YEAR
from unabridged.template.values.links import link_to_range
from unabridged.template.values.model import Heading
from unabridged.template.values.ranges import ROLL, YEAR_TO_DATE, Edges, line_keys

Entry = dict[str, Any]
_Factor = tuple[float, int]  # a scale and a sign


def entries_for(
    blocks: Sequence[Block],
    wanted: Wanted,
    names: Sequence[str],
    index: CellIndex,
    *,
    column_count: int,
    may_grow: bool,
) -> Iterator[Entry]:
    """The entries that may stand for some blocks, the one that adapts most first. `names` are the rows' labels."""
    factors = [_factors(block, wanted, index) for block in blocks]
    if None in factors:
        return
    headings = [_headings(block, index) for block in blocks]
    keys = [[name_key(text) for text, _ in own] for own in headings]
    is_list = may_grow and all(own == keys[0] for own in keys) and not any("except" in (one or ()) for one in factors)
    is_list &= not _periods(headings[0], may_grow)
    is_list &= len({*keys[0]} - {""}) == len({*map(name_key, names)} - {""}) == len(names)
    for as_list in dict.fromkeys((is_list, False)):
        pieces = [
            _piece(block, index, column_count, as_list=as_list, periods=_periods(own, may_grow)) | (scales or {})
            for block, own, scales in zip(blocks, headings, factors, strict=True)
        ]
        if (as_list and not all("grow" in piece for piece in pieces)) or not all(map(_is_named, pieces)):
            continue
        entry = pieces[0] if len(pieces) == 1 else {"pieces": pieces}
        worded = {
            text: name for (text, _), name in zip(headings[0], names, strict=True) if name_key(text) != name_key(name)
        }
        if as_list:
            order = {"order": "report"} if list(blocks[0].lines) != sorted(blocks[0].lines) else {}
            yield entry | order | ({"names": worded} if worded else {})
        else:
            yield entry


def _is_named(piece: Entry) -> bool:
    """Whether each of several rows or columns has a label. One without would stay behind when the others move."""
    lines = (
        (key, line) for way, key in (("down", "row"), ("across", "column")) if piece[way][1:] for line in piece[way]
    )
    return all(not isinstance(line, dict) or key in line for key, line in lines)


def _edges(block: Block, index: CellIndex) -> Edges:
    first = next(iter(block.tracks.values()))
    return Edges(index.book.sheets[first.sheet], first.is_turned)


def _headings(block: Block, index: CellIndex) -> list[Heading]:
    edges, tracks = _edges(block, index), [track.number for track in block.tracks.values()]
    return [edges.line_heading(line, tracks) for line in block.lines]


def _periods(headings: Sequence[Heading], may_grow: bool) -> str:
    """How rows that are periods go on. Those from a year's start to before its end grow, and all others roll."""
    if len(periods := [period for _, period in headings if period]) < max(len(headings) - 1, 1):
        return ""
    is_from_start = [(one.year, one.nth) for one in periods] == [(periods[0].year, n) for n in range(len(periods))]
    is_part = periods[0].unit in ("month", "quarter", "week") and 1 < len(periods) < PER_YEAR[periods[0].unit]
    return YEAR_TO_DATE if may_grow and is_from_start and is_part else ROLL


def _piece(block: Block, index: CellIndex, column_count: int, *, as_list: bool, periods: str) -> Entry:
    first = next(iter(block.tracks.values()))
    lines, tracks = sorted(block.lines) if as_list else block.lines, [track.number for track in block.tracks.values()]
    rows, columns = (tracks, lines) if first.is_turned else (lines, tracks)
    piece = link_to_range(index.book, index.book.sheets[first.sheet], rows, columns)
    way = "across" if first.is_turned else "down"
    if way in piece.pop("grow", ()) and as_list:
        piece["grow"] = [way]
    if first.is_turned:
        piece["transposed"] = True
    if list(block.tracks) != list(range(column_count)):
        piece["columns"] = [column + 1 for column in block.tracks]
    return piece | ({"periods": periods} if periods else {})


def _factors(block: Block, wanted: Wanted, index: CellIndex) -> Entry | None:
    """The columns' scales and signs, and the rows that have their own. None if they follow no such pattern."""
    rows: list[dict[int, _Factor]] = [{} for _ in block.lines]
    for column, track in block.tracks.items():
        for row, figure, line in zip(rows, wanted.columns[column], block.lines, strict=True):
            if figure:
                stored = index.numbers[track.spot(line)]
                row[column] = next(iter(figure.scales_for(stored)), 1), -1 if figure.is_negative != (stored < 0) else 1
    usual = {column: _commonest([row[column] for row in rows if column in row]) for column in block.tracks}
    exceptions, headings = {}, _headings(block, index)
    for key, row in zip(line_keys(headings), rows, strict=True):
        scales = {(usual[column][0], scale) for column, (scale, _) in row.items() if scale != usual[column][0]}
        flips = {sign * usual[column][1] for column, (_, sign) in row.items() if not _is_share(wanted, column)}
        if len({scale for _, scale in scales}) > 1:
            return None
        # A dash takes the scale and sign of its row's other cells.
        flip = max(flips, default=1)
        own = {
            column: row.get(column, (dict(scales).get(scale, scale), sign * flip))
            for column, (scale, sign) in usual.items()
        }
        if own != usual:
            exceptions[key] = {name: one for name, one in _worded(own).items() if one != _worded(usual)[name]}
    if exceptions and _periods(headings, may_grow=False):  # a period's own scale or sign would not move on with it
        return None
    keys = {name: one for name, one in _worded(usual).items() if one != 1}
    return keys | ({"except": exceptions} if exceptions else {})


def _is_share(wanted: Wanted, column: int) -> bool:
    return all(figure.kind == "percent" for figure in wanted.columns[column] if figure)


def _commonest(factors: Sequence[_Factor]) -> _Factor:
    """The commonest scale and sign. Of two as common, the sign that is the workbook's own."""
    scales, signs = Counter(scale for scale, _ in factors), sum(sign for _, sign in factors)
    return max(scales, key=scales.__getitem__, default=1), 1 if signs >= 0 else -1


def _worded(factors: Mapping[int, _Factor]) -> Entry:
    """A scale and a sign, each as one number, or as one for each column."""
    scales = [int(scale) if scale >= 1 else scale for scale, _ in factors.values()]
    signs = [sign for _, sign in factors.values()]
    return {name: own[0] if len(set(own)) == 1 else own for name, own in (("scale", scales), ("sign", signs))}


def described(block: Block, index: CellIndex) -> Entry:
    """A block as a candidate for a person to look at."""
    spots = block.spots
    return {"range": f"{index.address(min(spots))}:{index.address(max(spots)).rpartition('!')[2]}"}
