"""Builds the lines that hold right-to-left text. pdfium reorders it by guesswork, so its glyphs are taken by place."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise

from unabridged.layout.bidi import RIGHT_TO_LEFT, logical_words
from unabridged.layout.geometry import Line, TextStyle
from unabridged.readers.pdf.pieces import SCRIPT_SHIFT, Piece, assembled
from unabridged.readers.pdf.words import Metrics, Words

#: In ems: the least gap that is a space where the file has none.
_SPACE = 0.15
#: pdfium spells out a presentation form in logical order, but reverses what a font's own map gives for one glyph.
#: The common ligatures start with lam, or are the name of God, and most others are a ligature one way round only.
_IN_ORDER = ("ل", "الله")


def lines(words: Words, styles: Sequence[TextStyle], run: range, metrics: Metrics, is_rtl: bool) -> list[Line]:
    found = []
    for row in _rows(list(_glyphs(words, styles, run, metrics)), metrics.size):
        if not (groups := _words(sorted(row, key=lambda glyph: glyph.start + glyph.end))):
            continue
        texts = logical_words([[glyph.text for glyph in group] for group in groups], is_rtl)
        for group, text in zip(groups, texts, strict=True):
            group[0].text, group[0].end = text, group[-1].end
        if line := assembled([group[0] for group in groups]):
            found.append(line)
    return found


def _glyphs(words: Words, styles: Sequence[TextStyle], run: range, metrics: Metrics) -> Iterator[Piece]:
    """The glyphs of a run of words. The characters of a ligature share one box, and are one glyph."""
    turn, first = metrics.orientation.turn, words.firsts[run.start]
    indexes = range(first, words.lasts[run[-1]] + 1)
    style_at = {at: styles[word] for word in run for at in range(words.firsts[word], words.lasts[word] + 1)}
    placed = zip(indexes, zip(*words.letters(indexes, turn), strict=True), strict=True)
    # A space without width is of pdfium's making.
    real = ((at, box) for at, box in placed if at in style_at or box[2] > box[0])
    for (start, top, end, bottom), group in groupby(real, lambda item: item[1]):
        places = [at for at, _ in group]
        text = _ligature("".join(words.text[at] if at in style_at else " " for at in places))
        size, baseline = words.setting(places[0], bottom - top, turn)
        style = style_at.get(places[0], TextStyle())
        yield Piece(text.strip() or " ", start, end, top, bottom, size, baseline, style, False)


def _ligature(text: str) -> str:
    if len(text) < 2 or not RIGHT_TO_LEFT.search(text) or text.startswith(_IN_ORDER):
        return text
    return text if text in _ligatures() and text[::-1] not in _ligatures() else text[::-1]


@cache
def _ligatures() -> frozenset[str]:
    return frozenset(unicodedata.normalize("NFKC", chr(code)) for code in range(0xFBEA, 0xFDFD))


def _is_mark(text: str) -> bool:
    return all(map(unicodedata.combining, text))


def _rows(glyphs: list[Piece], size: float) -> Iterator[list[Piece]]:
    """Cuts glyphs into rows by baseline. A vowel sign stays with its neighbours, however high it stands."""
    bases = [at for at, glyph in enumerate(glyphs) if not _is_mark(glyph.text)]
    cuts = [b for a, b in pairwise(bases) if abs(glyphs[a].baseline - glyphs[b].baseline) > SCRIPT_SHIFT * size]
    return (glyphs[start:stop] for start, stop in pairwise([0, *cuts, len(glyphs)]))


def _words(glyphs: Sequence[Piece]) -> list[list[Piece]]:
    """Groups glyphs into words, from left to right. A vowel sign follows the letter that it stands over."""
    groups: list[list[Piece]] = [[]]
    marks = ""
    for glyph in glyphs:
        last = groups[-1][-1] if groups[-1] else None
        if glyph.text == " ":
            groups.append([])
        elif _is_mark(glyph.text):
            if last and glyph.start + glyph.end < 2 * last.end:
                last.text += glyph.text
            else:
                marks += glyph.text
        else:
            if last and glyph.start - last.end > _SPACE * glyph.size:
                groups.append([])
            glyph.text, marks = glyph.text + marks, ""
            groups[-1].append(glyph)
    found = [group for group in groups if group]
    if found:
        found[-1][-1].text += marks
    return found
