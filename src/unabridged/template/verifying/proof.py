"""The state and result of a comparison. Each check allows some bytes to differ, and all others must be equal."""

import re
from bisect import insort
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from unabridged.template.anchors import anchor_of
from unabridged.template.inventory import Inventory, Slot
from unabridged.template.inventory.directions import named_words, with_articles
from unabridged.template.model import Element, Passage, Report, shared_start

_CONTEXT = 60  # characters on either side of a difference


@dataclass(frozen=True, slots=True)
class Change:
    """A permitted change: to a slot, a word of direction, a table's rows, a chart or a picture."""

    kind: str  # "slot", "word", "rows", "chart" or "picture"
    id: str
    old: str
    new: str


@dataclass(frozen=True, slots=True)
class Difference:
    """Something that should be the same in both files, or as the values name it, and is not."""

    place: str  # an anchor, or the name of a part
    problem: str
    old: str = ""
    new: str = ""


@dataclass(frozen=True, slots=True)
class Verdict:
    """The result of `verify`. It passes if there are no differences."""

    changes: Sequence[Change]
    differences: Sequence[Difference]
    #: Whether a word processor seems to have written the new file afresh.
    saved_again: bool = False

    @property
    def passed(self) -> bool:
        return not self.differences

    def to_dict(self) -> dict[str, Any]:
        return {"passed": self.passed, **asdict(self)}


class ComparedFile:
    """One of the two files, with the byte ranges in it that are allowed to differ."""

    def __init__(self, report: Report, names: Sequence[str]) -> None:
        self.report = report
        self.parts = dict(report.parts())
        self.inventory = Inventory(report, names)
        #: A block of a web page has a passage on each side of a block inside it.
        self.passages: dict[Element, list[Passage]] = {}
        for passage in report.passages:
            self.passages.setdefault(passage.element, []).append(passage)
        self.take_slots(self.inventory.slots)
        self.slot_ids = {slot.id for slot in self.inventory.slots}
        self._allowed: dict[str, list[tuple[int, int]]] = defaultdict(list)

    def take_slots(self, slots: Sequence[Slot]) -> None:
        self.slots: dict[Passage, list[Slot]] = defaultdict(list)
        for slot in slots:
            self.slots[slot.passage].append(slot)

    def add_words(self, ids: Container[str] | None) -> None:
        """Count these words of direction and their articles among the slots, or all of them."""
        words = [
            word for word in with_articles(named_words(self.report, self.inventory)) if ids is None or word.id in ids
        ]
        for word in words:
            insort(self.slots[word.passage], word, key=lambda slot: slot.start)

    def allow(self, part: str, start: int, end: int) -> None:
        self._allowed[part].append((start, end))

    def allow_all(self, pattern: re.Pattern[bytes], element: Element) -> None:
        for match in pattern.finditer(self.parts[element.part], element.start, element.end):
            self.allow(element.part, *match.span())

    def kept(self, part: str) -> Iterator[tuple[int, int]]:
        """The byte ranges of a part that must be equal in both files."""
        position = 0
        for start, end in sorted(self._allowed[part]):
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
    """A comparison in progress, to which each check adds what it finds."""

    def __init__(self, old: Report, new: Report, names: Sequence[str]) -> None:
        self.old, self.new, self.names = ComparedFile(old, names), ComparedFile(new, names), tuple(names)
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


def _offset(side: ComparedFile, part: str, count: int) -> int:
    """The offset in a part after `count` of the bytes that must be equal."""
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
