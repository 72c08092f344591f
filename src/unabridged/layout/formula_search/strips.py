"""Joins tokens into strips: lines of prose or of mathematics, however tall. Distances are in ems."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress, pairwise, product
from math import floor
from operator import attrgetter

from unabridged.layout.formula_search.tokens import ASCENT, DESCENT, Kind, Token
from unabridged.layout.geometry import Rule

#: A fraction's bar lies this far above the baseline.
_AXIS = 0.25
#: Type under this share of its line's is a script's.
SCRIPT_SIZE = 0.87
#: Neighbours on a line lie this near, and share that much of their heights.
_NEAR, _OVERLAP = 0.65, 0.14
#: Neighbours of one size differ in baseline by this much at most, and letters in size by that factor.
_OFF_BASELINE, _MOST_SCALE = 0.32, 2.3
#: A side of a fraction lies this near its bar, sticks out that far at most, and has no gap wider than the third.
_BAR_REACH, _STICKS_OUT, _CELL_GAP = 0.75, 0.14, 1.2
#: How far a bar is off the place where it is expected.
_BAR_SLACK = 0.2
#: A bar is longer than the wider of the two by this much at most.
_BAR_OVERHANG = 0.7
#: A limit or a wide accent lies this near what it belongs to.
_LIMIT_REACH = 0.6
#: A limit or a label under a brace has this many words at most, and is drawn within that many tokens of its sign.
_MOST_LABEL_WORDS, _DRAWN_NEAR = 5, 30
#: So many tokens before and after a fraction show the size of its line.
_FEW = 4
#: With a font for formulas, a script is drawn within this many tokens of its base.
_SCRIPT_DRAWN_NEAR = 15
#: A matrix has this many tokens at most.
_MOST_ENTRIES = 1000
#: In points: the side of a square of the grid. One with more tokens than that is overprinted, and the rest are ignored.
_SQUARE, _MOST_IN_SQUARE = 16, 40
#: In points: the size of type that is assumed in looking around a rule.
_USUAL_SIZE = 14

_NO_OPERANDS = (Kind.SIGN, Kind.OPENING, Kind.CLOSING)
_LEFT, _IS_TALL = attrgetter("left"), attrgetter("is_tall")


class Strip:
    """One line, with all that belongs to it above and below. Its tokens are from left to right."""

    __slots__ = ("baseline", "bottom", "first", "has_baseline", "last", "left", "right", "size", "tokens", "top")

    def __init__(self, tokens: Iterable[Token]) -> None:
        self.tokens = own = sorted(tokens, key=_LEFT)
        self.left, self.right = own[0].left, max([token.right for token in own])
        self.top, self.bottom = min([token.top for token in own]), max([token.bottom for token in own])
        orders = [token.order for token in own]
        self.first, self.last = min(orders), max(orders)
        self.size = max([token.size for token in own if token.text.isalnum()] or [own[0].size])
        least = SCRIPT_SIZE * self.size
        level = [token.baseline for token in own if token.size > least and not (token.is_tall or token.in_fraction)]
        #: Whether any token stands on its baseline. If none does, that is guessed.
        self.has_baseline = bool(level)
        self.baseline = _commonest(level) if level else (self.top + self.bottom) / 2 + _AXIS * self.size


def _commonest(values: Sequence[float]) -> float:
    return values[0] if 2 * values.count(values[0]) >= len(values) else Counter(values).most_common(1)[0][0]


class _Grid:
    """Finds the tokens near a place."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        #: In the order of drawing.
        self.tokens = tokens = sorted(tokens, key=attrgetter("order"))
        self._squares: dict[tuple[int, int], list[Token]] = defaultdict(list)
        for token in tokens:
            for square in _squares(token.left, token.top, token.right, token.bottom):
                if len(held := self._squares[square]) < _MOST_IN_SQUARE:
                    held.append(token)

    def touching(self, left: float, top: float, right: float, bottom: float) -> list[Token]:
        near = {
            token: None
            for square in _squares(left, top, right, bottom)
            for token in self._squares.get(square, ())
            if token.top <= bottom and top <= token.bottom and token.left <= right and left <= token.right
        }
        return list(near)


