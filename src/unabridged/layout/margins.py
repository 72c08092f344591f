"""Running headers, footers and page numbers: lines that stand apart at the edge, and recur on nearby pages."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from unabridged.layout import line_numbers, rows
from unabridged.layout.geometry import Line, Rule, TextLayer
from unabridged.layout.text import line_text
from unabridged.model import Role

#: Shares of the page's height: where headers and footers stand; and how far in the outermost row may, on a page
#: with that many lines, as when a book is printed on larger paper.
_MARGIN, _WIDE_MARGIN, _FULL_PAGE = 0.12, 0.2, 10
_MOST_ROWS, _MOST_PIECES = 4, 60
#: From the margin's last baseline to the body's first, in ems.
_APART = 1.8
#: How many points a running line may move from page to page. A gap of that many ems parts two of them.
_DRIFT, _TAB = 3, 2
#: A number that text follows within this many ems may be that of a section or a footnote.
_FAR = 6
#: Type this many times the body's is a title, such as that of a slide, even when it is repeated.
_TITLE_SCALE = 1.3

_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50}
_NUMBER = re.compile(r"(?<![\w.,/])(?:\d{1,5}|(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3}))(?!\w|[.,]\d)", re.I)
_PAGE = r"(?:\b(?:page|pg|p|seite|p[aá]gina|p[aá]g|sida|side|strona|стр|страница)\b[.:]?|第|صفحة|עמוד) ?"
#: With "#" for the number: a page number alone, and one that is set off from the words beside it.
_BARE = re.compile(rf"[-–—\[(| ]*(?:{_PAGE})?#(?: ?(?:/|of|von|de|sur|di|van|из) ?\d+)?[-–—\])|. 页頁]*", re.I)
_SET_OFF = re.compile(rf"{_PAGE}#|# ?(?:/|of) ?\d|^# ?[|•·–—]|[|•·–—] ?#$|- # -", re.I)


class MarginCandidate(NamedTuple):
    """A piece of a line near the top or bottom edge, which may be a running header or footer."""

    line: Line
    text: str
    role: Role  # header or footer; boilerplate for a line number
    depth: float  # from its edge of the page, which for a line number is the left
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
    last_numbers = [_candidate(strip[-1], Role.BOILERPLATE, strip[-1].right, -1) for strip in strips]
    return _at_edges(layer._replace(lines=lines) if strips else layer) + last_numbers


def _at_edges(layer: TextLayer) -> list[MarginCandidate]:
    height = layer.height
    top, bottom = _WIDE_MARGIN * height, (1 - _WIDE_MARGIN) * height
    rules = [rule for rule in layer.vertical_rules if not rule.shading and (rule.start < top or rule.end > bottom)]
    baselines = [line.baseline for line in layer.lines]
    head = _edge(layer, baselines, rules)
    foot = _edge(layer, [height - baseline for baseline in baselines], rules)
    found = []
    for role, edge in (Role.HEADER, head), (Role.FOOTER, foot):
        for depth, at in edge:
            found += [_candidate(piece, role, depth, at) for piece in _tabbed(layer.lines[at])]
    return found if len(found) <= _MOST_PIECES else []


def margins(
    layer: TextLayer,
    own: Sequence[MarginCandidate],
    nearby: Mapping[int, Sequence[MarginCandidate]],
    numbers: Sequence[str],
    em: float,
) -> Margins:
    """Parts a page's running lines from its body, by comparing its candidates with those of other pages.

    `nearby` is by distance in pages, negative for those before. `numbers` are what this page is known as.
    """
    others = [(distance, other) for distance in sorted(nearby) for other in nearby[distance]]
    known = [each.depth for each in (*own, *(other for _, other in others)) if each.role is Role.BOILERPLATE]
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
    roles = [_role(each, own, others, numbers, em) for each in own]
    running = {each.source for each, role in zip(own, roles, strict=True) if role}
    # What shares a row with a running line is in the margin too, though it changes.
    depths = {(each.role, round(each.depth)) for each in own if each.source in running}
    running |= {each.source for each in own if (each.role, round(each.depth)) in depths}
    if not running or (len(running) == len(layer.lines) and is_alone):
        return Margins([], 0, layer.lines)
    found = [(each, role or each.role) for each, role in zip(own, roles, strict=True) if each.source in running]
    if len(running) == len(layer.lines) and not layer.artwork:  # there is nothing else, so this is the page's content
        found = [(each, role if each.bare else each.role) for each, role in found]
    found.sort(key=lambda pair: (pair[0].role is Role.FOOTER, round(pair[0].line.baseline), pair[0].line.left))
    body = [line for at, line in enumerate(layer.lines) if at not in running]
    return Margins([(each.line, role) for each, role in found], sum(e.role is Role.HEADER for e, _ in found), body)


def _candidate(line: Line, role: Role, depth: float, source: int) -> MarginCandidate:
    text = line_text(line)
    forms = _forms(text)
    return MarginCandidate(line, text, role, depth, source, forms, any(map(_BARE.fullmatch, forms)))


def _edge(layer: TextLayer, distances: Sequence[float], rules: Sequence[Rule]) -> list[tuple[float, int]]:
    """The outermost lines, as far as the last space that parts them from the body.

    `distances` are those of the layer's lines from the edge, and `rules` the vertical ones that reach into a margin.
    """
    order = sorted(range(len(distances)), key=distances.__getitem__)
    stop = count = 0
    for at, index in enumerate(order):
        depth = distances[index]
        share = _WIDE_MARGIN if not count and len(order) >= _FULL_PAGE else _MARGIN
        if depth > share * layer.height or count >= _MOST_ROWS or _is_in_grid(layer, layer.lines[index], rules):
            break
        step = (distances[order[at + 1]] - depth if at + 1 < len(order) else layer.height) / layer.lines[index].size
        count += step > rows.LEAST_GUTTER
        if step > _APART:
            stop = at + 1
    return [(distances[index], index) for index in order[:stop]]


def _is_in_grid(layer: TextLayer, line: Line, rules: Sequence[Rule]) -> bool:
    """Whether the line is in a ruled table, whose header recurs on every page too. A frame's two sides are no grid."""
    baseline = line.baseline
    crossing = {round(rule.at) for rule in rules if rule.start < baseline < rule.end}
    return len(crossing) > 2 and max(crossing) - min(crossing) > line.size and _goes_on(layer, line)


