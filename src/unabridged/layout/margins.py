"""Running headers, footers and page numbers: lines that stand apart from the body, and recur on nearby pages."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from itertools import pairwise
from math import inf
from typing import NamedTuple

from unabridged.layout import line_numbers, rows
from unabridged.layout.geometry import Line, Rule, TextLayer
from unabridged.layout.text import line_text
from unabridged.model import Role
from unabridged.tables.amounts import is_units

#: Shares of the page's height: where headers and footers stand; and how far in the outermost row may, on a page
#: with that many lines, as when a book is printed on larger paper.
_MARGIN, _WIDE_MARGIN, _FULL_PAGE = 0.12, 0.2, 10
_MOST_ROWS, _MOST_PIECES = 4, 60
#: A running title may reach in this share of the page's height, in that many lines.
_TITLE_MARGIN, _MOST_TITLE_LINES = 0.22, 5
#: From the margin's last baseline to the body's first, in ems.
_APART = 1.8
#: How many points a running line may move from page to page. A gap of that many ems parts two of them.
_DRIFT, _TAB = 3, 2
#: A number that text follows within this many ems may be that of a section or a footnote.
_FAR = 6
#: Type this many times the body's is a title. Slides may share one, so it is running only if that many pages do.
_TITLE_SCALE, _FEWEST_REPEATS = 1.3, 3
#: Pages that are more than this far apart are not neighbours.
_NEAR_PAGES = 2
#: A table's row has this many cells, and lies within that many ems of the next.
_FEWEST_CELLS, _ROW_PITCH = 3, 3.5
#: A title that the page's number stands beside has this many words. "Exhibit 3" has fewer.
_FEWEST_TITLE_WORDS = 3

_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50}
_NUMBER = re.compile(r"(?<![\w.,/])(?:\d{1,5}|(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3}))(?!\w|[.,]\d)", re.I)
_PAGE = r"(?:\b(?:page|pg|p|seite|p[aá]gina|p[aá]g|sida|side|strona|стр|страница)\b[.:]?|第|صفحة|עמוד) ?"
#: With "#" for the number: a page number alone, and one that is set off from the words beside it.
_BARE = re.compile(
    rf"[-–—\[(| ]*(?:{_PAGE})?(?:[A-Z] ?[-–] ?)?#(?: ?(?:/|of|von|de|sur|di|van|из) ?\d+)?[-–—\])|. 页頁]*", re.I
)
_SET_OFF = re.compile(rf"{_PAGE}#|# ?(?:/|of) ?\d|^# ?[|•·–—]|[|•·–—] ?#$|- # -", re.I)


class _Kind(Enum):
    """Where a candidate stands, which decides what makes it a running line."""

    EDGE = auto()  # in the top or the bottom margin
    TITLE = auto()  # in the next group of lines under the top margin
    LAST_LINE = auto()  # a number under the text, however high that ends, as in a report that a browser printed
    LINE_NUMBER = auto()


class MarginCandidate(NamedTuple):
    """A piece of a line that may be a running header or footer."""

    line: Line
    text: str  # for a title, that of all its lines
    role: Role  # header or footer
    kind: _Kind
    depth: float  # from its edge of the page
    source: int  # the index of the layer's line that it is cut from
    forms: Mapping[str, str]  # see `_forms`
    bare: bool  # whether it is only a number, as that of a page is written


class Margins(NamedTuple):
    """A page's running lines with their roles, and the lines of its body."""

    lines: list[tuple[Line, Role]]
    feet_from: int  # the index of the first that is at the foot
    body: Sequence[Line]


def candidates(layer: TextLayer) -> list[MarginCandidate]:
    """The pieces of lines that stand apart at the top and the bottom of a page, and the last of any line numbers."""
    strips, lines = line_numbers.split(layer)
    last_numbers = [_candidate(strip[-1], Role.FOOTER, _Kind.LINE_NUMBER, 0, -1) for strip in strips]
    return _at_edges(layer._replace(lines=lines) if strips else layer) + last_numbers


