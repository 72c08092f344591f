"""Builds an uneven line from pieces that each have one size and baseline, and normalizes its words.

A script is a superscript or a subscript. Distances are in ems.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import dropwhile, groupby, pairwise
from operator import attrgetter

from unabridged.layout.geometry import HYPHEN, Line, TextStyle
from unabridged.parsers.pdf.library import raw, spelled_out, unchecked
from unabridged.readers.pdf.glyphs import UNKNOWN
from unabridged.readers.pdf.words import Metrics, Words, is_east_asian, trimmed

#: How far a script is raised or lowered at most, and at least; and its largest size.
SCRIPT_SHIFT, _RAISED, _LOWERED, _SCRIPT_SIZE = 0.6, 0.18, 0.08, 0.9
#: How far a script lies off the baseline of the word that it touches at least, if it is smaller and if it is not.
LEAST_SHIFT, _FULL_SHIFT = 0.06, 0.14
#: The largest size of such a script.
_FULL_SIZE = 1.05
#: A narrower gap is no space, unless the file has one there. A wider one, beyond the word's own spacing, always is.
LEAST_SPACE, _SURE_SPACE = 0.1, 0.4
#: A piece that starts this far back is not the next on its line. Accents and stacked scripts start less far.
_STEP_BACK = 1.2
#: The top and the bottom of a letter on the next line lie this many of its heights further down, taken together.
_NEXT_LINE = 1.5
#: A wider gap parts the phrases of a line.
_PHRASE_GAP = 1.0
#: Full-size type past this gap and that far off the baseline is another cell, such as one that is centred in its row.
_CELL_GAP, _CELL_SHIFT = 0.7, 0.45
#: Letter-spacing: the fewest letters, the widest gap, and how much wider the gap between words is.
_SPACED_LETTERS, _WIDEST_SPACING, _WORD_SPACING = 3, 0.6, 0.15
#: The least gap at which the pieces of one word are parted.
_PARTING = 0.3
#: A heading has this many different letters, or half as many as its length. A row of codes has fewer.
_VARIETY = 5

#: An accent, a large bracket or a root sign is set off the baseline too, and is no script.
_SCRIPT = re.compile(r"[^\W_ˆˇ]|^[-–−+*∗†‡§]+$")
_NOTE_MARK = re.compile(r"\d{1,3}|[*∗†‡§]{1,3}")
#: A piece with this many letters is no script.
_WORD_LETTERS = 4

#: Some letters of a word, the index of the first, and their start, end, top and bottom.
_Span = tuple[str, int, float, float, float, float]

#: Pieces that differ in these are not one word.
_KEPT_APART = attrgetter("raised", "lowered", "struck")

_is_generated = unchecked(raw.FPDFText_IsGenerated)


@dataclass(slots=True)
class Piece:
    """Some letters of a word that share a size and a baseline."""

    text: str
    start: float
    end: float
    top: float
    bottom: float
    size: float
    baseline: float
    style: TextStyle
    spaced: bool  # whether the file has a space before it
    attached: bool = False  # whether it carries on the word before it
    guessed: bool = False  # whether pdfium put a space before it


def lines(words: Words, styles: Sequence[TextStyle], run: range, metrics: Metrics) -> list[Line]:
    if metrics.orientation.slanted:
        return [_slanted_line(words, styles, run, metrics)]
    changes = _composed_accents(words, run, metrics.orientation.turn)
    found = list(_pieces(words, styles, run, metrics.orientation.turn, changes))
    cuts = [at for at, pair in enumerate(pairwise(found), 1) if _breaks(*pair)]
    rows = (found[start:stop] for start, stop in pairwise([0, *cuts, len(found)]) if found)
    return [line for row in rows if (line := assembled(_closed_up(row)))]


def assembled(row: Sequence[Piece]) -> Line | None:
    """The line that a row of pieces makes. Attached pieces are one word, unless one is a script."""
    weights: dict[float, int] = defaultdict(int)
    for piece in row:
        weights[piece.size] += len(piece.text)
    largest = max(weights)
    size = max(weights, key=lambda size: weights[size] * (1 if size > _SCRIPT_SIZE * largest else 0.25))
    main = max([piece for piece in row if piece.size == size], key=lambda piece: len(piece.text))
    if any(abs(baseline - main.baseline) > LEAST_SHIFT * size for baseline in {piece.baseline for piece in row}):
        main = _mark_touching_scripts(row, main)
    joined: list[Piece] = []
    is_small = [piece.size <= _SCRIPT_SIZE * size for piece in row]
    for piece, may_be in zip(row, _scripts_among(row, is_small, size) if any(is_small) else is_small, strict=True):
        if may_be:
            piece.style = _script_style(piece, main)
        last = joined[-1] if joined and piece.attached else None
        if last and _KEPT_APART(last.style) == _KEPT_APART(piece.style):
            if len(piece.text) > len(last.text):
                last.style = piece.style._replace(glued=last.style.glued)
            last.text += piece.text
            last.end = max(last.end, piece.end)
        else:
            piece.style = piece.style._replace(glued=True) if last else piece.style
            piece.start = max(piece.start, joined[-1].start) if joined else piece.start
            joined.append(piece)
    if not (kept := [piece for piece in joined if piece.text]):
        return None
    texts, styles = [piece.text for piece in kept], [piece.style for piece in kept]
    if needs_normalizing("".join(texts)):
        texts = list(map(_normalized, texts))
    starts, ends = [p.start for p in kept], [p.end if p.end > p.start else p.start for p in kept]
    return Line(texts, starts, ends, styles, main.top, main.bottom, main.baseline, size)


def _scripts_among(row: Sequence[Piece], is_small: Sequence[bool], size: float) -> list[bool]:
    """Which of the small pieces may be scripts. Small words that are a phrase by themselves, as in a cell, are not."""
    cuts = [at for at, (before, after) in enumerate(pairwise(row), 1) if after.start - before.end > _PHRASE_GAP * size]
    found = list(is_small)
    for start, stop in pairwise([0, *cuts, len(row)]):
        if all(found[start:stop]) and any(len(p.text) >= _WORD_LETTERS and p.text.isalpha() for p in row[start:stop]):
            found[start:stop] = [False] * (stop - start)
    return found


def may_be_script(text: str) -> bool:
    return bool(_SCRIPT.search(text))


def may_take_script(text: str) -> bool:
    return may_be_script(text[-1]) or text[-1] in ")]%.,;:”’"


def _mark_touching_scripts(row: Sequence[Piece], main: Piece) -> Piece:
    """Mark the scripts that touch their words, whatever their size. Gives a main piece that is none of them."""
    starts = [at for at, piece in enumerate(row) if not (at and piece.attached)]
    large = [piece for piece in row if piece.size > _SCRIPT_SIZE * main.size]
    votes: dict[float, int] = defaultdict(int)
    for piece in large:
        votes[piece.baseline] += (not piece.attached) + 2 * (sum(map(str.isalpha, piece.text)) >= _WORD_LETTERS)
    main_baseline = max(votes, key=votes.__getitem__)
    for start, stop in pairwise([*starts, len(row)]):
        if start and stop - start == 1:
            continue
        word = [piece for piece in row[start:stop] if may_be_script(piece.text) or may_take_script(piece.text)]
        # The mark of a note stands before its text.
        following = word[1:2] or (row[stop : stop + 1] if not start else [])
        if word and following and _is_note_mark(word[0], following[0], main_baseline):
            word[0].style = word[0].style._replace(raised=True)
            del word[0]
        base, *rest = [*dropwhile(lambda piece: piece.size <= _SCRIPT_SIZE * main.size, word)] or [main]
        for piece in rest:
            # What stands on the line's own baseline is a script only of a number, whose cell may be set lower.
            is_off_line = piece.baseline != main_baseline or base.text[-1].isdigit()
            if is_off_line and may_be_script(piece.text) and is_set_as_script(piece, base):
                piece.style = piece.style._replace(
                    raised=piece.baseline < base.baseline, lowered=piece.baseline > base.baseline
                )
    if main.style.raised or main.style.lowered:
        return next((piece for piece in large if not (piece.style.raised or piece.style.lowered)), main)
    return main


def _is_note_mark(piece: Piece, following: Piece, main_baseline: float) -> bool:
    is_raised = main_baseline - piece.baseline > _RAISED * piece.size and following.baseline == main_baseline
    is_near = following.start - piece.end < piece.size
    return is_raised and is_near and following.text[0].isalpha() and bool(_NOTE_MARK.fullmatch(piece.text))


def is_set_as_script(script: Piece | Line, base: Piece | Line) -> bool:
    least = LEAST_SHIFT if script.size <= _SCRIPT_SIZE * base.size else _FULL_SHIFT
    return script.size < _FULL_SIZE * base.size and abs(script.baseline - base.baseline) > least * base.size


def _script_style(piece: Piece, main: Piece) -> TextStyle:
    rise = (main.baseline - piece.baseline) / main.size
    if -_LOWERED < rise < _RAISED:
        return piece.style
    return piece.style._replace(raised=rise > 0, lowered=rise < 0)


def is_whole(words: Words, word: int, turn: int) -> bool:
    """Whether an odd word is one piece after all, as when it only has wide letters."""
    starts, tops, ends, bottoms = words.letters(range(words.firsts[word], words.lasts[word] + 1), turn)
    return starts[0] < ends[-1] == max(ends) and not any(_cuts(starts, tops, ends, bottoms))


def _pieces(
    words: Words, styles: Sequence[TextStyle], run: range, turn: int, changes: Mapping[int, str]
) -> Iterator[Piece]:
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
            top, bottom = trimmed(top, bottom, baseline, size)
            yield Piece(letters, start, end, top, bottom, size, baseline, styles[word], spaced, attached, guessed)
            spaced, attached, guessed = False, True, False


def _spans(words: Words, word: int, turn: int, changes: Mapping[int, str]) -> list[_Span]:
    kept = [at for at in range(words.firsts[word], words.lasts[word] + 1) if changes.get(at) != ""]
    letters = [changes.get(at, words.text[at]) for at in kept]
    starts, tops, ends, bottoms = words.letters(kept, turn)
    cuts = pairwise([0, *_cuts(starts, tops, ends, bottoms), len(kept)]) if kept else ()
    return [("".join(letters[a:b]), kept[a], min(starts[a:b]), max(ends[a:b]), tops[a], bottoms[a]) for a, b in cuts]


def _cuts(starts: list[float], tops: list[float], ends: list[float], bottoms: list[float]) -> Iterator[int]:
    """The indexes at which a word changes baseline, steps back, or has a gap that its other letters lack."""
    gaps = [start - end for start, end in zip(starts[1:], ends, strict=False)]
    spacing = max(min(gaps), 0) if len(gaps) > 1 else 0
    for at, gap in enumerate(gaps, 1):
        height = max(bottoms[at - 1] - tops[at - 1], bottoms[at] - tops[at])
        shift = abs(tops[at] - tops[at - 1]) + abs(bottoms[at] - bottoms[at - 1])
        apart = gap - min(spacing, _SURE_SPACE * height) > _SURE_SPACE * height or gap < -_STEP_BACK * height
        # The letters of a ligature start in one place. So do those of a column, which pdfium may take for a word.
        if (apart or shift > _RAISED * height) and (starts[at] != starts[at - 1] or shift > _NEXT_LINE * height):
            yield at


def _breaks(before: Piece, after: Piece) -> bool:
    if before.baseline == after.baseline and before.start <= after.start:
        return False
    size = max(before.size, after.size)
    if min(before.bottom, after.bottom) < max(before.top, after.top):
        return True
    stacked = before.size <= _SCRIPT_SIZE * size or after.size <= _SCRIPT_SIZE * size
    is_next_cell = not stacked and after.start - before.end > _CELL_GAP * size
    most = _CELL_SHIFT if is_next_cell else (1 if stacked else 1.3) * SCRIPT_SHIFT
    shifted = abs(after.baseline - before.baseline) > most * size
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
    """Whether a leaning letter may reach across the space between two pieces, as pdfium's boxes take in the ink."""
    leaning = before.style.italic or after.style.italic or before.text[-1] == "f" or after.text[0] in "fjJ"
    return leaning and before.size == after.size


