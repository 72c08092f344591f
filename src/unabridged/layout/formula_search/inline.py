"""Finds the runs of mathematics in a line of prose. Distances are in ems."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from unicodedata import normalize

from unabridged.layout.formula_search.strips import SCRIPT_SIZE, Strip
from unabridged.layout.formula_search.tokens import Kind, Token

#: The narrowest space; the widest that a formula sets between two operands; and the widest beside an operator.
_SPACE, _THIN_SPACE, _WIDEST_SPACE = 0.12, 0.21, 0.95
#: Two pieces of mathematics that lie further apart are two formulas.
_WORD_SPACE = 0.45
#: A thin space is under this share of the line's space between words.
_THINNER = 0.8
#: A formula's brackets hold this many words at most.
_MOST_INNER_WORDS = 4

_PUNCTUATION = frozenset(".,;:?!'\"“”‘’-–—•")
_STOPS = frozenset(",;")
_DASHES = frozenset("-–—")
_UNIT_LETTERS = frozenset("\u03bc\u03a9")  # mu and omega
_LARGE_OPERATORS = frozenset("∑∏∫∮√⋃⋂")

Run = list[Token]


def runs(strip: Strip) -> list[Run]:
    """The stretches of a strip that are mathematics, be it only a signed number."""
    if not any(token.is_math or token.is_sure for token in strip.tokens):
        return []
    terms = [part for term in spaced(strip.tokens, _SPACE * strip.size) for part in _parts(term, strip.size)]
    spaces = [b.left - a.right for a, b in pairwise(strip.tokens) if a.kind is b.kind is Kind.WORD]
    space = min(spaces, default=0) / strip.size
    found: list[Run] = []
    at = 0
    while at < len(terms):
        run, at = list(terms[at]), at + 1
        if _is_prose(run, strip.size):
            continue
        while more := _taken(run, terms[at : at + _MOST_INNER_WORDS + 1], strip.size, space):
            run += [token for term in terms[at : at + more] for token in term]
            at += more
        run = _trimmed(run, strip.size)
        if any(token.is_math or token.is_sure for token in run):
            found.append(run)
    return found


def is_worth_latex(run: Sequence[Token]) -> bool:
    """Whether a run says more as LaTeX than as text. A number with its sign or unit does not, nor does a lone sign."""
    if any(token.kind is Kind.BAR or token.text in _LARGE_OPERATORS for token in run):
        return len(run) > 1 and any(token.text.isalnum() for token in run)
    letters = [token for token in run if token.kind is Kind.VARIABLE or token.is_slanted_letter]
    if any(token.is_sure and token.kind is Kind.OPERATOR for token in run):
        # Upright letters count too, but for those of a number's unit.
        operands = [run[0], *(b for a, b in pairwise(run) if a.kind is Kind.OPERATOR and a.size == b.size)]
        letters += [token for token in operands if token.kind is Kind.LETTER]
    if not letters or _is_unit(run, letters) or _are_marks(run, letters):
        return False
    if any(token.is_sure for token in run):
        return True
    # A font of signs, with the text's italic for variables, as MathType and LibreOffice set formulas.
    has_operator = any(token.is_math and token.kind is Kind.OPERATOR for token in run[1:-1])
    return has_operator and any(token.is_slanted_letter or token.text.islower() for token in letters)


def _is_unit(run: Sequence[Token], letters: Sequence[Token]) -> bool:
    if len(letters) > 1 or normalize("NFKC", letters[0].text) not in _UNIT_LETTERS:
        return False
    at = run.index(letters[0])
    is_prefix = any(token.kind is Kind.LETTER and token.size == run[at].size for token in run[at + 1 : at + 2])
    return is_prefix or (at > 0 and run[at - 1].kind in (Kind.NUMBER, Kind.LETTER) and at == len(run) - 1)


def _are_marks(run: Sequence[Token], letters: Sequence[Token]) -> bool:
    """Whether the only letters are raised after a word, as those of an author's addresses are."""
    word = run[0]
    is_raised = all(token.baseline < word.baseline and token.size < word.size for token in letters)
    return word.kind is Kind.WORD and is_raised and all(token.size < word.size for token in run[1:])


def spaced(tokens: Sequence[Token], gap: float) -> list[Run]:
    """The tokens, cut wherever they leave a wider gap than so many points."""
    found: list[Run] = []
    right = float("-inf")
    for token in tokens:
        if token.left - right > gap:
            found.append([])
        found[-1].append(token)
        if token.right > right:
            right = token.right
    return found


def has_money(tokens: Sequence[Token]) -> bool:
    return any(token.kind is Kind.MONEY for token in tokens)


def _is_level(token: Token, size: float) -> bool:
    """Whether a token stands on the line itself, and is no script and no part of a fraction."""
    return token.size > SCRIPT_SIZE * size and not token.in_fraction


