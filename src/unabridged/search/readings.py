"""The texts that a block is searched as."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from unabridged.model import (
    SHOWN_BY_ALL,
    Block,
    Box,
    Figure,
    Formula,
    Heading,
    Label,
    Lines,
    ListItem,
    Mark,
    Role,
    Span,
    Table,
    Text,
    children,
)
from unabridged.search.excerpts import clipped
from unabridged.search.folding import clean
from unabridged.search.passages import Layer, Stretch

_ROLE_CHARS = 40
_ROLE_OF_MARK = {Mark.HIDDEN: "hidden", Mark.INSERTED: "inserted", Mark.STRIKE: "struck"}
#: Folding takes these back to their plain forms, so `m2` still finds m².
_SCRIPTS = {
    Mark.SUPERSCRIPT: str.maketrans("0123456789+-−=()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾"),
    Mark.SUBSCRIPT: str.maketrans("0123456789+-−=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎"),
}
_ROLE_OF_VALUE = {Mark.LINK: "link target", Mark.MATH: "equation"}


class Voice(NamedTuple):
    """What a block hands down to the blocks inside it."""

    layer: Layer = Layer()
    role: str = ""
    ocr: bool = False

    def within(self, block: Block) -> "Voice":
        role = clipped(block.label, _ROLE_CHARS).lower() if isinstance(block, Box) and not self.role else self.role
        if block.role is Role.BODY and block.ocr is None and role == self.role:
            return self
        layer = Layer(self.layer.all or block.role in SHOWN_BY_ALL, self.layer.changes or block.role is Role.DELETED)
        role = role if block.role is Role.BODY else block.role.replace("_", " ")
        return Voice(layer, role, self.ocr or block.ocr is not None)

    def second(self, role: str, changes: bool = False) -> "Voice":
        return Voice(Layer(self.layer.all, self.layer.changes or changes, True), role, self.ocr)


class Reading(NamedTuple):
    text: str
    voice: Voice
    stretches: Sequence[Stretch] = ()
    first_reading: str = ""


def readings(block: Block, voice: Voice) -> Iterator[Reading]:
    """Those of the block and of all that it holds."""
    voice = voice.within(block)
    if isinstance(block, Text):
        yield from _of_text(block, voice)
    elif isinstance(block, Lines):
        yield Reading(clean(block.text), voice)
    elif isinstance(block, Figure):
        yield Reading(clean(block.alt), voice._replace(role=voice.role or "alt text"))
    elif isinstance(block, Label):  # in "description: Sales by year", only what follows the colon is the document's
        subject, _, quoted = block.text.partition(": ")
        yield Reading(clean(quoted), voice._replace(role=voice.role or clipped(subject, _ROLE_CHARS)))
    else:
        if isinstance(block, Table):
            yield Reading(clean(block.caption), voice)
        for child in children(block):
            yield from readings(child, voice)


def values(text: str, spans: Sequence[Span], voice: Voice) -> Iterator[Reading]:
    """The targets of links and the LaTeX of equations, which the Markdown shows beside the text or in its place."""
    for span in spans:
        if span.mark in _ROLE_OF_VALUE:
            first = clean(text[span.start : span.end])
            yield Reading(clean(span.value), voice.second(_ROLE_OF_VALUE[span.mark]), (), first)


def with_scripts(text: str, spans: Sequence[Span]) -> str:
    """The text with raised and lowered digits as such, so that 10⁶ is not shown as 106. Its length is the same."""
    scripts = [span for span in spans if span.mark in _SCRIPTS]
    characters = list(text) if scripts else []
    for start, end, mark, _, _ in scripts:
        characters[start:end] = text[start:end].translate(_SCRIPTS[mark])
    return "".join(characters) or text


def stretches_of(spans: Sequence[Span], offset: int = 0) -> list[Stretch]:
    """The spans that give their text a role of its own."""
    return [(offset + s.start, offset + s.end, _ROLE_OF_MARK[s.mark]) for s in spans if s.mark in _ROLE_OF_MARK]


def _of_text(block: Text, voice: Voice) -> Iterator[Reading]:
    label = block.label + " " if isinstance(block, Heading | ListItem) and block.label else ""
    stretches = stretches_of(block.spans, len(label))
    if any(span.mark in (Mark.INSERTED, Mark.DELETED) for span in block.spans):  # nobody may take it as settled
        stretches.append((0, len(label) + len(block.text), "change pending"))
    yield Reading(clean(label + with_scripts(block.text, block.spans)), voice, stretches)
    if isinstance(block, Formula):
        yield Reading(clean(block.latex), voice.second("equation"), (), clean(block.text))
    if block.spans:
        yield from values(block.text, block.spans, voice)
        if any(span.mark is Mark.DELETED for span in block.spans):
            yield _before_changes(block, voice)


def _before_changes(block: Text, voice: Voice) -> Reading:
    """The text as it was, so that a phrase is found though only a word of it was deleted."""
    changes = [span for span in block.spans if span.mark in (Mark.DELETED, Mark.INSERTED)]
    pieces: list[str] = []
    stretches: list[Stretch] = []
    at = length = 0
    for span in sorted(changes, key=lambda span: (span.start, span.end)):
        pieces.append(block.text[at : span.start])
        length += len(pieces[-1])
        at = max(at, span.end)
        if span.mark is Mark.DELETED:
            pieces.append(span.value)
            stretches.append((length, length + len(span.value), "deleted"))
            length += len(span.value)
    return Reading(clean("".join(pieces) + block.text[at:]), voice.second("deleted", changes=True), stretches)
