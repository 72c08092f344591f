"""The account of a comparison: each check excuses the bytes that it has vouched for, and the rest must be equal."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from unabridged.template.anchors import anchor_of
from unabridged.template.model import Element, Passage, Report
from unabridged.template.patches import shared_start
from unabridged.template.surveying import Slot, survey
from unabridged.template.verifying.verdict import Change, Difference

_CONTEXT = 60  # characters on either side of a difference


class Side:
    """One of the two files."""

    def __init__(self, report: Report, names: Sequence[str]) -> None:
        self.report = report
        self.parts = dict(report.parts())
        self.survey = survey(report, names)
        #: A block of a web page has a passage on each side of a block inside it.
        self.passages: dict[Element, list[Passage]] = {}
        for passage in report.passages:
            self.passages.setdefault(passage.element, []).append(passage)
        self.slots: dict[Passage, list[Slot]] = defaultdict(list)
        for slot in self.survey.slots:
            self.slots[slot.passage].append(slot)
        self._excused: dict[str, list[tuple[int, int]]] = defaultdict(list)

    def excuse(self, part: str, start: int, end: int) -> None:
        self._excused[part].append((start, end))

    def excuse_all(self, pattern: re.Pattern[bytes], element: Element) -> None:
        for match in pattern.finditer(self.parts[element.part], element.start, element.end):
            self.excuse(element.part, *match.span())

    def kept(self, part: str) -> Iterator[tuple[int, int]]:
        """The stretches of a part that nothing excuses."""
        position = 0
        for start, end in sorted(self._excused[part]):
            if start > position:
                yield position, start
            position = max(position, end)
        yield position, len(self.parts[part])

    def bytes_of(self, element: Element) -> bytes:
        return self.parts[element.part][element.start : element.end]

    def text_of(self, element: Element) -> str:
        texts, waiting = [], [element]
        while waiting:
            found = waiting.pop()
            texts += [passage.text for passage in self.passages.get(found, ())]
            waiting += reversed(found.children)
        return " ".join(filter(None, texts))

    def place(self, part: str, offset: int) -> str:
        """The innermost element that holds this byte, or else the part."""
        found, waiting = None, list(self.report.root.children)
        while waiting:
            element = waiting.pop()
            if element.part == part and element.start <= offset < element.end:
                found, waiting = element, list(element.children)
        return anchor_of(found).value if found else part or "page"


class Proof:
    def __init__(self, old: Report, new: Report, names: Sequence[str]) -> None:
        self.old, self.new, self.names = Side(old, names), Side(new, names), tuple(names)
        #: Each old element's match in the new file.
        self.pairs: dict[Element, Element] = {}
        #: Parts that have been judged as a whole, whichever way.
        self.settled: set[str] = set()
        self.changes: list[Change] = []
        self.differences: list[Difference] = []

    def differ(self, place: Element | str, problem: str, old: str = "", new: str = "") -> None:
        start = max(0, shared_start(old, new) - _CONTEXT)
        where = place if isinstance(place, str) else anchor_of(place).value
        self.differences.append(Difference(where, problem, _excerpt(old, start), _excerpt(new, start)))

    def compare_the_rest(self) -> None:
        for part in self.old.parts | self.new.parts:
            if part in self.settled:
                continue
            if part not in self.old.parts or part not in self.new.parts:
                self.differ(part, f"the part was {'removed' if part in self.old.parts else 'added'}")
            elif self.old.parts[part] != self.new.parts[part]:
                self._compare_part(part)

    def _compare_part(self, part: str) -> None:
        old, new = (b"".join(side.parts[part][a:b] for a, b in side.kept(part)) for side in (self.old, self.new))
        if old != new:
            same = shared_start(old, new)
            offsets = [_offset(side, part, same) for side in (self.old, self.new)]
            before, after = (
                _around(side.parts[part], at) for side, at in zip((self.old, self.new), offsets, strict=True)
            )
            place = self.old.place(part, offsets[0])
            self.differences.append(Difference(place, "changed outside the slots", before, after))


def _offset(side: Side, part: str, count: int) -> int:
    """Where the part's bytes stand after this many that are not excused."""
    for start, end in side.kept(part):
        if count < end - start:
            return start + count
        count -= end - start
    return len(side.parts[part])


def _around(data: bytes, offset: int) -> str:
    return data[max(0, offset - _CONTEXT) : offset + _CONTEXT].decode(errors="replace")


def _excerpt(text: str, start: int) -> str:
    end = start + 4 * _CONTEXT
    return ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")
