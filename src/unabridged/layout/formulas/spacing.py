"""Writes the terms of a line as a person would type them, by the gaps between them: words, spaces and relations."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from unabridged.latex import TEXT_ESCAPES, WEIGHTS, joined
from unabridged.layout.formulas.boxes import OPERATORS, SMALLER, Box, Role, merged
from unabridged.layout.formulas.symbols import CLOSING, OPENING, UPRIGHT

#: In ems: the least gaps that are a thin space, a medium one, a space between words, a typed one, a quad and two.
_THIN, _MEDIUM, _SPACE, _TYPED_SPACE, _QUAD, _TWO_QUADS = 0.13, 0.19, 0.21, 0.25, 0.85, 1.85
#: In ems: the space that TeX itself puts beside a term.
_OWN_SPACE = {Role.RELATION: 0.28, Role.BINARY: 0.22, Role.PUNCTUATION: 0.17, Role.FUNCTION: 0.17, Role.LARGE: 0.17}
#: Upright letters that are more than this many are a word, and no name of a function or a unit.
_LONGEST_NAME = 4
#: What a sign is when it has space on both sides.
_SPACED = {"|": r"\mid", r"\Vert": r"\parallel", r"\backslash": r"\setminus", r"\mathrm{mod}": r"\bmod"}
_SPACED |= {":": ":", r"\perp": r"\perp"}
#: What may stand between words without being mathematics.
_IN_TEXT = re.compile(r"[0-9,.:;!?′−&%#“”‘]")


def typed(terms: Sequence[Box], em: float) -> str:
    """The LaTeX of some terms. Only those of a script have no spaces around their operators."""
    found = list(_with_words(_with_spaced_signs(terms)))
    size = max(term.size for term in found)
    pieces = [found[0].latex]
    for earlier, before, term in zip([None, *found], found, found[1:], strict=False):
        space = _visible_space(before, term, size)
        if not space and size > SMALLER * em and _is_spaced(earlier, before, term):
            space = " "
        pieces += [space, term.latex]
    return joined(pieces)


def _gaps(terms: Sequence[Box]) -> list[float]:
    """In ems: the gap before each term, and a zero for after the last."""
    size = max(term.size for term in terms)
    return [0, *((term.left - before.right) / size for before, term in pairwise(terms)), 0]


def _with_spaced_signs(terms: Sequence[Box]) -> list[Box]:
    """The terms, with each sign that is a relation only when it has space on both sides written as one."""
    return [
        replace(term, latex=_SPACED[term.latex], role=Role.RELATION)
        if term.latex in _SPACED and min(gaps) > _MEDIUM
        else term
        for term, gaps in zip(terms, pairwise(_gaps(terms)), strict=True)
    ]


def _with_words(terms: Sequence[Box]) -> Iterator[Box]:
    """The terms, with each run of words as one, and each run of bold letters too."""
    gaps, stop = _gaps(terms), 0
    for at, first in enumerate(terms):
        if at < stop:
            continue
        stop = at + 1
        if _is_word(first) and _is_text(terms, gaps, at, end := _end_of_text(terms, gaps, at)):
            stop = end
            yield _text(terms, gaps, at, stop)
        elif first.alphabet == WEIGHTS["b"]:
            while stop < len(terms) and terms[stop].alphabet == first.alphabet and gaps[stop] < _THIN:
                stop += 1
            letters = joined(term.latex[len(first.alphabet) + 1 : -1] for term in terms[at:stop])
            yield merged(terms[at:stop], f"{first.alphabet}{{{letters}}}", first)
        elif _is_word(first) and len(first.text) > 1 and _is_applied(terms, gaps, stop):
            yield replace(first, latex=rf"\operatorname{{{first.text}}}", role=Role.FUNCTION)
        else:
            yield first


def _is_word(term: Box) -> bool:
    return term.role is Role.WORD and term.alphabet == UPRIGHT


def _is_applied(terms: Sequence[Box], gaps: Sequence[float], at: int) -> bool:
    """Whether a term stands as the argument of a function before it does."""
    return at < len(terms) and (_opens(terms[at]) or _THIN < gaps[at] < _SPACE)


def _end_of_text(terms: Sequence[Box], gaps: Sequence[float], start: int) -> int:
    """The index after the last of the words that follow one another from `start`."""
    stop = start + 1
    for at in range(start + 1, len(terms)):
        term = terms[at]
        if gaps[at] > _QUAD:
            break
        if _is_word(term) or (term.role is Role.FUNCTION and term.text and gaps[at] > _SPACE < gaps[at + 1]):
            stop = at + 1
        elif not _IN_TEXT.fullmatch(term.text) or (gaps[at] > _THIN and not term.text.isdigit()):
            break
    return stop


def _is_text(terms: Sequence[Box], gaps: Sequence[float], start: int, stop: int) -> bool:
    """Whether some upright letters are words, and not the name of a function or a unit."""
    if all(len(term.text) == 1 for term in terms[start:stop]):
        return False
    if stop - start > 1:
        return any(gap > _SPACE for gap in gaps[start + 1 : stop])
    is_long = len(terms[start].text) > _LONGEST_NAME and not _is_applied(terms, gaps, stop)
    return is_long or _has_space(terms, gaps, start, start - 1) or _has_space(terms, gaps, stop, stop)


def _has_space(terms: Sequence[Box], gaps: Sequence[float], gap: int, neighbour: int) -> bool:
    """Whether some words have a space of their own on one side."""
    return gaps[gap] > _SPACE and terms[neighbour].role not in OPERATORS


def _text(terms: Sequence[Box], gaps: Sequence[float], start: int, stop: int) -> Box:
    text = "".join(" " * (at > start and gaps[at] > _THIN) + terms[at].text for at in range(start, stop))
    before = " " * (gaps[start] < _QUAD and _has_space(terms, gaps, start, start - 1))
    after = " " * (gaps[stop] < _QUAD and _has_space(terms, gaps, stop, stop))
    text = text.replace("−", "-").replace("′", "’").translate(TEXT_ESCAPES)
    return merged(terms[start:stop], rf"\text{{{before}{text}{after}}}", terms[start], Role.WORD)


def _opens(term: Box) -> bool:
    return term.text in set(OPENING) or term.latex.startswith(r"\left")


def _visible_space(before: Box, term: Box, size: float) -> str:
    """The command for the space between two terms that TeX would not put there itself."""
    own = max(_OWN_SPACE.get(before.role, 0), _OWN_SPACE.get(term.role, 0))
    gap = (term.left - before.right) / size - own
    if gap > _QUAD:
        return r" \qquad " if gap > _TWO_QUADS else r" \quad "
    # A fraction, a pair of brackets and some signs have space beside them too.
    has_own = own or any(each.is_centred or each.text in (":", "…", "⋯", "⊥", "!") for each in (before, term))
    if has_own or before.latex.endswith(" }") or term.latex.startswith(r"\text{ "):
        return ""
    if gap > _TYPED_SPACE:
        return "\\ "
    return r"\," if gap > _THIN and (term.text == "d" or Role.WORD in (before.role, term.role)) else ""


def _is_spaced(earlier: Box | None, before: Box, term: Box) -> bool:
    """Whether a person would type a space between two terms, which changes nothing."""
    if before.text in set(OPENING) or term.text in set(CLOSING) or term.role is Role.PUNCTUATION:
        return False
    if before.role is Role.BINARY:  # unless it is the sign of what follows
        return (
            earlier is not None
            and earlier.role not in (*OPERATORS, Role.PUNCTUATION)
            and earlier.text not in set(OPENING)
        )
    if before.role is Role.PUNCTUATION:
        return term.left - before.right > _THIN / 2 * before.size
    return before.latex + term.latex != ":=" and (before.role in (Role.RELATION, Role.LARGE) or term.role in OPERATORS)
