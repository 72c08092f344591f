"""An uneven line, put together from pieces that each have one size and level. Distances are in ems."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import dropwhile, groupby, pairwise
from operator import attrgetter

from unabridged.layout.geometry import HYPHEN, Line, Look
from unabridged.parsers.pdf.library import raw, unchecked
from unabridged.readers.pdf import spelling
from unabridged.readers.pdf.words import Type, Words, is_east_asian

#: How far an index is raised or lowered at most, and at least; and its largest size.
INDEX_SHIFT, _RAISED, _LOWERED, _INDEX_SIZE = 0.6, 0.18, 0.08, 0.9
#: How far an index lies off the baseline of the word that it touches at least, if it is smaller and if it is not.
LEAST_SHIFT, _FULL_SHIFT = 0.06, 0.14
#: The largest size of such an index.
_FULL_SIZE = 1.05
#: A narrower gap is no space, unless the file has one there. A wider one, beyond the word's own spacing, always is.
LEAST_SPACE, _SURE_SPACE = 0.1, 0.4
#: A piece that starts this far back is not the next on its line. Accents and stacked indexes start less far.
_STEP_BACK = 1.2
#: Letter-spacing: the fewest letters, the widest gap, and how much wider the gap between words is.
_SPACED_LETTERS, _WIDEST_SPACING, _WORD_SPACING = 3, 0.6, 0.15
#: The least gap at which the pieces of one word are parted.
_PARTING = 0.3
#: A heading has this many different letters, or half as many as its length. A row of codes has fewer.
_VARIETY = 5

#: An accent, a large bracket or a root sign is set off the baseline too, and is no index.
_INDEX = re.compile(r"[^\W_ˆˇ]|^[-–−+*∗†‡§]+$")
_NOTE_MARK = re.compile(r"\d{1,3}|[*∗†‡§]{1,3}")
#: A piece with this many letters is no index.
_WORD_LETTERS = 4

#: Some letters of a word, the index of the first, and their start, end, top and bottom.
_Span = tuple[str, int, float, float, float, float]

#: Pieces that differ in these are not one word.
_KEPT_APART = attrgetter("raised", "lowered", "struck")

_is_generated = unchecked(raw.FPDFText_IsGenerated)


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
    guessed: bool = False  # whether pdfium put a space before it


def lines(words: Words, looks: Sequence[Look], run: range, kind: Type) -> list[Line]:
    if kind.way.aslant:
        return [_aslant(words, looks, run, kind)]
    changes = spelling.accented(words, run, kind.way.turn)
    found = list(_pieces(words, looks, run, kind.way.turn, changes))
    cuts = [at for at, pair in enumerate(pairwise(found), 1) if _breaks(*pair)]
    rows = (found[start:stop] for start, stop in pairwise([0, *cuts, len(found)]) if found)
    return [line for row in rows if (line := assembled(_closed_up(row)))]


def assembled(row: Sequence[Piece]) -> Line | None:
    """Attached pieces are one word, unless one is an index."""
    weights: dict[float, int] = defaultdict(int)
    for piece in row:
        weights[piece.size] += len(piece.text)
    largest = max(weights)
    size = max(weights, key=lambda size: weights[size] * (1 if size > _INDEX_SIZE * largest else 0.25))
    main = max((piece for piece in row if piece.size == size), key=lambda piece: len(piece.text))
    if any(abs(piece.baseline - main.baseline) > LEAST_SHIFT * size for piece in row):
        main = _mark_touching_indexes(row, main)
    joined: list[Piece] = []
    for piece in row:
        if piece.size <= _INDEX_SIZE * size:
            piece.look = _levelled(piece, main)
        last = joined[-1] if joined and piece.attached else None
        if last and _KEPT_APART(last.look) == _KEPT_APART(piece.look):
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


def may_be_index(text: str) -> bool:
    return bool(_INDEX.search(text))


def may_take_index(text: str) -> bool:
    return may_be_index(text[-1]) or text[-1] in ")]%.,;:”’"


def _mark_touching_indexes(row: Sequence[Piece], main: Piece) -> Piece:
    """Mark the indexes that touch their words, whatever their size. Gives a main piece that is none of them."""
    starts = [at for at, piece in enumerate(row) if not (at and piece.attached)]
    large = [piece for piece in row if piece.size > _INDEX_SIZE * main.size]
    votes: Counter[float] = Counter()
    for piece in large:
        votes[piece.baseline] += (not piece.attached) + 2 * (sum(map(str.isalpha, piece.text)) >= _WORD_LETTERS)
    [(level, _)] = votes.most_common(1)
    for start, stop in pairwise([*starts, len(row)]):
        word = [piece for piece in row[start:stop] if may_be_index(piece.text) or may_take_index(piece.text)]
        # The mark of a note stands before its text.
        following = word[1:2] or (row[stop : stop + 1] if not start else [])
        if word and following and _is_note_mark(word[0], following[0], level):
            word[0].look = word[0].look._replace(raised=True)
            del word[0]
        base, *rest = [*dropwhile(lambda piece: piece.size <= _INDEX_SIZE * main.size, word)] or [main]
        for piece in rest:
            # What stands on the line's own level is an index only of a number, whose cell may be set lower.
            is_off_line = piece.baseline != level or base.text[-1].isdigit()
            if is_off_line and may_be_index(piece.text) and is_set_as_index(piece, base):
                piece.look = piece.look._replace(
                    raised=piece.baseline < base.baseline, lowered=piece.baseline > base.baseline
                )
    if main.look.raised or main.look.lowered:
        return next((piece for piece in large if not (piece.look.raised or piece.look.lowered)), main)
    return main


def _is_note_mark(piece: Piece, following: Piece, level: float) -> bool:
    is_raised = level - piece.baseline > _RAISED * piece.size and following.baseline == level
    is_near = following.start - piece.end < piece.size
    return is_raised and is_near and following.text[0].isalpha() and bool(_NOTE_MARK.fullmatch(piece.text))


def is_set_as_index(index: Piece | Line, base: Piece | Line) -> bool:
    least = LEAST_SHIFT if index.size <= _INDEX_SIZE * base.size else _FULL_SHIFT
    return index.size < _FULL_SIZE * base.size and abs(index.baseline - base.baseline) > least * base.size


def _levelled(piece: Piece, main: Piece) -> Look:
    rise = (main.baseline - piece.baseline) / main.size
    if -_LOWERED < rise < _RAISED:
        return piece.look
    return piece.look._replace(raised=rise > 0, lowered=rise < 0)


def is_whole(words: Words, word: int, turn: int) -> bool:
    """Whether an odd word is one piece after all, as when it only has wide letters."""
    starts, tops, ends, bottoms = words.letters(range(words.firsts[word], words.lasts[word] + 1), turn)
    return starts[0] < ends[-1] == max(ends) and not any(_cuts(starts, tops, ends, bottoms))


def _pieces(words: Words, looks: Sequence[Look], run: range, turn: int, changes: Mapping[int, str]) -> Iterator[Piece]:
    measures = words.measured(turn)
    settings: dict[tuple[float, float], tuple[float, float]] = {}  # glyphs with the same top and bottom are set alike
    for word, start, top, end, bottom in zip(run, *measures.sides(run), strict=True):
        first, text = words.firsts[word], words.texts[word]
        spaced = words.text[first - 1 : first] == " "
        guessed = spaced and bool(_is_generated(words.page.text, first - 1))
        spaced = spaced and not guessed
        if measures.odd[word] or changes:
            spans = _spans(words, word, turn, changes)
        else:
            spans = [(text, first, start, end, top, bottom)]
        attached = False
        for letters, index, start, end, top, bottom in spans:
            if (top, bottom) not in settings:
                settings[top, bottom] = words.setting(index, bottom - top, turn)
            size, baseline = settings[top, bottom]
            if turn == 3 and any(map(is_east_asian, text)):
                # An upright glyph's origin is at a side or in the middle, so its box is the guide.
                baseline = top + size
            if index == spans[-1][1] and word != run[-1] and words.text.startswith(HYPHEN, first + len(text)):
                letters += "-"  # only the line's own end may break a word
            yield Piece(letters, start, end, top, bottom, size, baseline, looks[word], spaced, attached, guessed)
            spaced, attached, guessed = False, True, False


def _spans(words: Words, word: int, turn: int, changes: Mapping[int, str]) -> list[_Span]:
    kept = [at for at in range(words.firsts[word], words.lasts[word] + 1) if changes.get(at) != ""]
    letters = [changes.get(at, words.text[at]) for at in kept]
    starts, tops, ends, bottoms = words.letters(kept, turn)
    cuts = pairwise([0, *_cuts(starts, tops, ends, bottoms), len(kept)]) if kept else ()
    return [("".join(letters[a:b]), kept[a], min(starts[a:b]), max(ends[a:b]), tops[a], bottoms[a]) for a, b in cuts]


def _cuts(starts: list[float], tops: list[float], ends: list[float], bottoms: list[float]) -> Iterator[int]:
    """Where a word changes level, steps back, or has a gap that its other letters lack."""
    gaps = [start - end for start, end in zip(starts[1:], ends, strict=False)]
    spacing = max(min(gaps), 0) if len(gaps) > 1 else 0
    for at, gap in enumerate(gaps, 1):
        height = max(bottoms[at - 1] - tops[at - 1], bottoms[at] - tops[at])
        shift = abs(tops[at] - tops[at - 1]) + abs(bottoms[at] - bottoms[at - 1])
        apart = gap - min(spacing, _SURE_SPACE * height) > _SURE_SPACE * height or gap < -_STEP_BACK * height
        if (apart or shift > _RAISED * height) and starts[at] != starts[at - 1]:
            yield at


def _breaks(before: Piece, after: Piece) -> bool:
    if before.baseline == after.baseline and before.start <= after.start:
        return False
    size = max(before.size, after.size)
    if min(before.bottom, after.bottom) < max(before.top, after.top):
        return True
    stacked = before.size <= _INDEX_SIZE * size or after.size <= _INDEX_SIZE * size
    shifted = abs(after.baseline - before.baseline) > (1 if stacked else 1.3) * INDEX_SHIFT * size
    return shifted or (after.start < before.end - _STEP_BACK * size and after.start < before.start)


def _closed_up(row: list[Piece]) -> list[Piece]:
    for before, piece in pairwise(row):
        gap = (piece.start - before.end) / max(before.size, piece.size)
        if piece.attached:
            piece.attached = gap < _PARTING
        elif gap < LEAST_SPACE and not piece.spaced:
            piece.attached = not (piece.guessed and _overhang(before, piece))
    for single, group in groupby(row, lambda piece: len(piece.text) == 1):
        if single and len(letters := list(group)) >= _SPACED_LETTERS:
            _close_up_letters(letters)
    return row


def _overhang(before: Piece, after: Piece) -> bool:
    """pdfium's boxes take in the ink, which may reach across a space."""
    leaning = before.look.italic or after.look.italic or before.text[-1] == "f" or after.text[0] in "fjJ"
    return leaning and before.size == after.size


