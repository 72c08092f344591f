"""Finds the headings that an author made by hand, among the blocks of a web page or a word processor's document.

`lines` picks out the lines that could be headings, `survey` groups them into series and judges each series as a whole,
and `outline` gives the levels. A reader only says how each block is set, in its `appearance`.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from unabridged.addresses import slug
from unabridged.model import Block, Heading, ListItem, Mark, Paragraph, Span, Table, Text
from unabridged.readers.families.headings.lines import LONGEST_LINE, Line
from unabridged.readers.families.headings.outline import Outline
from unabridged.readers.families.headings.survey import Survey
from unabridged.titles import numbering

#: In characters. A stream is judged in batches of this size, each with a look at the next.
_BATCH = 16_000
#: What a block, or a table's row, counts for in a batch beside its text.
_BLOCK_WEIGHT = 60

_Marked = tuple[str, list[Span]]


def with_headings(blocks: Sequence[Block]) -> list[Block]:
    """The blocks of a whole text, with its hand-made headings as headings."""
    blocks = [piece for block in blocks for piece in _unstacked(block)]
    survey = Survey()
    lines = survey.add(blocks)
    survey.is_complete = True
    return _rewritten(blocks, lines, survey, Outline(survey))


def stream_with_headings(blocks: Iterable[Block]) -> Iterator[Block]:
    """`with_headings` for a stream, of which it reads at most two batches ahead."""
    survey = Survey()
    outline = Outline(survey)
    faults: list[Exception] = []
    held: Sequence[Block] = ()
    held_lines: dict[int, Line] = {}
    for batch in _batches(blocks, faults):
        lines = survey.add(batch)
        yield from _rewritten(held, held_lines, survey, outline)
        held, held_lines = batch, lines
        if all(line.is_declared for line in lines.values()):
            yield from _rewritten(held, held_lines, survey, outline)
            held, held_lines = (), {}
    survey.is_complete = True
    yield from _rewritten(held, held_lines, survey, outline)
    if faults:
        raise faults.pop()


def _unstacked(block: Block) -> Sequence[Block]:
    """Parts two numbered titles that only a line break parts: "Part I", and "Chapter 1" under it."""
    if not (type(block) is Paragraph and 0 < (at := block.text.find("\n")) < len(block.text) <= LONGEST_LINE):
        return (block,)
    first, second = numbering(block.text), numbering(block.text[at:])
    if not (first and second and first.word and second.word not in ("", first.word)):
        return (block,)
    (upper, upper_spans), (lower, lower_spans) = _cut(block, at)
    return replace(block, text=upper, spans=upper_spans), replace(block, text=lower, spans=lower_spans)


def _batches(blocks: Iterable[Block], faults: list[Exception]) -> Iterator[list[Block]]:
    """Cuts a stream into batches. A fault is saved in `faults`, so that the blocks before it still come out."""
    batch: list[Block] = []
    size = 0
    try:
        for block in blocks:
            batch.append(block)
            if isinstance(block, Text):
                size += len(block.text) + _BLOCK_WEIGHT
            else:
                size += _BLOCK_WEIGHT * (len(block.rows) if isinstance(block, Table) else 1)
            if size >= _BATCH:
                yield batch
                batch, size = [], 0
    except Exception as fault:
        faults.append(fault)
    yield batch


def _rewritten(blocks: Sequence[Block], lines: dict[int, Line], survey: Survey, outline: Outline) -> list[Block]:
    """The blocks, with a heading for each of `lines` that is one. Those are keyed by their block's index."""
    result: list[Block] = []
    start = 0
    for index, line in lines.items():
        if line.is_declared:
            outline.add_declared(line)
        elif line.is_joined or survey.is_heading(line) or outline.is_next_clause(line):
            result += blocks[start:index]
            result += () if line.is_joined else _as_heading(line, outline.add(line), survey)
            start = index + 1
    result += blocks[start:]
    return result


def _as_heading(line: Line, level: int, survey: Survey) -> list[Block]:
    """A line's heading, and a paragraph for any text that runs on from it."""
    block = line.block
    (text, spans), (after, later) = _cut(block, line.end)
    rest: list[Block] = [Paragraph(after, later, locator=block.locator)] if after else []
    if line.number and not isinstance(block, ListItem):
        text, spans = _spaced(text, spans, len(text.removesuffix(line.title)))
    if not after:
        spans += _moved(later, len(text), len(text))
        if second := line.second_line:
            second.is_joined = True
            shift = len(text) + 1
            text += "\n" + second.block.text
            spans += _moved(second.block.spans, shift, len(text))
    label = block.label if isinstance(block, ListItem) else ""
    # A bold heading stresses none of its words.
    whole = {Mark.BOLD: line.style.bold, Mark.ITALIC: not line.style.upright}
    spans = [span for span in spans if not whole.get(span.mark)]
    heading = Heading(text, spans, level=level, label=label, locator=block.locator)
    if not text:
        heading.anchor = slug(label)
    elif survey.declares(text):  # that one keeps its address
        heading.anchor = f"{slug(text)}-1"
    return [heading, *rest]


def _spaced(text: str, spans: list[Span], at: int) -> _Marked:
    """Parts a number from its title, which starts `at`, where only a margin lay between them."""
    if not (0 < at < len(text) and text[at - 1] in ".)" and text[at].isalpha()):
        return text, spans
    moved = [span._replace(start=span.start + (span.start >= at), end=span.end + (span.end > at)) for span in spans]
    return f"{text[:at]} {text[at:]}", [span._replace(end=max(span.start, span.end)) for span in moved]


def _cut(block: Text, at: int) -> tuple[_Marked, _Marked]:
    """A block's text and spans before a position and after it, without the white space around either."""
    before = [span for span in block.spans if span.start < at or span.end <= at]
    after = [span for span in block.spans if span.end > at]
    return _trimmed(block.text[:at], before, 0), _trimmed(block.text[at:], after, at)


def _trimmed(text: str, spans: Sequence[Span], start: int) -> _Marked:
    trimmed = text.strip()
    return trimmed, _moved(spans, len(text.lstrip()) - len(text) - start, len(trimmed))


def _moved(spans: Iterable[Span], shift: int, length: int) -> list[Span]:
    """Spans for a text of this length, in which their characters lie `shift` further on."""
    return [
        span._replace(start=min(max(span.start + shift, 0), length), end=min(max(span.end + shift, 0), length))
        for span in spans
    ]