def _squares(left: float, top: float, right: float, bottom: float) -> Iterator[tuple[int, int]]:
    across = range(floor(left / _SQUARE), floor(right / _SQUARE) + 1)
    return product(across, range(floor(top / _SQUARE), floor(bottom / _SQUARE) + 1))


class _Groups:
    """Disjoint sets of tokens."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        self.of = {token: [token] for token in tokens}

    def join(self, one: Token, other: Token) -> None:
        large, small = self.of[one], self.of[other]
        if large is not small:
            if len(large) < len(small):
                large, small = small, large
            large += small
            self.of.update(dict.fromkeys(small, large))

    def strips(self) -> list[Strip]:
        groups = {id(group): group for group in self.of.values()}
        return sorted(map(Strip, groups.values()), key=attrgetter("first"))


def strips_of(tokens: Sequence[Token], rules: Sequence[Rule]) -> list[Strip]:
    """The strips of a page, in the order of drawing. Fractions' bars are among their tokens."""
    grid = _Grid(tokens)
    fractions = [found for rule in rules if (found := _fraction(rule, grid))]
    tokens = [*tokens, *(bar for bar, _ in fractions)]
    grid, groups = _Grid(tokens) if fractions else grid, _Groups(tokens)
    for bar, parts in fractions:
        for part in parts:
            part.in_fraction = True
            groups.join(bar, part)
    for token in tokens:
        reach = _NEAR * token.size
        for other in grid.touching(token.left, token.top - DESCENT * token.size, token.right + reach, token.bottom):
            if groups.of[token] is not groups.of[other] and _are_neighbours(token, other):
                groups.join(token, other)
    steps: list[Callable[[Sequence[Strip], _Grid], Iterable[tuple[Token, Token]]]]
    steps = [_bracketed, _limits, _drawn_in_turn, _enclosed, _drawn_in_turn]
    strips = groups.strips()
    for step in steps:
        if pairs := list(step(strips, grid)):
            for pair in pairs:
                groups.join(*pair)
            strips = groups.strips()
    return strips


def _fraction(rule: Rule, grid: _Grid) -> tuple[Token, list[Token]] | None:
    """The bar that a rule is, and the tokens next to it above and below; None if it is any other rule."""
    reach = _BAR_REACH * _USUAL_SIZE
    near = grid.touching(rule.start, rule.at - reach, rule.end, rule.at + reach)
    near = [token for token in near if rule.start < (token.left + token.right) / 2 < rule.end]
    if not near:
        return None
    em = max([token.size for token in near])
    above = [t for t in near if -_BAR_SLACK * em < rule.at - t.bottom < _BAR_REACH * t.size]
    below = [t for t in near if -_BAR_SLACK * em < t.top - rule.at < _BAR_REACH * t.size]
    if not (above and below):
        return None
    above, below = _nearest(above, rule, lambda t: rule.at - t.bottom), _nearest(below, rule, lambda t: t.top - rule.at)
    parts = above + below
    if min(abs(one.order - other.order) for one in above for other in below) > _DRAWN_NEAR:
        return None
    width = max([token.right for token in near]) - min(map(_LEFT, near))
    if width < rule.end - rule.start - _BAR_OVERHANG * em or not (
        _fits(above, rule, grid) and _fits(below, rule, grid)
    ):
        return None
    em = max([token.size for token in parts if token.text.isalnum()] or [em])
    bar = Token(Kind.BAR, rule.start, rule.end, rule.at + _AXIS * em, em, min([token.order for token in parts]), ())
    beside = grid.touching(rule.start - _NEAR * em, rule.at, rule.end + _NEAR * em, rule.at)
    roots = [token for token in beside if token.text == "√"]
    if any(max(abs(root.right - rule.start), abs(root.top - rule.at)) < _BAR_SLACK * em for root in roots):
        return None
    on_axis = [token for token in beside if _is_on_axis(token, rule)]
    drawn_near = grid.tokens[max(bar.order - _FEW, 0) : bar.order + len(parts) + _FEW]
    is_small = any(em < SCRIPT_SIZE * token.size for token in drawn_near if _is_on_axis(token, rule))
    bar.is_math, bar.is_sure = True, is_small or any(t.is_sure for t in (*parts, *on_axis, *filter(_IS_TALL, beside)))
    is_formula = bar.is_sure or any(token.kind is Kind.OPERATOR for token in on_axis) or any(t.is_math for t in parts)
    return (bar, parts) if is_formula else None


