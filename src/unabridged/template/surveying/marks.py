"""Where the values of a passage lie: what its author bound, and the literals elsewhere."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from unabridged.template import literals
from unabridged.template.model import Binding, Datum, Passage, Shape

#: A bookmark with this many words beside its literals marks a place, and not a value.
_PROSE_WORDS = 9
#: Fewer are enough where it ends as a sentence does, or holds data.
_SENTENCE_WORDS, _PHRASE_WORDS = 3, 2
_SENTENCE_END = re.compile(r"(?:\b[a-z]\w*|[\d%)])[.!?]$|[。！？]$")
_WORD = re.compile(r"[^\W\d_]+")
_FIGURE = re.compile(r"[-+−]?\d[\d.,]*")


class Mark(NamedTuple):
    start: int
    end: int
    shape: Shape
    confidence: float
    bound: str = ""


def marks_of(passage: Passage, names: Sequence[str], *, explicit: bool) -> list[Mark]:
    """In order, and apart. With `explicit`, a binding can mean nothing but a value, however long it is."""
    found = [Mark(*datum) for datum in literals.find(passage.text, names)]
    if passage.computed:
        found = _outside(found, passage.computed)
    if not passage.bindings:
        return found
    bound: list[Mark] = []
    # Of bindings that nest, the inner one ends first, and is the value.
    for binding in sorted(passage.bindings, key=lambda binding: (binding.end, -binding.start)):
        mark = _bound(passage.text, binding, names, explicit)
        if mark and (not bound or bound[-1].end <= mark.start):
            bound.append(mark)
    bound = _outside(bound, passage.computed)
    return sorted(bound + _outside(found, [mark[:2] for mark in bound]))


def frozen_between(text: str, marks: Sequence[Mark]) -> list[str]:
    """The text before each mark, and then the text after the last."""
    stretches, position = [], 0
    for mark in marks:
        stretches.append(text[position : mark.start])
        position = mark.end
    stretches.append(text[position:])
    return stretches


def _outside(marks: list[Mark], stretches: Sequence[tuple[int, int]]) -> list[Mark]:
    ends = [mark.end for mark in marks]
    covered = set()
    for start, end in stretches:
        index = bisect_right(ends, start)
        while index < len(marks) and marks[index].start < end:
            covered.add(index)
            index += 1
    return [mark for index, mark in enumerate(marks) if index not in covered]


def _bound(text: str, binding: Binding, names: Sequence[str], explicit: bool) -> Mark | None:
    """A bookmark over prose binds the literal in it, if there is just one."""
    marked = text[binding.start : binding.end]
    value = marked.strip()
    start = binding.start + marked.index(value)
    inside = literals.find(value, names)
    words = len(_WORD.findall(" ".join(frozen_between(value, [Mark(*datum) for datum in inside]))))
    if explicit or (value and not _is_prose(value, words, inside)):
        return Mark(start, start + len(value), binding.shape or _shape(value, words, inside), 1.0, binding.name)
    if len(inside) == 1:
        return Mark(start + inside[0].start, start + inside[0].end, inside[0].shape, 1.0, binding.name)
    return None


def _is_prose(value: str, words: int, inside: Sequence[Datum]) -> bool:
    if _SENTENCE_END.search(value):
        return words + len(inside) >= _SENTENCE_WORDS
    # Bare digits may be part of a name or an address.
    has_data = any(not value[datum.start : datum.end].isdecimal() for datum in inside)
    return words >= (_PHRASE_WORDS if has_data else _PROSE_WORDS)


def _shape(value: str, words: int, inside: Sequence[Datum]) -> Shape:
    if inside and words <= 1:
        return inside[0].shape
    return Shape.NUMBER if _FIGURE.fullmatch(value) else Shape.NAME
