"""Packs segments into passages that fit a budget of tokens, and splits any segment that no passage could hold."""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from unabridged.chunks.segments import Boundary, FenceTracker, Segment
from unabridged.chunks.tokens import TokenCounter
from unabridged.errors import UsageError

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_SENTENCE_END = re.compile(
    r"""[.!?\u061f\u0964]["'\u201d\u2019)\]*]{0,3} +(?=[^\sa-z])|[。\uff01\uff1f][」』]?(?=\S)"""
)
_CELL_END = re.compile(r" (?=\| )")
#: A run of words is made about this share of the room, so that several fill a chunk well.
_RUNS_IN_ROOM = 4
#: A full passage is cut at the best boundary past this share of the budget.
_LEAST_FILL = 0.6
_ROW_NUMBER = re.compile(r"^\| \d+ ", re.MULTILINE)
_NOTE_REFERENCE = re.compile(r"\[\^[\w-]+\]")


class Budget:
    """The most tokens that a chunk may have, and the way to count them."""

    def __init__(self, max_tokens: int, count: TokenCounter) -> None:
        self.max_tokens = max_tokens
        self.count = count
        self._fixed = count("")  # such as BERT's [CLS] and [SEP]
        self.room = max_tokens - self._fixed
        self.repeated_cost = lru_cache(maxsize=16)(self.cost)

    def cost(self, text: str) -> int:
        """What the text adds to a chunk, if tokens add up. Whole chunks are counted again, since they may not."""
        return max(self.count(text) - self._fixed, 1) if text else 0

    def holds(self, text: str) -> bool:
        return self.count(text) <= self.max_tokens


class Passage(NamedTuple):
    """The text of one chunk, and what is needed to rebuild the document's Markdown from all of them."""

    text: str
    tokens: int
    #: Its segments, without those that are only white space.
    segments: Sequence[Segment]
    #: Its share of the document: with the white space around it, and without a repeated header or an added fence.
    share: str
    #: What the text has before that share.
    opener: str
    #: Markdown that no chunk holds, each under its offset in the share.
    skipped: tuple[tuple[int, str], ...]


def packed(segments: Iterable[Segment], budget: Budget) -> Iterator[Passage]:
    """The passages, in order. White space alone makes no passage, and goes to the share of the one before."""
    last: Passage | None = None
    for passage in _filled(_all_fitted(segments, budget), budget):
        if passage.segments:
            if last:
                yield last
            last = passage
        elif last:
            moved = [(len(last.share) + offset, text) for offset, text in passage.skipped]
            last = last._replace(share=last.share + passage.share, skipped=(*last.skipped, *moved))
    if last:
        yield last


def stable_text(segment: Segment) -> str:
    """The text without the numbers that an edit elsewhere would shift: those of a sheet's rows, and of notes."""
    text = _ROW_NUMBER.sub("", segment.text) if segment.in_sheet else segment.text
    return _NOTE_REFERENCE.sub("", text) if "[^" in text else text


def _all_fitted(segments: Iterable[Segment], budget: Budget) -> Iterator[Segment]:
    """The segments with their costs, split until each fits a chunk after the headings that lead to it."""
    led = 0
    for whole in segments:
        for segment in _fitted(whole, budget, led if 2 * led <= budget.room else 0):
            led = led + segment.cost if segment.leads else 0
            yield segment