def _goes_on(layer: TextLayer, line: Line) -> bool:
    """Whether the grid around the line reaches out of the margin."""
    vertical = sorted((rule.start, rule.end) for rule in layer.vertical_rules)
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
    if one.line.size > _TITLE_SCALE * em:
        return None
    forms, bare = one.forms, one.bare
    leads = bare and _leads(one, own)
    if bare and not leads and any(_BARE.fullmatch(form) and number in numbers for form, number in forms.items()):
        return Role.BOILERPLATE
    role, depth = one.role, one.depth
    for distance, other in others:
        if other.role is not role or abs(other.depth - depth) > _DRIFT:
            continue
        if forms and not leads and _counts_pages(one, other, distance, numbers):
            return Role.BOILERPLATE if distance < 0 or bare else role
        # A figure alone is data, and as likely as not to recur by chance.
        if other.text == one.text and (any(map(str.isalpha, one.text)) or not forms):
            return Role.BOILERPLATE if distance < 0 else role
    return None


def _counts_pages(one: MarginCandidate, other: MarginCandidate, distance: int, numbers: Sequence[str]) -> bool:
    """Whether the two differ only in the page's number. "Invoice 1041" and "Invoice 1042" differ in more."""
    forms = one.forms
    for form, theirs in other.forms.items():
        if form in forms and _value(theirs) - _value(forms[form]) == distance:
            at_end = one.role is Role.FOOTER and "#" in (form[0], form[-1]) and forms[form] in numbers
            if at_end or _stands_off(one.line, form) or _BARE.fullmatch(form) or _SET_OFF.search(form):
                return True
    return False


def _stands_off(line: Line, form: str) -> bool:
    return form.startswith("# ") and bool(line.gaps) and line.gaps[0] > rows.LEAST_GUTTER * line.size


def _forms(text: str) -> dict[str, str]:
    """For each number in the text, the text with "#" in its place."""
    return {f"{text[: m.start()]}#{text[m.end() :]}": m[0].lower() for m in _NUMBER.finditer(text) if m[0]}


def _value(number: str) -> int:
    if number.isdecimal():
        return int(number)
    values = [_ROMAN.get(letter, 0) for letter in number]
    return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))
