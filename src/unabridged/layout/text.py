"""Turns lines into text and spans: in logical order, with emphasis and links, and with broken words made whole."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import chain, groupby, pairwise, repeat
from operator import attrgetter

from unabridged.layout.bidi import has_right_to_left, reading_order, runs_right_to_left
from unabridged.layout.geometry import HYPHEN, PLAIN, Line, TextStyle
from unabridged.model import Mark, Span, spans

#: The first and last characters of scripts that are written without spaces. As a pattern, they are slow to compile.
_UNSPACED = ("\u0e00\u0eff", "\u2e80\u312f", "\u3190\u9fff", "\uf900\ufaff", "\uff00\uff9f", "\U00020000\U0003ffff")

#: Shorter words, such as "in" and "to", are as often syllables.
_SHORTEST_WORD = 3
_PUNCTUATION = ".,;:!?()[]\"'“”‘’"
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
#: A web address may break after these.
_ADDRESS_BREAKS = "/_=?&#-"
_OPEN_ADDRESS = re.compile(rf"(?:https?://|www\.)\S*[{_ADDRESS_BREAKS}]$")
#: After these, a hyphen stands for the rest of a compound: "pre- and post-war".
_CONJUNCTIONS = frozenset({"and", "or", "und", "oder", "bzw", "och", "og", "eller"})
_GLUED = attrgetter("glued")
_MARKS = {
    "bold": spans.BOLD,
    "italic": spans.ITALIC,
    "fixed_width": spans.CODE,
    "raised": spans.SUPERSCRIPT,
    "lowered": spans.SUBSCRIPT,
    "struck": spans.STRIKE,
    "generated": spans.GENERATED,
}

#: What parts some words from those that are read before them, the words, and their style.
_Run = tuple[str, str, TextStyle]


class Dehyphenator:
    """Tells a word's own hyphen from one that only breaks it, by how the rest of the page spells."""

    def __init__(self, lines: Iterable[Line]) -> None:
        self._lines = lines

    @cached_property
    def _words(self) -> set[str]:
        """The page's words in lower case, without the halves of broken ones."""
        text = " ".join([line.text for line in self._lines]).replace(HYPHEN + " ", HYPHEN).lower()
        return {word if word.isalpha() else word.strip(_PUNCTUATION) for word in text.split()}

    def is_compound(self, above: str, below: str) -> bool:
        """Whether a hyphen at the end of a line belongs to the word. `above` is the text before it."""
        heads, tails = _WORD.findall(above.rpartition(" ")[2]), _WORD.match(below)
        if not heads or not tails or (below[0].isupper() and not above[-1].isupper()) or above[-1].isdigit():
            return True
        head, tail = heads[-1].lower(), tails[0].lower()
        if head + tail in self._words:
            return False
        if f"{head}-{tail}" in self._words or (above[-1].isupper() and len(head) > 1 and below[0].islower()):
            return True
        halves = head.rpartition("-")[2], tail.partition("-")[0]
        if "-" in head + tail:  # Typesetters break "state-of-the-art" at its own hyphens.
            return "".join(halves) not in self._words
        return len(head) == 1 or all(len(half) >= _SHORTEST_WORD and half in self._words for half in halves)


def is_unspaced(character: str) -> bool:
    """Whether a line of its script may break between any two characters."""
    return not character.isascii() and any(script[0] <= character <= script[1] for script in _UNSPACED)


def line_text(line: Line) -> str:
    text = line.text
    if not line.style and (has_right_to_left(text) or any(map(_GLUED, line.styles))):
        text = _joined(_runs(line, _direction(text)))
    return text.replace(HYPHEN, "-")


def written(
    lines: Sequence[Line], *, flows: bool = True, dehyphenator: Dehyphenator | None = None
) -> tuple[str, Sequence[Span]]:
    """The text and spans of some lines: one wrapped text if it `flows`, and else with their line breaks."""
    style = lines[0].style
    if style and len(lines) == 1:
        return in_one_style(lines[0].text, style)
    dehyphenator = dehyphenator or Dehyphenator(lines)
    texts = [line.text for line in lines]
    if style and [line.style for line in lines].count(style) == len(lines):
        return in_one_style(_run_together(texts, dehyphenator) if flows else "\n".join(texts), style)
    is_rtl = _direction(" ".join(texts))
    rows = [_runs(line, is_rtl) for line in lines]
    for above, below in pairwise(rows):
        (before, last, last_style), (_, first, first_style) = above[-1], below[0]
        last, joint = _joint(last, first, dehyphenator) if flows else (last, "\n")
        if last == "-" and last_style.glued and flows:  # "n-" and "gram", where the "n" is a formula
            joint = ""
        above[-1], below[0] = (before, last, last_style), (joint, first, first_style)
    return _styled(chain.from_iterable(rows))