def _fitted(segment: Segment, budget: Budget, led: int) -> Iterator[Segment]:
    segment.cost = budget.cost(segment.text) + segment.apart
    frame = _fit_frame(segment, budget)
    room = budget.room - (frame if segment.is_row or segment.leads else min(frame + led, budget.room * 3 // 4))
    if segment.cost <= room:
        yield segment
    elif len(segment.text) > 1:
        for index, smaller in enumerate(_split(segment, room)):
            yield from _fitted(smaller, budget, led if index < 2 else 0)
    elif budget.holds(segment.text):
        yield segment
    else:
        raise UsageError(f"{segment.text!r} alone is more than {budget.max_tokens} tokens. Allow more tokens.")


def _fit_frame(segment: Segment, budget: Budget) -> int:
    """Give the segment the fullest opener that takes at most half of a chunk and leaves a row whole. Gives its cost."""
    closer = budget.repeated_cost(segment.closer) + bool(segment.closer)
    stays_whole = segment.is_row or segment.shorter_openers
    for opener in (segment.opener, *segment.shorter_openers):
        frame = budget.repeated_cost(opener) + closer
        if 2 * frame <= budget.room and not (stays_whole and segment.cost + frame > budget.room):
            segment.opener = opener
            return frame
    segment.opener = segment.closer = ""
    return 0


def _split(segment: Segment, room: int) -> Iterator[Segment]:
    text = segment.text
    if "\n" in text[:-1]:
        fences = FenceTracker()
        for line in _subsegments(segment, _LINE.findall(text), Boundary.LINE):
            opener, closer, opens = fences.around(line.text)
            if opener or closer:
                line.opener, line.closer, line.leads = opener, closer, opens
            yield line
        return
    pattern = _CELL_END if segment.is_row else _SENTENCE_END
    if ends := [found.end() for found in pattern.finditer(text) if found.end() < len(text)]:
        texts = (text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
        yield from _subsegments(segment, texts, Boundary.WORD if segment.is_row else Boundary.SENTENCE)
    else:
        length = max(len(text) * room // (segment.cost * _RUNS_IN_ROOM), 1)
        yield from _subsegments(segment, _runs(text, length, min(length * _RUNS_IN_ROOM, len(text) - 1)), Boundary.WORD)


def _subsegments(segment: Segment, texts: Iterable[str], boundary: Boundary) -> Iterator[Segment]:
    annotations, apart, skipped, before = segment.annotations, segment.apart, segment.skipped, segment.boundary
    later = annotations._replace(omissions=())
    kept = segment.leads, segment.opener, segment.closer, segment.is_row, segment.in_sheet
    for text in texts:
        yield Segment(
            text,
            segment.address,
            segment.location,
            annotations,
            segment.section,
            before,
            apart,
            *kept,
            0,
            segment.tight,
            skipped,
        )
        annotations, apart, skipped, before = later, False, "", boundary


def _runs(text: str, length: int, longest: int) -> Iterator[str]:
    """Runs of about `length` characters that end with a word, unless the word is longer than `longest`."""
    start = 0
    while start < len(text):
        space = text.find(" ", start + length - 1, start + longest)
        if space < 0 and start and len(text) - start <= longest:
            space = len(text) - 1
        if space < 0:
            space = text.rfind(" ", start, start + length)
        end = space + 1 if space >= 0 else start + length
        yield text[start:end]
        start = end


def _filled(segments: Iterable[Segment], budget: Budget) -> Iterator[Passage]:
    held: list[Segment] = []
    cost = 0
    for segment in segments:
        if held and _is_new_section(held[-1], segment):
            yield from _drained(held, budget)
            cost = 0
        held.append(segment)
        cost += segment.cost
        while held and cost + _frame_cost(held[0], held[-1], budget) > budget.room:
            yield from _taken(held, _best_cut(held, budget), budget)
            cost = sum(segment.cost for segment in held)
    yield from _drained(held, budget)


def _is_new_section(before: Segment, segment: Segment) -> bool:
    if before.location.run != segment.location.run:
        return True
    return before.location.headings != segment.location.headings and not before.leads


def _frame_cost(first: Segment, last: Segment, budget: Budget) -> int:
    return budget.repeated_cost(first.opener) + budget.repeated_cost(last.closer) if first.opener or last.closer else 0


def _best_cut(held: Sequence[Segment], budget: Budget) -> int:
    """How many segments to take, of all but the last.

    Among equal boundaries the text's own checksum chooses, not the distance from the passage's start. So after an edit
    the cuts soon fall where they fell before, and the passages further on keep their ids.
    """
    cuts = [cut for cut in range(1, len(held)) if _may_cut(held[cut - 1], held[cut])]
    if not cuts:
        return _cut_before_header(held) or max(len(held) - 1, 1)
    filled, cost = 0, budget.repeated_cost(held[0].opener)
    while filled < len(held) and cost < _LEAST_FILL * budget.room:
        cost += held[filled].cost
        filled += 1
    late = [cut for cut in cuts if cut >= filled] or cuts[-1:]
    return min(late, key=lambda cut: (held[cut].boundary, zlib.crc32(stable_text(held[cut]).encode()), -cut))


def _cut_before_header(held: Sequence[Segment]) -> int:
    """Where a table's titles leave no room for its first row, the cut before its header, and else 0.

    The header then repeats only those titles that the row has room for.
    """
    if len(held) < 3 or not (held[-2].titles and held[-1].is_row):
        return 0
    header, row = held[-2:]
    header.opener = row.opener.partition(header.text)[0]
    return len(held) - 2


def _may_cut(before: Segment, after: Segment) -> bool:
    closes_fence = before.closer and not after.closer
    return not (before.leads or closes_fence) and bool(after.text.strip())


def _drained(held: list[Segment], budget: Budget) -> Iterator[Passage]:
    while held:
        yield from _taken(held, len(held), budget)


def _taken(held: list[Segment], cut: int, budget: Budget) -> Iterator[Passage]:
    """Take a passage off the front: `cut` segments, or fewer if together they count for more than they did apart."""
    while (tokens := budget.count(text := _text(held[:cut]))) > budget.max_tokens and cut > 1:
        most = min(max(cut * budget.max_tokens // tokens, 1), cut - 1)
        cut = next((fewer for fewer in range(most, 0, -1) if _may_cut(held[fewer - 1], held[fewer])), most)
    first, opener = held[0], held[0].opener
    if tokens > budget.max_tokens:
        tokens, opener = budget.count(text := first.text), ""
    segments = [segment for segment in held[:cut] if segment.text.strip() or segment.annotations.omissions]
    share = "\n" * (first.apart and not first.tight) + _body(held[:cut])
    yield Passage(text, tokens, segments, share, opener, tuple(_skipped(held[:cut])))
    del held[:cut]


def _skipped(segments: Sequence[Segment]) -> Iterator[tuple[int, str]]:
    offset = 0
    for index, segment in enumerate(segments):
        is_spaced = segment.apart and bool(index or not segment.tight)
        if segment.skipped:  # a blank line that only the chunk has stands for the one before the mark
            yield (
                (offset + 1, segment.skipped.removeprefix("\n"))
                if is_spaced and segment.tight
                else (offset, segment.skipped)
            )
        offset += is_spaced + len(segment.text)


def _body(segments: Sequence[Segment]) -> str:
    return "".join(
        [segments[0].text, *["\n" + segment.text if segment.apart else segment.text for segment in segments[1:]]]
    )


def _text(segments: Sequence[Segment]) -> str:
    first, last = segments[0], segments[-1]
    body = first.opener + _body(segments)
    if last.closer:
        body = body.removesuffix("\n") + "\n" + last.closer
    return body.lstrip("\n").rstrip()
