"""Checks paired passages: the frozen text must be the same, and each new value must stand where the old one stood."""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from unabridged.template import literals
from unabridged.template.inventory import Slot
from unabridged.template.inventory.directions import Word
from unabridged.template.literals.opposites import are_opposites, article_before
from unabridged.template.literals.vocabulary import in_case_of
from unabridged.template.model import Element, Passage, Piece, Shape
from unabridged.template.verifying.proof import Change, Proof

_Span = tuple[int, int]

#: A tab or a line break in a value closes the text element and opens another, and white space needs `xml:space`.
_TEXT_TAG = re.compile(rb"""</?(?:\w+:)?t(?:\s+xml:space\s*=\s*["']\w*["'])?\s*>""")
_SPACE_AT_RISK = re.compile(rb"<(?:\w+:)?t>(?:[ \t\n]|[^<]*[ \t\n]<)")
_TAG_OR_SPACE = re.compile(rb"<[^<>]*>|(\s+)")
_SHOWN = re.compile(r"[^ \t\n]+|\n")
_LINE_END = re.compile(r"\r\n?")

#: The steps from a paragraph down to a run, which are the same in both files.
_RunPath = tuple[tuple[str, int], ...]

_UNIT = re.compile(r"&#?\w+;?|\r\n|<!\[CDATA\[|\]\]>|.", re.DOTALL)


class _Hole(NamedTuple):
    """A slot's place in the old text."""

    slot: Slot
    start: int
    end: int
    after: str  # the frozen text up to the next one


def compare(proof: Proof, wanted: Mapping[str, str] | None) -> None:
    """Compare all paired passages. `wanted` has the text for each slot that is to change; without it, any slot may."""
    # Without values any word of direction may have turned, and with them only those that they bind.
    for side in (proof.old, proof.new) if wanted is None or wanted.keys() - proof.old.slot_ids else ():
        side.add_words(None if wanted is None or side is proof.new else wanted)
    for element, olds in proof.old.passages.items():
        if match := proof.pairs.get(element):
            news = proof.new.passages.get(match) or [Passage(match, "", "", ())]
            if len(news) != len(olds):
                proof.differ(
                    element, "text was added or removed", *(" ".join(p.text for p in ps) for ps in (olds, news))
                )
            for old, new in zip(olds, news, strict=False):
                slots = proof.old.slots.get(old, ())
                if old.text != new.text or (wanted and any(slot.id in wanted for slot in slots)):
                    _PassagePair(proof, old, new).compare(slots, wanted)


def _width(text: str) -> int:
    return len(text) - text.count(" ") - text.count("\t")


