"""Words with places as text: in logical order, with their emphasis and links, and broken words made whole."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain, groupby, pairwise

from unabridged.model import Mark, Span
from unabridged.readers.shared import spans
from unabridged.readers.shared.pages.direction import RIGHT_TO_LEFT, reading_order, runs_leftwards
from unabridged.readers.shared.pages.geometry import HYPHEN, PLAIN, Line, Look

#: The first and last characters of scripts that are written without spaces. As a pattern, they are slow to compile.
_UNSPACED = ("\u0e00\u0eff", "\u2e80\u312f", "\u3190\u9fff", "\uf900\ufaff", "\uff00\uff9f", "\U00020000\U0003ffff")

#: Shorter words, such as "in" and "to", are as often syllables.
_SHORTEST_WORD = 3
_PUNCTUATION = ".,;:!?()[]\"'“”‘’"
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_OPEN_ADDRESS = re.compile(r"(?:https?://|www\.)\S*[/_=?&#-]$")
#: After these, a hyphen stands for the rest of a compound: "pre- and post-war".
_CONJUNCTIONS = frozenset({"and", "or", "und", "oder", "bzw", "och", "og", "eller"})
_STYLES = {
    "bold": spans.BOLD,
    "italic": spans.ITALIC,
    "fixed_width": spans.CODE,
    "raised": spans.SUPERSCRIPT,
    "lowered": spans.SUBSCRIPT,
    "generated": spans.GENERATED,
}

#: What parts a word from the one that is read before it, the word, and its look.
_Run = tuple[str, str, Look]


class Speller:
    """Tells a word's own hyphen from one that only breaks it, by how the rest of the page spells."""

    def __init__(self, lines: Iterable[Line]) -> None:
        self._lines = lines

    @cached_property
    def _words(self) -> set[str]:
        """All but the halves of broken words."""
        text = " ".join(chain.from_iterable(line.words for line in self._lines))
        return {word.strip(_PUNCTUATION) for word in text.lower().replace(HYPHEN + " ", HYPHEN).split()}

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
    text = " ".join(line.words)
    if not text.isascii() and RIGHT_TO_LEFT.search(text):
        text = _joined(_runs(line, runs_leftwards(text)))
    elif line.looks.count(PLAIN) < len(line.words) and any(look.glued for look in line.looks):
        text = _joined(_runs(line, None))
    return text.replace(HYPHEN, "-")


def written(lines: Sequence[Line], *, flows: bool = True, speller: Speller | None = None) -> tuple[str, Sequence[Span]]:
    """Lines that flow are one text that was wrapped. Others keep their line breaks."""
    if len(lines) == 1 and (looks := lines[0].looks).count(looks[0]) == len(looks):
        text = " ".join(lines[0].words)
        if looks[0] == PLAIN:
            return (text if text.isascii() else line_text(lines[0])), ()
        if text.isascii() and not looks[0].glued:
            return _in_one_look(text, looks[0])
    whole = " ".join([" ".join(line.words) for line in lines])
    leftwards = runs_leftwards(whole) if not whole.isascii() and RIGHT_TO_LEFT.search(whole) else None
    rows = [_runs(line, leftwards) for line in lines]
    speller = speller or Speller(lines)
    for above, below in pairwise(rows):
        (before, last, look), (_, first, next_look) = above[-1], below[0]
        last, joint = _joint(last, first, speller) if flows else (last, "\n")
        above[-1], below[0] = (before, last, look), (joint, first, next_look)
    runs = list(chain.from_iterable(rows))
    if len({look for _, _, look in runs}) == 1:
        return _in_one_look(_joined(runs).replace(HYPHEN, "-"), runs[0][2])
    return _styled(runs)


def _runs(line: Line, leftwards: bool | None) -> list[_Run]:
    """`leftwards` is the direction of the paragraph, and None if it has no right-to-left writing at all."""
    words, looks = line.words, line.looks
    if leftwards is None and looks.count(looks[0]) == len(looks) and not looks[0].glued:
        return [("", " ".join(words), looks[0])]
    order = range(len(words)) if leftwards is None else reading_order(words, leftwards)
    runs = [("", words[order[0]], looks[order[0]])]
    for before, at in pairwise(order):
        glued = abs(at - before) == 1 and looks[max(at, before)].glued
        runs.append(("" if glued else " ", words[at], looks[at]))
    return runs


def _joined(runs: Iterable[_Run]) -> str:
    return "".join([joint + word for joint, word, _ in runs])


def _joint(above: str, below: str, speller: Speller) -> tuple[str, str]:
    """How the upper line ends, and what stands between the two."""
    if above[-1].isalnum() and above[-1].isascii() and below[0].isascii():
        return above, " "
    if _OPEN_ADDRESS.search(above.rpartition(" ")[2].replace(HYPHEN, "-")) and not below[0].isupper():
        return above, ""
    if above[-1] in (HYPHEN, "-") and above[-2:-1].isalpha() and below.partition(" ")[0] in _CONJUNCTIONS:
        return above, " "
    if above[-1] == HYPHEN and above[-2:-1].strip():
        return (above if speller.is_compound(above[:-1], below) else above[:-1]), ""
    meeting = above[-1] + below[0]
    if any(map(is_unspaced, meeting)):
        return above, " " * any(character.isascii() and character.isalnum() for character in meeting)
    return above, "" if above[-1] in "-–—" and above[-2:-1].strip() else " "


def _in_one_look(text: str, look: Look) -> tuple[str, Sequence[Span]]:
    found = [Span(0, len(text), *style) for style in _styles(look) if text]
    return text, (list(_telling(found, text)) if look.link or look.fixed_width else found) or ()


def _styled(runs: Iterable[_Run]) -> tuple[str, Sequence[Span]]:
    """The space between two words has the styles that both have."""
    builder = spans.TextBuilder()
    before: Sequence[spans.Style] = ()
    for styles, group in groupby(runs, lambda run: _styles(run[2])):
        (joint, word, _), *rest = group
        builder.add(joint, [style for style in styles if style in before])
        builder.add((word + _joined(rest)).replace(HYPHEN, "-"), styles)
        before = styles
    text = builder.text
    return text, list(_telling(builder.spans, text)) or ()


@lru_cache(maxsize=256)
def _styles(look: Look) -> tuple[spans.Style, ...]:
    styles = tuple(style for name, style in _STYLES.items() if getattr(look, name))
    return (*styles, spans.link(look.link)) if look.link else styles


def _telling(found: Sequence[Span], text: str) -> Iterator[Span]:
    """A link that spells out its own target says nothing more, and what is all in a typewriter's type is not code."""
    code = "".join([text[span.start : span.end] for span in found if span.mark is Mark.CODE])
    typewritten = bool(code) and sum(map(str.isalpha, code)) == sum(map(str.isalpha, text))
    for span in found:
        if span.mark is Mark.LINK:
            target = span.value.removeprefix("mailto:").rpartition("://")[2].rstrip("/")
            if not span.value.startswith("#") and target in text[span.start : span.end].replace(" ", ""):
                continue
        elif span.mark is Mark.CODE and typewritten:
            continue
        yield span