def _close_up_letters(letters: Sequence[Piece]) -> None:
    """A letter-spaced heading: its letters lie evenly apart, and its words further."""
    signs = [piece.text for piece in letters if piece.text.isalpha() and not piece.look.italic]
    if 3 * len(signs) < 2 * len(letters) or len(set(signs)) < min(_VARIETY, len(signs) / 2):
        return
    gaps = [(piece.start - before.end) / piece.size for before, piece in pairwise(letters)]
    usual = sorted(gaps)[(len(gaps) - 1) // 2]
    if usual > _WIDEST_SPACING:
        return
    # Spaces that the file holds are letter-spacing only when wider ones part the words.
    typed = usual > LEAST_SPACE and max(gaps) > usual + _WORD_SPACING and len(letters) > 2 * _SPACED_LETTERS
    for piece, gap in zip(letters[1:], gaps, strict=True):
        piece.attached |= gap < usual + _WORD_SPACING and (typed or not piece.spaced)


def _aslant(words: Words, looks: Sequence[Look], run: range, kind: Type) -> Line:
    starts, tops, ends, bottoms = words.measured(kind.way.turn).sides(run)
    texts = [spelling.mended(words.texts[word]) or words.texts[word] for word in run]
    shown = looks[run.start : run.stop]
    return Line(texts, sorted(starts), sorted(ends), shown, min(tops), max(bottoms), kind.baseline, kind.size)