class _PassagePair:
    """An old passage and its match in the new file."""

    def __init__(self, proof: Proof, old: Passage, new: Passage) -> None:
        self._proof, self._part = proof, old.element.part
        self._old = _PassageBytes(old, proof.old.parts[old.element.part])
        self._new = _PassageBytes(new, proof.new.parts[new.element.part])
        #: The end of the slot that starts at each place in the new text.
        self._found: dict[int, int] = {}

    def compare(self, slots: Sequence[Slot], wanted: Mapping[str, str] | None) -> None:
        proof, old, new = self._proof, self._old, self._new
        starts = [*(old.at(slot.start) for slot in slots), len(old.text)]
        ends = [old.at(slot.end) for slot in slots]
        holes = [_Hole(s, starts[i], ends[i], old.text[ends[i] : starts[i + 1]]) for i, s in enumerate(slots)]
        lead = old.text[: starts[0]]
        texts = [_LINE_END.sub("\n", (wanted or {}).get(h.slot.id, old.text[h.start : h.end])) for h in holes]
        spans = self._as_named(lead, holes, texts)
        if spans is None and wanted and (spans := self._as_collapsed(lead, holes, texts)):
            texts = [new.text[start:end] for start, end in spans]
        if spans is None:
            spans = self._aligned(lead, holes, self._end_as_found) or self._aligned(lead, holes, self._end_by_count)
        if spans is None:
            self._fail("the frozen text changed")
            return
        changed = []
        for hole, span, text in zip(holes, spans, texts, strict=True):
            id, before, after = hole.slot.id, old.text[hole.start : hole.end], new.text[slice(*span)]
            if wanted is not None and after != text:
                problem = f"should be {text!r}" if id in wanted else "changed, which the values do not name"
                proof.differ(hole.slot.anchor.value, f"{id} {problem}", before, after)
            elif wanted is None and after != before and isinstance(hole.slot, Word) and not self._is_turned(hole, span):
                self._fail("the frozen text changed")
                return
            elif after != before and isinstance(hole.slot, Word):
                proof.changes.append(Change("word", id, before, after))
            elif wanted is None and after != before and not self._is_value(hole.slot, span):
                hint = ". If that is a new name, list it too" if hole.slot.shape is Shape.NAME else ""
                self._fail(f"{after!r} stands in the place of {before!r}, and is not one value{hint}")
                return
            elif after != before:
                proof.changes.append(Change("slot", id, before, after))
            if after != before:
                changed.append((hole, span))
        self._allow(changed)
        self._compare_fallbacks(changed)

    def _as_named(self, lead: str, holes: Sequence[_Hole], texts: Sequence[str]) -> list[_Span] | None:
        if self._new.text != lead + "".join(text + hole.after for text, hole in zip(texts, holes, strict=True)):
            return None
        spans, position = [], len(lead)
        for hole, text in zip(holes, texts, strict=True):
            spans.append((position, position + len(text)))
            position += len(text) + len(hole.after)
        return spans

    def _as_collapsed(self, lead: str, holes: Sequence[_Hole], texts: Sequence[str]) -> list[_Span] | None:
        """The new values' spans in a web page, where spaces in a value or around an empty one merge (CSS Text 4.1)."""
        proof, new = self._proof, self._new
        named = lead + "".join(text + hole.after for text, hole in zip(texts, holes, strict=True))
        if proof.old.report.format != "html" or _SHOWN.findall(named) != _SHOWN.findall(new.text):
            return None
        for side, passage in ((proof.old, self._old.passage), (proof.new, new.passage)):
            data = side.parts[self._part]
            ends: Sequence[Piece | Element] = passage.pieces or (passage.element,)
            start, end = data.rfind(b">", 0, ends[0].start) + 1, data.find(b"<", ends[-1].end) % (len(data) + 1)
            for match in _TAG_OR_SPACE.finditer(data, start, end):
                if match[1]:
                    side.allow(self._part, *match.span())
        shown = [at for at, character in enumerate(new.text) if character not in " \t"]
        spans, count = [], _width(lead)
        for hole, text in zip(holes, texts, strict=True):
            spans.append((shown[count], shown[count + _width(text) - 1] + 1) if _width(text) else (0, 0))
            count += _width(text) + _width(hole.after)
        return spans

    def _aligned(self, lead: str, holes: Sequence[_Hole], end_of: Callable[[_Hole, int], int]) -> list[_Span] | None:
        """The new values' spans, as what lies between the frozen texts, if those are all there."""
        new = self._new
        slots = self._proof.new.slots.get(new.passage, ())
        self._found = {new.at(slot.start): new.at(slot.end) for slot in slots}
        if not new.text.startswith(lead):
            return None
        spans, start = [], len(lead)
        for hole in holes:
            end = len(new.text) - len(hole.after) if hole is holes[-1] else end_of(hole, start)
            if end < start or not new.text.startswith(hole.after, end):
                return None
            spans.append((start, end))
            start = end + len(hole.after)
        return spans if start == len(new.text) else None

    def _end_as_found(self, hole: _Hole, start: int) -> int:
        old, new = self._old, self._new
        if hole.slot.bound and (paths := [old.paths[run] for run, _, _ in old.spans(hole.start, hole.end)]):
            tail = old.run_ends[paths[-1]] - hole.end
            return max(start, *(new.run_ends.get(path, 0) - tail for path in paths))
        end = self._found.get(start, -1)
        return end if end >= 0 and new.text.startswith(hole.after, end) else new.text.find(hole.after, start + 1)

    def _end_by_count(self, hole: _Hole, start: int) -> int:
        """A value's end by the old one's count of gaps, for new neighbours such as 198 and 148 that read as one."""
        if hole.slot.bound or not hole.after:
            return self._end_as_found(hole, start)
        for _ in range(self._old.text.count(hole.after, hole.start, hole.end) + 1):
            if (start := self._new.text.find(hole.after, start + 1)) < 0:
                break
        return start

    def _is_turned(self, hole: _Hole, span: _Span) -> bool:
        """Whether a word became its opposite in the same case, or an article the one that its new neighbour needs."""
        before, after = hole.slot.value, self._new.text[slice(*span)]
        if before.lower() not in ("a", "an"):
            return are_opposites(before, after) and after == in_case_of(before, after.lower())
        old, new = (
            "".join(text.split(maxsplit=1)[:1]) for text in (self._old.text[hole.end :], self._new.text[span[1] :])
        )
        return old != new and after == article_before(new, before)

    def _is_value(self, slot: Slot, span: _Span) -> bool:
        if slot.bound or self._found.get(span[0]) == span[1]:
            return True
        return literals.is_one(self._new.text[slice(*span)], self._proof.names)

    def _allow(self, changed: Sequence[tuple[_Hole, _Span]]) -> None:
        proof, old, new = self._proof, self._old, self._new
        touched = set()
        for hole, span in changed:
            homes = set()
            for run, start, end in old.spans(hole.start, hole.end):
                homes.add(old.paths[run])
                proof.old.allow(self._part, start, end)
            for run, start, end in new.spans(*span):
                if start < end and new.paths[run] not in homes:
                    self._fail(f"text was put beside {hole.slot.id}, outside its runs")
                    return
                proof.new.allow(self._part, start, end)
            touched |= homes
        if proof.old.report.format == "office":
            at_risk = []
            for side, text in ((proof.old, old), (proof.new, new)):
                runs = [run for run, path in text.paths.items() if path in touched]
                at_risk.append(sum(len(_SPACE_AT_RISK.findall(side.bytes_of(run))) for run in runs))
                for run in runs:
                    side.allow_all(_TEXT_TAG, run)
            if at_risk[1] > at_risk[0]:
                self._fail("a run lacks the xml:space that keeps its white space")

    def _compare_fallbacks(self, changed: Sequence[tuple[_Hole, _Span]]) -> None:
        """Check that a text box's copy for older programs has the same changes."""
        proof = self._proof
        old, new = proof.old.report.fallbacks(self._old.passage), proof.new.report.fallbacks(self._new.passage)
        if len(old) != len(new):
            self._fail("the text box and its copy for older programs differ")
            return
        for one, other in zip(old, new, strict=True):
            _PassagePair(proof, one, other)._allow(changed)

    def _fail(self, problem: str) -> None:
        proof = self._proof
        proof.differ(self._old.passage.element, problem, self._old.text, self._new.text)
        for side, text in ((proof.old, self._old), (proof.new, self._new)):
            element = text.passage.element
            side.allow(element.part, element.start, element.end)  # it has been reported


