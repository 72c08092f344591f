"""Mends the spaces that pdfium guesses wrongly, from the gaps between a line's letters. Distances are in ems.

It guesses none in a tightly justified line, whose spaces are all alike while its letters touch. It guesses too many in
letter-spaced words, whose letters all lie apart.
"""

import ctypes
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from unabridged.layout.geometry import Line, PlacedWord, median
from unabridged.parsers.pdf.library import raw, unchecked
from unabridged.readers.pdf.glyphs import font_of
from unabridged.readers.pdf.words import Words, is_east_asian

#: A line is looked at when it has a word of this many letters, a space narrower than that, or letters that stand alone.
_LONG_WORD, _TIGHT = 16, 0.2
_RUN_TOGETHER = re.compile(rf"(?:[^\W\d][,.]?){{{_LONG_WORD}}}")
#: The narrowest space; how far a justified line's spaces differ; and how far apart the letters of a word mostly are.
_NARROWEST, _ALIKE, _TOUCHING = 0.07, 0.02, 0.02
#: Such a line has this many spaces alike, and its words have that many letters on average.
_FEWEST_SPACES, _SHORTEST_WORDS = 3, 3
#: Letter-spacing: the fewest letters that show it, the widest gap, and how much wider the gap between words is.
_SPACED_LETTERS, _WIDEST_SPACING, _WORD_SPACING = 4, 0.7, 0.13
#: Words have this many different letters, or half as many as their length. A row of codes has fewer.
_VARIETY = 5

_is_generated = unchecked(raw.FPDFText_IsGenerated)


class _Letter(NamedTuple):
    """A character of a line, with what parts it from the one before."""

    text: str
    at: int  # pdfium's index
    start: float
    end: float
    gap: float
    starts_word: bool  # as pdfium has it
    follows_space: bool  # one that the file has


def mended(words: Words, run: range, line: Line) -> Line:
    """The line that a run of upright words made, with its words parted and joined as their letters stand."""
    if not _is_suspect(words, run, line) or (not line.text.isascii() and any(map(is_east_asian, line.text))):
        return line
    letters = _letters(words, run, line.size)
    if joints := _joints(letters, is_italic=any(style.italic for style in line.styles)):
        return _joined(line, joints)
    if cuts := _cuts(words, letters, line):
        return line.with_words(piece for word in line.placed_words() for piece in _parted(word, letters, cuts))
    return line


def _is_suspect(words: Words, run: range, line: Line) -> bool:
    lengths = words.lengths[run.start : run.stop]
    if max(lengths) >= _LONG_WORD and _RUN_TOGETHER.search(line.text) and "/" not in line.text:
        return True
    if not line.gaps or (min(line.gaps) >= _TIGHT * line.size and lengths.count(1) < _FEWEST_SPACES):
        return False
    starts, ends, *_ = words.measured(0)
    for word in run[1:]:
        gap = (starts[word] - ends[word - 1]) / line.size
        if gap >= _TIGHT and words.lengths[word] > 1:
            continue
        before, after = words.texts[word - 1], words.texts[word]
        # The box of a leaning letter reaches into the space.
        is_tight = _NARROWEST < gap < _TIGHT and before[-1] != "f" and after[0] not in "fjJ"
        are_lone = len(before) == len(after) == 1 and (before + after).isalpha() and gap < _WIDEST_SPACING
        if (is_tight or are_lone) and _is_generated(words.page.text, words.firsts[word] - 1):
            return True
    return False


def _letters(words: Words, run: range, size: float) -> list[_Letter]:
    indexes = [at for word in run for at in range(words.firsts[word], words.lasts[word] + 1)]
    starts, _, ends, _ = words.letters(indexes, 0)
    found = []
    for at, last, start, end, last_end in zip(
        indexes, [indexes[0], *indexes], starts, ends, [starts[0], *ends], strict=False
    ):
        is_typed = at - last > 1 and not all(_is_generated(words.page.text, index) for index in range(last + 1, at))
        found.append(_Letter(words.text[at], at, start, end, (start - last_end) / size, at - last != 1, is_typed))
    return found