def _close_up_letters(letters: Sequence[Piece]) -> None:
    """Attaches the letters of a letter-spaced heading, which lie evenly apart while its words lie further."""
    signs = [piece.text for piece in letters if piece.text.isalpha() and not piece.style.italic]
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


def _slanted_line(words: Words, styles: Sequence[TextStyle], run: range, metrics: Metrics) -> Line:
    starts, tops, ends, bottoms = words.measured(metrics.orientation.turn).sides(run)
    texts = [_normalized(words.texts[word]) or words.texts[word] for word in run]
    shown = styles[run.start : run.stop]
    return Line(texts, sorted(starts), sorted(ends), shown, min(tops), max(bottoms), metrics.baseline, metrics.size)


# Normalizing a word's characters.

#: TeX draws an accent as a glyph of its own, over or under its letter.
_SPACING = "`´ˆ˜¯˘˙¨˚˝ˇ¸˛"
_ACCENTS = dict(
    zip(_SPACING, "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328", strict=True)
)
_ACCENT = re.compile(f"[{_SPACING}]")
#: pdfium may give an accent after the whole run of text that holds its letter, so this many characters later.
_ACCENT_REACH = 120
#: A line over the name of a signal may be typed as a row of macrons.
_MACRON, _OVERLINE = "¯", "\u0305"
_DOTTED = str.maketrans("ıȷ", "ij")
_COMBINED = re.compile(".[\u0300-\u036f]+")
_UNKNOWN_RUN = re.compile(f"{UNKNOWN}{UNKNOWN}+")
_ODD = re.compile(f"[{_SPACING}\xad\u0300-\u036f\ud800-\udfff\U000e0002-\U000e001f{UNKNOWN}]")


