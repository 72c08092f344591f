"""Finds the values in a passage: those that its author bound to a name, and the literals elsewhere."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from unabridged.template import literals
from unabridged.template.model import Binding, LiteralSpan, Passage, Shape

#: A bookmark with this many words beside its literals marks a place, and not a value.
_PROSE_WORDS = 9
#: Fewer are enough where it ends as a sentence does, or holds data.
_SENTENCE_WORDS, _PHRASE_WORDS = 3, 2
_SENTENCE_END = re.compile(r"(?:\b[a-z]\w*|[\d%)])[.!?]$|[。！？]$")
_WORD = re.compile(r"[^\W\d_]+")
_FIGURE = re.compile(r"[-+−]?\d[\d.,]*")


class ValueSpan(NamedTuple):
    """Where a value lies in a passage's text, and the name that it is bound to, if any."""

    start: int
    end: int
    shape: Shape
    confidence: float
    bound: str = ""


def value_spans(passage: Passage, names: Sequence[str], *, explicit: bool) -> list[ValueSpan]:
    """A passage's values, in order and without overlaps. With `explicit`, a binding is a value however long it is."""
    found = [ValueSpan(*literal) for literal in literals.scan(passage.text, names)]
    if passage.computed:
        found = _outside(found, passage.computed)
    if not passage.bindings:
        return found
    bound: list[ValueSpan] = []
    # Of bindings that nest, the inner one ends first, and is the value.
    for binding in sorted(passage.bindings, key=lambda binding: (binding.end, -binding.start)):
        span = _bound(passage.text, binding, names, explicit)
        if span and (not bound or bound[-1].end <= span.start):
            bound.append(span)
    bound = _outside(bound, passage.computed)
    return sorted(bound + _outside(found, [span[:2] for span in bound]))


def revised_spans(passage: Passage, spans: Sequence[ValueSpan]) -> list[ValueSpan] | None:
    """A passage's values once the phrases around them are heeded, or None if they are the same. Bound ones stay."""
    if (
        len(spans) == 1 and spans[0].end - spans[0].start == len(passage.text) and "000" not in passage.text
    ):  # most cells
        return None
    found = [LiteralSpan(*span[:4]) for span in spans if not span.bound]
    if (revised := literals.revised(passage.text, found)) == found:
        return None
    bound = [span for span in spans if span.bound]
    taken = [*passage.computed, *(span[:2] for span in bound)]
    return sorted(bound + _outside([ValueSpan(*literal) for literal in revised], taken))


def loose_spans(passage: Passage, taken: Sequence[tuple[int, int]]) -> list[ValueSpan]:
    """The digits of a passage that lie outside `taken`, and are not known to be no data."""
    text = passage.text
    found = [
        ValueSpan(start, end, Shape.NUMBER, 0.0)
        for start, end in literals.loose_digits(text)
        if start or passage.element.role != "heading"
    ]
    return _outside(found, [*taken, *passage.computed])


def frozen_between(text: str, spans: Sequence[ValueSpan]) -> list[str]:
    """The text that a refresh leaves alone: that before each value, and then that after the last."""
    stretches, position = [], 0
    for span in spans:
        stretches.append(text[position : span.start])
        position = span.end
    stretches.append(text[position:])
    return stretches


def _outside(spans: list[ValueSpan], stretches: Sequence[tuple[int, int]]) -> list[ValueSpan]:
    ends = [span.end for span in spans]
    covered = set()
    for start, end in stretches:
        index = bisect_right(ends, start)
        while index < len(spans) and spans[index].start < end:
            covered.add(index)
            index += 1
    return [span for index, span in enumerate(spans) if index not in covered]


def _bound(text: str, binding: Binding, names: Sequence[str], explicit: bool) -> ValueSpan | None:
    """The value that a binding names. A bookmark over prose binds the literal in it, if there is just one."""
    marked = text[binding.start : binding.end]
    value = marked.strip()
    start = binding.start + marked.index(value)
    inside = literals.scan(value, names)
    words = len(_WORD.findall(" ".join(frozen_between(value, [ValueSpan(*literal) for literal in inside]))))
    if explicit or (value and not _is_prose(value, words, inside)):
        return ValueSpan(start, start + len(value), binding.shape or _shape(value, words, inside), 1.0, binding.name)
    if len(inside) == 1:
        return ValueSpan(start + inside[0].start, start + inside[0].end, inside[0].shape, 1.0, binding.name)
    return None


def _is_prose(value: str, words: int, inside: Sequence[LiteralSpan]) -> bool:
    if _SENTENCE_END.search(value):
        return words + len(inside) >= _SENTENCE_WORDS
    # Bare digits may be part of a name or an address.
    has_data = any(not value[literal.start : literal.end].isdecimal() for literal in inside)
    return words >= (_PHRASE_WORDS if has_data else _PROSE_WORDS)


def _shape(value: str, words: int, inside: Sequence[LiteralSpan]) -> Shape:
    if inside and words <= 1:
        return inside[0].shape
    return Shape.NUMBER if _FIGURE.fullmatch(value) else Shape.NAME