def _parts(term: Run, size: float) -> Iterator[Run]:
    """A run without spaces, cut where prose touches mathematics: "α-helix", "nth". "Var(x)" stays whole."""
    if has_money(term) or not any(t.is_math or t.is_sure for t in term):
        yield term
        return
    depths, depth = [], 0
    for token in term:
        depths.append(depth := max(depth + _nesting(token), 0))

    def is_prose(at: int) -> bool:
        token, after = term[at], term[at + 1 : at + 2]
        if not _is_level(token, size) or token.is_math:
            return False
        if token.text in _DASHES:
            return not depths[at] or any(each.kind is Kind.WORD for each in after)
        is_name = any(each.kind in (Kind.OPENING, Kind.NUMBER) or not _is_level(each, size) for each in after)
        is_argument = depths[at] and term[0].kind is not Kind.OPENING
        return token.kind is Kind.WORD and not (is_name or is_argument)

    for _, places in groupby(range(len(term)), is_prose):
        yield [term[at] for at in places]


def _is_prose(term: Run, size: float) -> bool:
    if has_money(term):
        return True
    if any(token.is_sure and token.kind is not Kind.SIGN for token in term) or any(t.kind is Kind.BAR for t in term):
        return False
    words = [at for at, token in enumerate(term) if token.kind is Kind.WORD and _is_level(token, size)]
    return not all(_is_name(term, at) for at in words) or all(token.text in _DASHES for token in term)


def _is_name(term: Run, at: int) -> bool:
    """Whether a word is written as a name in a formula is: with inner capitals, an argument or a subscript."""
    word, after = term[at], term[at + 1 : at + 2]
    has_capitals = word.text.isascii() and not word.text[1:].islower()
    return has_capitals or any(each.text == "(" or each.baseline > word.baseline + _SPACE * word.size for each in after)


def _nesting(token: Token) -> int:
    return (token.kind is Kind.OPENING) - (token.kind is Kind.CLOSING)


def _taken(run: Run, terms: Sequence[Run], size: float, space: float) -> int:
    """How many of the next terms carry a run on, in a line with that `space` between its words."""
    if not terms:
        return 0
    term = terms[0]
    last, first = max(reversed(run), key=lambda token: token.right), term[0]
    gap = (first.left - last.right) / size
    is_open = sum(map(_nesting, run)) > 0 and (run[0].kind is not Kind.OPENING or run[0].is_math)
    thin = max(_THIN_SPACE, min(_THINNER * space, _WORD_SPACE))
    if gap > _WIDEST_SPACE + min(space, _WORD_SPACE) / 2 and not (is_open and any(token.is_tall for token in run)):
        return 0
    if _is_prose(term, size):
        return _until_closed(terms) if is_open and any(token.is_sure for token in run) else 0
    has_operator = any(token.kind is Kind.OPERATOR and _is_level(token, size) for token in (last, first))
    if is_open or (has_operator and last.text not in _STOPS):
        return 1
    if last.text in _STOPS and _is_level(last, size):
        is_listed = last.is_math or (sum(map(_nesting, run)) > 0 and any(token.is_sure for token in term))
        return gap < (_WORD_SPACE if is_listed else thin)
    if last.text in _PUNCTUATION and _is_level(last, size):
        is_spaced = len(run) > 1 and last.left - run[-2].right > _SPACE * size
        is_dots = last.text == "." and gap < thin and (is_spaced or first.text == ".")
        return is_dots or (last.text == ":" and is_spaced)
    if gap < thin or (first.text == ":" and (len(term) == 1 or term[1].text == "=")):
        return 1
    is_math = all(any(t.is_sure or t.kind is Kind.FUNCTION for t in each) for each in (run, term))
    return gap < _WORD_SPACE and is_math and (first.is_math or first.kind is not Kind.OPENING)


def _until_closed(terms: Sequence[Run]) -> int:
    """How many terms it takes to close a bracket; 0 if these don't, or hold an amount of money."""
    depth = 1
    for count, term in enumerate(terms, 1):
        if has_money(term):
            break
        if (depth := depth + sum(map(_nesting, term))) <= 0:
            return count
    return 0


def _trimmed(run: Run, size: float) -> Run:
    """The run without the sentence's punctuation and brackets, a bullet, or the mark of a note after a full stop."""
    while run:
        first, last, depth = run[0], run[-1], sum(map(_nesting, run))
        is_dots = [token.text for token in run[-3:]] == ["."] * 3
        is_stop = last.text in _PUNCTUATION and _is_level(last, size) and not is_dots
        is_factorial = last.text == "!" and len(run) > 1
        is_mark = len(run) > 1 and not _is_level(last, size) and run[-2].text in (".", ",") and _is_level(run[-2], size)
        if (is_stop and not is_factorial) or is_mark or (depth < 0 and _nesting(last) < 0 and not last.is_math):
            run = run[:-1]
        elif first.text in _PUNCTUATION - {"."} or (depth > 0 and _nesting(first) > 0 and not first.is_math):
            run = run[1:]
        else:
            break
    return run