def _at_edges(layer: TextLayer) -> list[MarginCandidate]:
    height = layer.height
    top, bottom = _WIDE_MARGIN * height, (1 - _WIDE_MARGIN) * height
    rules = [rule for rule in layer.vertical_rules if not rule.shading and (rule.start < top or rule.end > bottom)]
    baselines = [line.baseline for line in layer.lines]
    downwards = sorted(range(len(baselines)), key=baselines.__getitem__)
    head = _edge(layer, downwards, baselines, rules)
    foot = _edge(layer, downwards[::-1], [height - baseline for baseline in baselines], rules)
    last = [] if foot else _last_line(layer, downwards)
    if last:
        head = [(depth, at) for depth, at in head if all(each.source != at for each in last)]
    found = list(last)
    for role, edge in (Role.HEADER, head), (Role.FOOTER, foot):
        for depth, at in edge:
            found += [_candidate(piece, role, _Kind.EDGE, depth, at) for piece in _tabbed(layer.lines[at])]
    return found + _title(layer, downwards[len(head) :]) if len(found) <= _MOST_PIECES else []


def margins(
    layer: TextLayer,
    own: Sequence[MarginCandidate],
    nearby: Mapping[int, Sequence[MarginCandidate]],
    numbers: Sequence[str],
    em: float,
) -> Margins:
    """Parts a page's running lines from its body, by comparing its candidates with those of other pages.

    `nearby` is by distance in pages, negative for those before. `numbers` are its place in the file and its label.
    """
    others = [(distance, other) for distance in sorted(nearby) for other in nearby[distance]]
    known = [each.line.right for each in (*own, *(other for _, other in others)) if each.kind is _Kind.LINE_NUMBER]
    strips, lines = line_numbers.split(layer, known) if known else ([], layer.lines)
    if not strips:
        return _running(layer, own, others, numbers, em, is_alone=not nearby)
    layer = layer._replace(lines=lines)
    found = _running(layer, _at_edges(layer), others, numbers, em, is_alone=not nearby)
    return found._replace(lines=[*found.lines, *((line, Role.BOILERPLATE) for strip in strips for line in strip)])


def _running(
    layer: TextLayer,
    own: Sequence[MarginCandidate],
    others: Sequence[tuple[int, MarginCandidate]],
    numbers: Sequence[str],
    em: float,
    *,
    is_alone: bool,
) -> Margins:
    own = [*own, *_crowded_footers(layer, own, others)]
    roles = _above_body(own, [_role(each, own, others, numbers, em) for each in own])
    if not any(roles):
        return Margins([], 0, layer.lines)
    running = {each.source for each, role in zip(own, roles, strict=True) if role}
    # What shares a row with a running line is in the margin too, though it changes.
    depths = {(each.role, round(each.depth)) for each in own if each.source in running}
    running |= {each.source for each in own if (each.role, round(each.depth)) in depths}
    if len(running) == len(layer.lines) and is_alone:
        return Margins([], 0, layer.lines)
    said = {other.text for distance, other in others if distance < 0 and other.role is Role.FOOTER}
    found = [
        (each, role or (Role.BOILERPLATE if each.role is Role.FOOTER and each.text in said else each.role))
        for each, role in zip(own, roles, strict=True)
        if each.source in running
    ]
    if len(running) == len(layer.lines) and not layer.artwork:  # there is nothing else, so this is the page's content
        found = [(each, role if _has_page_number(each) else each.role) for each, role in found]
    found.sort(key=lambda pair: (pair[0].role is Role.FOOTER, round(pair[0].line.baseline), pair[0].line.left))
    body = [line for at, line in enumerate(layer.lines) if at not in running]
    return Margins([(each.line, role) for each, role in found], sum(e.role is Role.HEADER for e, _ in found), body)