def _is_on_axis(token: Token, rule: Rule) -> bool:
    return abs(token.baseline - _AXIS * token.size - rule.at) < _BAR_SLACK * token.size


def _nearest(tokens: Sequence[Token], rule: Rule, distance: Callable[[Token], float]) -> list[Token]:
    """Those of the tokens that are on the line nearest to a bar, and their scripts."""
    first = min(tokens, key=distance)

    def reach(token: Token) -> float:
        may_belong = token.size <= first.size or rule.start < token.left < token.right < rule.end
        return (ASCENT if may_belong else _BAR_SLACK) * first.size

    return sorted([token for token in tokens if distance(token) < distance(first) + reach(token)], key=_LEFT)


def _fits(side: Sequence[Token], rule: Rule, grid: _Grid) -> bool:
    """Whether tokens are one side of a fraction, and not a table's cells or part of a line that runs past the rule."""
    first, last = side[0], max(side, key=attrgetter("right"))
    em = max([token.size for token in side])
    if max(rule.start - first.left, last.right - rule.end) > _STICKS_OUT * em:
        return False
    has_words = any(token.kind is Kind.WORD for token in side)
    is_centred = abs(first.left + last.right - rule.start - rule.end) < _CELL_GAP * em
    if not is_centred and (has_words or not any(token.is_math for token in side)):
        return False
    for token in grid.touching(first.left - _NEAR * em, first.baseline, last.right + _NEAR * em, first.baseline):
        is_next = token.order in (first.order - 1, last.order + 1) and not rule.start < token.left < rule.end
        if is_next and (has_words or token.kind is Kind.WORD) and (token.baseline, token.size) == (first.baseline, em):
            return False
    level = [token for token in side if token.baseline == first.baseline]
    return len(level) < len(side) or all(b.left - a.right < _CELL_GAP * em for a, b in pairwise(level))


def _are_neighbours(one: Token, other: Token) -> bool:
    small, large = sorted((one.size, other.size))
    shared = min(one.bottom, other.bottom) - max(one.top, other.top)
    if one.is_tall and other.is_tall and abs(one.left - other.left) + abs(one.right - other.right) < _OVERLAP * small:
        return True  # the pieces of a bracket
    if shared < _OVERLAP * small:
        return False
    if one.is_tall or other.is_tall or Kind.BAR in (one.kind, other.kind):
        return shared > 2 * _OVERLAP * small or abs(one.order - other.order) <= _FEW
    part = one if one.in_fraction else other
    if one.in_fraction != other.in_fraction and part.size < SCRIPT_SIZE * large:
        return False  # it is no script of the line above or below
    if Kind.WORD in (one.kind, other.kind) and Kind.SIGN not in (one.kind, other.kind) and small > SCRIPT_SIZE * large:
        is_overprinted = min(one.right, other.right) - max(one.left, other.left) > _OFF_BASELINE * small
        return abs(one.baseline - other.baseline) < _OFF_BASELINE * large and not is_overprinted
    if small > SCRIPT_SIZE * large:
        return abs(one.baseline - other.baseline) < _OFF_BASELINE * large or (one.is_math and other.is_math)
    if (one.is_sure or other.is_sure) and abs(one.order - other.order) > _SCRIPT_DRAWN_NEAR:
        return False  # a script may reach into the next line
    return large < _MOST_SCALE * small or not max(one, other, key=attrgetter("size")).text.isalnum()