def needs_normalizing(text: str) -> bool:
    return (not text.isascii() or "`" in text) and bool(_ODD.search(text))


def _normalized(word: str) -> str:
    """The word as a person would type it: accents composed, surrogates joined, and a run of unknown glyphs as one."""
    if not needs_normalizing(word):
        return word
    # A soft hyphen that is drawn is a hyphen.
    word = _UNKNOWN_RUN.sub(UNKNOWN, spelled_out(word).replace("\xad", "-"))
    return _COMBINED.sub(lambda match: unicodedata.normalize("NFC", match[0]), word)


def _composed_accents(words: Words, run: range, turn: int) -> dict[int, str]:
    """The characters to change, by index, so that each accent is composed with the letter that it overlaps."""
    text, first, stop = words.text, words.firsts[run.start], words.lasts[run[-1]] + 1
    accents = [match.start() for match in _ACCENT.finditer(text, first, stop)]
    if not accents:
        return {}
    starts, _, ends, _ = words.letters(range(first, stop), turn)
    changes: dict[int, str] = {}
    is_overlined = _MACRON * 2 in text[first:stop]
    for accent in accents:
        middle = (starts[accent - first] + ends[accent - first]) / 2
        for at in reversed(range(max(accent - _ACCENT_REACH, first), min(accent + 3, stop))):
            if starts[at - first] < middle < ends[at - first] and text[at] not in _ACCENTS:
                letter = changes.get(at, text[at]).translate(_DOTTED)
                if is_overlined and text[accent] == _MACRON and not letter.isspace():
                    changes |= {at: letter[0] + _OVERLINE, accent: ""}
                    break
                if len(composed := unicodedata.normalize("NFC", letter + _ACCENTS[text[accent]])) == 1:
                    changes |= {at: composed, accent: ""}
                    break
    if is_overlined and changes:
        changes |= {accent: "" for accent in accents if text[accent] == _MACRON}
    return changes
