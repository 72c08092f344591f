"""Words with places as text: in logical order, with their emphasis and links, and broken words made whole."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import chain, groupby, pairwise, repeat
from operator import attrgetter

from unabridged.layout.direction import has_right_to_left, reading_order, runs_leftwards
from unabridged.layout.geometry import HYPHEN, PLAIN, Line, Look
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
_STYLES = {
    "bold": spans.BOLD,
    "italic": spans.ITALIC,
    "fixed_width": spans.CODE,
    "raised": spans.SUPERSCRIPT,
    "lowered": spans.SUBSCRIPT,
    "struck": spans.STRIKE,
    "generated": spans.GENERATED,
}

#: What parts some words from those that are read before them, the words, and their look.
_Run = tuple[str, str, Look]


class Speller:
    """Tells a word's own hyphen from one that only breaks it, by how the rest of the page spells."""

    def __init__(self, lines: Iterable[Line]) -> None:
        self._lines = lines

    @cached_property
    def _words(self) -> set[str]:
        """All but the halves of broken words."""
        text = " ".join([line.text for line in self._lines]).replace(HYPHEN + " ", HYPHEN).lower()
        return {word if word.isalpha() else word.strip(_PUNCTUATION) for word in text.split()}

    def is_compound(self, above: str, below: str) -> bool:
        """`above` is what stands before the hyphen."""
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
    if not line.look and (has_right_to_left(text) or any(map(_GLUED, line.looks))):
        text = _joined(_runs(line, _direction(text)))
    return text.replace(HYPHEN, "-")


def written(lines: Sequence[Line], *, flows: bool = True, speller: Speller | None = None) -> tuple[str, Sequence[Span]]:
    """Lines that flow are one text that was wrapped. Others keep their line breaks."""
    look = lines[0].look
    if look and len(lines) == 1:
        return in_one_look(lines[0].text, look)
    speller = speller or Speller(lines)
    texts = [line.text for line in lines]
    if look and [line.look for line in lines].count(look) == len(lines):
        return in_one_look(_run_together(texts, speller) if flows else "\n".join(texts), look)
    leftwards = _direction(" ".join(texts))
    rows = [_runs(line, leftwards) for line in lines]
    for above, below in pairwise(rows):
        (before, last, last_look), (_, first, first_look) = above[-1], below[0]
        last, joint = _joint(last, first, speller) if flows else (last, "\n")
        above[-1], below[0] = (before, last, last_look), (joint, first, first_look)
    return _styled(chain.from_iterable(rows))


def in_one_look(text: str, look: Look) -> tuple[str, Sequence[Span]]:
    text = text.replace(HYPHEN, "-")
    if look is PLAIN:
        return text, ()
    found = _spans_over(len(text), look)
    return text, _telling(found, text) if look.link else found


@lru_cache(maxsize=1024)
def _spans_over(length: int, look: Look) -> tuple[Span, ...]:
    """The cells of a table share a few of these. What is all in a typewriter's type is not code."""
    return tuple(Span(0, length, *style) for style in _styles(look) if length and style != spans.CODE)


def _run_together(texts: Sequence[str], speller: Speller) -> str:
    return "".join(chain.from_iterable(map(_joint, texts, texts[1:], repeat(speller)))) + texts[-1]


def _direction(text: str) -> bool | None:
    """Whether it runs leftwards; None if it has no right-to-left writing at all."""
    return runs_leftwards(text) if has_right_to_left(text) else None


def _runs(line: Line, leftwards: bool | None) -> list[_Run]:
    """`leftwards` is the `_direction` of the paragraph."""
    if leftwards is not None:
        return _runs_in_order(line, reading_order(line.words, leftwards))
    if line.look:
        return [("", line.text, line.look)]
    runs: list[_Run] = []
    stop = 0
    for look, alike in groupby(line.looks):
        words = line.words[stop : (stop := stop + len(list(alike)))]
        if look.glued:
            runs += [("", word, look) for word in words]
        else:
            runs.append((" " if runs else "", " ".join(words), look))
    return runs


def _runs_in_order(line: Line, order: Sequence[int]) -> list[_Run]:
    words, looks = line.words, line.looks
    runs = [("", words[order[0]], looks[order[0]])]
    for before, at in pairwise(order):
        glued = abs(at - before) == 1 and looks[max(at, before)].glued
        runs.append(("" if glued else " ", words[at], looks[at]))
    return runs


def _joined(runs: Iterable[_Run]) -> str:
    return "".join([joint + words for joint, words, _ in runs])


def _joint(above: str, below: str, speller: Speller) -> tuple[str, str]:
    """How the upper line ends, and what stands between the two."""
    meeting = above[-1] + below[0]
    if meeting.isascii() and above[-1] not in _ADDRESS_BREAKS:
        return above, " "
    if _OPEN_ADDRESS.search(above.rpartition(" ")[2].replace(HYPHEN, "-")) and not below[0].isupper():
        return above, ""
    if above[-1] in (HYPHEN, "-") and above[-2:-1].isalpha() and below.partition(" ")[0] in _CONJUNCTIONS:
        return above, " "
    if above[-1] == HYPHEN and above[-2:-1].strip():
        return (above if speller.is_compound(above[:-1], below) else above[:-1]), ""
    if any(map(is_unspaced, meeting)):
        return above, " " * any(character.isascii() and character.isalnum() for character in meeting)
    return above, "" if above[-1] in "-–—" and above[-2:-1].strip() else " "


def _styled(runs: Iterable[_Run]) -> tuple[str, Sequence[Span]]:
    """The space between two words has the styles that both have."""
    builder = spans.TextBuilder()
    before: Sequence[spans.Style] = ()
    for styles, group in groupby(runs, lambda run: _styles(run[2])):
        (joint, words, _), *rest = group
        builder.add(joint, [style for style in styles if style in before] if before else ())
        builder.add((words + _joined(rest) if rest else words).replace(HYPHEN, "-"), styles)
        before = styles
    text = builder.text
    return text, _telling(builder.spans, text)


@lru_cache(maxsize=256)
def _styles(look: Look) -> tuple[spans.Style, ...]:
    styles = tuple(style for name, style in _STYLES.items() if getattr(look, name))
    return (*styles, spans.link(look.link)) if look.link else styles


def _telling(found: Sequence[Span], text: str) -> Sequence[Span]:
    """A link that spells out its own target says nothing more, and what is all in a typewriter's type is not code."""
    code = "".join([text[span.start : span.end] for span in found if span.mark is Mark.CODE])
    if code and sum(map(str.isalpha, code)) == sum(map(str.isalpha, text)):
        found = [span for span in found if span.mark is not Mark.CODE]
    return [span for span in found if not (span.value and _spells_its_target(span, text))] or ()


def _spells_its_target(link: Span, text: str) -> bool:
    target = link.value.removeprefix("mailto:").rpartition("://")[2].rstrip("/")
    return not link.value.startswith("#") and target in text[link.start : link.end].replace(" ", "")