def _crowded_footers(
    layer: TextLayer, own: Sequence[MarginCandidate], others: Sequence[tuple[int, MarginCandidate]]
) -> Iterator[MarginCandidate]:
    """The lines that are the footers of several other pages, where this page's text comes too near them."""
    if any(each.role is Role.FOOTER and not each.bare for each in own):
        return
    feet = [each for _, each in others if each.role is Role.FOOTER and each.kind is _Kind.EDGE and not each.bare]
    texts = Counter(each.line.text for each in feet)
    for at, line in enumerate(layer.lines) if feet else ():
        if texts.get(line.text, 0) > 1 and all(each.source != at for each in own):
            yield _candidate(line, Role.FOOTER, _Kind.EDGE, layer.height - line.baseline, at)


def _above_body(own: Sequence[MarginCandidate], roles: Sequence[Role | None]) -> list[Role | None]:
    """The roles, but none for words under the body's first row, nor for a line of units, which its table needs."""
    head = [(each, role) for each, role in zip(own, roles, strict=True) if each.role is Role.HEADER]
    running = {round(each.depth) for each, role in head if role and not is_units(each.line.text)}
    top = min((each.line.bottom for each, _ in head if round(each.depth) not in running), default=inf)
    return [
        role
        if each.role is Role.FOOTER or each.bare or (round(each.depth) in running and each.line.baseline < top)
        else None
        for each, role in zip(own, roles, strict=True)
    ]


def _candidate(line: Line, role: Role, kind: _Kind, depth: float, source: int) -> MarginCandidate:
    text = line_text(line)
    forms = _forms(text)
    return MarginCandidate(line, text, role, kind, depth, source, forms, any(map(_BARE.fullmatch, forms)))


def _edge(
    layer: TextLayer, order: Sequence[int], distances: Sequence[float], rules: Sequence[Rule]
) -> list[tuple[float, int]]:
    """The outermost lines, as far as the last space that parts them from the body.

    `order` has the indexes of the layer's lines from the edge inwards, and `distances` how far in each is. `rules` are
    the vertical ones that reach into a margin.
    """
    stops = [0]
    count = 0
    for at, index in enumerate(order):
        depth = distances[index]
        share = _WIDE_MARGIN if not count and len(order) >= _FULL_PAGE else _MARGIN
        if depth > share * layer.height or count >= _MOST_ROWS or _is_in_grid(layer, layer.lines[index], rules):
            break
        step = (distances[order[at + 1]] - depth if at + 1 < len(order) else layer.height) / layer.lines[index].size
        count += step > rows.LEAST_GUTTER
        if step > _APART:
            stops.append(at + 1)
    while len(stops) > 1 and _is_in_table(layer, order, stops[-1]):
        stops.pop()
    return [(distances[index], index) for index in order[: stops[-1]]]


def _is_in_table(layer: TextLayer, order: Sequence[int], stop: int) -> bool:
    """Whether the rows on both sides of a space have their cells in the same columns."""
    if stop == len(order):
        return False
    outer, inner = layer.lines[order[stop - 1]], layer.lines[order[stop]]
    if abs(outer.baseline - inner.baseline) > _ROW_PITCH * outer.size:
        return False
    near = [layer.lines[at] for at in order[max(stop - _MOST_PIECES, 0) : stop + _MOST_PIECES]]
    ones, others = (
        [cell for _, cell in rows.pieces(line for line in near if abs(line.baseline - row.baseline) < row.size / 2)]
        for row in (outer, inner)
    )
    aligned = sum(sum(one.left < other.right and other.left < one.right for other in others) == 1 for one in ones)
    return min(aligned, len(others)) >= _FEWEST_CELLS