def _joints(letters: Sequence[_Letter], *, is_italic: bool) -> set[float]:
    """The starts of the letters that carry on a letter-spaced word."""
    touch = [not letter.starts_word and abs(letter.gap) < _TOUCHING for letter in letters]
    # A browser's spaces are no characters, so a stretch also ends at a word that is set normally.
    cuts = [
        at
        for at, letter in enumerate(letters[1:], 1)
        if letter.follows_space or (letter.starts_word and [True, True] in (touch[at - 2 : at], touch[at + 1 : at + 3]))
    ]
    stretches = [letters[start:stop] for start, stop in pairwise([0, *cuts, len(letters)])]
    spacings = [spacing for stretch in stretches if (spacing := _spacing(stretch, is_italic=is_italic))]
    if not spacings:
        return set()
    usual, found = median(spacings), set[float]()
    for _, *rest in stretches:
        if (
            rest
            and abs(median([letter.gap for letter in rest if letter.gap > -_WORD_SPACING] or [0]) - usual)
            < _WORD_SPACING
        ):
            found.update(letter.start for letter in rest if letter.gap < usual + _WORD_SPACING)
    return found


def _spacing(letters: Sequence[_Letter], *, is_italic: bool) -> float:
    """How far apart letters stand that no space of the file parts; 0 unless they are letter-spaced words."""
    signs = [letter.text for letter in letters if letter.text.isalpha()]
    if len(signs) < max(_SPACED_LETTERS, 2 * len(letters) / 3) or len(set(signs)) < min(_VARIETY, len(signs) / 2):
        return 0
    gaps = sorted(letter.gap for letter in letters[1:] if letter.gap > -_WORD_SPACING)  # not within a ligature
    usual = gaps[(len(gaps) - 1) // 2] if gaps else 0
    # The variables of a formula are italic, and some of them touch.
    is_even = gaps and gaps[0 if is_italic else len(gaps) // 4] > usual / 2
    return usual if is_even and _NARROWEST < usual < _WIDEST_SPACING else 0


def _joined(line: Line, joints: set[float]) -> Line:
    found: list[PlacedWord] = []
    for word in line.placed_words():
        if found and word.start in joints and word.style == found[-1].style._replace(glued=word.style.glued):
            found[-1] = found[-1]._replace(end=word.end, text=found[-1].text + word.text)
        else:
            found.append(word)
    return line.with_words(found)


def _cuts(words: Words, letters: Sequence[_Letter], line: Line) -> set[int]:
    """The indexes among the letters at which a word has one of its line's spaces."""
    gaps = {at: letter.gap for at, letter in enumerate(letters) if not letter.starts_word}
    wide = [gap for gap in gaps.values() if gap > _NARROWEST]
    if not wide or abs(median(gaps.values())) > _TOUCHING:
        return set()
    space = median(wide)
    for at in gaps:
        if letters[at - 1].text == "f" and gaps[at] < space - _ALIKE:
            gaps[at] += _overhang(words, letters[at - 1], line.size)
    cuts = {at for at, gap in gaps.items() if abs(gap - space) < _ALIKE and _may_part(letters[at - 1], letters[at])}
    alike = len(cuts) + sum(abs(gap / line.size - space) < _ALIKE for gap in line.gaps)
    is_justified = alike >= max(_FEWEST_SPACES, len(line.gaps) / 2) and len(gaps) >= _SHORTEST_WORDS * len(cuts)
    return cuts if is_justified else set()


def _may_part(one: _Letter, other: _Letter) -> bool:
    """Whether a space may stand between two characters. Thin spaces also group digits, and stand before stops."""
    before, after = one.text, other.text
    is_number = after.isdigit() and not before.isalpha()
    return (after.isalnum() or after in "(“‘") and (before.isalnum() or before in ",.;:)”") and not is_number


def _overhang(words: Words, letter: _Letter, size: float) -> float:
    """How far a letter's box reaches past its advance, as pdfium's boxes take in the ink."""
    advance = ctypes.c_float()
    raw.FPDFFont_GetGlyphWidth(font_of(words.page, letter.at), ord(letter.text), 1, advance)
    return max((letter.end - letter.start) / size - advance.value, 0) if advance.value else 0


def _parted(word: PlacedWord, letters: Sequence[_Letter], cuts: set[int]) -> Iterator[PlacedWord]:
    """The pieces of a word between the cuts. One whose characters were composed or normalized stays whole."""
    start, end, text, style = word
    head = bisect_left(letters, start, key=attrgetter("start"))
    done = 0
    if "".join([letter.text for letter in letters[head : head + len(text)]]) == text:
        for cut in range(1, len(text)):
            if head + cut in cuts:
                yield PlacedWord(start, letters[head + cut - 1].end, text[done:cut], style)
                start, style, done = letters[head + cut].start, style._replace(glued=False), cut
    yield PlacedWord(start, end, text[done:], style)