def _limits(strips: Sequence[Strip], grid: _Grid) -> Iterator[tuple[Token, Token]]:
    """Ties small type and wide signs to the mathematics that they stand directly over or under."""
    for strip in strips:
        if [token.kind for token in strip.tokens].count(Kind.WORD) > _MOST_LABEL_WORDS:
            continue
        own, reach = set(strip.tokens), _LIMIT_REACH * strip.size / SCRIPT_SIZE
        near = [
            token
            for token in grid.touching(strip.left, strip.top - reach, strip.right, strip.bottom + reach)
            if token not in own and strip.first - _DRAWN_NEAR <= token.order <= strip.last + _DRAWN_NEAR
        ]
        if not near:
            continue
        least = SCRIPT_SIZE * max([token.size for token in near])
        is_level = [token.size > least for token in strip.tokens]
        if all(token.is_tall or token.kind in _NO_OPERANDS for token in compress(strip.tokens, is_level)) and any(
            is_level
        ):
            hosts = near if any(token.is_math for token in (*own, *near)) else []  # of an accent, a brace or dots
        else:
            hosts = [token for token in near if _takes_limit(token, strip)]
        if hosts:
            yield strip.tokens[0], min(hosts, key=lambda t: max(t.top - strip.bottom, strip.top - t.bottom))


def _takes_limit(token: Token, limit: Strip) -> bool:
    if limit.size > SCRIPT_SIZE * token.size:
        return False
    is_centred = abs(token.left + token.right - limit.left - limit.right) < _NEAR * token.size
    has_fraction = any(each.kind is Kind.BAR for each in limit.tokens)  # as a cell under another may have
    is_stacked = is_centred and token.kind in (Kind.VARIABLE, Kind.OPERATOR) and not has_fraction
    return token.is_tall or token.kind is Kind.FUNCTION or is_stacked


def _drawn_in_turn(strips: Sequence[Strip], grid: _Grid) -> Iterator[tuple[Token, Token]]:
    """Ties each strip to one that is drawn next, if that carries its line on after a gap."""
    strip_of = {token: strip for strip in strips for token in strip.tokens}
    for token, following in pairwise(grid.tokens):
        strip, after = strip_of[token], strip_of[following]
        if after is not strip and after.left > strip.left and after.right > strip.right:
            shared = min(strip.bottom, after.bottom) - max(strip.top, after.top)
            if 2 * shared > min(strip.bottom - strip.top, after.bottom - after.top):
                yield token, following


def _bracketed(_: Sequence[Strip], grid: _Grid) -> Iterator[tuple[Token, Token]]:
    """Ties a tall bracket to the next of its height, if all that is drawn between the two lies between them."""
    latest: dict[tuple[int, int], int] = {}
    for at, token in enumerate(grid.tokens):
        if token.is_tall:
            height = round(token.top), round(token.bottom)
            if height in latest and at - latest[height] < _MOST_ENTRIES:
                opening, *between = grid.tokens[latest[height] : at]
                if all(opening.left - 1 < each.left < token.right for each in between):
                    yield opening, token
            latest[height] = at


def _enclosed(strips: Sequence[Strip], grid: _Grid) -> Iterator[tuple[Token, Token]]:
    """Ties to a strip what lies within the height of its tall signs: the entries of a matrix."""
    for strip in strips:
        if tall := [token for token in strip.tokens if token.is_tall]:
            top, bottom = min([token.top for token in tall]), max([token.bottom for token in tall])
            own = set(strip.tokens)
            for token in grid.touching(strip.left, top, strip.right, bottom):
                if token not in own and top < (token.top + token.bottom) / 2 < bottom:
                    yield tall[0], token