def _last_line(layer: TextLayer, downwards: Sequence[int]) -> list[MarginCandidate]:
    """The pieces of the page's last row, if it stands apart and one of them is written as a page's number is."""
    if not downwards:
        return []
    last = layer.lines[downwards[-1]]
    row = [at for at in downwards[-_FEWEST_CELLS:] if last.baseline - layer.lines[at].baseline < last.size / 2]
    pieces = [(at, piece) for at in row for piece in _tabbed(layer.lines[at])]
    above = layer.lines[downwards[-len(row) - 1]].baseline if len(downwards) > len(row) else -inf
    if len(pieces) >= _FEWEST_CELLS or last.baseline - above < (_APART if len(pieces) > 1 else 1) * last.size:
        return []
    found = [_candidate(piece, Role.FOOTER, _Kind.LAST_LINE, layer.height - last.baseline, at) for at, piece in pieces]
    return found if any(map(_has_page_number, found)) else []


def _has_page_number(one: MarginCandidate) -> bool:
    """Whether it has a number that is written as a page's is: alone, or set off from the words beside it."""
    return one.bare or any(map(_SET_OFF.search, one.forms))


def _title(layer: TextLayer, downwards: Sequence[int]) -> list[MarginCandidate]:
    """The first of these lines as far as a space, if they are near the top and have no cells."""
    found: list[Line] = []
    for at, below in pairwise(downwards[: _MOST_TITLE_LINES + 1]):
        found.append(line := layer.lines[at])
        step = (layer.lines[below].baseline - line.baseline) / line.size
        if (
            line.baseline > _TITLE_MARGIN * layer.height
            or line.widest_gap > _TAB * line.size
            or step < rows.LEAST_GUTTER
        ):
            break
        if step > _APART:
            text = "\n".join([line.text for line in found])
            pairs = zip(found, downwards, strict=False)
            return [
                MarginCandidate(line, text, Role.HEADER, _Kind.TITLE, found[0].baseline, at, {}, False)
                for line, at in pairs
            ]
    return []


def _is_in_grid(layer: TextLayer, line: Line, rules: Sequence[Rule]) -> bool:
    """Whether the line is in a ruled table, whose header recurs on every page too. A frame's two sides are no grid."""
    baseline = line.baseline
    crossing = {round(rule.at) for rule in rules if rule.start < baseline < rule.end}
    return len(crossing) > 2 and max(crossing) - min(crossing) > line.size and _goes_on(layer, line)


def _goes_on(layer: TextLayer, line: Line) -> bool:
    """Whether the grid around the line reaches out of the margin."""
    vertical = sorted({(rule.start, rule.end) for rule in layer.vertical_rules})
    top, bottom = vertical[0]
    for start, end in vertical:
        if start > bottom + _DRIFT:
            if bottom >= line.baseline:
                break
            top = start
        bottom = max(bottom, end)
    return bottom > _MARGIN * layer.height and top < (1 - _MARGIN) * layer.height


def _tabbed(line: Line) -> Iterator[Line]:
    first = 0
    if line.widest_gap > _TAB * line.size:
        for at, gap in enumerate(line.gaps, 1):
            if gap > (_FAR if at == 1 and line.words[0].isdecimal() else _TAB) * line.size:
                yield line.cut(first, at)
                first = at
    yield line.cut(first, len(line.words)) if first else line


def _leads(one: MarginCandidate, others: Sequence[MarginCandidate]) -> bool:
    """Whether text follows closely on its row."""
    size, end = one.line.size, one.line.right
    beside = (other.line for other in others if abs(other.line.baseline - one.line.baseline) < size)
    return any(0 <= line.left - end < _FAR * size for line in beside)