def in_one_style(text: str, style: TextStyle) -> tuple[str, Sequence[Span]]:
    text = text.replace(HYPHEN, "-")
    if style is PLAIN:
        return text, ()
    found = _spans_over(len(text), style)
    return text, _without_needless(found, text) if style.link else found


@lru_cache(maxsize=1024)
def _spans_over(length: int, style: TextStyle) -> tuple[Span, ...]:
    """The spans of a text in one style, cached since a table's cells share a few. Fixed width alone is not code."""
    return tuple(Span(0, length, *mark) for mark in _marks(style) if length and mark != spans.CODE)


def _run_together(texts: Sequence[str], dehyphenator: Dehyphenator) -> str:
    return "".join(chain.from_iterable(map(_joint, texts, texts[1:], repeat(dehyphenator)))) + texts[-1]


def _direction(text: str) -> bool | None:
    """Whether the text runs right to left; None if it has no right-to-left letters at all."""
    return runs_right_to_left(text) if has_right_to_left(text) else None


def _runs(line: Line, is_rtl: bool | None) -> list[_Run]:
    """The line's words in reading order, in runs of one style. `is_rtl` is the paragraph's `_direction`."""
    if is_rtl is not None:
        return _runs_in_order(line, reading_order(line.words, is_rtl))
    if line.style:
        return [("", line.text, line.style)]
    runs: list[_Run] = []
    stop = 0
    for style, alike in groupby(line.styles):
        words = line.words[stop : (stop := stop + len(list(alike)))]
        if style.glued:
            runs += [("", word, style) for word in words]
        else:
            runs.append((" " if runs else "", " ".join(words), style))
    return runs


def _runs_in_order(line: Line, order: Sequence[int]) -> list[_Run]:
    words, styles = line.words, line.styles
    runs = [("", words[order[0]], styles[order[0]])]
    for before, at in pairwise(order):
        glued = abs(at - before) == 1 and styles[max(at, before)].glued
        runs.append(("" if glued else " ", words[at], styles[at]))
    return runs


def _joined(runs: Iterable[_Run]) -> str:
    return "".join([joint + words for joint, words, _ in runs])


def _joint(above: str, below: str, dehyphenator: Dehyphenator) -> tuple[str, str]:
    """How the upper line ends, and what stands between the two."""
    meeting = above[-1] + below[0]
    if meeting.isascii() and above[-1] not in _ADDRESS_BREAKS:
        return above, " "
    if _OPEN_ADDRESS.search(above.rpartition(" ")[2].replace(HYPHEN, "-")) and not below[0].isupper():
        return above, ""
    if above[-1] in (HYPHEN, "-") and above[-2:-1].isalpha() and below.partition(" ")[0] in _CONJUNCTIONS:
        return above, " "
    if above[-1] == HYPHEN and above[-2:-1].strip():
        return (above if dehyphenator.is_compound(above[:-1], below) else above[:-1]), ""
    if any(map(is_unspaced, meeting)):
        return above, " " * any(character.isascii() and character.isalnum() for character in meeting)
    return above, "" if above[-1] in "-–—" and above[-2:-1].strip() else " "


def _styled(runs: Iterable[_Run]) -> tuple[str, Sequence[Span]]:
    """The text and spans of some runs. The space between two words has the marks that both have."""
    builder = spans.TextBuilder()
    before: Sequence[spans.Style] = ()
    for (marks, formula), group in groupby(runs, lambda run: (_marks(run[2]), run[2].formula)):
        (joint, words, _), *rest = group
        builder.add(joint, [mark for mark in marks if mark in before] if before else ())
        builder.add((words + _joined(rest) if rest else words).replace(HYPHEN, "-"), marks)
        before = marks[:-1] if formula else marks
    text = builder.text
    return text, _without_needless(builder.spans, text)


@lru_cache(maxsize=256)
def _marks(style: TextStyle) -> tuple[spans.Style, ...]:
    marks = tuple(mark for name, mark in _MARKS.items() if getattr(style, name))
    if style.link:
        marks = (*marks, spans.link(style.link))
    return (*marks, (Mark.MATH, style.formula.latex, "")) if style.formula and style.formula.latex else marks


def _without_needless(found: Sequence[Span], text: str) -> Sequence[Span]:
    """The spans, less links that spell out their own target, and less code marks that cover all of the text."""
    code = "".join([text[span.start : span.end] for span in found if span.mark is Mark.CODE])
    if code and sum(map(str.isalpha, code)) == sum(map(str.isalpha, text)):
        found = [span for span in found if span.mark is not Mark.CODE]
    return [span for span in found if not (span.mark is Mark.LINK and _spells_its_target(span, text))] or ()


def _spells_its_target(link: Span, text: str) -> bool:
    target = link.value.removeprefix("mailto:").rpartition("://")[2].rstrip("/")
    return not link.value.startswith("#") and target in text[link.start : link.end].replace(" ", "")