class _PassageBytes:
    """Maps a passage's characters to their bytes and runs. `text` leaves out separators that have no bytes."""

    def __init__(self, passage: Passage, data: bytes) -> None:
        self.passage, self._data = passage, data
        self._pieces: list[Piece] = []
        self._marks: list[int] = []
        position = 0
        for piece in passage.pieces:
            if piece.text and piece.start == piece.end:
                self._marks += range(position, position + len(piece.text))
            else:
                self._pieces.append(piece)
            position += len(piece.text)
        self.text = "".join(piece.text for piece in self._pieces)
        self._ends = list(accumulate(len(piece.text) for piece in self._pieces))
        self._offsets: dict[int, Sequence[int] | None] = {}
        self.paths = {piece.run: self._path(piece.run) for piece in self._pieces}
        self.run_ends = {self.paths[piece.run]: end for piece, end in zip(self._pieces, self._ends, strict=True)}

    def at(self, index: int) -> int:
        """Where a character of the passage's own text lies in this one."""
        return index - bisect_left(self._marks, index)

    def spans(self, start: int, end: int) -> Iterator[tuple[Element, int, int]]:
        """The runs and bytes of `text[start:end]`. If that is empty, those of the empty pieces that stand there."""
        for index in range(bisect_left(self._ends, start), min(bisect_right(self._ends, end) + 1, len(self._ends))):
            piece = self._pieces[index]
            base = self._ends[index] - len(piece.text)
            first, last = max(start - base, 0), min(end - base, len(piece.text))
            if first < last or (start == end and not piece.text):
                if index not in self._offsets:
                    self._offsets[index] = _offsets(piece, self._data[piece.start : piece.end])
                offsets = self._offsets[index]
                yield (piece.run, offsets[first], offsets[last]) if offsets else (piece.run, piece.start, piece.end)

    def _path(self, run: Element) -> _RunPath:
        steps = []
        while run is not self.passage.element and run.parent:
            steps.append((run.tag, run.ordinal))
            run = run.parent
        return tuple(steps)


def _offsets(piece: Piece, encoded: bytes) -> Sequence[int] | None:
    """The byte offset of each character and of the end, or None in a multibyte encoding other than UTF-8."""
    text = piece.text
    if len(encoded) == len(text):
        return range(piece.start, piece.end + 1)
    if len(text) <= 1:
        return piece.start, piece.end
    offsets: list[int] = []
    position = piece.start
    for unit in _UNIT.findall(encoded.decode(errors="surrogateescape")):
        index = len(offsets)
        meant = next((form for form in (html.unescape(unit), unit) if text.startswith(form, index)), "")
        offsets += [position] * (len(meant) or (unit.isspace() and text[index : index + 1].isspace()))
        position += len(unit.encode(errors="surrogateescape"))
    return [*offsets, piece.end] if len(offsets) == len(text) else None