def _role(
    one: MarginCandidate,
    own: Sequence[MarginCandidate],
    others: Sequence[tuple[int, MarginCandidate]],
    numbers: Sequence[str],
    em: float,
) -> Role | None:
    if one.kind is _Kind.TITLE or one.line.size > _TITLE_SCALE * em:
        return Role.BOILERPLATE if _is_repeated_title(one, others, em) else None
    forms, bare = one.forms, one.bare
    leads = bare and _leads(one, own)
    is_own_number = bare and any(_BARE.fullmatch(form) and number in numbers for form, number in forms.items())
    if is_own_number and not leads and one.kind is _Kind.EDGE:
        return Role.BOILERPLATE
    role, depth = one.role, one.depth
    for distance, other in others:
        if other.role is not role or other.kind in (_Kind.TITLE, _Kind.LINE_NUMBER):
            continue
        is_level = abs(other.depth - depth) <= _DRIFT
        is_placed_alike = is_level or (role is Role.FOOTER and _are_aligned(one.line, other.line))
        if forms and is_placed_alike and not leads and _counts_pages(one, other, distance, numbers):
            return Role.BOILERPLATE if distance < 0 or bare else role
        # A figure alone is data, and as likely as not to recur by chance.
        if (
            is_level
            and one.kind is _Kind.EDGE
            and other.text == one.text
            and (any(map(str.isalpha, one.text)) or not forms)
        ):
            return Role.BOILERPLATE if distance < 0 else role
    return None


def _is_repeated_title(one: MarginCandidate, others: Sequence[tuple[int, MarginCandidate]], em: float) -> bool:
    """Whether an earlier page has the title in the same place. Where it first stands, it heads what follows."""
    pages = {
        distance
        for distance, other in others
        if other.text == one.text and other.role is one.role and abs(other.depth - one.depth) <= _DRIFT
    }
    if not pages or min(pages) > 0 or not any(map(str.isalpha, one.text)):
        return False
    if any(map(is_units, one.text.splitlines())):
        return False
    is_throughout = len(pages) >= _FEWEST_REPEATS and max(map(abs, pages)) > _NEAR_PAGES
    return is_throughout or (one.line.size <= _TITLE_SCALE * em and min(map(abs, pages)) <= _NEAR_PAGES)


def _are_aligned(one: Line, other: Line) -> bool:
    """Whether two lines have their middles or their right ends in one place, as page numbers do."""
    return min(abs(one.left + one.right - other.left - other.right) / 2, abs(one.right - other.right)) <= _DRIFT


def _counts_pages(one: MarginCandidate, other: MarginCandidate, distance: int, numbers: Sequence[str]) -> bool:
    """Whether the two differ only in the page's number. "Invoice 1041" and "Invoice 1042" differ in more.

    The number may fall behind the pages, where a printed page took more than a sheet.
    """
    for form, own in one.forms.items():
        # Facing pages have the number at opposite ends.
        theirs = other.forms.get(form) or other.forms.get(f"{form[2:]} #" if form[0] == "#" else f"# {form[:-2]}")
        if not theirs or not 0 < (pace := (_value(theirs) - _value(own)) / distance) <= 1:
            continue
        if pace == 1 and one.role is Role.FOOTER and "#" in (form[0], form[-1]) and own in numbers:
            return True
        if _BARE.fullmatch(form) or _SET_OFF.search(form):
            return pace == 1 or _value(own) <= int(numbers[0])
        is_title = len(one.line.words) > _FEWEST_TITLE_WORDS and (pace == 1 or _value(own) <= int(numbers[0]))
        stands_off = _stands_off(one.line, form)
        if (is_title and (stands_off or form not in other.forms)) or (stands_off and pace == 1 and form[0] == "#"):
            return True
    return False


def _stands_off(line: Line, form: str) -> bool:
    """Whether the number is at an end of the line, and further from the words than a space."""
    gaps = line.gaps[:1] if form.startswith("# ") else line.gaps[-1:] if form.endswith(" #") else []
    return bool(gaps) and gaps[0] > rows.LEAST_GUTTER * line.size


def _forms(text: str) -> dict[str, str]:
    """For each number in the text, the text with "#" in its place."""
    return {f"{text[: m.start()]}#{text[m.end() :]}": m[0].lower() for m in _NUMBER.finditer(text) if m[0]}


def _value(number: str) -> int:
    if number.isdecimal():
        return int(number)
    values = [_ROMAN.get(letter, 0) for letter in number]
    return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))
