"""An uneven line, put together from pieces that each have one size and level. Distances are in ems."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from unabridged.containers.pdf.library import raw
from unabridged.readers.pdf import spelling
from unabridged.readers.pdf.words import EAST_ASIAN, Type, Words
from unabridged.readers.shared.pages.geometry import HYPHEN, Line, Look

#: How far an index is raised or lowered at most, and at least; and its largest size.
INDEX_SHIFT, _RAISED, _LOWERED, _INDEX_SIZE = 0.6, 0.18, 0.08, 0.9
#: A narrower gap is no space, unless the file has one there. A wider one, beyond the word's own spacing, always is.
LEAST_SPACE, _SURE_SPACE = 0.1, 0.45
#: A piece that starts this far back is not the next on its line. Accents and stacked indexes start less far.
_STEP_BACK = 1.2
#: Letter-spacing: the fewest letters, the widest gap, and how much wider the gap between words is.
_SPACED_LETTERS, _WIDEST_SPACING, _WORD_SPACING = 3, 0.6, 0.15


@dataclass(slots=True)
class Piece:
    text: str
    start: float
    end: float
    top: float
    bottom: float
    size: float
    baseline: float
    look: Look
    spaced: bool  # whether the file has a space before it
    attached: bool = False  # whether it carries on the word before it


def lines(words: Words, looks: Sequence[Look], run: range, kind: Type) -> list[Line]:
    if kind.way.aslant:
        return [_aslant(words, looks, run, kind)]
    found = [piece for word in run for piece in _pieces(words, word, looks[word], kind, word == run[-1])]
    cuts = [at for at, pair in enumerate(pairwise(found), 1) if _breaks(*pair)]
    rows = (found[start:stop] for start, stop in pairwise([0, *cuts, len(found)]))
    return [line for row in rows if (line := assembled(_closed_up(row)))]


def assembled(row: Sequence[Piece]) -> Line | None:
    """Attached pieces are one word, unless one is an index."""
    weights: Counter[float] = Counter()
    for piece in row:
        weights[piece.size] += len(piece.text)
    largest = max(weights)
    size = max(weights, key=lambda size: weights[size] * (1 if size > _INDEX_SIZE * largest else 0.25))
    main = max((piece for piece in row if piece.size == size), key=lambda piece: len(piece.text))
    joined: list[Piece] = []
    for piece in row:
        piece.look = _levelled(piece, main)
        last = joined[-1] if joined and piece.attached else None
        if last and (last.look.raised, last.look.lowered) == (piece.look.raised, piece.look.lowered):
            if len(piece.text) > len(last.text):
                last.look = piece.look._replace(glued=last.look.glued)
            last.text += piece.text
            last.end = max(last.end, piece.end)
        else:
            piece.look = piece.look._replace(glued=True) if last else piece.look
            piece.start = max(piece.start, joined[-1].start) if joined else piece.start
            joined.append(piece)
    kept = [(text, piece) for piece in joined if (text := spelling.mended(piece.text))]
    if not kept:
        return None
    texts, starts, ends, looks = zip(*((text, p.start, max(p.start, p.end), p.look) for text, p in kept), strict=True)
    return Line(list(texts), list(starts), list(ends), list(looks), main.top, main.bottom, main.baseline, size)


def _levelled(piece: Piece, main: Piece) -> Look:
    rise = (main.baseline - piece.baseline) / main.size
    if piece.size > _INDEX_SIZE * main.size or -_LOWERED < rise < _RAISED:
        return piece.look
    return piece.look._replace(raised=rise > 0, lowered=rise < 0)


def _pieces(words: Words, word: int, look: Look, kind: Type, last: bool) -> Iterator[Piece]:
    turn, first, text = kind.way.turn, words.firsts[word], words.texts[word]
    (starts, tops, ends, bottoms), odd = words.measured(turn)
    spaced = words.text[first - 1 : first] == " " and not raw.FPDFText_IsGenerated(words.page.text, first - 1)
    # An upright glyph in a column has its origin at a side or in the middle, so its box is the better guide.
    in_column = turn == 3 and EAST_ASIAN.search(text)
    if odd[word]:
        starts, tops, ends, bottoms = words.letters(range(first, first + len(text)), turn)
        spans = [(a, b, a, b - 1) for a, b in pairwise([0, *_cuts(text, starts, tops, ends, bottoms), len(text)])]
    else:
        spans = [(0, len(text), word, word)]
    for start, stop, head, tail in spans:
        size, baseline = words.setting(first + start, bottoms[head] - tops[head], turn)
        box = min(starts[head : tail + 1]), max(ends[head : tail + 1]), tops[head], bottoms[head]
        baseline = bottoms[head] if in_column else baseline
        # pdfium may take a hyphen before an index for the end of a line.
        piece = text[start:stop] + "-" * (not last and words.text.startswith(HYPHEN, first + stop))
        yield Piece(piece, *box, size, baseline, look, spaced and not start, attached=start > 0)


def _cuts(text: str, starts: list[float], tops: list[float], ends: list[float], bottoms: list[float]) -> Iterator[int]:
    """Where a word changes level, steps back, or has a gap that its other letters lack."""
    gaps = [start - end for start, end in zip(starts[1:], ends, strict=False)]
    spacing = max(min(gaps), 0) if len(gaps) > 1 else 0
    for at, gap in enumerate(gaps, 1):
        height = max(bottoms[at - 1] - tops[at - 1], bottoms[at] - tops[at])
        shift = abs(tops[at] - tops[at - 1]) + abs(bottoms[at] - bottoms[at - 1])
        apart = gap - min(spacing, _SURE_SPACE * height) > _SURE_SPACE * height / 1.2 or gap < -_STEP_BACK * height
        if (apart or shift > _RAISED * height) and starts[at] != starts[at - 1]:
            yield at


def _breaks(before: Piece, after: Piece) -> bool:
    size = max(before.size, after.size)
    if min(before.bottom, after.bottom) < max(before.top, after.top):
        return True
    stacked = before.size <= _INDEX_SIZE * size or after.size <= _INDEX_SIZE * size
    shifted = abs(after.baseline - before.baseline) > (1 if stacked else 1.3) * INDEX_SHIFT * size
    return shifted or (after.start < before.end - _STEP_BACK * size and after.start < before.start)


def _closed_up(row: list[Piece]) -> list[Piece]:
    for before, piece in pairwise(row):
        gap = (piece.start - before.end) / max(before.size, piece.size)
        piece.attached = gap < _SURE_SPACE * 0.7 if piece.attached else gap < LEAST_SPACE and not piece.spaced
    for single, group in groupby(row, lambda piece: len(piece.text) == 1):
        if single and len(letters := list(group)) >= _SPACED_LETTERS:
            _close_up_letters(letters)
    return row


def _close_up_letters(letters: Sequence[Piece]) -> None:
    """A letter-spaced heading: its letters lie evenly apart, and its words further."""
    if sum(piece.text.isalpha() for piece in letters) < 0.7 * len(letters) or any(p.look.italic for p in letters):
        return
    gaps = [(piece.start - before.end) / piece.size for before, piece in pairwise(letters)]
    usual = sorted(gaps)[(len(gaps) - 1) // 2]
    has_words = max(gaps) > usual + _WORD_SPACING
    for piece, gap in zip(letters[1:], gaps, strict=True):
        if (
            usual <= _WIDEST_SPACING
            and gap < usual + _WORD_SPACING
            and (not piece.spaced or (has_words and usual > LEAST_SPACE and len(letters) > 2 * _SPACED_LETTERS))
        ):
            piece.attached = True


def _aslant(words: Words, looks: Sequence[Look], run: range, kind: Type) -> Line:
    starts, tops, ends, bottoms = (side[run.start : run.stop] for side in words.measured(kind.way.turn)[0])
    texts = [spelling.mended(words.texts[word]) or words.texts[word] for word in run]
    shown = looks[run.start : run.stop]
    return Line(texts, sorted(starts), sorted(ends), shown, min(tops), max(bottoms), kind.baseline, kind.size)
