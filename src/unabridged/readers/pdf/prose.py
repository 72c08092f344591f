"""The fourth step: passages as paragraphs and list items."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from unabridged.model import Block, ListItem, Paragraph
from unabridged.readers.pdf.glyphs import HYPHEN
from unabridged.readers.pdf.lines import Line, union
from unabridged.readers.pdf.paragraphs import MARKER, UNSPACED, Passage

#: An item that starts this many ems further in than another is nested in it.
_NESTING_INDENT = 0.9
#: Shorter words, such as "in" and "to", are as often syllables.
_SHORTEST_WORD = 3

_PUNCTUATION = ".,;:!?()[]\"'“”‘’"
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")


def blocks(passages: Sequence[Passage]) -> list[Block]:
    speller = _Speller(passages)
    indents: list[float] = []  # of the items that are open
    found: list[Block] = []
    for lines, flows in passages:
        box = union([line.box for line in lines])
        text = (_flowed(lines, speller) if flows else "\n".join(line.text for line in lines)).replace(HYPHEN, "-")
        marker = MARKER.match(text) if flows else None
        if marker and marker.lastgroup:
            depth = _depth(indents, lines[0])
            label = marker["label"] or ""
            found.append(ListItem(text[marker.end() :], depth=depth, label=label, typed=True, locator=box))
        else:
            indents.clear()
            found.append(Paragraph(text, locator=box))
    return found


def _depth(indents: list[float], line: Line) -> int:
    while indents and line.starts[0] < indents[-1] + _NESTING_INDENT * line.size:
        indents.pop()
    indents.append(line.starts[0])
    return len(indents) - 1


def _flowed(lines: Sequence[Line], speller: "_Speller") -> str:
    pieces = []
    for above, below in pairwise(line.text for line in lines):
        if above.endswith(HYPHEN):
            pieces.append(above if speller.is_compound(above[:-1], below) else above[:-1])
        elif _needs_no_space(above, below):
            pieces.append(above)
        else:
            pieces.append(above + " ")
    return "".join(pieces) + lines[-1].text


def _needs_no_space(above: str, below: str) -> bool:
    joint = above[-1] + below[0]
    if UNSPACED.search(joint):
        return not any(character.isascii() and character.isalnum() for character in joint)
    return above[-1] in "-–—" and bool(above[-2:-1].strip())


class _Speller:
    """Tells a word's own hyphen from one that only breaks it, by how the rest of the page spells."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self._passages = passages

    @cached_property
    def _words(self) -> set[str]:
        """All but the halves of broken words."""
        text = "\n".join(line.text for passage in self._passages for line in passage.lines)
        return {word.strip(_PUNCTUATION) for word in text.lower().replace(HYPHEN + "\n", HYPHEN).split()}

    def is_compound(self, above: str, below: str) -> bool:
        heads, tails = _WORD.findall(above.rpartition(" ")[2]), _WORD.match(below)
        if not heads or not tails or (below[0].isupper() and not above[-1].isupper()):
            return True
        head, tail = heads[-1].lower(), tails[0].lower()
        if head + tail in self._words:
            return False
        if f"{head}-{tail}" in self._words or (above[-1].isupper() and below[0].islower()):
            return True
        halves = head.rpartition("-")[2], tail.partition("-")[0]
        if "-" in head + tail:  # Typesetters break "state-of-the-art" at its own hyphens.
            return "".join(halves) not in self._words
        return all(len(half) >= _SHORTEST_WORD and half in self._words for half in halves)
